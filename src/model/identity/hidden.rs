//! Decides whether a whole note is secret.

use super::NoteReader;
use crate::markdown::fields::{self, Lookup, same_key};
use crate::markdown::secret_words::is_literal_secret_tag;
use crate::markdown::{PropertySource, words};
use crate::model::Property;

/// Values of `visibility` that hide a note. Only the value's first word counts.
const GM_VISIBILITIES: [&str; 4] = ["gm", "dm", "keeper", "secret"];

/// Why a whole note is secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HiddenBy {
    /// It is in a secret folder, or the settings list its path.
    Folder,
    /// It is a symlink to a secret note.
    Symlink,
    /// The property with this key says so. A tag in the body counts as `tags`.
    Property(&'static str),
}

impl NoteReader<'_> {
    pub(super) fn reason_to_hide(&self, links_to_secret: bool) -> Option<HiddenBy> {
        if self.settings.in_secret_folder(self.path) {
            return Some(HiddenBy::Folder);
        }
        if links_to_secret {
            return Some(HiddenBy::Symlink);
        }
        self.hiding_property().map(|property| HiddenBy::Property(property.as_str()))
    }

    fn hiding_property(&self) -> Option<Property> {
        let texts = |property: Property| self.note.fields().texts(property).into_iter();
        if texts(Property::Secret).any(|text| means_yes(&text)) {
            return Some(Property::Secret);
        }
        if texts(Property::Visibility).any(|text| is_gm_visibility(&text)) {
            return Some(Property::Visibility);
        }
        // A typo in the frontmatter must not expose the note, so its raw text is searched too.
        if !self.note.parse_errors().is_empty()
            && let Some(property) =
                self.note.property_sources().iter().find_map(|entry| self.marker_in_source(entry))
        {
            return Some(property);
        }
        self.tags.iter().any(|tag| self.settings.secrets.is_secret_tag(tag)).then_some(Property::Tags)
    }

    /// Looks at each word of a property's source, whether or not it parses.
    fn marker_in_source(&self, entry: &PropertySource) -> Option<Property> {
        let source = &self.note.text()[entry.value_start..entry.span.end];
        let mut words = source.split(|c: char| !c.is_alphanumeric() && c != '/');
        let is = |property: Property| same_key(&entry.key, property);
        if is(Property::Secret) && words.any(means_yes) {
            Some(Property::Secret)
        } else if is(Property::Visibility) && words.any(is_gm_visibility) {
            Some(Property::Visibility)
        } else if (is(Property::Tags) || is(Property::Tag)) && words.any(is_literal_secret_tag) {
            Some(Property::Tags)
        } else {
            None
        }
    }
}

fn means_yes(text: &str) -> bool {
    fields::flag(&text.into()) == Some(true)
}

fn is_gm_visibility(text: &str) -> bool {
    words::words(text).first().is_some_and(|word| GM_VISIBILITIES.contains(&word.as_str()))
}

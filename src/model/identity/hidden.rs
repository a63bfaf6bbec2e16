//! Decides whether a whole note is secret.

use std::ops::Range;

use super::NoteReader;
use crate::markdown::fields::{self, Key, same_key};
use crate::markdown::secret::{self, SecretSpan};
use crate::markdown::secret_words::{SecretRules, is_flag_key, is_hiding_flag};
use crate::markdown::{Note, PropertySource};
use crate::model::Property;

/// Why a whole note is secret.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum HiddenBy {
    /// It is in a secret folder, or the settings list its path.
    Folder,
    /// It is a symlink to a secret note.
    Symlink,
    /// The property with this key says so. A tag in the body counts as `tags`.
    Property(String),
    /// A line of the body says so, as Kanka's `**Visibility:** Private` does.
    Line { key: String, span: Range<usize> },
}

impl NoteReader<'_> {
    pub(super) fn reason_to_hide(&self, links_to_secret: bool, secrets: &[SecretSpan]) -> Option<HiddenBy> {
        if self.settings.in_secret_folder(self.path) {
            return Some(HiddenBy::Folder);
        }
        if links_to_secret {
            return Some(HiddenBy::Symlink);
        }
        self.hiding_property()
            .map(|key| HiddenBy::Property(key.to_owned()))
            .or_else(|| self.hiding_line(secrets))
    }

    fn hiding_property(&self) -> Option<&str> {
        let (note, rules) = (self.note, &self.settings.secrets);
        if let Some((key, _)) = note.fields().iter().find(|(key, value)| is_hiding_property(key, value)) {
            return Some(key);
        }
        // A typo in the frontmatter must not expose the note, so its raw text is searched too.
        if !note.parse_errors().is_empty()
            && let Some(entry) = note.property_sources().iter().find(|entry| self.has_marker_in_source(entry))
        {
            return Some(&entry.key);
        }
        let is_tagged =
            self.tags.iter().any(|tag| rules.is_secret_tag(tag)) || !secret_hashtags(note, rules).is_empty();
        is_tagged.then_some(Property::Tags.key())
    }

    /// Looks at each word of a property's source, whether or not it parses.
    fn has_marker_in_source(&self, entry: &PropertySource) -> bool {
        let source = &self.note.text()[entry.value_start..entry.span.end];
        let mut words = source.split(|c| !is_tag_char(c));
        if is_tags_key(&entry.key) {
            return words.any(|word| self.settings.secrets.is_secret_tag(word));
        }
        is_flag_key(&entry.key) && words.any(|word| is_hiding_flag(&entry.key, word))
    }

    fn hiding_line(&self, secrets: &[SecretSpan]) -> Option<HiddenBy> {
        let flags = secret::flag_lines(self.note.body(), self.note.outline(), &self.settings.secrets);
        let flag = flags.into_iter().find(|flag| flag.section.is_none() && !flag.is_inside(secrets))?;
        Some(HiddenBy::Line { key: flag.key.to_owned(), span: flag.line })
    }
}

/// True for `gm_only: true`, `visibility: [dm]` and the like, which hide the note or entry that has them.
pub fn is_hiding_property(key: &str, value: &serde_json::Value) -> bool {
    is_flag_key(key)
        && fields::list(value).iter().filter_map(fields::text).any(|text| is_hiding_flag(key, &text))
}

/// Where the `tags` property has a secret tag with its `#`. YAML reads `tags: #secret` as a comment.
pub fn secret_hashtags(note: &Note, rules: &SecretRules) -> Vec<Range<usize>> {
    let (text, entries) = (note.text(), note.property_sources());
    let mut spans = Vec::new();
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| is_tags_key(&entry.key)) {
        // The comment lines below a property are not part of its span.
        let next_start = entries.get(index + 1).map(|next| next.span.start);
        let end = next_start.or(note.yaml_span().map(|yaml| yaml.end)).unwrap_or(0).max(entry.span.end);
        for (distance, _) in text[entry.value_start..end].match_indices('#') {
            let hash = entry.value_start + distance;
            let tag = text[hash + 1..end].split(|c| !is_tag_char(c)).next().unwrap_or_default();
            if rules.is_secret_tag(tag) {
                spans.push(hash..hash + 1 + tag.len());
            }
        }
    }
    spans
}

fn is_tags_key(key: &str) -> bool {
    same_key(key, Property::Tags) || same_key(key, Property::Tag)
}

fn is_tag_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '/' | '-' | '_')
}

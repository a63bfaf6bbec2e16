//! Decides whether a note is about a session, whatever folder it is in.

use super::{NoteReader, STATUS_KEYS, id};
use crate::markdown::fields::Lookup;
use crate::model::session::words::{DATE_KEYS, NUMBER_KEYS, SUMMARY_KEYS};
use crate::model::session::{Clues, Role, SessionLabel, SessionName};
use crate::model::settings::ancestors;
use crate::model::{Kind, Property};

impl NoteReader<'_> {
    /// The note's type and its label as a session. `kind` is the type that its properties or folder give it.
    ///
    /// A prep note is not given the type `session`, because the party's characters may read session notes.
    pub(super) fn as_session(&self, kind: Kind) -> (Kind, Option<SessionLabel>) {
        let id = id(self.path);
        let may_be_session = matches!(kind, Kind::Session | Kind::Note);
        // In `Quests/Dragon/Session 4.md` the name says more than the folder.
        let may_be_misfiled = || {
            id.contains(char::is_numeric)
                && kind != Kind::Index
                && self.declared_kinds().next().is_none()
                && self.settings.kind_of_file(self.path).is_none()
        };
        if !may_be_session && !may_be_misfiled() {
            return (kind, None);
        }
        let name = SessionName::parse(id);
        let is_about_a_session = match kind {
            Kind::Session => true,
            Kind::Note => self.is_untyped_session(&name),
            _ => name.opens_with_number,
        };
        if !is_about_a_session {
            return (kind, None);
        }
        let label = SessionLabel::new(&self.session_clues(&name), &name);
        let is_record = label.as_ref().is_some_and(|label| label.role < Role::Draft);
        (if is_record { Kind::Session } else { kind }, label)
    }

    fn is_untyped_session(&self, name: &SessionName) -> bool {
        if self.public_texts(Property::Type).iter().any(|word| word == Kind::Note.as_str()) {
            return false;
        }
        let is_numbered_or_dated = name.likely_number.is_some() || name.date.is_some();
        let has_own_number = || {
            self.number_property().is_some()
                && self
                    .public_texts(Property::Type)
                    .iter()
                    .all(|word| word.to_lowercase().contains("session"))
                && !ancestors(self.path).any(SessionLabel::is_folder_of_extras)
        };
        name.stated_number.is_some()
            || has_own_number()
            || (is_numbered_or_dated && ancestors(self.path).any(SessionLabel::is_session_folder))
            || SessionLabel::is_unnumbered_prep(self.path)
    }

    fn number_property(&self) -> Option<u32> {
        NUMBER_KEYS
            .iter()
            .find_map(|key| self.public_texts(key).first()?.parse().ok().filter(|number| *number < 1_000_000))
    }

    fn session_clues(&self, name: &SessionName) -> Clues<'_> {
        let texts = |keys: &[&str]| keys.iter().flat_map(|key| self.public_texts(key)).collect::<Vec<_>>();
        let tags = [Property::Tags, Property::Tag].into_iter().flat_map(|key| self.public_items(key));
        let mut markers = [texts(&STATUS_KEYS), self.public_texts(Property::Type)].concat();
        markers.extend(tags.flat_map(|tag| tag.split('/').map(str::to_owned).collect::<Vec<_>>()));
        if self.note.fields().flag(Property::Draft)
            && !self.settings.secrets.is_secret_property(Property::Draft)
        {
            markers.push(Property::Draft.into());
        }
        // A title, or a link such as `session: "[[Session 4]]"`, numbers a note whose own name does not.
        let named_number = || {
            let names =
                [Property::Session, Property::Title].into_iter().flat_map(|key| self.public_texts(key));
            names.filter_map(|name| SessionName::parse(&name).stated_number).next()
        };
        Clues {
            path: self.path,
            number: self.number_property().or_else(|| name.stated_number.map_or_else(named_number, |_| None)),
            chapter: self.public_texts(Property::Chapter).into_iter().next(),
            dates: texts(&DATE_KEYS),
            markers,
            is_tracked: [Property::StartDay, Property::EndDay]
                .iter()
                .any(|key| !self.public_texts(key).is_empty()),
            has_summary: !texts(&SUMMARY_KEYS).is_empty(),
        }
    }
}

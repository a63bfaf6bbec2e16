//! Decides a note's status from its status word or a tag.

use super::NoteReader;
use crate::markdown::fields::Lookup;
use crate::model::dialect::standing;
use crate::model::settings::last_part;
use crate::model::{Kind, Property, Status};

/// The `status` property's key in several languages.
pub const STATUS_KEYS: [&str; 9] =
    [Property::Status.as_str(), "estado", "statut", "stato", "статус", "状态", "狀態", "状態", "상태"];

impl NoteReader<'_> {
    pub(super) fn status(&self, kind: Kind) -> Status {
        let status = match self.fields.value(Property::Status) {
            Some(word) if word.as_str().is_some_and(|word| standing(word).is_empty()) => None,
            Some(_) => self
                .public_texts(Property::Status)
                .first()
                .and_then(|word| self.settings.status_of_word(word)),
            None => self
                .status_from_tags(kind)
                .or_else(|| self.tags.iter().find_map(|tag| self.listed_status(tag, kind))),
        };
        status.unwrap_or(Status::Active)
    }

    /// Reads a tag such as `quest/paused`, if it is among the properties.
    fn listed_status(&self, tag: &str, kind: Kind) -> Option<Status> {
        let is_listed = |key| self.note.fields().comma_list(key).iter().any(|listed| listed == tag);
        self.settings
            .status_of_tag(tag, kind)
            .filter(|_| is_listed(Property::Tags) || is_listed(Property::Tag))
    }

    /// Reads a tag that ends someone's or something's story, such as `#dead` or `#quest/completed`.
    fn status_from_tags(&self, kind: Kind) -> Option<Status> {
        let mut statuses = self.tags.iter().filter_map(|tag| self.settings.status_of_word(last_part(tag)));
        if kind.is_person() {
            statuses.find(|status| status.is_gone())
        } else if kind.is_thread() {
            statuses.find(|status| status.is_closed())
        } else {
            None
        }
    }
}

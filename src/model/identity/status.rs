//! Decides a note's status from its properties, an inline field or a tag.

use memchr::memmem;

use super::NoteReader;
use crate::markdown::fields::Lookup;
use crate::markdown::outline::any_span_contains;
use crate::markdown::words::same_name;
use crate::markdown::{line_end, line_start};
use crate::model::settings::last_part;
use crate::model::{Kind, Property, Status};

/// The `status` property's key in several languages.
pub const STATUS_KEYS: [&str; 9] =
    [Property::Status.as_str(), "estado", "statut", "stato", "статус", "状态", "狀態", "状態", "상태"];

/// A status is looked for in only this many of a body's `key:: value` fields.
const MAX_INLINE_FIELDS: usize = 100;

impl NoteReader<'_> {
    pub(super) fn status(&self, kind: Kind) -> Status {
        let fields = self.note.fields();
        let is_set = |flag: Property| fields.flag(flag) && !self.settings.secrets.is_secret_property(flag);
        if is_set(Property::Deceased) || is_set(Property::Dead) {
            return Status::Deceased;
        }
        if is_set(Property::Complete) || is_set(Property::Completed) {
            return Status::Resolved;
        }
        let status = match STATUS_KEYS.into_iter().find(|key| fields.value(key).is_some()) {
            Some(key) => self.public_texts(key).first().and_then(|word| self.settings.status_of_word(word)),
            None => self.status_from_inline_field().or_else(|| self.status_from_tags(kind)),
        };
        status.unwrap_or(Status::Active)
    }

    /// Reads Dataview's `Status:: Dead`.
    fn status_from_inline_field(&self) -> Option<Status> {
        let body = self.note.body();
        for separator in memmem::find_iter(body.as_bytes(), "::").take(MAX_INLINE_FIELDS) {
            let key = &body[line_start(body, separator)..separator];
            let is_status = STATUS_KEYS.iter().any(|status_key| same_name(status_key, key));
            if !is_status || any_span_contains(self.secret_spans, separator) {
                continue;
            }
            let value = &body[separator + 2..line_end(body, separator)];
            let before_comment = value.split(['%', '<']).next().unwrap_or_default();
            if let Some(status) = self.settings.status_of_word(before_comment) {
                return Some(status);
            }
        }
        None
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

//! Tells the GM's drafts, plans and prep from what has been played. A character sees only what has been
//! played.

use super::View;
use crate::markdown::fields::Lookup;
use crate::model::session::SessionLabel;
use crate::model::{Kind, Property};
use crate::search::Row;

impl View<'_> {
    /// True for a note on a session that has not been played, and for any note that is marked as a draft or
    /// is filed as a plan.
    pub fn is_unplayed(&self, row: &Row) -> bool {
        if row.kind == Kind::Session || row.session.is_some() {
            let is_played = row.session.as_ref().is_some_and(|label| label.is_played());
            return !is_played || self.campaign.session_order().number_of(&row.path).is_none();
        }
        let Some(note) = self.record(&row.path) else { return false };
        let mut markers = note.comma_list(Property::Tags);
        markers.extend([Property::Status, Property::Type].into_iter().filter_map(|key| note.text(key)));
        let has_no_type = matches!(row.kind, Kind::Note | Kind::Index);
        note.flag(Property::Draft) || SessionLabel::is_draft_or_plan(&row.path, &markers, has_no_type)
    }
}

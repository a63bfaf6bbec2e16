//! The waiting proposals, so that no one thinks they were applied or forgotten, and the next turn's id.

use super::{Brief, BriefItem, Line, Rank, Section};
use crate::commands::history::apply;
use crate::markdown::plain::shortened;

const MAX_PROPOSALS: usize = 5;
const MAX_SUMMARY_CHARS: usize = 160;

impl Brief<'_> {
    pub(super) fn add_waiting(&mut self) {
        if self.view.as_of().is_some() {
            return;
        }
        let (proposals, total) = self.view.preview_newest_proposals(MAX_PROPOSALS, apply::parse);
        let items = proposals.iter().map(|proposal| {
            let line = Line::new("- ")
                .phrase(Rank::Name, proposal.id.clone())
                .phrase(Rank::Core, format!(": {}", shortened(&proposal.summary, MAX_SUMMARY_CHARS)));
            BriefItem::new(Section::Waiting, &proposal.id, "it waits for approval").line(line)
        });
        self.add_list(Section::Waiting, items.collect(), total - proposals.len());
    }

    pub(super) fn add_next_turn(&mut self) {
        self.layout.next_turn = self.view.next_turn_id();
        if let Some(id) = &self.layout.next_turn {
            self.items.push(
                BriefItem::new(Section::Turn, "turn", "always").phrase(Rank::Name, format!("Id: {id}")),
            );
        }
    }
}

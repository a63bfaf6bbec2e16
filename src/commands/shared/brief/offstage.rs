//! Reminds a narrator of the people and things that recent play has named, and that the brief lacks so far.
//!
//! "The one who got hurt for me" names no one. A line from each absent person's note lets a narrator tell who
//! is meant, and costs far less than the exchanges in which they appeared.

use std::sync::Arc;

use super::fit::Page;
use super::text::{self, Extent};
use super::{Brief, BriefItem, Line, Rank, Section};
use crate::engine::record::Record;
use crate::model::{Kind, Property};

/// How many notes are offered at the default budget.
const LISTED_NOTES: usize = 14;
/// How many of the latest exchanges are read for names.
const EXCHANGES_READ: usize = 40;
const NOTE_TEXT: Extent = Extent { rank: Rank::FullText, opening_bytes: 300, max_bytes: 600 };

impl Brief<'_> {
    pub(super) fn offer_offstage(&self, page: &mut Page) {
        let recent = self.recent_exchanges(EXCHANGES_READ);
        let Some(searcher) = self.searcher.as_ref().filter(|_| !recent.is_empty()) else { return };
        let speeches = recent.iter().flat_map(|(_, exchange)| &exchange.speeches);
        let named = speeches.flat_map(|speech| searcher.notes_named_in(&speech.text)).map(|(row, _)| row);
        let named = named.filter(|row| matches!(row.kind, Kind::Npc | Kind::Item));
        let carried = self.party.iter().flat_map(|member| self.listed_items(member));
        let mut notes: Vec<Arc<Record>> = Vec::new();
        for note in carried.chain(named.filter_map(|row| self.view.record(&row.path))) {
            if notes.len() == self.list_limit(LISTED_NOTES) {
                break;
            }
            let is_in_brief = self.is_present(&note)
                || self.party.contains(&note)
                || self.is_named(&note)
                || page.has_in(Section::Background, note.id());
            if !is_in_brief && !notes.contains(&note) && !self.held_back.contains(&note.path) {
                notes.push(note);
            }
        }
        page.add(notes.iter().map(|note| self.reminder(note)).collect());
    }

    fn reminder(&self, note: &Record) -> BriefItem {
        let conditions = note.line(Property::Conditions).map(|conditions| format!(": {conditions}"));
        let headline =
            Line::new("").phrase(Rank::FullText, self.headline(note)).phrase(Rank::FullText, conditions);
        BriefItem::about(Section::Offstage, note, "carried, or named in recent play")
            .line(headline)
            .lines(text::note_lines(self.view, note, NOTE_TEXT))
    }
}

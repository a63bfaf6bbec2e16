//! Reminds a narrator of the people and things that recent play has named, and that the brief lacks so far.
//!
//! "The one who got hurt for me" names no one. A line from each absent person's note lets a narrator tell who
//! is meant, and costs far less than the exchanges in which they appeared.

use std::sync::Arc;

use super::transcript::Turn;
use crate::commands::shared::brief::fit::Page;
use crate::commands::shared::brief::item::EXCERPT_BYTES;
use crate::commands::shared::brief::text;
use crate::commands::shared::brief::{Brief, BriefItem, Line, Rank, Section};
use crate::engine::record::Record;
use crate::model::{Kind, Property};

/// How many notes are offered at the default budget.
const LISTED_NOTES: usize = 30;
const MAX_NOTE_BYTES: usize = 1200;

impl Brief<'_> {
    pub(super) fn offer_offstage(&self, page: &mut Page, turns: &[Turn<'_>]) {
        let named = turns.iter().rev().filter(|turn| turn.turns_ago.is_some()).flat_map(|turn| &turn.named);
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
        let headline = self.headline(note) + &conditions.unwrap_or_default();
        let item = BriefItem::about(Section::Offstage, note, "carried, or named in recent play");
        let description =
            text::property(self.view, note, Property::Description).map(|text| (String::new(), text));
        let paragraphs = description.into_iter().chain(text::paragraphs(self.view, note, MAX_NOTE_BYTES));
        let lines: Vec<Line> =
            paragraphs.map(|(label, text)| Line::under(&label).excerpts(&text, EXCERPT_BYTES)).collect();
        if lines.is_empty() {
            item.phrase(Rank::Recalled, headline)
        } else {
            item.under_name(headline, lines)
        }
    }
}

//! Fills the room that the scene leaves with the story so far, for a narrator that may remember none of it.
//!
//! The story is far longer than a brief. So `offstage`, `events` and `transcript` offer much more than can fit,
//! and `relevance` chooses from that, and from everything else that has no room yet.

mod events;
mod offstage;
mod relevance;
mod transcript;

use super::exchanges::PastExchange;
use super::fit::{Backlogs, Page};
use super::passages::significant_words;
use super::{Brief, Rank, Section};
use crate::markdown::words::words;
use crate::model::Kind;
use crate::model::belongings::Belonging;
use relevance::Cue;

/// With fewer tokens than this left, hardly anything would fit.
const MIN_ROOM: usize = 16;
const MAX_SCENE_SUBJECTS: usize = 8;
/// How much a word counts if it is in the scene or the last turn. A word of the message counts 1.
const SCENE_WEIGHT: f32 = 0.3;
const LAST_TURN_WEIGHT: f32 = 0.1;

impl Brief<'_> {
    /// Spends what is left once everyone has a card. `recent` is the end of the transcript, newest first.
    pub(super) fn recall(&mut self, page: &mut Page, recent: Vec<PastExchange>, lead_kinds: &[Kind]) {
        // These are as often about something else as the rest of the story is, so they compete with it.
        let competes = |section: Section| {
            section.is_filler() || matches!(section, Section::Knowledge | Section::CalledUp)
        };
        page.spend_where(Backlogs::Limited, |section, rank| rank == Rank::Detail && !competes(section));
        if page.room() >= MIN_ROOM {
            self.searcher.get_or_insert_with(|| self.view.searcher());
            let cues = self.cues(&recent[0]);
            self.offer_earlier_events(page);
            let matching = self.offer_passages(page, lead_kinds);
            let turns = self.turns_to_recall(recent, matching.into_iter().map(|(past, _)| past).collect());
            self.offer_offstage(page, &turns);
            self.offer_earlier_play(page, &turns);
            self.offer_linked_notes(page);
            self.offer_passages_on_place(page);
            relevance::spend(page, &cues, &self.view.settings().language);
        }
        page.spend(Rank::Card..=Rank::Spare, Backlogs::Unlimited);
    }

    fn cues(&self, last: &PastExchange) -> [Cue; 4] {
        let named = self.named_notes().filter(|note| !self.party.contains(note));
        let named: Vec<&str> = named.map(|note| note.name.as_str()).collect();
        let transcribed = || last.exchange.speeches.iter().flat_map(|speech| words(&speech.text)).collect();
        let last_turn = self.earlier_words.first().cloned().unwrap_or_else(transcribed);
        [
            Cue { text: significant_words(&self.query()), weight: 1.0 },
            Cue { text: named.join(" "), weight: 1.0 },
            Cue { text: self.scene_subjects().join(" "), weight: SCENE_WEIGHT },
            Cue { text: significant_words(&last_turn.join(" ")), weight: LAST_TURN_WEIGHT },
        ]
    }

    /// The names of the people present, of the place, and of what those people and the party carry.
    fn scene_subjects(&self) -> Vec<String> {
        let others = self.others_present();
        let names = others.iter().chain(&self.scene.location).map(|note| note.name.clone());
        // What was gained last is at the end of an inventory.
        let things =
            others.iter().chain(&self.party).flat_map(|who| Belonging::all(&who.fields).into_iter().rev());
        names.chain(things.map(|thing| thing.name())).take(MAX_SCENE_SUBJECTS).collect()
    }
}

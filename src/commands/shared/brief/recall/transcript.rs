//! Offers the transcript before its last exchange, in excerpts.

use crate::commands::shared::brief::exchanges::{PastExchange, speaker_label, whole_text};
use crate::commands::shared::brief::fit::Page;
use crate::commands::shared::brief::item::EXCERPT_BYTES;
use crate::commands::shared::brief::{Brief, BriefItem, Line, Rank, Recipient, Section};
use crate::engine::story::sessions::{Exchange, Speech, Transcript};
use crate::model::Kind;
use crate::search::Row;

/// How many of the latest exchanges are read at the default budget. Older ones are found by search.
const EXCHANGES_READ: usize = 40;
/// The search for someone or something in the scene stops after this many hits.
const HITS_PER_SUBJECT: usize = 6;
/// An exchange no longer than this is quoted whole or not at all.
const SHORT_EXCHANGE_BYTES: usize = 240;
const MAX_NAMES_IN_LABEL: usize = 2;

/// An exchange that may be recalled.
pub(super) struct Turn<'a> {
    past: PastExchange,
    /// None if a search found it, further back than the latest exchanges.
    pub turns_ago: Option<usize>,
    /// The notes that its reply names, and then those that its message names.
    pub named: Vec<&'a Row>,
}

impl<'a> Brief<'a> {
    /// The latest exchanges, newest first, as far back as the sessions have transcripts without a break. Only a
    /// narrator's brief gets any, and not that of a chat program, which sends its own history.
    pub(in crate::commands::shared::brief) fn recent_exchanges(&self) -> Vec<PastExchange> {
        if self.recipient != Recipient::Table || self.view.is_gm() {
            return Vec::new();
        }
        let (sessions, limit) = (self.view.sessions(), self.list_limit(EXCHANGES_READ));
        let mut recent = Vec::new();
        for number in (1..=self.now.session).rev() {
            let count_before = recent.len();
            if let Some(note) = sessions.note(number)
                && let Some(transcript) = Transcript::of(&note)
            {
                let exchanges = transcript.newest_first().take(limit - count_before);
                recent.extend(exchanges.map(|exchange| PastExchange { note: note.clone(), exchange }));
            }
            // The running session may have no exchange yet.
            if recent.len() == count_before && number < self.now.session {
                break;
            }
        }
        recent
    }

    /// Adds to the `recent` exchanges those `matching` the message, and those that name what is in the scene.
    /// Returns them in the order of play.
    pub(super) fn turns_to_recall(
        &self,
        recent: Vec<PastExchange>,
        matching: Vec<PastExchange>,
    ) -> Vec<Turn<'a>> {
        let has_whole_game = recent.len() < self.list_limit(EXCHANGES_READ)
            && recent
                .last()
                .is_some_and(|oldest| self.view.sessions().number_of(&oldest.note.path) == Some(1));
        let on_scene = if has_whole_game { Vec::new() } else { self.exchanges_on_scene() };
        let recent = recent.into_iter().enumerate().map(|(age, past)| (past, Some(age)));
        let mut exchanges: Vec<_> =
            recent.chain(matching.into_iter().chain(on_scene).map(|past| (past, None))).collect();
        exchanges.sort_by_cached_key(|(past, _)| past.position(self.view));
        exchanges.dedup_by_key(|(past, _)| past.position(self.view));
        let to_turn = |(past, turns_ago): (PastExchange, _)| Turn {
            named: self.notes_in(&past.exchange),
            past,
            turns_ago,
        };
        exchanges.into_iter().map(to_turn).collect()
    }

    pub(super) fn offer_earlier_play(&self, page: &mut Page, turns: &[Turn<'_>]) {
        // A caller that passes earlier messages keeps the recent story itself.
        let wants_recent = self.earlier_words.is_empty();
        let to_item = |turn: &Turn<'_>| BriefItem {
            turns_ago: turn.turns_ago.filter(|_| wants_recent),
            ..self.excerpts(turn)
        };
        let items = turns.iter().filter(|turn| !self.is_told(&turn.past, page)).map(to_item).collect();
        page.add(items);
    }

    fn exchanges_on_scene(&self) -> Vec<PastExchange> {
        let Some(searcher) = &self.searcher else { return Vec::new() };
        let subjects = self.scene_subjects();
        let hits =
            subjects.iter().flat_map(|name| searcher.search(name, &[Kind::Session]).take(HITS_PER_SUBJECT));
        hits.filter_map(|hit| PastExchange::of(&hit)).collect()
    }

    fn excerpts(&self, turn: &Turn<'_>) -> BriefItem {
        let PastExchange { note, exchange } = &turn.past;
        let item = BriefItem::about(Section::EarlierPlay, note, "an earlier exchange");
        let session = self.view.sessions().number_of(&note.path);
        let source = session.map_or_else(|| note.name.clone(), |number| format!("Session {number}"));
        if exchange.speeches.iter().map(|speech| speech.text.len()).sum::<usize>() <= SHORT_EXCHANGE_BYTES {
            let text = whole_text(exchange, |_| false);
            return item.line(Line::new(format!("- {source}: ")).phrase(Rank::Recalled, text));
        }
        // An excerpt may say only "she".
        let people = turn.named.iter().filter(|row| row.kind == Kind::Npc);
        let names: Vec<&str> = people.take(MAX_NAMES_IN_LABEL).map(|row| row.name()).collect();
        let names = if names.is_empty() {
            String::new()
        } else {
            format!(", a turn that names {}", names.join(" and "))
        };
        let line =
            |speech: &Speech| Line::under(&speaker_label(speech)).excerpts(&speech.text, EXCERPT_BYTES);
        item.under_name(format!("- {source}{names}:"), exchange.speeches.iter().map(line).collect())
    }

    fn notes_in(&self, exchange: &Exchange) -> Vec<&'a Row> {
        let Some(searcher) = &self.searcher else { return Vec::new() };
        let mut rows: Vec<&Row> = Vec::new();
        for (row, _) in
            exchange.speeches.iter().rev().flat_map(|speech| searcher.notes_named_in(&speech.text))
        {
            if rows.iter().all(|known| known.path != row.path) {
                rows.push(row);
            }
        }
        rows
    }
}

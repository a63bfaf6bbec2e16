//! Offers the transcript before its last exchange, in excerpts.

use crate::commands::shared::brief::exchanges::{PastExchange, speaker_label};
use crate::commands::shared::brief::fit::Page;
use crate::commands::shared::brief::item::EXCERPT_BYTES;
use crate::commands::shared::brief::{Brief, BriefItem, Line, Rank, Recipient, Section};
use crate::engine::story::sessions::{Exchange, Speech, Transcript};
use crate::model::Kind;

/// How many of the latest exchanges are read at the default budget. Older ones are found by search.
const EXCHANGES_READ: usize = 40;
/// The search for someone or something in the scene stops after this many hits.
const HITS_PER_SUBJECT: usize = 6;
/// An exchange no longer than this is quoted whole or not at all.
const SHORT_EXCHANGE_BYTES: usize = 240;
const MAX_NAMES_IN_LABEL: usize = 2;

impl Brief<'_> {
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

    /// Offers, in the order of play, the `recent` exchanges, those `matching` the message, and those that name
    /// what is in the scene.
    pub(super) fn offer_earlier_play(
        &self,
        page: &mut Page,
        recent: Vec<PastExchange>,
        matching: Vec<PastExchange>,
    ) {
        // A caller that passes earlier messages keeps the recent story itself.
        let wants_recent = self.earlier_words.is_empty();
        let recent = recent.into_iter().enumerate().map(|(age, past)| (past, wants_recent.then_some(age)));
        let older = matching.into_iter().chain(self.exchanges_on_scene()).map(|past| (past, None));
        let mut exchanges: Vec<_> = recent.chain(older).collect();
        exchanges.sort_by_cached_key(|(past, _)| past.position(self.view));
        exchanges.dedup_by_key(|(past, _)| past.position(self.view));
        exchanges.retain(|(past, _)| !self.is_told(past, page));
        let to_item = |(past, turns_ago)| BriefItem { turns_ago, ..self.excerpts(&past) };
        page.add(exchanges.into_iter().map(to_item).collect());
    }

    fn exchanges_on_scene(&self) -> Vec<PastExchange> {
        let Some(searcher) = &self.searcher else { return Vec::new() };
        let subjects = self.scene_subjects();
        let hits =
            subjects.iter().flat_map(|name| searcher.search(name, &[Kind::Session]).take(HITS_PER_SUBJECT));
        hits.filter_map(|hit| PastExchange::of(&hit)).collect()
    }

    fn excerpts(&self, PastExchange { note, exchange }: &PastExchange) -> BriefItem {
        let item = BriefItem::about(Section::EarlierPlay, note, "an earlier exchange");
        let session = self.view.sessions().number_of(&note.path);
        let source = session.map_or_else(|| note.name.clone(), |number| format!("Session {number}"));
        if exchange.speeches.iter().map(|speech| speech.text.len()).sum::<usize>() <= SHORT_EXCHANGE_BYTES {
            let speeches = exchange.speeches.iter().map(|speech| speaker_label(speech) + &speech.text);
            let text = Vec::from_iter(speeches).join(" / ");
            return item.line(Line::new(format!("- {source}: ")).phrase(Rank::Recalled, text));
        }
        let names = self.people_in(exchange);
        let names = if names.is_empty() {
            String::new()
        } else {
            format!(", a turn that names {}", names.join(" and "))
        };
        let line =
            |speech: &Speech| Line::under(&speaker_label(speech)).excerpts(&speech.text, EXCERPT_BYTES);
        item.under_name(format!("- {source}{names}:"), exchange.speeches.iter().map(line).collect())
    }

    /// The first few NPCs in an exchange's reply, and then in its message. An excerpt may say only "she".
    fn people_in(&self, exchange: &Exchange) -> Vec<&str> {
        let Some(searcher) = &self.searcher else { return Vec::new() };
        let mut names = Vec::new();
        for (row, _) in
            exchange.speeches.iter().rev().flat_map(|speech| searcher.notes_named_in(&speech.text))
        {
            if row.kind == Kind::Npc && !names.contains(&row.name()) {
                names.push(row.name());
            }
        }
        names.truncate(MAX_NAMES_IN_LABEL);
        names
    }
}

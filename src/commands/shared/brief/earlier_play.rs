//! Fills the last of the room with earlier exchanges of the transcript.
//!
//! "Did I forget something about the medicine?" shares no word with the exchange in which the fever bark was
//! bought. That exchange is still likely to be recent, or to name someone or something in the scene.

use std::sync::Arc;

use super::fit::Page;
use super::passages::exchange_of;
use super::{Brief, BriefItem, Rank, Recipient, Section, exchanges, token_cache};
use crate::engine::record::Record;
use crate::engine::story::sessions::{Exchange, Transcript};
use crate::model::Kind;
use crate::model::belongings::Belonging;

/// This many exchanges before the last one get room before older passages do.
const LEAD_UP_EXCHANGES: usize = 2;
/// How many of the latest exchanges are considered at the default budget.
const LISTED_EXCHANGES: usize = 24;
const MAX_SUBJECTS: usize = 8;
const EXCHANGES_PER_SUBJECT: usize = 3;
/// The search for a subject stops after this many hits, since not every hit is in a transcript.
const HITS_PER_SUBJECT: usize = 12;
/// With fewer tokens than this left, hardly any exchange would fit.
const MIN_ROOM: usize = 60;
/// The tokens set aside for the section's heading.
const HEADING_TOKENS: usize = 8;

struct Candidate {
    note: Arc<Record>,
    exchange: Exchange,
    /// The name whose search found the exchange. `None` if it was chosen for being recent.
    subject: Option<String>,
}

impl Brief<'_> {
    /// True for a narrator's brief that has a quarter of its budget left. A chat program sends its own history.
    pub(super) fn has_room_for_earlier_play(&self, page: &Page) -> bool {
        self.recipient == Recipient::Table && !self.view.is_gm() && page.room() >= self.budget / 4
    }

    /// Offers the exchanges just before the running session's last one, unless the caller passed earlier
    /// messages.
    pub(super) fn offer_lead_up(&mut self, page: &mut Page) {
        let Some((path, _)) = self.last_exchange.clone().filter(|_| self.earlier_words.is_empty()) else {
            return;
        };
        let recent = self.recent_exchanges(1 + LEAD_UP_EXCHANGES).into_iter().skip(1);
        let lead_up: Vec<_> = recent.filter(|(note, _)| note.path == path).collect();
        for (note, exchange) in lead_up.into_iter().rev() {
            let line = exchanges::line("- ".to_owned(), &exchange, Rank::Detail, |_| false);
            page.add(vec![BriefItem::about(Section::LeadUp, &note, "a recent exchange").line(line)]);
            self.offered_exchanges.push((path.clone(), exchange.start));
        }
    }

    pub(super) fn offer_earlier_play(&self, page: &mut Page) {
        if page.room() < MIN_ROOM {
            return;
        }
        let recent = self.recent_exchanges(self.list_limit(LISTED_EXCHANGES)).into_iter();
        let mut recent: Vec<_> =
            recent.map(|(note, exchange)| Candidate { note, exchange, subject: None }).collect();
        if recent.is_empty() {
            return;
        }
        // A caller that passes earlier messages keeps the recent story itself.
        if !self.earlier_words.is_empty() {
            recent.clear();
        }
        let mut room = page.room().saturating_sub(HEADING_TOKENS);
        let mut chosen = Vec::new();
        for candidate in self.exchanges_on_scene().into_iter().chain(recent) {
            let Candidate { note, exchange, .. } = &candidate;
            let position = (self.view.sessions().number_of(&note.path), note.path.clone(), exchange.start);
            if chosen.iter().any(|(other, _)| *other == position) || self.is_told(note, exchange, page) {
                continue;
            }
            let item = self.earlier_item(&candidate);
            let Some(left) = room.checked_sub(token_count(&item)) else { continue };
            room = left;
            chosen.push((position, item));
        }
        chosen.sort_by(|a, b| a.0.cmp(&b.0));
        page.add(chosen.into_iter().map(|(_, item)| item).collect());
    }

    /// The latest exchanges, newest first, as far back as the sessions have transcripts without a break.
    pub(super) fn recent_exchanges(&self, limit: usize) -> Vec<(Arc<Record>, Exchange)> {
        let sessions = self.view.sessions();
        let mut recent = Vec::new();
        for number in (1..=self.now.session).rev() {
            let count_before = recent.len();
            if let Some(note) = sessions.note(number)
                && let Some(transcript) = Transcript::of(&note)
            {
                let exchanges = transcript.newest_first().take(limit - count_before);
                recent.extend(exchanges.map(|exchange| (note.clone(), exchange)));
            }
            // The running session may have no exchange yet.
            if recent.len() == count_before && number < self.now.session {
                break;
            }
        }
        recent
    }

    /// The exchanges that name what is in the scene. Every subject's best match comes before any subject's
    /// second best.
    fn exchanges_on_scene(&self) -> Vec<Candidate> {
        let searcher = self.searcher.is_none().then(|| self.view.searcher());
        let Some(searcher) = self.searcher.as_ref().or(searcher.as_ref()) else { return Vec::new() };
        let mut ranked = Vec::new();
        for subject in self.scene_subjects() {
            let mut matches = self.matcher_for(&subject);
            let hits = searcher.search(&subject, &[Kind::Session]).take(HITS_PER_SUBJECT);
            let found = hits.filter_map(|hit| Some((exchange_of(&hit)?, hit.record)));
            let mut subject_exchanges: Vec<Candidate> = Vec::new();
            for (exchange, note) in found {
                let is_new = subject_exchanges
                    .iter()
                    .all(|other| other.note != note || other.exchange.start != exchange.start);
                if is_new && exchange.speeches.iter().any(|speech| matches(&speech.text)) {
                    subject_exchanges.push(Candidate { note, exchange, subject: Some(subject.clone()) });
                }
            }
            ranked.extend(subject_exchanges.into_iter().take(EXCHANGES_PER_SUBJECT).enumerate());
        }
        ranked.sort_by_key(|(place, _)| *place);
        ranked.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// The names of the people present, of the place, and of what those people and the party carry.
    fn scene_subjects(&self) -> Vec<String> {
        let others = self.others_present();
        let names = others.iter().chain(&self.scene.location).map(|note| note.name.clone());
        // What was gained last is at the end of an inventory.
        let things =
            others.iter().chain(&self.party).flat_map(|who| Belonging::all(&who.fields).into_iter().rev());
        names.chain(things.map(|thing| thing.name())).take(MAX_SUBJECTS).collect()
    }

    fn earlier_item(&self, Candidate { note, exchange, subject }: &Candidate) -> BriefItem {
        let matches = self.matcher_for(subject.as_deref().unwrap_or_default());
        let why = match subject {
            Some(subject) => format!("an exchange that names {subject}"),
            None => "a recent exchange".to_owned(),
        };
        let number = self.view.sessions().number_of(&note.path);
        let label = number.map_or_else(|| "- ".to_owned(), |number| format!("- Session {number}: "));
        BriefItem::about(Section::EarlierPlay, note, why).line(exchanges::line(
            label,
            exchange,
            Rank::Spare,
            matches,
        ))
    }
}

fn token_count(item: &BriefItem) -> usize {
    let pieces = item.lines.iter().flat_map(|line| line.pieces.iter().map(move |piece| (line, piece)));
    pieces.map(|(line, piece)| token_cache::count_line(&format!("{}{}", line.label, piece.text))).sum()
}

//! What the GM reads before a game: their own notes, the open questions, the prep, and who is being forgotten.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::story::bullets;
use super::text::{self, Extent, in_parentheses};
use super::{Brief, BriefItem, Line, Rank, Section};
use crate::engine::record::Record;
use crate::engine::story::mentions::Subject;
use crate::engine::story::sessions::LooseEnd;
use crate::engine::story::threads::PARTICIPANTS;
use crate::markdown::plain::one_line;
use crate::markdown::readable;
use crate::markdown::words::words;
use crate::model::Kind;
use crate::search::analysis::is_function_word;

const NOTES_LEAD_BYTES: usize = 1500;
const PREP_LEAD_BYTES: usize = 3000;
/// How many open questions are listed from the last session, and from all those before it.
const LISTED_LATEST_QUESTIONS: usize = 7;
const LISTED_OLDER_QUESTIONS: usize = 4;
/// Words that agree in this many first letters count as one, and shorter ones not at all.
const TOPIC_LETTERS: usize = 5;
/// Someone who has missed this many sessions has not been seen for a while.
const MISSED_SESSIONS: i64 = 3;
const LISTED_ABSENT: usize = 8;
/// Only this many people are looked up, those in the most pressing threads first.
const MAX_LOOKED_UP: usize = 60;
const MAX_OPEN_MATTERS: usize = 3;

/// Someone who has a part in something unfinished.
struct Involved {
    subject: Subject,
    /// The names of their threads, and the sessions whose open questions name them.
    open_matters: Vec<String>,
}

impl Brief<'_> {
    pub(super) fn add_planning(&mut self) {
        let sessions = self.view.sessions();
        let (last_session, loose_ends) = (sessions.last_with_story(), sessions.loose_ends());
        if let Some(number) = last_session {
            let item = BriefItem::new(Section::GmNotes, "gm-notes", "the GM's notes on the last session");
            self.items.push(item.lines(bullets(&sessions.gm_notes(number), Rank::Card, NOTES_LEAD_BYTES)));
            self.add_absent(number, &loose_ends);
        }
        self.add_loose_ends(last_session, &loose_ends);
        for note in sessions.coming_prep() {
            let extent =
                Extent { rank: Rank::Core, opening_bytes: PREP_LEAD_BYTES, max_bytes: self.max_bytes() };
            let item = BriefItem::about(Section::Prep, &note, "the prep for the coming session")
                .phrase(Rank::Name, format!("- **{}** ({})", note.name, note.path))
                .lines(text::note_lines(self.view, &note, extent));
            self.items.push(item);
        }
    }

    fn add_loose_ends(&mut self, last_session: Option<i64>, loose_ends: &[LooseEnd]) {
        let (latest, older): (Vec<_>, Vec<_>) =
            loose_ends.iter().partition(|end| end.session >= last_session);
        let is_crowded = latest.len() > LISTED_LATEST_QUESTIONS || older.len() > LISTED_OLDER_QUESTIONS;
        let latest = most_varied(&latest, LISTED_LATEST_QUESTIONS).map(|end| (end, Rank::Core));
        let older = most_varied(&older, LISTED_OLDER_QUESTIONS).map(|end| (end, Rank::Card));
        let mut items = Vec::new();
        for (end, rank) in latest.chain(older) {
            let note_name = self.view.row(&end.path).map(|row| row.name().to_owned());
            let source = end.session.map(|session| format!("session {session}")).or(note_name);
            let id = self.view.row(&end.path).map_or("loose-end", |row| row.id());
            let text = if is_crowded { first_question(&end.text) } else { &end.text };
            let line = Line::new("- ").phrase(rank, text.to_owned());
            let line = line.phrase(rank, in_parentheses(source).trim().to_owned());
            items.push(BriefItem::new(Section::LooseEnds, id, "an open question").line(line));
        }
        let unlisted = loose_ends.len() - items.len();
        self.add_list(Section::LooseEnds, items, unlisted);
    }

    fn add_absent(&mut self, last_session: i64, loose_ends: &[LooseEnd]) {
        let mut items = Vec::new();
        for Involved { subject, open_matters } in self.involved(loose_ends) {
            if items.len() < LISTED_ABSENT
                && let Some(last_seen) = self.view.mentions().last_session(&subject)
                && last_session - last_seen >= MISSED_SESSIONS
            {
                let id = subject.note.as_ref().map_or(subject.name.as_str(), |note| note.id());
                let name = one_line(&subject.name);
                let text = format!("- **{name}**, last in session {last_seen}: {}", open_matters.join("; "));
                items
                    .push(BriefItem::new(Section::Absent, id, "has something open").phrase(Rank::Core, text));
            }
        }
        self.items.extend(items);
    }

    /// Returns the living people and factions outside the party and the scene that have something open.
    fn involved(&self, loose_ends: &[LooseEnd]) -> Vec<Involved> {
        let mentions = self.view.mentions();
        let mut involved: Vec<Involved> = Vec::new();
        let mut add = |subject: Subject, matter: String| {
            if !subject.note.as_ref().is_none_or(|note| self.can_be_missed(note)) {
                return;
            }
            let known = involved.iter().position(|other| other.subject.name == subject.name);
            let Some(index) = known else {
                involved.push(Involved { subject, open_matters: vec![matter] });
                return;
            };
            let matters = &mut involved[index].open_matters;
            if matters.len() < MAX_OPEN_MATTERS && !matters.contains(&matter) {
                matters.push(matter);
            }
        };
        let mut threads: Vec<_> = self.threads.iter().collect();
        threads.sort_by_key(|thread| thread.priority);
        for thread in threads {
            let people =
                PARTICIPANTS.map(|property| self.view.referenced_by_property(&thread.record, property));
            for who in people.iter().flatten() {
                add(mentions.subject_of(who), thread.record.name.clone());
            }
        }
        for end in loose_ends.iter().take(MAX_LOOKED_UP) {
            for subject in mentions.named_in(&end.text).into_iter().filter(|subject| subject.note.is_some()) {
                let source =
                    end.session.map(|session| format!(" from session {session}")).unwrap_or_default();
                add(subject, format!("an open question{source}"));
            }
        }
        involved.truncate(MAX_LOOKED_UP);
        involved
    }

    fn can_be_missed(&self, note: &Arc<Record>) -> bool {
        matches!(note.kind, Kind::Npc | Kind::Faction)
            && !note.status.is_gone()
            && !self.party.contains(note)
            && !self.is_present(note)
    }
}

/// Keeps their order. If not all fit, those on a matter that is listed already are the first to go.
fn most_varied<'e>(ends: &[&'e LooseEnd], count: usize) -> impl Iterator<Item = &'e LooseEnd> {
    let mut seen: HashSet<String> = HashSet::new();
    let mut ranked = Vec::new();
    for (index, end) in ends.iter().enumerate() {
        let topics: Vec<String> = (words(first_question(&end.text)).iter())
            .filter(|word| word.chars().count() >= TOPIC_LETTERS && !is_function_word(word))
            .map(|word| word.chars().take(TOPIC_LETTERS).collect())
            .collect();
        let repeated_percent =
            100 * topics.iter().filter(|topic| seen.contains(*topic)).count() / topics.len().max(1);
        ranked.push((Reverse(end.session), repeated_percent, index));
        seen.extend(topics);
    }
    ranked.sort_unstable();
    ranked.truncate(count);
    ranked.sort_unstable_by_key(|(.., index)| *index);
    ranked.into_iter().map(|(.., index)| ends[index])
}

/// A question without the guesses that follow it, as in "Who rang the bell? The ghost?"
fn first_question(text: &str) -> &str {
    let first = readable::sentences(text).into_iter().next().map(|span| text[span].trim_end());
    first.filter(|first| first.ends_with('?') && text.ends_with('?')).unwrap_or(text)
}

//! What the GM reads before a game: their own notes, the open questions, the prep, and who is being forgotten.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::absent::{self, Absent};
use super::story::bullets;
use super::text::{self, Extent, in_parentheses};
use super::{Brief, BriefItem, Line, Rank, Section};
use crate::engine::story::sessions::LooseEnd;
use crate::markdown::plain::one_line;
use crate::markdown::readable;
use crate::markdown::words::words;
use crate::search::analysis::is_function_word;

const NOTES_LEAD_BYTES: usize = 1500;
const PREP_LEAD_BYTES: usize = 3000;
/// How many open questions are listed from the last session, and from all those before it.
const LISTED_LATEST_QUESTIONS: usize = 7;
const LISTED_OLDER_QUESTIONS: usize = 4;
/// Words that share this many first letters count as one topic. Shorter words are ignored.
const TOPIC_LETTERS: usize = 5;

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
        let mut items = Vec::new();
        for (end, text) in loose_ends_to_list(last_session, loose_ends) {
            let rank = if end.session >= last_session { Rank::Core } else { Rank::Card };
            let note_name = self.view.row(&end.path).map(|row| row.name().to_owned());
            let source = end.session.map(|session| format!("session {session}")).or(note_name);
            let id = self.view.row(&end.path).map_or("loose-end", |row| row.id());
            let line = Line::new("- ").phrase(rank, text.to_owned());
            let line = line.phrase(rank, in_parentheses(source).trim().to_owned());
            items.push(BriefItem::new(Section::LooseEnds, id, "an open question").line(line));
        }
        let unlisted = loose_ends.len() - items.len();
        self.add_list(Section::LooseEnds, items, unlisted);
    }

    fn add_absent(&mut self, last_session: i64, loose_ends: &[LooseEnd]) {
        for Absent { subject, last_seen, open_matters } in
            absent::find(self.view, last_session, &self.threads, loose_ends)
        {
            let id = subject.note.as_ref().map_or(subject.name.as_str(), |note| note.id());
            let name = one_line(&subject.name);
            let text = format!("- **{name}**, last in session {last_seen}: {}", open_matters.join("; "));
            self.items
                .push(BriefItem::new(Section::Absent, id, "has something open").phrase(Rank::Core, text));
        }
    }
}

/// Chooses the open questions to list, each with its text, which is cut short if there are many.
pub fn loose_ends_to_list(last_session: Option<i64>, loose_ends: &[LooseEnd]) -> Vec<(&LooseEnd, &str)> {
    let (latest, older): (Vec<_>, Vec<_>) = loose_ends.iter().partition(|end| end.session >= last_session);
    let is_crowded = latest.len() > LISTED_LATEST_QUESTIONS || older.len() > LISTED_OLDER_QUESTIONS;
    let listed =
        most_varied(&latest, LISTED_LATEST_QUESTIONS).chain(most_varied(&older, LISTED_OLDER_QUESTIONS));
    listed.map(|end| (end, if is_crowded { first_question(&end.text) } else { end.text.as_str() })).collect()
}

/// Returns up to `count` questions, in their original order. Later sessions are preferred, and within a
/// session, the questions that repeat the fewest topics.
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

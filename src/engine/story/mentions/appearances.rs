//! Who is in which sessions: the people with a note, and those whom the story only names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::index::NameIndex;
use super::sources::Reader;
use super::{Mentions, Subject};
use crate::engine::record::Record;
use crate::engine::story::sessions::PlayedSession;
use crate::engine::visibility::draft::is_action_verb;
use crate::model::{Kind, NotePath, reference};
use crate::search::Row;
use crate::search::proper_names::{Case, Words};

/// Only this many of the people with a note, and as many of those without, are looked up.
const MAX_LOOKED_UP: usize = 60;
/// A name with no note is taken for a person's once it has acted this often.
const MIN_ACTIONS: usize = 2;

/// The sessions that one person is in.
#[derive(Debug)]
pub struct Appearances {
    pub name: String,
    pub note: Option<Arc<Record>>,
    pub is_in_party: bool,
    /// False if they may also appear in a session before those that were asked about.
    pub is_new: bool,
    /// In order, and never empty.
    pub sessions: Vec<i64>,
}

/// What one pass over the sessions finds, to choose whom to look up.
#[derive(Default)]
struct Sightings {
    /// For each person with a note, how often they were noticed.
    people: BTreeMap<NotePath, usize>,
    /// The sessions whose properties list a person, as in `npcs: [Pip]`.
    listed: BTreeMap<NotePath, BTreeSet<i64>>,
    /// For each capitalised word, how often it was the name of someone who acts.
    actors: BTreeMap<String, usize>,
}

impl Mentions<'_> {
    /// The people in these sessions: the party, and then the others, by how many of the sessions they are in.
    pub fn appearances(&self, sessions: &[PlayedSession]) -> Vec<Appearances> {
        let index = NameIndex::new(self);
        let mut sightings = Sightings::default();
        // The timeline and the Chronicles name people too, so those whom no session note names are candidates
        // too.
        sightings.people.extend(self.rows_of(Kind::PEOPLE).map(|row| (row.path.clone(), 0)));
        for session in sessions {
            for note in session.notes.iter().filter_map(|path| self.record(path)) {
                sightings.read(&index, &note, session.number);
            }
        }
        let numbers: BTreeSet<i64> = sessions.iter().map(|session| session.number).collect();
        let mut cast = Vec::new();
        for subject in sightings.subjects(&index) {
            let mut found = Reader::new(self, &subject).sessions_among(&numbers);
            found.extend(subject.note.iter().filter_map(|note| sightings.listed.get(&note.path)).flatten());
            if !found.is_empty() {
                cast.push(Appearances {
                    is_in_party: self.is_in_party(&subject),
                    is_new: subject.notes.sessions.first().is_none_or(|(first, _)| numbers.contains(first)),
                    sessions: found.into_iter().collect(),
                    name: subject.name,
                    note: subject.note,
                });
            }
        }
        cast.sort_by_key(|who| (!who.is_in_party, Reverse(who.sessions.len())));
        cast
    }
}

impl Sightings {
    fn read(&mut self, index: &NameIndex<'_>, note: &Record, session: i64) {
        let view = index.view;
        let mut references = Vec::new();
        note.fields.iter().for_each(|(key, value)| reference::collect_nested(key, value, &mut references));
        for row in references.iter().filter_map(|reference| view.follow(note, reference, Kind::PEOPLE)) {
            self.listed.entry(row.path.clone()).or_default().insert(session);
            self.notice(row);
        }
        for (row, _) in index.searcher.notes_named_in(&note.body) {
            self.notice(row);
        }
        // The verbs are English. In another language any name counts, so a place may be taken for a person.
        let knows_verbs = view.settings().language == "english";
        for block in note.blocks() {
            for row in block.links.iter().filter_map(|(_, target)| view.follow_link(&note.path, target)) {
                self.notice(row);
            }
            let words = Words::read(&block.text, &index.inflection);
            for at in (0..words.words.len()).filter(|&at| words.is_capitalised(at)) {
                if if knows_verbs { acts(&words, at) } else { words.words[at].case == Case::Name } {
                    *self.actors.entry(words.spelling(at).to_owned()).or_default() += 1;
                }
            }
        }
    }

    fn notice(&mut self, row: &Row) {
        if let Some(count) = self.people.get_mut(&row.path) {
            *count += 1;
        }
    }

    fn subjects(&self, index: &NameIndex<'_>) -> Vec<Subject> {
        let notes = most_frequent(&self.people, 0).filter_map(|path| index.view.record(path));
        let mut subjects: Vec<Subject> =
            notes.take(MAX_LOOKED_UP).map(|note| index.subject_of_note(note)).collect();
        let limit = subjects.len() + MAX_LOOKED_UP;
        for word in most_frequent(&self.actors, MIN_ACTIONS) {
            if subjects.len() == limit {
                break;
            }
            let named = index.named_in(word);
            let is_known = |subject: &Subject| Reader::new(index.view, subject).is_named_in(word);
            if let Some(mut unwritten) = named.unwritten.into_iter().next()
                && named.notes.is_empty()
                && !subjects.iter().any(is_known)
            {
                // Two names with a dash between them can pass for one full name.
                if !unwritten.name.split(' ').any(|part| part == word) {
                    unwritten.name.clone_from(word);
                }
                subjects.push(index.subject_without_note(unwritten));
            }
        }
        subjects
    }
}

/// True for "Pip nods", and not for "in Seagate stands a tower" or "the Watch came".
fn acts(words: &Words<'_>, at: usize) -> bool {
    const BEFORE_NO_PERSON: [&str; 9] = ["the", "a", "an", "in", "of", "at", "to", "from", "into"];
    let start = words.run_around(at).map_or(at, |run| run.start);
    words.words.get(at + 1).is_some_and(|next| &words.text[words.words[at].span.end..next.span.start] == " ")
        && !words.is_capitalised(at + 1)
        && is_action_verb(words.spelling(at + 1))
        && ![start.saturating_sub(1), start]
            .iter()
            .any(|&word| BEFORE_NO_PERSON.contains(&words.key(word).as_str()))
}

fn most_frequent<K>(counts: &BTreeMap<K, usize>, at_least: usize) -> impl Iterator<Item = &K> {
    let mut ranked: Vec<_> = counts.iter().filter(|(_, count)| **count >= at_least).collect();
    ranked.sort_by_key(|(_, count)| Reverse(**count));
    ranked.into_iter().map(|(key, _)| key)
}

//! Finds the hits that answer a question about time. They rank above hits that only share the question's
//! words.

use std::sync::Arc;

use super::Hit;
use crate::engine::record::Record;
use crate::engine::story::mentions::Mention;
use crate::engine::story::sessions::{LooseEnd, SessionStory};
use crate::engine::visibility::View;
use crate::engine::visibility::search::{self, Searcher};
use crate::markdown::words::{has_phrase, words};
use crate::model::{Kind, NotePath, Property};
use crate::search::analysis::Analyzer;
use crate::search::passage::Passage;
use crate::search::row::NameKind;
use crate::search::time_question::{Asks, TimeQuestion, WhichSession};

/// The most sentences that tell of one meeting.
const MAX_MENTIONS: usize = 3;
/// The most passages about a topic within one session.
const MAX_TOPIC_HITS: usize = 5;
/// The most passages of a whole session, beyond its summary and ending.
const MAX_SESSION_HITS: usize = 200;
/// The most events of one session from the timeline. The latest are kept.
const MAX_EVENTS: usize = 20;
/// The most loose ends, and the most threads.
const MAX_OPEN_HITS: usize = 100;
/// A property of more words than this is a sentence.
const MAX_LABEL_WORDS: usize = 4;
/// A quoted line is found again in its note by this many of its first words.
const QUOTE_WORDS: usize = 8;

pub struct Answer {
    pub hits: Vec<Hit>,
    /// What to search for after these hits, if anything. It lacks time words such as "last", which would only
    /// find names like "The Last Flood".
    pub further_query: Option<String>,
}

pub struct Answerer<'a> {
    pub view: &'a View<'a>,
    pub searcher: &'a Searcher<'a>,
}

impl Answerer<'_> {
    /// If the query is not about time, or the story cannot answer it, there are no hits and the whole query
    /// is searched for.
    pub fn answer(&self, query: &str) -> Answer {
        self.answer_about_time(query)
            .unwrap_or_else(|| Answer { hits: Vec::new(), further_query: Some(query.to_owned()) })
    }

    fn answer_about_time(&self, query: &str) -> Option<Answer> {
        let TimeQuestion { readings, topic } = TimeQuestion::read(query)?;
        // A query that is a note's name, such as the quest "Unfinished Business", is not a question about
        // time.
        if !self.view.matching(query, Kind::ANY, NameKind::Alias).is_empty() {
            return None;
        }
        let hits_for = |asks| match asks {
            Asks::Session(which) => self.session(which, &topic),
            Asks::FirstMeeting | Asks::LastMeeting => self.meeting(query, asks),
            Asks::StillOpen => Some(self.still_open(&topic)),
        };
        let hits = readings.into_iter().filter_map(hits_for).find(|hits| !hits.is_empty())?;
        Some(Answer { hits, further_query: Some(topic).filter(|topic| !topic.is_empty()) })
    }

    /// What a session says about the topic, or else the whole session.
    fn session(&self, which: WhichSession, topic: &str) -> Option<Vec<Hit>> {
        let sessions = self.view.sessions();
        let played = sessions.played();
        let number = match which {
            WhichSession::First => {
                played.iter().find(|session| session.number > 0).or(played.first())?.number
            }
            WhichSession::Last => sessions.last_with_story()?,
            WhichSession::Numbered(number) => number,
        };
        let notes = played.into_iter().find(|session| session.number == number).map(|session| session.notes);
        let notes = notes.unwrap_or_default();
        let mut hits: Vec<Hit> =
            self.searcher.search_in(topic, &notes).take(MAX_TOPIC_HITS).map(Hit::found).collect();
        if hits.is_empty() {
            hits = self.whole_session(sessions.story(number).as_ref(), &notes);
        }
        if !topic.is_empty() {
            hits.truncate(MAX_TOPIC_HITS);
        }
        Some(hits.into_iter().map(|hit| hit.answering(format!("session {number}"))).collect())
    }

    /// The passages with the summary, then those with the ending, the timeline's events, and the rest.
    fn whole_session(&self, story: Option<&SessionStory>, notes: &[NotePath]) -> Vec<Hit> {
        let passages = notes.iter().flat_map(|path| self.searcher.passages_of(path));
        let mut rest: Vec<Hit> = passages.filter(tells_story).map(Hit::found).collect();
        let Some(story) = story else { return rest };
        let mut hits: Vec<Hit> = Vec::new();
        for line in story.summary.iter().chain(&story.ending) {
            if !hits.iter().any(|hit| quotes(&hit.text, line))
                && let Some(index) = rest.iter().position(|hit| quotes(&hit.text, line))
            {
                hits.push(rest.remove(index));
            }
        }
        if let Some(timeline) = self.view.special_note("timeline") {
            let passages =
                if story.events.is_empty() { Vec::new() } else { self.passages_of(&timeline.path) };
            let events = story.events.iter().rev().take(MAX_EVENTS).rev();
            hits.extend(events.filter_map(|event| quotation(&passages, event, event)));
        }
        hits.extend(rest.into_iter().take(MAX_SESSION_HITS));
        hits
    }

    fn meeting(&self, query: &str, asks: Asks) -> Option<Vec<Hit>> {
        let mentions = self.view.mentions();
        let meetings =
            mentions.named_in(query).iter().find_map(|subject| mentions.first_and_last(subject))?;
        let (word, candidates): (&str, Vec<&Mention>) = if asks == Asks::FirstMeeting {
            ("first", meetings.first.iter().collect())
        } else {
            ("last", meetings.last.iter().rev().collect())
        };
        let mut hits: Vec<Hit> = Vec::new();
        for mention in candidates {
            if hits.len() == MAX_MENTIONS {
                break;
            }
            if hits.iter().any(|hit| hit.text.contains(&mention.sentence)) {
                continue;
            }
            let session = mention.session.map(|number| format!(" in session {number}")).unwrap_or_default();
            let hit = self.quote(&mention.path, &mention.sentence, &mention.passage);
            hits.extend(hit.map(|hit| hit.answering(format!("{word} mentioned{session}"))));
        }
        Some(hits)
    }

    /// Loose ends and live threads alternately, so that neither crowds the other out.
    fn still_open(&self, topic: &str) -> Vec<Hit> {
        let mut analyzer = Analyzer::new(&self.view.settings().language);
        let wanted = analyzer.terms(topic);
        let mut is_on_topic =
            |text: &str| wanted.is_empty() || analyzer.terms(text).iter().any(|term| wanted.contains(term));

        let mut loose_ends = self.view.sessions().loose_ends();
        loose_ends.retain(|end| is_on_topic(&end.text));
        let mut threads: Vec<Arc<Record>> =
            self.view.threads().live().into_iter().map(|thread| thread.record).collect();
        threads.retain(|thread| is_on_topic(&self.thread_text(thread)));

        let mut hits = Vec::new();
        for index in 0..loose_ends.len().max(threads.len()).min(MAX_OPEN_HITS) {
            hits.extend(loose_ends.get(index).and_then(|end| self.loose_end(end)));
            hits.extend(threads.get(index).map(|thread| {
                let passage = Passage::without_heading(self.thread_text(thread));
                Hit::new(thread, passage, 0).answering("still open".to_owned())
            }));
        }
        hits
    }

    fn loose_end(&self, end: &LooseEnd) -> Option<Hit> {
        Some(self.quote(&end.path, &end.text, &end.text)?.answering("still open".to_owned()))
    }

    /// Such as `Marlena's favour (Jake owes Marlena): She will name her price.`
    fn thread_text(&self, thread: &Record) -> String {
        let debt = self.view.describe().debt(thread).map(|debt| format!(" ({debt})")).unwrap_or_default();
        let about = thread.description().or_else(|| thread.line(Property::NextStep));
        format!("{}{debt}{}", thread.name, about.map(|about| format!(": {about}")).unwrap_or_default())
    }

    fn passages_of(&self, path: &str) -> Vec<Hit> {
        self.searcher.passages_of(path).into_iter().map(Hit::found).collect()
    }

    /// A hit that shows `text`, at the place where the note at `path` has `line`.
    fn quote(&self, path: &str, line: &str, text: &str) -> Option<Hit> {
        quotation(&self.passages_of(path), line, text).or_else(|| {
            let passage = Passage::without_heading(text.to_owned());
            Some(Hit::new(&*self.view.record(path)?, passage, 0))
        })
    }
}

/// False for the name that stands in for an empty note, and for a label such as `campaign: The Ashford Case`.
fn tells_story(found: &search::Hit) -> bool {
    let is_label = found.passage.is_property && words(&found.passage.text).len() <= MAX_LABEL_WORDS;
    !is_label && found.passage.text != found.record.name
}

/// A hit that shows `text`, in place of the last of `passages` that has `line`.
fn quotation(passages: &[Hit], line: &str, text: &str) -> Option<Hit> {
    let passage = passages.iter().rfind(|passage| passage.text.contains(line));
    let passage = passage.or_else(|| passages.iter().rfind(|passage| quotes(&passage.text, line)))?;
    Some(Hit { text: text.to_owned(), ..passage.clone() })
}

/// True if a passage has the start of a line. Only words are compared, since the line has lost its markup.
fn quotes(passage: &str, line: &str) -> bool {
    let start: Vec<String> = words(line).into_iter().take(QUOTE_WORDS).collect();
    let longest = line.split(|c: char| !c.is_alphanumeric()).take(QUOTE_WORDS).max_by_key(|word| word.len());
    longest.is_some_and(|word| passage.contains(word)) && has_phrase(&words(passage), &start)
}

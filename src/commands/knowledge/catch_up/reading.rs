//! One session as it is being read, and the making of a suggestion from one of its sentences.

use std::sync::Arc;

use serde_json::{Value, json};

use super::cast::Cast;
use super::prose::Sentence;
use super::recorded::Recorded;
use super::suggestion::{Suggestion, SuggestionKind, id_of};
use crate::engine::record::Record;
use crate::engine::story::mentions::{WordUsage, short_name};
use crate::engine::visibility::View;
use crate::markdown::{literal, plain};
use crate::model::cues::{Cues, Match, Token};
use crate::model::{Kind, Status, identity};
use crate::search::proper_names::lacks_capitals;

const MAX_QUOTED_CHARS: usize = 300;

pub struct Reading<'a> {
    /// This view has no secrets unless the sentences are secret, so that no secret can affect a public call.
    pub view: &'a View<'a>,
    pub callers_view: &'a View<'a>,
    pub usage: &'a WordUsage<'a>,
    pub recorded: &'a Recorded,
    /// True for the id of a suggestion that was accepted or turned down.
    pub is_decided: &'a dyn Fn(&str) -> bool,
    pub cues: &'static Cues,
    pub session: i64,
    pub is_secret: bool,
    pub cast: Cast,
    pub sentences: Vec<Sentence>,
    /// The tokens of each sentence.
    pub tokens: Vec<Vec<Token>>,
    /// The suggestions so far, including those for earlier sessions.
    pub found: &'a mut Vec<Suggestion>,
}

/// Whom a name or a pronoun stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Someone {
    Member(usize),
    Party,
}

impl Someone {
    pub fn member(self) -> Option<usize> {
        if let Self::Member(index) = self { Some(index) } else { None }
    }
}

impl Reading<'_> {
    pub fn read_tokens(&mut self) {
        let ignores_case = lacks_capitals(self.sentences.iter().map(|sentence| sentence.text.as_str()));
        let read = |sentence| self.cast.tokens(self.view, self.usage, sentence, ignores_case);
        self.tokens = self.sentences.iter().map(read).collect();
    }

    /// Each match of a pattern that is told as a fact of this session, with the index of its sentence.
    pub fn stated(&self, pattern: &str) -> Vec<(usize, Match)> {
        let is_statement = |at: &usize| {
            !self.sentences[*at].is_question() && !self.cues.occurs("long_ago", &self.tokens[*at])
        };
        let matches = |at: usize| {
            self.cues.find_stated(pattern, &self.tokens[at]).into_iter().map(move |found| (at, found))
        };
        (0..self.sentences.len()).flat_map(matches).filter(|(at, _)| is_statement(at)).collect()
    }

    fn named_by(&self, at: usize, index: usize) -> Option<Someone> {
        let token = &self.tokens[at][index];
        let is_actor = token.kind.is_some_and(|kind| kind.is_among(Kind::ACTORS));
        if is_actor {
            return token.name.filter(|_| !token.is_owner).map(Someone::Member);
        }
        self.cues.starts_with("party", &self.tokens[at][index..]).then_some(Someone::Party)
    }

    /// The doer at a token. "He" and "and" stand for whoever the sentence, or else the one before, opens with.
    pub fn doer(&self, at: usize, index: usize) -> Option<Someone> {
        const MAX_WORDS_BEFORE_SUBJECT: usize = 2;
        if let Some(someone) = self.named_by(at, index) {
            return Some(someone);
        }
        let tokens = &self.tokens[at];
        if self.cues.has("who", &tokens[index].word) {
            return self.named_by(at, index.checked_sub(1)?);
        }
        let opens_clause = |word: usize| {
            word <= MAX_WORDS_BEFORE_SUBJECT
                || tokens[word].follows_pause
                || self.cues.has("and", &tokens[word - 1].word)
        };
        let subject = (0..index).filter(|&word| opens_clause(word)).find_map(|word| self.named_by(at, word));
        let has_pronoun = tokens[..=index]
            .iter()
            .take(MAX_WORDS_BEFORE_SUBJECT + 1)
            .any(|token| self.cues.has("he", &token.word));
        if subject.is_some() || !has_pronoun || self.sentences[at].starts_paragraph {
            return subject;
        }
        let earlier = (0..at).rev().take_while(|&before| !self.sentences[before + 1].starts_paragraph);
        let opening =
            |before: usize| (0..self.tokens[before].len()).find_map(|word| self.named_by(before, word));
        earlier.filter_map(opening).find(|someone| *someone != Someone::Party)
    }

    /// The object at a token. "Him" stands for the last person in the sentence other than the doer.
    pub fn object(&self, at: usize, index: usize) -> Option<Someone> {
        let token = &self.tokens[at][index];
        if let Some(someone) = token.name.map(Someone::Member).or_else(|| self.named_by(at, index)) {
            return Some(someone);
        }
        let mut people = self.tokens[at][..index]
            .iter()
            .rev()
            .filter(|token| token.is_person())
            .filter_map(|token| token.name);
        let doer = people.next()?;
        people.find(|other| *other != doer).map(Someone::Member)
    }

    pub fn note_of(&self, member: usize) -> Option<Arc<Record>> {
        self.view.record(self.cast.members[member].path.as_ref()?)
    }

    /// True if the member's note says that they are dead, or an earlier suggestion that is still open does.
    pub fn is_dead(&self, member: usize) -> bool {
        let name = &self.cast.members[member].name;
        let is_their_death = |suggestion: &Suggestion| {
            suggestion.kind == SuggestionKind::Death
                && suggestion.id == id_of(suggestion.kind, &format!("{} {name}", suggestion.session))
        };
        self.note_of(member).is_some_and(|note| note.status == Status::Deceased)
            || self
                .found
                .iter()
                .any(|suggestion| is_their_death(suggestion) && !(self.is_decided)(&suggestion.id))
    }

    /// True if the caller can see a note of this name. It is asked about names with no public note, so such a
    /// note is one of the GM's secrets.
    pub fn has_secret_note(&self, name: &str) -> bool {
        !self.callers_view.candidates(name, Kind::ANY).is_empty()
    }

    /// How a call names a member.
    pub fn reference(&self, member: usize) -> String {
        let member = &self.cast.members[member];
        let row = member.path.as_ref().and_then(|path| self.view.row(path));
        row.map_or_else(|| member.name.clone(), |row| self.callers_view.shortest_reference(row))
    }

    pub fn name(&self, someone: Someone) -> &str {
        someone.member().map_or("the party", |member| short_name(&self.cast.members[member].name))
    }

    pub fn quote(&self, at: usize) -> String {
        plain::shortened(&literal::as_typed(&self.sentences[at].text), MAX_QUOTED_CHARS)
    }

    pub fn link_to_session(&self, at: usize) -> String {
        format!("[[{}]]", identity::stem(&self.sentences[at].note.path))
    }

    /// The call that adds a sentence to a member's note, under a heading for its sessions.
    pub fn append_call(&self, note: &str, at: usize) -> (&'static str, Value) {
        let line = format!("- {}: {}", self.link_to_session(at), literal::inline(&self.quote(at)));
        ("update_entity", json!({"name": note, "section": self.cues.first("heading"), "append": line}))
    }

    /// Adds a suggestion and returns its id. It adds none if there is one about `subject` already, or if one of
    /// the `members` that the call names will have no note.
    pub fn suggest(
        &mut self,
        kind: SuggestionKind,
        subject: &str,
        at: usize,
        summary: String,
        (tool, mut args): (&str, Value),
        members: &[usize],
    ) -> Option<String> {
        let public_id = id_of(kind, subject);
        let id = if self.is_secret { id_of(kind, &format!("secret {subject}")) } else { public_id.clone() };
        if self.found.iter().any(|earlier| earlier.id == id || earlier.id == public_id) {
            return None;
        }
        let unwritten =
            members.iter().map(|&index| &self.cast.members[index]).filter(|member| member.path.is_none());
        let needs = unwritten.map(|member| member.made_by.clone()).collect::<Option<Vec<_>>>()?;
        let sentence = self.quote(at);
        args["reason"] = sentence.as_str().into();
        if self.is_secret {
            args["secret"] = true.into();
        }
        let (session, path) = (self.session, self.sentences[at].note.path.to_string());
        let tool = tool.to_owned();
        self.found.push(Suggestion {
            id: id.clone(),
            kind,
            session,
            path,
            sentence,
            summary,
            tool,
            args,
            needs,
            by_model: false,
            unsure: false,
        });
        Some(id)
    }
}

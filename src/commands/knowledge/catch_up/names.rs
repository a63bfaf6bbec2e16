//! Suggests a note for each new name, and an alias for each new spelling of an old one.

use serde_json::json;

use super::SuggestionKind;
use super::candidates::{Candidate, Search};
use super::cast::Member;
use super::reading::Reading;
use crate::engine::story::mentions::short_name;
use crate::markdown::fields::Lookup;
use crate::markdown::literal;
use crate::markdown::words::{name_key, words};
use crate::model::spelling::is_other_spelling;
use crate::model::{Kind, Property};
use crate::search::row::NameKind;

/// A session's properties that list the real people at the table.
const PLAYER_KEYS: [&str; 6] = ["players", "participants", "attendees", "attendance", "gm", "dm"];

/// How many sentences treat a name in each way.
#[derive(Default, Clone)]
struct Votes {
    person: usize,
    place: usize,
    group: usize,
    no_name: usize,
    after_article: usize,
    uses: usize,
}

impl Reading<'_> {
    /// Adds the session's new names to the cast and reads its sentences. Returns the names that get a note.
    pub fn suggest_names(&mut self) -> Vec<Member> {
        let search = Search { view: self.view, usage: self.usage, cues: self.cues, cast: &self.cast };
        let mut candidates = search.candidates(&self.sentences);
        let players = self.players();
        candidates.retain(|candidate| candidate.is_linked || !players.contains(&name_key(&candidate.name)));
        let untitled = |candidate: &Candidate| {
            let rest = candidate.name.split(' ').skip_while(|word| search.is_title(&name_key(word)));
            rest.collect::<Vec<_>>().join(" ")
        };
        let untitled: Vec<String> = candidates.iter().map(untitled).collect();

        let (mut new, mut spellings) = (Vec::new(), Vec::new());
        for (candidate, untitled) in candidates.iter().zip(untitled) {
            let name = &candidate.name;
            if self.cast.knows(name) || !self.view.matching(name, Kind::ANY, NameKind::Trigger).is_empty() {
                continue;
            }
            if let Some(index) = self.known_member(candidate, &untitled) {
                self.cast.add_name(name, index);
            } else if let Some(index) = self.near_namesake(candidate) {
                self.cast.add_name(name, index);
                spellings.push((name, index));
            } else {
                let index =
                    self.cast.add(Member { name: name.clone(), kind: None, path: None, made_by: None });
                let may_be_person = candidate.kind_by_words.is_none_or(Kind::is_person);
                if may_be_person && !candidate.has_ordinary_word && !name.contains("'s ") {
                    self.cast.add_short_names(index);
                }
                new.push((candidate, index));
            }
        }
        self.read_tokens();
        let votes = self.votes();
        let mut made = Vec::new();
        for (candidate, index) in new {
            let Some(kind) = self.kind_of(candidate, &votes[index]) else { continue };
            self.cast.members[index].kind = Some(kind);
            self.cast.members[index].made_by = self.suggest_note(index, kind);
            made.push(self.cast.members[index].clone());
        }
        for token in self.tokens.iter_mut().flatten() {
            token.kind = token.name.and_then(|index| self.cast.members[index].kind);
        }
        spellings.into_iter().for_each(|(name, index)| self.suggest_alias(name, index));
        made
    }

    /// The folded first names of the players and the GM.
    fn players(&self) -> Vec<String> {
        let mut notes: Vec<_> = self.sentences.iter().map(|sentence| &sentence.note).collect();
        notes.dedup();
        let listed = notes.into_iter().flat_map(|note| PLAYER_KEYS.iter().flat_map(|key| note.texts(key)));
        let of_sheets = self.view.people().pcs().into_iter().filter_map(|pc| pc.text(Property::Player));
        listed.chain(of_sheets).filter_map(|name| words(&name).into_iter().next()).collect()
    }

    /// The known member that a name stands for once its title is removed, or a surname after a person's whole
    /// name is ignored.
    fn known_member(&self, candidate: &Candidate, untitled: &str) -> Option<usize> {
        if candidate.kind_by_words.is_some_and(|kind| !kind.is_person()) {
            return None;
        }
        let is_person = |index: &usize| self.cast.members[*index].kind.is_none_or(Kind::is_person);
        let by_first_name =
            || self.cast.find_whole(untitled.split(' ').next()?).filter(|_| !candidate.is_linked);
        let by_form = || {
            self.usage.words(untitled).words.first().filter(|_| !untitled.contains(' ')).and_then(|_| {
                self.usage.words(untitled).forms(0).iter().find_map(|form| self.cast.find(form))
            })
        };
        self.cast.find(untitled).or_else(by_first_name).filter(is_person).or_else(by_form)
    }

    /// The one member whose name this is another spelling of.
    fn near_namesake(&self, candidate: &Candidate) -> Option<usize> {
        let initial = name_key(&candidate.name).chars().next()?;
        let is_near =
            |(key, _): &(&str, usize)| key.starts_with(initial) && is_other_spelling(key, &candidate.name);
        let mut near = self.cast.names().filter(is_near).map(|(_, index)| index);
        let first = near.next()?;
        near.all(|other| other == first).then_some(first)
    }

    fn votes(&self) -> Vec<Votes> {
        let mut votes = vec![Votes::default(); self.cast.members.len()];
        let is_new = |index: &usize| self.cast.members[*index].kind.is_none();
        for tokens in self
            .tokens
            .iter()
            .filter(|tokens| tokens.iter().filter_map(|token| token.name).any(|index| is_new(&index)))
        {
            let named = |pattern| {
                self.cues.find(pattern, tokens).into_iter().filter_map(|found| tokens[found.name?].name)
            };
            named("person").for_each(|index| votes[index].person += 1);
            named("place").for_each(|index| votes[index].place += 1);
            named("group").for_each(|index| votes[index].group += 1);
            named("no_name").for_each(|index| votes[index].no_name += 1);
            for (at, token) in tokens.iter().enumerate() {
                let Some(index) = token.name else { continue };
                votes[index].uses += 1;
                votes[index].after_article +=
                    usize::from(at > 0 && self.cues.has("impersonal", &tokens[at - 1].word));
            }
        }
        votes
    }

    /// `None` if nothing shows what the name stands for. A link always counts as a name, by default a
    /// person's.
    fn kind_of(&self, candidate: &Candidate, votes: &Votes) -> Option<Kind> {
        let is_impersonal = votes.after_article * 2 > votes.uses || candidate.is_all_ordinary;
        let person = if is_impersonal { 0 } else { votes.person };
        if !candidate.is_linked && (votes.uses == 0 || votes.no_name > votes.person + votes.place) {
            return None;
        }
        if candidate.kind_by_words.is_some() {
            candidate.kind_by_words
        } else if votes.group > 0 {
            Some(Kind::Faction)
        } else if person > 0 && person >= votes.place {
            Some(Kind::Npc)
        } else if votes.place > 0 || self.cues.has("place_ending", &name_key(&candidate.name)) {
            Some(Kind::Location)
        } else {
            candidate.is_linked.then_some(if is_impersonal { Kind::Note } else { Kind::Npc })
        }
    }

    fn suggest_note(&mut self, index: usize, kind: Kind) -> Option<String> {
        let name = self.cast.members[index].name.clone();
        if self.has_secret_note(&name) {
            return None;
        }
        let at = self.best_sentence_about(index)?;
        let body = format!(
            "{} ({}).",
            literal::inline(self.quote(at).trim_end_matches('.')),
            self.link_to_session(at)
        );
        let args = json!({"type": kind.to_string(), "name": name, "body": body});
        let summary = format!("Make a note for {name} ({kind})");
        self.suggest(SuggestionKind::NewName, &name, at, summary, ("create_entity", args), &[])
    }

    fn suggest_alias(&mut self, spelling: &str, index: usize) {
        let member = &self.cast.members[index];
        let is_spelt_so = |at: &usize| name_key(&self.sentences[*at].text).contains(&name_key(spelling));
        let Some(at) = (0..self.sentences.len()).find(is_spelt_so) else { return };
        // An alias is public, and a name with no note has nowhere to keep one.
        if self.is_secret || member.path.is_none() {
            return;
        }
        let summary =
            format!("{spelling} is another spelling of {}: add it as an alias", short_name(&member.name));
        let args = json!({"name": self.reference(index), "add": {"aliases": spelling}});
        self.suggest(SuggestionKind::Namesake, spelling, at, summary, ("update_entity", args), &[index]);
    }

    /// The first sentence that says something of a member, and is no mere list of names.
    fn best_sentence_about(&self, index: usize) -> Option<usize> {
        const FEWEST_WORDS: usize = 4;
        let mut naming = (0..self.tokens.len())
            .filter(|&at| self.tokens[at].iter().any(|token| token.name == Some(index)));
        let is_descriptive = |at: &usize| {
            let is_lower = |span: &std::ops::Range<usize>| {
                self.sentences[*at].text[span.clone()].starts_with(char::is_lowercase)
            };
            self.tokens[*at].iter().filter(|token| token.name.is_none() && is_lower(&token.span)).count()
                >= FEWEST_WORDS
        };
        naming.clone().find(is_descriptive).or_else(|| naming.next())
    }
}

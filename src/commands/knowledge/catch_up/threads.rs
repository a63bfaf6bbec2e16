//! Suggests a thread for each promise or debt, and the closing of each quest that seems done.

use serde_json::json;

use super::SuggestionKind;
use super::reading::{Reading, Someone};
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::words::{name_key, words};
use crate::model::cues::{Match, Token};
use crate::model::{Kind, Property};

const MAX_WORDS_IN_PROMISE: usize = 9;
/// Two words with this many first letters in common are taken for forms of one.
const STEM_CHARS: usize = 5;

impl Reading<'_> {
    pub fn suggest_promises(&mut self) {
        let mut last_sentence = None;
        for (at, found) in self.stated("promise") {
            let doer = self.doer(at, found.who.unwrap_or(found.span.start));
            let Some(debtor) = doer.filter(|_| last_sentence != Some(at)) else { continue };
            last_sentence = Some(at);
            let creditor =
                found.whom.and_then(|index| self.object(at, index)).filter(|other| *other != debtor);
            let name = self.name_of_promise(at, &found, debtor);
            let sides = [("owed_by", debtor.member()), ("owed_to", creditor.and_then(Someone::member))];
            let members: Vec<usize> = sides.iter().filter_map(|(_, member)| *member).collect();
            if members.iter().any(|&member| self.is_dead(member))
                || self.has_thread(&name, at, &found, &members)
            {
                continue;
            }
            let mut args = json!({"name": name, "description": self.quote(at)});
            for (key, member) in sides {
                if let Some(member) = member {
                    args[key] = self.reference(member).into();
                }
            }
            let summary = format!("Open a thread: {name}");
            self.suggest(SuggestionKind::Promise, &name, at, summary, ("add_thread", args), &members);
        }
    }

    /// The promise in the note's own words, up to the end of its clause, with a name in place of a pronoun.
    fn name_of_promise(&self, at: usize, found: &Match, debtor: Someone) -> String {
        let (tokens, text) = (&self.tokens[at], &self.sentences[at].text);
        let rest = found.rest.clone().unwrap_or(found.span.end..found.span.end);
        let mut end = rest.end.min(rest.start + MAX_WORDS_IN_PROMISE);
        end = (rest.start + 2..end).find(|&index| tokens[index].follows_pause).unwrap_or(end);
        while end < rest.end && end > rest.start + 1 && self.cues.has("small", &tokens[end - 1].word) {
            end -= 1;
        }
        let words_from = |start: usize| &text[tokens[start].span.start..tokens[end - 1].span.end];
        let first = found.span.start;
        let is_named = tokens[first].name.is_some() || self.cues.starts_with("party", &tokens[first..]);
        let name = match (is_named, found.who) {
            (true, _) => words_from(first).to_owned(),
            (false, Some(_)) => format!("{} {}", self.name(debtor), words_from(first + 1)),
            (false, None) => format!("{} {}", self.name(debtor), words_from(first)),
        };
        super::candidates::capitalised(&name.replace(['"', '“', '”'], ""))
    }

    /// True if a thread, open or closed, has this name, or is a promise of the same people about the same thing.
    fn has_thread(&self, name: &str, at: usize, found: &Match, members: &[usize]) -> bool {
        let rest = found.rest.clone().map_or(&[][..], |rest| &self.tokens[at][rest]);
        let subject: Vec<&Token> = rest
            .iter()
            .filter(|token| token.name.is_none() && !self.cues.has("small", &token.word))
            .collect();
        let notes: Vec<_> = members.iter().filter_map(|&member| self.note_of(member)).collect();
        let is_same = |thread: &Record| {
            let thread_words =
                words(&format!("{} {}", thread.name, thread.description().unwrap_or_default()));
            let shared = subject
                .iter()
                .filter(|token| thread_words.iter().any(|word| is_same_stem(word, &token.word)))
                .count();
            shared * 2 >= subject.len().max(1)
                && notes.iter().all(|note| self.view.threads().involves(thread, note))
        };
        self.has_secret_note(name)
            || self.recorded.has("add_thread", &self.quote(at))
            || notes.first().is_some_and(|note| {
                self.view.referrers(note, Kind::THREADS).iter().any(|thread| is_same(thread))
            })
    }

    pub fn suggest_finished_quests(&mut self) {
        let quests = self.view.records_of(Kind::THREADS, |row| !row.status.is_closed());
        if quests.is_empty() {
            return;
        }
        let sentence_words: Vec<Vec<String>> =
            self.sentences.iter().map(|sentence| words(&sentence.text)).collect();
        for quest in quests {
            let Some(at) =
                (0..sentence_words.len()).find(|&at| self.finishes(at, &sentence_words[at], &quest))
            else {
                continue;
            };
            let Some(row) = self.view.row(&quest.path) else { continue };
            let reference = self.callers_view.shortest_reference(row);
            // Everyone sees that a public quest is closed, so a secret ending is kept in a comment.
            let goes_in_comment = self.is_secret && !quest.secret;
            let call = if goes_in_comment {
                self.append_call(&reference, at)
            } else {
                ("resolve_thread", json!({"thread": reference}))
            };
            if !self.recorded.has(call.0, &self.quote(at)) {
                self.suggest(
                    SuggestionKind::QuestDone,
                    &quest.name,
                    at,
                    format!("{} seems done", quest.name),
                    call,
                    &[],
                );
            }
        }
    }

    /// True if a sentence names a quest and calls it done, or describes the deed that the quest's name asks
    /// for.
    fn finishes(&self, at: usize, sentence_words: &[String], quest: &Record) -> bool {
        let (sentence, tokens) = (&self.sentences[at], &self.tokens[at]);
        let is_significant =
            |word: &String| !["small", "promises", "party"].iter().any(|list| self.cues.has(list, word));
        let title: Vec<String> = words(&quest.name).into_iter().filter(is_significant).collect();
        let missing: Vec<&String> = title
            .iter()
            .filter(|word| !sentence_words.iter().any(|other| is_same_stem(other, word)))
            .collect();
        let links_to_it = |(_, target): &(_, String)| {
            self.view.follow_link(&sentence.note.path, target).is_some_and(|row| row.path == quest.path)
        };
        let is_named = sentence.links.iter().any(links_to_it) || (missing.is_empty() && !title.is_empty());
        let is_its_origin = || {
            quest.text(Property::Description).is_some_and(|text| name_key(&text) == name_key(&sentence.text))
        };
        if (!is_named && (missing.len() > 1 || title.len() < 2)) || sentence.is_question() || is_its_origin()
        {
            return false;
        }
        if is_named && !self.cues.find_stated("done", tokens).is_empty() {
            return true;
        }
        let answers = |wish: &String, deed: &Token| {
            let pair = [wish, &deed.word].map(|word| Token { word: word.clone(), ..Token::default() });
            !self.cues.find("errand", &pair).is_empty()
        };
        let mut wishes = title.iter().filter(|word| missing.iter().all(|other| other == word));
        wishes.any(|wish| {
            let is_deed = |index: usize| answers(wish, &tokens[index]) && tokens[index].word != *wish;
            let is_stated = |index: usize| {
                self.cues.is_stated(&Match { span: index..index + 1, ..Match::default() }, tokens)
            };
            (0..tokens.len())
                .any(|index| is_deed(index) && is_stated(index) && self.is_near(at, index, &title, wish))
        })
    }

    /// True if the quest's object is close to the verb: "found the miller", but not "found the miller's hat".
    fn is_near(&self, at: usize, deed: usize, title: &[String], wish: &str) -> bool {
        const MAX_DISTANCE: usize = 3;
        let Some(object) = title.iter().rfind(|word| *word != wish) else { return false };
        let text = &self.sentences[at].text;
        self.tokens[at].iter().enumerate().any(|(index, token)| {
            index.abs_diff(deed) <= MAX_DISTANCE
                && (index > deed || self.cues.occurs("be", &self.tokens[at][index..deed]))
                && !text[token.span.end..].starts_with(['\'', '’'])
                && words(&text[token.span.clone()]).iter().any(|word| is_same_stem(word, object))
        })
    }
}

fn is_same_stem(a: &str, b: &str) -> bool {
    a.trim_end_matches('s').chars().take(STEM_CHARS).eq(b.trim_end_matches('s').chars().take(STEM_CHARS))
}

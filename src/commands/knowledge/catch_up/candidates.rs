//! Finds the capitalised words and the links of a session that may be new names.

use std::cmp::Reverse;
use std::ops::Range;

use super::cast::Cast;
use super::prose::Sentence;
use crate::engine::story::mentions::WordUsage;
use crate::engine::visibility::View;
use crate::markdown::words::{is_slug, name_key, words};
use crate::model::Kind;
use crate::model::cues::Cues;
use crate::search::proper_names::{Case, Title, Words};

const MAX_NAME_CHARS: usize = 60;

pub struct Candidate {
    pub name: String,
    pub is_linked: bool,
    pub uses: usize,
    /// The type that the name's words suggest: the Iron Hearth Tavern is a place, and Lady Kima a person.
    pub kind_by_words: Option<Kind>,
    /// True if each of its words is also in use without a capital.
    pub is_all_ordinary: bool,
    pub has_ordinary_word: bool,
}

pub struct Search<'a> {
    pub view: &'a View<'a>,
    pub usage: &'a WordUsage<'a>,
    pub cues: &'a Cues,
    pub cast: &'a Cast,
}

impl Search<'_> {
    /// Longer names come before the shorter ones that may stand for them, and commoner spellings before rarer.
    pub fn candidates(&self, sentences: &[Sentence]) -> Vec<Candidate> {
        let sentence_words: Vec<Words<'_>> =
            sentences.iter().map(|sentence| self.usage.words(&sentence.text)).collect();
        let stands_alone = |words: &Words<'_>, run: &Range<usize>| !is_possessive(words, run.end - 1);
        let alone: Vec<String> = (sentence_words.iter())
            .flat_map(|words| {
                let runs = words.runs().into_iter().filter(|run| stands_alone(words, run));
                runs.map(|run| words.key(run.end - 1)).collect::<Vec<_>>()
            })
            .collect();
        let mut found: Vec<Candidate> = Vec::new();
        for (sentence, words) in sentences.iter().zip(&sentence_words) {
            let linked = sentence.links.iter().filter_map(|(_, target)| self.of_link(sentence, target));
            let is_outside_links = |run: &Range<usize>| {
                let span = words.span_of(run);
                sentence.links.iter().all(|(link, _)| link.end <= span.start || span.end <= link.start)
            };
            let runs = self.joined_runs(words, &alone).into_iter().filter(is_outside_links);
            for candidate in linked.chain(runs.filter_map(|run| self.of_run(words, run))) {
                match found.iter_mut().find(|earlier| name_key(&earlier.name) == name_key(&candidate.name)) {
                    Some(earlier) => {
                        earlier.uses += 1;
                        earlier.is_linked |= candidate.is_linked;
                    }
                    None => found.push(candidate),
                }
            }
        }
        found.sort_by_key(|candidate| {
            (
                !candidate.is_linked,
                Reverse(candidate.name.split(' ').count()),
                !candidate.name.contains('\''),
                Reverse(candidate.uses),
            )
        });
        found
    }

    fn of_link(&self, sentence: &Sentence, target: &str) -> Option<Candidate> {
        let stem = target.rsplit('/').next()?;
        let is_file =
            stem.rsplit_once('.').is_some_and(|(_, ending)| !ending.is_empty() && !ending.contains(' '));
        // A link with a number is to a date, a session or a chapter.
        if is_file
            || stem.contains(char::is_numeric)
            || self.view.follow_link(&sentence.note.path, target).is_some()
        {
            return None;
        }
        let name = if is_slug(stem) {
            stem.split('-').map(capitalised).collect::<Vec<_>>().join(" ")
        } else {
            stem.to_owned()
        };
        let in_folder = target.rsplit('/').nth(1).and_then(Kind::from_word);
        let kind_by_words = in_folder.or_else(|| self.kind_by_words(&name));
        (name.chars().count() <= MAX_NAME_CHARS).then_some(Candidate {
            name,
            is_linked: true,
            uses: 1,
            kind_by_words,
            is_all_ordinary: false,
            has_ordinary_word: false,
        })
    }

    /// Joins the parts of "Temple of Dawn", and those of "Hope's Call" if no one in the session is called Hope.
    fn joined_runs(&self, words: &Words<'_>, alone: &[String]) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for run in words.runs() {
            let joins = |last: &Range<usize>| {
                let (end, key) = (last.end - 1, words.key(last.end - 1));
                let gap = &words.text[words.words[end].span.end..words.words[run.start].span.start];
                let is_common = self.usage.is_ordinary(words, end) || self.kind_of_word(&key).is_some();
                let follows_article = end > 0 && self.cues.has("the", &words.key(end - 1));
                let is_someone = self.cast.knows(&key)
                    || (alone.contains(&key) && !is_common && !self.cues.has("ignored", &key));
                (self.cues.has("of", gap.trim())
                    && (is_common || follows_article)
                    && words.title(end).is_none())
                    || (matches!(gap, "'s " | "’s ") && !is_someone)
            };
            match runs.last_mut() {
                Some(last) if joins(last) => last.end = run.end,
                _ => runs.push(run),
            }
        }
        runs
    }

    fn of_run(&self, words: &Words<'_>, mut run: Range<usize>) -> Option<Candidate> {
        let case = |index: usize| words.words[index].case;
        let is_ordinary = |index: usize| self.usage.is_ordinary(words, index);
        let is_label = run.clone().all(|index| case(index) != Case::Name) && run.len() > 1;
        if case(run.start) != Case::Name && self.only_opens_sentence(words, &run) {
            run.start += 1;
        }
        if run.is_empty() || is_label || case(run.start) == Case::Noun {
            return None;
        }
        let name = &words.text[words.span_of(&run)];
        let name_words: Vec<usize> =
            run.clone().filter(|&at| words.is_capitalised(at) && !self.is_title(&words.key(at))).collect();
        let is_all_ordinary = name_words.iter().all(|&index| is_ordinary(index));
        let is_ignored = name_words
            .iter()
            .all(|&at| self.cues.has("ignored", &words.key(at)) || self.cues.has("small", &words.key(at)));
        let is_shouted = !name.contains(char::is_lowercase);
        if is_ignored
            || is_shouted
            || (is_all_ordinary && run.len() == 1)
            || name.chars().count() > MAX_NAME_CHARS
        {
            return None;
        }
        Some(Candidate {
            name: name.to_owned(),
            is_linked: false,
            uses: 1,
            kind_by_words: self.kind_by_words(name),
            is_all_ordinary,
            has_ordinary_word: name_words.iter().any(|&index| is_ordinary(index)),
        })
    }

    /// True if the first word of a run has its capital only because a sentence starts there.
    fn only_opens_sentence(&self, words: &Words<'_>, run: &Range<usize>) -> bool {
        let first = words.key(run.start);
        if self.cast.knows(&words.text[words.span_of(run)])
            || (run.len() > 1 && (self.is_title(&first) || is_possessive(words, run.start)))
        {
            return false;
        }
        let follows_label = words.text[..words.words[run.start].span.start].ends_with(": ");
        let looks_ordinary = self.cues.has("opener", &first)
            || follows_label
            || if run.len() == 1 {
                self.cues.has("plural", &first)
            } else {
                self.cast.find_whole(&words.text[words.span_of(&(run.start + 1..run.end))]).is_some()
            };
        self.cues.has("small", &first)
            || (run.len() == 1 && self.cues.number(&first).is_some())
            || self.usage.is_ordinary(words, run.start)
            || (looks_ordinary && !self.usage.is_used_as_name(words, run.start))
    }

    pub fn is_title(&self, word: &str) -> bool {
        (Title::of(word).is_some() || self.cues.has("title", word)) && !self.cues.has("group", word)
    }

    fn kind_by_words(&self, name: &str) -> Option<Kind> {
        let words = words(name);
        let [first, .., last] = &words[..] else { return None };
        if self.is_title(first) {
            return Some(Kind::Npc);
        }
        let before_of = words.windows(2).find(|pair| self.cues.has("of", &pair[1])).map(|pair| &pair[0]);
        let leads = self.cues.has("leading", first).then_some(first);
        self.kind_of_word(before_of.or(leads).unwrap_or(last))
    }

    fn kind_of_word(&self, word: &str) -> Option<Kind> {
        let lists = [("place", Kind::Location), ("group", Kind::Faction), ("goods", Kind::Item)];
        lists.into_iter().find(|(list, _)| self.cues.has(list, word)).map(|(_, kind)| kind)
    }
}

fn is_possessive(words: &Words<'_>, index: usize) -> bool {
    words.text[words.words[index].span.end..].starts_with(['\'', '’'])
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

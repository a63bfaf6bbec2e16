//! The ways in which one subject can be named, and where a piece of text does so.

use std::ops::Range;

use crate::engine::visibility::View;
use crate::markdown::link;
use crate::markdown::readable::Block;
use crate::markdown::words::name_key;
use crate::model::NotePath;
use crate::search::Row;
use crate::search::analysis::is_function_word;
use crate::search::inflection::Inflection;
use crate::search::proper_names::terms::link_key;
use crate::search::proper_names::{Case, Title, Words, is_distinctive};
use crate::search::row::NameKind;
use crate::search::triggers::is_whole_word;

/// An ending replaces at most this many letters of a name.
const MAX_REPLACED_CHARS: usize = 3;

/// "The man in the grey coat" first appears as "a man in a grey coat".
const ARTICLES: [&str; 3] = ["a", "an", "the"];

#[derive(Debug, Default)]
pub struct Pattern {
    pub note: Option<NotePath>,
    pub link_keys: Vec<String>,
    pub names: Vec<Name>,
    pub title: Option<Title>,
}

/// A name, an alias or a trigger, or one word of a name.
#[derive(Debug, Clone)]
pub struct Name {
    pub spelling: String,
    /// Folded. Never empty.
    pub words: Vec<String>,
    pub needs_capital: bool,
    /// If it is one word of a longer name, the words that come before it there.
    pub words_before: Vec<String>,
    pub words_after: Vec<String>,
}

impl Name {
    pub fn new(spelling: &str, words: Vec<String>, needs_capital: bool) -> Self {
        Self {
            spelling: spelling.to_owned(),
            words,
            needs_capital,
            words_before: vec![],
            words_after: vec![],
        }
    }

    /// One word of the name whose distinctive words are `whole`.
    pub fn part(spelling: &str, whole: &[String], index: usize) -> Self {
        Self {
            words_before: whole[..index].to_vec(),
            words_after: whole[index + 1..].to_vec(),
            ..Self::new(spelling, vec![whole[index].clone()], true)
        }
    }
}

/// The context in which a block is read: the audience, the language and the note.
pub struct Setting<'a> {
    pub view: &'a View<'a>,
    pub inflection: &'a Inflection,
    pub path: &'a str,
    pub lacks_capitals: bool,
}

impl Pattern {
    /// Substrings, at least one of which is in any folded text that matches. Looking for them rules most text
    /// out quickly.
    pub fn clues(&self, inflection: &Inflection) -> Vec<String> {
        let replaced = if inflection.has_endings() { MAX_REPLACED_CHARS } else { 0 };
        let name_words = self.names.iter().filter_map(|name| name.words.iter().max_by_key(|word| word.len()));
        let link_words = self.link_keys.iter().filter_map(|key| key.split(' ').max_by_key(|word| word.len()));
        let stem =
            |word: &str| word.chars().take(word.chars().count().saturating_sub(replaced).max(2)).collect();
        let mut clues: Vec<String> = name_words.map(String::as_str).chain(link_words).map(stem).collect();
        clues.sort();
        clues.dedup();
        clues
    }

    pub fn is_linked_from(&self, view: &View<'_>, row: &Row) -> bool {
        let Some(note) = view.record(&row.path) else { return false };
        link::find(&note.body).iter().any(|link| self.is_target(view, &row.path, &link.target))
    }

    fn is_target(&self, view: &View<'_>, from: &str, target: &str) -> bool {
        self.link_keys.contains(&link_key(target))
            && view.follow_link(from, target).map(|row| &row.path) == self.note.as_ref()
    }

    /// Where a block names the subject, in order.
    pub fn spans_in(&self, block: &Block, setting: &Setting<'_>) -> Vec<Range<usize>> {
        let (own_links, other_links): (Vec<_>, Vec<_>) =
            block.links.iter().partition(|(_, target)| self.is_target(setting.view, setting.path, target));
        let is_in_link_to_other_note = |span: &Range<usize>| {
            other_links.iter().any(|(words, target)| {
                words.contains(&span.start) && setting.view.follow_link(setting.path, target).is_some()
            })
        };
        let words = Words::read(&block.text, setting.inflection);
        let mut spans: Vec<_> = own_links.iter().map(|(span, _)| span.clone()).collect();
        // Folding a word is the costly part, and no ending changes a name's first letter.
        let initials: Vec<u8> = self.names.iter().filter_map(|name| name.words[0].bytes().next()).collect();
        for start in 0..words.words.len() {
            let initial = words.spelling(start).as_bytes()[0].to_ascii_lowercase();
            if initial.is_ascii() && !initials.contains(&initial) {
                continue;
            }
            let Some(name) = self.names.iter().find(|name| self.is_named_at(name, &words, start, setting))
            else {
                continue;
            };
            let span = words.span_of(&(start..start + name.words.len()));
            if is_whole_word(&block.text, span.clone()) && !is_in_link_to_other_note(&span) {
                spans.push(span);
            }
        }
        spans.sort_by_key(|span| span.start);
        spans
    }

    fn is_named_at(&self, name: &Name, words: &Words<'_>, start: usize, setting: &Setting<'_>) -> bool {
        let lacks_capital = name.needs_capital && !setting.lacks_capitals && !words.is_capitalised(start);
        if lacks_capital || start + name.words.len() > words.words.len() {
            return false;
        }
        if let [word] = &name.words[..] {
            return words.forms(start).contains(word)
                && !self.means_another(name, words, start, setting.view);
        }
        let has_form = |(word, index): (&String, usize)| {
            setting.inflection.base_forms_in_phrase(&words.key(index)).contains(word)
                || words.before_apostrophe(index).as_ref() == Some(word)
                || (ARTICLES.contains(&word.as_str()) && ARTICLES.contains(&words.key(index).as_str()))
        };
        name.words.iter().zip(start..).all(has_form)
    }

    /// True if what is around one matching word shows that it does not mean the subject.
    fn means_another(&self, name: &Name, words: &Words<'_>, index: usize, view: &View<'_>) -> bool {
        let key = words.key(index);
        if is_function_word(&key) {
            // "Will you come?" does not name Will.
            let next_is_function_word =
                index + 1 < words.words.len() && is_function_word(&words.key(index + 1));
            return words.words[index].case != Case::Name
                && (next_is_function_word || !words.is_capitalised(index));
        }
        // Александра is a form of Александр, unless she has a note of her own.
        if key != name.words[0] && self.is_other_note(&key, view) {
            return true;
        }
        let Some(run) = words.run_around(index) else {
            return false;
        };
        let title = (run.start..index).find_map(|before| words.title(before));
        // Ada Byron is not Ada Finch.
        let has_other_word = |neighbours: Range<usize>, own: &[String]| {
            let is_own = |other: usize| words.forms(other).iter().any(|form| own.contains(form));
            let is_name =
                |&other: &usize| words.words[other].case == Case::Name && is_distinctive(&words.key(other));
            !own.is_empty()
                && !neighbours.clone().any(is_own)
                && neighbours.into_iter().any(|other| is_name(&other))
        };
        // In "Gretas Keller", the capitalised word after a genitive is a noun and no surname.
        let is_genitive = words.capitalises_nouns() && key != name.words[0];
        self.title.zip(title).is_some_and(|(own, other)| own.excludes(other))
            || has_other_word(run.start..index, &name.words_before)
            || (!is_genitive && has_other_word(index + 1..run.end, &name.words_after))
            || self.is_other_note(&name_key(&words.text[words.span_of(&run)]), view)
    }

    pub fn is_other_note(&self, key: &str, view: &View<'_>) -> bool {
        let mut named = view.campaign.named(key);
        named.retain(|(how, row)| *how < NameKind::Alias && view.can_see(row));
        !named.is_empty() && named.iter().all(|(_, row)| Some(&row.path) != self.note.as_ref())
    }
}

//! What the index holds of the names in a note's story: its capitalised words and its links.
//!
//! These terms only choose the notes to open and tell names from ordinary words. A mention itself is
//! always found in the note, as its audience sees it.

use std::fmt::{self, Display, Write};
use std::ops::Range;

use super::{Case, Words, lacks_capitals};
use crate::markdown::Fields;
use crate::markdown::fields::{Lookup, same_key};
use crate::markdown::link::{self, Link};
use crate::markdown::words::name_key;
use crate::model::identity::{self, strip_comments};
use crate::model::wording::OwnSection;
use crate::model::{Kind, Property, Settings};
use crate::search::Row;
use crate::search::inflection::Inflection;
use crate::search::passage::{Document, property_passages};
use crate::search::row::RowFlag;

/// A longer run of capitalised words is a title or a list.
const MAX_NAME_WORDS: usize = 5;
const MAX_TERM_BYTES: usize = 200;
/// Stands for a space, which would end a term.
const SPACE: char = '_';

/// One term. Its words are folded.
#[derive(Debug, Clone, Copy)]
pub enum NameTerm<'a> {
    /// A form of this word has a capital.
    Capitalised(&'a str),
    /// This word has a capital where only a name would, such as in the middle of a sentence.
    UsedAsName(&'a str),
    /// This word has a capital because it is a German noun.
    UsedAsNoun(&'a str),
    /// A word, and a longer name that has it: `("rolo", "Cassandra de Rolo")`.
    InFullName(&'a str, &'a str),
    /// A link has a target with this [`link_key`].
    LinkTo(&'a str),
    /// A link with no label starts with this word.
    StartsLink(&'a str),
    /// The first word of a link with no label, and all its words.
    LinkText(&'a str, &'a str),
    /// The note has a Chronicle.
    HasChronicle,
    /// The note's writer, or its script, does not mark names with capitals.
    LacksCapitals,
}

impl Display for NameTerm<'_> {
    fn fmt(&self, output: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, word, spelling) = match *self {
            Self::Capitalised(word) => ('c', word, None),
            Self::UsedAsName(word) => ('n', word, None),
            Self::UsedAsNoun(word) => ('g', word, None),
            Self::InFullName(word, name) => ('f', word, Some(name)),
            Self::LinkTo(key) => ('l', key, None),
            Self::StartsLink(word) => ('s', word, None),
            Self::LinkText(word, text) => ('t', word, Some(text)),
            Self::HasChronicle => ('h', "", None),
            Self::LacksCapitals => ('x', "", None),
        };
        output.write_char(prefix)?;
        write_without_spaces(output, word)?;
        let Some(spelling) = spelling else { return Ok(()) };
        output.write_char('=')?;
        write_without_spaces(output, spelling)
    }
}

fn write_without_spaces(output: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let text = &text[..text.floor_char_boundary(MAX_TERM_BYTES)];
    if text.contains(char::is_whitespace) {
        return text.chars().try_for_each(|c| output.write_char(if c.is_whitespace() { SPACE } else { c }));
    }
    output.write_str(text)
}

/// The spelling in an [`NameTerm::InFullName`] or a [`NameTerm::LinkText`].
pub fn spelling_in(term: &str) -> String {
    term.split_once('=').map_or("", |(_, spelling)| spelling).replace(SPACE, " ")
}

/// A key that is the same for every way of writing a link to one file name.
pub fn link_key(target: &str) -> String {
    name_key(identity::id(&format!("{target}.md")))
}

/// True for a note that is story from top to bottom: a session's, or a timeline.
pub fn is_log(row: &Row) -> bool {
    row.kind == Kind::Session || is_timeline(row)
}

pub fn is_timeline(row: &Row) -> bool {
    row.is(RowFlag::Timeline)
}

/// What indexing names needs besides a document's passages: its links, and which passages to skip.
#[derive(Debug, Clone)]
pub struct StoryDetails {
    is_log: bool,
    links: Vec<Link>,
    /// The passages from properties that are hidden if they name a secret note. They are not read for names.
    hideable_passages: Vec<usize>,
}

impl StoryDetails {
    pub fn of(row: &Row, fields: &Fields, body: &str, settings: &Settings, gm: bool) -> Self {
        let is_log = is_log(row);
        let story = if is_log { body } else { OwnSection::Chronicle.text_after_heading(body) };
        let mut links = link::find(story);
        links.retain(|link| !link.embed && !link.target.is_empty());
        let hideable_passages = if is_log { hideable_passages(fields, settings, gm) } else { Vec::new() };
        Self { is_log, links, hideable_passages }
    }
}

fn hideable_passages(fields: &Fields, settings: &Settings, gm: bool) -> Vec<usize> {
    let is_sentence_without_links = |text: &str| text.ends_with('.') && link::find(text).is_empty();
    let has_safe_synopsis =
        fields.text(Property::Synopsis).is_some_and(|text| is_sentence_without_links(&strip_comments(&text)));
    let is_safe = |key: &str| key.is_empty() || (has_safe_synopsis && same_key(Property::Synopsis, key));
    let passages = property_passages(fields, settings, gm).into_iter().enumerate();
    passages.filter(|(_, passage)| !is_safe(&passage.heading)).map(|(index, _)| index).collect()
}

/// A document's terms, each followed by a space. A term is repeated as often as it occurs.
pub fn of(document: &Document, inflection: &Inflection) -> String {
    let mut terms = Terms(String::new());
    let is_log = document.story.is_log;
    let story = || {
        let passages = document.passages.iter().enumerate();
        let safe = passages.filter(|(index, _)| !document.story.hideable_passages.contains(index));
        safe.map(|(_, passage)| passage)
            .filter(|passage| is_log || OwnSection::Chronicle.ends(&passage.heading))
    };
    if story().next().is_none() {
        return terms.0;
    }
    if !is_log {
        terms.add(NameTerm::HasChronicle);
    }
    if lacks_capitals(story().map(|passage| passage.text.as_str())) {
        terms.add(NameTerm::LacksCapitals);
    }
    for passage in story() {
        terms.add_heading(&Words::read(&passage.heading, inflection));
        terms.add_prose(&Words::read(&passage.text, inflection));
    }
    for link in &document.story.links {
        terms.add_link(link, inflection);
    }
    terms.0
}

struct Terms(String);

impl Terms {
    fn add(&mut self, term: NameTerm<'_>) {
        // Writing to a string cannot fail.
        let _ = write!(self.0, "{term} ");
    }

    fn add_heading(&mut self, heading: &Words<'_>) {
        for index in (0..heading.words.len()).filter(|&index| heading.is_capitalised(index)) {
            heading.forms(index).iter().for_each(|form| self.add(NameTerm::Capitalised(form)));
        }
    }

    fn add_prose(&mut self, prose: &Words<'_>) {
        for (index, word) in prose.words.iter().enumerate().filter(|(_, word)| word.case != Case::Lower) {
            for form in prose.forms(index) {
                self.add(NameTerm::Capitalised(&form));
                match word.case {
                    Case::Name => self.add(NameTerm::UsedAsName(&form)),
                    Case::Noun => self.add(NameTerm::UsedAsNoun(&form)),
                    Case::Lower | Case::Ambiguous => {}
                }
            }
        }
        for run in prose.runs().into_iter().filter(|run| prose.words[run.end - 1].case == Case::Name) {
            self.add_full_name(prose, run);
        }
    }

    fn add_full_name(&mut self, words: &Words<'_>, run: Range<usize>) {
        if !(2..=MAX_NAME_WORDS).contains(&run.len()) {
            return;
        }
        let name = &words.text[words.span_of(&run)];
        for index in run.filter(|&index| words.is_capitalised(index)) {
            self.add(NameTerm::InFullName(&words.key(index), name));
        }
    }

    fn add_link(&mut self, link: &Link, inflection: &Inflection) {
        self.add(NameTerm::LinkTo(&link_key(&link.target)));
        // Skip the words of a link with a label, which may be there to hide the target's name.
        let words = Words::read(link.display_text(), inflection);
        if link.label.is_some() || words.words.is_empty() {
            return;
        }
        self.add(NameTerm::StartsLink(&words.key(0)));
        self.add(NameTerm::LinkText(&words.key(0), words.text));
        if let [run] = &words.runs()[..] {
            for index in run.clone().filter(|&index| words.is_capitalised(index)) {
                self.add(NameTerm::UsedAsName(&words.key(index)));
            }
            self.add_full_name(&words, run.clone());
        }
    }
}

//! Answers whether a note still shows some text that an event wrote.
//!
//! `log` asks this for every line ever written, and thousands of those are in one note, the
//! timeline. So a note that is searched often gets an index of its lines.

use std::cell::RefCell;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::markdown::link;
use crate::markdown::words::words;
use crate::markdown::{fields, line_start, prose};
use crate::model::NotePath;
use crate::model::identity::strip_comments;
use crate::storage::change::FieldPath;

/// How often a note is searched from end to end before it is indexed.
const SEARCHES_BEFORE_INDEXING: usize = 32;

pub struct TextSearch<'a> {
    campaign: &'a Campaign,
    notes: RefCell<FxHashMap<NotePath, SearchedNote>>,
}

#[derive(Default)]
struct SearchedNote {
    searches: usize,
    /// The lines and block ids of the public body. Empty until the note is indexed.
    public_lines: FxHashSet<String>,
    /// True if the note is indexed, and the GM sees no more of it than the narrator.
    hides_nothing: bool,
}

impl<'a> TextSearch<'a> {
    pub fn new(campaign: &'a Campaign) -> Self {
        Self { campaign, notes: RefCell::default() }
    }

    /// True if the body that the narrator sees contains `text`.
    pub fn is_in_public_body(&self, path: &NotePath, text: &str) -> bool {
        self.ask_index(path, |note| note.public_lines.contains(text))
            || self.campaign.narrator().record(path).is_some_and(|note| body_contains(&note, text))
    }

    /// True if the note's body or properties contain `text`, but only in parts that the GM alone sees.
    pub fn is_only_in_secret_parts(&self, path: &NotePath, text: &str) -> bool {
        if self.ask_index(path, |note| note.hides_nothing || note.public_lines.contains(text)) {
            return false;
        }
        !self.campaign.narrator().record(path).is_some_and(|note| contains(&note, text))
            && self.campaign.gm().record(path).is_some_and(|note| contains(&note, text))
    }

    /// True if some of the words that were `written` on the line with this block id are now hidden on it.
    pub fn is_line_partly_hidden(&self, path: &NotePath, block_id: &str, written: &str) -> bool {
        let written = written.trim();
        if self.ask_index(path, |note| note.hides_nothing || note.public_lines.contains(written)) {
            return false;
        }
        self.is_partly_hidden(path, written, |note| {
            let end = memmem::find(note.body.as_bytes(), format!("^{block_id}").as_bytes())?;
            // The bullet may have grown to several lines.
            let start = note.body[..end].rfind("\n- ").unwrap_or_else(|| line_start(&note.body, end));
            Some(note.body[start..end].to_owned())
        })
    }

    /// The same for the value of a property.
    pub fn is_value_partly_hidden(&self, path: &NotePath, field: &FieldPath, written: &str) -> bool {
        !self.ask_index(path, |note| note.hides_nothing)
            && self.is_partly_hidden(path, written, |note| field.get(&note.fields).map(fields::display))
    }

    /// A comment that the GM has added beside the written words hides none of them.
    fn is_partly_hidden(&self, path: &str, written: &str, part: impl Fn(&Record) -> Option<String>) -> bool {
        let Some(complete) = self.campaign.gm().record(path).and_then(|note| part(&note)) else {
            return false;
        };
        let public = self.campaign.narrator().record(path).and_then(|note| part(&note)).unwrap_or_default();
        if public == complete {
            return false;
        }
        let [written, public, complete] =
            [&*strip_comments(written), &public, &complete].map(|text| words(&link::strip_links(text)));
        let count = |words: &[String], word: &String| words.iter().filter(|other| *other == word).count();
        written.iter().any(|word| count(&public, word) < count(&written, word).min(count(&complete, word)))
    }

    /// Counts a search of the note at `path`, and indexes the note once there have been enough.
    fn ask_index(&self, path: &NotePath, question: impl FnOnce(&SearchedNote) -> bool) -> bool {
        let mut notes = self.notes.borrow_mut();
        let note = notes.entry(path.clone()).or_default();
        note.searches += 1;
        if note.searches == SEARCHES_BEFORE_INDEXING
            && let Some(public) = self.campaign.narrator().record(path)
        {
            for line in public.body.lines() {
                note.public_lines.insert(line.trim().to_owned());
                note.public_lines.extend(prose::split_block_id(line).1.map(str::to_owned));
            }
            let complete = self.campaign.gm().record(path);
            note.hides_nothing = complete
                .is_some_and(|complete| complete.body == public.body && complete.fields == public.fields);
        }
        question(note)
    }
}

fn body_contains(note: &Record, text: &str) -> bool {
    memmem::find(note.body.as_bytes(), text.as_bytes()).is_some()
}

fn contains(note: &Record, text: &str) -> bool {
    body_contains(note, text) || note.fields.values().any(|value| fields::display(value).contains(text))
}

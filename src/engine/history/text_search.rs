//! Answers whether a note still shows some text that an event wrote.
//!
//! `log` asks this for every line ever written, and thousands of those are in one note, the
//! timeline. So a note that is searched often gets an index of its lines.

use std::cell::RefCell;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::markdown::{fields, prose};
use crate::model::NotePath;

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

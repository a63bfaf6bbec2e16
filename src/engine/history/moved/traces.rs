//! What is known of a note that has left its path, and how well another note fits that.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::stays::Stay;
use crate::engine::campaign::Campaign;
use crate::engine::history::History;
use crate::engine::history::likeness::{Sentences, has_title};
use crate::markdown::Note;
use crate::markdown::fields::{same_key, same_value};
use crate::markdown::words::name_key;
use crate::model::{Property, identity};
use crate::search::Row;
use crate::search::row::{NameKind, RowFlag};
use crate::storage::change::revert::line_with_block_id;
use crate::storage::change::{FieldPath, Op};

/// How many of the last events on a note are read for its traces.
const MAX_EVENTS: usize = 32;
/// Fewer words than this can be in two notes by chance.
const MIN_DISTINCTIVE_WORDS: usize = 6;

#[derive(Default)]
pub struct Traces {
    /// The note's id, folded.
    pub name: String,
    /// The lines that tools added, by their block ids.
    lines: FxHashMap<String, String>,
    /// The last value that a tool gave each property.
    values: Vec<(FieldPath, Value)>,
    sentences: Sentences,
    /// The summaries of the calls that changed a value, folded. Each starts with the name of its note.
    summaries: Vec<String>,
}

/// How well a note fits. A greater one is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    /// One point for each logged block id that the note has, and one more for each such line that is
    /// unchanged.
    pub line_score: usize,
    pub has_file_name: bool,
    pub has_name: bool,
}

impl Fit {
    /// True if the only evidence for the note is its values or its sentences.
    pub fn is_only_likeness(self) -> bool {
        self.line_score == 0 && !self.has_name
    }
}

impl Traces {
    /// `stays` are those of one note, newest first.
    pub fn of(history: &History, stays: &[&Stay]) -> Self {
        let mut traces = Self { name: name_key(identity::id(&stays[0].path)), ..Self::default() };
        let visits = stays.iter().flat_map(|stay| stay.events.iter().rev().map(|&event| (event, &stay.path)));
        for (position, path) in visits.take(MAX_EVENTS).collect::<Vec<_>>().into_iter().rev() {
            let Some(event) = history.event(&history.headers()[position]) else { continue };
            for change in event.changes.iter().filter(|change| change.note == *path) {
                traces.add(&change.op);
                if !change.is_bookkeeping {
                    traces.summaries.extend(event.calls.get(change.call).map(|call| name_key(&call.summary)));
                }
            }
        }
        traces
    }

    fn add(&mut self, op: &Op) {
        match op {
            Op::Field(edit) => self.set(edit.path.leading_to(edit.after.as_ref()), edit.after.as_ref()),
            Op::Text(edit) => match (edit.block_id(), edit.removed_block_id()) {
                (Some(id), _) => drop(self.lines.insert(id.to_owned(), edit.after.trim().to_owned())),
                (_, Some(id)) => drop(self.lines.remove(id)),
                _ => {
                    self.sentences.remove(&edit.before);
                    self.sentences.add(&edit.after);
                }
            },
            Op::File { after: Some(text), .. } => {
                let note = self.add_whole_text(text);
                // Every new note of a type starts with the same type and status.
                let is_common = |key: &str| same_key(key, Property::Type) || same_key(key, Property::Status);
                for (key, value) in note.fields().iter().filter(|(key, _)| !is_common(key)) {
                    self.set(FieldPath::of(key), Some(value));
                }
            }
            Op::File { .. } | Op::Move { .. } => {}
        }
    }

    /// Adds the sentences of a version of the note.
    pub fn add_whole_text(&mut self, text: &str) -> Note {
        let note = Note::parse(text.to_owned());
        self.sentences.add(note.body());
        note
    }

    fn set(&mut self, path: FieldPath, value: Option<&Value>) {
        self.values.retain(|(other, _)| !other.overlaps(&path));
        self.values.extend(value.map(|value| (path, value.clone())));
    }

    pub fn has_lines(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Returns `None` unless there is good reason to think that `row` is the missing note.
    pub fn fit(&self, campaign: &Campaign, row: &Row) -> Option<Fit> {
        let file = campaign.file(&row.path).ok()??;
        let (text, fields) = (file.note.text(), campaign.fields_of(row, &file));
        let score_line = |(id, line): (&String, &String)| {
            Some(1 + usize::from(text[line_with_block_id(text, id)?].trim() == line))
        };
        let fit = Fit {
            line_score: self.lines.iter().filter_map(score_line).sum(),
            has_file_name: name_key(row.id()) == self.name,
            has_name: row.names().any(|(how, name)| how < NameKind::Trigger && name == self.name)
                || has_title(campaign, row, &self.name),
        };
        let kept_values =
            self.values.iter().filter(|(path, value)| same_value(path.get(fields), Some(value))).count();
        // A GM's private note on someone has their name too, and is another note.
        let is_plausible_namesake = kept_values > 0
            || (!row.is(RowFlag::Secret)
                && (fit.has_file_name || !self.values.is_empty())
                && self.values.iter().all(|(path, _)| path.get(fields).is_some()));
        let has_every_value = kept_values > 0 && kept_values == self.values.len();
        let is_match = fit.line_score > 0
            || (fit.has_name && is_plausible_namesake)
            || (has_every_value && !self.has_lines() && self.are_values_distinctive(row))
            || (self.sentences.word_count() >= MIN_DISTINCTIVE_WORDS
                && self.sentences.kept_in(&Sentences::of_row(campaign, row)).is_some());
        is_match.then_some(fit)
    }

    /// True if matching values are enough to identify the note. Many notes can have `status: dead`, so the
    /// values must include `last_updated`, or a call's summary must start with the note's name.
    fn are_values_distinctive(&self, row: &Row) -> bool {
        let has_date = self.values.iter().any(|(path, _)| same_key(path.key(), Property::LastUpdated));
        let name = name_key(row.name()) + " ";
        (has_date && self.values.len() > 1) || self.summaries.iter().any(|summary| summary.starts_with(&name))
    }
}

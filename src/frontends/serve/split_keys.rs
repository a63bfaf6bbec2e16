//! Blanks a key that a stream spells out over several events, as in `sk-ab` and then `cdef`.
//!
//! An event whose text ends like the start of a key is held until a later event shows whether the rest of the
//! key follows.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;

use serde_json::Value;

use super::events::Event;
use super::redaction::{BLANKED_KEY, Redactor};
use super::replies::{choice_index, is_finished};

/// A shorter prefix of a key gives nothing away, and holding it would delay every word that ends in `s`.
const MIN_HELD_BYTES: usize = 4;
const MAX_HELD_EVENTS: usize = 1000;

/// A text that a client joins from pieces: the choice's index, and a JSON pointer such as `/delta/content`.
type Field = (u64, String);

pub struct SplitKeyFilter {
    redactor: Arc<Redactor>,
    /// The end of each field's text, if that is the start of a key.
    key_starts: BTreeMap<Field, String>,
    /// The choices whose latest piece ended in enough of a key to hold it.
    suspects: BTreeSet<u64>,
    held: Vec<Event>,
}

impl SplitKeyFilter {
    pub fn new(redactor: Arc<Redactor>) -> Self {
        Self { redactor, key_starts: BTreeMap::new(), suspects: BTreeSet::new(), held: Vec::new() }
    }

    /// Returns the events that may be sent, in order.
    pub fn push(&mut self, mut event: Event) -> Vec<Event> {
        if self.redactor.spellings().is_empty() {
            return vec![event];
        }
        for (index, choice) in choices_in(&mut event.json) {
            event.is_edited |= self.check_choice(index, choice);
        }
        let must_release = event.ends_the_stream() || self.held.len() >= MAX_HELD_EVENTS;
        self.held.push(event);
        if must_release || self.suspects.is_empty() { self.release() } else { Vec::new() }
    }

    pub fn release(&mut self) -> Vec<Event> {
        mem::take(&mut self.held)
    }

    /// Returns true if it changed the choice.
    fn check_choice(&mut self, index: u64, choice: &mut Value) -> bool {
        let pointers = text_pointers(&choice["delta"], "/delta");
        if !pointers.is_empty() {
            self.suspects.remove(&index);
        }
        let mut is_edited = false;
        for pointer in pointers {
            if let Some(Value::String(piece)) = choice.pointer_mut(&pointer) {
                is_edited |= self.check_piece((index, pointer), piece);
            }
        }
        if is_edited {
            drop_logprobs(choice);
        }
        if is_finished(choice) {
            self.suspects.remove(&index);
        }
        is_edited
    }

    /// Returns true if it changed the piece.
    fn check_piece(&mut self, field: Field, piece: &mut String) -> bool {
        let earlier = self.key_starts.remove(&field).unwrap_or_default();
        let mut text = earlier.clone() + piece;
        let key_at = |start: usize| {
            let key = self.redactor.spellings().iter().find(|key| text[start..].starts_with(key.as_str()))?;
            Some(start..start + key.len())
        };
        let found =
            earlier.char_indices().find_map(|(start, _)| key_at(start).filter(|key| key.end > earlier.len()));
        if let Some(key) = &found {
            self.cut_from_held(&field, earlier.len() - key.start);
            text = format!("{BLANKED_KEY}{}", &text[key.end..]);
            piece.clone_from(&text);
        }
        if let Some(key_start) = self.key_start_ending(&text) {
            if key_start.len() >= MIN_HELD_BYTES {
                self.suspects.insert(field.0);
            }
            self.key_starts.insert(field, key_start.to_owned());
        }
        found.is_some()
    }

    /// The longest suffix of `text` that is a prefix of a key.
    fn key_start_ending<'a>(&self, text: &'a str) -> Option<&'a str> {
        let keys = self.redactor.spellings();
        let longest = keys.first().map_or(0, String::len);
        let mut ends = (text.len().saturating_sub(longest)..text.len()).filter_map(|start| text.get(start..));
        ends.find(|end| keys.iter().any(|key| key.starts_with(end)))
    }

    /// Removes the last `length` bytes of a field, as far as they are still held.
    fn cut_from_held(&mut self, (index, pointer): &Field, mut length: usize) {
        for event in self.held.iter_mut().rev() {
            for (_, choice) in choices_in(&mut event.json).filter(|(other, _)| other == index) {
                if length > 0
                    && let Some(Value::String(piece)) = choice.pointer_mut(pointer)
                {
                    let cut = length.min(piece.len());
                    piece.truncate(piece.len() - cut);
                    length -= cut;
                    drop_logprobs(choice);
                    event.is_edited = true;
                }
            }
        }
    }
}

fn choices_in(json: &mut Value) -> impl Iterator<Item = (u64, &mut Value)> {
    let choices = json.get_mut("choices").and_then(Value::as_array_mut).into_iter().flatten();
    choices.enumerate().map(|(position, choice)| (choice_index(choice, position), choice))
}

/// The JSON pointer of each text in `value`: the reply's, the reasoning's, and a tool call's arguments.
fn text_pointers(value: &Value, pointer: &str) -> Vec<String> {
    match value {
        Value::String(text) if !text.is_empty() => vec![pointer.to_owned()],
        Value::Array(items) => {
            let items = items.iter().enumerate();
            items.flat_map(|(position, item)| text_pointers(item, &format!("{pointer}/{position}"))).collect()
        }
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(name, _)| *name != "role");
            fields.flat_map(|(name, value)| text_pointers(value, &format!("{pointer}/{name}"))).collect()
        }
        _ => Vec::new(),
    }
}

/// `logprobs` repeats the text token by token, so it would give a blanked key away.
fn drop_logprobs(choice: &mut Value) {
    if let Some(logprobs) = choice.get_mut("logprobs") {
        *logprobs = Value::Null;
    }
}

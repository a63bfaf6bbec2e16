//! Finds the values that a write replaced and that its summary does not repeat.

use serde_json::Value;

use crate::engine::history::visible::{self, VisibleChange};
use crate::engine::visibility::View;
use crate::markdown::count::{Counted, is_same_thing};
use crate::markdown::fields::{self, same_key};
use crate::markdown::words::{has_phrase, words};
use crate::markdown::{link, plain};
use crate::model::{Property, identity};
use crate::storage::change::{Change, Event, Op, is_json};

/// Only commands write these properties, so overwriting them loses nothing that a person wrote.
const COUNTERS: [Property; 3] = [Property::LastUpdated, Property::NextTickDay, Property::GmNextTickDay];

/// Returns a line such as `ada: location was Harbour` for each note that lost a value which `view` may see.
/// `receipt_lines` is what the receipt says already.
pub fn lines(view: &View<'_>, event: &Event, receipt_lines: &[String]) -> Vec<String> {
    // An undo's summary names what it takes back.
    if !event.reverts.is_empty() {
        return Vec::new();
    }
    let receipt_words = words(&receipt_lines.join(" "));
    let mut seen = rustc_hash::FxHashSet::default();
    let mut new_notes = rustc_hash::FxHashSet::default();
    let mut by_note: Vec<(&str, Vec<String>)> = Vec::new();
    for change in event.changes.iter().filter(|change| !is_json(&change.note)) {
        if matches!(change.op, Op::File { before: None, .. }) {
            new_notes.insert(&change.note);
        }
        let Op::Field(edit) = &change.op else { continue };
        // Only the first change of a field replaces what the note had before.
        let is_first = seen.insert((&change.note, edit.path.to_string()));
        let is_counter = COUNTERS.iter().any(|counter| same_key(edit.path.key(), *counter));
        if !is_first || is_counter || edit.before.is_none() || new_notes.contains(&change.note) {
            continue;
        }
        let Some(visible) = visible::change(view, &Change { is_bookkeeping: false, ..change.clone() }) else {
            continue;
        };
        let is_entry = edit.path.ends_at_item() && same_key(edit.path.key(), Property::Inventory);
        if is_entry && loses_only_a_count(&visible, &receipt_words) {
            continue;
        }
        let other_numbers =
            edit.replaced_numbers().filter(|number| *number != visible.before && visible.before.is_number());
        let in_text = other_numbers.map(|number| format!("{} was {number} in the text", visible.field));
        let phrase =
            describe(&visible, &receipt_words).into_iter().chain(in_text).collect::<Vec<_>>().join("; ");
        if phrase.is_empty() {
            continue;
        }
        let id = identity::id(&change.note);
        match by_note.last_mut() {
            Some((last, phrases)) if *last == id => phrases.push(phrase),
            _ => by_note.push((id, vec![phrase])),
        }
    }
    by_note.into_iter().map(|(id, phrases)| format!("{id}: {}", phrases.join("; "))).collect()
}

/// Describes the old value. Returns `None` if the new value or the receipt still has all of it.
fn describe(change: &VisibleChange, receipt_words: &[String]) -> Option<String> {
    let kept = words(&as_text(&change.after));
    let is_lost = |item: &Value| {
        let old = words(&as_text(item));
        !old.is_empty() && !has_phrase(&kept, &old) && !has_phrase(receipt_words, &old)
    };
    let has_loss = fields::list(&change.before).iter().any(is_lost);
    has_loss.then(|| format!("{} was {}", change.field, as_text(&change.before)))
}

/// True for an entry such as `3 torches` if only its count is lost: the item is still listed, or the receipt
/// names it.
fn loses_only_a_count(change: &VisibleChange, receipt_words: &[String]) -> bool {
    let counted = |value: &Value| Counted::parse(&link::strip_links(value.as_str()?));
    let Some(before) = counted(&change.before) else { return false };
    if let Some(after) = counted(&change.after) {
        return is_same_thing(before.name(), after.name());
    }
    let is_count = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == 'x');
    let is_in_receipt =
        |word: &String| is_count(word) || receipt_words.iter().any(|other| is_same_thing(word, other));
    words(&as_text(&change.before)).iter().all(is_in_receipt)
}

fn as_text(value: &Value) -> String {
    if value.is_null() { String::new() } else { plain::one_line(&link::strip_links(&fields::display(value))) }
}

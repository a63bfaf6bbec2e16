//! Merges the fields in a note's body one by one, before its lines are merged.
//!
//! There is no conflict if one branch changed `gold:: 40` and the other the `hp:: 9` under it, or if both
//! spent gold.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Versions;
use super::ledgers::Ledgers;
use crate::markdown::Note;
use crate::model::Settings;
use crate::model::dialect::{OwnField, Translator};
use crate::model::identity::Identity;
use crate::storage::change::FieldPath;

/// The three notes, with the merged value in each field that they all have and that can be merged.
pub fn settle(
    path: &str,
    notes: Versions<Note>,
    settings: &Settings,
    ledgers: &Ledgers<'_>,
) -> Versions<Note> {
    let translators =
        notes.as_ref().map(|note| Identity::of(path, note, settings, false).translator(path, note, settings));
    let fields = translators.as_ref().map(Translator::own_fields);
    let by_key = fields.as_ref().map(|fields| {
        let mut by_key: FxHashMap<&str, Vec<&OwnField<'_>>> = FxHashMap::default();
        fields.iter().for_each(|field| by_key.entry(&field.key).or_default().push(field));
        by_key
    });
    let mut edits = notes.as_ref().map(|_| Vec::new());
    let in_all_three = by_key.base.iter().filter_map(|(key, base)| {
        let (ours, theirs) = (by_key.ours.get(key)?, by_key.theirs.get(key)?);
        (ours.len() == base.len() && theirs.len() == base.len()).then(|| base.iter().zip(ours).zip(theirs))
    });
    for ((&base, &ours), &theirs) in in_all_three.flatten() {
        let field = Versions { base, ours, theirs };
        // A blank field may lack the space after its colon.
        if [base, ours, theirs].iter().any(|field| field.text.is_empty()) {
            continue;
        }
        let agreed = field.map(|field| field.text).agreed();
        let Some(text) = agreed.or_else(|| choose(field, &translators.ours, ledgers)) else { continue };
        edits.base.push((base.span(), text));
        edits.ours.push((ours.span(), text));
        edits.theirs.push((theirs.span(), text));
    }
    Versions {
        base: with_values(&notes.base, edits.base),
        ours: with_values(&notes.ours, edits.ours),
        theirs: with_values(&notes.theirs, edits.theirs),
    }
}

/// Each span counts from the start of the body.
fn with_values(note: &Note, mut values: Vec<(Range<usize>, &str)>) -> Note {
    values.sort_by_key(|(span, _)| span.start);
    let (mut body, mut copied) = (String::new(), 0);
    for (span, text) in values {
        body.extend([&note.body()[copied..span.start], text]);
        copied = span.end;
    }
    note.with_replaced(note.body_start()..note.body_start() + copied, &body)
}

/// The text of the value to keep, if the ledgers show that the other side's change can be worked out again.
fn choose<'a>(
    field: Versions<&OwnField<'a>>,
    translator: &Translator<'_>,
    ledgers: &Ledgers<'_>,
) -> Option<&'a str> {
    let values = field
        .map(|field| field.value().map(|value| translator.in_our_word(&field.key, &value).unwrap_or(value)));
    let chosen =
        ledgers.choose_in_our_words(&FieldPath::of(&field.base.key), values.as_ref().map(Option::as_ref))?;
    Some(if chosen == values.ours.as_ref() { field.ours.text } else { field.theirs.text })
}

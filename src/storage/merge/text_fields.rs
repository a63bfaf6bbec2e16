//! Merges the fields in a note's body one by one, before its lines are merged.
//!
//! Two branches that changed `gold:: 40` and the `hp:: 9` under it, or that both spent gold, do not disagree.

use std::ops::Range;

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
    let keys = fields.as_ref().map(|fields| fields.iter().map(|field| &field.key).collect::<Vec<_>>());
    let mut edits = notes.as_ref().map(|_| Vec::new());
    for (index, key) in keys.base.iter().enumerate() {
        let count = |keys: &[&String]| keys.iter().filter(|other| *other == key).count();
        if count(&keys.ours) != count(&keys.base) || count(&keys.theirs) != count(&keys.base) {
            continue;
        }
        let position = count(&keys.base[..index]);
        let found =
            fields.as_ref().map(|fields| fields.iter().filter(|field| field.key == **key).nth(position));
        let Versions { base: Some(base), ours: Some(ours), theirs: Some(theirs) } = found else { continue };
        let field = Versions { base, ours, theirs };
        // A blank may lack the space after its colon.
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
    let start = note.body_start();
    values.sort_by_key(|(span, _)| span.start);
    let last_first = values.into_iter().rev();
    last_first.fold(note.clone(), |note, (span, text)| {
        note.with_replaced(start + span.start..start + span.end, text)
    })
}

/// The side whose value stands, if the ledgers show that the other can be worked out again.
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

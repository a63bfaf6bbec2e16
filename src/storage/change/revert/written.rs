//! Reverts an edit that was written in a note's own keys, words or fields, place by place.

use serde_json::Value;

use super::field::{field, subtract_delta};
use super::text::text as revert_text;
use super::{Reverted, WasWritten};
use crate::markdown::Note;
use crate::markdown::fields;
use crate::storage::change::{FieldEdit, LineEdit, Op, Written};

/// Reverts each place that `edit` changed. A conflict in any place is a conflict for the whole edit.
pub fn written(file: &str, text: &str, edit: &FieldEdit, was_written: WasWritten) -> Reverted {
    let mut reversal = FieldEdit {
        path: edit.path.leading_to(edit.after.as_ref()),
        before: edit.after.clone(),
        after: edit.before.clone(),
        written: Vec::new(),
        ..edit.clone()
    };
    let mut text = text.to_owned();
    for part in edit.written.iter().rev() {
        // The amounts before and after the reversal, if only the difference was taken back.
        let (earlier, reverted, amounts) = match part {
            Written::Property(part) => {
                match field(file, &text, &FieldEdit { delta: edit.delta, ..part.clone() }, was_written) {
                    Reverted::To(earlier, op) => {
                        let Op::Field(reverted) = *op else { return Reverted::Conflict };
                        let amounts = (reverted.after != part.before)
                            .then(|| (reverted.before.clone(), reverted.after.clone()));
                        (earlier, Written::Property(reverted), amounts)
                    }
                    Reverted::AlreadyGone => continue,
                    _ => return Reverted::Conflict,
                }
            }
            Written::Lines(part) => match revert_text(&text, part, was_written) {
                Reverted::To(earlier, op) => {
                    let Op::Text(reverted) = *op else { return Reverted::Conflict };
                    (earlier, Written::Lines(reverted), None)
                }
                Reverted::AlreadyGone => continue,
                _ => return Reverted::Conflict,
            },
            Written::Line(part) => {
                let may_subtract = edit.delta && was_written == WasWritten::Certainly;
                let Some((earlier, reverted)) = line(&text, part, may_subtract) else {
                    return Reverted::Conflict;
                };
                if reverted.before == reverted.after {
                    continue;
                }
                let amounts = (reverted.after != part.before)
                    .then(|| (value_of(&reverted.before), value_of(&reverted.after)));
                (earlier, Written::Line(reverted), amounts)
            }
        };
        text = earlier;
        reversal.written.push(reverted);
        if let Some(amounts) = amounts {
            (reversal.before, reversal.after) = amounts;
        }
    }
    if reversal.written.is_empty() {
        Reverted::AlreadyGone
    } else {
        Reverted::To(text, Box::new(Op::Field(reversal)))
    }
}

/// Returns the earlier text and the edit that leads to it, or `None` for a conflict.
fn line(text: &str, edit: &LineEdit, may_subtract: bool) -> Option<(String, LineEdit)> {
    let note = Note::parse(text.to_owned());
    let span = edit.locate(&note)?;
    let current = &note.body()[span.clone()];
    let wanted = if current != edit.after && may_subtract {
        let [current, before, after] = [current, &edit.before, &edit.after].map(value_of);
        fields::display(&subtract_delta(current.as_ref(), &before, &after)?)
    } else if current == edit.after || current == edit.before {
        edit.before.clone()
    } else {
        return None;
    };
    edit.reverse(&note, span, &wanted)
}

/// `text` with the value that the line had before `edit`, whatever it holds now.
pub(super) fn with_recorded_line(text: &str, edit: &LineEdit) -> Option<String> {
    let note = Note::parse(text.to_owned());
    Some(edit.reverse(&note, edit.locate(&note)?, &edit.before)?.0)
}

fn value_of(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| serde_json::from_str(text).map_or_else(|_| text.into(), Value::Number))
}

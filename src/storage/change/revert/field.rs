//! Reverts an edit to a property.

use serde_json::Value;

use super::written::written;
use super::{Reverted, WasWritten};
use crate::markdown::amount::Amount;
use crate::markdown::count::{Counted, is_same_thing};
use crate::markdown::fields::{self, same_value};
use crate::markdown::{Fields, Note};
use crate::storage::change::{FieldEdit, FieldPath, Op, Splice, fields_of, is_json};

/// Reverts `edit` in `text`. It restores the exact source lines if it can, and otherwise the value.
pub fn field(file: &str, text: &str, edit: &FieldEdit, was_written: WasWritten) -> Reverted {
    if !edit.written.is_empty() {
        return written(file, text, edit, was_written);
    }
    let mut path = edit.path.leading_to(edit.after.as_ref());
    if let Some(restored) = restore_source_lines(file, text, edit) {
        let reversal = FieldEdit {
            path,
            before: edit.after.clone(),
            after: edit.before.clone(),
            delta: edit.delta,
            source: Splice::between(text, &restored),
            written: Vec::new(),
        };
        return Reverted::To(restored, Box::new(Op::Field(reversal)));
    }
    let Ok(fields) = fields_of(file, text) else { return Reverted::Conflict };
    let current = path.get(&fields);
    let wanted = if same_value(current, edit.after.as_ref()) {
        edit.before.clone()
    } else if edit.delta && was_written == WasWritten::Certainly && path.ends_at_item() {
        let Some((entry_path, entry)) = subtract_from_count(&fields, edit) else { return Reverted::Conflict };
        path = entry_path;
        Some(entry)
    } else if edit.delta && was_written == WasWritten::Certainly {
        let Some(amount) = subtract_delta(current, &edit.before, &edit.after) else {
            return Reverted::Conflict;
        };
        Some(amount)
    } else if same_value(edit.path.get(&fields), edit.before.as_ref()) {
        return Reverted::AlreadyGone;
    } else {
        return Reverted::Conflict;
    };
    match FieldEdit::make(file, text, &path, wanted) {
        Ok(Some((text, reversal))) => {
            Reverted::To(text, Box::new(Op::Field(FieldEdit { delta: edit.delta, ..reversal })))
        }
        Ok(None) => Reverted::AlreadyGone,
        Err(_) => Reverted::Conflict,
    }
}

/// `text` with the lines that `edit` replaced put back, if that reverts the edit and nothing else.
pub(super) fn restore_source_lines(file: &str, text: &str, edit: &FieldEdit) -> Option<String> {
    edit.source.reversals(text).find(|restored| edit_turns_into(file, restored, edit, text))
}

/// True if making `edit` on `old` would give `new`.
fn edit_turns_into(file: &str, old: &str, edit: &FieldEdit, new: &str) -> bool {
    let (Ok(mut fields), Ok(expected)) = (fields_of(file, old), fields_of(file, new)) else { return false };
    let (old, new) = (Note::parse(old.to_owned()), Note::parse(new.to_owned()));
    let rest_is_same =
        is_json(file) || (old.body() == new.body() && old.parse_errors().len() == new.parse_errors().len());
    rest_is_same
        && edit.path.get(&fields) == edit.before.as_ref()
        && edit.path.put(&mut fields, edit.after.clone()).is_ok()
        && are_equivalent(fields, expected, edit.path.ends_at_item())
}

/// True if two sets of properties are equal, apart from the containers that an edit makes on its
/// way to a value.
///
/// Pass `ignore_order` for an edit to a list entry: restoring its lines puts it back in its old
/// position, whereas adding its value puts it last.
pub(super) fn are_equivalent(a: Fields, b: Fields, ignore_order: bool) -> bool {
    let (mut a, mut b) = (Value::Object(a), Value::Object(b));
    if ignore_order {
        sort_lists(&mut a);
        sort_lists(&mut b);
    }
    simplify(a) == simplify(b)
}

fn sort_lists(value: &mut Value) {
    match value {
        Value::Array(items) => items.sort_by_cached_key(Value::to_string),
        Value::Object(map) => map.values_mut().for_each(sort_lists),
        _ => {}
    }
}

/// Drops empty containers, and unwraps lists of one item.
fn simplify(value: Value) -> Value {
    match value {
        Value::Array(mut items) if items.len() <= 1 => items.pop().map(simplify).unwrap_or_default(),
        Value::Object(map) => {
            let pairs = map.into_iter().map(|(key, value)| (key, simplify(value)));
            let filled: Fields = pairs.filter(|(_, value)| !fields::list(value).is_empty()).collect();
            if filled.is_empty() { Value::Null } else { filled.into() }
        }
        other => other,
    }
}

/// The current amount less what an edit from `before` to `after` added to it.
pub(super) fn subtract_delta(
    current: Option<&Value>,
    before: &Option<Value>,
    after: &Option<Value>,
) -> Option<Value> {
    let amount =
        |value: &Option<Value>| value.as_ref().and_then(|value| Amount::read(value).ok()).unwrap_or_default();
    let added = amount(after).value.checked_sub(amount(before).value)?;
    let current = Amount::read(current?).ok()?;
    current.with_value(current.value.checked_sub(added)?)
}

/// Reverts an edit such as `Torch x3` to `Torch x2` after the entry has changed again. Returns the path to
/// the entry, and the entry with the edit's difference taken back.
fn subtract_from_count(fields: &Fields, edit: &FieldEdit) -> Option<(FieldPath, Value)> {
    let counted = |value: &Value| Counted::parse(value.as_str()?);
    let (before, after) = (counted(edit.before.as_ref()?)?, counted(edit.after.as_ref()?)?);
    let list = edit.path.parent();
    let (entry, current) = fields::list(list.get(fields)?).iter().find_map(|entry| {
        Some((entry, counted(entry).filter(|current| is_same_thing(current.name(), after.name()))?))
    })?;
    let count = current.count.checked_sub(after.count - before.count).filter(|count| *count > 0)?;
    let is_english = [&after, &current].iter().any(|other| other.name() != before.name());
    Some((list.item(entry), current.with_count(count, is_english).into()))
}

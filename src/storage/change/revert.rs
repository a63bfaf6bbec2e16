//! Takes one change back out of a file that people may have edited since.
//!
//! Undo, an aborted commit and crash recovery all come through here.

use std::ops::Range;

use serde_json::Value;

use super::{FieldEdit, Op, Splice, TextEdit, fields_of, is_json};
use crate::markdown::fields::{self, same_value};
use crate::markdown::outline::hashed;
use crate::markdown::{Note, line_end, line_start, newline_of, prose};
use crate::model::chronicle;

/// Whether the change is known to have reached the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Landed {
    Surely,
    /// After a crash. Only what still holds the change's own value is reverted.
    Perhaps,
}

#[derive(Debug)]
pub enum Reverted {
    /// The file's new text, and the change that leads to it.
    To(String, Box<Op>),
    /// Nothing of the change is left in the file.
    Already,
    /// The text that it added has been reworded or removed, and cannot be told from a person's.
    Left,
    /// The place holds a third value.
    Conflict,
}

pub fn field(file: &str, text: &str, edit: &FieldEdit, landed: Landed) -> Reverted {
    let path = edit.path.leading_to(edit.after.as_ref());
    if let Some(restored) = edit.source.reversals(text).find(|old| leads_to(file, old, edit, text)) {
        let (before, after) = (edit.after.clone(), edit.before.clone());
        let source = Splice::between(text, &restored);
        return Reverted::To(
            restored,
            Box::new(Op::Field(FieldEdit { path, before, after, delta: edit.delta, source })),
        );
    }
    let Ok(fields) = fields_of(file, text) else { return Reverted::Conflict };
    let current = path.get(&fields);
    let wanted = if same_value(current, edit.after.as_ref()) {
        edit.before.clone()
    } else if edit.delta && landed == Landed::Surely {
        let Some(amount) = subtracted(current, edit) else { return Reverted::Conflict };
        Some(amount)
    } else if same_value(edit.path.get(&fields), edit.before.as_ref()) {
        return Reverted::Already;
    } else {
        return Reverted::Conflict;
    };
    match FieldEdit::make(file, text, &path, wanted) {
        Ok(Some((text, made))) => {
            Reverted::To(text, Box::new(Op::Field(FieldEdit { delta: edit.delta, ..made })))
        }
        Ok(None) => Reverted::Already,
        Err(_) => Reverted::Conflict,
    }
}

/// Whether making `edit` on `old` would give `new`, so that `old` is a true reversal.
fn leads_to(file: &str, old: &str, edit: &FieldEdit, new: &str) -> bool {
    let (Ok(mut fields), Ok(expected)) = (fields_of(file, old), fields_of(file, new)) else { return false };
    let (old, new) = (Note::parse(old.to_owned()), Note::parse(new.to_owned()));
    let same_otherwise =
        is_json(file) || (old.body() == new.body() && old.flaws().len() == new.flaws().len());
    let sorted = |fields: &crate::markdown::Fields| {
        let mut value = Value::Object(fields.clone());
        if edit.path.ends_at_item() {
            sort_lists(&mut value);
        }
        value
    };
    same_otherwise
        && edit.path.get(&fields) == edit.before.as_ref()
        && edit.path.put(&mut fields, edit.after.clone()).is_ok()
        && pruned(sorted(&fields)) == pruned(sorted(&expected))
}

/// A restored entry goes back to its old place in a list, where adding it would put it last.
fn sort_lists(value: &mut Value) {
    match value {
        Value::Array(items) => items.sort_by_cached_key(Value::to_string),
        Value::Object(map) => map.values_mut().for_each(sort_lists),
        _ => {}
    }
}

/// Drops empty containers and unwraps lists of one, which an edit makes on its way to a value.
fn pruned(value: Value) -> Value {
    match value {
        Value::Array(mut items) if items.len() <= 1 => items.pop().map(pruned).unwrap_or_default(),
        Value::Object(map) => {
            let pairs = map.into_iter().map(|(key, value)| (key, pruned(value)));
            let kept: crate::markdown::Fields =
                pairs.filter(|(_, value)| !fields::list(value).is_empty()).collect();
            if kept.is_empty() { Value::Null } else { kept.into() }
        }
        other => other,
    }
}

fn subtracted(current: Option<&Value>, edit: &FieldEdit) -> Option<Value> {
    let amount = |value: &Option<Value>| value.as_ref().and_then(fields::amount).unwrap_or_default();
    let moved = amount(&edit.after).checked_sub(amount(&edit.before))?;
    fields::number(fields::amount(current?)?.checked_sub(moved)?)
}

pub fn text(text: &str, edit: &TextEdit, landed: Landed) -> Reverted {
    let replace = |range: Range<usize>, with: &str| {
        let (text, made) = TextEdit::make(text, range, with, edit.section.as_deref());
        Reverted::To(text, Box::new(Op::Text(made)))
    };
    if let Some((range, before)) = find(text, edit, landed) {
        let keeps_heading = !edit.above_text && heads_text(edit, &text[range.end..]);
        return if keeps_heading { Reverted::Already } else { replace(range, &before) };
    }
    if let Some(id) = edit.block_id() {
        return match line_with_block(text, id).filter(|line| !chronicle::is_struck(&text[line.clone()])) {
            Some(line) => replace(line.clone(), &chronicle::struck(&text[line])),
            None => Reverted::Already,
        };
    }
    if edit.before.is_empty() {
        Reverted::Left
    } else if text.contains(&edit.before) {
        Reverted::Already
    } else if let Some(at) =
        section_end(text, edit).filter(|_| edit.after.is_empty() && landed == Landed::Surely)
    {
        replace(at..at, &edit.before)
    } else {
        Reverted::Conflict
    }
}

/// Where the change's text stands now, and what stood there before it.
fn find(text: &str, edit: &TextEdit, landed: Landed) -> Option<(Range<usize>, String)> {
    // Git may have changed the line ends since.
    let restyled = |part: &str| part.replace("\r\n", "\n").replace('\n', newline_of(text));
    let spellings = [
        (edit.lead.clone(), edit.after.clone(), edit.before.clone()),
        (restyled(&edit.lead), restyled(&edit.after), restyled(&edit.before)),
    ];
    spellings.into_iter().find_map(|(lead, after, before)| {
        let untouched = text.get(..edit.at).is_some_and(|head| head.ends_with(&lead))
            && text[edit.at..].starts_with(&after);
        let led = text
            .match_indices(&lead)
            .map(|(at, _)| at + lead.len())
            .filter(|&at| text[at..].starts_with(&after));
        let distinctive = after.trim().len() >= 8 && (landed == Landed::Surely || edit.block_id().is_some())
            || (after.contains("[[") && !before.is_empty() && text.matches(&after).count() == 1);
        let unled = text.match_indices(&after).map(|(at, _)| at).filter(|&at| {
            distinctive
                && (edit.block_id().is_some()
                    || heading_added(edit).is_some()
                    || in_own_section(text, edit, at))
        });
        let whole = |&at: &usize| {
            let rest = &text[at + after.len()..];
            let adds_lines =
                [&after, &before].iter().any(|part| part.starts_with(['\r', '\n']) && !part.ends_with('\n'));
            let back_already = landed == Landed::Perhaps && after.is_empty() && rest.starts_with(&before);
            (!adds_lines || rest.is_empty() || rest.starts_with(['\r', '\n'])) && !back_already
        };
        let distance = |at: &usize| at.abs_diff(edit.at);
        let at = (untouched.then_some(edit.at).filter(whole))
            .or_else(|| led.filter(whole).min_by_key(distance))
            .or_else(|| unled.filter(whole).min_by_key(distance))?;
        Some((at..at + after.len(), before))
    })
}

/// The level of the heading that a change added, if that is all that it added.
/// Whether the edit adds a heading, and `rest` puts something under it.
pub(super) fn heads_text(edit: &TextEdit, rest: &str) -> bool {
    heading_added(edit).is_some_and(|level| has_content(rest, level))
}

fn heading_added(edit: &TextEdit) -> Option<usize> {
    let added = edit.after.trim();
    let is_alone = edit.before.is_empty() && edit.section.is_some() && !added.contains('\n');
    hashed(added).map(|(level, _)| level).filter(|_| is_alone)
}

/// Whether anything stands under a heading, which may be all that keeps it secret. A comment that
/// never closes was there first: headings are added above one.
fn has_content(rest: &str, level: usize) -> bool {
    let rest = rest.trim_start();
    let never_closes = [("%%", "%%"), ("<!--", "-->")]
        .iter()
        .any(|(open, close)| rest.strip_prefix(open).is_some_and(|inner| !inner.contains(close)));
    !never_closes && rest.lines().next().is_some_and(|line| hashed(line).is_none_or(|(next, _)| next > level))
}

/// Whether `at` lies in the section to which the change was made.
fn in_own_section(text: &str, edit: &TextEdit, at: usize) -> bool {
    let above = text[..at].lines().rev().find_map(hashed);
    edit.section.as_deref().zip(above).is_none_or(|(section, (_, title))| {
        crate::markdown::words::name_key(title) == crate::markdown::words::name_key(section)
    })
}

fn line_with_block(text: &str, id: &str) -> Option<Range<usize>> {
    text.match_indices(&format!(" ^{id}"))
        .map(|(at, _)| line_start(text, at)..line_end(text, at))
        .find(|line| prose::split_block_id(&text[line.clone()]).1 == Some(id))
}

fn section_end(text: &str, edit: &TextEdit) -> Option<usize> {
    let note = Note::parse(text.to_owned());
    let heading = note.outline().section(edit.section.as_deref()?)?;
    Some(note.body_start() + note.body()[..heading.own_end].trim_end().len())
}

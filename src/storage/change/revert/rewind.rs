//! Reverts many edits to one file at once, to learn what the file held earlier.

use super::field::{are_equivalent, restore_source_lines};
use super::text::text as revert_text;
use super::written::with_recorded_line;
use super::{Reverted, WasWritten};
use crate::markdown::line_end;
use crate::storage::change::{FieldEdit, Op, TextEdit, Written, fields_of, is_json};

/// The text that `file` had before `edits`, which are given newest first.
///
/// It reverts each edit as undo does, but it never fails. A property that was changed by hand gets
/// the value on record, and any other edit that cannot be reverted is skipped.
pub fn rewind(file: &str, text: &str, edits: &[&Op]) -> String {
    // Parsing is most of the cost, so the first attempt parses only before and after all the edits.
    let quick = revert_each(file, text, edits, restore_source_lines_unchecked);
    if has_recorded_values(file, text, edits, &quick) {
        return quick;
    }
    revert_each(file, text, edits, restore_source_lines)
}

type RestoreLines = fn(&str, &str, &FieldEdit) -> Option<String>;

fn revert_each(file: &str, text: &str, edits: &[&Op], restore_lines: RestoreLines) -> String {
    let mut text = text.to_owned();
    for op in edits {
        let earlier = match op {
            Op::Field(edit) => revert_field(file, &text, edit, restore_lines),
            Op::Text(edit) => text_before(&text, edit),
            Op::File { .. } | Op::Move { .. } => None,
        };
        text = earlier.unwrap_or(text);
    }
    text
}

fn text_before(text: &str, edit: &TextEdit) -> Option<String> {
    match revert_text(text, edit, WasWritten::Certainly) {
        Reverted::To(earlier, _) => Some(earlier),
        _ => None,
    }
}

fn revert_field(file: &str, text: &str, edit: &FieldEdit, restore_lines: RestoreLines) -> Option<String> {
    if edit.written.is_empty() {
        return restore_lines(file, text, edit).or_else(|| set_recorded_value(file, text, edit));
    }
    let revert_part = |text: String, part: &Written| {
        let earlier = match part {
            Written::Property(edit) => revert_field(file, &text, edit, restore_lines),
            Written::Line(edit) => with_recorded_line(&text, edit),
            Written::Lines(edit) => text_before(&text, edit),
        };
        earlier.unwrap_or(text)
    };
    Some(edit.written.iter().rev().fold(text.to_owned(), revert_part))
}

/// Puts back the lines that `edit` replaced, and checks only that the note's body is untouched.
fn restore_source_lines_unchecked(file: &str, text: &str, edit: &FieldEdit) -> Option<String> {
    let body_start = if is_json(file) { text.len() } else { line_end(text, text.find("\n---")? + 1) };
    let restored = edit.source.reversals(text).next()?;
    if restored.ends_with(&text[body_start..]) { Some(restored) } else { None }
}

fn set_recorded_value(file: &str, text: &str, edit: &FieldEdit) -> Option<String> {
    let path = edit.path.leading_to(edit.after.as_ref());
    let (earlier, _) = FieldEdit::make(file, text, &path, edit.before.clone()).ok()??;
    Some(earlier)
}

/// True if the properties of `rewound` are those of `current` with every edit's old value put back.
fn has_recorded_values(file: &str, current: &str, edits: &[&Op], rewound: &str) -> bool {
    if !edits.iter().any(|op| matches!(op, Op::Field(_))) {
        return true;
    }
    let (Ok(mut expected), Ok(found)) = (fields_of(file, current), fields_of(file, rewound)) else {
        return false;
    };
    let mut edits_a_list = false;
    let field_edits = edits.iter().filter_map(|op| if let Op::Field(edit) = op { Some(edit) } else { None });
    for edit in field_edits.flat_map(|edit| edit.in_frontmatter().rev()) {
        if edit.path.leading_to(edit.after.as_ref()).put(&mut expected, edit.before.clone()).is_err() {
            return false;
        }
        edits_a_list |= edit.path.ends_at_item();
    }
    are_equivalent(expected, found, edits_a_list)
}

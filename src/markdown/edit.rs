//! Sets or removes one property, then reads the result back to prove that nothing else changed.

use std::borrow::Cow;

use serde_json::Value;

use super::restyle::Restyler;
use super::{
    Fields, Note, ParseError, PropertySource, bom_len, fields, indent_of, layout, yaml, yaml_writer,
};
use crate::error::{Code, Error, Result};

/// A property that needs more small edits than this is rewritten whole.
const MAX_STEPS: usize = 200;

/// Fails if the note has an error that makes any edit unsafe, or an error in the property `key`.
pub fn ensure_writable(note: &Note, key: Option<&str>) -> Result<()> {
    let blocks_edit = |error: &&ParseError| match &error.key {
        Some(broken_key) => key.is_some_and(|key| fields::same_key(broken_key, key)),
        None => true,
    };
    let Some(error) = note.parse_errors().iter().find(blocks_edit) else { return Ok(()) };
    Err(Error::new(Code::BrokenNote, error.message.clone())
        .at_line(note.line_at(error.offset))
        .with_hint(error.kind.fix()))
}

/// Returns the note with the property `key` set to `value`, or removed if `value` is `None`.
pub fn set_property(note: &Note, key: &str, value: Option<&Value>) -> Result<Note> {
    ensure_writable(note, Some(key))?;
    let key = fields::stored_key(note.fields(), key).map_or(key, String::as_str);
    let is_correct = |edited: &Note| is_correct_edit(note, edited, key, value);
    let entry = entry_of(note, key);
    if entry.is_some()
        && let Some(value) = value
        && let Some(edited) = edit_in_steps(note, key, value)
        && is_correct(&edited)
    {
        return Ok(edited);
    }
    let edited = match (entry, value) {
        (Some(entry), _) => rewrite_entry(note, entry, value),
        (None, Some(value)) => Some(append_entry(note, key, value)),
        (None, None) => Some(note.clone()),
    };
    edited.filter(is_correct).ok_or_else(|| {
        Error::new(Code::BrokenNote, format!("`{key}` cannot be written without disturbing the rest"))
            .at_line(note.line_of(key))
            .with_hint("edit it by hand; YAML anchors and frontmatter past the limits cannot be patched")
    })
}

fn entry_of<'a>(note: &'a Note, key: &str) -> Option<&'a PropertySource> {
    note.property_sources().iter().find(|entry| entry.key == key)
}

/// True if `after` has `value` under `key`, and otherwise reads the same as `before`.
fn is_correct_edit(before: &Note, after: &Note, key: &str, value: Option<&Value>) -> bool {
    after.fields().get(key) == value
        && are_equal_apart_from(key, before.fields(), after.fields())
        && after.body() == before.body()
        && after.parse_errors().len() == before.parse_errors().len()
        && (gray_matter_agrees(after) || !gray_matter_agrees(before) || may_have_block_scalar(after))
}

fn are_equal_apart_from(edited_key: &str, before: &Fields, after: &Fields) -> bool {
    let count_others = |fields: &Fields| fields.len() - usize::from(fields.contains_key(edited_key));
    count_others(before) == count_others(after)
        && before.iter().all(|(key, value)| key == edited_key || after.get(key) == Some(value))
}

/// True if a second, independent parser finds the same properties in the note.
fn gray_matter_agrees(note: &Note) -> bool {
    match yaml::read_with_gray_matter(&note.text()[..note.body_start()]) {
        Some(Value::Object(fields)) => fields == *note.fields(),
        _ => note.fields().is_empty(),
    }
}

/// True if some string ends in a newline. gray_matter drops that newline from a block scalar at the
/// end of the frontmatter, so its disagreement proves nothing.
fn may_have_block_scalar(note: &Note) -> bool {
    note.fields().values().any(|value| value.to_string().contains("\\n\""))
}

/// Changes a value one scalar or list item at a time, which keeps the author's style.
fn edit_in_steps(note: &Note, key: &str, value: &Value) -> Option<Note> {
    let mut note = Cow::Borrowed(note);
    for _ in 0..MAX_STEPS {
        let current = note.fields().get(key)?;
        if current == value {
            return Some(note.into_owned());
        }
        let span = entry_of(&note, key)?.span.clone();
        let source = &note.text()[span.clone()];
        let layout = layout::read(source)?;
        let edited = Restyler { source, layout: &layout, newline: note.newline() }.step(current, value)?;
        note = Cow::Owned(note.with_replaced(span, &edited));
    }
    None
}

/// Rewrites or removes a whole entry and keeps its comments. Returns `None` if a comment might be lost.
fn rewrite_entry(note: &Note, entry: &PropertySource, value: Option<&Value>) -> Option<Note> {
    let source = &note.text()[entry.span.clone()];
    let newline = note.newline();
    let comments = match layout::read(source) {
        Some(layout) => Restyler { source, layout: &layout, newline }.comments_in(0..source.len()),
        None if source.contains(" #") => return None,
        None => String::new(),
    };
    let lines = value.map(|value| yaml_writer::entry(&entry.key, value, indent_of(source), newline));
    let lines = lines.unwrap_or_default() + &comments;
    Some(note.with_replaced(entry.span.clone(), &lines))
}

/// Adds a property after the last one. A note without frontmatter gains one.
fn append_entry(note: &Note, key: &str, value: &Value) -> Note {
    let (text, newline) = (note.text(), note.newline());
    let indent = note.property_sources().first().map_or(0, |entry| indent_of(&text[entry.span.clone()]));
    let entry = yaml_writer::entry(key, value, indent, newline);
    if let Some(yaml) = note.yaml_span() {
        return note.with_replaced(yaml.end..yaml.end, &entry);
    }
    let start = bom_len(text);
    note.with_replaced(start..start, &format!("---{newline}{entry}---{newline}"))
}

//! Sets or removes one property, and proves by reading the result that nothing else moved.

use serde_json::Value;

use super::restyle::Restyler;
use super::{Fields, Note, PropertySource, bom_len, fields, indent_of, layout, spliced, yaml, yaml_writer};
use crate::error::{Code, Error, Result};

/// Past this many small steps a property is written anew.
const MAX_STEPS: usize = 200;

/// Refuses a note that is unsafe to edit, or whose property `key` is.
pub fn ensure_writable(note: &Note, key: Option<&str>) -> Result<()> {
    let blocks = |flawed: &Option<String>| match (flawed, key) {
        (None, _) => true,
        (Some(flawed), Some(key)) => fields::same_key(flawed, key),
        (Some(_), None) => false,
    };
    match note.flaws().iter().find(|flaw| blocks(&flaw.key)) {
        Some(flaw) => Err(Error::new(Code::BrokenNote, flaw.message.clone())
            .at_line(note.line_at(flaw.offset))
            .with_hint(flaw.kind.fix())),
        None => Ok(()),
    }
}

/// The note with `key` holding `value`, or without it.
pub fn set_property(note: &Note, key: &str, value: Option<&Value>) -> Result<Note> {
    ensure_writable(note, Some(key))?;
    let key = fields::spelling(note.fields(), key).map_or(key, String::as_str);
    let mut wanted = note.fields().clone();
    match value {
        Some(value) => wanted.insert(key.to_owned(), value.clone()),
        None => wanted.shift_remove(key),
    };
    let holds = |edited: &Note| is_faithful(note, edited, &wanted);
    let edited = match (entry_of(note, key), value) {
        (Some(entry), Some(value)) => {
            (in_steps(note, key, value).filter(holds)).or_else(|| anew(note, entry, Some(value)))
        }
        (Some(entry), None) => anew(note, entry, None),
        (None, Some(value)) => Some(appended(note, key, value)),
        (None, None) => Some(Note::parse(note.text().to_owned())),
    };
    edited.filter(holds).ok_or_else(|| {
        Error::new(Code::BrokenNote, format!("`{key}` cannot be written without disturbing the rest"))
            .at_line(note.line_of(key))
            .with_hint("edit it by hand; YAML anchors and frontmatter past the limits cannot be patched")
    })
}

fn entry_of<'a>(note: &'a Note, key: &str) -> Option<&'a PropertySource> {
    note.entries().iter().find(|entry| entry.key == key)
}

fn is_faithful(before: &Note, after: &Note, wanted: &Fields) -> bool {
    let agrees = |note: &Note| match yaml::second_reading(&note.text()[..note.body_start()]) {
        Some(Value::Object(read)) => read == *note.fields(),
        _ => note.fields().is_empty(),
    };
    // A block scalar that ends the frontmatter loses its last line end in gray_matter.
    let ends_in_block = wanted.values().any(|value| value.to_string().contains("\\n\""));
    after.fields() == wanted
        && after.body() == before.body()
        && after.flaws().len() == before.flaws().len()
        && (agrees(after) || !agrees(before) || ends_in_block)
}

fn in_steps(note: &Note, key: &str, value: &Value) -> Option<Note> {
    let mut note = Note::parse(note.text().to_owned());
    for _ in 0..MAX_STEPS {
        let old = note.fields().get(key)?;
        if old == value {
            return Some(note);
        }
        let span = entry_of(&note, key)?.span.clone();
        let source = &note.text()[span.clone()];
        let layout = layout::read(source)?;
        let mended = Restyler { source, layout: &layout, newline: note.newline() }.step(old, value)?;
        note = Note::parse(spliced(note.text(), span, &mended));
    }
    None
}

/// Rewrites or removes a whole entry, keeping its comments.
fn anew(note: &Note, entry: &PropertySource, value: Option<&Value>) -> Option<Note> {
    let (source, newline) = (&note.text()[entry.span.clone()], note.newline());
    let comments = match layout::read(source) {
        Some(layout) => Restyler { source, layout: &layout, newline }.comments_in(0..source.len()),
        None if source.contains(" #") => return None,
        None => String::new(),
    };
    let lines = value.map(|value| yaml_writer::entry(&entry.key, value, indent_of(source), newline));
    let lines = lines.unwrap_or_default() + &comments;
    Some(Note::parse(spliced(note.text(), entry.span.clone(), &lines)))
}

fn appended(note: &Note, key: &str, value: &Value) -> Note {
    let (text, newline) = (note.text(), note.newline());
    let indent = note.entries().first().map_or(0, |entry| indent_of(&text[entry.span.clone()]));
    let entry = yaml_writer::entry(key, value, indent, newline);
    Note::parse(match note.yaml_span() {
        Some(span) => spliced(text, span.end..span.end, &entry),
        None => spliced(text, bom_len(text)..bom_len(text), &format!("---{newline}{entry}---{newline}")),
    })
}

//! Finds the mistakes in `palimpsest.md` that would silently switch off a secret setting or the policy.

use serde_json::Value;

use super::keys::{self, HIDING_LISTS};
use super::{Policy, SETTINGS_FILE};
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, normalised_key};
use crate::markdown::{Note, PropertySource, lines, link};
use crate::model::Vocabulary;

pub fn settings_error(line: usize, message: &str, hint: &str) -> Error {
    Error::new(Code::BadSettings, message).in_file(SETTINGS_FILE).at_line(line).with_hint(hint)
}

pub fn ensure_none(note: &Note) -> Result<()> {
    for entry in note.property_sources() {
        match keys::setting_named(&entry.key) {
            Some(setting) if HIDING_LISTS.contains(&setting) => {
                ensure_entries_are_read(note, entry, setting)?
            }
            Some(_) => {}
            None => ensure_not_misspelt(note, entry)?,
        }
    }
    ensure_no_setting_is_misplaced(note)
}

/// True if any line of the note, in its properties or not, sets a secret setting or the policy.
pub fn mentions_a_guard(note: &Note) -> bool {
    note.text().lines().any(|line| guard_on_line(line).is_some())
}

fn ensure_not_misspelt(note: &Note, entry: &PropertySource) -> Result<()> {
    // `secret: true` is about the settings note itself.
    let is_flag = note.fields().get(&entry.key).is_some_and(|value| fields::flag(value).is_some());
    match keys::guard_meant_by(&entry.key) {
        Some(setting) if !is_flag => Err(settings_error(
            note.line_at(entry.span.start),
            &format!("`{}` is not a setting", entry.key),
            &format!("did you mean `{setting}`? If not, take the property out"),
        )),
        _ => Ok(()),
    }
}

fn ensure_entries_are_read(note: &Note, entry: &PropertySource, setting: &str) -> Result<()> {
    let source = &note.text()[entry.value_start..entry.span.end];
    let refuse = |offset: usize, cause: &str, hint: &str| {
        let message = format!("an entry of `{}` would be lost: {cause}", entry.key);
        Err(settings_error(note.line_at(entry.value_start + offset), &message, hint))
    };
    let value = note.fields().get(&entry.key);
    let is_empty = value.is_none_or(Value::is_null);
    for (offset, line) in lines(source) {
        if has_entry_in_comment(line, setting, is_empty) {
            return refuse(offset, "YAML reads `#` as the start of a comment", "put the entry in quotes");
        }
    }
    for item in value.map(fields::list).unwrap_or_default() {
        match (item, fields::text(item)) {
            (Value::Object(map), _) => {
                let offset = map.keys().next().and_then(|key| source.find(key.as_str())).unwrap_or(0);
                return refuse(offset, "YAML reads `:` as the end of a key", "put the entry in quotes");
            }
            (Value::Array(_) | Value::String(_), text) if is_nested_list(item, text.as_deref(), source) => {
                let offset = source.rfind('[').unwrap_or(0);
                return refuse(offset, "YAML reads it as a list inside the list", "put the entry in quotes");
            }
            (_, Some(text)) => {
                if let Some(offset) = joined_line(source, &text) {
                    let hint = "start each entry with `- `, and indent them all alike";
                    return refuse(offset, "YAML does not read this line as an entry of its own", hint);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// An unquoted `[[link]]` is read as the link. With a comma in it, it may as well be a list of several.
fn is_nested_list(item: &Value, text: Option<&str>, source: &str) -> bool {
    let Some(text) = text else { return item.is_array() };
    !source.contains(['"', '\'']) && link::find(text).iter().any(|link| link.target.contains(','))
}

/// True for `- #spoiler` and `- ## The Truth`, and false for `- Plots  # since May` and `#- Plots`.
fn has_entry_in_comment(line: &str, setting: &str, is_list_empty: bool) -> bool {
    let Some(start) = comment_start(line) else { return false };
    let (before, comment) = (line[..start].trim(), line[start..].trim_start_matches('#').trim_end());
    let follows_whole_entry = before.ends_with([']', '"', '\'']);
    if follows_whole_entry || comment.is_empty() || comment.trim_start().starts_with('-') {
        return false;
    }
    before == "-" || !comment.starts_with(' ') || (is_list_empty && setting == "secret_headings")
}

/// The offset of the first `#` that begins a word and is outside quotes.
fn comment_start(line: &str) -> Option<usize> {
    let (mut open_quote, mut previous) = (None, ' ');
    for (offset, c) in line.char_indices() {
        let begins_word = previous.is_whitespace() || matches!(previous, '[' | ',');
        match (open_quote, c) {
            (Some(quote), _) if c == quote => open_quote = None,
            (None, '"' | '\'') if begins_word => open_quote = Some(c),
            (None, '#') if begins_word => return Some(offset),
            _ => {}
        }
        previous = c;
    }
    None
}

/// The offset of a line that YAML has joined to the entry above it, or that has no space after its dash.
fn joined_line(source: &str, text: &str) -> Option<usize> {
    let is_joined = |line: &str| {
        let part_of = |entry: &str| entry.trim() != line && !source.contains(entry.trim());
        let is_in_longer_entry = text.split(',').any(|entry| entry.ends_with(line) && part_of(entry));
        !line.is_empty() && (is_in_longer_entry || (line.starts_with('-') && line == text))
    };
    lines(source).skip(1).find(|(_, line)| is_joined(line.trim())).map(|(offset, _)| offset)
}

/// The secret setting or policy that a line sets, as YAML, TOML or an inline field would.
fn guard_on_line(line: &str) -> Option<&'static str> {
    let (key, value) = line.split_once([':', '='])?;
    let key = key.trim_start_matches([' ', '\t', '-', '"', '{', '\u{feff}']).trim_end_matches([' ', '"']);
    if key.starts_with(['#', '`', '>']) {
        return None;
    }
    let setting = keys::setting_near(key).filter(|setting| keys::is_guard(setting))?;
    // "Policy: no phones" and "Exclude: spiders" are prose.
    let is_meant = match setting {
        "policy" => Policy::require("policy", value.trim_matches([' ', ':', '"', '\r', '\n'])).is_ok(),
        "exclude" => key == normalised_key(key),
        _ => true,
    };
    is_meant.then_some(setting)
}

fn ensure_no_setting_is_misplaced(note: &Note) -> Result<()> {
    let entries = note.property_sources();
    for (offset, line) in lines(note.text()) {
        let starts_entry = entries.iter().any(|entry| entry.span.start == offset);
        // On the first line of a property, only a map such as `palimpsest: {exclude: Rules}` can hold a
        // misplaced setting.
        let line = if starts_entry { line.split_once('{').map_or("", |(_, map)| map) } else { line };
        let Some(setting) = guard_on_line(line) else { continue };
        let (cause, hint) = match offset.checked_sub(note.body_start()) {
            None if !starts_entry && line.starts_with(char::is_alphabetic) => {
                ("YAML needs a colon and a space after a key", "write it like `key: value`")
            }
            None => ("it is inside another property", "start its line with it, without indentation"),
            // A setting inside code is only an example, provided that the note has properties too.
            Some(in_body) if !entries.is_empty() && note.outline().in_code(in_body) => continue,
            Some(_) if entries.is_empty() => (
                "the note does not begin with `---`",
                "make `---` the first line, end the settings with another, and put any title below that",
            ),
            Some(_) => ("it is below the closing `---`", "move it up among the properties"),
        };
        let message = format!("`{setting}` is not read, because {cause}");
        return Err(settings_error(note.line_at(offset), &message, hint));
    }
    Ok(())
}

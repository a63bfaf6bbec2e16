//! Fills the placeholders of Obsidian, Templater and QuickAdd that need no code to be run.
//!
//! Each is first replaced by one private-use character, and by its value only once the template has been
//! parsed. So a name with a colon cannot break the YAML, and what was filled in can be told from a sample.

use chrono::TimeDelta;

use super::NewNote;
use super::dates::format_date;
use crate::markdown::link;
use crate::markdown::words::{name_key, words};
use crate::model::settings::last_part;

/// Stands for a placeholder that only a person or a script could fill.
pub const UNFILLED: char = '\u{F0000}';
/// Stands for the note's name. The characters after it stand for the other values.
pub const NAME: char = '\u{F0001}';
const DATE_FORMAT: &str = "YYYY-MM-DD";
const TIMESTAMP_FORMAT: &str = "YYYY-MM-DD HH:mm";

/// A template with a character in place of each placeholder, and without its scripts.
pub struct Filled {
    pub text: String,
    values: Vec<String>,
}

impl Filled {
    pub fn new(template: &str, new: &NewNote<'_>) -> Self {
        let mut filled = Self { text: String::new(), values: vec![new.name.to_owned()] };
        let template = template.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut rest = template.as_str();
        while let Some(start) = ["<%", "{{"].iter().filter_map(|opener| rest.find(opener)).min() {
            filled.text += &rest[..start];
            let is_templater = rest[start..].starts_with("<%");
            let inside = &rest[start + 2..];
            // An unclosed `<%` runs to the end of the template, and an unclosed `{{` to the end of its line.
            let unclosed =
                if is_templater { "" } else { &inside[inside.find('\n').unwrap_or(inside.len())..] };
            let (code, after) =
                inside.split_once(if is_templater { "%>" } else { "}}" }).unwrap_or(("?", unclosed));
            rest = after;
            if !is_templater {
                filled.push(in_braces(code.trim(), new));
            } else if filled.push_command(code, new)
                && (filled.text.is_empty() || filled.text.ends_with('\n'))
            {
                rest = rest.strip_prefix('\n').unwrap_or(rest);
            }
        }
        filled.text = format!("{}{rest}", filled.text).trim_start().to_owned();
        filled
    }

    /// Returns true if the command leaves nothing behind.
    fn push_command(&mut self, command: &str, new: &NewNote<'_>) -> bool {
        let command = command.trim_matches(['-', '_', '+']);
        let code = command.trim_start_matches('*').trim().trim_end_matches(';');
        // Authors write the fence like this, so that Obsidian does not read the template's own properties.
        if ["\"---\"", "'---'"].contains(&code.trim_start_matches("tR +=").trim()) {
            self.text += "---";
            return false;
        }
        if command.starts_with('*') || code.starts_with("tp.file.cursor") {
            return true;
        }
        self.push(in_templater(code, new));
        false
    }

    fn push(&mut self, value: Option<String>) {
        let Some(value) = value else { return self.text.push(UNFILLED) };
        let index = self.values.iter().position(|known| *known == value).unwrap_or(self.values.len());
        if index == self.values.len() {
            self.values.push(value);
        }
        self.text.push(char::from_u32(NAME as u32 + index as u32).unwrap_or(UNFILLED));
    }

    fn value_of(&self, character: char) -> Option<&str> {
        self.values.get((character as u32).checked_sub(NAME as u32)? as usize).map(String::as_str)
    }

    /// True if a placeholder in `text` was filled, and nothing in it is left to fill.
    pub fn is_complete(&self, text: &str) -> bool {
        text.chars().any(|character| self.value_of(character).is_some()) && !is_sample(text)
    }

    /// `text` with its values, each passed through `escape`.
    pub fn resolve(&self, text: &str, escape: impl Fn(&str) -> String) -> String {
        let resolved = text.chars().filter(|character| *character != UNFILLED);
        resolved.map(|character| self.value_of(character).map_or(character.to_string(), &escape)).collect()
    }
}

fn in_braces(code: &str, new: &NewNote<'_>) -> Option<String> {
    let (word, format) =
        code.split_once(':').map_or((code, None), |(word, format)| (word, Some(format.trim())));
    match word.trim().to_lowercase().as_str() {
        "title" | "name" | "value" if format.is_none_or(is_word_for_name) => Some(new.name.to_owned()),
        "date" => Some(format_date(new.now, format.unwrap_or(DATE_FORMAT))),
        "time" => Some(format_date(new.now, format.unwrap_or("HH:mm"))),
        _ => None,
    }
}

fn in_templater(code: &str, new: &NewNote<'_>) -> Option<String> {
    if code == "tp.file.title" || is_word_for_name(code) {
        return Some(new.name.to_owned());
    }
    let (function, arguments) = code.strip_suffix(')')?.split_once('(')?;
    let arguments = arguments.trim();
    let (format, rest) = match arguments.chars().next() {
        Some(quote @ ('"' | '\'')) => {
            arguments[1..].split_once(quote).map(|(format, rest)| (Some(format), rest))?
        }
        _ => (None, arguments),
    };
    let rest = rest.trim_matches([',', ' ']);
    let (days, usual_format) = match (function, rest) {
        ("tp.date.now", "") => (0, DATE_FORMAT),
        ("tp.date.now", offset) => (offset.parse().ok()?, DATE_FORMAT),
        ("tp.date.tomorrow", "") => (1, DATE_FORMAT),
        ("tp.date.yesterday", "") => (-1, DATE_FORMAT),
        ("tp.file.creation_date" | "tp.file.last_modified_date", "") => (0, TIMESTAMP_FORMAT),
        ("tp.file.folder", "true") => return Some(new.folder.to_owned()),
        ("tp.file.folder", "" | "false") => return Some(last_part(new.folder).to_owned()),
        _ => return None,
    };
    Some(format_date(new.now.checked_add_signed(TimeDelta::try_days(days)?)?, format.unwrap_or(usual_format)))
}

/// True for `title`, `Name` and `NPC Name`.
pub fn is_word_for_name(text: &str) -> bool {
    const NAMES: [&str; 9] = ["name", "title", "titel", "nom", "titre", "nombre", "nome", "имя", "название"];
    let is_plain = text.chars().all(|c| c.is_alphabetic() || c == ' ');
    is_plain
        && words(text).len() <= 2
        && NAMES.iter().any(|name| name_key(text).split(' ').any(|word| word == *name))
}

/// True for text that asks to be replaced: `[Occupation]`, `<region>`, `alive | dead`, `YYYY-MM-DD`, `…`.
pub fn is_sample(text: &str) -> bool {
    let text = link::strip_links_cow(text);
    let encloses =
        |open: char, close: char| text.find(open).is_some_and(|start| text[start..].contains(close));
    text.contains([UNFILLED, '|', '…'])
        || ["YYYY", "...", "___", "???", "TBD", "TODO", "XX"].iter().any(|sign| text.contains(sign))
        || [('[', ']'), ('<', '>'), ('{', '}')].into_iter().any(|(open, close)| encloses(open, close))
}

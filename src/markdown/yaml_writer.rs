//! Spells new values as YAML that reads well in a diff.

use serde_json::Value;

use super::yaml;

/// A value on one line. Inside brackets, more characters need quotes.
pub fn inline(value: &Value, in_brackets: bool) -> String {
    match value {
        Value::String(text) if is_plain(text, in_brackets) => text.clone(),
        Value::String(text) => double_quoted(text),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| inline(item, true)).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(map) => {
            let pairs: Vec<_> = map.iter().map(|(name, value)| pair(name, value)).collect();
            format!("{{{}}}", pairs.join(", "))
        }
        _ => value.to_string(),
    }
}

pub fn key(name: &str) -> String {
    inline(&name.into(), true)
}

/// One entry of a bracketed map.
pub fn pair(name: &str, value: &Value) -> String {
    format!("{}: {}", key(name), inline(value, true))
}

/// Whether a value reads better on lines of its own.
pub fn wants_lines(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(Value::is_object),
        Value::Object(map) => map.values().any(|value| value.is_object() || value.is_array()),
        _ => false,
    }
}

/// The lines under a key, for a value that [`wants_lines`].
pub fn block(value: &Value, indent: usize, newline: &str) -> String {
    let pad = " ".repeat(indent);
    match value {
        Value::Array(items) => {
            items.iter().map(|item| format!("{pad}- {}{newline}", inline(item, false))).collect()
        }
        Value::Object(map) => map.iter().map(|(name, value)| entry(name, value, indent, newline)).collect(),
        _ => format!("{pad}{}{newline}", inline(value, false)),
    }
}

/// A key and its value as whole lines.
pub fn entry(name: &str, value: &Value, indent: usize, newline: &str) -> String {
    let head = format!("{}{}:", " ".repeat(indent), key(name));
    if wants_lines(value) {
        format!("{head}{newline}{}", block(value, indent + 2, newline))
    } else if value.is_null() {
        format!("{head}{newline}")
    } else {
        format!("{head} {}{newline}", inline(value, false))
    }
}

/// A whole frontmatter block, for a note that does not exist yet.
pub fn frontmatter(fields: &crate::markdown::Fields) -> String {
    let entries: String = fields.iter().map(|(name, value)| entry(name, value, 0, "\n")).collect();
    format!("---\n{entries}---\n")
}

pub fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

pub fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            _ if needs_escape(c) => quoted.push_str(&format!("\\u{:04x}", u32::from(c))),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

fn is_plain(text: &str, in_brackets: bool) -> bool {
    // YAML 1.1 readers take these for booleans, and `14:30` or `0123` for numbers.
    let old_keyword = ["yes", "no", "on", "off", "y", "n"].iter().any(|w| text.eq_ignore_ascii_case(w));
    let old_number = text.chars().all(|c| c.is_ascii_digit() || ":_.,".contains(c));
    text.starts_with(char::is_alphanumeric)
        && !(old_keyword || old_number || text.contains(needs_escape))
        && !(in_brackets && text.contains([',', '[', ']', '{', '}', ':', '?']))
        && yaml::parse(text).is_ok_and(|read| read.as_str() == Some(text))
}

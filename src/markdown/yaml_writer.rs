//! Formats new values as YAML that reads well in a diff.

use serde_json::Value;

use super::{Fields, yaml};

/// Formats a value on one line. More strings need quotes if the value goes inside brackets.
pub fn inline(value: &Value, in_brackets: bool) -> String {
    match value {
        Value::String(text) if can_be_unquoted(text, in_brackets) => text.clone(),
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

/// Formats a key, in quotes if it needs them.
pub fn key(name: &str) -> String {
    inline(&name.into(), true)
}

/// Formats `key: value` for a bracketed map.
pub fn pair(name: &str, value: &Value) -> String {
    format!("{}: {}", key(name), inline(value, true))
}

/// True for a nested value, which reads better on several lines than in brackets.
pub fn prefers_block_style(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(Value::is_object),
        Value::Object(map) => map.values().any(|value| value.is_object() || value.is_array()),
        _ => false,
    }
}

/// Formats a value as the indented lines that go under its key.
pub fn block(value: &Value, indent: usize, newline: &str) -> String {
    let padding = " ".repeat(indent);
    match value {
        Value::Array(items) => {
            items.iter().map(|item| format!("{padding}- {}{newline}", inline(item, false))).collect()
        }
        Value::Object(map) => map.iter().map(|(name, value)| entry(name, value, indent, newline)).collect(),
        _ => format!("{padding}{}{newline}", inline(value, false)),
    }
}

/// Formats a key and its value as whole lines.
pub fn entry(name: &str, value: &Value, indent: usize, newline: &str) -> String {
    let key_and_colon = format!("{}{}:", " ".repeat(indent), key(name));
    if prefers_block_style(value) {
        format!("{key_and_colon}{newline}{}", block(value, indent + 2, newline))
    } else if value.is_null() {
        format!("{key_and_colon}{newline}")
    } else {
        format!("{key_and_colon} {}{newline}", inline(value, false))
    }
}

/// Formats a whole frontmatter block with its fences, for a new note.
pub fn frontmatter(fields: &Fields) -> String {
    let entries: String = fields.iter().map(|(name, value)| entry(name, value, 0, "\n")).collect();
    format!("---\n{entries}---\n")
}

/// True for a character that must be written as an escape, inside double quotes.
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

fn can_be_unquoted(text: &str, in_brackets: bool) -> bool {
    // YAML 1.1 readers take `yes` and `no` for booleans, and `14:30` or `0123` for numbers.
    let is_yaml_1_1_boolean =
        ["yes", "no", "on", "off", "y", "n"].iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_yaml_1_1_number = text.chars().all(|c| c.is_ascii_digit() || ":_.,".contains(c));
    text.starts_with(char::is_alphanumeric)
        && !(is_yaml_1_1_boolean || is_yaml_1_1_number || text.contains(needs_escape))
        && !(in_brackets && text.contains([',', '[', ']', '{', '}', ':', '?']))
        && yaml::parse(text).is_ok_and(|parsed| parsed.as_str() == Some(text))
}

//! Edits the text of a chat message, whose content is a string or a list of parts. All else in it stays.

use serde_json::{Value, json};

/// Where in a message's text something is added.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Start,
    End,
}

fn text_part(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn is_text(part: &Value) -> bool {
    part["type"] == "text" && part["text"].is_string()
}

/// The content if it is a string, or else the text of each part that has one.
pub fn texts_mut(message: &mut Value) -> Vec<&mut String> {
    let values = match message.get_mut("content") {
        Some(Value::Array(parts)) => {
            parts.iter_mut().filter(|part| is_text(part)).map(|part| &mut part["text"]).collect()
        }
        content => Vec::from_iter(content),
    };
    values
        .into_iter()
        .filter_map(|value| if let Value::String(text) = value { Some(text) } else { None })
        .collect()
}

/// True if the message holds nothing but white space.
pub fn is_blank(message: &Value) -> bool {
    let is_blank = |text: &Value| text.as_str().is_some_and(|text| text.trim().is_empty());
    match &message["content"] {
        Value::Array(parts) => parts.iter().all(|part| is_blank(&part["text"])),
        content => is_blank(content),
    }
}

/// Adds a paragraph, or a part if the content is a list. Content of any other shape is left for the provider
/// to refuse.
pub fn add(message: &mut Value, text: &str, side: Side) {
    match (&mut message["content"], side) {
        (Value::String(old), Side::Start) => old.insert_str(0, &format!("{text}\n\n")),
        (Value::String(old), Side::End) => *old += &format!("\n\n{text}"),
        (Value::Array(parts), Side::Start) => parts.insert(0, text_part(&format!("{text}\n\n"))),
        (Value::Array(parts), Side::End) => parts.push(text_part(&format!("\n\n{text}"))),
        (content @ Value::Null, _) => *content = text.into(),
        _ => {}
    }
}

/// Puts `text` in place of all the message's text. Pictures and other parts stay.
pub fn set_text(message: &mut Value, text: &str) {
    match message.get_mut("content") {
        Some(Value::Array(parts)) => {
            let first = parts.iter().position(is_text).unwrap_or(0);
            parts.retain(|part| !is_text(part));
            parts.insert(first, text_part(text));
        }
        Some(content) => *content = text.into(),
        None => {}
    }
}

/// Appends the content of `next` to `message`. Returns false, and changes nothing, if more than its content
/// would be lost.
pub fn join(message: &mut Value, next: &Value) -> bool {
    let Some(keys) = next.as_object() else { return false };
    if keys.iter().any(|(key, value)| key != "content" && message[key] != *value) {
        return false;
    }
    match (&message["content"], &next["content"]) {
        (Value::String(_) | Value::Array(_), Value::String(text)) => add(message, text, Side::End),
        (Value::String(text), Value::Array(parts)) => {
            message["content"] = [text_part(text)].into_iter().chain(parts.clone()).collect();
        }
        (Value::Array(first), Value::Array(parts)) => {
            message["content"] = [&first[..], parts].concat().into()
        }
        _ => return false,
    }
    true
}

//! The parts of an OpenAI chat message that matching looks at.

use std::borrow::Cow;

use serde_json::Value;

/// Stands for a message that has only a picture, a sound or a file.
const ATTACHMENT: &str = "[attachment]";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    System,
    User,
    Assistant,
    /// A tool's result, or something unknown
    Other,
}

pub struct Content<'a> {
    pub role: Role,
    pub name: Option<&'a str>,
    pub text: Cow<'a, str>,
}

impl<'a> Content<'a> {
    pub fn of(message: &'a Value) -> Self {
        let mut content = Self { role: Role::Other, name: None, text: Cow::Borrowed("") };
        // Walking two or three keys is quicker than hashing them.
        for (key, value) in message.as_object().into_iter().flatten() {
            match (key.as_str(), value) {
                ("role", Value::String(role)) => {
                    content.role = match role.as_str() {
                        "system" | "developer" => Role::System,
                        "user" => Role::User,
                        "assistant" => Role::Assistant,
                        _ => Role::Other,
                    }
                }
                ("name", Value::String(name)) => content.name = Some(name),
                ("content", Value::String(text)) => content.text = Cow::Borrowed(text),
                ("content", Value::Array(parts)) => content.text = text_of_parts(parts),
                _ => {}
            }
        }
        content
    }

    pub fn is_story(&self) -> bool {
        matches!(self.role, Role::User | Role::Assistant)
            && !self.name.is_some_and(|name| name.starts_with("example_"))
    }
}

fn text_of_parts(parts: &[Value]) -> Cow<'_, str> {
    let is_attachment =
        |part: &Value| matches!(part["type"].as_str(), Some("image_url" | "input_audio" | "file"));
    let texts: Vec<&str> = parts
        .iter()
        .filter_map(|part| part["text"].as_str())
        .filter(|text| !text.trim().is_empty())
        .collect();
    match texts[..] {
        [] if parts.iter().any(is_attachment) => Cow::Borrowed(ATTACHMENT),
        [text] => Cow::Borrowed(text),
        _ => Cow::Owned(texts.join("\n\n")),
    }
}

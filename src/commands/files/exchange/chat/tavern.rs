//! Reads a SillyTavern chat: a line of JSON about the chat, and then one for each message.
//!
//! Old group chats lack the first line. Every message names its speaker, so a group needs nothing more.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Chat, too_large};
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Lookup};

const MAX_LINE_BYTES: usize = 4 << 20;
const THINKING_TAGS: [&str; 4] = ["think", "thinking", "thought", "reasoning"];
/// The names under which the program itself speaks.
const PROGRAM_NAMES: [&str; 2] = ["System", "SillyTavern System"];
/// What `mes` holds while a new swipe is being written.
const UNWRITTEN: &str = "...";

/// The keys that tell a chat's first line from a lorebook or a card.
#[derive(Deserialize)]
struct FirstLine {
    chat_metadata: Option<IgnoredAny>,
    user_name: Option<IgnoredAny>,
    mes: Option<IgnoredAny>,
}

pub fn is_chat(text: &str) -> bool {
    let first = text.trim_start().lines().next().unwrap_or_default();
    first.starts_with('{')
        && serde_json::from_str::<FirstLine>(first)
            .is_ok_and(|line| line.chat_metadata.is_some() || line.user_name.is_some() || line.mes.is_some())
}

pub fn read(text: &str) -> Result<Chat> {
    let mut chat = Chat::default();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        add_line(&mut chat, line).map_err(|error| error.during(format_args!("line {number} of the chat")))?;
    }
    Ok(chat)
}

fn add_line(chat: &mut Chat, line: &str) -> Result<()> {
    if line.len() > MAX_LINE_BYTES {
        return Err(too_large("it is past the limit of 4 MiB"));
    }
    let invalid = |message: String| {
        Error::new(Code::InvalidValue, message)
            .with_hint("mend or delete that line, or export the chat again")
    };
    let entry: Value = serde_json::from_str(line.trim_start_matches('\u{feff}'))
        .map_err(|cause| invalid(format!("it is not JSON from column {} on", cause.column())))?;
    if entry.raw("mes").is_none() {
        let is_header = ["chat_metadata", "user_name"].into_iter().any(|key| entry.raw(key).is_some());
        return if is_header {
            Ok(())
        } else {
            Err(invalid("it has no `mes`, so it is no message".to_owned()))
        };
    }
    let text = chosen_text(&entry).ok_or_else(|| invalid("its `mes` is not text".to_owned()))?;
    if is_notice(&entry) {
        chat.notices += 1;
        return Ok(());
    }
    // People hide old messages to save their model's context. Those have still been played.
    chat.hidden += usize::from(entry.flag("is_system"));
    let name = entry.text("name").unwrap_or_default();
    let speaker = if PROGRAM_NAMES.contains(&name.as_str()) { "Narrator" } else { &name };
    chat.start_message(speaker, &entry.text("send_date").unwrap_or_default())?;
    if let Some(message) = chat.messages.last_mut() {
        message.is_player = entry.flag("is_user");
    }
    let story = if entry.flag("is_user") { text.to_owned() } else { without_thinking(text) };
    chat.add_text('\n', story.trim())
}

/// `mes` is what the chat shows: the chosen swipe, with any edit that `swipes` may lack.
fn chosen_text(entry: &Value) -> Option<&str> {
    let shown = if entry["mes"].is_null() { "" } else { text_of(&entry["mes"])? };
    if !shown.trim().is_empty() && shown != UNWRITTEN {
        return Some(shown);
    }
    let index = entry.int("swipe_id").and_then(|index| usize::try_from(index).ok());
    Some(index.and_then(|index| text_of(&entry["swipes"][index])).unwrap_or(shown))
}

/// Chub's exports wrap a text in an object.
fn text_of(value: &Value) -> Option<&str> {
    value.as_str().or_else(|| value["message"].as_str())
}

/// True for help, a `/comment`, a tool's result or a picture's prompt. What `/sys` writes is narration.
fn is_notice(entry: &Value) -> bool {
    let extra = &entry["extra"];
    if !entry.flag("is_system") || entry.flag("is_user") {
        return false;
    }
    if let Some(kind) = extra.text("type") {
        return kind != "narrator";
    }
    ["tool_invocations", "generationType"].into_iter().any(|key| extra.value(key).is_some())
        || extra.flag("isSmallSys")
        || PROGRAM_NAMES.contains(&fields::display(&entry["name"]).as_str())
}

/// A model's thinking comes before its reply. A chat template may have sent the opening tag, and a reply
/// that was cut off lacks the closing one.
fn without_thinking(text: &str) -> String {
    let mut story = text.to_owned();
    for tag in THINKING_TAGS {
        let (opening, closing) = (format!("<{tag}>"), format!("</{tag}>"));
        let lower = story.to_ascii_lowercase();
        let mut kept = String::new();
        let mut start = 0;
        for (end, _) in lower.match_indices(&closing) {
            kept += &story[start..start + lower[start..end].find(&opening).unwrap_or(0)];
            start = end + closing.len();
        }
        if !lower[start..].trim_start().starts_with(&opening) {
            kept += &story[start..];
        }
        story = kept;
    }
    story
}

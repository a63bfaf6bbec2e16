//! Puts a brief into a request's messages, and takes the command exchanges out.
//!
//! No message is added and no role is changed. The client has shaped its messages for its provider, which may
//! need the roles to take turns or a prefill to stay last. Some providers also move every system message to the
//! top, where one that changes would spoil their cache.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::brief::ChatBrief;
use super::content::{self, Side};
use super::matching::Interpretation;

/// Marks the place for the whole brief.
static MARKER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i)\{\{ *palimpsest *\}\}").expect("the pattern is valid"));
/// The brief's changing part goes in the player's last message, unless more messages than this follow it, as
/// when a group talks on by itself.
const MAX_DEPTH: usize = 8;

/// A message, and whether it is a part of the chat as opposed to the prompt around it.
struct Entry {
    message: Value,
    is_history: bool,
}

impl Entry {
    fn role(&self) -> &str {
        self.message["role"].as_str().unwrap_or_default()
    }

    fn is_system(&self) -> bool {
        matches!(self.role(), "system" | "developer")
    }

    fn is_user(&self) -> bool {
        self.role() == "user"
    }
}

/// Returns the messages to forward. Without a brief, the marker is only removed.
pub fn place(messages: &[Value], request: &Interpretation, brief: Option<&ChatBrief>) -> Vec<Value> {
    let mut entries = without_commands(messages, request);
    let whole = brief.map(|brief| format!("{}\n\n{}", brief.stable, brief.changing));
    if !fill_markers(&mut entries, request, whole.unwrap_or_default())
        && let Some(brief) = brief
    {
        // Both parts may go in one message, and the stable one must come out ahead.
        if let Some(first) = entries.first_mut().filter(|first| first.is_system()) {
            content::add(&mut first.message, &brief.stable, Side::End);
            add_changing(&mut entries, &brief.changing, &request.latest);
        } else {
            add_changing(&mut entries, &brief.changing, &request.latest);
            if let Some(first) = entries.iter_mut().find(|entry| entry.is_user() || entry.is_system()) {
                content::add(&mut first.message, &brief.stable, Side::Start);
            }
        }
    }
    entries.into_iter().map(|entry| entry.message).collect()
}

fn without_commands(messages: &[Value], request: &Interpretation) -> Vec<Entry> {
    let roles_alternate = messages.windows(2).all(|pair| pair[0]["role"] != pair[1]["role"]);
    let mut entries: Vec<Entry> = Vec::with_capacity(messages.len());
    for (index, message) in messages.iter().enumerate() {
        if request.strip.binary_search(&index).is_ok() {
            continue;
        }
        let mut message = message.clone();
        if let Some((_, text)) = request.rewrite.iter().find(|(rewritten, _)| *rewritten == index) {
            content::set_text(&mut message, text);
        }
        // If the roles alternated, they must still alternate after a message is removed.
        if roles_alternate
            && let Some(previous) = entries.last_mut()
            && previous.message["role"] == message["role"]
            && content::join(&mut previous.message, &message)
        {
            previous.is_history |= request.history.contains(&index);
            continue;
        }
        let is_history = request.history.is_empty() || request.history.contains(&index);
        entries.push(Entry { message, is_history });
    }
    entries
}

/// Puts `brief` in place of the prompt's first marker, and removes the others. Returns false if there is none.
///
/// A marker that a player or a model wrote is left as text.
fn fill_markers(entries: &mut Vec<Entry>, request: &Interpretation, brief: String) -> bool {
    let last_user = entries.iter().rposition(|entry| entry.is_user() && entry.is_history);
    let mut unplaced = Some(brief);
    let mut emptied = Vec::new();
    for (index, entry) in entries.iter_mut().enumerate() {
        let is_prompt = entry.is_system() || (entry.is_user() && !entry.is_history);
        if !is_prompt && Some(index) != last_user {
            continue;
        }
        let mut has_marker = false;
        for text in content::texts_mut(&mut entry.message) {
            // Instructions may have been joined to the player's message, after the player's words.
            let start =
                if is_prompt { Some(0) } else { find_words(text, &request.latest).map(|words| words.end) };
            let Some(start) = start.filter(|&start| MARKER.is_match(&text[start..])) else { continue };
            let filled =
                MARKER.replace_all(&text[start..], |_: &regex::Captures| unplaced.take().unwrap_or_default());
            *text = format!("{}{filled}", &text[..start]);
            has_marker = true;
        }
        // Some providers refuse an empty message.
        if has_marker && entry.is_system() && content::is_blank(&entry.message) {
            emptied.push(index);
        }
    }
    for index in emptied.into_iter().rev() {
        entries.remove(index);
    }
    unplaced.is_none()
}

/// Adds the brief's changing part to the start of the player's last message, so that what the model is to
/// answer still comes last.
fn add_changing(entries: &mut [Entry], changing: &str, latest: &str) {
    let user = entries.iter().rposition(|entry| entry.is_user() && entry.is_history);
    let near_user = user.filter(|user| entries.len() - user <= MAX_DEPTH + 1);
    let last_instruction = entries.iter().rposition(|entry| entry.is_user() || entry.is_system());
    let Some(index) = near_user.or(last_instruction) else { return };
    let is_whole_prompt = index == 0 && entries[0].is_user();
    let side = if index == 0 && !is_whole_prompt { Side::End } else { Side::Start };
    let message = &mut entries[index].message;
    if is_whole_prompt {
        for text in content::texts_mut(message).into_iter().rev() {
            if let Some(words) = find_words(text, latest) {
                let paragraph = text[..words.start].rfind("\n\n").map_or(0, |at| at + 2);
                return text.insert_str(paragraph, &format!("{changing}\n\n"));
            }
        }
    }
    content::add(message, changing, side);
}

/// Where the player's latest words are in a message that may hold more.
fn find_words(text: &str, latest: &str) -> Option<Range<usize>> {
    if latest.is_empty() || latest.len() > text.len() {
        return None;
    }
    let start = text.rfind(latest)?;
    Some(start..start + latest.len())
}

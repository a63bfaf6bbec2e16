//! The fixed texts by which clients mark a history, name a speaker, or ask for something other than play.

use super::text;

const HISTORY_MARKER: &str = "[Start a new ";
pub const IMPERSONATION: &str = "[Write your next reply from the point of view of ";
const GROUP_MEMBERS: &str = "Group members: ";
const TASK_VERBS: [&str; 10] = [
    "generate",
    "summarize",
    "summarise",
    "suggest",
    "create",
    "write",
    "give",
    "provide",
    "based on",
    "sum up",
];
const TASK_RESULTS: [&str; 7] = ["title", "summar", "sum up", "tags", "follow-up", "search quer", "name for"];
const TASK_SUBJECTS: [&str; 6] = ["conversation", "chat", "discussion", "story so far", "messages", "above"];
/// A request for a title or a summary says so within this many characters.
const TASK_OPENING_CHARS: usize = 240;

/// Something that SillyTavern tells the model after the history.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nudge<'a> {
    Continue,
    Speaker(&'a str),
    /// An impersonation or a summary
    Task,
    /// What strict post-processing puts before the greeting
    Placeholder,
}

pub fn nudge(paragraph: &str) -> Option<Nudge<'_>> {
    if let Some(rest) = paragraph.strip_prefix("[Write the next reply only as ") {
        return rest.split_once(".]").map(|(name, _)| Nudge::Speaker(name));
    }
    [
        ("[Continue your last message", Nudge::Continue),
        ("[Continue the following message", Nudge::Continue),
        (IMPERSONATION, Nudge::Task),
        ("Ignore previous instructions. Summarize", Nudge::Task),
        ("[Start a new chat]", Nudge::Placeholder),
    ]
    .into_iter()
    .find_map(|(opening, nudge)| paragraph.starts_with(opening).then_some(nudge))
}

/// The line that marks the start of the history, and where it is in `text`.
pub fn history_marker(text: &str) -> Option<(usize, &str)> {
    let (at, _) =
        text.match_indices(HISTORY_MARKER).find(|&(at, _)| at == 0 || text[..at].ends_with('\n'))?;
    Some((at, text[at..].lines().next()?))
}

pub fn group_members(marker: &str) -> impl Iterator<Item = &str> {
    let list = marker.split_once(GROUP_MEMBERS).map(|(_, list)| list.trim_end().trim_end_matches(']'));
    list.into_iter().flat_map(|list| list.split(", "))
}

/// The character and the player, as SillyTavern's own main prompt names them.
pub fn names_in_main_prompt(prompt: &str) -> Option<(&str, &str)> {
    let (character, rest) = prompt
        .lines()
        .next()?
        .strip_prefix("Write ")?
        .split_once("'s next reply in a fictional chat between ")?;
    let player = rest.strip_prefix(character).and_then(|rest| rest.strip_prefix(" and "));
    let player = player.or_else(|| rest.rsplit_once(" and ").map(|(_, player)| player))?;
    Some((character, player.trim_end().strip_suffix('.').filter(|name| name.len() < 60)?))
}

/// True if a message asks for a title, tags or a summary of the chat itself.
///
/// A player's message that is mistaken for such a task loses only its brief: the next request shows the turn.
pub fn is_task(message: &str) -> bool {
    // Open WebUI wraps the player's own message in a task too, when it adds context from files.
    if (message.starts_with("### Task:") && !message.contains("<context>"))
        || message.contains("<chat_history>")
    {
        return true;
    }
    let first = text::paragraphs(message).first().map_or("", |range| &message[range.clone()]);
    let opening = first.chars().take(TASK_OPENING_CHARS).collect::<String>().to_lowercase();
    let order = opening.strip_prefix("please ").unwrap_or(&opening);
    TASK_VERBS.iter().any(|verb| order.starts_with(verb))
        && TASK_RESULTS.iter().any(|result| order.contains(result))
        && TASK_SUBJECTS.iter().any(|subject| order.contains(subject))
}

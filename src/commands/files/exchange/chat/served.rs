//! Finds the messages of a chat that went through `serve`: its recorded turns, and its commands.

use super::Message;
use super::known::letters_of;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::model::chat_command::is_known_command;
use crate::model::session::sections::TRANSCRIPT;

/// In a transcript, this comes before the player's name in each turn that was played through Palimpsest.
pub const TURN_START: &str = "\n\n> **";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Elsewhere,
    /// The message is in a transcript already, as part of a turn that was played through Palimpsest.
    Recorded,
    /// A `!command`, or its answer
    Command,
}

/// The origin of each message. A recorded turn accounts for one exchange, however often the chat repeats it.
pub fn origins(view: &View<'_>, messages: &[Message]) -> Vec<Origin> {
    let mut turns = recorded_turns(view);
    let mut origins = Vec::with_capacity(messages.len());
    for exchange in messages.chunk_by(|last, next| last.is_player || !next.is_player) {
        let (player_messages, replies) =
            exchange.split_at(exchange.iter().take_while(|message| message.is_player).count());
        let end = origins.len() + exchange.len();
        if player_messages.last().is_some_and(|last| is_known_command(&last.text)) {
            // In a group chat, each character repeats the command's answer once.
            let is_first = |&index: &usize| {
                replies[..index].iter().all(|message| message.speaker != replies[index].speaker)
            };
            let answers = (0..replies.len()).take_while(is_first).count();
            origins.resize(origins.len() + player_messages.len() - 1, Origin::Elsewhere);
            origins.resize(origins.len() + 1 + answers, Origin::Command);
        } else if !player_messages.is_empty() && !turns.is_empty() {
            let count = take_turn(&mut turns, player_messages, replies);
            origins.resize(origins.len() + count, Origin::Recorded);
        }
        origins.resize(end, Origin::Elsewhere);
    }
    origins
}

/// Removes the recorded turn that matches these messages, and returns how many of the messages it covers.
fn take_turn(turns: &mut Vec<String>, player_messages: &[Message], replies: &[Message]) -> usize {
    let player_letters: String = player_messages.iter().map(|message| letters_of(&message.text)).collect();
    let replies: Vec<_> =
        replies.iter().map(|message| (letters_of(&message.speaker), letters_of(&message.text))).collect();
    let count_in = |turn: &str| {
        let Some(mut rest) = turn.strip_prefix(player_letters.as_str()) else { return 0 };
        let mut count = 0;
        for (speaker, text) in replies.iter().take_while(|(_, text)| !text.is_empty()) {
            // A transcript names a reply's speaker only in a group chat.
            let named = rest.strip_prefix(speaker.as_str()).and_then(|rest| rest.strip_prefix(text.as_str()));
            let Some(after) = named.or(rest.strip_prefix(text.as_str())) else { break };
            (rest, count) = (after, count + 1);
        }
        count
    };
    let counts = turns.iter().map(|turn| count_in(turn));
    let Some((index, count)) = counts.enumerate().find(|(_, count)| *count > 0) else { return 0 };
    turns.remove(index);
    player_messages.len() + count
}

/// For each turn played through Palimpsest, the letters of the player's message followed by those of its
/// replies.
fn recorded_turns(view: &View<'_>) -> Vec<String> {
    let mut turns = Vec::new();
    let paths = view.sessions().played().into_iter().flat_map(|session| session.notes);
    for transcript in paths.filter_map(|path| view.record(&path)).filter_map(|note| transcript_of(&note)) {
        let words = transcript.split(TURN_START).skip(1).filter_map(|turn| turn.split_once(":**"));
        turns.extend(words.map(|(_name, words)| letters_of(words)));
    }
    turns
}

/// A note's transcript, in which every paragraph follows a blank line. Returns `None` if it is empty.
pub fn transcript_of(note: &Record) -> Option<String> {
    let text = note.section(&[TRANSCRIPT])?.trim().replace('\r', "");
    (!text.is_empty()).then(|| format!("\n\n{text}"))
}

//! What the brief and the forwarded request need to know about a request's messages.

use super::branch::State;
use super::fused;
use super::interpretation::{Interpretation, Line};
use super::request::{Action, Message, Request};
use super::revision::Revision;

const RECENT_MESSAGES: usize = 8;

/// Fills in an interpretation's names, the player's words, and the indexes of the history and the commands.
pub fn describe(request: &Request, revision: &Revision) -> Interpretation {
    let in_line = revision.line.iter().filter_map(|placed| Some((placed.message?, placed.entry.state)));
    let shown: Vec<(&Message, State)> = revision.before.iter().copied().chain(in_line).collect();
    let is_story = |state: State| !state.is_command() && state != State::Answer;
    let commands: Vec<&Message> =
        shown.iter().filter(|(_, state)| !is_story(*state)).map(|(message, _)| *message).collect();
    let (strip, rewrite) = fused::remove(request, &commands);

    let story = || shown.iter().rev().filter(|(_, state)| is_story(*state)).map(|(message, _)| *message);
    let mut recent: Vec<Line> = story()
        .take(RECENT_MESSAGES)
        .map(|message| Line { is_player: message.is_player, text: message.text.to_owned() })
        .collect();
    recent.reverse();
    let is_same_turn = request.names.is_group || request.action == Action::Continue;
    let from_latest = story().skip_while(|message| is_same_turn && !message.is_player);
    let mut latest: Vec<&str> =
        from_latest.take_while(|message| message.is_player).map(|message| message.text).collect();
    latest.reverse();

    let character = request.names.character.map(str::to_owned);
    Interpretation {
        speaker: character.clone().filter(|_| request.names.is_group),
        character,
        is_impersonation: request.is_impersonation,
        player: request.names.player.map(str::to_owned),
        latest: latest.join("\n\n"),
        recent,
        history: shown
            .first()
            .zip(shown.last())
            .map_or(0..0, |(first, last)| first.0.index..last.0.index + 1),
        strip,
        rewrite,
        doubt: revision.doubt,
        ..Interpretation::default()
    }
}

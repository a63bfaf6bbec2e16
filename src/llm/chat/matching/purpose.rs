//! Tells play from commands, and from requests that are not play.

use super::branch::{Branch, State};
use super::content::Role;
use super::fit::Fit;
use super::interpretation::{Doubt, Kind};
use super::notes::Notes;
use super::request::{self, Action, Request};
use super::revision::{Placed, Revision};
use super::wording::{self, Nudge};
use crate::llm::chat::commands::is_command;

/// True if the request's own words show that it is not play.
pub fn is_task(request: &Request, is_stream: bool, notes: &Notes) -> bool {
    let Some(last) = request.contents.last() else { return true };
    let messages = notes.filter(request, None);
    let ends_in_reply = !messages.is_empty() && request::answered(&messages) == messages.len();
    match request.action {
        Action::Task => true,
        Action::Retry | Action::Continue => false,
        // SillyTavern never streams its background requests, such as one for a summary.
        _ if request.has_marker && is_stream => false,
        _ if last.role == Role::User => {
            messages.last().is_some_and(|last| last.is_player && wording::is_task(last.text))
        }
        _ if !ends_in_reply || !ends_in_new_instruction(request, notes) => false,
        action => wording::is_task(&last.text) || (!is_stream && action == Action::Unstated),
    }
}

/// True if a request that could be play is more likely a background request of the client's, because it is
/// not streamed and this chat's turns are.
///
/// If the player has only turned streaming off, the next request shows a turn that was not seen, and is play.
pub fn is_aside(request: &Request, is_stream: bool, notes: &Notes, fit: &Fit, branch: &Branch) -> bool {
    let has_other_prompt = !branch.is_group && branch.header != request.header;
    let is_suspect = request.is_fused
        || (request.has_marker && ends_in_new_instruction(request, notes))
        || (has_other_prompt && fit.takes_back);
    let has_command = fit.revision.line.last().is_some_and(|last| last.entry.state == State::Command);
    !is_stream
        && branch.is_streamed
        && request.action == Action::Unstated
        && fit.unexplained == 0
        && is_suspect
        && !has_command
}

fn ends_in_new_instruction(request: &Request, notes: &Notes) -> bool {
    request.contents.last().is_some_and(|last| {
        let nudge = last.text.lines().last().and_then(wording::nudge);
        last.role == Role::System
            && !matches!(nudge, Some(Nudge::Speaker(_)))
            && !notes.knows_ending(&last.text)
    })
}

/// Decides whether the end of the line is a command to run, and corrects the state of what only reads as one.
///
/// `branch` is as it was before the request. `is_echo` returns true for text that a model wrote for the
/// player.
pub fn kind(
    request: &Request,
    revision: &mut Revision,
    branch: &Branch,
    mut is_echo: impl FnMut(&str) -> bool,
) -> Kind {
    let answered =
        revision.line.iter().rposition(|placed| !placed.entry.state.is_player()).map_or(0, |last| last + 1);
    let (earlier, latest) = revision.line.split_at_mut(answered);
    if latest.is_empty() {
        return repeat_after_answers(request, earlier).unwrap_or(Kind::Play);
    }
    let replies = if branch.pending.is_answer { &[][..] } else { &branch.pending.candidates };
    let new_count = latest.iter().filter(|placed| placed.is_new).count();
    // A note that turns up during a swipe stands where the reply was.
    let is_in_place_of_reply =
        !replies.is_empty() && latest.len() > new_count && !latest[0].entry.state.is_command();
    let is_sure = new_count == 1 && !is_in_place_of_reply && !revision.ends_in_note;
    let count = latest.len();
    for (position, placed) in latest.iter_mut().enumerate().filter(|(_, placed)| placed.is_new) {
        let Some(text) = placed.message.map(|message| message.text).filter(|text| is_command(text)) else {
            continue;
        };
        let is_in_reply =
            request.is_single_message() && replies.iter().any(|reply| reply.text().contains(text));
        if is_in_reply || is_echo(text) {
            placed.entry.state = State::Said;
        } else if !is_sure || position + 1 < count {
            placed.entry.state = State::Unsure;
            revision.doubt = Some(Doubt::CommandOrNote);
        }
    }
    match &latest[count - 1] {
        last if last.entry.state == State::Command => Kind::Command {
            text: last.text().unwrap_or_default().to_owned(),
            is_repeat: !last.is_new && (request.action != Action::Send || request.names.is_group),
        },
        _ => Kind::Play,
    }
}

/// A group's next speaker is asked to answer the same command, and so is whoever continues an answer.
fn repeat_after_answers(request: &Request, line: &[Placed]) -> Option<Kind> {
    let command = line.iter().rposition(|placed| placed.entry.state != State::Answer)?;
    let answers = &line[command + 1..];
    let is_speaker =
        |placed: &Placed| placed.message.is_some_and(|message| message.speaker == request.names.character);
    let is_next_speaker = request.names.is_group && !answers.iter().any(is_speaker);
    if line[command].entry.state != State::Command || !(is_next_speaker || request.action == Action::Continue)
    {
        return None;
    }
    Some(Kind::Command { text: line[command].text()?.to_owned(), is_repeat: true })
}

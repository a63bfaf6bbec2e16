//! Finds the chat for a request whose history has no reply that was played through this server.

use super::branch::{Branch, State};
use super::interpretation::Doubt;
use super::notes::Notes;
use super::request::{self, Action, Request};
use super::revision::{Reviser, Revision};

/// Returns the index of the branch, or `None` for a new chat, and what the branch then holds.
pub fn place<'r>(
    request: &'r Request<'r>,
    branches: &mut [Branch],
    notes: &Notes,
) -> (Option<usize>, Revision<'r>) {
    let messages = notes.filter(request, None);
    let answered = request::answered(&messages);
    let reviser =
        |branch| Reviser { request, messages: &messages, branch, notes, revision: Revision::default() };
    let matches_from =
        |entry: usize| (0..messages.len()).map(|message| (message, entry + message)).collect::<Vec<_>>();
    // Each member of a group has a prompt of their own.
    let has_same_card = |branch: &Branch| {
        branch.is_group == request.names.is_group && (branch.is_group || branch.header == request.header)
    };
    let latest = (0..branches.len())
        .filter(|&index| branches[index].stands && has_same_card(&branches[index]))
        .max_by_key(|&index| branches[index].last_request)
        .filter(|_| !messages.is_empty());

    if let Some(index) = latest {
        let branch = &mut branches[index];
        if branch.holds(0, &messages) && is_retry(request, branch, messages.len()) && !request.is_trimmed {
            return (Some(index), reviser(&branches[index]).revise(&matches_from(0)));
        }
        // A new chat with this card would start with its greeting.
        let has_greeting = branch.entries.first().is_some_and(|first| !first.state.is_player());
        if answered == 0 && (request.is_trimmed || (request.has_marker && has_greeting)) {
            let from = branch.entries.len().saturating_sub(messages.len()).max(branch.answered());
            if branch.holds(from, &messages)
                && (request.action != Action::Send || branch.pending.candidates.is_empty())
            {
                return (Some(index), reviser(&branches[index]).revise(&matches_from(from)));
            }
            if request.action == Action::Retry {
                branch.entries.truncate(branch.answered());
            } else {
                branch.assume_last_reply();
            }
            return (
                Some(index),
                Revision { doubt: Some(Doubt::NoHistory), ..reviser(&branches[index]).append() },
            );
        }
    }

    let mut revision = as_new_chat(request, notes);
    let has_turns = revision
        .line
        .iter()
        .skip_while(|placed| placed.entry.state != State::Said)
        .any(|placed| placed.entry.state == State::Earlier);
    let may_go_back = |branch: &Branch| {
        (answered > 0 || has_same_card(branch))
            && branch.stands
            && branch.holds(0, &messages[..answered])
            && !branch.recorded().is_empty()
    };
    revision.doubt = if request.is_single_message() && messages.is_empty() {
        Some(Doubt::SingleMessage)
    } else if has_turns && !branches.iter().any(|branch| branch.holds(0, &messages[..answered])) {
        Some(Doubt::UnknownHistory)
    } else if !messages.is_empty() && branches.iter().any(may_go_back) {
        Some(Doubt::NewChatOrFirstTurn)
    } else {
        None
    };
    (None, revision)
}

/// The request's messages, as a chat of which nothing is known.
pub fn as_new_chat<'r>(request: &'r Request<'r>, notes: &Notes) -> Revision<'r> {
    let (messages, branch) = (&notes.filter(request, None), &Branch::default());
    Reviser { request, messages, branch, notes, revision: Revision::default() }.append()
}

/// True if a request for the first `length` entries of `branch` is another try, rather than a new chat that
/// starts the same way.
fn is_retry(request: &Request, branch: &Branch, length: usize) -> bool {
    let later = &branch.entries[length..];
    let is_first_round = !later.iter().any(|entry| entry.state.is_player());
    match request.action {
        Action::Retry => true,
        Action::Send => false,
        _ => is_first_round && (branch.is_group || (branch.pending.is_answer && later.is_empty())),
    }
}

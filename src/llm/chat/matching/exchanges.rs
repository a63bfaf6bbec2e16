//! Groups a branch's messages into exchanges, and compares them with those that the campaign holds.

use std::ops::Range;

use super::branch::{Branch, State};
use super::interpretation::{Changes, Exchange, ExchangeId};
use super::revision::Placed;

/// An exchange in a line: the player's messages are among `entries`, and the reply is the last of them.
struct Span {
    entries: Range<usize>,
    fingerprint: u64,
}

fn spans(line: &[Placed]) -> Vec<Span> {
    let mix =
        |fingerprint: u64, next: u64| (fingerprint.rotate_left(5) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (mut start, mut fingerprint) = (0, 0);
    let mut found = Vec::with_capacity(line.len() / 2);
    for (index, Placed { entry, .. }) in line.iter().enumerate() {
        match entry.state {
            State::Said => fingerprint = mix(fingerprint, entry.loose_fingerprint),
            State::Waiting | State::Recorded(..) => {
                found.push(Span {
                    entries: start..index + 1,
                    fingerprint: mix(fingerprint, entry.loose_fingerprint),
                });
                (start, fingerprint) = (index + 1, 0);
            }
            State::Earlier | State::Dropped => (start, fingerprint) = (index + 1, 0),
            State::Command | State::Unsure | State::Answer | State::Unproven => {}
        }
    }
    found
}

fn count_standing(spans: &[Span], recorded: &[(ExchangeId, u64)]) -> usize {
    spans.iter().zip(recorded).take_while(|(span, (_, fingerprint))| span.fingerprint == *fingerprint).count()
}

/// True if `line` does not begin with all that is `recorded`.
pub fn takes_back(line: &[Placed], recorded: &[(ExchangeId, u64)]) -> bool {
    count_standing(&spans(line), recorded) < recorded.len()
}

/// The changes that make the campaign hold `line` instead of `recorded`. The replies in `line` are marked as recorded.
///
/// Without `keeps_last`, a new reply at the very end waits: the player may be about to continue it.
pub fn settle(
    line: &mut [Placed],
    recorded: &[(ExchangeId, u64)],
    branch: &Branch,
    keeps_last: bool,
    mut next_id: impl FnMut() -> ExchangeId,
    speaker_of: impl Fn(&Placed) -> Option<String>,
) -> Changes {
    let spans = spans(line);
    let standing = count_standing(&spans, recorded);
    let mut changes = Changes {
        take_back: recorded[standing..].iter().rev().map(|(id, _)| *id).collect(),
        keep: Vec::new(),
    };
    for (number, span) in spans.into_iter().enumerate() {
        let last = span.entries.end - 1;
        line[last].entry.state = if number < standing {
            State::Recorded(recorded[number].0, span.fingerprint)
        } else if last + 1 == line.len() && !keeps_last {
            State::Waiting
        } else {
            let exchange = exchange(&line[span.entries], span.fingerprint, next_id(), branch, &speaker_of);
            let state = State::Recorded(exchange.id, span.fingerprint);
            changes.keep.push(exchange);
            state
        };
    }
    changes
}

fn exchange(
    line: &[Placed],
    fingerprint: u64,
    id: ExchangeId,
    branch: &Branch,
    speaker_of: impl Fn(&Placed) -> Option<String>,
) -> Exchange {
    let reply = &line[line.len() - 1];
    let player_texts: Vec<Option<&str>> =
        line.iter().filter(|placed| placed.entry.state == State::Said).map(Placed::text).collect();
    let is_whole = reply.text().is_some() && player_texts.iter().all(Option::is_some);
    let restores = match reply.entry.state {
        State::Recorded(earlier, earlier_fingerprint)
            if !is_whole && (earlier_fingerprint == fingerprint || reply.text().is_none()) =>
        {
            Some(earlier)
        }
        _ => None,
    };
    let (message, reply_text) = match restores {
        Some(_) => (String::new(), ""),
        None => (
            player_texts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"),
            reply.text().unwrap_or_default(),
        ),
    };
    Exchange {
        id,
        chat: branch.chat,
        message,
        reply: reply_text.to_owned(),
        speaker: speaker_of(reply),
        player: branch.player.clone(),
        restores,
    }
}

impl Placed<'_> {
    pub fn text(&self) -> Option<&str> {
        self.message.map(|message| message.text).or(self.entry.text())
    }
}

//! Reads a line of messages as exchanges, and compares them with those that the campaign holds.

use std::ops::Range;

use super::branch::{Branch, State};
use super::interpretation::{Changes, Exchange, ExchangeId};
use super::revision::Placed;

/// An exchange in a line: the player's messages are among `entries`, and the reply is the last of them.
struct Span {
    entries: Range<usize>,
    print: u64,
}

fn spans(line: &[Placed]) -> Vec<Span> {
    let mix = |print: u64, next: u64| (print.rotate_left(5) ^ next).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (mut start, mut print) = (0, 0);
    let mut found = Vec::with_capacity(line.len() / 2);
    for (index, Placed { entry, .. }) in line.iter().enumerate() {
        match entry.state {
            State::Said => print = mix(print, entry.loose_print),
            State::Waiting | State::Recorded(..) => {
                found.push(Span { entries: start..index + 1, print: mix(print, entry.loose_print) });
                (start, print) = (index + 1, 0);
            }
            State::Earlier | State::Dropped => (start, print) = (index + 1, 0),
            State::Command | State::Unsure | State::Answer | State::Unproven => {}
        }
    }
    found
}

fn count_standing(spans: &[Span], recorded: &[(ExchangeId, u64)]) -> usize {
    spans.iter().zip(recorded).take_while(|(span, (_, print))| span.print == *print).count()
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
            State::Recorded(recorded[number].0, span.print)
        } else if last + 1 == line.len() && !keeps_last {
            State::Waiting
        } else {
            let exchange = exchange(&line[span.entries], span.print, next_id(), branch, &speaker_of);
            let state = State::Recorded(exchange.id, span.print);
            changes.keep.push(exchange);
            state
        };
    }
    changes
}

fn exchange(
    line: &[Placed],
    print: u64,
    id: ExchangeId,
    branch: &Branch,
    speaker_of: impl Fn(&Placed) -> Option<String>,
) -> Exchange {
    let reply = &line[line.len() - 1];
    let said: Vec<Option<&str>> =
        line.iter().filter(|placed| placed.entry.state == State::Said).map(Placed::text).collect();
    let is_whole = reply.text().is_some() && said.iter().all(Option::is_some);
    let restores = match reply.entry.state {
        State::Recorded(earlier, earlier_print)
            if !is_whole && (earlier_print == print || reply.text().is_none()) =>
        {
            Some(earlier)
        }
        _ => None,
    };
    let (message, words) = match restores {
        Some(_) => (String::new(), ""),
        None => {
            (said.into_iter().flatten().collect::<Vec<_>>().join("\n\n"), reply.text().unwrap_or_default())
        }
    };
    Exchange {
        id,
        chat: branch.chat,
        message,
        reply: words.to_owned(),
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

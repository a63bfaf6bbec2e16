//! Splits the messages that a client's prompt post-processing has joined ("fused"), and removes parts of
//! them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::names::KnownNames;
use super::request::{Message, Request};
use super::text;

/// Every run of a message's paragraphs is tried, so a longer message is left whole.
const MAX_PARAGRAPHS: usize = 48;
/// A new reply is looked for only among this many messages at the end.
const NEW_DEPTH: usize = 8;

/// Splits each unknown message around the known messages and notes that it holds.
///
/// The player's last message is split into its paragraphs as well: any of them may prove to be a note.
/// `is_served` returns true for the text of a reply that the server relayed lately.
pub fn split(
    request: &mut Request,
    seen: &FxHashSet<u64>,
    names: &KnownNames,
    is_served: impl Fn(&str) -> bool,
) {
    let messages = std::mem::take(&mut request.messages);
    let last_reply = messages.iter().rposition(|message| !message.is_player);
    let mut parts = Vec::with_capacity(messages.len());
    for (position, message) in messages.iter().enumerate() {
        let is_recent = position + NEW_DEPTH >= messages.len();
        let is_known = |part: &Message| {
            seen.contains(&part.fingerprint) || (is_recent && !part.is_player && is_served(part.text))
        };
        if is_known(message) {
            parts.push(message.clone());
            continue;
        }
        let offset = message.span.start;
        let paragraphs = text::paragraphs(&request.contents[message.index].text[message.span.clone()]);
        if paragraphs.len() > MAX_PARAGRAPHS {
            parts.push(message.clone());
            continue;
        }
        let part = |run: Range<usize>| {
            let span = offset + paragraphs[run.start].start..offset + paragraphs[run.end - 1].end;
            request.message(message.index, span, message.is_player, names)
        };
        let is_latest = request.is_fused && last_reply.is_none_or(|reply| position > reply);
        let (mut unknown_from, mut start) = (0, 0);
        while start < paragraphs.len() {
            let known_end = (start + 1..=paragraphs.len())
                .rev()
                .find(|&end| part(start..end).is_some_and(|part| is_known(&part)));
            let Some(end) = known_end.or(is_latest.then_some(start + 1)) else {
                start += 1;
                continue;
            };
            if unknown_from < start {
                parts.extend(part(unknown_from..start));
            }
            parts.extend(part(start..end));
            (unknown_from, start) = (end, end);
        }
        if unknown_from < start {
            parts.extend(part(unknown_from..start));
        }
    }
    request.messages = parts;
}

/// Takes `unwanted`, which are in order, out of the request. Returns the indexes of the request's messages
/// that are removed entirely, and the remaining text of those that lose only a part.
pub fn remove(request: &Request, unwanted: &[&Message]) -> (Vec<usize>, Vec<(usize, String)>) {
    let (mut strip, mut rewrite) = (Vec::new(), Vec::new());
    for parts in unwanted.chunk_by(|first, second| first.index == second.index) {
        let index = parts[0].index;
        let whole = &request.contents[index].text;
        let starts = [0].into_iter().chain(parts.iter().map(|part| part.span.end));
        let ends = parts.iter().map(|part| part.span.start).chain([whole.len()]);
        let left: Vec<&str> = starts
            .zip(ends)
            .map(|(start, end)| whole[start..end].trim())
            .filter(|text| !text.is_empty())
            .collect();
        if left.is_empty() {
            strip.push(index);
        } else {
            rewrite.push((index, left.join("\n\n")));
        }
    }
    (strip, rewrite)
}

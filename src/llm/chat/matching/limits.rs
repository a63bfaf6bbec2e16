//! Keeps the memory of the chats small. What is forgotten stays in the campaign, and cannot be taken back.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::branch::{Branch, Pending};
use super::interpretation::ChatId;

const MAX_SWIPES: usize = 12;
const MAX_PLAYED_CHATS: usize = 64;
/// Chats with no kept reply yet. A test message or a swiped first reply leaves one behind.
const MAX_UNPLAYED_CHATS: usize = 64;
/// The branches of one chat that the player may return to
const MAX_LEFT_BRANCHES: usize = 8;
/// The most entries in all the branches that were left. The standing branches have the same limit of their
/// own.
const MAX_ENTRIES: usize = 16_000;
/// This many of the latest chats are remembered however long they are, so that players who take turns do not
/// crowd each other out.
const MIN_PLAYED_CHATS: usize = 24;

/// An older swipe is still recognised by its place, as an edited reply is.
pub fn limit_pending(pending: &mut Pending) {
    pending.candidates.drain(..pending.candidates.len().saturating_sub(MAX_SWIPES));
    pending.requests.drain(..pending.requests.len().saturating_sub(MAX_SWIPES));
}

/// Forgets the branches that were used longest ago. `chat` is the one that has just changed.
pub fn limit_branches(branches: &mut Vec<Branch>, chat: ChatId) {
    let is_shortened =
        branches.iter_mut().any(|branch| branch.chat == chat && branch.stands && branch.forget_oldest());
    // Once the standing branch has lost its start, the chat's other branches cannot be compared with it.
    branches.retain(|branch| !is_shortened || branch.stands || branch.chat != chat);
    branches.sort_by_key(|branch| {
        (!branch.stands, !branch.stands && !branch.has_own_turns, Reverse(branch.last_request))
    });

    let (mut played, mut unplayed, mut standing_entries, mut left_entries) = (0, 0, 0, 0);
    let mut left: FxHashMap<ChatId, usize> = FxHashMap::default();
    branches.retain(|branch| {
        if !branch.stands {
            let Some(count) = left.get_mut(&branch.chat) else { return false };
            *count += 1;
            left_entries += branch.entries.len();
            return *count <= MAX_LEFT_BRANCHES && left_entries <= MAX_ENTRIES;
        }
        standing_entries += branch.entries.len();
        let (count, limit) = if branch.is_played() {
            (&mut played, MAX_PLAYED_CHATS)
        } else {
            (&mut unplayed, MAX_UNPLAYED_CHATS)
        };
        *count += 1;
        let is_kept = *count <= MIN_PLAYED_CHATS || (*count <= limit && standing_entries <= MAX_ENTRIES);
        if is_kept {
            left.insert(branch.chat, 0);
        }
        is_kept
    });
}

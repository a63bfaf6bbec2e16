//! Lines up a request's messages with a branch's entries, by finding the cheapest series of edits that the
//! player could have made. This is an edit distance, and the first constants are the costs of the edits.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// A message that was edited, or a note that was injected
const CHANGE: u32 = 10;
/// Any number of neighbouring messages deleted from the middle
const DELETION: u32 = 9;
/// Any number of answered messages deleted from the end
const DELETED_END: u32 = 12;
const NEW_MESSAGE: u32 = 3;
const DELETED_UNANSWERED: u32 = 2;
/// The reply that was just served, taken for a note or an edit
const PENDING_AS_NOTE: u32 = 40;
/// Any number of messages that the client trimmed from the start
const TRIMMED: u32 = 1;
/// The pending reply being replaced
pub const SWIPE: u32 = 1;
/// The pending reply being replaced, although the client says that this is a new turn
pub const UNLIKELY_SWIPE: u32 = 6;
const NEVER: u32 = u32::MAX / 2;
/// The most pairs of a message and an entry to compare in one table. A larger problem is first split at its
/// longest run of matching messages.
const MAX_CELLS: usize = 4_096;
/// The side of the square that is compared when a large problem has no run at which to split it
const CORNER: usize = 64;
/// The ends of a run are weighed again, since they may agree by chance.
const RUN_MARGIN: usize = 2;

/// A fingerprint whose lowest bit is set for the player.
pub fn key(fingerprint: u64, is_player: bool) -> u64 {
    fingerprint & !1 | u64::from(is_player)
}

/// The cost of changing a message. The first costs more. Otherwise it would be cheaper to match nothing in a
/// history of two messages than to see that the chat's end was deleted.
fn change(message: usize) -> u32 {
    if message == 0 { DELETED_END + 2 } else { CHANGE }
}

pub struct Problem<'a> {
    pub messages: &'a [u64],
    /// How many messages come before the player's last, unanswered ones
    pub answered_messages: usize,
    pub entries: &'a [u64],
    pub answered_entries: usize,
    /// The messages that are like the pending reply, which counts as the entry after the last
    pub like_pending: &'a [usize],
    /// The messages in `like_pending` that equal no entry
    pub surely_pending: &'a [usize],
    /// The cost of the pending reply being replaced
    pub swipe: u32,
}

/// What came last on the way to a cell.
#[derive(Clone, Copy)]
enum Step {
    Start,
    Match,
    Edit,
    Insert,
    /// Entries were deleted, starting at this column
    Delete(usize),
}

impl Problem<'_> {
    /// The pairs of a message and the entry that it equals, in order.
    pub fn solve(&self) -> Vec<(usize, usize)> {
        let mut pairs = Vec::with_capacity(self.messages.len());
        self.solve_part(0..self.messages.len(), 0..self.entries.len() + 1, &mut pairs);
        // After a whole exchange that was not seen, the last message is new even if it reads like the pending one.
        if let [.., before, last] = pairs[..]
            && last.0 >= self.answered_messages
            && last.0 - before.0 >= last.1 - before.1 + 2
        {
            let between = &self.messages[before.0 + 1..last.0];
            pairs.pop_if(|_| between.iter().any(|key| key & 1 != between[0] & 1));
        }
        pairs
    }

    /// True if the history would look the same one turn later.
    pub fn repeats(&self) -> bool {
        self.messages.iter().zip(self.messages.iter().skip(2)).all(|(message, later)| message == later)
    }

    fn solve_part(&self, messages: Range<usize>, entries: Range<usize>, pairs: &mut Vec<(usize, usize)>) {
        if messages.len() * entries.len() <= MAX_CELLS {
            return self.weigh(messages, entries, pairs);
        }
        let (message, entry, length) = self.longest_run(&messages, &entries);
        if length > 2 * RUN_MARGIN {
            let (message, entry, length) =
                (message + RUN_MARGIN, entry + RUN_MARGIN, length - 2 * RUN_MARGIN);
            self.solve_part(messages.start..message, entries.start..entry, pairs);
            pairs.extend((0..length).map(|offset| (message + offset, entry + offset)));
            return self.solve_part(message + length..messages.end, entry + length..entries.end, pairs);
        }
        // A thin strip is cheap to weigh. Two long stretches with no run in common can only meet at a corner.
        if messages.len().min(entries.len()) <= CORNER {
            self.weigh(messages, entries, pairs);
        } else if messages.start == 0 {
            self.weigh(messages.end - CORNER..messages.end, entries.end - CORNER..entries.end, pairs);
        } else {
            self.weigh(messages.start..messages.start + CORNER, entries.start..entries.start + CORNER, pairs);
        }
    }

    /// Finds the longest run of matching messages, and returns its first message, its first entry and its
    /// length. Of equally long runs it takes the latest in a history that may be trimmed, and otherwise the
    /// nearest.
    fn longest_run(&self, messages: &Range<usize>, entries: &Range<usize>) -> (usize, usize, usize) {
        let (message_keys, entry_keys) = (
            &self.messages[messages.clone()],
            &self.entries[entries.start..entries.end.min(self.entries.len())],
        );
        if !entry_keys.is_empty() && message_keys.starts_with(entry_keys) {
            return (messages.start, entries.start, entry_keys.len());
        }
        // Each place links to the one before it that has the same key.
        let mut last_place = FxHashMap::with_capacity_and_hasher(entry_keys.len(), Default::default());
        let earlier: Vec<Option<usize>> =
            entry_keys.iter().enumerate().map(|(place, key)| last_place.insert(*key, place)).collect();
        let (mut best, mut seed) = ((0, 0, 0), 0);
        while seed < message_keys.len() {
            let mut next_seed = seed + 1;
            let mut places: Vec<usize> =
                std::iter::successors(last_place.get(&message_keys[seed]).copied(), |&place| earlier[place])
                    .collect();
            places.reverse();
            for place in places {
                let (behind, ahead) =
                    (seed.min(place), (message_keys.len() - seed).min(entry_keys.len() - place));
                if behind + ahead < best.2 {
                    continue;
                }
                let back = (1..=behind)
                    .take_while(|step| message_keys[seed - step] == entry_keys[place - step])
                    .count();
                let forward = (0..ahead)
                    .take_while(|step| message_keys[seed + step] == entry_keys[place + step])
                    .count();
                let is_later = messages.start == 0 && entries.start + place - back > best.1;
                if back + forward > best.2 || (back + forward == best.2 && is_later) {
                    best = (messages.start + seed - back, entries.start + place - back, back + forward);
                }
                next_seed = next_seed.max(seed + forward);
            }
            seed = next_seed;
        }
        best
    }

    fn is_match(&self, message: usize, entry: usize) -> bool {
        self.entries
            .get(entry)
            .map_or_else(|| self.like_pending.contains(&message), |key| *key == self.messages[message])
    }

    fn insertion(&self, message: usize) -> u32 {
        if message >= self.answered_messages {
            NEW_MESSAGE
        } else if self.surely_pending.contains(&message) {
            PENDING_AS_NOTE
        } else {
            change(message)
        }
    }

    /// The cost of the branch ending before `entry`.
    fn ending(&self, entry: usize) -> u32 {
        match entry {
            _ if entry > self.entries.len() => 0,
            _ if entry == self.entries.len() => self.swipe,
            _ if entry >= self.answered_entries => self.swipe + DELETED_UNANSWERED,
            _ => DELETED_END,
        }
    }

    fn weigh(&self, messages: Range<usize>, entries: Range<usize>, pairs: &mut Vec<(usize, usize)>) {
        let width = entries.len() + 1;
        let mut cells = vec![(NEVER, Step::Start); (messages.len() + 1) * width];
        cells[0].0 = 0;
        if messages.start == 0 {
            cells[1..width].fill((TRIMMED, Step::Start));
        }
        for row in 0..=messages.len() {
            // The cheapest cell so far in this row, from which a deletion may start.
            let mut cheapest = (NEVER, 0);
            for column in 0..width {
                let mut best = cells[row * width + column];
                let mut offer = |cost: u32, step| {
                    if cost < best.0 {
                        best = (cost, step);
                    }
                };
                let inserted = (row > 0)
                    .then(|| cells[(row - 1) * width + column].0 + self.insertion(messages.start + row - 1));
                // The first offer wins a tie. Of two equal messages at the end, the later is the new one.
                if let Some(cost) = inserted.filter(|_| messages.start + row > self.answered_messages) {
                    offer(cost, Step::Insert);
                }
                if row > 0 && column > 0 {
                    let (message, entry) = (messages.start + row - 1, entries.start + column - 1);
                    let before = cells[(row - 1) * width + column - 1].0;
                    if self.is_match(message, entry) {
                        offer(before, Step::Match);
                    } else if self.entries.get(entry).map_or(0, |key| key & 1) == self.messages[message] & 1 {
                        offer(before + self.insertion(message).max(CHANGE), Step::Edit);
                    }
                }
                offer(inserted.unwrap_or(NEVER), Step::Insert);
                offer(cheapest.0 + DELETION, Step::Delete(cheapest.1));
                if column > 0
                    && (self.answered_entries..self.entries.len()).contains(&(entries.start + column - 1))
                {
                    offer(cells[row * width + column - 1].0 + DELETED_UNANSWERED, Step::Delete(column - 1));
                }
                cells[row * width + column] = best;
                if best.0 <= cheapest.0 {
                    cheapest = (best.0, column);
                }
            }
        }
        let mut column = width - 1;
        if messages.end == self.messages.len() {
            let last_row = &cells[messages.len() * width..];
            let cost = |&column: &usize| last_row[column].0 + self.ending(entries.start + column);
            column = (0..width).rev().min_by_key(cost).unwrap_or(column);
        }
        let (mut row, first) = (messages.len(), pairs.len());
        loop {
            match cells[row * width + column].1 {
                Step::Start => break,
                Step::Match => {
                    (row, column) = (row - 1, column - 1);
                    pairs.push((messages.start + row, entries.start + column));
                }
                Step::Edit => (row, column) = (row - 1, column - 1),
                Step::Insert => row -= 1,
                Step::Delete(from) => column = from,
            }
        }
        pairs[first..].reverse();
    }
}

//! The wording of the Chronicle lines that Palimpsest both writes and reads back.
//!
//! Notes store these lines as text, so a change of wording here must still read the old lines.

use super::{Clock, Tier};

/// The reason given for a clock segment that `advance-time` filled.
pub const TIME_PASSED: &str = "Time passed";
/// What a thread's Chronicle says on the day that its deadline goes by.
pub const DEADLINE_MISSED: &str = "deadline missed";

const CLOCK: &str = "clock";
const DEADLINE: &str = "deadline";
const TOWARD: &str = "toward ";

/// What a Chronicle line is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Clock,
    Deadline,
    Relationship,
}

impl Topic {
    /// Reads the part of a line that says what changed. Only its first word counts, so a person may
    /// reword the rest.
    pub fn read(change: &str) -> Option<Self> {
        let prefixes = [(CLOCK, Self::Clock), (DEADLINE, Self::Deadline), (TOWARD, Self::Relationship)];
        prefixes.into_iter().find(|(prefix, _)| change.starts_with(prefix)).map(|(_, topic)| topic)
    }
}

/// Such as `clock 5 → 6 of 8`.
pub fn clock_moved(before: Clock, after: Clock) -> String {
    format!("{CLOCK} {} → {} of {}", before.filled(), after.filled(), after.segments())
}

/// Such as `clock set to 2 of 6`.
pub fn clock_set(clock: Clock) -> String {
    format!("{CLOCK} set to {} of {}", clock.filled(), clock.segments())
}

/// Such as `toward [[jake]] +1 → +2`, `toward [[jake]] stays +3` or `toward [[ada]], [[bo]] 0 → +1`.
/// Each move is a link, with the tiers before and after.
pub fn tiers_moved(moves: &[(String, Tier, Tier)]) -> String {
    let describe = |alike: &[(String, Tier, Tier)]| {
        let links = alike.iter().map(|(link, ..)| link.as_str()).collect::<Vec<_>>().join(", ");
        let (_, before, after) = &alike[0];
        if before == after {
            format!("{links} stays {after}")
        } else {
            format!("{links} {before} → {after}")
        }
    };
    let groups: Vec<String> = moves.chunk_by(|a, b| (a.1, a.2) == (b.1, b.2)).map(describe).collect();
    format!("{TOWARD}{}", groups.join("; "))
}

//! Says where the order of the sessions is in doubt.

use crate::engine::story::Sessions;
use crate::error::Problem;
use crate::model::NotePath;
use crate::model::session::order::{Doubt, DoubtKind};

/// The code of a doubt.
pub const SESSION_ORDER: &str = "session-order";
const MAX_NAMED_NOTES: usize = 4;

impl Sessions<'_> {
    /// One warning for each doubt, which names the notes.
    pub fn order_doubts(&self) -> Vec<Problem> {
        let is_visible = |doubt: &&Doubt| doubt.notes.iter().all(|path| self.row(path).is_some());
        self.campaign.session_order().doubts.iter().filter(is_visible).map(warning).collect()
    }

    /// The numbers that two notes claim, where their dates do not show that they record the same session.
    pub fn numbers_claimed_twice(&self) -> impl Iterator<Item = i64> {
        self.campaign.session_order().doubts.iter().filter_map(|doubt| match doubt.kind {
            DoubtKind::SameNumber(number) => Some(number),
            _ => None,
        })
    }

    /// Like [`Self::order_doubts`], but only the latest few, for a command that has more to say.
    pub fn latest_order_doubts(&self) -> Vec<Problem> {
        const COUNT: usize = 3;
        let mut doubts = self.order_doubts();
        doubts.split_off(doubts.len().saturating_sub(COUNT))
    }
}

fn warning(doubt: &Doubt) -> Problem {
    let (reason, fix) = match doubt.kind {
        DoubtKind::SameNumber(number) => (
            format!("these notes are all read as session {number}"),
            "give each its own `session` number, or the same `date` if they are of one session",
        ),
        DoubtKind::DatesDisagree => (
            "the numbers are followed, but the dates put these the other way round".to_owned(),
            "correct a date or a number",
        ),
        DoubtKind::AmbiguousDates => (
            "either the day or the month may come first in these dates".to_owned(),
            "write the dates like 2024-02-01",
        ),
        DoubtKind::OrderedByName => (
            "with no number or date, these are put first, in order of name".to_owned(),
            "give each a `session` number or a `date`",
        ),
        DoubtKind::Unplaced => (
            "these have no place among the numbered sessions, and are left out".to_owned(),
            "give each a `session` number, or `type: index` if it is not a session",
        ),
    };
    let message = format!("the order of the sessions is in doubt; {reason}: {}", listed(&doubt.notes));
    Problem::warning(SESSION_ORDER, &doubt.notes[0], 1, message).with_fix(fix)
}

fn listed(notes: &[NotePath]) -> String {
    let named: Vec<String> = notes.iter().take(MAX_NAMED_NOTES).map(|path| format!("`{path}`")).collect();
    match notes.len() - named.len() {
        0 => named.join(", "),
        others => format!("{} and {others} more", named.join(", ")),
    }
}

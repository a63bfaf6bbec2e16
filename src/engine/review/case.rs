//! One call by an agent, as the review rules see it: its changes, and the campaign before and after them.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::model::NotePath;
use crate::storage::change::{Change, Op};

/// What the rules judge. A call that is not part of a batch is a batch of one.
pub struct Case<'a> {
    /// The campaign before the whole batch, since small steps in one batch add up.
    pub start: &'a Campaign,
    /// The campaign just before this call.
    pub before: &'a Campaign,
    /// The campaign just after this call.
    pub after: &'a Campaign,
    /// The changes that the batch's earlier calls made.
    pub earlier: &'a [Change],
    /// The changes that this call made.
    pub changes: &'a [Change],
}

/// A note that a call created, changed or moved, secrets included.
pub struct ChangedNote {
    /// `None` if the call created it.
    pub before: Option<Arc<Record>>,
    pub after: Arc<Record>,
}

impl Case<'_> {
    /// The notes that the call touched and that still exist, in order of path.
    pub(super) fn changed_notes(&self) -> Vec<ChangedNote> {
        let moves = Moves::of(self.changes);
        let paths: BTreeSet<&NotePath> =
            self.changes.iter().map(|change| moves.destination(&change.note)).collect();
        let changed_note = |path: &NotePath| {
            let after = self.after.gm().record(path)?;
            Some(ChangedNote { before: self.before.gm().record(moves.origin(path)), after })
        };
        paths.into_iter().filter_map(changed_note).collect()
    }
}

/// The files that some changes moved, in order, each as `(from, to)`.
pub struct Moves<'a>(Vec<(&'a NotePath, &'a NotePath)>);

impl<'a> Moves<'a> {
    pub fn of(changes: impl IntoIterator<Item = &'a Change>) -> Self {
        let as_move = |change: &'a Change| match &change.op {
            Op::Move { to } => Some((&change.note, to)),
            _ => None,
        };
        Self(changes.into_iter().filter_map(as_move).collect())
    }

    /// Where the note that was at `path` ends up.
    pub fn destination(&self, path: &'a NotePath) -> &'a NotePath {
        self.0.iter().fold(path, |path, &(from, to)| if from == path { to } else { path })
    }

    /// Where the note that ends up at `path` was at first.
    pub fn origin(&self, path: &'a NotePath) -> &'a NotePath {
        self.0.iter().rfold(path, |path, &(from, to)| if to == path { from } else { path })
    }
}

//! What an amount becomes when one side of a fork is undone.
//!
//! Subtracting would be wrong there. If both sides passed one day, undoing either leaves that day passed.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::steps::{Step, StepKind};
use super::{Forks, History};
use crate::engine::campaign::Campaign;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::same_value;
use crate::model::{EventId, NotePath};
use crate::storage::change::{Change, Event, FieldPath, Op};

/// The amounts that an undo must take from the ledger.
#[derive(Default)]
pub struct ForkedAmounts(Vec<ForkedAmount>);

struct ForkedAmount {
    note: NotePath,
    path: FieldPath,
    value: Option<Value>,
    /// One of its changes. The new value is as secret as that was.
    model: Change,
    is_secret: bool,
}

impl History {
    /// The amounts in a fork that undoing `events` affects.
    pub(in crate::engine::history) fn forked_amounts(
        &self,
        campaign: &Campaign,
        events: &[&Event],
    ) -> ForkedAmounts {
        let Some(forks) = Forks::of(self) else { return ForkedAmounts::default() };
        let mut undone: FxHashSet<&EventId> = events.iter().map(|event| &event.id).collect();
        for header in self.headers().iter().rev() {
            if !undone.contains(&header.id) {
                undone.extend(&header.reverts);
            }
        }
        let is_affected = |id: &EventId| undone.contains(id) != self.is_undone(id);
        let renamed = self.renamed_notes(campaign);
        let notes: FxHashSet<&NotePath> = (self.headers().iter().filter(|header| is_affected(&header.id)))
            .flat_map(|header| &header.changes)
            .map(|change| renamed.get(&change.note).copied().unwrap_or(&change.note))
            .collect();
        let id_of = |step: &Step| &self.headers()[step.event].id;
        let stays = |step: &Step| step.kind != StepKind::Reversal && !undone.contains(id_of(step));

        let amounts = self.tracks(campaign, |note| notes.contains(note)).into_iter().filter_map(|track| {
            let mut affected = track
                .steps
                .iter()
                .enumerate()
                .filter(|(_, step)| step.kind != StepKind::Reversal && is_affected(id_of(step)));
            let (first, step) = affected.clone().next()?;
            let is_amount = affected.all(|(_, step)| step.kind != StepKind::Settlement)
                && track.steps.iter().any(|step| matches!(step.kind, StepKind::Add | StepKind::Paced));
            let blocks = track.blocks(&forks.graph);
            let block = blocks.iter().find(|block| block.contains(&first) && block.len() > 1 && is_amount)?;
            let window = forks.window(campaign, &track, &blocks, block.start)?;
            let so_far = window.total(0..window.steps.len(), &|step| forks.is_in_effect(step))?;
            if !window.is_left_by_a_tool() && !same_value(window.current.as_ref(), so_far.value.as_ref()) {
                return None;
            }
            let value = window.total(0..window.steps.len(), &stays)?.value;
            let model = forks.event_of(step)?.changes[step.change].clone();
            let is_secret = model.secret || step.is_secret;
            Some(ForkedAmount { note: track.note.clone(), path: track.path.clone(), value, model, is_secret })
        });
        ForkedAmounts(amounts.collect())
    }
}

impl ForkedAmounts {
    /// True if [`Self::write`] takes care of this change.
    pub fn covers(&self, change: &Change) -> bool {
        let Op::Field(edit) = &change.op else { return false };
        let is_of_note =
            |amount: &ForkedAmount| amount.note == change.note || amount.model.note == change.note;
        self.0.iter().any(|amount| is_of_note(amount) && amount.path == edit.path)
    }

    pub fn write(&self, transaction: &mut Transaction) -> Result<()> {
        for amount in &self.0 {
            transaction.restoring(&amount.model, amount.is_secret, |transaction| {
                transaction.put(&amount.note, &amount.path, amount.value.clone(), amount.value.is_some())
            })?;
        }
        Ok(())
    }
}

//! What an amount becomes when one side of a fork is undone.
//!
//! Subtracting would be wrong there. If both sides passed one day, undoing either leaves that day passed.

use std::cell::Cell;

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::steps::{Step, StepKind, Track};
use super::{Forks, History};
use crate::engine::campaign::Campaign;
use crate::engine::transaction::Transaction;
use crate::error::{Error, Result};
use crate::markdown::fields::same_value;
use crate::markdown::json;
use crate::model::{EventId, NotePath};
use crate::storage::change::{Change, Event, FieldPath, Op};
use crate::storage::paths::TEMPORAL_INDEX;

/// The amounts that an undo must recompute from the ledger, instead of subtracting.
#[derive(Default)]
pub struct ForkedAmounts(Vec<ForkedAmount>);

struct ForkedAmount {
    note: NotePath,
    path: FieldPath,
    value: Option<Value>,
    /// One logged change to this amount. The new value inherits its `secret` and bookkeeping flags.
    model: Change,
    is_secret: bool,
    /// Set by the first event that is undone, before any other can move or remove the note.
    is_written: Cell<bool>,
}

impl ForkedAmount {
    fn new(forks: &Forks<'_>, track: &Track, step: &Step, value: Option<Value>) -> Option<Self> {
        let model = forks.event_of(step)?.changes[step.change].clone();
        let (note, path, is_secret) =
            (track.note.clone(), track.path.clone(), model.secret || step.is_secret);
        Some(Self { note, path, value, model, is_secret, is_written: Cell::default() })
    }

    fn is_changed_by(&self, change: &Change) -> bool {
        let is_same_note = change.note == self.note || change.note == self.model.note;
        is_same_note && matches!(&change.op, Op::Field(edit) if edit.path == self.path)
    }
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

        let tracks = self.tracks(campaign, |note| notes.contains(note));
        let amounts = tracks.iter().filter_map(|track| {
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
            let window = forks.window(campaign, track, &blocks, block.start)?;
            let so_far = window.total(0..window.steps.len(), &|step| forks.is_in_effect(step))?;
            if !window.is_left_by_a_tool() && !same_value(window.current.as_ref(), so_far.value.as_ref()) {
                return None;
            }
            let value = window.total(0..window.steps.len(), &stays)?.value;
            ForkedAmount::new(&forks, track, step, value)
        });

        let time_tracks: Vec<&Track> = tracks.iter().filter(|track| track.note == TEMPORAL_INDEX).collect();
        let time_file = campaign.file(TEMPORAL_INDEX).ok().flatten();
        let time = time_file.and_then(|file| json::read(file.note.text()).ok()).unwrap_or_default();
        let time_of_day = forks.time_of_day_after_undo(&time_tracks, &time, &stays).into_iter();
        let time_of_day = time_of_day
            .filter_map(|(track, value)| ForkedAmount::new(&forks, track, track.steps.first()?, value));
        ForkedAmounts(amounts.chain(time_of_day).collect())
    }
}

impl ForkedAmounts {
    /// True if [`Self::write`] takes care of this change.
    pub fn covers(&self, change: &Change) -> bool {
        self.0.iter().any(|amount| amount.is_changed_by(change))
    }

    /// Writes the amounts, while `event` is being undone. Each is written once, so later calls do nothing.
    pub fn write(&self, transaction: &mut Transaction, event: &Event) -> Result<()> {
        for amount in self.0.iter().filter(|amount| !amount.is_written.replace(true)) {
            let is_secret = amount.is_secret || transaction.is_secret_file(&amount.note);
            transaction.restoring(&amount.model, is_secret, |transaction| {
                let change_count = transaction.changes().len();
                transaction.put(
                    &amount.note,
                    &amount.path,
                    amount.value.clone(),
                    amount.value.as_ref().is_some_and(Value::is_number),
                )?;
                let is_of_event = |change: &Change| amount.is_changed_by(change) && !change.is_bookkeeping;
                if transaction.changes().len() == change_count && event.changes.iter().any(is_of_event) {
                    let (field, note) = (&amount.path, &amount.note);
                    transaction.report_effect(format!(
                        "`{field}` in {note} stays, because of what the other copy of the campaign did"
                    ));
                }
                Ok::<_, Error>(())
            })?;
        }
        Ok(())
    }
}

//! Takes one event back from the notes as they are today, and reports the changes that the notes had already
//! lost.

use std::collections::BTreeMap;

use super::History;
use super::already_gone::{Fate, Fates};
use super::forks::ForkedAmounts;
use super::respell::Spellings;
use super::revert::{Reversal, revert_changes};
use super::visible::mark_calls_hidden_since;
use crate::engine::campaign::Campaign;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::NotePath;
use crate::storage::change::event::UNDO;
use crate::storage::change::{Change, Event, Op};

pub struct Reverser<'a> {
    pub history: &'a History,
    pub fates: Fates,
    pub forked_amounts: ForkedAmounts,
    /// If true, a change that cannot be taken back is left, with a warning. If false, it is an error.
    pub is_partial: bool,
}

/// Whether taking an event back changed anything, as the narrator can tell and as the GM can.
#[derive(Clone, Copy)]
pub struct Effect {
    pub in_public: bool,
    pub at_all: bool,
}

impl Reverser<'_> {
    /// With `direct_only`, an earlier version of a turn that the event replaced is not brought back.
    pub fn reverse(&self, transaction: &mut Transaction, event: &Event, direct_only: bool) -> Result<Effect> {
        let event = mark_calls_hidden_since(
            &transaction.narrator_view(),
            self.respelt(transaction.campaign(), event),
        );
        let is_wanted = |change: &Change| {
            (!direct_only || event.calls.get(change.call).is_none_or(|call| call.tool != UNDO))
                && !self.forked_amounts.covers(change)
        };
        let mut changes = Vec::new();
        for (index, change) in event.changes.iter().enumerate().filter(|(_, change)| is_wanted(change)) {
            let fate = self.fates.get(&(event.id.clone(), index)).copied();
            if let Some(fate) = fate {
                explain(transaction, &event, change, fate);
            }
            if fate != Some(Fate::Lost) {
                changes.push(change);
            }
        }
        let first = transaction.changes().len();
        self.forked_amounts.write(transaction, &event)?;
        let reversal = Reversal { event: &event, moved: &self.history.moved, is_partial: self.is_partial };
        revert_changes(transaction, reversal, &changes)?;
        let made = &transaction.changes()[first..];
        let is_public = |change: &Change| !event.is_secret_change(change);
        Ok(Effect {
            in_public: had_effect(
                event.changes.iter().filter(|change| is_public(change)),
                made.iter().filter(|change| !change.secret),
            ),
            at_all: had_effect(event.changes.iter(), made.iter()),
        })
    }

    fn respelt(&self, campaign: &Campaign, event: &Event) -> Event {
        let mut changes_by_note: BTreeMap<&NotePath, Vec<&Change>> = BTreeMap::new();
        for change in &event.changes {
            changes_by_note.entry(&change.note).or_default().push(change);
        }
        let spellings_in = |(path, changes): (&NotePath, Vec<&Change>)| {
            let file = campaign.row(path).and_then(|row| campaign.file_of(row))?;
            let mut spellings = Spellings::find(self.history, campaign, path, file.note.text(), &changes);
            // What a tool has moved or removed gets its old name back from this same event.
            if event.changes.iter().all(|change| matches!(change.op, Op::Field(_) | Op::Text(_))) {
                spellings.mend_old_values(campaign, path, &changes);
            }
            Some((path.clone(), spellings))
        };
        let spellings: BTreeMap<NotePath, Spellings> =
            changes_by_note.into_iter().filter_map(spellings_in).collect();
        let mut event = event.clone();
        for change in &mut event.changes {
            if let Some(spellings) = spellings.get(&change.note) {
                *change = spellings.apply(change).into_owned();
            }
        }
        event
    }
}

/// False if the event made a real change, but the reversal put back only bookkeeping such as a date.
fn had_effect<'a>(
    logged: impl Iterator<Item = &'a Change>,
    mut made: impl Iterator<Item = &'a Change>,
) -> bool {
    let is_substantial = |change: &Change| !change.is_bookkeeping || !matches!(change.op, Op::Field(_));
    logged.filter(|change| is_substantial(change)).count() == 0 || made.any(is_substantial)
}

/// Says why a value was left alone, or why it did not return to what it was before the event.
fn explain(transaction: &mut Transaction, event: &Event, change: &Change, fate: Fate) {
    let Op::Field(edit) = &change.op else { return };
    let (field, note) = (&edit.path, &change.note);
    let explanation = match fate {
        _ if change.is_bookkeeping => return,
        Fate::Lost => format!(
            "`{field}` in {note} was left as it is: the note had already lost that change, as after a stale \
            save or `git checkout`"
        ),
        Fate::EditedByHand if edit.delta => {
            format!(
                "`{field}` in {note} has been edited by hand since, so only the difference was taken back"
            )
        }
        Fate::EditedByHand => return,
    };
    let is_secret = event.is_secret_change(change) || transaction.is_secret_file(note);
    transaction.restoring(change, is_secret, |transaction| transaction.report_effect(explanation));
}

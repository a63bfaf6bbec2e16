//! Finds fields that two copies of a campaign changed apart. Git can merge that without a conflict,
//! and one of the two changes is then lost.

use std::collections::{BTreeMap, HashSet};

use super::{History, visible};
use crate::engine::visibility::View;
use crate::error::Problem;
use crate::markdown::fields::display;
use crate::storage::change::{Change, Event, Op};

/// How many earlier changes of a field are compared with its last.
const LOOK_BACK: usize = 32;

impl History {
    /// Torn lines and forks.
    pub fn warnings(&self, view: &View<'_>) -> Vec<Problem> {
        let torn = self.problems.iter().filter(|_| view.character().is_none()).cloned();
        torn.chain(self.forks(view)).collect()
    }

    /// The forks, if a merge is the last thing that happened. Otherwise only the ledger's end is read.
    pub fn fresh_forks(view: &View<'_>) -> crate::error::Result<Vec<Problem>> {
        let root = view.campaign().root();
        let merged = crate::storage::ledger::recent(root, view.now().session)?.heads.len() > 1;
        Ok(if merged { Self::load(root)?.forks(view) } else { Vec::new() })
    }

    /// A fork is reported until an event that has seen both sides changes the field.
    pub fn forks(&self, view: &View<'_>) -> Vec<Problem> {
        if self.events.windows(2).all(|pair| pair[1].parents.contains(&pair[0].id)) {
            return Vec::new();
        }
        let mut by_field: BTreeMap<(&str, String), Vec<(&Event, &Change)>> = BTreeMap::new();
        for event in self.standing() {
            for change in event.direct_changes().filter(|change| {
                !change.is_bookkeeping
                    && event.calls.get(change.call).is_some_and(|call| view.is_gm() || !call.secret)
            }) {
                if let Op::Field(edit) = &change.op {
                    by_field
                        .entry((
                            &change.note,
                            serde_json::to_string(&edit.path).unwrap_or_default().to_lowercase(),
                        ))
                        .or_default()
                        .push((event, change));
                }
            }
        }
        let fork = |changes: &Vec<(&Event, &Change)>| {
            let ((last, ours), earlier) = changes.split_last()?;
            let (other, theirs) =
                earlier.iter().rev().take(LOOK_BACK).find(|(event, _)| !self.has_seen(last, event))?;
            let Op::Field(edit) = &ours.op else { return None };
            let (ours, theirs) = (visible::change(view, ours)?, visible::change(view, theirs)?);
            let side = |event: &Event, change: &visible::VisibleChange| {
                format!(
                    "{} → {} in event {}",
                    display(&change.before),
                    display(&change.after),
                    event.id.short()
                )
            };
            let line = view
                .campaign()
                .file(&ours.note)
                .ok()
                .flatten()
                .map_or(1, |file| file.note.line_of(edit.path.key()));
            let message = format!(
                "two copies of the campaign changed `{}` apart: {}, and {}",
                ours.field,
                side(other, &theirs),
                side(last, &ours)
            );
            (edit.delta || ours.after != theirs.after).then(|| {
                Problem::warning("forked-ledger", &ours.note, line, message).with_fix("the note may hold only one of the two; set the right value with a tool, or undo one event")
            })
        };
        by_field.values().filter_map(fork).collect()
    }

    /// Whether `earlier` is `event` or among its ancestors. Where the trail is broken, it may be.
    fn has_seen(&self, event: &Event, earlier: &Event) -> bool {
        let (mut trail, mut visited) = (vec![&event.id], HashSet::new());
        while let Some(id) = trail.pop() {
            match self.get(id).filter(|_| *id != earlier.id) {
                Some(ancestor) => trail.extend(
                    ancestor
                        .parents
                        .iter()
                        .filter(|parent| **parent >= earlier.id && visited.insert(*parent)),
                ),
                None => return true,
            }
        }
        false
    }
}

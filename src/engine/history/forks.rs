//! Finds properties that two copies of a campaign changed independently. Git can merge such changes
//! without a conflict, and one of the two is then lost.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::History;
use super::visible::{self, VisibleChange};
use crate::engine::visibility::View;
use crate::error::{Problem, Result};
use crate::markdown::fields::display;
use crate::model::NotePath;
use crate::storage::change::{Event, Op};
use crate::storage::ledger::{self, ChangeKind, EventHeader};

/// How many earlier changes of a property are compared with its last change.
const MAX_EARLIER_CHANGES: usize = 32;

/// Where a change is in the ledger: the position of its event, and its index in that event.
#[derive(Clone, Copy)]
struct ChangePosition {
    event: usize,
    change: usize,
}

impl History {
    /// The `torn-ledger-line` and `forked-ledger` warnings. A character is not told of torn lines.
    pub(super) fn warnings(&self, view: &View<'_>) -> Vec<Problem> {
        let mut warnings = Vec::new();
        if view.character().is_none() {
            warnings.extend_from_slice(&self.index.torn_lines);
        }
        warnings.extend(self.forks(view));
        warnings
    }

    /// The `forked-ledger` warnings, if a merge is the last thing that happened to the ledger.
    pub(super) fn fresh_forks(view: &View<'_>) -> Result<Vec<Problem>> {
        let root = view.campaign.root();
        if ledger::recent(root, view.now().session)?.heads.len() <= 1 {
            return Ok(Vec::new());
        }
        Ok(Self::of(view.campaign)?.forks(view))
    }

    /// A fork is reported until an event that descends from both sides changes the property.
    fn forks(&self, view: &View<'_>) -> Vec<Problem> {
        if self.headers().windows(2).all(|pair| pair[1].parents.contains(&pair[0].id)) {
            return Vec::new();
        }
        let graph = EventGraph::new(self);
        let mut warnings = Vec::new();
        for changes in self.changes_by_property(view).values() {
            let Some((last, earlier)) = changes.split_last() else { continue };
            let mut earlier = earlier.iter().rev().take(MAX_EARLIER_CHANGES);
            if let Some(rival) = earlier.find(|change| !graph.may_descend_from(last.event, change.event)) {
                warnings.extend(self.fork_warning(view, *rival, *last));
            }
        }
        warnings
    }

    /// For each note and property, the changes to it that are in effect, oldest first. Bookkeeping
    /// is left out, and so are calls that are secret from `view`.
    fn changes_by_property(&self, view: &View<'_>) -> BTreeMap<(NotePath, String), Vec<ChangePosition>> {
        let mut by_property: BTreeMap<_, Vec<ChangePosition>> = BTreeMap::new();
        let edits_a_property =
            |header: &&EventHeader| header.changes.iter().any(|change| change.kind == ChangeKind::Field);
        for header in self.in_effect().filter(edits_a_property) {
            let (Some(position), Some(event)) = (self.position(&header.id), self.parse(header)) else {
                continue;
            };
            for (index, change) in event.changes.iter().enumerate() {
                let Op::Field(edit) = &change.op else { continue };
                let is_call_visible =
                    event.calls.get(change.call).is_some_and(|call| view.is_gm() || !call.secret);
                if header.changes[index].is_direct && !change.is_bookkeeping && is_call_visible {
                    let property = serde_json::to_string(&edit.path).unwrap_or_default().to_lowercase();
                    let changes = by_property.entry((change.note.clone(), property)).or_default();
                    changes.push(ChangePosition { event: position, change: index });
                }
            }
        }
        by_property
    }

    /// Returns `None` if a side is hidden, or if both sides set the same value.
    fn fork_warning(
        &self,
        view: &View<'_>,
        earlier: ChangePosition,
        last: ChangePosition,
    ) -> Option<Problem> {
        let earlier_event = self.event(&self.headers()[earlier.event])?;
        let last_event = self.event(&self.headers()[last.event])?;
        let Op::Field(edit) = &last_event.changes[last.change].op else { return None };
        let earlier_change = visible::change(view, &earlier_event.changes[earlier.change])?;
        let last_change = visible::change(view, &last_event.changes[last.change])?;
        if !edit.delta && last_change.after == earlier_change.after {
            return None;
        }
        let file = view.campaign.file(&last_change.note).ok().flatten();
        let line = file.map_or(1, |file| file.note.line_of(edit.path.key()));
        let message = format!(
            "two copies of the campaign changed `{}` apart: {}, and {}",
            last_change.field,
            describe_side(earlier_event, &earlier_change),
            describe_side(last_event, &last_change)
        );
        let fix = "the note may hold only one of the two; set the right value with a tool, or undo one event";
        Some(Problem::warning("forked-ledger", &last_change.note, line, message).with_fix(fix))
    }
}

fn describe_side(event: &Event, change: &VisibleChange) -> String {
    format!("{} → {} in event {}", display(&change.before), display(&change.after), event.id.short())
}

/// The events' ancestry. Events are named by their positions in the ledger.
struct EventGraph<'a> {
    history: &'a History,
    /// For each event, the start of the run that it is in. Within a run, each event's only parent is
    /// the event before it, so a search can skip the run in one step.
    run_starts: Vec<usize>,
}

impl<'a> EventGraph<'a> {
    fn new(history: &'a History) -> Self {
        let headers = history.headers();
        let mut run_starts = Vec::with_capacity(headers.len());
        for (position, header) in headers.iter().enumerate() {
            let continues_run = position > 0
                && matches!(header.parents.as_slice(), [only] if *only == headers[position - 1].id);
            run_starts.push(if continues_run { run_starts[position - 1] } else { position });
        }
        Self { history, run_starts }
    }

    /// True if `earlier` is `event` or an ancestor of it. Also true if an ancestor is missing from
    /// the ledger, since it cannot then be ruled out.
    fn may_descend_from(&self, event: usize, earlier: usize) -> bool {
        let headers = self.history.headers();
        let (mut pending, mut visited) = (vec![event], FxHashSet::default());
        while let Some(position) = pending.pop() {
            let run_start = self.run_starts[position];
            if run_start <= earlier {
                return true;
            }
            for parent in &headers[run_start].parents {
                if *parent >= headers[earlier].id && visited.insert(parent) {
                    let Some(position) = self.history.position(parent) else { return true };
                    pending.push(position);
                }
            }
        }
        false
    }
}

//! Which events descend from which.

use rustc_hash::FxHashSet;

use crate::engine::history::History;

/// The events' ancestry. Events are named by their positions in the ledger.
pub struct EventGraph<'a> {
    history: &'a History,
    /// For each event, the start of the run that it is in. Within a run, each event's only parent is
    /// the event before it, so a search can skip the run in one step.
    run_starts: Vec<usize>,
}

impl<'a> EventGraph<'a> {
    pub fn new(history: &'a History) -> Self {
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
    pub fn may_descend_from(&self, event: usize, earlier: usize) -> bool {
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

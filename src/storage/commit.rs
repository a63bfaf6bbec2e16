//! Writes a plan, all or nothing. The caller holds the lock.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::change::Plan;
use super::disk::Disk;
use super::journal::{self, Journal};
use super::recovery::{self, Settled};
use super::swap::Swap;
use super::{git, ledger, paths};
use crate::error::{Code, Error, Problem, Result};

/// Gives any warnings. On an error the notes are as they were, or will be after the next recovery.
pub fn commit(root: &Path, disk: &dyn Disk, plan: Plan) -> Result<Vec<Problem>> {
    plan.files.iter().try_for_each(|file| paths::ensure_writable(&file.path))?;
    let journal = Journal { head: git::head(root), plan };
    if let Err(cause) = journal.write(root, disk) {
        let _ = disk.remove(&journal::path(root));
        return Err(Error::io("write", "the journal", &cause));
    }
    let mut landed = 0;
    let Err(error) = write(root, disk, &journal, &mut landed) else {
        // The ledger has the event, so a clean-up that fails is only left for the next run.
        return Ok(recovery::clean_up(root, disk, &journal).unwrap_or_default());
    };
    match recovery::settle(root, disk, &journal, Some(landed)) {
        Ok(Settled::Committed(problems)) => Ok(problems),
        Ok(Settled::TakenBack(problems)) if problems.is_empty() => Err(error),
        Ok(Settled::TakenBack(problems)) => {
            let notes: Vec<String> = problems.iter().map(|p| format!("{}: {}", p.path, p.message)).collect();
            Err(error.with_hint(notes.join("; ")))
        }
        Err(_) => Err(error.with_hint(
            "the next command will finish this write or take it back; see `log` before you repeat it",
        )),
    }
}

fn write(root: &Path, disk: &dyn Disk, journal: &Journal, landed: &mut usize) -> Result<()> {
    let swaps = journal.swaps(root, disk);
    let files = || journal.plan.files.iter().zip(&swaps);
    // A secret note can be among the files, so an error names a path only if it is public.
    let name = |path: &str| {
        let secret = journal.plan.event.changes.iter().all(|change| change.note != path || change.secret);
        if secret { "a note".to_owned() } else { path.to_owned() }
    };
    let failed = |path: &str, cause: io::Error| Error::io("write", name(path), &cause);
    let crossed = |path: &str| {
        Error::new(Code::Changed, format!("{} changed while it was being written", name(path)))
            .with_hint("the other change was kept and this one was not made; try again")
    };
    // Writing them all before syncing any lets the file system commit them together.
    for step in [Swap::write, Swap::sync] {
        files().try_for_each(|(file, swap)| step(swap).map_err(|cause| failed(&file.path, cause)))?;
    }
    for (file, swap) in files() {
        *landed += 1;
        if !swap.land().map_err(|cause| failed(&file.path, cause))? {
            *landed -= 1;
            return Err(crossed(&file.path));
        }
    }
    for folder in swaps.iter().map(|swap| swap.folder()).collect::<BTreeSet<_>>() {
        disk.sync(folder).map_err(|cause| Error::io("sync", "a folder", &cause))?;
    }
    // A `git reset` between two of the files would have put the first back, and left half a commit.
    for (file, swap) in files() {
        if swap.is_put_back().map_err(|cause| failed(&file.path, cause))? {
            return Err(crossed(&file.path));
        }
    }
    ledger::append(root, disk, &journal.plan.event).map_err(|cause| Error::io("write", "the ledger", &cause))
}

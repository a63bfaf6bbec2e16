//! Writes a plan, all or nothing. The caller holds the lock.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use super::change::Plan;
use super::disk::Disk;
use super::journal::{self, Journal};
use super::recovery::{self, Outcome};
use super::swap::Swap;
use super::{git, ledger, paths};
use crate::error::{Code, Error, Problem, Result};

/// Writes the journal, then the files, then the ledger's line, which is what makes it a commit.
///
/// Returns any warnings. After an error the notes are as they were, or will be after the next recovery.
pub fn commit(root: &Path, disk: &dyn Disk, plan: Plan) -> Result<Vec<Problem>> {
    for file in &plan.files {
        paths::ensure_replaceable(file)?;
    }
    let journal = Journal { head: git::head(root), plan };
    if let Err(cause) = journal.write(root, disk) {
        let _ = disk.remove(&journal::path(root));
        return Err(Error::io("write", "the journal", &cause));
    }
    let mut replaced = 0;
    let Err(error) = write(root, disk, &journal, &mut replaced) else {
        // The ledger has the event, so the commit stands. If the clean-up fails, the next run repeats it.
        return Ok(recovery::clean_up(root, disk, &journal).unwrap_or_else(|cause| {
            let message =
                format!("the change was committed and stands, but its temporary files remain: {cause}");
            vec![
                Problem::remark("clean-up-failed".to_owned(), message)
                    .with_fix("the next command removes them"),
            ]
        }));
    };
    match recovery::finish_or_roll_back(root, disk, &journal, Some(replaced)) {
        Ok(Outcome::Committed(problems)) => Ok(problems),
        Ok(Outcome::RolledBack(problems)) if problems.is_empty() => Err(error),
        Ok(Outcome::RolledBack(problems)) => {
            let conflicts: Vec<String> =
                problems.iter().map(|p| format!("{}: {}", p.path, p.message)).collect();
            Err(error.with_hint(conflicts.join("; ")))
        }
        Err(_) => Err(error.with_hint(
            "the next command will finish this write or take it back; see `log` before you repeat it",
        )),
    }
}

/// Counts in `replaced` how many files may have been replaced, for the rollback after an error.
fn write(root: &Path, disk: &dyn Disk, journal: &Journal, replaced: &mut usize) -> Result<()> {
    let swaps = journal.swaps(root, disk);
    let files = || journal.plan.files.iter().zip(&swaps);
    // A secret note can be among the files, so an error names a path only if it is public.
    let public_name = |path: &str| {
        let is_secret = journal.plan.event.changes.iter().all(|change| change.note != path || change.secret);
        if is_secret { "a note".to_owned() } else { path.to_owned() }
    };
    let write_error = |path: &str, cause: io::Error| Error::io("write", public_name(path), &cause);
    let changed_meanwhile = |path: &str| {
        Error::new(Code::Changed, format!("{} changed while it was being written", public_name(path)))
            .with_hint("the other change was kept and this one was not made; try again")
    };
    // Writing them all before syncing any lets the file system commit them together.
    for step in [Swap::write_temp_file, Swap::sync_temp_file] {
        for (file, swap) in files() {
            step(swap).map_err(|cause| write_error(&file.path, cause))?;
        }
    }
    for (file, swap) in files() {
        *replaced += 1;
        if !swap.replace_target().map_err(|cause| write_error(&file.path, cause))? {
            *replaced -= 1;
            return Err(changed_meanwhile(&file.path));
        }
    }
    for folder in swaps.iter().map(|swap| swap.folder()).collect::<BTreeSet<_>>() {
        disk.sync(folder).map_err(|cause| Error::io("sync", "a folder", &cause))?;
    }
    // A `git reset` between two of the files would have restored the first, and left half a commit.
    for (file, swap) in files() {
        if swap.target_is_unchanged().map_err(|cause| write_error(&file.path, cause))? {
            return Err(changed_meanwhile(&file.path));
        }
    }
    ledger::append(root, disk, &journal.plan.event).map_err(|cause| Error::io("write", "the ledger", &cause))
}

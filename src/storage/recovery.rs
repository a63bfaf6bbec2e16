//! Finishes or rolls back an interrupted commit. Every step can itself be interrupted and repeated.

use std::io;
use std::path::Path;

use super::change::FileEdit;
use super::change::revert::{self, Reverted, WasWritten};
use super::disk::Disk;
use super::journal::{self, Journal, rescue};
use super::swap::Swap;
use super::{git, ledger, paths};
use crate::error::{Error, Problem, Result};

const JOURNAL: &str = ".palimpsest/journal";

/// How an interrupted commit ended, with the warnings for the user.
pub enum Outcome {
    Committed(Vec<Problem>),
    RolledBack(Vec<Problem>),
}

/// True if a commit is unfinished.
pub fn is_needed(root: &Path) -> bool {
    journal::path(root).exists()
}

/// Deals with any unfinished commit, and returns warnings for the user. The caller holds the exclusive lock.
pub fn recover(root: &Path, disk: &dyn Disk) -> Result<Vec<Problem>> {
    let recovery_error = |cause: io::Error| Error::io("recover from", JOURNAL, &cause);
    let Some(bytes) = disk.read(&journal::path(root)).map_err(recovery_error)? else { return Ok(Vec::new()) };
    let rescue_journal = |message: &str| -> Result<Problem> {
        let rescued_path = rescue(root, disk, "journal.json", &bytes).map_err(recovery_error)?;
        Ok(Problem::warning("interrupted-write", &rescued_path, 1, message))
    };
    let problems = match serde_json::from_slice::<Journal>(&bytes) {
        // A commit touches no note until its journal is completely written.
        Err(_) => {
            vec![rescue_journal("a write was cut off and its journal cannot be read; no note was touched")?]
        }
        Ok(journal) if !is_safe(&journal) => {
            vec![rescue_journal(
                "a journal names a path outside the campaign and was refused; no note was touched",
            )?]
        }
        Ok(journal) if ledger::contains(root, disk, &journal.plan.event).map_err(recovery_error)? => {
            ledger::sync(root, disk, &journal.plan.event).map_err(recovery_error)?;
            return clean_up(root, disk, &journal).map_err(recovery_error);
        }
        Ok(journal) if !git::descends_from(root, journal.head.as_deref()) => {
            let problem = rescue_journal(
                "a write was cut off, and git has moved to other history since; no note was touched",
            )?;
            return Ok([vec![problem], clean_up(root, disk, &journal).map_err(recovery_error)?].concat());
        }
        Ok(journal) => {
            let problem = rescue_journal("a write was cut off and has been taken back; its journal is kept")?;
            let (Outcome::Committed(conflicts) | Outcome::RolledBack(conflicts)) =
                finish_or_roll_back(root, disk, &journal, None).map_err(recovery_error)?;
            return Ok([vec![problem], conflicts].concat());
        }
    };
    disk.remove(&journal::path(root)).map_err(recovery_error)?;
    Ok(problems)
}

/// True if the journal leads to no file outside the campaign. The event's id is part of the
/// temporary files' names.
fn is_safe(journal: &Journal) -> bool {
    journal.plan.event.id.chars().all(|c| c.is_ascii_alphanumeric())
        && journal.plan.files.iter().all(|file| paths::ensure_replaceable(file).is_ok())
}

/// Finishes the commit if the ledger has its event, and otherwise rolls it back. `replaced` is how
/// many files may have been replaced, if that is known.
pub fn finish_or_roll_back(
    root: &Path,
    disk: &dyn Disk,
    journal: &Journal,
    replaced: Option<usize>,
) -> io::Result<Outcome> {
    let event = &journal.plan.event;
    if ledger::contains(root, disk, event)? {
        ledger::sync(root, disk, event)?;
        return clean_up(root, disk, journal).map(Outcome::Committed);
    }
    let mut problems = Vec::new();
    let swaps = journal.swaps(root, disk);
    for (index, file) in journal.plan.files.iter().enumerate().take(replaced.unwrap_or(usize::MAX)).rev() {
        let was_never_replaced = file.after.is_some()
            && disk.read(&swaps[index].temp_file)?.as_deref() == file.after.as_deref().map(str::as_bytes);
        // When a commit removes a note, the text stays in the temporary file. If both are gone, someone
        // else removed the note. It is restored all the same, since that loses nothing.
        let was_removed_by_another = file.after.is_none()
            && disk.read(&swaps[index].temp_file)?.is_none()
            && disk.read(&swaps[index].target)?.is_none();
        if (!was_never_replaced && !roll_back_file(root, disk, journal, index, &mut problems)?)
            || was_removed_by_another
        {
            let message = "this note was edited during a write that was cut off, and may hold part of it";
            problems.push(
                Problem::warning("recovery-conflict", &file.path, 1, message)
                    .with_fix("compare it with the journal in .palimpsest/rescued/"),
            );
        }
    }
    if !problems.is_empty() {
        rescue(root, disk, "journal.json", &serde_json::to_vec(journal)?)?;
    }
    problems.extend(clean_up(root, disk, journal)?);
    Ok(Outcome::RolledBack(problems))
}

/// Rolls back one file of the commit. Returns false if part of the commit may be left in it.
fn roll_back_file(
    root: &Path,
    disk: &dyn Disk,
    journal: &Journal,
    index: usize,
    problems: &mut Vec<Problem>,
) -> io::Result<bool> {
    let file = &journal.plan.files[index];
    let path = root.join(&file.path);
    let Ok(current) = disk.read(&path)?.map(String::from_utf8).transpose() else { return Ok(false) };
    let (wanted, is_complete) = match &current {
        _ if current == file.before || current == file.after => (file.before.clone(), true),
        Some(text) if file.before.is_some() && file.after.is_some() => {
            revert_each_change(journal, file, text)
        }
        _ => (current.clone(), false),
    };
    let swap = Swap::new(disk, path, &rollback_tag(journal, index), current.as_deref(), wanted.as_deref())
        .moved_from(journal.last_path_of(&file.path).map(|path| root.join(path)));
    problems.extend(remove_temp_file(root, disk, &swap.temp_file, file)?);
    if wanted != current {
        swap.prepare()?;
        if !swap.replace_target()? {
            return Ok(false);
        }
    }
    // Synced even if nothing was left to do: an earlier recovery may have been interrupted before this step.
    if swap.folder().is_dir() {
        disk.sync(swap.folder())?;
    }
    if disk.read(&swap.temp_file)?.as_deref() == current.as_deref().map(str::as_bytes) {
        disk.remove(&swap.temp_file)?;
    }
    Ok(is_complete)
}

fn rollback_tag(journal: &Journal, index: usize) -> String {
    format!("{}-{index}-back", journal.plan.event.id)
}

/// Reverts the commit's changes in a file that someone has edited since. Returns the new text, and
/// whether every change that matters is gone from it.
fn revert_each_change(journal: &Journal, file: &FileEdit, text: &str) -> (Option<String>, bool) {
    let (mut text, mut is_complete) = (text.to_owned(), true);
    for change in journal.plan.event.changes.iter().rev().filter(|change| change.note == file.path) {
        match revert::edit(&file.path, &text, &change.op, WasWritten::Possibly) {
            Reverted::To(reverted, _) => text = reverted,
            Reverted::AlreadyGone => {}
            Reverted::TextNotFound | Reverted::Conflict => is_complete &= change.is_bookkeeping,
        }
    }
    (Some(text), is_complete)
}

/// Removes the temporary files and the journal. Returns a warning for each file that had to be rescued.
pub fn clean_up(root: &Path, disk: &dyn Disk, journal: &Journal) -> io::Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for (index, (file, swap)) in journal.plan.files.iter().zip(journal.swaps(root, disk)).enumerate() {
        let rollback = Swap::new(disk, swap.target.clone(), &rollback_tag(journal, index), None, None);
        for temp_file in [swap.temp_file, rollback.temp_file] {
            problems.extend(remove_temp_file(root, disk, &temp_file, file)?);
        }
    }
    disk.remove(&journal::path(root))?;
    Ok(problems)
}

/// Removes a temporary file. If it holds text that is not the commit's, which happens when an editor
/// saves during a swap, that text is rescued first and a warning is returned.
fn remove_temp_file(
    root: &Path,
    disk: &dyn Disk,
    temp_file: &Path,
    file: &FileEdit,
) -> io::Result<Option<Problem>> {
    let Some(bytes) = disk.read(temp_file)? else { return Ok(None) };
    let is_from_commit =
        [&file.before, &file.after].into_iter().flatten().any(|text| text.as_bytes().starts_with(&bytes));
    let rescued_path = if is_from_commit { None } else { Some(rescue(root, disk, "displaced.md", &bytes)?) };
    disk.remove(temp_file)?;
    let Some(rescued_path) = rescued_path else { return Ok(None) };
    let message = format!("a save of this note crossed a write, and is kept as {rescued_path}");
    let problem = Problem::warning("recovery-conflict", &file.path, 1, message);
    Ok(Some(problem.with_fix("copy what you need from it into the note")))
}

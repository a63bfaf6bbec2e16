//! Finishes or takes back a commit that was cut off. Every step can itself be cut off and repeated.

use std::io;
use std::path::Path;

use super::change::revert::{self, Landed, Reverted};
use super::change::{FileEdit, Op};
use super::disk::Disk;
use super::journal::{self, Journal, rescue};
use super::swap::Swap;
use super::{git, ledger, paths};
use crate::error::{Error, Problem, Result};

const JOURNAL: &str = ".palimpsest/journal";

pub enum Settled {
    Committed(Vec<Problem>),
    TakenBack(Vec<Problem>),
}

pub fn is_needed(root: &Path) -> bool {
    journal::path(root).exists()
}

/// The caller holds the exclusive lock. Gives what the user must be told.
pub fn recover(root: &Path, disk: &dyn Disk) -> Result<Vec<Problem>> {
    let failed = |cause: io::Error| Error::io("recover from", JOURNAL, &cause);
    let Some(bytes) = disk.read(&journal::path(root)).map_err(failed)? else { return Ok(Vec::new()) };
    let set_aside = |message: &str| -> Result<Problem> {
        let kept = rescue(root, disk, "journal.json", &bytes).map_err(failed)?;
        Ok(Problem::warning("interrupted-write", &kept, 1, message))
    };
    let problems = match serde_json::from_slice::<Journal>(&bytes) {
        // No note is touched until the journal is whole.
        Err(_) => vec![set_aside("a write was cut off and its journal cannot be read; no note was touched")?],
        Ok(journal) if !is_safe(&journal) => {
            vec![set_aside(
                "a journal names a path outside the campaign and was refused; no note was touched",
            )?]
        }
        Ok(journal) if ledger::has(root, disk, &journal.plan.event).map_err(failed)? => {
            ledger::sync(root, disk, &journal.plan.event).map_err(failed)?;
            return clean_up(root, disk, &journal).map_err(failed);
        }
        Ok(journal) if !git::descends_from(root, journal.head.as_deref()) => {
            let problem = set_aside(
                "a write was cut off, and git has moved to other history since; no note was touched",
            )?;
            return Ok([vec![problem], clean_up(root, disk, &journal).map_err(failed)?].concat());
        }
        Ok(journal) => {
            let problem = set_aside("a write was cut off and has been taken back; its journal is kept")?;
            let (Settled::Committed(rest) | Settled::TakenBack(rest)) =
                settle(root, disk, &journal, None).map_err(failed)?;
            return Ok([vec![problem], rest].concat());
        }
    };
    disk.remove(&journal::path(root)).map_err(failed)?;
    Ok(problems)
}

fn is_safe(journal: &Journal) -> bool {
    journal.plan.event.id.chars().all(|c| c.is_ascii_alphanumeric())
        && journal.plan.files.iter().all(|file| paths::ensure_writable(&file.path).is_ok())
}

/// Ends a commit one way or the other. `landed` is how many files may have been replaced, if known.
pub fn settle(root: &Path, disk: &dyn Disk, journal: &Journal, landed: Option<usize>) -> io::Result<Settled> {
    let event = &journal.plan.event;
    if ledger::has(root, disk, event)? {
        ledger::sync(root, disk, event)?;
        return clean_up(root, disk, journal).map(Settled::Committed);
    }
    let mut problems = Vec::new();
    let swaps = journal.swaps(root, disk);
    for (index, file) in journal.plan.files.iter().enumerate().take(landed.unwrap_or(usize::MAX)).rev() {
        let never_landed = file.after.is_some()
            && disk.read(&swaps[index].spare)?.as_deref() == file.after.as_deref().map(str::as_bytes);
        // A note that we removed leaves a spare. One gone without it is put back too, since that loses nothing.
        let was_taken = file.after.is_none()
            && disk.read(&swaps[index].spare)?.is_none()
            && disk.read(&swaps[index].target)?.is_none();
        if (!never_landed && !take_back(root, disk, journal, index, &mut problems)?) || was_taken {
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
    Ok(Settled::TakenBack(problems))
}

/// False if something of the commit may be left in the file.
fn take_back(
    root: &Path,
    disk: &dyn Disk,
    journal: &Journal,
    index: usize,
    problems: &mut Vec<Problem>,
) -> io::Result<bool> {
    let file = &journal.plan.files[index];
    let path = root.join(&file.path);
    let Ok(current) = disk.read(&path)?.map(String::from_utf8).transpose() else { return Ok(false) };
    let (wanted, whole) = match &current {
        _ if current == file.before || current == file.after => (file.before.clone(), true),
        Some(text) if file.before.is_some() && file.after.is_some() => change_by_change(journal, file, text),
        _ => (current.clone(), false),
    };
    let swap = Swap::new(disk, path, &back_tag(journal, index), current.as_deref(), wanted.as_deref());
    problems.extend(sweep(root, disk, &swap.spare, file)?);
    if wanted != current {
        swap.stage()?;
        if !swap.land()? {
            return Ok(false);
        }
    }
    // Also where nothing was left to do: an earlier recovery may have been cut off before this step.
    if swap.folder().is_dir() {
        disk.sync(swap.folder())?;
    }
    if disk.read(&swap.spare)?.as_deref() == current.as_deref().map(str::as_bytes) {
        disk.remove(&swap.spare)?;
    }
    Ok(whole)
}

fn back_tag(journal: &Journal, index: usize) -> String {
    format!("{}-{index}-back", journal.plan.event.id)
}

fn change_by_change(journal: &Journal, file: &FileEdit, text: &str) -> (Option<String>, bool) {
    let (mut text, mut whole) = (text.to_owned(), true);
    for change in journal.plan.event.changes.iter().rev().filter(|change| change.note == file.path) {
        let reverted = match &change.op {
            Op::Field(edit) => revert::field(&file.path, &text, edit, Landed::Perhaps),
            Op::Text(edit) => revert::text(&text, edit, Landed::Perhaps),
            Op::File { .. } | Op::Move { .. } => Reverted::Conflict,
        };
        match reverted {
            Reverted::To(reverted, _) => text = reverted,
            Reverted::Already => {}
            Reverted::Left | Reverted::Conflict => whole &= change.is_bookkeeping,
        }
    }
    (Some(text), whole)
}

/// Removes the spare files and the journal.
pub fn clean_up(root: &Path, disk: &dyn Disk, journal: &Journal) -> io::Result<Vec<Problem>> {
    let mut problems = Vec::new();
    for (index, (file, swap)) in journal.plan.files.iter().zip(journal.swaps(root, disk)).enumerate() {
        let back = Swap::new(disk, swap.target.clone(), &back_tag(journal, index), None, None);
        for spare in [swap.spare, back.spare] {
            problems.extend(sweep(root, disk, &spare, file)?);
        }
    }
    disk.remove(&journal::path(root))?;
    Ok(problems)
}

/// Removes a spare file, first rescuing it if it holds anything but the commit's own bytes.
fn sweep(root: &Path, disk: &dyn Disk, spare: &Path, file: &FileEdit) -> io::Result<Option<Problem>> {
    let Some(bytes) = disk.read(spare)? else { return Ok(None) };
    let is_ours =
        [&file.before, &file.after].into_iter().flatten().any(|text| text.as_bytes().starts_with(&bytes));
    let kept = if is_ours { None } else { Some(rescue(root, disk, "displaced.md", &bytes)?) };
    disk.remove(spare)?;
    Ok(kept.map(|kept| {
        Problem::warning(
            "recovery-conflict",
            &file.path,
            1,
            format!("a save of this note crossed a write, and is kept as {kept}"),
        )
        .with_fix("copy what you need from it into the note")
    }))
}

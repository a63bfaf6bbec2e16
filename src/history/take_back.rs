//! Reverts whole events in a draft, change by change, keeping all that people have written since.

use std::collections::BTreeSet;

use super::proposal;
use crate::change::event::short_id;
use crate::change::revert::{self, Landed, Reverted};
use crate::change::{Change, Event, Op};
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::note::fields;
use crate::store::place::UNDONE;
use crate::story::identity;

/// Reverts `changes` of `event`, which are given oldest first.
pub fn take_back(draft: &mut Draft, event: &Event, changes: &[&Change]) -> Result<()> {
    draft.start_restoring();
    let before = draft.campaign().clone();
    // A first pass finds the files that must be spared, and most often is the only one.
    let mut trial = draft.clone();
    let mut pass = Pass { event, changes, spared: BTreeSet::new(), to_spare: BTreeSet::new() };
    let tried = pass.run(&mut trial);
    if pass.to_spare.is_empty() {
        tried?;
        *draft = trial;
    } else {
        pass.spared = std::mem::take(&mut pass.to_spare);
        pass.run(draft)?;
    }
    if before.special("open-threads").is_some_and(|summary| pass.spared.contains(&summary.path)) {
        for note in changes.iter().map(|change| &change.note).collect::<BTreeSet<_>>() {
            if draft.campaign().row(note).is_some_and(|row| row.kind.is_thread()) {
                draft.softly(|draft| draft.keep_summary_in_step(&before, note))?;
            }
        }
    }
    changes.iter().try_for_each(|change| proposal::reopen(draft, &change.note))
}

struct Pass<'a> {
    event: &'a Event,
    changes: &'a [&'a Change],
    /// Files whose edits are not reverted one by one: a new note that a person has added to, and a
    /// summary whose moved block they have.
    spared: BTreeSet<String>,
    to_spare: BTreeSet<String>,
}

impl Pass<'_> {
    fn run(&mut self, draft: &mut Draft) -> Result<()> {
        for change in self.changes.iter().rev() {
            let hidden = change.secret || self.event.calls.get(change.call).is_some_and(|call| call.secret);
            let reverted = draft.restoring(change, hidden, |draft| self.revert(draft, change));
            // Why a hidden change cannot be undone is for the GM alone.
            reverted.map_err(|error| match (hidden || draft.is_secret_file(&change.note)) && !draft.gm {
                true => Error::new(
                    error.code(),
                    format!("event {} cannot be taken back whole", short_id(&self.event.id)),
                )
                .with_hint("pass `--gm` to see why"),
                false => error,
            })?;
        }
        Ok(())
    }

    fn revert(&mut self, draft: &mut Draft, change: &Change) -> Result<()> {
        let path = change.note.as_str();
        crate::store::place::ensure_writable(path)?;
        let exists = draft.campaign().file(path)?.is_some();
        let reverted = match &change.op {
            Op::Move { to } if draft.campaign().file(to)?.is_some() && !exists => {
                return draft.move_file(to, path);
            }
            Op::Move { .. } => Reverted::Conflict,
            Op::File { before: None, after } => {
                return self.uncreate(draft, change, after.as_deref().unwrap_or_default());
            }
            Op::File { before: Some(text), after: None } if !exists => {
                return draft.create_file(path, text.clone());
            }
            Op::File { .. } => Reverted::Conflict,
            _ if self.spared.contains(path) || (!exists && (change.soft || self.creates(path))) => {
                return Ok(());
            }
            _ if !exists => Reverted::Conflict,
            Op::Field(edit) => revert::field(path, draft.open(path)?.note.text(), edit, Landed::Surely),
            Op::Text(edit) => revert::text(draft.open(path)?.note.text(), edit, Landed::Surely),
        };
        match reverted {
            Reverted::To(text, op) => {
                let before = draft.campaign().clone();
                let subtracted = matches!((&*op, &change.op), (Op::Field(now), Op::Field(then)) if now.after != then.before);
                draft.record(path, Some(text), *op, |_| false)?;
                let in_range = if subtracted {
                    draft.ensure_rules_hold(&before, path).and(draft.now().map(drop))
                } else {
                    Ok(())
                };
                in_range.map_err(|breach| {
                    Error::new(
                        Code::UndoConflict,
                        format!("taking it back would break a rule: {}", breach.message()),
                    )
                    .in_file(path)
                    .with_hint("undo the later events first; `log` lists them")
                })
            }
            Reverted::Already if !self.moves_a_block(path) => Ok(()),
            _ if (self.creates(path) && !change.soft) || self.moves_a_block(path) => {
                self.to_spare.insert(path.to_owned());
                Ok(())
            }
            Reverted::Left if !change.soft => {
                draft.warn(
                    "text-left",
                    format!(
                        "the text added to {path} has been reworded or removed since, and was left alone"
                    ),
                );
                Ok(())
            }
            _ if change.soft => Ok(()),
            _ => Err(self.conflict(draft, change)),
        }
    }

    fn creates(&self, path: &str) -> bool {
        self.changes.iter().any(|change| {
            change.note == path && !change.soft && matches!(change.op, Op::File { before: None, .. })
        })
    }

    /// Half of a block's move taken back would leave it twice, or not at all.
    fn moves_a_block(&self, path: &str) -> bool {
        self.changes.iter().any(|change| {
            change.note == path
                && change.soft
                && matches!(&change.op, Op::Text(edit) if edit.before.contains("### "))
        })
    }

    fn uncreate(&mut self, draft: &mut Draft, change: &Change, written: &str) -> Result<()> {
        let path = &change.note;
        let Some(file) = draft.campaign().file(path)? else { return Ok(()) };
        if !self.spared.contains(path) && file.note.text().replace('\r', "") == written.replace('\r', "") {
            return draft.remove_file(path);
        }
        if change.soft {
            return Ok(());
        }
        self.to_spare.insert(path.clone());
        let places = (1..).map(|count| {
            format!(
                "{UNDONE}/{}{}.md",
                identity::stem(path),
                if count == 1 { String::new() } else { format!("-{count}") }
            )
        });
        let place = places
            .into_iter()
            .find(|place| !matches!(draft.campaign().file(place), Ok(Some(_))))
            .unwrap_or_default();
        draft.warn("note-kept", format!("{path} had been edited, and is kept as {place}"));
        draft.move_file(path, &place)
    }

    fn conflict(&self, draft: &Draft, change: &Change) -> Error {
        let what = match (&change.op, draft.view().record(&change.note)) {
            (Op::Field(edit), Some(note)) => {
                let value = edit
                    .path
                    .get(&note.fields)
                    .map_or("gone".to_owned(), |value| format!("`{}`", fields::display(value)));
                format!(
                    "`{}` has changed since event {}, and is now {value}",
                    edit.path,
                    short_id(&self.event.id)
                )
            }
            (Op::Field(edit), None) if crate::change::is_json(&change.note) => {
                format!("`{}` has changed since event {}", edit.path, short_id(&self.event.id))
            }
            _ => format!(
                "the note has been changed, moved or removed since event {}",
                short_id(&self.event.id)
            ),
        };
        Error::new(Code::UndoConflict, what)
            .in_file(&change.note)
            .with_hint("nothing was undone; put it back as the event left it, or make the change by hand")
    }
}

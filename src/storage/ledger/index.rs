//! An index of the entire ledger, small enough to keep in memory for any campaign.
//!
//! It holds a header for each event. Most of an event's size is in its arguments and in the old and
//! new values, and those are parsed only when [`LedgerIndex::parse`] asks for them.

use std::borrow::Cow;
use std::fs;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{list_files, split_lines, torn_line_warning};
use crate::error::{Error, Problem, Result};
use crate::model::{EventId, NotePath};
use crate::storage::change::event::{UNDO, is_reversal_tool};
use crate::storage::change::{Actor, Event, OpName};
use crate::storage::in_use;

/// The ledger's text, with a header for each event.
pub struct LedgerIndex {
    /// Sorted by id, and so oldest first. An event that is logged twice appears once.
    pub headers: Vec<EventHeader>,
    /// A warning for each line that is not an event.
    pub torn_lines: Vec<Problem>,
    file_contents: Vec<Vec<u8>>,
}

/// The parts of an [`Event`] by which events are chosen.
pub struct EventHeader {
    pub id: EventId,
    pub session: i64,
    pub parents: Vec<EventId>,
    pub reverts: Vec<EventId>,
    pub turn: Option<String>,
    /// See [`Event::is_reversal`].
    pub is_reversal: bool,
    /// In the same order as [`Event::changes`].
    pub changes: Vec<ChangeHeader>,
    /// Which of the ledger's files holds the event's line, and where.
    file: usize,
    line: Range<usize>,
}

/// Which file a change touched, and how.
pub struct ChangeHeader {
    pub note: NotePath,
    pub kind: ChangeKind,
    /// See [`Event::direct_changes`].
    pub is_direct: bool,
}

#[derive(PartialEq)]
pub enum ChangeKind {
    Field,
    Text,
    Create,
    Remove,
    Move { to: NotePath },
}

impl LedgerIndex {
    pub fn load(root: &Path) -> Result<Self> {
        let files: Vec<Result<Self>> = list_files(root)
            .par_iter()
            .enumerate()
            .map(|(number, file)| Self::load_file(root, file, number))
            .collect();
        let mut index = Self { headers: Vec::new(), torn_lines: Vec::new(), file_contents: Vec::new() };
        for file in files {
            let file = file?;
            index.headers.extend(file.headers);
            index.torn_lines.extend(file.torn_lines);
            index.file_contents.extend(file.file_contents);
        }
        index.headers.sort_by(|a, b| a.id.cmp(&b.id));
        index.headers.dedup_by(|a, b| a.id == b.id);
        Ok(index)
    }

    fn load_file(root: &Path, file: &str, file_number: usize) -> Result<Self> {
        let bytes =
            in_use::retry(|| fs::read(root.join(file))).map_err(|cause| Error::io("read", file, &cause))?;
        let (mut headers, mut torn_lines) = (Vec::new(), Vec::new());
        for (line_index, line) in split_lines(&bytes).into_iter().enumerate() {
            if line.is_empty() {
                continue;
            }
            let start = line.as_ptr().addr() - bytes.as_ptr().addr();
            match read_header(line, file_number, start) {
                Some(header) => headers.push(header),
                None => torn_lines.push(torn_line_warning(file, line_index + 1)),
            }
        }
        Ok(Self { headers, torn_lines, file_contents: vec![bytes] })
    }

    /// The complete event. Returns `None` if a value that the header skipped has the wrong type.
    pub fn parse(&self, header: &EventHeader) -> Option<Event> {
        serde_json::from_slice(&self.file_contents[header.file][header.line.clone()]).ok()
    }
}

/// An [`Event`] with its large values skipped. The fields that start with `_` are read only so that
/// a line without them counts as torn.
#[derive(Deserialize)]
struct SkimmedEvent<'a> {
    #[serde(rename = "v")]
    _format: i64,
    id: EventId,
    #[serde(rename = "at", borrow)]
    _timestamp: Cow<'a, str>,
    session: i64,
    #[serde(rename = "day")]
    _day: i64,
    #[serde(rename = "actor")]
    _actor: Actor,
    #[serde(default)]
    parents: Vec<EventId>,
    #[serde(borrow)]
    calls: Vec<SkimmedCall<'a>>,
    changes: Vec<SkimmedChange>,
    turn: Option<String>,
    #[serde(default)]
    reverts: Vec<EventId>,
}

#[derive(Deserialize)]
struct SkimmedCall<'a> {
    #[serde(borrow)]
    tool: Cow<'a, str>,
}

#[derive(Deserialize)]
struct SkimmedChange {
    note: NotePath,
    #[serde(default)]
    call: usize,
    op: OpName,
    path: Option<IgnoredAny>,
    at: Option<usize>,
    before: Option<IgnoredAny>,
    after: Option<IgnoredAny>,
    to: Option<NotePath>,
}

impl SkimmedChange {
    /// Returns `None` if a key that the operation needs is missing.
    fn kind(&self) -> Option<ChangeKind> {
        match self.op {
            OpName::Field if self.path.is_some() => Some(ChangeKind::Field),
            OpName::Text if self.at.is_some() && self.before.is_some() && self.after.is_some() => {
                Some(ChangeKind::Text)
            }
            OpName::Field | OpName::Text => None,
            OpName::File if self.before.is_none() => Some(ChangeKind::Create),
            OpName::File => Some(ChangeKind::Remove),
            OpName::Move => Some(ChangeKind::Move { to: self.to.clone()? }),
        }
    }
}

fn read_header(line: &[u8], file: usize, start: usize) -> Option<EventHeader> {
    let event: SkimmedEvent<'_> = serde_json::from_str(str::from_utf8(line).ok()?).ok()?;
    let mut changes = Vec::with_capacity(event.changes.len());
    for change in event.changes {
        let is_direct = event.calls.get(change.call).is_none_or(|call| call.tool != UNDO);
        changes.push(ChangeHeader { kind: change.kind()?, note: change.note, is_direct });
    }
    Some(EventHeader {
        id: event.id,
        session: event.session,
        parents: event.parents,
        reverts: event.reverts,
        turn: event.turn,
        is_reversal: event.calls.iter().all(|call| is_reversal_tool(&call.tool)),
        changes,
        file,
        line: start..start + line.len(),
    })
}

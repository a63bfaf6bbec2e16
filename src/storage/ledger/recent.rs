//! Reads the end of the ledger. Every write does this, so the cost must not grow with the ledger.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use memchr::memmem::{self, Finder};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::{list_files, read_tail, session_file, split_lines, torn_line_warning};
use crate::error::{Error, Problem, Result};
use crate::model::EventId;
use crate::storage::change::Event;

/// How much of a file's end a write reads.
const RECENT_BYTES: u64 = 64 << 10;

/// What a write needs to know about the end of the ledger.
#[derive(Debug, Default)]
pub struct Recent {
    /// The events that are no other event's parent, oldest first. After a merge there are several.
    pub heads: Vec<EventId>,
    /// A warning for each file that ends in a torn line.
    pub problems: Vec<Problem>,
}

/// An event's place in the graph of events.
#[derive(Deserialize)]
struct Ancestry {
    id: EventId,
    #[serde(default)]
    parents: Vec<EventId>,
}

/// Finds the heads, from the ends of the two highest files and of the file for `session`.
pub fn recent(root: &Path, session: i64) -> Result<Recent> {
    // Undoing the start of a session steps the number back, so the newest file is not always the highest.
    let files: BTreeSet<String> =
        list_files(root).into_iter().rev().take(2).chain([session_file(session)]).collect();
    let mut recent = Recent::default();
    let mut parents = FxHashSet::default();
    // The child of an event older than this may be in a part of a file that was not read.
    let mut read_back_to: Option<EventId> = None;
    for file in files.iter().rev() {
        let path = root.join(file);
        let tail = read_tail(&path, RECENT_BYTES).map_err(|cause| Error::io("read", file, &cause))?;
        let mut oldest: Option<EventId> = None;
        let newest_first = split_lines(&tail).into_iter().rev().filter(|line| !line.is_empty());
        for (position, line) in newest_first.enumerate() {
            let is_last_line = position == 0;
            // An event that a later one names as its parent was written in full, so only the start of its
            // line is parsed.
            let known_parent =
                read_line_start(line).filter(|event| !is_last_line && parents.contains(&event.id));
            let Some(event) = known_parent.or_else(|| serde_json::from_slice(line).ok()) else {
                if is_last_line {
                    recent.problems.insert(0, torn_line_warning(file, count_lines(&path)));
                }
                continue;
            };
            if oldest.as_ref().is_none_or(|oldest| event.id < *oldest) {
                oldest = Some(event.id.clone());
            }
            parents.extend(event.parents);
            recent.heads.push(event.id);
        }
        if fs::metadata(&path).is_ok_and(|metadata| metadata.len() > tail.len() as u64) {
            read_back_to = read_back_to.max(oldest);
        }
    }
    recent
        .heads
        .retain(|id| !parents.contains(id) && read_back_to.as_ref().is_none_or(|oldest| id >= oldest));
    recent.heads.sort();
    recent.heads.dedup();
    Ok(recent)
}

/// Parses only the keys before `calls`. Returns `None` unless the line is laid out as `append` writes it.
fn read_line_start(line: &[u8]) -> Option<Ancestry> {
    if !line.ends_with(b"}") {
        return None;
    }
    let end = memmem::find(line, br#"],"calls":["#)?;
    let event: Ancestry = serde_json::from_slice(&[&line[..end], b"]}"].concat()).ok()?;
    if event.parents.is_empty() { None } else { Some(event) }
}

fn count_lines(path: &Path) -> usize {
    fs::read(path).map_or(1, |bytes| split_lines(bytes.trim_ascii_end()).len())
}

/// The events whose line contains `needle`, newest first, within about the last `length` bytes of
/// the ledger. Other lines are not parsed.
pub fn recent_events_containing(root: &Path, needle: &str, length: u64) -> Result<Vec<Event>> {
    let finder = Finder::new(needle);
    let mut events: Vec<Event> = Vec::new();
    let mut bytes_left = length;
    for file in list_files(root).into_iter().rev() {
        let tail = read_tail(&root.join(&file), bytes_left.max(RECENT_BYTES))
            .map_err(|cause| Error::io("read", &file, &cause))?;
        if finder.find(&tail).is_some() {
            let matching = split_lines(&tail).into_iter().filter(|line| finder.find(line).is_some());
            events.extend(matching.filter_map(|line| serde_json::from_slice(line).ok()));
        }
        // Opening a file also counts against `length`, which limits the search where there are many tiny
        // files.
        bytes_left = bytes_left.saturating_sub(tail.len() as u64 + RECENT_BYTES / 16);
        if bytes_left == 0 {
            break;
        }
    }
    events.sort_by(|a, b| b.id.cmp(&a.id));
    Ok(events)
}

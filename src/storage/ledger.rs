//! The ledger: one JSON line for each commit, one file for each session.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;

use super::change::Event;
use super::disk::{Disk, create_folders};
use super::paths::{self, LEDGER};
use crate::error::{Error, Problem, Result};
use crate::model::EventId;

/// How much of a file's end a write reads.
const RECENT_BYTES: u64 = 64 << 10;

fn file_for(session: i64) -> String {
    format!("{LEDGER}/session-{session:03}.jsonl")
}

/// The ledger's files, oldest session first. A sync tool's conflict copy counts: its events happened.
fn files(root: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(root.join(LEDGER)).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<String> =
        names.filter(|name| name.ends_with(".jsonl") && !name.starts_with('.')).collect();
    names.sort_by_cached_key(|name| {
        let number = name.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u64>().ok());
        (number, name.clone())
    });
    names.into_iter().map(|name| format!("{LEDGER}/{name}")).collect()
}

/// The whole lines within the last `bytes` of a file, or its last line if that is longer.
fn tail(path: &Path, mut bytes: u64) -> io::Result<Vec<u8>> {
    let mut file = match File::open(path) {
        Err(cause) if paths::is_missing(&cause) => return Ok(Vec::new()),
        opened => opened?,
    };
    loop {
        let start = file.metadata()?.len().saturating_sub(bytes);
        let mut end = Vec::new();
        file.seek(SeekFrom::Start(start))?;
        file.read_to_end(&mut end)?;
        match memchr::memchr(b'\n', &end) {
            _ if start == 0 => return Ok(end),
            Some(cut) if memchr::memchr(b'\n', &end[cut + 1..]).is_some() => {
                return Ok(end.split_off(cut + 1));
            }
            _ => bytes *= 4,
        }
    }
}

fn records(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii)
}

pub fn append(root: &Path, disk: &dyn Disk, event: &Event) -> io::Result<()> {
    let path = root.join(file_for(event.session));
    create_folders(disk, &root.join(LEDGER))?;
    let last = tail(&path, 4096)?.last().copied();
    let mut line = if last.is_some_and(|byte| byte != b'\n') { vec![b'\n'] } else { Vec::new() };
    serde_json::to_writer(&mut line, event)?;
    line.push(b'\n');
    disk.append(&path, &line)?;
    if last.is_none() { sync(root, disk, event) } else { disk.sync(&path) }
}

pub fn sync(root: &Path, disk: &dyn Disk, event: &Event) -> io::Result<()> {
    disk.sync(&root.join(file_for(event.session)))?;
    disk.sync(&root.join(LEDGER))
}

pub fn has(root: &Path, disk: &dyn Disk, event: &Event) -> io::Result<bool> {
    let bytes = disk.read(&root.join(file_for(event.session)))?.unwrap_or_default();
    let mut holding =
        records(&bytes).rev().filter(|line| memchr::memmem::find(line, event.id.as_bytes()).is_some());
    Ok(holding.any(|line| serde_json::from_slice::<Event>(line).is_ok_and(|read| read.id == event.id)))
}

/// What a write needs from the ledger's recent end.
#[derive(Debug, Default)]
pub struct Recent {
    /// The events that no other follows, in order.
    pub heads: Vec<EventId>,
    pub problems: Vec<Problem>,
}

pub fn recent(root: &Path, session: i64) -> Result<Recent> {
    #[derive(Deserialize)]
    struct Link {
        id: EventId,
        #[serde(default)]
        parents: Vec<EventId>,
    }
    let mut recent = Recent::default();
    let (mut ids, mut followed) = (BTreeSet::new(), HashSet::new());
    // Undoing the start of a session steps the number back, so the newest file is not always the highest.
    let names: BTreeSet<String> = files(root).into_iter().rev().take(2).chain([file_for(session)]).collect();
    let mut oldest_of_cut_file = None;
    for name in names {
        let bytes =
            tail(&root.join(&name), RECENT_BYTES).map_err(|cause| Error::io("read", &name, &cause))?;
        let links: Vec<Option<Link>> =
            records(&bytes).filter(|l| !l.is_empty()).map(|l| serde_json::from_slice(l).ok()).collect();
        if links.last().is_some_and(Option::is_none) {
            let lines =
                std::fs::read(root.join(&name)).map_or(1, |all| records(all.trim_ascii_end()).count());
            recent.problems.push(torn(&name, lines));
        }
        if std::fs::metadata(root.join(&name)).is_ok_and(|file| file.len() > bytes.len() as u64) {
            oldest_of_cut_file =
                oldest_of_cut_file.max(links.iter().flatten().map(|link| link.id.clone()).min());
        }
        for link in links.into_iter().flatten() {
            followed.extend(link.parents);
            ids.insert(link.id);
        }
    }
    // An event from before the part that was read is followed by one that was not read.
    let is_head = |id: &EventId| {
        !followed.contains(id) && oldest_of_cut_file.as_ref().is_none_or(|oldest| id >= oldest)
    };
    recent.heads = ids.into_iter().filter(is_head).collect();
    Ok(recent)
}

fn torn(file: &str, line: usize) -> Problem {
    Problem::warning("torn-ledger-line", file, line, "this line is not a whole event, and was skipped")
        .with_fix("delete the line; the notes are not affected")
}

/// Every event in order of id, and the lines that could not be read.
pub fn read_all(root: &Path) -> Result<(Vec<Event>, Vec<Problem>)> {
    let (mut events, mut problems) = (Vec::<Event>::new(), Vec::new());
    for name in files(root) {
        let bytes = std::fs::read(root.join(&name)).map_err(|cause| Error::io("read", &name, &cause))?;
        for (index, line) in records(&bytes).enumerate().filter(|(_, line)| !line.is_empty()) {
            match serde_json::from_slice(line) {
                Ok(event) => events.push(event),
                Err(_) => problems.push(torn(&name, index + 1)),
            }
        }
    }
    events.sort_by(|a, b| a.id.cmp(&b.id));
    events.dedup_by(|a, b| a.id == b.id);
    Ok((events, problems))
}

/// The events that hold `needle` somewhere, newest first, from the last `bytes` of each file that a
/// recent write may have used. Only those lines are parsed.
pub fn recent_holding(root: &Path, needle: &str, bytes: u64) -> Result<Vec<Event>> {
    let mut events: Vec<Event> = Vec::new();
    let mut left = bytes;
    for name in files(root).into_iter().rev() {
        let end = tail(&root.join(&name), left.max(RECENT_BYTES))
            .map_err(|cause| Error::io("read", &name, &cause))?;
        let finder = memchr::memmem::Finder::new(needle);
        if finder.find(&end).is_some() {
            let holding = records(&end).filter(|line| finder.find(line).is_some());
            events.extend(holding.filter_map(|line| serde_json::from_slice(line).ok()));
        }
        left = left.saturating_sub(end.len() as u64 + RECENT_BYTES / 16);
        if left == 0 {
            break;
        }
    }
    events.sort_by(|a, b| b.id.cmp(&a.id));
    Ok(events)
}

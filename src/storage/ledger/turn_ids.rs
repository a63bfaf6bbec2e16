//! Finds a turn id that no event has. Every brief asks for one, so no event is parsed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use memchr::memmem;

use super::{list_files, session_file};
use crate::storage::in_use;

/// How many of the ledger's last files are searched, besides the session's own.
const RECENT_FILES: usize = 3;

/// Returns `5-13` in session 5 if the highest turn is `5-12`. A turn that was undone still counts.
pub fn next_turn_id(root: &Path, session: i64) -> String {
    let needle = format!("\"turn\":\"{session}-");
    let files: BTreeSet<String> =
        list_files(root).into_iter().rev().take(RECENT_FILES).chain([session_file(session)]).collect();
    let mut highest = 0;
    for bytes in files.iter().filter_map(|file| in_use::retry(|| fs::read(root.join(file))).ok()) {
        let numbers =
            memmem::find_iter(&bytes, &needle).filter_map(|at| number_in(&bytes[at + needle.len()..]));
        highest = numbers.fold(highest, u64::max);
    }
    format!("{session}-{}", highest + 1)
}

/// The number that `12"` or `12/text"` starts with.
fn number_in(rest_of_id: &[u8]) -> Option<u64> {
    let end = rest_of_id.iter().position(|byte| matches!(byte, b'"' | b'/'))?;
    str::from_utf8(&rest_of_id[..end]).ok()?.parse().ok().filter(|number| *number < u64::MAX)
}

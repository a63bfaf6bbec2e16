//! Where things are kept in a campaign, and which paths a commit may touch.

use std::io::{self, Read};
use std::path::Path;

use crate::error::{Code, Error, Result};
use crate::markdown::encoding::{self, Decoded};
use crate::model::settings::SETTINGS_FILE;

pub const LOCAL: &str = ".palimpsest";
pub const LEDGER: &str = "_gm/ledger";
pub const PROPOSALS: &str = "_gm/proposals";
pub const UNDONE: &str = "_gm/undone";
pub const TEMPORAL_INDEX: &str = "canon/temporal-index.json";
const MAX_NOTE_BYTES: u64 = 16 << 20;
/// Reading takes some hundred bytes of memory for each line, link, tag or other mark.
const MAX_MARKS: usize = 500_000;

/// Refuses a path that leaves the campaign, or names anything but a note or the time.
///
/// Ledgers and journals arrive with shared vaults, so their paths are not to be trusted.
pub fn ensure_writable(path: &str) -> Result<()> {
    let is_odd = |part: &str| part.is_empty() || part.starts_with('.') || part.contains(['\\', '\0']);
    let lower = path.to_lowercase();
    let is_note = (lower.ends_with(".md") && lower != SETTINGS_FILE) || lower == TEMPORAL_INDEX;
    let has_drive = path.get(1..2) == Some(":") || (cfg!(windows) && path.contains(':'));
    if path.split('/').any(is_odd) || has_drive || !is_note {
        return Err(Error::new(Code::UnsafePath, format!("`{path}` is not a note inside the campaign"))
            .with_hint(
                "nothing was written; see who changed the ledger, the journal or the folder settings",
            ));
    }
    Ok(())
}

/// Refuses a text that is too large for a note.
pub fn ensure_readable(path: &str, bytes: &[u8]) -> Result<()> {
    let marks = || {
        bytes.iter().filter(|byte| matches!(byte, b'\n' | b'[' | b'`' | b'#' | b'%' | b'<' | b'*')).count()
    };
    match bytes.len() {
        size if size as u64 > MAX_NOTE_BYTES => Err(too_large(path, "16 MiB")),
        size if size > MAX_MARKS && marks() > MAX_MARKS => {
            Err(too_large(path, "500,000 lines and marks of markdown"))
        }
        _ => Ok(()),
    }
}

fn too_large(path: &str, limit: &str) -> Error {
    Error::new(Code::TooLarge, format!("the note is past the limit of {limit}"))
        .in_file(path)
        .with_hint("split it, or list it under `exclude` in palimpsest.md")
}

/// A file's text, or nothing if there is no such file.
pub fn read_text(root: &Path, path: &str) -> Result<Option<Decoded>> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let file = std::fs::File::open(root.join(path))?;
        let size = file.metadata()?.len();
        let mut bytes = Vec::with_capacity(size.min(MAX_NOTE_BYTES) as usize + 1);
        if size <= MAX_NOTE_BYTES {
            file.take(MAX_NOTE_BYTES + 1).read_to_end(&mut bytes)?;
        }
        Ok((size <= MAX_NOTE_BYTES).then_some(bytes))
    };
    match read() {
        Ok(Some(bytes)) => ensure_readable(path, &bytes).map(|()| Some(encoding::decode(bytes))),
        Ok(None) => Err(too_large(path, "16 MiB")),
        Err(cause) if is_missing(&cause) => Ok(None),
        Err(cause) => Err(Error::io("read", path, &cause).in_file(path)),
    }
}

pub fn is_missing(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

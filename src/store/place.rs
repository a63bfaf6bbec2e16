//! Where things are kept in a campaign, and which paths a commit may touch.

use std::io::{self, Read};
use std::path::Path;

use crate::error::{Code, Error, Result};
use crate::note::encoding::{self, Decoded};
use crate::story::settings::SETTINGS_FILE;

pub const LOCAL: &str = ".palimpsest";
pub const LEDGER: &str = "_gm/ledger";
pub const PROPOSALS: &str = "_gm/proposals";
pub const UNDONE: &str = "_gm/undone";
pub const TEMPORAL_INDEX: &str = "canon/temporal-index.json";
pub const MAX_NOTE_BYTES: u64 = 16 << 20;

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

/// A file's text, or nothing if there is no such file.
pub fn read_text(root: &Path, path: &str) -> Result<Option<Decoded>> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let file = std::fs::File::open(root.join(path))?;
        let size = file.metadata()?.len();
        let mut bytes = Vec::with_capacity(size.min(MAX_NOTE_BYTES) as usize + 1);
        if size <= MAX_NOTE_BYTES {
            file.take(MAX_NOTE_BYTES + 1).read_to_end(&mut bytes)?;
        }
        Ok((size.max(bytes.len() as u64) <= MAX_NOTE_BYTES).then_some(bytes))
    };
    match read() {
        Ok(Some(bytes)) => Ok(Some(encoding::decode(bytes))),
        Ok(None) => Err(Error::new(Code::TooLarge, "the note is past the limit of 16 MiB")
            .in_file(path)
            .with_hint("split it, or list it under `exclude` in palimpsest.md")),
        Err(cause) if is_missing(&cause) => Ok(None),
        Err(cause) => Err(Error::io("read", path, &cause).in_file(path)),
    }
}

pub fn is_missing(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

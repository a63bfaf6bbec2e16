//! Where things are stored in a campaign, and which paths a commit may touch.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::change::{FileEdit, Op};
use super::in_use;
use super::scan::is_canvas;
use crate::error::{Code, Error, Result};
use crate::markdown::Note;
use crate::markdown::encoding::{self, Decoded};
use crate::model::settings::{SETTINGS_FILE, is_secret_folders_key};

/// The folder for what belongs to one machine, such as the lock, the journal and stored turns.
pub const LOCAL_FOLDER: &str = ".palimpsest";
pub const LEDGER: &str = "_gm/ledger";
pub const PROPOSALS: &str = "_gm/proposals";
/// The scan leaves this folder out, so the checklist is never read as story, even if it loses its properties.
pub const CATCH_UP: &str = "_gm/catch-up";
/// The two notes in which a tick is the GM's decision.
pub const CHECKLIST: &str = "_gm/catch-up/Checklist.md";
pub const REVIEW_PAGE: &str = "_gm/dashboard/Review.md";
/// Where undo moves a new note that a person has edited, instead of deleting it.
pub const UNDONE: &str = "_gm/undone";
/// The current session, day and time of day.
pub const TEMPORAL_INDEX: &str = "canon/temporal-index.json";
const MAX_NOTE_BYTES: u64 = 16 << 20;
/// The most lines, links, tags and other marks in one note. Parsing takes a few hundred bytes for each.
const MAX_MARKS: usize = 500_000;

/// Refuses a path that leaves the campaign, or that is neither a note nor the temporal index.
///
/// Ledgers and journals arrive with shared vaults, so the paths in them cannot be trusted.
pub fn ensure_writable(path: &str) -> Result<()> {
    let is_unsafe_part = |part: &str| part.is_empty() || part.starts_with('.') || part.contains(['\\', '\0']);
    let lowercase = path.to_lowercase();
    let is_note = (lowercase.ends_with(".md") && lowercase != SETTINGS_FILE) || lowercase == TEMPORAL_INDEX;
    let has_drive = path.get(1..2) == Some(":") || (cfg!(windows) && path.contains(':'));
    if path.split('/').any(is_unsafe_part) || has_drive || !is_note {
        return Err(Error::new(Code::UnsafePath, format!("`{path}` is not a note inside the campaign"))
            .with_hint(
                "nothing was written; see who changed the ledger, the journal or the folder settings",
            ));
    }
    Ok(())
}

/// A canvas may be edited wherever a note may, but is never made or removed.
fn is_editable_canvas(path: &str) -> bool {
    is_canvas(path) && ensure_writable(&format!("{path}.md")).is_ok()
}

/// Like [`ensure_writable`], but it allows the edits that renaming a note can need: to the text of a canvas,
/// and to `secret_folders` in the settings. It refuses the two notes in which the GM ticks boxes.
pub fn ensure_changeable(path: &str, op: &Op) -> Result<()> {
    if matches!(op, Op::Text(_)) && is_editable_canvas(path) {
        return Ok(());
    }
    let is_secret_folders = matches!(op, Op::Field(edit) if is_secret_folders_key(edit.path.key()));
    if [CHECKLIST, REVIEW_PAGE].iter().any(|page| page.eq_ignore_ascii_case(path)) {
        return Err(Error::new(Code::Forbidden, "no tool may write a note in which the GM ticks boxes")
            .with_hint("choose another name or folder"));
    }
    if path == SETTINGS_FILE && is_secret_folders { Ok(()) } else { ensure_writable(path) }
}

/// Like [`ensure_writable`], but it allows an edit to a canvas, and one that changes only `secret_folders` in
/// the settings.
pub fn ensure_replaceable(file: &FileEdit) -> Result<()> {
    if file.before.is_some() && file.after.is_some() && is_editable_canvas(&file.path) {
        return Ok(());
    }
    let without_secret_folders = |text: &Option<String>| {
        let note = Note::parse(text.clone()?);
        let mut fields = note.fields().clone();
        fields.retain(|key, _| !is_secret_folders_key(key));
        Some((fields, note.body().to_owned()))
    };
    let is_rest_unchanged = || {
        without_secret_folders(&file.before)
            .is_some_and(|rest| Some(rest) == without_secret_folders(&file.after))
    };
    if file.path == SETTINGS_FILE && is_rest_unchanged() { Ok(()) } else { ensure_writable(&file.path) }
}

/// Refuses a text that is too large for a note.
pub fn ensure_readable(path: &str, bytes: &[u8]) -> Result<()> {
    let count_marks = || {
        bytes
            .iter()
            .filter(|byte| matches!(byte, b'\n' | b'[' | b'`' | b'#' | b'%' | b'<' | b'*' | b'|' | b':'))
            .count()
    };
    match bytes.len() {
        size if size as u64 > MAX_NOTE_BYTES => Err(too_large(path, "16 MiB")),
        size if size > MAX_MARKS && count_marks() > MAX_MARKS => {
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

/// A file's text, or `None` if there is no such file.
pub fn read_text(root: &Path, path: &str) -> Result<Option<Decoded>> {
    match in_use::retry(|| read_unless_too_large(&root.join(path))) {
        Ok(Some(bytes)) => {
            ensure_readable(path, &bytes)?;
            Ok(Some(encoding::decode(bytes)))
        }
        Ok(None) => Err(too_large(path, "16 MiB")),
        Err(cause) if is_missing(&cause) => Ok(None),
        Err(cause) => Err(Error::io("read", path, &cause).in_file(path)),
    }
}

fn read_unless_too_large(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_NOTE_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(MAX_NOTE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// A path as people and other programs write it: `C:\Games` for `\\?\C:\Games`, and `\\nas\games` for
/// `\\?\UNC\nas\games`.
///
/// On Windows a campaign's root has the longer form. Keep that for opening and comparing, since every
/// canonical path has it.
pub fn without_verbatim_prefix(path: &Path) -> PathBuf {
    let Some(rest) = path.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else {
        return path.to_owned();
    };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None if rest.get(1..3) == Some(r":\") => rest.into(),
        // A volume without a drive letter has no other name.
        None => path.to_owned(),
    }
}

/// True if the error means that there is no such file.
pub fn is_missing(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

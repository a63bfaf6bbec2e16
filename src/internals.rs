//! For this package's own tests, and promised to no one.

use serde_json::Value;

use crate::markdown::{Note, link, prose};
use crate::model::identity::Identity;
use crate::model::{Settings, chronicle, summary};
pub use crate::search::tokens::count as count_tokens;
use crate::storage::change::revert::{self, Landed, Reverted};
use crate::storage::change::{FieldEdit, FieldPath};
pub use crate::storage::disk::{Disk, RealDisk};

const PATH: &str = "canon/npcs/ana.md";

/// Reads a note in every way that needs no campaign. Gives its public words, and the notes that its
/// blocks would become if it were `open-threads.md`.
pub fn read_note(text: &str) -> Option<(String, Vec<String>)> {
    let (note, settings) = (Note::parse(text.to_owned()), Settings::read(&Note::parse(String::new())).ok()?);
    let identity = Identity::of(PATH, &note, &settings, false);
    let hidden: Vec<_> = identity.secrets.iter().map(|secret| secret.span.clone()).collect();
    crate::search::Row::of(PATH, &note, &settings, false);
    chronicle::read(note.body(), note.outline(), chronicle::CHRONICLE)
        .iter()
        .for_each(|line| drop(line.reason()));
    let blocks = summary::read(&note, &hidden).iter().map(summary::Block::as_note).collect();
    Some((prose::flat(&link::unlinked(&identity.public_body(&note))), blocks))
}

/// Sets the property at `place`, or a new one past the last. Gives the note then, and after an undo.
pub fn set_and_revert(text: &str, place: usize, value: Option<Value>) -> Option<(String, Option<String>)> {
    let note = Note::parse(text.to_owned());
    let key = note.fields().keys().nth(place % (note.fields().len() + 1)).map_or("added", String::as_str);
    let (edited, edit) = FieldEdit::make(PATH, text, &FieldPath::of(key), value).ok()??;
    match revert::field(PATH, &edited, &edit, Landed::Surely) {
        Reverted::To(reverted, _) => Some((edited, Some(reverted))),
        _ => Some((edited, None)),
    }
}

//! Entry points for this package's own tests. They are not part of the public interface.

use std::hint::black_box;

use serde_json::Value;

use crate::markdown::secret_words::SecretRules;
use crate::markdown::{Note, link, prose};
use crate::model::identity::Identity;
use crate::model::wording::OwnSection;
use crate::model::{Property, Settings, Vocabulary, chronicle, summary};
use crate::search::Row;
pub use crate::search::tokens::count as count_tokens;
use crate::storage::change::revert::{self, Reverted, WasWritten};
use crate::storage::change::{FieldEdit, FieldPath};
pub use crate::storage::disk::{Disk, RealDisk};
pub use crate::storage::git::command as git_command;

const PATH: &str = "canon/npcs/ana.md";

/// Runs every reader that needs no campaign on a note. Returns its public text, and the thread notes
/// that its blocks would become if it were `open-threads.md`.
pub fn read_note(text: &str) -> Option<(String, Vec<String>)> {
    let note = Note::parse(text.to_owned());
    let settings = Settings::read(&Note::parse(String::new())).ok()?;
    let identity = Identity::of(PATH, &note, &settings, false);
    let secret_spans: Vec<_> = identity.secrets.iter().map(|secret| secret.span.clone()).collect();
    // These run only to show that they do not panic.
    black_box(Row::of(PATH, &note, &settings, false));
    for line in chronicle::read(note.body(), note.outline(), OwnSection::Chronicle) {
        black_box(line.reason());
    }
    let thread_notes = summary::read(&note, &secret_spans).iter().map(summary::Block::as_note).collect();
    Some((prose::to_plain_line(&link::strip_links(&identity.public_body(&note))), thread_notes))
}

/// The keys of the properties that Palimpsest itself reads or writes, and that are secret in any campaign.
pub fn secret_property_keys() -> Vec<&'static str> {
    let rules = SecretRules::default();
    Property::ALL
        .iter()
        .filter(|property| rules.is_secret_property(**property))
        .map(|property| property.as_str())
        .collect()
}

/// Sets the note's property number `index`, or adds one if `index` is just past the last. Returns the
/// text after the edit, and the text after undoing it if that succeeded.
pub fn set_and_revert(text: &str, index: usize, value: Option<Value>) -> Option<(String, Option<String>)> {
    let note = Note::parse(text.to_owned());
    let key = note.fields().keys().nth(index % (note.fields().len() + 1)).map_or("added", String::as_str);
    let (edited, edit) = FieldEdit::make(PATH, text, &FieldPath::of(key), value).ok()??;
    match revert::field(PATH, &edited, &edit, WasWritten::Certainly) {
        Reverted::To(reverted, _) => Some((edited, Some(reverted))),
        _ => Some((edited, None)),
    }
}

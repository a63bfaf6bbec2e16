//! Entry points for this package's own tests. They are not part of the public interface.

use std::hint::black_box;
use std::sync::LazyLock;

use serde_json::Value;

pub use crate::commands::files::exchange::chat::read_chat;
#[cfg(feature = "serve")]
pub use crate::frontends::serve::chat_request::ChatRequest;
use crate::markdown::outline::Outline;
use crate::markdown::secret_words::SecretRules;
use crate::markdown::{Note, link, literal, prose};
use crate::model::identity::Identity;
use crate::model::wording::OwnSection;
use crate::model::{Property, Settings, Vocabulary, chronicle, summary};
use crate::search::Row;
pub use crate::search::tokens::count as count_tokens;
use crate::storage::change::revert::{self, Reverted, WasWritten};
use crate::storage::change::{FieldEdit, FieldPath};
pub use crate::storage::disk::{Disk, RealDisk};
pub use crate::storage::git::command as git_command;
use crate::storage::merge::{self, Versions};
pub use crate::storage::scaffold::write_file;

const PATH: &str = "canon/npcs/ana.md";

static SETTINGS: LazyLock<Settings> =
    LazyLock::new(|| Settings::read(&Note::parse(String::new())).expect("empty settings are valid"));

/// Runs every reader that needs no campaign on a note. Returns its public text, and the thread notes
/// that its blocks would become if it were `open-threads.md`.
pub fn read_note(text: &str) -> Option<(String, Vec<String>)> {
    let note = Note::parse(text.to_owned());
    let identity = Identity::of(PATH, &note, &SETTINGS, false);
    let secret_spans: Vec<_> = identity.secrets.iter().map(|secret| secret.span.clone()).collect();
    // These run only to show that they do not panic.
    black_box(Row::of(PATH, &note, &SETTINGS, false));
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
    Some(with_reverted(edited, &edit))
}

/// Like [`set_and_revert`], for a key wherever the note has it.
pub fn set_field_and_revert(text: &str, key: &str, value: &str) -> Option<(String, Option<String>)> {
    let value = Value::from(literal::without_open_comment(value));
    let note = Note::parse(text.to_owned());
    let translator = Identity::of(PATH, &note, &SETTINGS, false).translator(PATH, &note, &SETTINGS);
    let (edited, edit) = FieldEdit::make_translated(&translator, &FieldPath::of(key), Some(value)).ok()??;
    Some(with_reverted(edited, &edit))
}

fn with_reverted(edited: String, edit: &FieldEdit) -> (String, Option<String>) {
    match revert::field(PATH, &edited, edit, WasWritten::Certainly) {
        Reverted::To(reverted, _) => (edited, Some(reverted)),
        _ => (edited, None),
    }
}

/// The key and the text of each inline field and labelled line that is about the note itself.
pub fn own_fields(text: &str) -> Vec<(String, String)> {
    let note = Note::parse(text.to_owned());
    let translator = Identity::of(PATH, &note, &SETTINGS, false).translator(PATH, &note, &SETTINGS);
    translator.own_fields().into_iter().map(|field| (field.key, field.text.to_owned())).collect()
}

/// What the narrator can read of a note's body.
pub fn public_body(text: &str) -> String {
    let note = Note::parse(text.to_owned());
    let identity = Identity::of(PATH, &note, &SETTINGS, false);
    if identity.hidden_by.is_some() { String::new() } else { identity.public_body(&note) }
}

/// True if this offset of a body is in code, or in a comment that starts before it. No marker counts there.
pub fn is_in_code_or_comment(body: &str, offset: usize) -> bool {
    let outline = Outline::read(body);
    outline.in_code(offset)
        || outline.comments.iter().any(|comment| comment.start < offset && offset < comment.end)
}

/// Merges two versions of a file that have no ledgers. Returns the text, and whether it has a conflict.
pub fn merge_texts(path: &str, base: &str, ours: &str, theirs: &str) -> (String, bool) {
    let merged = merge::merge(path, Versions { base, ours, theirs }, &SETTINGS, Default::default);
    (merged.text, merged.has_conflict)
}

//! Moves the value of a secret property to its public counterpart, as from `gm_role` to `role`.

use serde_json::Value;

use super::no_such_part;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::{self, Key, Lookup, normalised_key};
use crate::markdown::secret_words::split_at_humps;
use crate::model::{Kind, Property};
use crate::storage::change::FieldPath;

/// Reveals the property `name` or `gm_<name>`, in any spelling. Returns it as text, such as `role: spy`.
pub fn reveal(transaction: &mut Transaction, note: &Record, name: &str) -> Result<String> {
    let (secret_key, value) = find_secret(transaction, note, name).ok_or_else(|| no_such_part(note, name))?;
    let public_key = public_key_for(transaction, &secret_key);
    match note.value(&public_key) {
        Some(old_value) if old_value.is_array() || value.is_array() => {
            for entry in fields::list(value) {
                reveal_entry(transaction, note, &public_key, entry)?;
            }
        }
        Some(old_value) => {
            transaction.add(note, &FieldPath::of(&format!("former_{public_key}")), old_value.clone())?;
            transaction.set_key(note, &public_key, value.clone())?;
        }
        None => transaction.set_key(note, &public_key, value.clone())?,
    }
    transaction.unset(note, &secret_key)?;
    Ok(format!("{public_key}: {}", public_text(transaction, note, &public_key, value)))
}

/// Returns the key and value of the secret property that `name` stands for.
fn find_secret<'n>(transaction: &Transaction, note: &'n Record, name: &str) -> Option<(String, &'n Value)> {
    let letters = |key: &str| normalised_key(key).replace('_', "");
    let rules = &transaction.settings().secrets;
    let secrets =
        note.fields.iter().filter(|(key, value)| !value.is_null() && rules.is_secret_property(*key));
    ["", "gm", "secret", "dm"].into_iter().find_map(|prefix| {
        let wanted = format!("{prefix}{}", letters(name));
        secrets.clone().find(|(key, _)| letters(key) == wanted).map(|(key, value)| (key.clone(), value))
    })
}

/// Returns the key without its secret prefix. A key with no such prefix, or one that would still be
/// secret without it, gets the prefix `revealed_`.
fn public_key_for(transaction: &Transaction, secret_key: &str) -> String {
    let key = normalised_key(&split_at_humps(secret_key));
    let has_secret_prefix = ["gm_", "dm_", "secret"].iter().any(|prefix| key.starts_with(prefix));
    let unprefixed = key.split_once('_').map_or("revealed", |(_, rest)| rest);
    if has_secret_prefix && !transaction.settings().secrets.is_secret_property(unprefixed) {
        return unprefixed.to_owned();
    }
    // `notes_gm` would still be secret with the prefix.
    let is_public = |key: &String| !transaction.settings().secrets.is_secret_property(key);
    let without_last_word = key.rsplit_once('_').map(|(start, _)| format!("revealed_{start}"));
    [format!("revealed_{key}")]
        .into_iter()
        .chain(without_last_word)
        .find(is_public)
        .unwrap_or("revealed".into())
}

/// Adds an entry to a public list. A true relationship replaces the pretended one toward the same person, and
/// the Chronicle records the pretence.
fn reveal_entry(transaction: &mut Transaction, note: &Record, public_key: &str, entry: &Value) -> Result<()> {
    let is_relationship = public_key == Property::Relationships.key();
    let pretence = if is_relationship { public_relationship(&transaction.view(), note, entry) } else { None };
    let path = FieldPath::of(public_key).item(pretence.unwrap_or(entry));
    transaction.put(&note.path, &path, Some(entry.clone()), false)?;

    let Some(pretence) = pretence else { return Ok(()) };
    let change = format!("had seemed {}", public_text(transaction, note, public_key, pretence));
    let today = transaction.now()?.day;
    transaction.as_public(|transaction| transaction.chronicle_on(note, today, &change, None))
}

/// Returns the entry in `relationships` that is about the same person as `secret_entry`.
fn public_relationship<'n>(view: &View<'_>, note: &'n Record, secret_entry: &Value) -> Option<&'n Value> {
    let targets = view.targets(note, secret_entry, Kind::ANY);
    let toward = view.record(&targets.first()?.path)?;
    view.entry_about(note, Property::Relationships, &toward)
}

/// Returns a value as text, without any secrets that are nested in it.
fn public_text(transaction: &Transaction, note: &Record, key: &str, value: &Value) -> String {
    let public_value = transaction.campaign().redact_property(&note.path, key, value);
    public_value.as_ref().map(fields::display).unwrap_or_default()
}

//! Makes a secret note public: moves it out of its secret folder, and removes its secret flags and tags.

use std::sync::Arc;

use crate::engine::bookkeeping::references;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::secret;
use crate::markdown::secret_words::TAG_SEPARATORS;
use crate::model::identity::{is_hiding_property, secret_hashtags};
use crate::model::settings::last_part;
use crate::model::{Kind, NotePath, Property};

/// Returns the note as it is afterwards, which may be at a new path.
pub fn reveal(transaction: &mut Transaction, original: &Arc<Record>) -> Result<Arc<Record>> {
    let before = transaction.campaign().clone();
    let mut path = original.path.clone();
    if transaction.settings().in_secret_folder(&path) {
        path = public_path(transaction, original)?;
        transaction.move_file(&original.path, &path)?;
        transaction.relist_secret_path(&original.path, None)?;
    }
    let note = transaction.gm_view().resolve(&path, Kind::ANY)?;
    remove_secret_properties(transaction, &note)?;
    remove_markers_in_text(transaction, &path)?;

    let note = transaction.unredacted(&note);
    if note.secret {
        return Err(Error::new(Code::RuledOut, format!("{} would still be secret", original.name))
            .in_file(&original.path)
            .with_hint("take out the tag such as `#secret` in its text, or the symlink, by hand"));
    }
    if path != original.path {
        references::redirect(transaction, &before, original, &note)?;
    }
    Ok(note)
}

/// Returns a path in the usual folder for the note's type. The file keeps its name unless that is taken.
fn public_path(transaction: &Transaction, note: &Record) -> Result<NotePath> {
    let folder = transaction.settings().folder_for(note.kind);
    let same_name = format!("{folder}/{}", last_part(&note.path));
    let id_is_free = matches!(transaction.narrator_view().resolve_whole_name(note.id(), Kind::ANY), Ok(None));
    if transaction.file(&same_name)?.is_none() && id_is_free {
        return Ok(same_name.into());
    }
    Ok(transaction.campaign().free_path(&folder, &note.name))
}

/// Removes the properties and tags that mark a whole note as secret.
fn remove_secret_properties(transaction: &mut Transaction, note: &Arc<Record>) -> Result<()> {
    for (key, _) in note.fields.iter().filter(|(key, value)| is_hiding_property(key, value)) {
        transaction.unset(note, key)?;
    }
    let rules = transaction.settings().secrets.clone();
    for property in [Property::Tags, Property::Tag] {
        let (secret_items, mut tags): (Vec<String>, Vec<String>) =
            note.comma_list(property).into_iter().partition(|tag| rules.is_secret_tag(tag));
        // One item may hold several tags, as `npc gm-only` does, or be one tag, as `GM only` is.
        for item in
            secret_items.iter().filter(|item| !rules.is_secret_tag(&item.replace(TAG_SEPARATORS, "-")))
        {
            let public_tags =
                item.split(TAG_SEPARATORS).filter(|tag| !tag.is_empty() && !rules.is_secret_tag(tag));
            tags.extend(public_tags.map(str::to_owned));
        }
        if !secret_items.is_empty() {
            transaction.set_key(note, property, tags)?;
        }
    }
    Ok(())
}

/// Removes the tags that YAML reads as comments, and lines such as `**Visibility:** Private`.
fn remove_markers_in_text(transaction: &mut Transaction, path: &str) -> Result<()> {
    let file = transaction.open(path)?;
    let (note, rules) = (&file.note, &transaction.settings().secrets);
    let mut markers = secret_hashtags(note, rules);
    let secrets = secret::spans(note.body(), note.outline(), rules);
    for flag in secret::flag_lines(note.body(), note.outline(), rules) {
        if flag.section.is_none() && !flag.is_inside(&secrets) {
            markers.push(note.body_start() + flag.line.start..note.body_start() + flag.line.end);
        }
    }
    markers.into_iter().rev().try_for_each(|marker| transaction.edit_text(path, marker, "", None))
}

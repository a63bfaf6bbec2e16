//! Makes a secret note public: moves it out of its secret folder, and removes its secret flags and tags.

use std::sync::Arc;

use crate::engine::bookkeeping::references;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::secret_words::is_literal_secret_tag;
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

    let note = transaction.unredacted(&note);
    if note.secret {
        return Err(Error::new(Code::RuledOut, format!("{} would still be secret", original.name))
            .in_file(&original.path)
            .with_hint("take out the `#secret` tag in its text, or the symlink, by hand"));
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
    if note.flag(Property::Secret) {
        transaction.unset(note, Property::Secret)?;
    }
    if transaction.unredacted(note).secret {
        transaction.unset(note, Property::Visibility)?;
    }
    for property in [Property::Tags, Property::Tag] {
        let (secret_tags, public_tags): (Vec<String>, Vec<String>) =
            note.comma_list(property).into_iter().partition(|tag| is_literal_secret_tag(tag));
        if !secret_tags.is_empty() {
            transaction.set_key(note, property, public_tags)?;
        }
    }
    Ok(())
}

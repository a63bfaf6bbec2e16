use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::bookkeeping::{references, summary};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::literal;
use crate::markdown::words::name_key;
use crate::model::settings::ancestors;
use crate::model::{Kind, NotePath, Property, identity};
use crate::storage::change::FieldPath;

/// Rename a note, and mend every reference to it
///
/// The old name stays as an alias.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RenameEntity {
    /// The note
    pub name: String,
    /// The new name
    pub new: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for RenameEntity {
    const SPEC: CommandSpec = CommandSpec::new("rename_entity", &["name", "new"], r#"pip "Pip Farthing""#);

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let original = transaction.find(&self.name, Kind::ANY)?;
        ensure_movable(transaction, &original)?;
        let new_name = transaction.available_name(&self.new, Some(&original))?;
        if new_name == original.name {
            return Ok(format!("{new_name} has that name already"));
        }
        transaction.open(&original.path)?;
        // A thread's block in `open-threads.md` may be tied to it by name alone. Link it before the name changes.
        if original.kind.is_thread() && !original.secret {
            transaction.as_bookkeeping(|transaction| {
                summary::keep_summary_in_step(transaction, &transaction.campaign().clone(), &original.path)
            })?;
        }

        let before = transaction.campaign().clone();
        let path = rename_file(transaction, &original, &new_name)?;
        rename_title(transaction, &path, &original.name, &new_name)?;
        rename_in_properties(transaction, &path, &new_name)?;

        let renamed = transaction.gm_view().resolve(&path, Kind::ANY)?;
        // The old file name may be what gave the note its type, as a character sheet's or an export's does.
        if renamed.kind != original.kind && (original.kind.is_thread() || KEPT_KINDS.contains(&original.kind))
        {
            transaction.set_key(&renamed, Property::Type, original.kind)?;
        }
        if name_key(&original.name) != name_key(&new_name) {
            transaction.add(&renamed, &FieldPath::of(Property::Aliases), original.name.clone().into())?;
        }
        if renamed.flag(Property::Anonymous) {
            transaction.unset(&renamed, Property::Anonymous)?;
        }
        references::redirect(transaction, &before, &original, &renamed)?;
        Ok(format!("{} is now {new_name}", original.name))
    }
}

/// The types, besides those of threads, that a note keeps whatever it is renamed to.
const KEPT_KINDS: [Kind; 5] = [Kind::Pc, Kind::Npc, Kind::Location, Kind::Item, Kind::Faction];

/// Refuses a note that Palimpsest finds by its file name, such as the scene or the timeline.
pub fn ensure_movable(transaction: &Transaction, note: &Record) -> Result<()> {
    let is_this_note = |stem: &str| transaction.special_note(stem).is_some_and(|row| row.path == note.path);
    if ["scene", "premise", "calendar", "timeline", "open-threads"].into_iter().any(is_this_note) {
        return Err(Error::new(Code::RuledOut, format!("{} is found by its file name", note.name))
            .in_file(&note.path)
            .with_hint("set its `title` instead"));
    }
    Ok(())
}

/// Gives the note's file a name that fits `new_name`, unless it has one. Returns the note's path.
fn rename_file(transaction: &mut Transaction, note: &Record, new_name: &str) -> Result<NotePath> {
    if name_key(&transaction.campaign().stem_for(new_name)) == name_key(note.id()) {
        return Ok(note.path.clone());
    }
    // A note such as `npcs/pip/index.md` takes its id from its folder, so it moves up beside that folder.
    let is_folder_note = identity::stem(&note.path) != note.id();
    let folder = ancestors(&note.path).next().unwrap_or_default();
    let parent = ancestors(folder).next().unwrap_or_default();
    // The note stays in its folder if moving up would change whether it is secret, as for `_gm/README.md`.
    let is_secret = |folder: &str| transaction.settings().in_secret_folder(&format!("{folder}/"));
    let moves_up = is_folder_note && is_secret(folder) == is_secret(parent);
    let new_path = transaction.campaign().free_path(if moves_up { parent } else { folder }, new_name);
    let is_secret_by_path = transaction.settings().in_secret_folder(&note.path);
    transaction.move_file(&note.path, &new_path)?;
    if is_secret_by_path {
        transaction.relist_secret_path(&note.path, Some(&new_path))?;
    }
    Ok(new_path)
}

/// Rewrites the heading `# Old Name`, unless either name makes it a secret heading, which hides the text.
fn rename_title(transaction: &mut Transaction, path: &str, old_name: &str, new_name: &str) -> Result<()> {
    let file = transaction.open(path)?;
    let Some(heading) = transaction.find_heading(&file.note, old_name) else { return Ok(()) };
    let rules = &transaction.settings().secrets;
    if heading.level != 1 || rules.is_secret_heading(new_name) || rules.is_secret_heading(&heading.title) {
        return Ok(());
    }
    let Some(offset) = file.note.body()[heading.span.clone()].find(&heading.title) else { return Ok(()) };
    let start = file.note.body_start() + heading.span.start + offset;
    transaction.edit_text(path, start..start + heading.title.len(), &literal::inline(new_name), None)
}

/// Sets `name`, or `title` if the note uses that, unless the file name and heading give the new name.
fn rename_in_properties(transaction: &mut Transaction, path: &str, new_name: &str) -> Result<()> {
    let note = transaction.gm_view().resolve(path, Kind::ANY)?;
    if note.name == new_name {
        return Ok(());
    }
    let uses_title = note.value(Property::Name).is_none() && note.value(Property::Title).is_some();
    transaction.set_key(&note, if uses_title { Property::Title } else { Property::Name }, new_name)
}

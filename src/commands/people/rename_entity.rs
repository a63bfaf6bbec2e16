use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::bookkeeping::references;
use crate::engine::bookkeeping::summary;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::settings::ancestors;
use crate::model::{Kind, identity};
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
        let old = transaction.find(&self.name, Kind::ANY)?;
        ensure_movable(transaction, &old)?;
        let name = transaction.available_name(&self.new, Some(&old))?;
        if name == old.name {
            return Ok(format!("{name} has that name already"));
        }
        transaction.open(&old.path)?;
        // While the block still goes by the old name, it can be found and linked.
        if old.kind.is_thread() && !old.secret {
            transaction.as_bookkeeping(|transaction| {
                summary::keep_summary_in_step(transaction, &transaction.campaign().clone(), &old.path)
            })?;
        }
        let before = transaction.campaign().clone();
        let mut path = old.path.clone();
        if name_key(&before.stem_for(&name)) != name_key(old.id()) {
            let is_folder_note = identity::stem(&path) != old.id();
            path = before
                .free_path(ancestors(&old.path).nth(usize::from(is_folder_note)).unwrap_or_default(), &name);
            transaction.move_file(&old.path, &path)?;
        }
        retitle(transaction, &path, &old.name, &name)?;
        let new = transaction.campaign().gm().resolve(&path, Kind::ANY)?;
        if name_key(&old.name) != name_key(&name) {
            transaction.add(&new, &FieldPath::of("aliases"), old.name.clone().into())?;
        }
        if new.flag("anonymous") {
            transaction.unset(&new, "anonymous")?;
        }
        references::redirect(transaction, &before, &old, &new)?;
        Ok(format!("{} is now {name}", old.name))
    }
}

/// The scene, the timeline and the like are found by their file names.
pub fn ensure_movable(transaction: &Transaction, note: &Record) -> Result<()> {
    let parts = ["scene", "calendar", "timeline", "open-threads"];
    match parts
        .iter()
        .any(|part| transaction.campaign().special_note(part).is_some_and(|row| row.path == note.path))
    {
        true => Err(Error::new(Code::RuledOut, format!("{} is found by its file name", note.name))
            .in_file(&note.path)
            .with_hint("set its `title` instead")),
        false => Ok(()),
    }
}

fn retitle(transaction: &mut Transaction, path: &str, old: &str, name: &str) -> Result<()> {
    let file = transaction.open(path)?;
    let title = transaction.find_heading(&file.note, old).filter(|heading| {
        heading.level == 1 && !transaction.campaign().settings().secrets.is_secret_heading(name)
    });
    if let Some(heading) = title
        && let Some(at) = file.note.body()[heading.span.clone()].find(&heading.title)
    {
        let start = file.note.body_start() + heading.span.start + at;
        transaction.edit_text(path, start..start + heading.title.len(), name, None)?;
    }
    let note = transaction.campaign().gm().resolve(path, Kind::ANY)?;
    let key = if note.value("name").is_none() && note.value("title").is_some() { "title" } else { "name" };
    if note.name == name { Ok(()) } else { transaction.set_key(&note, key, name) }
}

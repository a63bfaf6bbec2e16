use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::references;
use crate::change::FieldPath;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::note::fields::Lookup;
use crate::note::words::name_key;
use crate::story::settings::ancestors;
use crate::story::{Kind, identity};
use crate::tool::{Spec, WriteTool};
use crate::view::Record;

/// Rename a note, and mend every reference to it
///
/// The old name stays as an alias.
#[derive(Deserialize, JsonSchema)]
pub struct RenameEntity {
    name: String,
    /// The new name
    new: String,
}

impl WriteTool for RenameEntity {
    const SPEC: Spec = Spec::new("rename_entity", &["name", "new"], r#"pip "Pip Farthing""#);

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let old = draft.find(&self.name, Kind::ANY)?;
        ensure_movable(draft, &old)?;
        let name = draft.free_name(&self.new, Some(&old))?;
        if name == old.name {
            return Ok(format!("{name} has that name already"));
        }
        draft.open(&old.path)?;
        // While the block still goes by the old name, it can be found and linked.
        if old.kind.is_thread() && !old.secret {
            draft.softly(|draft| draft.keep_summary_in_step(&draft.campaign().clone(), &old.path))?;
        }
        let before = draft.campaign().clone();
        let mut path = old.path.clone();
        if name_key(&before.stem_for(&name)) != name_key(old.id()) {
            let is_folder_note = identity::stem(&path) != old.id();
            path = before
                .free_path(ancestors(&old.path).nth(usize::from(is_folder_note)).unwrap_or_default(), &name);
            draft.move_file(&old.path, &path)?;
        }
        retitle(draft, &path, &old.name, &name)?;
        let new = draft.campaign().gm().resolve(&path, Kind::ANY)?;
        if name_key(&old.name) != name_key(&name) {
            draft.add(&new, &FieldPath::of("aliases"), old.name.clone().into())?;
        }
        if new.flag("anonymous") {
            draft.unset(&new, "anonymous")?;
        }
        references::redirect(draft, &before, &old, &new)?;
        Ok(format!("{} is now {name}", old.name))
    }
}

/// The scene, the timeline and the like are found by their file names.
pub fn ensure_movable(draft: &Draft, note: &Record) -> Result<()> {
    let parts = ["scene", "calendar", "timeline", "open-threads"];
    match parts.iter().any(|part| draft.campaign().special(part).is_some_and(|row| row.path == note.path)) {
        true => Err(Error::new(Code::RuledOut, format!("{} is found by its file name", note.name))
            .in_file(&note.path)
            .with_hint("set its `title` instead")),
        false => Ok(()),
    }
}

fn retitle(draft: &mut Draft, path: &str, old: &str, name: &str) -> Result<()> {
    let file = draft.open(path)?;
    let title = draft
        .heading_in(&file.note, old)
        .filter(|heading| heading.level == 1 && !draft.campaign().settings().secrets.is_secret_heading(name));
    if let Some(heading) = title
        && let Some(at) = file.note.body()[heading.span.clone()].find(&heading.title)
    {
        let start = file.note.body_start() + heading.span.start + at;
        draft.edit_text(path, start..start + heading.title.len(), name, None)?;
    }
    let note = draft.campaign().gm().resolve(path, Kind::ANY)?;
    let key = if note.value("name").is_none() && note.value("title").is_some() { "title" } else { "name" };
    if note.name == name { Ok(()) } else { draft.set_key(&note, key, name) }
}

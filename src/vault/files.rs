//! The requests that write files which are not story: settings, dashboards and exports.

use std::path::Path;

use serde_json::{Value, json};

use super::init::NEW_SETTINGS;
use super::{Reply, Vault};
use crate::commands::files::adopt::Adoption;
use crate::commands::files::exchange::{dashboard, lorebook, player};
use crate::engine::command::Answer;
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Problem, Result};
use crate::markdown::plain::counted;
use crate::model::settings::SETTINGS_FILE;
use crate::storage::change::Actor;
use crate::storage::derived::{self, Written};
use crate::storage::disk::Disk;
use crate::storage::{paths, scaffold};

/// How to write settings, a dashboard or an export.
#[derive(Debug, Clone, Default)]
pub struct FileOptions {
    dry_run: bool,
    force: bool,
}

impl FileOptions {
    /// Says what would be written, and writes nothing.
    #[must_use]
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { dry_run, ..self }
    }

    /// Lets an exported lorebook replace another. Nothing else is ever replaced.
    #[must_use]
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    fn status(&self, changes: bool) -> &'static str {
        match (changes, self.dry_run) {
            (false, _) => "unchanged",
            (true, true) => "dry-run",
            (true, false) => "applied",
        }
    }
}

impl Vault {
    /// Adds the settings that fit the vault as it is kept to `palimpsest.md`, and touches no other file.
    ///
    /// An agent may only make a dry run.
    pub fn adopt(&self, options: &FileOptions) -> Result<Reply> {
        if (self.actor == Actor::Agent && !options.dry_run) || matches!(self.audience, Audience::Character(_))
        {
            return Err(Error::new(Code::Forbidden, "only the GM can change the settings")
                .with_hint("ask the GM to run `adopt`"));
        }
        let old = paths::read_text(&self.root, SETTINGS_FILE)?.map(|read| read.text);
        let adoption = self.with_view(|view| {
            view.settings().ensure_known_format()?;
            // The settings are no secret, so they are drawn from none.
            Adoption::of(&view.without_secrets(), old.as_deref().unwrap_or(NEW_SETTINGS))
        })?;
        let changes = old.as_ref() != Some(&adoption.settings);
        if let Some(disk) = self.disk(options).filter(|_| changes) {
            scaffold::write_file(disk, &self.root.join(SETTINGS_FILE), old.as_deref(), &adoption.settings)?;
        }
        Ok(Reply::of(adoption.answer(options.status(changes), &self.root.to_string_lossy()), Vec::new()))
    }

    /// Writes Bases and a map to look at in Obsidian, in `dashboard/`; the GM's go in `_gm/dashboard/`.
    ///
    /// A file there that someone has made or edited is left alone, with a warning.
    pub fn dashboard(&self, options: &FileOptions) -> Result<Reply> {
        if let Audience::Character(_) = self.audience {
            return Err(Error::new(Code::Forbidden, "a dashboard is not for a character")
                .with_hint("`export player` makes a vault for one"));
        }
        let folder = if self.audience == Audience::Gm { "_gm/dashboard" } else { "dashboard" };
        let files = self.with_view(|view| Ok(dashboard::files(view)))?;
        Ok(report(
            &derived::write_sealed(self.disk(options), &self.root.join(folder), &files)?,
            folder,
            options,
        ))
    }

    /// Writes what this audience sees as a SillyTavern lorebook.
    pub fn export_lorebook(&self, file: impl AsRef<Path>, options: &FileOptions) -> Result<Reply> {
        let (file, book) = (file.as_ref(), self.with_view(|view| Ok(lorebook::of(view)))?);
        let is_lorebook =
            |text: &String| serde_json::from_str::<Value>(text).is_ok_and(|old| old.get("entries").is_some());
        let old = (options.force && file.is_file())
            .then(|| std::fs::read_to_string(file).ok())
            .flatten()
            .filter(is_lorebook);
        let is_read_as_story =
            file.extension().is_some_and(|end| end.eq_ignore_ascii_case("md") || end == "jsonl")
                || file.ends_with("temporal-index.json");
        if is_read_as_story || (old.is_none() && file.symlink_metadata().is_ok()) {
            let error = Error::new(
                Code::PathTaken,
                format!("`{}` is in the way, or would be read as story", file.display()),
            );
            return Err(error
                .in_argument("dest")
                .with_hint("name a new .json file, or pass `--force` to replace a lorebook"));
        }
        if let Some(disk) = self.disk(options) {
            scaffold::write_file(disk, file, old.as_deref(), &format!("{book:#}\n"))?;
        }
        let names: Vec<&Value> =
            book["entries"].as_object().into_iter().flatten().map(|(_, entry)| &entry["comment"]).collect();
        let verb = if options.dry_run { "Would write" } else { "Wrote" };
        let text = format!("{verb} {} to {}", counted(names.len() as u64, "note"), file.display());
        let json = json!({"status": options.status(true), "path": file.to_string_lossy(), "entries": names});
        Ok(Reply::of(Answer::new(json, text), Vec::new()))
    }

    /// Writes an Obsidian vault of just what this audience, a character, knows.
    ///
    /// The folder must be new, empty, or an earlier export, in which whatever the player wrote is kept.
    pub fn export_player(&self, folder: impl AsRef<Path>, options: &FileOptions) -> Result<Reply> {
        let folder = folder.as_ref();
        let Audience::Character(_) = self.audience else {
            return Err(Error::new(Code::Usage, "a player's vault is one character's")
                .in_argument("as")
                .with_hint("pass `--as NAME`"));
        };
        let whole =
            std::path::absolute(folder).map_err(|cause| Error::io("find", folder.display(), &cause))?;
        if whole
            .ancestors()
            .find_map(|part| part.canonicalize().ok())
            .is_some_and(|real| real.starts_with(&*self.root))
        {
            let error = Error::new(
                Code::UnsafePath,
                format!("`{}` is inside the campaign, and would be read as canon", folder.display()),
            );
            return Err(error.in_argument("dest").with_hint("name a folder outside it"));
        }
        let files = self.with_view(|view| Ok(player::files(view)))?;
        let mut reply = report(
            &derived::write_listed(self.disk(options), folder, &files)?,
            &folder.to_string_lossy(),
            options,
        );
        if files.keys().any(|path| path.starts_with("Sessions/")) {
            reply.text += "\nSession notes go whole, but for what is marked secret: look for unmarked plans before you hand it over.";
        }
        Ok(reply)
    }

    fn disk(&self, options: &FileOptions) -> Option<&dyn Disk> {
        (!options.dry_run).then_some(&*self.options.disk)
    }
}

fn report(written: &Written, folder: &str, options: &FileOptions) -> Reply {
    let warning = |name: &String| {
        Problem::warning(
            "file-kept",
            &format!("{folder}/{name}"),
            1,
            "someone has written or edited this file, so it was left alone",
        )
        .with_fix("rename or delete it to get a fresh one")
    };
    let json = json!({
        "status": options.status(written.changed > 0),
        "path": folder,
        "files": written.current,
        "kept": written.kept,
    });
    let verb = if options.dry_run { "would change" } else { "changed" };
    let text =
        format!("{} in {folder}; {} {verb}", counted(written.current.len() as u64, "file"), written.changed);
    Reply::of(Answer::new(json, text), written.kept.iter().map(warning).collect())
}

//! The requests that write files which are not story: settings, dashboards and exports.

use std::path::Path;

use serde_json::json;

use super::init::NEW_SETTINGS;
use super::{Reply, Vault};
use crate::adopt::Adoption;
use crate::change::Actor;
use crate::error::{Code, Error, Result};
use crate::exchange::{dashboard, lorebook, player};
use crate::note::plain::counted;
use crate::store::derived::{self, Written};
use crate::store::place;
use crate::store::scaffold;
use crate::story::settings::SETTINGS_FILE;
use crate::tool::Answer;
use crate::view::Audience;

impl Vault {
    /// The settings that would fit the vault as it is kept, with counts and examples. It writes nothing.
    pub fn suggest_settings(&self) -> Result<Reply> {
        self.adoption(false)
    }

    /// Adds those settings to `palimpsest.md`, and touches no other file. An agent may not.
    pub fn adopt(&self) -> Result<Reply> {
        if self.actor == Actor::Agent || matches!(self.audience, Audience::Character(_)) {
            return Err(Error::new(Code::Forbidden, "only the GM can change the settings")
                .with_hint("ask the GM to run `adopt`"));
        }
        self.adoption(true)
    }

    fn adoption(&self, write: bool) -> Result<Reply> {
        let old = place::read_text(&self.root, SETTINGS_FILE)?.map(|read| read.text);
        let adoption = self.look(|view| {
            if write {
                view.settings().ensure_known_format()?;
            }
            Adoption::of(view, old.as_deref().unwrap_or(NEW_SETTINGS))
        })?;
        let status = match write {
            _ if old.as_ref() == Some(&adoption.settings) => "unchanged",
            false => "dry-run",
            true => {
                scaffold::write_file(
                    &*self.options.disk,
                    &self.root.join(SETTINGS_FILE),
                    old.as_deref(),
                    &adoption.settings,
                )?;
                "applied"
            }
        };
        Ok(Reply::of(adoption.answer(status), Vec::new()))
    }

    /// Writes Bases and a map to look at in Obsidian, in `dashboard/`; the GM's go in `_gm/dashboard/`.
    ///
    /// A file there that someone has made or edited is left alone, with a warning.
    pub fn write_dashboard(&self) -> Result<Reply> {
        if let Audience::Character(_) = self.audience {
            return Err(Error::new(Code::Forbidden, "a dashboard is not for a character")
                .with_hint("`export player` makes a vault for one"));
        }
        let folder = if self.audience == Audience::Gm { "_gm/dashboard" } else { "dashboard" };
        let files = self.look(|view| Ok(dashboard::files(view)))?;
        Ok(report(derived::write_sealed(&*self.options.disk, &self.root.join(folder), &files)?, folder))
    }

    /// Writes what this audience sees as a SillyTavern lorebook. An existing file is replaced only if `replace`.
    pub fn export_lorebook(&self, file: impl AsRef<Path>, replace: bool) -> Result<Reply> {
        let (file, book) = (file.as_ref(), self.look(|view| Ok(lorebook::of(view)))?);
        let is_note = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
        let old = std::fs::read_to_string(file).ok().filter(|_| replace && !is_note);
        if is_note || (old.is_none() && file.symlink_metadata().is_ok()) {
            let error = Error::new(
                Code::NameTaken,
                format!("`{}` is in the way, or is a note's name", file.display()),
            );
            return Err(error
                .in_argument("dest")
                .with_hint("name a new .json file, or pass `--force` to replace one"));
        }
        scaffold::write_file(&*self.options.disk, file, old.as_deref(), &format!("{book:#}\n"))?;
        let entries = book["entries"].as_object().map_or(0, serde_json::Map::len);
        let json = json!({"status": "applied", "path": file.to_string_lossy(), "entries": entries});
        Ok(Reply::of(
            Answer::new(json, format!("Wrote {} to {}", counted(entries as u64, "note"), file.display())),
            Vec::new(),
        ))
    }

    /// Writes an Obsidian vault of just what this audience, a character, knows.
    ///
    /// The folder must be new, empty, or an earlier export, in which whatever the player wrote is kept.
    pub fn export_player(&self, folder: impl AsRef<Path>) -> Result<Reply> {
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
        let files = self.look(|view| Ok(player::files(view)))?;
        Ok(report(derived::write_listed(&*self.options.disk, folder, &files)?, &folder.to_string_lossy()))
    }
}

fn report(written: Written, folder: &str) -> Reply {
    let warning = |name: &String| {
        crate::error::Problem::warning(
            "file-kept",
            &format!("{folder}/{name}"),
            1,
            "someone has written or edited this file, so it was left alone",
        )
        .with_fix("rename or delete it to get a fresh one")
    };
    let status = if written.changed == 0 { "unchanged" } else { "applied" };
    let json = json!({"status": status, "path": folder, "files": written.current, "kept": written.kept});
    let text =
        format!("{} in {folder}, {} changed", counted(written.current.len() as u64, "file"), written.changed);
    Reply::of(Answer::new(json, text), written.kept.iter().map(warning).collect())
}

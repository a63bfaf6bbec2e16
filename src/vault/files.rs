//! The requests that write files which are not story: settings, dashboards and exports.

use std::fs;
use std::path::{self, Path};

use serde_json::{Value, json};

use super::init::NEW_SETTINGS;
use super::{Reply, Vault};
use crate::commands::files::adopt::{Adoption, AdoptionReport};
use crate::commands::files::exchange::dashboard;
use crate::commands::files::exchange::lorebook::Lorebook;
use crate::commands::files::exchange::player::PlayerVault;
use crate::commands::files::reports::{FolderReport, LorebookReport, WriteStatus};
use crate::engine::command::call::AS_OF;
use crate::engine::command::{Answer, Render};
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};
use crate::model::settings::SETTINGS_FILE;
use crate::storage::change::Actor;
use crate::storage::disk::Disk;
use crate::storage::{derived, paths, scaffold};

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
}

impl Vault {
    /// Adds settings to `palimpsest.md` that match how the vault is organised, and touches no other file.
    ///
    /// An agent may only make a dry run.
    pub fn adopt(&self, options: &FileOptions) -> Result<Reply> {
        self.ensure_is_today()?;
        if (self.actor == Actor::Agent && !options.dry_run) || self.is_for_a_character() {
            return Err(Error::new(Code::Forbidden, "only the GM can change the settings")
                .with_hint("ask the GM to run `adopt`"));
        }
        let old_settings = paths::read_text(&self.root, SETTINGS_FILE)?.map(|file| file.text);
        let Adoption { suggestions, taken_out, unknown_statuses, settings } = self.with_view(|view| {
            view.settings().ensure_known_format()?;
            // Anyone may read the settings, so they must not be derived from a secret.
            Adoption::of(&view.without_secrets(), old_settings.as_deref().unwrap_or(NEW_SETTINGS))
        })?;
        let has_changes = old_settings.as_ref() != Some(&settings);
        if has_changes && let Some(disk) = self.disk_unless_dry_run(options) {
            scaffold::write_file(disk, &self.root.join(SETTINGS_FILE), old_settings.as_deref(), &settings)?;
        }
        Ok(reply_with(&AdoptionReport {
            status: WriteStatus::new(has_changes, options.dry_run),
            path: self.root_for_display(),
            suggestions,
            taken_out,
            unknown_statuses,
        }))
    }

    /// Writes Bases, a map and pages to look at in Obsidian, in `dashboard/`; the GM's go in `_gm/dashboard/`.
    ///
    /// A file there that someone has made or edited is left alone, with a warning.
    pub fn dashboard(&self, options: &FileOptions) -> Result<Reply> {
        if self.is_for_a_character() {
            return Err(Error::new(Code::Forbidden, "a dashboard is not for a character")
                .with_hint("`export player` makes a vault for one"));
        }
        if self.as_of.is_some() {
            return Err(Error::new(Code::Forbidden, "a dashboard always shows the notes as they are today")
                .in_argument(AS_OF)
                .with_hint("leave `--as-of` out, or use `export`"));
        }
        let folder = dashboard_folder(&self.audience);
        let files = self.with_view(|view| Ok(dashboard::files(view)))?;
        let mut written = derived::write_with_checksums(
            self.disk_unless_dry_run(options),
            &self.root.join(folder),
            &files,
        )?;
        if self.audience == Audience::Gm {
            self.write_review_page(options.dry_run, &mut written)?;
        }
        Ok(reply_with(&FolderReport::new(folder, written, options.dry_run)))
    }

    /// Writes what this audience sees as a SillyTavern lorebook.
    pub fn export_lorebook(&self, file: impl AsRef<Path>, options: &FileOptions) -> Result<Reply> {
        let file = file.as_ref();
        let (lorebook, warning) = self.with_view(|view| Ok((Lorebook::of(view), view.past_warning())))?;
        let replaced_text = if options.force { read_if_lorebook(file) } else { None };
        let is_in_the_way = replaced_text.is_none() && file.symlink_metadata().is_ok();
        if is_in_the_way || would_be_read_as_story(file) {
            let message = format!("`{}` is in the way, or would be read as story", file.display());
            return Err(Error::new(Code::PathTaken, message)
                .in_argument("dest")
                .with_hint("name a new .json file, or pass `--force` to replace a lorebook"));
        }
        if let Some(disk) = self.disk_unless_dry_run(options) {
            let text = format!("{:#}\n", json!({"entries": lorebook.entries}));
            scaffold::write_file(disk, file, replaced_text.as_deref(), &text)?;
        }
        let report = LorebookReport {
            status: WriteStatus::new(true, options.dry_run),
            path: file.to_string_lossy().into_owned(),
            entries: lorebook.titles,
        };
        Ok(Reply::of(Answer::render(&report), Vec::from_iter(warning)))
    }

    /// Writes an Obsidian vault of just what this audience, a character, knows.
    ///
    /// The folder must be new, empty, or an earlier export, in which case whatever the player wrote there is
    /// kept.
    pub fn export_player(&self, folder: impl AsRef<Path>, options: &FileOptions) -> Result<Reply> {
        let folder = folder.as_ref();
        if !self.is_for_a_character() {
            return Err(Error::new(Code::Usage, "a player's vault is one character's")
                .in_argument("as")
                .with_hint("pass `--as NAME`"));
        }
        if self.contains_folder(folder)? {
            let message =
                format!("`{}` is inside the campaign, and would be read as canon", folder.display());
            return Err(Error::new(Code::UnsafePath, message)
                .in_argument("dest")
                .with_hint("name a folder outside it"));
        }
        let (vault, warning) = self.with_view(|view| Ok((PlayerVault::of(view), view.past_warning())))?;
        let written = derived::write_with_manifest(self.disk_unless_dry_run(options), folder, &vault.files)?;
        let mut report = FolderReport::new(&folder.to_string_lossy(), written, options.dry_run);
        report.contents = vault.contents;
        Ok(Reply::of(Answer::render(&report), Vec::from_iter(warning)))
    }

    /// The campaign's folder as a person would type it.
    pub(crate) fn root_for_display(&self) -> String {
        paths::without_verbatim_prefix(&self.root).to_string_lossy().into_owned()
    }

    pub(super) fn is_for_a_character(&self) -> bool {
        matches!(self.audience, Audience::Character(_))
    }

    /// True if `folder` is inside the campaign once symlinks are followed. It need not exist yet.
    fn contains_folder(&self, folder: &Path) -> Result<bool> {
        let absolute = path::absolute(folder).map_err(|cause| Error::io("find", folder.display(), &cause))?;
        let nearest_existing = absolute.ancestors().find_map(|ancestor| ancestor.canonicalize().ok());
        Ok(nearest_existing.is_some_and(|existing| existing.starts_with(self.root())))
    }

    fn disk_unless_dry_run(&self, options: &FileOptions) -> Option<&dyn Disk> {
        if options.dry_run { None } else { Some(&*self.options.disk) }
    }
}

pub(super) fn dashboard_folder(audience: &Audience) -> &'static str {
    if *audience == Audience::Gm { "_gm/dashboard" } else { "dashboard" }
}

pub(super) fn reply_with(report: &impl Render) -> Reply {
    Reply::of(Answer::render(report), Vec::new())
}

/// The text of `file`, or `None` if it is anything but a lorebook.
fn read_if_lorebook(file: &Path) -> Option<String> {
    // Reading a named pipe or a device might never end.
    if !file.is_file() {
        return None;
    }
    let text = fs::read_to_string(file).ok()?;
    let json: Value = serde_json::from_str(&text).ok()?;
    json.get("entries").is_some().then_some(text)
}

/// True for the name of a note, of a ledger file or of the file that holds the time.
fn would_be_read_as_story(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("md") || extension == "jsonl" || file.ends_with("temporal-index.json")
}

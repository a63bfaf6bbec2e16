//! Reads the settings together with what the disk adds to them: the folders above the campaign, and
//! whether the secret paths are still there.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::error::{Code, Error, Result};
use crate::markdown::Note;
use crate::model::Settings;
use crate::model::settings::{Placement, SETTINGS_FILE, SecretPath, is_gm_folder_name, mentions_a_guard};
use crate::storage::{paths, scan};

/// Everything that the settings are made from. Each request reads it, to see whether the settings have
/// changed.
#[derive(PartialEq)]
pub struct SettingsSource {
    text: String,
    in_obsidian_vault: String,
    is_gm_folder: bool,
    outer: Option<OuterCampaign>,
}

/// A campaign that contains the opened folder.
#[derive(PartialEq)]
struct OuterCampaign {
    root: PathBuf,
    settings_text: String,
    /// The opened folder's path in it, ending in `/`.
    folder: String,
}

impl SettingsSource {
    /// `named` is the folder as the caller gave it, which differs from `root` if it leads through a symlink.
    pub fn read(root: &Path, named: &Path) -> Result<Self> {
        let is_plain = named != root && !named.components().any(|part| part == Component::ParentDir);
        let spellings = || [root].into_iter().chain(is_plain.then_some(named));
        let obsidian_vault = root.ancestors().find(|folder| is_obsidian_vault(folder));
        Ok(Self {
            text: settings_text(root)?,
            in_obsidian_vault: obsidian_vault.map(|vault| path_within(vault, root)).unwrap_or_default(),
            is_gm_folder: spellings().any(is_in_gm_folder),
            outer: spellings().find_map(|folder| outer_campaign(folder).transpose()).transpose()?,
        })
    }

    pub fn settings(&self, root: &Path) -> Result<Settings> {
        let outer = self.outer.as_ref().map(OuterCampaign::settings).transpose()?;
        let in_obsidian_vault = self.in_obsidian_vault.clone();
        let placement = Placement { in_obsidian_vault, is_gm_folder: self.is_gm_folder, outer };
        Ok(read_settings(root, &self.text)?.placed(placement))
    }
}

impl OuterCampaign {
    fn settings(&self) -> Result<(Arc<Settings>, String)> {
        let settings = read_settings(&self.root, &self.settings_text).map_err(|error| {
            let root = paths::without_verbatim_prefix(&self.root);
            error.during(format!("in the campaign around this folder, `{}`", root.display()))
        })?;
        let are_all_there = settings.secret_paths().iter().all(|listed| is_on_disk(&self.root, listed));
        let notes = if are_all_there { Vec::new() } else { scan::scan(&self.root, &settings).notes };
        let missing = missing_entries(&self.root, &settings, notes.iter().map(|note| note.path.as_str()));
        Ok((Arc::new(settings.with_missing(&missing)), self.folder.clone()))
    }
}

fn settings_text(root: &Path) -> Result<String> {
    Ok(paths::read_text(root, SETTINGS_FILE)?.map(|read| read.text).unwrap_or_default())
}

fn read_settings(root: &Path, text: &str) -> Result<Settings> {
    if let Some(name) = misnamed_settings_file(root) {
        let message = format!("`{name}` holds settings, but only `{SETTINGS_FILE}` is read");
        return Err(Error::new(Code::BadSettings, message)
            .in_file(&name)
            .with_hint(format!("rename it to `{SETTINGS_FILE}`, or move its settings there")));
    }
    Settings::read(&Note::parse(text.to_owned()))
}

/// The name of a file such as `Palimpsest.md` or `palimpsest.md.txt` that has secret settings or a policy.
pub fn misnamed_settings_file(root: &Path) -> Option<String> {
    const ENDINGS: [&str; 7] = ["md", "md.md", "md.txt", "txt", "markdown", "yaml", "yml"];
    let is_misnamed = |name: &String| {
        let Some((stem, ending)) = name.split_once('.') else { return false };
        stem.eq_ignore_ascii_case("palimpsest")
            && ENDINGS.contains(&ending.to_lowercase().as_str())
            && name != SETTINGS_FILE
    };
    let has_unread_settings = |name: &String| {
        let Ok(Some(read)) = paths::read_text(root, name) else { return false };
        // Where letter case does not count, `Palimpsest.md` is the settings file.
        settings_text(root).is_ok_and(|text| text != read.text) && mentions_a_guard(&Note::parse(read.text))
    };
    let names = fs::read_dir(root).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(is_misnamed).filter(has_unread_settings).min()
}

/// True if `folder` has a settings file or a `canon` folder.
pub fn is_campaign(folder: &Path) -> bool {
    folder.join(SETTINGS_FILE).is_file() || folder.join("canon").is_dir()
}

fn is_obsidian_vault(folder: &Path) -> bool {
    folder.join(".obsidian").is_dir()
}

/// The path from `outer` down to `inner`, ending in `/`.
fn path_within(outer: &Path, inner: &Path) -> String {
    let parts = inner.strip_prefix(outer).into_iter().flatten();
    parts.map(|part| format!("{}/", part.to_string_lossy())).collect()
}

/// True if folder names alone show that `root` is, or is inside, a GM's folder. A `root` called `_gm` always
/// is. Otherwise `root` must be neither a campaign nor an Obsidian vault, since a campaign may live under
/// `~/gm/`. A folder above it counts only if that folder's name starts with `_`, or it is inside an Obsidian
/// vault.
fn is_in_gm_folder(root: &Path) -> bool {
    let gm_name =
        |folder: &Path| Some(folder.file_name()?.to_str()?.to_owned()).filter(|name| is_gm_folder_name(name));
    if gm_name(root).is_some_and(|name| name.starts_with('_')) {
        return true;
    }
    let counts = |folder: &Path| {
        gm_name(folder).is_some_and(|name| {
            name.starts_with('_') || folder == root || folder.ancestors().skip(1).any(is_obsidian_vault)
        })
    };
    root.ancestors().any(counts) && !is_campaign(root) && !is_obsidian_vault(root)
}

/// The nearest campaign above `root`. A folder with `canon` but no settings file counts only if `root` has no
/// settings file either.
fn outer_campaign(root: &Path) -> Result<Option<OuterCampaign>> {
    let has_settings = |folder: &&Path| folder.join(SETTINGS_FILE).is_file();
    let above = || root.ancestors().skip(1);
    let without_settings = || above().find(|folder| is_campaign(folder)).filter(|_| !has_settings(&root));
    let Some(outer) = above().find(has_settings).or_else(without_settings) else { return Ok(None) };
    let folder = path_within(outer, root);
    Ok(Some(OuterCampaign { root: outer.to_owned(), settings_text: settings_text(outer)?, folder }))
}

fn is_on_disk(root: &Path, listed: &SecretPath) -> bool {
    let path = listed.path();
    !path.is_empty() && (root.join(path).exists() || root.join(format!("{path}.md")).exists())
}

/// The entries of `secret_folders` that lead to no folder and no note.
pub fn missing_entries<'a>(
    root: &Path,
    settings: &Settings,
    notes: impl Iterator<Item = &'a str> + Clone,
) -> Vec<String> {
    let is_there = |listed: &&SecretPath| {
        is_on_disk(root, listed)
            || settings.excludes(listed.path())
            || notes.clone().any(|note| listed.covers(note))
    };
    let found: Vec<&SecretPath> = settings.secret_paths().iter().filter(is_there).collect();
    let entries = settings.secret_paths().iter().map(|listed| listed.entry.clone());
    entries.filter(|entry| found.iter().all(|listed| listed.entry != *entry)).collect()
}

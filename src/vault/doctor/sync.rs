//! Examines what a sync service may do to a campaign. A service is recognised by its folder's name or marker.

use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::{Finding, Topic};
use crate::markdown::plain::count_with_noun;

/// The usual name of a service's folder, and the service. An account may follow, as in `OneDrive - Work`.
const FOLDER_NAMES: [(&str, &str); 9] = [
    ("Dropbox", "Dropbox"),
    ("OneDrive", "OneDrive"),
    ("Google Drive", "Google Drive"),
    ("GoogleDrive", "Google Drive"),
    ("My Drive", "Google Drive"),
    ("Mobile Documents", "iCloud"),
    ("iCloudDrive", "iCloud"),
    ("Nextcloud", "Nextcloud"),
    ("ownCloud", "ownCloud"),
];
/// What a service keeps at the top of a folder that it syncs, whatever that folder is called.
const MARKERS: [(&str, &str); 2] = [(".stfolder", "Syncthing"), (".dropbox.cache", "Dropbox")];

/// The service that syncs `path`, and the top of the folder that it syncs.
pub fn service_of(path: &Path) -> Option<(&'static str, &Path)> {
    path.ancestors().find_map(|folder| {
        let name = folder.file_name()?.to_string_lossy();
        let is_named = |usual: &str| {
            name.strip_prefix(usual).is_some_and(|rest| {
                rest.is_empty() || ["-", " - ", " ("].iter().any(|separator| rest.starts_with(separator))
            })
        };
        let by_name = FOLDER_NAMES.iter().find(|(usual, _)| is_named(usual));
        let by_marker = || MARKERS.iter().find(|(marker, _)| folder.join(marker).exists());
        by_name.or_else(by_marker).map(|(_, service)| (*service, folder))
    })
}

pub fn examine(root: &Path) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some((service, synced_folder)) = service_of(root) {
        let message =
            format!("{service} syncs this folder. Let it finish before you play on another computer.");
        findings.push(Finding::ok(Topic::Sync, message));
        let mut synced_parents = root.ancestors().take_while(|folder| folder.starts_with(synced_folder));
        if synced_parents.any(|folder| folder.join(".git").is_dir()) {
            let message = format!("{service} also syncs git's own files, which can damage the repository");
            let fix = "Move those out of the synced folder: `git init --separate-git-dir FOLDER`.";
            findings.push(Finding::warning(Topic::Sync, message, fix));
        }
    }
    if has_obsidian_sync(root) {
        let message = "Obsidian's Sync plugin is on. If you use it, turn on \"Sync all other types\" on each device, \
                       or the story's day and the history for `undo` stay on this one.";
        findings.push(Finding::ok(Topic::Sync, message));
    }
    let placeholders = count_placeholders(root);
    if placeholders > 0 {
        let files = count_with_noun(placeholders as u64, "file");
        let message = format!("Palimpsest cannot read {files} that iCloud has removed from this computer");
        let fix = "Right-click the campaign's folder, and choose \"Download Now\" or \"Keep Downloaded\".";
        findings.push(Finding::error(Topic::Sync, message, fix));
    }
    if findings.is_empty() {
        findings.push(Finding::ok(Topic::Sync, "No sign of a sync service"));
    }
    findings
}

pub fn conflict_copies(count: usize) -> Option<Finding> {
    let message =
        format!("A sync service has left a second copy of {}", count_with_noun(count as u64, "note"));
    let fix = "`palimpsest check` lists them. A copy is not read, so move what you need into its note.";
    (count > 0).then(|| Finding::warning(Topic::Sync, message, fix))
}

/// `core-plugins.json` maps each plugin to true or false. Older versions of Obsidian list those that are on.
fn has_obsidian_sync(root: &Path) -> bool {
    let file = root.ancestors().find_map(|folder| fs::read(folder.join(".obsidian/core-plugins.json")).ok());
    let plugins: Value = file.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    plugins["sync"] == true || plugins.as_array().is_some_and(|names| names.contains(&"sync".into()))
}

/// To save space, iCloud may replace `Jake.md` with a stub named `.Jake.md.icloud`.
fn count_placeholders(root: &Path) -> usize {
    let is_hidden = |entry: &DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_placeholder = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        is_hidden(entry)
            && [".md.icloud", ".json.icloud", ".jsonl.icloud"].iter().any(|end| name.ends_with(end))
    };
    let entries = WalkDir::new(root).min_depth(1).into_iter();
    let entries = entries.filter_entry(|entry| !(entry.file_type().is_dir() && is_hidden(entry)));
    entries.flatten().filter(is_placeholder).count()
}

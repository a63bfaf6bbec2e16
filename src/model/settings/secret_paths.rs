//! Decides which paths are secret: the GM's folders, and those that `secret_folders` lists.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::lookalikes::{is_gm_folder, is_same_or_copy, may_be_new_name};
use super::paths::PathPattern;
use super::{Settings, ancestors, last_part};
use crate::markdown::words::{folded, same_name};
use crate::model::identity;

/// An entry of `secret_folders`.
#[derive(Debug, Clone)]
pub struct SecretPath {
    /// The entry as it is written.
    pub entry: String,
    pub line: usize,
    /// True if no file or folder has this path. Whatever has a similar name is then secret in its place.
    pub is_missing: bool,
    pattern: PathPattern,
    /// The folded parts of the path, without `.md`.
    parts: Vec<String>,
}

impl SecretPath {
    pub(super) fn new(entry: String, line: usize) -> Self {
        let pattern = PathPattern::new(&entry);
        let parts = without_extension(&folded(&pattern.text)).split('/').map(str::to_owned).collect();
        Self { entry, line, is_missing: false, pattern, parts }
    }

    /// The path from the campaign's folder, or a single name that counts at any depth.
    pub fn path(&self) -> &str {
        &self.pattern.text
    }

    /// True if the entry names this very note.
    pub fn names(&self, path: &str) -> bool {
        self.pattern.matches(path)
    }

    /// True if the entry names this note or a folder above it.
    pub fn covers(&self, path: &str) -> bool {
        self.names(path) || ancestors(path).any(|folder| self.names(folder))
    }

    /// `path` is folded, and has no `.md`.
    fn hides(&self, path: &str) -> bool {
        let mut names = path.split('/');
        let is_listed = match &self.parts[..] {
            [only] => !only.is_empty() && names.any(|name| is_same_or_copy(name, only)),
            parts => parts.iter().all(|part| names.next().is_some_and(|name| is_same_or_copy(name, part))),
        };
        is_listed || (self.is_missing && self.may_have_moved_to(path))
    }

    fn may_have_moved_to(&self, path: &str) -> bool {
        let old_file = self.parts.join("/") + ".md";
        path.split('/').any(|name| may_be_new_name(name, identity::id(&old_file)))
    }
}

fn without_extension(folded_path: &str) -> &str {
    folded_path.strip_suffix(".md").unwrap_or(folded_path)
}

/// True for `_gm`, `GM`, `_gm (1)` and the like.
pub fn is_gm_folder_name(name: &str) -> bool {
    let has_gm = name.as_bytes().windows(2).any(|pair| pair.eq_ignore_ascii_case(b"gm"));
    same_name(name, "gm") || (has_gm && is_gm_folder(&folded(name)))
}

/// Where a campaign's folder lies among others.
#[derive(Debug, Clone, Default)]
pub struct Placement {
    /// The folder inside its Obsidian vault, such as `Games/Seagate/`. Empty if it is a whole vault, or in none.
    pub in_obsidian_vault: String,
    /// True if the folder is itself a GM's folder, or inside one.
    pub is_gm_folder: bool,
    /// The settings of a campaign that contains the folder, and the folder's path in it, ending in `/`.
    pub outer: Option<(Arc<Settings>, String)>,
}

impl Settings {
    /// True if the path is inside a folder called `gm`, or `secret_folders` lists it or a folder above it.
    /// A sync service's copy of any of those counts too.
    pub fn in_secret_folder(&self, path: &str) -> bool {
        let is_listed = || {
            let folded_path = folded(path);
            self.secret_paths.iter().any(|listed| listed.hides(without_extension(&folded_path)))
        };
        let outer = self.placement.outer.as_ref();
        self.placement.is_gm_folder
            || ancestors(path).any(|folder| is_gm_folder_name(last_part(folder)))
            || (!self.secret_paths.is_empty() && is_listed())
            || outer.is_some_and(|(outer, folder)| outer.in_secret_folder(&format!("{folder}{path}")))
    }

    /// Like [`Self::in_secret_folder`], for a link's target, which may be spelt from the root of the Obsidian
    /// vault.
    pub fn links_into_secret_folder(&self, target: &str) -> bool {
        self.in_secret_folder(self.below_obsidian_root(target).unwrap_or(target))
    }

    /// The path in the campaign of a link's target that is spelt from the root of the Obsidian vault.
    pub fn below_obsidian_root<'a>(&self, target: &'a str) -> Option<&'a str> {
        let mut folders = self.placement.in_obsidian_vault.split_terminator('/').peekable();
        folders.peek()?;
        folders.try_fold(target.trim_start_matches('/'), |rest, folder| {
            rest.split_once('/').filter(|(first, _)| folded(first) == folded(folder)).map(|(_, rest)| rest)
        })
    }

    pub fn secret_paths(&self) -> &[SecretPath] {
        &self.secret_paths
    }

    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    /// The same settings for a folder in this place. The folder inherits the secrets of any campaign that
    /// contains it.
    pub fn placed(mut self, placement: Placement) -> Self {
        if let Some((outer, folder)) = &placement.outer {
            self.secrets.extend(&outer.secrets);
            self.add_to_fingerprint(&format!("{} {folder}", outer.fingerprint));
        }
        self.add_to_fingerprint(&format!("{} {}", placement.is_gm_folder, placement.in_obsidian_vault));
        self.placement = placement;
        for index in 0..self.secret_paths.len() {
            let SecretPath { entry, line, pattern, .. } = self.secret_paths[index].clone();
            if let Some(path) = self.below_obsidian_root(&pattern.text) {
                let from_vault_root = SecretPath { entry, ..SecretPath::new(path.to_owned(), line) };
                self.secret_paths.push(from_vault_root);
            }
        }
        self
    }

    /// The same settings, knowing that these entries of `secret_folders` lead nowhere.
    pub fn with_missing(mut self, entries: &[String]) -> Self {
        for listed in &mut self.secret_paths {
            listed.is_missing = entries.contains(&listed.entry);
        }
        self.add_to_fingerprint(&entries.join("\n"));
        self
    }

    /// The same settings, with the `secret_folders` of `edited`.
    pub fn with_secret_paths_of(mut self, edited: Self) -> Self {
        let old =
            std::mem::replace(&mut self.secret_paths, edited.placed(self.placement.clone()).secret_paths);
        for listed in &mut self.secret_paths {
            listed.is_missing = old.iter().any(|old| old.is_missing && old.entry == listed.entry);
        }
        self
    }

    fn add_to_fingerprint(&mut self, text: &str) {
        self.fingerprint = xxh3_64_with_seed(text.as_bytes(), self.fingerprint);
    }
}

//! What the Obsidian vault around a campaign adds to it: templates, and tools that publish it.

use std::path::{Component, Path};

use serde_json::Value;
use walkdir::WalkDir;

use super::Campaign;
use crate::markdown::fields::Lookup;
use crate::markdown::{Fields, json};
use crate::model::publishing::Publishers;
use crate::model::template::names::says_template;
use crate::search::row::RowFlag;
use crate::storage::paths;

const CORE_TEMPLATES: &str = ".obsidian/templates.json";
const TEMPLATER: &str = ".obsidian/plugins/templater-obsidian/data.json";
const QUARTZ_SETTINGS: [&str; 3] = ["quartz.config.ts", "quartz.config.yaml", "quartz.config.default.yaml"];
/// How deep a folder of templates may lie, if Obsidian's settings do not name it.
const SEARCH_DEPTH: usize = 4;

/// The templates of a vault. Paths start at the vault's top, which may be above the campaign.
#[derive(Default)]
pub struct Templates {
    /// Sorted.
    pub paths: Vec<String>,
    /// Templater's folders, each with the template that its new notes get.
    pub by_folder: Vec<(String, String)>,
}

impl Campaign {
    fn vault_root(&self) -> &Path {
        let depth = self.settings().placement().in_obsidian_vault.matches('/').count();
        self.root().ancestors().nth(depth).unwrap_or(self.root())
    }

    /// The text of a file, by its path in the Obsidian vault. A path that leads out of the vault gives none.
    pub fn vault_text(&self, path: &str) -> Option<String> {
        Some(paths::read_text(self.vault_root(), path).ok().filter(|_| stays_inside(path))??.text)
    }

    fn obsidian_settings(&self, path: &str) -> Fields {
        self.vault_text(path).and_then(|text| json::read(&text).ok()).unwrap_or_default()
    }

    /// The folders that Obsidian's own settings name as holding templates, by their paths in the vault.
    pub fn template_folders(&self) -> Vec<String> {
        let folders = [(CORE_TEMPLATES, "folder"), (TEMPLATER, "templates_folder")].into_iter();
        let folders = folders.filter_map(|(file, key)| self.obsidian_settings(file).text(key));
        folders
            .map(|folder| folder.trim_matches('/').to_owned())
            .filter(|folder| !folder.is_empty())
            .collect()
    }

    /// The vault's templates. The first call lists folders without opening any note, and the result is
    /// cached.
    pub fn templates(&self) -> &Templates {
        self.templates.get_or_init(|| {
            let in_vault = &self.settings().placement().in_obsidian_vault;
            let mut paths = self.markdown_files(in_vault);
            paths.retain(|path| says_template(&path[in_vault.len()..]));
            for folder in self.template_folders().iter().filter(|folder| stays_inside(folder)) {
                paths.extend(self.markdown_files(folder));
            }
            paths.sort();
            paths.dedup();
            Templates { paths, by_folder: self.folder_templates() }
        })
    }

    fn markdown_files(&self, folder: &str) -> Vec<String> {
        let is_listed = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
        };
        let entries = WalkDir::new(self.vault_root().join(folder)).max_depth(SEARCH_DEPTH).into_iter();
        let files = entries.filter_entry(is_listed).flatten().filter(|entry| entry.file_type().is_file());
        let paths = files.filter_map(|entry| {
            Some(entry.path().strip_prefix(self.vault_root()).ok()?.to_str()?.replace('\\', "/"))
        });
        paths.filter(|path| path.ends_with(".md")).collect()
    }

    fn folder_templates(&self) -> Vec<(String, String)> {
        let settings = self.obsidian_settings(TEMPLATER);
        if settings.value("enable_folder_templates") == Some(&Value::Bool(false)) {
            return Vec::new();
        }
        let pair = |entry: &Value| {
            Some((entry.text("folder")?.trim_matches('/').to_owned(), entry.text("template")?))
        };
        settings.list("folder_templates").iter().filter_map(pair).collect()
    }

    /// The tools that publish this vault, going by their settings and by the properties of public notes.
    pub fn publishers(&self) -> Publishers {
        *self.publishers.get_or_init(|| {
            let exists = |path: &str| self.vault_root().join(path).exists();
            // Quartz keeps the notes in a folder `content`, beside its settings.
            let mut folders = self.root().ancestors().take(SEARCH_DEPTH);
            let has_quartz =
                folders.any(|folder| QUARTZ_SETTINGS.iter().any(|name| folder.join(name).exists()));
            let signs = [
                (has_quartz, Publishers::QUARTZ),
                (exists(".obsidian/publish.json"), Publishers::OBSIDIAN_PUBLISH),
                (exists(".obsidian/plugins/digitalgarden"), Publishers::DIGITAL_GARDEN),
            ];
            let in_notes = self.rows().map(|row| (!row.is(RowFlag::Secret), row.publishers));
            Publishers::from_flags(signs.into_iter().chain(in_notes))
        })
    }
}

fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

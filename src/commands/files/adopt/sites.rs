//! Finds the notes that came with a site generator: its manual, its themes, and the site that it built.

use std::collections::BTreeMap;

use super::by_folder;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::words::words;
use crate::model::settings::{ancestors, last_part};

/// The files by which each generator is known, and its own folders beside them. MkDocs and Jekyll often keep
/// the campaign itself in `docs`.
const GENERATORS: [(&[&str], &[&str]); 5] = [
    (&["quartz.config.ts", "quartz.config.yaml", "quartz.layout.ts"], &["docs", "quartz", "public"]),
    (&["_config.yml"], &["_site", "_includes", "_layouts", "_sass", "vendor"]),
    (&["mkdocs.yml", "mkdocs.yaml"], &["site", "overrides", "venv"]),
    (
        &["hugo.toml", "hugo.yaml", "hugo.json", "config.toml", "config/_default"],
        &["themes", "archetypes", "layouts", "public", "_vendor"],
    ),
    (&[".eleventy.js"], &["dist", "_site"]),
];
const GENERATOR_NAMES: [&str; 6] = ["quartz", "jekyll", "mkdocs", "hugo", "eleventy", "docusaurus"];
/// Quartz and Hugo may be characters, so a manual must have one of these words too.
const MANUAL_WORDS: [&str; 9] =
    ["npx", "npm", "config", "configuration", "plugin", "plugins", "github", "markdown", "css"];
/// The notes at the top of a generator's repository.
const PROJECT_NOTES: [&str; 5] =
    ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "CODE_OF_CONDUCT.md", "LICENSE.md"];

/// Returns values for `exclude`, each with the notes that it covers.
pub fn find<'a>(view: &View<'_>, notes: &[&'a Record]) -> Vec<(&'a str, Vec<&'a Record>)> {
    let folders = by_folder(notes);
    let mut found: Vec<(&str, Vec<&Record>)> = Vec::new();
    for (&folder, inside) in &folders {
        let is_covered = ancestors(folder).any(|outer| found.iter().any(|(path, _)| *path == outer));
        if !is_covered && is_generators_folder(view, folder, inside) {
            found.push((folder, inside.clone()));
        }
    }
    for &note in notes {
        let name = last_part(&note.path);
        let is_project_note = PROJECT_NOTES.contains(&name)
            && GENERATORS.iter().any(|(files, _)| has_beside(view, &note.path, files))
            && (name != PROJECT_NOTES[0] || is_manual(note));
        if is_project_note && !found.iter().any(|(_, inside)| inside.contains(&note)) {
            found.push((&note.path, vec![note]));
        }
    }
    found.into_iter().flat_map(|entry| narrowed(entry, notes)).collect()
}

fn is_generators_folder(view: &View<'_>, folder: &str, inside: &[&Record]) -> bool {
    let name = last_part(folder);
    name == "site-packages"
        || GENERATORS.iter().any(|(files, own)| own.contains(&name) && has_beside(view, folder, files))
        || (name == "docs" && inside.iter().filter(|note| is_manual(note)).count() * 2 > inside.len())
}

fn has_beside(view: &View<'_>, path: &str, files: &[&str]) -> bool {
    let parent = &path[..path.len() - last_part(path).len()];
    files.iter().any(|file| view.has_file(&format!("{parent}{file}")))
}

fn is_manual(note: &Record) -> bool {
    let text = words(&note.body);
    let has_one_of = |list: &[&str]| text.iter().any(|word| list.contains(&word.as_str()));
    has_one_of(&GENERATOR_NAMES) && has_one_of(&MANUAL_WORDS)
}

/// A bare name in `exclude` matches at any depth. So if the campaign has a `Themes` of its own, this lists
/// the contents of the generator's `themes` instead of the folder itself.
fn narrowed<'a>(entry: (&'a str, Vec<&'a Record>), notes: &[&'a Record]) -> Vec<(&'a str, Vec<&'a Record>)> {
    let (path, inside) = &entry;
    let has_namesake = |note: &&Record| {
        !inside.contains(note) && note.path.split('/').any(|part| part.eq_ignore_ascii_case(path))
    };
    if !notes.iter().any(has_namesake) {
        return vec![entry];
    }
    let mut children: BTreeMap<&str, Vec<&Record>> = BTreeMap::new();
    for &note in inside.iter().filter(|note| note.path.contains('/')) {
        let child = ancestors(&note.path).find(|folder| ancestors(folder).next() == Some(path));
        children.entry(child.unwrap_or(&note.path)).or_default().push(note);
    }
    children.into_iter().collect()
}

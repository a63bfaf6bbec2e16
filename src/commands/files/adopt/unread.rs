//! The folders that should be left out, or kept from the narrator.

use super::{Suggestion, by_folder, words};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, identity};
use crate::storage::paths;

/// Where Obsidian's two template plugins keep their folder.
const TEMPLATE_SETTINGS: [(&str, &str); 2] = [
    (".obsidian/templates.json", "folder"),
    (".obsidian/plugins/templater-obsidian/data.json", "templates_folder"),
];

/// Takes the notes of those folders out of `notes`.
pub fn suggest(view: &View<'_>, notes: &mut Vec<&Record>) -> Vec<Suggestion> {
    let declared = TEMPLATE_SETTINGS.iter().filter_map(|(file, key)| {
        let text = paths::read_text(view.campaign().root(), file).ok()??.text;
        crate::markdown::json::read(&text).ok()?.text(key)
    });
    let (declared, all): (Vec<String>, usize) = (declared.collect(), notes.len());
    let mut found: Vec<Suggestion> = Vec::new();
    for (folder, inside) in by_folder(notes) {
        let name = last_part(folder);
        let nearly_all = |test: fn(&Record) -> bool| {
            inside.iter().filter(|note| test(note)).count() * 10 >= inside.len() * 9
        };
        let is_templates = declared.iter().any(|own| own.trim_matches('/') == folder)
            || words::is_templates(name)
            || nearly_all(is_template);
        let sounds_secret =
            words::is_likely_secret_folder(name) || view.settings().secrets.is_secret_heading(name);
        match () {
            () if found.iter().any(|outer| folder.starts_with(&format!("{}/", outer.value))) => continue,
            () if is_templates || words::is_compendium(name, inside.len()) || nearly_all(is_generated) => {
                found.push(Suggestion::new("exclude", folder, &inside));
            }
            // The names of its notes may be the secret.
            () if sounds_secret && inside.len() * 2 <= all => {
                found.push(Suggestion {
                    examples: Vec::new(),
                    ..Suggestion::new("secret_folders", folder, &inside)
                });
            }
            () => continue,
        }
        notes.retain(|note| !note.path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/')));
    }
    let is_prep = |note: &&Record| {
        let is_of_sessions = ancestors(&note.path)
            .any(|folder| words::kind_of_folder(last_part(folder)) == Some(Kind::Session));
        identity::is_prep(if is_of_sessions { Kind::Session } else { note.kind }, note.id())
            && view.settings().secrets.is_undecided(note.id())
    };
    found.extend(
        notes
            .extract_if(.., |note| is_prep(note))
            .map(|note| Suggestion::new("secret_folders", note.path.as_str(), &[note])),
    );
    found.sort_by(|a, b| a.setting.cmp(&b.setting));
    found
}

fn is_template(note: &Record) -> bool {
    ["<% tp.", "<%*", "{{title}}"].iter().any(|mark| note.body.contains(mark))
}

/// Made from a rulebook's data by a converter.
fn is_generated(note: &Record) -> bool {
    let marks = ["tags", "cssclasses", "cssclass"].iter().flat_map(|key| note.words(key));
    marks.into_iter().any(|mark| {
        ["compendium/", "ttrpg-cli/", "json5e-", "pf2e-"].iter().any(|start| mark.starts_with(start))
    })
}

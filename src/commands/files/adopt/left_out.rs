//! Suggests the folders to exclude from the campaign, and the folders and notes to keep from the narrator.

use super::{Suggestion, by_folder, sites, words};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, Property, identity};

/// Placeholders of Obsidian's two template plugins.
const TEMPLATE_SYNTAX: [&str; 3] = ["<% tp.", "<%*", "{{title}}"];
/// The prefixes of the tags and CSS classes on notes that a converter made from a rulebook.
const CONVERTER_PREFIXES: [&str; 4] = ["compendium/", "ttrpg-cli/", "json5e-", "pf2e-"];

/// Returns values for `exclude` and `secret_folders`, and removes the notes that they cover from `notes`.
pub fn suggest(view: &View<'_>, notes: &mut Vec<&Record>) -> Vec<Suggestion> {
    let template_folders = view.template_folders();
    let mut suggestions: Vec<Suggestion> = Vec::new();
    for (path, inside) in sites::find(view, notes) {
        suggestions.push(Suggestion::new("exclude", path, &inside));
        notes.retain(|note| &*note.path != path && !is_inside(&note.path, path));
    }
    let note_count = notes.len();
    for (folder, inside) in by_folder(notes) {
        if suggestions.iter().any(|outer| is_inside(folder, &outer.value)) {
            continue;
        }
        let name = last_part(folder);
        if template_folders.iter().any(|templates| templates == folder) || is_not_story(name, &inside) {
            suggestions.push(Suggestion::new("exclude", folder, &inside));
        } else if sounds_secret(view, name) && inside.len() * 2 <= note_count {
            // The suggestion has no examples, since the names of the notes may be the secret.
            let suggestion = Suggestion::new("secret_folders", folder, &inside);
            suggestions.push(Suggestion { examples: Vec::new(), ..suggestion });
        } else {
            continue;
        }
        notes.retain(|note| !is_inside(&note.path, folder));
    }
    for note in notes.extract_if(.., |note| is_session_plan(view, note)) {
        suggestions.push(Suggestion::new("secret_folders", note.path.as_str(), &[note]));
    }
    suggestions.sort_by(|a, b| a.setting.cmp(&b.setting));
    suggestions
}

fn is_inside(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// True for a folder of templates or of rules, going by its name or by nine in ten of its notes.
fn is_not_story(folder_name: &str, notes: &[&Record]) -> bool {
    let nearly_all =
        |test: fn(&Record) -> bool| notes.iter().filter(|note| test(note)).count() * 10 >= notes.len() * 9;
    words::is_template_folder(folder_name)
        || words::is_compendium(folder_name, notes.len())
        || nearly_all(is_template)
        || nearly_all(is_made_by_converter)
}

fn sounds_secret(view: &View<'_>, folder_name: &str) -> bool {
    words::is_likely_secret_folder(folder_name) || view.settings().secrets.is_secret_heading(folder_name)
}

/// True for a note such as `Session 5 Prep` that no setting covers yet.
fn is_session_plan(view: &View<'_>, note: &Record) -> bool {
    let is_among_sessions =
        ancestors(&note.path).any(|folder| words::kind_of_folder(last_part(folder)) == Some(Kind::Session));
    let kind = if is_among_sessions { Kind::Session } else { note.kind };
    identity::is_prep(kind, note.id()) && view.settings().secrets.is_undecided(note.id())
}

fn is_template(note: &Record) -> bool {
    TEMPLATE_SYNTAX.iter().any(|placeholder| note.body.contains(placeholder))
}

fn is_made_by_converter(note: &Record) -> bool {
    let properties = [Property::Tags, Property::Cssclasses, Property::Cssclass];
    let mut labels = properties.into_iter().flat_map(|property| note.comma_list(property));
    labels.any(|label| CONVERTER_PREFIXES.iter().any(|prefix| label.starts_with(prefix)))
}

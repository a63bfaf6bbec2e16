//! Suggests settings for how a vault's author writes: ways to mark a secret, and file names.

use std::collections::BTreeMap;

use super::{Suggestion, tags_of, words};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields;
use crate::markdown::words::name_key;
use crate::markdown::{link, plain, secret};
use crate::model::Settings;

/// A longer heading or label is a sentence, not a marker.
const MAX_MARKER_CHARS: usize = 40;
/// A value this short, as in `gm: Sam`, is no secret.
const SHORT_VALUE_BYTES: usize = 24;

/// A suggested value for a setting, spelt as in the first note that has it, and all the notes that have it.
struct Usage<'a> {
    value: String,
    notes: Vec<&'a Record>,
}

pub fn suggest(view: &View<'_>, notes: &[&Record]) -> Vec<Suggestion> {
    let settings = view.settings();
    let mut usages: BTreeMap<(&str, String), Usage<'_>> = BTreeMap::new();
    for &note in notes {
        let values_by_setting = [
            ("secret_headings", secret_headings(settings, note)),
            ("secret_tags", secret_tags(note)),
            ("secret_properties", secret_properties(settings, note)),
        ];
        for (setting, values) in values_by_setting {
            for value in values {
                let usage =
                    usages.entry((setting, name_key(&value))).or_insert(Usage { value, notes: Vec::new() });
                if usage.notes.last() != Some(&note) {
                    usage.notes.push(note);
                }
            }
        }
    }
    let suggestions =
        usages.into_iter().map(|((setting, _), usage)| Suggestion::new(setting, usage.value, &usage.notes));
    suggestions.chain(file_names(notes)).collect()
}

/// The note's headings, bold labels and callouts that sound secret, and that no setting covers.
fn secret_headings(settings: &Settings, note: &Record) -> Vec<String> {
    let is_rulebook = words::is_about_rules(note.id());
    let headings = note.outline().headings.iter().filter(|heading| heading.level > 1 && !is_rulebook);
    let mut titles: Vec<&str> = headings.map(|heading| without_remark(&heading.title)).collect();
    for line in note.body.lines() {
        // An open question gives nothing away.
        let labels = secret::labels(line).filter(|_| !line.trim_end().ends_with('?'));
        titles.extend(
            labels
                .map(|(label, _)| without_remark(label))
                .filter(|label| words::is_likely_secret_label(label)),
        );
        if let Some((callout_type, title)) = secret::callout(line) {
            titles.extend([callout_type, title].map(without_remark));
        }
    }
    let is_secret_marker = |title: &&str| {
        title.chars().count() <= MAX_MARKER_CHARS
            && words::is_likely_secret(title)
            && settings.secrets.is_undecided(title)
    };
    let bare =
        |title: &str| plain::one_line(link::strip_links(title).trim_matches(|c: char| !c.is_alphanumeric()));
    titles.into_iter().filter(is_secret_marker).map(bare).collect()
}

/// `The Truth` for `The Truth (Act 3)`. The remark differs from note to note, and the setting matches a
/// heading by its beginning.
fn without_remark(title: &str) -> &str {
    title.split([':', '(', '—']).next().unwrap_or_default().trim()
}

fn secret_tags(note: &Record) -> Vec<String> {
    tags_of(note).into_iter().filter(|tag| words::is_likely_secret(tag) && !tag.contains('/')).collect()
}

fn secret_properties(settings: &Settings, note: &Record) -> Vec<String> {
    let likely_secret = note.fields.iter().filter(|(key, value)| {
        fields::display(value).len() > SHORT_VALUE_BYTES
            && words::is_likely_secret(key)
            && !settings.secrets.is_secret_property(key)
    });
    likely_secret.map(|(key, _)| key.clone()).collect()
}

/// Suggests titles as file names if most files are named like `Captain Voss.md`, not `captain-voss.md`.
fn file_names(notes: &[&Record]) -> Option<Suggestion> {
    let is_titled = |note: &&Record| note.id().contains(|c: char| c == ' ' || c.is_uppercase());
    let titled: Vec<&Record> = notes.iter().copied().filter(is_titled).collect();
    (titled.len() * 2 > notes.len()).then(|| Suggestion::new("file_names", "title", &titled))
}

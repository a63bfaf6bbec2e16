//! How a vault's author writes: file names, language, status words, and what they keep to themselves.

use std::collections::BTreeMap;

use super::{Suggestion, words};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::markdown::{plain, secret};
use crate::model::identity::STATUS_KEYS;

pub fn suggest(view: &View<'_>, notes: &[&Record]) -> Vec<Suggestion> {
    let settings = view.settings();
    let mut entries: BTreeMap<(&str, String), (String, Vec<&Record>)> = BTreeMap::new();
    for &note in notes {
        let mut add = |setting: &'static str, value: String| {
            let (_, listed) = entries.entry((setting, name_key(&value))).or_insert((value, Vec::new()));
            if listed.last() != Some(&note) {
                listed.push(note);
            }
        };
        let status = STATUS_KEYS
            .iter()
            .find_map(|key| note.text(key))
            .filter(|word| settings.status_of_word(word).is_none());
        if let Some((status, word)) = status.and_then(|word| Some((words::status_of(&word)?, word))) {
            add("status_words", format!("{word}={status}"));
        }
        let labels = note.body.lines().flat_map(|line| {
            secret::labels(line)
                .map(|(label, _)| label)
                .chain(secret::callout(line).into_iter().flat_map(<[_; 2]>::from))
        });
        let titles = note
            .outline()
            .headings
            .iter()
            .filter(|heading| heading.level > 1)
            .map(|heading| heading.title.as_str());
        // A gloss varies from note to note, and the setting matches by how a heading begins.
        let stems =
            titles.chain(labels).map(|title| title.split([':', '(', '—']).next().unwrap_or_default().trim());
        for title in stems.filter(|title| {
            title.chars().count() <= 40
                && words::is_likely_secret(title)
                && settings.secrets.is_undecided(title)
        }) {
            add("secret_headings", plain::one_line(&crate::markdown::link::unlinked(title)));
        }
        for tag in crate::commands::files::adopt::tags_of(note)
            .into_iter()
            .filter(|tag| words::is_likely_secret(tag) && !tag.contains('/'))
        {
            add("secret_tags", tag);
        }
        // A short value, as in `gm: Sam`, is no secret.
        let wordy = note
            .fields
            .iter()
            .filter(|(_, value)| crate::markdown::fields::display(value).len() > 24)
            .map(|(key, _)| key);
        for key in
            wordy.filter(|key| words::is_likely_secret(key) && !settings.secrets.is_secret_property(key))
        {
            add("secret_properties", key.clone());
        }
    }
    let listed =
        entries.into_iter().map(|((setting, _), (value, notes))| Suggestion::new(setting, value, &notes));
    let titled: Vec<&Record> = notes
        .iter()
        .copied()
        .filter(|note| note.id().contains(|c: char| c == ' ' || c.is_uppercase()))
        .collect();
    let file_names =
        (titled.len() * 2 > notes.len()).then(|| Suggestion::new("file_names", "title", &titled));
    let sample: String = notes
        .iter()
        .step_by(notes.len() / 200 + 1)
        .map(|note| plain::shortened(&note.body, 1000) + " ")
        .collect();
    let language = words::language_of(&sample).filter(|language| *language != "english");
    listed
        .chain(file_names)
        .chain(language.map(|language| Suggestion::new("language", language, &[])))
        .collect()
}

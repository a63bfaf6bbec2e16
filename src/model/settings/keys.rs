//! Knows the settings by their keys, however those are spelt or misspelt.

use std::sync::LazyLock;

use strsim::damerau_levenshtein;

use crate::markdown::words::folded;
use crate::model::{Kind, Vocabulary};

pub const SECRET_FOLDERS: &str = "secret_folders";
/// The lists that keep something from the narrator.
pub const HIDING_LISTS: [&str; 5] =
    [SECRET_FOLDERS, "secret_tags", "secret_headings", "secret_properties", "exclude"];
/// The remaining settings, except the ones for each type of note, such as `npc_folders` and `npc_tags`.
const OTHER_KEYS: [&str; 15] = [
    "player_folders",
    "new_note_folders",
    "format",
    "perspective",
    "policy",
    "file_names",
    "property_words",
    "status_words",
    "status_flags",
    "priority_words",
    "disposition_words",
    "public_headings",
    "tier_labels",
    "tier_unlocks",
    "language",
];

/// A key such as `hidden_paths` has one of these words and one of [`WORDS_FOR_A_LIST`].
const WORDS_FOR_SECRET: [&str; 8] = ["secret", "hidden", "hide", "private", "spoiler", "gmonly", "gm", "dm"];
/// The start of a word, and the setting that someone who writes it probably means.
const WORDS_FOR_A_LIST: [(&str, &str); 13] = [
    ("folder", SECRET_FOLDERS),
    ("path", SECRET_FOLDERS),
    ("file", SECRET_FOLDERS),
    ("dir", SECRET_FOLDERS),
    ("tag", "secret_tags"),
    ("head", "secret_headings"),
    ("section", "secret_headings"),
    ("title", "secret_headings"),
    ("callout", "secret_headings"),
    ("prop", "secret_properties"),
    ("field", "secret_properties"),
    ("key", "secret_properties"),
    ("attribute", "secret_properties"),
];

/// Each setting's key, and its [`letters`].
static KEYS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let of_kinds = Kind::ALL.iter().flat_map(|kind| [format!("{kind}_folders"), format!("{kind}_tags")]);
    let keys = HIDING_LISTS.into_iter().chain(OTHER_KEYS).map(str::to_owned).chain(of_kinds);
    keys.map(|key| (key.clone(), letters(&key))).collect()
});

/// A key without its letter case and separators.
fn letters(key: &str) -> String {
    folded(key).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// The setting that a key names: `secretFolders` and `Secret-Folders` give `secret_folders`.
pub fn setting_named(key: &str) -> Option<&'static str> {
    let written = letters(key);
    KEYS.iter().find(|(_, known)| *known == written).map(|(key, _)| key.as_str())
}

/// The setting that is one typo away from a key, or two typos for a `secret_` setting.
pub fn setting_near(key: &str) -> Option<&'static str> {
    let written = letters(key);
    let distances = KEYS.iter().map(|(key, known)| (damerau_levenshtein(known, &written), key.as_str()));
    let (distance, nearest) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= if nearest.starts_with("secret_") { 2 } else { 1 }).then_some(nearest)
}

/// True for a guard: a setting that must not be ignored, because it keeps a secret or limits an agent.
pub fn is_guard(setting: &str) -> bool {
    setting == "policy" || HIDING_LISTS.contains(&setting)
}

/// The guard that a key names, or was probably meant to name, as with `secret_folder` and `hidden_tags`.
pub fn guard_meant_by(key: &str) -> Option<&'static str> {
    if let Some(setting) = setting_near(key) {
        return is_guard(setting).then_some(setting);
    }
    let written = letters(key);
    if ["exclu", "ignore"].iter().any(|start| written.starts_with(start)) {
        return Some("exclude");
    }
    if ["private", "hide", "hidden", "spoilers", "gmonly", "dmonly"].contains(&written.as_str()) {
        return Some(SECRET_FOLDERS);
    }
    let first_word = folded(key.split(['_', '-', ' ', '.']).next().unwrap_or_default());
    let says_secret = written.contains("secret") || damerau_levenshtein(&first_word, "secret") <= 1;
    let sounds_secret = says_secret || WORDS_FOR_SECRET.iter().any(|word| written.starts_with(word));
    match WORDS_FOR_A_LIST.iter().find(|(word, _)| written.contains(word)) {
        Some((_, setting)) if sounds_secret => Some(setting),
        _ => says_secret.then_some(SECRET_FOLDERS),
    }
}

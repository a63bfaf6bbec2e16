//! Turns an entry of a card's book, or of a NovelAI, Agnai or Risu book, into SillyTavern's own form. The
//! fields end up where SillyTavern's import puts them, so that an export means what the file did.

use serde_json::Value;

use super::entry::take;
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};
use crate::model::lore::keys::keys_in;
use crate::model::lore::pattern;

/// Pairs of another format's name for a field, and a lorebook's.
type Renames = &'static [(&'static str, &'static str)];

const NOVELAI: Renames =
    &[("keys", "key"), ("text", "content"), ("displayName", "comment"), ("forceActivation", "constant")];
const AGNAI: Renames = &[("keywords", "key"), ("entry", "content"), ("name", "comment"), ("weight", "order")];
const RISU: Renames = &[
    ("secondkey", "keysecondary"),
    ("alwaysActive", "constant"),
    ("insertorder", "order"),
    ("activationPercent", "probability"),
];
const CARD: Renames = &[
    ("keys", "key"),
    ("secondary_keys", "keysecondary"),
    ("insertion_order", "order"),
    ("case_sensitive", "caseSensitive"),
];
/// What SillyTavern keeps in the `extensions` of a card's entry.
const EXTENSIONS: Renames = &[
    ("position", "position"),
    ("probability", "probability"),
    ("useProbability", "useProbability"),
    ("depth", "depth"),
    ("selectiveLogic", "selectiveLogic"),
    ("group", "group"),
    ("role", "role"),
    ("vectorized", "vectorized"),
    ("sticky", "sticky"),
    ("cooldown", "cooldown"),
    ("delay", "delay"),
    ("triggers", "triggers"),
    ("display_index", "displayIndex"),
    ("exclude_recursion", "excludeRecursion"),
    ("prevent_recursion", "preventRecursion"),
    ("delay_until_recursion", "delayUntilRecursion"),
    ("outlet_name", "outletName"),
    ("group_override", "groupOverride"),
    ("group_weight", "groupWeight"),
    ("scan_depth", "scanDepth"),
    ("case_sensitive", "caseSensitive"),
    ("match_whole_words", "matchWholeWords"),
    ("use_group_scoring", "useGroupScoring"),
    ("automation_id", "automationId"),
    ("ignore_budget", "ignoreBudget"),
    ("match_persona_description", "matchPersonaDescription"),
    ("match_character_description", "matchCharacterDescription"),
    ("match_character_personality", "matchCharacterPersonality"),
    ("match_character_depth_prompt", "matchCharacterDepthPrompt"),
    ("match_scenario", "matchScenario"),
    ("match_creator_notes", "matchCreatorNotes"),
];
/// A key with none of these characters is read as plain words. As a pattern it would mean the same, or was
/// probably not meant as one.
const PATTERN_MARKS: [char; 8] = ['|', '?', '*', '+', '[', '\\', '^', '$'];

/// The entry's own fields say which format it is in, so a bare list of entries is read too.
pub fn in_lorebook_form(mut entry: Fields) -> Fields {
    let has = |key: &str| entry.raw(key).is_some();
    if !has("content") && has("text") {
        let priority = entry.value("contextConfig").and_then(|config| config.int("budgetPriority"));
        entry.insert("order".to_owned(), priority.unwrap_or(0).into());
        rename(&mut entry, NOVELAI);
    } else if !has("content") && has("entry") {
        rename(&mut entry, AGNAI);
    } else if RISU.iter().any(|(key, _)| has(key)) {
        convert_risu(&mut entry);
    } else if !has("key") && has("keys") {
        convert_card_entry(&mut entry);
    }
    entry
}

fn convert_risu(entry: &mut Fields) {
    rename(entry, RISU);
    let secondary = keys_in(entry, "keysecondary");
    entry.insert("keysecondary".to_owned(), secondary.into());
    entry.entry("selective").or_insert(false.into());
    // The misspelling is Risu's.
    if entry.value("extentions").is_some_and(|extensions| extensions.flag("risu_case_sensitive")) {
        entry.insert("caseSensitive".to_owned(), true.into());
    }
    entry.retain(|key, value| key != "mode" || *value != "normal");
}

fn convert_card_entry(entry: &mut Fields) {
    // Most editors write `case_sensitive: false` for every entry, and SillyTavern ignores it.
    entry.retain(|key, value| key != "case_sensitive" || *value != false);
    entry.entry("selective").or_insert(false.into());
    entry.entry("position").or_insert("after_char".into());
    rename_card_fields(entry);
}

/// Gives the fields of a card's entry the names and values that they have in a lorebook.
pub fn rename_card_fields(entry: &mut Fields) {
    rename(entry, CARD);
    if let Some(position) = entry.get_mut("position").filter(|position| position.is_string()) {
        *position = fields::int(position).unwrap_or(i64::from(*position != "before_char")).into();
    }
    let Some(Value::Object(extensions)) = entry.get_mut("extensions") else { return };
    let moved = EXTENSIONS.iter().filter_map(|(from, to)| Some(((*to).to_owned(), take(extensions, from)?)));
    let moved: Vec<(String, Value)> = moved.collect();
    entry.extend(moved);
}

/// Removes `use_regex`, and returns true if it says that an entry's keys are patterns with no slashes.
/// SillyTavern sets it even for plain words, so it is ignored in entries with `displayIndex`, which only
/// SillyTavern writes.
pub fn take_use_regex(entry: &mut Fields) -> bool {
    let is_set = take(entry, "use_regex").as_ref().and_then(fields::flag) == Some(true);
    is_set && entry.value("displayIndex").is_none()
}

/// `dragons?` becomes `/dragons?/i`. Plain words stay as they are.
pub fn with_slashes(key: &str, is_case_sensitive: bool) -> String {
    if pattern::is_pattern(key) || !key.contains(PATTERN_MARKS) {
        return key.to_owned();
    }
    let source = key.replace("\\/", "/").replace('/', "\\/");
    format!("/{source}/{}", if is_case_sensitive { "" } else { "i" })
}

fn rename(entry: &mut Fields, renames: Renames) {
    for (from, to) in renames {
        if let Some(value) = take(entry, from) {
            entry.insert((*to).to_owned(), value);
        }
    }
}

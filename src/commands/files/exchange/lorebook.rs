//! The campaign as a SillyTavern lorebook (World Info).

use serde_json::{Value, json};

use super::entry;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::{Fields, link, prose};
use crate::model::fact::Truth;
use crate::model::{Kind, chronicle};

/// The property under which an import keeps what it does not act on.
pub const KEPT: &str = "sillytavern";
/// An entry's switches that are off unless someone has set them.
pub const OFF_BY_DEFAULT: [&str; 19] = [
    "vectorized",
    "ignoreBudget",
    "excludeRecursion",
    "preventRecursion",
    "delayUntilRecursion",
    "groupOverride",
    "caseSensitive",
    "matchWholeWords",
    "useGroupScoring",
    "matchPersonaDescription",
    "matchCharacterDescription",
    "matchCharacterPersonality",
    "matchCharacterDepthPrompt",
    "matchScenario",
    "matchCreatorNotes",
    "addMemo",
    "selective",
    "case_sensitive",
    "use_regex",
];
/// A card's spellings, and the lorebook's.
const RESPELT: [(&str, &str); 3] =
    [("secondary_keys", "keysecondary"), ("insertion_order", "order"), ("case_sensitive", "caseSensitive")];

pub fn of(view: &View<'_>) -> Value {
    let notes = view.records(|row| {
        !matches!(row.kind, Kind::Session | Kind::Scene | Kind::Index | Kind::Mode) && !row.is_retired_fact()
    });
    let entries: Fields =
        notes.iter().enumerate().map(|(uid, note)| (uid.to_string(), entry_of(view, note, uid))).collect();
    json!({"entries": entries})
}

fn entry_of(view: &View<'_>, note: &Record, uid: usize) -> Value {
    let mut kept = note.value(KEPT).and_then(Value::as_object).cloned().unwrap_or_default();
    let patterns = kept.shift_remove("regex_keys").unwrap_or_default();
    let about = ["about", "involves", "owed_to"]
        .into_iter()
        .flat_map(|key| view.referenced_by_property(note, key))
        .filter(|subject| subject.kind != Kind::Pc)
        .map(|subject| subject.name.clone());
    let own = Some(note.name.clone())
        .filter(|_| note.kind != Kind::Fact && (note.kind != Kind::Note || note.list("triggers").is_empty()));
    let mut keys: Vec<String> = Vec::new();
    for key in note
        .words("triggers")
        .into_iter()
        .chain(own)
        .chain(note.words("aliases"))
        .chain(about)
        .chain(fields::list(&patterns).iter().map(fields::display))
    {
        keys.extend(
            Some(key).filter(|key| !keys.iter().any(|earlier| earlier.to_lowercase() == key.to_lowercase())),
        );
    }
    keys.extend((keys.is_empty() && note.kind == Kind::Fact).then(|| note.statement()));
    let title = if view.character().is_some() {
        crate::commands::files::exchange::title(note)
    } else {
        note.name.clone()
    };
    let is_constant = note.flag("pinned") || (note.flag("common") && note.list("about").is_empty());
    // Where an import puts a disabled entry.
    let is_disabled = note.path.starts_with("_gm/lore/");
    let mut entry = json!({
        "uid": uid, "key": keys, "keysecondary": [], "comment": title, "content": content(view, note),
        "constant": is_constant, "disable": is_disabled, "displayIndex": uid,
    });
    let respelt = kept.into_iter().map(|(key, value)| {
        match (RESPELT.iter().find(|(card, _)| *card == key), value.as_str()) {
            (Some((_, own)), _) => ((*own).to_owned(), value),
            (_, Some(place)) if key == "position" => (key.clone(), u8::from(place == "after_char").into()),
            _ => (key, value),
        }
    });
    let usual = entry::defaults().as_object().cloned().unwrap_or_default();
    usual.into_iter().chain(respelt).for_each(|(key, value)| entry[key] = value);
    entry["palimpsest"] = json!({"type": note.kind});
    entry
}

/// A note as plain words. SillyTavern sends only this, so an entity's opens with its name and state.
pub fn content(view: &View<'_>, note: &Record) -> String {
    let body = link::unlinked(&note.body);
    let lines = body
        .lines()
        .enumerate()
        .skip_while(|(at, line)| *at == 0 && line.starts_with("# "))
        .filter(|(_, line)| !chronicle::is_struck(line));
    let lines: Vec<&str> = lines.map(|(_, line)| prose::split_block_id(line).0.trim_end()).collect();
    let is_heading = |line: &str| line.starts_with('#');
    let is_empty_heading = |at: usize| {
        let level = |line: &str| line.bytes().take_while(|byte| *byte == b'#').count();
        is_heading(lines[at])
            && lines[at + 1..]
                .iter()
                .find(|line| !line.is_empty())
                .is_none_or(|next| is_heading(next) && level(next) <= level(lines[at]))
    };
    let text = (0..lines.len())
        .filter(|&at| !is_empty_heading(at))
        .map(|at| lines[at])
        .collect::<Vec<_>>()
        .join("\n");
    if note.kind == Kind::Note {
        return text.trim().to_owned();
    }
    let labelled = |label: &str, words: Option<String>| {
        words.filter(|words| !words.is_empty()).map(|words| format!("{label}: {words}"))
    };
    let regards =
        view.people().relationships(note).into_iter().map(|(other, regard)| {
            format!("{} toward {}", view.settings().tier_label(regard.tier), other.name)
        });
    let ties = view.people().connections(note).into_iter().map(|tie| tie.words());
    let holders = note.list("holders").iter().map(|entry| {
        format!(
            "{} ({})",
            view.names_in_value(note, entry, Kind::ACTORS).join(", "),
            view.knowledge().read_holding(note, entry).stance
        )
    });
    let state = [
        Some(format!("{} ({})", note.name_with_status(), note.line("role").unwrap_or(note.kind.to_string())))
            .filter(|_| note.kind != Kind::Fact),
        note.line("description"),
        labelled("Temperament", note.line("temperament")),
        labelled("Where", view.names_in_property(note, "location")),
        labelled("Relationships", Some(regards.chain(ties).collect::<Vec<_>>().join("; "))),
        labelled("Clock", note.clock().map(|clock| clock.to_string())),
        labelled(
            "Truth",
            (note.kind == Kind::Fact && note.value("truth").is_some() && note.truth() != Truth::True)
                .then(|| note.truth().to_string()),
        ),
        labelled(
            "Held only by",
            Some(holders.collect::<Vec<_>>().join(", ")).filter(|_| !note.flag("common")),
        ),
    ];
    state
        .into_iter()
        .flatten()
        .chain([text.trim().to_owned()])
        .collect::<Vec<_>>()
        .join("\n")
        .trim()
        .to_owned()
}

//! Suggests the vault's own keys, words and flags, so that commands write what its author would.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Suggestion;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::amount::Amount;
use crate::markdown::fields::{self, Key, normalised_key, same_key};
use crate::markdown::words::{name_key, same_name};
use crate::markdown::{Fields, Note};
use crate::model::dialect::{self, PROPERTY_WORDS, Replaced, STATUS_FLAGS, Subject, WORD_SETTINGS};
use crate::model::identity::Identity;
use crate::model::{Kind, Property, Settings, Status, iron_vault, rules};

/// English keys that mean one of our properties in notes of these types.
const SYNONYMS: &[(Property, &[Kind], &[&str])] = &[
    (Property::Role, &[Kind::Npc], &["occupation", "profession", "job", "vocation"]),
    (Property::Disposition, &[Kind::Npc], &["attitude", "stance", "relationship", "relation", "standing"]),
    (Property::Priority, Kind::THREADS, &["urgency", "importance", "prio"]),
    (Property::Status, Kind::PEOPLE, &["state", "vitality", "condition", "life_status", "npc_status"]),
    (Property::Status, Kind::THREADS, &["state", "progress", "quest_status", "queststatus"]),
    (Property::Location, Kind::PEOPLE, &["current_location", "currentlocation", "whereabouts"]),
    (Property::Gold, Kind::PEOPLE, &["money", "coins", "gold_pieces"]),
    (Property::HpMax, Kind::PEOPLE, &["max_hp", "maxhp", "hpmax"]),
    (Property::HpCurrent, Kind::PEOPLE, &["current_hp", "currenthp", "hit_points", "hitpoints"]),
    (Property::NextStep, Kind::THREADS, &["next_action", "next_steps"]),
];

/// A setting, our key or word that an entry of it would stand for, and the type of note, if only one, that
/// the entry would apply to.
type Meaning = (&'static str, String, Option<Kind>);

/// For each meaning, the ways in which notes say it: each spelling with the notes that use it.
#[derive(Default)]
struct Census<'a>(BTreeMap<Meaning, Vec<(String, Vec<&'a Record>)>>);

impl<'a> Census<'a> {
    fn count(&mut self, meaning: Meaning, spelling: &str, note: &'a Record) {
        let spellings = self.0.entry(meaning).or_default();
        match spellings.iter_mut().find(|(other, _)| same_name(other, spelling)) {
            Some((_, notes)) if notes.last() == Some(&note) => {}
            Some((_, notes)) => notes.push(note),
            None => spellings.push((spelling.to_owned(), vec![note])),
        }
    }

    /// How many notes use this spelling for this meaning.
    fn uses(&self, meaning: &Meaning, spelling: &str) -> usize {
        let mut spellings = self.0.get(meaning).into_iter().flatten();
        spellings.find(|(other, _)| same_name(other, spelling)).map_or(0, |(_, notes)| notes.len())
    }

    /// Counts one property of a note, as it is written.
    fn add(
        &mut self,
        settings: &Settings,
        subject: Subject<'_>,
        (key, value): (&str, &Value),
        note: &'a Record,
    ) {
        let kind = subject.kind;
        if let Some(flag) = settings.flag_named(key, subject).filter(|_| dialect::yes_or_no(value).is_some())
        {
            return self.count((STATUS_FLAGS, flag.meaning().to_owned(), Some(kind)), key, note);
        }
        let synonym = SYNONYMS.iter().find(|(property, kinds, keys)| {
            let is_named = same_key(key, *property) || keys.iter().any(|other| same_key(*other, key));
            kinds.contains(&kind) && is_named && fits(settings, *property, value)
        });
        if let Some((property, ..)) = synonym {
            self.count((PROPERTY_WORDS, property.key().to_owned(), Some(kind)), key, note);
        }
        let translated = settings.our_key(key, subject);
        let ours = normalised_key(translated.or(synonym.map(|(property, ..)| property.key())).unwrap_or(key));
        if same_key(key, &ours)
            || (synonym.is_none() && !settings.lists(PROPERTY_WORDS, &name_key(key), subject))
        {
            self.count((PROPERTY_WORDS, ours.clone(), None), key, note);
        }
        let Some((property, setting)) =
            WORD_SETTINGS.into_iter().find(|(property, _)| property.key() == ours)
        else {
            return;
        };
        let text = fields::text(value).unwrap_or_default();
        if let Some((meaning, word)) =
            settings.our_word(property, &text).zip(settings.general_word(property, &text))
        {
            // "Active" has a different word for each type: people are alive, and quests are open.
            let only_for = (meaning == Status::Active.as_str()).then_some(kind);
            self.count((setting, meaning.to_owned(), only_for), &word, note);
        }
    }
}

/// `settings` must include the other suggestions already, since they decide each note's type.
pub fn suggest(view: &View<'_>, notes: &[&Record], settings: &Settings) -> Vec<Suggestion> {
    let mut census = Census::default();
    // Iron Vault's keys are understood already, and mean something else in other notes.
    for &record in notes.iter().filter(|note| !iron_vault::is_clock_or_track(&note.fields)) {
        let note = Note::parse(view.source_text(&record.path).unwrap_or_default());
        let identity = Identity::of(&record.path, &note, settings, false);
        if matches!(identity.kind, Kind::Note | Kind::Index | Kind::Session | Kind::Scene | Kind::Mode) {
            continue;
        }
        let subject = Subject { kind: identity.kind, fields: note.fields() };
        for (key, value) in note.fields() {
            census.add(settings, subject, (key, value), record);
        }
        for field in identity.translator(&record.path, &note, settings).own_fields() {
            census.add(settings, subject, (field.written.key, &field.value().unwrap_or_default()), record);
        }
    }
    let mut suggestions = Vec::new();
    for (meaning @ (setting, ours, kind), spellings) in &census.0 {
        // If two spellings are used equally often, the first wins.
        let Some((theirs, users)) = spellings.iter().rev().max_by_key(|(_, notes)| notes.len()) else {
            continue;
        };
        let uses_of_ours = if *setting == STATUS_FLAGS {
            census.uses(&(PROPERTY_WORDS, Property::Status.into(), *kind), Property::Status.key())
        } else {
            census.uses(meaning, ours)
        };
        if users.len() > uses_of_ours && is_new(settings, meaning, theirs) {
            let scope = kind.map(|kind| format!(" for {kind}")).unwrap_or_default();
            suggestions.push(Suggestion::new(*setting, format!("{theirs}={ours}{scope}"), users));
        }
    }
    suggestions
}

/// The status words of threads that have no meaning even with these settings.
pub fn unknown_statuses(view: &View<'_>, notes: &[&Record], settings: &Settings) -> Vec<String> {
    let may_be_thread = |note: &&&Record| note.kind == Kind::Note || Kind::CLOCKED.contains(&note.kind);
    let words = notes.iter().filter(may_be_thread).filter_map(|record| {
        let note = Note::parse(view.source_text(&record.path)?);
        let identity = Identity::of(&record.path, &note, settings, false);
        rules::unknown_status(identity.kind, identity.fields(&note), settings)
    });
    words.collect::<BTreeSet<_>>().into_iter().collect()
}

/// False if the value shows that the key means something else, as in `condition: poisoned`.
fn fits(settings: &Settings, property: Property, value: &Value) -> bool {
    let text = fields::text(value).unwrap_or_default();
    match property {
        Property::Status | Property::Priority | Property::Disposition => {
            settings.our_word(property, &text).is_some()
        }
        Property::Gold | Property::HpMax | Property::HpCurrent => Amount::read(value).is_ok(),
        _ => !value.is_object(),
    }
}

/// False if the settings already have a word for this meaning, or give `theirs` a meaning.
fn is_new(settings: &Settings, (setting, ours, kind): &Meaning, theirs: &str) -> bool {
    let no_fields = Fields::new();
    let subject = Subject { kind: kind.unwrap_or(Kind::Note), fields: &no_fields };
    if settings.lists(setting, &name_key(theirs), subject) {
        return false;
    }
    match WORD_SETTINGS.into_iter().find(|(_, name)| name == setting) {
        Some((property, _)) => settings.their_word(property, ours, subject, Replaced::default()) == *ours,
        None => *setting == STATUS_FLAGS || settings.their_key(ours, subject) == ours,
    }
}

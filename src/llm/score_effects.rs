//! Describes what calls would change, so that two readings of a turn can be compared.
//!
//! A purchase has the same effects whether it is read as one move with a price, or as a move and a payment.
//! Free text is left out, since no two readers word it alike. So is what only follows from another change,
//! such as who is left behind by a move, or a clock that time ticks.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::change_kinds::ADVANCE_TIME;
use super::tool_call::ToolCall;
use crate::commands::receipt::Receipt;
use crate::engine::history::visible::VisibleChange;
use crate::error::Result;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::link::strip_links;
use crate::model::settings::ancestors;
use crate::model::{Kind, Property, Vocabulary, identity};
use crate::vault::Vault;

const DAY_FIELD: &str = "current_day";

/// What changes, such as `canon/pcs/jake.md: gold`, and its new value. That is empty if any value will do.
pub type Effects = BTreeMap<String, String>;

/// The line that a score shows for an effect.
pub fn line((what, value): (&String, &String)) -> String {
    if value.is_empty() { what.clone() } else { format!("{what} = {value}") }
}

/// `calls` must be in the order in which a rehearsal leaves them, which has renames first.
pub fn effects(vault: &Vault, calls: &[ToolCall]) -> Result<Effects> {
    let try_out = |is_wanted: fn(&str) -> bool| -> Result<Option<Receipt>> {
        let calls: Vec<&ToolCall> = calls.iter().filter(|call| is_wanted(&call.tool)).collect();
        (!calls.is_empty()).then(|| vault.apply_batch(&json!({"calls": calls, "dry_run": true}))).transpose()
    };
    let mut tally = Tally::default();
    let time = try_out(|tool| tool == ADVANCE_TIME)?.map(|receipt| receipt.changes).unwrap_or_default();
    match time.iter().rfind(|change| change.field == DAY_FIELD) {
        Some(change) => tally.set("the day".to_owned(), change.after.to_string()),
        None if !time.is_empty() => tally.note("the time of day".to_owned()),
        None => {}
    }
    let renames = try_out(|tool| tool == "rename_entity")?.map(|receipt| receipt.changes).unwrap_or_default();
    for change in renames.iter().filter(|change| change.field == "file") {
        tally.note(format!("{}: a new name", change.note));
        tally.old_paths.insert(fields::display(&change.after), change.note.to_string());
    }
    if let Some(receipt) = try_out(|tool| tool != ADVANCE_TIME && tool != "record_event")? {
        tally.created_ids = receipt.created;
        for change in receipt.changes.iter().skip(renames.len()) {
            tally.add(change);
        }
    }
    Ok(tally.effects)
}

#[derive(Default)]
struct Tally {
    effects: Effects,
    created_ids: Vec<String>,
    /// The path that each renamed note had, by the path that it gets.
    old_paths: BTreeMap<String, String>,
    has_moved: bool,
}

impl Tally {
    fn set(&mut self, what: String, value: String) {
        self.effects.insert(what, value);
    }

    fn note(&mut self, what: String) {
        self.set(what, String::new());
    }

    /// For an effect that counts each time that it happens.
    fn count(&mut self, what: &str) {
        let numbered = (2..=self.effects.len() + 2).map(|number| format!("{what} ({number})"));
        let free = [what.to_owned()].into_iter().chain(numbered).find(|key| !self.effects.contains_key(key));
        self.note(free.unwrap_or_default());
    }

    /// The id that a link leads to, as it was before the turn. It is `None` for a note that the turn creates.
    fn old_id(&self, link: &Value) -> Option<String> {
        let id = strip_links(&fields::display(link));
        if self.created_ids.contains(&id) {
            return None;
        }
        let renamed = self.old_paths.iter().find(|(new, _)| identity::id(new) == id);
        Some(renamed.map_or(id, |(_, old)| identity::id(old).to_owned()))
    }

    fn add(&mut self, change: &VisibleChange) {
        let VisibleChange { field, before, after, .. } = change;
        let path = change.note.to_string();
        let note = self.old_paths.get(&path).cloned().unwrap_or(path);
        if identity::id(&note) == "scene" {
            return self.add_to_scene(change);
        }
        if field == "file" {
            let folder = ancestors(&note).next().unwrap_or_default();
            let what = format!("a new note in {folder}");
            // New facts are not counted, since one reader may record as two facts what another records as
            // one.
            return if folder == Kind::Fact.default_folder() { self.note(what) } else { self.count(&what) };
        }
        if self.created_ids.iter().any(|id| id == identity::id(&note)) {
            return;
        }
        let key = field.split('.').next().unwrap_or_default();
        match Property::parse(key) {
            Some(Property::Location | Property::Owner | Property::Resolution) => {}
            Some(Property::Status | Property::Outcome) => {
                self.set(format!("{note}: status"), fields::display(after));
            }
            Some(Property::Conditions | Property::Marks) => self.note(format!("{note}: conditions or marks")),
            Some(Property::Inventory) => {
                let is_less = after.is_null() || (after.is_number() && after.as_f64() < before.as_f64());
                self.count(&format!("{note}: {} a thing", if is_less { "loses" } else { "gains" }));
            }
            Some(Property::Links) => {
                let other = after.raw(Property::To).and_then(|link| self.old_id(link));
                let mut ends =
                    [identity::id(&note).to_owned(), other.unwrap_or_else(|| "someone new".into())];
                ends.sort();
                self.note(format!("a tie between {}", ends.join(" and ")));
            }
            _ if after.is_number() && key != Property::Holders.as_str() => {
                self.set(format!("{note}: {field}"), after.to_string());
            }
            _ if ["Appearance", "Voice"].contains(&key) => self.note(format!("{note}: looks or voice")),
            _ => self.note(format!("{note}: {key}")),
        }
    }

    fn add_to_scene(&mut self, VisibleChange { field, before, after, .. }: &VisibleChange) {
        match Property::parse(field) {
            Some(Property::Location) => {
                self.has_moved = true;
                let place = self.old_id(after).unwrap_or_else(|| "a new place".to_owned());
                self.set("the scene's place".to_owned(), place);
            }
            // A death takes one entry out of the list. A change of scene writes all of it.
            Some(Property::Present) if after.is_array() => {
                let (before, after) = (fields::list(before), fields::list(after));
                let entering = after.iter().filter(|who| !before.contains(who)).map(|who| (who, "enters"));
                let leaving = before.iter().filter(|who| !after.contains(who)).map(|who| (who, "leaves"));
                let has_moved = self.has_moved;
                for (who, verb) in entering.chain(leaving.filter(|_| !has_moved)) {
                    if let Some(id) = self.old_id(who) {
                        self.note(format!("{id} {verb}"));
                    }
                }
            }
            _ => {}
        }
    }
}

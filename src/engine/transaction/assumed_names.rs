//! Names that no note of the wanted type has, but that can mean only one note. The receipt says which.

use std::sync::Arc;

use super::Transaction;
use super::new_notes::NEAR_NAME_LIKENESS;
use crate::engine::record::Record;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::words::{name_key, words};
use crate::model::{Kind, Property, short_names};
use crate::search::Row;
use crate::search::analysis::is_function_word;
use crate::search::row::NameKind;

impl Transaction {
    /// The note that `name` must mean, though it is not the name of any note of these `kinds`.
    pub(super) fn assume(&mut self, name: &str, kinds: &[Kind]) -> Result<Option<Arc<Record>>> {
        if let Some(entry) = self.give_type_to_lore(name, kinds)? {
            return Ok(Some(entry));
        }
        if !self.is_models_call {
            return Ok(None);
        }
        let mut rows = self.people_with_title(name, kinds);
        rows.extend(self.labels_with_words(name, kinds));
        if rows.is_empty() {
            return Ok(None);
        }
        let path = self.view().only_one(&rows, name, kinds)?.path.clone();
        let note = self.find(&path, kinds)?;
        self.report_effect(format!("`{}` is taken to mean {}", name.trim(), note.name));
        Ok(Some(note))
    }

    /// A lorebook does not say what its entries are. One becomes whatever a call first uses it as.
    fn give_type_to_lore(&mut self, name: &str, kinds: &[Kind]) -> Result<Option<Arc<Record>>> {
        let Some(kind) =
            [Kind::Npc, Kind::Location, Kind::Faction].into_iter().find(|kind| kinds.contains(kind))
        else {
            return Ok(None);
        };
        let view = self.view();
        let is_lore = |note: &Record| {
            note.kind == Kind::Note
                && [Property::Imported, Property::Triggers].iter().any(|key| note.value(*key).is_some())
        };
        // All types are searched, so that a place's own name is not taken for the key of a lorebook entry
        // about it.
        let rows = view.matching(name, Kind::ANY, NameKind::Trigger);
        if rows.is_empty()
            || !rows.iter().all(|row| view.record(&row.path).is_some_and(|note| is_lore(&note)))
        {
            return Ok(None);
        }
        let path = view.only_one(&rows, name, Kind::ANY)?.path.clone();
        let entry = self.find(&path, Kind::ANY)?;
        self.set_key(&entry, Property::Type, kind)?;
        self.report_effect(format!("The lorebook entry {} gets the type {kind}", entry.name));
        Ok(Some(self.reload(&entry)))
    }

    /// "Captain Mara Voss" is Mara Voss. "Captain Voss" means her only if her `role` says captain, since
    /// "Lady Voss" may be her mother.
    fn people_with_title(&self, name: &str, kinds: &[Kind]) -> Vec<&Row> {
        let Some((title, rest)) = short_names::split_title(name) else { return Vec::new() };
        let view = self.view();
        let whole = view.matching(&rest, kinds, NameKind::Alias);
        let has_role = |row: &&Row| {
            let role = view.record(&row.path).and_then(|who| who.text(Property::Role));
            role.is_some_and(|role| words(&role).contains(&title))
        };
        let mut rows = if whole.is_empty() {
            view.candidates(&rest, kinds).into_iter().filter(has_role).collect()
        } else {
            whole
        };
        rows.retain(|row| row.kind.is_person());
        rows
    }

    /// The name of a thread, a project, a front or a place is a label, so "the shipment" is "Missing Shipment",
    /// and "the apothecary" is "Ash's Apothecary".
    fn labels_with_words(&self, name: &str, kinds: &[Kind]) -> Vec<&Row> {
        let has_label =
            |kind: &Kind| Kind::CLOCKED.contains(kind) || matches!(kind, Kind::Front | Kind::Location);
        if kinds.is_empty() || !kinds.iter().all(has_label) {
            return Vec::new();
        }
        let wanted = naming_words(name);
        let mut rows: Vec<&Row> =
            self.view().rows_of(kinds).filter(|row| is_within(&wanted, &naming_words(row.name()))).collect();
        rows.sort_by_key(|row| &row.path);
        rows
    }

    /// References to the notes that a new `name` could be confused with: by a misspelling, a word more or
    /// less, a title, or a person's role.
    pub fn notes_named_like(&self, name: &str, kinds: &[Kind]) -> Vec<String> {
        let view = self.view();
        let untitled = short_names::split_title(name).map_or_else(|| name.to_owned(), |(_, rest)| rest);
        let (wanted, key) = (naming_words(&untitled), name_key(name));
        let is_like = |row: &&Row| {
            let words = naming_words(row.name());
            // "Saltmarsh Docks" is not Saltmarsh, but "Mara Voss" may well be Mara.
            let can_be_extended = row.kind.is_person() || words.len() > 1;
            let role = || view.record(&row.path)?.text(Property::Role);
            is_within(&wanted, &words)
                || (can_be_extended && is_within(&words, &wanted))
                || (row.kind.is_person() && role().is_some_and(|role| name_key(&role) == key))
        };
        let mut rows = view.candidates(name, Kind::ANY);
        rows.extend(view.most_similar(name, kinds, NEAR_NAME_LIKENESS, 3).into_iter().map(|(_, row)| row));
        rows.extend(view.rows_of(kinds).filter(is_like));
        let mut references: Vec<String> = rows.into_iter().map(|row| view.shortest_reference(row)).collect();
        references.sort();
        references.dedup();
        references
    }
}

/// The folded words of a name, without ones such as "the" and without a possessive ending.
fn naming_words(name: &str) -> Vec<String> {
    let mut words = words(&name.replace("'s ", " ").replace("’s ", " "));
    words.retain(|word| !is_function_word(word));
    words
}

fn is_within(some: &[String], all: &[String]) -> bool {
    !some.is_empty() && some.iter().all(|word| all.contains(word))
}

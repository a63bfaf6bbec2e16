//! Sets properties by path, keeping the rules of the known ones.

use std::sync::Arc;

use rust_decimal::Decimal;
use serde_json::Value;

use super::{holdings, staging};
use crate::commands::shared::clocks;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Lookup, plain_key};
use crate::markdown::words::name_key;
use crate::markdown::{link, plain};
use crate::model::belongings::{Belonging, Slot, condition_key};
use crate::model::vocabulary::not_one_of;
use crate::model::{Kind, Status, Vocabulary, reference, rules};
use crate::storage::change::FieldPath;

/// Edits one note's properties for a caller, and then sees to what the edits entail.
pub struct Assigner<'a> {
    transaction: &'a mut Transaction,
    before: Arc<Record>,
    /// A new note may start with tiers and clocks.
    is_new: bool,
    first_change: usize,
}

impl<'a> Assigner<'a> {
    pub fn new(transaction: &'a mut Transaction, note: &Arc<Record>, is_new: bool) -> Self {
        Self { first_change: transaction.changes().len(), transaction, before: note.clone(), is_new }
    }

    fn note(&self) -> Arc<Record> {
        self.transaction.reload(&self.before)
    }

    fn path(&self, dotted: &str) -> Result<FieldPath> {
        let note = self.note();
        let path = FieldPath::parse(dotted, &note.fields)?;
        let tool = match plain_key(path.key()).as_str() {
            "companion" if note.kind == Kind::Npc => "promote-companion",
            _ if self.is_new => return Ok(path),
            "relationships" | "gm_relationships" if Kind::ACTORS.contains(&note.kind) => {
                "update-relationship"
            }
            "clock_segments" | "next_tick_day" => "set-clock",
            "clock_filled" if note.kind == Kind::Project => "work-on-project",
            "clock_filled" => "advance-clock",
            _ => return Ok(path),
        };
        Err(Error::new(Code::WrongTool, format!("`{dotted}` is not set directly"))
            .with_hint(format!("use `{tool}`, which records why")))
    }

    pub fn set(&mut self, dotted: &str, value: &Value) -> Result<()> {
        let (note, path) = (self.note(), self.path(dotted)?);
        let key = plain_key(path.key());
        let value = match key.as_str() {
            _ if !path.is_top_level() || value.is_null() => value.clone(),
            "status" if note.kind != Kind::Note => return self.set_status(&fields::display(value)),
            "type"
                if self.transaction.campaign().settings().kind_of_word(&fields::display(value)).is_none() =>
            {
                return Kind::named(&fields::display(value))
                    .and_then(|_| self.transaction.unset(&note, "type"));
            }
            "name" if !self.is_new => {
                self.transaction.available_name(&fields::display(value), Some(&note))?.into()
            }
            "conditions" => {
                let mut kept: Vec<Value> = Vec::new();
                for condition in fields::list(value) {
                    kept.retain(|old| {
                        condition_key(&fields::display(old)) != condition_key(&fields::display(condition))
                    });
                    kept.push(condition.clone());
                }
                kept.into()
            }
            _ => self.settled(&note, &key, value)?,
        };
        self.transaction.set(&note, &path, Some(value))
    }

    pub fn unset(&mut self, dotted: &str) -> Result<()> {
        let (note, path) = (self.note(), self.path(dotted)?);
        self.transaction.set(&note, &path, None)
    }

    pub fn add(&mut self, dotted: &str, entry: &Value) -> Result<()> {
        let (note, path) = (self.note(), self.path(dotted)?);
        let key = plain_key(path.key());
        let entry = self.settled(&note, &key, entry)?;
        match self.held(&note, &path, &entry) {
            Some(old) if key == "conditions" || entry.is_object() => {
                self.transaction.set(&note, &self.transaction.entry_path(&note, &path, &old), Some(entry))
            }
            Some(_) => Ok(()),
            None => self.transaction.add(&note, &path, entry),
        }
    }

    pub fn remove(&mut self, dotted: &str, entry: &Value) -> Result<()> {
        let (note, path) = (self.note(), self.path(dotted)?);
        match self.held(&note, &path, entry) {
            Some(old) => self.transaction.remove(&note, &path, &old),
            None => Err(Error::new(Code::NotHeld, format!("`{path}` has no `{}`", fields::display(entry)))
                .in_file(&note.source_path)
                .with_hint(format!(
                    "it holds: {}",
                    fields::display(path.get(&note.fields).unwrap_or_default())
                ))),
        }
    }

    /// The entry of a list that `wanted` means: the same words, condition or note.
    fn held(&self, note: &Record, path: &FieldPath, wanted: &Value) -> Option<Value> {
        let view = self.transaction.view();
        let words = |value: &Value| match reference::all(value).as_slice() {
            [only] if plain_key(path.key()) == "conditions" => condition_key(&only.target),
            [only] => view
                .follow(note, only, Kind::ANY)
                .filter(|_| !reference::holds_words(path.key()))
                .map_or_else(|| name_key(&only.target), |row| row.path.to_string()),
            _ => value.to_string(),
        };
        let entries = fields::list(path.get(&note.fields)?);
        let same_kind =
            |entry: &Value| wanted.value("kind").is_none_or(|kind| entry.value("kind") == Some(kind));
        let exact = entries.iter().find(|entry| fields::alike(entry, wanted));
        exact
            .or_else(|| entries.iter().find(|entry| words(entry) == words(wanted) && same_kind(entry)))
            .cloned()
    }

    /// A value with its names resolved and its words spelt as the format has them.
    fn settled(&mut self, note: &Record, key: &str, value: &Value) -> Result<Value> {
        if let (Some(allowed), Some(word)) = (rules::allowed_words(note.kind, key), fields::text(value)) {
            return allowed
                .iter()
                .find(|known| fields::same_key(known, &word))
                .map(|word| (*word).into())
                .ok_or_else(|| not_one_of(key, &word, &allowed));
        }
        let subject = match key {
            _ if note.kind == Kind::Note => None,
            "relationships" | "gm_relationships" => Some(("toward", Kind::ACTORS)),
            "links" | "gm_links" if fields::list(value).iter().all(Value::is_object) => {
                Some(("to", Kind::ANY))
            }
            "holders" => Some(("who", Kind::ACTORS)),
            "location" if note.kind == Kind::Item && Slot::parse(&fields::display(value)).is_some() => None,
            _ => reference::accepted_kinds(key).map(|kinds| ("", kinds)),
        };
        match subject {
            Some((subject, kinds)) => self.resolved(note, key, value, subject, kinds),
            None => Ok(value.clone()),
        }
    }

    fn resolved(
        &mut self,
        note: &Record,
        key: &str,
        value: &Value,
        subject: &str,
        kinds: &[Kind],
    ) -> Result<Value> {
        Ok(match value {
            Value::Array(items) => items
                .iter()
                .map(|item| self.resolved(note, key, item, subject, kinds))
                .collect::<Result<_>>()?,
            Value::Object(entry) => {
                let name = entry.value(subject).ok_or_else(|| {
                    Error::new(Code::InvalidValue, format!("`{key}` cannot hold that map"))
                        .with_hint("name a note, or give each entry its `toward`, `to` or `who`")
                })?;
                let mut entry = entry.clone();
                FieldPath::of(subject)
                    .put(&mut entry, Some(self.resolved(note, key, name, subject, kinds)?))?;
                entry.into()
            }
            name => {
                let target = self.transaction.find(&fields::display(name), kinds)?;
                if key == "parent"
                    && (target.path == note.path
                        || self
                            .transaction
                            .view()
                            .scenes()
                            .surroundings(&target)
                            .iter()
                            .any(|above| above.path == note.path))
                {
                    return Err(Error::new(
                        Code::RuledOut,
                        format!("{} lies inside {}", target.name, note.name),
                    )
                    .with_hint("choose a parent from outside it"));
                }
                if key == "present" || key == "nearby" {
                    crate::commands::shared::ensure_living(&target, "be in a scene")?;
                }
                let standing = self
                    .transaction
                    .view()
                    .entry_about(note, key, &target)
                    .filter(|entry| entry.is_string() && reference::all(entry).len() == 1);
                standing.cloned().unwrap_or_else(|| self.transaction.reference_like(note.value(key), &target))
            }
        })
    }

    fn set_status(&mut self, word: &str) -> Result<()> {
        let note = self.note();
        let allowed = Status::allowed(note.kind);
        let status = self
            .transaction
            .campaign()
            .settings()
            .status_of_word(word)
            .filter(|status| allowed.contains(status));
        let status = status.ok_or_else(|| {
            not_one_of("status", word, &allowed.iter().map(|status| status.word()).collect::<Vec<_>>())
        })?;
        let own_word = Status::from_word(word).is_none();
        for flag in ["deceased", "dead", "complete", "completed"]
            .into_iter()
            .filter(|flag| note.flag(flag) && status != note.status)
        {
            self.transaction.set_key(&note, flag, false)?;
        }
        if status == note.status && note.value("status").is_some() {
            return Ok(());
        }
        self.transaction.set_key(&note, "status", if own_word { word } else { status.word() })
    }

    /// Sees to the consequences, and says what changed.
    pub fn finish(mut self) -> Result<Vec<String>> {
        let (before, note) = (self.before.clone(), self.note());
        let differs = |key: &str| before.value(key) != note.value(key);
        if let Some(hp) = note.amount("hp_current").filter(|_| differs("hp_current") || differs("hp_max")) {
            let clamped = hp.min(note.amount("hp_max").unwrap_or(hp)).max(Decimal::ZERO);
            self.transaction.set_given(&note, "hp_current", fields::number(clamped))?;
        }
        let said = self.said();
        let transaction = &mut *self.transaction;
        if note.kind == Kind::Item && differs("owner") {
            holdings::follow_owner(transaction, &note)?;
        }
        if differs("inventory") {
            holdings::follow_inventory(transaction, &Belonging::all(&before.fields), &note)?;
        }
        if note.kind.is_person() && note.status.is_gone() && !before.status.is_gone() {
            staging::leave(transaction, &note)?;
            let view = transaction.view_for_messages();
            let open = view
                .threads()
                .live()
                .into_iter()
                .filter(|thread| view.threads().involves(&thread.record, &note));
            let open: Vec<String> = open.map(|thread| thread.record.name.clone()).collect();
            if !open.is_empty() {
                transaction.warn(
                    "dead-in-thread",
                    format!("{} still has a part in: {}", note.name, open.join("; ")),
                );
            }
        }
        if note.kind == Kind::Pc && differs("location") && !self.is_new {
            staging::follow_pc(transaction, &note)?;
        }
        if Kind::CLOCKED.contains(&note.kind)
            && (differs("days_per_segment")
                || differs("front")
                || (before.status.is_closed() && !note.status.is_closed()))
        {
            clocks::restart_pace(transaction, &note)?;
        }
        let is_story = note.kind.is_thread()
            || note.kind == Kind::Fact
            || (note.status != before.status && transaction.reason().is_some());
        if is_story && !self.is_new && !said.is_empty() {
            transaction.chronicle(&note, &said.join("; "))?;
        }
        Ok(said)
    }

    fn said(&mut self) -> Vec<String> {
        let view = self.transaction.view_for_messages();
        let words =
            |value: &Value| plain::shortened(&plain::one_line(&link::unlinked(&fields::display(value))), 60);
        let mut said: Vec<(String, Option<String>, Option<String>, bool)> = Vec::new();
        for change in
            self.transaction.changes()[self.first_change..].iter().filter(|change| !change.is_bookkeeping)
        {
            let crate::storage::change::Op::Field(edit) = &change.op else { continue };
            let shown = |value: &Option<Value>| {
                view.redact_value(&change.note, &edit.path, value.as_ref()?).map(|value| words(&value))
            };
            match said.last_mut().filter(|(path, .., entry)| !entry && *path == edit.path.to_string()) {
                Some((_, _, after, _)) => *after = shown(&edit.after),
                None => said.push((
                    edit.path.to_string(),
                    shown(&edit.before),
                    shown(&edit.after),
                    edit.path.ends_at_item(),
                )),
            }
        }
        let line = |(path, before, after, entry): (String, Option<String>, Option<String>, bool)| match (
            before, after,
        ) {
            (Some(before), Some(after)) if before.len() + after.len() <= 60 => {
                Some(format!("{path} {before} → {after}"))
            }
            (None, Some(after)) if entry => Some(format!("{path} gains {after}")),
            (Some(before), None) if entry => Some(format!("{path} loses {before}")),
            (_, Some(after)) => Some(format!("{path} → {after}")),
            (before, None) => before.map(|_| format!("{path} removed")),
        };
        said.into_iter().filter_map(line).collect()
    }
}

/// The summary of a call that changed these things about a note.
pub fn summary(note: &Record, said: &[String]) -> String {
    if said.is_empty() {
        format!("{} is as it was", note.name)
    } else {
        format!("{}: {}", note.name, said.join("; "))
    }
}

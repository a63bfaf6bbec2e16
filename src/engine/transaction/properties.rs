//! Edits to properties, which never cost a caller the secrets that they cannot see.

use serde_json::Value;

use super::Transaction;
use crate::engine::record::Record;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Key;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::outline::Outline;
use crate::markdown::words::words;
use crate::model::reference;
use crate::storage::change::{FieldEdit, FieldPath, Op, fields_of, is_json};

impl Transaction {
    /// Puts a value at a path, or removes what is there.
    pub fn put(&mut self, file: &str, path: &FieldPath, value: Option<Value>, delta: bool) -> Result<()> {
        let is_secret_key = path.keys().any(|key| self.campaign.settings().secrets.is_secret_property(key));
        if is_secret_key && !(self.gm || self.flags.in_secret || self.flags.unseen) {
            return Err(Error::new(Code::Forbidden, format!("`{path}` is a secret property"))
                .with_hint("pass `--gm` to change it"));
        }
        let raw = self.raw(file, path);
        if fields::same_value(raw.as_ref(), value.as_ref())
            && self.campaign.file(file)?.is_none_or(|file| file.note.flaws().is_empty())
        {
            return Ok(());
        }
        if let Some(old) =
            raw.filter(|old| self.is_blind(file, path) && self.loses_hidden(file, path, old, value.as_ref()))
        {
            let kept = FieldPath::of(&format!("gm_former_{}", path.key())).item(&old);
            self.with_gm_access(|transaction| transaction.put(file, &kept, Some(old), false))?;
        }
        let opened = self.open(file)?;
        let made =
            FieldEdit::make(file, opened.note.text(), path, value).map_err(|error| error.in_file(file))?;
        let Some((text, mut edit)) = made else { return Ok(()) };
        edit.delta = delta;
        let hides =
            |value: &Value| self.campaign.narrator().redact_value(file, path, value).as_ref() != Some(value);
        // A GM's summary may quote either value.
        if self.gm
            && !self.flags.unseen
            && !self.flags.soft
            && edit.before.iter().chain(&edit.after).any(hides)
        {
            self.mark_secret();
        }
        let shown = self.shown(file, path.key());
        self.record_change(file, Some(text), Op::Field(edit), |transaction| {
            !is_json(file) && transaction.shown(file, path.key()) == shown
        })
    }

    /// A top-level property as the narrator has it.
    fn shown(&self, file: &str, key: &str) -> Option<Value> {
        self.campaign.narrator().record(file)?.raw(key).cloned()
    }

    fn raw(&self, file: &str, path: &FieldPath) -> Option<Value> {
        match self.campaign.row(file) {
            Some(row) => path.get(self.campaign.source(row)?.note.fields()).cloned(),
            None => path.get(&fields_of(file, self.campaign.file(file).ok()??.note.text()).ok()?).cloned(),
        }
    }

    /// Replaces or removes a value, keeping whatever of the old one the caller could not see.
    pub fn set(&mut self, note: &Record, path: &FieldPath, value: Option<Value>) -> Result<()> {
        let value = match self.raw(&note.path, path).filter(|_| self.is_blind(&note.path, path)) {
            Some(raw) => self.with_hidden(&note.path, path, &raw, value),
            None => value,
        };
        self.put(&note.path, path, value, false)
    }

    /// Whether the caller sees the value at `path` only through the narrator's screen.
    fn is_blind(&self, file: &str, path: &FieldPath) -> bool {
        let is_secret_key = path.keys().any(|key| self.campaign.settings().secrets.is_secret_property(key));
        !(self.gm || self.flags.unseen || self.flags.restoring || is_secret_key || self.is_secret_file(file))
    }

    /// Whether replacing `old` would lose words that the caller could not see.
    fn loses_hidden(&self, file: &str, path: &FieldPath, old: &Value, new: Option<&Value>) -> bool {
        let shown = self.campaign.narrator().redact_value(file, path, old);
        let said =
            |value: Option<&Value>| value.map(|value| words(&fields::display(value))).unwrap_or_default();
        let left = [said(shown.as_ref()), said(new)].concat();
        shown.as_ref() != Some(old) && said(Some(old)).iter().any(|word| !left.contains(word))
    }

    fn with_hidden(&self, file: &str, path: &FieldPath, raw: &Value, new: Option<Value>) -> Option<Value> {
        let screen =
            |path: &FieldPath, value: &Value| self.campaign.narrator().redact_value(file, path, value);
        let shown = screen(path, raw);
        if shown.as_ref() == Some(raw) {
            return new;
        }
        if shown == new {
            return Some(raw.clone());
        }
        match (raw, new) {
            (Value::Array(items), new) => {
                let mut new = new.as_ref().map(fields::list).unwrap_or_default().to_vec();
                for (place, item) in items.iter().enumerate() {
                    match screen(&path.clone().item(item), item) {
                        None => new.insert(place.min(new.len()), item.clone()),
                        Some(shown) => new
                            .iter_mut()
                            .filter(|kept| **kept == shown)
                            .for_each(|kept| *kept = item.clone()),
                    }
                }
                Some(new.into())
            }
            (Value::Object(map), new @ (None | Some(Value::Object(_))))
                if !path.ends_at_item() || new.is_some() =>
            {
                let mut new = new.and_then(|new| new.as_object().cloned()).unwrap_or_default();
                for (key, old) in map {
                    let kept = self.with_hidden(file, &path.clone().then(key), old, new.get(key).cloned());
                    new.extend(kept.map(|kept| (key.clone(), kept)));
                }
                Some(new.into())
            }
            (Value::String(text), Some(Value::String(new))) => {
                let comments = Outline::read(text).comments.into_iter().map(|span| &text[span]);
                Some([new.as_str()].into_iter().chain(comments).collect::<Vec<_>>().join(" ").into())
            }
            (_, new) => new,
        }
    }

    pub fn set_key(&mut self, note: &Record, key: impl Key, value: impl Into<Value>) -> Result<()> {
        self.set(note, &FieldPath::of(key), Some(value.into()))
    }

    /// Sets a key if the call gave a value for it; empty text removes it.
    pub fn set_given(&mut self, note: &Record, key: impl Key, value: Option<impl Into<Value>>) -> Result<()> {
        let Some(value) = value.map(Into::into) else { return Ok(()) };
        self.set(note, &FieldPath::of(key), Some(value).filter(|value| value != ""))
    }

    pub fn unset(&mut self, note: &Record, key: impl Key) -> Result<()> {
        self.set(note, &FieldPath::of(key), None)
    }

    /// Adds an entry to a list, unless it has that entry already.
    pub fn add(&mut self, note: &Record, list: &FieldPath, entry: Value) -> Result<()> {
        let path = self.entry_path(note, list, &entry);
        if self.raw(&note.path, list).is_some_and(|held| held.is_object() && reference::all(&held).is_empty())
        {
            return Err(Error::new(Code::InvalidValue, format!("`{list}` is a map, not a list"))
                .in_file(&note.path)
                .with_hint(format!("name one of its keys, as in `{list}.KEY`")));
        }
        self.set(note, &path, Some(entry))
    }

    /// Removes an entry that the caller sees in a list.
    pub fn remove(&mut self, note: &Record, list: &FieldPath, entry: &Value) -> Result<()> {
        self.put(&note.path, &self.entry_path(note, list, entry), None, false)
    }

    /// The path to the entry that the caller sees as `entry`; the stored one may hold comments too.
    pub fn entry_path(&self, note: &Record, list: &FieldPath, entry: &Value) -> FieldPath {
        let stored = self.raw(&note.path, list).unwrap_or_default();
        let shows_as = |raw: &&Value| {
            *raw == entry
                || self.campaign.narrator().redact_value(&note.path, &list.clone().item(raw), raw).as_ref()
                    == Some(entry)
        };
        list.clone().item(fields::list(&stored).iter().find(shows_as).unwrap_or(entry))
    }

    /// `[[id]]`, with the path where the id is shared.
    pub fn link(&self, target: &Record) -> String {
        let view = if target.secret { self.campaign.gm() } else { self.campaign.narrator() };
        format!(
            "[[{}]]",
            self.campaign
                .row(&target.path)
                .map_or_else(|| target.id().to_owned(), |row| view.shortest_reference(row))
        )
    }

    /// A reference in the style of the value that it replaces or joins: a bare id beside bare ids.
    pub fn reference_like(&self, model: Option<&Value>, target: &Record) -> Value {
        let link = self.link(target);
        let models = model.map(reference::all).unwrap_or_default();
        let is_bare = |model: &reference::Reference| {
            !model.linked && self.campaign.target("", model, &[]).is_some_and(|row| row.id() == model.target)
        };
        let bare =
            !models.is_empty() && models.iter().all(|model| !model.linked) && models.iter().any(is_bare);
        if bare && !target.secret { link[2..link.len() - 2].into() } else { link.into() }
    }

    /// Points a property at one note.
    pub fn set_reference(&mut self, note: &Record, key: impl Key, target: &Record) -> Result<()> {
        if self.campaign.gm().refers(note, key, target) && note.list(key).len() == 1 {
            return Ok(());
        }
        self.set_key(note, key, self.reference_like(note.value(key), target))
    }

    /// Makes a list property name just these notes, leaving the entries that already do.
    pub fn set_references(
        &mut self,
        note: &Record,
        key: impl Key,
        targets: &[std::sync::Arc<Record>],
    ) -> Result<()> {
        let view = self.campaign.gm();
        let entry = |target: &std::sync::Arc<Record>| {
            let standing =
                view.entry_about(note, key, target).filter(|entry| reference::all(entry).len() == 1);
            standing.cloned().unwrap_or_else(|| self.reference_like(note.value(key), target))
        };
        let entries: Vec<Value> = targets.iter().map(entry).collect();
        if entries.is_empty() && note.list(key).is_empty() {
            Ok(())
        } else {
            self.set_key(note, key, entries)
        }
    }
}

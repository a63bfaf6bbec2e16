//! Edits to properties. A caller who cannot see part of a value never erases that part.

use serde_json::Value;

use super::Transaction;
use crate::engine::record::Record;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Key;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::outline::Outline;
use crate::markdown::words::words;
use crate::model::dialect::Translator;
use crate::model::reference;
use crate::storage::change::{FieldEdit, FieldPath, Op, fields_of, is_json};

impl Transaction {
    /// Puts a value at a path, or with `None` removes what is there. With `delta`, undo subtracts the
    /// difference in place of restoring the old value.
    ///
    /// The value is changed wherever the note has it, under the note's own key and in its own word.
    pub fn put(&mut self, file: &str, path: &FieldPath, value: Option<Value>, delta: bool) -> Result<()> {
        let path = &self.in_our_names(file, path);
        if self.is_secret_path(path) && !(self.gm || self.secrecy_requested() || self.has_gm_access()) {
            return Err(Error::new(Code::Forbidden, format!("`{path}` is a secret property")).with_hint(
                Hint::new("pass {} to change it", [hint::shell("--gm")])
                    .otherwise("keep it as a confidential fact, which the narrator can read back"),
            ));
        }
        let stored = self.stored_value(file, path);
        let is_sound = self.file(file)?.is_none_or(|file| file.note.parse_errors().is_empty());
        // A second copy in the body may disagree with the stored value.
        let is_in_body = self.is_in_body(file, path.key());
        if is_sound && !is_in_body && fields::same_value(stored.as_ref(), value.as_ref()) {
            return Ok(());
        }
        if let Some(old) = stored
            && self.is_redacted_for_caller(file, path)
            && self.would_lose_hidden_words(file, path, &old, value.as_ref())
        {
            let former = FieldPath::of(&format!("gm_former_{}", path.key())).item(&old);
            self.with_gm_access(|transaction| transaction.put(file, &former, Some(old), false))?;
        }
        let opened = if is_in_body { self.open(file)? } else { self.open_for_properties(file)? };
        let made = match self.campaign().translator(file, &opened).filter(|note| !note.is_plain(path.key())) {
            Some(note) => FieldEdit::make_translated(&note, path, value),
            None => FieldEdit::make(file, opened.note.text(), path, value),
        };
        let Some((text, mut edit)) = made.map_err(|error| error.in_file(file))? else { return Ok(()) };
        edit.delta = delta;
        // A GM's summary may quote the old value or the new.
        let is_partly_hidden = |value: &Value| self.redacted(file, path, value).as_ref() != Some(value);
        let is_asked_for = !self.has_gm_access() && !self.flags.is_bookkeeping;
        if self.gm && is_asked_for && edit.before.iter().chain(&edit.after).any(is_partly_hidden) {
            self.mark_secret();
        }
        let public_before = self.public_value(file, path.key());
        let edited = opened.note.with_replaced(0..opened.note.text().len(), &text);
        let may_be_secret = !is_json(file) && !edit.changes_body();
        self.record_note_change(file, Some(edited), Op::Field(edit), |transaction| {
            may_be_secret && transaction.public_value(file, path.key()) == public_before
        })
    }

    /// Replaces or removes a value, keeping whatever part of the old one the caller could not see.
    pub fn set(&mut self, note: &Record, path: &FieldPath, mut value: Option<Value>) -> Result<()> {
        if self.is_redacted_for_caller(&note.path, path)
            && let Some(stored) = self.stored_value(&note.path, path)
        {
            value = self.with_hidden_parts(&note.path, path, &stored, value);
        }
        self.put(&note.path, path, value, false)
    }

    /// Translates a path's property from the vault's key to Palimpsest's, as from `occupation` to `role`.
    pub fn in_our_names(&self, file: &str, path: &FieldPath) -> FieldPath {
        self.translating(file, |note| path.with_key(note.our_key(path.key()))).unwrap_or_else(|| path.clone())
    }

    /// True if a note keeps this property in its text, where there is no place for a map.
    pub fn is_in_body(&self, file: &str, key: &str) -> bool {
        self.translating(file, |note| note.is_in_body(key)) == Some(true)
    }

    fn translating<T>(&self, file: &str, ask: impl FnOnce(&Translator<'_>) -> T) -> Option<T> {
        let opened = self.campaign().file_of(self.campaign().row(file)?)?;
        Some(ask(&self.campaign().translator(file, &opened)?))
    }

    fn is_secret_path(&self, path: &FieldPath) -> bool {
        path.keys().any(|key| self.settings().secrets.is_secret_property(key))
    }

    /// A top-level property as the narrator sees it.
    fn public_value(&self, file: &str, key: &str) -> Option<Value> {
        self.narrator_view().record(file)?.raw(key).cloned()
    }

    /// What the narrator would see of `value` at `path`.
    fn redacted(&self, file: &str, path: &FieldPath, value: &Value) -> Option<Value> {
        self.narrator_view().redact_value(file, path, value)
    }

    /// The value in the file, secrets included.
    fn stored_value(&self, file: &str, path: &FieldPath) -> Option<Value> {
        match self.campaign().row(file) {
            Some(row) => path.get(self.campaign().fields_of(row, &*self.campaign().file_of(row)?)).cloned(),
            None => path.get(&fields_of(file, self.file(file).ok()??.note.text()).ok()?).cloned(),
        }
    }

    /// True if the caller saw the value at `path` without its secret parts.
    fn is_redacted_for_caller(&self, file: &str, path: &FieldPath) -> bool {
        let sees_secrets = self.gm || self.has_gm_access() || self.flags.is_restoring;
        !sees_secrets && !self.is_secret_path(path) && !self.is_secret_file(file)
    }

    fn would_lose_hidden_words(
        &self,
        file: &str,
        path: &FieldPath,
        old: &Value,
        new: Option<&Value>,
    ) -> bool {
        let visible = self.redacted(file, path, old);
        if visible.as_ref() == Some(old) {
            return false;
        }
        let words_of =
            |value: Option<&Value>| value.map(|value| words(&fields::display(value))).unwrap_or_default();
        let accounted_for = [words_of(visible.as_ref()), words_of(new)].concat();
        words_of(Some(old)).iter().any(|word| !accounted_for.contains(word))
    }

    /// `new`, with the hidden entries, keys and comments of `stored` put back into it.
    fn with_hidden_parts(
        &self,
        file: &str,
        path: &FieldPath,
        stored: &Value,
        new: Option<Value>,
    ) -> Option<Value> {
        let visible = self.redacted(file, path, stored);
        if visible.as_ref() == Some(stored) {
            return new;
        }
        if visible == new {
            return Some(stored.clone());
        }
        match (stored, new) {
            (Value::Array(stored_items), new) => {
                let mut items = new.as_ref().map(fields::list).unwrap_or_default().to_vec();
                for (position, stored_item) in stored_items.iter().enumerate() {
                    let Some(visible_item) =
                        self.redacted(file, &path.clone().item(stored_item), stored_item)
                    else {
                        items.insert(position.min(items.len()), stored_item.clone());
                        continue;
                    };
                    for item in items.iter_mut().filter(|item| **item == visible_item) {
                        *item = stored_item.clone();
                    }
                }
                Some(items.into())
            }
            (Value::Object(stored_map), new @ (None | Some(Value::Object(_))))
                if !path.ends_at_item() || new.is_some() =>
            {
                let mut map = new.and_then(|new| new.as_object().cloned()).unwrap_or_default();
                for (key, old) in stored_map {
                    if let Some(merged) =
                        self.with_hidden_parts(file, &path.clone().then(key), old, map.get(key).cloned())
                    {
                        map.insert(key.clone(), merged);
                    }
                }
                Some(map.into())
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
        if self
            .stored_value(&note.path, list)
            .is_some_and(|value| value.is_object() && reference::in_value(&value).is_empty())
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
        let stored = self.stored_value(&note.path, list).unwrap_or_default();
        let is_seen_as_entry = |item: &&Value| {
            *item == entry
                || self.redacted(&note.path, &list.clone().item(item), item).as_ref() == Some(entry)
        };
        list.clone().item(fields::list(&stored).iter().find(is_seen_as_entry).unwrap_or(entry))
    }
}

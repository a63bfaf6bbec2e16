//! Keeps `secret_folders` in step with a listed note that is renamed, merged or revealed.

use serde_json::Value;

use super::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::model::settings::{SETTINGS_FILE, SecretPath, is_secret_folders_key};
use crate::search::Row;
use crate::search::row::RowFlag;
use crate::storage::change::FieldPath;

impl Transaction {
    /// Takes out the entries that named only the note that was at `old_path`. Adds `hidden_path` as an entry,
    /// unless the settings hide that path already.
    pub fn relist_secret_path(&mut self, old_path: &str, hidden_path: Option<&str>) -> Result<()> {
        let is_obsolete = |listed: &&SecretPath| {
            // An entry that is a bare name still matches a note that is revealed, in its new folder.
            let is_revealed = |row: &Row| hidden_path.is_none() && self.has_just_moved_to(&row.path);
            let is_still_needed = |row: &Row| listed.covers(&row.path) && !is_revealed(row);
            listed.names(old_path) && !self.campaign().rows().any(is_still_needed)
        };
        let obsolete: Vec<String> = self
            .settings()
            .secret_paths()
            .iter()
            .filter(is_obsolete)
            .map(|listed| listed.entry.clone())
            .collect();
        // The new entry comes first, so that the list is never emptied and keeps its style.
        if let Some(path) = hidden_path.filter(|path| !self.settings().in_secret_folder(path)) {
            self.set_listed(path, true)?;
        }
        obsolete.iter().try_for_each(|entry| self.set_listed(entry, false))
    }

    /// Fails if a note has lost its entry and is still there, as it would be if an undo took back the entry
    /// and could not take back the move.
    pub(super) fn ensure_unlisted_notes_are_gone(&self) -> Result<()> {
        if self.changes.iter().all(|change| change.note != SETTINGS_FILE) {
            return Ok(());
        }
        let is_exposed = |row: &Row| {
            self.start.settings().in_secret_folder(&row.path)
                && !self.settings().in_secret_folder(&row.path)
                && self.campaign().row(&row.path).is_some()
        };
        if self.start.rows_flagged(RowFlag::Secret).any(is_exposed) {
            return Err(Error::new(
                Code::RuledOut,
                "the change would take a secret note out of `secret_folders`",
            )
            .in_file(SETTINGS_FILE)
            .with_hint("nothing was changed; move the note and mend its entry by hand"));
        }
        Ok(())
    }

    fn has_just_moved_to(&self, path: &str) -> bool {
        matches!(self.changes.last(), Some(change) if change.note != path && *change.path_after() == path)
    }

    fn set_listed(&mut self, entry: &str, is_listed: bool) -> Result<()> {
        // Without the setting, the note was hidden by a campaign around this one. The gate then refuses the move.
        let Some(file) = self.file(SETTINGS_FILE)? else { return Ok(()) };
        let Some(key) = file.note.fields().keys().find(|key| is_secret_folders_key(key)) else {
            return Ok(());
        };
        let (fields, item) = (file.note.fields(), Value::from(entry));
        let is_list = fields.value(key).is_some_and(Value::is_array);
        let (path, value) = if is_list && (is_listed || fields.list(key).contains(&item)) {
            (FieldPath::of(key).item(&item), is_listed.then_some(item))
        } else {
            let mut entries = fields.comma_list(key);
            entries.retain(|other| other != entry);
            entries.extend(is_listed.then(|| entry.to_owned()));
            (FieldPath::of(key), Some(entries.into()))
        };
        let first_change = self.changes.len();
        self.with_gm_access(|transaction| transaction.put(SETTINGS_FILE, &path, value, false))?;
        for change in &mut self.changes[first_change..] {
            change.secret = true;
        }
        Ok(())
    }
}

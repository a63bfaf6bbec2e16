//! Keeps `secret_folders` in step with a listed note that is renamed, merged or revealed.

use serde_json::Value;

use super::Transaction;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::settings::{SETTINGS_FILE, SecretPath, is_secret_folders_key};
use crate::search::Row;
use crate::storage::change::FieldPath;

impl Transaction {
    /// Takes out the entries that named only the note that was at `old_path`. Lists `hidden_path`, unless
    /// it is secret without that.
    pub fn relist_secret_path(&mut self, old_path: &str, hidden_path: Option<&str>) -> Result<()> {
        let is_spent = |listed: &&SecretPath| {
            // An entry that is a bare name still matches a note that is revealed, in its new folder.
            let is_still_needed = |row: &Row| listed.covers(&row.path) && !self.has_just_moved_to(&row.path);
            listed.names(old_path) && !self.campaign().rows().any(is_still_needed)
        };
        let spent: Vec<String> = self
            .settings()
            .secret_paths()
            .iter()
            .filter(is_spent)
            .map(|listed| listed.entry.clone())
            .collect();
        if !spent.is_empty() {
            self.edit_secret_folders(|entries| entries.retain(|entry| !spent.contains(entry)))?;
        }
        match hidden_path.filter(|path| !self.settings().in_secret_folder(path)) {
            Some(path) => self.edit_secret_folders(|entries| entries.push(path.to_owned())),
            None => Ok(()),
        }
    }

    fn has_just_moved_to(&self, path: &str) -> bool {
        matches!(self.changes.last(), Some(change) if change.note != path && *change.path_after() == path)
    }

    fn edit_secret_folders(&mut self, edit: impl FnOnce(&mut Vec<String>)) -> Result<()> {
        // Without the setting, the note was hidden by a campaign around this one. The gate then refuses the move.
        let Some(file) = self.file(SETTINGS_FILE)? else { return Ok(()) };
        let Some(key) = file.note.fields().keys().find(|key| is_secret_folders_key(key)) else {
            return Ok(());
        };
        let mut entries = file.note.fields().comma_list(key);
        edit(&mut entries);
        let first_change = self.changes.len();
        self.with_gm_access(|transaction| {
            transaction.put(SETTINGS_FILE, &FieldPath::of(key), Some(Value::from(entries)), false)
        })?;
        for change in &mut self.changes[first_change..] {
            change.secret = true;
        }
        Ok(())
    }
}

//! Makes a clock that the Iron Vault plugin can show and advance.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Transaction;
use crate::engine::record::Record;
use crate::error::Result;
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, iron_vault};
use crate::search::Row;
use crate::search::row::RowFlag;

/// How many threads, and how many PCs, are opened to look for a note that the plugin made.
const MAX_OPENED: usize = 10;
/// The plugin's default folders.
const CLOCKS: &str = "Clocks";
const CHARACTERS: &str = "Characters";

impl Transaction {
    /// Makes an empty clock, still without a size. Returns `None` if the campaign does not use the plugin, or
    /// if the call is secret: the plugin lists every clock.
    pub fn create_plugin_clock(&mut self, name: &str, properties: &Fields) -> Result<Option<Arc<Record>>> {
        let Some(folder) = self.clock_folder().filter(|_| !self.secrecy_requested()) else { return Ok(None) };
        let name = self.available_name(name, None)?;
        self.warn_of_similar_name(Kind::Thread, &name);
        let path = self.campaign().free_path(&folder, &name);
        let text = iron_vault::new_clock(&name, properties);
        self.create_record(&path, &folder, Kind::Thread, text).map(Some)
    }

    /// The plugin sees only what is in a campaign's folder, so a clock goes near one of its other notes.
    fn clock_folder(&self) -> Option<String> {
        let folder_of = |path: &str| ancestors(path).next().unwrap_or_default().to_owned();
        let (view, usual) = (self.narrator_view(), self.settings().folder_for(Kind::Thread));
        let folder_of_first = |kind: Kind| {
            let mut rows = self.campaign().rows_of(&[kind], |row: &Row| !row.is(RowFlag::Secret));
            rows.sort_by_cached_key(|row| {
                let shared = row.path.split('/').zip(usual.split('/')).take_while(|(a, b)| a == b).count();
                (Reverse(shared.min(1)), last_part(&folder_of(&row.path)) != CLOCKS, row.path.clone())
            });
            let mut notes = rows.iter().take(MAX_OPENED).filter_map(|row| view.record(&row.path));
            notes.find(|note| note.value(iron_vault::KIND_KEY).is_some()).map(|note| folder_of(&note.path))
        };
        folder_of_first(Kind::Thread).or_else(|| {
            let folder = folder_of_first(Kind::Pc)?;
            Some(folder.strip_suffix(CHARACTERS).map_or(folder.clone(), |parent| format!("{parent}{CLOCKS}")))
        })
    }
}

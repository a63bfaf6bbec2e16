//! Finds what changed in the story between two moments, hand edits included, by keeping a copy of the notes.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64;

use super::story_changes::StoryChange;
use crate::engine::campaign::Campaign;
use crate::engine::visibility::View;
use crate::model::NotePath;
use crate::search::row::RowFlag;
use crate::storage::paths::TEMPORAL_INDEX;

/// A copy of every story file. It holds secrets, so it gives out only what a [`View`] has filtered.
///
/// An old snapshot could not take its place, because a snapshot reads a note's text only when asked.
#[derive(Default)]
pub struct ChangeTracker {
    files: BTreeMap<NotePath, FileCopy>,
    has_started: bool,
}

struct FileCopy {
    content_key: u64,
    text: String,
}

impl ChangeTracker {
    /// Returns what `view` may know of the changes since the previous call. The first call returns none.
    pub fn advance(&mut self, view: &View<'_>) -> Vec<StoryChange> {
        let earlier_texts = self.refresh(view.campaign);
        if !self.has_started {
            self.has_started = true;
            return Vec::new();
        }
        view.changes_since(earlier_texts)
    }

    /// Updates the copy. Returns the earlier text of each file that differs, or `None` for a new file.
    fn refresh(&mut self, campaign: &Campaign) -> Vec<(NotePath, Option<String>)> {
        let current_keys = content_keys(campaign);
        let mut changed_paths: BTreeSet<NotePath> =
            self.files.keys().filter(|path| !current_keys.contains_key(*path)).cloned().collect();
        for (path, content_key) in &current_keys {
            if self.files.get(path).is_none_or(|copy| copy.content_key != *content_key) {
                changed_paths.insert(path.clone());
            }
        }

        let mut earlier_texts = Vec::new();
        for path in changed_paths {
            let earlier = self.files.remove(&path);
            if let Some(&content_key) = current_keys.get(&path)
                && let Some(text) = file_text(campaign, &path)
            {
                self.files.insert(path.clone(), FileCopy { content_key, text });
            }
            earlier_texts.push((path, earlier.map(|copy| copy.text)));
        }
        earlier_texts
    }
}

/// A hash of each story note that has a file, and of the file that holds the story's time.
fn content_keys(campaign: &Campaign) -> BTreeMap<NotePath, u64> {
    let notes = campaign.rows().filter(|row| row.is_story() && !row.is(RowFlag::Unwritten));
    let mut keys: BTreeMap<NotePath, u64> = notes.map(|row| (row.path.clone(), row.content_key)).collect();
    if let Some(text) = file_text(campaign, TEMPORAL_INDEX) {
        keys.insert(TEMPORAL_INDEX.into(), xxh3_64(text.as_bytes()));
    }
    keys
}

/// Returns `None` if the file is missing or cannot be read.
fn file_text(campaign: &Campaign, path: &str) -> Option<String> {
    Some(campaign.file(path).ok()??.note.text().to_owned())
}

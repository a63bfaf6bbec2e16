//! Recognises a note at another path, by its names or by its sentences.

use rustc_hash::FxHashSet;

use super::as_of::phrases_of;
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::markdown::outline::Outline;
use crate::markdown::words::name_key;
use crate::search::Row;
use crate::search::row::NameKind;

/// The notes that have this folded name as their id, their name or an alias.
pub fn namesakes<'a>(campaign: &'a Campaign, name: &str) -> Vec<&'a Row> {
    campaign.named(name).into_iter().filter(|(how, _)| *how < NameKind::Trigger).map(|(_, row)| row).collect()
}

/// True if the note's first heading is this folded name. Renaming a note in Obsidian leaves the heading as it
/// was.
pub fn has_title(campaign: &Campaign, row: &Row, name: &str) -> bool {
    campaign
        .file_of(row)
        .is_some_and(|file| title_of(file.note.outline()).is_some_and(|title| name_key(title) == name))
}

pub fn title_of(outline: &Outline) -> Option<&str> {
    outline.headings.first().filter(|heading| heading.level == 1).map(|heading| heading.title.as_str())
}

/// A note's sentences, as folded words.
#[derive(Default)]
pub struct Sentences(FxHashSet<String>);

impl Sentences {
    pub fn of_row(campaign: &Campaign, row: &Row) -> Self {
        campaign.gm_record(row).map(|note| Self::of(&note)).unwrap_or_default()
    }

    pub fn of(note: &Record) -> Self {
        let mut sentences = Self::default();
        sentences.add(&note.body);
        sentences.0.extend(note.description().as_deref().into_iter().flat_map(phrases_of));
        sentences
    }

    /// Headings are left out, because notes made from one template share them.
    pub fn add(&mut self, prose: &str) {
        self.0.extend(prose.lines().filter(|line| !line.starts_with('#')).flat_map(phrases_of));
    }

    pub fn remove(&mut self, prose: &str) {
        for sentence in phrases_of(prose) {
            self.0.remove(&sentence);
        }
    }

    pub fn word_count(&self) -> usize {
        self.0.iter().map(|sentence| sentence.split_whitespace().count()).sum()
    }

    /// How many of these sentences `later` has, provided that it has at least half of them.
    pub fn kept_in(&self, later: &Self) -> Option<usize> {
        let shared = self.0.intersection(&later.0).count();
        (shared > 0 && 2 * shared >= self.0.len()).then_some(shared)
    }
}

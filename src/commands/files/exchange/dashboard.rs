//! The files of a dashboard: three Bases, the map as a canvas and as a note, and the pages.

use super::bases::TABLES;
use super::map::Map;
use super::pages::{story, tonight};
use super::{canvas, mermaid};
use crate::engine::visibility::View;
use crate::storage::derived::Files;

pub fn files(view: &View<'_>) -> Files {
    let mut files = Files::new();
    for table in TABLES {
        files.insert(format!("{}.base", table.name), table.render(view));
    }
    let map = Map::of(view);
    files.insert("Map.canvas".to_owned(), canvas::render(&map));
    files.insert("Map.md".to_owned(), mermaid::render(&map));
    files.insert("Tonight.md".to_owned(), tonight::render(view));
    files.insert("Story.md".to_owned(), story::render(view));
    if view.is_gm() {
        for (_, text) in files.iter_mut().filter(|(name, _)| name.ends_with(".md")) {
            *text = view.publishers().mark_text(text);
        }
    }
    files
}

/// A number that changes whenever a note or the story's time does. The dashboard's own files do not count.
#[cfg(feature = "cli")]
pub fn digest(view: &View<'_>) -> u64 {
    let time = xxhash_rust::xxh3::xxh3_64(format!("{:?}", view.now()).as_bytes());
    view.rows().fold(time, |digest, row| digest.wrapping_add(row.content_key))
}

//! The files of a dashboard: three Bases, and the map as a canvas and as a note.

use super::bases::TABLES;
use super::map::Map;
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
    files
}

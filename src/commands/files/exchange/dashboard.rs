//! The files of a dashboard.

use super::map::Map;
use super::{bases, canvas, mermaid};
use crate::engine::visibility::View;
use crate::storage::derived::Files;

pub fn files(view: &View<'_>) -> Files {
    let map = Map::of(view);
    let maps = [("Map.canvas".to_owned(), canvas::of(&map)), ("Map.md".to_owned(), mermaid::of(&map))];
    bases::TABLES.iter().map(|table| (format!("{}.base", table.name), table.base(view))).chain(maps).collect()
}

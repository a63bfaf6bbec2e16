//! The campaign in other formats. Each module gives a plan or a value, and writes nothing.

mod bases;
mod canvas;
pub mod dashboard;
mod entry;
pub mod import;
pub mod lorebook;
mod map;
mod mermaid;
pub mod player;
mod tavern;

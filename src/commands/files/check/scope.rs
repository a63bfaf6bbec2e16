//! What every lint looks at, read once for all of them.

use std::collections::HashMap;
use std::sync::Arc;

use super::Finding;
use crate::engine::history::forks::Fork;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::engine::visibility::source::SummaryBlock;
use crate::error::{Problem, Result};
use crate::markdown::fields::Key;
use crate::model::{Kind, NotePath};

pub struct Scope<'a> {
    pub view: &'a View<'a>,
    /// Torn lines and overwritten changes. These and `forks` are found before the notes are loaded, so that
    /// the ledger and the notes are never in memory together.
    pub ledger_problems: Vec<Problem>,
    pub forks: Vec<Fork>,
    pub summary_blocks: Vec<SummaryBlock>,
    /// Every note but sessions, indexes and those with no type.
    entities: Vec<Arc<Record>>,
    /// For each thread that has no note yet, the line of its block in `open-threads.md`.
    block_lines: HashMap<NotePath, usize>,
}

/// A line among a note's properties.
pub struct Place {
    file: NotePath,
    line: usize,
}

impl<'a> Scope<'a> {
    pub fn new(view: &'a View<'a>) -> Result<Self> {
        let (ledger_problems, forks) = {
            let history = view.history()?;
            ([history.torn_lines(), history.overwritten_changes()].concat(), history.forks())
        };
        let summary_blocks = view.summary_blocks();
        let mut block_lines = HashMap::new();
        for block in summary_blocks.iter().filter(|block| block.thread.source_path != block.thread.path) {
            block_lines.entry(block.thread.path.clone()).or_insert(block.line);
        }
        let entities = view.records(|row| !matches!(row.kind, Kind::Note | Kind::Session | Kind::Index));
        Ok(Self { view, ledger_problems, forks, summary_blocks, entities, block_lines })
    }

    /// The entities of these types, in order of path.
    pub fn entities(&self, kinds: &'static [Kind]) -> impl Iterator<Item = &Arc<Record>> {
        self.entities.iter().filter(|note| note.kind.is_among(kinds))
    }

    /// The line on which a note's property starts.
    pub fn at_property(&self, note: &Record, key: impl Key) -> Place {
        self.at_value(note, key, "")
    }

    /// The line of a note's property that holds `needle`, or else the property's first line.
    pub fn at_value(&self, note: &Record, key: impl Key, needle: &str) -> Place {
        let block_line = self.block_lines.get(&note.path).copied();
        let line = block_line.unwrap_or_else(|| self.view.line_of_property(note, key, needle));
        Place { file: note.source_path.clone(), line }
    }
}

impl Place {
    pub fn finding(&self, code: &str, message: String, fix: impl Into<String>) -> Finding {
        Problem::warning(code, &self.file, self.line, message).with_fix(fix).into()
    }
}

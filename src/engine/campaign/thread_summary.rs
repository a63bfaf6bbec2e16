//! Matches the blocks of `open-threads.md` with their threads' notes.
//!
//! A block with no note is a thread all the same. It gets a row and a file that exist only in memory,
//! at the path where its note would go.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{Campaign, File, ParsedNote};
use crate::markdown::Note;
use crate::markdown::words::name_key;
use crate::model::summary::{self, Block};
use crate::model::{Kind, NotePath, identity};
use crate::search::row::{NameKind, RowFlag};

#[derive(Default)]
pub struct ThreadSummary {
    /// The version of `open-threads.md` that was read.
    source: Option<Arc<File>>,
    /// The secret parts of its body.
    secrets: Vec<Range<usize>>,
    /// The public blocks without their contents, each with the path of its thread. The path is `None` if the
    /// block links to another type of note.
    blocks: Vec<(Block, Option<NotePath>)>,
    /// The threads that have no note.
    pub unwritten: Vec<ParsedNote>,
    /// What each block's heading led to, by a hash of its link and name.
    matches: FxHashMap<u64, Match>,
}

#[derive(Clone)]
struct Match {
    target: Target,
    /// Hashes of the folded names that were looked up. Only a note with one of them can change the result.
    names: [u64; 2],
}

#[derive(Clone)]
enum Target {
    Thread(NotePath),
    OtherNote,
    NoNote,
}

impl ThreadSummary {
    fn with_contents(&self, block: &Block) -> Block {
        match &self.source {
            Some(file) => block.clone().with_contents(&file.note, &self.secrets),
            None => block.clone(),
        }
    }
}

impl Campaign {
    /// The public blocks of `open-threads.md`, each with the path of its thread.
    pub fn summary_blocks(&self) -> impl Iterator<Item = (Block, &Option<NotePath>)> {
        self.summary.blocks.iter().map(|(block, thread)| (self.summary.with_contents(block), thread))
    }

    /// The first block of the thread at this path.
    pub fn summary_block(&self, thread: &str) -> Option<Block> {
        let (block, _) = self.summary.blocks.iter().find(|(_, path)| path.as_deref() == Some(thread))?;
        Some(self.summary.with_contents(block))
    }

    /// Brings the summary up to date, given the folded names of the notes that were added, removed or
    /// changed in a way that can redirect a link. Returns true if a thread without a note came or went.
    pub(super) fn refresh_summary(&mut self, changed_names: &[String]) -> bool {
        let changed: FxHashSet<u64> = changed_names.iter().map(|name| xxh3_64(name.as_bytes())).collect();
        let still_holds = |found: &Match| !found.names.iter().any(|name| changed.contains(name));
        let row = self.special_note("open-threads").cloned();
        let source = row.as_ref().and_then(|row| self.file_of(row));
        let old = self.summary.clone();
        let is_same_file = source.as_ref().map(Arc::as_ptr) == old.source.as_ref().map(Arc::as_ptr);
        let is_displaced = |thread: &ParsedNote| self.written_row(&thread.row.path).is_some();
        if is_same_file
            && (changed.is_empty() || old.matches.values().all(still_holds))
            && !old.unwritten.iter().any(is_displaced)
        {
            return false;
        }

        self.summary = Arc::default();
        let mut new = ThreadSummary { source: source.clone(), ..ThreadSummary::default() };
        if let Some((row, file)) = row.zip(source) {
            new.secrets = self.secret_spans(&row, &file);
            let blocks = summary::read_headings(&file.note, &new.secrets);
            let mut targets = Vec::with_capacity(blocks.len());
            for block in &blocks {
                let key = heading_hash(&row.path, block);
                let known = old.matches.get(&key).filter(|found| still_holds(found)).cloned();
                let found = known.unwrap_or_else(|| self.match_block(&row.path, block));
                targets.push(found.target.clone());
                new.matches.insert(key, found);
            }
            for (block, target) in blocks.into_iter().zip(targets) {
                let path = match target {
                    Target::Thread(path) => Some(path),
                    Target::OtherNote => None,
                    Target::NoNote => Some(self.add_unwritten(&new.with_contents(&block))),
                };
                new.blocks.push((block, path));
            }
        }
        new.unwritten = self.summary.unwritten.clone();
        let paths = |summary: &ThreadSummary| -> Vec<NotePath> {
            summary.unwritten.iter().map(|thread| thread.row.path.clone()).collect()
        };
        let unwritten_changed = paths(&new) != paths(&old);
        self.summary = Arc::new(new);
        unwritten_changed
    }

    fn match_block(&self, summary_path: &str, block: &Block) -> Match {
        let name = name_key(&block.name);
        let linked_name = block.link.as_ref().map(|target| name_key(identity::id(&format!("{target}.md"))));
        let names = [&name, linked_name.as_ref().unwrap_or(&name)].map(|name| xxh3_64(name.as_bytes()));
        let linked = block.link.as_ref().and_then(|target| self.linked(summary_path, target, Kind::THREADS));
        let target = match linked {
            Some(row) if row.kind.is_thread() => Target::Thread(row.path.clone()),
            Some(_) => Target::OtherNote,
            None => self
                .named(&name)
                .into_iter()
                .filter(|(how, row)| {
                    *how < NameKind::Trigger && row.kind.is_thread() && !row.is(RowFlag::Secret)
                })
                .min_by_key(|(how, row)| (*how, &row.path))
                .map_or(Target::NoNote, |(_, row)| Target::Thread(row.path.clone())),
        };
        Match { target, names }
    }

    /// Gives a block that has no note an in-memory thread. The thread is added at once, so that the next
    /// block of the same name gets another path.
    fn add_unwritten(&mut self, block: &Block) -> NotePath {
        let path = self.free_path(&self.settings().folder_for(Kind::Thread), &block.name);
        let file = File::new(Note::parse(block.as_note()), None);
        let row = file.make_row(&path, self.settings(), false).with_flag(RowFlag::Unwritten);
        let mut unwritten = self.summary.unwritten.clone();
        unwritten.push(ParsedNote { row: Arc::new(row), file: Arc::new(file) });
        self.summary = Arc::new(ThreadSummary { unwritten, ..ThreadSummary::default() });
        path
    }
}

fn heading_hash(summary_path: &str, block: &Block) -> u64 {
    xxh3_64([summary_path, block.link.as_deref().unwrap_or("\0"), &block.name].join("\n").as_bytes())
}

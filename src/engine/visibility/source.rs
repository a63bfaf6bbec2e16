//! What an audience may know about the files behind the notes: line numbers, the blocks of
//! `open-threads.md`, and the copies that a sync service has left.

use std::collections::HashSet;
use std::sync::Arc;

use super::View;
use crate::engine::record::Record;
use crate::markdown::fields::{Key, same_key};
use crate::markdown::outline::any_span_contains;
use crate::markdown::{lines, literal};
use crate::model::identity::Identity;
use crate::model::summary::{BULLETS, ThreadSection};
use crate::model::{NotePath, Property, Status};
use crate::search::proper_names::terms::link_key;
use crate::storage::scan;

/// A public block of `open-threads.md`, with the thread that it summarises.
pub struct SummaryBlock {
    /// The path of `open-threads.md`.
    pub file: NotePath,
    /// The line of the block's heading.
    pub line: usize,
    /// The thread as the narrator sees it, since the file is public.
    pub thread: Arc<Record>,
    /// The section of the file in which the block stands.
    pub section: Option<ThreadSection>,
    pub is_closed: bool,
    pub bullets: Vec<SummaryBullet>,
}

/// A bullet that repeats one of its thread's properties, such as `- **Stakes:** …`.
pub struct SummaryBullet {
    pub label: &'static str,
    pub line: usize,
    /// The bullet's text, with links to secret notes turned into their words.
    pub text: String,
    /// What the bullet should say, going by the thread's note.
    pub expected: String,
}

impl View<'_> {
    /// The first line of a note's body that passes `test`. The test sees only what this audience may read.
    pub fn line_in_body(&self, path: &str, test: impl Fn(&str) -> bool) -> Option<usize> {
        let row = self.row(path)?;
        let file = self.campaign.file_of(row)?;
        let secrets = if self.is_gm() { Vec::new() } else { self.campaign.secret_spans(row, &file) };
        let (start, _) = lines(file.note.body()).find(|(start, line)| {
            let public = line.char_indices().filter(|(at, _)| !any_span_contains(&secrets, start + at));
            test(&public.map(|(_, c)| c).collect::<String>())
        })?;
        Some(file.note.line_at(file.note.body_start() + start))
    }

    /// The [`link_key`] of every note in the Obsidian vault, such as those that are excluded or are outside the
    /// campaign's folder. It walks the disk. Use it only to leave things out.
    pub fn names_of_files_in_vault(&self) -> HashSet<String> {
        let depth = self.folder_in_obsidian_vault().matches('/').count();
        let root = self.campaign.root();
        let files = scan::markdown_files(root.ancestors().nth(depth).unwrap_or(root));
        files.iter().map(|name| link_key(name.trim_end_matches(".md"))).collect()
    }

    /// The line of a property in a note's file: the one that holds `needle`, or else the property's first.
    /// Returns 1 if the note lacks the property.
    pub fn line_of_property(&self, note: &Record, key: impl Key, needle: &str) -> usize {
        let Ok(Some(file)) = self.campaign.file(&note.source_path) else { return 1 };
        let Some(entry) = file.note.property_sources().iter().find(|entry| same_key(&entry.key, key)) else {
            return self.campaign.line_of(&note.source_path, &file, key);
        };
        let offset = file.note.text()[entry.span.clone()].find(needle).unwrap_or(0);
        file.note.line_at(entry.span.start + offset)
    }

    /// True if a note has this property only as a labelled line of its text, such as `Gold: a handful`.
    pub fn is_only_a_label(&self, note: &Record, key: &str) -> bool {
        let Ok(Some(file)) = self.campaign.file(&note.source_path) else { return false };
        self.campaign.translator(&note.source_path, &file).is_some_and(|note| note.is_only_a_label(key))
    }

    /// Each status that a public field in a note's text gives to the note, with its line. A character gets none.
    pub fn statuses_in_text(&self, note: &Record) -> Vec<(usize, Status)> {
        let file = self.campaign.file(&note.path).ok().flatten().filter(|_| self.character().is_none());
        let Some(translator) = file.as_ref().and_then(|file| self.campaign.translator(&note.path, file))
        else {
            return Vec::new();
        };
        let fields =
            translator.own_fields().into_iter().filter(|field| same_key(&field.key, Property::Status));
        let line_at = |offset_in_body| translator.note.line_at(translator.note.body_start() + offset_in_body);
        fields
            .filter_map(|field| {
                Some((line_at(field.span().start), self.settings().status_of_word(field.text)?))
            })
            .collect()
    }

    /// The blocks of `open-threads.md` that belong to a thread, in order. A character gets none.
    pub fn summary_blocks(&self) -> Vec<SummaryBlock> {
        if self.character().is_some() {
            return Vec::new();
        }
        let Some(row) = self.campaign.special_note("open-threads") else { return Vec::new() };
        let Some(file) = self.campaign.file_of(row) else { return Vec::new() };
        let line_at = |offset_in_body: usize| file.note.line_at(file.note.body_start() + offset_in_body);

        let mut blocks = Vec::new();
        for (block, path) in self.campaign.summary_blocks() {
            let Some(thread) = path.as_ref().and_then(|path| self.campaign.narrator().record(path)) else {
                continue;
            };
            let bullets = BULLETS.into_iter().filter_map(|(label, property)| {
                let bullet = block.bullet(label)?;
                Some(SummaryBullet {
                    label,
                    line: line_at(bullet.span.start),
                    text: self.campaign.redact_prose(&row.path, &bullet.text),
                    expected: literal::inline(&thread.summary_text(property)?),
                })
            });
            blocks.push(SummaryBlock {
                file: row.path.clone(),
                line: line_at(block.heading.span.start),
                section: block.section,
                is_closed: block.is_closed(),
                bullets: bullets.collect(),
                thread,
            });
        }
        blocks
    }

    /// The paths of the copies that a sync service has left of notes that changed in two places.
    /// Only the GM is told of a copy that is secret, or whose original is.
    pub fn conflict_copies(&self) -> Vec<String> {
        let mut copies = self.campaign.scan().conflict_copies.clone();
        if self.is_gm() || copies.is_empty() {
            return copies;
        }
        let hidden_rows = self.campaign.rows().filter(|row| !self.can_see(row));
        let hidden_stems: HashSet<&str> = hidden_rows.map(|row| row.path.trim_end_matches(".md")).collect();
        // The path of a copy is that of its original, with something added before `.md`.
        let has_hidden_original =
            |path: &str| path.char_indices().any(|(length, _)| hidden_stems.contains(&path[..length]));
        copies.retain(|path| self.may_name(path) && !has_hidden_original(path) && !self.is_secret_file(path));
        copies
    }

    /// True if a file's own text or folder makes it secret. It need not have a row.
    fn is_secret_file(&self, path: &str) -> bool {
        let Ok(Some(file)) = self.campaign.file(path) else { return false };
        Identity::of(path, &file.note, self.settings(), false).hidden_by.is_some()
    }
}

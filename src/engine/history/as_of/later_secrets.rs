//! Keeps what is secret today out of an earlier campaign, in which it may have been public.
//!
//! What was public both then and today is safe. Every other sentence and value is compared with today's
//! secrets, and left out if it resembles one.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::hidden_properties::{self, Today};
use super::hidden_text::{AllSecrets, HiddenText, phrase, phrases_of, sentence_spans};
use super::successors::Successors;
use crate::engine::campaign::{Campaign, File, Versions};
use crate::markdown::fields::same_key;
use crate::markdown::outline::{Heading, Outline};
use crate::markdown::prose::split_block_id;
use crate::markdown::words::name_key;
use crate::markdown::{Fields, Note, lines, link, secret, yaml_writer};
use crate::model::settings::last_part;
use crate::model::{NotePath, Property};
use crate::search::Row;
use crate::search::row::RowFlag;

/// These properties change as the story moves on, so an old value is hidden only if a secret matches it
/// exactly. A secret that merely mentions the pier does not hide `location: "[[pier]]"`.
const CHANGED_IN_PLAY: [Property; 11] = [
    Property::Disposition,
    Property::Inventory,
    Property::LastUpdated,
    Property::Location,
    Property::Owner,
    Property::Present,
    Property::Priority,
    Property::Stance,
    Property::Status,
    Property::Toward,
    Property::Who,
];

/// The edits that turn the GM's earlier campaign into everyone else's.
#[derive(Default)]
pub struct LaterSecrets {
    /// The notes that were public then, and are secret today.
    pub hidden_notes: BTreeSet<NotePath>,
    pub versions: Versions,
}

impl LaterSecrets {
    /// `moves` has today's path of each file that a tool has moved since.
    pub fn find(earlier: &Campaign, today: &Campaign, moves: &BTreeMap<NotePath, NotePath>) -> Self {
        let mut secrets = Self::default();
        let successors = Successors::new(earlier, today, moves);
        let all_secrets = OnceCell::new();
        let edited = earlier.edited_paths().filter_map(|path| earlier.row(path));
        for row in edited.filter(|row| !row.is(RowFlag::Secret) && !row.is(RowFlag::Unwritten)) {
            let Some(file) = earlier.file_of(row) else { continue };
            let successor = successors.of(row);
            let secret_namesakes =
                successors.namesakes(row).into_iter().filter(|row| row.is(RowFlag::Secret));
            let own_secrets = HiddenText::of(today, successor.into_iter().chain(secret_namesakes));
            if successor.is_some_and(|successor| is_hidden_whole(row, successor, &own_secrets)) {
                secrets.hidden_notes.insert(row.path.clone());
                secrets.versions.insert(row.path.clone(), Some(file.note.clone()));
                continue;
            }
            let comparison = Comparison::new(today, successor, own_secrets, &all_secrets);
            if let Some(note) = comparison.public_part(earlier, row, &file) {
                secrets.versions.insert(row.path.clone(), Some(note));
            }
        }
        secrets.add_newer_secret_notes(earlier, today);
        secrets
    }

    /// A reference to a secret note is itself hidden, so the note must be there even if it is newer.
    fn add_newer_secret_notes(&mut self, earlier: &Campaign, today: &Campaign) {
        for row in today.rows_flagged(RowFlag::Secret).filter(|row| earlier.row(&row.path).is_none()) {
            if let Some(file) = today.file_of(row) {
                self.versions.insert(row.path.clone(), Some(file.note.clone()));
            }
        }
    }
}

/// True if the note is secret today, or its earlier name is.
fn is_hidden_whole(row: &Row, successor: &Row, own_secrets: &HiddenText) -> bool {
    let name = name_key(row.name());
    let has_lost_its_name = successor.names().all(|(_, other)| other != name);
    successor.is(RowFlag::Secret) || (has_lost_its_name && own_secrets.has(&phrase(row.name())))
}

/// Judges the parts of one earlier note.
struct Comparison<'a> {
    today: &'a Campaign,
    /// Today's version of the note, unless it has been deleted.
    successor: Option<(&'a Row, Arc<File>)>,
    public_body: String,
    public_phrases: OnceCell<FxHashSet<String>>,
    own_secrets: HiddenText,
    all_secrets: &'a OnceCell<AllSecrets>,
}

impl<'a> Comparison<'a> {
    fn new(
        today: &'a Campaign,
        successor: Option<&'a Row>,
        own_secrets: HiddenText,
        all_secrets: &'a OnceCell<AllSecrets>,
    ) -> Self {
        let successor = successor.and_then(|row| Some((row, today.file_of(row)?)));
        let public_body = match &successor {
            Some((row, file)) => today.identity_of(row, file).public_body(&file.note),
            None => String::new(),
        };
        Self { today, successor, public_body, public_phrases: OnceCell::new(), own_secrets, all_secrets }
    }

    /// The earlier note without what was secret then or is secret today. Returns `None` if nothing more has
    /// become secret since.
    fn public_part(&self, earlier: &Campaign, row: &Row, file: &File) -> Option<Note> {
        // Cutting starts from the public text, so that it cannot break the markup around a secret.
        let body = earlier.identity_of(row, file).public_body(&file.note);
        let fields = earlier.redact_fields(&row.path, file.note.fields());
        let (hidden_spans, public_fields) = (self.hidden_spans(&body), self.public_fields(&fields));
        if hidden_spans.is_empty() && public_fields == fields {
            return None;
        }
        let frontmatter =
            if public_fields.is_empty() { String::new() } else { yaml_writer::frontmatter(&public_fields) };
        Some(Note::parse(frontmatter + &secret::remove_spans(&body, hidden_spans)))
    }

    fn public_fields(&self, earlier: &Fields) -> Fields {
        let none = Fields::new();
        let (for_gm, public) = match &self.successor {
            Some((row, file)) => {
                (file.note.fields(), self.today.redact_fields(&row.path, file.note.fields()))
            }
            None => (&none, Fields::new()),
        };
        let is_secret = |key: &str, text: &str| self.is_secret_value(key, text);
        hidden_properties::without_hidden(earlier, Today { for_gm, public: &public }, &is_secret)
    }

    /// The parts of an earlier public `body` that are secret today, in order.
    fn hidden_spans(&self, body: &str) -> Vec<Range<usize>> {
        let public_lines: FxHashSet<&str> = self.public_body.lines().map(str::trim).collect();
        let (mut hidden, mut no_longer_public) = (Vec::new(), Vec::new());
        for (start, line) in lines(body).filter(|(_, line)| !public_lines.contains(line.trim())) {
            let block_id = split_block_id(line).1;
            if block_id.is_some_and(|id| self.own_secrets.has_block(id) || self.all_secrets().has_block(id)) {
                hidden.push(start..start + line.len());
                continue;
            }
            for span in sentence_spans(line) {
                let phrase = phrase(&line[span.clone()]);
                if phrase != " " && !self.is_public(&phrase) {
                    let spans = if self.is_secret(&phrase) { &mut hidden } else { &mut no_longer_public };
                    spans.push(start + span.start..start + span.end);
                }
            }
        }
        if hidden.is_empty() && no_longer_public.is_empty() {
            return hidden;
        }
        // Skip the title: its section is the whole note, and a rename changes it.
        for heading in Outline::read(body).headings.iter().filter(|heading| heading.level > 1) {
            if self.is_title_of_secret_note(&heading.title) {
                hidden.push(heading.span.start..heading.end);
            } else {
                hidden.extend(rest_of_hidden_section(heading, &hidden, &no_longer_public));
            }
        }
        hidden.sort_by_key(|span| span.start);
        hidden
    }

    fn is_public(&self, phrase: &str) -> bool {
        self.public_phrases.get_or_init(|| phrases_of(&self.public_body).collect()).contains(phrase)
    }

    fn is_secret(&self, phrase: &str) -> bool {
        self.own_secrets.is_given_away_by(phrase) || self.all_secrets().has_copy_of(phrase)
    }

    fn is_secret_value(&self, key: &str, text: &str) -> bool {
        if CHANGED_IN_PLAY.iter().any(|&property| same_key(property, key)) {
            return self.own_secrets.has_exactly(&phrase(text));
        }
        phrases_of(text).any(|phrase| self.is_secret(&phrase))
    }

    /// True for a heading that is gone, and was the name of a note that is secret today. A thread's block
    /// in `open-threads.md` has such a heading.
    fn is_title_of_secret_note(&self, title: &str) -> bool {
        let links = link::find(title);
        let mut names: Vec<&str> = links.iter().map(|link| last_part(&link.target)).collect();
        let plain = link::strip_links_cow(title);
        names.extend([&*plain, plain.split(['(', '—']).next().unwrap_or_default()]);
        let is_secret_name = |name: &&str| {
            let notes = self.today.named(&name_key(name));
            !notes.is_empty() && notes.iter().all(|(_, row)| row.is(RowFlag::Secret))
        };
        names.iter().any(is_secret_name) && !self.is_public(&phrase(title))
    }

    fn all_secrets(&self) -> &AllSecrets {
        self.all_secrets.get_or_init(|| AllSecrets::of(self.today))
    }
}

/// A section whose heading is gone, and some of which is secret today, was hidden whole. Returns its
/// sentences that are `no_longer_public`, but were not recognised in a secret.
fn rest_of_hidden_section(
    heading: &Heading,
    hidden: &[Range<usize>],
    no_longer_public: &[Range<usize>],
) -> Vec<Range<usize>> {
    let has_any =
        |spans: &[Range<usize>], within: &Range<usize>| spans.iter().any(|span| within.contains(&span.start));
    let section = heading.span.start..heading.end;
    let is_heading_gone = has_any(hidden, &heading.span) || has_any(no_longer_public, &heading.span);
    if !is_heading_gone || !has_any(hidden, &section) {
        return Vec::new();
    }
    no_longer_public.iter().filter(|span| section.contains(&span.start)).cloned().collect()
}

//! Additions to a note's body. They land outside its secrets, and cannot restructure it.

use std::ops::Range;

use super::Transaction;
use crate::engine::record::Record;
use crate::error::{Code, Error, Result};
use crate::markdown::outline::{Heading, covers, hashed};
use crate::markdown::secret::{self, LinePrefix};
use crate::markdown::{Note, line_start, plain, spliced};
use crate::model::chronicle::{self, CHRONICLE};
use crate::storage::change::{Op, TextEdit};

impl Transaction {
    /// Replaces a range of a file's bytes.
    pub fn edit_text(
        &mut self,
        path: &str,
        range: Range<usize>,
        with: &str,
        section: Option<&str>,
    ) -> Result<()> {
        let file = self.open(path)?;
        if file.note.text()[range.clone()] == *with {
            return Ok(());
        }
        let (text, edit) = TextEdit::make(file.note.text(), range, with, section);
        let shown =
            |transaction: &Self| transaction.campaign.narrator().record(path).map(|note| note.body.clone());
        let before = shown(self);
        self.record_change(path, Some(text), Op::Text(edit), |transaction| shown(transaction) == before)
    }

    /// The secret parts of a note's body.
    pub fn secret_spans(&self, note: &Note) -> Vec<Range<usize>> {
        secret::spans(note.body(), note.outline(), &self.campaign.settings().secrets)
            .into_iter()
            .map(|secret| secret.span)
            .collect()
    }

    /// The first heading with this title that is public, or that is secret by this very title.
    pub fn find_heading(&self, note: &Note, title: &str) -> Option<Heading> {
        let hidden = self.secret_spans(note);
        let open = self.campaign.settings().secrets.is_secret_heading(title);
        let mut headings = note.outline().headings.iter();
        headings
            .find(|heading| heading.is_titled(title) && (open || !covers(&hidden, heading.span.start)))
            .cloned()
    }

    /// Adds lines at the end of a section, which is made if it is missing.
    pub fn append(&mut self, path: &str, section: &str, text: &str) -> Result<()> {
        let title = plain::disarmed(&plain::one_line(section.trim_start_matches(['#', ' '])));
        let mut file = self.open(path)?;
        if self.find_heading(&file.note, &title).is_none() {
            // The Chronicle stays last.
            let end = self
                .find_heading(&file.note, CHRONICLE)
                .map_or(file.note.body().len(), |heading| heading.span.start);
            self.as_bookkeeping(|transaction| {
                transaction.insert(path, 0..end, &format!("## {title}"), Some(&title))
            })?;
            file = self.open(path)?;
        }
        let heading = self.find_heading(&file.note, &title).ok_or_else(|| no_place(path))?;
        self.insert(path, heading.span.start..heading.own_end, text, Some(&title))
    }

    /// Adds lines after the last that stands in `within`, a range of the body; or, where that would
    /// put them inside a secret or lay one bare, before the secrets that end it.
    pub fn insert(
        &mut self,
        path: &str,
        within: Range<usize>,
        text: &str,
        section: Option<&str>,
    ) -> Result<()> {
        let file = self.open(path)?;
        let (note, body) = (&file.note, file.note.body());
        let hidden = self.secret_spans(note);
        let wants_secret =
            section.is_some_and(|title| self.campaign.settings().secrets.is_secret_heading(title));
        let earlier = hidden
            .iter()
            .rev()
            .filter(|span| within.contains(&span.start))
            .map(|span| line_start(body, span.start));
        for end in [within.end].into_iter().chain(earlier).take(8) {
            let at = note.body_start() + end;
            let (at, lines) = placed(note, at, text);
            let edited = Note::parse(spliced(note.text(), at..at, &lines));
            let now_hidden = self.secret_spans(&edited);
            let shifted = |offset: usize| {
                let offset = note.body_start() + offset;
                (offset + if offset >= at { lines.len() } else { 0 }).saturating_sub(edited.body_start())
            };
            let first_word =
                (at + lines.len() - lines.trim_start().len()).saturating_sub(edited.body_start());
            let swallowed = now_hidden
                .iter()
                .any(|span| span.start < line_start(edited.body(), first_word) && span.contains(&first_word));
            let words = crate::markdown::lines(body).filter(|(_, line)| !line.trim().is_empty());
            let mut ends = words.flat_map(|(start, line)| [start, start + line.trim_end().len() - 1]);
            let undisturbed =
                ends.all(|offset| covers(&hidden, offset) == covers(&now_hidden, shifted(offset)));
            if undisturbed && (wants_secret || !swallowed) && edited.fields() == note.fields() {
                return self.edit_text(path, at..at, &lines, section);
            }
        }
        Err(no_place(path))
    }

    /// A bullet that carries this event's block id, inside `%% %%` if it is secret.
    pub fn line_with_block_id(&self, path: &str, words: &str) -> String {
        let tagged = |change: &&crate::storage::change::Change| matches!(&change.op, Op::Text(edit) if edit.block_id().is_some());
        let id = match self.changes.iter().filter(|change| change.note == path).filter(tagged).count() {
            0 => self.metadata.event.short(),
            earlier => format!("{}-{}", self.metadata.event.short(), earlier + 1),
        };
        match (self.is_secret() || self.flags.unseen) && !self.is_secret_file(path) {
            true => format!("- %% {words} %% ^{id}"),
            false => format!("- {words} ^{id}"),
        }
    }

    /// Adds a Chronicle line for today, with the call's reason.
    pub fn chronicle(&mut self, note: &Record, what: &str) -> Result<()> {
        self.chronicle_on(note, self.view().now().day, what, self.reason().as_deref())
    }

    pub fn chronicle_on(&mut self, note: &Record, day: i64, what: &str, reason: Option<&str>) -> Result<()> {
        self.open(&note.path)?;
        let line = self.line_with_block_id(&note.path, &chronicle::entry(day, what, reason));
        self.as_bookkeeping(|transaction| transaction.append(&note.path, CHRONICLE, &line))
    }

    /// A caller's markdown, made unable to close its section or swallow what follows it.
    pub fn sanitize_markdown(&self, text: &str, deepest_banned: usize) -> String {
        let text = plain::printable(text.trim_matches(['\r', '\n']).trim_end()).into_owned();
        let probe = Note::parse(format!("\n.\n\n{text}\n\n## End\n"));
        let closes_all = probe
            .outline()
            .headings
            .last()
            .is_some_and(|last| last.title == "End" && last.span.end == probe.body().len());
        let fences = text
            .lines()
            .filter(|line| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~"))
            .count();
        let text = if closes_all && fences % 2 == 0 { text } else { plain::disarmed(&text) };
        let escaped = |line: &str| {
            let is_rule = line.trim().len() >= 2 && line.trim().chars().all(|c| c == '-' || c == '=');
            let is_marker = line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>");
            let outranks = hashed(line).is_some_and(|(level, _)| level <= deepest_banned);
            if is_rule || is_marker || outranks {
                format!("\\{}", line.trim_start())
            } else {
                line.to_owned()
            }
        };
        text.lines().map(escaped).collect::<Vec<_>>().join("\n")
    }
}

/// Where new lines go to follow the text before `end`, and those lines with the gaps that they need.
/// They start with a line end and lack their last, so a file with no final newline still has none.
fn placed(note: &Note, end: usize, text: &str) -> (usize, String) {
    let (all, newline) = (note.text(), note.newline());
    let text = text.replace('\n', newline);
    let last_word = all[..end].trim_end().len();
    if last_word <= crate::markdown::bom_len(all) {
        let at = crate::markdown::bom_len(all);
        return (at, format!("{text}{newline}{}", if all[at..].trim().is_empty() { "" } else { newline }));
    }
    let at = all[last_word..end].find(['\r', '\n']).map_or(end, |line_end| last_word + line_end);
    let previous = &all[line_start(all, last_word)..at];
    let in_list = LinePrefix::of(previous).bullet || previous.starts_with([' ', '\t']);
    let follows_directly =
        hashed(&text).is_none() && (hashed(previous).is_some() || (in_list && LinePrefix::of(&text).bullet));
    (at, format!("{newline}{}{text}", if follows_directly { "" } else { newline }))
}

pub fn no_place(path: &str) -> Error {
    Error::new(Code::BrokenNote, "the text cannot be added there without changing what is secret")
        .in_file(path)
        .with_hint("add it by hand, or under another heading")
}

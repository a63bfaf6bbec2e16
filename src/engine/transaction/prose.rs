//! Additions to a note's body. They land outside its secrets, and cannot change its structure.

use std::ops::Range;

use super::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::outline::{Heading, any_span_contains, parse_heading_line};
use crate::markdown::secret::{self, LinePrefix};
use crate::markdown::{Note, bom_len, closing, line_start, lines, literal, plain};
use crate::markdown::{link, words};
use crate::model::wording::OwnSection;
use crate::search::Row;
use crate::storage::change::{Op, TextEdit};

/// How many places [`Transaction::insert`] tries.
const MAX_PLACES: usize = 8;

const MANY_LINKS: usize = 8;
/// How much text before a change is enough to find its place again.
pub(super) const CONTEXT_BYTES: usize = 64;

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
        let edited = file.note.with_replaced(range.clone(), with);
        self.record_text_change(path, edited, TextEdit::make(file.note.text(), range, with, section).1)
    }

    /// Replaces several links in a file, given in order with their byte ranges. Each is recorded as a
    /// change of its own. If they are many, the note is parsed only once.
    pub fn replace_links(&mut self, path: &str, mut edits: Vec<(Range<usize>, String)>) -> Result<()> {
        let Some(file) = self.file(path)? else { return Ok(()) };
        edits.retain(|(range, link)| file.note.text()[range.clone()] != *link);
        if edits.len() < MANY_LINKS {
            return edits
                .into_iter()
                .rev()
                .try_for_each(|(range, link)| self.edit_text(path, range, &link, None));
        }
        let file = self.open(path)?;
        let (secrets, is_secret_file) = (self.secret_spans(&file.note), self.is_secret_file(path));
        let old = file.note.text();
        let (mut text, mut copied) = (String::with_capacity(old.len()), 0);
        for (range, link) in &edits {
            text.extend([&old[copied..range.start], link]);
            copied = range.end;
        }
        self.put_checked(path, Some(Note::parse(text + &old[copied..])))?;
        // Last first, so that each change's offset is one in the old text.
        for (range, link) in edits.into_iter().rev() {
            let context = old.floor_char_boundary(range.start.saturating_sub(CONTEXT_BYTES));
            let in_context = range.start - context..range.end - context;
            let (_, mut edit) = TextEdit::make(&old[context..range.end], in_context, &link, None);
            edit.at = range.start;
            let secret = is_secret_file
                || any_span_contains(&secrets, range.start - file.note.body_start())
                || self.is_secret();
            self.move_append_points(path, 0, &Op::Text(edit.clone()));
            self.push_change(path, secret, Op::Text(edit));
        }
        Ok(())
    }

    fn record_text_change(&mut self, path: &str, edited: Note, edit: TextEdit) -> Result<()> {
        // Comparing what the narrator sees means resolving every link, which is slow in a long note.
        let has_no_secrets = |note: &Note| self.secret_spans(note).is_empty();
        let words = |text: &str| words::words(&link::strip_links(text));
        let is_surely_visible = words(&edit.before) != words(&edit.after)
            && !OwnSection::Chronicle.occurs_in(&edit.after)
            && !OwnSection::Chronicle.occurs_in(&edit.before)
            && has_no_secrets(&edited)
            && self
                .file(path)?
                .is_some_and(|file| has_no_secrets(&file.note) && edit.at >= file.note.body_start());
        if is_surely_visible && self.campaign().row(path).is_some_and(Row::is_story) {
            return self.record_note_change(path, Some(edited), Op::Text(edit), |_| false);
        }
        let before = self.narrator_view().record(path);
        self.record_note_change(path, Some(edited), Op::Text(edit), |transaction| {
            let after = transaction.narrator_view().record(path);
            before.as_ref().map(|note| &note.body) == after.as_ref().map(|note| &note.body)
        })
    }

    /// The secret parts of a note's body.
    pub fn secret_spans(&self, note: &Note) -> Vec<Range<usize>> {
        let secrets = secret::spans(note.body(), note.outline(), &self.settings().secrets);
        secrets.into_iter().map(|secret| secret.span).collect()
    }

    /// True if some of a caller's markdown would be secret in any note.
    pub fn holds_secret_text(&self, text: &str) -> bool {
        // The newline keeps the start of the text from being read as frontmatter.
        !self.secret_spans(&Note::parse(format!("\n{text}"))).is_empty()
    }

    /// The first heading with this title. One inside a secret does not count, unless the title itself is
    /// a secret one such as "GM Notes".
    pub fn find_heading(&self, note: &Note, title: &str) -> Option<Heading> {
        let mut titled = note.outline().headings.iter().filter(|heading| heading.is_titled(title)).peekable();
        titled.peek()?;
        if self.settings().secrets.is_secret_heading(title) {
            return titled.next().cloned();
        }
        let secrets = self.secret_spans(note);
        titled.find(|heading| !any_span_contains(&secrets, heading.span.start)).cloned()
    }

    /// Adds lines at the end of a section, which is made if it is missing.
    pub fn append(&mut self, path: &str, section: &str, text: &str) -> Result<()> {
        let title = literal::inline(section.trim_start_matches(['#', ' ']));
        let file = self.open(path)?;
        let mut heading = self.find_heading(&file.note, &title);
        if heading.is_none() {
            // The Chronicle stays last.
            let chronicle = self.find_own_heading(&file.note, OwnSection::Chronicle);
            let end = chronicle.map_or(file.note.body().len(), |heading| heading.span.start);
            self.as_bookkeeping(|transaction| {
                transaction.insert(path, 0..end, &format!("## {title}"), Some(&title))
            })?;
            let file = self.open(path)?;
            heading = self.find_heading(&file.note, &title);
        }
        let heading = heading.ok_or_else(|| no_place(path))?;
        self.insert(path, heading.span.start..heading.content_end, text, Some(&title))
    }

    /// Adds lines at the end of `within`, a range of the body, but above a closing rule and the like. If that
    /// would put them inside a secret, or uncover one, they go before the secrets at the end of the range.
    pub fn insert(
        &mut self,
        path: &str,
        within: Range<usize>,
        text: &str,
        section: Option<&str>,
    ) -> Result<()> {
        let file = self.open(path)?;
        let note = &file.note;
        let secrets = self.secret_spans(note);
        let is_meant_to_be_secret =
            section.is_some_and(|title| self.settings().secrets.is_secret_heading(title));
        let end = closing::end_of_text(note.body(), note.outline(), within.clone());
        let secrets_within = secrets.iter().rev().filter(|span| (within.start..end).contains(&span.start));
        let places = [end].into_iter().chain(secrets_within.map(|span| line_start(note.body(), span.start)));
        for place in places.take(MAX_PLACES).chain((end < within.end).then_some(within.end)) {
            let (at, addition) = with_line_breaks(note, note.body_start() + place, text);
            let edited = note.with_replaced(at..at, &addition);
            let new_secrets = self.secret_spans(&edited);
            let first_word =
                (at + addition.len() - addition.trim_start().len()).saturating_sub(edited.body_start());
            let first_line = line_start(edited.body(), first_word);
            let is_swallowed =
                new_secrets.iter().any(|span| span.start < first_line && span.contains(&first_word));
            if (is_meant_to_be_secret || !is_swallowed)
                && keeps_secrets((note, &secrets), (&edited, &new_secrets), at)
            {
                return self.record_text_change(
                    path,
                    edited,
                    TextEdit::make(note.text(), at..at, &addition, section).1,
                );
            }
        }
        Err(no_place(path))
    }

    /// A bullet that ends in this event's block id. If the call is secret, the text is inside `%% %%`.
    pub fn line_with_block_id(&self, path: &str, text: &str) -> String {
        let id = match self.state.block_id_counts.get(path) {
            None => self.metadata.event.short(),
            Some(earlier) => format!("{}-{}", self.metadata.event.short(), earlier + 1),
        };
        let text = self.without_secrets("- ", text.to_owned());
        if (self.is_secret() || self.has_gm_access()) && !self.is_secret_file(path) {
            return format!("- %% {text} %% ^{id}");
        }
        format!("- {text} ^{id}")
    }

    /// `text`, which is to follow `prefix` on its line, with no marker left that would make it secret.
    pub fn without_secrets(&self, prefix: &str, text: String) -> String {
        literal::without_secrets(prefix, text, &self.settings().secrets)
    }

    /// A caller's words on any number of lines, escaped so that none of it is read as markup.
    pub fn literal_text(&self, text: &str) -> String {
        literal::paragraphs(text, &self.settings().secrets)
    }

    /// A caller's markdown, escaped so that it cannot end its section or swallow what follows it.
    /// Headings of `section_level` or higher are escaped.
    pub fn sanitize_markdown(&self, text: &str, section_level: usize) -> String {
        let text = plain::printable(text.trim_matches(['\r', '\n']).trim_end()).into_owned();
        let text =
            if closes_what_it_opens(&text) { text } else { literal::without_comments_and_fences(&text) };
        let escaped = |line: &str| {
            let ends_section = parse_heading_line(line).is_some_and(|(level, _)| level <= section_level);
            if literal::is_rule_or_conflict_marker(line) || ends_section {
                format!("\\{}", line.trim_start())
            } else {
                line.to_owned()
            }
        };
        text.lines().map(escaped).collect::<Vec<_>>().join("\n")
    }
}

/// True if `text` leaves no comment or code fence open.
fn closes_what_it_opens(text: &str) -> bool {
    let probe = Note::parse(format!("\n.\n\n{text}\n\n## End\n"));
    let last_heading = probe.outline().headings.last();
    let is_fence = |line: &&str| line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
    last_heading.is_some_and(|last| last.title == "End" && last.span.end == probe.body().len())
        && text.lines().filter(is_fence).count() % 2 == 0
}

/// A note, and the secret parts of its body.
type WithSecrets<'a> = (&'a Note, &'a [Range<usize>]);

/// True if inserting text at byte `at` of the file left the properties alone, and left each line exactly
/// as secret as it was.
pub(super) fn keeps_secrets(
    (old, old_secrets): WithSecrets<'_>,
    (new, new_secrets): WithSecrets<'_>,
    at: usize,
) -> bool {
    if old.fields() != new.fields() {
        return false;
    }
    if old_secrets.is_empty() && new_secrets.is_empty() {
        return true;
    }
    let inserted = new.text().len() - old.text().len();
    let moved = |offset: usize| {
        let in_file = old.body_start() + offset;
        (in_file + if in_file >= at { inserted } else { 0 }).saturating_sub(new.body_start())
    };
    lines(old.body())
        .filter(|(_, line)| !line.trim().is_empty())
        .flat_map(|(start, line)| [start, start + line.trim_end().len() - 1])
        .all(|offset| any_span_contains(old_secrets, offset) == any_span_contains(new_secrets, moved(offset)))
}

/// Returns the offset at which `text` follows the last line before `end`, and `text` with the line breaks
/// that it needs. The result starts with a line break and does not end in one, so a file without a final
/// newline stays that way.
fn with_line_breaks(note: &Note, end: usize, text: &str) -> (usize, String) {
    let (file, newline) = (note.text(), note.newline());
    let text = text.replace('\n', newline);
    let last_word_end = file[..end].trim_end().len();
    if last_word_end <= bom_len(file) {
        let at = bom_len(file);
        return (at, text + &newline.repeat(if file[at..].trim().is_empty() { 1 } else { 2 }));
    }
    let at = file[last_word_end..end].find(['\r', '\n']).map_or(end, |line_end| last_word_end + line_end);
    let previous_line = &file[line_start(file, last_word_end)..at];
    // A rule right under a paragraph would make a heading of it.
    let is_above_rule = file[at..].lines().nth(1).is_some_and(|line| line.starts_with("---"));
    let last_line = &text[line_start(&text, text.len())..];
    let gap_below = if is_above_rule && !LinePrefix::of(last_line).bullet { newline } else { "" };
    (at, newline.repeat(if needs_blank_line(previous_line, &text) { 2 } else { 1 }) + &text + gap_below)
}

/// A heading always has a blank line above it. Other text needs none directly under a heading, and a bullet
/// needs none under a list.
pub(super) fn needs_blank_line(previous_line: &str, text: &str) -> bool {
    let is_in_list = LinePrefix::of(previous_line).bullet || previous_line.starts_with([' ', '\t']);
    let follows_directly =
        parse_heading_line(previous_line).is_some() || (is_in_list && LinePrefix::of(text).bullet);
    parse_heading_line(text).is_some() || !follows_directly
}

pub fn no_place(path: &str) -> Error {
    Error::new(Code::BrokenNote, "the text cannot be added there without changing what is secret")
        .in_file(path)
        .with_hint("add it by hand, or under another heading")
}

//! Adds many lines to one section without parsing the note again for each.
//!
//! The first line goes in the careful way, which finds a place outside the note's secrets. That place
//! is remembered as an append point. Each later line is recorded as a change at once, but its text
//! waits in a buffer. The buffer is written into the note, and the result checked, only when the batch
//! ends or something needs the note's text. So 1,000 ticks of a clock take 1,000 times as long as one.

use rpds::RedBlackTreeMapSync;

use super::Transaction;
use super::prose::{CONTEXT_BYTES, keeps_secrets, needs_blank_line, no_place};
use crate::error::Result;
use crate::markdown::outline::Outline;
use crate::markdown::secret::{self, SecretMarkup};
use crate::markdown::{Note, line_start};
use crate::model::NotePath;
use crate::storage::change::{Op, TextEdit};

pub(super) type AppendPoints = RedBlackTreeMapSync<NotePath, Vec<AppendPoint>>;

/// The end of a section that this transaction has added to.
#[derive(Clone)]
pub(super) struct AppendPoint {
    /// Distinguishes the section from the note's other sections, such as `Chronicle`.
    key: String,
    /// Counted from the start of the body, so that editing a property does not move it.
    offset: usize,
    buffer: String,
}

/// Where a line goes.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    pub path: &'a str,
    /// Distinguishes the section from the note's other sections.
    pub key: &'a str,
    /// The section's title, which the change records so that undo can find the line.
    pub section: Option<&'a str>,
}

impl Transaction {
    /// Adds one bullet or `###` heading to a section. If the section has no append point, `insert` must
    /// add the line with [`Self::insert`], as its last edit.
    pub fn append_line(
        &mut self,
        to: Destination<'_>,
        line: &str,
        insert: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        // A line that opens a secret block could swallow the next, so only comments are allowed.
        let secrets = secret::spans(line, &Outline::read(line), &self.settings().secrets);
        let is_self_contained =
            !line.contains('\n') && secrets.iter().all(|secret| secret.rule == SecretMarkup::Comment);
        if !self.flags.buffers_appends || !is_self_contained {
            return insert(self);
        }
        let is_hidden =
            secret::remove_spans(line, secrets.into_iter().map(|secret| secret.span)).trim().is_empty();
        if !self.buffer_line(to, line, is_hidden)? {
            insert(self)?;
            self.add_append_point(to)?;
        }
        Ok(())
    }

    fn append_points(&self, path: &str) -> &[AppendPoint] {
        self.state.append_points.get(path).map_or(&[], Vec::as_slice)
    }

    /// Returns false if the section has no append point.
    fn buffer_line(&mut self, to: Destination<'_>, line: &str, is_hidden: bool) -> Result<bool> {
        let mut points = self.append_points(to.path).to_vec();
        let Some(index) = points.iter().position(|point| point.key == to.key) else { return Ok(false) };
        let Some(file) = self.file(to.path)? else { return Ok(false) };
        let (note, point) = (&file.note, &points[index]);
        let end = note.body_start() + point.offset;
        let buffered_before: usize =
            points.iter().filter(|other| other.offset <= point.offset).map(|other| other.buffer.len()).sum();
        let preceding = preceding_text(&note.text()[..end], &point.buffer);
        let previous_line = &preceding[line_start(&preceding, preceding.len())..];
        let gap = note.newline().repeat(if needs_blank_line(previous_line, line) { 2 } else { 1 });
        let addition = gap + line;
        let (_, mut edit) =
            TextEdit::make(&preceding, preceding.len()..preceding.len(), &addition, to.section);
        edit.at = end + buffered_before;

        points[index].buffer += &addition;
        self.state.append_points.insert_mut(to.path.into(), points);
        self.push_change(to.path, is_hidden || self.is_secret_file(to.path), Op::Text(edit));
        Ok(true)
    }

    /// Remembers the end of the text that the last change inserted.
    fn add_append_point(&mut self, to: Destination<'_>) -> Result<()> {
        let Some(file) = self.file(to.path)? else { return Ok(()) };
        let last_edit = self.changes.last().filter(|change| change.note == to.path).map(|change| &change.op);
        let Some(Op::Text(edit)) = last_edit else { return Ok(()) };
        let Some(offset) = (edit.at + edit.after.len()).checked_sub(file.note.body_start()) else {
            return Ok(());
        };
        if edit.after.ends_with('\n') {
            return Ok(());
        }
        let mut points = self.append_points(to.path).to_vec();
        points.retain(|point| point.key != to.key);
        points.push(AppendPoint { key: to.key.to_owned(), offset, buffer: String::new() });
        self.state.append_points.insert_mut(to.path.into(), points);
        Ok(())
    }

    /// Adjusts a file's append points after a change to the file. Their buffers are empty, unless the change
    /// is to a property.
    pub(super) fn move_append_points(&mut self, path: &str, body_start: usize, op: &Op) {
        let mut points = self.append_points(path).to_vec();
        match op {
            _ if points.is_empty() => return,
            Op::Field(edit) if !edit.changes_body() => return,
            Op::Text(edit) if edit.before.is_empty() && edit.at >= body_start => {
                let inserted_at = edit.at - body_start;
                points.retain(|point| point.offset != inserted_at);
                for point in points.iter_mut().filter(|point| point.offset > inserted_at) {
                    point.offset += edit.after.len();
                }
            }
            _ => points.clear(),
        }
        self.state.append_points.insert_mut(path.into(), points);
    }

    /// Writes every buffered line into its note, and forgets the append points.
    pub fn flush_appends(&mut self) -> Result<()> {
        for path in self.state.append_points.clone().keys() {
            self.flush_appends_to(path)?;
        }
        self.state.append_points = AppendPoints::default();
        Ok(())
    }

    pub(super) fn flush_appends_to(&mut self, path: &str) -> Result<()> {
        let mut points = self.append_points(path).to_vec();
        if points.iter().all(|point| point.buffer.is_empty()) {
            return Ok(());
        }
        points.sort_by_key(|point| point.offset);
        let mut written = 0;
        for point in &mut points {
            point.offset += written;
            let buffer = std::mem::take(&mut point.buffer);
            if !buffer.is_empty() {
                self.write_buffer(path, point.offset, &buffer)?;
            }
            point.offset += buffer.len();
            written += buffer.len();
        }
        self.state.append_points.insert_mut(path.into(), points);
        Ok(())
    }

    fn write_buffer(&mut self, path: &str, offset: usize, buffer: &str) -> Result<()> {
        let file = self.file(path)?.ok_or_else(|| no_place(path))?;
        let at = file.note.body_start() + offset;
        let edited: Note = file.note.with_replaced(at..at, buffer);
        let (old_secrets, new_secrets) = (self.secret_spans(&file.note), self.secret_spans(&edited));
        if !keeps_secrets((&file.note, &old_secrets), (&edited, &new_secrets), at) {
            return Err(no_place(path));
        }
        self.put_checked(path, Some(edited))
    }
}

/// The last line before an addition, and a little text before that. It is enough to choose the gap above the
/// addition, and to find its place again.
fn preceding_text(text: &str, buffer: &str) -> String {
    let tail = |text: &str| -> String {
        let start = line_start(text, text.len()).saturating_sub(CONTEXT_BYTES);
        text[text.floor_char_boundary(start)..].to_owned()
    };
    tail(&(tail(text) + &tail(buffer)))
}

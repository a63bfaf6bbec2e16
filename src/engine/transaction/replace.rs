//! Corrects words in a note's body. Text that the caller cannot see is never searched.

use std::ops::Range;

use super::Transaction;
use crate::engine::record::Record;
use crate::error::{Code, Error, Result};
use crate::markdown::outline::any_span_contains;
use crate::markdown::{Note, link};
use crate::model::wording::OwnSection;

impl Transaction {
    /// Each range of the note's body that holds exactly `text`, in `section` if one is given. The title and
    /// the Chronicle are left out: the title is changed by renaming, and the Chronicle is history.
    pub fn find_in_body(
        &mut self,
        note: &Record,
        text: &str,
        section: Option<&str>,
    ) -> Result<Vec<Range<usize>>> {
        // A thread that is only a block of the summary has no text of its own.
        if note.source_path != note.path || !note.body.contains(text.lines().next().unwrap_or_default()) {
            return Ok(Vec::new());
        }
        let file = self.open(&note.path)?;
        let (body, outline) = (file.note.body(), file.note.outline());
        let within = match section {
            None => 0..body.len(),
            Some(title) => {
                let hidden = outline.section(title).filter(|_| self.gm).cloned();
                let heading = self.find_heading(&file.note, title).or(hidden);
                heading.map_or(0..0, |heading| heading.span.start..heading.end)
            }
        };
        let mut skipped = self.hidden_from_caller(&note.path, &file.note);
        let title =
            outline.headings.first().filter(|heading| heading.level == 1 && heading.is_titled(&note.name));
        skipped.extend(title.map(|heading| heading.span.clone()));
        let chronicle = self.find_own_heading(&file.note, OwnSection::Chronicle);
        skipped.extend(chronicle.map(|heading| heading.span.start..heading.end));
        skipped.extend([0..within.start, within.end..body.len()]);
        skipped.sort_by_key(|span| (span.start, span.end));

        let text = with_line_ends_of(&file.note, text);
        let (mut found, mut start) = (Vec::new(), 0);
        for span in skipped {
            let open = body.get(start..span.start).unwrap_or_default();
            found.extend(open.match_indices(&text).map(|(at, _)| start + at..start + at + text.len()));
            start = start.max(span.end);
        }
        Ok(found)
    }

    /// The secret spans of a body, and the links whose targets the caller is not shown.
    fn hidden_from_caller(&self, path: &str, note: &Note) -> Vec<Range<usize>> {
        if self.gm {
            return Vec::new();
        }
        let is_redacted = |span: &Range<usize>| {
            let source = &note.body()[span.clone()];
            self.campaign().redact_prose(path, source) != source
        };
        let links = link::find(note.body()).into_iter().chain(link::definitions(note.body()));
        self.secret_spans(note).into_iter().chain(links.map(|link| link.span).filter(is_redacted)).collect()
    }

    /// Puts a caller's markdown in place of a range of the body. It refuses if that would add or remove a
    /// heading, or change what is secret.
    pub fn replace_in_body(&mut self, path: &str, range: Range<usize>, text: &str) -> Result<()> {
        let file = self.open(path)?;
        let old = &file.note;
        // Sanitizing trims, and the spaces around the words are part of the correction.
        let core = text.trim();
        let text = text.replacen(core, &self.sanitize_markdown(core, 0), 1);
        let text = with_line_ends_of(old, &text);
        let in_file = old.body_start() + range.start..old.body_start() + range.end;
        let new = old.with_replaced(in_file.clone(), &text);

        let secrets = self.secret_spans(old);
        let moved = |at: usize| if at >= range.end { at - range.len() + text.len() } else { at };
        let expected: Vec<_> = secrets.iter().map(|span| moved(span.start)..moved(span.end)).collect();
        let levels =
            |note: &Note| note.outline().headings.iter().map(|heading| heading.level).collect::<Vec<_>>();
        if levels(old) != levels(&new)
            || old.body_start() != new.body_start()
            || self.secret_spans(&new) != expected
        {
            let message = "the correction would change the note's headings, or what is secret";
            return Err(Error::new(Code::RuledOut, message)
                .in_file(path)
                .with_hint("correct only the words"));
        }
        if any_span_contains(&secrets, range.start) {
            self.mark_secret();
        }
        self.edit_text(path, in_file, &text, None)
    }
}

fn with_line_ends_of(note: &Note, text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', note.newline())
}

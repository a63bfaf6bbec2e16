//! Lines in the sections that commands keep, such as the Chronicle, under the title that the note has for each.

use super::Transaction;
use super::appends::Destination;
use crate::engine::record::Record;
use crate::error::Result;
use crate::markdown::Note;
use crate::markdown::outline::{Heading, any_span_contains};
use crate::model::chronicle;
use crate::model::wording::OwnSection;

impl Transaction {
    /// The first public heading that names the section, in any language.
    pub fn find_own_heading(&self, note: &Note, section: OwnSection) -> Option<Heading> {
        let mut titled = note.outline().headings.iter().filter(|heading| section.has_title(&heading.title));
        titled.find(|heading| !any_span_contains(&self.secret_spans(note), heading.span.start)).cloned()
    }

    /// The section's title as the note has it, or else in the vault's language.
    pub fn section_title(&self, path: &str, section: OwnSection) -> String {
        let usual = self.campaign().wording().title(section);
        let heading =
            self.file(path).ok().flatten().and_then(|file| self.find_own_heading(&file.note, section));
        heading.filter(|heading| !heading.is_titled(usual)).map_or(usual.to_owned(), |heading| heading.title)
    }

    /// Adds a bullet with this event's block id to a section of log lines, as bookkeeping.
    pub fn append_log_line(&mut self, path: &str, section: OwnSection, text: &str) -> Result<()> {
        let (line, title) = (self.line_with_block_id(path, text), self.section_title(path, section));
        let to = Destination { path, key: &title, section: Some(&title) };
        self.as_bookkeeping(|transaction| {
            transaction.append_line(to, &line, |transaction| transaction.append(path, &title, &line))
        })
    }

    /// Adds a Chronicle line for today, with the call's reason.
    pub fn chronicle(&mut self, note: &Record, what: &str) -> Result<()> {
        self.chronicle_on(note, self.now()?.day, what, self.reason().as_deref())
    }

    pub fn chronicle_on(&mut self, note: &Record, day: i64, what: &str, reason: Option<&str>) -> Result<()> {
        self.open_for_properties(&note.path)?;
        let date = self.campaign().wording().date(self.line_date(day)?);
        self.append_log_line(&note.path, OwnSection::Chronicle, &chronicle::entry(&date, what, reason))
    }
}

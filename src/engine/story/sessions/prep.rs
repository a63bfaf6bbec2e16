//! What the GM has written for themself: prep for the coming session, and notes on a played one.

use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::story::Sessions;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::readable::{self, Block, BlockKind};
use crate::model::session::{SessionLabel, SessionName};
use crate::model::{Kind, Property};
use crate::search::Row;

/// Bullets up to this long are jottings, which read better on one line than as a list.
const MAX_JOTTING_BYTES: usize = 100;

impl Sessions<'_> {
    /// The prep for the session that is running or comes next, and none for any other.
    pub fn coming_prep(&self) -> Vec<Arc<Record>> {
        let order = self.campaign.session_order();
        let mut rows = self.campaign.rows_of(Kind::ANY, |row| self.can_see(row) && self.is_prep(row));
        rows.sort_by_key(|row| &row.path);
        let matching = |test: &dyn Fn(&SessionLabel) -> bool| -> Vec<Arc<Record>> {
            let rows = rows.iter().filter(|row| row.session.as_deref().is_some_and(test));
            let notes = rows.filter_map(|row| self.record(&row.path));
            notes.filter(|note| !note.body.is_empty()).collect()
        };
        let coming = self.coming_numbers();
        for &number in &coming {
            let numbered = matching(&|label| order.intended_number(label) == Some(number));
            if !numbered.is_empty() {
                return numbered;
            }
        }
        let unnumbered =
            || rows.iter().filter_map(|row| row.session.as_deref()).filter(|label| label.number.is_none());
        let last_date = order.played.last().and_then(|session| session.date.clone());
        let later_dates = unnumbered()
            .filter_map(|label| order.date_of(label))
            .filter(|date| Some(date) > last_date.as_ref());
        if let Some(date) = later_dates.min() {
            return matching(&|label| label.number.is_none() && order.date_of(label).as_ref() == Some(&date));
        }
        // One note that is rewritten before each session needs no number.
        let is_alone = unnumbered().count() == 1;
        let mut notes =
            matching(&|label| label.number.is_none() && label.date.is_none() && (label.is_next || is_alone));
        notes.retain(|note| !is_only_about_sessions_before(note, coming[0]));
        notes
    }

    /// The current session if it is not over, and then the next.
    fn coming_numbers(&self) -> Vec<i64> {
        let current = self.now().session;
        let is_over = self.campaign.session_order().session(current).is_some() && !self.is_running(current);
        if is_over { vec![current + 1] } else { vec![current, current + 1] }
    }

    /// True between `start-session` and `end-session`.
    pub(super) fn is_running(&self, number: i64) -> bool {
        let is_open = |note: Arc<Record>| {
            note.value(Property::StartDay).is_some() && note.value(Property::EndDay).is_none()
        };
        number == self.now().session && self.note(number).is_some_and(is_open)
    }

    /// The secret lines of a session's notes. It is empty for anyone but the GM.
    pub fn gm_notes(&self, number: i64) -> Vec<String> {
        if !self.is_gm() {
            return Vec::new();
        }
        let public = self.campaign.session_order().session(number).map(|session| session.notes.clone());
        let secret = self.secret_notes().remove(&number);
        let rows = public.into_iter().chain(secret).flatten().filter_map(|path| self.row(&path));
        rows.flat_map(|row| self.secret_lines(row)).collect()
    }

    fn secret_lines(&self, row: &Row) -> Vec<String> {
        let Some(file) = self.campaign.file_of(row) else { return Vec::new() };
        let (body, rules) = (file.note.body(), &self.settings().secrets);
        let mut parts: Vec<&str> =
            self.campaign.secret_spans(row, &file).into_iter().map(|span| &body[span]).collect();
        if self.campaign.identity_of(row, &file).hidden_by.is_some() {
            parts = vec![body];
        }
        let is_bare_title = |text: &str| text.split(' ').count() <= 2 && rules.is_secret_heading(text);
        let mut parts: Vec<Vec<Block>> = parts.into_iter().map(readable::blocks).collect();
        // A lone bullet out of a public list says less than a whole secret passage, so it goes last.
        parts.sort_by_key(|blocks| matches!(&blocks[..], [Block { kind: BlockKind::Bullet { .. }, .. }]));
        let properties = file.note.fields().iter().filter(|(key, _)| rules.is_secret_property(key));
        let values = properties
            .flat_map(|(_, value)| fields::list(value))
            .map(|value| readable::line(&fields::display(value)));
        let lines = parts.iter().flat_map(|blocks| lines_by_heading(blocks, is_bare_title));
        values.filter(|value| !value.is_empty()).chain(lines).collect()
    }
}

/// Joins the short bullets under one heading into one line. The heading goes in front, unless it only says
/// that they are secret.
fn lines_by_heading(blocks: &[Block], is_bare_title: impl Fn(&str) -> bool) -> Vec<String> {
    let contents: Vec<&Block> =
        blocks.iter().filter(|block| !block.is_heading() && !is_bare_title(&block.text)).collect();
    let is_jotting = |block: &Block| {
        matches!(block.kind, BlockKind::Bullet { .. }) && block.text.len() <= MAX_JOTTING_BYTES
    };
    let line = |group: &[&Block]| {
        let text = readable::join(group.iter().map(|block| block.text.as_str()));
        match group[0].parent.map(|heading| &blocks[heading].text) {
            Some(heading) if is_jotting(group[0]) && !is_bare_title(heading) => format!("{heading}: {text}"),
            _ => text,
        }
    };
    contents.chunk_by(|a, b| a.parent == b.parent && is_jotting(a) && is_jotting(b)).map(line).collect()
}

/// True if the note's headings name sessions, and all of those come before `number`.
fn is_only_about_sessions_before(note: &Record, number: i64) -> bool {
    let named =
        note.outline().headings.iter().filter_map(|heading| SessionName::parse(&heading.title).stated_number);
    named.max().is_some_and(|latest| i64::from(latest) < number)
}

//! The questions and tasks that the sessions have left open.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::engine::story::Sessions;
use crate::markdown::words::{name_key, words};
use crate::model::session::text::SessionText;
use crate::model::session::words::LOOSE_END_NOTES;
use crate::model::{Kind, NotePath};
use crate::search::Row;
use crate::search::row::RowFlag;

/// Of the session notes that list or tick anything, only this many of the latest are opened.
const MAX_NOTES: usize = 40;
/// Two wordings mean the same loose end if they share this much of their words.
const MIN_SHARED_PERCENT: usize = 80;

/// A question or a task that is still open.
#[derive(Debug, Clone)]
pub struct LooseEnd {
    pub text: String,
    /// The latest session that lists it. There is none for a note such as `Loose Ends.md`.
    pub session: Option<i64>,
    pub path: NotePath,
}

/// The words of a loose end, in no order.
struct Wording(BTreeSet<String>);

impl Wording {
    fn of(text: &str) -> Self {
        Self(words(text).into_iter().collect())
    }

    /// True if this ticked or struck text is `open`, perhaps reworded a little or followed by its answer.
    fn settles(&self, open: &Self) -> bool {
        let shared = self.0.intersection(&open.0).count();
        let is_quoted_whole = shared == open.0.len() && shared >= 3;
        is_quoted_whole
            || shared * 100 > self.0.len().max(open.0.len()) * MIN_SHARED_PERCENT
            || self.0 == open.0
    }
}

impl Sessions<'_> {
    /// The open loose ends, starting with the newest session's. One that a later note ticks off or repeats is
    /// not listed again.
    pub fn loose_ends(&self) -> Vec<LooseEnd> {
        let mut open = Vec::new();
        let mut settled: Vec<Wording> = Vec::new();
        let mut listed = BTreeSet::new();
        let mut add = |text: &SessionText, session: Option<i64>, path: &NotePath| {
            settled.extend(text.settled.iter().map(|text| Wording::of(text)));
            for text in &text.loose_ends {
                let wording = Wording::of(text);
                if !settled.iter().any(|ticked| ticked.settles(&wording)) && listed.insert(wording.0) {
                    open.push(LooseEnd { text: text.clone(), session, path: path.clone() });
                }
            }
        };
        for note in self.lists_of_loose_ends().into_iter().filter_map(|path| self.record(path)) {
            add(&SessionText::read_list(&note.body), None, &note.path);
        }
        for (Reverse(number), row) in self.notes_with_tasks() {
            if let Some(note) = self.record(&row.path) {
                add(self.text_of(&note), Some(number), &note.path);
            }
        }
        open.sort_by_key(|loose_end| Reverse(loose_end.session));
        open
    }

    fn lists_of_loose_ends(&self) -> BTreeSet<&NotePath> {
        let named = LOOSE_END_NOTES.all().flat_map(|name| self.campaign.named(&name_key(name)));
        named.filter(|(_, row)| row.kind == Kind::Note).map(|(_, row)| &row.path).collect()
    }

    fn notes_with_tasks(&self) -> Vec<(Reverse<i64>, &Row)> {
        let may_have_tasks = |row: &Row| {
            let has_hidden_text = row.is(RowFlag::HasSecretParts) || row.is(RowFlag::Secret);
            row.session.as_ref().is_some_and(|label| label.has_tasks || (self.is_gm() && has_hidden_text))
        };
        let rows = self.campaign.rows_of(&[Kind::Session], may_have_tasks);
        let mut notes: Vec<_> =
            rows.into_iter().filter_map(|row| Some((Reverse(self.number_of(&row.path)?), row))).collect();
        notes.sort_by_key(|(number, row)| (*number, &row.path));
        notes.truncate(MAX_NOTES);
        notes
    }
}

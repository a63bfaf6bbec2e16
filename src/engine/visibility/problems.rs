//! Warnings about notes that cannot be read in full, as far as an audience may be told of them.

use super::View;
use crate::error::{Hint, Problem, hint};
use crate::markdown::outline::any_span_contains;
use crate::model::settings::{SETTINGS_FILE, SecretPath};
use crate::search::Row;
use crate::search::row::RowFlag;
use crate::storage::paths::TEMPORAL_INDEX;

/// Warnings about more notes than this would drown the answer that they come with.
const MAX_NOTES_WARNED_OF: usize = 5;

impl View<'_> {
    /// Returns the warnings that come with every answer: the campaign's problems, and the first problem
    /// of each of a few notes.
    pub fn warnings(&self) -> Vec<Problem> {
        let mut problems = self.campaign_problems();
        if self.is_gm() {
            problems.extend(self.missing_secret_paths());
        } else if self.settings().in_secret_folder("") {
            let problem =
                Problem::warning("secret-folder", ".", 1, "this folder is secret, so nothing in it is shown");
            problems.push(
                problem.with_fix(
                    Hint::new("pass {}", [hint::shell("--gm")]).or("open the campaign that it is in"),
                ),
            );
        }
        let mut note_problems =
            self.flawed_rows().filter_map(|row| self.reading_problems(row).into_iter().next());
        problems.extend(note_problems.by_ref().take(MAX_NOTES_WARNED_OF));
        if let Some(next) = note_problems.next() {
            let message = "this note and perhaps others cannot be read whole either".to_owned();
            problems.push(
                Problem { message, ..next }.with_fix(Hint::new("{} lists them all", [hint::tool("check")])),
            );
        }
        problems
    }

    /// Returns the notes that are broken or unreadable. The narrator gets only public ones, and a
    /// character gets none.
    pub fn flawed_rows(&self) -> impl Iterator<Item = &Row> {
        self.campaign.rows().filter(|row| {
            let is_flawed = row.is(RowFlag::HasParseErrors) || row.is(RowFlag::Unreadable);
            is_flawed && !row.is(RowFlag::NotStory) && self.may_be_warned_of(row.is(RowFlag::Secret))
        })
    }

    fn may_be_warned_of(&self, is_secret: bool) -> bool {
        self.is_gm() || (self.character().is_none() && !is_secret)
    }

    /// Returns the problems with the settings, the time and the folders.
    pub fn campaign_problems(&self) -> Vec<Problem> {
        let mut problems = self.settings().problems.clone();
        if let Err(error) = self.campaign.now() {
            let message = format!("{}; day {} stands in", error.message(), self.now().day);
            let problem = Problem::warning("broken-time", TEMPORAL_INDEX, error.line().unwrap_or(1), message);
            problems.push(problem.with_fix(error.hint().unwrap_or_default()));
        }
        if let Some(source) = self.campaign.source_of_guessed_day() {
            let note = if self.row(source).is_some() { format!("`{source}`") } else { "a note".to_owned() };
            let message =
                format!("no time file gives the day, so day {} is taken from {note}", self.now().day);
            let fix = Hint::from(
                "copy the file from your other device (in Obsidian Sync, turn on \"Sync all other types\")",
            )
            .and(Hint::new("{} writes a new one", [hint::tool("advance_time")]));
            problems.push(Problem::warning("missing-time", TEMPORAL_INDEX, 1, message).with_fix(fix));
        }
        for path in &self.campaign.scan().unreadable {
            if self.may_name(&format!("{path}/")) {
                let message = "this cannot be listed, or its name is not Unicode; it was skipped";
                let problem = Problem::warning("unreadable-note", path, 1, message);
                problems.push(problem.with_fix("check its permissions, or rename it"));
            }
        }
        problems
    }

    /// Returns a problem for each entry of `secret_folders` that leads nowhere. Only the GM is told the
    /// path, since a name may be the secret.
    pub fn missing_secret_paths(&self) -> Vec<Problem> {
        let problem = |listed: &SecretPath| {
            let subject = if self.is_gm() { format!("`{}`", listed.entry) } else { "a path".to_owned() };
            let message =
                format!("{subject} in `secret_folders` is gone; notes with similar names are hidden");
            Problem::warning("missing-secret-path", SETTINGS_FILE, listed.line, message)
                .with_fix("write its new path there, or take the entry out")
        };
        let listed = self.settings().secret_paths().iter();
        listed.filter(|listed| listed.is_missing && self.character().is_none()).map(problem).collect()
    }

    /// True if a message to this audience may name a path that is not in the catalogue.
    pub fn may_name(&self, path: &str) -> bool {
        self.may_be_warned_of(self.settings().in_secret_folder(path))
    }

    /// Returns what went wrong in reading one note. Only the GM hears of a flaw inside a secret part.
    pub fn reading_problems(&self, row: &Row) -> Vec<Problem> {
        let file = match self.campaign.file(&row.path) {
            Ok(Some(file)) => file,
            Ok(None) => return Vec::new(),
            Err(error) => {
                let message = format!("{}; it was skipped", error.message());
                let problem = Problem::warning("unreadable-note", &row.path, 1, message);
                return vec![problem.with_fix(error.hint().unwrap_or_default())];
            }
        };
        let note = &file.note;
        let secret_spans: Vec<_> = self.campaign.secret_spans(row, &file);
        let mut problems = Vec::new();
        for flaw in note.parse_errors() {
            let in_secret_property =
                flaw.key.as_ref().is_some_and(|key| self.settings().secrets.is_secret_property(key));
            let body_offset = flaw.offset.checked_sub(note.body_start());
            let in_secret_text = body_offset.is_some_and(|offset| any_span_contains(&secret_spans, offset));
            if self.is_gm() || !(in_secret_property || in_secret_text) {
                let problem =
                    Problem::warning(flaw.kind.code(), &row.path, note.line_at(flaw.offset), &flaw.message);
                problems.push(problem.with_fix(flaw.kind.fix()));
            }
        }
        if let Some(encoding) = file.foreign_encoding {
            let message = format!("the note is saved as {encoding}; it can be read but not changed");
            problems.push(
                Problem::warning("foreign-encoding", &row.path, 1, message).with_fix("save it as UTF-8"),
            );
        }
        problems
    }
}

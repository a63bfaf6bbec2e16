//! The notes that cannot be read whole, as far as an audience may be told of them.

use super::View;
use crate::error::Problem;
use crate::markdown::outline::covers;
use crate::search::Row;
use crate::search::row::RowFlag;
use crate::storage::paths::TEMPORAL_INDEX;

/// More than this would drown the answer.
const MOST_NOTES: usize = 5;

impl View<'_> {
    /// What every request warns of.
    pub fn warnings(&self) -> Vec<Problem> {
        let mut problems = self.campaign_problems();
        let mut flawed =
            self.flawed_rows().map(|row| self.reading_problems(row)).filter(|found| !found.is_empty());
        problems.extend(flawed.by_ref().take(MOST_NOTES).filter_map(|found| found.into_iter().next()));
        if let Some(more) = flawed.next().and_then(|found| found.into_iter().next()) {
            problems.push(
                Problem {
                    message: "this note and perhaps others cannot be read whole either".to_owned(),
                    ..more
                }
                .with_fix("`check` lists them all"),
            );
        }
        problems
    }

    pub fn flawed_rows(&self) -> impl Iterator<Item = &Row> {
        let told = |row: &Row| self.is_gm() || (!row.is(RowFlag::Secret) && self.character().is_none());
        self.campaign.rows().filter(move |row| {
            (row.is(RowFlag::Flawed) || row.is(RowFlag::Unreadable))
                && !row.is(RowFlag::NotStory)
                && told(row)
        })
    }

    /// Problems with the settings, the time and the folders.
    pub fn campaign_problems(&self) -> Vec<Problem> {
        let mut problems = self.settings().problems.clone();
        if let Err(error) = self.campaign.now() {
            let message = format!("{}; day 1 stands in", error.message());
            problems.push(
                Problem::warning("broken-time", TEMPORAL_INDEX, error.line().unwrap_or(1), message)
                    .with_fix(error.hint().unwrap_or_default()),
            );
        }
        let unreadable =
            self.campaign.scan().unreadable.iter().filter(|path| self.may_name(&format!("{path}/")));
        problems.extend(unreadable.map(|path| {
            Problem::warning(
                "unreadable-note",
                path,
                1,
                "this cannot be listed, or its name is not Unicode; it was skipped",
            )
            .with_fix("check its permissions, or rename it")
        }));
        problems
    }

    /// Whether a path that has no row may be named.
    pub fn may_name(&self, path: &str) -> bool {
        self.is_gm() || (self.character().is_none() && !self.settings().in_secret_folder(path))
    }

    pub fn reading_problems(&self, row: &Row) -> Vec<Problem> {
        let file = match self.campaign.file(&row.path) {
            Ok(Some(file)) => file,
            Ok(None) => return Vec::new(),
            Err(error) => {
                let problem = Problem::warning(
                    "unreadable-note",
                    &row.path,
                    1,
                    format!("{}; it was skipped", error.message()),
                );
                return vec![problem.with_fix(error.hint().unwrap_or_default())];
            }
        };
        let note = &file.note;
        let hidden: Vec<_> =
            self.campaign.identity(row, note).secrets.into_iter().map(|secret| secret.span).collect();
        let flaws = note.flaws().iter().filter(|flaw| {
            let in_secret =
                flaw.key.as_ref().is_some_and(|key| self.settings().secrets.is_secret_property(key))
                    || flaw.offset.checked_sub(note.body_start()).is_some_and(|at| covers(&hidden, at));
            self.is_gm() || !in_secret
        });
        let mut problems: Vec<Problem> = flaws
            .map(|flaw| {
                Problem::warning(flaw.kind.code(), &row.path, note.line_at(flaw.offset), &flaw.message)
                    .with_fix(flaw.kind.fix())
            })
            .collect();
        problems.extend(file.foreign.map(|encoding| {
            Problem::warning(
                "foreign-encoding",
                &row.path,
                1,
                format!("the note is saved as {encoding}; it can be read but not changed"),
            )
            .with_fix("save it as UTF-8")
        }));
        problems
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, lines_or};
use crate::engine::history::story_changes::StoryChange;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Problem, Result};

/// Say what changed in the story: tiers, clocks, belongings, knowledge, the new and the dead
///
/// It compares two git revisions, or one with the working tree, so hand edits are included. With
/// `session` it reads the ledger instead, and needs no git.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    /// The older revision (HEAD)
    pub from: Option<String>,
    /// The newer revision; the working tree if left out
    pub to: Option<String>,
    /// What tools changed in this session and its downtime
    pub session: Option<i64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The result of [`Diff`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct StoryDiff {
    /// First the time, then each note in order of path, then the notes that were removed.
    pub changes: Vec<StoryChange>,
    /// Torn lines and forks in the ledger.
    #[serde(skip)]
    pub warnings: Vec<Problem>,
}

impl ReadCommand for Diff {
    const SPEC: CommandSpec = CommandSpec::new("diff", &["from", "to"], "--session 5");
    type Output = StoryDiff;

    fn read(&self, view: &View<'_>) -> Result<StoryDiff> {
        if self.session.is_some() && (self.from.is_some() || self.to.is_some()) {
            return Err(Error::new(Code::Usage, "`session` and a revision exclude one another")
                .with_hint("pass one of them"));
        }
        let history = view.history()?;
        // A view of the past has no working tree, so the default is the last session that it includes.
        let default_session = if self.from.is_none() && self.to.is_none() { view.as_of() } else { None };
        let changes = match self.session.or(default_session) {
            Some(session) => history.changes_in_session(session),
            None => {
                let (from, to) = self.revisions();
                view.changes_between_revisions(from, to)?
            }
        };
        Ok(StoryDiff { changes, warnings: history.warnings() })
    }
}

impl Diff {
    /// The older and the newer revision. `from` alone may hold both, as in `session-4..session-5`.
    fn revisions(&self) -> (&str, Option<&str>) {
        let from = self.from.as_deref().unwrap_or("HEAD");
        match (from.split_once(".."), self.to.as_deref()) {
            (Some((from, "")), None) => (from, None),
            (Some((from, to)), None) => (from, Some(to)),
            (_, to) => (from, to),
        }
    }
}

impl Render for StoryDiff {
    fn text(&self) -> String {
        lines_or(
            self.changes.iter().map(|change| change.description.clone()),
            "Nothing changed in the story.",
        )
    }

    fn warnings(&self) -> Vec<Problem> {
        self.warnings.clone()
    }
}

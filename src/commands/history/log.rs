use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, lines_or};
use crate::engine::history::logged_event::LoggedEvent;
use crate::engine::visibility::View;
use crate::error::{Problem, Result};
use crate::markdown::plain::count_with_noun;
use crate::model::Kind;
use crate::storage::change::Actor;

/// How many events the text lists if no limit is given.
const DEFAULT_LINES: usize = 30;

/// List what has been done, newest first
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Log {
    /// Only this session
    pub session: Option<i64>,
    /// Only what touched or named this note
    pub about: Option<String>,
    /// At most this many events; without it the text has 30, and the JSON all
    pub limit: Option<usize>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The result of [`Log`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct EventLog {
    /// Newest first. Events that were undone are included.
    pub events: Vec<LoggedEvent>,
    /// Torn lines and forks in the ledger.
    #[serde(skip)]
    pub warnings: Vec<Problem>,
    /// How many of the events the text lists.
    #[serde(skip)]
    max_lines: usize,
}

impl ReadCommand for Log {
    const SPEC: CommandSpec = CommandSpec::new("log", &[], "--about marlena");
    type Output = EventLog;

    fn read(&self, view: &View<'_>) -> Result<EventLog> {
        let history = view.history()?;
        let about = self.about.as_deref().map(|name| view.resolve(name, Kind::ANY)).transpose()?;
        let events =
            history.events(self.session, about.as_deref()).take(self.limit.unwrap_or(usize::MAX)).collect();
        Ok(EventLog { events, warnings: history.warnings(), max_lines: self.limit.unwrap_or(DEFAULT_LINES) })
    }
}

impl Render for EventLog {
    fn text(&self) -> String {
        let mut lines: Vec<String> = self.events.iter().take(self.max_lines).map(marked_line).collect();
        let total = self.events.len();
        if total > lines.len() {
            let older = count_with_noun((total - lines.len()) as i64, "older event");
            lines.push(format!(
                "… and {older}. `--limit {total}` lists all; `--session` and `--about` narrow the list."
            ));
        }
        lines_or(lines, "Nothing has been recorded.")
    }

    fn warnings(&self) -> Vec<Problem> {
        self.warnings.clone()
    }
}

fn marked_line(event: &LoggedEvent) -> String {
    let mut line = event.line();
    if event.actor == Actor::Agent {
        line += " [agent]";
    }
    if event.undone {
        line += " [undone]";
    }
    line
}

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, lines_or};
use crate::engine::history::for_view::VisibleHistory;
use crate::engine::history::logged_event::LoggedEvent;
use crate::engine::history::visible::VisibleChange;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::prose;
use crate::markdown::words::name_key;
use crate::model::{EventId, Kind, Property, Vocabulary, chronicle};

/// The most events that are traced, and the most Chronicle lines that are quoted.
const MAX_RESULTS: usize = 10;
/// How many steps a chain of causes is followed back.
const MAX_DEPTH: usize = 32;

/// Trace how a note came to be as it is, cause by cause
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Why {
    /// The note's name or id
    pub name: String,
    /// Only this property, such as tier, gold or clock
    pub field: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The result of [`Why`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CauseReport {
    /// The note's id.
    pub id: String,
    /// The note's name.
    pub name: String,
    /// The property that was asked about.
    pub field: Option<String>,
    /// The last events that changed the note, newest first.
    pub causes: Vec<Cause>,
    /// The last Chronicle lines that no event in the ledger wrote, newest first.
    pub chronicle: Vec<String>,
}

/// An event, with the events that led to it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Cause {
    /// The event's id.
    pub event: EventId,
    /// The day in the story.
    pub day: i64,
    /// The session that it belongs to.
    pub session: i64,
    /// What it did, in one line.
    pub summary: String,
    /// The reasons that were given for it.
    pub reasons: Vec<String>,
    /// The event's own causes. If an event is in the report twice, only its first mention has them.
    pub because: Vec<Cause>,
    /// The event's line in the text, with its side effects.
    #[serde(skip)]
    line: String,
}

impl ReadCommand for Why {
    const SPEC: CommandSpec = CommandSpec::new("why", &["name", "field"], "marlena tier");
    type Output = CauseReport;

    fn read(&self, view: &View<'_>) -> Result<CauseReport> {
        let note = view.resolve(&self.name, Kind::ANY)?;
        let history = view.history()?;
        let field = self.field.as_deref().map(FieldFilter::new);
        let is_wanted =
            |change: &VisibleChange| field.as_ref().is_none_or(|field| field.matches_change(change));
        let mut traced = HashSet::new();
        let events = history.events_changing(&note, is_wanted).take(MAX_RESULTS);
        Ok(CauseReport {
            id: note.id().to_owned(),
            name: note.name.clone(),
            field: self.field.clone(),
            causes: events.map(|event| trace(&history, event, 0, &mut traced)).collect(),
            chronicle: unlogged_chronicle_lines(&history, &note, field.as_ref()),
        })
    }
}

/// The property that the user asked about, as folded words.
struct FieldFilter(String);

impl FieldFilter {
    fn new(typed: &str) -> Self {
        let field = name_key(typed);
        if field == Property::Disposition.word() || field == "relationship" {
            return Self(Property::Tier.into());
        }
        Self(field)
    }

    /// True if the words are part of the change's field, as `tier` is of `relationships.jake.tier`.
    fn matches_change(&self, change: &VisibleChange) -> bool {
        format!(" {} ", name_key(&change.field)).contains(&format!(" {} ", self.0))
    }

    fn matches_line(&self, line: &chronicle::Line) -> bool {
        if self.0 == Property::Tier.word() || self.0 == Property::Relationships.word() {
            // Looser than the stored wording, since these lines may be written by hand: "towards Jake".
            return line.change().starts_with("toward");
        }
        line.change().starts_with(self.0.split(' ').next().unwrap_or_default())
    }
}

/// Follows an event's causes back. `traced` holds the events whose causes have been given already.
fn trace(
    history: &VisibleHistory<'_>,
    event: LoggedEvent,
    depth: usize,
    traced: &mut HashSet<EventId>,
) -> Cause {
    let mut because = Vec::new();
    if traced.insert(event.id.clone()) && depth < MAX_DEPTH {
        for cause in event.because.iter().filter_map(|id| history.event(id)) {
            because.push(trace(history, cause, depth + 1, traced));
        }
    }
    let effects: String = event.effects.iter().map(|effect| format!("; {effect}")).collect();
    let line = format!("{}{effects}{}", event.line(), if event.undone { " [undone]" } else { "" });
    let reasons = event.reasons();
    Cause {
        event: event.id,
        day: event.day,
        session: event.session,
        summary: event.summary,
        reasons,
        because,
        line,
    }
}

/// The Chronicle can be older than the ledger, and has the lines that people wrote by hand.
fn unlogged_chronicle_lines(
    history: &VisibleHistory<'_>,
    note: &Record,
    field: Option<&FieldFilter>,
) -> Vec<String> {
    note.chronicle()
        .iter()
        .rev()
        .filter(|line| field.is_none_or(|field| field.matches_line(line)))
        .filter(|line| {
            !line.block_id.as_deref().is_some_and(|block_id| history.has_event_for_block(block_id))
        })
        .take(MAX_RESULTS)
        .map(|line| prose::to_plain_line(&line.text))
        .collect()
}

impl Render for CauseReport {
    fn text(&self) -> String {
        let mut lines = Vec::new();
        push_cause_lines(&mut lines, &self.causes, 0);
        lines.extend(self.chronicle.iter().map(|line| format!("From the Chronicle: {line}")));
        lines_or(lines, "No change to that is on record.")
    }
}

fn push_cause_lines(lines: &mut Vec<String>, causes: &[Cause], depth: usize) {
    for cause in causes {
        lines.push(format!(
            "{}{}{}",
            "  ".repeat(depth),
            if depth > 0 { "because " } else { "" },
            cause.line
        ));
        push_cause_lines(lines, &cause.because, depth + 1);
    }
}

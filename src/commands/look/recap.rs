use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::files::check::near_miss;
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render};
use crate::engine::visibility::View;
use crate::error::{Code, Error, Hint, Problem, Result, hint};

/// The page lists no more events and loose ends than this. The JSON has them all.
const MAX_EVENTS_SHOWN: usize = 20;
const MAX_LOOSE_ENDS_SHOWN: usize = 6;

/// Tell what happened in a session, as a page for the players. It holds nothing that is marked secret
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Recap {
    /// The session's number; the last one if left out
    pub session: Option<i64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// What happened in one session. Every line is quoted from the notes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SessionRecap {
    /// The session's number. `None` if no session has a story yet.
    pub session: Option<i64>,
    /// Its title, if it has one.
    pub title: Option<String>,
    /// The day on which it was played, such as `2024-01-05`.
    pub date: Option<String>,
    /// The summary that someone wrote.
    pub summary: Vec<String>,
    /// The story up to its ending: all of it if it is short, and otherwise its most informative sentences.
    pub story: Vec<String>,
    /// Its events in the timeline.
    pub events: Vec<String>,
    /// Where it stopped.
    pub ending: Vec<String>,
    /// What happened between it and the next session.
    pub downtime: Vec<String>,
    /// What it left open, and no later session has settled.
    pub loose_ends: Vec<String>,
    /// The notes that the lines are from.
    pub sources: Vec<String>,
    #[serde(skip)]
    warnings: Vec<Problem>,
}

impl ReadCommand for Recap {
    const SPEC: CommandSpec = CommandSpec::new("recap", &[], "--session 2");
    type Output = SessionRecap;

    fn read(&self, view: &View<'_>) -> Result<SessionRecap> {
        let view = view.without_secrets();
        let sessions = view.sessions();
        let mut warnings = sessions.latest_order_doubts();
        let Some(number) = self.session.or_else(|| sessions.last_with_story()) else {
            return Ok(SessionRecap::empty(warnings));
        };
        let session_story = sessions.story(number).ok_or_else(|| no_such_session(&view, number))?;
        let (summary, story) = sessions.account(number);
        let mut loose_ends = sessions.loose_ends();
        loose_ends.retain(|loose_end| loose_end.session == Some(number));
        let downtime = sessions.downtime_after(number);

        let mut other_sources: Vec<String> =
            loose_ends.iter().map(|loose_end| loose_end.path.to_string()).collect();
        if !downtime.is_empty() {
            other_sources.extend(sessions.note(number).map(|note| note.path.to_string()));
        }
        if !session_story.events.is_empty() {
            other_sources.extend(view.special_note("timeline").map(|row| row.path.to_string()));
        }
        let mut sources: Vec<String> = sessions.sources(number).iter().map(ToString::to_string).collect();
        for path in other_sources {
            if !sources.contains(&path) {
                sources.push(path);
            }
        }
        if view.character().is_none() {
            warnings.extend(near_miss::problems(&view, |row| {
                sources.iter().any(|path| path == row.path.as_str())
            }));
        }
        Ok(SessionRecap {
            session: Some(number),
            title: Some(session_story.title).filter(|title| !title.is_empty()),
            date: sessions
                .played()
                .into_iter()
                .find(|played| played.number == number)
                .and_then(|played| played.date),
            summary,
            story,
            events: sessions.events_of(number, usize::MAX).into_iter().map(|event| event.text).collect(),
            ending: session_story.ending,
            downtime,
            loose_ends: loose_ends.into_iter().map(|loose_end| loose_end.text).collect(),
            sources,
            warnings,
        })
    }
}

fn no_such_session(view: &View<'_>, number: i64) -> Error {
    let played = view.sessions().played();
    let hint = match played.first().zip(played.last()) {
        Some((first, last)) => {
            format!("the notes go from session {} to {}", first.number, last.number).into()
        }
        None => Hint::from("write a note such as `Session 1.md`")
            .or(Hint::new("use {}", [hint::tool("end_session").flag("summary")])),
    };
    Error::new(Code::UnknownName, format!("there is no note of session {number} to read"))
        .in_argument("session")
        .with_hint(hint)
}

impl SessionRecap {
    fn empty(warnings: Vec<Problem>) -> Self {
        Self {
            session: None,
            title: None,
            date: None,
            summary: Vec::new(),
            story: Vec::new(),
            events: Vec::new(),
            ending: Vec::new(),
            downtime: Vec::new(),
            loose_ends: Vec::new(),
            sources: Vec::new(),
            warnings,
        }
    }

    /// A note of a few lines reads best as it was written, with no headings.
    fn is_short(&self) -> bool {
        self.summary.is_empty() && self.events.is_empty() && self.story.len() <= 2
    }
}

impl Render for SessionRecap {
    fn text(&self) -> String {
        let Some(number) = self.session else { return "There is no session to recap yet.".to_owned() };
        let title = self.title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
        let date = self.date.as_ref().map(|date| format!(" ({date})")).unwrap_or_default();
        let mut parts = vec![format!("# Session {number}{title}{date}")];
        if self.summary.len() > 2 {
            parts.extend(section("In short", &self.summary));
        } else {
            parts.extend(self.summary.iter().cloned());
        }
        if self.is_short() {
            parts.extend(self.story.iter().chain(&self.ending).cloned());
        } else {
            parts.extend(section("What happened", &self.story));
            let left_out = self.events.len().saturating_sub(MAX_EVENTS_SHOWN);
            parts.extend(section(
                if left_out > 0 { "The last events" } else { "Events" },
                &self.events[left_out..],
            ));
            parts.extend(section("Where we stopped", &self.ending));
        }
        parts.extend(section("Since then", &self.downtime));
        parts.extend(section(
            "Still open",
            &self.loose_ends[..self.loose_ends.len().min(MAX_LOOSE_ENDS_SHOWN)],
        ));
        if parts.len() == 1 {
            parts.push("Nothing is written about it yet.".to_owned());
        }
        parts.push(format!("From {}", self.sources.join(", ")));
        parts.join("\n\n")
    }

    fn warnings(&self) -> Vec<Problem> {
        self.warnings.clone()
    }
}

fn section(title: &str, lines: &[String]) -> Option<String> {
    match lines {
        [] => None,
        [line] => Some(format!("## {title}\n{line}")),
        _ => Some(format!("## {title}\n- {}", lines.join("\n- "))),
    }
}

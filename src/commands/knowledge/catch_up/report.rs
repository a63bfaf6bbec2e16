//! The suggestions as text.

use serde::Serialize;

use super::suggestion::Suggestion;
use crate::commands::command_line;
use crate::engine::command::Render;
use crate::markdown::plain::count_with_noun;

/// If the suggestions span several sessions, the text lists about this many. Each takes three lines.
const MAX_LISTED: usize = 15;

/// What the session notes imply.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct CatchUpReport {
    /// In an order in which their calls can run.
    pub suggestions: Vec<Suggestion>,
}

impl CatchUpReport {
    pub(crate) fn new(suggestions: Vec<Suggestion>) -> Self {
        Self { suggestions }
    }

    /// The suggestions to print. For one session, that is all of them. For several, it is the last few, the
    /// last few that a model found, and any that create a note which those need.
    fn listed(&self) -> Vec<&Suggestion> {
        let all = &self.suggestions;
        let is_one_session = all.iter().all(|suggestion| suggestion.session == all[0].session);
        if is_one_session {
            return all.iter().collect();
        }
        let by_model = all.iter().rev().filter(|suggestion| suggestion.by_model).take(MAX_LISTED);
        let chosen: Vec<&Suggestion> = all.iter().rev().take(MAX_LISTED).chain(by_model).collect();
        all.iter()
            .filter(|suggestion| {
                chosen.iter().any(|other| other.id == suggestion.id || other.needs.contains(&suggestion.id))
            })
            .collect()
    }
}

impl Render for CatchUpReport {
    fn text(&self) -> String {
        let listed = self.listed();
        if listed.is_empty() {
            return "Nothing to catch up on.".to_owned();
        }
        let mut lines = Vec::new();
        for session in listed.chunk_by(|a, b| a.session == b.session).rev() {
            lines.push(format!("Session {}", session[0].session));
            for suggestion in session {
                let is_earlier_need = |other: &&&Suggestion| {
                    other.session != suggestion.session && suggestion.needs.contains(&other.id)
                };
                let needs = listed.iter().find(is_earlier_need);
                let remark =
                    needs.map(|other| format!(" (first make the note under session {})", other.session));
                lines.push(format!(
                    "- {}{}{}",
                    suggestion.summary,
                    suggestion.source_remark(),
                    remark.unwrap_or_default()
                ));
                lines.push(format!("    “{}”", suggestion.sentence));
                lines.push(format!("    {}", suggestion.command_line()));
            }
            lines.push(String::new());
        }
        let unlisted: Vec<i64> = self
            .suggestions
            .iter()
            .filter(|suggestion| !listed.contains(suggestion))
            .map(|suggestion| suggestion.session)
            .collect();
        if let (Some(first), Some(last)) = (unlisted.first(), unlisted.last()) {
            let sessions =
                if first == last { format!("session {last}") } else { format!("sessions {first} to {last}") };
            lines.push(format!(
                "{} from {sessions}. `catch-up --session {last}` lists one session, and `--json` all.",
                count_with_noun(unlisted.len() as i64, "more suggestion")
            ));
        }
        lines.push("None of this is recorded yet.".to_owned());
        lines.join("\n")
    }
}

impl Suggestion {
    /// The call as a shell command.
    pub fn command_line(&self) -> String {
        let command = command_line::of(&self.tool, &self.args);
        if self.args["secret"] == true { command + " --gm" } else { command }
    }
}

//! The suggestions as text.

use serde::Serialize;

use super::suggestion::Suggestion;
use crate::engine::command::Render;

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
}

impl Render for CatchUpReport {
    fn text(&self) -> String {
        let lines: Vec<String> =
            self.suggestions.iter().map(|it| format!("{}\n  \"{}\"", it.summary, it.sentence)).collect();
        lines.join("\n")
    }
}

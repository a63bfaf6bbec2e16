use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, lines_or};
use crate::engine::visibility::View;
use crate::engine::visibility::draft::ReplyFinding;
use crate::error::Result;

/// Check draft narration for spoilers and for people who cannot be there
///
/// It is advice from matching words, with no model: it misses paraphrase, and can be wrong. It flags a
/// secret note's name or a run of secret words, a confidential fact that the focal character does not
/// hold, and a dead or absent character who acts or speaks.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CheckReply {
    /// The draft; standard input if left out on the command line
    pub text: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// What `check-reply` found in a draft.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ReplyReport {
    /// Empty if nothing looks wrong.
    pub findings: Vec<ReplyFinding>,
}

impl ReadCommand for CheckReply {
    const SPEC: CommandSpec =
        CommandSpec::new("check_reply", &["text"], r#""Lorcan Mourn smiles and pours the tea.""#);
    type Output = ReplyReport;

    fn read(&self, view: &View<'_>) -> Result<ReplyReport> {
        Ok(ReplyReport { findings: view.check_draft(&self.text) })
    }
}

impl Render for ReplyReport {
    fn text(&self) -> String {
        let lines = self
            .findings
            .iter()
            .map(|finding| format!("{}: \"{}\"\n  {}", finding.code, finding.quote, finding.message));
        lines_or(lines, "Nothing to flag.")
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[cfg(feature = "cli")]
use crate::engine::command::Answer;
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render};
use crate::engine::visibility::View;
use crate::error::Result;

pub const INSTRUCTIONS: &str = include_str!("prompt.md");

/// Print the instructions for a model that narrates with these tools
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Prompt {
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The instructions for a model that narrates.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NarratorPrompt {
    /// The instructions, in markdown.
    pub text: String,
}

impl ReadCommand for Prompt {
    const SPEC: CommandSpec = CommandSpec::new("prompt", &[], "");
    type Output = NarratorPrompt;

    fn read(&self, _: &View<'_>) -> Result<NarratorPrompt> {
        Ok(Self::prompt())
    }
}

impl Prompt {
    /// Returns the rendered result, for a caller that has no campaign open.
    #[cfg(feature = "cli")]
    pub(crate) fn answer() -> Answer {
        Answer::render(&Self::prompt())
    }

    fn prompt() -> NarratorPrompt {
        NarratorPrompt { text: INSTRUCTIONS.to_owned() }
    }
}

impl Render for NarratorPrompt {
    fn text(&self) -> String {
        self.text.clone()
    }
}

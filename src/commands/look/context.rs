use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::brief::{self, Context, DEFAULT_BUDGET, Messages};
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render};
use crate::engine::visibility::View;
use crate::error::Result;

/// Brief the narrator: the story so far, the scene, what is due, and what a message names
///
/// It never holds a secret, even with `--gm`; the GM's own brief is `prep`.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GetContext {
    /// The player's words
    pub message: String,
    /// The last few messages before it, oldest first
    pub earlier: Vec<String>,
    /// The most tokens to use (2000)
    pub budget: Option<usize>,
    /// Also say why each thing is in or out
    pub explain: bool,
    /// A mode note, such as mystery
    pub mode: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The result of `context` and of `prep`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct ContextReport {
    /// The brief, with the reasons for what is in it.
    pub context: Context,
    /// Whether the text lists those reasons after the brief.
    #[serde(skip)]
    pub(crate) explain: bool,
}

impl ReadCommand for GetContext {
    const SPEC: CommandSpec =
        CommandSpec::new("context", &["message"], r#""I ask the component dealer about the token""#);
    type Output = ContextReport;

    fn read(&self, view: &View<'_>) -> Result<ContextReport> {
        Ok(ContextReport { context: self.build(view)?, explain: self.explain })
    }
}

impl GetContext {
    /// Returns the brief alone.
    pub(crate) fn build(&self, view: &View<'_>) -> Result<Context> {
        let mode = self.mode.as_deref().map(|name| view.scenes().mode(name)).transpose()?;
        let messages = Messages { latest: &self.message, earlier: &self.earlier };
        brief::for_narrator(view, messages, mode, self.budget.unwrap_or(DEFAULT_BUDGET))
    }
}

impl Render for ContextReport {
    fn text(&self) -> String {
        let context = &self.context;
        let mut text = context.text.clone();
        if !self.explain {
            return text;
        }
        text += &format!("\n\n---\n{} tokens", context.tokens);
        for (verdict, choices) in [("in ", &context.included), ("out", &context.omitted)] {
            for choice in choices {
                text += &format!("\n{verdict} {:>5}  {}: {}", choice.tokens, choice.id, choice.why);
            }
        }
        text
    }
}

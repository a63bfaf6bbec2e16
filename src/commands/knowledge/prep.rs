use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::look::context::ContextReport;
use crate::commands::shared::brief;
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand};
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};

const DEFAULT_BUDGET: usize = 6000;

/// Brief the GM: last time, open questions, the coming prep, clocks and secrets (needs --gm)
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Prep {
    /// Words that call up more
    pub message: String,
    /// The most tokens to use (6000)
    pub budget: Option<usize>,
    /// Also say why each thing is in or out
    pub explain: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl ReadCommand for Prep {
    const SPEC: CommandSpec = CommandSpec::new("prep", &["message"], "--gm");
    type Output = ContextReport;

    fn read(&self, view: &View<'_>) -> Result<ContextReport> {
        if !view.is_gm() {
            return Err(Error::new(Code::Forbidden, "`prep` is the GM's brief, and is full of secrets")
                .with_hint("pass `--gm`, or use `context`"));
        }
        let context = brief::for_gm(view, &self.message, self.budget.unwrap_or(DEFAULT_BUDGET))?;
        Ok(ContextReport { context, explain: self.explain })
    }
}

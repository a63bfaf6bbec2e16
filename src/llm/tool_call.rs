//! The tool calls that make a turn's changes, and how they are sent to the vault.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::commands::receipt::Receipt;
use crate::error::Result;
use crate::vault::Vault;

/// One call of a batch, as `apply` takes it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: String,
    pub args: Value,
}

impl ToolCall {
    pub fn new(tool: &str, args: Value) -> Self {
        Self { tool: tool.to_owned(), args }
    }
}

/// Commits `calls` in place of whatever the turn did before. With no calls, that reverts the turn.
pub fn apply_turn(vault: &Vault, turn_id: &str, calls: &[ToolCall]) -> Result<Receipt> {
    vault.apply_batch(&json!({"calls": calls, "turn": turn_id}))
}

/// Like [`apply_turn`], but writes nothing.
pub fn dry_run_turn(vault: &Vault, turn_id: &str, calls: &[ToolCall]) -> Result<Receipt> {
    vault.apply_batch(&json!({"calls": calls, "turn": turn_id, "dry_run": true}))
}

//! Runs the state reader's batches, whose calls are JSON because a model wrote them.

use serde_json::Value;

use super::Vault;
use crate::commands::receipt::Receipt;
use crate::commands::registry;
use crate::error::Result;

impl Vault {
    /// Like `self.call("apply", args)`, but returns the receipt before it is rendered.
    pub(crate) fn apply_batch(&self, args: &Value) -> Result<Receipt> {
        self.write(&registry::parse_call("apply", args)?)
    }
}

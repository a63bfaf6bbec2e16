use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::error::Result;
use crate::story::Kind;
use crate::tool::{Spec, WriteTool};

/// Fill segments of a thread's clock
///
/// A full clock stays DUE in every context until the thread is resolved or the clock is reset.
#[derive(Deserialize, JsonSchema)]
pub struct AdvanceClock {
    /// The thread's name or id
    thread: String,
    /// Segments to fill (1); negative winds back
    segments: Option<i64>,
}

impl WriteTool for AdvanceClock {
    const SPEC: Spec = Spec::new(
        "advance_clock",
        &["thread", "segments"],
        r#"missing-shipment --reason "The crates left by night""#,
    )
    .needing_reason();

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let thread = draft.find(&self.thread, Kind::THREADS)?;
        let before = draft.running_clock(&thread)?;
        let after = before.advanced(self.segments.unwrap_or(1));
        draft.move_clock(&thread, before, after, draft.view().now().day, draft.reason().as_deref())
    }
}

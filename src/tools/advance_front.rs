use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::error::Result;
use crate::story::Kind;
use crate::tool::{Spec, WriteTool};

/// Advance every live clock in a front, as one event
#[derive(Deserialize, JsonSchema)]
pub struct AdvanceFront {
    front: String,
    /// Segments to fill (1); negative winds back
    segments: Option<i64>,
}

impl WriteTool for AdvanceFront {
    const SPEC: Spec = Spec::new(
        "advance_front",
        &["front", "segments"],
        r#"scarlet-syndicate --reason "Jake spent the week in the library""#,
    )
    .needing_reason();

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let front = draft.find(&self.front, &[Kind::Front])?;
        let (by, day, reason) = (self.segments.unwrap_or(1), draft.view().now().day, draft.reason());
        let threads = draft.campaign().gm().threads_of(&front);
        let shown = draft.voice().threads_of(&front);
        for thread in shown
            .iter()
            .filter(|thread| !draft.view().thread((*thread).clone()).due.is_empty())
            .collect::<Vec<_>>()
        {
            draft.follows_from(thread.last_due_line().as_ref());
        }
        let mut said = Vec::new();
        for thread in threads.iter().filter(|thread| thread.status.is_live() && thread.clock().is_some()) {
            draft.in_passing(thread, |draft| {
                let before = draft.running_clock(thread)?;
                let moved = draft.move_clock(thread, before, before.advanced(by), day, reason.as_deref())?;
                if shown.contains(thread) {
                    said.push(moved)
                } else {
                    draft.unseen(|draft| draft.tell(moved))
                }
                Ok(())
            })?;
        }
        // The front's own line is written whatever its clocks do, so the receipt cannot tell of hidden ones.
        draft.chronicle(
            &front,
            &format!("{} by {}", if by < 0 { "set back" } else { "advanced" }, by.unsigned_abs()),
        )?;
        Ok(if said.is_empty() {
            format!("{} moves", front.name)
        } else {
            format!("{}: {}", front.name, said.join("; "))
        })
    }
}

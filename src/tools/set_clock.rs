use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::assign;
use super::shared::terms::{self, ClockTerms};
use crate::draft::Draft;
use crate::error::Result;
use crate::story::Kind;
use crate::tool::{Spec, WriteTool};

/// Give a thread a clock, or resize or reset the one it has
#[derive(Deserialize, JsonSchema)]
pub struct SetClock {
    thread: String,
    /// 2 to 12; usually 4, 6 or 8
    segments: i64,
    /// As it was if left out; 0 resets
    filled: Option<i64>,
    #[serde(flatten)]
    terms: ClockTerms,
}

impl WriteTool for SetClock {
    const SPEC: Spec = Spec::new(
        "set_clock",
        &["thread", "segments"],
        r#"missing-shipment 8 --filled 2 --if-filled "The cargo sails""#,
    );

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let thread = draft.find(&self.thread, Kind::CLOCKED)?;
        let resized = terms::resize(draft, &thread, self.segments, self.filled, true)?;
        let said = terms::assign(draft, &thread, self.terms.given(), false)?;
        if resized.is_some()
            && draft.fresh(&thread).clock().is_some_and(|clock| clock.is_full())
            && thread.kind.is_thread()
            && !thread.status.is_closed()
        {
            draft.announce_due(&thread);
        }
        Ok(assign::summary(&thread, &[Vec::from_iter(resized), said].concat()))
    }
}

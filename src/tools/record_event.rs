use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::required_line;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::note::plain;
use crate::story::time::TimeOfDay;
use crate::tool::{Spec, WriteTool};

/// Add a line to the timeline
#[derive(Deserialize, JsonSchema)]
pub struct RecordEvent {
    /// What happened
    text: String,
    /// Today if left out
    day: Option<i64>,
    /// A word such as evening, or 14:30; now if left out
    time: Option<String>,
}

impl WriteTool for RecordEvent {
    const SPEC: Spec = Spec::new("record_event", &["text"], r#""Jake shows Marlena the token""#)
        .hiding("Write it in the GM's own timeline");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let (text, now) = (required_line(&self.text, "text")?, draft.now()?);
        let day = self.day.unwrap_or(now.day);
        if !(0..=now.day).contains(&day) {
            return Err(Error::new(
                Code::RuledOut,
                format!("day `{day}` is not among days 0 to {}", now.day),
            )
            .in_argument("day")
            .with_hint("use `advance-time` first, or `add-thread --due-day` for what is still to come"));
        }
        let watch = self.time.as_deref().map(TimeOfDay::require).transpose()?.unwrap_or(now.time).watch();
        draft.note_in_timeline(day, watch, &text)?;
        Ok(format!(
            "Day {day}, {watch}: {}",
            plain::shortened(&plain::disarmed(&crate::note::link::unlinked(&text)), 200)
        ))
    }
}

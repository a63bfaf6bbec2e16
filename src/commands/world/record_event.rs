use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::required_line;
use crate::engine::bookkeeping::logs;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::{link, plain};
use crate::model::time::TimeOfDay;
use crate::model::wording::LineDate;

/// Add a line to the timeline
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RecordEvent {
    /// What happened
    pub text: String,
    /// The story's day; today if left out
    pub day: Option<i64>,
    /// A word such as evening, or 14:30; now if left out
    pub time: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for RecordEvent {
    const SPEC: CommandSpec =
        CommandSpec::new("record_event", &["text"], r#""Jake shows Marlena the token""#)
            .with_secret_help("Write it in the GM's own timeline");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let text = required_line(&self.text, "text")?;
        let now = transaction.now()?;
        let day = self.day.unwrap_or(now.day);
        if !(0..=now.day).contains(&day) {
            return Err(Error::new(
                Code::RuledOut,
                format!("day `{day}` is not among days 0 to {}", now.day),
            )
            .in_argument("day")
            .with_hint(Hint::new("use {} first", [hint::tool("advance_time")]).or(Hint::new(
                "use {} for what is still to come",
                [hint::tool("add_thread").flag("due_day")],
            ))));
        }
        let watch = match &self.time {
            Some(time) => TimeOfDay::require(time)?.watch(),
            None => now.time.watch(),
        };
        logs::note_in_timeline(transaction, day, watch, &text)?;
        let plain_text = link::strip_links(&text);
        let when = match transaction.line_date(day)? {
            LineDate::Session(session) => format!("Session {session}"),
            LineDate::Day(day) => format!("Day {day}, {watch}"),
        };
        Ok(format!("{when}: {}", plain::shortened(&plain_text, 200)))
    }
}

//! Real-world time, as opposed to story time. This is the only module that uses chrono.

use chrono::{DateTime, FixedOffset, Local, SecondsFormat, Utc};

use crate::error::{Code, Error, Result};

/// An instant, with the offset from UTC that decides its date.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment(DateTime<FixedOffset>);

impl Moment {
    /// Now, in UTC.
    pub fn now() -> Self {
        Self(Utc::now().fixed_offset())
    }

    /// Now, in the system's time zone.
    pub fn now_local() -> Self {
        Self(Local::now().fixed_offset())
    }

    /// Reads RFC 3339, such as `2026-03-16T19:30:00+01:00`.
    pub fn parse(text: &str) -> Result<Self> {
        DateTime::parse_from_rfc3339(text).map(Self).map_err(|cause| {
            Error::new(Code::Usage, format!("`{text}` is not a time: {cause}"))
                .with_hint("write it like 2026-03-16T19:30:00+01:00")
        })
    }

    /// Milliseconds since 1970, or 0 for an earlier instant.
    pub(crate) fn milliseconds(self) -> u64 {
        self.0.timestamp_millis().try_into().unwrap_or(0)
    }

    /// The date at this instant's offset, such as `2026-03-16`.
    pub(crate) fn date(self) -> String {
        self.0.date_naive().to_string()
    }

    /// The instant in RFC 3339, to the second.
    pub(crate) fn timestamp(self) -> String {
        self.0.to_rfc3339_opts(SecondsFormat::Secs, true)
    }
}

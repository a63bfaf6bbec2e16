//! The tools that put a vault on the web, and how a note tells each to leave it out.

use serde::{Deserialize, Serialize};

use crate::markdown::Fields;
use crate::markdown::fields::Lookup;

/// Each property that such tools read, with the value that keeps a note off the site.
const MARKS: [(&str, bool); 3] = [("publish", false), ("draft", true), ("dg-publish", false)];

/// The properties that a vault's publishing tools read, with a bit for each of [`MARKS`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Publishers(u8);

impl Publishers {
    pub const OBSIDIAN_PUBLISH: Self = Self(0b001);
    /// Quartz leaves out drafts, or else takes only what has `publish: true`.
    pub const QUARTZ: Self = Self(0b011);
    pub const DIGITAL_GARDEN: Self = Self(0b100);

    /// The publishing tools whose properties a note has. `draft: true` may only mean that the note is
    /// unfinished.
    pub fn named_in(fields: &Fields) -> Self {
        let has = |key: &str| fields.raw(key).is_some();
        let is_no_draft = fields.value("draft").is_some() && !fields.flag("draft");
        let signs = [
            (has("publish"), Self::OBSIDIAN_PUBLISH),
            (is_no_draft, Self::QUARTZ),
            (has("dg-publish"), Self::DIGITAL_GARDEN),
        ];
        Self::from_flags(signs)
    }

    /// The set of the tools that are paired with `true`.
    pub fn from_flags(signs: impl IntoIterator<Item = (bool, Self)>) -> Self {
        Self(signs.into_iter().filter(|(is_there, _)| *is_there).fold(0, |all, (_, tool)| all | tool.0))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The properties that keep a note from all of these tools.
    pub fn marks(self) -> impl Iterator<Item = (&'static str, bool)> {
        MARKS.into_iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, mark)| mark)
    }

    /// True unless the note is kept from all of these tools. Digital Garden publishes only notes with
    /// `dg-publish: true`.
    pub fn may_publish(self, fields: &Fields) -> bool {
        let is_kept_off = |key: &str, off: bool| fields.value(key).is_some() && fields.flag(key) == off;
        self.marks()
            .any(|(key, off)| if key == "dg-publish" { fields.flag(key) } else { !is_kept_off(key, off) })
    }

    /// A generated note with the marks at the top of its properties.
    pub fn mark_text(self, text: &str) -> String {
        let marks: String = self.marks().map(|(key, value)| format!("{key}: {value}\n")).collect();
        match text.strip_prefix("---\n") {
            _ if self.is_empty() => text.to_owned(),
            Some(rest) => format!("---\n{marks}{rest}"),
            None => format!("---\n{marks}---\n{text}"),
        }
    }
}

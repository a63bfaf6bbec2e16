//! Makes a [`Reply`] for the commands that are not tools, such as `man` and `turn show`.

use super::Reply;
use crate::engine::command::{Answer, Render};

impl Reply {
    /// Renders a result as both text and JSON.
    pub(crate) fn render(result: &impl Render) -> Self {
        Self::of(Answer::render(result), Vec::new())
    }
}

#[cfg(feature = "cli")]
impl Reply {
    /// A reply that is just `text`. Its JSON is `{"text": …}`.
    pub(crate) fn from_text(text: &str) -> Self {
        Self::render(&PlainText { text })
    }

    /// True if this is the receipt of a write that had nothing to change.
    pub(crate) fn is_unchanged(&self) -> bool {
        self.json["status"] == "unchanged"
    }
}

#[cfg(feature = "cli")]
#[derive(serde::Serialize)]
struct PlainText<'a> {
    text: &'a str,
}

#[cfg(feature = "cli")]
impl Render for PlainText<'_> {
    fn text(&self) -> String {
        self.text.to_owned()
    }
}

//! One secret part of a body, and the kinds of markup that make one.

use std::ops::Range;

/// The kind of markup that makes some text secret.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SecretMarkup {
    /// A heading such as `## Secrets`.
    Section,
    /// `> [!secret]`, or a secret heading inside a quote or a list.
    Callout,
    /// A label such as `**Secret:**`, `GM note:` or `[GM]`.
    Label,
    /// `%% this %%` or `<!-- this -->`.
    Comment,
    /// A line such as `gm_motive: revenge`.
    InlineProperty,
    /// `<!-- gm-only -->`, up to `<!-- /gm-only -->`.
    PairedComments,
    /// `--- GM ONLY ---`, and everything under it.
    Divider,
    /// `<section class="secret">`, or `<details>` with a secret title.
    Html,
    /// `[spoiler]this[/spoiler]`.
    BbCode,
    /// A block that ```` ```ad-secret ````, `:::secret` or `!!! secret` opens.
    Fence,
    /// `||this||`.
    Spoiler,
    /// `(GM: this)` or `[secret:: this]`.
    Brackets,
    /// A line that ends in `(GM only)`.
    Remark,
    /// A cell of a secret column, or a row that such a column flags. Only the column's title is a marker.
    TableCell,
    /// A footnote or link definition that no public text cites.
    Footnote,
    /// A section with a line such as `Visibility: private`, or just that line if it hides its whole note.
    FlaggedSection,
}

impl SecretMarkup {
    /// True if the secret is the text between an opening and a closing marker.
    pub fn encloses(self) -> bool {
        matches!(
            self,
            Self::PairedComments
                | Self::Divider
                | Self::Html
                | Self::BbCode
                | Self::Fence
                | Self::Spoiler
                | Self::Brackets
        )
    }
}

/// One secret part of a body. Offsets count from the start of the body.
#[derive(Debug, Clone)]
pub struct SecretSpan {
    pub span: Range<usize>,
    pub rule: SecretMarkup,
    /// The part that makes it secret, such as a heading's line. It is empty for a comment.
    pub marker: Range<usize>,
    /// What ends it, such as `</section>`. For most secrets this is an empty range at the end of `span`.
    pub closer: Range<usize>,
}

impl SecretSpan {
    pub(super) fn new(span: Range<usize>, rule: SecretMarkup, marker: Range<usize>) -> Self {
        Self { closer: span.end..span.end, span, rule, marker }
    }

    /// The secret without its markers. For a callout that has only a title, that is the title.
    pub fn content(&self, body: &str) -> Range<usize> {
        let (span, marker) = (&self.span, &self.marker);
        let text = &body[span.clone()];
        let has_words = |range: Range<usize>| body[range].contains(char::is_alphanumeric);
        // A secret that was merged with an overlapping one may continue after its closer.
        let end = if self.closer.end == span.end { self.closer.start } else { span.end };
        match self.rule {
            SecretMarkup::Comment => {
                let (open, close) = if text.starts_with("%%") { ("%%", "%%") } else { ("<!--", "-->") };
                let is_closed = text[open.len()..].ends_with(close);
                span.start + open.len()..if is_closed { span.end - close.len() } else { span.end }
            }
            SecretMarkup::Callout if marker.end == span.end => {
                span.start + text.find(']').map_or(0, |bracket| bracket + 1)..span.end
            }
            SecretMarkup::FlaggedSection => span.clone(),
            SecretMarkup::Remark if body[marker.end..end].starts_with(':') => marker.end + 1..end,
            // These two kinds of marker may follow the words that they hide.
            SecretMarkup::Remark | SecretMarkup::PairedComments if has_words(span.start..marker.start) => {
                span.start..if has_words(marker.end..end) { end } else { marker.start }
            }
            _ => marker.end..end,
        }
    }
}

//! Finds the word that still stands in a value such as `~~Active~~ Done`.

use std::ops::Range;

use super::words::split_remark;

pub const STRIKE: &str = "~~";

/// Where the first word that is not struck out is, without any remark. The range is empty if every word is
/// struck out. Returns `None` if no word is.
pub fn standing_span(text: &str) -> Option<Range<usize>> {
    let marks: Vec<usize> = text.match_indices(STRIKE).map(|(offset, _)| offset).collect();
    let pairs = marks.chunks_exact(2);
    if pairs.len() == 0 {
        return None;
    }
    let starts = [0].into_iter().chain(pairs.clone().map(|pair| pair[1] + STRIKE.len()));
    let ends = pairs.map(|pair| pair[0]).chain([text.len()]);
    let mut stretches = starts.zip(ends).map(|(start, end)| start..end);
    let Some(stretch) = stretches.find(|stretch| text[stretch.clone()].contains(char::is_alphanumeric))
    else {
        return Some(text.len()..text.len());
    };
    let is_filler = |c: char| c.is_whitespace() || "*_=->→⇒,;/–—".contains(c);
    let rest = text[stretch.clone()].trim_start_matches(is_filler);
    let start = stretch.end - rest.len();
    Some(start..start + split_remark(rest).0.trim_end_matches(is_filler).len())
}

/// `Done` for `~~Active~~ Done`. A text with nothing struck out is returned whole.
pub fn standing(text: &str) -> &str {
    standing_span(text).map_or(text, |span| &text[span])
}

/// `text` with `word` in place of the one at `span`.
pub fn with_word(text: &str, span: Range<usize>, word: &str) -> String {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    if span.is_empty() {
        format!("{} {word} {after}", before.trim_end()).trim().to_owned()
    } else {
        format!("{before}{word}{after}")
    }
}

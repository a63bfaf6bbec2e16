//! Finds the lines that work as a property does, such as Kanka's `**Visibility:** Private` and Dataview's
//! `gm_only:: true`.

use std::ops::Range;

use super::vocabulary::may_mark_a_secret;
use super::{LinePrefix, SecretMarkup, SecretSpan};
use crate::markdown::outline::Outline;
use crate::markdown::secret_words::{SecretRules, is_hiding_flag, is_just_the_gm};
use crate::markdown::{lines, words};

const MAX_LINE_BYTES: usize = 64;
/// A longer value is prose: "Visibility: hidden by the fog".
const MAX_VALUE_WORDS: usize = 2;

pub struct FlagLine<'a> {
    pub line: Range<usize>,
    pub key: &'a str,
    /// The section that it hides, or `None` if it hides the whole note. A flag hides the whole note if it is
    /// above the first subheading, or is a Dataview field on a line of its own.
    pub section: Option<Range<usize>>,
}

impl FlagLine<'_> {
    /// True if the line is part of another secret, and so does not apply to the text outside that secret. A
    /// secret that a label starts does not count, since it also takes in the lines below the label.
    pub fn is_inside(&self, secrets: &[SecretSpan]) -> bool {
        let start = self.line.start;
        secrets.get(secrets.partition_point(|secret| secret.span.end <= start)).is_some_and(|secret| {
            secret.span.start < start
                && !matches!(secret.rule, SecretMarkup::Label | SecretMarkup::InlineProperty)
        })
    }
}

pub fn flag_lines<'a>(body: &'a str, outline: &'a Outline, rules: &SecretRules) -> Vec<FlagLine<'a>> {
    let short_lines =
        lines(outline.with_comments_blanked(body)).filter(|(_, line)| line.len() <= MAX_LINE_BYTES);
    let read = |(start, line): (usize, &'a str)| {
        memchr::memchr(b':', line.as_bytes())?;
        let prefix = LinePrefix::of(line);
        let (key, value) = prefix.text.split_once(':')?;
        if !may_mark_a_secret(key) {
            return None;
        }
        let bare = |text: &'a str| text.trim_matches(|c: char| !c.is_alphanumeric());
        let is_flag = is_hiding_flag(bare(key), bare(value))
            && !key.ends_with('\\')
            && !key.starts_with('#')
            && words::spans(value).count() <= MAX_VALUE_WORDS
            // "GM: Yes." is speech, and "Secret: 1" is a count.
            && !value.trim_end().ends_with(['.', '!', '?', '1'])
            && (value.starts_with(':') || !is_just_the_gm(key))
            && !rules.is_listed_as_public(key)
            && !outline.in_code(start + line.len() - prefix.text.len());
        if !is_flag {
            return None;
        }
        let headings =
            &outline.headings[..outline.headings.partition_point(|above| above.span.start < start)];
        let is_field_of_note = value.starts_with(':') && !prefix.bullet;
        let heading =
            headings.last().filter(|heading| !is_field_of_note && (heading.level > 1 || headings.len() > 1));
        let section = heading.map(|heading| heading.span.start..heading.end);
        Some(FlagLine { line: start..start + line.len(), key: bare(key), section })
    };
    short_lines.filter_map(read).collect()
}

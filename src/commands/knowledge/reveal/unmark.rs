//! Takes the markers off a secret that is not a section, callout or label: both tags of an HTML element,
//! both fences of a block, or a remark such as `(GM only)`.

use std::ops::Range;

use super::text::range_to_cut;
use crate::markdown::outline::Outline;
use crate::markdown::secret::{self, SecretMarkup, SecretSpan};
use crate::markdown::secret_words::SecretRules;
use crate::markdown::{lines, newline_of};

/// Returns each range of the body to edit and its replacement, last first. If a marker is alone on its lines,
/// the lines are removed too.
pub fn edits(body: &str, secret: &SecretSpan, rules: &SecretRules) -> Vec<(Range<usize>, String)> {
    let (marker, closer) = (&secret.marker, &secret.closer);
    let opener = &body[marker.clone()];
    // A title stays unless it is just a marker, since its words are the author's.
    let title =
        title_in(opener, secret.rule).filter(|title| !title.is_empty() && !rules.is_secret_label(title));
    let title = title.map(|title| title.to_owned() + &newline_of(body).repeat(2)).unwrap_or_default();
    if secret.rule == SecretMarkup::Fence && closer.is_empty() {
        // The text under `!!!` would turn into code if it kept its indentation.
        let text =
            lines(&body[marker.end..closer.start]).map(|(_, line)| line.strip_prefix("    ").unwrap_or(line));
        return vec![(marker.start..closer.start, title + &text.collect::<String>())];
    }
    if secret.rule == SecretMarkup::Brackets && opener.starts_with('(') {
        // The brackets are part of the sentence, so only the label goes.
        return vec![(marker.start + 1..range_to_cut(body, marker).end, String::new())];
    }
    let mut edits = Vec::new();
    if !closer.is_empty() {
        let starts_line = body[..closer.start].ends_with('\n');
        edits.push((if starts_line { range_to_cut(body, closer) } else { closer.clone() }, String::new()));
    }
    // `<!-- gm-only until act 3 -->` opens nothing without its closer.
    let probe = format!("{opener} text");
    let is_just_a_comment = secret.rule == SecretMarkup::PairedComments
        && secret::spans(&probe, &Outline::read(&probe), rules)
            .iter()
            .all(|found| found.span.end < probe.len());
    if !is_just_a_comment {
        edits.push((range_to_cut(body, marker), title));
    }
    edits
}

/// The text of a `<summary>`, of a `title:` line, or after the type of a block or a BBCode tag.
fn title_in(opener: &str, rule: SecretMarkup) -> Option<&str> {
    let (_, title) = match rule {
        SecretMarkup::Html => opener.split_once("<summary")?.1.rsplit_once("</")?.0.split_once('>')?,
        SecretMarkup::BbCode => opener.split_once(['=', '|'])?,
        SecretMarkup::Fence => opener
            .split_once("title:")
            .or_else(|| opener.trim_start_matches(|c: char| !c.is_alphanumeric()).split_once([' ', '[']))?,
        _ => return None,
    };
    Some(title.lines().next()?.trim_matches([' ', '"', ']', '}']))
}

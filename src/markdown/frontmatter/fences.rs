//! Finds where the frontmatter starts and ends, even when a `---` fence is misplaced or missing.

use std::ops::Range;

use super::entries::{is_blank_or_comment, is_stray, parse_key};
use crate::markdown::secret_words::SecretRules;
use crate::markdown::{bom_len, line_end, lines, yaml};

pub struct Extent {
    /// The lines of YAML, without the fences.
    pub yaml: Range<usize>,
    pub body_start: usize,
    pub has_closing_fence: bool,
}

/// Returns `None` for a note without frontmatter.
pub fn locate(text: &str) -> Option<Extent> {
    let start = after_opening_fence(text)?;
    if let Some((length, fence)) = lines(&text[start..]).find(|(_, line)| is_fence(line))
        && !includes_body_text(&text[start..start + length])
    {
        let end = start + length;
        return Some(Extent { yaml: start..end, body_start: end + fence.len(), has_closing_fence: true });
    }
    // Unclosed frontmatter is still read, so that `secret: true` and `gm_` properties keep their meaning.
    let end = end_of_property_lines(text, start)?;
    Some(Extent { yaml: start..end, body_start: end, has_closing_fence: false })
}

fn is_fence(line: &str) -> bool {
    line.starts_with("---") && line.trim_end() == "---"
}

fn after_opening_fence(text: &str) -> Option<usize> {
    let bom = bom_len(text);
    let (offset, line) = lines(&text[bom..]).find(|(_, line)| !line.trim().is_empty())?;
    if !is_fence(line) {
        return None;
    }
    let start = bom + offset + line.len();
    // Obsidian wants the fence on line 1, but a blank line above it must not expose `gm_` properties.
    let opens_frontmatter = offset == 0 || parse_key(&text[start..line_end(text, start)]).is_some();
    opens_frontmatter.then_some(start)
}

/// True if the text between two `---` lines has a secret heading, or a heading and then prose. The
/// author then forgot the closing fence, and the second `---` is a horizontal rule in the body.
fn includes_body_text(fenced: &str) -> bool {
    if !fenced.contains('#') {
        return false;
    }
    let from_first_heading = || fenced.lines().skip_while(|line| !line.starts_with('#'));
    let is_secret = |line: &str| line.starts_with("##") && SecretRules::default().is_secret_heading(line);
    let is_prose =
        |line: &str| is_stray(line) && parse_key(line).is_none() && !line.starts_with(['<', '=', '>']);
    from_first_heading().any(is_secret)
        || (from_first_heading().any(is_prose) && yaml::parse(fenced).is_err())
}

/// The end of the run of lines from `start` that look like properties, if there is one.
fn end_of_property_lines(text: &str, start: usize) -> Option<usize> {
    let mut end = None;
    let mut after_gap = false;
    for (offset, line) in lines(&text[start..]) {
        if line.starts_with("##") {
            break;
        }
        if is_blank_or_comment(line) {
            after_gap = true;
            continue;
        }
        let continues_value =
            end.is_some() && (line.starts_with([' ', '\t']) || (!after_gap && line.starts_with('-')));
        let starts_property = parse_key(line).is_some_and(|(key, _)| !key.contains(['*', '>']));
        if !continues_value && !starts_property {
            break;
        }
        end = Some(start + offset + line.len());
        after_gap = false;
    }
    end
}

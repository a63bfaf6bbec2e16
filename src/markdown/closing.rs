//! Finds the footer, footnotes and the like at the end of a section or note, so that new text can go above
//! them.

use std::ops::Range;

use super::outline::Outline;
use super::{line_start, lines};

const KANBAN_SETTINGS: &str = "kanban:settings";

/// Where the text in `within` ends, before any closing rule and its footer, footnotes, link definitions and Kanban settings.
pub fn end_of_text(body: &str, outline: &Outline, within: Range<usize>) -> usize {
    let is_settings =
        |comment: &&Range<usize>| body[comment.start + 2..].trim_start().starts_with(KANBAN_SETTINGS);
    let settings =
        outline.comments.iter().filter(|comment| within.contains(&comment.start)).find(is_settings);
    let end = settings.map_or(within.end, |comment| line_start(body, comment.start).max(within.start));
    // On a Kanban board, a horizontal rule sets the archive apart from the lanes.
    let archive = outline.headings.last().filter(|last| settings.is_some() && within.start < last.span.start);
    let end = archive
        .map(|last| last.span.start)
        .filter(|start| body[..*start].trim_end().ends_with("\n***"))
        .unwrap_or(end);

    let mut closing_start = None;
    let mut is_in_definition = false;
    for (offset, line) in lines(&body[within.start..end]) {
        let at = within.start + offset;
        if line.trim().is_empty() {
            continue;
        }
        let follows_text = !body[line_start(body, at.saturating_sub(1))..at].trim().is_empty();
        let is_continued = is_in_definition
            && (follows_text || line.starts_with([' ', '\t']))
            && !line.starts_with(['#', '-']);
        is_in_definition = is_continued || is_definition(line);
        // A rule right under a heading underlines it.
        let is_underline =
            || outline.headings.iter().any(|heading| heading.span.contains(&at) || heading.span.end == at);
        if (is_in_definition || (is_rule(line) && !is_underline())) && !outline.in_code(at) {
            closing_start.get_or_insert(at);
        } else if !is_in_italics(line) {
            closing_start = None;
        }
    }
    closing_start.unwrap_or(end)
}

/// Under a closing rule, a line such as `*Last edited by Sam*` is a footer.
fn is_in_italics(line: &str) -> bool {
    ['*', '_'].into_iter().any(|mark| {
        let inner = line.trim_end().strip_prefix(mark).and_then(|rest| rest.strip_suffix(mark));
        inner.is_some_and(|inner| !inner.is_empty() && !inner.starts_with([mark, ' ']))
    })
}

/// True for `---`, `***`, `___` and `* * *`.
fn is_rule(line: &str) -> bool {
    let marks = || line.chars().filter(|c| !c.is_whitespace());
    !line.starts_with([' ', '\t'])
        && ['-', '*', '_'].iter().any(|mark| marks().all(|c| c == *mark))
        && marks().count() >= 3
}

/// True for `[^1]: A footnote` and `[label]: path.md`, but not for `[Odo]: Good day`.
fn is_definition(line: &str) -> bool {
    let Some((label, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once("]:")) else {
        return false;
    };
    let is_address = |word: &str| word.contains(['/', '#', '<']) || word.contains(".md");
    !label.contains(['[', ']'])
        && (label.starts_with('^') || rest.split_whitespace().next().is_some_and(is_address))
}

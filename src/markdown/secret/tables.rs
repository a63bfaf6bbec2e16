//! Finds the secret columns of tables, and the rows that a column such as "Hidden?" flags.

use std::ops::Range;

use super::{Body, LinePrefix, SecretMarkup, SecretSpan, is_escaped};
use crate::markdown::secret_words::is_hiding_flag;
use crate::markdown::{lines, outline};

/// What people type in a table for "yes".
const TICKS: [&str; 6] = ["x", "X", "✓", "✔", "✔️", "✅"];

pub fn find(body: &Body<'_>, secrets: &mut Vec<SecretSpan>) {
    let text = body.text;
    if memchr::memchr(b'|', text.as_bytes()).is_none() {
        return;
    }
    let mut previous: Option<Range<usize>> = None;
    // The title of each column of the current table, and whether it is secret.
    let mut columns: Vec<(&str, bool)> = Vec::new();
    let mut may_hide = false;
    for (start, line) in lines(text) {
        let row = start..start + line.len();
        let is_row = line.contains('|') && outline::parse_heading_line(line).is_none();
        if !is_row {
            // A row that was wrapped, or that a comment has replaced, does not end its table.
            if LinePrefix::of(&body.source[row]).is_blank() && !is_in_comment(body, start) {
                columns.clear();
            }
            previous = None;
            continue;
        }
        if let Some(header) = previous.take()
            && is_delimiter_row(line)
            && !body.outline.in_code(row.start + line.len() - LinePrefix::of(line).text.len())
        {
            let titles = cells(text, &header).into_iter().map(|cell| content(&text[cell]));
            columns = titles.map(|title| (title, body.rules.is_secret_heading(title))).collect();
            may_hide = columns.iter().any(|(title, is_secret)| *is_secret || is_hiding_flag(title, "gm"));
            hide_cells(text, &header, &columns, true, secrets);
        }
        if may_hide && !columns.is_empty() {
            hide_cells(text, &row, &columns, false, secrets);
        }
        previous = Some(row);
    }
}

fn is_in_comment(body: &Body<'_>, offset: usize) -> bool {
    outline::any_span_contains(&body.outline.comments, offset)
}

fn hide_cells(
    text: &str,
    row: &Range<usize>,
    columns: &[(&str, bool)],
    is_header: bool,
    secrets: &mut Vec<SecretSpan>,
) {
    let cells = cells(text, row);
    let is_flagged = cells.iter().zip(columns).any(|(cell, (title, _))| {
        let value = content(&text[cell.clone()]);
        // A number is a count or a difficulty, though `1` is a word for yes.
        value != "1" && is_hiding_flag(title, if TICKS.contains(&value) { "yes" } else { value })
    });
    if is_flagged {
        return secrets.push(SecretSpan::new(row.clone(), SecretMarkup::TableCell, row.start..row.start));
    }
    // An unescaped `|` makes a cell too many, and pushes the secret to the right.
    let surplus = cells.len().saturating_sub(columns.len());
    let mut last_secret_column = None;
    for (index, cell) in cells.into_iter().enumerate() {
        if columns.get(index).is_some_and(|(_, is_secret)| *is_secret) {
            last_secret_column = Some(index);
        }
        if last_secret_column.is_some_and(|column| index <= column + surplus) {
            let source = &text[cell.clone()];
            let start = cell.end - source.trim_start_matches(['|', ' ']).len();
            let end = start + content(source).len();
            let marker = if is_header { start..end } else { start..start };
            let closer = end..cell.end;
            secrets.push(SecretSpan { span: cell, rule: SecretMarkup::TableCell, marker, closer });
        }
    }
}

fn is_delimiter_row(line: &str) -> bool {
    line.contains('-') && line.chars().all(|c| matches!(c, '|' | '-' | ':' | '>') || c.is_whitespace())
}

fn content(cell: &str) -> &str {
    cell.trim_start_matches(['|', ' ']).trim_end()
}

/// Each cell of a row, with the `|` before it. The `|` of a `[[link|label]]` divides nothing.
fn cells(text: &str, row: &Range<usize>) -> Vec<Range<usize>> {
    let line = LinePrefix::of(&text[row.clone()]).text;
    let (start, line) = (row.end - line.len(), line.trim_end());
    let mut starts = vec![0];
    let mut in_link = false;
    let last_link_end = line.rfind("]]").unwrap_or(0);
    for (offset, byte) in line.bytes().enumerate() {
        match byte {
            b'[' if offset < last_link_end && line[offset..].starts_with("[[") => in_link = true,
            b']' => in_link = false,
            b'|' if offset > 0 && !in_link && !is_escaped(line, offset) => starts.push(offset),
            _ => {}
        }
    }
    if starts.last().is_some_and(|last| &line[*last..] != "|") {
        starts.push(line.len());
    }
    starts.windows(2).map(|pair| start + pair[0]..start + pair[1]).collect()
}

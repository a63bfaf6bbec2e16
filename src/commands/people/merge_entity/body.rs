//! Moves the text of a merged note into the note that stays, under the heading `## From <name>`.

use std::collections::HashSet;

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::markdown::outline::Heading;
use crate::markdown::{Note, literal};
use crate::model::wording::OwnSection;

/// The highest level that a moved heading may have, so that it lies under `## From <name>`.
const TOP_LEVEL: usize = 3;
/// The deepest level of heading that Markdown has.
const DEEPEST_LEVEL: usize = 6;

/// Inserts the source's text before the target's Chronicle. `conflicts` are bullets to put above that text.
pub fn merge(
    transaction: &mut Transaction,
    source_note: &Note,
    source: &Record,
    target: &Record,
    conflicts: &[String],
) -> Result<()> {
    let mut parts = vec![format!("## From {}", source.name), conflicts.join("\n")];
    parts.extend(frontmatter_as_comment(source_note));
    parts.push(with_lowered_headings(transaction, source_note, &source.name).trim().to_owned());
    parts.extend(missing_comment_end(source_note).map(str::to_owned));
    parts.retain(|part| !part.is_empty());
    let text = parts.join("\n\n").replace("\r\n", "\n");

    let target_file = transaction.open(&target.path)?;
    let chronicle = transaction.find_own_heading(&target_file.note, OwnSection::Chronicle);
    let end = chronicle.map_or(target_file.note.body().len(), |heading| heading.span.start);
    transaction.insert(&target.path, 0..end, &text, None)
}

/// If the frontmatter may have YAML comments, returns all of it inside `%% %%`, so that they are not lost.
fn frontmatter_as_comment(note: &Note) -> Option<String> {
    let yaml = &note.text()[note.yaml_span()?];
    yaml.contains('#').then(|| format!("%%\n{}%%", literal::without_comments_and_fences(yaml)))
}

/// If the note ends inside a comment, returns the marker that closes it. Left open, the comment would
/// hide the rest of the target.
fn missing_comment_end(note: &Note) -> Option<&'static str> {
    let comment = &note.body()[note.outline().comments.last()?.clone()];
    let end_marker = if comment.starts_with("%%") { "%%" } else { "-->" };
    let is_closed = comment.len() >= 4 && comment.ends_with(end_marker);
    if is_closed { None } else { Some(end_marker) }
}

/// Returns the note's body without its title, and with every other heading at [`TOP_LEVEL`] or deeper.
fn with_lowered_headings(transaction: &Transaction, note: &Note, name: &str) -> String {
    let headings = &note.outline().headings;
    let title = transaction.find_heading(note, name).filter(|heading| heading.level == 1);
    let is_title = |heading: &Heading| title.as_ref().is_some_and(|title| title.span == heading.span);
    let highest_level =
        headings.iter().filter(|heading| !is_title(heading)).map(|heading| heading.level).min();
    let levels_down = TOP_LEVEL.saturating_sub(highest_level.unwrap_or(TOP_LEVEL));
    let secrets = transaction.secret_spans(note);

    let mut body = String::new();
    let mut copied_up_to = 0;
    for heading in headings {
        // An underlined heading inside a secret does not end the secret, but a `#` heading would.
        let start = heading.span.start;
        if heading.underlined && secrets.iter().any(|secret| secret.start < start && start < secret.end) {
            continue;
        }
        body += &note.body()[copied_up_to..start];
        copied_up_to = heading.span.end;

        let text = heading_text(note, heading, name);
        // A title that holds more than the name, such as a comment, is kept.
        if is_title(heading) && text.trim() == heading.title {
            continue;
        }
        // A heading that is too deep becomes bold text. A secret one stays a heading, to hide what follows it.
        let level = heading.level + levels_down;
        if level > DEEPEST_LEVEL && !transaction.settings().secrets.is_secret_heading(&heading.title) {
            body += &format!("**{text}**\n");
        } else {
            body += &format!("{} {text}\n", "#".repeat(level.clamp(TOP_LEVEL, DEEPEST_LEVEL)));
        }
    }
    body + &note.body()[copied_up_to..]
}

/// Returns a heading as written, without its `#` marks. The Chronicle is renamed, as the target has its own.
fn heading_text(note: &Note, heading: &Heading, note_name: &str) -> String {
    if OwnSection::Chronicle.has_title(&heading.title) {
        return format!("{} of {note_name}", heading.title);
    }
    let line = note.body()[heading.span.clone()].lines().next().unwrap_or_default();
    let text = if heading.underlined { line } else { line.trim_start_matches([' ', '#']).trim_start() };
    text.to_owned()
}

/// Refuses the merge if a secret line of the source has become public in the target.
///
/// That can happen when a secret heading and its subheading both end up at the deepest level.
pub fn ensure_no_secret_is_exposed(
    before: &Campaign,
    transaction: &Transaction,
    source: &Record,
    target: &Record,
) -> Result<()> {
    let body_in = |view: View<'_>, note: &Record| {
        view.record(&note.path).map(|note| note.body.to_string()).unwrap_or_default()
    };
    let source_body = body_in(before.gm(), source);
    let public_before = body_in(before.narrator(), source) + &body_in(before.narrator(), target);
    let public_after = body_in(transaction.narrator_view(), target);

    let lines_before: HashSet<&str> = public_before.lines().map(str::trim).collect();
    let lines_after: HashSet<&str> = public_after.lines().map(str::trim).collect();
    // The set answers for nearly every line, which saves searching the whole text for each.
    let was_public = |line: &str| lines_before.contains(line) || public_before.contains(line);
    let is_exposed = |line: &str| line.contains(' ') && lines_after.contains(line) && !was_public(line);
    if source_body.lines().map(str::trim).any(is_exposed) {
        return Err(Error::new(Code::RuledOut, "the text cannot be moved without changing what is secret")
            .in_file(&source.path)
            .with_hint("merge these two by hand"));
    }
    Ok(())
}

//! Takes the structure of a template's body: its headings, labels, tables, tasks and queries.
//!
//! Its prose is mostly advice to whoever fills it in, so a sentence stays only if the other notes of the type
//! kept it too.

use std::ops::Range;

use super::placeholders::{Filled, NAME, UNFILLED, is_sample, is_word_for_name};
use super::properties::usable_tag;
use super::{Form, FormSection, NewNote, names};
use crate::markdown::outline::{any_span_contains, parse_heading_line};
use crate::markdown::secret::{self, LinePrefix};
use crate::markdown::{Note, lines, literal};
use crate::model::wording::OwnSection;

const MAX_WORDS_IN_A_LABEL: usize = 4;

pub fn read(template: &Note, filled: &Filled, new: &NewNote<'_>) -> Form {
    let mut form = Form::default();
    let mut section_level = usize::MAX;
    for line in structure(template, filled, new) {
        let text = filled.resolve(&line.text, literal::inline);
        match parse_heading_line(&text).filter(|_| line.is_heading) {
            Some((1, title))
                if line.text.contains(NAME) && form.title.is_none() && form.sections.is_empty() =>
            {
                form.title = Some(title.to_owned());
                continue;
            }
            Some((level, title)) if level <= section_level => {
                section_level = level;
                form.sections.push(FormSection { title: title.to_owned(), text: String::new() });
            }
            _ => {}
        }
        let part = form.sections.last_mut().map_or(&mut form.preamble, |section| &mut section.text);
        if !text.is_empty() || !part.ends_with("\n\n") {
            *part += &format!("{text}\n");
        }
    }
    let last = form.sections.last_mut().map_or(&mut form.preamble, |section| &mut section.text);
    // A closing rule has nothing left under it.
    *last = last.trim_end().trim_end_matches("\n---").to_owned();
    form.sections.retain(|section| !OwnSection::Chronicle.has_title(&section.title));
    form
}

struct KeptLine {
    text: String,
    is_heading: bool,
}

fn structure(template: &Note, filled: &Filled, new: &NewNote<'_>) -> Vec<KeptLine> {
    // A comment, or a secret between two markers, is removed whole: half of one would hide or show the wrong
    // text.
    let secrets_of = |note: &Note| secret::spans(note.body(), note.outline(), &new.settings.secrets);
    let enclosed = secrets_of(template)
        .into_iter()
        .filter(|secret| secret.marker.is_empty() || !secret.closer.is_empty());
    let note = Note::parse(format!(
        "\n{}",
        secret::remove_spans(template.body(), enclosed.map(|secret| secret.span))
    ));
    let (body, outline, secrets) = (note.body(), note.outline(), secrets_of(&note));

    let mut kept = Vec::new();
    let mut skipped_until = 0;
    for (start, line) in lines(body) {
        let span: Range<usize> = start..start + line.len();
        let line = line.trim_end();
        if start < skipped_until {
            continue;
        }
        let mut keep = |text: &str, is_heading| kept.push(KeptLine { text: text.to_owned(), is_heading });
        let is_secret = secrets.iter().any(|secret| secret.span.contains(&start));
        let is_fence = LinePrefix::of(line).text.starts_with("```") || line.starts_with("~~~");
        if let Some(block) = outline.code.iter().find(|block| is_fence && span.contains(&block.start)) {
            skipped_until = block.end;
            let source = &body[start..block.end];
            if any_span_contains(&outline.queries, block.start) && !source.contains(UNFILLED) {
                keep(source.trim_end(), false);
            }
        } else if let Some(heading) = outline.headings.iter().find(|heading| heading.span.start == start) {
            let is_title = heading.level == 1 && outline.headings[0].span == heading.span;
            match heading_text(&heading.title, is_title) {
                Some(title) => keep(&format!("{} {title}", "#".repeat(heading.level)), true),
                None => skipped_until = heading.end,
            }
            skipped_until = skipped_until.max(heading.span.end);
        } else if let Some(text) = line_text(line, &body[span.end..], is_secret, filled, new) {
            keep(&text, false);
        } else if secrets.iter().any(|secret| span.contains(&secret.marker.start)) {
            keep(&body[start..marker_end(&secrets, &span)], false);
        }
    }
    kept
}

fn marker_end(secrets: &[secret::SecretSpan], line: &Range<usize>) -> usize {
    let markers = secrets.iter().map(|secret| &secret.marker).filter(|marker| line.contains(&marker.start));
    markers.map(|marker| marker.end.min(line.end)).max().unwrap_or(line.start)
}

/// A heading without what is left to fill in, or `None` if nothing else is in it.
fn heading_text(title: &str, is_title: bool) -> Option<String> {
    let inside = title.split_once('[').and_then(|(before, rest)| Some((before, rest.split_once(']')?)));
    let title = match inside {
        Some((before, (word, after))) if is_word_for_name(word) => format!("{before}{NAME}{after}"),
        _ => title.to_owned(),
    };
    let stands_for_name = is_sample(&title) || is_word_for_name(&title) || names::says_template(&title);
    if is_title && stands_for_name {
        return Some(NAME.to_string());
    }
    if !is_sample(&title) {
        return Some(title);
    }
    let fixed =
        title.split(['[', '<', '{', UNFILLED]).next()?.trim_end_matches([' ', ':', '-', '–', '(', '*']);
    (fixed.contains(char::is_alphabetic) && !is_sample(fixed)).then(|| fixed.to_owned())
}

/// What stays of a line that is not a heading. `following` is the text after it.
fn line_text(
    line: &str,
    following: &str,
    is_secret: bool,
    filled: &Filled,
    new: &NewNote<'_>,
) -> Option<String> {
    let text = LinePrefix::of(line).text;
    let prefix = &line[..line.len() - text.len()];
    let is_rule = |text: &str| text.contains("--") && text.chars().all(|c| "-|: ".contains(c));
    let is_table_head = text.starts_with('|')
        && following.lines().next().is_some_and(|next| is_rule(LinePrefix::of(next).text));
    if line.trim_matches(['>', ' ']).is_empty() || is_rule(text) || is_table_head {
        return Some(line.to_owned());
    }
    if let Some((_, title)) = secret::callout(line) {
        return Some(
            if is_sample(title) { line.trim_end_matches(title).trim_end() } else { line }.to_owned(),
        );
    }
    if text.starts_with('#') && text.split_whitespace().all(|word| word.starts_with('#')) {
        let tags: Vec<&str> = text.split_whitespace().filter_map(|tag| usable_tag(tag, new)).collect();
        return (!tags.is_empty()).then(|| format!("{prefix}{}", tags.join(" ")));
    }
    let is_query =
        |text: &str| ["`=", "`$=", "`INPUT[", "`VIEW["].iter().any(|start| text.starts_with(start));
    if let Some((label, value)) = split_label(text) {
        let is_kept = filled.is_complete(value) || (is_query(value) && !value.contains(UNFILLED));
        let is_about_the_template = is_sample(label) || label.contains("[[") || names::says_template(label);
        return (!is_about_the_template)
            .then(|| if is_kept { line.to_owned() } else { format!("{prefix}{label}") });
    }
    let is_task = text.strip_prefix("[ ] ").is_some_and(|task| !is_sample(task));
    let is_view = (text.starts_with("![[") && text.contains(".base")) || is_query(text);
    let is_shared = !is_sample(text) && new.all_agree(|neighbour| neighbour.body.contains(line));
    let is_kept = is_task || (is_view && !text.contains(UNFILLED)) || is_shared || filled.is_complete(text);
    (is_kept && !is_secret).then(|| line.to_owned())
}

/// Splits `**Age:** 40`, `**Age**: 40`, `age:: 40` or `Age: 40` after the label and its marks.
fn split_label(text: &str) -> Option<(&str, &str)> {
    let colon = text.find(':')?;
    let value = text[colon..].trim_start_matches(':');
    let value =
        value.strip_prefix("**").filter(|_| text[..colon].matches("**").count() == 1).unwrap_or(value);
    let label = &text[..text.len() - value.len()];
    let is_whole =
        label.matches('*').count().is_multiple_of(2) && (value.is_empty() || value.starts_with(' '));
    let is_short = label.split_whitespace().count() <= MAX_WORDS_IN_A_LABEL || label.starts_with("**");
    (is_whole && is_short).then_some((label, value.trim()))
}

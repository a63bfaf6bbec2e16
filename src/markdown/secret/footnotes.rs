//! Finds the footnotes and link definitions that no public text cites. A footnote that only a secret cites
//! belongs to that secret, and must stay hidden even if the secret is deleted.

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::{Body, LinePrefix, SecretMarkup, SecretSpan};
use crate::markdown::outline::{any_span_contains, parse_heading_line};
use crate::markdown::{lines, plain};

/// `[^1]: a footnote` or `[map]: maps/cellar.png`.
struct Definition {
    /// In lower case, with the `^` of a footnote.
    id: String,
    marker: Range<usize>,
    span: Range<usize>,
}

/// `secrets` are the body's other secrets, sorted and merged.
pub fn find(body: &Body<'_>, secrets: &[SecretSpan]) -> Vec<SecretSpan> {
    if memmem::find(body.text.as_bytes(), b"]:").is_none() {
        return Vec::new();
    }
    let hidden = definitions(body);
    if hidden.is_empty() {
        return Vec::new();
    }
    let secret_spans: Vec<_> = secrets.iter().map(|secret| secret.span.clone()).collect();
    let definition_spans: Vec<_> = hidden.iter().map(|definition| definition.span.clone()).collect();
    let public_citations = |within: Range<usize>| {
        citations(body.text, within).filter(|(offset, _)| !any_span_contains(&secret_spans, *offset))
    };
    let mut cited: Vec<String> = public_citations(0..body.text.len())
        .filter(|(offset, _)| !any_span_contains(&definition_spans, *offset))
        .map(|(_, id)| id)
        .collect();
    let mut by_id: FxHashMap<String, Vec<Definition>> = FxHashMap::default();
    for definition in hidden {
        by_id.entry(definition.id.clone()).or_default().push(definition);
    }
    // A public footnote may cite another.
    while let Some(id) = cited.pop() {
        if by_id.contains_key(&id) && !body.rules.is_secret_markup(&id) {
            let texts =
                by_id.remove(&id).into_iter().flatten().map(|public| public.marker.end..public.span.end);
            cited.extend(texts.flat_map(public_citations).map(|(_, id)| id));
        }
    }
    let as_secret = |hidden: Definition| SecretSpan::new(hidden.span, SecretMarkup::Footnote, hidden.marker);
    by_id.into_values().flatten().map(as_secret).collect()
}

/// The offset and id of everything in square brackets.
fn citations(text: &str, within: Range<usize>) -> impl Iterator<Item = (usize, String)> {
    memchr::memchr_iter(b'[', &text.as_bytes()[within.clone()]).filter_map(move |distance| {
        let rest = &text[within.start + distance + 1..within.end];
        let length = rest.find(['[', ']']).filter(|length| rest[*length..].starts_with(']'))?;
        Some((within.start + distance, id_of(&rest[..length])))
    })
}

fn id_of(label: &str) -> String {
    plain::one_line(label).to_lowercase()
}

fn definitions(body: &Body<'_>) -> Vec<Definition> {
    let mut definitions: Vec<Definition> = Vec::new();
    let (mut in_footnote, mut after_blank) = (false, false);
    for (start, line) in lines(body.text) {
        let (prefix, end) = (LinePrefix::of(line), start + line.len());
        if prefix.is_blank() {
            after_blank = true;
            continue;
        }
        let text_start = end - prefix.text.len();
        if let Some(label) = defined_label(&prefix).filter(|_| !body.outline.in_code(text_start)) {
            in_footnote = label.starts_with('^');
            let marker = text_start..text_start + label.len() + "[]:".len();
            definitions.push(Definition { id: id_of(label), marker, span: start..end });
        } else {
            in_footnote &= prefix.indent >= 2 || (!after_blank && parse_heading_line(line).is_none());
            if in_footnote && let Some(footnote) = definitions.last_mut() {
                footnote.span.end = end;
            }
        }
        after_blank = false;
    }
    definitions
}

/// The label that a line defines. `[Jake]: Hello` is a line of chat, so a link must look like an address.
fn defined_label<'a>(line: &LinePrefix<'a>) -> Option<&'a str> {
    let (label, rest) = line.text.strip_prefix('[')?.split_once("]:")?;
    let (address, title) = rest.trim().split_once(' ').unwrap_or((rest.trim(), ""));
    let is_address = address.trim_end_matches('.').contains(['/', '.', '#']) || address.starts_with('<');
    let is_link =
        is_address && (title.is_empty() || title.starts_with(['"', '\'', '(']) || title.contains('>'));
    (!line.bullet && !label.contains(['[', ']']) && (label.starts_with('^') || is_link)).then_some(label)
}

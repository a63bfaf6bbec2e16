//! Finds the references to notes that are not ordinary links: link definitions, and what is in code blocks.

use std::ops::Range;

use super::link::{self, Link};
use super::outline::{Outline, any_span_contains};
use super::{line_end, line_start, lines};

/// How deep Admonition blocks are followed into each other.
const MAX_DEPTH: usize = 4;
const MAX_PATH_BYTES: usize = 300;

/// A link, or a note's path or name read as one.
pub struct Embedded {
    pub link: Link,
    pub place: Place,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Place {
    /// `[label]: path.md`, which reference-style links use.
    Definition,
    /// A link in a code block that a plugin shows as text, such as Admonition's `ad-note`.
    RenderedBlock,
    /// A bare path in RPG Manager's block.
    PluginPath,
    Query,
    Code,
}

/// Every such reference in a note's body, in order.
pub fn find(body: &str, outline: &Outline) -> Vec<Embedded> {
    let definitions = link::definitions(body).into_iter().filter(|link| !outline.in_code(link.span.start));
    let mut found: Vec<Embedded> =
        definitions.map(|link| Embedded { link, place: Place::Definition }).collect();
    found.extend(in_code(body, outline, 0));
    found.sort_by_key(|embedded| embedded.link.span.start);
    found
}

fn in_code(text: &str, outline: &Outline, depth: usize) -> Vec<Embedded> {
    let mut found = Vec::new();
    for span in &outline.code {
        let source = &text[span.clone()];
        let is_fenced = source.contains('\n') && (source.starts_with("```") || source.starts_with("~~~"));
        let (language, start, inside) = if is_fenced {
            let start = line_end(source, 0);
            let end = line_start(source, source.trim_end().len()).max(start);
            (source[..start].trim_start_matches(['`', '~', ' ']).to_lowercase(), start, &source[start..end])
        } else {
            (String::new(), 0, source)
        };
        let is_inline_query = source.trim_start_matches(['`', '$']).starts_with('=');
        let in_block = if language.starts_with("ad-") && depth < MAX_DEPTH {
            in_admonition(inside, depth)
        } else if language.starts_with("rpgmanager") {
            with_paths(inside, Place::RenderedBlock, Place::PluginPath)
        } else if is_inline_query || any_span_contains(&outline.queries, span.start) {
            with_paths(inside, Place::Query, Place::Query)
        } else {
            with_paths(inside, Place::Code, Place::Code)
        };
        found.extend(
            in_block
                .into_iter()
                .map(|Embedded { link, place }| Embedded { link: link.moved_by(span.start + start), place }),
        );
    }
    found
}

fn in_admonition(text: &str, depth: usize) -> Vec<Embedded> {
    let outline = Outline::read(text);
    let links = link::find(text)
        .into_iter()
        .chain(link::definitions(text))
        .filter(|link| !outline.in_code(link.span.start));
    links
        .map(|link| Embedded { link, place: Place::RenderedBlock })
        .chain(in_code(text, &outline, depth + 1))
        .collect()
}

/// The links in some code, and the paths. In a query, any quoted text may be a note's name.
fn with_paths(text: &str, link_place: Place, path_place: Place) -> Vec<Embedded> {
    let mut found: Vec<Embedded> =
        link::find(text).into_iter().map(|link| Embedded { link, place: link_place }).collect();
    if path_place != Place::Query && !text.contains(".md") {
        return found;
    }
    for span in lines(text).flat_map(|(start, line)| {
        values_in(line).into_iter().map(move |span| start + span.start..start + span.end)
    }) {
        let is_in_single_quotes = text[..span.start].ends_with('\'');
        let value = if is_in_single_quotes {
            text[span.clone()].replace("''", "'")
        } else {
            text[span.clone()].to_owned()
        };
        let target = value.strip_suffix(".md").or((path_place == Place::Query).then_some(&value));
        if let Some(target) =
            target.filter(|target| !target.contains("[[") && (1..=MAX_PATH_BYTES).contains(&target.len()))
        {
            let target = target.to_owned();
            let link = Link {
                span: span.clone(),
                target,
                target_span: span,
                anchor: None,
                label: None,
                embed: false,
                wiki: false,
            };
            found.push(Embedded { link, place: path_place });
        }
    }
    found
}

/// Where a line has quoted text, or else the value of `key: value` or `- value`.
fn values_in(line: &str) -> Vec<Range<usize>> {
    let end = line.trim_end().len();
    let after_dash = line.len() - line.trim_start_matches([' ', '\t', '>', '-']).len();
    let start = line[..end].find(": ").map_or(after_dash, |colon| colon + 2).min(end);
    let value = line[start..end].trim_start();
    let start = end - value.len();
    if value.len() > 1 && value.starts_with('\'') && value.ends_with('\'') {
        return vec![Range { start: start + 1, end: end - 1 }];
    }
    let quote = if line.contains('"') { '"' } else { '\'' };
    if !line.contains('"') && value.ends_with(".md") {
        return vec![Range { start, end }];
    }
    let quotes: Vec<usize> = line.match_indices(quote).map(|(at, _)| at).collect();
    quotes.chunks_exact(2).map(|pair| pair[0] + 1..pair[1]).collect()
}

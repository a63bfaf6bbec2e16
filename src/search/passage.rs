//! A note as the index sees it: its names and its passages.
//!
//! The public document depends on this note's public text alone, never on another note, so that no
//! change elsewhere can make it stale.

use std::path::Path;

use super::row::{Row, RowFlag, content_key};
use crate::markdown::fields::Lookup;
use crate::markdown::outline::Outline;
use crate::markdown::prose::{self, split_block_id};
use crate::markdown::{Fields, Note, link, plain};
use crate::model::identity::{Identity, uncommented};
use crate::model::{Kind, Settings, chronicle};
use crate::storage::paths;

/// A longer paragraph is split, at a line's or a sentence's end.
const LONGEST_PARAGRAPH: usize = 2200;
const LONGEST_LIST: usize = 400;

const PROSE_KEYS: [&str; 11] = [
    "role",
    "description",
    "summary",
    "situation",
    "stakes",
    "next_step",
    "if_filled",
    "if_ignored",
    "dark_future",
    "impulse",
    "scarcity",
];

#[derive(Debug, Clone)]
pub struct Passage {
    pub heading: String,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Document {
    pub key: u64,
    pub secret: bool,
    pub kind: Kind,
    pub name: String,
    /// Aliases and triggers.
    pub other_names: Vec<String>,
    /// Never empty: a note with no text has its name for a passage.
    pub passages: Vec<Passage>,
}

/// The key of the document that an audience reads for a row.
pub fn key_for(row: &Row, gm: bool) -> u64 {
    let whole = row.is(RowFlag::Secret) || (gm && row.is(RowFlag::HasSecretParts));
    if whole { !row.content_key } else { row.content_key }
}

/// The keys of all a row's documents: one, or two where the GM reads more.
pub fn keys(row: &Row) -> impl Iterator<Item = u64> + use<> {
    let (public, whole) = (key_for(row, false), key_for(row, true));
    [public].into_iter().chain((whole != public).then_some(whole))
}

pub fn has_secret_properties(fields: &Fields, settings: &Settings) -> bool {
    fields.keys().any(|key| settings.secrets.is_secret_property(key))
        || prose_properties(fields, settings, true) != prose_properties(fields, settings, false)
}

/// A property with a link is left to the GM's document: it is secret if what it links to is.
fn prose_properties(fields: &Fields, settings: &Settings, gm: bool) -> Vec<String> {
    let is_prose = |key: &str| PROSE_KEYS.iter().any(|known| crate::markdown::fields::same_key(known, key));
    let shown =
        fields.keys().filter_map(|key| match (settings.secrets.is_secret_property(key), is_prose(key)) {
            (true, _) if gm => {
                Some(format!("{key}: {}", crate::markdown::fields::display(fields.value(key)?)))
            }
            (false, true) if gm => fields.text(key),
            (false, true) => {
                Some(uncommented(&fields.text(key)?).into_owned()).filter(|text| link::find(text).is_empty())
            }
            _ => None,
        });
    shown.map(|text| prose::flat(&text)).filter(|text| !text.is_empty()).collect()
}

pub fn read_documents(
    root: &Path,
    row: &Row,
    settings: &Settings,
    wants: impl Fn(u64) -> bool,
) -> Vec<Document> {
    let Ok(Some(read)) = paths::read_text(root, &row.path) else { return Vec::new() };
    if content_key(&row.path, &read.text, settings) != row.content_key {
        return Vec::new();
    }
    let note = Note::parse(read.text);
    keys(row)
        .filter(|&key| wants(key))
        .map(|key| Document::of(row, &note, settings, key != row.content_key))
        .collect()
}

impl Document {
    pub fn of(row: &Row, note: &Note, settings: &Settings, gm: bool) -> Self {
        let identity = Identity::of(&row.path, note, settings, row.is(RowFlag::LinksToSecret));
        let body = if gm { note.body().to_owned() } else { identity.public_body(note) };
        let key = key_for(row, gm);
        Self {
            key,
            secret: key != row.content_key,
            kind: identity.kind,
            passages: passages(&identity.name, note.fields(), &body, settings, gm),
            name: identity.name,
            other_names: [identity.aliases, identity.triggers].concat(),
        }
    }
}

pub fn passages(name: &str, fields: &Fields, body: &str, settings: &Settings, gm: bool) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut add = |heading: &str, text: &str| {
        let text = plain::printable(text.trim());
        if !text.is_empty() {
            passages.push(Passage { heading: heading.to_owned(), text: text.into_owned() });
        }
    };
    pieces(&prose_properties(fields, settings, gm).join("\n"), LONGEST_PARAGRAPH)
        .for_each(|piece| add("", piece));
    let outline = Outline::read(body);
    let mut headings = outline.headings.iter().peekable();
    let mut trail: Vec<(usize, String)> = Vec::new();
    for span in prose::paragraphs(body, &outline) {
        while let Some(heading) = headings.next_if(|heading| heading.span.start < span.start) {
            trail.retain(|(level, _)| *level < heading.level);
            if !(heading.level == 1 && heading.is_titled(name)) {
                trail.push((heading.level, plain::shortened(&prose::flat(&heading.title), 200)));
            }
        }
        let heading = trail.iter().map(|(_, title)| title.as_str()).collect::<Vec<_>>().join(" › ");
        let lines = body[span].lines().filter(|line| !chronicle::is_struck(line));
        let text = link::unlinked(&lines.map(|line| split_block_id(line).0).collect::<Vec<_>>().join("\n"));
        let ends_lines = text
            .lines()
            .filter(|line| line.starts_with("- ") || line.ends_with(['.', '?', '!', '"', '”']))
            .count();
        let is_list = ends_lines > 1 && 2 * ends_lines > text.lines().count();
        pieces(&text, if is_list { LONGEST_LIST } else { LONGEST_PARAGRAPH })
            .for_each(|piece| add(&heading, piece));
    }
    if passages.is_empty() {
        passages.push(Passage { heading: String::new(), text: name.to_owned() });
    }
    passages
}

/// Parts of about equal length, none much longer than `longest`.
fn pieces(mut text: &str, longest: usize) -> impl Iterator<Item = &str> {
    let aim = text.len() / text.len().div_ceil(longest).max(1);
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let window = &text[..text.floor_char_boundary(aim + LONGEST_PARAGRAPH / 2)];
        let nearest = |marks: &[&str]| {
            let ends =
                marks.iter().flat_map(|mark| window.match_indices(*mark)).map(|(at, mark)| at + mark.len());
            ends.min_by_key(|end| end.abs_diff(aim))
        };
        let cut = match text.len() <= longest {
            true => text.len(),
            false => (nearest(&["\n- ", ".\n", "?\n", "!\n", "\"\n", "”\n", "|\n"])
                .map(|end| crate::markdown::line_start(text, end)))
            .or((window.len() == text.len() && text.len() <= LONGEST_PARAGRAPH).then_some(text.len()))
            .or_else(|| nearest(&[". ", "? ", "! ", "。"]))
            .or_else(|| nearest(&[" ", "\n"]))
            .unwrap_or(window.len()),
        };
        let piece;
        (piece, text) = text.split_at(cut);
        Some(piece)
    })
}

//! Keeps markup out of passages. Most lines have none and stay as they are written, which is much faster
//! than reading every note as markdown.

use std::borrow::Cow;

use crate::markdown::outline::Outline;
use crate::markdown::prose::split_block_id;
use crate::markdown::{link, readable, secret};
use crate::model::chronicle;

const MARKUP: [&str; 7] = ["![", "`", "~~", "<", "{{", "::", "[!"];

/// The body without the fenced blocks that belong to plugins, such as stat blocks. `None` if it has none.
pub fn without_plugin_blocks(body: &str, outline: &Outline) -> Option<String> {
    let is_plugin_block = |code: &str| {
        let is_fenced = code.starts_with("```") || code.starts_with("~~~");
        is_fenced && code.contains('\n') && readable::blocks(code).is_empty()
    };
    let spans: Vec<_> =
        outline.code.iter().filter(|&span| is_plugin_block(&body[span.clone()])).cloned().collect();
    if spans.is_empty() { None } else { Some(secret::remove_spans(body, spans)) }
}

/// A paragraph without its struck lines, block ids, link brackets, pictures and plugin fields.
pub fn searchable_text(paragraph: &str) -> String {
    let lines = paragraph.lines().filter(|line| !chronicle::is_struck(line));
    let lines = lines.map(|line| without_markup(split_block_id(line).0)).filter(|line| !line.is_empty());
    link::strip_links(&lines.collect::<Vec<_>>().join("\n"))
}

fn without_markup(line: &str) -> Cow<'_, str> {
    let has_markup = line.starts_with('>')
        || (line.contains(['[', '`', '~', '<', '{', ':']) && MARKUP.iter().any(|mark| line.contains(mark)));
    // Only the GM's document still has comments, and their marks show what is secret.
    if !has_markup || line.contains("%%") || line.contains("<!--") {
        return line.into();
    }
    let text = readable::line(line.trim_start());
    let is_bullet = line.trim_start_matches([' ', '\t', '>']).starts_with("- ");
    if is_bullet && !text.is_empty() { format!("- {text}").into() } else { text.into() }
}

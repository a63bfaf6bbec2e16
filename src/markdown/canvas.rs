//! Finds the notes and texts on an Obsidian canvas, and where each is written in the canvas's JSON.

use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::bom_len;

#[derive(Deserialize)]
struct Canvas<'a> {
    #[serde(borrow, default)]
    nodes: Vec<Node<'a>>,
}

#[derive(Deserialize)]
struct Node<'a> {
    #[serde(borrow)]
    file: Option<&'a RawValue>,
    #[serde(borrow)]
    text: Option<&'a RawValue>,
}

/// The path of a file node, or the markdown of a text node.
pub struct Card<'a> {
    pub is_file: bool,
    pub content: String,
    /// The JSON between the quotes, and where it starts in the canvas.
    source: &'a str,
    start: usize,
}

/// The cards in order, or `None` if the text is not a canvas.
pub fn cards(text: &str) -> Option<Vec<Card<'_>>> {
    let canvas: Canvas<'_> = serde_json::from_str(&text[bom_len(text)..]).ok()?;
    let cards = canvas.nodes.into_iter().filter_map(|node| {
        let quoted = node.file.or(node.text)?.get();
        let content = serde_json::from_str(quoted).ok()?;
        let source = &quoted[1..quoted.len() - 1];
        Some(Card {
            is_file: node.file.is_some(),
            content,
            source,
            start: source.as_ptr().addr() - text.as_ptr().addr(),
        })
    });
    Some(cards.collect())
}

impl Card<'_> {
    /// The edit to the canvas that replaces a range of the card's content.
    pub fn edit(&self, range: Range<usize>, with: &str) -> (Range<usize>, String) {
        let quoted = Value::from(with).to_string();
        (
            self.offset_in_canvas(range.start)..self.offset_in_canvas(range.end),
            quoted[1..quoted.len() - 1].to_owned(),
        )
    }

    fn offset_in_canvas(&self, offset_in_content: usize) -> usize {
        let mut offset = 0;
        for c in self.content[..offset_in_content].chars() {
            offset += match self.source.as_bytes()[offset..] {
                [b'\\', b'u', ..] => "\\u0000".len() * c.len_utf16(),
                [b'\\', ..] => 2,
                _ => c.len_utf8(),
            };
        }
        self.start + offset
    }
}

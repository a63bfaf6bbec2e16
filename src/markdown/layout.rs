//! Finds where each part of one property's value is written. This is the only module that uses yaml-edit.

use std::ops::Range;
use std::str::FromStr;

use yaml_edit::{MappingEntry, SyntaxKind, YamlFile, YamlNode};

use super::frontmatter::obsidian_only_value;
use super::{indent_of, lines};

/// The positions within one top-level property. Offsets count from the start of its source.
pub struct Layout {
    pub root: Pair,
    pub comments: Vec<Range<usize>>,
}

/// A key and its value.
#[derive(Debug)]
pub struct Pair {
    pub key_start: usize,
    /// Just past the colon.
    pub value_start: usize,
    pub value: Node,
}

/// One YAML value.
#[derive(Debug)]
pub struct Node {
    /// Without the white space and comments around it. It is empty for a value that is left blank.
    pub span: Range<usize>,
    pub shape: Shape,
    /// True for YAML's flow style: `[a, b]` or `{a: b}`.
    pub bracketed: bool,
}

#[derive(Debug)]
pub enum Shape {
    Scalar,
    List(Vec<Node>),
    Map(Vec<Pair>),
}

/// Returns `None` unless `source` is exactly one property that yaml-edit can parse.
pub fn read(source: &str) -> Option<Layout> {
    let source = mask_links(source);
    let file = YamlFile::from_str(&source).ok()?;
    let document = read_node(&source, &YamlNode::Mapping(file.document()?.as_mapping()?))?;
    let Shape::Map(pairs) = document.shape else { return None };
    let [root] = <[Pair; 1]>::try_from(pairs).ok()?;
    Some(Layout { root, comments: find_comments(&source)? })
}

/// Returns `None` if the lexer skipped some text, because its offsets are then wrong.
fn find_comments(source: &str) -> Option<Vec<Range<usize>>> {
    let mut comments = Vec::new();
    let mut offset = 0;
    for (kind, token) in yaml_edit::lex(source) {
        if kind == SyntaxKind::COMMENT {
            comments.push(offset..offset + token.trim_end().len());
        }
        offset += token.len();
    }
    (offset == source.len()).then_some(comments)
}

/// Overwrites each unquoted link or placeholder with letters, so that it parses as one scalar of the
/// same length.
fn mask_links(source: &str) -> String {
    let mut masked = source.to_owned();
    let mut mask = |span: Range<usize>| masked.replace_range(span.clone(), &"x".repeat(span.len()));
    for (line_start, line) in lines(source) {
        let indent = indent_of(line);
        if let Some(value) = obsidian_only_value(&line[indent..]) {
            mask(line_start + indent + value.start..line_start + indent + value.end);
            continue;
        }
        for (close, _) in line.match_indices("]]") {
            if let Some(open) = line[..close].rfind("[[")
                && !line[open + 2..close].contains(['[', ']', '"', '\''])
            {
                mask(line_start + open..line_start + close + 2);
            }
        }
    }
    masked
}

fn read_node(source: &str, parsed: &YamlNode) -> Option<Node> {
    let range = parsed.byte_range();
    let text = source.get(range.start as usize..range.end as usize)?;
    let start = range.end as usize - text.trim_start().len();
    let (shape, bracketed) = match parsed {
        YamlNode::Sequence(list) => {
            let items = list.values().map(|item| read_node(source, &item)).collect::<Option<_>>()?;
            (Shape::List(items), list.is_flow_style())
        }
        YamlNode::Mapping(map) => {
            let pairs = map.entries().map(|entry| read_pair(source, &entry)).collect::<Option<_>>()?;
            (Shape::Map(pairs), map.is_flow_style())
        }
        _ => (Shape::Scalar, false),
    };
    // yaml-edit's range for a list or a map can include the comments after it.
    let last_child_end = match &shape {
        Shape::List(items) => items.last().map(|item| item.span.end),
        Shape::Map(pairs) => pairs.last().map(|pair| pair.value.span.end),
        Shape::Scalar => None,
    };
    let end = if bracketed {
        after_closing_bracket(source, last_child_end.unwrap_or(start + 1))?
    } else {
        last_child_end.unwrap_or(start + text.trim().len())
    };
    Some(Node { span: start..end.max(start), shape, bracketed })
}

/// The offset just past the next `]` or `}` that is not in a comment.
fn after_closing_bracket(source: &str, from: usize) -> Option<usize> {
    for (offset, line) in lines(source.get(from..)?) {
        let before_comment = line.split('#').next().unwrap_or_default();
        if let Some(bracket) = before_comment.find([']', '}']) {
            return Some(from + offset + bracket + 1);
        }
    }
    None
}

fn read_pair(source: &str, entry: &MappingEntry) -> Option<Pair> {
    let key = read_node(source, &entry.key_node()?)?.span;
    let value_start = key.end + source[key.end..].find(':')? + 1;
    let mut value = Node { span: value_start..value_start, shape: Shape::Scalar, bracketed: false };
    if let Some(parsed) = entry.value_node() {
        let node = read_node(source, &parsed)?;
        if !node.span.is_empty() {
            value = node;
        }
    }
    Some(Pair { key_start: key.start, value_start, value })
}

//! Where each value of one property stands in the source. The only module that knows yaml-edit.

use std::ops::Range;
use std::str::FromStr;

use yaml_edit::{SyntaxKind, YamlFile, YamlNode};

use super::{frontmatter, indent_of, lines};

#[derive(Debug)]
pub struct Node {
    /// Without the white space and comments around it; empty for a value that is left blank.
    pub span: Range<usize>,
    pub shape: Shape,
    pub bracketed: bool,
}

#[derive(Debug)]
pub enum Shape {
    Scalar,
    List(Vec<Node>),
    Map(Vec<Pair>),
}

#[derive(Debug)]
pub struct Pair {
    pub key_start: usize,
    /// Just past the colon.
    pub value_start: usize,
    pub value: Node,
}

pub struct Layout {
    pub root: Pair,
    pub comments: Vec<Range<usize>>,
}

pub fn read(entry: &str) -> Option<Layout> {
    let masked = masked(entry);
    let file = YamlFile::from_str(&masked).ok()?;
    let root = node(&masked, &YamlNode::Mapping(file.document()?.as_mapping()?))?;
    let Shape::Map(mut pairs) = root.shape else { return None };
    let mut offset = 0;
    let mut comments = Vec::new();
    for (kind, token) in yaml_edit::lex(&masked) {
        if kind == SyntaxKind::COMMENT {
            comments.push(offset..offset + token.trim_end().len());
        }
        offset += token.len();
    }
    let root = pairs.pop().filter(|_| pairs.is_empty() && offset == masked.len())?;
    Some(Layout { root, comments })
}

/// Overwrites unquoted links and the like with letters, so that they lay out as one scalar.
fn masked(entry: &str) -> String {
    let mut masked = entry.to_owned();
    let mut mask = |span: Range<usize>| masked.replace_range(span.clone(), &"x".repeat(span.len()));
    for (at, line) in lines(entry) {
        let start = at + indent_of(line);
        if let Some(value) = frontmatter::loose_value(line.trim_start_matches([' ', '\t'])) {
            mask(start + value.start..start + value.end);
            continue;
        }
        for (close, _) in line.match_indices("]]") {
            if let Some(open) = line[..close].rfind("[[")
                && !line[open + 2..close].contains(['[', ']', '"', '\''])
            {
                mask(at + open..at + close + 2);
            }
        }
    }
    masked
}

fn node(source: &str, parsed: &YamlNode) -> Option<Node> {
    let position = parsed.byte_range();
    let text = source.get(position.start as usize..position.end as usize)?;
    let start = position.end as usize - text.trim_start().len();
    let mut end = start + text.trim().len();
    let (shape, bracketed) = match parsed {
        YamlNode::Sequence(list) => {
            let items = list.values().map(|item| node(source, &item)).collect::<Option<_>>()?;
            (Shape::List(items), list.is_flow_style())
        }
        YamlNode::Mapping(map) => {
            let pairs = map.entries().map(|entry| pair(source, &entry)).collect::<Option<_>>()?;
            (Shape::Map(pairs), map.is_flow_style())
        }
        _ => (Shape::Scalar, false),
    };
    let last_end = match &shape {
        Shape::List(items) => items.last().map(|item| item.span.end),
        Shape::Map(pairs) => pairs.last().map(|pair| pair.value.span.end),
        Shape::Scalar => None,
    };
    if bracketed {
        end = closing_bracket(source, last_end.unwrap_or(start + 1))?;
    } else if let Some(last_end) = last_end {
        end = last_end;
    }
    Some(Node { span: start..end.max(start), shape, bracketed })
}

fn closing_bracket(source: &str, from: usize) -> Option<usize> {
    lines(source.get(from..)?).find_map(|(at, line)| {
        let found = line.find([']', '}', '#'])?;
        (!line[found..].starts_with('#')).then_some(from + at + found + 1)
    })
}

fn pair(source: &str, entry: &yaml_edit::MappingEntry) -> Option<Pair> {
    let key = node(source, &entry.key_node()?)?.span;
    let value_start = key.end + source[key.end..].find(':')? + 1;
    let blank = Node { span: value_start..value_start, shape: Shape::Scalar, bracketed: false };
    let value = match entry.value_node() {
        Some(value) => Some(node(source, &value)?).filter(|value| !value.span.is_empty()),
        None => None,
    };
    Some(Pair { key_start: key.start, value_start, value: value.unwrap_or(blank) })
}

//! The smallest change of source that moves one property toward a new value, in its author's style.

use std::ops::Range;

use serde_json::Value;

use super::layout::{Layout, Node, Pair, Shape};
use super::{Fields, indent_of, line_end, line_start, spliced, yaml_writer};

pub struct Restyler<'a> {
    pub source: &'a str,
    pub layout: &'a Layout,
    pub newline: &'static str,
}

/// Where a value stands: under a key, or in a list.
#[derive(Clone, Copy)]
struct Slot<'a> {
    node: &'a Node,
    pair: Option<&'a Pair>,
    in_brackets: bool,
}

impl Restyler<'_> {
    /// The source with the first difference between `old` and `new` mended.
    pub fn step(&self, old: &Value, new: &Value) -> Option<String> {
        let root = &self.layout.root;
        self.mend(Slot { node: &root.value, pair: Some(root), in_brackets: false }, old, new)
    }

    /// Only the comments of `range`, each on a line: a person's words outlive the value beside them.
    pub fn comments_in(&self, range: Range<usize>) -> String {
        let pad = " ".repeat(indent_of(&self.source[line_start(self.source, range.start)..]));
        let inside = self.layout.comments.iter().filter(|comment| range.contains(&comment.start));
        inside.map(|span| format!("{pad}{}{}", &self.source[span.clone()], self.newline)).collect()
    }

    fn mend(&self, slot: Slot<'_>, old: &Value, new: &Value) -> Option<String> {
        let node = slot.node;
        match (&node.shape, old, new) {
            (Shape::Map(pairs), Value::Object(old), Value::Object(new))
                if pairs.len() == old.len() && (node.bracketed || !new.is_empty()) =>
            {
                self.mend_map(node, pairs, old, new)
            }
            (Shape::List(items), Value::Array(was), Value::Array(now))
                if items.len() == was.len()
                    && (node.bracketed || !now.is_empty())
                    && !(was.is_empty() && yaml_writer::wants_lines(new)) =>
            {
                self.mend_list(node, items, was, now)
            }
            _ => Some(self.replace(slot, new)),
        }
    }

    fn mend_map(&self, node: &Node, pairs: &[Pair], old: &Fields, new: &Fields) -> Option<String> {
        let spans: Vec<_> = pairs.iter().map(|pair| pair.key_start..pair.value.span.end).collect();
        for (pair, (key, was)) in pairs.iter().zip(old) {
            if let Some(now) = new.get(key).filter(|now| *now != was) {
                let slot = Slot { node: &pair.value, pair: Some(pair), in_brackets: node.bracketed };
                return self.mend(slot, was, now);
            }
        }
        if let Some((key, value)) = new.iter().find(|(key, _)| !old.contains_key(*key)) {
            if node.bracketed {
                return Some(self.insert_bracketed(
                    node,
                    &spans,
                    spans.len(),
                    &yaml_writer::pair(key, value),
                ));
            }
            let entry = yaml_writer::entry(key, value, self.column(pairs.first()?.key_start), self.newline);
            let at = line_end(self.source, node.span.end);
            return Some(spliced(self.source, at..at, &entry));
        }
        let gone = old.keys().position(|key| !new.contains_key(key))?;
        let shares_a_dash = !self.opens_line(spans[gone].start);
        Some(match spans.get(gone + 1) {
            _ if node.bracketed => self.remove_bracketed(node, &spans, gone),
            Some(next) if shares_a_dash => self.cut(spans[gone].start..next.start, ""),
            _ => self.remove_lines(spans[gone].clone()),
        })
    }

    fn mend_list(&self, node: &Node, items: &[Node], old: &[Value], new: &[Value]) -> Option<String> {
        let spans: Vec<_> = items.iter().map(|item| item.span.clone()).collect();
        let at = old.iter().zip(new).take_while(|(was, now)| was == now).count();
        if old.len() == new.len() {
            let slot = Slot { node: items.get(at)?, pair: None, in_brackets: node.bracketed };
            return self.mend(slot, &old[at], &new[at]);
        }
        let from_dash = |item: &Node| Some(self.dash_before(item.span.start)?..item.span.end);
        if old.len() > new.len() {
            return Some(match node.bracketed {
                true => self.remove_bracketed(node, &spans, at),
                false => self.remove_lines(from_dash(&items[at])?),
            });
        }
        let spelt = self.spell_like(items.last(), &new[at], node.bracketed);
        if node.bracketed {
            return Some(self.insert_bracketed(node, &spans, at, &spelt));
        }
        let dash = from_dash(items.first()?)?.start;
        let indent = self.column(dash);
        let in_lines = items.iter().any(|item| matches!(item.shape, Shape::Map(_)) && !item.bracketed);
        let item = match &new[at] {
            Value::Object(map) if in_lines && !map.is_empty() => {
                yaml_writer::block(&new[at], indent + 2, self.newline).trim_start().to_owned()
            }
            _ => spelt + self.newline,
        };
        let place = match at {
            0 => line_start(self.source, dash),
            _ => line_end(self.source, items[at - 1].span.end),
        };
        Some(spliced(self.source, place..place, &format!("{}- {item}", " ".repeat(indent))))
    }

    /// The dash that opens the list item at `offset`.
    fn dash_before(&self, offset: usize) -> Option<usize> {
        let in_comment = |at: &usize| self.layout.comments.iter().any(|span| span.contains(at));
        self.source[..offset].rmatch_indices('-').map(|(at, _)| at).find(|at| !in_comment(at))
    }

    fn replace(&self, slot: Slot<'_>, new: &Value) -> String {
        let span = slot.node.span.clone();
        let spelt = self.spell_like(Some(slot.node), new, slot.in_brackets);
        let Some(pair) = slot.pair else { return self.cut(span, &spelt) };
        let key_line_end = line_end(self.source, pair.value_start);
        if yaml_writer::wants_lines(new) && !slot.in_brackets {
            let block = yaml_writer::block(new, self.column(pair.key_start) + 2, self.newline);
            let end = line_end(self.source, span.end);
            let comments = self.comments_in(pair.value_start..span.end);
            let rest = &self.source[span.end..end];
            return spliced(self.source, pair.value_start..end, &[rest, &comments, &block].concat());
        }
        let on_lines = !matches!(slot.node.shape, Shape::Scalar) && !slot.node.bracketed;
        if on_lines && span.start >= key_line_end {
            let rest = self.remove_lines(span);
            return spliced(&rest, pair.value_start..pair.value_start, &format!(" {spelt}"));
        }
        match span.is_empty() {
            true => self.cut(span, &format!(" {spelt}")),
            false => self.cut(span, &spelt),
        }
    }

    /// Spells a string with the quotes that `model` has.
    fn spell_like(&self, model: Option<&Node>, new: &Value, in_brackets: bool) -> String {
        let quote = model.and_then(|node| self.source[node.span.clone()].chars().next());
        match (quote, new) {
            (Some('"'), Value::String(text)) => yaml_writer::double_quoted(text),
            (Some('\''), Value::String(text)) if !text.contains(yaml_writer::needs_escape) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            _ => yaml_writer::inline(new, in_brackets),
        }
    }

    fn insert_bracketed(&self, node: &Node, spans: &[Range<usize>], at: usize, item: &str) -> String {
        let Some(last) = spans.last() else {
            return spliced(self.source, node.span.start + 1..node.span.start + 1, item);
        };
        let own_lines = self.opens_line(last.start);
        let gap = match own_lines {
            true => format!("{}{}", self.newline, " ".repeat(self.column(last.start))),
            false => " ".to_owned(),
        };
        if let Some(next) = spans.get(at) {
            return spliced(self.source, next.start..next.start, &format!("{item},{gap}"));
        }
        let end = line_end(self.source, last.end);
        if !own_lines || end > node.span.end {
            return spliced(self.source, last.end..last.end, &format!(",{gap}{item}"));
        }
        let rest = self.source[last.end..end].trim_end();
        let line = match rest.trim_start().starts_with(',') {
            true => format!("{rest}{gap}{item},"),
            false => format!(",{rest}{gap}{item}"),
        };
        spliced(self.source, last.end..last.end + rest.len(), &line)
    }

    fn remove_bracketed(&self, node: &Node, spans: &[Range<usize>], at: usize) -> String {
        let span = spans[at].clone();
        let rest = self.source[span.end..line_end(self.source, span.end)].trim();
        let rest = rest.trim_start_matches(',').trim_start();
        if self.opens_line(span.start) && (rest.is_empty() || rest.starts_with('#')) {
            return self.remove_lines(span);
        }
        let range = match (spans.get(at + 1), at) {
            (Some(next), _) => span.start..next.start,
            (None, 0) => node.span.start + 1..node.span.end - 1,
            (None, _) => spans[at - 1].end..span.end,
        };
        self.cut(range, "")
    }

    fn remove_lines(&self, span: Range<usize>) -> String {
        let range = line_start(self.source, span.start)..line_end(self.source, span.end);
        spliced(self.source, range.clone(), &self.comments_in(range))
    }

    /// Replaces `range`, and moves the comments that it held to the next line.
    fn cut(&self, range: Range<usize>, with: &str) -> String {
        let end = line_end(self.source, range.end);
        let kept = spliced(self.source, end..end, &self.comments_in(range.clone()));
        spliced(&kept, range, with)
    }

    fn column(&self, offset: usize) -> usize {
        offset - line_start(self.source, offset)
    }

    fn opens_line(&self, offset: usize) -> bool {
        self.source[line_start(self.source, offset)..offset].trim().is_empty()
    }
}

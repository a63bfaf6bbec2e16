//! Edits one property's YAML toward a new value in small steps, keeping its author's quotes, brackets,
//! indentation and comments.

use std::ops::Range;

use serde_json::Value;

use super::amount::Amount;
use super::layout::{Layout, Node, Pair, Shape};
use super::{Fields, indent_of, line_end, line_start, spliced, yaml_writer};

/// The source of one top-level property. Each edit returns the whole new source, or `None` if the
/// edit cannot be made in place.
pub struct Restyler<'a> {
    pub source: &'a str,
    pub layout: &'a Layout,
    pub newline: &'static str,
}

/// A value, and what surrounds it.
#[derive(Clone, Copy)]
struct Target<'a> {
    node: &'a Node,
    /// The pair whose value it is, or `None` for an item of a list.
    pair: Option<&'a Pair>,
    in_brackets: bool,
}

impl Restyler<'_> {
    /// Applies the first difference between `old` and `new`. Call it again on the result for the next.
    pub fn step(&self, old: &Value, new: &Value) -> Option<String> {
        let root = &self.layout.root;
        self.edit(Target { node: &root.value, pair: Some(root), in_brackets: false }, old, new)
    }

    /// The comments in `range`, each on a line of its own. An edit that removes the range keeps these.
    pub fn comments_in(&self, range: Range<usize>) -> String {
        let indent = " ".repeat(indent_of(&self.source[line_start(self.source, range.start)..]));
        let comments = self.layout.comments.iter().filter(|comment| range.contains(&comment.start));
        comments.map(|comment| format!("{indent}{}{}", &self.source[comment.clone()], self.newline)).collect()
    }

    fn edit(&self, target: Target<'_>, old: &Value, new: &Value) -> Option<String> {
        let node = target.node;
        // Only brackets can spell an empty list or map, so a list or map without brackets is replaced whole
        // when it becomes empty.
        match (&node.shape, old, new) {
            (Shape::Map(pairs), Value::Object(old_map), Value::Object(new_map))
                if pairs.len() == old_map.len() && (node.bracketed || !new_map.is_empty()) =>
            {
                self.edit_map(node, pairs, old_map, new_map)
            }
            (Shape::List(items), Value::Array(old_items), Value::Array(new_items))
                if items.len() == old_items.len()
                    && (node.bracketed || !new_items.is_empty())
                    && !(old_items.is_empty() && yaml_writer::prefers_block_style(new)) =>
            {
                self.edit_list(node, items, old_items, new_items)
            }
            _ => Some(self.replace_value(target, new)),
        }
    }

    /// Changes one value, or else adds one key, or else removes one.
    fn edit_map(&self, map: &Node, pairs: &[Pair], old: &Fields, new: &Fields) -> Option<String> {
        for (pair, (key, old_value)) in pairs.iter().zip(old) {
            if let Some(new_value) = new.get(key)
                && new_value != old_value
            {
                let target = Target { node: &pair.value, pair: Some(pair), in_brackets: map.bracketed };
                return self.edit(target, old_value, new_value);
            }
        }
        let spans: Vec<_> = pairs.iter().map(|pair| pair.key_start..pair.value.span.end).collect();
        if let Some((key, value)) = new.iter().find(|(key, _)| !old.contains_key(*key)) {
            return self.append_pair(map, &spans, key, value);
        }
        let removed = old.keys().position(|key| !new.contains_key(key))?;
        Some(self.remove_pair(map, &spans, removed))
    }

    fn append_pair(&self, map: &Node, pairs: &[Range<usize>], key: &str, value: &Value) -> Option<String> {
        if map.bracketed {
            return Some(self.insert_in_brackets(map, pairs, pairs.len(), &yaml_writer::pair(key, value)));
        }
        let entry = yaml_writer::entry(key, value, self.column(pairs.first()?.start), self.newline);
        Some(self.insert(line_end(self.source, map.span.end), &entry))
    }

    fn remove_pair(&self, map: &Node, pairs: &[Range<usize>], index: usize) -> String {
        if map.bracketed {
            return self.remove_from_brackets(map, pairs, index);
        }
        let pair = pairs[index].clone();
        // The first pair of a list item shares its line with the dash, so the next pair moves up there.
        if !self.starts_line(pair.start)
            && let Some(next) = pairs.get(index + 1)
        {
            return self.replace_keeping_comments(pair.start..next.start, "");
        }
        self.remove_lines(pair)
    }

    /// Changes, removes or inserts the first item that differs.
    fn edit_list(&self, list: &Node, items: &[Node], old: &[Value], new: &[Value]) -> Option<String> {
        let index = old.iter().zip(new).take_while(|(old_item, new_item)| old_item == new_item).count();
        if old.len() == new.len() {
            let target = Target { node: items.get(index)?, pair: None, in_brackets: list.bracketed };
            return self.edit(target, &old[index], &new[index]);
        }
        let is_removal = old.len() > new.len();
        if list.bracketed {
            let spans: Vec<_> = items.iter().map(|item| item.span.clone()).collect();
            if is_removal {
                return Some(self.remove_from_brackets(list, &spans, index));
            }
            let item = self.format_like(items.last(), &new[index], true);
            return Some(self.insert_in_brackets(list, &spans, index, &item));
        }
        if is_removal {
            let item = &items[index].span;
            return Some(self.remove_lines(self.dash_before(item.start)?..item.end));
        }
        self.insert_dashed_item(items, index, &new[index])
    }

    fn insert_dashed_item(&self, items: &[Node], index: usize, value: &Value) -> Option<String> {
        let first_dash = self.dash_before(items.first()?.span.start)?;
        let indent = self.column(first_dash);
        let uses_block_maps = items.iter().any(|item| matches!(item.shape, Shape::Map(_)) && !item.bracketed);
        let item = match value {
            Value::Object(map) if uses_block_maps && !map.is_empty() => {
                yaml_writer::block(value, indent + 2, self.newline).trim_start().to_owned()
            }
            _ => self.format_like(items.last(), value, false) + self.newline,
        };
        let offset = match index {
            0 => line_start(self.source, first_dash),
            _ => line_end(self.source, items[index - 1].span.end),
        };
        Some(self.insert(offset, &format!("{}- {item}", " ".repeat(indent))))
    }

    /// The offset of the dash that opens the list item at `offset`.
    fn dash_before(&self, offset: usize) -> Option<usize> {
        let in_comment = |dash: &usize| self.layout.comments.iter().any(|comment| comment.contains(dash));
        self.source[..offset].rmatch_indices('-').map(|(dash, _)| dash).find(|dash| !in_comment(dash))
    }

    fn replace_value(&self, target: Target<'_>, new: &Value) -> String {
        let Target { node, pair, in_brackets } = target;
        let span = node.span.clone();
        let inline = self.format_like(Some(node), new, in_brackets);
        let Some(pair) = pair else { return self.replace_keeping_comments(span, &inline) };
        if yaml_writer::prefers_block_style(new) && !in_brackets {
            let block = yaml_writer::block(new, self.column(pair.key_start) + 2, self.newline);
            let end = line_end(self.source, span.end);
            let rest_of_line = &self.source[span.end..end];
            let comments = self.comments_in(pair.value_start..span.end);
            return spliced(self.source, pair.value_start..end, &[rest_of_line, &comments, &block].concat());
        }
        let is_block = !matches!(node.shape, Shape::Scalar) && !node.bracketed;
        if is_block && span.start >= line_end(self.source, pair.value_start) {
            let key_only = self.remove_lines(span);
            return spliced(&key_only, pair.value_start..pair.value_start, &format!(" {inline}"));
        }
        let space_after_colon = if span.is_empty() { " " } else { "" };
        self.replace_keeping_comments(span, &format!("{space_after_colon}{inline}"))
    }

    /// Formats a value on one line. A string gets the same kind of quotes as `example` has, and a number its plus sign.
    fn format_like(&self, example: Option<&Node>, value: &Value, in_brackets: bool) -> String {
        let old = example.map_or("", |node| &self.source[node.span.clone()]);
        let is_unquoted_amount = |text: &str| {
            Amount::parse(text).is_ok() && super::yaml::parse(text).is_ok_and(|read| read == text)
        };
        match (old.chars().next(), value) {
            // `1,250` would get quotes, since some readers take it for a number. But the author wrote the old
            // amount without quotes.
            (_, Value::String(text))
                if !in_brackets && is_unquoted_amount(old) && is_unquoted_amount(text) =>
            {
                text.clone()
            }
            (Some('+'), Value::Number(number)) if number.is_u64() => format!("+{number}"),
            (Some('"'), Value::String(text)) => yaml_writer::double_quoted(text),
            (Some('\''), Value::String(text)) if !text.contains(yaml_writer::needs_escape) => {
                format!("'{}'", text.replace('\'', "''"))
            }
            _ => yaml_writer::inline(value, in_brackets),
        }
    }

    /// Inserts `item` at `index` among the `children` of a bracketed list or map.
    fn insert_in_brackets(
        &self,
        parent: &Node,
        children: &[Range<usize>],
        index: usize,
        item: &str,
    ) -> String {
        let Some(last) = children.last() else { return self.insert(parent.span.start + 1, item) };
        let is_one_per_line = self.starts_line(last.start);
        let separator = if is_one_per_line {
            format!("{}{}", self.newline, " ".repeat(self.column(last.start)))
        } else {
            " ".to_owned()
        };
        if let Some(next) = children.get(index) {
            return self.insert(next.start, &format!("{item},{separator}"));
        }
        let last_line_end = line_end(self.source, last.end);
        let closes_on_last_line = last_line_end > parent.span.end;
        if !is_one_per_line || closes_on_last_line {
            return self.insert(last.end, &format!(",{separator}{item}"));
        }
        // A comment after the last item stays on that item's line, and a trailing comma is copied.
        let rest_of_line = self.source[last.end..last_line_end].trim_end();
        let replacement = if rest_of_line.trim_start().starts_with(',') {
            format!("{rest_of_line}{separator}{item},")
        } else {
            format!(",{rest_of_line}{separator}{item}")
        };
        spliced(self.source, last.end..last.end + rest_of_line.len(), &replacement)
    }

    /// Removes the child at `index` from a bracketed list or map, with one comma.
    fn remove_from_brackets(&self, parent: &Node, children: &[Range<usize>], index: usize) -> String {
        let child = children[index].clone();
        let rest_of_line = self.source[child.end..line_end(self.source, child.end)].trim();
        let after_comma = rest_of_line.trim_start_matches(',').trim_start();
        if self.starts_line(child.start) && (after_comma.is_empty() || after_comma.starts_with('#')) {
            return self.remove_lines(child);
        }
        let range = match children.get(index + 1) {
            Some(next) => child.start..next.start,
            None if index == 0 => parent.span.start + 1..parent.span.end - 1,
            None => children[index - 1].end..child.end,
        };
        self.replace_keeping_comments(range, "")
    }

    fn insert(&self, offset: usize, text: &str) -> String {
        spliced(self.source, offset..offset, text)
    }

    /// Removes the lines that `span` touches, and keeps their comments.
    fn remove_lines(&self, span: Range<usize>) -> String {
        let range = line_start(self.source, span.start)..line_end(self.source, span.end);
        spliced(self.source, range.clone(), &self.comments_in(range))
    }

    /// Replaces `range`, and moves the comments that were in it to the next line.
    fn replace_keeping_comments(&self, range: Range<usize>, with: &str) -> String {
        let with_comments = self.insert(line_end(self.source, range.end), &self.comments_in(range.clone()));
        spliced(&with_comments, range, with)
    }

    fn column(&self, offset: usize) -> usize {
        offset - line_start(self.source, offset)
    }

    /// True if only white space comes before `offset` on its line.
    fn starts_line(&self, offset: usize) -> bool {
        self.source[line_start(self.source, offset)..offset].trim().is_empty()
    }
}

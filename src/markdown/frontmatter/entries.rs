//! Splits frontmatter into its top-level properties by looking at lines, and parses one at a time.
//! This works even when the frontmatter as a whole is not valid YAML.

use std::ops::Range;

use serde_json::Value;

use crate::markdown::yaml::{self, YamlErrorKind};
use crate::markdown::{indent_of, lines, spliced};

/// Where one top-level property is written. Offsets count from the start of the note.
#[derive(Debug, Clone)]
pub struct PropertySource {
    pub key: String,
    /// The property's whole lines, without the blank lines and comment lines after them.
    pub span: Range<usize>,
    /// Just past the key's colon.
    pub value_start: usize,
}

pub fn is_blank_or_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.is_empty() || line.starts_with('#')
}

/// True for a line that cannot continue the value above it.
pub fn is_stray(line: &str) -> bool {
    !is_blank_or_comment(line) && !line.starts_with([' ', '\t', '-', ']', '}'])
}

/// The key that a line starts with, and the offset just past its colon.
pub fn parse_key(line: &str) -> Option<(&str, usize)> {
    let first = line.chars().next()?;
    if first == '"' || first == '\'' {
        let (key, rest) = line[1..].split_once(first)?;
        let value = rest.trim_start_matches(' ').strip_prefix(':')?;
        return Some((key, line.len() - value.len()));
    }
    if " \t#[]{}".contains(first) || line.starts_with("- ") {
        return None;
    }
    let bytes = line.as_bytes();
    let ends_key = |colon: &usize| matches!(bytes.get(colon + 1), None | Some(b' ' | b'\t' | b'\r' | b'\n'));
    let colon = memchr::memchr_iter(b':', bytes).find(ends_key)?;
    Some((line[..colon].trim_end(), colon + 1))
}

/// The top-level properties in the `yaml` part of a note's `text`.
pub fn split(text: &str, yaml: Range<usize>) -> Vec<PropertySource> {
    let source = &text[yaml.clone()];
    let top_level_indent = source.lines().find(|line| !is_blank_or_comment(line)).map_or(0, indent_of);
    let mut entries: Vec<PropertySource> = Vec::new();
    for (offset, line) in lines(source) {
        let start = yaml.start + offset;
        let end = start + line.len();
        let indent = indent_of(line);
        let is_nested = indent > top_level_indent;
        if !is_nested && let Some((key, after_colon)) = parse_key(&line[indent..]) {
            let value_start = start + indent + after_colon;
            entries.push(PropertySource { key: key.to_owned(), span: start..end, value_start });
        } else if let Some(last) = entries.last_mut()
            && (!is_blank_or_comment(line) || (is_nested && !line.trim().is_empty()))
        {
            last.span.end = end;
        }
    }
    entries
}

/// The value of the one property in `source`.
pub fn parse_value(source: &str) -> Result<Value, YamlErrorKind> {
    let parsed = match yaml::parse(source) {
        Ok(parsed) => parsed,
        Err(error) => yaml::parse(&quote_obsidian_values(source)).or(Err(error.kind))?,
    };
    match parsed {
        Value::Object(map) if map.len() == 1 => Ok(map.into_values().next().unwrap_or_default()),
        _ => Err(YamlErrorKind::Invalid),
    }
}

/// Quotes the values that Obsidian accepts and strict YAML does not, and turns leading tabs into spaces.
fn quote_obsidian_values(source: &str) -> String {
    let mut output = String::new();
    for line in source.lines() {
        let (indent, line) = line.split_at(indent_of(line));
        output.push_str(&indent.replace('\t', "  "));
        match obsidian_only_value(line) {
            Some(span) => {
                let quoted = Value::from(&line[span.clone()]).to_string();
                output.push_str(&spliced(line, span, &quoted));
            }
            None => output.push_str(line),
        }
        output.push('\n');
    }
    output
}

/// Finds a value that needs quotes in strict YAML but not in Obsidian: a lone dash, an unquoted
/// `[[link]]`, or a template's `{{placeholder}}`. The line must have had its indent removed.
pub fn obsidian_only_value(line: &str) -> Option<Range<usize>> {
    let after_dash = if line.starts_with("- ") { 2 } else { 0 };
    let after_key = after_dash + parse_key(&line[after_dash..]).map_or(0, |(_, after_colon)| after_colon);
    if after_key == 0 {
        return None;
    }
    let rest = line[after_key..].trim_start();
    // A ` #` inside a link is part of the link, so a comment can start only after the last one.
    let links_end = rest.rfind("]]").unwrap_or(0);
    let comment_start = rest[links_end..].find(" #").map_or(rest.len(), |offset| links_end + offset);
    let value = rest[..comment_start].trim_end();

    let is_nested_list = value.starts_with("[[[") || value.starts_with("[[\"");
    let is_link_or_placeholder = ["[[", "{{", "<%", "![["].iter().any(|opener| value.starts_with(opener));
    let needs_quotes = value == "-" || (is_link_or_placeholder && !is_nested_list);
    let start = line.len() - rest.len();
    needs_quotes.then_some(start..start + value.len())
}

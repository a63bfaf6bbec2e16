//! Finds the structure of a note's body: its code, comments and headings.
//!
//! Doubtful markdown is read in the way that keeps secrets. An unclosed fence and an indented block
//! do not count as code, so a secret marker inside one still hides its text.

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::secret::SecretSpan;
use super::{indent_of, lines, link, words};

/// A backtick inside a comment may have been taken for the start of code, so each such comment costs
/// another parse. After this many parses, nothing in the body counts as code.
const MAX_REPARSES: usize = 32;

const COMMENT_MARKERS: [(&str, &str); 2] = [("%%", "%%"), ("<!--", "-->")];

/// The languages of the code blocks in which Obsidian plugins keep queries and data.
const QUERY_LANGUAGES: [&str; 12] = [
    "dataview",
    "query",
    "tasks",
    "base",
    "meta-bind",
    "button",
    "leaflet",
    "compressed-json",
    "datacore",
    "folder-overview",
    "calendarium",
    "custom-frames",
];

/// Each list is in order, and offsets count from the start of the body.
#[derive(Debug, Default)]
pub struct Outline {
    /// Inline code and fenced blocks.
    pub code: Vec<Range<usize>>,
    /// The fenced blocks that belong to plugins such as Dataview. They are not prose.
    pub queries: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    pub headings: Vec<Heading>,
    /// The body with its comments blanked out, if it has any.
    blanked_body: Option<String>,
    /// The body's secret parts once they have been found, and a hash of the rules that found them.
    pub(super) secrets: OnceLock<(u64, Vec<SecretSpan>)>,
}

#[derive(Debug, Clone)]
pub struct Heading {
    pub level: usize,
    pub title: String,
    /// The heading's line, and its underline if it has one.
    pub span: Range<usize>,
    /// Where the text directly under the heading ends: at the next heading of any level.
    pub content_end: usize,
    /// Where the section ends, subsections included.
    pub end: usize,
    /// True if it is marked by a line of `=` or `-` under it, and not by `#`.
    pub underlined: bool,
}

impl Heading {
    /// Compares titles as names, ignoring letter case, accents, punctuation and link brackets.
    pub fn is_titled(&self, title: &str) -> bool {
        words::same_name(&link::strip_links_cow(&self.title), &link::strip_links_cow(title))
    }
}

impl Outline {
    pub fn read(body: &str) -> Self {
        let mut outline = Self::default();
        outline.find_code(body);
        outline.find_comments(body);
        outline.headings = outline.find_headings(outline.with_comments_blanked(body));
        outline
    }

    /// The body with spaces in place of its comments, so that offsets stay the same.
    pub fn with_comments_blanked<'a>(&'a self, body: &'a str) -> &'a str {
        self.blanked_body.as_deref().unwrap_or(body)
    }

    pub fn in_code(&self, offset: usize) -> bool {
        any_span_contains(&self.code, offset)
    }

    /// The first heading with this title.
    pub fn section(&self, title: &str) -> Option<&Heading> {
        self.headings.iter().find(|heading| heading.is_titled(title))
    }

    /// Replaces `code` and `queries` with those of `text`.
    fn find_code(&mut self, text: &str) {
        self.code.clear();
        self.queries.clear();
        let has_code_marker = match memchr::memchr2(b'`', b'~', text.as_bytes()) {
            Some(first) => {
                let rest = &text.as_bytes()[first..];
                memchr::memchr(b'`', rest).is_some() || memmem::find(rest, b"~~~").is_some()
            }
            None => false,
        };
        if !has_code_marker {
            return;
        }
        for (event, span) in Parser::new(text).into_offset_iter() {
            match event {
                Event::Code(_) => self.code.push(span),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                    if has_closing_fence(&text[span.clone()]) =>
                {
                    if is_query_language(&language) {
                        self.queries.push(span.clone());
                    }
                    self.code.push(span);
                }
                _ => {}
            }
        }
    }

    fn find_comments(&mut self, body: &str) {
        let mut blanked: Option<Vec<u8>> = None;
        let mut position = 0;
        let mut reparses = 0;
        while let Some(comment) = self.next_comment(body, position) {
            position = comment.end;
            let bytes = blanked.get_or_insert_with(|| body.as_bytes().to_vec());
            for byte in bytes[comment.clone()].iter_mut().filter(|byte| **byte != b'\n') {
                *byte = b' ';
            }
            if body[comment.clone()].contains(['`', '~']) {
                reparses += 1;
                let text = if reparses <= MAX_REPARSES { str::from_utf8(bytes).unwrap_or("") } else { "" };
                self.find_code(text);
            }
            self.comments.push(comment);
        }
        self.blanked_body = blanked.and_then(|bytes| String::from_utf8(bytes).ok());
    }

    /// The first comment that opens outside code, at or after `from`. An unclosed one runs to the end.
    fn next_comment(&self, body: &str, from: usize) -> Option<Range<usize>> {
        for distance in memchr::memchr2_iter(b'%', b'<', &body.as_bytes()[from..]) {
            let start = from + distance;
            let markers = COMMENT_MARKERS.iter().find(|(opening, _)| body[start..].starts_with(opening));
            if let Some((opening, closing)) = markers
                && !self.in_code(start)
            {
                let inside = start + opening.len();
                let length = memmem::find(&body.as_bytes()[inside..], closing.as_bytes());
                return Some(start..length.map_or(body.len(), |length| inside + length + closing.len()));
            }
        }
        None
    }

    fn find_headings(&self, text: &str) -> Vec<Heading> {
        let mut headings = Vec::new();
        // The previous line, if it started a paragraph. Only such a line can be an underlined heading.
        let mut paragraph_opening: Option<(usize, &str)> = None;
        let mut may_start_paragraph = true;
        for (offset, line) in lines(text) {
            let heading = match parse_heading_line(line) {
                Some((level, title)) => Some((level, title, offset)),
                None => paragraph_opening
                    .and_then(|(start, title)| Some((underline_level(line)?, title.trim(), start))),
            };
            paragraph_opening = None;
            if let Some((level, title, start)) = heading
                && !self.in_code(offset + indent_of(line))
            {
                headings.push(Heading {
                    level,
                    title: title.to_owned(),
                    span: start..offset + line.len(),
                    content_end: text.len(),
                    end: text.len(),
                    underlined: start < offset,
                });
                may_start_paragraph = true;
                continue;
            }
            if may_start_paragraph && !line.starts_with([' ', '\t', '\r', '\n', '-', '>', '|']) {
                paragraph_opening = Some((offset, line));
            }
            may_start_paragraph = line.trim_start().is_empty();
        }
        set_section_ends(&mut headings);
        headings
    }
}

fn set_section_ends(headings: &mut [Heading]) {
    let mut open_sections: Vec<usize> = Vec::new();
    for index in 0..headings.len() {
        let start = headings[index].span.start;
        if index > 0 {
            headings[index - 1].content_end = start;
        }
        while let Some(ended) = open_sections.pop_if(|open| ends_section(&headings[index], &headings[*open]))
        {
            headings[ended].end = start;
        }
        open_sections.push(index);
    }
}

/// A horizontal rule typed right under a line makes an underlined heading by accident. Such a
/// heading must not end a `#` section, which may be a secret one.
fn ends_section(heading: &Heading, section: &Heading) -> bool {
    heading.level <= section.level && (section.underlined || !heading.underlined)
}

/// True if one of the `spans` contains `offset`. The spans must be sorted and must not overlap.
pub fn any_span_contains(spans: &[Range<usize>], offset: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= offset)).is_some_and(|span| span.contains(&offset))
}

/// The level and title of a `#` heading: `## Role ##` gives `(2, "Role")`.
pub fn parse_heading_line(line: &str) -> Option<(usize, &str)> {
    let indent = line.bytes().take_while(|&byte| byte == b' ').count();
    let level = line[indent..].bytes().take_while(|&byte| byte == b'#').count();
    if indent >= 4 || !(1..=6).contains(&level) {
        return None;
    }
    let rest = &line[indent + level..];
    if !rest.is_empty() && !rest.starts_with(char::is_whitespace) {
        return None;
    }
    let title = rest.trim();
    let before_closing_hashes = title.trim_end_matches('#');
    Some((level, if before_closing_hashes.ends_with(' ') { before_closing_hashes.trim_end() } else { title }))
}

/// The level of the heading that a line of `=` or `-` makes of the line above it.
fn underline_level(line: &str) -> Option<usize> {
    let (mark, level) = match line.as_bytes() {
        [b'=', b'=', ..] => (b'=', 1),
        [b'-', b'-', ..] => (b'-', 2),
        _ => return None,
    };
    line.trim_end().bytes().all(|byte| byte == mark).then_some(level)
}

fn has_closing_fence(block: &str) -> bool {
    let block = block.trim_end();
    block.contains('\n') && (block.ends_with("```") || block.ends_with("~~~"))
}

fn is_query_language(language: &str) -> bool {
    let language = language.to_lowercase();
    QUERY_LANGUAGES.iter().any(|plugin| language.starts_with(plugin))
}

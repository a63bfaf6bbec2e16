//! The structure of a body: its code, comments and headings.
//!
//! Where markdown is doubtful the reading errs toward secrecy: an unclosed fence and an indented
//! block are not code, so the markers in them still count.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::{indent_of, lines, link, words};

/// Each comment that holds a backtick costs another parse; past this many, nothing counts as code.
const MAX_REPARSES: usize = 32;

#[derive(Debug, Default)]
pub struct Outline {
    pub code: Vec<Range<usize>>,
    /// Plugins' query blocks, which are not prose.
    pub queries: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    pub headings: Vec<Heading>,
    /// The body with its comments blanked out, if it has any.
    masked: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Heading {
    pub level: usize,
    pub title: String,
    /// The heading's own line or lines.
    pub span: Range<usize>,
    /// Where the next heading of any level starts.
    pub own_end: usize,
    /// Where the section ends, subsections included.
    pub end: usize,
    pub underlined: bool,
}

impl Heading {
    pub fn is_titled(&self, title: &str) -> bool {
        words::same_name(&link::unlinked(&self.title), &link::unlinked(title))
    }
}

impl Outline {
    pub fn read(body: &str) -> Self {
        let mut outline = Self::default();
        outline.find_code(body);
        outline.find_comments(body);
        outline.headings = outline.find_headings(outline.uncommented(body));
        outline
    }

    /// The body with spaces in place of its comments, so that offsets hold.
    pub fn uncommented<'a>(&'a self, body: &'a str) -> &'a str {
        self.masked.as_deref().unwrap_or(body)
    }

    pub fn in_code(&self, offset: usize) -> bool {
        covers(&self.code, offset)
    }

    pub fn section(&self, title: &str) -> Option<&Heading> {
        self.headings.iter().find(|heading| heading.is_titled(title))
    }

    fn find_code(&mut self, text: &str) {
        self.code.clear();
        self.queries.clear();
        if !text.contains('`') && !text.contains("~~~") {
            return;
        }
        for (event, span) in Parser::new(text).into_offset_iter() {
            match event {
                Event::Code(_) => self.code.push(span),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    let block = text[span.clone()].trim_end();
                    if block.contains('\n') && (block.ends_with("```") || block.ends_with("~~~")) {
                        if is_query(&language) {
                            self.queries.push(span.clone());
                        }
                        self.code.push(span);
                    }
                }
                _ => {}
            }
        }
    }

    fn find_comments(&mut self, body: &str) {
        let (mut from, mut reparses) = (0, 0);
        let mut masked = Vec::new();
        while let Some(found) = memchr::memchr2(b'%', b'<', &body.as_bytes()[from..]) {
            let start = from + found;
            from = start + 1;
            let markers = [("%%", "%%"), ("<!--", "-->")];
            let Some((open, close)) = markers.into_iter().find(|(open, _)| body[start..].starts_with(open))
            else {
                continue;
            };
            if self.in_code(start) {
                continue;
            }
            let inner = start + open.len();
            from = body[inner..].find(close).map_or(body.len(), |at| inner + at + close.len());
            self.comments.push(start..from);
            if masked.is_empty() {
                masked = body.as_bytes().to_vec();
            }
            masked[start..from].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            if body[start..from].contains(['`', '~']) {
                reparses += 1;
                self.find_code(if reparses <= MAX_REPARSES {
                    str::from_utf8(&masked).unwrap_or("")
                } else {
                    ""
                });
            }
        }
        self.masked = String::from_utf8(masked).ok().filter(|masked| !masked.is_empty());
    }

    fn find_headings(&self, text: &str) -> Vec<Heading> {
        let mut headings: Vec<Heading> = Vec::new();
        let mut lone_line: Option<(usize, &str)> = None;
        let mut after_blank = true;
        for (at, line) in lines(text) {
            let end = at + line.len();
            let found = match (hashed(line), lone_line, underline(line)) {
                _ if self.in_code(at + indent_of(line)) => None,
                (Some((level, title)), ..) => Some((level, title, at)),
                (None, Some((start, title)), Some(level)) => Some((level, title.trim(), start)),
                _ => None,
            };
            let opens_paragraph =
                after_blank && found.is_none() && line.starts_with(|c| !" \t\r\n->|".contains(c));
            lone_line = opens_paragraph.then_some((at, line));
            after_blank = found.is_some() || line.trim().is_empty();
            if let Some((level, title, start)) = found {
                let (title, own_end) = (title.to_owned(), text.len());
                let underlined = start < at;
                headings.push(Heading { level, title, span: start..end, own_end, end: own_end, underlined });
            }
        }
        close_sections(&mut headings);
        headings
    }
}

fn close_sections(headings: &mut [Heading]) {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..headings.len() {
        let Heading { level, underlined, ref span, .. } = headings[index];
        let start = span.start;
        if index > 0 {
            headings[index - 1].own_end = start;
        }
        // A rule typed right under a line makes a heading by accident; it must not end a `#` section.
        while let Some(last) =
            open.pop_if(|last| headings[*last].level >= level && (headings[*last].underlined || !underlined))
        {
            headings[last].end = start;
        }
        open.push(index);
    }
}

/// Whether one of the sorted `spans` holds `offset`.
pub fn covers(spans: &[Range<usize>], offset: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= offset)).is_some_and(|span| span.contains(&offset))
}

/// The level and title of a `#` heading.
pub fn hashed(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches(' ');
    let title = text.trim_start_matches('#');
    let level = text.len() - title.len();
    let spaced = title.is_empty() || title.starts_with(char::is_whitespace);
    let title = title.trim();
    let unclosed = title.trim_end_matches('#');
    let title = if unclosed.ends_with(' ') { unclosed.trim_end() } else { title };
    (line.len() - text.len() < 4 && (1..=6).contains(&level) && spaced).then_some((level, title))
}

fn underline(line: &str) -> Option<usize> {
    let line = line.trim_end();
    let all = |mark: char| line.len() >= 2 && line.chars().all(|c| c == mark);
    all('=').then_some(1).or(all('-').then_some(2))
}

fn is_query(language: &str) -> bool {
    const PLUGINS: [&str; 12] = [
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
    PLUGINS.iter().any(|plugin| language.to_lowercase().starts_with(plugin))
}

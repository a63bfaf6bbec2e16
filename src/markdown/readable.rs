//! A note's body as a person would read it aloud: paragraphs and list items, without any markup.
//!
//! Pictures, embeds, queries, stat blocks, plugin fields, callout markers, block ids and struck text are
//! left out. Links become their words, and each block remembers where they led.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{empty_labels, literal, plain, prose};

/// A line at least this long that stops in mid-sentence was wrapped by an editor, and the next continues it.
const WRAPPED_LINE_CHARS: usize = 50;
/// Inline code that starts with one of these is run by a plugin: Dataview, Meta Bind, Dice Roller and others.
const PLUGIN_CODE: [&str; 9] =
    ["=", "$=", "INPUT[", "VIEW[", "BUTTON[", "dice:", "dice-mod:", "button-", "encounter:"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Heading {
        level: usize,
    },
    Paragraph,
    /// `depth` is 0 for the outermost list.
    Bullet {
        depth: usize,
    },
    Task {
        is_done: bool,
    },
    /// The row's cells, with ` · ` between them. A table's header row is left out.
    TableRow,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: BlockKind,
    /// One line of plain text, never blank.
    pub text: String,
    /// Where it starts in the body.
    pub offset: usize,
    /// For each link to a note, its words in `text` and its target.
    pub links: Vec<(Range<usize>, String)>,
    /// The index of the nearest heading above it; for a heading, the index of its parent heading.
    pub parent: Option<usize>,
}

impl Block {
    pub fn is_heading(&self) -> bool {
        matches!(self.kind, BlockKind::Heading { .. })
    }
}

/// The indexes of the headings above `blocks[index]`, nearest first.
pub fn headings_above(blocks: &[Block], index: usize) -> impl Iterator<Item = usize> + '_ {
    std::iter::successors(blocks[index].parent, |&heading| blocks[heading].parent)
}

/// Reads a body, in order.
pub fn blocks(body: &str) -> Vec<Block> {
    let mut reader = Reader::default();
    reader.read(body, 0);
    empty_labels::removed_from(reader.blocks)
}

/// Any piece of markdown as one line of plain text.
pub fn line(markdown: &str) -> String {
    join(blocks(&literal::as_markdown(markdown)).iter().map(|block| block.text.as_str()))
}

/// Joins pieces of text into one line, with a semicolon after each that does not end in punctuation.
pub fn join<'a>(pieces: impl IntoIterator<Item = &'a str>) -> String {
    let mut line = String::new();
    for piece in pieces {
        if !line.is_empty() {
            line += if ends_with_punctuation(&line) { " " } else { "; " };
        }
        line += piece;
    }
    line
}

pub fn ends_with_punctuation(text: &str) -> bool {
    text.trim_end_matches(['"', '\'', '”', '’', '»', '」', ')', ' '])
        .ends_with(['.', '!', '?', ':', ';', '…', '。', '！', '？'])
}

/// Where each sentence of a block's text lies.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    for (at, mark) in text.match_indices(['.', '!', '?', '…', '。', '！', '？']) {
        let after_mark = &text[at + mark.len()..];
        let after_quotes = after_mark.trim_start_matches(['"', '\'', '”', '’', '»', '」', ')']);
        let next = after_quotes.trim_start();
        let is_spaced = next.len() < after_quotes.len() || (!mark.is_ascii() && mark != "…");
        let is_abbreviated = mark == "." && at >= start && ends_in_abbreviation(&text[start..at]);
        if at >= start && is_spaced && !is_abbreviated && !next.starts_with(char::is_lowercase) {
            found.push(start..text.len() - after_quotes.len());
            start = text.len() - next.len();
        }
    }
    if start < text.len() {
        found.push(start..text.len());
    }
    found
}

/// True for text that ends in an initial or a short title, as "J" and "Dr" are in "Dr. J. Smith".
fn ends_in_abbreviation(text: &str) -> bool {
    const ABBREVIATIONS: [&str; 21] = [
        "Rev", "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Sgt", "Capt", "Cpt", "Lt", "Col", "Gen", "Insp", "Mt",
        "vs", "Hr", "Fr", "Sr", "Sra", "Mme",
    ];
    let word = text.rsplit([' ', '.', '(', '"', '“']).next().unwrap_or_default();
    let is_initial = word.chars().count() == 1 && word.starts_with(char::is_uppercase) && word != "I";
    is_initial || ABBREVIATIONS.contains(&word)
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// The block that is being read.
    text: String,
    links: Vec<(Range<usize>, String)>,
    offset: usize,
    kind: Option<BlockKind>,
    /// Where the line that is being read starts in `text`.
    line_start: usize,
    /// True after a line break, until the next text shows whether it continues the block.
    is_after_break: bool,
    list_depth: usize,
    /// A code block inside another is not read, which bounds the recursion.
    is_in_code_block: bool,
    /// The open headings, outermost first, each with its level and index.
    headings: Vec<(usize, usize)>,
}

impl Reader {
    fn read(&mut self, markdown: &str, base: usize) {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_WIKILINKS
            | Options::ENABLE_FOOTNOTES;
        let mut skip_until = 0;
        let mut open_link = None;
        for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
            if span.start < skip_until && span.end <= skip_until {
                continue;
            }
            let (source, offset) = (&markdown[span.clone()], base + span.start);
            match event {
                // One tilde, as in "~5 gold", strikes nothing in Obsidian.
                Event::Start(Tag::Strikethrough) if !source.starts_with("~~") => {}
                Event::Start(Tag::Image { .. } | Tag::Strikethrough | Tag::TableHead) => {
                    skip_until = span.end
                }
                Event::Start(Tag::CodeBlock(kind)) => {
                    self.end_block();
                    self.read_code_block(&kind, source, offset);
                    skip_until = span.end;
                }
                Event::Start(Tag::Heading { level, .. })
                    if source.starts_with('#') || source.lines().count() == 2 =>
                {
                    self.start_block(BlockKind::Heading { level: level as usize });
                }
                Event::Start(Tag::List(_)) => self.list_depth += 1,
                Event::End(TagEnd::List(_)) => self.list_depth -= 1,
                Event::Start(Tag::Item) => self.start_block(BlockKind::Bullet { depth: self.list_depth - 1 }),
                Event::Start(Tag::TableRow) => self.start_block(BlockKind::TableRow),
                Event::Start(Tag::TableCell)
                    if !self.text.trim().is_empty() && !self.text.ends_with(" · ") =>
                {
                    self.text += " · "
                }
                Event::TaskListMarker(is_done) => self.kind = Some(BlockKind::Task { is_done }),
                Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                    self.push("", source, offset);
                    let target = link_target(&dest_url);
                    if link_type == (LinkType::WikiLink { has_pothole: false }) {
                        let start = self.text.len();
                        self.text += &super::link::strip_links(source);
                        self.links.extend(target.map(|target| (start..self.text.len(), target)));
                        skip_until = span.end;
                    } else {
                        open_link = target.map(|target| (self.text.len(), target));
                    }
                }
                Event::End(TagEnd::Link) => {
                    self.links
                        .extend(open_link.take().map(|(start, target)| (start..self.text.len(), target)));
                }
                Event::Start(Tag::Strong) => self.push("", source, offset),
                Event::Text(text) => self.push(&text, source, offset),
                Event::Code(code) if !PLUGIN_CODE.iter().any(|start| code.starts_with(start)) => {
                    self.push(&code, source, offset)
                }
                Event::Html(html) => {
                    self.push(&super::link::strip_links(&without_tags(&html)), source, offset);
                    self.is_after_break = true;
                }
                Event::InlineHtml(tag) if tag.starts_with("<br") => self.text.push(' '),
                Event::SoftBreak | Event::HardBreak => self.is_after_break = true,
                Event::End(
                    TagEnd::Paragraph
                    | TagEnd::Heading(_)
                    | TagEnd::Item
                    | TagEnd::TableRow
                    | TagEnd::HtmlBlock,
                ) => {
                    self.end_block();
                }
                _ => {}
            }
        }
        self.end_block();
    }

    /// Indented text, an Admonition and a fence with no language are prose. Any other fence belongs to a plugin.
    fn read_code_block(&mut self, kind: &CodeBlockKind<'_>, source: &str, offset: usize) {
        let mut lines: Vec<&str> = source.lines().map(str::trim).collect();
        if let CodeBlockKind::Fenced(language) = kind {
            if !(language.starts_with("ad-") || ["", "text", "md", "markdown"].contains(&language.trim())) {
                return;
            }
            let is_option = |line: &str| {
                ["title:", "collapse:", "icon:", "color:"].iter().any(|key| line.starts_with(key))
            };
            lines.retain(|line| !line.starts_with("```") && !line.starts_with("~~~") && !is_option(line));
        }
        if !std::mem::replace(&mut self.is_in_code_block, true) {
            self.read(&lines.join("\n"), offset);
            self.is_in_code_block = false;
        }
    }

    fn start_block(&mut self, kind: BlockKind) {
        self.end_block();
        self.kind = Some(kind);
    }

    fn push(&mut self, text: &str, source: &str, offset: usize) {
        if std::mem::take(&mut self.is_after_break) {
            let line = &self.text[self.line_start..];
            let is_wrapped = !ends_with_punctuation(line) && line.chars().count() >= WRAPPED_LINE_CHARS;
            let starts_with_emoji =
                source.starts_with(|c| matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}'));
            let opens_label = starts_with_emoji
                || source.starts_with("**")
                || source.split(' ').next().is_some_and(|word| word.ends_with(':'));
            let is_in_item = matches!(self.kind, Some(BlockKind::Bullet { .. } | BlockKind::Task { .. }));
            if is_in_item
                || (!line.starts_with("[!")
                    && !opens_label
                    && (is_wrapped || source.starts_with(char::is_lowercase)))
            {
                self.text.push(' ');
            } else {
                self.end_block();
            }
            self.line_start = self.text.len();
        }
        if self.text.is_empty() {
            self.offset = offset;
        }
        self.text += text;
    }

    fn end_block(&mut self) {
        let (raw, mut links) = (std::mem::take(&mut self.text), std::mem::take(&mut self.links));
        (self.line_start, self.is_after_break) = (0, false);
        if raw.is_empty() {
            return;
        }
        let kind = self.kind.take().unwrap_or(BlockKind::Paragraph);
        let mut text = without_plugin_syntax(&raw);
        if let BlockKind::Heading { level } = kind {
            text = text.trim_start_matches(|c: char| !c.is_alphanumeric() && !"\"“([".contains(c)).to_owned();
            self.headings.retain(|(open_level, _)| *open_level < level);
        }
        if !text.contains(char::is_alphanumeric) {
            return;
        }
        // Cleaning has moved the links' words, so they are found again, in order.
        let mut searched = 0;
        links.retain_mut(|(span, _)| {
            let words = raw.get(span.clone()).unwrap_or_default().trim();
            let Some(at) = text[searched..].find(words) else { return false };
            *span = searched + at..searched + at + words.len();
            searched = span.end;
            !words.is_empty()
        });
        let parent = self.headings.last().map(|(_, index)| *index);
        if let BlockKind::Heading { level } = kind {
            self.headings.push((level, self.blocks.len()));
        }
        self.blocks.push(Block { kind, text, offset: self.offset, links, parent });
    }
}

/// The note that a link's destination names, or `None` for a web address or a place in the same note.
fn link_target(destination: &str) -> Option<String> {
    let path = destination.split('#').next()?.trim_end_matches('\\').trim();
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let is_note = !path.is_empty() && !path.contains("://") && !path.starts_with("mailto:");
    is_note.then(|| path.trim_end_matches(".md").to_owned())
}

fn without_tags(html: &str) -> String {
    without_between(html, "<", ">")
}

fn without_between(text: &str, open: &str, close: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, after)) =
        rest.split_once(open).and_then(|(before, inside)| Some((before, inside.split_once(close)?.1)))
    {
        kept += before;
        rest = after;
    }
    kept + rest
}

/// Takes out the syntax that Obsidian and its plugins add to markdown.
fn without_plugin_syntax(raw: &str) -> String {
    let mut text = prose::split_block_id(raw).0.trim().trim_end_matches(" ·").to_owned();
    if let Some((_, title)) = text.strip_prefix("[!").and_then(|rest| rest.split_once(']')) {
        text = title.trim_start_matches(['+', '-']).to_owned();
    }
    if text.contains(['<', '{', '%', '=', ':']) {
        for (open, close) in [("<%", "%>"), ("{{", "}}")] {
            text = without_between(&text, open, close);
        }
        text = text.replace("%%", "").replace("==", "").replace(":: ", ": ");
    }
    let is_tag =
        |word: &&str| word.strip_prefix('#').is_some_and(|name| name.starts_with(char::is_alphabetic));
    let mut words: Vec<&str> = text.split_whitespace().collect();
    while words.last().is_some_and(is_tag) {
        words.pop();
    }
    let text = plain::printable(&words.join(" ")).into_owned();
    // A template's blank, such as "Duration: [X hours]", says nothing.
    let value = text.split_once(": ").map_or(text.as_str(), |(_, value)| value);
    let is_blank_field =
        value.starts_with('[') && value.find(']') == Some(value.len() - 1) && !value.contains(':');
    if is_blank_field { String::new() } else { text }
}

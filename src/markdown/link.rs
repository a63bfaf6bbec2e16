//! Finds wikilinks, embeds and markdown links in text.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Parser, Tag};

static WIKILINK_OPENING: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("[["));

/// A link to a note, such as `[[target#anchor|label]]` or `[label](target.md#anchor)`.
#[derive(Debug, Clone)]
pub struct Link {
    pub span: Range<usize>,
    /// The note, without `.md` or an anchor. It is empty for a link within the same note.
    pub target: String,
    /// Where the target is written.
    pub target_span: Range<usize>,
    pub anchor: Option<String>,
    pub label: Option<String>,
    /// True if it starts with `!`.
    pub embed: bool,
    /// True for `[[this]]`, and false for `[this](kind)`.
    pub wiki: bool,
}

impl Link {
    /// The same link, in a text that has this many more bytes before it.
    pub fn moved_by(self, bytes: usize) -> Self {
        let moved = |span: Range<usize>| span.start + bytes..span.end + bytes;
        Self { span: moved(self.span), target_span: moved(self.target_span), ..self }
    }

    /// The text that a reader sees: the label, or else the target's file name.
    pub fn display_text(&self) -> &str {
        match (&self.label, &self.anchor) {
            (Some(label), _) => label,
            (None, Some(anchor)) if self.target.is_empty() => anchor,
            (None, _) => self.target.rsplit('/').next().unwrap_or_default(),
        }
    }
}

/// Every link to a note, in order and without overlaps. Links to URLs are left out.
pub fn find(text: &str) -> Vec<Link> {
    if !text.contains('[') {
        return Vec::new();
    }
    let mut links = wikilinks(text);
    if has_markdown_link_syntax(text) {
        links.extend(markdown_links(text));
        links.sort_by_key(|link| link.span.start);
        links.dedup_by(|link, previous| link.span.start < previous.span.end);
    }
    links
}

/// Each `[label]: path.md` that reference-style links can use, as a link that spans the definition.
pub fn definitions(text: &str) -> Vec<Link> {
    if memchr::memmem::find(text.as_bytes(), b"]:").is_none() {
        return Vec::new();
    }
    let parser = Parser::new(text);
    let definitions = parser.reference_definitions().iter().filter(|(label, _)| !label.starts_with('^'));
    let links = definitions
        .filter_map(|(_, found)| markdown_link(text, found.span.clone(), &found.dest, "]:", false));
    // A line such as `[Odo]: Hob` is more likely speech.
    links
        .filter(|link| link.target.contains('/') || text[link.target_span.clone()].ends_with(".md"))
        .collect()
}

/// Returns `text` with each link replaced by what `replace` returns for it. `None` keeps the link.
pub fn replace_links(text: &str, mut replace: impl FnMut(&Link) -> Option<String>) -> String {
    let mut output = String::with_capacity(text.len());
    let mut position = 0;
    for link in find(text) {
        if let Some(replacement) = replace(&link) {
            output.push_str(&text[position..link.span.start]);
            output.push_str(&replacement);
            position = link.span.end;
        }
    }
    output + &text[position..]
}

/// Returns `text` with each link replaced by the text that a reader sees, and with embeds removed.
pub fn strip_links(text: &str) -> String {
    replace_links(text, |link| Some(if link.embed { "" } else { link.display_text() }.to_owned()))
}

/// The same as [`strip_links`], but it does not copy text that cannot have a link.
pub fn strip_links_cow(text: &str) -> Cow<'_, str> {
    if text.contains('[') { strip_links(text).into() } else { text.into() }
}

fn has_markdown_link_syntax(text: &str) -> bool {
    memchr::memchr_iter(b'(', text.as_bytes()).any(|parenthesis| text[..parenthesis].ends_with(']'))
}

fn without_extension(target: &str) -> &str {
    target.strip_suffix(".md").or(target.strip_suffix(".MD")).unwrap_or(target)
}

fn split_anchor(destination: &str) -> (&str, Option<&str>) {
    match destination.split_once('#') {
        Some((target, anchor)) => (target, Some(anchor)),
        None => (destination, None),
    }
}

fn wikilinks(text: &str) -> Vec<Link> {
    WIKILINK_OPENING.find_iter(text.as_bytes()).filter_map(|opening| wikilink_at(text, opening)).collect()
}

fn wikilink_at(text: &str, opening: usize) -> Option<Link> {
    // In `[[[a]], [[b]]]` the first bracket opens a list.
    let opening = if text[opening + 2..].starts_with('[') { opening + 1 } else { opening };
    let start = opening + 2;
    let end = start + memchr::memchr3(b'[', b']', b'\n', &text.as_bytes()[start..])?;
    if start == end || !text[end..].starts_with("]]") {
        return None;
    }
    let (destination, label) = match text[start..end].split_once('|') {
        // In a table the bar is written `\|`.
        Some((destination, label)) => (destination.trim_end_matches('\\'), Some(label)),
        None => (&text[start..end], None),
    };
    let (target, anchor) = split_anchor(destination);
    let embed = text[..opening].ends_with('!');
    Some(Link {
        span: opening - usize::from(embed)..end + 2,
        target: without_extension(target.trim()).to_owned(),
        target_span: start..start + target.len(),
        anchor: anchor.map(|anchor| anchor.trim().to_owned()),
        label: label.map(|label| label.trim().to_owned()),
        embed,
        wiki: true,
    })
}

fn markdown_links(text: &str) -> impl Iterator<Item = Link> + '_ {
    Parser::new(text).into_offset_iter().filter_map(|(event, span)| match event {
        Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) => {
            markdown_link(text, span, &dest_url, "](", false)
        }
        Event::Start(Tag::Image { link_type: LinkType::Inline, dest_url, .. }) => {
            markdown_link(text, span, &dest_url, "](", true)
        }
        _ => None,
    })
}

fn markdown_link(
    text: &str,
    span: Range<usize>,
    destination: &str,
    after_label: &str,
    embed: bool,
) -> Option<Link> {
    let (target, anchor) = split_anchor(destination);
    let has_url_scheme = target.contains(':');
    if has_url_scheme {
        return None;
    }
    let source = &text[span.clone()];
    let label_end = source.rfind(after_label)?;
    let target_start = span.start + label_end + source[label_end..].find(target)?;
    let decode = |encoded: &str| percent_decode_str(encoded).decode_utf8_lossy().into_owned();
    Some(Link {
        span,
        target: without_extension(&decode(target)).to_owned(),
        target_span: target_start..target_start + target.len(),
        anchor: anchor.map(decode),
        label: Some(source.get(1 + usize::from(embed)..label_end)?.to_owned()),
        embed,
        wiki: false,
    })
}

//! Wikilinks, embeds and markdown links.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag};

#[derive(Debug, Clone)]
pub struct Link {
    pub span: Range<usize>,
    /// The note, without `.md` or an anchor; empty for a link within the note.
    pub target: String,
    /// Where the target is spelt.
    pub target_span: Range<usize>,
    pub anchor: Option<String>,
    pub label: Option<String>,
    pub embed: bool,
    pub wiki: bool,
}

impl Link {
    /// What a reader sees.
    pub fn words(&self) -> &str {
        match (&self.label, &self.anchor) {
            (Some(label), _) => label,
            (None, Some(anchor)) if self.target.is_empty() => anchor,
            (None, _) => self.target.rsplit('/').next().unwrap_or_default(),
        }
    }
}

/// Every link to a note, in order.
pub fn find(text: &str) -> Vec<Link> {
    let mut links = wikilinks(text);
    if text.contains("](") {
        links.extend(markdown_links(text));
        links.sort_by_key(|link| link.span.start);
        let mut end = 0;
        links.retain(|link| {
            link.span.start >= end && {
                end = link.span.end;
                true
            }
        });
    }
    links
}

/// `text` with each link replaced by what `replace` returns for it, if anything.
pub fn rewritten(text: &str, mut replace: impl FnMut(&Link) -> Option<String>) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for link in find(text) {
        if let Some(with) = replace(&link) {
            result.push_str(&text[done..link.span.start]);
            result.push_str(&with);
            done = link.span.end;
        }
    }
    result + &text[done..]
}

/// `text` with links as their words, and no embeds.
pub fn unlinked(text: &str) -> String {
    rewritten(text, |link| Some(if link.embed { "" } else { link.words() }.to_owned()))
}

fn without_extension(target: &str) -> &str {
    target.strip_suffix(".md").or(target.strip_suffix(".MD")).unwrap_or(target)
}

fn wikilinks(text: &str) -> Vec<Link> {
    let mut links = Vec::new();
    for open in memchr::memmem::find_iter(text.as_bytes(), "[[") {
        let open = if text[open + 2..].starts_with('[') { open + 1 } else { open };
        let start = open + 2;
        let Some(length) = text[start..].find(['[', ']', '\n']) else { break };
        if length == 0 || !text[start + length..].starts_with("]]") {
            continue;
        }
        let inner = &text[start..start + length];
        // In a table the bar is escaped.
        let (place, label) = match inner.split_once('|') {
            Some((place, label)) => (place.trim_end_matches('\\'), Some(label.trim().to_owned())),
            None => (inner, None),
        };
        let (target, anchor) = place.split_once('#').map_or((place, None), |(t, a)| (t, Some(a)));
        let embed = text[..open].ends_with('!');
        links.push(Link {
            span: open - usize::from(embed)..start + length + 2,
            target: without_extension(target.trim()).to_owned(),
            target_span: start..start + target.len(),
            anchor: anchor.map(|anchor| anchor.trim().to_owned()),
            label,
            embed,
            wiki: true,
        });
    }
    links
}

fn markdown_links(text: &str) -> impl Iterator<Item = Link> + '_ {
    Parser::new(text).into_offset_iter().filter_map(|(event, span)| {
        let (url, embed) = match event {
            Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) => (dest_url, false),
            Event::Start(Tag::Image { link_type: LinkType::Inline, dest_url, .. }) => (dest_url, true),
            _ => return None,
        };
        let (target, anchor) = url.split_once('#').map_or((&*url, None), |(t, a)| (t, Some(a)));
        let source = &text[span.clone()];
        let divide = source.rfind("](").filter(|_| !target.contains(':'))?;
        let start = span.start + divide + source[divide..].find(target)?;
        Some(Link {
            target: without_extension(&percent_decoded(target)).to_owned(),
            target_span: start..start + target.len(),
            anchor: anchor.map(percent_decoded),
            label: Some(source.get(1 + usize::from(embed)..divide)?.to_owned()),
            span,
            embed,
            wiki: false,
        })
    })
}

fn percent_decoded(url: &str) -> String {
    let mut parts = url.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([byte].iter().chain(&part.as_bytes()[2..])),
            None => bytes.extend(b"%".iter().chain(part.as_bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

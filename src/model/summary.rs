//! Reads `open-threads.md`, which has a `##` section for each priority and a `###` block for each thread.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use super::thread::Priority;
use super::{Kind, Property, Status, Vocabulary};
use crate::markdown::outline::{Heading, any_span_contains};
use crate::markdown::secret::{self, LinePrefix};
use crate::markdown::words::{name_key, words};
use crate::markdown::{Fields, Note, link, literal, plain, prose, yaml_writer};

/// The label of each bullet in a block, and the key of the thread's property that it repeats.
pub const BULLETS: [(&str, &str); 3] = [
    ("Situation", Property::Description.as_str()),
    ("Stakes", Property::Stakes.as_str()),
    ("Next step", Property::NextStep.as_str()),
];

/// One of the file's `##` sections.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ThreadSection {
    Open(Priority),
    Closed,
}

impl ThreadSection {
    /// The section that a heading such as `High Priority` or `Completed` starts, if any.
    pub fn of_heading(title: &str) -> Option<Self> {
        words(title).iter().find_map(|word| match word.as_str() {
            "completed" | "resolved" | "closed" | "failed" => Some(Self::Closed),
            word => Priority::parse(word).map(Self::Open),
        })
    }

    /// The section in which a thread belongs.
    pub fn for_thread(status: Status, priority: Priority) -> Self {
        if status.is_closed() { Self::Closed } else { Self::Open(priority) }
    }

    /// True if a thread that belongs in `other` may stay in this section. An urgent thread may stay
    /// under high priority.
    pub fn accepts(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Open(Priority::High), Self::Open(Priority::Urgent))
    }

    /// The heading to write if the file lacks this section.
    pub fn title(self) -> &'static str {
        match self {
            Self::Open(Priority::Urgent | Priority::High) => "High Priority",
            Self::Open(Priority::Medium) => "Medium Priority",
            Self::Open(Priority::Low) => "Low Priority",
            Self::Closed => "Completed/Resolved",
        }
    }
}

/// One thread's `###` heading and the text under it. Offsets count from the start of the body.
#[derive(Debug, Clone)]
pub struct Block {
    pub heading: Heading,
    /// The thread's name, as plain text.
    pub name: String,
    /// Where the heading has the name, or the link that gives it.
    pub name_span: Range<usize>,
    /// The link's target, if the whole name is one link.
    pub link: Option<String>,
    /// True if the name is `~~struck through~~`.
    pub struck: bool,
    /// The section that the block is in, if its heading names one.
    pub section: Option<ThreadSection>,
    pub bullets: Vec<Bullet>,
    /// The first public line, unless it starts with a bold label. It stands in for a missing `Situation`.
    pub opening: Option<String>,
}

/// A bullet with a label, such as `- **Stakes:** the harbour closes`.
#[derive(Debug, Clone)]
pub struct Bullet {
    /// The label's name key, such as `next step`.
    pub label: String,
    /// Where the text after the label is, secret parts included.
    pub span: Range<usize>,
    /// The text after the label on one line, without its secret parts.
    pub text: String,
}

/// The file's public blocks, in order. `hidden` has the secret spans of its body, in order.
#[cfg(feature = "internals")]
pub fn read(note: &Note, hidden: &[Range<usize>]) -> Vec<Block> {
    read_headings(note, hidden).into_iter().map(|block| block.with_contents(note, hidden)).collect()
}

/// Like [`read`], but much quicker, since it leaves each block's `bullets` and `opening` empty.
pub fn read_headings(note: &Note, hidden: &[Range<usize>]) -> Vec<Block> {
    let reader = BlockReader { body: note.body(), hidden };
    let mut section = None;
    let mut blocks = Vec::new();
    for heading in
        note.outline().headings.iter().filter(|heading| !any_span_contains(hidden, heading.span.start))
    {
        match heading.level {
            1 | 2 => section = ThreadSection::of_heading(&heading.title),
            3 => blocks.extend(reader.block(heading, section)),
            _ => {}
        }
    }
    blocks
}

struct BlockReader<'a> {
    body: &'a str,
    hidden: &'a [Range<usize>],
}

impl BlockReader<'_> {
    /// Returns `None` if the heading has no name.
    fn block(&self, heading: &Heading, section: Option<ThreadSection>) -> Option<Block> {
        // A comment in a heading has been blanked out with spaces, and the name ends there.
        let title = before_double_space(&heading.title);
        let struck_name = title.strip_prefix("~~").and_then(|rest| Some(rest.split_once("~~")?.0));
        let name_source = struck_name.unwrap_or(title);
        let name_start = heading.span.start + self.body[heading.span.clone()].find(name_source)?;
        let name = plain::one_line(&link::strip_links_cow(name_source));
        if name.is_empty() {
            return None;
        }
        let whole_link =
            link::find(name_source).into_iter().find(|link| link.span.len() == name_source.len());
        Some(Block {
            heading: heading.clone(),
            name,
            name_span: name_start..name_start + name_source.len(),
            link: whole_link.map(|link| link.target),
            struck: struck_name.is_some(),
            section,
            bullets: Vec::new(),
            opening: None,
        })
    }

    /// Returns `None` if the bullet has no label, or a secret one.
    fn bullet(&self, span: Range<usize>) -> Option<Bullet> {
        let source = self.body[span.clone()].trim_end();
        let (label, label_span) = secret::labels(source.lines().next()?).next()?;
        if any_span_contains(self.hidden, span.start + label_span.start) {
            return None;
        }
        let end = span.start + source.len();
        let start = end - source[label_span.end..].trim_start().len();
        let text = plain::one_line(&self.public_text(start..end));
        Some(Bullet { label: name_key(label), span: start..end, text })
    }

    fn opening_line(&self, content: Range<usize>) -> Option<String> {
        let content = self.public_text(content);
        let line = content.lines().map(str::trim).find(|line| !line.is_empty())?;
        let text = LinePrefix::of(line).text;
        (!text.starts_with("**")).then(|| text.to_owned())
    }

    /// The text of `span` without its secret parts.
    fn public_text(&self, span: Range<usize>) -> Cow<'_, str> {
        let first = self.hidden.partition_point(|secret| secret.end <= span.start);
        let count = self.hidden[first..].partition_point(|secret| secret.start < span.end);
        let text = &self.body[span.clone()];
        if count == 0 {
            return text.into();
        }
        let relative = |offset: usize| offset.clamp(span.start, span.end) - span.start;
        let secrets = &self.hidden[first..first + count];
        secret::remove_spans(text, secrets.iter().map(|secret| relative(secret.start)..relative(secret.end)))
            .into()
    }
}

fn before_double_space(text: &str) -> &str {
    let end = text.as_bytes().windows(2).position(|pair| pair == b"  ");
    &text[..end.unwrap_or(text.len())]
}

impl Block {
    /// Fills in what [`read_headings`] left empty.
    pub fn with_contents(self, note: &Note, hidden: &[Range<usize>]) -> Self {
        let reader = BlockReader { body: note.body(), hidden };
        let content = self.heading.span.end..self.heading.content_end;
        let bullets =
            prose::bullets(reader.body, content.clone()).into_iter().filter_map(|span| reader.bullet(span));
        Self { bullets: bullets.collect(), opening: reader.opening_line(content), ..self }
    }

    /// The bullet with this label, or with its plural: `Next steps` counts as `Next step`.
    pub fn bullet(&self, label: &str) -> Option<&Bullet> {
        let key = name_key(label);
        self.bullets.iter().find(|bullet| bullet.label == key || bullet.label.strip_suffix('s') == Some(&key))
    }

    pub fn is_closed(&self) -> bool {
        self.struck || self.section == Some(ThreadSection::Closed)
    }

    /// The text of a thread note made from this block, for a thread that has no note yet.
    pub fn as_note(&self) -> String {
        let mut fields = Fields::new();
        let mut set = |key: &str, value: Value| fields.insert(key.to_owned(), value);
        let status = if self.is_closed() { Status::Resolved } else { Status::Active };
        set(Property::Type.as_str(), Kind::Thread.into());
        set(Property::Name.as_str(), self.name.as_str().into());
        set(Property::Status.as_str(), status.into());
        if let Some(ThreadSection::Open(priority)) = self.section {
            set(Property::Priority.as_str(), priority.into());
        }
        for (label, key) in BULLETS.into_iter().chain([("Resolved", Property::Resolution.as_str())]) {
            let text = match self.bullet(label) {
                Some(bullet) => &bullet.text,
                None if key == Property::Description.as_str() => self.opening.as_deref().unwrap_or_default(),
                None => "",
            };
            if !text.is_empty() {
                set(key, text.into());
            }
        }
        format!("{}\n# {}\n", yaml_writer::frontmatter(&fields), self.name)
    }
}

/// True if a bullet's text is that of the property which it repeats. Earlier releases wrote a backtick as `'`
/// and put spaces into `%%` and the like, so those differences do not count.
pub fn repeats(bullet: &str, property: &str) -> bool {
    let comparable = |text: &str| literal::as_typed(text).replace('`', "'").replace(' ', "");
    comparable(bullet) == comparable(property)
}

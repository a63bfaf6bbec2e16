//! Reads `open-threads.md`: a `###` block for each thread, under a heading for its priority.

use std::ops::Range;

use super::thread::Priority;
use super::{Status, Vocabulary};
use crate::markdown::outline::{Heading, covers};
use crate::markdown::secret::{self, LinePrefix};
use crate::markdown::words::{name_key, words};
use crate::markdown::{Fields, Note, link, plain, prose, yaml_writer};

/// Each bullet's label, and the property that it mirrors.
pub const BULLETS: [(&str, &str); 3] =
    [("Situation", "description"), ("Stakes", "stakes"), ("Next step", "next_step")];

/// One of the file's `##` sections.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shelf {
    Open(Priority),
    Closed,
}

impl Shelf {
    pub fn of_heading(title: &str) -> Option<Self> {
        words(title).iter().find_map(|word| match word.as_str() {
            "completed" | "resolved" | "closed" | "failed" => Some(Self::Closed),
            word => Priority::parse(word).map(Self::Open),
        })
    }

    pub fn for_thread(status: Status, priority: Priority) -> Self {
        if status.is_closed() { Self::Closed } else { Self::Open(priority) }
    }

    /// Whether a thread that belongs on `other` may stay here: urgent ones sit with the high.
    pub fn holds(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Open(Priority::High), Self::Open(Priority::Urgent))
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Open(Priority::Urgent | Priority::High) => "High Priority",
            Self::Open(Priority::Medium) => "Medium Priority",
            Self::Open(Priority::Low) => "Low Priority",
            Self::Closed => "Completed/Resolved",
        }
    }
}

/// Offsets count from the start of the body.
#[derive(Debug, Clone)]
pub struct Block {
    pub heading: Heading,
    pub name: String,
    /// Where the name, or the link that holds it, is spelt.
    pub name_span: Range<usize>,
    pub link: Option<String>,
    pub struck: bool,
    pub shelf: Option<Shelf>,
    pub bullets: Vec<Bullet>,
    /// The first public paragraph, for a block with no `Situation`.
    pub opening: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Bullet {
    pub label: String,
    /// The text after the label, with any comments in it.
    pub span: Range<usize>,
    /// The same, without them.
    pub text: String,
}

/// The public blocks of the file.
pub fn read(note: &Note, hidden: &[Range<usize>]) -> Vec<Block> {
    let mut shelf = None;
    let mut blocks = Vec::new();
    for heading in note.outline().headings.iter().filter(|heading| !covers(hidden, heading.span.start)) {
        match heading.level {
            1 | 2 => shelf = Shelf::of_heading(&heading.title),
            3 => blocks.extend(Block::read(note.body(), heading, shelf, hidden)),
            _ => {}
        }
    }
    blocks
}

impl Block {
    fn read(body: &str, heading: &Heading, shelf: Option<Shelf>, hidden: &[Range<usize>]) -> Option<Self> {
        let title = heading.title.split("  ").next()?;
        let inside = title.strip_prefix("~~").and_then(|rest| Some(rest.split_once("~~")?.0));
        let spelt = inside.unwrap_or(title);
        let start = heading.span.start + body[heading.span.clone()].find(spelt)?;
        let public = |span: Range<usize>| {
            let inner = hidden.iter().filter(|secret| secret.start < span.end && secret.end > span.start);
            let cut = inner.map(|secret| {
                secret.start.max(span.start) - span.start..secret.end.min(span.end) - span.start
            });
            secret::without(&body[span.clone()], cut)
        };
        let bullet = |span: Range<usize>| {
            let text = body[span.clone()].trim_end();
            let (label, marker) = secret::labels(text.lines().next()?).next()?;
            let value =
                span.start + text.len() - text[marker.end..].trim_start().len()..span.start + text.len();
            let text = plain::one_line(&public(value.clone()));
            (!covers(hidden, span.start + marker.start)).then(|| Bullet {
                label: name_key(label),
                span: value,
                text,
            })
        };
        let own = heading.span.end..heading.own_end;
        let opening =
            public(own.clone()).lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned);
        Some(Self {
            heading: heading.clone(),
            name: Some(plain::one_line(&link::unlinked(spelt))).filter(|name| !name.is_empty())?,
            name_span: start..start + spelt.len(),
            link: link::find(spelt)
                .into_iter()
                .find(|link| link.span.len() == spelt.len())
                .map(|link| link.target),
            struck: inside.is_some(),
            shelf,
            bullets: prose::bullets(body, own).into_iter().filter_map(bullet).collect(),
            opening: opening
                .filter(|line| !LinePrefix::of(line).text.starts_with("**"))
                .map(|line| LinePrefix::of(&line).text.to_owned()),
        })
    }

    pub fn bullet(&self, label: &str) -> Option<&Bullet> {
        let key = name_key(label);
        self.bullets.iter().find(|bullet| bullet.label == key || bullet.label.strip_suffix('s') == Some(&key))
    }

    pub fn is_closed(&self) -> bool {
        self.struck || self.shelf == Some(Shelf::Closed)
    }

    /// The note that this block stands for while it has none.
    pub fn as_note(&self) -> String {
        let mut fields = Fields::new();
        fields.insert("type".into(), "thread".into());
        fields.insert("name".into(), self.name.clone().into());
        fields
            .insert("status".into(), if self.is_closed() { Status::Resolved } else { Status::Active }.into());
        if let Some(Shelf::Open(priority)) = self.shelf {
            fields.insert("priority".into(), priority.into());
        }
        for (label, key) in BULLETS.into_iter().chain([("Resolved", "resolution")]) {
            let text = self.bullet(label).map(|bullet| bullet.text.clone());
            let text = text.or_else(|| self.opening.clone().filter(|_| key == "description"));
            fields.extend(text.filter(|text| !text.is_empty()).map(|text| (key.to_owned(), text.into())));
        }
        format!("{}\n# {}\n", yaml_writer::frontmatter(&fields), self.name)
    }
}

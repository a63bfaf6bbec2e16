//! One note as an audience sees it.

use std::sync::OnceLock;

use serde_json::Value;

use crate::engine::story::mentions::story_text::StoryText;
use crate::engine::story::portrait::Portrait;
use crate::engine::story::sessions::TimelineDay;
use crate::markdown::fields;
use crate::markdown::fields::Key;
use crate::markdown::fields::Lookup;
use crate::markdown::outline::Outline;
use crate::markdown::readable::{self, Block};
use crate::markdown::{Fields, prose};
use crate::model::NotePath;
use crate::model::Property;
use crate::model::session::text::SessionText;
use crate::model::wording::OwnSection;
use crate::model::{Kind, Status, chronicle, fact, identity};

#[derive(Debug)]
pub struct Record {
    pub path: NotePath,
    /// The file that holds it: its own, or `open-threads.md` for a thread with no note yet.
    pub source_path: NotePath,
    pub kind: Kind,
    pub status: Status,
    pub name: String,
    pub secret: bool,
    pub fields: Fields,
    pub body: String,
    pub(in crate::engine) derived: Derived,
}

/// What is worked out from the body when it is first asked for.
#[derive(Debug, Default)]
pub(in crate::engine) struct Derived {
    outline: OnceLock<Outline>,
    blocks: OnceLock<Vec<Block>>,
    portrait: OnceLock<Portrait>,
    opening: OnceLock<Option<String>>,
    chronicle: OnceLock<Vec<chronicle::Line>>,
    pub story_text: OnceLock<StoryText>,
    pub session: OnceLock<SessionText>,
    pub timeline: OnceLock<Vec<TimelineDay>>,
}

impl Lookup for Record {
    fn raw(&self, key: impl Key) -> Option<&Value> {
        self.fields.raw(key)
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl Record {
    pub fn id(&self) -> &str {
        identity::id(&self.path)
    }

    /// The same note with other contents.
    pub(in crate::engine) fn with_contents(&self, fields: Fields, body: String) -> Self {
        Self {
            path: self.path.clone(),
            source_path: self.source_path.clone(),
            name: self.name.clone(),
            fields,
            body,
            derived: Derived::default(),
            ..*self
        }
    }

    pub fn outline(&self) -> &Outline {
        self.derived.outline.get_or_init(|| Outline::read(&self.body))
    }

    /// The body as paragraphs and list items, without markup.
    pub fn blocks(&self) -> &[Block] {
        self.derived.blocks.get_or_init(|| readable::blocks(&self.body))
    }

    pub fn portrait(&self) -> &Portrait {
        self.derived.portrait.get_or_init(|| Portrait::read(self))
    }

    /// A property as one line of words.
    pub fn line(&self, key: impl Key) -> Option<String> {
        let value = self.value(key).filter(|value| !fields::list(value).is_empty())?;
        Some(prose::to_plain_line(&fields::display(value))).filter(|line| !line.is_empty())
    }

    /// The text under the first of these headings that has any.
    pub fn section(&self, titles: &[&str]) -> Option<&str> {
        let text = |title: &&str| {
            self.outline().section(title).map(|heading| self.body[heading.span.end..heading.end].trim())
        };
        titles.iter().filter_map(text).find(|text| !text.is_empty())
    }

    /// The first paragraph outside the Chronicle and anyone's own knowledge, as one line.
    pub fn opening(&self) -> Option<String> {
        self.derived.opening.get_or_init(|| self.find_opening()).clone()
    }

    fn find_opening(&self) -> Option<String> {
        let headings = self.outline().headings.iter();
        let skipped: Vec<_> = headings
            .filter(|heading| {
                OwnSection::Chronicle.has_title(&heading.title)
                    || fact::name_in_knows_heading(&heading.title).is_some()
            })
            .map(|heading| heading.span.start..heading.end)
            .collect();
        let paragraphs = prose::paragraphs(&self.body, self.outline()).into_iter();
        let outside = paragraphs.filter(|span| skipped.iter().all(|section| !section.contains(&span.start)));
        outside
            .map(|span| prose::to_plain_line(&self.body[span]))
            .find(|text| !text.is_empty() && !text.starts_with('|'))
    }

    pub fn description(&self) -> Option<String> {
        self.line(Property::Description).or_else(|| self.opening())
    }

    /// The lines of its Chronicle that are not struck through, oldest first.
    pub fn chronicle(&self) -> &[chronicle::Line] {
        self.derived
            .chronicle
            .get_or_init(|| chronicle::read(&self.body, self.outline(), OwnSection::Chronicle))
    }

    /// The name, with the status of anyone who is out of play.
    pub fn name_with_status(&self) -> String {
        match self.status {
            Status::Active => self.name.clone(),
            Status::Deceased => format!("{} (dead)", self.name),
            status => format!("{} ({})", self.name, status.label(self.kind)),
        }
    }
}

//! The campaign as one audience may see it. All output is built on a [`View`], so nothing above this
//! layer can forget to filter.

mod campaign;
pub mod knowledge;
mod links;
mod names;
pub mod people;
mod perspective;
mod problems;
mod record;
pub mod scene;
mod screen;
pub mod search;
pub mod sessions;
mod state;
pub mod threads;

use std::rc::Rc;

use serde_json::Value;

use crate::error::Result;
use crate::index::Row;
use crate::index::row::Mark;
use crate::note::fields::Lookup;
use crate::story::reference::{self, Reference};
use crate::story::{Kind, Now, Settings};
pub use campaign::{Campaign, File};
use perspective::Perspective;
pub use record::Record;

/// Who is looking.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Audience {
    /// Sees everything but secrets.
    #[default]
    Narrator,
    /// Sees everything.
    Gm,
    /// Sees only what the character of this name could know.
    Character(String),
}

#[derive(Clone)]
enum Eyes {
    Gm,
    Narrator,
    Character(Rc<Perspective>),
}

#[derive(Clone)]
pub struct View<'a> {
    campaign: &'a Campaign,
    eyes: Eyes,
}

impl Campaign {
    pub fn gm(&self) -> View<'_> {
        View { campaign: self, eyes: Eyes::Gm }
    }

    pub fn narrator(&self) -> View<'_> {
        View { campaign: self, eyes: Eyes::Narrator }
    }

    pub fn view(&self, audience: &Audience) -> Result<View<'_>> {
        match audience {
            Audience::Gm => Ok(self.gm()),
            Audience::Narrator => Ok(self.narrator()),
            Audience::Character(name) => {
                let who =
                    self.narrator().resolve(name, Kind::PEOPLE).map_err(|error| error.in_argument("as"))?;
                Ok(self.character(&who))
            }
        }
    }

    pub fn character(&self, who: &Rc<Record>) -> View<'_> {
        View { campaign: self, eyes: Eyes::Character(Rc::new(Perspective::of(&self.narrator(), who))) }
    }
}

impl<'a> View<'a> {
    /// The whole campaign, secrets included.
    pub fn campaign(&self) -> &'a Campaign {
        self.campaign
    }

    pub fn settings(&self) -> &'a Settings {
        self.campaign.settings()
    }

    pub fn now(&self) -> Now {
        self.campaign.now().unwrap_or_default()
    }

    pub fn is_gm(&self) -> bool {
        matches!(self.eyes, Eyes::Gm)
    }

    /// The character through whose eyes this is.
    pub fn character(&self) -> Option<&Rc<Record>> {
        if let Eyes::Character(perspective) = &self.eyes { Some(&perspective.who) } else { None }
    }

    /// This view, or the narrator's in place of the GM's.
    pub fn without_secrets(&self) -> Self {
        if self.is_gm() { self.campaign.narrator() } else { self.clone() }
    }

    /// The same audience's view of another state of the campaign, unless its character is not in that.
    pub fn over<'b>(&self, other: &'b Campaign) -> Option<View<'b>> {
        match &self.eyes {
            Eyes::Gm => Some(other.gm()),
            Eyes::Narrator => Some(other.narrator()),
            Eyes::Character(perspective) => {
                Some(other.character(&other.narrator().record(&perspective.who.path)?))
            }
        }
    }

    pub fn sees(&self, row: &Row) -> bool {
        row.is_story()
            && match &self.eyes {
                Eyes::Gm => true,
                Eyes::Narrator => !row.is(Mark::Secret),
                Eyes::Character(perspective) => perspective.sees(row),
            }
    }

    pub fn rows(&self) -> impl Iterator<Item = &'a Row> {
        self.campaign.rows().filter(|row| self.sees(row))
    }

    pub fn row(&self, path: &str) -> Option<&'a Row> {
        self.campaign.row(path).filter(|row| self.sees(row))
    }

    pub fn record(&self, path: &str) -> Option<Rc<Record>> {
        let row = self.row(path)?;
        match &self.eyes {
            Eyes::Gm => self.campaign.record(row, true),
            Eyes::Narrator => self.campaign.record(row, false),
            Eyes::Character(perspective) => perspective.record(self.campaign, row),
        }
    }

    /// The records of the rows that pass `test`, in order of path.
    pub fn records(&self, test: impl Fn(&Row) -> bool) -> Vec<Rc<Record>> {
        let mut rows: Vec<&Row> = Vec::new();
        // `for_each` runs each part of the chain as its own loop, which matters over many rows.
        self.campaign.rows().for_each(|row| {
            if test(row) {
                rows.push(row)
            }
        });
        rows.sort_by_key(|row| &row.path);
        rows.into_iter().filter_map(|row| self.record(&row.path)).collect()
    }

    /// The notes of these types that may refer to `target` in a property.
    pub fn referrers(&self, target: &Record, kinds: &[Kind]) -> Vec<Rc<Record>> {
        let Some(mentions) = self.campaign.row(&target.path).map(|row| row.mentions(false)) else {
            return Vec::new();
        };
        self.records(|row| row.kind.is_among(kinds) && mentions(row))
    }

    /// The note that a reference in `from` leads to, if this audience may see it.
    pub fn follow(&self, from: &Record, reference: &Reference, kinds: &[Kind]) -> Option<&'a Row> {
        self.campaign.target(&from.path, reference, kinds).filter(|row| self.sees(row))
    }

    /// The notes that a value of `from` names.
    pub fn targets(&self, from: &Record, value: &Value, kinds: &[Kind]) -> Vec<&'a Row> {
        reference::all(value).iter().filter_map(|reference| self.follow(from, reference, kinds)).collect()
    }

    pub fn names(&self, from: &Record, value: &Value, whom: &Record) -> bool {
        self.targets(from, value, &[whom.kind]).iter().any(|row| row.path == whom.path)
    }

    /// The notes that one of the known properties names.
    pub fn referred(&self, from: &Record, key: &str) -> Vec<Rc<Record>> {
        let kinds = reference::accepted_kinds(key).unwrap_or(Kind::ANY);
        let rows = from.value(key).map(|value| self.targets(from, value, kinds)).unwrap_or_default();
        rows.iter().filter_map(|row| self.record(&row.path)).collect()
    }

    pub fn refers(&self, from: &Record, key: &str, whom: &Record) -> bool {
        from.value(key).is_some_and(|value| self.names(from, value, whom))
    }

    /// Whom a value names, each by their note's name or else in the value's own words.
    pub fn words_for(&self, from: &Record, value: &Value, kinds: &[Kind]) -> Vec<String> {
        let words = |reference: &Reference| match self.follow(from, reference, kinds) {
            Some(row) => row.name().to_owned(),
            None => crate::note::plain::one_line(&reference.words),
        };
        reference::all(value).iter().map(words).collect()
    }

    /// Whom one of the known properties names, as one phrase.
    pub fn phrase(&self, from: &Record, key: &str) -> Option<String> {
        let kinds = reference::accepted_kinds(key).unwrap_or(Kind::ANY);
        Some(self.words_for(from, from.value(key)?, kinds).join(", ")).filter(|words| !words.is_empty())
    }
}

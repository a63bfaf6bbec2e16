//! A change that a model says it has read in a turn, and whether the turn bears it out.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::kinds::{ChangeKind, KINDS, Part};
use crate::markdown::fields::{self, Lookup};
use crate::markdown::words::{name_key, words};
use crate::markdown::{Fields, plain};

/// Any turn holds "the door". It takes more than that to show that something happened.
const FEWEST_WORDS: usize = 3;
const SURE: f64 = 0.8;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    pub kind: String,
    pub quote: String,
    pub args: Fields,
    pub unsure: bool,
    /// Why it was not made.
    pub dropped: Option<String>,
    /// It came of the second chance that a refused change gets.
    pub repaired: bool,
}

/// A turn's two texts, as folded words.
pub struct Evidence([String; 2]);

fn spaced(text: &str) -> String {
    format!(" {} ", words(text).join(" "))
}

impl Evidence {
    pub fn new(message: &str, reply: &str) -> Self {
        Self([spaced(message), spaced(reply)])
    }

    fn holds(&self, text: &str) -> bool {
        let wanted = spaced(text);
        self.0.iter().any(|own| own.contains(&wanted))
    }

    /// Case and punctuation aside. Words may be left out at an ellipsis.
    fn quotes(&self, quote: &str) -> Result<(), &'static str> {
        let quote = quote.replace('…', "...");
        let pieces: Vec<&str> = quote.split("...").filter(|piece| !words(piece).is_empty()).collect();
        let tells = |piece: &&str| words(piece).len() >= FEWEST_WORDS || self.0.contains(&spaced(piece));
        match () {
            () if !pieces.iter().all(|piece| self.holds(piece)) => Err("its quotation is not in the turn"),
            () if !pieces.iter().any(tells) => Err("its quotation is too short to show anything"),
            () => Ok(()),
        }
    }
}

impl Claim {
    /// Reads one entry of a model's answer, of which nothing is trusted.
    pub fn read(entry: &Value, parts: &[Part], evidence: &Evidence) -> Self {
        let word = entry.text("kind").unwrap_or_default();
        let kind = KINDS.iter().find(|kind| fields::same_key(kind.name, &word));
        let confidence = entry.text("confidence").unwrap_or_default().to_lowercase();
        let is_sure =
            confidence == "high" || confidence.parse().is_ok_and(|share: f64| (SURE..=1.0).contains(&share));
        let claim = Self {
            kind: kind
                .map_or_else(|| plain::shortened(&plain::one_line(&word), 40), |kind| kind.name.to_owned()),
            quote: plain::one_line(&entry.text("quote").unwrap_or_default()),
            args: kind.map(|kind| kind.given(entry.value("args").unwrap_or(entry))).unwrap_or_default(),
            unsure: !is_sure,
            ..Self::default()
        };
        let invented = || {
            let is_named =
                claim.kind == "new_place" || (claim.kind == "arrival" && !claim.args.flag("anonymous"));
            is_named && claim.args.text("name").is_some_and(|name| !evidence.holds(&name_key(&name)))
        };
        let objection = match kind {
            None => Some("there is no such kind of change"),
            Some(kind) if !parts.contains(&kind.part) => Some("triage did not name its part"),
            Some(_) if entry.flag("momentary") => Some("it is only momentary"),
            Some(_) if claim.args.is_empty() => Some("it says nothing"),
            Some(_) if invented() => Some("that name is not in the turn"),
            Some(_) => evidence.quotes(&claim.quote).err(),
        };
        Self { dropped: objection.map(str::to_owned), ..claim }
    }

    /// Its place in the order of kinds, and its kind.
    pub fn ranked_kind(&self) -> Option<(usize, &'static ChangeKind)> {
        KINDS.iter().enumerate().find(|(_, kind)| kind.name == self.kind)
    }

    /// Its calls, with the quotation for a reason where the model gave none.
    pub fn calls(&self, is_known: bool) -> Vec<Value> {
        let mut calls =
            self.ranked_kind().map(|(_, kind)| kind.calls(&self.args, is_known)).unwrap_or_default();
        for args in calls.iter_mut().map(|call| &mut call["args"]) {
            args["reason"] =
                plain::shortened(&args.text("reason").unwrap_or_else(|| self.quote.clone()), 200).into();
            if self.unsure {
                args["unsure"] = true.into();
            }
        }
        calls
    }

    pub fn repeats(&self, other: &Self) -> bool {
        let bare = |claim: &Self| {
            claim
                .args
                .iter()
                .filter(|(key, _)| *key != "reason")
                .map(|(_, value)| value.clone())
                .collect::<Vec<_>>()
        };
        self.kind == other.kind && bare(self) == bare(other)
    }
}

//! A change that a model says a turn made, and the checks of it against the turn's text.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::change_kinds::{ARRIVAL, CHANGE_KINDS, ChangeKind, NEW_PLACE, Topic};
use super::tool_call::ToolCall;
use super::turn::TurnText;
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::plain::{one_line, shortened};
use crate::markdown::words::{name_key, words};

/// A shorter quotation, such as "the door", could be found in any turn and shows nothing.
const MIN_QUOTE_WORDS: usize = 3;
/// Some models give their confidence as a number. From this one up, it counts as `high`.
const MIN_HIGH_CONFIDENCE: f64 = 0.8;
const MAX_UNKNOWN_KIND_CHARS: usize = 40;
const MAX_REASON_CHARS: usize = 200;

/// One change that a model reported.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Claim {
    /// The name of a [`ChangeKind`], or whatever the model wrote if there is no such kind.
    pub kind: String,
    /// The words of the turn that are said to show the change.
    pub quote: String,
    pub args: Fields,
    /// True if the GM should decide.
    pub unsure: bool,
    /// Why the change is not made, or `None` if it is.
    #[serde(rename = "dropped")]
    pub drop_reason: Option<String>,
    /// True if it came from the repair of a refused change.
    pub repaired: bool,
}

impl Claim {
    /// Reads one entry of a model's answer, which may have any shape. If it fails a check, the claim has a
    /// `drop_reason`. `topics` are those that triage named.
    pub fn from_answer(entry: &Value, topics: &[Topic], evidence: &Evidence) -> Self {
        let kind_name = entry.text("kind").unwrap_or_default();
        let mut claim = Self {
            quote: one_line(&entry.text("quote").unwrap_or_default()),
            unsure: !is_confident(entry),
            ..Self::default()
        };
        let Some(kind) = CHANGE_KINDS.iter().find(|kind| fields::same_key(kind.name, &kind_name)) else {
            claim.kind = shortened(&one_line(&kind_name), MAX_UNKNOWN_KIND_CHARS);
            claim.drop_reason = Some("there is no such kind of change".to_owned());
            return claim;
        };
        kind.name.clone_into(&mut claim.kind);
        // Some models put the arguments beside `kind`, and not under `args`.
        claim.args = kind.accepted_arguments(entry.value("args").unwrap_or(entry));
        let drop_reason = if !topics.contains(&kind.topic) {
            Some("triage did not name its part")
        } else if entry.flag("momentary") {
            Some("it is only momentary")
        } else if claim.args.is_empty() {
            Some("it says nothing")
        } else if claim.invents_name(evidence) {
            Some("that name is not in the turn")
        } else {
            evidence.objection_to_quote(&claim.quote)
        };
        claim.drop_reason = drop_reason.map(str::to_owned);
        claim
    }

    /// True if it would create a place or a person under a name that the turn does not contain.
    fn invents_name(&self, evidence: &Evidence) -> bool {
        let creates_named_note =
            self.kind == NEW_PLACE || (self.kind == ARRIVAL && !self.args.flag("anonymous"));
        creates_named_note && self.args.text("name").is_some_and(|name| !evidence.contains(&name_key(&name)))
    }

    /// The position of its kind in [`CHANGE_KINDS`], or `None` for an unknown kind.
    pub fn kind_index(&self) -> Option<usize> {
        CHANGE_KINDS.iter().position(|kind| kind.name == self.kind)
    }

    pub fn change_kind(&self) -> Option<&'static ChangeKind> {
        CHANGE_KINDS.get(self.kind_index()?)
    }

    /// The calls that make this change. The quotation is their reason if the model gave none.
    ///
    /// `person_exists` is for an arrival: true if they have a note already.
    pub fn calls(&self, person_exists: bool) -> Vec<ToolCall> {
        let Some(kind) = self.change_kind() else { return Vec::new() };
        let mut calls = kind.calls(&self.args, person_exists);
        for call in &mut calls {
            let reason = call.args.text("reason").unwrap_or_else(|| self.quote.clone());
            call.args["reason"] = shortened(&reason, MAX_REASON_CHARS).into();
            if self.unsure {
                call.args["unsure"] = true.into();
            }
        }
        calls
    }

    /// True if both have the same kind and the same argument values, whatever their reasons.
    pub fn is_same_change(&self, other: &Self) -> bool {
        self.kind == other.kind && self.values_without_reason().eq(other.values_without_reason())
    }

    fn values_without_reason(&self) -> impl Iterator<Item = &Value> {
        self.args.iter().filter(|(name, _)| *name != "reason").map(|(_, value)| value)
    }
}

fn is_confident(entry: &Value) -> bool {
    let confidence = entry.text("confidence").unwrap_or_default().to_lowercase();
    confidence == "high"
        || confidence.parse().is_ok_and(|number: f64| (MIN_HIGH_CONFIDENCE..=1.0).contains(&number))
}

/// A turn's message and reply, prepared for looking up quotations whatever their case and punctuation.
pub struct Evidence {
    normalized_texts: [String; 2],
}

impl Evidence {
    pub fn new(turn: TurnText<'_>) -> Self {
        Self { normalized_texts: [normalize(turn.message), normalize(turn.reply)] }
    }

    fn contains(&self, phrase: &str) -> bool {
        let phrase = normalize(phrase);
        self.normalized_texts.iter().any(|text| text.contains(&phrase))
    }

    /// Why `quote` proves nothing, or `None` if it is good. It may leave words out at an ellipsis.
    fn objection_to_quote(&self, quote: &str) -> Option<&'static str> {
        let quote = quote.replace('…', "...");
        let pieces: Vec<&str> = quote.split("...").filter(|piece| !words(piece).is_empty()).collect();
        if !pieces.iter().all(|piece| self.contains(piece)) {
            return Some("its quotation is not in the turn");
        }
        if !pieces.iter().any(|piece| self.is_long_enough(piece)) {
            return Some("its quotation is too short to show anything");
        }
        None
    }

    /// A short piece is enough if it is the entire message or reply.
    fn is_long_enough(&self, piece: &str) -> bool {
        words(piece).len() >= MIN_QUOTE_WORDS || self.normalized_texts.contains(&normalize(piece))
    }
}

/// Turns `The door, please!` into ` the door please `. The outer spaces make a search match only whole words.
fn normalize(text: &str) -> String {
    format!(" {} ", words(text).join(" "))
}

//! A change that a model says a turn made, and the checks of it against the turn's text.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::change_kinds::{ARRIVAL, CHANGE_KINDS, ChangeKind, EVENT, NAMED, NEW_PC, NEW_PLACE, Topic};
pub use super::evidence::Evidence;
use super::evidence::MIN_QUOTE_WORDS;
use super::rehearsal::MAX_CHANGES;
use super::tool_call::ToolCall;
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::plain::{one_line, shortened};
use crate::model::vocabulary::vocabulary;

/// Some models give their confidence as a number. From this one up, it counts as `high`.
const MIN_HIGH_CONFIDENCE: f64 = 0.8;
const MAX_UNKNOWN_KIND_CHARS: usize = 40;
const MAX_REASON_CHARS: usize = 200;
const MAX_EVENT_CHARS: usize = 300;

vocabulary! {
    /// Why the reader does not make a change, even if the campaign would accept it. The prompt has the
    /// [`Objection::rule`] of each.
    Objection {
        UnknownKind "there is no such kind of change",
        MissingArgument "it lacks an argument",
        QuoteNotInTurn "its quotation is not in the turn",
        QuoteTooShort "its quotation is too short to show anything",
        NameNotInTurn "that name is not in the turn",
        TooMany "the turn has too many changes",
        Momentary "it is only momentary",
        Repeated "it repeats another",
        AlreadySo "the record has it already",
        Untracked "the record keeps no such amount",
    }
}

impl Objection {
    /// What a model must do to avoid it.
    pub fn rule(self) -> String {
        match self {
            Self::UnknownKind => "`kind` is one of the kinds below.".into(),
            Self::MissingArgument => {
                "`args` has every argument of the kind. Leave one marked ? blank if it does not apply: \"\", \
                [], 0 or false, and null for a choice of words."
                    .into()
            }
            Self::QuoteNotInTurn => {
                "`quote` is the few words that show the change, copied exactly from the turn, in its \
                language. Write ... where you leave words out."
                    .into()
            }
            Self::QuoteTooShort => {
                format!("A quote has at least {MIN_QUOTE_WORDS} words in a row, or is a whole sentence.")
            }
            Self::NameNotInTurn => {
                "A new name is made of the turn's own words. Add no surname or title.".into()
            }
            Self::TooMany => format!("A turn has at most {MAX_CHANGES} changes."),
            Self::Momentary => {
                "Leave out moods, gestures and all else that will not matter tomorrow. `momentary` is true \
                only for such a thing, and it is then ignored."
                    .into()
            }
            Self::Repeated => "Give each change once, under the one kind that fits it best.".into(),
            Self::AlreadySo => "Leave out what the record says already.".into(),
            Self::Untracked => {
                "Leave out the gold and hit points of anyone who has none listed, unless a PC gains gold. If the \
                player tells what their PC already owns, and the record lacks it, give that as gained or found."
                    .into()
            }
        }
    }

    /// False if the campaign is just as right without the change.
    fn is_loss(self) -> bool {
        !matches!(self, Self::Momentary | Self::Repeated | Self::AlreadySo | Self::Untracked)
    }
}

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
    /// True if it is not made and nothing is lost by that, as when it repeats another or its repair replaces it.
    pub needless: bool,
    /// True if it came from the repair of a refused change.
    pub repaired: bool,
}

impl Claim {
    /// Reads one entry of a model's answer, which may have any shape. If it fails a check, the claim has a
    /// `drop_reason`. A kind outside `topics` counts as unknown.
    pub fn from_answer(entry: &Value, topics: &[Topic], evidence: &Evidence) -> Self {
        let kind_name = entry.text("kind").unwrap_or_default();
        let mut claim = Self {
            quote: one_line(&entry.text("quote").unwrap_or_default()),
            unsure: !is_confident(entry),
            ..Self::default()
        };
        let is_named =
            |kind: &&ChangeKind| fields::same_key(kind.name, &kind_name) && topics.contains(&kind.topic);
        let Some(kind) = CHANGE_KINDS.iter().find(is_named) else {
            claim.kind = shortened(&one_line(&kind_name), MAX_UNKNOWN_KIND_CHARS);
            claim.reject(Objection::UnknownKind);
            return claim;
        };
        kind.name.clone_into(&mut claim.kind);
        // Some models put the arguments beside `kind`, and not under `args`.
        claim.args = kind.accepted_arguments(entry.value("args").unwrap_or(entry));
        if entry.flag("momentary") {
            claim.reject(Objection::Momentary);
        } else if let Some(name) = kind.missing_argument(&claim.args) {
            claim.drop_reason = Some(format!("{}: `{name}`", Objection::MissingArgument));
        } else if claim.args.is_empty() {
            claim.reject(Objection::MissingArgument);
        } else if claim.invents_name(evidence) {
            claim.reject(Objection::NameNotInTurn);
        } else if let Some(objection) = evidence.objection_to_quote(&claim.quote) {
            claim.reject(objection);
        }
        claim
    }

    /// The line that triage wrote about the whole turn. It has no quotation, so it is ignored unless a
    /// third of its words are the turn's.
    pub(super) fn event(summary: &str, evidence: &Evidence) -> Option<Self> {
        let summary = shortened(&one_line(summary), MAX_EVENT_CHARS);
        let (found, all) = evidence.count_words_of(&summary);
        (found > 0 && found * 3 >= all).then(|| Self {
            kind: EVENT.to_owned(),
            args: Fields::from_iter([("summary".to_owned(), summary.into())]),
            ..Self::default()
        })
    }

    /// The person and the resource, such as `("Jake", "gold")`, if the change was dropped because that
    /// person's note does not track the resource.
    pub(super) fn uncounted_amount(&self) -> Option<(String, String)> {
        self.drop_reason.as_ref().filter(|reason| **reason == Objection::Untracked.to_string())?;
        Some((one_line(&self.args.text("who")?), one_line(&self.args.text("resource")?)))
    }

    pub fn reject(&mut self, objection: Objection) {
        self.drop_reason = Some(objection.to_string());
        self.needless = !objection.is_loss();
    }

    pub fn is_kept(&self) -> bool {
        self.drop_reason.is_none()
    }

    /// True if the change is not made, and the campaign may lack something as a result.
    pub fn is_lost(&self) -> bool {
        !self.is_kept() && !self.needless
    }

    /// The name that it gives to a person or a place, if it gives one.
    pub(super) fn new_name(&self) -> Option<String> {
        if [NEW_PC, NAMED, NEW_PLACE, ARRIVAL].contains(&self.kind.as_str()) {
            self.args.text("name")
        } else {
            None
        }
    }

    /// A person's name must be in the turn entirely. Half is enough for a place, which is often known only as
    /// something like "Marlena's cellar".
    fn invents_name(&self, evidence: &Evidence) -> bool {
        let Some(name) = self.new_name() else { return false };
        let (found, all) = evidence.count_words_of(&name);
        if self.kind == NEW_PLACE { found * 2 < all } else { found < all && !self.args.flag("anonymous") }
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
        let reason = self.args.text("reason").unwrap_or_else(|| self.quote.clone());
        let mut calls = kind.calls(&self.args, person_exists);
        for call in &mut calls {
            if !reason.is_empty() {
                call.args["reason"] = shortened(&reason, MAX_REASON_CHARS).into();
            }
            if self.unsure {
                call.args["unsure"] = true.into();
            }
        }
        calls
    }

    /// True if both have the same kind and the same arguments, whatever their reasons.
    pub fn is_same_change(&self, other: &Self) -> bool {
        self.kind == other.kind && self.args_without_reason().eq(other.args_without_reason())
    }

    fn args_without_reason(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.args.iter().filter(|(name, _)| *name != "reason")
    }
}

fn is_confident(entry: &Value) -> bool {
    let confidence = entry.text("confidence").unwrap_or_default().to_lowercase();
    confidence == "high"
        || confidence.parse().is_ok_and(|number: f64| (MIN_HIGH_CONFIDENCE..=1.0).contains(&number))
}

//! Reads a file of labelled turns, and works out the campaign and the effects that each should have.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::change_kinds::Topic;
use super::claim::{Claim, Evidence};
use super::rehearsal::Rehearsal;
use super::score_effects::{Effects, effects};
use super::tool_call::ToolCall;
use super::turn::TurnText;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::model::Vocabulary;
use crate::vault::Vault;

pub const TURN_ID: &str = "scored";

#[derive(Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Start {
    #[default]
    Demo,
    Empty,
}

#[derive(Deserialize)]
struct LabelledTurns {
    #[serde(default)]
    campaign: Start,
    #[serde(default)]
    setup: Vec<ToolCall>,
    turns: Vec<LabelledTurn>,
}

#[derive(Deserialize)]
pub struct LabelledTurn {
    campaign: Option<Start>,
    /// The calls that are applied before the turn is read.
    #[serde(default)]
    setup: Vec<ToolCall>,
    #[serde(default)]
    message: String,
    reply: String,
    /// The right answer, in the form that the analysis asks a model for. A change may also be `optional`.
    changes: Vec<Value>,
}

/// The turns of a file. Each gets the file's setup before its own, unless it names another campaign.
pub fn read(json: &str) -> Result<Vec<LabelledTurn>> {
    let LabelledTurns { campaign, setup, mut turns } = serde_json::from_str(json).map_err(|cause| {
        Error::new(Code::InvalidValue, format!("the turns cannot be read: {cause}"))
            .with_hint(r#"write them like {"turns": [{"message": "…", "reply": "…", "changes": []}]}"#)
    })?;
    for turn in &mut turns {
        if *turn.campaign.get_or_insert(campaign) == campaign {
            turn.setup.splice(0..0, setup.iter().cloned());
        }
    }
    Ok(turns)
}

/// A turn that is ready to be read.
pub struct Trial<'a> {
    pub text: TurnText<'a>,
    /// The turn's own campaign.
    pub folder: TempDir,
    /// The effects of the labels that are not optional.
    pub required: Effects,
    /// The effects with some or all of the optional labels too.
    allowed: Vec<Effects>,
    required_topics: BTreeSet<Topic>,
    allowed_topics: BTreeSet<Topic>,
}

impl LabelledTurn {
    /// It is an error if the campaign refuses the setup or a label.
    pub fn prepare(&self) -> Result<Trial<'_>> {
        let folder =
            tempfile::tempdir().map_err(|cause| Error::io("create", "a temporary folder", &cause))?;
        match self.campaign.unwrap_or_default() {
            Start::Demo => Vault::init_demo(folder.path())?,
            Start::Empty => Vault::init(folder.path())?,
        };
        let vault = Vault::open(folder.path())?;
        if !self.setup.is_empty() {
            vault.apply_batch(&json!({"calls": self.setup})).map_err(|error| error.during("its setup"))?;
        }
        let text = TurnText { message: &self.message, reply: &self.reply };
        let evidence = Evidence::new(text);
        let claim = |change| Claim { unsure: false, ..Claim::from_answer(change, Topic::ALL, &evidence) };
        let mut labels = Labels { vault: &vault, claims: Vec::new() };
        let (mut required, mut optional) = (Vec::new(), Vec::new());
        for change in &self.changes {
            let claim = claim(change);
            if claim.change_kind().is_none_or(|kind| kind.topic != Topic::Story) {
                if change.flag("optional") { &mut optional } else { &mut required }.push(labels.claims.len());
                labels.claims.push(claim);
            }
        }

        let all = [required.as_slice(), optional.as_slice()].concat();
        let without = |from: &[usize], left_out: usize| -> Vec<usize> {
            from.iter().copied().filter(|&index| index != left_out).collect()
        };
        let mut allowed = vec![labels.effects(&all)?];
        // A required label may need an optional one, as a gift needs the arrival of the person who receives
        // it.
        let (mut fewest, mut expected) = (all.clone(), allowed[0].clone());
        for &index in optional.iter().rev() {
            allowed.extend(labels.effects(&without(&all, index)).ok());
            if let Ok(effects) = labels.effects(&without(&fewest, index)) {
                (fewest, expected) = (without(&fewest, index), effects);
            }
        }
        for &index in optional.iter().filter(|index| !fewest.contains(index)) {
            allowed.extend(labels.effects(&[fewest.as_slice(), &[index]].concat()).ok());
        }
        allowed.push(expected.clone());
        fewest.retain(|index| optional.contains(index));
        let needed = labels.effects(&fewest).unwrap_or_default();
        expected.retain(|what, value| needed.get(what) != Some(value));
        let (required_topics, allowed_topics) = (labels.topics(&required), labels.topics(&all));
        Ok(Trial { text, folder, required: expected, allowed, required_topics, allowed_topics })
    }
}

impl Trial<'_> {
    pub fn allows(&self, what: &str, value: &str) -> bool {
        self.allowed.iter().any(|effects| effects.get(what).is_some_and(|allowed| allowed == value))
    }

    pub fn is_triage_right(&self, topics: &[Topic]) -> bool {
        self.required_topics.iter().all(|topic| topics.contains(topic))
            && topics.iter().all(|topic| self.allowed_topics.contains(topic))
    }
}

struct Labels<'a> {
    vault: &'a Vault,
    claims: Vec<Claim>,
}

impl Labels<'_> {
    /// The effects of the labels at `indexes`, which are mended and ordered as a model's claims would be.
    fn effects(&self, indexes: &[usize]) -> Result<Effects> {
        let chosen = self.claims.iter().enumerate().filter(|(index, _)| indexes.contains(index));
        let mut claims: Vec<Claim> = chosen.map(|(_, claim)| claim.clone()).collect();
        let outcome = Rehearsal { vault: self.vault, turn_id: TURN_ID, is_late: false }.run(&mut claims)?;
        if let Some(&index) = outcome.refused.first() {
            let Claim { kind, drop_reason, .. } = &claims[index];
            let reason = drop_reason.as_deref().unwrap_or_default();
            return Err(Error::new(Code::InvalidValue, format!("its label `{kind}` is refused: {reason}")));
        }
        effects(self.vault, &outcome.calls)
    }

    fn topics(&self, indexes: &[usize]) -> BTreeSet<Topic> {
        indexes.iter().filter_map(|&index| self.claims[index].change_kind()).map(|kind| kind.topic).collect()
    }
}

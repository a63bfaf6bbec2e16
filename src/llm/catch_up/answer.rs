//! Checks a model's answer about one part of a session, and turns its changes into findings.

use serde_json::{Value, json};

use super::prompt::{self, Part};
use crate::commands::knowledge::catch_up::passages::{Passage, letters};
use crate::commands::knowledge::catch_up::{SuggestionKind, id_of, kind_of};
use crate::engine::review::readings::{Finding, PartReading};
use crate::error::Result;
use crate::llm::change_kinds::{ARRIVAL, SET_SCENE, Topic};
use crate::llm::claim::{Claim, Evidence, Objection};
use crate::llm::mending;
use crate::llm::tool_call::ToolCall;
use crate::llm::turn::TurnText;
use crate::markdown::fields::Lookup;
use crate::markdown::link::strip_links;
use crate::markdown::plain::{one_line, shortened};
use crate::model::{Kind, Vocabulary};
use crate::vault::sandbox::Sandbox;

/// The most entries of an answer to look at.
const MAX_CLAIMS: usize = 100;
const MAX_SUMMARY_CHARS: usize = 2000;
const MAX_QUOTE_CHARS: usize = 200;

pub struct Answer<'a> {
    pub json: &'a Value,
    pub part: &'a Part<'a>,
    pub passages: &'a [Passage],
    /// True if every change in the answer needs a person's approval.
    pub is_all_unsure: bool,
}

impl Answer<'_> {
    /// Tries each change on `sandbox`, which keeps those that it accepts.
    pub fn check(&self, sandbox: &mut Sandbox) -> Result<PartReading> {
        let summary = one_line(&strip_links(&self.json.text("summary").unwrap_or_default()));
        let mut reading = PartReading {
            passages: self.passages.iter().map(|passage| passage.id.clone()).collect(),
            summary: shortened(&summary, MAX_SUMMARY_CHARS),
            ..PartReading::default()
        };
        let mut claims = self.claims();
        mending::mend(&sandbox.view(), &mut claims);
        let texts: Vec<String> = self.passages.iter().map(|passage| letters(&passage.text)).collect();
        // Within a kind, changes are made in the story's order.
        claims.sort_by_cached_key(|claim| (claim.kind_index(), position_of(&claim.quote, &texts)));
        for mut claim in claims {
            if claim.is_kept() {
                let passages = match position_of(&claim.quote, &texts) {
                    Some(index) => vec![reading.passages[index].clone()],
                    None => reading.passages.clone(),
                };
                self.try_claim(sandbox, &mut claim, &passages, &mut reading.findings)?;
            }
            if claim.is_lost() {
                reading.dropped.push(json!(claim));
            }
        }
        Ok(reading)
    }

    fn claims(&self) -> Vec<Claim> {
        let evidence = Evidence::new(TurnText { message: "", reply: self.part.text });
        let claim = |entry: &Value| {
            let mut claim = Claim::from_answer(entry, Topic::ALL, &evidence);
            claim.args.shift_remove("due_day");
            let is_offered = prompt::kinds(self.part.is_the_end).any(|kind| kind.name == claim.kind);
            if claim.change_kind().is_some() && !is_offered {
                claim.reject(Objection::Momentary);
            }
            claim
        };
        self.json.list("changes").iter().take(MAX_CLAIMS).map(claim).collect()
    }

    fn try_claim(
        &self,
        sandbox: &mut Sandbox,
        claim: &mut Claim,
        passages: &[String],
        findings: &mut Vec<Finding>,
    ) -> Result<()> {
        let is_known = |name: String| sandbox.view().resolve(&name, Kind::PEOPLE).is_ok();
        let mut calls = claim.calls(claim.kind == ARRIVAL && claim.args.text("name").is_some_and(is_known));
        // Someone who arrived in a past session is not in today's scene.
        calls.retain(|call| call.tool != SET_SCENE || claim.kind == SET_SCENE);
        for call in calls {
            let mut finding = self.finding(call, claim, passages);
            if findings.iter().any(|earlier| earlier.id == finding.id) {
                continue;
            }
            finding.needs = sandbox.makers_of_names_in(&finding.args);
            match sandbox.try_call(&finding.id, &finding.tool, &finding.args) {
                Ok(None) => {}
                Ok(Some(summary)) => {
                    findings.push(Finding { summary: summary_of(&finding, summary), ..finding })
                }
                Err(error) if error.code().exit_status() <= 2 => {
                    claim.drop_reason = Some(error.cause().to_owned());
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn finding(&self, ToolCall { tool, mut args }: ToolCall, claim: &Claim, passages: &[String]) -> Finding {
        let quote = shortened(&claim.quote, MAX_QUOTE_CHARS);
        if let Some(args) = args.as_object_mut() {
            args.retain(|name, value| name != "unsure" && !value.is_null() && *value != false);
        }
        args["reason"] = quote.as_str().into();
        let kind = kind_of(&tool);
        // A new name gets the same id as when `catch-up` finds it without a model.
        let subject = match kind {
            SuggestionKind::NewName => args.text("name").unwrap_or_default(),
            _ => format!("{} {tool} {args}", self.part.session),
        };
        Finding {
            id: id_of(kind, &subject),
            quote,
            passages: passages.to_vec(),
            unsure: claim.unsure || self.is_all_unsure || kind == SuggestionKind::Place,
            tool,
            args,
            ..Finding::default()
        }
    }
}

/// The first of `texts` that has all of the quotation, which may leave words out at an ellipsis.
fn position_of(quote: &str, texts: &[String]) -> Option<usize> {
    let pieces: Vec<String> = quote.split(['.', '…']).map(letters).collect();
    texts.iter().position(|text| pieces.iter().all(|piece| text.contains(piece)))
}

fn summary_of(finding: &Finding, summary_of_call: String) -> String {
    match finding.args.text("name").zip(finding.args.text("type")) {
        Some((name, kind)) => format!("Make a note for {} ({kind})", one_line(&name)),
        None => summary_of_call,
    }
}

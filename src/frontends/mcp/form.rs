//! The form in which a person decides proposals, and what comes of their answer.

use serde_json::{Map, Value, json};

use crate::command::{ProposalPreview, Review};
use crate::markdown::fields::Lookup;
use crate::markdown::{literal, plain};
use crate::{Audience, Reply, Result, Vault};

const MAX_PROPOSALS: usize = 10;
const MAX_TITLE_CHARS: usize = 80;
/// The proposals of a form share this much room for their diffs.
const MAX_DIFF_CHARS: usize = 2000;
const APPROVE: &str = "approve";
const REJECT: &str = "reject";
const LATER: &str = "later";

/// A form with one choice for each proposal.
pub struct Form {
    proposals: Vec<ProposalPreview>,
    /// How many more proposals would have been asked about, if there were room.
    left_out: usize,
}

/// What became of one proposal of a form.
pub struct Outcome {
    id: String,
    /// `approve` or `reject`, with its result. `None` if the person chose neither.
    decision: Option<(&'static str, Result<Reply>)>,
}

impl Form {
    /// The form for those of `ids` that can be approved and touch no secret. `None` if there are none.
    ///
    /// The form uses the narrator's view even with `--gm`, because the person at the host may be a player.
    pub fn new(vault: &Vault, ids: &[String]) -> Option<Self> {
        if ids.is_empty() {
            return None;
        }
        let mut proposals = vault.with_audience(Audience::Narrator).run(Review::default()).ok()?.proposals;
        proposals.retain(|proposal| ids.contains(&proposal.id) && proposal.diff.is_some());
        let left_out = proposals.len().saturating_sub(MAX_PROPOSALS);
        proposals.truncate(MAX_PROPOSALS);
        (!proposals.is_empty()).then_some(Self { proposals, left_out })
    }

    /// The `elicitation/create` request. No choice has a default, so a host that accepts by itself decides nothing.
    pub fn request(&self) -> Value {
        let mut message = "The narrator proposes this. It is not true until you approve it.\n".to_owned();
        let mut choices = Map::new();
        for proposal in &self.proposals {
            let (id, summary) = (&proposal.id, for_reading(&proposal.summary));
            let whole_diff = for_reading(proposal.diff.as_deref().unwrap_or_default());
            let mut diff = plain::shortened(&whole_diff, MAX_DIFF_CHARS / self.proposals.len());
            if diff != whole_diff {
                diff += "\n(There is more, which `palimpsest review` shows.)";
            }
            message += &format!("\n{summary} ({id}; it waits because {})\n{diff}\n", proposal.why);
            let title = plain::shortened(&summary, MAX_TITLE_CHARS);
            let choice = json!({"type": "string", "title": title, "enum": [APPROVE, REJECT, LATER]});
            choices.insert(proposal.id.clone(), choice);
        }
        if self.left_out > 0 {
            message += &format!("\n`palimpsest review` lists these and {} more.", self.left_out);
        }
        let schema = json!({"type": "object", "properties": choices});
        json!({"method": "elicitation/create", "params": {"mode": "form", "message": message, "requestedSchema": schema}})
    }

    /// Carries out the person's choices, each as its own commit. `answer` is the host's elicitation result.
    pub fn decide(&self, vault: &Vault, answer: &Value) -> Vec<Outcome> {
        let choices = if answer["action"] == "accept" { &answer["content"] } else { &Value::Null };
        let decide = |proposal: &ProposalPreview| {
            let id = proposal.id.clone();
            let tool = [APPROVE, REJECT].into_iter().find(|tool| choices[&id] == *tool);
            let decision = tool.map(|tool| (tool, vault.for_person().call(tool, json!({"id": id}))));
            Outcome { id, decision }
        };
        self.proposals.iter().map(decide).collect()
    }
}

fn for_reading(text: &str) -> String {
    plain::printable(&literal::as_typed(text.trim())).into_owned()
}

/// Tells the model what the person decided, in both forms of a reply.
pub fn add_outcomes(reply: &mut Reply, outcomes: Vec<Outcome>) {
    let mut waiting = reply.json.texts("proposals");
    let was_any_proposed = !waiting.is_empty();
    let mut is_any_approved = false;
    let mut decisions = Vec::new();
    for Outcome { id, decision } in outcomes {
        match decision {
            None => {
                reply.text += &format!("\nThe person left {id} waiting, so it is not true yet.");
                decisions.push(json!({"id": id, "outcome": "waiting"}));
            }
            Some((tool, Err(error))) => {
                reply.text += &format!("\nThe person chose to {tool} {id}, but {}.", error.message());
                decisions.push(json!({"id": id, "outcome": "failed", "error": error}));
            }
            Some((APPROVE, Ok(receipt))) => {
                reply.text += &format!("\nThe person approved {id}, so it is true:\n{}", receipt.text);
                reply.warnings.extend(receipt.warnings);
                is_any_approved |= waiting.contains(&id);
                waiting.retain(|other| *other != id);
                decisions.push(json!({"id": id, "outcome": "approved", "receipt": receipt.json}));
            }
            Some((_, Ok(_))) => {
                reply.text += &format!("\nThe person rejected {id}, so it did not happen.");
                waiting.retain(|other| *other != id);
                decisions.push(json!({"id": id, "outcome": "rejected"}));
            }
        }
    }
    if reply.json["status"] == "proposed" && (is_any_approved || waiting.is_empty()) {
        reply.json["status"] = if is_any_approved { "applied" } else { "rejected" }.into();
    }
    if was_any_proposed {
        reply.json["proposals"] = waiting.into();
    }
    reply.json["decisions"] = decisions.into();
}

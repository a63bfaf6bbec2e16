//! Tries a model's claims against the campaign as dry runs, and drops those that it refuses.

use serde_json::Value;

use super::change_kinds::{ADVANCE_TIME, ARRIVAL, SET_SCENE};
use super::claim::Claim;
use super::tool_call::{ToolCall, dry_run_turn};
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Lookup};
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::vault::Vault;

/// The most changes that one turn may make.
pub const MAX_CHANGES: usize = 24;

pub struct Rehearsal<'a> {
    pub vault: &'a Vault,
    pub turn_id: &'a str,
    /// True if later turns have been read already.
    pub is_late: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// The calls of the accepted claims, in the order in which to apply them.
    pub calls: Vec<ToolCall>,
    /// The indexes of the claims that the campaign refused, which a model may be able to repair.
    pub refused: Vec<usize>,
}

impl Rehearsal<'_> {
    /// Tries each claim together with all that were accepted before it, and sets its `drop_reason` if it fails.
    pub fn run(&self, claims: &mut [Claim]) -> Result<Outcome> {
        if self.is_late {
            for claim in claims.iter_mut().filter(|claim| sets_the_present(claim)) {
                claim.unsure = true;
            }
        }
        let order = application_order(claims);
        let arrivals: Vec<String> = order
            .iter()
            .filter_map(|&index| arriving_name(&claims[index]))
            .map(|name| name_key(&name))
            .collect();
        let mut outcome = Outcome::default();
        let mut accepted: Vec<usize> = Vec::new();
        for index in order {
            if accepted.iter().any(|&earlier| claims[earlier].is_same_change(&claims[index])) {
                claims[index].drop_reason = Some("it repeats another".to_owned());
                continue;
            }
            if accepted.len() == MAX_CHANGES {
                claims[index].drop_reason = Some(format!("a turn has at most {MAX_CHANGES} changes"));
                continue;
            }
            let mut batch = outcome.calls.clone();
            batch.extend(self.calls_for(&claims[index], &arrivals)?);
            match dry_run_turn(self.vault, self.turn_id, &batch) {
                Ok(_) => {
                    outcome.calls = batch;
                    accepted.push(index);
                }
                Err(error) if is_fault_of_claim(&error) => {
                    claims[index].drop_reason = Some(refusal_reason(&error));
                    outcome.refused.push(index);
                }
                Err(error) => return Err(error),
            }
        }
        Ok(outcome)
    }

    /// `arrivals` holds the name keys of everyone who arrives in this turn.
    fn calls_for(&self, claim: &Claim, arrivals: &[String]) -> Result<Vec<ToolCall>> {
        let mut claim = claim.clone();
        // An arrival has its own call to enter the scene. If the scene change named them too, and they were
        // only proposed, the whole scene change would wait for the GM.
        if let Some(entering) = claim.args.get_mut("enter") {
            let is_arrival = |name: &Value| arrivals.contains(&name_key(&fields::display(name)));
            *entering = fields::list(entering).iter().filter(|name| !is_arrival(name)).cloned().collect();
        }
        let person_exists = match arriving_name(&claim) {
            Some(name) => self.person_exists(&name)?,
            None => false,
        };
        Ok(claim.calls(person_exists))
    }

    /// A note that an earlier version of this turn created does not count.
    fn person_exists(&self, name: &str) -> Result<bool> {
        self.vault.look_without(&[self.turn_id], |view| Ok(view.resolve(name, Kind::PEOPLE).is_ok()))
    }
}

/// True if the claim says where or when the story is. Applied late, it would undo the turns after it.
fn sets_the_present(claim: &Claim) -> bool {
    claim.kind == SET_SCENE || (claim.kind == ADVANCE_TIME && claim.args.contains_key("to"))
}

/// The indexes of the claims that are not dropped, sorted by kind.
///
/// Within a kind, a claim that will wait for the GM goes last. Otherwise the others would depend on it, and
/// would have to wait too.
fn application_order(claims: &[Claim]) -> Vec<usize> {
    let mut order: Vec<usize> =
        (0..claims.len()).filter(|&index| claims[index].drop_reason.is_none()).collect();
    order.sort_by_key(|&index| {
        let claim = &claims[index];
        let will_wait = claim.unsure || claim.args.flag("anonymous");
        (claim.kind_index(), will_wait)
    });
    order
}

/// The person's name, if the claim is an arrival.
fn arriving_name(claim: &Claim) -> Option<String> {
    if claim.kind == ARRIVAL { claim.args.text("name") } else { None }
}

/// False for errors that any batch would meet: a busy or failing disk, or an earlier version of the turn that
/// cannot be reverted.
fn is_fault_of_claim(error: &Error) -> bool {
    error.code().exit_status() <= 2 && error.code() != Code::UndoConflict
}

/// The error's message and hint, without the leading `call 3 (move_item): `. The model never saw the batch.
fn refusal_reason(error: &Error) -> String {
    format!("{}; {}", error.cause(), error.hint().unwrap_or_default())
}

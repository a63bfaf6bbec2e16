//! Tries a model's claims against the campaign as dry runs, and drops those that it refuses.

use super::change_kinds::{ADVANCE_TIME, ARRIVAL, SET_SCENE};
use super::claim::{Claim, Objection};
use super::mending;
use super::tool_call::{ToolCall, dry_run_turn};
use crate::error::{Caller, Code, Error, Hint, Result};
use crate::markdown::fields::Lookup;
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
    /// The indexes of the claims that are lost, for whatever reason. A model may be able to repair them.
    pub refused: Vec<usize>,
}

/// The name keys of those who arrive in a turn, and of those who leave.
struct ArrivalsAndDepartures {
    arriving: Vec<String>,
    leaving: Vec<String>,
}

impl Rehearsal<'_> {
    /// Mends what needs no model. Then it tries each claim together with all that were accepted before it,
    /// and sets its `drop_reason` if it fails.
    pub fn run(&self, claims: &mut [Claim]) -> Result<Outcome> {
        self.vault.look_without(&[self.turn_id], |view| {
            mending::mend(view, claims);
            Ok(())
        })?;
        if self.is_late {
            for claim in claims.iter_mut().filter(|claim| sets_the_present(claim)) {
                claim.unsure = true;
            }
        }
        let order = application_order(claims);
        let kept = || order.iter().map(|&index| &claims[index]);
        let movements = ArrivalsAndDepartures {
            arriving: kept().filter_map(arriving_name).map(|name| name_key(&name)).collect(),
            leaving: kept().flat_map(|claim| claim.args.texts("leave")).map(|name| name_key(&name)).collect(),
        };
        let mut calls: Vec<ToolCall> = Vec::new();
        let mut accepted: Vec<usize> = Vec::new();
        for index in order {
            let new_calls = self.calls_for(&claims[index], &movements)?;
            let is_repeated = accepted.iter().any(|&earlier| claims[earlier].is_same_change(&claims[index]));
            if is_repeated || new_calls.is_empty() {
                claims[index].reject(Objection::Repeated);
                continue;
            }
            if accepted.len() == MAX_CHANGES {
                claims[index].reject(Objection::TooMany);
                continue;
            }
            let batch = [calls.as_slice(), new_calls.as_slice()].concat();
            match dry_run_turn(self.vault, self.turn_id, &batch) {
                Ok(_) => {
                    calls = batch;
                    accepted.push(index);
                }
                Err(error) if is_fault_of_claim(&error) => {
                    claims[index].drop_reason = Some(refusal_reason(&error));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(Outcome { calls, refused: (0..claims.len()).filter(|&index| claims[index].is_lost()).collect() })
    }

    /// The calls for a claim. A new person enters the scene by their arrival's own call, and is taken out of
    /// the scene change. Otherwise, if the arrival were only proposed, the whole scene change would wait for
    /// the GM. Someone who arrives and leaves in the same turn never enters.
    fn calls_for(&self, claim: &Claim, movements: &ArrivalsAndDepartures) -> Result<Vec<ToolCall>> {
        if let Some(name) = arriving_name(claim) {
            let person_exists = self.person_exists(&name)?;
            let mut calls = claim.calls(person_exists);
            if movements.leaving.contains(&name_key(&name)) {
                calls.retain(|call| call.tool != SET_SCENE);
            }
            return Ok(calls);
        }
        let mut claim = claim.clone();
        for list in ["enter", "leave"] {
            let mut names = Vec::new();
            for name in claim.args.texts(list) {
                let is_arrival = movements.arriving.contains(&name_key(&name));
                if !is_arrival || (list == "leave" && self.person_exists(&name)?) {
                    names.push(name);
                }
            }
            if names.is_empty() {
                claim.args.shift_remove(list);
            } else {
                claim.args[list] = names.into();
            }
        }
        Ok(if claim.args.is_empty() { Vec::new() } else { claim.calls(false) })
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
    let mut order: Vec<usize> = (0..claims.len()).filter(|&index| claims[index].is_kept()).collect();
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
    Hint::from(error.cause()).and(error.advice()).render(&Caller::Reader)
}

//! The one write path: lock, recover, read afresh, plan, check, commit, and give a receipt.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Vault;
use super::retries::request_hash;
use crate::commands::history::review::Review;
use crate::commands::receipt::{Decision, Decisions, Outcome, Receipt, WriteStatus};
use crate::commands::registry;
use crate::engine::campaign::Campaign;
use crate::engine::command::call::{self, Call};
use crate::engine::command::{ReadCommand, Role};
use crate::engine::history::visible;
use crate::engine::review::policy;
use crate::engine::transaction::{EventMetadata, Transaction};
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Hint, Problem, Result, hint};
use crate::markdown::fields::Lookup;
use crate::storage::change::event::{DECIDE_SUGGESTION, next_id};
use crate::storage::change::{Actor, Plan};
use crate::storage::lock::Lock;
use crate::storage::{commit, git, ledger};

/// A write that has been planned.
enum Planned {
    /// A dry run, a retry, or a write that changes nothing.
    NothingToCommit(Box<Receipt>),
    Ready(Box<(Transaction, Plan)>),
}

impl Vault {
    pub(super) fn write(&self, call: &Call) -> Result<Receipt> {
        self.ensure_may_write(call)?;
        // A dry run or a refusal leaves no trace, not even a lock file.
        if call.is_dry_run() || !Lock::exists(&self.root) {
            let (planned, warnings) = self.with_campaign(|campaign, mut warnings| {
                Ok((self.plan(campaign, call, &mut warnings)?, warnings))
            })?;
            if let Planned::NothingToCommit(mut receipt) = planned {
                receipt.warnings.extend(warnings);
                return Ok(*receipt);
            }
        }
        let _counted = (self.actor == Actor::Agent).then(|| InProgress::count_in(&self.agent_writes));
        let _lock = Lock::exclusive(&self.root)?;
        let mut warnings = self.recover()?;
        let mut receipt = match self.plan(&self.loader.load(true)?, call, &mut warnings)? {
            Planned::NothingToCommit(receipt) => *receipt,
            Planned::Ready(ready) => self.commit(&ready.0, ready.1, &mut warnings)?,
        };
        receipt.warnings.extend(warnings);
        Ok(receipt)
    }

    fn ensure_may_write(&self, call: &Call) -> Result<()> {
        self.for_call(call)?.ensure_is_today()?;
        if let Audience::Character(_) = self.audience {
            return Err(Error::new(Code::Forbidden, "a character's view is for reading")
                .in_argument("as")
                .with_hint(
                    Hint::new("leave {} out to make a change", [hint::shell("--as")])
                        .otherwise("tell the GM what should change"),
                ));
        }
        Ok(())
    }

    fn plan(&self, campaign: &Campaign, call: &Call, warnings: &mut Vec<Problem>) -> Result<Planned> {
        campaign.settings().ensure_known_format()?;
        let view = self.view_of(campaign)?;
        let answer = |receipt: Receipt| Ok(Planned::NothingToCommit(Box::new(receipt)));
        if let Some(event) = self.earlier_attempt(call)? {
            return answer(Receipt::new(
                &view,
                &visible::mark_calls_hidden_since(&view, event),
                Outcome::Committed,
            ));
        }
        let recent = ledger::recent(&self.root, view.now().session)?;
        warnings.extend(view.warnings().into_iter().chain(recent.problems));
        if recent.heads.len() > 1 {
            warnings.extend(view.fresh_forks()?);
        }
        let now = (self.options.clock)();
        let metadata = EventMetadata {
            event: next_id(
                now.milliseconds(),
                self.options.entropy(),
                recent.heads.last().map(|id| id.as_str()),
            ),
            at: now.timestamp(),
            today: now.date(),
            actor: self.actor,
            parents: recent.heads,
            request_id: call.args.text(call::REQUEST_ID),
            is_dry_run: call.is_dry_run(),
        };
        let mut transaction =
            Transaction::new(campaign.clone(), view.is_gm(), metadata, call.args.text(call::TURN));
        transaction.caller = self.caller.clone();
        let planned = policy::submit(&mut transaction, call).and_then(|()| {
            transaction.finish().map_err(|error| match call.definition.role {
                Role::Reversal if !view.is_gm() => {
                    error.with_hint(hint::needs_gm("nothing was changed; only {} can do this"))
                }
                _ => error,
            })
        });
        planned.map_err(|error| transaction.redact_error(error))?;
        if call.is_dry_run() {
            let outcome = Outcome::DryRun { diff: transaction.diff() };
            return answer(Receipt::new(&transaction.view(), &transaction.event(), outcome));
        }
        let mut plan = transaction.plan()?;
        plan.event.request_hash = request_hash(call)?;
        if is_empty(&plan) && transaction.git_commit.is_none() {
            return answer(Receipt::new(&transaction.view(), &plan.event, Outcome::Unchanged));
        }
        Ok(Planned::Ready(Box::new((transaction, plan))))
    }

    fn commit(&self, transaction: &Transaction, plan: Plan, warnings: &mut Vec<Problem>) -> Result<Receipt> {
        let outcome = if is_empty(&plan) { Outcome::Unchanged } else { Outcome::Committed };
        let mut receipt = Receipt::new(&transaction.view(), &plan.event, outcome);
        if !is_empty(&plan) {
            let problems = commit::commit(&self.root, &*self.options.disk, plan)
                .inspect_err(|_| self.loader.forget())?;
            self.loader.remember_commit(transaction.campaign());
            warnings.extend(
                self.redact_problems(problems).map_err(|error| error.after_commit(receipt.event.iter()))?,
            );
        }
        if let Some((tag, message)) = &transaction.git_commit {
            git::commit_and_tag(&self.root, tag, message).map_err(|error| {
                error
                    .during("the session has ended, but is not in git")
                    .after_commit(receipt.event.iter())
                    .with_hint("mend that, then run `end-session --commit` again, with no request id")
            })?;
            receipt.tag = Some(tag.clone());
        }
        Ok(receipt)
    }

    /// Carries out `approve --all` and the like. Each decision is its own commit, so that one stale
    /// proposal does not hold up the rest.
    pub(super) fn decide_each(&self, call: &Call) -> Result<Decisions> {
        self.ensure_may_write(call)?;
        if self.actor == Actor::Agent {
            return Err(Error::new(Code::Forbidden, "an agent cannot approve or reject")
                .with_hint("tell the GM that proposals are waiting"));
        }
        self.earlier_attempt(call)?;
        let expand = call.definition.expand;
        let calls = self.with_campaign(|campaign, _| {
            Ok(expand.map(|expand| expand(&campaign.gm())).unwrap_or_default())
        })?;
        let mut results: Vec<Decision> = Vec::new();
        for (tool, mut args) in calls {
            let id = args.text("id").unwrap_or_default();
            for key in [call::DRY_RUN, "force", call::REASON] {
                if let Some(value) = call.args.get(key) {
                    args[key] = value.clone();
                }
            }
            results.push(match registry::parse_call(tool, &args).and_then(|call| self.write(&call)) {
                Ok(receipt) => Decision { id, receipt: Some(receipt), error: None },
                // Status 1 is a refusal of this one proposal. Any other error would hit the rest too.
                Err(error) if error.code().exit_status() == 1 => {
                    Decision { id, receipt: None, error: Some(error) }
                }
                Err(error) => return Err(error.after_commit(results.iter().filter_map(Decision::event))),
            });
        }
        if call.definition.spec.name == Review::SPEC.name {
            self.carry_out_ticks(call.is_dry_run(), &mut results)
                .map_err(|error| error.after_commit(results.iter().filter_map(Decision::event)))?;
        }
        let status = if call.is_dry_run() {
            WriteStatus::DryRun
        } else if results.iter().any(|decision| decision.receipt.is_some()) {
            WriteStatus::Applied
        } else {
            WriteStatus::Unchanged
        };
        Ok(Decisions { status, results })
    }
}

/// True if there is nothing to commit. An undo is recorded even if it finds nothing left to change in the
/// notes, and so is a decision on a suggestion.
fn is_empty(plan: &Plan) -> bool {
    let is_decision = plan.event.calls.iter().any(|call| call.tool == DECIDE_SUGGESTION);
    plan.files.is_empty() && plan.event.reverts.is_empty() && !is_decision
}

/// Adds one to a counter until it is dropped.
struct InProgress<'a>(&'a AtomicUsize);

impl<'a> InProgress<'a> {
    fn count_in(counter: &'a AtomicUsize) -> Self {
        counter.fetch_add(1, Ordering::SeqCst);
        Self(counter)
    }
}

impl Drop for InProgress<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

//! The one write path: lock, recover, read afresh, plan, commit, and give a receipt.

use serde_json::{Value, json};

use super::{Reply, Vault};
use crate::commands::receipt::{self, Outcome, receipt};
use crate::engine::campaign::Campaign;
use crate::engine::command::call::Call;
use crate::engine::command::{Answer, Role};
use crate::engine::history::{History, visible};
use crate::engine::transaction::{EventMetadata, Transaction};
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Problem, Result};
use crate::markdown::fields::Lookup;
use crate::storage::change::event::next_id;
use crate::storage::change::{Actor, CallRecord, Event};
use crate::storage::lock::Lock;
use crate::storage::{commit, git, ledger};

/// How far back a retry is recognised: some ten thousand events.
const RETRY_BYTES: u64 = 8 << 20;

/// A write that has been planned.
enum Planned {
    /// There is nothing to commit, and this is the answer.
    Answered(Answer),
    Ready(Box<Transaction>),
}

impl Vault {
    pub(super) fn write(&self, call: &Call) -> Result<Reply> {
        if let Audience::Character(_) = self.audience {
            return Err(Error::new(Code::Forbidden, "a character's view is for reading")
                .in_argument("as")
                .with_hint("leave `--as` out to make a change"));
        }
        if let Some(each) = call.definition.expand.filter(|_| call.is_switched()) {
            return self.write_each(call, self.with_campaign(|campaign, _| Ok(each(&campaign.gm())))?);
        }
        // A dry run or a refusal leaves no trace, not even a lock file.
        if call.args.flag("dry_run") || !Lock::exists(&self.root) {
            let answered = self.with_campaign(|campaign, mut warnings| {
                Ok(match self.plan(campaign, call, &mut warnings)? {
                    Planned::Answered(answer) => Some(with_warnings(answer, warnings)),
                    Planned::Ready(_) => None,
                })
            })?;
            if let Some(reply) = answered {
                return Ok(reply);
            }
        }
        let _lock = Lock::exclusive(&self.root)?;
        let mut warnings = self.recover()?;
        let transaction = match self.plan(&self.loader.load(true)?, call, &mut warnings)? {
            Planned::Answered(answer) => return Ok(with_warnings(answer, warnings)),
            Planned::Ready(transaction) => transaction,
        };
        let plan = transaction.plan()?;
        let changes = !plan.files.is_empty() || !transaction.reverts.is_empty();
        let mut answer = receipt(
            &transaction.view(),
            &plan.event,
            if changes { &Outcome::Committed } else { &Outcome::Unchanged },
        );
        if changes {
            let problems = commit::commit(&self.root, &*self.options.disk, plan)
                .inspect_err(|_| self.loader.forget())?;
            self.loader.remember_commit(transaction.campaign());
            warnings.extend(self.screened(problems)?);
        }
        if let Some((tag, message)) = &transaction.git_commit {
            git::commit_and_tag(&self.root, tag, message).map_err(|error| {
                error
                    .during("the session has ended, but is not in git")
                    .with_hint("mend that, then run `end-session --commit` again")
            })?;
            answer.json["tag"] = tag.clone().into();
            answer.text = format!(
                "{}\nCommitted to git, and tagged {tag}",
                answer.text.trim_end_matches("\nNothing changed.")
            );
        }
        Ok(with_warnings(answer, warnings))
    }

    fn plan(&self, campaign: &Campaign, call: &Call, warnings: &mut Vec<Problem>) -> Result<Planned> {
        campaign.settings().ensure_known_format()?;
        let view = self.view_of(campaign)?;
        let request_id = call.args.text("request_id");
        if let Some(first) = request_id.as_deref().map(|id| self.first_attempt(id)).transpose()?.flatten() {
            let is_same = |made: &CallRecord| {
                made.tool == "propose"
                    || (made.tool == call.definition.spec.name && made.args == call.logged_args())
            };
            if call.definition.role == Role::Story && !first.calls.iter().any(is_same) {
                let error = Error::new(Code::InvalidValue, "that request id belongs to another call");
                return Err(error.in_argument("request_id").with_hint("give each call an id of its own"));
            }
            return Ok(Planned::Answered(receipt(
                &view,
                &visible::as_of_today(&view, first),
                &Outcome::Committed,
            )));
        }
        let recent = ledger::recent(&self.root, view.now().session)?;
        warnings.extend(view.warnings().into_iter().chain(recent.problems));
        if recent.heads.len() > 1 {
            warnings.extend(History::fresh_forks(&view)?);
        }
        let now = (self.options.clock)();
        let event =
            next_id(now.milliseconds(), self.options.entropy(), recent.heads.last().map(|id| id.as_str()));
        let metadata = EventMetadata {
            event,
            at: now.timestamp(),
            today: now.date(),
            actor: self.actor,
            parents: recent.heads,
            request_id,
            is_dry_run: call.args.flag("dry_run"),
        };
        let mut transaction =
            Transaction::new(campaign.clone(), view.is_gm(), metadata, call.args.text("turn"));
        crate::engine::review::policy::submit(&mut transaction, call)
            .and_then(|()| transaction.finish())
            .map_err(|error| transaction.redact_error(error))?;
        let outcome = match transaction.metadata.is_dry_run {
            true => Outcome::DryRun(transaction.diff()),
            false
                if transaction.plan()?.files.is_empty()
                    && transaction.reverts.is_empty()
                    && transaction.git_commit.is_none() =>
            {
                Outcome::Unchanged
            }
            false => return Ok(Planned::Ready(Box::new(transaction))),
        };
        Ok(Planned::Answered(receipt(&transaction.view(), &transaction.event(), &outcome)))
    }

    /// The event that a request made, unless it has been undone.
    fn first_attempt(&self, request_id: &str) -> Result<Option<Event>> {
        let holding = ledger::recent_holding(
            &self.root,
            &format!("\"request_id\":{}", json!(request_id)),
            RETRY_BYTES,
        )?;
        let Some(first) = holding.into_iter().find(|event| event.request_id.as_deref() == Some(request_id))
        else {
            return Ok(None);
        };
        let ever_undone = ledger::recent_holding(&self.root, &first.id, RETRY_BYTES)?
            .iter()
            .any(|event| event.reverts.contains(&first.id));
        Ok((!ever_undone || History::load(&self.root)?.stands(&first)).then_some(first))
    }

    /// Makes each call as its own commit, so that one stale proposal does not hold up the rest.
    fn write_each(&self, call: &Call, calls: Vec<(&'static str, Value)>) -> Result<Reply> {
        if self.actor == Actor::Agent {
            return Err(Error::new(Code::Forbidden, "an agent cannot approve or reject")
                .with_hint("tell the GM that proposals are waiting"));
        }
        let mut reply = Reply { json: Value::Null, text: String::new(), warnings: Vec::new(), failed: false };
        let (mut results, mut lines) = (Vec::new(), Vec::new());
        for (tool, mut args) in calls {
            let id = args["id"].clone();
            ["dry_run", "force", "reason"]
                .into_iter()
                .filter_map(|key| call.args.get_key_value(key))
                .for_each(|(key, value)| args[key] = value.clone());
            match self.call(tool, args) {
                Ok(done) => {
                    reply.warnings.extend(
                        done.warnings
                            .into_iter()
                            .filter(|warning| !reply.warnings.contains(warning))
                            .collect::<Vec<_>>(),
                    );
                    results.push(json!({"id": id, "receipt": done.json}));
                    lines.push(done.text);
                }
                Err(error) if error.code().exit_status() == 1 => {
                    reply.failed = true;
                    lines.push(crate::markdown::plain::printable(&error.to_string()).into_owned());
                    results.push(json!({"id": id, "error": error}));
                }
                Err(error) => return Err(error),
            }
        }
        let any_done = results.iter().any(|result| result.get("receipt").is_some());
        let status = if call.args.flag("dry_run") {
            "dry-run"
        } else if any_done {
            "applied"
        } else {
            "unchanged"
        };
        reply.text =
            if lines.is_empty() { "There was nothing to decide.".to_owned() } else { lines.join("\n") };
        reply.json = json!({"status": status, "results": results});
        Ok(reply)
    }
}

/// A receipt's own warnings and the campaign's are one list, in the JSON and out of it.
fn with_warnings(mut answer: Answer, problems: Vec<Problem>) -> Reply {
    let own = answer.json.list("warnings").iter().map(|warning| {
        Problem::remark(warning.text("code").unwrap_or_default(), warning.text("message").unwrap_or_default())
    });
    let all: Vec<Problem> = own.chain(problems.iter().cloned()).collect();
    if let Some(listed) = answer.json["warnings"].as_array_mut() {
        listed.extend(problems.iter().map(|problem| {
            json!({
                "code": problem.code,
                "message": problem.message,
                "path": problem.path,
                "line": problem.line,
            })
        }));
    }
    Reply::of(answer, all)
}

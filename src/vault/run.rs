//! Runs a command, given as a Rust value or by its name with JSON arguments.

use serde_json::Value;

use super::boxes::with_checklist_path;
use super::{Reply, Vault};
use crate::commands::receipt::{Decision, Decisions, Receipt};
use crate::commands::registry;
use crate::commands::typed::{Command, Runner, SharedArguments};
use crate::engine::command::call::{AS_OF, Call};
use crate::engine::command::{Answer, Form, ReadCommand};
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;

impl Vault {
    /// Runs any [command](crate::command), read or write.
    ///
    /// A read that can also write, such as `Check` with `fix`, writes first and then reports on the result.
    ///
    /// ```
    /// use palimpsest::command::{AdvanceClock, Command, Undo, WriteStatus};
    ///
    /// let folder = tempfile::tempdir().unwrap();
    /// palimpsest::Vault::init_demo(folder.path())?;
    /// let vault = palimpsest::Vault::open(folder.path())?;
    /// let tick = AdvanceClock { thread: "missing-shipment".into(), ..Default::default() };
    /// let receipt = vault.run(tick.with_reason("The crates left by night"))?;
    /// assert_eq!(receipt.status, WriteStatus::Applied);
    /// assert_eq!(receipt.changes[0].after, 6);
    /// assert_eq!(vault.run(Undo::default())?.changes[0].after, 5);
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    pub fn run<C: Command>(&self, command: C) -> Result<C::Output> {
        command.run_on(self, SharedArguments::default()).map_err(|error| error.for_caller(&self.caller))
    }

    /// Calls any of the [`tools`](crate::tools), read or write, with its arguments as JSON.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// let vault = palimpsest::Vault::open("campaigns/seagate")?;
    /// assert_eq!(vault.call("show", json!({"name": "the component dealer"}))?.json["id"], "marlena");
    /// # Ok::<(), palimpsest::Error>(())
    /// ```
    pub fn call(&self, tool: &str, args: Value) -> Result<Reply> {
        self.call_for(tool, args, Form::Both)
    }

    /// Like [`Self::call`], but a read is rendered only in the form that the caller will use.
    pub(crate) fn call_for(&self, tool: &str, args: Value, form: Form) -> Result<Reply> {
        let mut reply = self.answer(tool, args, form).map_err(|error| error.for_caller(&self.caller))?;
        for warning in &mut reply.warnings {
            warning.render_fix(&self.caller);
        }
        Ok(reply)
    }

    fn answer(&self, tool: &str, args: Value, form: Form) -> Result<Reply> {
        let call = registry::parse_call(tool, &args)?;
        if self.write_checklist_if_asked(&call)? {
            return Ok(with_checklist_path(self.read(&call, form)?));
        }
        if !call.is_write() {
            return self.read(&call, form);
        }
        if is_many_decisions(&call) {
            return Ok(Reply::of(Answer::render(&self.decide_each(&call)?), Vec::new()));
        }
        let receipt = self.write(&call)?;
        let reply = Reply::of(Answer::render(&receipt), Vec::new());
        if !call.definition.reports_problems {
            return Ok(reply);
        }
        let report = self.read(&call, form).map_err(|error| error.after_commit(receipt.event.iter()))?;
        Ok(reply.followed_by(report))
    }

    /// This vault, wound back if the call asks for that. A call cannot look past the vault's own session.
    pub(super) fn for_call(&self, call: &Call) -> Result<Self> {
        match (call.as_of(), self.as_of) {
            (Some(asked), Some(last)) if asked > last => {
                Err(Error::new(Code::InvalidValue, format!("the campaign is open as of session {last}"))
                    .in_argument(AS_OF)
                    .with_hint(format!("give a session up to {last}")))
            }
            (Some(asked), _) => Ok(self.as_of(asked)),
            (None, _) => Ok(self.clone()),
        }
    }

    fn read(&self, call: &Call, form: Form) -> Result<Reply> {
        let read = call.definition.read.expect("a call that does not write is a read");
        self.for_call(call)?.with_campaign(|campaign, mut warnings| {
            let view = self.view_of(campaign)?;
            let answer = read(&view, call.command_args(), form).map_err(|error| call.locate_error(error))?;
            warnings.extend(view.past_warning());
            if !call.definition.reports_problems {
                warnings.extend(view.warnings());
            }
            Ok(Reply::of(answer, warnings))
        })
    }
}

fn is_many_decisions(call: &Call) -> bool {
    call.definition.expand.is_some() && call.is_switched()
}

impl Runner for Vault {
    fn run_read<T: ReadCommand>(&self, command: &T, call: &Call) -> Result<T::Output> {
        self.write_checklist_if_asked(call)?;
        let mut events = Vec::new();
        if is_many_decisions(call) {
            events.extend(self.decide_each(call)?.results.iter().filter_map(Decision::event).cloned());
        } else if call.is_write() {
            events.extend(self.write(call)?.event);
        }
        self.with_view(|view| command.read(view).map_err(|error| call.locate_error(error)))
            .map_err(|error| error.after_commit(events.iter()))
    }

    fn run_write(&self, call: &Call) -> Result<Receipt> {
        self.write(call)
    }

    fn run_decision(&self, call: &Call) -> Result<Decisions> {
        if is_many_decisions(call) {
            return self.decide_each(call);
        }
        let receipt = self.write(call)?;
        let id = call.args.text("id").unwrap_or_default();
        Ok(Decisions {
            status: receipt.status,
            results: vec![Decision { id, receipt: Some(receipt), error: None }],
        })
    }
}

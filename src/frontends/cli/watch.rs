//! `watch`: reports what changes in a campaign while it is edited.
//!
//! A file event only says that something may have changed. The changes themselves are found by comparing
//! the notes with a copy from the last check, so an atomic save, a rename and a `git checkout` need no
//! separate handling.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use clap::ArgMatches;
use notify::{RecommendedWatcher, RecursiveMode};
use notify_debouncer_mini::{
    DebounceEventResult, DebouncedEvent, DebouncedEventBatch, DebouncedEventKind, Debouncer, new_debouncer,
};
use serde::Serialize;

use super::builtin::{BuiltinCommand, SET_UP_GROUP};
use super::environment;
use super::print::{Printer, print_warning};
use crate::vault::changes::{ChangeTracker, Decision, StoryChange};
use crate::{Code, Error, Problem, Reply, Result, Vault};

/// One save is several events. It counts as finished once its file has had none for this long.
const DEBOUNCE: Duration = Duration::from_millis(150);
/// The notes are also checked this often, because network drives and symlinked folders send no events.
const POLL_INTERVAL: Duration = Duration::from_secs(5);

pub const COMMAND: BuiltinCommand = BuiltinCommand {
    name: "watch",
    group: SET_UP_GROUP,
    about: "Report what changes in the story as the notes are edited\n\n\
            It also reports new problems, keeps the cache warm and the dashboards fresh, and carries out the ticks on the Review page and in the \
            catch-up checklist, and proposals whose status is set to approved or rejected. With --json it prints one object a line.",
    example: "--gm",
    add_arguments: |command| command,
    run,
};

fn run(matches: &ArgMatches) -> Result<Option<Reply>> {
    let vault = environment::long_lived_vault(matches)?;
    let printer = Printer::from_flags(matches);
    let (sender, wake_ups) = channel();
    let debouncer = watch_folder(vault.root(), sender.clone());
    if let Err(cause) = &debouncer {
        let message =
            format!("the system will not report changes ({cause}), so the notes are read every 5 seconds");
        print_warning(&Problem::remark("polling".to_owned(), message));
    }
    let mut reporter = Reporter::default();
    let mut notes_in_dashboards = None;
    loop {
        match reporter.check(&vault) {
            Ok(reports) => {
                for report in reports {
                    let is_pipe_open = printer.output(&report, &report.text(&vault))?;
                    if !is_pipe_open {
                        return Ok(None);
                    }
                }
            }
            Err(error) if reporter.is_fatal(&error, &vault) => return Err(error),
            Err(error) => reporter.print_error_once(&error, printer),
        }
        if let Err(error) = vault.refresh_dashboards(&mut notes_in_dashboards) {
            reporter.print_error_once(&error, printer);
        }
        wait_for_edit(&wake_ups);
    }
}

/// Sends to `wake_up` whenever a note may have changed, until the debouncer is dropped.
///
/// The debouncer leaves out the events that reading a file causes. Otherwise each check would cause the next.
fn watch_folder(root: &Path, wake_up: Sender<()>) -> notify::Result<Debouncer<RecommendedWatcher>> {
    let watched_root = root.to_owned();
    let mut debouncer =
        new_debouncer(DEBOUNCE, move |result| on_file_events(&watched_root, result, &wake_up))?;
    debouncer.watcher().watch(root, RecursiveMode::Recursive)?;
    Ok(debouncer)
}

fn on_file_events(root: &Path, result: DebounceEventResult, wake_up: &Sender<()>) {
    let is_finished_edit =
        |event: &DebouncedEvent| event.kind == DebouncedEventKind::Any && !is_hidden(root, &event.path);
    let needs_check = match result {
        Ok(DebouncedEventBatch::Events(events)) => events.iter().any(is_finished_edit),
        // Events were lost, so anything may have changed.
        _ => true,
    };
    if needs_check {
        let _ = wake_up.send(());
    }
}

/// True for a dot file, or a path inside a dot folder such as `.git` or `.obsidian`.
fn is_hidden(root: &Path, path: &Path) -> bool {
    let Ok(relative) = path.strip_prefix(root) else { return false };
    relative.iter().any(|part| part.as_encoded_bytes().starts_with(b"."))
}

/// Returns after an edit, or after [`POLL_INTERVAL`] without one.
fn wait_for_edit(wake_ups: &Receiver<()>) {
    let _ = wake_ups.recv_timeout(POLL_INTERVAL);
    // One check covers every edit so far.
    while wake_ups.try_recv().is_ok() {}
}

/// One line of output.
#[derive(Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Report {
    Decision { decision: Box<Decision> },
    Change { change: StoryChange },
    Problem { problem: Problem },
    Ready,
}

impl Report {
    fn text(&self, vault: &Vault) -> String {
        match self {
            Self::Decision { decision } => decision_message(decision).to_owned(),
            Self::Change { change } => change.description.clone(),
            Self::Problem { problem } => problem.to_string(),
            Self::Ready => format!("Watching {}. Ctrl-C stops.", vault.root_for_display()),
        }
    }
}

/// The receipt's summary, or else the error's message.
fn decision_message(decision: &Decision) -> &str {
    match &decision.receipt {
        Some(receipt) => &receipt.summary,
        None => decision.error.as_ref().map_or("", Error::message),
    }
}

/// Identifies a problem between checks. It has no line number, which changes when someone types above it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ProblemKey {
    path: String,
    code: String,
    message: String,
}

impl ProblemKey {
    fn new(problem: &Problem) -> Self {
        Self { path: problem.path.clone(), code: problem.code.clone(), message: problem.message.clone() }
    }
}

/// Remembers what has been reported, so that nothing is reported twice.
#[derive(Default)]
struct Reporter {
    tracker: ChangeTracker,
    /// The problems that the last check found.
    known_problems: BTreeSet<ProblemKey>,
    /// The messages of the decisions that failed at the last check. Each check tries them again.
    failed_decisions: BTreeSet<String>,
    printed_errors: BTreeSet<String>,
    /// True once a check has succeeded.
    is_ready: bool,
}

impl Reporter {
    /// Returns what is new since the last check.
    fn check(&mut self, vault: &Vault) -> Result<Vec<Report>> {
        let mut reports = self.carry_out_decisions(vault)?;
        let update = vault.changes_since(&mut self.tracker)?;
        reports.extend(update.changes.into_iter().map(|change| Report::Change { change }));

        let current_problems = update.problems.iter().map(ProblemKey::new).collect();
        for problem in update.problems {
            if !self.known_problems.contains(&ProblemKey::new(&problem)) {
                reports.push(Report::Problem { problem });
            }
        }
        self.known_problems = current_problems;

        if !self.is_ready {
            self.is_ready = true;
            reports.push(Report::Ready);
        }
        Ok(reports)
    }

    fn carry_out_decisions(&mut self, vault: &Vault) -> Result<Vec<Report>> {
        let mut reports = Vec::new();
        let mut failed_decisions = BTreeSet::new();
        for decision in vault.carry_out_decisions()? {
            if decision.error.is_some() {
                failed_decisions.insert(decision_message(&decision).to_owned());
            }
            if !self.failed_decisions.contains(decision_message(&decision)) {
                reports.push(Report::Decision { decision: Box::new(decision) });
            }
        }
        self.failed_decisions = failed_decisions;
        Ok(reports)
    }

    /// An error ends `watch` only at the start, or when the folder is gone. Later errors, such as those from
    /// half-typed settings, go away by themselves, and so does a busy lock.
    fn is_fatal(&self, error: &Error, vault: &Vault) -> bool {
        !vault.root().is_dir() || (!self.is_ready && error.code() != Code::Busy)
    }

    fn print_error_once(&mut self, error: &Error, printer: Printer) {
        if self.printed_errors.insert(error.to_string()) {
            printer.error(error);
        }
    }
}

//! Follows a campaign while it is edited.
//!
//! A file event only says that something may have changed. What did is found by comparing the notes
//! with a copy from the last look, so an atomic save, a rename and a `git checkout` are all one case.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use notify::{EventKind, RecursiveMode, Watcher};
use serde_json::json;

use super::own::{Own, SET_UP};
use super::print::Printer;
use super::surroundings;
use crate::commands::history::diff;
use crate::engine::campaign::Campaign;
use crate::engine::history::History;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Problem, Result};
use crate::model::NotePath;
use crate::storage::paths::TEMPORAL_INDEX;
use crate::vault::Vault;

/// A save is several events, and a checkout many; they are over once it has been quiet for this long.
const QUIET: Duration = Duration::from_millis(150);
const LONGEST_BURST: Duration = Duration::from_secs(2);
/// Network drives and symlinked folders send no events.
const POLL: Duration = Duration::from_secs(5);

/// The last look: each file's key and text, and the problems that have been reported.
#[derive(Default)]
struct Seen {
    files: BTreeMap<NotePath, (u64, String)>,
    problems: BTreeSet<String>,
    refusals: BTreeSet<String>,
    started: bool,
}

pub const COMMAND: Own = Own {
    name: "watch",
    group: SET_UP,
    about: "Report what changes in the story as the notes are edited\n\n\
            It also reports new problems, keeps the cache warm, and carries out proposals whose status is set to \
            approved or rejected. With --json it prints one object a line.",
    example: "--gm",
    arguments: |command| command,
    run: |matches| {
        run(&surroundings::vault(matches)?, &Printer { json: matches.get_flag("json") }).map(|()| None)
    },
};

fn run(vault: &Vault, printer: &Printer) -> Result<()> {
    let (sender, events) = channel();
    let root = vault.root().to_owned();
    let notice = move |event: notify::Result<notify::Event>| {
        let is_hidden = |path: &std::path::PathBuf| {
            path.strip_prefix(&root)
                .is_ok_and(|inner| inner.iter().any(|part| part.as_encoded_bytes().starts_with(b".")))
        };
        // Reading a note is an event too, and would make every look cause the next.
        if event.map_or(true, |event| {
            !matches!(event.kind, EventKind::Access(_))
                && (event.paths.is_empty() || !event.paths.iter().all(is_hidden))
        }) {
            let _ = sender.send(());
        }
    };
    let watcher = notify::recommended_watcher(notice)
        .and_then(|mut watcher| watcher.watch(vault.root(), RecursiveMode::Recursive).map(|()| watcher));
    if let Err(cause) = &watcher {
        printer.warning(&Problem::remark(
            "polling".to_owned(),
            format!("the system will not report changes ({cause}), so the notes are read every 5 seconds"),
        ));
    }
    let mut seen = Seen::default();
    loop {
        match seen.look(vault, printer) {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) if !vault.root().is_dir() || (!seen.started && error.code() != Code::Busy) => {
                return Err(error);
            }
            // Settings that are half typed, or a busy lock, will mend.
            Err(error) => seen.refuse(&error, printer),
        }
        wait(&events);
    }
}

fn wait(events: &Receiver<()>) {
    match events.recv_timeout(POLL) {
        Ok(()) => {
            let start = Instant::now();
            while start.elapsed() < LONGEST_BURST && events.recv_timeout(QUIET).is_ok() {}
        }
        Err(RecvTimeoutError::Timeout) => {}
        Err(RecvTimeoutError::Disconnected) => std::thread::sleep(POLL),
    }
}

impl Seen {
    /// False once no one is reading the output.
    fn look(&mut self, vault: &Vault, printer: &Printer) -> Result<bool> {
        let mut reports = self.settle_proposals(vault)?;
        vault.with_campaign(|campaign, recovered| {
            let view = vault.view_of(campaign)?;
            let (old, paths) = self.catch_up(campaign);
            let changes =
                if self.started { diff::between(&old, campaign, &view, &paths) } else { Vec::new() };
            reports.extend(
                changes
                    .iter()
                    .map(|change| (json!({"event": "change", "change": change}), change.words.clone())),
            );
            let problems = [recovered, problems(&view)?].concat();
            // A problem is the same one while lines are typed above it.
            let key = |problem: &Problem| format!("{} {} {}", problem.path, problem.code, problem.message);
            let new = problems.iter().filter(|problem| !self.problems.contains(&key(problem)));
            reports.extend(
                new.map(|problem| (json!({"event": "problem", "problem": problem}), problem.to_string())),
            );
            self.problems = problems.iter().map(key).collect();
            view.searcher();
            if !std::mem::replace(&mut self.started, true) {
                reports.push((
                    json!({"event": "ready"}),
                    format!("Watching {}. Ctrl-C stops.", vault.root().display()),
                ));
            }
            Ok(())
        })?;
        reports.iter().try_fold(true, |open, (json, text)| Ok(open && printer.out(json, text)?))
    }

    fn settle_proposals(&mut self, vault: &Vault) -> Result<Vec<(serde_json::Value, String)>> {
        let reply = match vault.call("review", json!({"sync": true})) {
            // An agent or a character can watch, but not decide.
            Err(error) if error.code() == Code::Forbidden => return Ok(Vec::new()),
            reply => reply?,
        };
        let results = reply.json["results"].as_array().cloned().unwrap_or_default();
        let words = |result: &serde_json::Value| {
            result["receipt"]["summary"]
                .as_str()
                .or(result["error"]["message"].as_str())
                .unwrap_or_default()
                .to_owned()
        };
        let new = results.iter().filter(|result| !self.refusals.contains(&words(result)));
        let reports =
            new.map(|result| (json!({"event": "decision", "decision": result}), words(result))).collect();
        self.refusals.retain(|refusal| !refusal.starts_with("proposal"));
        self.refusals.extend(results.iter().filter(|result| result.get("error").is_some()).map(words));
        Ok(reports)
    }

    /// The campaign as it was at the last look, and the paths at which it differs.
    fn catch_up(&mut self, campaign: &Campaign) -> (Campaign, BTreeSet<NotePath>) {
        let text = |path: &str| Some(campaign.file(path).ok()??.note.text().to_owned());
        let written =
            campaign.rows().filter(|row| row.is_story() && !row.is(crate::search::row::RowFlag::Unwritten));
        let time =
            text(TEMPORAL_INDEX).map(|text| (TEMPORAL_INDEX, xxhash_rust::xxh3::xxh3_64(text.as_bytes())));
        let keys: BTreeMap<&str, u64> =
            written.map(|row| (row.path.as_str(), row.content_key)).chain(time).collect();
        let gone = self.files.keys().filter(|path| !keys.contains_key(path.as_str())).cloned();
        let changed = keys
            .iter()
            .filter(|(path, key)| self.files.get(**path).is_none_or(|(old, _)| old != *key))
            .map(|(path, _)| NotePath::from(*path));
        let paths: BTreeSet<NotePath> = gone.chain(changed).collect();
        let mut old = campaign.clone();
        for path in &paths {
            let was = match keys.get(path.as_str()).copied().zip(text(path)) {
                Some(now) => self.files.insert(path.clone(), now),
                None => self.files.remove(path),
            };
            if self.started {
                old.put(path, was.map(|(_, text)| text));
            }
        }
        (old, paths)
    }

    fn refuse(&mut self, error: &Error, printer: &Printer) {
        if self.refusals.insert(error.to_string().into()) {
            printer.error(error);
        }
    }
}

fn problems(view: &View<'_>) -> Result<Vec<Problem>> {
    let findings = crate::commands::files::check::findings(view, &History::load(view.campaign().root())?);
    Ok(findings.into_iter().map(|finding| finding.problem).filter(|_| view.character().is_none()).collect())
}

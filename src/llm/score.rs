//! Scores a state reader on labelled turns.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::endpoint::Endpoint;
use super::reader::Reading;
use super::request::Stage;
use super::score_effects::{Effects, effects, line};
use super::score_labels::{self, TURN_ID, Trial};
use super::update::Updater;
use crate::engine::command::Render;
use crate::error::{Code, Error, Result};
use crate::vault::{Reply, Vault};

/// The labelled turns that are scored unless the caller has others.
pub const BUILT_IN_TURNS: &str = include_str!("../../fixtures/turns.json");

/// How much to score, and how fast.
pub struct Limits {
    /// Only the first so many turns.
    pub turns: usize,
    /// No turn is started after this long.
    pub time: Option<Duration>,
    /// How many turns are read at once.
    pub jobs: usize,
}

#[derive(Serialize)]
struct Scorecard {
    totals: Totals,
    turns: Vec<TurnScore>,
}

#[derive(Default, Serialize)]
struct Totals {
    turns: usize,
    /// The turns for which there was no time.
    unread: usize,
    /// The turns with no mistake.
    exact: usize,
    triage_right: usize,
    /// The turns that went on from triage to the analysis.
    analysed: usize,
    /// The turns that needed a repair.
    repaired: usize,
    failed: usize,
    found: usize,
    missed: usize,
    invented: usize,
}

#[derive(Serialize)]
pub struct TurnScore {
    /// Counted from 1.
    turn: usize,
    triage_right: bool,
    analysed: bool,
    repaired: bool,
    found: Vec<String>,
    missed: Vec<String>,
    invented: Vec<String>,
    /// In a turn that needed a repair, why each change that was not made was left out.
    refusals: Vec<String>,
    error: Option<String>,
}

/// Reads the turns of `labelled_json`, each against a campaign of its own, and returns the scores. Every
/// label is checked before a model is asked. `on_scored` gets each turn as it ends, and how many there are.
pub fn score(
    endpoint: &Endpoint,
    labelled_json: &str,
    limits: &Limits,
    on_scored: impl Fn(&TurnScore, usize) + Sync,
) -> Result<Reply> {
    let mut turns = score_labels::read(labelled_json)?;
    turns.truncate(limits.turns);
    let (mut trials, mut faults) = (Vec::new(), Vec::new());
    for (index, turn) in turns.iter().enumerate() {
        match turn.prepare() {
            Ok(trial) => trials.push(trial),
            Err(error) if error.code().exit_status() > 2 => return Err(error),
            Err(error) => faults.push(format!("turn {}: {}", index + 1, error.message())),
        }
    }
    if !faults.is_empty() {
        return Err(Error::new(Code::InvalidValue, faults.join("\n"))
            .with_hint("mend the label, or add to the turn's `setup` what it needs"));
    }

    let (start, next, has_stopped) = (Instant::now(), AtomicUsize::new(0), AtomicBool::new(false));
    let work = || -> Result<Vec<TurnScore>> {
        let mut scores = Vec::new();
        while !has_stopped.load(Ordering::SeqCst) && limits.time.is_none_or(|time| start.elapsed() < time) {
            let index = next.fetch_add(1, Ordering::SeqCst);
            let Some(trial) = trials.get(index) else { break };
            let score = score_turn(endpoint, trial, index + 1)
                .inspect_err(|_| has_stopped.store(true, Ordering::SeqCst))?;
            on_scored(&score, trials.len());
            scores.push(score);
        }
        Ok(scores)
    };
    let scores = thread::scope(|scope| {
        let workers: Vec<_> = (0..limits.jobs.min(trials.len())).map(|_| scope.spawn(work)).collect();
        let results = workers.into_iter().map(|worker| worker.join());
        results
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect::<Result<Vec<_>>>()
    })?;
    let mut scores: Vec<TurnScore> = scores.into_iter().flatten().collect();
    scores.sort_by_key(|score| score.turn);
    let totals = Totals { unread: trials.len() - scores.len(), ..Totals::sum(&scores) };
    Ok(Reply::render(&Scorecard { totals, turns: scores }))
}

fn score_turn(endpoint: &Endpoint, trial: &Trial<'_>, number: usize) -> Result<TurnScore> {
    let vault = Vault::open(trial.folder.path())?;
    let mut reading = Reading::default();
    let error = Updater::new(&vault, endpoint.clone()).reader(TURN_ID, trial.text).read(&mut reading).err();
    let model_answered = reading.attempts.iter().any(|attempt| !attempt.answer.is_empty());
    // An endpoint that cannot be reached is an error, not a score of zero.
    if number == 1
        && !model_answered
        && let Some(error) = error
    {
        return Err(error);
    }
    let (actual, error) = match effects(&vault, &reading.calls) {
        Ok(actual) => (actual, error),
        Err(error) => (Effects::new(), Some(error)),
    };
    let is_found = |what: &str| actual.get(what).is_some_and(|value| trial.allows(what, value));
    let reached = |stage: Stage| reading.attempts.iter().any(|attempt| attempt.stage == stage.as_str());
    let was_repaired = reached(Stage::Repair);
    let refused = reading.analysis.iter().filter(|_| was_repaired);
    Ok(TurnScore {
        turn: number,
        triage_right: reading.triage.as_ref().is_some_and(|topics| trial.is_triage_right(topics)),
        analysed: reached(Stage::Analysis),
        repaired: was_repaired,
        found: trial.required.iter().filter(|(what, _)| is_found(what)).map(line).collect(),
        missed: trial.required.iter().filter(|(what, _)| !is_found(what)).map(line).collect(),
        invented: actual.iter().filter(|(what, _)| !is_found(what)).map(line).collect(),
        refusals: refused
            .filter_map(|claim| Some(format!("{}: {}", claim.kind, claim.drop_reason.as_ref()?)))
            .collect(),
        error: error.map(|error| error.message().to_owned()),
    })
}

impl TurnScore {
    /// For example `turn 3: 2 found, 1 missed, 0 invented, repaired`.
    pub fn summary(&self) -> String {
        let [found, missed, invented] = [&self.found, &self.missed, &self.invented].map(Vec::len);
        let repaired = if self.repaired { ", repaired" } else { "" };
        let failed = if self.error.is_some() { ", failed" } else { "" };
        format!("turn {}: {found} found, {missed} missed, {invented} invented{repaired}{failed}", self.turn)
    }

    /// A line for each thing that went wrong.
    fn mistakes(&self) -> Vec<String> {
        let missed = self.missed.iter().map(|effect| format!("missed: {effect}"));
        let invented = self.invented.iter().map(|effect| format!("invented: {effect}"));
        let error = self.error.iter().map(|message| format!("error: {}", message.trim()));
        missed.chain(invented).chain(error).collect()
    }
}

impl Totals {
    fn sum(scores: &[TurnScore]) -> Self {
        let mut totals = Self { turns: scores.len(), ..Self::default() };
        for score in scores {
            totals.exact += usize::from(score.mistakes().is_empty());
            totals.triage_right += usize::from(score.triage_right);
            totals.analysed += usize::from(score.analysed);
            totals.repaired += usize::from(score.repaired);
            totals.failed += usize::from(score.error.is_some());
            totals.found += score.found.len();
            totals.missed += score.missed.len();
            totals.invented += score.invented.len();
        }
        totals
    }
}

impl Render for Scorecard {
    fn text(&self) -> String {
        let mut text = String::new();
        for score in &self.turns {
            for mistake in score.mistakes() {
                text += &format!("turn {}, {mistake}\n", score.turn);
            }
        }
        let Totals {
            turns,
            unread,
            exact,
            triage_right,
            analysed,
            repaired,
            failed,
            found,
            missed,
            invented,
        } = self.totals;
        if unread > 0 {
            text += &format!("Time ran out with {unread} of {} turns unread.\n", turns + unread);
        }
        text += &format!(
            "{exact} of {turns} turns read exactly, {triage_right} triaged exactly, {failed} failed.\n\
            {repaired} needed a repair, of {analysed} that were analysed.\n\
            {found} of {} changes found, and {invented} invented. Lines for the timeline are not scored.",
            found + missed
        );
        text
    }
}

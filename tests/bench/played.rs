//! The rows about a played campaign, which has a long ledger, many live threads and notes that keep growing.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use crate::measure::{RUNS, compare, median, print_memory, print_ratio, run};
use crate::played_vault::{batched, played, played_on};
use crate::script::{FIRST_SESSION, Script, TURNS_PER_SESSION};
use crate::server::{Call, Server};
use crate::workspace::{Workspace, ripgrep};

/// A tool that was called fewer times than this gets no row, since its median would mean little.
const FEWEST_SAMPLES: usize = 5;

/// The length of the campaign.
pub fn turns() -> usize {
    let turns = env::var("BENCH_TURNS").map_or(600, |text| text.parse().expect("BENCH_TURNS is a number"));
    assert!(turns >= 100, "BENCH_TURNS must be at least 100");
    turns
}

/// How many turns [`writes`] times at each end of the campaign: 30 of 600.
fn timed_turns() -> usize {
    turns() / 20
}

pub fn full_campaign(workspace: &Workspace) -> PathBuf {
    played_on(workspace, turns() - timed_turns()..turns())
}

/// Briefs at the end of the campaign, each for a different message.
pub fn reads(workspace: &Workspace) {
    let turns = turns();
    let root = full_campaign(workspace);
    let script = Script::after(turns);
    let mut questions_asked = 0;
    let mut next_question = || {
        questions_asked += 1;
        script.question(questions_asked)
    };
    let rg = || run(ripgrep(&root));

    let work = format!("`context` in a new process, played {turns} turns, against `rg -il`");
    compare(&work, 2.0, RUNS, || run(workspace.palimpsest(&root, &["context", &next_question()])), rg);

    let mut server = Server::start(workspace, &root);
    let work = format!("Warm MCP `context`, played {turns} turns, against `rg -il`");
    compare(&work, 0.5, RUNS, || server.call(&Call::context(&next_question())), rg);
}

/// `diff --session` for the first and the last session that were played in full.
pub fn diffs(workspace: &Workspace) {
    let turns = turns();
    let root = full_campaign(workspace);
    let question = Script::after(turns).question(0);
    let context = || run(workspace.palimpsest(&root, &["context", &question]));
    for session in [FIRST_SESSION + 1, FIRST_SESSION + turns / TURNS_PER_SESSION - 1] {
        let work = format!("`diff --session {session}`, played {turns} turns, against `context`");
        let diff = || run(workspace.palimpsest(&root, &["diff", "--session", &session.to_string()]));
        compare(&work, 5.0, 5, diff, context);
    }
}

/// A game that goes on through a running server, with the time that each call took.
struct TimedGame {
    server: Server,
    script: Script,
    write_times: BTreeMap<&'static str, Vec<f64>>,
    context_times: Vec<f64>,
}

impl TimedGame {
    /// Takes up a copy of the campaign as it stands after this many turns.
    fn resume(workspace: &Workspace, turns: usize) -> Self {
        let root = workspace.scratch_copy(&played(workspace, turns), &format!("resumed-{turns}"));
        let script = Script::after(turns);
        let mut server = Server::start(workspace, &root);
        server.call(&Call::context(&script.question(0)));
        Self { server, script, write_times: BTreeMap::new(), context_times: Vec::new() }
    }

    fn play_turn(&mut self) {
        for call in self.script.next_turn() {
            let time = self.server.call(&call);
            self.write_times.entry(call.tool).or_default().push(time);
        }
        let question = self.script.question(self.context_times.len());
        self.context_times.push(self.server.call(&Call::context(&question)));
    }
}

/// Warm writes in the turns that lead up to turn 600, in turn with those that lead up to turn 60.
pub fn writes(workspace: &Workspace) {
    let late_turn = turns();
    let early_turn = late_turn / 10;
    let mut late = TimedGame::resume(workspace, late_turn - timed_turns());
    let mut early = TimedGame::resume(workspace, early_turn - timed_turns());
    for _ in 0..timed_turns() {
        late.play_turn();
        early.play_turn();
    }

    let when = format!("at turn {late_turn}, against turn {early_turn}");
    let mut medians = Vec::new();
    for (tool, late_times) in &late.write_times {
        let early_times = early.write_times.get(tool).map_or(&[][..], Vec::as_slice);
        if late_times.len().min(early_times.len()) < FEWEST_SAMPLES {
            continue;
        }
        let (late_time, early_time) = (median(late_times), median(early_times));
        print_ratio(&format!("Warm `{tool}` {when}"), late_time, early_time, None);
        medians.push((late_time, early_time));
    }
    medians.sort_by(|left, right| (left.0 / left.1).total_cmp(&(right.0 / right.1)));
    let (late_time, early_time) = medians[medians.len() / 2];
    print_ratio(
        &format!("A warm write {when}: the median of those ratios"),
        late_time,
        early_time,
        Some(1.5),
    );

    let work = format!("Warm `context` after a turn's writes, {when}");
    print_ratio(&work, median(&late.context_times), median(&early.context_times), None);
}

/// A command of the [`scale`] group, with the untimed ones that keep the campaign the same for each run.
struct ScaledWork<'a> {
    name: &'a str,
    before: Option<&'a [&'a str]>,
    measured: &'a [&'a str],
    after: Option<&'a [&'a str]>,
}

impl ScaledWork<'_> {
    /// Calls `measure` with the measured command's arguments, between the untimed commands.
    fn around<T>(&self, workspace: &Workspace, root: &Path, measure: impl FnOnce(&[&str]) -> T) -> T {
        if let Some(args) = self.before {
            run(workspace.palimpsest(root, args));
        }
        let measurement = measure(self.measured);
        if let Some(args) = self.after {
            run(workspace.palimpsest(root, args));
        }
        measurement
    }
}

/// The commands that touch the most, on a campaign ten times as long.
pub fn scale(workspace: &Workspace) {
    let small_turns = turns();
    let large_turns = small_turns * 10;
    let small = workspace.scratch_copy(&batched(workspace, small_turns), "scale-small");
    let large = workspace.scratch_copy(&batched(workspace, large_turns), "scale-large");
    let script = Script::after(1);
    let advance: &[&str] = &["advance-time", "3"];
    let rename: &[&str] = &["rename-entity", script.regular(), "Quillon Marsh"];
    let undo: &[&str] = &["undo"];

    for work in [
        ScaledWork { name: "`advance-time`", before: None, measured: advance, after: Some(undo) },
        ScaledWork { name: "`undo` of `advance-time`", before: Some(advance), measured: undo, after: None },
        ScaledWork { name: "`rename-entity`", before: None, measured: rename, after: Some(undo) },
        ScaledWork { name: "`log`", before: None, measured: &["log"], after: None },
        ScaledWork { name: "`check`", before: None, measured: &["check"], after: None },
    ] {
        let title = format!("{}, played {large_turns} turns", work.name);
        let time = |root| work.around(workspace, root, |args| run(workspace.palimpsest(root, args)));
        compare(&format!("{title}, against {small_turns}"), 12.0, 3, || time(&large), || time(&small));
        work.around(workspace, &large, |args| {
            print_memory(&title, 300.0, workspace.palimpsest(&large, args))
        });
    }
}

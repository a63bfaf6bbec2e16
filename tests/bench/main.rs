//! Times whole processes, in turn with ripgrep and mikefarah's yq: `cargo bench`.
//!
//! `RG` and `YQ` name the peers if they are not on the PATH. `BENCH_DIR` keeps the vaults between
//! runs, and `BENCH_QUICK=1` leaves out the one of 100,000 notes.

mod vault;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

const MESSAGE: &str = "I ask the ferryman what happened to the stolen cargo at the harbor";
const QUESTION: &str = "Who hid the silver key under the bridge?";
const RUNS: usize = 21;

struct Bench {
    home: PathBuf,
}

type Step<'a> = &'a mut dyn FnMut() -> Command;

fn peer(variable: &str, default: &str) -> Command {
    Command::new(env::var_os(variable).unwrap_or_else(|| default.into()))
}

fn run(mut command: Command) -> f64 {
    let start = Instant::now();
    let status = command.stdin(Stdio::null()).stdout(Stdio::null()).status();
    assert!(status.is_ok_and(|status| status.success()), "{command:?} failed");
    start.elapsed().as_secs_f64() * 1e3
}

/// Runs the two in turn, after one round to warm up, and prints their medians.
fn compare(work: &str, target: f64, runs: usize, ours: Step<'_>, theirs: Step<'_>) {
    let (mut ours, mut theirs): (Vec<f64>, Vec<f64>) =
        (0..=runs).map(|_| (run(ours()), run(theirs()))).skip(1).unzip();
    let [ours, theirs] = [&mut ours, &mut theirs].map(|times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    println!("| {work} | {ours:.1} | {theirs:.1} | {:.2} | {target} |", ours / theirs);
}

/// Peak resident memory, by GNU time.
fn memory(work: &str, target: u32, command: &Command) {
    let mut timed = Command::new("/usr/bin/time");
    timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let kilobytes = timed
        .output()
        .ok()
        .and_then(|output| String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<f64>().ok());
    println!(
        "| {work}, MB | {} | | | {target} |",
        kilobytes.map_or("not measured".to_owned(), |peak| format!("{:.0}", peak / 1e3))
    );
}

impl Bench {
    fn vault(&self, name: &str, notes: usize) -> PathBuf {
        let root = self.home.join(name);
        if !root.exists() {
            vault::generate(&root, notes);
            // Otherwise the first sync of a write would pay for the generator's.
            let _ = Command::new("sync").status();
        }
        root
    }

    fn palimpsest(&self, root: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_palimpsest"));
        command.arg("-C").arg(root).args(args).env("PALIMPSEST_CACHE_DIR", self.home.join("cache"));
        command
    }

    fn cold(&self, root: &Path) -> Command {
        let _ = fs::remove_dir_all(self.home.join("cache"));
        self.palimpsest(root, &["context", MESSAGE])
    }

    fn reads(&self, root: &Path) {
        let mut rg = || {
            let mut command = peer("RG", "rg");
            command.args(["-il", "ferryman"]).arg(root);
            command
        };
        let mut context = || self.palimpsest(root, &["context", MESSAGE]);
        compare("First index, 10,000 notes, against `rg -il`", 25.0, 5, &mut || self.cold(root), &mut rg);
        compare("`context`, 10,000 notes, against `rg -il`", 0.6, RUNS, &mut context, &mut rg);
        compare(
            "`search`, 10,000 notes, against `rg -il`",
            0.6,
            RUNS,
            &mut || self.palimpsest(root, &["search", QUESTION]),
            &mut rg,
        );
        memory("`context`, 10,000 notes", 60, &context());
        memory("`search`, 10,000 notes", 60, &self.palimpsest(root, &["search", QUESTION]));
        let mut edits = (0..).map(|count| vault::edit(root, count));
        let mut after_edit =
            || edits.next().map(|()| self.palimpsest(root, &["context", MESSAGE])).expect("edits never end");
        // The read in between lets the edited note's stamp settle, so that the warm one is truly warm.
        let mut warm = || (run(context()), context()).1;
        compare("First read after one edit, against a warm one", 2.0, RUNS, &mut after_edit, &mut warm);
    }

    fn writes(&self) {
        let (fresh, old) = (self.vault("1k", 1000), self.vault("1k-ledger", 1000));
        let clock = |root: &Path, steps: &mut dyn Iterator<Item = &'static str>| {
            self.palimpsest(
                root,
                &[
                    "advance-clock",
                    vault::THREAD,
                    steps.next().unwrap_or("1"),
                    "--reason",
                    "The crates left by night",
                ],
            )
        };
        let steps = || ["1", "-1"].into_iter().cycle();
        let (mut ours, mut others, mut filled) = (steps(), steps(), 0);
        let copy = self.home.join("for-yq.md");
        fs::copy(fresh.join(format!("canon/threads/{}.md", vault::THREAD)), &copy)
            .expect("the thread exists");
        let mut yq = || {
            filled = 1 - filled;
            let mut command = peer("YQ", "yq");
            command.args(["--front-matter=process", "-i", &format!(".clock_filled = {filled}")]).arg(&copy);
            command
        };
        compare(
            "`advance-clock`, 1,000 notes, against `yq -i`",
            1.0,
            RUNS,
            &mut || clock(&fresh, &mut ours),
            &mut yq,
        );
        vault::fill_ledger(&fresh, &old, 100_000);
        let _ = Command::new("sync").status();
        compare(
            "A write after 100,000 events, against one after 22",
            1.2,
            RUNS,
            &mut || clock(&old, &mut others),
            &mut || clock(&fresh, &mut ours),
        );
    }

    fn scale(&self, small: &Path) {
        let large = self.vault("100k", 100_000);
        memory("First index, 100,000 notes", 500, &self.cold(&large));
        compare(
            "First index, 100,000 notes, against 10,000",
            12.0,
            1,
            &mut || self.cold(&large),
            &mut || self.cold(small),
        );
        for args in [["context", MESSAGE], ["search", QUESTION]] {
            let work = format!("`{}`, 100,000 notes, against 10,000", args[0]);
            compare(&work, 12.0, RUNS, &mut || self.palimpsest(&large, &args), &mut || {
                self.palimpsest(small, &args)
            });
        }
    }
}

fn main() {
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let bench = Bench { home: env::var_os("BENCH_DIR").map_or(scratch.path().to_owned(), PathBuf::from) };
    for played in ["1k", "1k-ledger"] {
        let _ = fs::remove_dir_all(bench.home.join(played));
    }
    println!("| Work | Ours (ms) | Other (ms) | Ratio | Target |\n|---|---|---|---|---|");
    let small = bench.vault("10k", 10_000);
    bench.reads(&small);
    bench.writes();
    if env::var_os("BENCH_QUICK").is_none() {
        bench.scale(&small);
    }
}

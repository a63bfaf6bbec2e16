//! Measures time and memory, and prints the table's rows. Every time is in milliseconds.

use std::process::{Command, Stdio};
use std::time::Instant;

/// How many runs a median is taken from, unless the work is slow.
pub const RUNS: usize = 21;

/// Runs a command, which must succeed, and returns how long it took.
pub fn run(mut command: Command) -> f64 {
    let start = Instant::now();
    let output = command.stdin(Stdio::null()).stdout(Stdio::null()).output();
    let elapsed = milliseconds_since(start);
    let output = output.unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    elapsed
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

pub fn median(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

/// Takes the two measurements in turn, after one round to warm up, and prints their medians.
///
/// Taking turns means that a slow moment of the machine weighs on both alike.
pub fn compare(
    work: &str,
    target: f64,
    runs: usize,
    mut ours: impl FnMut() -> f64,
    mut other: impl FnMut() -> f64,
) {
    ours();
    other();
    let (our_times, other_times): (Vec<f64>, Vec<f64>) = (0..runs).map(|_| (ours(), other())).unzip();
    print_ratio(work, median(&our_times), median(&other_times), Some(target));
}

pub fn print_header() {
    println!("| Work | Ours (ms) | Other (ms) | Ratio | Target |\n|---|---|---|---|---|");
}

/// Prints a row of two times. A ratio that misses its target is in bold.
pub fn print_ratio(work: &str, ours: f64, other: f64, target: Option<f64>) {
    let ratio = ours / other;
    let decimals = if ratio < 0.1 { 3 } else { 2 };
    let bold = if target.is_some_and(|target| ratio > target) { "**" } else { "" };
    let target = target.map(|target| target.to_string()).unwrap_or_default();
    println!("| {work} | {ours:.1} | {other:.1} | {bold}{ratio:.decimals$}{bold} | {target} |");
}

/// Runs a command once, and prints its peak resident memory. A peak over the target is in bold.
pub fn print_memory(work: &str, target_megabytes: f64, command: Command) {
    print_figure(&format!("{work}, MB"), peak_megabytes(command), 0, Some(target_megabytes));
}

/// Prints a row of one figure, which is in bold if it is over its target.
pub fn print_figure(work: &str, figure: Option<f64>, decimals: usize, target: Option<f64>) {
    let figure = match figure {
        Some(figure) if target.is_some_and(|target| figure > target) => format!("**{figure:.decimals$}**"),
        Some(figure) => format!("{figure:.decimals$}"),
        None => "not measured".to_owned(),
    };
    println!("| {work} | {figure} | | | {} |", target.map(|target| target.to_string()).unwrap_or_default());
}

/// Returns `None` where GNU time is not installed. The command runs either way.
fn peak_megabytes(command: Command) -> Option<f64> {
    let mut gnu_time = Command::new("/usr/bin/time");
    gnu_time.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args());
    gnu_time.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let Some(output) = gnu_time.output().ok().filter(|output| output.status.success()) else {
        run(command);
        return None;
    };
    let kilobytes: f64 = String::from_utf8_lossy(&output.stderr).lines().last()?.parse().ok()?;
    Some(kilobytes / 1e3)
}

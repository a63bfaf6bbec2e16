//! The rows about vaults of plain notes, which are large but have no history.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{RUNS, compare, print_memory, run};
use crate::plain_vault::{self, THREAD};
use crate::random::invented_name;
use crate::server::{Call, Server};
use crate::workspace::{Workspace, ripgrep, settle, yq};

const MESSAGE: &str = "I ask the ferryman what happened to the stolen cargo at the harbor";
const CONTEXT: [&str; 2] = ["context", MESSAGE];
const SEARCH: [&str; 2] = ["search", "Who hid the silver key under the bridge?"];

fn vault(workspace: &Workspace, notes: usize) -> PathBuf {
    workspace.vault(&format!("plain-{notes}"), |root| plain_vault::generate(root, notes))
}

/// Empties the cache, and returns a read that has to build the index.
fn first_index(workspace: &Workspace, root: &Path) -> Command {
    workspace.clear_cache();
    workspace.palimpsest(root, &CONTEXT)
}

/// Reads in a new process, at 10,000 notes.
pub fn reads(workspace: &Workspace) {
    let root = workspace.scratch_copy(&vault(workspace, 10_000), "plain-reads");
    let rg = || run(ripgrep(&root));
    let context = || run(workspace.palimpsest(&root, &CONTEXT));
    let search = || run(workspace.palimpsest(&root, &SEARCH));
    compare(
        "First index, 10,000 notes, against `rg -il`",
        25.0,
        5,
        || run(first_index(workspace, &root)),
        rg,
    );
    compare("`context`, 10,000 notes, against `rg -il`", 0.6, RUNS, context, rg);
    compare("`search`, 10,000 notes, against `rg -il`", 0.6, RUNS, search, rg);
    print_memory("`context`, 10,000 notes", 60.0, workspace.palimpsest(&root, &CONTEXT));
    print_memory("`search`, 10,000 notes", 60.0, workspace.palimpsest(&root, &SEARCH));

    let mut edits = 0;
    let after_edit = || {
        plain_vault::edit(&root, edits);
        edits += 1;
        context()
    };
    let warm = || {
        // The edited note's timestamp was too recent to trust, so the next read checks it once more.
        context();
        context()
    };
    compare("First read after one edit, against a warm one", 2.0, RUNS, after_edit, warm);
}

/// Briefs from a running server, at 10,000 notes. No message is sent twice.
pub fn warm_context(workspace: &Workspace) {
    let root = vault(workspace, 10_000);
    let mut server = Server::start(workspace, &root);
    let mut person = 0;
    let context = || {
        person += 1;
        server.call(&Call::context(&format!("{MESSAGE}, and where {} was", invented_name(person))))
    };
    compare("Warm MCP `context`, 10,000 notes, against `rg -il`", 0.05, RUNS, context, || {
        run(ripgrep(&root))
    });
}

/// Returns a measurement of `advance-clock` that goes forward and back in turn, so the clock never fills.
fn clock_ticks(workspace: &Workspace, root: &Path) -> impl FnMut() -> f64 {
    let mut segments = -1;
    move || {
        segments = -segments;
        let args = ["advance-clock", THREAD, &segments.to_string(), "--reason", "The crates left by night"];
        run(workspace.palimpsest(root, &args))
    }
}

/// One small write in a new process, at 1,000 notes.
pub fn writes(workspace: &Workspace) {
    let source = vault(workspace, 1000);
    let short_history = workspace.scratch_copy(&source, "short-history");
    let long_history = workspace.scratch_copy(&source, "long-history");
    let note_for_yq = workspace.scratch_path("for-yq.md");
    fs::copy(source.join(format!("canon/threads/{THREAD}.md")), &note_for_yq).expect("the thread exists");

    let mut filled = 0;
    let yq_edit = || {
        filled = 1 - filled;
        run(yq(&format!(".clock_filled = {filled}"), &note_for_yq))
    };
    let mut tick = clock_ticks(workspace, &short_history);
    compare("`advance-clock`, 1,000 notes, against `yq -i`", 1.0, RUNS, &mut tick, yq_edit);

    plain_vault::fill_ledger(&short_history, &long_history, 100_000);
    settle();
    let late_tick = clock_ticks(workspace, &long_history);
    compare("A write after 100,000 events, against one after 22", 1.2, RUNS, late_tick, tick);
}

/// Reads at 100,000 notes against the same at 10,000.
pub fn scale(workspace: &Workspace) {
    let small = vault(workspace, 10_000);
    let large = vault(workspace, 100_000);
    print_memory("First index, 100,000 notes", 500.0, first_index(workspace, &large));
    let index = |root| run(first_index(workspace, root));
    compare("First index, 100,000 notes, against 10,000", 12.0, 1, || index(&large), || index(&small));
    for args in [CONTEXT, SEARCH] {
        let work = format!("`{}`, 100,000 notes, against 10,000", args[0]);
        let read = |root| run(workspace.palimpsest(root, &args));
        compare(&work, 12.0, RUNS, || read(&large), || read(&small));
    }
}

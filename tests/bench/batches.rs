//! The rows about how `apply` grows with the size of a batch whose calls keep adding to one note.

use serde_json::json;

use crate::measure::{compare, run};
use crate::played_vault::apply;
use crate::random::invented_name;
use crate::server::Call;
use crate::workspace::Workspace;

/// Each tick adds a line to the thread's Chronicle. They go forward and back, so the clock never fills.
fn tick(number: usize) -> Call {
    let segments = if number.is_multiple_of(2) { 1 } else { -1 };
    let reason = format!("Tide number {number} turned");
    Call {
        tool: "advance_clock",
        args: json!({"thread": "missing-shipment", "segments": segments, "reason": reason}),
    }
}

/// Each thread adds a block to `open-threads.md`.
fn new_thread(number: usize) -> Call {
    let name = format!("The debt of {}", invented_name(number * 31));
    let description = format!("Marlena waits at the Salty Sigil for crate {number}");
    Call { tool: "add_thread", args: json!({"name": name, "description": description}) }
}

/// Batches of 1,000 calls against batches of 100, each on a fresh copy of Seagate.
pub fn growth(workspace: &Workspace) {
    compare_sizes(workspace, "ticks", tick, &[]);
    compare_sizes(workspace, "ticks by an agent", tick, &["--agent"]);
    compare_sizes(workspace, "new threads", new_thread, &[]);
}

fn compare_sizes(workspace: &Workspace, name: &str, make_call: fn(usize) -> Call, flags: &[&str]) {
    let demo = workspace.vault("demo", |root| workspace.init_demo(root));
    let time = |size| {
        let calls: Vec<Call> = (0..size).map(make_call).collect();
        let mut command = apply(workspace, &workspace.scratch_copy(&demo, "batch"), &calls);
        command.args(flags);
        run(command)
    };
    compare(&format!("A batch of 1,000 {name}, against 100"), 12.0, 3, || time(1000), || time(100));
}

//! Generates a played campaign, by making the calls of a [`Script`] through the measured binary.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::run;
use crate::script::Script;
use crate::server::{Call, Server};
use crate::workspace::{Workspace, copy_folder};

const TURNS_PER_BATCH: usize = 10;

/// Returns Seagate after this many turns, each call made on its own through the MCP server.
pub fn played(workspace: &Workspace, turns: usize) -> PathBuf {
    workspace.vault(&format!("played-{turns}"), |root| {
        workspace.init_demo(root);
        play(workspace, root, 0..turns);
    })
}

/// Returns the same as [`played`] for `turns.end`, but goes on from the vault for `turns.start`.
pub fn played_on(workspace: &Workspace, turns: Range<usize>) -> PathBuf {
    workspace.vault(&format!("played-{}", turns.end), |root| {
        copy_folder(&played(workspace, turns.start), root);
        play(workspace, root, turns);
    })
}

fn play(workspace: &Workspace, root: &Path, turns: Range<usize>) {
    let mut server = Server::start(workspace, root);
    let mut script = Script::after(turns.start);
    for _ in turns {
        for call in script.next_turn() {
            server.call(&call);
        }
    }
}

/// Returns the same story as [`played`], made much sooner, in batches through `apply`.
///
/// Its ledger has one large event for each batch, so compare it only with another batched vault.
pub fn batched(workspace: &Workspace, turns: usize) -> PathBuf {
    workspace.vault(&format!("batched-{turns}"), |root| {
        workspace.init_demo(root);
        let mut script = Script::after(0);
        let mut batch = Vec::new();
        for turn in 1..=turns {
            batch.extend(script.next_turn());
            if turn % TURNS_PER_BATCH == 0 || turn == turns {
                run(apply(workspace, root, &batch));
                batch.clear();
            }
        }
    })
}

/// Saves the calls in a file, and returns the command that applies them.
pub fn apply(workspace: &Workspace, root: &Path, calls: &[Call]) -> Command {
    let file = workspace.scratch_path("batch.json");
    fs::write(&file, serde_json::to_vec(calls).expect("calls are JSON")).expect("the batch is writable");
    let mut command = workspace.palimpsest(root, &["apply"]);
    command.arg(file);
    command
}

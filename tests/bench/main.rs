//! Times Palimpsest in turn with ripgrep, mikefarah's yq and itself, and prints a markdown table.
//!
//! `cargo bench` runs every group, and `cargo bench -- WORD` those whose name contains `WORD`.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `PALIMPSEST` | The binary to measure, in place of the one that cargo built |
//! | `RG`, `YQ` | The peers, if they are not on the PATH |
//! | `BENCH_DIR` | A folder in which generated vaults are kept and reused |
//! | `BENCH_TURNS` | The length of the played campaign (600) |
//! | `BENCH_CHAT_TURNS` | The length of the chat over which the memory of `serve` is measured (2,000) |
//! | `BENCH_QUICK=1` | Leave out the two `scale` groups, whose vaults take minutes to generate |

mod batches;
mod chat;
mod measure;
mod mock_model;
mod plain;
mod plain_vault;
mod played;
mod played_vault;
mod random;
mod script;
mod serve;
mod server;
mod workspace;

use std::env;
use std::process::ExitCode;

use workspace::Workspace;

/// A group's name, and the function that prints its rows.
type Group = (&'static str, fn(&Workspace));

const GROUPS: [Group; 10] = [
    ("plain-reads", plain::reads),
    ("plain-mcp", plain::warm_context),
    ("plain-writes", plain::writes),
    ("played-reads", played::reads),
    ("played-diff", played::diffs),
    ("played-writes", played::writes),
    ("batches", batches::growth),
    ("serve", serve::rows),
    ("played-scale", played::scale),
    ("plain-scale", plain::scale),
];

fn main() -> ExitCode {
    // Cargo adds `--bench` to the arguments.
    let filters: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let mut groups = GROUPS.to_vec();
    if !filters.is_empty() {
        groups.retain(|(name, _)| filters.iter().any(|filter| name.contains(filter)));
    }
    if env::var_os("BENCH_QUICK").is_some() {
        groups.retain(|(name, _)| !name.ends_with("scale"));
    }
    if groups.is_empty() {
        eprintln!("no group matches; the groups are {}", GROUPS.map(|(name, _)| name).join(", "));
        return ExitCode::FAILURE;
    }

    let workspace = Workspace::from_env();
    measure::print_header();
    for (_, print_rows) in groups {
        print_rows(&workspace);
    }
    ExitCode::SUCCESS
}

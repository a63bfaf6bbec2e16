//! The docs say what the binary does. `UPDATE_DOCS=1` rewrites the generated parts.

use std::fs;

use crate::support::*;

#[track_caller]
fn assert_current(path: &str, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(project(path), text).unwrap();
    }
    let stored = fs::read_to_string(project(path)).unwrap();
    stored
        .lines()
        .zip(text.lines())
        .for_each(|(stored, line)| assert_eq!(stored, line, "{path} is stale; run with UPDATE_DOCS=1"));
    assert_eq!(stored.len(), text.len(), "{path} is stale; run with UPDATE_DOCS=1");
}

/// Plays the `$` lines of a page's console blocks in Seagate, and checks the output under them.
fn play(path: &str) {
    let table = Table::seagate();
    table.commit("Seagate");
    let (mut played, mut in_console) = (String::new(), false);
    for line in fs::read_to_string(project(path)).unwrap().lines() {
        in_console = line == "```console" || (in_console && line != "```");
        if !in_console || line == "```console" || line.starts_with("$ ") {
            played += &format!("{line}\n");
        }
        if let Some(script) = line.strip_prefix("$ ").filter(|_| in_console) {
            let mut shell = std::process::Command::new("sh");
            shell.args([
                "-c",
                &format!("palimpsest() {{ \"$0\" \"$@\"; }}; {script}"),
                env!("CARGO_BIN_EXE_palimpsest"),
            ]);
            table.isolate(&mut shell);
            played += &printed(&shell.env("PALIMPSEST_SEED", "1").output().unwrap());
        }
    }
    assert_current(path, &played);
}

#[cfg(unix)]
#[test]
fn the_transcripts_are_real() {
    ["README.md", "docs/tutorial.md", "docs/history.md"].into_iter().for_each(play);
}

#[test]
fn the_reference_is_current() {
    assert_current("docs/commands.md", &palimpsest::cli::reference::page());
}

#[test]
fn the_readmes_first_command_prints_the_brief_and_writes_nothing() {
    let (table, readme) = (Table::with(&[]), fs::read_to_string(project("README.md")).unwrap());
    let line = readme.lines().find_map(|line| line.strip_prefix("cargo run -- ")).unwrap();
    let before = files_in(&project("campaigns"));
    has(
        &printed(&table.command(line).current_dir(project("")).output().unwrap()),
        &["### Present", "Brass Courier Token"],
    );
    assert!(files_in(&project("campaigns")) == before);
}

//! Imports point only toward the base, the front ends stand on the vault, and the library keeps to itself.

use crate::support::*;

const LAYERS: [&str; 10] =
    ["error", "markdown", "model", "storage", "search", "engine", "commands", "vault", "llm", "frontends"];
/// These files gather items from every layer.
const OUTSIDE_THE_LAYERS: [&str; 4] = ["lib.rs", "command.rs", "main.rs", "internals.rs"];

/// The path and the code of each file in a layer. Comment lines are left out.
fn layered_sources() -> Vec<(String, String)> {
    let mut sources = Vec::new();
    for (path, bytes) in files_in(&project("src")) {
        if OUTSIDE_THE_LAYERS.contains(&path.as_str()) {
            continue;
        }
        let text = String::from_utf8(bytes).unwrap();
        sources.push((path, text.lines().filter(|line| !line.trim_start().starts_with("//")).collect()));
    }
    sources
}

/// The position of the layer that `path` starts with, for `engine/record.rs` or `engine::record`.
fn layer_of(path: &str) -> Option<usize> {
    let name = path.split(|c: char| !c.is_alphanumeric()).next()?;
    LAYERS.iter().position(|layer| *layer == name)
}

#[test]
fn no_layer_uses_a_later_one() {
    for (path, code) in layered_sources() {
        let layer = layer_of(&path).expect(&path);
        for used in code.split("crate::").skip(1).filter_map(layer_of) {
            assert!(used <= layer, "{path} uses {}", LAYERS[used]);
        }
    }
}

#[test]
fn only_the_command_line_prints_exits_or_reads_the_environment() {
    assert_absent(
        |path| !path.starts_with("frontends/cli/"),
        &["println!", "print!(", "std::env", "process::exit", "stdout()", "stderr()"],
    );
}

#[test]
fn the_front_ends_reach_a_campaign_only_through_the_vault() {
    let is_front_end = |path: &str| path.starts_with("frontends/");
    // With a space, a brace or `crate::` before it, a name is one of ours, and not `base64::engine`.
    for layer in ["storage", "search", "engine", "commands"] {
        assert_absent(
            is_front_end,
            &[&format!("crate::{layer}"), &format!(" {layer}::"), &format!("{{{layer}::")],
        );
    }
    assert_absent(is_front_end, &[".with_view(", ".with_campaign(", ".view_of(", ".look_without("]);
}

#[test]
fn the_llm_layer_needs_no_terminal_and_never_holds_the_unfiltered_campaign() {
    assert_absent(
        |path| path.starts_with("llm/"),
        &["clap", "rustyline", "anstream", "indicatif", "feature = ", ".campaign()", ".with_campaign("],
    );
}

/// Fails if a file that `is_checked` accepts contains one of `fragments`.
#[track_caller]
fn assert_absent(is_checked: impl Fn(&str) -> bool, fragments: &[&str]) {
    for (path, code) in layered_sources().iter().filter(|(path, _)| is_checked(path)) {
        for fragment in fragments {
            assert!(!code.contains(fragment), "{path} has `{fragment}`");
        }
    }
}

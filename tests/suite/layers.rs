//! Imports point only toward the base, and the library keeps to itself.

use crate::support::*;

const LAYERS: [&str; 10] =
    ["error", "markdown", "model", "storage", "search", "engine", "commands", "vault", "llm", "frontends"];

#[test]
fn no_layer_uses_a_later_one_and_only_the_front_end_touches_its_surroundings() {
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    for (path, bytes) in files_in(&project("src"))
        .into_iter()
        .filter(|(path, _)| !["lib.rs", "command.rs", "main.rs", "internals.rs"].contains(&path.as_str()))
    {
        let layer = rank(path.split(['/', '.']).next().unwrap()).expect(&path);
        let text = String::from_utf8(bytes).unwrap();
        let code: String = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for used in code
            .split("crate::")
            .skip(1)
            .filter_map(|rest| rank(rest.split(|c: char| !c.is_alphanumeric()).next()?))
        {
            assert!(used <= layer, "{path} uses {}", LAYERS[used]);
        }
        if !path.starts_with("frontends/cli/") {
            lacks(&code, &["println!", "print!(", "std::env", "process::exit", "stdout()", "stderr()"]);
        }
    }
}

//! A program written against a release works with every later one.
//!
//! `fixtures/interface.txt` has a line for each command, flag, argument, JSON key, code and MCP tool.
//! `UPDATE_DOCS=1` adds lines to it, and nothing takes one away.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use palimpsest::*;
use serde_json::{Map, Value, json};

use crate::endpoint::{Endpoint, change, changes, triage};
use crate::exchange::{importing, lorebook};
use crate::mcp::Client;
use crate::support::{Table, project};

/// JSON keys whose values have no fixed shape, because the campaign or a schema decides it.
const FREE_FORM_KEYS: [&str; 6] = ["frontmatter", "args", "before", "after", "input_schema", "messages"];
/// Enough play for every list in every answer to have something in it.
const SESSION: &[&str] = &[
    "advance-clock missing-shipment 3 --reason Night",
    "advance-time 1 --dry-run",
    "create-entity npc Marlina",
    "update-relationship marlena 1 --reason Kind",
    "record-fact 'Pip nods' --known-by pip",
    "tidy",
    "tidy --apply",
    "advance-time 9",
    "advance-time --unsure",
    "review",
    "reject --all",
    "advance-time --unsure",
    "approve --all",
    "review --sync",
    "undo",
    "redo",
    "context Marlena --budget 700",
    "prep --gm",
    "status",
    "recap",
    "search token",
    "show marlena",
    "dossier marlena",
    "list",
    "resolve-name pip",
    "get-npc-relationships marlena",
    "tools",
    "prompt",
    "knows jake",
    "who-knows lorcan-was-drunk",
    "check-reply 'The Tidewife waves.'",
    "secrets --gm",
    "log --gm",
    "why marlena",
    "diff",
    "diff --session 5",
    "status --as-of 4",
    "check",
    "check --fix",
    "dashboard",
    "export lorebook ../book.json",
    "export player ../sam --as jake",
    "adopt",
    "init",
    "doctor",
    "end-session --commit",
    "show marlene",
    "undo --turn none",
    "update-entity odd --set role=x",
    "completions bash",
    "man",
];

/// Adds a line for the type of `value`, and for each value inside it: `json log.events[].id: text`.
fn add_keys(prefix: &str, value: &Value, lines: &mut BTreeSet<String>) {
    let kind = match value {
        _ if FREE_FORM_KEYS.iter().any(|key| prefix.ends_with(&format!(".{key}"))) => "any",
        Value::Null => "null",
        Value::Object(map) => {
            for (key, value) in map {
                add_keys(&format!("{prefix}.{key}"), value, lines);
            }
            "object"
        }
        Value::Array(items) => {
            for item in items {
                add_keys(&format!("{prefix}[]"), item, lines);
            }
            "list"
        }
        Value::String(_) => "text",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
    };
    lines.insert(format!("{prefix}: {kind}"));
}

/// Adds the keys of every JSON answer, and the tools that the MCP server lists.
fn add_answers(lines: &mut BTreeSet<String>) {
    let table = Table::seagate();
    table.write("Villains/odd.md", "---\nrole: \"a\" b\n---\n## Secret Doors\n");
    table.commit("Start");
    let claims = [
        change("advance_time", "An hour goes by", json!({"hours": 1})),
        change("advance_time", "not so", json!({"days": 1})),
    ];
    let endpoint = Endpoint::reading([triage(&["time"]), changes(&claims), changes(&[]), triage(&[])]);
    let turns = ["turn --reply 'An hour goes by'", "turn activity", "turn show", "turn score --limit 1"]
        .map(|line| format!("{line} --url {}", endpoint.url));
    for line in SESSION
        .iter()
        .map(ToString::to_string)
        .chain(turns)
        .chain([importing(&table, lorebook().to_string())])
    {
        let answer: Value =
            serde_json::from_slice(&table.run(&format!("{line} --json")).stdout).expect(&line);
        let command_words = line
            .split(' ')
            .take_while(|word| !word.starts_with('-'))
            .take(if line.starts_with("turn") || line.starts_with("export") { 2 } else { 1 });
        let is_receipt =
            answer.get("follow_ups").is_some() && !line.starts_with("turn") && !line.starts_with("check");
        let name = if answer.get("error").is_some_and(Value::is_object) {
            "any".to_owned()
        } else if is_receipt {
            "receipt".to_owned()
        } else {
            command_words.collect::<Vec<_>>().join("-")
        };
        add_keys(&format!("json {name}"), &answer, lines);
    }
    let served = Client::start(&table, "", true).tools();
    lines.extend(served.iter().map(|tool| format!("mcp {}", tool["name"].as_str().unwrap())));
}

/// Adds the commands, flags, codes and tool arguments.
fn add_names(lines: &mut BTreeSet<String>) {
    lines.extend(cli::spellings());
    lines
        .extend(Code::ALL.iter().map(|code| format!("error {} exits {}", code.as_str(), code.exit_status())));
    lines.extend(
        fs::read_dir(project("fixtures/checks"))
            .unwrap()
            .map(|code| format!("problem {}", code.unwrap().file_name().display())),
    );
    for tool in tools() {
        let (name, schema) = (tool.name(), tool.schema());
        // All on one line, so that a newly required argument changes the line and fails the test.
        lines.insert(format!("tool {name} requires {}", schema["required"]));
        for (key, property) in schema["properties"].as_object().unwrap() {
            lines.insert(format!("tool {name}.{key}: {}", property["type"].as_str().unwrap()));
            lines.extend(
                property["enum"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|word| format!("tool {name}.{key} = {word}")),
            );
        }
    }
}

#[test]
fn the_interface_only_grows() {
    let (mut current, path) = (BTreeSet::new(), project("fixtures/interface.txt"));
    add_names(&mut current);
    add_answers(&mut current);
    let frozen: BTreeSet<String> = fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    assert_eq!(frozen.difference(&current).collect::<Vec<_>>(), [""; 0], "these were promised, and are gone");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, current.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
        return;
    }
    assert_eq!(
        current.difference(&frozen).collect::<Vec<_>>(),
        [""; 0],
        "these are new; run with UPDATE_DOCS=1"
    );
}

/// This is never called: it stops compiling if a public type or signature changes.
#[expect(dead_code)]
fn the_library_keeps_its_types(
    vault: &Vault,
    path: &Path,
    file: &FileOptions,
    error: &Error,
    tool: Tool,
) -> Result<()> {
    fn shared<T: Clone + Send + Sync + std::fmt::Debug + 'static>(value: T) -> T {
        value
    }
    let options = Options::default()
        .cache_in(path)
        .clock(Moment::now)
        .seed(1_u64)
        .on_progress(|_: &str, _: usize, _: usize| {});
    let _: [Vault; 4] = shared([
        Vault::open(path)?,
        Vault::open_with(path, shared(options))?,
        vault.for_agent(),
        vault.with_audience(Audience::Gm),
    ]);
    let _: (&Path, &Audience, [Audience; 2]) =
        (vault.root(), vault.audience(), [Audience::Narrator, Audience::Character(String::new())]);
    let _: [Moment; 2] = shared([Moment::now_local(), Moment::parse("")?]);
    let Entity { id, path: file_path, kind, name, frontmatter, content, .. } = shared(vault.get_entity("")?);
    let _: ([String; 5], Map<String, Value>, Vec<Entity>) =
        ([id, file_path, kind, name, content], frontmatter, vault.list_entities(Some(""))?);
    let Context { text, tokens, included, mut omitted, .. } = shared(vault.context("", 1_usize)?);
    let Choice { id, why, tokens: choice_tokens, .. } = omitted.remove(0);
    let _: ([String; 3], [usize; 2], Vec<Choice>) = ([text, id, why], [tokens, choice_tokens], included);
    let Hit { id, path: file_path, name, heading, text, score, .. } =
        shared(vault.search("", 1_usize)?).remove(0);
    let _: ([String; 5], f64) = ([id, file_path, name, heading, text], score);
    let _: [Reply; 4] = [
        Vault::init(path)?,
        Vault::init_demo(path)?,
        vault.adopt(file)?,
        vault.dashboard(&file.clone().dry_run(true).force(true))?,
    ];
    let _: [Reply; 2] = [vault.export_lorebook(path, file)?, vault.export_player(path, file)?];
    let Reply { json, text, mut warnings, failed, .. } = shared(vault.call("", Value::Null)?);
    let Problem { code, severity, path, line, message, excerpt, fix, .. } = warnings.remove(0);
    let _: (Value, bool, [String; 6], usize) =
        (json, failed, [text, code, path, message, excerpt, fix], line);
    let _: [Severity; 3] = [severity, Severity::Error, Severity::Warning];
    let _: (Code, &str, [Option<&str>; 3], &[String], Option<usize>) = (
        error.code(),
        error.message(),
        [error.hint(), error.path(), error.argument()],
        error.candidates(),
        error.line(),
    );
    let _: (&'static str, &'static str, u8, &dyn std::error::Error) =
        (error.code().as_str(), error.code().meaning(), error.code().exit_status(), &shared(error.clone()));
    let _: (&'static str, String, bool, Value) =
        (tool.name(), tool.description(), tool.writes(), tool.schema());
    Ok(())
}

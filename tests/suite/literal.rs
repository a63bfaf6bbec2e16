//! Whatever a caller types as a reason, term, summary, event, statement or name is only words.

use serde_json::{Value, json};

use crate::marks::all_parts;
use crate::support::*;

const TEXTS: [&str; 27] = [
    "She kept the #secret",
    "#dead or #gm-only",
    "Offer 50%% now, rest later",
    "a %% whole %% comment",
    "<!-- gm-only --> and <!-- more",
    "**Secret:** she is the heir",
    "*GM note:* she is the heir",
    "Secret: she is the heir",
    "GM note: a. Secret: b",
    "Secrets of the Deep",
    "Status:: Dead",
    "gm_x:: y",
    "gm_motive: revenge",
    "a [secret:: b] c",
    "ends in ^blockid",
    "> [!secret] she is the heir",
    "<details><summary>GM only</summary> x",
    "<section class=\"secret\">x",
    "```ad-secret",
    "a >!b!< c",
    "a [spoiler]b[/spoiler] c",
    "she lied (GM only)",
    "a (GM: b) c",
    "Visibility: private",
    "~~struck~~",
    "a \\* b \\\\ c_d _e_",
    "Twist: the campaign's own marker",
];

fn campaign() -> Table {
    Table::with(&[
        ("palimpsest.md", "---\nsecret_headings: [Twist]\n---\n"),
        ("canon/pcs/ada.md", "A sailor.\n"),
        ("canon/npcs/odo.md", "Catches eels.\n"),
        ("canon/open-threads.md", "# Open Threads\n"),
    ])
}

/// Makes a write, and checks that each read shows `text` and that nothing has become secret or dead.
#[track_caller]
fn check(table: &Table, text: &str, (tool, args): (&str, Value), reads: &[&str]) {
    table.vault.call(tool, args).unwrap_or_else(|error| panic!("{tool} {text}: {error}"));
    for read in reads {
        let reply = table.try_do(read).unwrap();
        // A brief never has a code fence.
        let in_json =
            json!(if *read == "context" { text.replace("```", "'''") } else { text.to_owned() }).to_string();
        assert!(
            reply.json.to_string().contains(&in_json[1..in_json.len() - 1]),
            "{tool}, {read}: {text}\n{}",
            reply.json
        );
        lacks(&reply.text, &["\u{2060}"]);
    }
    let secrets = table.text("secrets --gm");
    assert!(secrets.starts_with("Nothing is hidden"), "{tool}: {text}\n{secrets}");
    lacks(&table.text("list"), &["deceased", "(dead)"]);
}

#[test]
fn typed_markup_changes_nothing_but_the_words() {
    for text in TEXTS {
        let table = campaign();
        let check = |tool, args, reads: &[&str]| check(&table, text, (tool, args), reads);
        check("start_session", json!({"summary": text}), &["show session-01"]);
        check("set_scene", json!({"present": ["ada", "odo"], "situation": text}), &["show scene", "context"]);
        let shift = json!({"npc": "odo", "delta": 1, "reason": text});
        check("update_relationship", shift, &["show odo", "log --limit 1", "why odo", "context"]);
        check(
            "add_mark",
            json!({"who": "ada", "kind": "scar", "name": text, "reason": "Fell"}),
            &["show ada"],
        );
        check("record_event", json!({"text": text}), &["show timeline"]);
        check("record_fact", json!({"statement": text, "name": "Rumour"}), &["show rumour"]);
        let thread = json!({"name": "Eels", "description": text, "next_step": text});
        check("add_thread", thread, &["show eels", "show open-threads"]);
        check("end_session", json!({"summary": format!("- First\n- {text}")}), &["recap"]);
        check("resolve_thread", json!({"thread": "eels", "reason": text}), &["show eels"]);
        lacks(&table.text("check"), &["summary-disagrees"]);
    }
}

#[test]
fn no_secret_marker_works_in_typed_text() {
    for (_, part) in all_parts() {
        let table = campaign();
        let line = part.split_whitespace().collect::<Vec<_>>().join(" ");
        let calls = json!([
            {"tool": "start_session", "args": {"summary": part}},
            {"tool": "record_event", "args": {"text": part}},
            {"tool": "record_fact", "args": {"statement": part, "name": "Rumour"}},
            {"tool": "add_mark", "args": {"who": "ada", "kind": "scar", "name": part, "reason": part}},
            {"tool": "add_thread", "args": {"name": "Eels", "description": line}},
        ]);
        let batch = json!({"calls": calls, "reason": part});
        check(
            &table,
            &line,
            ("apply", batch),
            &["show timeline", "show rumour", "show ada", "show open-threads"],
        );
        assert_eq!(table.json("show eels")["frontmatter"]["description"], line);
        has(&table.text("show session-01").split_whitespace().collect::<Vec<_>>().join(" "), &[&line]);
    }
}

#[test]
fn a_name_is_only_words() {
    for text in TEXTS {
        let table = campaign();
        let thread = json!({"name": text, "description": "Odo owes Ada nine eels by the new moon"});
        check(&table, text, ("add_thread", thread), &["list thread"]);
        has(&table.text("show open-threads"), &["nine eels"]);
        let table = campaign();
        table.write("canon/npcs/odo.md", "# Odo\nCatches eels.\n");
        check(&table, text, ("rename_entity", json!({"name": "odo", "new": text})), &["show odo"]);
    }
}

#[test]
fn obsidian_finds_no_markup_in_what_was_written() {
    let table = campaign();
    table.play(&["record-event '#secret %% <b> k:: v **x** ![[odo]] ^id'"]);
    let timeline = table.read("canon/timeline.md");
    lacks(&timeline, &["#secret", "%%", "<b", "::", "**", "![[", "^id"]);
    has(&timeline.replace('\u{2060}', ""), &["- #secret %% <b> k:: v \\*\\*x\\*\\* ![[odo]] ^id ^"]);
}

#[test]
fn ordinary_words_are_stored_as_they_are() {
    let table = campaign();
    let text = "-1 to Guard #2 at 14:30: 5% of spell_slots & [[odo|his eels]] <3";
    table.vault.call("record_event", json!({"text": text})).unwrap();
    table.vault.call("add_thread", json!({"name": "Eels", "description": text})).unwrap();
    for path in ["canon/timeline.md", "canon/threads/eels.md", "canon/open-threads.md"] {
        has(&table.read(path), &[text]);
    }
}

#[test]
fn markdown_given_as_such_keeps_its_meaning() {
    let table = campaign();
    table.play(&[
        "update-entity odo --section Habits --append 'Hums. %% A spy. %%'",
        "update-entity odo --set 'role=Fisher %% and spy %%' --set 'price=50%% off'",
        "create-entity npc Bo --body '**Secret:** a spy'",
    ]);
    has(&table.text("show odo"), &["Hums.", "50%% off"]);
    lacks(&(table.text("show odo") + &table.text("show bo")), &["spy"]);
}

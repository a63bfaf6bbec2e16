//! Past each limit the answer names it, within 1 GB of memory; and odd names and links do no harm.

#![cfg(target_os = "linux")]

use std::process::Command;

use palimpsest::internals::{own_fields, public_body};
use serde_json::json;

use crate::support::*;

/// Runs a line of shell arguments with the address space capped. A crash has no exit code.
#[track_caller]
fn capped(table: &Table, line: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit -v 1000000; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_palimpsest")]);
    table.isolate(&mut shell);
    // Each thread's stack counts against the cap, and a large machine would start hundreds.
    let output = shell.env("RAYON_NUM_THREADS", "4").output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{line}: {}", printed(&output));
    printed(&output)
}

#[test]
fn a_note_past_a_limit_is_a_warning_and_the_rest_works() {
    let bomb = (1..10).fold("a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned(), |yaml, level| {
        format!("{yaml}a{level}: &a{level} [{}]\n", vec![format!("*a{}", level - 1); 9].join(", "))
    });
    let wide = format!("a: &a [{}]\nb: [{}]\n", "x, ".repeat(3000), "*a, ".repeat(3000));
    let fenced = |yaml: String| format!("---\n{yaml}\n---\n");
    for (text, limit) in [
        ("word ".repeat(3_400_000), "16 MiB"),
        ("`a` ".repeat(3_000_000), "500,000"),
        ("|a".repeat(500_001), "500,000"),
        ("a: b · ".repeat(500_001), "500,000"),
        (fenced(format!("a: {}", "x".repeat(300_000))), "256 KiB"),
        (fenced(format!("a: {}{}", "[".repeat(100_000), "]".repeat(100_000))), "64"),
        (fenced((0..70).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect()), "64"),
        (fenced(wide), "100,000"),
        (fenced(bomb), "100,000"),
    ] {
        let table = Table::seagate();
        table.write("canon/npcs/odd.md", &text);
        has(&capped(&table, "context Marlena"), &["trusted (+2)", "canon/npcs/odd.md"]);
        has(&capped(&table, "check"), &[limit]);
        has(&capped(&table, "advance-time 1"), &["Day 6"]);
        assert!(table.read("canon/npcs/odd.md") == text);
    }
}

#[test]
fn an_input_past_a_limit_is_refused_and_the_limit_is_named() {
    let table = Table::seagate();
    let (before, call) = (table.notes(), json!({"tool": "advance_time", "args": {}}));
    let long = json!({"tool": "record_event", "args": {"text": "x".repeat((1 << 20) + 1)}});
    for (command, text, limit) in [
        ("apply", long.to_string(), "1 MiB"),
        ("apply", json!(vec![call; 1001]).to_string(), "1,000 calls"),
        ("apply", " ".repeat((8 << 20) + 1), "8 MiB"),
        ("apply", format!("[{}0]", "0,".repeat(3 << 20)), "600,000 values"),
        ("apply", "[".repeat(100_000), "recursion limit"),
        ("check-reply <", "x ".repeat(1 << 20), "1 MiB"),
        ("import", " ".repeat((64 << 20) + 1), "64 MiB"),
        ("import", format!(r#"[{{"content": "{}"}}]"#, "x".repeat(17 << 20)), "16 MiB of text"),
        ("import", format!("[{}{{}}]", "{},".repeat(10_000)), "10,000 entries"),
    ] {
        table.write("../input", text);
        has(&capped(&table, &format!("{command} ../input")), &[limit]);
    }
    for step in ["36501", "--hours 9223372036854775807", "--minutes 99999999999"] {
        has(&capped(&table, &format!("advance-time {step}")), &["36,500 days"]);
    }
    has(&capped(&table, "apply /dev/zero"), &["8 MiB"]);
    table.assert_notes(&before);
    has(&capped(&table, "advance-time 36500"), &["Day 36505"]);
}

/// `@` in the pattern stands for each number in turn.
fn numbered(pattern: &str, count: usize) -> String {
    (0..count).map(|number| pattern.replace('@', &number.to_string())).collect()
}

#[test]
fn a_chat_or_a_card_past_a_limit_is_refused() {
    let table = Table::seagate();
    let before = table.notes();
    let cue = "WEBVTT\n\n00:01.000 --> 00:02.000\n";
    let card = json!({"name": "Z".repeat(150), "description": "<bot>".repeat(120_000)});
    for (text, limit) in [
        (cue.to_owned() + &numbered("<v @>a", 50_001), "50,000 messages"),
        (format!("{cue}<v A>{}", "a".repeat((1 << 20) + 1)), "1 MiB"),
        (format!("{{\"mes\": \"a\"}}\n{{{}}}", " ".repeat(4 << 20)), "4 MiB"),
        (json!({"spec": "chara_card_v2", "data": card}).to_string(), "16 MiB of text"),
    ] {
        table.write("../input", text);
        has(&capped(&table, "import ../input"), &[limit]);
    }
    table.assert_notes(&before);
}

#[test]
fn a_merge_past_a_limit_is_left_to_git_and_fails() {
    let table = Table::seagate();
    for (middle, limit) in [
        ("word ".repeat(420_000), "2 MiB"),
        ("\n".repeat(20_000), "20,000 lines"),
        (numbered("## @\n", 2001), "2,000 headings"),
    ] {
        for (file, first, last) in [("base", "a", "z"), ("ours", "ours", "z"), ("theirs", "a", "theirs")] {
            table.write(&format!("../{file}"), format!("{first}\n\n{middle}\n\n{last}\n"));
        }
        has(&capped(&table, "merge-file ../base ../ours ../theirs a.md"), &["error[too-large]", limit]);
        assert!(table.read("../ours") == format!("ours\n\n{middle}\n\ntheirs\n"));
    }
}

#[test]
fn a_template_a_mapping_or_a_field_past_its_limit_is_named() {
    let table = Table::seagate();
    table.write("Templates/NPC.md", "## Looks\n".repeat(8000));
    has(&capped(&table, "create-entity npc Zed"), &["64 KiB", "Added"]);
    assert!(!table.read("canon/npcs/zed.md").contains("Looks"));

    table.write("canon/npcs/odd.md", format!("# Odd\n\n{}", "role:: cook\n".repeat(101)));
    has(&capped(&table, "update-entity odd --set role=smith"), &["100 times"]);

    table.write("palimpsest.md", format!("---\nproperty_words: [{}]\n---\n", numbered("k@=role, ", 501)));
    has(&capped(&table, "check"), &["500 entries"]);
}

#[test]
fn very_many_fields_and_marks_are_read_and_keep_their_secrets() {
    let chain: String = (0..2000).map(|number| format!("[^{number}]: a[^{}]\n", number + 1)).collect();
    for many in [
        numbered("k@:: 1 %% canary %%\n", 2000),
        numbered("K@: v | ", 2000),
        numbered("||canary|| ", 2000),
        numbered("<h2>Secret</h2> canary\n", 2000) + "<h2>End</h2>",
        format!("a[^0]\n\n{chain}[^last]: canary"),
        format!("## Inventory\n- {}rope", "name: ".repeat(20_000)),
    ] {
        let text = public_body(&format!("# Odd\n\n{many}\n\nThe end.\n"));
        assert!(text.contains("The end.") && !text.contains("canary"), "{}", &many[..40]);
    }
    let fields_in_a_line = |count: usize| own_fields(&numbered("[k@:: 1] ", count)).len();
    assert_eq!((fields_in_a_line(100), fields_in_a_line(101)), (100, 0));
}

#[test]
fn odd_names_stay_inside_the_campaign() {
    let table = Table::seagate();
    let before = table.notes();
    for name in ["../x", "/etc/x", "CON", "nul.txt", "..", "_gm/y", &"🦀".repeat(200), &"🦀".repeat(300)]
    {
        for line in [
            "create-entity npc",
            "add-thread --description Pip",
            "rename-entity jorah",
            "show",
            "undo --turn",
            "turn show",
        ] {
            capped(&table, &format!("{line} '{name}'"));
        }
    }
    for path in files_in(table.home.path()).into_keys().filter(|path| !path.starts_with("cache/")) {
        let name = path.rsplit('/').next().unwrap().to_lowercase();
        assert!(
            path.starts_with("campaign/")
                && name.len() <= 255
                && !["con.md", "nul.txt.md"].contains(&name.as_str()),
            "{path}"
        );
    }
    while table.try_do("undo").is_ok() {}
    table.assert_notes(&before);
}

#[test]
fn symlink_loops_and_pipes_are_skipped() {
    let table = Table::seagate();
    let before = table.text("list");
    for (target, link) in [
        ("..", "canon/up"),
        ("b", "canon/a"),
        ("a", "canon/b"),
        ("self.md", "canon/self.md"),
        ("/dev/zero", "canon/zero.md"),
        ("../..", "canon/out"),
    ] {
        std::os::unix::fs::symlink(target, table.root.join(link)).unwrap();
    }
    assert!(Command::new("mkfifo").arg(table.root.join("canon/npcs/pipe.md")).status().unwrap().success());
    assert_eq!(capped(&table, "list").trim_end(), before);
    has(&capped(&table, "create-entity npc Pipe"), &["Added"]);
    has(&capped(&table, "check"), &["0 errors"]);
}

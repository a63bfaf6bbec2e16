//! `doctor` names each fault of a set-up, and says how to mend it.

use std::fs;
use std::net::TcpListener;
use std::process::Command;

use serde_json::{Value, json};

use crate::endpoint::*;
use crate::support::*;

/// Returns a line for each finding that is not `ok`, and checks that the exit status agrees with them.
fn faults_of(mut command: Command) -> String {
    let output = command.arg("--json").output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(output.status.success(), findings.iter().all(|finding| finding["status"] != "error"));
    let mut lines = String::new();
    for finding in findings.iter().filter(|finding| finding["status"] != "ok") {
        let [status, topic, message, fix] =
            ["status", "topic", "message", "fix"].map(|key| finding[key].as_str().unwrap());
        assert!(!fix.is_empty(), "{finding}");
        lines += &format!("{status} {topic}: {message} -> {fix}\n");
    }
    lines
}

fn faults(table: &Table, flags: &str) -> String {
    faults_of(table.command(&format!("doctor {flags}")))
}

#[test]
fn a_sound_campaign_has_nothing_to_mend_and_is_not_written_to() {
    let table = Table::seagate();
    let before = files_in(&table.root);
    let report = table.sh("doctor");
    has(
        &report,
        &["5 played sessions", "No sign of a sync service", "No endpoint is set", "Nothing to mend."],
    );
    assert!(files_in(&table.root) == before);

    table.write("_gm/plot.md", "---\nrole: \"a\" b\n---\n");
    table.write("_gm/plot (conflicted copy).md", "A twist.\n");
    assert_eq!(table.sh("doctor"), report);
    has(&faults(&table, "--gm"), &["warning notes", "warning sync"]);
}

#[test]
fn a_missing_campaign_and_bad_settings_are_findings() {
    let table = Table::with(&[("Notes/Hob.md", "A carter.\n")]);
    has(&faults(&table, ""), &["error campaign: no campaign", "`adopt`"]);
    has(&faults(&table, "-C nowhere"), &["error campaign: there is no folder `nowhere`"]);
    has(&faults(&table, "-C ."), &["warning campaign", "palimpsest adopt"]);
    table.write("palimpsest.md", "---\nsecret_folder: [Plots]\n---\n");
    has(&faults(&table, ""), &["error settings: palimpsest.md:2:", "secret_folders"]);
    table.write("palimpsest.md", "---\nformat: 99\n---\n");
    has(&faults(&table, ""), &["error settings: ", "format 99", "upgrade"]);
}

#[test]
fn a_cache_that_cannot_be_written_or_may_be_shared_is_a_warning() {
    let table = Table::seagate();
    fs::write(table.home.path().join("file"), "").unwrap();
    for (folder, cause) in [
        (table.home.path().join("file/cache"), "cannot be written to"),
        (table.root.join(".cache"), "inside the campaign"),
        (table.home.path().join("OneDrive - Home/cache"), "synced by OneDrive"),
    ] {
        let mut command = table.command("doctor");
        command.env("PALIMPSEST_CACHE_DIR", folder);
        has(&faults_of(command), &["warning cache", cause, "PALIMPSEST_CACHE_DIR"]);
    }
}

#[test]
fn each_fault_of_git_is_named_until_it_is_mended() {
    let table = Table::seagate();
    table.commit("Start");
    has(&faults(&table, ""), &["warning git", "line by line", "git-setup"]);
    table.sh("git-setup");
    assert_eq!(faults(&table, ""), "");

    let mut without_git = table.command("doctor");
    without_git.env("PATH", table.home.path());
    has(&faults_of(without_git), &["warning git: cannot run git"]);
    let mut without_name = table.command("doctor");
    without_name.env("GIT_COMMITTER_NAME", "");
    has(&faults_of(without_name), &["does not know who you are"]);

    fs::remove_file(table.root.join(".gitattributes")).unwrap();
    has(&faults(&table, ""), &[".gitattributes"]);
    let moved = table.home.path().join("old place/palimpsest").display().to_string();
    table.git(&format!(
        "config merge.palimpsest.driver {}",
        shlex::try_quote(&format!("'{moved}' x")).unwrap()
    ));
    has(&faults(&table, ""), &["old place", "no longer there"]);
    table.sh("git-setup");
    assert_eq!(faults(&table, ""), "");
}

#[test]
fn what_a_sync_service_can_do_is_named() {
    let table = Table::seagate();
    fs::create_dir(table.home.path().join(".stfolder")).unwrap();
    table.write(".obsidian/core-plugins.json", r#"{"sync": true}"#);
    has(&printed(&table.run("doctor")), &["Syncthing syncs this folder", "Sync all other types"]);
    table.commit("Start");
    table.write("canon/npcs/.voss.md.icloud", "");
    table.write("canon/npcs/pip (conflicted copy).md", "# Pip\n");
    has(
        &faults(&table, ""),
        &["git's own files", "error sync: Palimpsest cannot read 1 file", "copy of 1 note"],
    );
}

#[test]
fn an_endpoint_is_asked_once_and_is_told_nothing_of_the_campaign() {
    let (table, key) = (Table::seagate(), "sk-0123456789");
    let wrong_key = Step::Raw(401, "", json!({"error": {"message": format!("Bad key {key}")}}).to_string());
    let endpoint = Endpoint::reading([]).narrating([says("OK"), wrong_key]);
    let flags = format!("--url {} --key {key} --model big --reader-model small", endpoint.url);
    let report = faults(&table, &flags);
    has(&report, &["error model: The state reader (small)", "HTTP 401", "check the key"]);
    lacks(&report, &["narrator", key]);
    assert_eq!(endpoint.narrator_prompts(), ["Say OK.\n"; 2]);

    // This server hangs up without a word.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || drop(listener.accept()));
    has(&faults(&table, &format!("--url {url}")), &["does not answer", "that the server is running"]);
    has(&faults(&table, "--url localhost"), &["error model", "not an http or https URL"]);
}

//! The targets for notes, edits, the thread summary, the ledger and imported lorebooks.

use std::fs;

use palimpsest::internals::{read_note, set_and_revert};
use serde_json::{Value, json};

use super::campaign::{ANA, Campaign, NOTE};

pub fn note(bytes: &[u8], on_disk: bool) {
    let text = String::from_utf8_lossy(bytes);
    // The text of a comment at the start of a note never changes what is shown, whatever follows it.
    let [one, other] = ["one", "another"].map(|secret| read_note(&format!("%% {secret} %%\n\n{text}")));
    assert_eq!(one, other);
    if read_note(&text).is_some() && !on_disk {
        return;
    }
    let campaign = Campaign::with_files(&[(NOTE, bytes)]);
    for (tool, args) in [
        ("show", json!({"name": NOTE})),
        ("check", json!({})),
        ("secrets", json!({})),
        ("context", json!({"message": "Ana"})),
    ] {
        campaign.read(tool, args);
    }
}

fn has_mixed_line_ends(text: &str) -> bool {
    (1..text.matches('\n').count()).contains(&text.matches("\r\n").count())
}

/// The first line is a value to write, and the rest is the note.
pub fn edit(bytes: &[u8], on_disk: bool) {
    let (value, note) =
        bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').map_or(0, |newline| newline + 1));
    let value_text = String::from_utf8_lossy(value.trim_ascii_end());
    let (text, value) =
        (String::from_utf8_lossy(note), serde_json::from_str(&value_text).unwrap_or(json!(value_text)));
    for (edited, reverted) in [Some(value.clone()), None]
        .into_iter()
        .filter_map(|value| set_and_revert(&text, value_text.len(), value))
    {
        // If the edit removed the only lines with another kind of line end, undo takes it that git has changed them.
        let has_lost_a_line_end = has_mixed_line_ends(&text) && !has_mixed_line_ends(&edited);
        let compared =
            |text: &str| if has_lost_a_line_end { text.replace("\r\n", "\n") } else { text.to_owned() };
        assert_eq!(reverted.as_deref().map(compared), Some(compared(&text)), "by way of {edited:?}");
    }
    if !on_disk {
        return;
    }
    let campaign = Campaign::with_files(&[(NOTE, note)]);
    let fields = || campaign.gm.get_entity(NOTE).map(|note| note.frontmatter).unwrap_or_default();
    let old = fields();
    let key = old.keys().nth(value_text.len() % (old.len() + 1)).map_or("role", String::as_str);
    let assert_others_unchanged = || {
        let is_other = |other_key: &&String| {
            !other_key.eq_ignore_ascii_case(key)
                && other_key.starts_with("x_")
                && !key.contains('.')
                && key.is_ascii()
        };
        let new = fields();
        assert!(
            new.is_empty()
                || old
                    .iter()
                    .filter(|(other_key, _)| is_other(other_key))
                    .all(|(other_key, value)| new.get(other_key) == Some(value))
        );
    };
    for args in [
        json!({"set": {key: value}}),
        json!({"add": {key: value}}),
        json!({"unset": [key]}),
        json!({"section": "Role", "append": value_text}),
    ] {
        let mut args = args;
        args["name"] = NOTE.into();
        campaign.write("update_entity", args, assert_others_unchanged);
    }
    campaign.write("update_relationship", json!({"npc": NOTE, "delta": 1, "reason": value_text}), || {});
}

pub fn summary(bytes: &[u8], on_disk: bool) {
    let blocks = read_note(&String::from_utf8_lossy(bytes)).unwrap().1;
    assert!(blocks.iter().all(|note| set_and_revert(note, 0, Some(json!("x"))).is_some()), "{blocks:?}");
    if !on_disk {
        return;
    }
    let campaign = Campaign::with_files(&[("canon/open-threads.md", bytes)]);
    campaign.read("status", json!({}));
    campaign.write("add_thread", json!({"name": "New", "description": "Bo waits."}), || {});
    for thread in campaign.gm.list_entities(Some("thread")).unwrap().iter().take(2) {
        campaign.write(
            "update_thread",
            json!({"thread": thread.id, "priority": "low", "next_step": "Go"}),
            || {},
        );
        campaign.write("resolve_thread", json!({"thread": thread.id, "reason": "Done"}), || {});
    }
}

/// A ledger comes with a shared vault. Whatever it says, nothing is written outside the campaign.
pub fn ledger(bytes: &[u8], on_disk: bool) {
    if !on_disk
        && bytes
            .trim_ascii()
            .split(|byte| *byte == b'\n')
            .any(|line| serde_json::from_slice::<Value>(line).is_err())
    {
        return;
    }
    let campaign = Campaign::with_files(&[(NOTE, ANA), ("_gm/ledger/session-001.jsonl", bytes)]);
    for (tool, args) in [
        ("log", json!({})),
        ("why", json!({"name": "ana"})),
        ("diff", json!({"session": 1})),
        ("check", json!({})),
        ("tidy", json!({})),
    ] {
        campaign.read(tool, args);
    }
    for tool in ["undo", "undo", "redo"] {
        drop(campaign.gm.call(tool, json!({})));
    }
    drop(
        campaign
            .gm
            .call("adjust_resource", json!({"who": "ana", "resource": "gold", "delta": 1, "reason": "Tip"})),
    );
    assert_eq!(fs::read_dir(campaign.home.path()).unwrap().count(), 1);
}

pub fn import(bytes: &[u8], _: bool) {
    let Ok(data) = palimpsest::cli::read_card(bytes.to_vec()) else { return };
    let campaign = Campaign::with_files(&[(NOTE, ANA)]);
    campaign.write("import", json!({"data": data}), || {
        assert_eq!(campaign.gm.call("import", json!({"data": data})).unwrap().json["status"], "unchanged");
        let report = campaign.gm.call("check", json!({})).unwrap().text;
        assert!(
            !report.contains("error[broken-frontmatter]") && !report.contains("error[conflict-markers]"),
            "{report}"
        );
    });
}

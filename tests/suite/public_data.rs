//! Checks on other people's vaults, which are not in this repository. `PUBLIC_VAULTS` names a folder
//! that holds them; run with `cargo test -- --ignored`.

use std::path::PathBuf;

use palimpsest::Audience;
use serde_json::json;

use crate::support::*;

fn vaults() -> PathBuf {
    std::env::var_os("PUBLIC_VAULTS").expect("PUBLIC_VAULTS is set").into()
}

#[test]
#[ignore = "needs PUBLIC_VAULTS"]
fn every_note_is_read_and_takes_a_patch_and_an_undo() {
    let notes: Vec<_> = files_in(&vaults()).into_iter().filter(|(path, _)| path.ends_with(".md")).collect();
    assert!(!notes.is_empty());
    for (path, bytes) in notes {
        // Each note gets a campaign to itself, so that those in template folders are read too.
        let table = Table::with(&[]);
        table.write("note.md", &bytes);
        let (text, gm) = (table.read("note.md"), table.vault.with_audience(Audience::Gm));
        assert_eq!(gm.call("show", json!({"name": "note.md"})).expect(&path).warnings, [], "{path}");
        let existing_key = gm
            .get_entity("note.md")
            .unwrap()
            .frontmatter
            .into_iter()
            .map(|(key, _)| key)
            .rfind(|key| !["type", "status", "name", "location"].contains(&key.as_str()));
        for key in existing_key.into_iter().chain(["probe".to_owned()]) {
            gm.call("update_entity", json!({"name": "note.md", "set": {&key: "patched"}})).expect(&path);
            assert_eq!(table.field("note.md", &key), "patched", "{path}");
            gm.call("undo", json!({})).expect(&path);
            assert_eq!(table.read("note.md"), text, "{path}");
        }
    }
}

#[test]
#[ignore = "needs PUBLIC_VAULTS"]
fn what_an_author_marked_secret_stays_so_and_the_rest_is_shown() {
    let table = Table::copy_of(&vaults().join("dnd-campaigner"));
    let (mut hidden_lines, mut shown_lines) = (0, 0);
    for (path, text) in table.notes().into_iter().filter(|(path, _)| path.ends_with(".md")) {
        let content = table.vault.get_entity(&path).unwrap().content;
        let (mut secret_level, mut heading) = (None, "");
        for line in text.lines() {
            let level = line.len() - line.trim_start_matches('#').len();
            if level > 0 {
                let marked =
                    ["# Secrets", "GM Note", "GM only", "GM Eyes", "GM Knowledge", "Private Knowledge"]
                        .iter()
                        .any(|mark| line.contains(mark));
                (secret_level, heading) =
                    (secret_level.filter(|open_level| *open_level < level).or(marked.then_some(level)), line);
            } else if line.len() > 40 && secret_level.is_some() && text.matches(line).count() == 1 {
                assert!(!content.contains(line), "{path}: {line}");
                hidden_lines += 1;
            } else if secret_level.is_none()
                && ["Appearance", "Personality", "Public Knowledge"]
                    .iter()
                    .any(|title| heading.ends_with(title))
            {
                assert!(content.contains(line.trim_end()), "{path}: {line}");
                shown_lines += 1;
            }
        }
    }
    assert!(hidden_lines > 300 && shown_lines > 300, "{hidden_lines} hidden, {shown_lines} shown");
}

#[test]
#[ignore = "needs PUBLIC_VAULTS"]
fn a_newcomer_gets_from_adopt_to_a_thread() {
    for vault in ["dnd-campaigner/the-dimming", "dnd-campaigner/the-rot-beneath", "gm-apprentice", "kepano"] {
        let table = Table::copy_of(&vaults().join(vault));
        table.sh("adopt --yes");
        let npc = table.vault.list_entities(Some("npc")).unwrap().remove(0);
        has(&table.vault.context(&npc.name, 2000).unwrap().text, &["set-scene", &npc.name]);
        table.sh("create-entity pc Newcomer");
        let args = json!({"npc": npc.path, "delta": 1, "toward": "newcomer", "reason": "Kindness"});
        has(&table.vault.call("update_relationship", args).unwrap().text, &["friendly (+1)"]);
        table
            .vault
            .call(
                "add_thread",
                json!({"name": "A debt", "description": format!("{} waits at home.", npc.name)}),
            )
            .unwrap();
        has(&table.sh("status"), &["Newcomer", "A debt"]);
        assert!(
            table.json("check")["problems"].as_array().unwrap().len() < 10
                && table.run("check").status.success()
        );
    }
}

//! A vault that learns of changes from file events answers as one that has just been opened.

use std::fs;

use palimpsest::{Audience, Vault};
use serde_json::json;

use crate::support::*;

fn watching(table: &Table) -> Vault {
    Vault::open_with(table.vault.root(), options().watch_files(true)).unwrap()
}

fn assert_current(long_lived: &Vault, step: &str) {
    let fresh = Vault::open(long_lived.root()).unwrap();
    let reads = [
        ("context", json!({"message": "I ask Marlena and Wren about the eels"})),
        ("list", json!({})),
        ("show", json!({"name": "pip"})),
        ("search", json!({"query": "eels"})),
        ("check", json!({})),
    ];
    for audience in [Audience::Narrator, Audience::Gm] {
        for (tool, args) in &reads {
            let answer = |vault: &Vault| vault.with_audience(audience.clone()).call(tool, args.clone());
            assert_eq!(answer(long_lived), answer(&fresh), "{tool} after {step}");
        }
    }
}

#[test]
fn every_kind_of_hand_edit_is_in_the_next_answer() {
    let table = Table::seagate();
    let (vault, root) = (watching(&table), table.vault.root());
    let rename = |from: &str, to: &str| fs::rename(root.join(from), root.join(to)).unwrap();
    let steps: [(&str, &dyn Fn()); 16] = [
        ("nothing", &|| {}),
        ("a new note", &|| table.write("canon/npcs/wren.md", "---\ntype: npc\n---\nSells eels.\n")),
        ("a link to it", &|| table.edit("canon/npcs/pip.md", "type: npc", "type: npc\nfriend: \"[[wren]]\"")),
        ("hiding it", &|| table.edit("canon/npcs/wren.md", "type: npc", "type: npc\nsecret: true")),
        ("a public namesake", &|| table.write("canon/npcs/w.md", "---\nname: Wren\n---\nBuys eels.\n")),
        ("a removal", &|| fs::remove_file(root.join("canon/npcs/w.md")).unwrap()),
        ("a numbered note", &|| table.write("canon/npcs/odo 2.md", "Smokes eels by the quay.\n")),
        ("the note that it is a copy of", &|| table.write("canon/npcs/odo.md", "Smokes eels by the quay.\n")),
        ("rewriting the copy", &|| table.write("canon/npcs/odo 2.md", "Hates eels.\n")),
        ("a new folder", &|| table.write("river/bank/eels.md", "Eels spawn here.\n")),
        ("an edit in it", &|| table.write("river/bank/eels.md", "Eels have left.\n")),
        ("moving it behind the screen", &|| rename("river", "_gm/river")),
        ("an edit after the move", &|| table.write("_gm/river/bank/eels.md", "Eels are back.\n")),
        ("a conflict copy", &|| table.write("canon/npcs/pip (conflicted copy).md", "Eels.\n")),
        ("a thread in the summary", &|| {
            table.edit("canon/open-threads.md", "## Low Priority", "## Low Priority\n\n### Count the eels");
        }),
        ("a command from another process", &|| drop(table.play(&["advance-time 3"]))),
    ];
    for (step, edit) in steps {
        edit();
        assert_current(&vault, step);
    }
    vault.call("advance_clock", json!({"thread": "Find the missing shipment", "reason": "Eels"})).unwrap();
    assert_current(&vault, "its own write");
}

#[test]
fn an_edit_just_before_a_request_is_never_missed() {
    let table = Table::with(&[("npcs/ana.md", "0")]);
    let vault = watching(&table);
    for count in 0..300 {
        table.write("npcs/ana.md", count.to_string());
        assert_eq!(vault.get_entity("ana").unwrap().content, count.to_string());
    }
}

#[cfg(unix)]
#[test]
fn a_note_that_is_linked_from_outside_the_campaign_is_still_followed() {
    let outside = tempfile::tempdir().unwrap();
    let target = outside.path().join("ana.md");
    for link in [std::os::unix::fs::symlink::<&std::path::Path, _>, fs::hard_link] {
        let table = Table::with(&[("npcs/bo.md", "Bo")]);
        let vault = watching(&table);
        assert!(vault.get_entity("ana").is_err());
        fs::write(&target, "old").unwrap();
        link(&target, table.vault.root().join("npcs/ana.md")).unwrap();
        assert_eq!(vault.get_entity("ana").unwrap().content, "old");
        fs::write(&target, "newer").unwrap();
        assert_eq!(vault.get_entity("ana").unwrap().content, "newer");
    }
}

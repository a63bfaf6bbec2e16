//! A campaign that a sync service carries between devices: conflict copies, the time file, and file attributes.

use crate::support::{Table, has, lacks};

const TIME_FILE: &str = "canon/temporal-index.json";

#[test]
fn a_conflict_copy_is_reported_and_is_not_canon() {
    for copy in [
        "jake 2",
        "jake (1)",
        "jake-DESKTOP-4F2K1",
        "jake-LAPTOP-9QX7B2C-2",
        "jake-STUDY-PC",
        "jake-Sam’s MacBook Air",
    ] {
        let (table, path) = (Table::seagate(), format!("canon/pcs/{copy}.md"));
        let cast = table.text("list pc");
        table.write(
            &path,
            table.read("canon/pcs/jake.md").replace("gold: 15", "gold: 9") + "\nHe has a cold.\n",
        );
        assert_eq!(table.text("list pc"), cast, "{copy}");
        has(&table.text("check"), &["sync-conflict", &path]);
    }
}

#[test]
fn a_numbered_note_of_its_own_is_canon() {
    let guard = "---\ntype: npc\n---\n## Overview\nA guard at the north gate.\n";
    for (name, text) in [
        ("Guard 2", guard.replace("north", "south")),
        ("Guard 2", guard.replace("type: npc", "type: npc\nname: Guard 2")),
        ("Guard 2", guard.replace("## Overview", "# Guard 2")),
        ("Guard-RK900", guard.replace("A guard at the north gate", "A robot")),
        ("Sentry 2", guard.to_owned()),
    ] {
        let table = Table::with(&[("People/Guard.md", guard), (&format!("People/{name}.md"), &text)]);
        has(&table.text("list npc"), &[name]);
        lacks(&table.text("check"), &["sync-conflict"]);
    }
}

#[test]
fn a_broken_time_file_refuses_what_would_stamp_a_day() {
    for broken in [r#"{"current_day": 5,}"#, "", r#"{"current_day": "soon"}"#, r#"{"currentDay": 16}"#] {
        let table = Table::seagate();
        table.write(TIME_FILE, broken);
        let notes = table.notes();
        for line in [
            "update-relationship pip 1 --reason Fine",
            "advance-clock missing-shipment --reason Night",
            "add-mark pip scar Burn --reason Fire",
            "record-fact 'The bell is cracked.' --told-by pip --told-to jake",
            "record-event Fog",
        ] {
            assert_eq!(table.refuses(line, "broken-note").path(), Some(TIME_FILE), "{line}");
        }
        table.assert_notes(&notes);
        has(&table.text("status"), &["Day 5"]);
    }
}

#[test]
fn without_a_time_file_the_day_is_the_latest_that_the_notes_name() {
    let table = Table::seagate();
    table.play(&["advance-time 4", "update-relationship pip 1 --reason Fine"]);
    table.write("_gm/plans.md", "## Chronicle\n- Day 40 · the flood\n");
    std::fs::remove_file(table.root.join(TIME_FILE)).unwrap();
    has(&table.text("status"), &["Day 9"]);
    has(&table.sh("status"), &["missing-time", "day 9 is taken from"]);
    table.play(&["advance-time 1"]);
    has(&table.read(TIME_FILE), &["\"current_day\": 10"]);
    lacks(&table.sh("status"), &["missing-time"]);
}

#[cfg(unix)]
#[test]
fn a_write_a_rename_and_its_undo_keep_the_mode_and_the_attributes() {
    use std::os::unix::fs::PermissionsExt;

    let table = Table::seagate();
    let path = |id: &str| table.root.join(format!("canon/npcs/{id}.md"));
    std::fs::set_permissions(path("pip"), PermissionsExt::from_mode(0o600)).unwrap();
    // Some file systems have no extended attributes.
    let tag = xattr::set(path("pip"), "user.tag", b"red").ok().map(|()| b"red".to_vec());
    for (line, id) in [
        ("update-relationship pip 1 --reason Fine", "pip"),
        ("rename-entity pip 'Pip Farthing'", "pip-farthing"),
        ("undo", "pip"),
    ] {
        table.play(&[line]);
        assert_eq!(path(id).metadata().unwrap().permissions().mode() & 0o777, 0o600, "{line}");
        assert_eq!(xattr::get(path(id), "user.tag").ok().flatten(), tag, "{line}");
    }
}

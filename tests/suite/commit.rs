//! Particular cases of commit and recovery. `faults.rs` tries every step.

use palimpsest::Vault;
use serde_json::json;

use crate::power::*;
use crate::support::*;

const ANA: &str = "canon/npcs/ana.md";

fn two_notes() -> Table {
    Table::with(&[(ANA, "---\nrole: cook\n---\n# Ana\n\nKin of [[bo]].\n"), ("canon/npcs/bo.md", "# Bo\n")])
}

/// Interrupts a commit after it has changed every note, but before it has written its event.
fn crash(table: &Table) {
    let (disk, ledger) = (Fragile::over(&table.root, Quirks::default()), table.root.join("_gm/ledger"));
    disk.before_each_step(move |_| if ledger.exists() { full_disk() } else { Ok(()) });
    let rename = json!({"tool": "rename_entity", "args": {"name": "bo", "new": "Cy"}});
    let retrain = json!({"tool": "update_entity", "args": {"name": "ana", "set": {"role": "smith"}}});
    let vault = Vault::open_with(&table.root, options().disk(disk)).unwrap();
    vault.call("apply", json!({"calls": [rename, retrain]})).unwrap_err();
}

#[test]
fn recovery_reverts_change_by_change_and_reports_a_value_edited_since() {
    let table = two_notes();
    crash(&table);
    table.edit(ANA, "role: smith\n---\n", "role: guard\n---\nTyped.\n");
    let codes: Vec<String> =
        table.try_do("list").unwrap().warnings.into_iter().map(|warning| warning.code).collect();
    assert_eq!(codes, ["interrupted-write", "recovery-conflict"]);
    assert_eq!(table.read(ANA), "---\nrole: guard\n---\nTyped.\n# Ana\n\nKin of [[bo]].\n");
    assert!(!files_in(&table.root.join(".palimpsest/rescued")).is_empty());
}

#[test]
fn recovery_touches_nothing_once_git_has_moved_to_other_history() {
    let table = two_notes();
    table.commit("First");
    table.git("commit --quiet --allow-empty -m Second");
    crash(&table);
    table.git("reset --quiet HEAD~");
    let notes: Vec<_> = table.notes().into_iter().filter(|(path, _)| path.ends_with(".md")).collect();
    has(&table.try_do("list").unwrap().warnings[0].message, &["other history"]);
    table.assert_notes(&notes.into_iter().collect());
}

#[test]
fn a_torn_line_is_reported_and_a_path_out_of_the_campaign_refused() {
    let (table, ledger) = (two_notes(), "_gm/ledger/session-001.jsonl");
    table.write(ledger, "{\"v\":1,\"id\":\"01");
    assert_eq!(table.json("create-entity npc Dee")["warnings"][0]["code"], "torn-ledger-line");
    assert_eq!(table.json("log")["events"].as_array().unwrap().len(), 1);
    table.edit(ledger, "canon/npcs/dee.md", "../dee.md");
    table.refuses("undo --gm", "unsafe-path");
}

#[cfg(unix)]
#[test]
fn a_write_goes_through_a_symlink_and_keeps_permissions() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};
    let table = two_notes();
    let real = table.home.path().join("dee.md");
    fs::write(&real, "# Dee\n").unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, table.root.join("canon/npcs/dee.md")).unwrap();
    table.play(&["update-entity dee --set role=spy"]);
    assert_eq!(
        (fs::read_to_string(&real).unwrap().as_str(), real.metadata().unwrap().permissions().mode() & 0o777),
        ("---\nrole: spy\n---\n# Dee\n", 0o640)
    );
}

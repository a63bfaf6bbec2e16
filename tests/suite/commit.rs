//! A commit is all or nothing, and never discards what a person wrote.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use palimpsest::internals::{Disk, RealDisk};
use palimpsest::{Error, Reply, Vault};
use serde_json::json;

use crate::support::*;

const ANA: &str = "canon/npcs/ana.md";

/// The real disk, with a hook before each step that can fail it.
struct Hooked<F>(AtomicUsize, F);

macro_rules! steps {
    ($($name:ident($($arg:ident: $type:ty),*) -> $result:ty;)*) => {
        $(fn $name(&self, $($arg: $type),*) -> io::Result<$result> {
            (self.1)(self.0.fetch_add(1, Ordering::Relaxed), stringify!($name)).and_then(|()| RealDisk.$name($($arg),*))
        })*
    };
}

impl<F: Fn(usize, &str) -> io::Result<()> + Send + Sync> Disk for Hooked<F> {
    steps! {
        read(path: &Path) -> Option<Vec<u8>>;
        create_folder(path: &Path) -> ();
        create(path: &Path, bytes: &[u8], like: &Path) -> ();
        append(path: &Path, bytes: &[u8]) -> ();
        sync(path: &Path) -> ();
        rename(from: &Path, to: &Path) -> ();
        rename_new(from: &Path, to: &Path) -> ();
        exchange(a: &Path, b: &Path) -> bool;
        remove(path: &Path) -> ();
    }
}

fn small() -> Table {
    Table::with(&[(ANA, "---\nrole: cook\n---\n# Ana\n\nKin of [[bo]].\n"), ("canon/npcs/bo.md", "# Bo\n")])
}

/// Edits one file, makes one and removes one. Gives the outcome and the number of steps taken.
fn rename(
    table: &Table,
    hook: impl Fn(usize, &str) -> io::Result<()> + Send + Sync + 'static,
) -> (Result<Reply, Error>, usize) {
    let disk = Arc::new(Hooked(AtomicUsize::new(0), hook));
    let calls = json!([{"tool": "rename_entity", "args": {"name": "bo", "new": "Cy"}}, {"tool": "update_entity", "args": {"name": "ana", "set": {"role": "smith"}}}]);
    (
        Vault::open_with(&table.root, options().disk(disk.clone()))
            .unwrap()
            .call("apply", json!({"calls": calls})),
        disk.0.load(Ordering::Relaxed),
    )
}

fn failing(fails: bool) -> io::Result<()> {
    if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
}

/// Cuts the commit off with every file in place and nothing in the ledger.
fn crash(table: &Table) {
    let dead = AtomicUsize::new(0);
    rename(table, move |_, step| {
        failing(dead.fetch_or(usize::from(step == "append"), Ordering::Relaxed) == 1 || step == "append")
    })
    .0
    .unwrap_err();
}

#[test]
fn whichever_step_fails_the_notes_are_the_old_or_the_new() {
    let done = small();
    let (old, steps) = (done.notes(), rename(&done, |_, _| Ok(())).1);
    for (step, lasting) in (0..steps).flat_map(|step| [(step, false), (step, true)]) {
        let table = small();
        let (outcome, _) = rename(&table, move |now, _| failing(now == step || (lasting && now > step)));
        let logged = table.json("log")["events"].as_array().unwrap().len() == 1;
        table.assert_notes(&if logged { done.notes() } else { old.clone() });
        assert!(outcome.is_ok() == logged || (lasting && logged), "step {step}");
        assert!(!table.root.join(".palimpsest/journal").exists());
    }
}

#[test]
fn recovery_can_itself_be_cut_off() {
    for step in 0.. {
        let table = small();
        let old = table.notes();
        crash(&table);
        let disk = Arc::new(Hooked(AtomicUsize::new(0), move |now, _: &str| failing(now >= step)));
        Vault::open_with(&table.root, options().disk(disk.clone())).unwrap().call("list", json!({})).unwrap();
        table.json("list");
        table.assert_notes(&old);
        if disk.0.load(Ordering::Relaxed) <= step {
            break;
        }
    }
}

#[test]
fn a_save_between_any_two_steps_is_kept() {
    for step in 0..rename(&small(), |_, _| Ok(())).1 {
        let table = small();
        let path = table.root.join(ANA);
        let (outcome, _) =
            rename(
                &table,
                move |now, _| if now == step { RealDisk.append(&path, b"Typed.\n") } else { Ok(()) },
            );
        let expected = if outcome.is_ok() {
            "---\nrole: smith\n---\n# Ana\n\nKin of [[cy]].\nTyped.\n"
        } else {
            "---\nrole: cook\n---\n# Ana\n\nKin of [[bo]].\nTyped.\n"
        };
        assert_eq!(table.read(ANA), expected, "step {step}");
        assert_eq!(table.notes().len(), 2);
        assert!(outcome.is_ok() || outcome.unwrap_err().code().exit_status() == 3);
    }
}

#[test]
fn recovery_reverts_change_by_change_and_names_a_third_value() {
    let table = small();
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
    let table = small();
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
    let (table, ledger) = (small(), "_gm/ledger/session-001.jsonl");
    table.write(ledger, "{\"v\":1,\"id\":\"01");
    assert_eq!(table.json("create-entity npc Dee")["warnings"][0]["code"], "torn-ledger-line");
    assert_eq!(table.json("log")["events"].as_array().unwrap().len(), 1);
    table.edit(ledger, "canon/npcs/dee.md", "../dee.md");
    table.refuses("undo --gm", "unsafe-path");
}

#[cfg(unix)]
#[test]
fn a_write_goes_through_a_symlink_and_keeps_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let table = small();
    let real = table.home.path().join("dee.md");
    std::fs::write(&real, "# Dee\n")
        .and_then(|()| std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)))
        .unwrap();
    symlink(&real, table.root.join("canon/npcs/dee.md")).unwrap();
    table.play(&["update-entity dee --set role=spy"]);
    assert_eq!(
        (
            std::fs::read_to_string(&real).unwrap().as_str(),
            real.metadata().unwrap().permissions().mode() & 0o777
        ),
        ("---\nrole: spy\n---\n# Dee\n", 0o640)
    );
}

#[test]
fn racing_processes_lose_no_update() {
    let table = Table::with(&[("canon/pcs/hero.md", "---\ngold: 0\n---\n")]);
    std::thread::scope(|scope| {
        (0..4).for_each(|_| {
            drop(scope.spawn(|| {
                (0..8).for_each(|_| {
                    drop((table.sh("adjust-resource hero gold 1 --reason x"), table.sh("context hero")))
                })
            }))
        });
    });
    assert_eq!(
        (table.field("hero", "gold"), table.json("log")["events"].as_array().unwrap().len()),
        (json!(32), 32)
    );
}

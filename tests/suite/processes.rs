//! Real processes, killed and racing.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use serde_json::{Value, json};

use crate::support::*;

const GOLD: i64 = 1000;
const PAYS: &str = "move-item coin --from bo --to ana --price 1";

/// Each payment changes both notes, so a torn one shows in their sum.
fn purses() -> Table {
    let rich = format!("---\ngold: {GOLD}\n---\nAna's words.\n");
    Table::with(&[("canon/pcs/ana.md", &rich), ("canon/npcs/bo.md", "---\ngold: 0\n---\nBo's words.\n")])
}

/// From one look, under one lock.
fn paid(table: &Table) -> i64 {
    let gold: Vec<i64> = table
        .vault
        .list_entities(None)
        .unwrap()
        .iter()
        .map(|who| who.frontmatter["gold"].as_i64().unwrap())
        .collect();
    assert_eq!(gold.iter().sum::<i64>(), GOLD, "a torn commit: {gold:?}");
    gold[1]
}

fn events(table: &Table) -> i64 {
    let ledger = std::fs::read_to_string(table.root.join("_gm/ledger/session-001.jsonl")).unwrap_or_default();
    ledger.lines().filter(|line| serde_json::from_str::<Value>(line).is_ok()).count() as i64
}

#[test]
fn three_hundred_kills_leave_no_torn_commit() {
    let (table, mut runner) = (purses(), proptest::test_runner::TestRunner::new(seeded(1)));
    let (journal, start) = (table.root.join(".palimpsest/journal"), Instant::now());
    table.sh(PAYS);
    let (lifetime, mut kills, mut mid_commit) = (start.elapsed(), 0, 0);
    while kills < 300 {
        let mut child = table.command(PAYS).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let share = (0.0..1.0_f64).new_tree(&mut runner).unwrap().current();
        // Most of a process's life is before its commit, so two kills in three are aimed at that.
        let pause = if kills % 3 == 0 { lifetime } else { Duration::from_millis(3) }.mul_f64(share * share);
        while kills % 3 > 0 && !journal.exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::thread::sleep(pause);
        kills += usize::from(!child.kill().and_then(|()| child.wait()).unwrap().success());
        mid_commit += usize::from(journal.exists());
        assert_eq!(paid(&table), events(&table));
        has(&table.read("canon/pcs/ana.md"), &["Ana's words."]);
        if events(&table) > GOLD / 2 {
            table.write("_gm/ledger/session-001.jsonl", "");
            purses().notes().iter().for_each(|(path, text)| table.write(path, text));
        }
    }
    println!("{mid_commit} of the kills fell inside a commit");
    assert!(mid_commit > 0);
    assert_eq!(table.notes().len(), 2);
}

#[test]
fn eight_writers_lose_no_update_beside_readers_watch_and_mcp() {
    let (table, writing) = (purses(), AtomicBool::new(true));
    let mut watch = table.command("watch").stdout(Stdio::null()).spawn().unwrap();
    let mut mcp = crate::mcp::Client::start(&table, "", true);
    let while_writing = |read: &mut dyn FnMut()| {
        while writing.load(Ordering::Relaxed) {
            read();
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| while_writing(&mut || assert!(paid(&table) <= 200)));
        scope.spawn(|| while_writing(&mut || has(&table.sh("context Bo"), &["Bo's words."])));
        scope.spawn(|| {
            while_writing(&mut || assert_eq!(mcp.call("search", json!({"query": "words"}))["isError"], false))
        });
        // Status 3 says that nothing was written, and to try again.
        let pay = || {
            assert!(
                (0..20).map(|_| table.run(PAYS).status.code()).find(|code| *code != Some(3)) == Some(Some(0))
            )
        };
        let writers: Vec<_> = (0..8).map(|_| scope.spawn(move || (0..25).for_each(|_| pay()))).collect();
        let ended: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
        writing.store(false, Ordering::Relaxed);
        assert!(ended.iter().all(Result::is_ok));
    });
    assert!(watch.try_wait().unwrap().is_none());
    watch.kill().and_then(|()| watch.wait()).unwrap();
    assert_eq!((paid(&table), events(&table)), (200, 200));
    assert_eq!(table.json("check")["problems"], json!([]));
}

//! Real processes, killed and racing.

use std::fs;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::*;

const GOLD: i64 = 1000;
const PAYS: &str = "move-item coin --from bo --to ana --price 1";

/// Each payment changes both notes, so a torn one shows in their sum.
fn purses() -> Table {
    let rich = format!("---\ngold: {GOLD}\n---\nAna's words.\n");
    Table::with(&[("canon/pcs/ana.md", &rich), ("canon/npcs/bo.md", "---\ngold: 0\n---\nBo's words.\n")])
}

/// Returns Bo's gold. Both notes come from one read, so no write can fall between them.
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
    let ledger = fs::read_to_string(table.root.join("_gm/ledger/session-001.jsonl")).unwrap_or_default();
    ledger.lines().filter(|line| serde_json::from_str::<Value>(line).is_ok()).count() as i64
}

#[test]
fn three_hundred_kills_leave_no_torn_commit() {
    let (table, mut runner) = (purses(), TestRunner::new(seeded(1)));
    let (journal, start) = (table.root.join(".palimpsest/journal"), Instant::now());
    table.sh(PAYS);
    let (lifetime, mut kills, mut mid_commit) = (start.elapsed(), 0, 0);
    while kills < 300 {
        let mut child = table.command(PAYS).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let share = (0.0..1.0_f64).new_tree(&mut runner).unwrap().current();
        // Most of a process's life is before its commit, so two kills in three are aimed at that.
        let pause = if kills % 3 == 0 { lifetime } else { Duration::from_millis(3) }.mul_f64(share * share);
        while kills % 3 > 0 && !journal.exists() && child.try_wait().unwrap().is_none() {
            thread::yield_now();
        }
        thread::sleep(pause);
        child.kill().unwrap();
        kills += usize::from(!child.wait().unwrap().success());
        mid_commit += usize::from(journal.exists());
        assert_eq!(paid(&table), events(&table));
        has(&table.read("canon/pcs/ana.md"), &["Ana's words."]);
        if events(&table) > GOLD / 2 {
            table.write("_gm/ledger/session-001.jsonl", "");
            for (path, text) in purses().notes().iter() {
                table.write(path, text);
            }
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
    let mut mcp = Client::start(&table, "", true);
    let while_writing = |read: &mut dyn FnMut()| {
        while writing.load(Ordering::Relaxed) {
            read();
            thread::sleep(Duration::from_millis(20));
        }
    };
    thread::scope(|scope| {
        scope.spawn(|| while_writing(&mut || assert!(paid(&table) <= 200)));
        scope.spawn(|| while_writing(&mut || has(&table.sh("context Bo"), &["Bo's words."])));
        scope.spawn(|| {
            while_writing(&mut || assert_eq!(mcp.call("search", json!({"query": "words"}))["isError"], false))
        });
        // Status 3 says that nothing was written, and to try again.
        let pay_25_times = || {
            for _ in 0..25 {
                let status = (0..20).map(|_| table.run(PAYS).status.code()).find(|code| *code != Some(3));
                assert_eq!(status, Some(Some(0)));
            }
        };
        let writers: Vec<_> = (0..8).map(|_| scope.spawn(pay_25_times)).collect();
        let ended: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
        writing.store(false, Ordering::Relaxed);
        assert!(ended.iter().all(Result::is_ok));
    });
    assert!(watch.try_wait().unwrap().is_none());
    watch.kill().unwrap();
    watch.wait().unwrap();
    assert_eq!((paid(&table), events(&table)), (200, 200));
    assert_eq!(table.json("check")["problems"], json!([]));
}

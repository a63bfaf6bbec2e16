//! `watch`, as a real process.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use crate::boxes::{CHECKLIST, REVIEW, tick};
use crate::support::*;

/// A running `watch`, and the lines that it prints.
struct Watching(Child, Receiver<String>);

impl Watching {
    /// Waits for a line that contains `expected`. No line on the way may show the secret `ZZZ`.
    #[track_caller]
    fn sees(&self, expected: &str) {
        while let Ok(line) = self.1.recv_timeout(Duration::from_secs(60)) {
            lacks(&line, &["ZZZ"]);
            if line.contains(expected) {
                return;
            }
        }
        panic!("never saw {expected:?}");
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn watch_follows_saves_renames_checkouts_and_approvals() {
    let table = Table::seagate();
    table.commit("Start");
    let mut child = table.command("watch").stdout(Stdio::piped()).spawn().unwrap();
    let ((sender, lines), output) = (channel(), BufReader::new(child.stdout.take().unwrap()));
    thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let watching = Watching(child, lines);
    watching.sees("Watching");

    table.write("_gm/ZZZ.md", "---\nbroken: \"ZZZ\" x\n---\n");
    table.write("canon/npcs/pip.tmp", table.read("canon/npcs/pip.md").replace("tier: 0", "tier: 2"));
    fs::rename(table.root.join("canon/npcs/pip.tmp"), table.root.join("canon/npcs/pip.md")).unwrap();
    watching.sees("Pip toward Jake: neutral (0) → trusted (+2)");
    table.git("checkout -- .");
    watching.sees("Pip toward Jake: trusted (+2) → neutral (0)");
    fs::rename(
        table.root.join("canon/items/lorcans-daybook.md"),
        table.root.join("canon/items/The Brown Book.md"),
    )
    .unwrap();
    watching.sees("Lorcan's Daybook is now The Brown Book");
    table.edit("canon/threads/missing-shipment.md", "clock_filled: 5", "clock_filled: 9");
    watching.sees("`clock_filled` cannot be `9`");

    let path = format!(
        "_gm/proposals/{}.md",
        table.json("update-entity jorah --set status=dead --agent")["proposals"][0].as_str().unwrap()
    );
    table.edit(&path, "status: pending", "status: approved");
    watching.sees("Approved p-");
    watching.sees("Jorah is dead");

    table.sh("dashboard --gm");
    table.json("update-entity pip --set status=dead --agent");
    eventually(|| table.read(REVIEW).contains("- [ ] Pip"));
    tick(&table, REVIEW, "Pip");
    watching.sees("Pip is dead");
    table.write(
        "sessions/session-09.md",
        "They met [[Oswin Tarr]], a ferryman. [[Oswin Tarr]] said nothing.\n",
    );
    table.json("catch-up --write --session 9");
    tick(&table, CHECKLIST, "Oswin");
    watching.sees("Accepted suggestion");
}

#[test]
fn watch_keeps_the_pages_that_exist_fresh() {
    let table = Table::with(&[("palimpsest.md", ""), ("sessions/session-1.md", "We sailed.\n")]);
    table.sh("dashboard");
    table.sh("dashboard --gm");
    fs::remove_file(table.root.join("dashboard/Map.md")).unwrap();
    let child = table.command("watch").stdout(Stdio::null()).spawn().unwrap();
    let _watching = Watching(child, channel().1);
    table.write("sessions/session-2.md", "We sank.\n\n%%ZZZ did it%%\n");
    eventually(|| table.read("_gm/dashboard/Tonight.md").contains("ZZZ did it"));
    has(&table.read("dashboard/Story.md"), &["Session 2"]);
    lacks(&table.read("dashboard/Tonight.md"), &["ZZZ"]);
    assert!(!table.root.join("dashboard/Map.md").exists());
}

//! `diff`, branches and merges, with the real `git`.

use crate::support::*;

#[test]
fn diff_tells_the_story_between_sessions_in_a_subfolder() {
    let table = Table::seagate();
    table.git("init --quiet --initial-branch main ..");
    table.sh("end-session --commit");
    table.write("../other.txt", "not the campaign's");
    table.git("add ../other.txt");
    table.play(&[
        "start-session",
        "advance-clock missing-shipment --reason x",
        "update-relationship jorah 1 --reason x",
        "move-item token --to pip",
        "create-entity npc Hask",
    ]);
    table.play(&[
        "learn jake marlena-pawned-her-licence",
        "advance-clock the-long-walk --gm --reason x",
        "rename-entity elara 'Elara Vane'",
    ]);
    table.edit("canon/npcs/gareth.md", "status: rescued", "status: Dead");
    let by_tools = [
        "Find the missing shipment, clock: 5/8 → 6/8",
        "Jorah toward Jake: friendly (+1) → trusted (+2)",
        "Jake loses Brass Courier Token",
        "New npc: Hask",
        "Jake on \"Marlena pawned",
        "Elara is now Elara Vane",
    ];
    let uncommitted = table.sh("diff");
    has(&uncommitted, &by_tools);
    has(&uncommitted, &["Gareth is dead"]);
    lacks(&uncommitted, &["long walk"]);
    has(&table.sh("diff --gm"), &["The long walk, clock: 1/6 → 2/6"]);
    has(&table.sh("diff --session 6"), &by_tools);
    lacks(&table.sh("diff --session 6"), &["Gareth"]);
    has(&table.sh("end-session --commit --summary 'Hask arrives'"), &["tagged campaign/session-6"]);
    assert_eq!(table.git("status --porcelain --untracked-files=no"), "A  other.txt\n");
    has(&table.sh("diff session-5 session-6"), &[&by_tools[..], &["Gareth is dead"]].concat());
    table.refuses("diff no-such-thing", "git-failed");
}

#[test]
fn a_branch_switch_takes_the_story_and_its_history_along() {
    let table = Table::seagate();
    table.commit("Start");
    table.git("switch --quiet -c what-if");
    table.sh("update-entity marlena --set status=deceased");
    table.commit("What if");
    lacks(&table.sh("context"), &["### Present"]);
    table.git("switch --quiet main");
    has(&table.sh("context"), &["### Present\n- **Marlena**"]);
    table.refuses("undo", "nothing-to-undo");
    has(&table.sh("diff main what-if"), &["Marlena is dead"]);
    table.git("switch --quiet what-if");
    table.sh("undo");
    assert_eq!(table.git("diff main -- canon"), "");
}

#[test]
fn two_clones_that_spend_the_same_gold_merge_cleanly_and_are_reported() {
    let ours = Table::with(&[]);
    ours.sh("init");
    ours.sh("create-entity pc Hero --set gold=15");
    ours.commit("Start");
    let theirs = Table::with(&[]);
    theirs.git(&format!("clone --quiet '{}' .", ours.home.path().join("campaign").display()));
    for (table, reason) in [(&ours, "Rope"), (&theirs, "Ale")] {
        table.sh(&format!("adjust-resource hero gold -5 --reason {reason}"));
        table.commit(reason);
    }
    ours.git(&format!(
        "pull --quiet --no-rebase --no-edit '{}' main",
        theirs.home.path().join("campaign").display()
    ));
    assert_eq!(ours.field("hero", "gold"), 10);
    for line in ["status", "log", "diff", "advance-time"] {
        has(&ours.sh(line), &["warning[forked-ledger]", "`gold`", "15 → 10"]);
    }
    ours.sh("adjust-resource hero gold -5 --reason 'Both spent'");
    lacks(&ours.sh("log"), &["forked"]);
}

#[test]
fn a_rename_changes_nothing_in_the_notes_that_refer_to_it() {
    let table = Table::seagate();
    table.play(&["rename-entity marlena 'Marlena Grey'"]);
    let diff = table.text("diff --session 5");
    has(&diff, &["Marlena is now Marlena Grey"]);
    lacks(&diff, &["no longer", ": now", "owed to", "involves"]);
}

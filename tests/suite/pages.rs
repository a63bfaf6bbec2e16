//! The dashboard's Tonight and Story pages.

use crate::support::*;

fn page(table: &Table, path: &str) -> String {
    table.sh(if path.starts_with("_gm") { "dashboard --gm" } else { "dashboard" });
    table.read(path)
}

#[test]
fn tonight_links_into_the_notes_and_only_the_gm_gets_the_plans() {
    let table = Table::seagate();
    table.write("sessions/Session 6 prep.md", "An ambush at the pier.\n");
    let plans = ["![[sessions/Session 6 prep]]", "Find a witness", "Dark future", "cistern", "[[_gm/"];
    let (gm, public) = (page(&table, "_gm/dashboard/Tonight.md"), page(&table, "dashboard/Tonight.md"));
    has(&gm, &plans);
    lacks(&public, &plans);
    has(&public, &["[[sessions/session-05|Session 5]]", "[[canon/npcs/marlena|Marlena]] is counting", "5/8"]);
    for link in (gm + &page(&table, "dashboard/Story.md")).split("[[").skip(1) {
        let target = link.split(['|', ']', '\\']).next().unwrap();
        assert!(table.root.join(format!("{target}.md")).is_file(), "{target}");
    }
}

#[test]
fn story_charts_who_is_in_which_session_and_escapes_titles() {
    let table = Table::with(&[
        ("npcs/bo.md", "# Boris\n"),
        ("palimpsest.md", ""),
        ("npcs/wren.md", "# Wren\n"),
        (
            "sessions/session-1.md",
            "---\nname: 'Session 1 - The \"End\": #2; 5:30 🐉'\n---\nWe met Boris. Then Zed nods.\n",
        ),
        ("sessions/session-2.md", "At noon Zed says no.\n\n%%Boris and Wren watched.%%\n"),
        ("sessions/session-3.md", "---\nnpcs: ['[[bo]]']\n---\nWe rode to Seagate, and slept in Seagate.\n"),
        ("sessions/session-4 prep.md", "Wren attacks.\n"),
    ]);
    for path in ["dashboard/Story.md", "_gm/dashboard/Story.md"] {
        let story = page(&table, path);
        has(
            &story,
            &["Session 1 : The 'End' – #35;2#59; 5#58;30 🐉 :", "| [[npcs/bo\\|Boris]] | 2 |", "| Zed | 2 |"],
        );
        has(&story, &["b0x0, 550, 1450\n", "b0x1, 2550, 3450\n", "b1x0, 550, 2450\n"]);
        lacks(&story, &["Wren", "section Seagate", "Session 4"]);
    }
}

#[test]
fn a_long_timeline_is_cut_into_rows() {
    let table = Table::with(&[("palimpsest.md", "")]);
    (1..=60).for_each(|number| table.write(&format!("sessions/session-{number}.md"), "Then Zed nods.\n"));
    let story = page(&table, "dashboard/Story.md");
    assert_eq!(story.matches("\ntimeline\n").count(), 15);
    has(&story, &["tickInterval 5second", "| Zed | 60 |"]);
}

#[test]
fn a_link_that_obsidian_mends_is_no_edit_but_a_changed_word_is() {
    let table = Table::seagate();
    for (old, new, is_kept) in
        [("[[sessions/session-05|", "[[moved|", false), ("|Session 5]]", "|Mine]]", true)]
    {
        table.sh("dashboard");
        table.edit("dashboard/Tonight.md", old, new);
        assert_eq!(page(&table, "dashboard/Tonight.md").contains(new), is_kept);
    }
}

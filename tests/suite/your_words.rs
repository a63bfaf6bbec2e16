//! Notes with their own keys, words and fields are read, changed and restored as they are written.

use serde_json::json;

use crate::support::*;

const NPC: &str = "npcs/Odo.md";
const QUEST: &str = "quests/Goat.md";
const PC: &str = "pcs/Tam.md";

fn table(settings: &str, path: &str, text: &str) -> Table {
    Table::with(&[("palimpsest.md", &format!("---\nformat: 1\n{settings}\n---\n")), (path, text)])
}

/// What a note says without the lines that every change adds.
fn without_bookkeeping(text: &str) -> String {
    let text = text.split("## Chronicle").next().unwrap();
    let lines =
        text.lines().filter(|line| !line.starts_with("last_updated") && !line.starts_with("resolution"));
    lines
        .collect::<Vec<_>>()
        .join("\n")
        .replace("---\n---\n", "")
        .trim_start_matches('\u{feff}')
        .trim()
        .to_owned()
}

/// Makes the change, undoes it and redoes it: in the note as it is given, and as Windows would save it.
#[track_caller]
pub fn check(settings: &str, path: &str, before: &str, line: &str, after: &str) {
    for before in [before.to_owned(), format!("\u{feff}{}", before.replace('\n', "\r\n"))] {
        let table = table(settings, path, &before);
        table.json(line);
        assert_eq!(without_bookkeeping(&table.read(path)), after.trim(), "{line}");
        table.json("undo");
        assert_eq!(table.read(path), before, "undoing {line}");
        table.json("redo");
        assert_eq!(without_bookkeeping(&table.read(path)), after.trim(), "redoing {line}");
    }
}

#[track_caller]
fn check_status(path: &str, text: &str, expected: &str) {
    let table = table("", path, text);
    let listing = table.text("list");
    let status = listing.rsplit_once('(').map_or("active", |(_, rest)| rest.trim().trim_end_matches(')'));
    assert_eq!(status, expected, "{text}");
}

#[test]
fn a_status_is_changed_where_it_lives_and_in_its_language() {
    for (before, after) in [
        ("# Odo\nStatus:: Alive\n", "# Odo\nStatus:: Deceased\n"),
        ("An eel catcher [status:: alive], old.\n", "An eel catcher [status:: deceased], old.\n"),
        ("(Status:: ALIVE)\n", "(Status:: DECEASED)\n"),
        ("- **Status:** Alive\n", "- **Status:** Deceased\n"),
        (
            "## Basic Information\n* **Status**: 🟢 Alive, barely\n",
            "## Basic Information\n* **Status**: Deceased, barely\n",
        ),
        ("> 📌 **Status: Alive**\n", "> 📌 **Status: Deceased**\n"),
        (
            "**Age:** 40 | **Status:** *Alive* | **Kin:** none\n",
            "**Age:** 40 | **Status:** *Deceased* | **Kin:** none\n",
        ),
        ("Status: Alive %% zqx %%\n", "Status: Deceased %% zqx %%\n"),
        ("Status::\n", "Status:: Deceased\n"),
        ("# Odo\n## Status: Alive\n", "# Odo\n## Status: Deceased\n"),
        ("---\nstatus: active\n---\nStatus: Alive\n", "---\nstatus: deceased\n---\nStatus: Deceased\n"),
        ("---\nEstado: Viva\n---\n", "---\nEstado: Muerta\n---\n"),
        ("---\nstatus:\n  - lebendig\n---\n", "---\nstatus:\n  - tot\n---\n"),
        ("**Статус:** жив\n", "**Статус:** мёртв\n"),
        ("状态：存活\n", "状态：死亡\n"),
        ("---\ndeceased: false\n---\n", "---\ndeceased: true\n---\n"),
        ("---\nalive: true\n---\n", "---\nalive: false\n---\n"),
        ("Tot: Nein\n", "Tot: Ja\n"),
    ] {
        check("", NPC, before, "update-entity odo --set status=deceased", after);
        check_status(NPC, before, "active");
        check_status(NPC, after, "deceased");
    }
}

#[test]
fn a_label_about_something_else_is_not_the_notes_own() {
    for text in [
        "# Odo\n## Her brother\nStatus: Dead\n",
        "**Her brother**\nStatus: Dead\n",
        "- Her brother\n  - Status: Dead\n",
        "Ana\nStatus: Dead\n\nBo\nStatus: Alive\n",
        "# Ana\nStatus: Dead\n# Bo\nStatus: Alive\n",
        "## Ana\nStatus:: Dead\n## Bo\nStatus:: Dead\n",
        "- [ ] Ask Ana [status:: dead]\n",
        "```\nStatus:: Dead\n```\n",
        "Write `status:: dead` here.\n",
        "%%\nStatus:: Dead\n%%\n",
        "## GM Notes\nStatus:: Dead\n",
        "> [!secret]\n> Status: Dead\n",
    ] {
        check_status(NPC, text, "active");
        check(
            "",
            NPC,
            text,
            "update-entity odo --set status=unknown",
            &format!("---\nstatus: unknown\n---\n{text}"),
        );
    }
    check_status("sessions/s1.md", "Status: Completed\n", "active");
}

#[test]
fn a_quest_closes_and_reopens_in_its_own_words() {
    let close = "resolve-thread goat --reason Found";
    check("", QUEST, "---\ncomplete: false\n---\n", close, "---\ncomplete: true\n---");
    check("", QUEST, "---\nactive: true\ndone: no\n---\n", close, "---\nactive: false\ndone: \"yes\"\n---");
    check("", QUEST, "erledigt:: false\n", close, "erledigt:: true");
    check("", QUEST, "Status: offen\n", close, "Status: abgeschlossen");
    check("status_words: [Done=resolved]", QUEST, "- **Status:** Open\n", close, "- **Status:** Done");
    check("status_flags: [over=resolved for quest]", QUEST, "Lost.\n", close, "---\nover: true\n---\nLost.");
    let fail = "resolve-thread goat --outcome failed --reason Eaten";
    check("", QUEST, "---\ncomplete: false\n---\n", fail, "---\ncomplete: false\nstatus: failed\n---");
    let reopen = "update-thread goat --status active";
    check("", QUEST, "---\ncomplete: true\n---\n", reopen, "---\ncomplete: false\n---");
    check("", QUEST, "---\nactive: false\n---\n", reopen, "---\nactive: true\n---");
    check_status(QUEST, "---\nactive: false\ncomplete: false\n---\n", "dormant");
    check_status(QUEST, "---\nactive: false\nstatus: failed\n---\n", "failed");
}

#[test]
fn other_fields_are_changed_in_place() {
    let pay = "adjust-resource tam gold 5 --reason Paid";
    for form in
        ["gold:: 40", "Has [gold:: 40].", "**Gold**:: 40", "## Inventory\n- Gold: 40 gp", "---\noro: 40\n---"]
    {
        check("", PC, &format!("{form}\n"), pay, &form.replace("40", "45"));
    }
    check("", NPC, "- **Age:** 40\n", "update-entity odo --set age=41", "- **Age:** 41");
    check("", NPC, "role:: cook\n", "update-entity odo --unset role", "role::");
    check("", NPC, "allies:: Ana, Bo\n", "update-entity odo --remove allies=Ana", "allies:: Bo");
    let jobs = "property_words: [occupation=role for npc]";
    for key in ["role", "occupation"] {
        let line = format!("update-entity odo --set {key}=carter");
        check(jobs, NPC, "---\noccupation: cook\n---\n", &line, "---\noccupation: carter\n---");
        check(jobs, NPC, "Old.\n", &line, "---\noccupation: carter\n---\nOld.");
    }
    check(jobs, PC, "Old.\n", "update-entity tam --set role=scout", "---\nrole: scout\n---\nOld.");
    let urgent = "update-thread goat --priority urgent";
    check("priority_words: [Hot=urgent, Cold=low]", QUEST, "Priority: Cold\n", urgent, "Priority: Hot");
    check("", QUEST, "Priorität: niedrig\n", urgent, "Priorität: dringend");
    let cool = "update-entity odo --set disposition=wary";
    check("disposition_words: {Cagey: wary}", NPC, "Disposition: Friendly\n", cool, "Disposition: Cagey");

    let table = table("", NPC, "[role:: cook]\n");
    has(
        table.refuses("update-entity odo --set 'role=a] b'", "invalid-value").message(),
        &["line of the text"],
    );
}

#[test]
fn history_speaks_of_our_properties() {
    let table = table("", PC, "Estado: Vivo\ngold:: 40\n");
    table.json("start-session");
    let first = table.play(&["adjust-resource tam gold 5 --reason Paid"]);
    table.play(&["end-session", "start-session", "adjust-resource tam gold -20 --reason Rent"]);
    let preview = table.text("update-entity tam --set status=deceased --dry-run");
    has(&preview, &["-Estado: Vivo", "+Estado: Muerto"]);
    lacks(&preview, &["+status"]);
    table.json("update-entity tam --set status=deceased --reason Drowned");
    has(&table.text("why tam gold"), &["40 → 45", "Rent"]);
    has(&table.text("log"), &["status active → deceased"]);
    has(&table.text("show tam --as-of 1"), &["gold:: 45", "Estado: Vivo"]);
    lacks(&table.text("check"), &["overwritten"]);

    table.edit(PC, "gold:: 25", "Poor.\n\ngold:: 30");
    table.json(&format!("undo {first}"));
    has(&table.read(PC), &["gold:: 25\n"]);
}

#[test]
fn undo_leaves_a_field_that_was_retyped() {
    let table = table("", NPC, "Status: Alive\n");
    table.json("update-entity odo --set status=deceased");
    table.edit(NPC, "Deceased", "Missing");
    table.refuses("undo", "undo-conflict");
}

#[test]
fn a_secret_property_keeps_its_own_name() {
    let settings = "property_words: [cover=role, geheim=secret]\nsecret_properties: [cover]";
    let table = table(settings, NPC, "---\ncover: zqx\n---\n");
    lacks(&table.json("show odo").to_string(), &["zqx"]);
    table.json("update-entity odo --set role=cook");
    has(&table.read(NPC), &["cover: zqx", "role: cook"]);
    has(&table.text("check --gm"), &["`secret` cannot go by another name"]);
}

#[test]
fn adopt_proposes_the_mapping_once() {
    let table = Table::with(&[
        ("People/Ana.md", "---\noccupation: cook\ndeceased: false\nattitude: Friendly\n---\n"),
        ("People/Bo.md", "---\noccupation: carter\ncondition: poisoned\n---\n"),
        ("Quests/Goat.md", "- **Status:** ✅ Completed\n"),
        ("Quests/Well.md", "Status: Abandoned\n"),
    ]);
    let proposal = table.sh("adopt --yes");
    has(
        &proposal,
        &["occupation=role for npc", "deceased=deceased for npc", "Completed=resolved", "Friendly=ally"],
    );
    lacks(&proposal, &["condition", "Abandoned"]);
    has(&table.sh("adopt"), &["fits the vault already"]);
    assert_eq!(table.field("ana", "role"), json!("cook"));
    assert_eq!(table.field("ana", "disposition"), json!("ally"));
}

#[test]
fn struck_out_words_are_skipped_and_kept() {
    let cases = [
        ("**Status:** ~~Active~~ Done", "resolved"),
        ("Status: ~~In Progress~~ → **Failed** (day 3)", "failed"),
        ("Status:: Done ~~Open~~", "resolved"),
        ("---\nstatus: ~~Open~~ ~~Paused~~ Done\n---", "resolved"),
        ("---\ntags: [quest/on-hold]\n---", "dormant"),
    ];
    for (text, status) in cases {
        let receipt = table("", QUEST, text).text("update-thread Goat --status active");
        has(&receipt, &[&format!("status {status} →")]);
    }
    let kill = "update-entity Odo --set status=deceased";
    check("", NPC, "Status: ~~Missing~~ Alive\n", kill, "Status: ~~Missing~~ Deceased");
    check("", NPC, "Status: ~~Alive~~\n", kill, "Status: ~~Alive~~ Deceased");
}

#[test]
fn a_nested_tag_is_a_copy_of_the_status() {
    let cases = [
        ("---\ntags: [npc/alive, race/unknown, quest/active]\n---\n", "npc/alive", "npc/deceased"),
        ("---\ntags: npc, Status/Alive\n---\n", "Alive", "Deceased"),
    ];
    for (text, old, new) in cases {
        check("", NPC, text, "update-entity Odo --set status=deceased", &text.replace(old, new));
    }
    let table = table("status_words: [Completed=resolved]", QUEST, "---\ntags: [quest, quest/active]\n---\n");
    table.json("resolve-thread Goat --reason found");
    has(&table.read(QUEST), &["tags: [quest, quest/completed]"]);
    lacks(&table.read(QUEST), &["status:"]);
    table.json("update-thread Goat --status active");
    has(&table.read(QUEST), &["tags: [quest, quest/active]"]);
}

#[test]
fn an_unknown_status_of_a_thread_is_reported() {
    for text in ["---\nstatus: vergeigt\n---\n", "**Status:** ~~In Progress~~ vergeigt\n"] {
        let unmapped = table("", QUEST, text);
        has(&unmapped.text("check"), &["unknown-word", "vergeigt", "status_words"]);
        has(&unmapped.sh("adopt"), &["vergeigt", "status_words"]);
        lacks(&table("status_words: [vergeigt=failed]", QUEST, text).text("check"), &["unknown-word"]);
    }
}

#[test]
fn a_second_number_that_is_overwritten_is_in_the_receipt() {
    let table =
        Table::with(&[("palimpsest.md", ""), ("npcs/hob.md", "---\nage: 30\n---\n# Hob\n\n**Age:** 40\n")]);
    has(&table.text("update-entity hob --set age=31"), &["30", "age was 40 in the text"]);
}

#[test]
fn a_field_with_a_secret_after_its_value_can_be_set_and_undone() {
    for secret in [" (GM note: a spy)", " **GM note:** a spy", "**GM note:** a spy", " >!a spy!<"] {
        let note = format!("# Bo\n\nrole:: cook{secret}\n");
        let table = Table::with(&[("palimpsest.md", ""), ("npcs/bo.md", &note)]);
        table.play(&["update-entity bo --set role=smith"]);
        has(&table.read("npcs/bo.md"), &[&format!("role:: smith{secret}")]);
        table.play(&["undo"]);
        assert_eq!(table.read("npcs/bo.md"), note);
    }
}

#[test]
fn adding_to_a_field_that_holds_one_value_can_be_undone() {
    let note = "# Bo\n\nrole:: cook\n";
    let table = Table::with(&[("palimpsest.md", ""), ("npcs/bo.md", note)]);
    table.play(&["update-entity bo --add role=smith"]);
    has(&table.read("npcs/bo.md"), &["role:: cook, smith"]);
    table.play(&["undo"]);
    assert_eq!(table.read("npcs/bo.md"), note);
}

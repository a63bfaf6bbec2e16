//! What `catch-up` finds in a session's prose.

use serde_json::{Value, json};

use crate::support::{Table, has, lacks};

fn campaign(prose: &str) -> Table {
    Table::with(&[
        ("palimpsest.md", "---\nformat: 1\n---\n"),
        ("pcs/Ada Finch.md", "---\ntype: pc\nplayer: Sam\ngold: 10\ninventory: [rope]\n---\nA sailor.\n"),
        ("pcs/Bo Reed.md", "---\ntype: pc\n---\nA drover.\n"),
        ("npcs/Hob.md", "---\ntype: npc\n---\nA cook.\n"),
        ("npcs/Davrith.md", "---\ntype: npc\n---\nA scholar.\n"),
        ("npcs/Tilly Marsh.md", "---\ntype: npc\n---\nMends nets.\n"),
        ("locations/Greyford.md", "---\ntype: location\n---\nA town.\n"),
        ("quests/Find the miller.md", "---\ntype: quest\n---\nHe is gone.\n"),
        ("sessions/Session 1.md", "It rained.\n"),
        ("sessions/Session 2.md", prose),
    ])
}

fn suggestions(table: &Table, line: &str) -> Vec<Value> {
    table.json(line)["suggestions"].as_array().unwrap().clone()
}

/// Checks the summaries of all but the appearances. Then it runs every printed call, after which none is left.
#[track_caller]
fn check(prose: &str, expected: &[&str]) -> Table {
    let table = campaign(prose);
    let found = suggestions(&table, "catch-up");
    let summaries: Vec<&Value> =
        found.iter().filter(|it| it["kind"] != "appeared").map(|it| &it["summary"]).collect();
    assert_eq!(json!(summaries), json!(expected), "{prose}");
    let text = table.text("catch-up");
    table.play(&text.lines().filter_map(|line| line.strip_prefix("    palimpsest ")).collect::<Vec<_>>());
    assert_eq!(table.text("catch-up"), "Nothing to catch up on.", "{prose}");
    table
}

#[test]
fn new_names_get_a_note_of_their_type() {
    check("At the ford we met [[Wren Tallow]], who sells eels.", &["Make a note for Wren Tallow (npc)"]);
    check(
        "We met Wren Tallow by the gate. Later Wren told us a lot.",
        &["Make a note for Wren Tallow (npc)"],
    );
    check("It was loud in the Iron Hearth Tavern.", &["Make a note for Iron Hearth Tavern (location)"]);
    check("Ada casts Fire Bolt, and Sam says sorry. See [[map.png]] and [[2025-01-02]].", &[]);
    check("We spoke to Davirith.", &["Davirith is another spelling of Davrith: add it as an alias"]);
}

#[test]
fn only_the_one_who_died_is_dead() {
    for prose in [
        "Hob was killed by the troll.",
        "Bo killed Hob.",
        "Bo found Hob's body.",
        "Hob ran, and Bo killed him.",
    ] {
        assert_eq!(check(prose, &["Hob died"]).field("Hob", "status"), "deceased");
    }
    check("Captain Orla was slain.", &["Make a note for Captain Orla (npc)", "Captain Orla died"]);
    for prose in [
        "Hob killed the troll.",
        "The troll almost killed Hob.",
        "Hob was not killed.",
        "Is Hob dead?",
        "If Hob dies, we starve.",
        "Bo killed Hob's dog.",
        "There is a rumour that Hob is dead.",
        "\"Hob is dead,\" the liar said.",
        "Hob died. Ada revived him.",
        "## Last time\nHob died.\n\n## The road\nIt rained.",
        "It rained.\n\n## Next session\nHob dies.",
    ] {
        check(prose, &[]);
    }
}

#[test]
fn promises_and_debts_become_threads() {
    let name = "Ada promised Tilly to bring back her lamp";
    let table = check(&format!("{name}."), &[&format!("Open a thread: {name}")]);
    has(&table.text(&format!("show '{name}'")), &["owed_by", "Ada Finch", "owed_to", "Tilly Marsh"]);
    table.write("sessions/Session 3.md", "Ada returned the lamp to Tilly.");
    has(&table.text("catch-up"), &["her lamp seems done"]);
    check("Bo owes Hob 5 gold.", &["Open a thread: Bo owes Hob 5 gold"]);
    check("Bo never promised Hob anything.", &[]);
}

#[test]
fn things_and_gold_change_hands() {
    let table = check("Ada gave Bo her rope.", &["Bo Reed got rope from Ada Finch"]);
    lacks(&table.read("pcs/Ada Finch.md"), &["[rope]"]);
    check("Hob handed two potions to Bo.", &["Bo Reed got 2 potions from Hob"]);
    check("Hob gave us a map.", &["The party got map from Hob"]);
    assert_eq!(check("Hob paid Ada 5 gold.", &["Ada Finch got 5 gold from Hob"]).field("Ada", "gold"), 15);
    check("Hob gave Bo a long look. Bo tried to buy a sword.", &[]);
}

#[test]
fn quests_time_and_place() {
    check("We found the miller in a ditch.", &["Find the miller seems done"]);
    check("We have not found the miller. We found the miller's cat.", &[]);
    check(
        "Three days later we reached Greyford. The next morning it rained.",
        &["4 days passed", "The party ended at Greyford"],
    );
    check("We reached Greyford. Then we left Greyford. We will wait two days.", &[]);
}

#[test]
fn an_appearance_is_a_line_in_their_note() {
    let table = check("Tilly warned us about Hob.", &[]);
    has(&table.read("npcs/Tilly Marsh.md"), &["## Sessions", "- [[Session 2]]: Tilly warned us about Hob."]);
    lacks(&table.read("npcs/Hob.md"), &["Session"]);
}

#[test]
fn each_language_has_its_cues() {
    for prose in [
        "Hob wurde von dem Troll getötet, und wir sind dann zurück.",
        "Hob est mort dans la nuit, et nous avons pleuré avec les autres.",
        "El troll mató a Hob en el puente, y los demás huyeron por la noche.",
        "Hob foi morto pelo troll no rio, e os outros fugiram com ele.",
        "Il troll ha ucciso Hob nel bosco, e gli altri sono fuggiti.",
        "Hob werd door de trol gedood, en we gingen naar het dorp.",
        "Hob dog på bron och vi gick till byn med den andra.",
        "Hob zginął w lesie, ale po walce wróciliśmy do wsi na noc.",
        "Ночью тролль убил Hob на мосту, и мы ушли в лес за ним.",
        "Hob загинув, але ми та вони пішли до лісу з ним.",
        "我们到了，他也在。Hob 死了。",
        "その夜、橋の上でHobが死んだ。",
    ] {
        check(prose, &["Hob died"]);
    }
    check("Der Troll hat Hob fast getötet, und wir sind dann zurück.", &[]);
}

#[test]
fn a_secret_sentence_is_for_the_gm_and_makes_a_secret_call() {
    let table =
        campaign("It rained.\n\n%% Hob was killed by Captain Orla. Two days later we reached Greyford. %%\n");
    assert_eq!(table.text("catch-up"), "Nothing to catch up on.");
    let found = suggestions(&table, "catch-up --gm");
    assert_eq!(found.iter().map(|it| &it["args"]["secret"]).collect::<Vec<_>>(), [true, true]);
    let text = table.text("catch-up --gm");
    table.play(&text.lines().filter_map(|line| line.strip_prefix("    palimpsest ")).collect::<Vec<_>>());
    lacks(
        &(table.text("show Hob") + &table.text("list") + &table.text("log")),
        &["Orla", "killed", "deceased"],
    );
    assert_eq!(table.text("catch-up --gm"), "Nothing to catch up on.");
}

#[test]
fn an_id_outlasts_edits_to_the_note() {
    let table = campaign("Hob died.");
    let id = suggestions(&table, "catch-up")[0]["id"].clone();
    table.write("sessions/Session 2.md", "\u{feff}# Rain\r\n\r\nIt was wet. The troll killed Hob.\r\n");
    assert_eq!(suggestions(&table, "catch-up --session 2")[0]["id"], id);
    table.refuses("catch-up --session 9", "invalid-value");
}

#[test]
fn a_long_backlog_is_cut_short_with_the_latest_first() {
    let table = campaign("It rained.");
    (3..=60).for_each(|number| table.write(&format!("sessions/Session {number}.md"), "Hob told a tale."));
    let text = table.text("catch-up");
    assert!(text.starts_with("Session 60\n") && text.lines().count() < 80, "{text}");
    has(&text, &["43 more suggestions from sessions 3 to 45", "catch-up --session 45"]);
}

//! What commands write into a vault that has its own language, its own idea of `location`, or no story days.

use crate::support::{Table, has, lacks};

fn party(settings: &str, homes: [&str; 2], more: &[(&str, &str)]) -> Table {
    let [ada, bo] = homes.map(|home| format!("---\nlocation: {home}\n---\n"));
    let settings = format!("---\nformat: 1\n{settings}\n---\n");
    let notes = [
        ("palimpsest.md", &*settings),
        ("PCs/Ada.md", &ada),
        ("PCs/Bo.md", &bo),
        ("NPCs/Hob.md", "A miller.\n"),
        ("Places/Harbour.md", "A port.\n"),
        ("Places/Mine.md", "Deep.\n"),
    ];
    Table::with(&[&notes, more].concat())
}

const SAVED: &str = "update-relationship Hob +1 --toward party --reason 'Saved the mill'";

#[test]
fn a_scene_leaves_hometowns_alone() {
    let table = party("", ["Harbour", "High Farm"], &[]);
    let sheets = || table.read("PCs/Ada.md") + &table.read("PCs/Bo.md");
    let before = sheets();
    table.play(&[
        "set-scene --location Mine",
        "set-scene --location Harbour --present Ada",
        "set-scene --location Mine",
    ]);
    assert_eq!(sheets(), before);
    table.edit("canon/scene.md", "hometowns: true", "hometowns: false");
    table.play(&["set-scene --present party"]);
    lacks(&sheets(), &["Harbour", "High Farm"]);
}

#[test]
fn a_receipt_has_each_overwritten_value_that_its_reader_may_see() {
    let long = "Keeps the old mill above the ford, and the sluice, and the eel traps below it";
    let hob = format!("---\nrole: {long} %% and spies %%\n---\n");
    let table = party("", ["Harbour", "Harbour"], &[("NPCs/Hob.md", &hob)]);
    has(
        &table.text("set-scene --location Mine --situation Dark"),
        &["Ada: location was Harbour", "Bo: location was Harbour"],
    );
    has(&table.text("set-scene --situation Lit"), &["situation was Dark"]);
    let receipt = table.text("update-entity Hob --set role=beggar");
    has(&receipt, &[long]);
    lacks(&receipt, &["spies"]);
}

#[test]
fn one_feeling_toward_the_party_is_one_line() {
    for line in [SAVED, "spend-time-with Hob --pc party --activity 'Saved the mill'"] {
        let table = party("", ["Harbour", "Harbour"], &[]);
        table.play(&["update-relationship Hob +1 --toward Bo --reason Kin", line]);
        assert_eq!(table.read("NPCs/Hob.md").matches("Saved the mill").count(), 1);
        has(&table.read("NPCs/Hob.md"), &["toward [[Ada]] 0 → +1; [[Bo]] +1 → +2"]);
        assert_eq!(table.text("get-npc-relationships Hob").matches("Saved the mill").count(), 2);
        has(&table.text("why Hob tier"), &["Ada", "Bo"]);
        has(&table.text("context 'We visit Hob'"), &["Saved the mill"]);
        table.play(&["undo"]);
        lacks(&table.text("get-npc-relationships Hob"), &["Saved the mill", "+2"]);
    }
}

#[test]
fn lines_are_dated_by_session_until_a_day_passes() {
    let table = party("", ["Harbour", "Harbour"], &[("Sessions/Session 4.md", "We met Hob.\n")]);
    table.play(&[SAVED, "record-event 'The mill burns'"]);
    has(&table.read("NPCs/Hob.md"), &["- Session 4 · toward [[Ada]], [[Bo]] 0 → +1"]);
    has(&table.read("canon/timeline.md"), &["## Session 4\n- The mill burns"]);
    has(&table.text("context 'We visit Hob'"), &["Session 4: The mill burns"]);
    assert_eq!(table.text("start-session"), "Session 5 starts");
    table.play(&["advance-time 1", "update-relationship Hob +1 --toward Bo --reason Kin"]);
    has(&table.read("NPCs/Hob.md"), &["- Day 2 · toward"]);
}

#[test]
fn headings_and_dates_follow_the_language_and_are_read_in_any() {
    let cases = [
        (
            "language: german",
            "Sitzung 4",
            ["Chronik", "Sitzung 4 ·", "Tag 3 ·"],
            ["Zusammenfassung", "Zwischenzeit"],
        ),
        ("", "Séance 4", ["Chronique", "Séance 4 ·", "Jour 3 ·"], ["Résumé", "Temps libre"]),
        ("language: russian", "004", ["Хроника", "Сессия 4 ·", "День 3 ·"], ["Итоги", "Между сессиями"]),
        ("", "セッション 4", ["年代記", "セッション 4 ·", "3日目 ·"], ["あらすじ", "ダウンタイム"]),
    ];
    for (settings, name, in_chronicle, in_session) in cases {
        let session = format!("Sessions/{name}.md");
        let table = party(settings, ["Harbour", "Harbour"], &[(&session, "We met Hob.\n")]);
        table.play(&[
            SAVED,
            "end-session --summary 'We won.'",
            "advance-time 2",
            "spend-time-with Hob --pc Ada --activity Fished",
        ]);
        has(&table.read("NPCs/Hob.md"), &in_chronicle);
        has(&table.read(&session), &in_session);
        has(&table.text("recap"), &["We won."]);
        table.play(&["start-session --summary 'Hob is a spy' --secret"]);
        lacks(&table.text("search spy"), &["Hob is"]);

        table.write("palimpsest.md", "---\nlanguage: spanish\n---\n");
        std::fs::remove_file(table.root.join("canon/temporal-index.json")).unwrap();
        table.play(&["update-relationship Hob +1 --toward Bo --reason Kin"]);
        has(&table.read("NPCs/Hob.md"), &["Día 3 ·"]);
        assert_eq!(table.read("NPCs/Hob.md").matches("## ").count(), 1);
        has(&table.text("get-npc-relationships Hob"), &["Saved the mill", "Fished", "Kin"]);
    }
}

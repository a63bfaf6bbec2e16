//! What the narrator's brief and the GM's hold, and what they leave out.

use crate::support::*;

const HERO: (&str, &str) = ("pcs/ada.md", "---\ntype: pc\n---\n# Ada\n");

fn with_sessions(texts: &[&str]) -> Table {
    let table = Table::with(&[HERO]);
    for (index, text) in texts.iter().enumerate() {
        table.write(&format!("sessions/session-{:02}.md", index + 1), text);
    }
    table
}

fn with_backlog() -> Table {
    let table = Table::seagate();
    for number in 1..=60 {
        let priority = if number % 10 == 0 { "urgent" } else { "low" };
        let creditor = if number == 7 { "marlena" } else { "elara" };
        let note = format!(
            "---\ntype: thread\npriority: {priority}\nowed_by: jake\nowed_to: {creditor}\ndue_day: 2\n\
            description: Carry parcel {number} across town.\nif_ignored: Elara mentions parcel {number} at breakfast.\n---\n\
            # Errand no{number}x\n"
        );
        table.write(&format!("canon/threads/errand-{number}.md"), note);
    }
    table
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    has(text, parts);
    assert!(parts.iter().map(|part| text.find(part)).is_sorted(), "{parts:?} in:\n{text}");
}

#[test]
fn looks_and_voice_come_from_properties_sections_and_labels() {
    for note in [
        "---\npronouns: sie/ihr\nvoice: a dry whisper\nappearance: soot to the elbows\n---",
        "## Pronomen\nsie/ihr\n\n## Stimme\na dry whisper\n\n## 👤 Aussehen\n- soot to the elbows",
        "**Pronouns:** sie/ihr\n**Голос:** a dry whisper\nLooks:: soot to the elbows",
        "| | |\n|-|-|\n| Pronouns | sie/ihr |\n| Voice & manner | a dry whisper |\n| 外見 | soot to the elbows |",
    ] {
        let table = Table::with(&[HERO, ("npcs/wren.md", note)]);
        table.play(&["set-scene --enter wren"]);
        has(&table.text("context"), &["(sie/ihr)", "Voice: a dry whisper", "Looks: soot to the elbows"]);
    }
}

#[test]
fn a_neutral_tier_is_shown_only_once_someone_has_set_it() {
    let table = Table::with(&[HERO, ("npcs/wren.md", "Sells eels.")]);
    table.play(&["set-scene --enter wren"]);
    lacks(&table.text("context"), &["neutral (0)"]);
    table.play(&["update-relationship wren 0 --reason 'They haggled'"]);
    has(&table.text("context"), &["Toward Ada: **neutral (0)**"]);
}

#[test]
fn someone_who_returns_is_remembered_with_the_session_and_without_secrets() {
    let table = with_sessions(&[
        "We met [[Wren Tallow]] at the ford, selling eels.",
        "Wren lent us her boat until midwinter.\n\n## Secrets\nWren is a spy for the duke.",
        "We crossed the moor in the rain.",
    ]);
    let brief = table.text("context 'I look for Wren'");
    has(
        &brief,
        &[
            "### Last Time (session 3)\n- Where it stopped: We crossed the moor",
            "First time (session 1): We met Wren Tallow at the ford",
            "Last time (session 2): Wren lent us her boat",
        ],
    );
    lacks(&brief, &["spy"]);
    lacks(&table.text("context 'I ask her for more time'"), &["First time"]);
    has(
        &table.text("context 'I ask her for more time' --earlier 'There is Wren, at last.'"),
        &["selling eels"],
    );
}

#[test]
fn a_backlog_is_summed_up_and_leaves_room_for_the_scene() {
    let table = with_backlog();
    let context = table.vault.context("I ask Marlena about Errand no33x", 2000).unwrap();
    has(&context.text, &["jeweller's glass", "Carry parcel 33 across", "parcel 33 at breakfast"]);
    for number in [7, 10, 20, 30, 33, 40, 50, 60] {
        assert_eq!(context.text.matches(&format!("Errand no{number}x")).count(), 1, "{}", context.text);
    }
    let listed = context.text.matches("**DUE**").count();
    has(&context.text, &[&format!("And {} more overdue threads", 60 - listed)]);
    assert!(context.omitted.len() < 30, "{:?}", context.omitted);
}

#[test]
fn any_budget_with_room_for_the_scene_gives_a_brief_with_no_line_twice() {
    let table = with_backlog();
    for budget in (70..400).step_by(23).chain([1000, 2000, 20_000]) {
        let context = table.vault.context("Marlena, Pip and the token", budget).unwrap();
        assert!(context.tokens <= budget);
        let mut lines: Vec<&str> = context.text.lines().filter(|line| !line.is_empty()).collect();
        lines.sort_unstable();
        assert_eq!(lines.windows(2).find(|pair| pair[0] == pair[1]), None);
        lacks(&context.text, &[" · opened", "[["]);
    }
}

#[test]
fn what_comes_before_the_called_up_does_not_depend_on_the_message() {
    let table = Table::seagate();
    let start = |message: &str| {
        let text = table.vault.context(message, 2000).unwrap().text;
        text.split_once("### Called Up").unwrap().0.to_owned()
    };
    assert_eq!(start("I show the token"), start("I walk to Pier Nine"));
}

#[test]
fn closed_threads_and_lies_that_no_one_believes_are_left_out() {
    let table = Table::seagate();
    table.play(&["resolve-thread reading-lessons --reason 'Pip can spell anchor'"]);
    table.write(
        "canon/facts/sunk.md",
        "---\ntype: fact\ntruth: false\nholders: [{who: jake, stance: disbelieves}]\n---\nThe crates sank in the bay.",
    );
    let brief = table
        .text("context 'Reading lessons, teaching Pip his letters, and the crates that sank' --budget 9000");
    has(&brief, &["Pip can spell anchor"]);
    lacks(&brief, &["start teaching Pip", "crates sank"]);
}

#[test]
fn prep_goes_from_last_time_to_the_clocks() {
    let table = with_sessions(&[
        "We met [[hob]] at the ford.",
        "Rain.",
        "More rain.",
        "We ended on the lighthouse stairs.\n\n## Open questions\n- Who cut the rope?\n\n## GM Notes\nThe keeper is a lookout.",
    ]);
    table.write("npcs/hob.md", "# Hob\n");
    table.write("sessions/session-02-prep.md", "Open with wolves.");
    table.write("sessions/session-05-prep.md", "Open with ghouls.");
    table.play(&["add-thread 'The toll' --description 'Hob waits at the ford.' --involves hob --segments 4"]);
    let prep = table.text("prep --gm");
    assert_in_order(
        &prep,
        &[
            "lighthouse stairs",
            "a lookout",
            "Who cut",
            "ghouls",
            "**Hob**, last in session 1: The toll",
            "0/4",
        ],
    );
    lacks(&prep, &["wolves"]);
}

//! What the state reader records, what it mends without a repair, and how it is scored.

use serde_json::{Value, json};

use crate::endpoint::*;
use crate::support::*;

/// Reads `reply` in Seagate, with these answers to the analysis and the repair. It fails unless every
/// answer is asked for. Returns the table and why each lost change was dropped.
fn read(reply: &str, answers: &[&[Value]]) -> (Table, Vec<String>) {
    let steps = [triage(&["scene"])].into_iter().chain(answers.iter().map(|answer| changes(answer)));
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(steps));
    let output = table.run(&format!("turn --url {} --turn 1 --reply '{reply}' --json", endpoint.url));
    let receipt: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(endpoint.requests().len(), answers.len() + 1, "{}", table.sh("turn show 1"));
    let dropped = receipt["dropped"].as_array().unwrap_or_else(|| panic!("{receipt}"));
    (table, dropped.iter().map(|claim| claim["why"].as_str().unwrap().to_owned()).collect())
}

fn costs(gold: i64, quote: &str) -> Value {
    change("adjust_resource", quote, json!({"who": "Jake", "resource": "gold", "delta": -gold}))
}

#[test]
fn triage_writes_the_line_of_a_quiet_turn_unless_it_is_about_something_else() {
    let line = |event: &str| says(&json!({"event": event, "changed": []}).to_string());
    let steps = [line("Marlena sang about her husband."), line("Dragons burnt Paris.")];
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(steps));
    let turn =
        |id| format!("turn --url {} --turn {id} --reply 'Marlena sings of her husband.'", endpoint.url);
    table.sh(&turn(1));
    assert_eq!((table.sh(&turn(2)), endpoint.requests().len()), ("Nothing changed.\n".to_owned(), 2));
    has(&table.text("context"), &["Marlena sang about her husband"]);
}

#[test]
fn looks_marks_injuries_projects_deadlines_and_ruins_are_recorded() {
    let answer = [
        ("describe", json!({"name": "Marlena", "looks": "", "voice": "A purser’s bark"})),
        ("add_mark", json!({"who": "Jake", "mark": "Salt hand", "kind": null, "effect": "", "lift": false})),
        ("injury", json!({"who": "Marlena", "injury": "broken arm"})),
        ("work_on_project", json!({"project": "decipher-lorcans-daybook", "effort": 0})),
        ("update_thread", json!({"thread": "Reading lessons", "next_step": "", "due_day": "9"})),
        ("place_destroyed", json!({"name": "Customs House"})),
        ("new_pc", json!({"name": "Wren", "description": "A surveyor."})),
        ("named", json!({"who": "Pip", "name": "Pip Farthing"})),
    ]
    .map(|(kind, args)| change(kind, "Much happens", args));
    let (table, dropped) = read("Much happens to Wren and Pip Farthing.", &[&answer]);
    assert!(dropped.is_empty(), "{dropped:?}");
    has(
        &table.text("context"),
        &["purser’s bark", "scar Salt hand", "broken arm", "3/6", "due day 9", "**Wren**"],
    );
    assert_eq!(table.field("customs-house", "status"), "destroyed");
    assert_eq!(table.field("pip-farthing", "role"), "pickpocket");
}

#[test]
fn quotations_survive_markup_ellipses_and_any_script() {
    let reply = "She dies. Gone. “It’s *un*done,” he says, _softly_, “for good… and all.” 彼女は死んだ。 នាងបានស្លាប់ហើយ";
    let quotes = [
        "She dies.",
        "Gone.",
        "\"It's undone,\" he says, softly",
        "It's undone, for good",
        "he says [...] and all",
        "死んだ",
        "ស្លាប់",
    ];
    let hour = |(hours, quote)| change("advance_time", quote, json!({"hours": hours}));
    let good: Vec<Value> = (1..).zip(quotes).map(hour).collect();
    assert!(read(reply, &[&good]).1.is_empty());
    let bad: Vec<Value> = (1..).zip(["softly", "", "she says ... and all", "he dies"]).map(hour).collect();
    assert_eq!(read(reply, &[&bad, &[]]).1.len(), 4);
}

#[test]
fn whatever_is_dropped_may_be_repaired_and_only_what_is_lost_counts() {
    let reply = "The pearl costs five gold. Ida Roe walks in.";
    let ida = |name: &str| change("arrival", "Ida Roe walks in", json!({"name": name}));
    let first = [costs(5, "you pay up"), ida("Lady Ida Roe"), change("sing", "walks in", json!({}))];
    let (table, dropped) = read(reply, &[&first, &[ida("Ida Roe"), costs(5, "costs five gold")]]);
    assert_eq!(dropped, ["there is no such kind of change"]);
    assert_eq!((table.field("jake", "gold"), table.field("ida-roe", "type")), (json!(10), json!("npc")));
}

#[test]
fn slips_with_one_reading_need_no_repair() {
    let answer = [
        ("move_item", json!({"item": "pearl", "from": "a fishwife", "to": "you", "price": 5, "quantity": 0})),
        ("adjust_resource", json!({"who": "Jake", "resource": "coins", "delta": "-5"})),
        ("adjust_resource", json!({"who": "Pip", "resource": "hp", "delta": -2})),
        ("arrival", json!({"name": "Tall stranger", "role": "pilot", "anonymous": true})),
        ("named", json!({"who": "the tall stranger", "name": "Ida Roe"})),
        ("arrival", json!({"name": "Bram"})),
        ("set_scene", json!({"location": "", "enter": "Ida", "leave": ["two dockhands", "Bram"]})),
        ("new_place", json!({"name": "Pier Nine"})),
        ("advance_clock", json!({"thread": "decipher-lorcans-daybook", "segments": 2})),
        ("update_pc", json!({"pc": "Marlena", "add_condition": ["lame"]})),
        ("update_pc", json!({"pc": "Gareth", "remove_condition": ["broken leg"]})),
        ("record_fact", json!({"statement": "The tide is late.", "told_by": "a runner", "told_to": ["me"]})),
    ]
    .map(|(kind, args)| change(kind, "Much happens", args));
    let (table, dropped) = read("Much happens to Ida Roe and Bram, of Pier Nine.", &[&answer]);
    assert!(dropped.is_empty(), "{dropped:?}");
    assert_eq!((table.field("jake", "gold"), table.field("bram", "type")), (json!(10), json!("npc")));
    assert_eq!(table.field("scene", "present"), json!(["[[jake]]", "[[marlena]]", "[[ida-roe]]"]));
    has(&table.text("context"), &["**Ida Roe** (pilot)", "pearl", "4/6", "lame", "The tide is late"]);
    lacks(&table.field("gareth", "conditions").to_string(), &["broken leg"]);
}

#[test]
fn a_name_is_replaced_without_the_gm_only_if_it_stood_for_a_stranger() {
    let named = |who: &str, name: &str| change("named", "Much happens", json!({"who": who, "name": name}));
    let answer = [named("Captain Voss", "Voss"), named("Marlena", "Red Meg"), named("the widow", "Ida Roe")];
    let (table, dropped) = read("Much happens to Voss, Red Meg and Ida Roe.", &[&answer]);
    assert!(dropped.is_empty(), "{dropped:?}");
    has(&table.text("review"), &["Marlena is now Red Meg"]);
    lacks(&table.text("review"), &["is now Voss"]);
    assert_eq!(
        (table.field("captain-voss", "type"), table.field("ida-roe", "type")),
        (json!("npc"), json!("npc"))
    );
}

#[test]
fn the_prompt_has_the_rules_and_the_numbers_and_starts_alike_every_turn() {
    let steps = [triage(&["time"]), changes(&[]), triage(&["scene"]), changes(&[])];
    let (table, endpoint) = (Table::seagate(), Endpoint::reading(steps));
    for reply in ["Rain.", "Hail."] {
        table.sh(&format!("turn --url {} --reply {reply}", endpoint.url));
    }
    let system = |index: usize| endpoint.requests()[index].1["messages"][0].clone();
    assert_eq!((system(0), system(1)), (system(2), system(3)));
    has(
        &endpoint.reader_prompts()[1],
        &[
            "at least 2 words",
            "at most 24 changes",
            "kind?: scar|blessing|curse",
            "Today is day 5",
            "spell_slots.1st 4/4",
            "clock 5 of 8",
            "Reading lessons; no clock; due on day 7",
            "nine-means-the-pier: ",
        ],
    );
}

fn score(turns: Option<&Value>, steps: Vec<Step>, flags: &str) -> Value {
    let (table, endpoint) = (Table::with(&[]), Endpoint::reading(steps));
    let mut line = format!("turn score --url {} --json {flags}", endpoint.url);
    if let Some(turns) = turns {
        table.write("turns.json", turns.to_string());
        line += &format!(" '{}'", table.root.join("turns.json").display());
    }
    serde_json::from_slice(&table.run(&line).stdout).unwrap()
}

#[test]
fn the_labels_score_full_marks_and_silence_scores_none() {
    let set: Value = serde_json::from_slice(&std::fs::read(project("fixtures/turns.json")).unwrap()).unwrap();
    let turns = set["turns"].as_array().unwrap();
    let labels =
        turns.iter().flat_map(|turn| [triage(&["scene"]), changes(turn["changes"].as_array().unwrap())]);
    let full = &score(None, labels.collect(), "");
    let none = &score(None, (0..10).map(|_| triage(&[])).collect(), "--limit 10 --jobs 3 --minutes 60");
    let totals = |card: &Value, keys: [&str; 3]| json!(keys.map(|key| &card["totals"][key]));
    assert_eq!(totals(full, ["exact", "invented", "repaired"]), json!([turns.len(), 0, 0]), "{full:#}");
    assert_eq!(totals(none, ["exact", "found", "missed"]), json!([8, 0, 4]), "{none:#}");
}

#[test]
fn a_score_follows_the_setup_forgives_what_is_optional_and_counts_repairs() {
    let mut tip = costs(1, "and a tip");
    tip["optional"] = true.into();
    let turn =
        json!({"reply": "It costs thirty gold, and a tip.", "changes": [costs(30, "thirty gold"), tip]});
    let setup =
        json!([{"tool": "create_entity", "args": {"type": "pc", "name": "Jake", "set": {"gold": 40}}}]);
    let file = json!({"campaign": "empty", "setup": setup, "turns": [turn, turn, turn]});
    let pays = |gold| changes(&[costs(gold, "thirty gold")]);
    let start = || triage(&["belongings"]);
    let card =
        score(Some(&file), vec![start(), pays(30), start(), pays(99), pays(31), start(), pays(29)], "");
    let totals = ["exact", "repaired", "found", "missed", "invented"].map(|key| &card["totals"][key]);
    assert_eq!(json!(totals), json!([2, 1, 2, 1, 1]), "{card:#}");

    let file = json!({"turns": [{"reply": "Rain.", "changes": []}, turn]});
    let error = &score(Some(&file), Vec::new(), "")["error"]["message"];
    has(error.as_str().unwrap(), &["turn 2: its label `adjust_resource` is refused"]);
}

//! `catch-up` with a model, against a scripted endpoint.

use serde_json::{Value, json};

use crate::chats::{chat, long_chat, new_campaign, said};
use crate::endpoint::*;
use crate::exchange::importing;
use crate::support::*;

fn reads(summary: &str, changes: &[Value]) -> Step {
    Step::Says(json!({"summary": summary, "changes": changes}).to_string())
}

fn catch_up(endpoint: &Endpoint, flags: &str) -> String {
    format!("catch-up --url {} {flags}", endpoint.url)
}

fn json_of(table: &Table, line: &str) -> Value {
    serde_json::from_slice(&table.run(&format!("{line} --json")).stdout).unwrap()
}

/// Seagate with two more sessions, 6 and 7.
fn played(policy: &str) -> Table {
    let table = Table::seagate();
    let settings = table.read("palimpsest.md");
    let settings: String =
        settings.split_inclusive('\n').filter(|line| !line.starts_with("policy:")).collect();
    table.write("palimpsest.md", settings.replacen("---\n", &format!("---\npolicy: {policy}\n"), 1));
    let messages = [
        said("Narrator", "April 1, 2026 8:00pm", "Brannoch Tull hails you from his barge."),
        said("Jake", "April 1, 2026 8:01pm", "I pay him five gold. Two days go by."),
        said("Narrator", "April 8, 2026 8:00pm", "Brannoch warms to you at last."),
        said("Jake", "April 8, 2026 8:01pm", "I owe him a song."),
    ];
    table.play(&[&importing(&table, chat(&messages))]);
    table
}

fn first_session() -> Step {
    reads(
        "Jake hired a barge. #secret",
        &[
            change(
                "adjust_resource",
                "I pay him five gold",
                json!({"who": "Jake", "resource": "gold", "delta": -5}),
            ),
            change(
                "arrival",
                "Brannoch Tull hails you",
                json!({"name": "Brannoch Tull", "role": "barge master"}),
            ),
            change("set_scene", "from his barge", json!({"leave": ["Marlena"]})),
            change("advance_time", "Two days go by", json!({"days": 2})),
            change("death", "Marlena drowns in the bay", json!({"name": "Marlena"})),
        ],
    )
}

fn second_session() -> Step {
    let mut debt = change(
        "add_thread",
        "I owe him a song",
        json!({"name": "A song", "description": "Jake owes a song"}),
    );
    debt["confidence"] = "low".into();
    let regard =
        change("update_relationship", "Brannoch warms to you", json!({"npc": "Brannoch Tull", "delta": 1}));
    reads("Jake won the barge master over.", &[regard, debt])
}

/// An endpoint for every session of [`played`]. Seagate's own come first, and change nothing.
fn endpoint_for(table: &Table, last: impl IntoIterator<Item = Step>) -> Endpoint {
    let earlier = json_of(table, "catch-up --dry-run")["requests"].as_u64().unwrap() - 2;
    Endpoint::reading((0..earlier).map(|_| reads("", &[])).chain(last))
}

fn by_model(table: &Table) -> Vec<Value> {
    let suggestions = table.json("catch-up")["suggestions"].take();
    suggestions.as_array().unwrap().iter().filter(|it| it["by_model"] == true).cloned().collect()
}

#[test]
fn nothing_is_sent_unless_a_flag_asks_for_it_and_the_cost_is_accepted() {
    let (table, endpoint) = (played("automatic"), Endpoint::reading([]));
    let before = table.notes();
    assert!(
        table.command("catch-up").env("PALIMPSEST_URL", &endpoint.url).output().unwrap().status.success()
    );
    let only_yes = table.command("catch-up --yes").env("PALIMPSEST_URL", &endpoint.url).output().unwrap();
    has(&printed(&only_yes), &["--read"]);
    has(
        &table.sh(&catch_up(&endpoint, "--dry-run --session 6")),
        &["1 session takes 1 request", "tokens in"],
    );
    let unasked = table.run(&catch_up(&endpoint, ""));
    assert!(!unasked.status.success());
    has(&printed(&unasked), &["tokens in", "--yes"]);
    for flags in ["--yes --as Jake", "--yes --as-of 6", "--yes --session 99", "--yes --session six"] {
        assert!(!table.run(&catch_up(&endpoint, flags)).status.success(), "{flags}");
    }
    has(&printed(&played("manual").run(&catch_up(&endpoint, "--yes"))), &["the policy is manual"]);
    assert_eq!(endpoint.requests().len(), 0);
    table.assert_notes(&before);
}

#[test]
fn changes_become_suggestions_and_the_summary_reaches_the_brief() {
    let table = played("automatic");
    let endpoint = endpoint_for(&table, [first_session(), second_session()]);
    let reading = json_of(&table, &catch_up(&endpoint, "--yes --gm"))["reading"].take();
    assert_eq!((&reading["changes_found"], &reading["changes_dropped"]), (&json!(4), &json!(1)));
    let prompts = endpoint.reader_prompts();
    has(prompts.last().unwrap(), &["- Brannoch Tull; barge master", "gold 10", "Jake hired a barge"]);
    lacks(&prompts.concat(), &["Tidewife", "Long Walk"]);
    assert_eq!(table.field("jake", "gold"), 15);
    has(&table.text("recap --session 6"), &["A model's summary: Jake hired a barge. #secret"]);
    has(&table.text("context Onward"), &["A model's summary: Jake won the barge master over."]);

    let found = by_model(&table);
    let tools: Vec<&Value> = found.iter().map(|it| &it["tool"]).collect();
    assert_eq!(tools, ["create_entity", "adjust_resource", "update_relationship", "add_thread"]);
    assert_eq!(found[2]["needs"], json!([found[0]["id"]]));
    has(&table.text("catch-up --session 7"), &["Make a note for Brannoch Tull", "(by a model, unsure)"]);

    table.play(&["catch-up --write"]);
    let checklist = table.read("_gm/catch-up/Checklist.md");
    let tick = |line: &str| {
        let is_models = found.iter().any(|it| line.contains(it["id"].as_str().unwrap()));
        if is_models && line.starts_with("- [ ]") { line.replacen("[ ]", "[x]", 1) } else { line.to_owned() }
    };
    table.write("_gm/catch-up/Checklist.md", checklist.split_inclusive('\n').map(tick).collect::<String>());
    table.play(&["review --sync"]);
    assert_eq!((table.field("jake", "gold"), by_model(&table).len()), (json!(10), 0));
    has(&table.sh(&catch_up(&endpoint, "")), &["nothing that a model has not read"]);
    assert_eq!(endpoint.requests().len(), prompts.len());
}

#[test]
fn in_a_solo_game_sure_changes_apply_dated_by_their_session() {
    let table = played("solo");
    let endpoint = endpoint_for(&table, [first_session(), second_session()]);
    let present = |table: &Table| (table.read("canon/scene.md"), table.read("canon/temporal-index.json"));
    let before = present(&table);
    has(&table.sh(&catch_up(&endpoint, "--yes")), &["Request 1 of", "since the policy is solo"]);
    assert_eq!(table.field("jake", "gold"), 10);
    has(&table.text("show 'Brannoch Tull'"), &["Session 7", "Brannoch warms to you"]);
    assert_eq!(present(&table), before);
    assert_eq!(by_model(&table).iter().map(|it| &it["tool"]).collect::<Vec<_>>(), ["add_thread"]);
}

#[test]
fn under_review_the_summary_waits_too() {
    let (table, endpoint) = (played("review"), Endpoint::reading([first_session()]));
    has(&table.sh(&catch_up(&endpoint, "--yes --session 6")), &["Proposed a summary"]);
    lacks(&table.text("recap --session 6"), &["hired a barge"]);
    table.play(&["approve --all"]);
    has(&table.text("recap --session 6"), &["hired a barge"]);
}

#[test]
fn a_run_that_fails_goes_on_where_it_was() {
    let table = played("automatic");
    let failing = endpoint_for(&table, [first_session(), Step::Raw(401, "", "no credit".to_owned())]);
    has(&printed(&table.run(&catch_up(&failing, "--yes"))), &["session 7", "goes on from there"]);
    let endpoint = Endpoint::reading([second_session()]);
    has(&table.sh(&catch_up(&endpoint, "--yes --part-tokens 2000")), &["takes 1 request"]);
    assert_eq!(endpoint.requests().len(), 1);
    has(&endpoint.reader_prompts()[0], &["- Brannoch Tull; barge master", "I owe him a song"]);
    assert_eq!(by_model(&table).len(), 4);
}

#[test]
fn a_gms_prose_is_read_without_its_secrets_and_plans() {
    let note =
        "They met Oswin Tarr. Ada killed Hob.\n\n%% Oswin is a spy %%\n\n## Next session\nAn ambush.\n";
    let table = Table::with(&[
        ("palimpsest.md", "---\nformat: 1\n---\n"),
        ("sessions/Session 1.md", note),
        ("Hob.md", "---\ntype: npc\n---\nA miller."),
        ("Ada.md", "---\ntype: pc\n---\n"),
    ]);
    let changes = [
        change("arrival", "They met Oswin Tarr", json!({"name": "Oswin Tarr"})),
        change("death", "Ada killed Hob", json!({"name": "Hob"})),
    ];
    let endpoint = Endpoint::reading([reads("Hob fell.", &changes), reads("It rained.", &[])]);
    table.sh(&catch_up(&endpoint, "--yes --gm"));
    lacks(&endpoint.reader_prompts()[0], &["a spy", "ambush"]);
    let listed = table.text("catch-up");
    assert_eq!((listed.matches("Make a note for Oswin").count(), listed.matches("status=").count()), (1, 1));

    table.edit(
        "sessions/Session 1.md",
        "They met Oswin Tarr. Ada killed Hob.",
        "%% Ada killed Hob. %%\n\nRain fell.",
    );
    assert_eq!(by_model(&table).len(), 0);
    table.sh(&catch_up(&endpoint, "--yes"));
    has(&endpoint.reader_prompts()[1], &["Rain fell."]);
    lacks(&endpoint.reader_prompts()[1], &["killed", "Hob fell"]);
}

#[test]
fn two_thousand_messages_take_under_150_requests() {
    let table = new_campaign();
    // The longest messages, in sessions that each just overflow a request.
    table.sh(&importing(&table, chat(&long_chat(2000, 20, |_| 300))));
    let endpoint = Endpoint::reading((0..150).map(|_| reads("They sailed.", &[])));
    let output = table.sh(&catch_up(&endpoint, "--yes"));
    let prompts = endpoint.reader_prompts();
    assert!(prompts.len() < 150, "{}", prompts.len());
    has(&output, &[&format!("takes {} requests", prompts.len())]);
    assert_eq!(prompts.concat().matches("This is message ").count(), 2000);
}

#[test]
fn what_a_model_found_is_listed_however_much_the_cues_find_after_it() {
    let table = played("automatic");
    let endpoint = endpoint_for(&table, [first_session(), second_session()]);
    table.sh(&catch_up(&endpoint, "--yes"));
    let names = "Abrin Belko Cazimir Dunstan Evrard Fulke Gisla Hroth Isaude Kester Lubomir Mungo Nestor Odilia Quillon Ragna Sunniva Tancred Ulric Wystan";
    let meetings: String =
        names.split(' ').map(|name| format!("We met [[{name}]], a smith of the town.\n\n")).collect();
    table.write("sessions/session-08.md", format!("# Session 8\n\n{meetings}"));
    has(&table.text("catch-up"), &["more suggestion", "Make a note for Brannoch Tull"]);
}

//! `play`, with its input piped and a scripted endpoint.

use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::json;

use crate::endpoint::*;
use crate::support::*;

pub const SESSION: &str = "sessions/session-05.md";

fn start(table: &Table, endpoint: &Endpoint, flags: &str, typed: &str) -> Child {
    let mut command = table.command(&format!("play --url {} {flags}", endpoint.url));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    child
}

pub fn play(table: &Table, endpoint: &Endpoint, typed: &str) -> String {
    play_with(table, endpoint, "", typed)
}

pub fn play_with(table: &Table, endpoint: &Endpoint, flags: &str, typed: &str) -> String {
    let output = start(table, endpoint, flags, typed).wait_with_output().unwrap();
    assert!(output.status.success(), "{}", printed(&output));
    printed(&output)
}

pub fn costs(gold: i64) -> Step {
    says(&format!("It costs you {gold} gold."))
}

pub fn payment(gold: i64) -> [Step; 2] {
    let args = json!({"who": "Jake", "resource": "gold", "delta": -gold});
    [triage(&["belongings"]), changes(&[change("adjust_resource", &format!("costs you {gold} gold"), args)])]
}

#[test]
fn a_reply_reaches_the_session_note_and_the_state_and_its_plan_reaches_neither() {
    let first = says(
        "<think>Be sly.</think>\nIt costs you 5 gold, and 2 < 3.\n\n<PLAN kind=\"private\">Voss raids at dusk.</plan>",
    );
    let endpoint = Endpoint::reading(payment(5).into_iter().chain([triage(&[])]))
        .narrating([first, says("Rain. <plan>Never closed")]);
    let table = Table::seagate();
    let output = play(&table, &endpoint, "I buy a pearl\nI wait\n/status\n");
    has(&output, &["It costs you 5 gold, and 2 < 3.", "15 → 10", "gold 10"]);
    has(
        &table.read(SESSION),
        &[
            "## Transcript\n> **Jake:** I buy a pearl\n\nIt costs you 5 gold, and 2 < 3.\n\n> **Jake:** I wait\n\nRain.",
        ],
    );
    let everything =
        output + &table.notes().into_values().collect::<String>() + &endpoint.reader_prompts().concat();
    lacks(&everything, &["raids at dusk", "Be sly", "Never closed", "<plan"]);
    has(&endpoint.narrator_prompts()[1], &["Voss raids at dusk.", "I buy a pearl\nIt costs you 5 gold"]);
    has(&table.sh("turn show"), &["SCENE PLAN\n  Never closed", "[narration, system]"]);
}

#[test]
fn the_narrator_gets_more_than_the_pc_knows_marked_as_such_and_no_secret() {
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading([triage(&[]), triage(&[]), triage(&[])]).narrating([
            says("Rain."),
            says("Hail."),
            says("Fog."),
        ]),
    );
    table.write(
        "canon/lore/the-drowned-bell.md",
        "# The Drowned Bell\n\nIt tolls before a wreck.\n\n## Secrets\nSmugglers ring it.\n",
    );
    table.write(
        "canon/threads/rent.md",
        "---\ntype: thread\nname: The Rent\ndue_day: 1\nowed_by: \"[[jake]]\"\nif_ignored: The landlord changes the locks.\n---\n",
    );
    let message = "I ask Marlena about her licence and the Drowned Bell\n";
    play_with(&table, &endpoint, "--gm", message);
    play_with(&table, &endpoint, "--as jake", message);
    table.edit("palimpsest.md", "policy:", "perspective: narrator\npolicy:");
    has(&play(&table, &endpoint, message), &["Hail.", "Fog."]);
    let prompts = endpoint.narrator_prompts();
    has(&prompts[0], &["pawned", "tolls before a wreck", "changes the locks", "Goes very polite"]);
    let unknown = prompts[0].lines().find(|line| line.starts_with("- Unknown to Jake")).unwrap();
    has(unknown, &["pawned"]);
    has(
        prompts[0].lines().find(|line| line.starts_with("- Not in the story")).unwrap(),
        &["The Drowned Bell"],
    );
    lacks(unknown, &["The Rent", "Salty Sigil"]);
    lacks(&prompts[1], &["pawned", "tolls before", "changes the locks"]);
    has(&prompts[2], &["pawned"]);
    lacks(&prompts[2], &["Unknown to Jake"]);
    lacks(&prompts.concat(), &["Tidewife", "Smugglers ring it"]);
}

#[test]
fn a_replaced_reply_is_undone_first_and_the_new_one_is_read_once() {
    let readings = [payment(5), payment(2)].into_iter().flatten().chain([triage(&[])]);
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading(readings).narrating([costs(5), costs(2), costs(3), says("Rain.")]),
    );
    let output = play(
        &table,
        &endpoint,
        "I buy a pearl\n/regenerate\n/regenerate\n/switch 2\n/status\n/update\n/update\nI go on\n",
    );
    has(&output, &["gold 15", "up to date"]);
    lacks(
        &(table.read(SESSION) + &endpoint.narrator_prompts()[1..].concat()),
        &["costs you 5", "costs you 3", "gold 10"],
    );
    assert_eq!((table.field("jake", "gold"), endpoint.reader_prompts().len()), (json!(13), 5));
}

#[test]
fn quitting_reads_the_chosen_reply_and_an_agent_cannot_undo_the_transcript() {
    let readings = [payment(5), payment(2), payment(1)].into_iter().flatten();
    let (table, endpoint) =
        (Table::seagate(), Endpoint::reading(readings).narrating([costs(5), costs(2), costs(1)]));
    play(&table, &endpoint, "I buy a pearl\n/regenerate\n/quit\n");
    assert_eq!(table.field("jake", "gold"), 13);
    table.play(&["undo --agent"]);
    table.refuses("undo --agent", "forbidden");
    play(&table, &endpoint, "I tip her\n/undo\n");
    let id = table.sh("turn activity").split(' ').next().unwrap().to_owned();
    has(&printed(&table.run(&format!("turn retry {id} --url {}", endpoint.url))), &["was taken back"]);
    table.play(&["end-session", "start-session"]);
    has(&play(&table, &endpoint, "/regenerate\n"), &["was played in session 5"]);
    has(&printed(&table.run(&format!("play --as marlena --url {}", endpoint.url))), &["only a PC"]);
}

#[test]
fn undo_takes_back_words_and_state_turn_by_turn() {
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading([payment(5), payment(2)].into_iter().flatten()).narrating([costs(5), costs(2)]),
    );
    let before = table.notes();
    has(
        &play(&table, &endpoint, "One\nTwo\n/undo\n/undo\n/undo\n/switch\n/dance\n"),
        &["no turn has been played", "no such other version", "no command `/dance`"],
    );
    table.assert_notes(&before);
}

#[test]
fn under_review_the_words_are_kept_and_the_changes_wait() {
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading([payment(5), payment(2)].into_iter().flatten()).narrating([costs(5), costs(2)]),
    );
    table.edit("palimpsest.md", "automatic", "review");
    has(
        &play(&table, &endpoint, "I pay\n/review\n/regenerate\n/review\n"),
        &["+gold: 10", "/approve ID", "Nothing is waiting."],
    );
    has(&table.read(SESSION), &["It costs you 2 gold."]);
    assert_eq!(table.field("jake", "gold"), 15);
}

#[test]
fn a_reply_cannot_restructure_or_hide_the_session_note() {
    let reply = "## Secrets\n#secret %% \u{1b}[2J\n\n**GM note:** one\n---\n<!-- two";
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading([triage(&[]), triage(&[])]).narrating([says(reply), says("Rain falls.")]),
    );
    lacks(&play(&table, &endpoint, "#secret\nI wait\n"), &["\u{1b}"]);
    has(&table.text("show session-05"), &["two", "Rain falls."]);
}

#[test]
fn a_broken_stream_keeps_the_message_and_what_came() {
    let refused = Step::Raw(404, "", "no such model".to_owned());
    let (table, endpoint) = (
        Table::seagate(),
        Endpoint::reading([triage(&[])]).narrating([refused, Step::Breaks("The door op")]),
    );
    has(&play(&table, &endpoint, "I knock twice\n"), &["no such model"]);
    has(&table.read(SESSION), &["I knock twice"]);
    has(&play(&table, &endpoint, "/regenerate\n"), &["no reply yet", "The door op", "cut off"]);
    has(&table.read(SESSION), &["I knock twice\n\nThe door op"]);
    assert_eq!(endpoint.narrator_prompts().len(), 2);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_reply_so_far() {
    use std::io::Read;
    let (table, endpoint) =
        (Table::seagate(), Endpoint::reading([triage(&[])]).narrating([Step::Stalls("The door opens on Z")]));
    let mut child = start(&table, &endpoint, "", "I knock\n");
    let mut output = std::io::BufReader::new(child.stdout.as_mut().unwrap()).bytes();
    assert!(output.any(|byte| byte.unwrap() == b'Z'));
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert!(child.wait().unwrap().success());
    has(&table.read(SESSION), &["> **Jake:** I knock\n\nThe door opens on Z"]);
    has(&table.sh("turn activity"), &["done"]);
}

//! Tools take what a narrator naturally says, and hints are worded for their caller.

use palimpsest::{Caller, Vault};
use serde_json::json;

use crate::mcp::Client;
use crate::support::*;

const OAKE: &str = "canon/npcs/oake.md";

fn with_tools(table: &Table, names: &[&str]) -> Vault {
    table.vault.for_agent().for_caller(Caller::Tools(names.iter().map(ToString::to_string).collect()))
}

#[test]
fn fewer_than_one_natural_write_in_twenty_is_refused() {
    let table = Table::with(&[]);
    Vault::init(&table.root).unwrap();
    let mut client = Client::start(&table, "", false);
    let script = std::fs::read_to_string(project("fixtures/narrator-writes.txt")).unwrap();
    let (mut writes, mut refusals, mut surprises) = (0, 0, Vec::new());
    for line in script.lines().filter(|line| !line.starts_with('#')) {
        let (call, expected) = line.split_once(" => ").unwrap();
        let (tool, args) = call.split_once(' ').unwrap();
        let result = client.call(tool, serde_json::from_str(args).unwrap());
        let text = result["content"][0]["text"].as_str().unwrap();
        let is_refused = result["isError"] == true;
        let is_as_expected = is_refused == expected.starts_with('!')
            && text.contains(expected.trim_start_matches('!'))
            && result["structuredContent"]["status"] != "proposed";
        if !is_as_expected || text.replace("-->", "").contains("--") || text.contains("palimpsest ") {
            surprises.push(format!("{line}\n{text}"));
        }
        writes += 1;
        refusals += usize::from(is_refused);
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n\n"));
    assert!(writes >= 80 && refusals * 20 < writes, "{refusals} of {writes}");
    assert!(!table.try_do("check").unwrap().failed);
}

#[test]
fn a_name_that_may_be_anothers_is_never_added_or_guessed() {
    let table = Table::seagate();
    table.play(&["create-entity npc 'Mara Voss'"]);
    for flags in [
        "--enter Marlene",
        "--enter 'Lady Voss'",
        "--enter 'Pip Underhill'",
        "--enter nobody",
        "--location 'Salty Sigel'",
        "--location 'Salty Sigil Cellar'",
        "--location pier-ten",
        "--location Unknown",
        "--location Marlena",
    ] {
        table.refuses(&format!("set-scene {flags} --agent"), "unknown-name");
    }
    table.refuses("set-scene --location 'Gull Rock'", "unknown-name");
    table.refuses("create-entity npc Pip --body Another --agent", "name-taken");
}

#[test]
fn what_is_assumed_for_a_model_holds_when_a_person_approves() {
    let table = Table::seagate();
    let before = table.notes();
    let receipt = table.json("set-scene --location 'Gull Rock' --enter Wenna --unsure --agent");
    table.refuses("show Wenna", "unknown-name");
    table.play(&[&format!("approve {}", receipt["proposals"][0].as_str().unwrap())]);
    has(&table.text("status"), &["Gull Rock", "Wenna"]);
    table.play(&["undo", "undo"]);
    table.assert_notes(&before);
}

#[test]
fn a_short_name_for_a_thing_must_fit_just_one() {
    let kit = "---\ntype: pc\ninventory: [wool coat, iron key, tower key, key to the crypt]\n---\n";
    let table = Table::with(&[("kit.md", kit), (OAKE, "---\ntype: npc\ninventory: [tin whistle]\n---\n")]);
    let tie = table.refuses("move-item key --from kit", "ambiguous-name");
    assert_eq!(tie.candidates(), ["iron key", "tower key", "key to the crypt"]);
    for item in ["tower", "crypt", "fur coat"] {
        table.refuses(&format!("move-item '{item}' --from kit --agent"), "not-held");
    }
    table.refuses("move-item 'tin whistel' --from oake --to kit", "not-held");
    has(&table.text("move-item \"Kit's coat\" --from kit --to oake"), &["wool coat"]);
    has(&table.text("move-item lamp --from oake --to kit"), &["lamp was never listed"]);
    has(&table.text("adjust-resource oake gold -3 --reason Rent"), &["not tracked"]);
    assert!(table.field("oake", "gold").is_null());
}

#[test]
fn a_statement_names_a_fact_that_the_caller_can_see() {
    let table = Table::seagate();
    let hidden = "learn pip 'keeps a second ledger'";
    let unknown = table.refuses(hidden, "unknown-name");
    table.play(&[
        "record-fact 'The harbour master keeps a second ledger in his boot' --name Zq --secret --gm",
        "record-fact 'Someone filed the lip of the bell with a guild rasp' --name Filing",
        "record-fact 'Gulls nest in the lip of the bell' --name Gulls",
    ]);
    assert_eq!(table.refuses(hidden, "unknown-name"), unknown);
    has(&table.text("who-knows 'keeps a second ledger' --gm"), &["boot"]);
    assert_eq!(table.refuses("learn pip 'lip of the bell'", "ambiguous-name").candidates().len(), 2);
    table.refuses("learn pip rasp", "unknown-name");
    table.refuses("show 'guild rasp'", "unknown-name");
    table.refuses("who-knows 'guild rasp' --as pip", "unknown-name");
    table.play(&["learn pip 'a guild rasp'"]);
    has(&table.text("who-knows 'guild rasp'"), &["Pip"]);
    assert_eq!(table.json("show 'gulls nest in the lip of the bell.'")["name"], "Gulls");
}

#[test]
fn a_lorebook_entry_becomes_what_it_is_used_as() {
    let table = Table::seagate();
    let entry = |name: &str, key: &str| json!({"comment": name, "key": [key], "content": "Old lore."});
    let entries = json!({"0": entry("Ysolde", "mapmaker"), "1": entry("Slack Ferry", "ferry"), "2": entry("Bram", "smith")});
    table.vault.call("import", json!({"data": {"entries": entries}})).unwrap();
    let before = table.notes();
    let receipt = table.text("set-scene --location 'Slack Ferry' --enter mapmaker --agent");
    has(
        &receipt,
        &["Scene at Slack Ferry", "Ysolde gets the type npc", "Slack Ferry gets the type location"],
    );
    table.play(&["update-relationship Bram 1 --reason Kindness"]);
    assert_eq!(table.field("Bram", "type"), "npc");
    table.play(&["undo", "undo"]);
    table.assert_notes(&before);
}

#[test]
fn a_correction_changes_only_its_bytes_and_can_be_undone() {
    let text = "\u{feff}---\r\ntype: npc\r\n---\r\n# Oake\r\n\r\n## Looks\r\nOake has a hook for a left hand.\r\nShe limps.\r\n\r\n## Habits\r\nShe hums.";
    let table = Table::with(&[(OAKE, text)]);
    for (flags, old, new) in [
        ("--replace 'left ' --with 'right '", "left ", "right "),
        ("--replace ' for a left hand' --with ''", " for a left hand", ""),
        ("--replace 'hand.\nShe' --with 'hand,\nand'", "hand.\r\nShe", "hand,\r\nand"),
        ("--replace She --with He --section Habits", "She hums", "He hums"),
        ("--replace Oake --with She", "Oake has", "She has"),
    ] {
        table.play(&[&format!("update-entity oake {flags}")]);
        assert_eq!(table.read(OAKE), text.replace(old, new));
        table.play(&["undo"]);
        assert_eq!(table.read(OAKE), text);
    }
    has(table.refuses("update-entity oake --replace She --with He", "invalid-value").message(), &["2 times"]);
    table.refuses("update-entity oake --replace peg --with leg", "not-held");
    table.refuses("update-entity oake --replace hook", "usage");
    table.refuses("update-entity oake --replace '' --with x", "invalid-value");
    table.refuses("update-entity oake --replace limps. --with 'limps.\n## More'", "ruled-out");
    table.refuses("update-entity oake --replace Looks --with 'GM Notes'", "ruled-out");
}

#[test]
fn a_correction_cannot_reach_or_probe_a_secret() {
    let text = "---\ntype: npc\ngm_plan: sink the ferry\n---\nShe hums to [[zorn|a friend]]. %% She hums a spell. %%\n\n## GM Notes\nA spy.\n";
    let table = Table::with(&[(OAKE, text), ("_gm/zorn.md", "---\ntype: npc\n---\n")]);
    let plain = Table::with(&[(OAKE, "---\ntype: npc\n---\nShe hums to a friend.\n")]);
    for words in ["spy", "spell", "zorn", "%%", "GM Notes", "ferry", "[["] {
        let line = format!("update-entity oake --replace '{words}' --with x");
        assert_eq!(table.refuses(&line, "not-held"), plain.refuses(&line, "not-held"));
    }
    table.play(&[
        "update-entity oake --replace hums --with sings",
        "update-entity oake --replace spy --with thief --gm",
    ]);
    assert_eq!(table.read(OAKE), text.replacen("hums", "sings", 1).replace("spy", "thief"));
    lacks(&table.json("log").to_string(), &["spy", "thief", "spell"]);
    table.refuses("update-entity oake --replace 'GM Notes' --with Notes --gm", "ruled-out");
}

#[test]
fn a_models_correction_of_a_persons_prose_waits() {
    let table = Table::with(&[(OAKE, "---\ntype: npc\n---\nShe is loyal to the guild.\n")]);
    let status = |flags: &str| table.json(&format!("update-entity oake {flags} --agent"))["status"].clone();
    assert_eq!(status("--replace loyal --with disloyal"), "proposed");
    assert_eq!(status("--append 'She keeps a grey cat upstairs.'"), "applied");
    assert_eq!(status("--replace grey --with black"), "applied");
    assert_eq!(status("--replace cat --with dog"), "applied");
    has(&table.read(OAKE), &["is loyal", "black dog"]);
}

#[test]
fn a_narrator_is_told_that_its_secret_cannot_be_read_back() {
    let table = Table::seagate();
    for (line, is_told) in [
        ("update-entity pip --section 'GM Notes' --append 'He lies.' --agent", true),
        ("update-entity pip --append '%% He steals. %%' --agent", true),
        ("create-entity npc Wenna --body 'A cook.\n\n## Secrets\nA spy.' --agent", true),
        ("update-entity pip --append 'He whistles.' --agent", false),
        ("update-entity pip --section 'GM Notes' --append 'He hides.' --gm", false),
    ] {
        assert_eq!(table.json(line)["warnings"].to_string().contains("confidential fact"), is_told, "{line}");
    }
}

#[test]
fn a_hint_names_only_the_callers_tools_in_its_syntax() {
    let table = Table::seagate();
    let hint = |vault: &Vault| {
        let args = json!({"who": "jake", "resource": "gold", "delta": -99, "reason": "A boat"});
        vault.call("adjust_resource", args).unwrap_err().hint().unwrap().to_owned()
    };
    assert_eq!(hint(&table.vault), "spend less, or record the debt with `add-thread --owed-by`");
    let with_threads = with_tools(&table, &["adjust_resource", "add_thread"]);
    assert_eq!(hint(&with_threads), "spend less, or record the debt with `add_thread` with `owed_by`");
    assert_eq!(hint(&with_tools(&table, &["adjust_resource"])), "spend less");
    assert_eq!(hint(&table.vault.for_caller(Caller::Reader)), "spend less");
    assert_eq!(table.refuses("move-item rope", "usage").hint(), Some("pass `--from`, `--to` or both"));

    let tick = json!({"thread": "missing-shipment", "segments": 8, "reason": "Night"});
    let receipt =
        with_tools(&table, &["advance_clock", "resolve_thread"]).call("advance_clock", tick).unwrap();
    has(&receipt.text, &["resolve_thread {"]);
    lacks(&receipt.text, &["--", "advance_front"]);

    let empty = Table::with(&[("palimpsest.md", "---\nformat: 1\n---\n")]);
    let brief = |flags: &str| {
        Client::start(&empty, flags, false).call("context", json!({"message": "Hi"})).to_string()
    };
    has(&brief(""), &["`create_entity` with", "`set_scene` with"]);
    lacks(&brief("--tools context"), &["create", "set_scene", "set-scene"]);
}

//! Imports, exports and dashboards.

use std::collections::BTreeSet;
use std::fs;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::support::*;

pub fn lorebook() -> Value {
    json!({"entries": {
        "0": {"uid": 0, "key": ["moonglade", "the glade"], "keysecondary": ["night"], "comment": "The Moonglade", "content": "{{user}} sleeps well here.", "order": 100, "depth": 9, "x_colour": {"hex": "#fff"}},
        "1": {"uid": 1, "key": [], "comment": "", "content": "@@depth 2\nMagic has a price.", "constant": true},
        "2": {"uid": 2, "key": ["/dra(ke|gon)/i", "wyrm"], "comment": "../Wyrm", "content": "%% Open.\n---\nIt wakes."},
        "3": {"uid": 3, "key": ["zqx"], "comment": "Cut", "content": "zqx", "disable": true},
        "4": {"uid": 4, "key": ["Marlena"], "comment": "Marlena", "content": "Another Marlena."},
    }})
}

pub fn card() -> Value {
    let entry = json!({"keys": ["cutter"], "content": "<BOT> sails the Gannet.", "enabled": true, "insertion_order": 7, "name": "The Gannet", "extensions": {}});
    json!({"spec": "chara_card_v3", "spec_version": "3.0", "data": {
        "name": "Séra", "nickname": "the pilot", "description": "{{Char}} knows every shoal.", "personality": "Dry.", "scenario": "",
        "first_mes": "Ahoy, zqx.", "tags": ["secret"], "assets": [{"uri": "x".repeat(40_000)}], "character_book": {"entries": [entry], "scan_depth": 3},
    }})
}

/// Returns a PNG that has only a text chunk for each keyword and card.
pub fn png(chunks: &[(&str, &Value)]) -> Vec<u8> {
    let chunk =
        |(keyword, card): &(&str, &Value)| format!("tEXt{keyword}\0{}", STANDARD.encode(card.to_string()));
    png_of_chunks(&chunks.iter().map(chunk).map(String::into_bytes).collect::<Vec<_>>())
}

/// Each chunk is its kind and then its contents.
pub fn png_of_chunks(chunks: &[Vec<u8>]) -> Vec<u8> {
    let mut bytes = b"\x89PNG\r\n\x1a\n".to_vec();
    for chunk in chunks {
        bytes.extend((chunk.len() as u32 - 4).to_be_bytes());
        bytes.extend(chunk);
        bytes.extend(crc32fast::hash(chunk).to_be_bytes());
    }
    bytes
}

/// Saves the bytes in a file, and returns the command line that imports it.
pub fn importing(table: &Table, bytes: impl AsRef<[u8]>) -> String {
    let file = table.home.path().join("incoming");
    fs::write(&file, bytes).unwrap();
    format!("import '{}'", file.display())
}

#[test]
fn a_lorebook_becomes_notes_once() {
    let table = Table::seagate();
    let (before, line) = (table.notes(), importing(&table, lorebook().to_string()));
    let receipt = table.json(&line).to_string();
    has(
        &receipt,
        &[
            "Imported 5 notes",
            "was escaped in: ../Wyrm",
            "decorators (1), depth (1), x_colour (1)",
            "`Marlena (2)`",
        ],
    );
    let brief = table.text("context 'I go to the glade at night, and ask about the wyrm and zqx'");
    has(&brief, &["Magic has a price.", "Jake sleeps well here.", "It wakes."]);
    lacks(&brief, &["zqx", "@@"]);
    assert_eq!(table.field("moonglade", "sillytavern"), json!({"depth": 9, "x_colour": {"hex": "#fff"}}));
    assert!(before.iter().all(|(path, text)| table.read(path) == *text));
    table.play(&["rename-entity moonglade Dell"]);
    assert_eq!(table.json(&line)["status"], "unchanged");
    table.play(&["undo", "undo"]);
    table.assert_notes(&before);
}

#[test]
fn a_card_is_the_same_from_json_and_from_png() {
    let old = json!({"spec": "chara_card_v2", "data": {"name": "Backfilled", "description": "No."}});
    let v2 = json!({"spec": "chara_card_v2", "spec_version": "2.0", "data": card()["data"]});
    let files = [
        card().to_string().into_bytes(),
        png(&[("chara", &old), ("ccv3", &card())]),
        png(&[("Chara", &v2)]),
        card()["data"].to_string().into_bytes(),
    ];
    let results = files.map(|bytes| {
        let table = Table::with(&[]);
        table.play(&[&importing(&table, bytes)]);
        has(
            &table.text("context 'the pilot and her cutter'"),
            &["the pilot knows every shoal.", "the pilot sails the Gannet."],
        );
        has(&table.read("canon/npcs/sera.md"), &["Ahoy, zqx.", "scan_depth", "## Personality\nDry."]);
        table.notes()
    });
    assert!(results.iter().all(|notes| *notes == results[0]));
}

#[test]
fn what_cannot_be_imported_is_refused_with_the_cause() {
    let table = Table::seagate();
    let truncated = png(&[("chara", &card())])[..200].to_vec();
    for (bytes, cause) in [
        (&b"{\"entries\": {\n,"[..], "not JSON"),
        (b"{\"a\": 1}", "neither"),
        (b"{\"entries\": [{}, 4]}", "entry 2"),
        (b"{\"entries\": 4}", "not a list"),
        (b"PK\x03\x04", "CHARX"),
        (&png(&[]), "no character card"),
        (&truncated, "no character card"),
    ] {
        has(table.refuses(&importing(&table, bytes), "invalid-value").message(), &[cause]);
    }
}

#[test]
fn an_exported_lorebook_has_no_secret_and_keeps_the_fields_that_were_imported() {
    let table = Table::seagate();
    table.play(&[&importing(&table, lorebook().to_string())]);
    let mut command = table.command("export lorebook ../book.json");
    assert!(command.env("PALIMPSEST_GM", "1").output().unwrap().status.success());
    let text = table.read("../book.json");
    lacks(&text, &["Tidewife", "zqx", "[[", "\\n# "]);
    let book: Value = serde_json::from_str(&text).unwrap();
    let entry = |name: &str| {
        book["entries"].as_object().unwrap().values().find(|entry| entry["comment"] == name).unwrap().clone()
    };
    let glade = entry("The Moonglade");
    assert!(
        ["key", "keysecondary", "depth", "x_colour", "order"]
            .iter()
            .all(|key| glade[key] == lorebook()["entries"]["0"][key]),
        "{glade}"
    );
    assert_eq!(
        (&entry("The Seagate Campaign")["constant"], &entry("../Wyrm")["key"]),
        (&json!(true), &json!(["/dra(ke|gon)/i", "wyrm"]))
    );
    assert_eq!(table.json(&importing(&table, &text))["status"], "unchanged");
    has(&printed(&table.run("export lorebook ../book.json")), &["error[path-taken]"]);
    for file in ["canon/new.md", "canon/temporal-index.json", ".gitattributes"] {
        has(&printed(&table.run(&format!("export lorebook {file} --force"))), &["error[path-taken]"]);
    }
    table.play(&["record-fact 'The tide is late' --name 'The zqx lie' --known-by jake"]);
    table.sh("export lorebook ../book.json --force --as jake");
    lacks(&table.read("../book.json"), &["zqx"]);
}

#[test]
fn a_players_vault_holds_what_they_know_and_no_link_tells_more() {
    let table = Table::seagate();
    table.edit("canon/pcs/jake.md", "player: Sam", "player: Sam\nwatched_by: \"[[scarlet-syndicate]]\"");
    table.edit("sessions/session-05.md", "Jake goes", "[[captain-voss|A hooded man]], [[Unwritten]], ![[map.png]], [x](pip.md#Role) and [[the-tidewife|a shape]]. Jake goes");
    table.play(&[
        "record-fact 'The tide is late' --name 'Pips zqx lie' --truth false --told-by pip --told-to jake",
    ]);
    table.write("canon/npcs/orsolo.md", "A spy.");
    table.edit(
        "canon/npcs/marlena.md",
        "- She was",
        "- She fears [[orsolo|a stranger]] and [[captain-voss|a masked captain]]\n- She was",
    );
    has(&table.sh("export player ../sam --as jake --dry-run"), &["would change"]);
    assert!(!table.home.path().join("sam").exists());
    table.sh("export player ../sam --as jake");
    let files = files_in(&table.home.path().join("sam"));
    let exported: String =
        files.iter().map(|(path, bytes)| format!("{path}\n{}", String::from_utf8_lossy(bytes))).collect();
    has(
        &exported,
        &[
            "A hooded man, Unwritten, , x and a shape.",
            "Knowledge/The tide is late.md",
            "location: \"[[The Salty Sigil]]\"",
        ],
    );
    lacks(
        &exported,
        &[
            "Tidewife",
            "pawned",
            "scarlet-syndicate",
            "zqx",
            "truth",
            "if_ignored",
            "disbelieves",
            "canon/",
            "map.png",
            "orsolo",
            "|a masked",
        ],
    );
    for target in exported.split("[[").skip(1).map(|rest| rest.split([']', '|']).next().unwrap()) {
        assert!(files.keys().any(|path| path.ends_with(&format!("/{target}.md"))), "{target}");
    }

    table.edit("../sam/People/Pip.md", "# Pip", "# Pip\nI do not trust him.");
    table.play(&["learn jake 'Pips zqx lie' --forget"]);
    has(&table.sh("export player ../sam --as jake"), &["file-kept"]);
    has(&table.read("../sam/People/Pip.md"), &["I do not trust him."]);
    assert!(!table.home.path().join("sam/Knowledge/The tide is late.md").exists());
    for (line, code) in [
        ("player ../new", "usage"),
        ("player handout --as jake", "unsafe-path"),
        ("player .. --as jake", "path-taken"),
    ] {
        has(&printed(&table.run(&format!("export {line}"))), &[code]);
    }
}

#[test]
fn a_dashboard_is_never_canon_and_never_replaces_a_persons_file() {
    let table = Table::seagate();
    let reads =
        || ["list", "search relationships", "context 'the map'", "check --gm"].map(|line| table.text(line));
    let before = reads();
    table.write("dashboard/Facts.base", "mine");
    has(&(table.sh("dashboard") + &table.sh("dashboard --gm")), &["file-kept"]);
    assert_eq!(reads(), before);
    has(&table.read("_gm/dashboard/Map.md"), &["The long walk", "secretly member"]);
    table.edit("dashboard/Map.canvas", "\"x\": ", "\"x\":  ");
    table.write("dashboard/Map.md", table.read("dashboard/Map.md").replace('\n', "\r\n"));
    table.play(&["advance-clock missing-shipment --reason Night"]);
    assert_eq!(
        table.vault.dashboard(&Default::default()).unwrap().json["kept"],
        json!(["Facts.base", "Map.canvas"])
    );
    has(&table.read("dashboard/Map.md"), &["6/8", "p0(\"<b>Jake</b>\")", "trusted (+2)"]);
    assert_eq!(table.read("dashboard/Facts.base"), "mine");
}

#[test]
fn a_base_leaves_out_secret_notes_and_columns() {
    let table = Table::seagate();
    let base = |name: &str| {
        table.vault.dashboard(&Default::default()).unwrap();
        serde_yaml::from_str::<Value>(&table.read(&format!("dashboard/{name}.base"))).unwrap()
    };
    let cast = base("Cast");
    assert_eq!(
        (cast.as_object().unwrap().keys().collect::<Vec<_>>().len(), &cast["views"][0]["type"]),
        (2, &json!("table"))
    );
    has(
        &cast["filters"]["and"][2]["not"].to_string(),
        &[r#"file.inFolder(\"_gm\")"#, "note.secret == true", "hasTag"],
    );
    lacks(&cast.to_string(), &["file.path =="]);
    // Obsidian's filters know nothing of this spelling, and would show the comment.
    table.write("canon/npcs/zqx.md", "---\ntype: npc\nSECRET: yes\n---\n");
    table.edit("canon/npcs/pip.md", "role: pickpocket", "role: pickpocket %% zqx %%");
    fs::create_dir(table.home.path().join(".obsidian")).unwrap();
    has(&base("Cast").to_string(), &[r#"file.path == \"campaign/canon/npcs/pip.md\""#, "temperament"]);
    lacks(&base("Cast").to_string(), &["zqx", "role"]);
}

#[test]
fn a_canvas_keeps_to_its_format_and_no_cards_overlap() {
    for (campaign, extras) in [("seagate", 0), ("ironvale", 0), ("ironvale", 50)] {
        let table = Table::copy_of(&project(&format!("campaigns/{campaign}")));
        for index in 0..extras {
            table.write(
                &format!("npcs/n{index}.md"),
                format!("---\nlinks: [{{to: n{}, kind: kin}}]\n---\n", index / 2),
            );
        }
        table.vault.dashboard(&Default::default()).unwrap();
        let canvas: Value = serde_json::from_str(&table.read("dashboard/Map.canvas")).unwrap();
        let [nodes, edges] = ["nodes", "edges"].map(|key| canvas[key].as_array().unwrap());
        let ids: BTreeSet<&str> =
            nodes.iter().chain(edges).map(|item| item["id"].as_str().unwrap()).collect();
        assert!(ids.len() == nodes.len() + edges.len() && !edges.is_empty());
        assert!(
            edges.iter().all(|edge| ["fromNode", "toNode"]
                .iter()
                .all(|end| ids.contains(edge[end].as_str().unwrap())))
        );
        let cards = nodes
            .iter()
            .filter(|node| node["type"] != "group")
            .inspect(|node| assert!(node["text"].is_string()));
        let boxes: Vec<[i64; 4]> =
            cards.map(|node| ["x", "y", "width", "height"].map(|key| node[key].as_i64().unwrap())).collect();
        for (index, [x, y, width, height]) in boxes.iter().enumerate() {
            assert!(
                boxes[..index]
                    .iter()
                    .all(|[a, b, w, h]| x + width <= *a || a + w <= *x || y + height <= *b || b + h <= *y)
            );
        }
    }
}

#[test]
fn a_cards_secret_stays_hidden_and_a_card_with_a_taken_name_is_still_imported() {
    let table = Table::seagate();
    let card = json!({"name": "Sera", "description": "A pilot.\n## Secrets\nzqx", "personality": "Dry."});
    has(&table.json(&importing(&table, card.to_string())).to_string(), &["partly-secret"]);
    has(&table.text("show sera"), &["Dry."]);
    lacks(&table.text("show sera"), &["zqx"]);
    assert_eq!(
        table.json(&importing(&table, r#"{"name": "Marlena", "first_mes": "Hi"}"#))["created"],
        json!(["marlena-2"])
    );
}

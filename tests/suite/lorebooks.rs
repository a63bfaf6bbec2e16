//! Each kind of lorebook and card: what an import makes of it, and what an export gives back.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use miniz_oxide::deflate::{compress_to_vec, compress_to_vec_zlib};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use serde_json::{Value, json};

use crate::exchange::{card, importing, png_of_chunks};
use crate::support::*;

fn import(table: &Table, file: &Value) -> String {
    table.json(&importing(table, file.to_string())).to_string()
}

fn export(table: &Table) -> Value {
    table.sh("export lorebook ../book.json --force");
    serde_json::from_str(&table.read("../book.json")).unwrap()
}

/// The file's one entry must come back with the `expected` fields, and again after a second trip.
#[track_caller]
fn check_round_trip(file: Value, expected: Value) {
    let mut book = file;
    for _ in 0..2 {
        let table = Table::with(&[]);
        import(&table, &book);
        book = export(&table);
        let mut entries = book["entries"].as_object().unwrap().values();
        let entry =
            entries.find(|entry| entry["comment"] == expected["comment"]).unwrap_or_else(|| panic!("{book}"));
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(entry[key], *value, "{key} in {entry}");
        }
    }
}

fn card_with(entries: Value) -> Value {
    let data = json!({"name": "Harbour v2", "nickname": "Y. Solde", "description": "Maps.", "character_book": {"entries": entries}});
    json!({"spec": "chara_card_v3", "data": data})
}

fn zip(name: &str, method: CompressionMethod, contents: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    let (mut file, config) = archive.new_file(name).compression_method(method).start().unwrap();
    let mut checksum = config.wrap(std::io::sink());
    checksum.write_all(contents).unwrap();
    let stored =
        if method == CompressionMethod::STORE { contents.to_vec() } else { compress_to_vec(contents, 1) };
    file.write_all(&stored).unwrap();
    file.finish(checksum.finish().unwrap().1).unwrap();
    archive.finish().unwrap();
    bytes
}

#[test]
fn a_sillytavern_entry_comes_back_as_it_was() {
    let entry = json!({
        "key": ["Rose", "ROSE", "/a{1,2}[[b]]/i"], "keysecondary": ["night", "/moons?/"], "selective": true, "selectiveLogic": 3,
        "comment": "*Rose* <of> #Sharon", "caseSensitive": true, "matchWholeWords": false, "constant": false,
        "content": "@@depth 2\n@@exclude_keys tame\n[[Rose: red]] 50%% sure\n---\n```\n#1 rule\n\n## Thorns",
        "order": 7, "position": 4, "depth": 0, "probability": 30, "useProbability": false, "scanDepth": 0, "triggers": ["swipe"],
    });
    check_round_trip(json!({"entries": {"0": entry}}), entry);
    for entry in [
        json!({"key": ["ebb"], "keysecondary": ["night"], "selective": false, "comment": "Ebb", "content": "Low."}),
        json!({"key": [], "comment": "Never", "content": "No key calls it.", "caseSensitive": null}),
    ] {
        check_round_trip(json!({"entries": [entry]}), entry);
    }
}

#[test]
fn other_books_come_back_as_sillytavern_reads_them() {
    let ferry = |more: Value| {
        let mut entry =
            json!({"key": ["ferry", "/boats?/"], "comment": "Ferry", "content": "Slack tide.", "order": 7});
        entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        entry
    };
    let keys = json!(["ferry", "/boats?/"]);
    let novelai = json!({"text": "Slack tide.", "displayName": "Ferry", "keys": keys, "enabled": true, "forceActivation": true, "contextConfig": {"budgetPriority": 7}});
    check_round_trip(json!({"lorebookVersion": 5, "entries": [novelai]}), ferry(json!({"constant": true})));
    let agnai = json!({"entry": "Slack tide.", "name": "Ferry", "keywords": keys, "weight": 7, "priority": 1, "enabled": true});
    check_round_trip(
        json!({"kind": "memory", "name": "Harbour", "entries": [agnai]}),
        ferry(json!({"position": 0})),
    );
    let risu = json!({"content": "Slack tide.", "comment": "Ferry", "key": "ferry, /boats?/", "secondkey": "dawn, dusk", "selective": true, "insertorder": 7, "alwaysActive": false, "activationPercent": 40});
    let expected =
        json!({"keysecondary": ["dawn", "dusk"], "selective": true, "selectiveLogic": 0, "probability": 40});
    check_round_trip(json!({"type": "risu", "ver": 1, "data": [risu]}), ferry(expected));

    let mut of_a_card = json!({"content": "Slack tide.", "comment": "Ferry", "keys": keys, "secondary_keys": ["dawn"], "insertion_order": 7, "enabled": true});
    let expected = json!({"selective": false, "keysecondary": ["dawn"], "position": 1});
    check_round_trip(json!({"spec": "lorebook_v3", "data": {"entries": [of_a_card]}}), ferry(expected));
    of_a_card["selective"] = true.into();
    of_a_card["extensions"] = json!({"position": 4, "depth": 1, "selectiveLogic": 2, "case_sensitive": true, "match_whole_words": false, "scan_depth": 9, "prevent_recursion": true, "x": 1});
    let expected = json!({"position": 4, "depth": 1, "selectiveLogic": 2, "caseSensitive": true, "matchWholeWords": false, "scanDepth": 9, "preventRecursion": true, "extensions": {"x": 1}});
    check_round_trip(card_with(json!([of_a_card])), ferry(expected));
}

#[test]
fn an_export_follows_keys_that_were_edited_by_hand() {
    let stored =
        "sillytavern: {regex_keys: [/a/], secondary_keys: [old], extensions: {selectiveLogic: 3, depth: 1}}";
    let table =
        Table::with(&[("lore/ebb.md", &format!("---\nimported: st1\n{stored}\n---\n# Ebb\n\nLow.\n"))]);
    table.write("palimpsest.md", "---\nformat: 1\n---\n");
    let keys = || {
        let book = export(&table);
        let ebb =
            book["entries"].as_object().unwrap().values().find(|entry| entry["comment"] == "Ebb").unwrap();
        json!([ebb["key"], ebb["keysecondary"], ebb["selectiveLogic"], ebb["depth"]])
    };
    assert_eq!(keys(), json!([["/a/"], ["old"], 3, 1]));
    table.edit("lore/ebb.md", "imported:", "secondary_triggers: [new]\nsecondary_logic: not-any\nimported:");
    assert_eq!(keys(), json!([["/a/"], ["new"], 2, 1]));
}

#[test]
fn a_card_is_the_same_in_every_wrapping() {
    let text = card().to_string();
    let base64 = STANDARD.encode(&text).into_bytes();
    let packed = compress_to_vec_zlib(&base64, 1);
    let old = [&b"tEXtchara\0"[..], STANDARD.encode(r#"{"name": "Old", "description": "No."}"#).as_bytes()]
        .concat();
    let charx = zip("card.json", CompressionMethod::DEFLATE, text.as_bytes());
    let files = [
        text.clone().into_bytes(),
        png_of_chunks(&[old, [&b"zTXtccv3\0\0"[..], &packed].concat()]),
        png_of_chunks(&[[&b"iTXtchara\0\0\0en\0\0"[..], &base64].concat()]),
        png_of_chunks(&[[&b"iTXtchara\0\x01\0\0\0"[..], &packed].concat()]),
        zip("card.json", CompressionMethod::STORE, text.as_bytes()),
        [&b"\xff\xd8\xff a picture"[..], &charx].concat(),
        charx,
    ];
    let results = files.map(|bytes| {
        let table = Table::with(&[]);
        table.play(&[&importing(&table, bytes)]);
        table.notes()
    });
    assert!(results.iter().all(|notes| *notes == results[0]));
}

#[test]
fn what_is_not_understood_or_unpacks_too_far_is_refused() {
    let table = Table::with(&[]);
    for (bytes, cause) in [
        (br#"[{"keys": "ferry", "value": "Slack tide."}]"#.to_vec(), "no entry has any text"),
        (br#"{"entries": []}"#.to_vec(), "no entries"),
        (br#"{"name": "Blank", "description": ""}"#.to_vec(), "no description"),
        (br#"{"name": "A", "description": "B", "character_book": 4}"#.to_vec(), "not a lorebook"),
        (zip("notes.txt", CompressionMethod::STORE, b"x"), "no card.json"),
        (zip("card.json", CompressionMethod::LZMA, b"x"), "unusual compression"),
        (png_of_chunks(&[b"zTXtchara\0\0nonsense".to_vec()]), "damaged"),
        (b"\xff\xd8\xff a picture".to_vec(), "no character card"),
    ] {
        has(table.refuses(&importing(&table, bytes), "invalid-value").message(), &[cause]);
    }
    let vast = vec![0; 33 << 20];
    let chunk = [&b"zTXtchara\0\0"[..], &compress_to_vec_zlib(&vast, 1)].concat();
    for bytes in [png_of_chunks(&[chunk]), zip("card.json", CompressionMethod::DEFLATE, &vast)] {
        has(table.refuses(&importing(&table, bytes), "too-large").message(), &["32 MiB"]);
    }
    let book =
        json!({"entries": [{"comment": "Divider"}, {"key": ["/a(?=b)/"], "content": "{{random:a,b}}"}]});
    has(
        &import(&table, &book),
        &["Imported 1 note", "left out: Divider", "`/a(?=b)/` in Entry 2", "{{random}}"],
    );
}

#[test]
fn a_comment_macro_is_kept_from_the_narrator_and_for_the_gm() {
    let table = Table::with(&[]);
    let description =
        "A {{// zqx1 {{char}} 9%% }} b `{{Comment: zqx2}}` c{{hidden_key:zqx3}}\n{{//}}zqx4\n\nzqx5{{///}}d";
    import(
        &table,
        &json!({"name": "Sera", "description": description, "alternate_greetings": ["Hi{{// zqx6}}"]}),
    );
    let seen = table.text("show sera") + &export(&table).to_string();
    has(&seen, &["A b "]);
    lacks(&seen, &["zqx"]);
    has(&table.text("show sera --gm"), &["zqx1", "zqx2", "zqx3", "zqx4", "zqx5", "zqx6"]);
}

#[test]
fn decorators_and_use_regex_decide_what_is_called_up() {
    let table = Table::with(&[]);
    let entries = json!([
        {"keys": ["k1"], "content": "@@x_other\n@@@activate\nzqa"},
        {"keys": ["wolf"], "content": "@@dont_activate\n@@@activate\nzqb"},
        {"keys": ["wolf"], "name": "C", "content": "@@additional_keys night,moon\n@@exclude_keys tame\nzqc"},
        {"keys": ["wol(f|ves)"], "name": "D", "use_regex": true, "content": "zqd"},
        {"keys": ["wolves?"], "name": "E", "use_regex": true, "extensions": {"display_index": 0}, "content": "zqe"},
    ]);
    import(&table, &card_with(entries));
    let brief = table.text("context 'a wolf under the moon'");
    has(&brief, &["zqa", "zqc", "zqd"]);
    lacks(&brief, &["zqb", "@@"]);
    lacks(&(table.text("context 'a tame wolf under the moon'") + &table.text("context wolf")), &["zqc"]);
    assert_eq!(table.field("E", "triggers"), json!(["wolves?"]));
}

#[test]
fn the_character_is_filled_in_whichever_of_book_and_card_comes_first() {
    let entry = json!({"key": ["{{char}}'s book", "/<BOT>'s maps?/"], "keysecondary": ["{{Char}}"], "comment": "Atlas of {{char}}", "content": "{{char}} bound it."});
    let (book, card) = (json!({"entries": [entry]}), card_with(json!([])));
    for files in [[&book, &card], [&card, &book]] {
        let table = Table::with(&[]);
        import(&table, files[0]);
        let before = table.notes();
        import(&table, files[1]);
        let atlas = "Atlas of Y. Solde";
        assert_eq!(table.field(atlas, "triggers"), json!(["Y. Solde's book", r"/Y\. Solde's maps?/"]));
        has(&table.text("context \"I read Y. Solde's map\""), &[atlas, "Y. Solde bound it."]);
        lacks(&table.notes().into_values().collect::<String>(), &["{{", "<BOT>"]);
        has(&import(&table, &book), &["unchanged"]);
        table.play(&["undo"]);
        table.assert_notes(&before);
    }
}

#[test]
fn among_several_cards_only_its_own_claims_an_entry() {
    let table = Table::with(&[]);
    let card = |name: &str| json!({"name": name, "description": "Someone."});
    let entry = json!({"keys": ["atlas"], "content": "{{char}} bound it."});
    import(&table, &card("Ada"));
    import(&table, &card("Bo"));
    has(&import(&table, &json!({"entries": [entry]})), &["no-character"]);
    import(&table, &card("Cy"));
    has(&table.text("show atlas"), &["{{char}} bound it."]);
    has(&import(&table, &card_with(json!([entry]))), &["in 1 earlier note"]);
    has(&table.text("show atlas"), &["Y. Solde bound it."]);
}

#[test]
fn a_secret_cards_name_reaches_no_public_note() {
    let table = Table::with(&[]);
    let book = |key: &str| json!({"entries": [{"key": [key], "content": "{{char}} bound it."}]});
    import(&table, &book("atlas"));
    table.play(&[&(importing(&table, card_with(json!([])).to_string()) + " --secret")]);
    import(&table, &book("chart"));
    lacks(&export(&table).to_string(), &["Solde"]);
}

#[test]
fn a_card_too_large_for_a_property_still_gives_a_later_book_its_nickname() {
    let table = Table::with(&[]);
    import(&table, &card());
    import(&table, &json!({"entries": [{"key": ["atlas"], "content": "Ask {{char}}."}]}));
    has(&table.text("show atlas"), &["Ask the pilot."]);
}

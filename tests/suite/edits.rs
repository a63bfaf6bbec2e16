//! A write changes only the bytes that it means to, and text stays text.

use std::fs;
use std::ops::Range;

use palimpsest::Audience;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const ANA: &str = "canon/npcs/ana.md";

#[test]
fn awkward_notes_are_patched_exactly_or_refused() {
    let cases: Value = serde_json::from_slice(&fs::read(project("fixtures/awkward.json")).unwrap()).unwrap();
    for case in cases["cases"].as_array().unwrap() {
        let note = case["note"].as_str().unwrap();
        let table = Table::with(&[(ANA, note)]);
        let line = shlex::try_join(case["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()))
            .unwrap();
        match case["expect"].as_str() {
            Some(expected) => {
                table.play(&[&line]);
                assert_eq!(table.read(ANA), expected, "{}", case["name"]);
                table.play(&["undo"]);
                assert_eq!(table.read(ANA), note, "undoing {}", case["name"]);
            }
            None => assert!(table.refuses(&line, "broken-note").line().is_some(), "{}", case["name"]),
        }
    }
}

/// Asserts that `update-entity` with these flags turns the frontmatter `before` into `after`, and undoes it.
#[track_caller]
fn check(before: &str, flags: &str, after: &str) {
    let note = format!("---\n{before}---\nText");
    let table = Table::with(&[(ANA, &note)]);
    table.play(&[&format!("update-entity ana {flags}")]);
    assert_eq!(table.read(ANA), format!("---\n{after}---\nText"));
    table.play(&["undo"]);
    assert_eq!(table.read(ANA), note);
}

#[test]
fn an_edit_keeps_its_authors_style_and_comments() {
    check("role: 'cook'\n", "--set \"role=it's\"", "role: 'it''s'\n");
    check("role: \"cook\"\n", "--set role=smith", "role: \"smith\"\n");
    check("role: # old\n  cook\n", "--set role=smith", "role: # old\n  smith\n");
    check("role: |\n  cook\n\nage: 3\n", "--set role=smith", "role: smith\n\nage: 3\n");
    check("role: cook # since spring\nage: 3\n", "--unset role", "# since spring\nage: 3\n");
    check("tags: [\n  a, # first\n  b\n]\n", "--add tags=c", "tags: [\n  a, # first\n  b,\n  c\n]\n");
    check("tags: [a, b, c]\n", "--remove tags=b", "tags: [a, c]\n");
    check("tags:\n  - a # mine\n", "--remove tags=a", "tags: []\n  # mine\n");
    check("tags: dock\n", "--add tags=rich", "tags: [dock, rich]\n");
    check("kin:\n  - [[Bo]]\n", "--add kin=[[Cy]]", "kin:\n  - [[Bo]]\n  - \"[[Cy]]\"\n");
    check("kin: [[Bo]], [[Cy]] # cousins\n", "--set kin=none", "kin: none # cousins\n");
    check(
        "pets:\n  - name: Rex\n    age: 2\n",
        "--add 'pets={name: Tib, age: 1}'",
        "pets:\n  - name: Rex\n    age: 2\n  - name: Tib\n    age: 1\n",
    );
    check("size:\n    tall: 2\n", "--set size.wide=1", "size:\n    tall: 2\n    wide: 1\n");
    check(
        "",
        "--set a=yes --set b=0123 --set c=14:30 --set 'd=x: y' --set e=1.5",
        "a: \"yes\"\nb: \"0123\"\nc: \"14:30\"\nd: \"x: y\"\ne: 1.5\n",
    );
}

#[test]
fn what_cannot_be_patched_is_refused_with_its_cause() {
    for (note, cause) in [
        ("---\nrole: &r cook\nwas: *r\n---\n", "role"),
        ("---\nrole: a\nRole: b\n---\n", "twice"),
        ("---\nrole: \"a\" b\n---\n", "cannot be read"),
    ] {
        has(
            Table::with(&[(ANA, note)])
                .refuses("update-entity ana --set role=smith", "broken-note")
                .message(),
            &[cause],
        );
    }
    let table = Table::with(&[]);
    table.write(
        ANA,
        [0xff, 0xfe]
            .into_iter()
            .chain("---\nrole: cook\n---\n".encode_utf16().flat_map(u16::to_le_bytes))
            .collect::<Vec<u8>>(),
    );
    assert_eq!(table.field("ana", "role"), "cook");
    has(table.refuses("update-entity ana --set role=smith", "broken-note").message(), &["UTF-16"]);
}

#[test]
fn one_bad_note_is_a_warning() {
    let table = Table::seagate();
    let bomb: String =
        (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    table.write("canon/npcs/bomb.md", format!("---\nrole: sapper\na0: &a0 x\n{bomb}---\n"));
    table.write("canon/npcs/deep.md", format!("---\na: {}\n---\n", "[".repeat(50_000)));
    table.write("canon/npcs/vast.md", "x".repeat(17 << 20));
    let reply = table.try_do("context").unwrap();
    has(&reply.text, &["Marlena"]);
    assert_eq!(
        reply.warnings.iter().map(|warning| &warning.path[11..]).collect::<Vec<_>>(),
        ["bomb.md", "deep.md", "vast.md"]
    );
    assert_eq!(table.field("bomb", "role"), "sapper");
}

#[test]
fn a_reason_cannot_restructure_a_note_or_reach_the_terminal() {
    let table = Table::seagate();
    let headings = |text: String| {
        text.lines().filter(|line| line.starts_with('#')).map(str::to_owned).collect::<Vec<_>>()
    };
    let before = headings(table.text("context"));
    for reason in [
        "one\n## Secrets\ntwo",
        "open %% comment",
        "a <!-- b",
        "x\n---\ny: z",
        "```",
        "\u{1b}[31mred\u{9b}",
        "**Secret:** no",
    ] {
        table
            .vault
            .call("update_relationship", json!({"npc": "marlena", "delta": 0, "reason": reason}))
            .unwrap();
        table
            .vault
            .call("update_entity", json!({"name": "marlena", "section": "Personality", "append": reason}))
            .unwrap();
    }
    table.play(&["update-relationship marlena 0 --reason 'Still in sight'"]);
    has(&table.text("show marlena"), &["Still in sight", "two", "comment", "ship's purser"]);
    lacks(&table.text("show marlena"), &["cistern"]);
    assert_eq!(headings(table.text("context")), before);
    table.edit("canon/npcs/marlena.md", "Fifty", "\u{1b}]0;title\u{7}Fifty");
    assert!(!table.sh("show marlena").contains(['\u{1b}', '\u{7}']));
}

#[test]
fn any_name_gets_a_safe_file() {
    let table = Table::with(&[]);
    for (name, id) in [
        ("../x", "x"),
        ("CON", "con-note"),
        ("🐟🐟", "note"),
        ("Zoë O'Neil", "zoe-oneil"),
        ("Index", "index-note"),
        ("安娜", "安娜"),
    ] {
        assert_eq!(
            table.vault.call("create_entity", json!({"type": "npc", "name": name})).unwrap().json["created"],
            json!([id])
        );
        assert_eq!(table.vault.get_entity(name).unwrap().name, name);
    }
}

/// A property in one of the ways that people write it; `K` stands for its key.
const STYLES: [&str; 16] = [
    "K: plain\n",
    "K:   'single'  # why\n",
    "K: \"dou\\\"ble\"\n",
    "K:\n",
    "K: 12\n",
    "K: [a, 'b c']\n",
    "K: []  # none\n",
    "K:\n  - a\n  - b # bee\n",
    "K: # list\n- a\n- b\n",
    "K: {x: 1, y: two}\n",
    "K:\n  x: 1\n  y: {z: 2}\n",
    "K: |\n  line\n  ---\n  more\n",
    "K: [[Mill]]\n",
    "K: {{date}}\n",
    "K: -\n",
    "K: [\n  a,\n  b,\n]\n",
];
/// What can stand between two properties.
const GAPS: [&str; 3] = ["", "\n", "# a remark\n"];

fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        any::<i32>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        "[a-z :#,'\"\\[\\]{}*&!|>%@`\n\t\\\\é安🐟-]{1,12}".prop_map(Value::from),
        proptest::sample::select(&["a", "b", "null", "~", "no", "1e3", "[[Bo]]", "---"][..])
            .prop_map(Value::from),
    ];
    scalar.prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            proptest::collection::vec(inner.clone(), 2..4).prop_map(Value::from),
            proptest::collection::btree_map("[xyz]", inner, 1..3).prop_map(|map| json!(map)),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_edit_changes_only_its_own_bytes_and_undo_restores_them(
        entries in proptest::collection::vec((0..STYLES.len(), 0..GAPS.len()), 1..5),
        target in 0..5_usize,
        (operation, value) in (0..4, value()),
        (crlf, bom, ending) in (any::<bool>(), any::<bool>(), proptest::sample::select(&["", "\n", "\nText", "\n# Ana\n\nText\n"][..])),
    ) {
        let with_line_ends = |text: &str| if crlf { text.replace('\n', "\r\n") } else { text.to_owned() };
        let property = |index: usize| match entries.get(index) {
            Some((style, _)) => with_line_ends(&STYLES[*style].replace('K', &format!("k{index}"))),
            None => String::new(),
        };
        let gap = |index: usize| entries.get(index).map_or(String::new(), |(_, gap)| with_line_ends(GAPS[*gap]));
        let properties = |range: Range<usize>| range.map(|index| gap(index) + &property(index)).collect::<String>();
        // A target past the last property is a new one.
        let target = target.min(entries.len());
        let head = format!("{}{}{}{}", if bom { "\u{feff}" } else { "" }, with_line_ends("---\n"), properties(0..target), gap(target));
        let tail = properties(target + 1..entries.len()) + &with_line_ends(&format!("---{ending}"));
        let old_text = property(target);
        let note = format!("{head}{old_text}{tail}");
        let (table, key) = (Table::with(&[(ANA, &note)]), format!("k{target}"));
        let args = match operation {
            0 => json!({"name": "ana", "set": {&key: value}}),
            1 => json!({"name": "ana", "unset": [&key]}),
            2 => json!({"name": "ana", "add": {&key: value}}),
            _ => json!({"name": "ana", "remove": {&key: "a"}}),
        };
        match table.vault.with_audience(Audience::Gm).call("update_entity", args) {
            Ok(reply) => {
                let edited = table.read(ANA);
                prop_assert!(edited.starts_with(&head) && edited.ends_with(&tail), "{note:?} became {edited:?}");
                prop_assert!(!crlf || !edited.replace("\r\n", "").contains('\n'));
                prop_assert!(["# why", "# none", "# bee", "# list"].iter().all(|comment| !old_text.contains(comment) || edited.contains(comment)), "{edited:?}");
                if operation == 0 && reply.json["status"] == "applied" {
                    prop_assert_eq!(table.field("ana", &key), value);
                }
                if reply.json["status"] == "applied" {
                    table.play(&["undo --gm"]);
                }
            }
            Err(error) => prop_assert!(operation >= 2 && error.code().as_str() != "broken-note", "{note:?}: {error}"),
        }
        prop_assert_eq!(table.read(ANA), note);
    }
}

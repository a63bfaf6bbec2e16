//! Patterns, secondary keys and the options for matching, as a person writes them in a note.

use crate::support::*;

fn with_lore(properties: &str) -> Table {
    Table::with(&[("lore/entry.md", &format!("---\n{properties}\n---\n# Entry 7\n\nThe zqx of the wolf.\n"))])
}

#[track_caller]
fn check(properties: &str, calling: &[&str], not_calling: &[&str]) {
    let table = with_lore(properties);
    let is_called = |message: &str| table.text(&format!("context '{message}'")).contains("zqx");
    for message in calling {
        assert!(is_called(message), "{properties}\nshould be called up by: {message}");
    }
    for message in not_calling {
        assert!(!is_called(message), "{properties}\nshould not be called up by: {message}");
    }
}

#[test]
fn a_pattern_matches_what_it_does_in_javascript() {
    for (pattern, matching, other) in [
        ("/dra(ke|gon)s?/i", "Two DRAGONS", "dra ke gon"),
        ("/Drake/", "a Drake", "a drake"),
        ("/(?:^|[^а-яё])Борис(?:а|у)?/i", "к борису", "Неборис"),
        ("/σοφός/i", "ΣΟΦΌΣ", "σοφία"),
        (r"/\bash\b/", "яash", "washed"),
        (r"/^\w+$/", "abc", "абв"),
        (r"/\d{3,4}/", "room 101", "room 10"),
        (r"/a{b}[[&&][\w-.]/", "a{b}&-", "ab&-"),
        (r"/and\/or \<x\a/", "and/or <xa", "and or"),
        (r"/\uD83D\uDC09|\u00e9/", "a 🐉", "an e"),
        (r"/\p{Lu}{3}/u", "an ÖLM", "an Ölm"),
        ("/x[^]y/", "x\ny", "xy"),
        ("/x.y/s", "x\ny", "xy"),
        ("/^run/m", "I\nrun", "I run"),
        ("/run/y", "run off", "I run"),
        ("/(moon)?rise|dawn/", "sunrise", "moon"),
        ("/(a+)+b/", "aab", &"a".repeat(200)),
    ] {
        check(&format!("triggers: ['{pattern}']"), &[matching], &[other]);
    }
    check("triggers: tide, /o{2,3}h/, ebb", &["ooh", "the ebb"], &["oh"]);
}

#[test]
fn secondary_triggers_follow_each_kind_of_logic() {
    let [neither, one, both] = ["a wolf", "a wolf at Night", "a wolf at night, under two moons"];
    let lore = |logic: &str| format!("triggers: [wolf]\nsecondary_triggers: [night, /moons?/]\n{logic}");
    check(&lore(""), &[one, both], &[neither, "a wolf, nightly", "night"]);
    check(&lore("secondary_logic: AND ALL"), &[both], &[neither, one]);
    check(&lore("secondary_logic: not-any"), &[neither], &[one, both]);
    check(&lore("secondary_logic: not_all"), &[neither, one], &[both]);
    check("triggers: [/howl/]\nsecondary_triggers: night", &["howling by night"], &["howling"]);
}

#[test]
fn a_secondary_trigger_may_be_in_the_next_message() {
    let table = with_lore("triggers: [howl]\nsecondary_triggers: [night]");
    has(&table.text("context 'I howl' --earlier 'Night falls.'"), &["zqx"]);
    lacks(
        &table.text("context 'I howl' --earlier 'I sleep.' --earlier 'Night falls.' --earlier 'I wake.'"),
        &["zqx"],
    );
}

#[test]
fn letter_case_and_parts_of_words_are_options() {
    check("triggers: [Rose]\ncase_sensitive: true", &["I ask Rose."], &["the sun rose", "Rosemary"]);
    check("triggers: [drag]\nwhole_words: false", &["Snapdragons", "DRAG"], &["a dry rag"]);
    check("triggers: [Drag]\nwhole_words: no\ncase_sensitive: yes", &["Dragons"], &["dragons", "drag"]);
}

#[test]
fn keys_under_sillytavern_are_acted_on_until_the_note_has_its_own() {
    let stored = "sillytavern: {regex_keys: [/howl/], keysecondary: [tame], selectiveLogic: 2}";
    check(stored, &["howling"], &["tame howling"]);
    check(&format!("{stored}\nsecondary_triggers: []"), &["tame howling"], &[]);
    let of_a_card =
        "triggers: [howl]\nsillytavern: {secondary_keys: [a, b], extensions: {selectiveLogic: 3}}";
    check(of_a_card, &["howl a b"], &["howl b"]);
}

#[test]
fn a_pattern_that_cannot_be_run_is_reported_and_keeps_nothing_away() {
    for (pattern, cause) in [
        ("/(?<!x)y/", "lookbehind"),
        (r"/(a)\1/", "backreference"),
        (r"/\x01Kit:/", "who is speaking"),
        ("/(a/", "malformed"),
        ("/((a{99}){99}){99}/", "too large"),
    ] {
        let table = with_lore(&format!("triggers: [howl]\nsecondary_triggers: ['{pattern}']"));
        has(&table.text("check"), &["bad-trigger", cause]);
        has(&table.text("context howl"), &["zqx"]);
    }
    has(&with_lore("secondary_logic: maybe").text("check"), &["bad-trigger", "and-any"]);
}

#[test]
fn a_secret_pattern_calls_nothing_up_for_the_narrator() {
    check("triggers: [bay, '%% /howl/ %%']", &["bay"], &["howling"]);
    let table = with_lore("triggers: [/howl/]\nsecret: true");
    lacks(&table.text("context howling"), &["zqx"]);
}

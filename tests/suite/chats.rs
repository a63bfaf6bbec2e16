//! Importing chats and transcripts as session notes.

use serde_json::{Value, json};

use crate::exchange::importing;
use crate::support::*;

const FIRST: &str = "sessions/session-01.md";

pub fn new_campaign() -> Table {
    Table::with(&[("palimpsest.md", "---\nformat: 1\n---\n")])
}

pub fn said(name: &str, sent: impl Into<Value>, text: &str) -> Value {
    json!({"name": name, "is_user": name == "Kit", "is_system": false, "send_date": sent.into(), "mes": text})
}

pub fn chat(messages: &[Value]) -> String {
    let header = json!({"user_name": "unused", "character_name": "unused", "chat_metadata": {}});
    [&[header], messages].concat().iter().map(|line| format!("{line}\n")).collect()
}

fn with(mut message: Value, more: Value) -> Value {
    message.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    message
}

/// Kit and Ysolde in turn, with a day's pause after every `per_day` messages.
pub fn long_chat(count: usize, per_day: usize, words: impl Fn(usize) -> usize) -> Vec<Value> {
    let sentence = "The tide turns under the old pier, and gulls follow the boats home.";
    let message = |index: usize| {
        let sent = 1_767_225_600_000 + (index / per_day) * 86_400_000 + (index % per_day) * 1000;
        let text = format!("This is message {index}. {}", vec![sentence; words(index) / 13].join(" "));
        said(["Ysolde", "Kit"][index % 2], sent, &text)
    };
    (0..count).map(message).collect()
}

fn transcript_of(file: impl AsRef<[u8]>) -> String {
    let table = new_campaign();
    table.play(&[&importing(&table, file)]);
    table.read(FIRST).split_once("## Transcript\n").unwrap().1.trim().replace('\u{2060}', "")
}

#[test]
fn only_what_the_chat_shows_as_story_is_kept() {
    let swipes = json!({"swipes": ["Go away.", "The reef moved."], "swipe_id": 1});
    let messages = [
        with(said("Ysolde", "", "The reef moved last winter."), swipes.clone()),
        with(said("Ysolde", "", ""), swipes),
        with(said("Kit", "", "I pay her."), json!({"is_system": true})),
        with(said("Note", "", "Try another model"), json!({"is_system": true, "extra": {"type": "comment"}})),
        with(said("SillyTavern System", "", "Welcome"), json!({"is_system": true})),
        with(said("System", "", "Night falls."), json!({"extra": {"type": "narrator"}})),
        with(said("Brann", "", "<Think>Be rude.</Think>\nOut!"), json!({"extra": {"reasoning": "Plot."}})),
        said("Brann", "", "He should relent.</think>Stay, then."),
        said("Brann", "", "<think>Cut off in the middle of"),
    ];
    let expected = "**Ysolde:** The reef moved last winter.\n\n**Ysolde:** The reef moved.\n\n**Kit:** I pay her.\n\n\
        **Narrator:** Night falls.\n\n**Brann:** Out!\n\n**Brann:** Stay, then.";
    let file = chat(&messages);
    assert_eq!(transcript_of(&file), expected);
    assert_eq!(transcript_of(format!("\u{feff}{}", file.replace('\n', "\r\n\r\n"))), expected);
    assert_eq!(transcript_of(file.split_once('\n').unwrap().1), expected);
}

#[test]
fn transcripts_are_read_as_their_programs_save_them() {
    let banner = "=".repeat(62);
    let files = [
        "GM: The gate opens.\nKit: I go in.\n",
        "GM:\u{a0}The gate opens.\nKit\u{202f}:\u{a0}I go in.\n",
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v\u{a0}GM>The gate opens.\n\n00:03.000 --> 00:04.000\nKit:\u{a0}I go in.\n",
        "**GM:** The gate opens.\r\n\r\n**Kit**: I go in.",
        "[8:15 PM]GM: The gate opens.\n[2026-01-04 20:16] Kit: I go in.",
        "GM (00:01): The gate opens.\nKit [00:05]: I go in.",
        "20:15:01 <GM> The gate opens.\n20:15:09 <Kit> I go in.",
        "GM — 04/01/2026 20:15\nThe gate opens.\nKit — Today at 8:16 PM\nI go in.",
        "GM  0:01\nThe gate opens.\n\nKit  0:05\nI go in.",
        &format!(
            "{banner}\nGuild: Us\nChannel: play\n{banner}\n\n[1/4/2026 8:15 PM] GM\nThe gate opens.\n\n\
            [1/4/2026 8:16 PM] Kit\nI go in.\n\n{banner}\nExported 2 message(s)\n{banner}\n"
        ),
        "WEBVTT\n\nNOTE made by hand\n\na1/7-0\n00:00:01.000 --> 00:00:02.000\n<v GM>The <i>gate</i>\nopens.</v>\n\n\
        00:03.000 --> 00:04.000 align:start\n<v.loud Kit>I go</v>\n\n00:04.000 --> 00:05.000\n<v Kit>in.</v>\n",
        "WEBVTT\r\n\r\n1\r\n00:00:01.000 --> 00:00:02.000\r\nGM: The gate opens.\r\n\r\n\
        2\r\n00:00:03.000 --> 00:00:04.000\r\nKit: I go in.\r\n",
        "1\n00:00:01,000 --> 00:00:02,000\nGM: The gate\n\n2\n00:00:02,000 --> 00:00:03,000\nopens.\n\n\
        3\n00:00:03,000 --> 00:00:04,000\n[Kit]: I go in.\n",
    ];
    for file in files {
        assert_eq!(transcript_of(file), "**GM:** The gate opens.\n\n**Kit:** I go in.", "{file}");
    }
    let text = "The Ford\n\nKit: At 10:30 we go.\nShe turns to him and says: no.\n\nLater.\nKit: Fine.";
    assert_eq!(transcript_of(text), text.replace("\nKit: F", "\n\nKit: F").replace("Kit:", "**Kit:**"));
}

#[test]
fn a_pause_starts_a_session_however_the_date_is_spelt() {
    let spellings = [
        json!("January 5, 2026 8:15pm"),
        json!("2026-1-5 @20h 15m 02s 682ms"),
        json!("2026-01-05@20h15m02s"),
        json!("2026-01-05T20:15:02.000Z"),
        json!(1_767_644_102_000_i64),
        json!("1767644102000"),
    ];
    for sent in spellings {
        let (table, morning) = (new_campaign(), "January 5, 2026 9:00am");
        let messages = [
            said("Ysolde", "December 1, 2025 1:00pm", "Welcome."),
            said("Kit", morning, "Good morning."),
            said("Ysolde", sent.clone(), "The reef has moved."),
            said("Kit", "January 5, 2026 11:50pm", "Then we sail."),
            said("Ysolde", "January 6, 2026 12:10am", "At dawn."),
        ];
        has(&table.text(&importing(&table, chat(&messages))), &["5 messages as sessions 1 to 2"]);
        has(&table.read(FIRST), &["2026-01-05", "Good morning"]);
        has(&table.text("recap"), &["Session 2 (2026-01-05)", "The reef has moved", "At dawn"]);
    }
}

#[test]
fn sessions_follow_the_vaults_own_and_are_one_change() {
    let table = Table::with(&[
        ("Journal/Session 6 - 2025-12-20.md", "We met Ysolde."),
        ("Journal/Session 7 - 2025-12-27.md", "We left port."),
        ("Ysolde.md", "---\ntype: npc\n---\nA chart maker."),
    ]);
    let (before, line) = (table.notes(), importing(&table, chat(&long_chat(6, 3, |_| 13))));
    has(&table.text(&format!("{line} --dry-run")), &["Session 8 - 2026-01-01", "Session 9 - 2026-01-02"]);
    table.assert_notes(&before);
    table.play(&[&line]);
    assert!(before.iter().all(|(path, text)| table.read(path) == *text));
    has(&table.text("search 'message 4'"), &["This is message 4"]);
    has(&table.text("context 'We sail'"), &["session 9", "This is message 5"]);
    has(&table.text("dossier Ysolde"), &["This is message"]);
    table.play(&["undo"]);
    table.assert_notes(&before);
}

#[test]
fn a_second_import_adds_only_what_is_new() {
    let (table, mut messages) = (new_campaign(), long_chat(12, 100, |_| 50));
    let import = |messages: &[Value]| table.json(&importing(&table, chat(messages)));
    import(&messages[..6]);
    assert_eq!(import(&messages[..6])["status"], "unchanged");
    assert_eq!(import(&messages[..4])["status"], "unchanged");

    table.edit(FIRST, "This is message 1.", "My own words.");
    let first = table.read(FIRST);
    let receipt = import(&messages[..9]);
    assert_eq!(receipt["summary"], "Imported 3 messages as session 2; 6 there already");
    has(&receipt["warnings"].to_string(), &["chat-differs", "This is message 1."]);

    messages[8]["mes"] = "Another swipe.".into();
    assert_eq!(import(&messages)["summary"], "Imported 4 messages as session 3; 8 there already");
    assert_eq!(import(&messages)["status"], "unchanged");
    assert_eq!(table.read(FIRST), first);

    let same_greeting = [messages[0].clone(), said("Kit", "", "Another story.")];
    assert_eq!(import(&same_greeting)["summary"], "Imported 2 messages as session 4");
}

#[test]
fn messages_stay_text() {
    let texts = [
        "---\ntype: npc\n---\n# Alder\n## GM Notes\nBirch",
        "Cedar #secret",
        "%% Damson",
        "Elder %% <!-- Fir",
        "```\nGorse",
        "Secret: Hazel\n\n> [!secret]\n> Ivy",
        "[gm] Juniper",
        "Larch [/gm]\n===\n- [ ] Maple",
    ];
    let mut messages: Vec<Value> = texts.iter().map(|text| said("Ysolde", "", text)).collect();
    messages.extend([said("Secret", "", "Nettle"), said("GM note", "", "Oak"), said("# A\n%%", "", "Pine")]);
    let table = new_campaign();
    table.play(&[&importing(&table, chat(&messages))]);
    let trees = "Alder Birch Cedar Damson Elder Fir Gorse Hazel Ivy Juniper Larch Maple Nettle Oak Pine";
    has(&table.text("show session-01"), &trees.split(' ').collect::<Vec<_>>());
    let is_heading = |line: &&str| line.starts_with("# ") || line.starts_with("## ");
    assert_eq!(table.read(FIRST).lines().filter(is_heading).count(), 2);
    assert_eq!(table.field("session-01", "type"), "session");
}

#[test]
fn a_chat_that_cannot_be_read_is_refused_with_the_cause() {
    let (table, good) = (new_campaign(), chat(&[said("Kit", "", "Hello")]));
    let cases = [
        (format!("{good}{{\"name\": \"Kit\", \"mes\": \"cut o"), "invalid-value", "line 3 of the chat"),
        (format!("{good}{{\"role\": \"user\"}}"), "invalid-value", "no `mes`"),
        (chat(&[]), "invalid-value", "no messages"),
        ("WEBVTT\n".to_owned(), "invalid-value", "no messages"),
        ("A: b\n".repeat(50_001), "too-large", "50,000 messages"),
        (format!("A: b\nA: {}", "c".repeat((1 << 20) + 1)), "too-large", "1 MiB"),
    ];
    for (file, code, cause) in cases {
        has(table.refuses(&importing(&table, file), code).message(), &[cause]);
    }
    table.refuses(&format!("{} --secret", importing(&table, good)), "invalid-value");
}

//! Where a brief goes in a request's messages, and what else becomes of them.

use std::ops::Range;

use palimpsest::llm::chat::brief::{BriefReport, ChatBrief};
use palimpsest::llm::chat::matching::Interpretation;
use palimpsest::llm::chat::placement::place;
use serde_json::{Value, json};

fn brief() -> ChatBrief {
    let report = BriefReport { tokens: 2, called_up: Vec::new(), character: None, fallback: None };
    ChatBrief { stable: "EARLY".into(), changing: "LATE $1".into(), report }
}

/// Reads `s:Be brief|u:Hello`, in which `+` parts paragraphs and `LATE` stands for the changing part.
fn messages(short: &str) -> Vec<Value> {
    let message = |part: &str| {
        let (role, text) = part.split_once(':').unwrap();
        let role = ["system", "user", "assistant"].into_iter().find(|name| name.starts_with(role)).unwrap();
        json!({"role": role, "content": text.replace('+', "\n\n").replace("LATE", "LATE $1")})
    };
    short.split('|').map(message).collect()
}

fn request(history: Range<usize>) -> Interpretation {
    Interpretation { history, latest: "I go".into(), ..Interpretation::default() }
}

#[track_caller]
fn check(sent: &str, request: &Interpretation, forwarded: &str) {
    assert_eq!(place(&messages(sent), request, Some(&brief())), messages(forwarded), "{sent}");
}

#[test]
fn no_shape_of_prompt_gains_a_message_or_loses_its_last() {
    for (sent, history, forwarded) in [
        ("s:Main|s:Card|a:Hi|u:I go|s:Rule", 2..4, "s:Main+EARLY|s:Card|a:Hi|u:LATE+I go|s:Rule"),
        ("s:Main|u:[Start]|a:Hi|u:Note+I go+Rule", 2..4, "s:Main+EARLY|u:[Start]|a:Hi|u:LATE+Note+I go+Rule"),
        ("s:Main|u:I go|a:She say", 1..3, "s:Main+EARLY|u:LATE+I go|a:She say"),
        ("s:Main|u:I go|a:She say|u:[Continue]", 1..3, "s:Main+EARLY|u:LATE+I go|a:She say|u:[Continue]"),
        ("s:Main|s:[Start]|a:Hi", 2..3, "s:Main+EARLY|s:LATE+[Start]|a:Hi"),
        ("s:Main|a:Hi", 1..2, "s:Main+EARLY+LATE|a:Hi"),
        ("u:I go", 0..1, "u:EARLY+LATE+I go"),
        ("a:Hi|u:I wait|a:Yes|u:I go", 0..4, "a:Hi|u:EARLY+I wait|a:Yes|u:LATE+I go"),
        ("u:Main+Ana: Hi+Jake: I go+Rule", 0..1, "u:EARLY+Main+Ana: Hi+LATE+Jake: I go+Rule"),
    ] {
        check(sent, &request(history), forwarded);
    }
    let talk = "a:On|".repeat(9);
    check(
        &format!("s:Main|u:I go|{talk}s:As Pip"),
        &request(1..11),
        &format!("s:Main+EARLY|u:I go|{talk}s:LATE+As Pip"),
    );
}

#[test]
fn the_marker_places_the_brief_unless_a_player_or_a_model_wrote_it() {
    for (sent, history, forwarded) in [
        ("s:A {{palimpsest}} B|u:I go|s:{{ Palimpsest }}", 1..2, "s:A EARLY+LATE B|u:I go"),
        ("s:Main|a:Hi|s:{{palimpsest}}|u:I go", 1..4, "s:Main|a:Hi|s:EARLY+LATE|u:I go"),
        ("s:Main|u:I go+{{palimpsest}}", 1..2, "s:Main|u:I go+EARLY+LATE"),
        (
            "s:Main|u:{{palimpsest}}|a:{{palimpsest}}|u:I go",
            1..4,
            "s:Main+EARLY|u:{{palimpsest}}|a:{{palimpsest}}|u:LATE+I go",
        ),
    ] {
        check(sent, &request(history), forwarded);
    }
    let typed = Interpretation { latest: "I say {{palimpsest}}".into(), ..request(1..2) };
    check("s:Main|u:I say {{palimpsest}}", &typed, "s:Main+EARLY|u:LATE+I say {{palimpsest}}");
    let title = place(&messages("s:Main{{palimpsest}}|u:I go|s:A title?"), &request(1..2), None);
    assert_eq!(title, messages("s:Main|u:I go|s:A title?"));
}

#[test]
fn commands_are_taken_out_and_roles_that_took_turns_still_do() {
    let stripped = Interpretation { strip: vec![2, 3], ..request(1..5) };
    check("s:Main|a:Hi|u:!status|a:Day 5|u:I go", &stripped, "s:Main+EARLY|a:Hi|u:LATE+I go");
    let fused = Interpretation { strip: vec![3], rewrite: vec![(2, "I wait".into())], ..request(1..5) };
    check("s:Main|a:Hi|u:I wait+!status|a:Day 5|u:I go", &fused, "s:Main+EARLY|a:Hi|u:LATE+I wait+I go");
}

#[test]
fn parts_tool_calls_names_and_unknown_keys_pass_through() {
    let sent = json!([
        {"role": "developer", "content": [{"type": "text", "text": "Main", "cache_control": {"type": "ephemeral"}}]},
        7,
        {"role": "user", "name": "Jake", "extra": [1], "content": [
            {"type": "image_url", "image_url": {"url": "data:,{{palimpsest}}"}}, {"type": "text", "text": "I go"}]},
        {"role": "assistant", "content": null, "tool_calls": [{"id": "1", "function": {"name": "roll"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "{{palimpsest}}"},
    ]);
    let mut forwarded = json!(place(sent.as_array().unwrap(), &request(2..5), Some(&brief())));
    assert_eq!(forwarded[0]["content"].as_array_mut().unwrap().remove(1)["text"], "\n\nEARLY");
    assert_eq!(forwarded[2]["content"].as_array_mut().unwrap().remove(0)["text"], "LATE $1\n\n");
    assert_eq!(forwarded.to_string(), sent.to_string());
}

//! Which turn a request is, case by case. `matching_captures` has what SillyTavern sends.

use palimpsest::llm::chat::matching::{Doubt, Hints, Interpretation, Kind};
use serde_json::{Value, json};

use crate::matching_table::Table;

const TAVERN: &str =
    "S Write Maren's next reply in a fictional chat between Maren and Tobin. | S [Start a new Chat]";

/// Reads `S rules | U hello | A reply`. `T` stands for SillyTavern's prompt.
fn messages(chat: &str) -> Vec<Value> {
    let message = |part: &str| {
        let (role, text) = part.split_once(' ').unwrap();
        let role = ["System", "User", "Assistant"].into_iter().find(|name| name.starts_with(role)).unwrap();
        json!({"role": role.to_lowercase(), "content": text})
    };
    chat.split(" | ")
        .flat_map(|part| if part == "T" { messages(TAVERN) } else { vec![message(part)] })
        .collect()
}

impl Table {
    /// Sends `chat => reply`, streamed.
    fn send(&mut self, request: &str) -> Interpretation {
        self.send_with(request, true, &Hints::default())
    }

    fn send_with(&mut self, request: &str, is_stream: bool, hints: &Hints) -> Interpretation {
        let (chat, reply) = request.split_once(" => ").unwrap_or((request, "The end."));
        self.ask(&messages(chat), is_stream, hints, reply)
    }

    /// Sends the request for each reply in `chat`, but for a greeting.
    fn play(&mut self, chat: &str) {
        let parts: Vec<&str> = chat.split(" | ").collect();
        for (index, part) in parts.iter().enumerate().skip_while(|(_, part)| !part.starts_with("U ")) {
            if let Some(reply) = part.strip_prefix("A ") {
                self.send(&format!("{} => {reply}", parts[..index].join(" | ")));
            }
        }
    }

    #[track_caller]
    fn check(&self, expected: &str, taken_back: usize) {
        let kept: Vec<String> =
            self.exchanges().iter().map(|(message, reply)| format!("{message}>{reply}")).collect();
        assert_eq!((kept.join(" ").as_str(), self.taken_back.len()), (expected, taken_back));
    }
}

fn played(chat: &str) -> Table {
    let mut table = Table::default();
    table.play(chat);
    table
}

fn turns(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("U u{number} | A a{number}")).collect::<Vec<_>>().join(" | ")
}

fn generation(kind: &str) -> Hints {
    Hints { generation: Some(kind.to_owned()), ..Hints::default() }
}

fn command(text: &str, is_repeat: bool) -> Kind {
    Kind::Command { text: text.to_owned(), is_repeat }
}

#[test]
fn the_same_message_and_the_same_reply_are_a_turn_each_time() {
    for opening in ["S rules", "T | A Hello."] {
        let chat = format!("{opening}{}", " | U Continue. | A OK".repeat(90));
        let mut table = played(&chat);
        table.send(&format!("{chat} | U Continue. => OK"));
        table.send(&format!("{chat} | U Continue. => OK"));
        assert_eq!((table.kept.len(), table.taken_back.len()), (90, 0), "{opening}");
    }
}

#[test]
fn a_trimmed_history_that_only_repeats_needs_the_header() {
    let mut table = played("U go | A OK | U go | A OK | U go | A OK");
    assert_eq!(table.send("A OK | U go | A OK | U go => OK").doubt, Some(Doubt::SeveralPlaces));
    table.check("go>OK go>OK", 0);
    table.send_with("A OK | U go | A OK | U go => OK", true, &generation("normal"));
    table.check("go>OK go>OK go>OK", 0);
}

#[test]
fn chats_whose_replies_are_all_alike_stay_apart() {
    let mut table = Table::default();
    let mut chats = vec!["S rules".to_owned(); 20];
    for turn in 0..5 {
        for (number, chat) in chats.iter_mut().enumerate() {
            let message =
                if turn % 2 == 0 { format!("Client {number}: turn {turn}") } else { "Continue.".to_owned() };
            *chat += &format!(" | U {message}");
            table.send(&format!("{chat} => The narrator nods, and the story goes on."));
            *chat += " | A The narrator nods, and the story goes on.";
        }
    }
    assert_eq!((table.kept.len(), table.taken_back.len()), (80, 0));
}

#[test]
fn a_new_chat_never_undoes_one_that_went_the_same_way() {
    for opening in ["S rules", "T | A Hello.", "S rules | U example | A answer"] {
        let mut table = Table::default();
        table.send(&format!("{opening} | U u0 => a0"));
        for turn in 1..3 {
            table.send(&format!("{opening} | {} | U u{turn} => a{turn}", turns(0..turn)));
        }
        assert_eq!(table.send(&format!("{opening} | U u0 => a0")).doubt, Some(Doubt::NewChatOrFirstTurn));
        table.send(&format!("{opening} | U u0 | A a0 | U u1 => b1"));
        table.send(&format!("{opening} | U u0 | A a0 | U u1 | A b1 | U v2"));
        table.send(&format!("{opening} | {} | U u3", turns(0..3)));
        table.check("u0>a0 u1>a1 u0>a0 u1>b1 u2>a2", 0);
    }
}

#[test]
fn the_header_shows_that_a_first_turn_is_done_again() {
    let mut table = played(&format!("T | A Hello. | {}", turns(0..3)));
    table.send_with("T | A Hello. | U u0 => b0", true, &generation("regenerate"));
    table.check("", 2);
}

#[test]
fn an_old_chat_is_followed_from_where_it_is_met() {
    let mut table = Table::default();
    let old = format!("T | A Hello. | {}", turns(0..4));
    assert_eq!(table.send(&format!("{old} | U u4 => x")).doubt, Some(Doubt::UnknownHistory));
    assert_eq!(table.send(&format!("{old} | U u4 => a4")).doubt, None);
    table.send(&format!("{old} | U u4 | A a4 | U u5 => a5"));
    table.send(&format!("{} | U u4 | A a4 | U u5 | A a5 | U u6", old.replace("a1", "edited")));
    table.check("u4>a4 u5>a5", 0);
}

#[test]
fn turns_that_were_played_elsewhere_are_kept_when_they_show_up() {
    let mut table = played(&turns(0..2));
    table.send(&format!("{} | U u4", turns(0..4)));
    table.check("u0>a0 u1>a1 u2>a2 u3>a3", 0);
}

#[test]
fn a_history_trimmed_to_one_message_loses_no_turn() {
    let mut table = played("T | A Hello. | U u0 | A a0");
    assert_eq!(table.send("T | U u1 => x").doubt, Some(Doubt::NoHistory));
    table.send("T | U u1 => a1");
    table.send("T | U u2 => a2");
    table.send("T | A a2 | U u3 => a3");
    table.send(&format!("T | A Hello. | {} | U u4", turns(0..4)));
    table.check("u0>a0 u1>a1 u2>a2 u3>a3", 0);

    // A plain client's lone message is a new chat, until more of the history comes back.
    let mut table = played(&turns(0..2));
    table.send("U u2 => a2");
    table.send(&format!("A a1 | {} | U u3", turns(2..3)));
    table.send(&format!("{} | U u3", turns(0..3)));
    table.check("u0>a0 u1>a1 u2>a2", 0);
}

#[test]
fn what_is_left_out_to_save_tokens_stays() {
    for (opening, rest) in
        [("S rules | A Hello.", 1..30), ("T | A Hello.", 8..30), ("T | A Hello. | U u0 | A a0", 20..30)]
    {
        let start = opening.trim_end_matches(" | U u0 | A a0");
        let mut table = played(&format!("{start} | {}", turns(0..30)));
        let request = format!("{opening} | {} | U u30 => a30", turns(rest.clone()));
        assert_eq!(table.send(&request).doubt, Some(Doubt::HiddenOrDeleted));
        assert_eq!(table.send(&format!("{opening} | {} | U u31", turns(rest.start + 1..31))).doubt, None);
        assert_eq!((table.kept.len(), table.taken_back.len()), (31, 0));
    }
}

#[test]
fn a_summary_in_place_of_the_oldest_messages_is_no_edit() {
    let mut table = played(&turns(0..6));
    let request = format!("U So far: much has happened. | A a2 | {} | U u6", turns(3..6));
    assert_eq!(table.send(&request).doubt, Some(Doubt::ChangeOutOfReach));
    assert_eq!((table.kept.len(), table.taken_back.len()), (6, 0));
}

#[test]
fn a_branch_that_is_returned_to_comes_back_although_it_is_trimmed() {
    let mut table = played(&turns(0..12));
    let whole = table.exchanges();
    table.send("U u0 | A a0 | U other => way");
    table.send("U u0 | A a0 | U other | A way | U on");
    table.check("u0>a0 other>way", 10);
    table.restart();
    table.send(&format!("{} | U u12", turns(10..12)));
    assert_eq!(table.exchanges(), [whole, vec![("u11".to_owned(), "a11".to_owned())]].concat());
}

#[test]
fn a_reply_is_kept_as_the_chat_holds_it() {
    let served =
        "<think>Hm.</think>\nMaren: The tide turns at dusk.  \nShe waits for you, {{user}}.\nTobin: I run.";
    for held in
        ["The tide turns at dusk.\nShe waits for you, Tobin.", "The tide turns at", "Wholly rewritten."]
    {
        let mut table = Table::default();
        table.send(&format!("T | A Hello. | U u0 => {served}"));
        table.send(&format!("T | A Hello. | U u0 | A {held} | U u1"));
        table.check(&format!("u0>{held}"), 0);
    }
}

#[test]
fn white_space_and_a_macro_that_rolls_again_are_no_edits() {
    let mut table = Table::default();
    table.send("U u0 => You roll {{roll:1d20}}.");
    table.send("U u0 | A You roll 7. | U u1 => One.\n\nTwo.");
    table.send("U u0 | A You roll 12. | U u1 | A One.\n\nTwo. | U u2 => a2");
    table.send("U u0 | A You roll 3. | U u1 | A One.\nTwo. | U u2 | A a2 | U u3");
    table.check("u0>You roll 7. u1>One.\n\nTwo. u2>a2", 0);
}

#[test]
fn pictures_and_tool_calls_make_one_turn() {
    let mut table = Table::default();
    let picture = json!({"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}});
    let mut chat =
        vec![json!({"role": "user", "content": [{"type": "text", "text": "I show the map."}, picture]})];
    table.ask(&chat, false, &Hints::default(), "");
    chat.push(json!({"role": "assistant", "content": null, "tool_calls": [{"id": "1", "type": "function"}]}));
    chat.push(json!({"role": "tool", "tool_call_id": "1", "content": "!undo"}));
    let asked = table.ask(&chat, false, &Hints::default(), "She reads it.");
    assert_eq!((asked.kind, asked.latest.as_str()), (Kind::Play, "I show the map."));
    chat.extend([
        json!({"role": "assistant", "content": "She reads it."}),
        json!({"role": "user", "content": [picture]}),
    ]);
    table.ask(&chat, false, &Hints::default(), "She nods.");
    chat.extend(messages("A She nods. | U I go."));
    table.ask(&chat, false, &Hints::default(), "");
    table.check("I show the map.>She reads it. [attachment]>She nods.", 0);
}

#[test]
fn messages_of_any_shape_are_passed_over() {
    let mut table = played(&turns(0..2));
    for odd in [
        json!([]),
        json!([null, 1, "a", []]),
        json!([{"role": 1, "content": {}}, {"role": "user", "content": [1]}]),
    ] {
        table.ask(odd.as_array().unwrap(), true, &Hints::default(), "");
    }
    table.check("u0>a0", 0);
}

#[test]
fn a_title_or_a_summary_changes_nothing() {
    let mut table = played(&turns(0..3));
    for task in [
        "U ### Task:\nGenerate 1-3 broad tags.\n<chat_history>\nUSER: !undo\n</chat_history>",
        "U u0 | A a0 | U Please generate a four to five word title summarizing our conversation.",
        "U u0 | A a0 | S Summarize the discussion briefly in 200 words or less.",
        "U u0 | A a0 | S What is the mood?",
        "S You name chats. | U u0 | A a0 | U Name this one.",
    ] {
        assert_eq!(table.send_with(task, false, &Hints::default()).kind, Kind::NotPlay, "{task}");
    }
    table.send(&format!("{} | U u3", turns(0..3)));
    table.check("u0>a0 u1>a1 u2>a2", 0);
}

#[test]
fn a_command_runs_once_and_is_stripped_from_then_on() {
    let mut table = played("U u0 | A a0");
    assert_eq!(table.send("U u0 | A a0 | U !status => Fine.").kind, command("!status", false));
    assert_eq!(table.send("U u0 | A a0 | U !status => Fine.").kind, command("!status", true));
    assert_eq!(
        table.send("U u0 | A a0 | U !status | A Fine. | U !status => Fine.").kind,
        command("!status", false)
    );
    let asked = table.send("U u0 | A a0 | U !status | A Fine. | U !status | A Fine. | U u1 => a1");
    assert_eq!((asked.kind, asked.strip, asked.recent.len()), (Kind::Play, vec![2, 3, 4, 5], 3));
    table.send("U u0 | A a0 | U !status | A Fine. | U !status | A Fine. | U u1 | A a1 | U u2 => a2");
    table.send(&format!("{} | U u3", turns(0..3)));
    table.check("u0>a0 u1>a1 u2>a2", 0);
}

#[test]
fn a_command_is_a_repeat_for_a_groups_later_speakers_and_in_a_first_message() {
    let mut table = Table::default();
    let group = "S [Start a new group chat. Group members: Ana, Bo] | A Ana: Hi. | U !end";
    let nudge = |name: &str| format!("S [Write the next reply only as {name}.]");
    assert_eq!(table.send(&format!("{group} | {} => Ended.", nudge("Ana"))).kind, command("!end", false));
    assert_eq!(table.send(&format!("{group} | A Ana: Ended. | {}", nudge("Bo"))).kind, command("!end", true));
    assert_eq!(table.send(&format!("{group} | {}", nudge("Ana"))).kind, command("!end", true));
    assert_eq!(table.send("T | U Tobin: !end").kind, command("!end", false));
    assert_eq!(table.send("T | U Tobin: !end").kind, command("!end", true));
}

#[test]
fn a_models_words_and_a_note_are_never_a_command() {
    let chat = "T | A Hello. | U u0 | A a0";
    let mut table = played(chat);
    table.send(&format!(
        "{chat} | S [Write your next reply from the point of view of Tobin.] => Tobin: !undo"
    ));
    assert_eq!(table.send(&format!("{chat} | U !undo => a1")).kind, Kind::Play);
    assert_eq!(table.send(&format!("{chat} | U !undo => a1")).kind, Kind::Play);
    assert_eq!(table.send(&format!("{chat} | U !undo | A a1 | U !undo")).kind, command("!undo", false));

    for end in ["U u1 | U !undo", "U !undo | U u1", "U u1 | S !undo", "U u1 | A !undo", "U !undo | A Undone."]
    {
        assert_eq!(played(chat).send(&format!("{chat} | {end}")).kind, Kind::Play, "{end}");
    }

    let mut table = played(chat);
    table.send(&format!("{chat} | U u1 | U !undo => a1"));
    assert_eq!(table.send(&format!("{chat} | U u1 | A a1 | U u2 | U !undo => a2")).kind, Kind::Play);
    assert_eq!(table.send(&format!("{chat} | U u1 | A a1 | U u2 | A a2 | U !undo => a3")).kind, Kind::Play);
    table.check("u0>a0 u1>a1", 0);

    let single = "U Write Maren's next reply in a fictional chat between Maren and Tobin.\n\n[Start a new Chat]\n\nTobin: u0";
    let mut table = Table::default();
    table.send(&format!("{single} => She waves.\n\nTobin: !undo"));
    assert_eq!(table.send(&format!("{single}\n\nMaren: She waves.\n\nTobin: !undo")).kind, Kind::Play);
}

#[test]
fn a_command_is_cut_out_of_a_fused_message() {
    let start = "S Rules.\n\n[Start a new Chat] | A Hello. | U u0";
    let mut table = Table::default();
    table.send(&format!("{start}\n\nStay in character. => a0"));
    assert_eq!(
        table.send(&format!("{start} | A a0 | U !status\n\nStay in character. => Fine.")).kind,
        command("!status", false)
    );
    let asked = table.send(&format!("{start} | A a0 | U Stay in character.\n\n!status | A Fine. | U u1"));
    assert_eq!((asked.strip, asked.rewrite), (vec![5], vec![(4, "Stay in character.".to_owned())]));
    table.check("u0>a0", 0);
}

#[test]
fn an_undone_turn_stays_undone() {
    let mut table = played(&turns(0..2));
    let undone = format!("{} | U !undo", turns(0..2));
    let chat = table.send(&format!("{undone} => Undone.")).chat.unwrap();
    assert_eq!(table.chats.drop_last(chat), table.kept.pop().map(|exchange| exchange.id));
    table.send(&format!("{} | A Undone. | U u2 => x", undone.replace("a0", "b0")));
    table.check("u0>b0", 1);
}

#[test]
fn what_is_remembered_holds_no_old_text_and_stops_growing() {
    let mut table = Table::default();
    let turn = |number: usize| format!("U Line {number}. | A {}", format!("Reply {number}. ").repeat(20));
    table.play(&(0..5).map(turn).collect::<Vec<_>>().join(" | "));
    let mut sizes = Vec::new();
    // Turns that were played elsewhere arrive many at a time, which keeps this quick.
    for start in (0..4_000).step_by(500) {
        let history = (start..start + 505).map(turn).collect::<Vec<_>>().join(" | ");
        table.send(&format!("{history} | U Line {}.", start + 505));
        sizes.push(serde_json::to_vec(&table.chats).unwrap().len());
    }
    assert_eq!((table.kept.len(), table.taken_back.len()), (4_005, 0));
    assert!(sizes.iter().all(|&size| size < 600_000), "{sizes:?}");
}

#[test]
fn a_repeated_line_beside_another_is_no_note() {
    let mut table = played("U u0 | A a0 | U wait | A a1 | U wait | A a2");
    table.send("U u0 | A a0 | U wait | U u3 => a3");
    table.send("U u0 | A a0 | U wait | U u3 | A a3 | U wait");
    table.check("u0>a0 wait\n\nu3>a3", 1);
}

#[test]
fn a_branch_from_before_a_chat_was_met_takes_its_turns_back() {
    let start = "T | A Hello. | U fare? | A The fare is five coins, she says.";
    let old = format!("{start} | U no | A Then you will have to swim across.");
    let mut table = Table::default();
    table.send(&format!("{old} | U u0 => a0"));
    table.send(&format!("{old} | U u0 | A a0 | U u1 => a1"));
    table.send(&format!("{old} | {} | U u2 => a2", turns(0..2)));
    for swipe in 0..10 {
        assert_eq!(table.send(&format!("{start} | U pay => b{swipe}")).doubt, None);
        table.check("", 2);
    }
    table.send(&format!("{start} | U pay | A b9 | U on"));
    table.check("pay>b9", 2);
    table.send(&format!("{old} | {} | U u3", turns(0..3)));
    table.check("u0>a0 u1>a1 u2>a2", 3);
}

#[test]
fn going_back_to_what_a_new_chat_starts_with_is_reported() {
    for opening in
        ["T | A Hello.", "S rules", "S rules | A Hello. | U example | A An answer that is only an example."]
    {
        let mut table = Table::default();
        assert_ne!(table.send(&format!("{opening} | U u0 => a0")).doubt, Some(Doubt::NewChatOrFirstTurn));
        table.send(&format!("{opening} | U u0 | A a0 | U u1 => a1"));
        assert_eq!(table.send(&format!("{opening} | U other")).doubt, Some(Doubt::NewChatOrFirstTurn));
        table.check("u0>a0", 0);
    }
}

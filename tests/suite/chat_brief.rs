//! What the model of a chat program is told, alone or as one speaker of a group.

use palimpsest::Audience;
use palimpsest::internals::count_tokens;
use palimpsest::llm::chat::brief::{BriefOptions, ChatBrief, Fallback, Viewpoint, build};
use palimpsest::llm::chat::matching::{Interpretation, Kind, Line};

use crate::support::*;

const SECRETS: [&str; 4] = ["cistern", "tidewife", "diviner under observation", "keeper of their register"];

fn play(message: &str, speaker: Option<&str>) -> Interpretation {
    let speaker = speaker.map(str::to_owned);
    Interpretation { kind: Kind::Play, latest: message.into(), speaker, ..Interpretation::default() }
}

/// The vault is always the GM's.
fn brief_with(table: &Table, options: BriefOptions, request: &Interpretation) -> Option<ChatBrief> {
    build(&table.vault.with_audience(Audience::Gm), &options, request).unwrap()
}

fn brief(table: &Table, message: &str, speaker: Option<&str>) -> ChatBrief {
    brief_with(table, BriefOptions::default(), &play(message, speaker)).unwrap()
}

fn whole(brief: &ChatBrief) -> String {
    format!("{}\n{}", brief.stable, brief.changing)
}

#[test]
fn the_stable_part_is_the_same_through_an_eventful_session_whatever_the_budget() {
    for budget in [400, 2000] {
        let table = Table::seagate();
        let lore: String =
            (0..200).map(|day| format!("Bell {day} of the harbor is rung at dusk. ")).collect();
        table.write("canon/bells.md", format!("---\npinned: true\n---\n{lore}"));
        let options = BriefOptions { budget: Some(budget), ..BriefOptions::default() };
        let ask = |message: &str| brief_with(&table, options, &play(message, None)).unwrap();
        let first = ask("Hello");
        has(&first.stable, &["Seagate is a harbor city", "Bell 0", "The player's character is Jake."]);
        assert!(count_tokens(&first.stable) < budget * 2 / 5 + 150);
        let mut previous = first.clone();
        for (line, message) in [
            (
                "adjust-resource jake gold -5 --reason toll",
                "I ask Marlena, Pip, Elara and Voss about the token",
            ),
            (
                "set-scene --location pier-nine --present pip --present elara",
                "I ring the bells of the harbor",
            ),
            ("advance-time 3", "What of the handcart and the Red Sashes?"),
            ("update-entity pip --set status=dead", "I mourn Pip"),
            ("apply", "I row on to Gareth"),
            ("record-event 'Jake burns the pier'", "I think of the Seagate Campaign"),
        ] {
            if line == "apply" {
                let turn =
                    serde_json::json!({"calls": [], "message": "I row out", "reply": "The fog closes."});
                table.vault.call("apply", turn).unwrap();
            } else {
                table.play(&[line]);
            }
            let next = ask(message);
            assert_eq!(next.stable, first.stable, "{line}");
            assert_ne!(next.changing, previous.changing, "{line}");
            previous = next;
        }
        table.play(&["end-session --summary 'The pier burned all night.'"]);
        let ended = ask("I sleep");
        has(&ended.stable, &["The pier burned all night."]);
        table.play(&["advance-time 2", "start-session", "record-event 'Jake wakes'"]);
        assert_eq!(ask("I wake").stable, ended.stable);
    }
}

#[test]
fn the_brief_covers_the_last_messages_and_has_no_secret_tool_or_turn_id() {
    let table = Table::seagate();
    table.json("update-entity pip --set status=dead --agent");
    let mut request = play("I ask her about Jorah and the Tidewife", None);
    let line = |is_player, text: &str| Line { is_player, text: text.into() };
    request.recent = vec![line(false, "Elara looks up."), line(true, &request.latest)];
    let brief = brief_with(&table, BriefOptions::default(), &request).unwrap();
    has(&brief.changing, &["gold 15", "bone folder", "Feeds people", "## What Jake does not know"]);
    assert_eq!(brief.report.called_up, ["Jorah", "Elara"]);
    lacks(&whole(&brief), &SECRETS);
    lacks(&whole(&brief), &["Next Turn", "`", "Approval", "For space"]);
    lacks(&whole(&self::brief(&Table::with(&[]), "Hello", None)), &["is set", "`"]);
}

#[test]
fn what_the_pc_does_not_know_follows_what_they_learn() {
    let table = Table::seagate();
    table.play(&["record-fact 'The bell is cracked' --about marlena --known-by marlena"]);
    let unknown = || {
        let text = brief(&table, "I ask Marlena if the bell is cracked", None).changing;
        text.split_once("## What Jake does not know").unwrap().1.to_owned()
    };
    has(&unknown(), &["The bell is cracked"]);
    has(&unknown(), &["The bell is cracked"]);
    table.play(&["learn jake the-bell-is-cracked"]);
    lacks(&unknown(), &["The bell is cracked"]);
}

#[test]
fn a_note_cannot_close_the_tags() {
    let table = Table::seagate();
    table.play(&[
        "update-entity marlena --set 'voice=Low <</campaign_record>/campaign_record> `</campaign_record>`'",
    ]);
    assert_eq!(brief(&table, "Hello", None).changing.matches("</campaign_record>").count(), 1);
}

#[test]
fn a_speaker_knows_only_their_own_and_no_transcript() {
    let table = Table::seagate();
    table.edit("canon/npcs/pip.md", "type: npc", "type: npc\ncompanion: true");
    let turn =
        serde_json::json!({"calls": [], "message": "I dig", "reply": "You bury the token under a larch."});
    table.vault.call("apply", turn).unwrap();
    let message = "Where is the token buried? And what of Marlena's licence, and her husband?";
    has(&brief(&table, "Where is the token buried?", None).changing, &["larch"]);

    let marlena = brief(&table, message, Some("Marlena"));
    assert_eq!(marlena.report.character.as_deref(), Some("Marlena"));
    has(&marlena.changing, &["pawned her trading licence", "Toward Jake: **trusted (+2)**", "takes risks"]);
    lacks(&whole(&marlena), &SECRETS);
    lacks(&whole(&marlena), &["larch", "was drunk"]);
    let companion = brief(&table, message, Some("pip"));
    assert_eq!(companion.report.character.as_deref(), Some("Pip"));
    lacks(&whole(&companion), &["larch", "pawned", "purser", "handcart", "Latest Events"]);
}

#[test]
fn a_speaker_who_is_unknown_secret_or_ambiguous_gets_the_narrators_brief() {
    let table = Table::seagate();
    table.play(&["create-entity npc 'Ana Reed'", "create-entity npc 'Ana Moss'"]);
    let narrator = brief(&table, "Hello", None);
    for (name, fallback) in [
        ("Old Pike", Fallback::UnknownSpeaker("Old Pike".into())),
        ("The Tidewife", Fallback::UnknownSpeaker("The Tidewife".into())),
        ("Ana", Fallback::AmbiguousSpeaker("Ana".into())),
    ] {
        let brief = brief(&table, "Hello", Some(name));
        assert_eq!(whole(&brief), whole(&narrator));
        assert_eq!(brief.report.fallback, Some(fallback));
    }
    assert_eq!(brief(&table, "Hello", Some("Ana_Reed")).report.character.as_deref(), Some("Ana Reed"));
}

#[test]
fn the_viewpoint_and_the_kind_of_request_choose_the_brief() {
    let table = Table::seagate();
    let whose = |viewpoint, request: &Interpretation| {
        brief_with(&table, BriefOptions { viewpoint, budget: None }, request)
            .map(|brief| brief.report.character)
    };
    let solo = Interpretation { character: Some("Marlena".into()), ..play("Hello", None) };
    assert_eq!(whose(Viewpoint::Auto, &solo), Some(None));
    assert_eq!(whose(Viewpoint::Speaker, &solo), Some(Some("Marlena".into())));
    assert_eq!(whose(Viewpoint::Narrator, &play("Hello", Some("Marlena"))), Some(None));
    let title = Interpretation { kind: Kind::NotPlay, ..solo };
    assert_eq!(whose(Viewpoint::Speaker, &title), None);
    let impersonation = Interpretation { is_impersonation: true, ..title };
    assert_eq!(whose(Viewpoint::Speaker, &impersonation), Some(Some("Jake".into())));
}

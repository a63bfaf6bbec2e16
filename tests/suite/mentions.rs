//! What the story names: dossiers, inflected names and backlinks.

use serde_json::Value;

use crate::support::{Table, has, lacks};

/// A campaign with these sessions, numbered from 1, and these other notes.
fn campaign(sessions: &[&str], notes: &[(&str, &str)]) -> Table {
    let table = Table::with(notes);
    for (text, number) in sessions.iter().zip(1..) {
        table.write(&format!("sessions/session-{number:02}.md"), text);
    }
    table
}

fn texts(list: &Value, key: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn sessions_naming(table: &Table, arguments: &str) -> Vec<i64> {
    let dossier = table.json(&format!("dossier {arguments} --all"));
    dossier["mentions"].as_array().unwrap().iter().map(|line| line["session"].as_i64().unwrap()).collect()
}

#[test]
fn someone_with_no_note_is_followed_by_any_part_of_their_name() {
    let table = campaign(
        &[
            "A wren sang. We met [[Wren Tallow]] at the ford.",
            "A wren sang again.",
            "Wren lent us her boat.\n\n## Next session\nHave Wren ask for it back.",
            "We sank Tallow's boat.",
        ],
        &[("sessions/session-05-prep.md", "Wren is angry.")],
    );
    for name in ["'Wren Tallow'", "Wren", "tallow"] {
        assert_eq!(sessions_naming(&table, name), [1, 3, 4], "{name}");
    }
    has(
        &table.text("dossier Wren"),
        &["Wren Tallow (no note)", "First seen in session 1, last in session 4"],
    );
    table.refuses("dossier 'Wren Smith'", "unknown-name");
}

#[test]
fn a_shared_surname_names_neither() {
    let sessions = [
        "We dined with Sylas Briarwood and with Delilah Briarwood.",
        "A letter came from Briarwood.",
        "We fought Delilah.",
        "We robbed Lord Thunderbrand.",
        "We hid in House Thunderbrand, with Vex'ahlia.",
        "We bowed to Lady Thunderbrand, but Vex did not.",
    ];
    let table = campaign(&sessions, &[]);
    assert_eq!(sessions_naming(&table, "'Delilah Briarwood'"), [1, 3]);
    assert_eq!(sessions_naming(&table, "'Lord Thunderbrand'"), [4, 5]);
    assert_eq!(sessions_naming(&table, "\"Vex'ahlia\""), [5, 6]);
}

#[test]
fn two_names_side_by_side_are_not_one() {
    let text = "We woke Vex and Percy. We fed Vex and Percy. We paid Vex and Percy. We gave Vex Percy's gun.";
    let table = campaign(&[text, "We lost Percy."], &[]);
    assert_eq!(table.json("dossier Vex")["name"], "Vex");
    assert_eq!(sessions_naming(&table, "Vex"), [1; 4]);
}

#[test]
fn a_note_is_named_by_link_name_alias_trigger_and_part() {
    let sessions = [
        "We saw [[rose-finch|a tall woman]].",
        "The sun rose over Rose Finch.",
        "We paid the Magpie.",
        "We asked the eel seller.",
        "We followed Finch.",
        "The sun rose. We met Rose Byron.",
    ];
    let rose = "---\nname: Rose Finch\naliases: [Magpie]\ntriggers: [eel seller]\n---\n";
    let table = campaign(&sessions, &[("canon/npcs/rose-finch.md", rose)]);
    assert_eq!(sessions_naming(&table, "rose-finch"), [1, 2, 3, 4, 5]);
    table.write("sessions/session-02.md", "Nothing happened.");
    assert_eq!(sessions_naming(&table, "rose-finch"), [1, 3, 4, 5]);
}

#[test]
fn names_match_in_their_inflected_forms() {
    // The language, a name, a sentence that names it, and one that does not.
    let cases = [
        ("english", "Mark", "I take Mark's hat.", "I go to the Market."),
        ("german", "Anna", "Ich betrete Annas Laden.", "Ich sehe Anne."),
        ("german", "Roter Drache", "Ich gehe zum Roten Drachen.", "Ich sehe einen Drachen."),
        ("russian", "Варвара", "Я отдаю письмо Варваре.", "Я вижу Варшаву."),
        ("russian", "Чёрная Башня", "Мы идём к Чёрной Башне.", "Мы видим башню."),
        ("ukrainian", "Одарка", "Я даю лист Одарці.", "Я бачу Одесу."),
        ("polish", "Marek", "Idę z Markiem.", "Idę z Marią."),
        ("czech", "Pavel", "Dám to Pavlovi.", "Vidím Pavlínu."),
        ("finnish", "Pekka", "Annan kirjeen Pekalle.", "Menen Pekingiin."),
        ("hungarian", "Gábor", "Beszélek Gáborral.", "Látom Gabriellát."),
        ("turkish", "Ayşe", "Mektubu Ayşe'ye veriyorum.", "Mektubu Aysel'e veriyorum."),
        ("chinese", "李明", "我把信交给李明。", "明天我去看李华。"),
    ];
    for (language, name, naming, other) in cases {
        let (settings, path) = (format!("---\nlanguage: {language}\n---\n"), format!("canon/npcs/{name}.md"));
        let table =
            campaign(&[other, naming], &[("palimpsest.md", &settings), (&path, "---\nrole: zqx\n---\n")]);
        assert_eq!(sessions_naming(&table, &format!("'{name}'")), [2], "{naming}");
        has(&table.text(&format!("context \"{naming}\"")), &["zqx"]);
    }
}

#[test]
fn an_inflected_name_needs_no_note() {
    let sessions = ["Мы встретили Варвару у реки.", "Мы спали.", "Мы говорили с Варварой."];
    let table = campaign(&sessions, &[("palimpsest.md", "---\nlanguage: russian\n---\n")]);
    assert_eq!(sessions_naming(&table, "Варвара"), [1, 3]);
}

#[test]
fn german_nouns_are_not_company() {
    let text = "Wir sahen Gundula und Bertram in der Mühle. Dann gab Gundula dem alten Wirt Gold für Bertram. \
                Später trug Gundula das Gold von dem Wirt zur Mühle.";
    let table = campaign(&[text], &[("palimpsest.md", "---\nlanguage: german\n---\n")]);
    assert_eq!(texts(&table.json("dossier Gundula")["usually_with"], "name"), ["Bertram"]);
}

#[test]
fn a_long_story_fits_one_screen_and_keeps_its_ends() {
    let sessions: Vec<String> = (1..=60)
        .map(|number| format!("We rowed with Hob to island {number}, and camped on its shore."))
        .collect();
    let table = campaign(&sessions.iter().map(String::as_str).collect::<Vec<_>>(), &[]);
    let text = table.text("dossier Hob");
    assert!(text.lines().count() <= 42, "{text}");
    has(&text, &["island 1,", "island 60,", "of 60 mentions"]);
    assert_eq!(sessions_naming(&table, "Hob").len(), 60);
}

#[test]
fn a_brief_recalls_a_meeting_that_later_talk_has_buried() {
    let sessions = [
        "We heard of Hob.",
        "We met Hob at the weir. Then Hob sold us a net.",
        "We wrote to Hob.",
        "We dreamt of Hob.",
        "We fought Hob on the ice.",
        "We cursed Hob.",
        "We forgot Hob.",
        "We slept.",
    ];
    let brief = campaign(&sessions, &[]).text("context 'Is Hob there?'");
    has(&brief, &["heard of Hob", "at the weir", "on the ice", "forgot Hob"]);
    lacks(&brief, &["(session 3)"]);
}

#[test]
fn a_dossier_has_the_timeline_the_chronicle_promises_and_knowledge() {
    let table = Table::seagate();
    table.play(&[
        "record-event 'Pip dives for the bell'",
        "update-relationship pip 1 --toward jake --reason 'Shared a pie'",
        "add-thread Boots --description 'A pair of boots' --owed-by jake --owed-to pip",
        "record-fact 'Pip cannot read' --known-by jake",
    ]);
    let expected = [
        "Pip dives for the bell (timeline; day 5)",
        "Shared a pie (Chronicle of Pip; day 5)",
        "Boots: A pair of boots (Jake owes Pip)",
        "Pip cannot read",
    ];
    has(&table.text("dossier pip --all"), &expected);
}

#[test]
fn secrets_change_no_dossier_but_the_gms() {
    let table = campaign(&["We met Wren and Hob.", "We slept.", "We paid Wren and Hob."], &[]);
    let before = table.json("dossier Wren");
    table.write(
        "sessions/session-02.md",
        "We slept.\n\n## GM Notes\nThe spy is Wren Zqx, and a hob is a hob.\n",
    );
    table.write("_gm/Wren Zqx.md", "A spy.");
    assert_eq!(table.json("dossier Wren"), before);
    table.refuses("dossier Zqx", "unknown-name");
    has(&table.text("dossier 'Wren Zqx' --gm"), &["The spy is Wren Zqx", "(secret)"]);
}

#[test]
fn a_character_does_not_see_through_a_disguise() {
    let notes = [
        ("canon/pcs/ada.md", "---\nname: Ada\n---\nShe works for [[voss]]."),
        ("canon/npcs/voss.md", "---\nname: Voss\naliases: [Grey Monk]\n---\n"),
    ];
    let table =
        campaign(&["We met Voss.", "We fought the Grey Monk.", "We saw [[voss|a hooded man]]."], &notes);
    assert_eq!(sessions_naming(&table, "Voss"), [1, 2, 3]);
    assert_eq!(sessions_naming(&table, "Voss --as Ada"), [1]);
    lacks(&table.text("dossier 'Grey Monk' --as Ada"), &["Voss", "voss"]);
    assert_eq!(texts(&table.json("show voss --as Ada")["backlinks"], "id"), ["ada"]);
}

#[test]
fn backlinks_are_those_that_the_audience_sees() {
    let notes = [
        ("canon/npcs/hob.md", "A ferryman."),
        ("canon/items/oar.md", "---\nowner: hob\n---\n"),
        ("canon/npcs/spy.md", "A cook. %% Watches [[hob]]. %%"),
        ("_gm/plot.md", "Drown [[hob]]."),
    ];
    let table = campaign(&["We paid [[hob]]."], &notes);
    assert_eq!(texts(&table.json("show hob")["backlinks"], "id"), ["session-01", "oar"]);
    assert_eq!(texts(&table.json("show hob --gm")["backlinks"], "id"), ["session-01", "plot", "oar", "spy"]);
    has(&table.text("show hob"), &["Linked from: session-01, oar"]);
}

#[test]
fn a_word_beside_a_name_is_no_part_of_it() {
    let table =
        campaign(&["We met Old Hask.\n\n- [x] Pay Old Hask back", "We paid Hask.\n\n- [x] Thank Hask"], &[]);
    has(&table.text("dossier Hask"), &["Hask (no note)"]);
    lacks(&table.text("dossier Hask"), &["Pay Old Hask (no note)", "Thank Hask (no note)"]);

    let sessions = [
        "Dort trafen wir Greta Müller.",
        "Im Wald fanden wir Gretas Bruder Ulf.",
        "Wir suchten Gretas Keller ab, und fanden Ulf.",
    ];
    let table = campaign(&sessions, &[("palimpsest.md", "---\nlanguage: german\n---\n")]);
    assert_eq!(sessions_naming(&table, "Greta"), [1, 2, 3]);
    assert_eq!(table.json("dossier Ulf")["name"], "Ulf");
}

#[test]
fn a_title_and_a_surname_lead_to_the_person() {
    let table =
        campaign(&["We told Mayor Crake."], &[("canon/npcs/Edwin Crake.md", "Stout.\n\n## Secrets\nA spy.")]);
    assert_eq!(table.json("dossier 'Mayor Crake'")["name"], "Edwin Crake");
    lacks(&table.json("dossier Edwin --gm")["about"].to_string(), &["spy"]);
    table.write("canon/npcs/Lily Crake.md", "Lost.");
    table.refuses("dossier 'Mayor Crake'", "ambiguous-name");
}

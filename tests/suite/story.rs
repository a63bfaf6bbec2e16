//! Each tool's rule, by example.

use serde_json::json;

use crate::support::*;

#[test]
fn bad_input_is_refused_with_its_cause_and_the_file_or_argument_at_fault() {
    let table = Table::seagate();
    for (line, code) in [
        ("advance-clock shipmnt --reason x", "unknown-name"),
        ("advance-clock missing-shipment --reason ' '", "invalid-value"),
        ("advance-clock two-favours --reason x", "ruled-out"),
        ("set-clock missing-shipment 13", "invalid-value"),
        ("adjust-resource jake gold -15.5 --reason x", "not-enough"),
        ("adjust-resource jake spell_slots.2nd -3 --reason x", "not-enough"),
        ("update-pc --gold -1", "invalid-value"),
        ("update-pc --set spell_slots.1st.current=9", "invalid-value"),
        ("move-item lute --from jake --to pip", "not-held"),
        ("move-item candle --from jake --quantity 4", "not-held"),
        ("move-item token --from pip --to elara", "not-held"),
        ("move-item pearl --from marlena --to jake --price 100", "not-enough"),
        ("advance-time -1", "ruled-out"),
        ("advance-time 0 --to dawn", "ruled-out"),
        ("advance-time 36501", "too-large"),
        ("record-event x --day 6", "ruled-out"),
        ("spend-time-with lorcan --activity x", "ruled-out"),
        ("promote-companion marlena --reason x", "ruled-out"),
        ("set-scene --location pier-nine --present pip --present lorcan", "ruled-out"),
        ("set-scene --location pier-nine --present nobody", "unknown-name"),
        ("update-entity marlena --set temperament=jolly", "invalid-value"),
        ("update-entity marlena --set relationships=[]", "wrong-tool"),
        ("update-entity missing-shipment --set clock_filled=1", "wrong-tool"),
        ("update-entity seagate --set parent=pier-nine", "ruled-out"),
        ("start-session", "ruled-out"),
    ] {
        let error = table.refuses(line, code);
        assert!(error.path().or(error.argument()).is_some(), "{line} has no place");
    }
    assert!(!table.root.join(".palimpsest").exists());
}

#[test]
fn what_is_due_stays_until_it_is_answered() {
    let table = Table::seagate();
    let receipt = table.json("advance-clock missing-shipment 9 --reason Dawdling");
    assert_eq!(
        (&receipt["changes"][0]["after"], &receipt["follow_ups"][1]["tool"]),
        (&json!(8), &json!("advance_front"))
    );
    table.play(&["advance-time 2 --to evening"]);
    lacks(&table.text("context"), &["**DUE** Reading lessons"]);
    table.play(&["advance-time --to night"]);
    has(
        &table.text("context --budget 300"),
        &[
            "**DUE** Find the missing shipment: the clock is full: The cargo sails",
            "**DUE** Reading lessons: it was due day 7, evening (today): Pip waits",
        ],
    );
    table.play(&["set-clock missing-shipment 8 --filled 0", "update-thread reading-lessons --due-day 9"]);
    lacks(&table.text("context"), &["**DUE**"]);
}

#[test]
fn a_promise_surfaces_when_the_other_side_is_there() {
    let table = Table::seagate();
    lacks(&table.text("context"), &["Jake owes Pip: Reading"]);
    table.play(&["set-scene --enter pip"]);
    has(
        &table.text("context"),
        &[
            "### Promises Here\n- Jake owes Marlena: Two favours\n",
            "\n- Jake owes Pip: Reading lessons, due day 7",
        ],
    );
    assert_eq!(
        table.json("resolve-thread reading-lessons --reason 'A is for anchor'")["follow_ups"][0]["args"]["delta"],
        1
    );
    assert_eq!(table.field("reading-lessons", "outcome"), "kept");
}

#[test]
fn time_keeps_the_word_the_hour_and_the_calendar_in_step() {
    let table = Table::seagate();
    table.play(&["advance-time --hours 6 --minutes 30"]);
    assert_eq!(
        table.read("canon/temporal-index.json"),
        "{\n  \"current_day\": 5,\n  \"current_time\": \"afternoon\",\n  \"session\": 5,\n  \"hour\": \"14:30\"\n}\n"
    );
    has(
        &table.text("advance-time --to dawn"),
        &["Day 6, dawn (05:00)", "The harbor patrol closes in 2/6 → 3/6"],
    );
    let receipt = table.json("advance-time 2").to_string();
    lacks(&receipt, &["long walk", "long-walk"]);
    assert_eq!(
        (table.field("the-long-walk", "clock_filled"), table.field("missing-shipment", "clock_filled")),
        (json!(2), json!(5))
    );
    let ironvale = Table::copy_of(&project("campaigns/ironvale"));
    has(&ironvale.text("status"), &["Day 12 (Rest, 33 Ashfall 61 of the Charter)"]);
    has(&ironvale.text("advance-time 3"), &["The hired men 3/6 → 4/6"]);
    has(&ironvale.text("status"), &["UNTOUCHED\n  Flour on credit: 7 days"]);
    has(
        &ironvale.text("advance-time 37"),
        &["(Quench, 1 Thaw 62 of the Charter)", "DUE: The hired men", "DUE: Flour on credit"],
    );
}

#[test]
fn the_timeline_gains_missing_days_and_times_in_order() {
    let table = Table::seagate();
    table.play(&[
        "record-event Now",
        "record-event Earlier --day 3 --time 23:00",
        "record-event Noon --day 1 --time midday",
        "record-event Hush --secret",
    ]);
    let timeline = table.read("canon/timeline.md");
    let positions = [
        "### Dawn",
        "### Midday\n- Noon",
        "### Afternoon",
        "## Day 2",
        "## Day 3\n\n### Night\n- Earlier",
        "## Day 5 (Session 05 - 2026-03-16)\n\n### Morning\n- Now",
    ]
    .map(|part| timeline.find(part).expect(part));
    assert!(positions.is_sorted(), "{timeline}");
    lacks(&timeline, &["Hush"]);
}

#[test]
fn things_and_amounts_change_hands_exactly() {
    let table = Table::seagate();
    table.play(&[
        "move-item token --to marlena",
        "move-item candles --from jake --to pip --quantity 2",
        "move-item ink --from marlena --to jake --price 0.1 --condition dry",
    ]);
    table.play(&[
        "adjust-resource jake gold -0.2 --reason x",
        "adjust-resource jake hp 99 --reason x",
        "update-pc --add-condition 'exhaustion 1' --add-condition wet",
        "update-pc --add-condition 'Exhaustion 2'",
    ]);
    assert_eq!(
        table.field("jake", "inventory/carried"),
        json!(["[[lorcans-daybook]]", "spellbook", {"item": "candle", "quantity": 1}, {"item": "ink", "condition": "dry"}])
    );
    assert_eq!(
        (table.field("token", "owner"), table.field("marlena", "inventory/carried/0")),
        (json!("[[marlena]]"), json!("[[brass-courier-token]]"))
    );
    assert_eq!(
        ["gold", "hp_current", "conditions"].map(|key| table.field("jake", key)),
        [json!(14.7), json!(18), json!(["Exhaustion 2", "wet"])]
    );
    table.play(&["move-item token --from marlena --to pier-nine", "update-entity daybook --set owner=elara"]);
    assert_eq!(
        [
            table.field("token", "owner"),
            table.field("token", "location"),
            table.field("elara", "inventory/carried/0")
        ],
        [json!(null), json!("[[pier-nine]]"), json!("[[lorcans-daybook]]")]
    );
    lacks(&table.field("jake", "inventory").to_string(), &["daybook"]);
}

#[test]
fn tiers_unlock_behaviour_and_hostility_asks_for_a_thread() {
    let table = Table::seagate();
    let follow_up = &table.json("update-relationship pip -5 --reason 'Turned him in'")["follow_ups"][0];
    assert!(follow_up.is_null(), "Pip shares a live thread with Jake already");
    let follow_up =
        table.json("update-relationship red-sashes -1 --reason 'A second handcart'")["follow_ups"][0].clone();
    has(
        &table.text("context"),
        &[
            "The Red Sashes is hostile (-2) toward Jake, and no thread",
            "Reputation: The Red Sashes hostile (-2)",
        ],
    );
    table.vault.call("add_thread", follow_up["args"].clone()).unwrap();
    lacks(&table.text("context"), &["no thread says"]);
    table.play(&[
        "spend-time-with marlena --activity Supper",
        "promote-companion marlena --reason 'She comes'",
        "set-scene --location pier-nine",
    ]);
    table.play(&["update-relationship jake 2 --toward marlena --title Anchor --reason 'She came'"]);
    has(
        &table.text("context"),
        &[
            "**Marlena** (component dealer, companion)",
            "bonded (+3): stands by you",
            "Feels: Toward Marlena: **trusted (+2)**, Anchor",
        ],
    );
    assert_eq!(table.field("marlena", "location"), "[[pier-nine]]");
}

#[test]
fn a_visit_counts_once_a_day_and_party_means_everyone() {
    let table = Table::copy_of(&project("campaigns/ironvale"));
    table.refuses("update-relationship tarn 1 --reason x", "ambiguous-name");
    table.play(&[
        "spend-time-with tarn --pc party --activity Hauling",
        "spend-time-with tarn --pc odo --activity Prayers",
        "adjust-resource party rations -1 --reason Supper",
    ]);
    let tiers = table.json("get-npc-relationships tarn")["relationships"].clone();
    assert_eq!(
        tiers
            .as_array()
            .unwrap()
            .iter()
            .map(|relationship| relationship["label"].as_str().unwrap())
            .collect::<Vec<_>>(),
        ["neighbour"; 4]
    );
    assert_eq!(tiers[2]["reasons"], json!(["Prayers", "Hauling"]));
    has(
        table.refuses("adjust-resource party rations -1 --reason Breakfast", "not-enough").message(),
        &["Odo has 0 rations"],
    );
    table.play(&["retire-pc odo --heir yeva --reason 'Called away'"]);
    assert_eq!(
        [
            table.field("flour-on-credit", "owed_by"),
            table.field("yeva", "links/0/kind"),
            table.field("odo", "status")
        ],
        ["[[yeva]]", "heir", "retired"]
    );
    assert_eq!(table.json("status")["scene"]["present"], json!(["brannoch", "ilse", "yeva", "agent-crake"]));
}

#[test]
fn moving_the_focal_pc_starts_a_scene_and_the_dead_leave_it() {
    let table = Table::seagate();
    table.play(&["update-pc --location gilded-quill", "update-entity jorah --set status=dead"]);
    assert_eq!(
        table.json("status")["scene"],
        json!({"location": "gilded-quill", "place": "The Gilded Quill", "present": ["jake", "elara", "gareth"], "situation": null})
    );
    has(&table.text("context Jorah"), &["**Jorah** (dead)"]);
}

#[test]
fn a_rename_mends_every_reference_hidden_ones_too() {
    let table = Table::seagate();
    table.write(
        "sessions/notes.md",
        "[[jorah]], [[Jorah#Role|the lad]], [him](../canon/npcs/jorah.md), `[[jorah]]`",
    );
    let before = table.notes();
    lacks(&table.json("rename-entity jorah 'Jorah Rime'").to_string(), &["long-walk"]);
    assert_eq!(
        table.read("sessions/notes.md"),
        "[[jorah-rime]], [[jorah-rime#Role|the lad]], [him](../canon/npcs/jorah-rime.md), `[[jorah]]`"
    );
    assert_eq!(
        [table.field("the-long-walk", "involves/1"), table.field("Jorah Rime", "aliases/0")],
        ["[[jorah-rime]]", "Jorah"]
    );
    table.play(&[
        "rename-entity the-tidewife 'Mother Brine' --gm",
        "rename-entity two-favours 'Three favours'",
    ]);
    has(&table.read("canon/npcs/jorah-rime.md"), &["[[mother-brine|the-tidewife]]"]);
    has(&table.read("canon/open-threads.md"), &["### [[three-favours|Three favours]]\n"]);
    table.play(&["undo", "undo", "undo"]);
    table.assert_notes(&before);
}

#[test]
fn a_merge_loses_no_text_and_reveals_no_secret() {
    let table = Table::seagate();
    let pip = table.read("canon/npcs/pip.md");
    table.play(&["merge-entity pip jorah --reason 'One boy'"]);
    let merged = table.read("canon/npcs/jorah.md");
    let prose = pip.split_once("# Pip\n").unwrap().1.lines().filter(|line| !line.starts_with('#'));
    has(&merged, &prose.chain(["role: pickpocket", "Hates lying to him"]).collect::<Vec<_>>());
    lacks(&table.text("show pip"), &["sister sleeps", "Hates lying", "Tidewife"]);
    assert_eq!(table.field("reading-lessons", "owed_to"), "[[jorah]]");
}

#[test]
fn a_mode_adds_its_guidance_and_spends_the_budget_on_its_types_first() {
    let table = Table::seagate();
    lacks(&table.text("context --budget 620"), &["pier at which"]);
    has(
        &table.text("context --budget 900 --mode mystery"),
        &["### How to Run This", "Never solve it", "pier at which"],
    );
    table.refuses("context --mode horror", "unknown-name");
}

#[test]
fn a_death_shows_in_its_threads_and_a_public_note_about_a_secret_gets_a_warning() {
    let table = Table::seagate();
    has(
        &table.json("update-entity pip --set status=deceased").to_string(),
        &["Pip still has a part in: Find the missing shipment"],
    );
    has(&table.text("context"), &["→ Dead: Pip"]);
    has(
        &table
            .json("add-thread Voice --description 'Jake hears her' --involves the-tidewife --gm")
            .to_string(),
        &["public-note"],
    );
    has(&table.text("adjust-resource jake '1st slots' -1 --reason Fog"), &["4 → 3"]);
    has(&table.text("context --as jake"), &["jeweller's glass"]);
}

#[test]
fn a_brief_gives_names_for_bare_links_and_remembers_an_old_name() {
    let table = Table::seagate();
    has(&table.text("context 'Where does Jake lodge?' --budget 4000"), &["He lodges with Elara"]);
    table.play(&["rename-entity marlena 'Mara Quill'"]);
    has(&table.text("context"), &["Also called Marlena"]);
}

#[test]
fn a_brief_drops_only_the_downtime_lines_that_advance_time_wrote() {
    let table = Table::seagate();
    table.play(&[
        "end-session",
        "advance-time 1",
        "advance-time 2 --to evening",
        "advance-time --minutes 30",
    ]);
    let session = table.read("sessions/session-05.md");
    has(&session, &["1 day passed → Day 6", "2 days passed → Day 8", "Time passed → Day 8", "(18:30)"]);
    lacks(&table.text("context"), &["passed → Day"]);

    let by_hand = [
        "The caravan passed → Day 7 at the gate",
        "2 days passed → Day 8, evening, and the bridge fell",
        "3 days passed → Day 9 of the siege, night",
    ];
    table.write("sessions/session-05.md", format!("{}\n- {}\n", session.trim_end(), by_hand.join("\n- ")));
    let brief = table.text("context --budget 6000");
    has(&brief, &by_hand);
    assert_eq!(brief.matches("passed → Day").count(), by_hand.len());
}

#[test]
fn list_aligns_ids_by_their_width_on_a_terminal() {
    let table = Table::with(&[("canon/npcs/ana.md", "# Ana\n"), ("canon/npcs/酒保.md", "# 酒保\n")]);
    has(&table.text("list npc"), &["npc       ana   Ana", "npc       酒保  酒保"]);
}

#[test]
fn a_merge_warns_of_a_death_that_it_does_not_carry_over() {
    let table = Table::seagate();
    table.play(&["update-entity jorah --set status=deceased"]);
    has(
        &table.sh("merge-entity jorah gareth --reason Same"),
        &["Jorah was deceased, and Gareth stays rescued"],
    );
}

#[test]
fn a_removal_is_reported_as_the_note_had_it() {
    let table = Table::seagate();
    table.play(&["add-mark jake scar Burn --reason Fire", "link-entities pip elara --kind lodger"]);
    has(&table.text("add-mark jake curse Burn --lift --reason Healed"), &["scar \"Burn\" lifted"]);
    has(&table.read("canon/pcs/jake.md"), &["scar lifted: Burn"]);
    has(&table.text("link-entities elara pip --kind lodger --remove"), &["Pip is no longer lodger of Elara"]);
}

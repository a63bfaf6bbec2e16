//! The checks that read the story: what they find, and what they leave alone.

use crate::support::*;

/// The messages with this code, each after its line. `sessions` are numbered from 1.
fn found(code: &str, notes: &[(&str, &str)], sessions: &[&str]) -> Vec<String> {
    let table = Table::with(notes);
    for (index, text) in sessions.iter().enumerate() {
        table.write(&format!("sessions/session-{}.md", index + 1), text);
    }
    let report = table.json("check");
    let problems = report["problems"].as_array().unwrap().iter().filter(|problem| problem["code"] == code);
    problems.map(|problem| format!("{}: {}", problem["line"], problem["message"].as_str().unwrap())).collect()
}

#[test]
fn a_name_that_is_often_linked_is_reported_once() {
    let sessions = ["%%[[Old Mill]]%%\n\nTo [[Old Mill]].", "[[old mill|there]], [[Old Mill#Loft]]"];
    assert_eq!(
        found("missing-note", &[], &sessions),
        ["3: `Old Mill` is linked 3 times, in 2 notes, and has no note"]
    );
    let notes =
        [("palimpsest.md", "---\nexclude: [srd]\n---\n"), ("srd/Fireball.md", "x"), ("_gm/Cult.md", "x")];
    for link in [
        "![[map.png]]",
        "[[2024-01-05]]",
        "[[Session 9]]",
        "`[[Code]]`",
        "[[Fireball]]",
        "[[Cult]]",
        "%%[[Plan]]%%",
    ] {
        assert_eq!(found("missing-note", &notes, &[link, link, link]), [""; 0], "{link}");
    }
}

#[test]
fn one_name_in_several_spellings_is_one_finding() {
    let davrith = ("npcs/davrith.md", "# Davrith\n");
    let sessions = ["We met Davirith.", "Davrinth was gone."];
    let all = ["1: Davrith seems to be spelt in 3 ways: also Davirith, Davrinth"];
    assert_eq!(found("spelt-differently", &[davrith], &sessions), all);
    assert_eq!(
        found("spelt-differently", &[], &["We met Kellan, and paid Kellan.", "We left Kelan."]).len(),
        1
    );
    assert_eq!(
        found("spelt-differently", &[("locations/a.md", "# Mire's End\n")], &["We rode to Meyer's End."])
            .len(),
        1
    );
    assert_eq!(
        found("spelt-differently", &[("npcs/davrith.md", "# Davrith\nAsk Davrinth.\n")], &[]).len(),
        1
    );
    let aliased = ("npcs/davrith.md", "---\naliases: [Davirith, Davrinth]\n---\n");
    assert_eq!(found("spelt-differently", &[aliased], &sessions), [""; 0]);
    for text in [
        "We met Marla. We met Marta.",
        "We met Mario. We met Maria.",
        "We met Elira and Elara.",
        "We saw the Umbra. We saw the Umbral host.",
        "We met Vex. We met Vax.",
        "We met Davrith. %%He is Davirith.%%",
    ] {
        assert_eq!(found("spelt-differently", &[davrith], &[text]), [""; 0], "{text}");
    }
}

#[test]
fn two_notes_for_one_session_are_reported_unless_one_is_a_part_or_a_recap() {
    let text = "---\ndate: 2024-01-05\n---\nWe rode.\n";
    for (name, count) in
        [("session-1-again", 1), ("session-1 part 2", 0), ("session-1 recap", 0), ("session-1 prep", 0)]
    {
        assert_eq!(
            found("duplicate-session", &[(&format!("sessions/{name}.md"), text)], &[text]).len(),
            count,
            "{name}"
        );
    }
}

#[test]
fn the_dead_may_be_remembered_but_may_not_act() {
    let dead = ("npcs/boris.md", "---\nstatus: dead\n---\n# Boris\n");
    for (later, count) in [
        ("Boris pours the ale.", 1),
        ("At dawn [[boris]] attacked us.", 1),
        ("\"Go,\" said Boris.", 1),
        ("We remember how Boris laughed.", 0),
        ("Boris's corpse sits by the door.", 0),
        ("The ghost of Boris walks in.", 0),
        ("The widow of Boris walks in.", 0),
        ("## Flashback\n\nBoris pours the ale.", 0),
        ("Boris is resurrected.\n\nBoris pours the ale.", 0),
        ("%%Boris pours the ale.%% We drank.", 0),
    ] {
        assert_eq!(
            found("acts-after-death", &[dead], &["Boris nods. Ada killed Boris.", later]).len(),
            count,
            "{later}"
        );
    }
    let sessions = ["Boris nods.", "Boris waves.", "We came.\n\nBoris waves again."];
    assert_eq!(found("acts-after-death", &[dead], &sessions), [""; 0]);
    for note in [
        "---\nstatus: dead\ndied: Session 2\n---\n# Boris\n",
        "---\nstatus: dead\n---\n# Boris\n\n## Chronicle\n- Session 2 · status active → deceased · Drowned\n",
    ] {
        let act = "3: Boris died in session 2, and acts in session 3: \"Boris waves again.\"";
        assert_eq!(found("acts-after-death", &[("npcs/boris.md", note)], &sessions), [act]);
    }
}

#[test]
fn a_title_that_sounds_secret_is_reported_once_unless_it_is_story() {
    let notes = [
        ("npcs/a.md", "## Hidden Judgment\nx\n## The Hidden Grove\nx\n"),
        ("npcs/b.md", "## Hidden Judgment\nx\n"),
    ];
    assert_eq!(
        found("secret-near-miss", &notes, &["## A Hidden Room\nWe went in.\n"]),
        [
            "1: the heading \"Hidden Judgment\" is not secret, so players and narrators can read it (it is in 2 notes)"
        ]
    );
}

#[test]
fn a_spelling_that_is_listed_as_an_alias_is_not_reported() {
    let note = "---\naliases: [Meyer's End]\n---\n# Mire's End\n";
    assert_eq!(
        found("spelt-differently", &[("locations/a.md", note)], &["We rode to Meyer's End."]),
        [""; 0]
    );
}

#[test]
fn a_recap_warns_of_what_sounds_secret_and_a_plan_is_no_mention() {
    let session = "We met Mirela.\n\n- **Hidden Reality**: Mirela sold him\n- **Hidden Purpose**: to get rich\n\n\
                   ## 🔮 Looking Forward\n- Mirela burns the inn\n";
    let table =
        Table::with(&[("palimpsest.md", ""), ("npcs/mirela.md", "# Mirela\n"), ("Session 1.md", session)]);
    let recap = table.try_do("recap").unwrap();
    has(&recap.warnings[0].message, &["\"Hidden Purpose\" is not secret, so players"]);
    lacks(&(recap.text + &table.text("dossier Mirela")), &["sold him", "burns the inn"]);
    has(&table.sh("doctor"), &["sound secret but are not hidden"]);
}

//! What holds after any sequence of tools.

use std::collections::BTreeSet;

use palimpsest::Audience;
use palimpsest::Entity;
use proptest::prelude::*;
use serde_json::Value;

use crate::moves::{attempt, moves};
use crate::support::*;

fn assert_rules(table: &Table) {
    let gm = table.vault.with_audience(Audience::Gm);
    let notes = gm.list_entities(None).unwrap();
    let find = |link: &Value| {
        gm.get_entity(link.as_str().unwrap()).unwrap_or_else(|error| panic!("{link} leads nowhere: {error}"))
    };
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    for note in &notes {
        let fields = Value::from(note.frontmatter.clone());
        let assert_within = |value: &Value, low: f64, high: f64| {
            assert!(value.as_f64().is_none_or(|value| (low..=high).contains(&value)), "{}: {fields}", note.id)
        };
        assert_within(&fields["clock_filled"], 0.0, fields["clock_segments"].as_f64().unwrap_or(0.0));
        assert_within(&fields["hp_current"], 0.0, fields["hp_max"].as_f64().unwrap_or(f64::MAX));
        assert_within(&fields["gold"], 0.0, f64::MAX);
        assert_within(&fields["spell_slots"]["1st"]["current"], 0.0, 4.0);
        let relationships = list(&fields["relationships"]);
        for relationship in relationships.iter() {
            assert_within(&relationship["tier"], -3.0, 3.0);
        }
        let toward: BTreeSet<String> =
            relationships.iter().map(|relationship| find(&relationship["toward"]).id).collect();
        assert!(toward.len() == relationships.len() && !toward.contains(&note.id), "{}: {fields}", note.id);
        for link in list(&fields["involves"]) {
            find(&link);
        }
        for link in list(&fields["present"]) {
            assert_ne!(find(&link).frontmatter.get("status"), Some(&"deceased".into()));
        }
        if note.kind == "item" {
            let holds = |holder: &&Entity| {
                holder
                    .frontmatter
                    .get("inventory")
                    .is_some_and(|inventory| inventory.to_string().contains(&format!("[[{}]]", note.id)))
            };
            let holders: Vec<String> = notes.iter().filter(holds).map(|holder| holder.id.clone()).collect();
            assert_eq!(
                holders,
                Vec::from_iter(note.frontmatter.get("owner").map(|owner| find(owner).id)),
                "{}",
                note.id
            );
        }
    }
    assert_eq!(table.try_do("context --gm").unwrap().warnings, []);
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_rules_always_hold_and_undoing_everything_restores_every_byte(lines in moves(30)) {
        let table = Table::seagate();
        let mut states = vec![table.notes()];
        for line in &lines {
            if attempt(&table, line).is_ok_and(|reply| reply.json["status"] == "applied") {
                states.push(table.notes());
            } else {
                table.assert_notes(states.last().unwrap());
            }
        }
        assert_rules(&table);
        for state in states.iter().rev().skip(1) {
            table.play(&["undo"]);
            table.assert_notes(state);
        }
        table.refuses("undo", "nothing-to-undo");
        for state in states.iter().skip(1) {
            // A move may happen to say in public what a secret says. Only the GM can redo such a move.
            if let Err(error) = table.try_do("redo") {
                has(&error.to_string(), &["a secret into the open"]);
                table.play(&["redo --gm"]);
            }
            table.assert_notes(state);
        }
    }

    #[test]
    fn many_days_at_once_equal_as_many_single_days(days in 1..14_i64, paces in [0..5_i64, 0..5, 0..5], filled in 0..=4_i64) {
        let clocks = |steps: &[i64]| {
            let table = Table::seagate();
            table.play(&[
                &format!("set-clock missing-shipment 4 --filled {filled} --days-per-segment {}", paces[0]),
                &format!("update-entity scarlet-syndicate --set days_per_segment={}", paces[1]),
                &format!("create-front Undertow --secret --days-per-segment {}", paces[2]),
                "set-clock two-favours 12",
                "link-thread-to-front two-favours undertow --gm",
            ]);
            for days in steps {
                table.play(&[&format!("advance-time {days}")]);
            }
            let threads = table.vault.with_audience(Audience::Gm).list_entities(Some("thread")).unwrap();
            threads.into_iter().map(|thread| (thread.id, thread.frontmatter)).collect::<Vec<_>>()
        };
        prop_assert_eq!(clocks(&[days]), clocks(&vec![1; days as usize]));
    }
}

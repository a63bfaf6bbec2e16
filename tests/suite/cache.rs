//! The notes are the state: no cache, fresh or stale or broken, changes an answer.

use std::fs;
use std::time::{Duration, SystemTime};

use palimpsest::{Audience, Vault};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

fn cached(table: &Table) -> Vault {
    Vault::open_with(&table.root, options().cache_in(table.home.path().join("cache"))).unwrap()
}

fn answers(vault: &Vault) -> Vec<Value> {
    let calls = [
        ("context", json!({"message": "Ana and the salt"})),
        ("search", json!({"query": "salt rope bell", "budget": 4000})),
        ("list", json!({})),
    ];
    let audiences = [Audience::Narrator, Audience::Gm].map(|audience| vault.with_audience(audience));
    audiences
        .iter()
        .flat_map(|vault| calls.iter().map(|(tool, args)| vault.call(tool, args.clone()).unwrap().json))
        .collect()
}

/// Every text has the same length, so a file's size does not show that it was edited.
const TEXTS: [&str; 5] = [
    "salt salt rope\n\nbell bell bell\n",
    "rope bell salt\n\n%%salt bell %%\n",
    "---\ntriggers: [Ana]\n---\nsalt..\n",
    "---\nsecret: true\n---\nsalt bell\n",
    "tide tide tide\n\nrope tide tide\n",
];

proptest! {
    #![proptest_config(seeded(6))]

    #[test]
    fn a_cache_updated_edit_by_edit_answers_as_a_rebuilt_one(edits in proptest::collection::vec((0..40_usize, 0..8_usize), 4..14)) {
        prop_assert!(TEXTS.iter().all(|text| text.len() == TEXTS[0].len()));
        let table = Table::with(&[]);
        let path = |number: usize| table.root.join(format!("n{number}.md"));
        let set_time = |number, time| fs::File::options().write(true).open(path(number)).unwrap().set_modified(time).unwrap();
        let mut time = SystemTime::now() - Duration::from_secs(3600);
        let mut write = |number: usize, text: &str| {
            fs::write(path(number), text).unwrap();
            // On Windows only the size and this time tell one file from another.
            if cfg!(windows) {
                time += Duration::from_secs(1);
                set_time(number, time);
            }
        };
        for number in 0..40 {
            write(number, TEXTS[number % 5]);
        }
        let modified = fs::metadata(path(0)).unwrap().modified().unwrap();
        let long_lived = cached(&table);
        for (number, action) in edits {
            match action {
                // The size and the time stay as they were, as within one tick of a coarse clock.
                0..5 => {
                    write(number, TEXTS[action]);
                    if cfg!(unix) {
                        set_time(number, modified);
                    }
                }
                // These two fail if an earlier step took the file away.
                5 => drop(fs::remove_file(path(number))),
                6 => drop(fs::rename(path(number), path((number + 1) % 40))),
                _ => {
                    for step in 0..15 {
                        write((number + step) % 40, TEXTS[(number + 2 * step) % 5]);
                    }
                }
            }
            let rebuilt = answers(&Vault::open_with(&table.root, options()).unwrap());
            prop_assert_eq!(&answers(&cached(&table)), &rebuilt);
            prop_assert_eq!(&answers(&long_lived), &rebuilt);
        }
    }
}

#[test]
fn a_broken_cache_and_a_lost_ledger_change_no_context() {
    let table = Table::seagate();
    table.play(&["update-relationship marlena 1 --reason Supper", "advance-time 3"]);
    let (cache, expected) = (table.home.path().join("cache"), answers(&cached(&table)));
    let files = files_in(&cache);
    assert!(files.keys().any(|path| path.contains("shard-")));
    fs::remove_dir_all(table.root.join("_gm/ledger")).unwrap();
    for (path, mut bytes) in files {
        for byte in bytes.iter_mut().skip(96).step_by(97) {
            *byte ^= 1;
        }
        fs::write(cache.join(path), bytes).unwrap();
    }
    assert_eq!(answers(&cached(&table)), expected);
    fs::remove_dir_all(&cache).unwrap();
    fs::write(&cache, "in the way").unwrap();
    assert_eq!(answers(&cached(&table)), expected);
}

#[test]
fn a_change_of_settings_shows_at_once_and_reading_writes_nothing() {
    let table = Table::seagate();
    let before = files_in(&table.root);
    has(&table.sh("search bootlace"), &["marlena"]);
    for line in ["context token", "status", "log", "review", "tidy", "prep --gm"] {
        table.sh(line);
    }
    assert!(files_in(&table.root) == before);
    table.edit("palimpsest.md", "format: 1", "secret_headings: [Appearance]");
    lacks(&table.sh("search bootlace"), &["marlena"]);
}

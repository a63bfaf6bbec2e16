//! The fuzz targets, on each file of `fixtures/fuzz/` and on seeded mutations of them.

#[path = "../fuzz/targets/mod.rs"]
mod targets;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::support::*;

const PIECES: &[&str] = &[
    "---\n",
    "%%",
    "```",
    "[[",
    "]]",
    "\r\n",
    "\n",
    "## ",
    "~~",
    ": ",
    "- ",
    "\"",
    "é",
    "9223372036854775807",
    " ",
    "{",
    "*",
];

fn samples(target: &str) -> Vec<Vec<u8>> {
    files_in(&project(&format!("fixtures/fuzz/{target}"))).into_values().collect()
}

#[test]
fn every_sample_and_past_finding_passes() {
    for (name, target) in targets::ALL {
        let samples = samples(name);
        assert!(!samples.is_empty(), "{name}");
        for bytes in samples {
            target(&bytes, true);
        }
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn mutations_of_the_samples_pass(sample: Index, splices in proptest::collection::vec((any::<Index>(), 0..6_usize, select(PIECES)), 1..4)) {
        for (name, target) in targets::ALL {
            let mut bytes = sample.get(&samples(name)).clone();
            for (position, removed, piece) in &splices {
                let start = position.index(bytes.len() + 1);
                bytes.splice(start..bytes.len().min(start + removed), piece.bytes());
            }
            target(&bytes, true);
        }
    }
}

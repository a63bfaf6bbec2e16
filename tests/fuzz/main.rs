//! libFuzzer's way into `targets/`. `tests/fuzz/run` starts it.

#![no_main]

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<targets::Target> = LazyLock::new(|| {
    let name = std::env::var("PARSER").expect("PARSER names a target");
    targets::ALL.iter().find(|(target_name, _)| *target_name == name).expect("PARSER names a target").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(
    bytes,
    bytes.iter().map(|byte| usize::from(*byte)).sum::<usize>() % 32 == 0
));

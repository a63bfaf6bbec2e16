//! Files saved as people really save them give the same result as clean ones, or name the cause.

use crate::exchange::{importing, lorebook};
use crate::support::*;

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

/// Returns the text saved in four ways: with a BOM and CRLF, with the `replacements` made, and as UTF-16
/// in both byte orders.
fn saved_variants(text: &str, replacements: &[(&str, &str)]) -> Vec<Vec<u8>> {
    let mut replaced = text.to_owned();
    for (old, new) in replacements {
        assert!(replaced.contains(old), "{old}");
        replaced = replaced.replace(old, new);
    }
    let crlf = text.replace('\n', "\r\n");
    vec![
        format!("\u{feff}{crlf}").into(),
        replaced.into(),
        utf16(&crlf, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ]
}

#[test]
fn a_note_and_the_time_file_are_read_however_they_were_saved() {
    for (path, replacements, write) in [
        (
            "canon/threads/missing-shipment.md",
            [("clock_filled: 5", "Clock_Filled: \"5\""), ("urgent", "Urgent")],
            "advance-clock missing-shipment --reason Night",
        ),
        (
            "canon/temporal-index.json",
            [("\"current_day\": 5", "\"Current_Day\": \"5\""), ("morning", "Morning")],
            "advance-time 1",
        ),
    ] {
        let clean = Table::seagate();
        let (text, before) = (clean.read(path), clean.text("context"));
        clean.play(&[write]);
        for (variant, bytes) in saved_variants(&text, &replacements).into_iter().enumerate() {
            let table = Table::seagate();
            table.write(path, bytes);
            assert_eq!(table.text("context"), before, "{path}, variant {variant}");
            match variant {
                0 | 1 => {
                    table.play(&[write]);
                    assert_eq!(table.text("context"), clean.text("context"));
                }
                _ => has(table.refuses(write, "broken-note").message(), &["UTF-16"]),
            }
        }
    }
}

#[test]
fn a_batch_and_a_lorebook_are_read_however_they_were_saved() {
    let batch = "[\n{\"tool\": \"advance_clock\", \"args\": {\"thread\": \"missing-shipment\", \"segments\": 2, \"reason\": \"Café\"}}\n]\n";
    let book = format!("{:#}", lorebook());
    for (command, text, replacements) in [
        ("apply", batch, [("\"tool\"", "\"Tool\""), (": 2", ": \"2\""), ("\"reason\"", "\"Reason\"")]),
        (
            "import",
            &book,
            [("\"key\"", "\"Key\""), ("\"order\": 100", "\"order\": \"100\""), ("true", "\"True\"")],
        ),
    ] {
        let result = |bytes: Vec<u8>| {
            let table = Table::seagate();
            table.play(&[&importing(&table, bytes).replacen("import", command, 1)]);
            table.notes()
        };
        let clean = result(text.into());
        for (variant, bytes) in saved_variants(text, &replacements).into_iter().enumerate() {
            assert!(result(bytes) == clean, "{command}, variant {variant}");
        }
    }
}

#[test]
fn a_stray_byte_does_not_uncover_a_secret_heading_in_another_script() {
    let table = Table::with(&[]);
    table.write(
        "npcs/ana.md",
        [&b"Caf\xe9 "[..], "у реки.\n\n## Секреты\nShe poisoned the well.\n".as_bytes()].concat(),
    );
    has(&table.text("show ana"), &["у реки"]);
    lacks(&table.text("show ana"), &["poisoned"]);
}

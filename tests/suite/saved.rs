//! Files saved as people really save them give the same result as clean ones, or name the cause.

use crate::exchange::{importing, lorebook};
use crate::support::*;

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes_of).collect()
}

/// The text in each encoding, and with each of `respelt` replaced.
fn ways(text: &str, respelt: &[(&str, &str)]) -> Vec<Vec<u8>> {
    let respelt = respelt.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    let crlf = text.replace('\n', "\r\n");
    vec![
        format!("\u{feff}{crlf}").into(),
        respelt.into(),
        utf16(&crlf, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ]
}

#[test]
fn a_note_and_the_time() {
    for (path, respelt, write) in [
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
        for (way, bytes) in ways(&text, &respelt).into_iter().enumerate() {
            let table = Table::seagate();
            table.write(path, bytes);
            assert_eq!(table.text("context"), before, "{path}, way {way}");
            match way {
                0 | 1 => assert_eq!((table.play(&[write]), table.text("context")).1, clean.text("context")),
                _ => has(table.refuses(write, "broken-note").message(), &["UTF-16"]),
            }
        }
    }
}

#[test]
fn a_batch_and_a_lorebook() {
    let batch = "[\n{\"tool\": \"advance_clock\", \"args\": {\"thread\": \"missing-shipment\", \"segments\": 2, \"reason\": \"Café\"}}\n]\n";
    let book = format!("{:#}", lorebook());
    for (command, text, respelt) in [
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
        ways(text, &respelt)
            .into_iter()
            .enumerate()
            .for_each(|(way, bytes)| assert!(result(bytes) == clean, "{command}, way {way}"));
    }
}

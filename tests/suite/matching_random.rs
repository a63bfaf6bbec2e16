//! Whatever a simulated player does, the exchanges that stand are those of the chat that stands.

use palimpsest::llm::chat::matching::{Hints, Kind};
use proptest::prelude::*;
use serde_json::Value;

use crate::chat_client::{Client, Move, Style, moves, styles};
use crate::matching_table::Table;
use crate::support::seeded;

/// Some replies are very short, some have two paragraphs, and all come with white space that the client trims.
fn serve(table: &mut Table, count: &mut usize, messages: &[Value], is_stream: bool) -> String {
    *count += 1;
    let reply = match *count % 6 {
        0 => format!("No{count}."),
        1 => format!("\nThe bell rings {count} times.\n\nMaren counts to {count}. "),
        _ => format!("Reply {count} begins. The barge drifts past the ferry.\n"),
    };
    let interpretation = table.ask(messages, is_stream, &Hints::default(), &reply);
    assert_eq!(interpretation.kind == Kind::NotPlay, !is_stream, "{messages:?}");
    reply
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn what_stands_is_the_chat_that_stands(
        style in styles(),
        steps in prop::collection::vec((moves(), prop::bool::weighted(0.1)), 0..40),
    ) {
        let (mut table, mut count) = (Table::default(), 0);
        let mut client = Client::start(style, &mut |messages, is_stream| serve(&mut table, &mut count, &messages, is_stream));
        for (step, restarts) in steps.into_iter().chain([(Move::Send, false), (Move::Send, false)]) {
            if restarts {
                table.restart();
            }
            let taken_back = table.taken_back.len();
            client.play(&step, &mut |messages, is_stream| serve(&mut table, &mut count, &messages, is_stream));
            let changes_the_past = matches!(step, Move::Edit(_) | Move::Delete(_) | Move::DeleteFrom(_) | Move::Branch(_) | Move::Return(_));
            prop_assert!(changes_the_past || table.taken_back.len() == taken_back, "{}", client.last_requests());
            if changes_the_past || matches!(step, Move::Send) {
                prop_assert_eq!(table.exchanges(), client.exchanges(), "{}", client.last_requests());
            }
        }
    }
}

#[test]
fn twenty_clients_that_open_alike_lose_no_turn() {
    let (mut table, mut count) = (Table::default(), 0);
    let mut server = |messages: Vec<Value>, is_stream| serve(&mut table, &mut count, &messages, is_stream);
    let style = |number: usize| Style {
        is_tavern: number < 10,
        window: (number % 2 == 1).then_some(6),
        repeats: true,
        ..Style::default()
    };
    let mut clients: Vec<Client> = (0..20).map(|number| Client::start(style(number), &mut server)).collect();
    for step in [Move::Send, Move::Swipe, Move::Send, Move::Send, Move::Send, Move::Send] {
        clients.iter_mut().for_each(|client| client.play(&step, &mut server));
    }
    let mut expected: Vec<_> = clients.iter().flat_map(Client::exchanges).collect();
    let mut kept = table.exchanges();
    expected.sort();
    kept.sort();
    assert_eq!((kept, table.taken_back.len()), (expected, 0));
}

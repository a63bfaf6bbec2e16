//! Random swipes, edits, deletions, branches and restarts leave the notes of playing only the final chat.
//!
//! The notes are compared byte for byte, apart from the ids of events, blocks, proposals and turns.

use proptest::prelude::*;
use proptest::sample::Index;

use crate::endpoint::Endpoint;
use crate::follow_support::*;
use crate::support::*;

const CONTINUE: &str = "[Continue your last message without repeating its original content.]";
const HAPPENINGS: [&str; 12] = [
    "It costs you 4 gold.",
    "It costs you 9 gold.",
    "You earn 6 gold.",
    "You may win 3 gold.",
    "In comes Brannoch Tull.",
    "Warmer grows Brannoch Tull.",
    "You walk to Pier Nine.",
    "You walk to The Salty Sigil.",
    "You find a lantern.",
    "A day passes.",
    "You take on The Ferry Job.",
    "Nothing stirs at all.",
];
const WORDS: [&str; 16] = [
    "amber", "brine", "cobble", "dusk", "ember", "fathom", "gale", "hawser", "ingot", "jetsam", "keel",
    "lichen", "mist", "nettle", "oakum", "pitch",
];

/// An `Index` picks a turn. The first turn is left alone, since a chat without it is a new chat.
#[derive(Debug, Clone)]
enum Move {
    Send(&'static str),
    Swipe(&'static str),
    /// Makes another reply, and goes back to the earlier one.
    SwipeAndReturn(&'static str),
    Continue(&'static str),
    EditMessage(Index),
    EditReply(Index, &'static str),
    DeleteTurn(Index),
    Branch(Index),
    ReturnToBranch(Index),
    Restart,
    WaitForReader,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let happening = || proptest::sample::select(&HAPPENINGS[..]);
    let one = prop_oneof![
        9 => happening().prop_map(Move::Send),
        2 => happening().prop_map(Move::Swipe),
        1 => happening().prop_map(Move::SwipeAndReturn),
        1 => happening().prop_map(Move::Continue),
        1 => any::<Index>().prop_map(Move::EditMessage),
        2 => (any::<Index>(), happening()).prop_map(|(turn, happening)| Move::EditReply(turn, happening)),
        2 => any::<Index>().prop_map(Move::DeleteTurn),
        2 => any::<Index>().prop_map(Move::Branch),
        2 => any::<Index>().prop_map(Move::ReturnToBranch),
        2 => Just(Move::Restart),
        5 => Just(Move::WaitForReader),
    ];
    proptest::collection::vec(one, 16..28)
}

/// Words that no other `number` gives.
fn scenery(number: usize) -> String {
    let word = |step: usize| format!("{}{number}", WORDS[(number * 7 + step * 3) % WORDS.len()]);
    (0..5).map(word).collect::<Vec<_>>().join(" ")
}

/// Makes the moves, and returns the chat that stands.
fn make_moves(table: &Table, reader: &Endpoint, moves: &[Move]) -> Chat {
    let mut server = Server::start(table, reader);
    let (mut chat, mut branches) = (Chat::default(), Vec::<Chat>::new());
    server.say(&mut chat, "I sit down by the fire", "The logs crackle in the hearth.");
    server.say(&mut chat, "I order some soup", "It costs you 1 gold. The bowl is chipped.");
    for (number, step) in moves.iter().enumerate() {
        let message = format!("I try {}", scenery(2 * number));
        let reply = |happening: &str| format!("{happening} You notice {}.", scenery(2 * number + 1));
        let turn_count = chat.messages.len() / 2;
        let start_of = |turn: &Index| 2 + 2 * turn.index(turn_count - 1);
        match step {
            Move::Send(happening) => drop(server.say(&mut chat, &message, &reply(happening))),
            Move::Restart => {
                drop(server);
                server = Server::start(table, reader);
            }
            Move::WaitForReader => server.game.wait_for_reader().unwrap(),
            Move::ReturnToBranch(branch) if !branches.is_empty() => {
                let branch = branch.index(branches.len());
                std::mem::swap(&mut chat, &mut branches[branch]);
            }
            Move::ReturnToBranch(_) => {}
            _ if turn_count == 1 => {}
            Move::Swipe(happening) | Move::SwipeAndReturn(happening) => {
                let (role, earlier) = chat.messages.pop().unwrap();
                server.request(&chat, None, &reply(happening)).unwrap();
                chat.messages
                    .push((role, if let Move::Swipe(_) = step { reply(happening) } else { earlier }));
            }
            Move::Continue(happening) => {
                server.request(&chat, Some(CONTINUE), &reply(happening)).unwrap();
                chat.messages.last_mut().unwrap().1 += &format!(" {}", reply(happening));
            }
            Move::EditMessage(turn) => chat.messages[start_of(turn)].1 = message,
            Move::EditReply(turn, happening) => chat.messages[start_of(turn) + 1].1 = reply(happening),
            Move::DeleteTurn(turn) => drop(chat.messages.drain(start_of(turn)..start_of(turn) + 2)),
            Move::Branch(turn) => {
                branches.push(chat.clone());
                chat.messages.truncate(start_of(turn));
            }
        }
    }
    server.say(&mut chat, "I call it a night", "The candle gutters out.");
    server.game.wait_for_reader().unwrap();
    chat
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn the_notes_are_those_of_playing_only_the_final_chat(moves in moves()) {
        let (winding, straight, reader) = (Table::seagate(), Table::seagate(), Endpoint::answering(read));
        let chat = make_moves(&winding, &reader, &moves);

        let (server, mut replayed) = (Server::start(&straight, &reader), Chat::default());
        for turn in chat.messages.chunks(2) {
            server.say(&mut replayed, &turn[0].1, &turn[1].1);
            server.game.wait_for_reader().unwrap();
        }
        let (found, expected) = (notes_without_ids(&winding), notes_without_ids(&straight));
        has(&straight.read("sessions/session-05.md"), &["The logs crackle"]);
        for (found, expected) in found.iter().zip(&expected) {
            prop_assert_eq!(found, expected);
        }
        prop_assert_eq!(found.len(), expected.len());
    }
}

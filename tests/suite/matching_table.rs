//! Turn matching with a list in place of the campaign.

use palimpsest::llm::chat::matching::{Changes, Chats, Exchange, Hints, Interpretation};
use serde_json::Value;

#[derive(Default)]
pub struct Table {
    pub chats: Chats,
    /// The exchanges that stand, in the order in which they were kept
    pub kept: Vec<Exchange>,
    pub taken_back: Vec<Exchange>,
}

impl Table {
    /// Interprets a request, applies its changes, and serves `reply`.
    pub fn ask(&mut self, messages: &[Value], is_stream: bool, hints: &Hints, reply: &str) -> Interpretation {
        let interpretation = self.chats.interpret(messages, is_stream, hints);
        self.apply(&interpretation.changes);
        self.chats.served(interpretation.request, &[reply.to_owned()]);
        interpretation
    }

    pub fn apply(&mut self, changes: &Changes) {
        for id in &changes.take_back {
            let position = self.kept.iter().rposition(|exchange| exchange.id == *id).expect("it stands");
            let exchange = self.kept.remove(position);
            assert!(
                self.kept[position..].iter().all(|later| later.chat != exchange.chat),
                "the newest goes first"
            );
            self.taken_back.push(exchange);
        }
        for exchange in &changes.keep {
            let find =
                |id| self.taken_back.iter().find(|earlier| earlier.id == id).expect("it was taken back");
            self.kept.push(Exchange { id: exchange.id, ..exchange.restores.map_or(exchange, find).clone() });
        }
    }

    pub fn restart(&mut self) {
        self.chats = serde_json::from_slice(&serde_json::to_vec(&self.chats).unwrap()).unwrap();
    }

    pub fn exchanges(&self) -> Vec<(String, String)> {
        self.kept.iter().map(|exchange| (exchange.message.clone(), exchange.reply.clone())).collect()
    }
}

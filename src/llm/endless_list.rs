//! Detects a list that never ends. A small model may repeat its entries until it runs out of tokens, however
//! high the limit is.

use serde_json::Value;

/// A list that has its last entry this often would never have ended.
const MIN_REPEATS: usize = 4;
/// The end of the last whole entry is looked for among this many last commas.
const MAX_COMMAS_IN_ENTRY: usize = 64;
/// An answer is checked each time that it has grown by an eighth, so that a long one is not parsed too often.
const GROWTH_DIVISOR: usize = 8;

/// Returns the answer up to the last whole entry of its list under `key`, if that entry has come several times.
pub fn close(answer: &str, key: &str) -> Option<Value> {
    let text = &answer[answer.find('{')?..];
    let mut ends = text.rmatch_indices(',').take(MAX_COMMAS_IN_ENTRY);
    let json: Value = ends.find_map(|(end, _)| serde_json::from_str(&format!("{}]}}", &text[..end])).ok())?;
    let list = json.get(key)?.as_array()?;
    let repeats = list.iter().filter(|entry| Some(*entry) == list.last()).count();
    (repeats >= MIN_REPEATS).then_some(json)
}

/// Follows an answer as it arrives, so that an endless one need not be waited for.
pub struct Watcher<'a> {
    key: &'a str,
    answer: String,
    next_check: usize,
}

impl<'a> Watcher<'a> {
    pub fn new(key: &'a str) -> Self {
        Self { key, answer: String::new(), next_check: 0 }
    }

    /// Takes the next piece of the answer, and returns true once its list is endless.
    pub fn is_endless_after(&mut self, piece: &str) -> bool {
        self.answer += piece;
        // An answer that starts with anything else may be thinking, and a list in that is only a draft.
        if self.answer.len() < self.next_check || !self.answer.trim_start().starts_with(['{', '`']) {
            return false;
        }
        self.next_check = self.answer.len() + self.answer.len() / GROWTH_DIVISOR;
        close(&self.answer, self.key).is_some()
    }
}

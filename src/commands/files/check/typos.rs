//! Guesses which note a misspelt name was meant for.

use std::collections::HashMap;

use crate::engine::visibility::View;
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::search::Row;

/// The names of all visible notes, grouped so that a look-up compares few of them.
pub struct TypoIndex<'a> {
    /// By a name's digits, and then by its length in bytes. "Guard 2" is no typo for "Guard 3".
    groups: HashMap<String, HashMap<usize, Vec<KnownName<'a>>>>,
}

struct KnownName<'a> {
    /// The name's position among all names. If several names fit, the first is suggested.
    position: usize,
    folded: &'a str,
    letters: u64,
    row: &'a Row,
}

impl<'a> TypoIndex<'a> {
    pub fn new(view: &'a View<'_>) -> Self {
        let mut groups: HashMap<String, HashMap<usize, Vec<KnownName<'a>>>> = HashMap::new();
        let names = view.rows().flat_map(|row| row.names().map(move |(_, name)| (name, row)));
        for (position, (folded, row)) in names.enumerate() {
            let group = groups.entry(digits(folded)).or_default().entry(folded.len()).or_default();
            group.push(KnownName { position, folded, letters: letter_set(folded), row });
        }
        Self { groups }
    }

    /// A note of these types whose name is one edit away from `name`, or two if `name` is long.
    pub fn intended_note(&self, name: &str, kinds: &[Kind]) -> Option<&'a Row> {
        let name = name_key(name);
        let max_edits = match name.chars().count() {
            0..4 => return None,
            4..9 => 1,
            _ => 2,
        };
        let letters = letter_set(&name);
        let fits = |known: &&KnownName<'_>| {
            // One edit removes at most one letter and adds at most one. That rules most names out cheaply.
            (known.letters ^ letters).count_ones() as usize <= 2 * max_edits
                && known.row.kind.is_among(kinds)
                && share_an_end(known.folded, &name)
                && (1..=max_edits).contains(&strsim::osa_distance(known.folded, &name))
        };
        let by_length = self.groups.get(&digits(&name))?;
        let lengths = name.len().saturating_sub(2 * max_edits)..=name.len() + 2 * max_edits;
        let candidates = lengths.filter_map(|length| by_length.get(&length)?.iter().find(fits));
        candidates.min_by_key(|known| known.position).map(|known| known.row)
    }
}

fn digits(name: &str) -> String {
    name.chars().filter(char::is_ascii_digit).collect()
}

/// One bit for each character that occurs in `name`. Different characters may share a bit.
fn letter_set(name: &str) -> u64 {
    name.chars().fold(0, |bits, letter| bits | 1 << (u32::from(letter) % 64))
}

fn share_an_end(a: &str, b: &str) -> bool {
    a.bytes().next() == b.bytes().next() || a.bytes().next_back() == b.bytes().next_back()
}

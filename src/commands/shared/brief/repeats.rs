//! Keeps a page from saying the same thing twice.

use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::fit::{Address, Page, PieceState};
use super::item::{Line, Piece, Rank, Repeats};
use crate::markdown::readable;

/// A shorter sentence, such as "He agrees.", may well be true of two different moments.
const MIN_REPEAT_BYTES: usize = 16;

#[derive(Default)]
pub struct PrintedWords {
    /// The [`fingerprints`] of each piece that is printed.
    sentences: FxHashSet<u64>,
    /// The fingerprint of each printed line that has only one short piece, with its label.
    short_lines: FxHashSet<u64>,
}

impl PrintedWords {
    pub fn add(&mut self, line: &Line, piece: &Piece) {
        self.sentences.extend(fingerprints(piece));
        if line.pieces.len() == 1 && piece.text.len() < MIN_REPEAT_BYTES {
            self.short_lines.insert(fingerprint(&format!("{}{}", line.label, piece.text)));
        }
    }

    pub fn remove(&mut self, piece: &Piece) {
        for sentence in fingerprints(piece) {
            self.sentences.remove(&sentence);
        }
    }
}

/// Returns a hash that is the same for the same words, whatever their case and punctuation.
fn fingerprint(text: &str) -> u64 {
    let is_kept = |byte: &u8| !byte.is_ascii() || byte.is_ascii_alphanumeric();
    let letters: Vec<u8> = text.bytes().filter(is_kept).map(|byte| byte.to_ascii_lowercase()).collect();
    xxh3_64(&letters)
}

/// Returns the fingerprint of a piece, or of each of its sentences if it is an excerpt.
fn fingerprints(piece: &Piece) -> Vec<u64> {
    if piece.rank != Rank::Recalled {
        return vec![fingerprint(&piece.text)];
    }
    readable::sentences(&piece.text).into_iter().map(|span| fingerprint(&piece.text[span])).collect()
}

impl Page {
    /// Treats the words of another page as already printed, so that this one does not quote them again.
    #[cfg(feature = "llm")]
    pub fn avoid_words_of(&mut self, other: &Self) {
        self.printed.sentences.extend(&other.printed.sentences);
    }

    /// True if a piece with these words is printed.
    pub fn has_sentence(&self, text: &str) -> bool {
        self.printed.sentences.contains(&fingerprint(text))
    }

    /// True if the piece is a quote whose words are printed already.
    pub(super) fn repeats(&self, address: Address) -> bool {
        let line = &self.slots[address.slot].item.lines[address.line];
        let piece = &line.pieces[address.piece];
        if !piece.is_quote || line.repeats == Repeats::Kept {
            return false;
        }
        if piece.rank == Rank::Recalled {
            return fingerprints(piece).iter().all(|words| self.printed.sentences.contains(words));
        }
        if line.closing_piece == Some(address.piece) {
            let mut earlier =
                line.pieces[..address.piece].iter().zip(&self.slots[address.slot].states[address.line]);
            if earlier.any(|(piece, state)| *state == PieceState::Printed || !self.has_sentence(&piece.text))
            {
                return false;
            }
        }
        let is_short = piece.text.len() < MIN_REPEAT_BYTES;
        if line.pieces.len() > 1 && (is_short || line.repeats == Repeats::DroppedIfAll) {
            // If every sentence of the line is printed elsewhere, even a short one such as "You strike." is
            // dropped.
            let is_printed_elsewhere = |piece: &Piece| self.has_sentence(&piece.text);
            if !self.slots[address.slot].prints_line(address.line)
                && line.pieces.iter().all(is_printed_elsewhere)
            {
                return true;
            }
            if line.repeats == Repeats::DroppedIfAll {
                return false;
            }
        }
        if !is_short {
            return self.has_sentence(&piece.text);
        }
        self.printed.short_lines.contains(&fingerprint(&format!("{}{}", line.label, piece.text)))
    }
}

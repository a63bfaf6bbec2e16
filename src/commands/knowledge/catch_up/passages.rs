//! Cuts a session into the passages that a model reads.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use super::{find, prose};
use crate::engine::story::sessions::PlayedSession;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::{literal, readable};
use crate::model::NotePath;
use crate::model::session::words::SUMMARY_KEYS;

/// The heading of a model's summary. Nothing under it is read for changes.
pub const MODEL_SUMMARY: &str = "Summary (by a model)";
/// A longer paragraph is cut, so that any passage fits in a request.
const MAX_PASSAGE_BYTES: usize = 3000;

/// A paragraph or a bullet, as plain text.
pub struct Passage {
    /// A hash of the passage's words, and a count that tells repeats apart. Links and markup do not affect
    /// it.
    pub id: String,
    pub path: NotePath,
    #[cfg(feature = "llm")]
    pub text: String,
}

/// The letters and digits of a text, in lower case.
pub fn letters(text: &str) -> String {
    let mut letters = text.to_lowercase();
    letters.retain(char::is_alphanumeric);
    letters
}

/// What the session's public notes tell, the transcript included.
pub fn of_session(view: &View<'_>, session: &PlayedSession) -> Vec<Passage> {
    let (notes, cues) = find::notes_and_cues(&view.without_secrets(), session);
    let mut counts: HashMap<u64, usize> = HashMap::new();
    let mut passages = Vec::new();
    for note in &notes {
        let summaries = SUMMARY_KEYS.iter().flat_map(|key| note.texts(key)).map(|text| readable::line(&text));
        let blocks = prose::told_blocks(note, session.number, cues).into_iter();
        for paragraph in summaries.chain(blocks.map(|(block, _)| block.text.clone())) {
            for text in pieces(&literal::as_typed(&paragraph)) {
                let hash = xxh3_64(letters(text).as_bytes());
                let count = counts.entry(hash).or_default();
                *count += 1;
                passages.push(Passage {
                    id: format!("{hash:016x}-{count}"),
                    path: note.path.clone(),
                    #[cfg(feature = "llm")]
                    text: text.to_owned(),
                });
            }
        }
    }
    passages
}

/// Splits a long text into passages, after a sentence if possible, and otherwise after a word.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while text.len() > MAX_PASSAGE_BYTES {
        let longest_piece = &text[..text.floor_char_boundary(MAX_PASSAGE_BYTES)];
        let end = longest_piece
            .rfind(". ")
            .or_else(|| longest_piece.rfind(' '))
            .map_or(longest_piece.len(), |at| at + 1);
        pieces.push(text[..end].trim());
        text = &text[end..];
    }
    pieces.push(text.trim());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

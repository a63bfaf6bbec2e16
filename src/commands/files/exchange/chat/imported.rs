//! What `serve` needs to know of the chats that were imported.

use super::known::{imported_transcripts, letters_of};
use super::served::{TURN_START, transcript_of};
use crate::engine::visibility::View;

/// True if the imported transcripts have each of these texts.
pub fn has_all<'a>(view: &View<'_>, mut texts: impl Iterator<Item = &'a str>) -> bool {
    let letters = imported_transcripts(view).concat();
    !letters.is_empty() && texts.all(|text| letters.contains(&letters_of(text)))
}

/// The path of the latest transcript, if it ends with this message and one reply, both imported.
pub fn ending_with(view: &View<'_>, message: &str) -> Option<String> {
    let (path, transcript) = latest_transcript(view)?;
    if transcript.contains(TURN_START) {
        return None;
    }
    let mut messages = transcript.rsplit("\n\n**").filter_map(|message| message.split_once(":**"));
    let (_name, words) = messages.nth(1)?;
    let letters = letters_of(message);
    (!letters.is_empty() && letters == letters_of(words)).then_some(path)
}

/// This runs on every turn, so it reads from the newest note and stops at the first transcript.
fn latest_transcript(view: &View<'_>) -> Option<(String, String)> {
    let paths = view.sessions().played().into_iter().rev().flat_map(|session| session.notes);
    paths
        .filter_map(|path| view.record(&path))
        .find_map(|note| Some((note.path.to_string(), transcript_of(&note)?)))
}

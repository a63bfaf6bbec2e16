//! Makes text fit to show as a chat message.

use crate::error::{Caller, Error};
use crate::markdown::literal::{self, JOINER};
use crate::markdown::plain;

/// No one's name in a chat is longer than this.
const MAX_NAME_BYTES: usize = 80;

/// Breaks up whatever a chat program would act on, with a character that has no width.
///
/// It would expand `{{user}}` and `<USER>`, load a picture or other HTML, and cut the message at a line that
/// starts with the player's name and a colon.
pub fn inert(text: &str) -> String {
    let text = literal::as_typed(text);
    let mut lines = Vec::new();
    for line in plain::printable(&text).lines() {
        let after_name =
            line.find(':').filter(|&at| at < MAX_NAME_BYTES && line.starts_with(char::is_alphanumeric));
        // A joiner inside backticks would be copied along with a command.
        let after_name = after_name.filter(|&at| !line[..at].contains('`'));
        let mut broken = String::with_capacity(line.len());
        let mut previous = ' ';
        for (at, character) in line.char_indices() {
            let is_markup = match previous {
                '{' => character == '{',
                '!' => character == '[',
                '<' => !character.is_whitespace(),
                _ => false,
            };
            if is_markup || Some(at) == after_name {
                broken.push(JOINER);
            }
            broken.push(character);
            previous = character;
        }
        lines.push(broken);
    }
    lines.join("\n")
}

/// An error as a sentence or two, without any advice that needs a shell or a tool.
pub fn refusal(error: &Error) -> String {
    let place = error.path().map(|path| format!(" ({path})")).unwrap_or_default();
    let mut text = sentence(&format!("{}{place}", error.message()));
    let hint = error.advice().render(&Caller::Reader);
    if !hint.is_empty() {
        text += &format!(" {}", sentence(&hint));
    }
    text
}

fn sentence(text: &str) -> String {
    let mut characters = text.chars();
    let first = characters.next().into_iter().flat_map(char::to_uppercase);
    let ending = if text.ends_with(['.', '?', '!']) { "" } else { "." };
    first.chain(characters).chain(ending.chars()).collect()
}

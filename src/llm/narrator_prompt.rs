//! Builds the messages that the narrator of `play` is sent.

use super::request::Message;
use super::turn::Turn;
use crate::markdown::plain::shortened;
use crate::search::tokens;

const RULES: &str = "You narrate a role-playing campaign for one player. Write the next beat of the story: a \
few paragraphs in the second person, ending where the player can act. Never act, speak or feel for a player's \
character.\n\
The record below is true; contradict none of it. Temperament is how someone treats anybody, and a tier is how \
they regard one person: play both. Tiers and marks are permissions, not bonuses. People know only what they \
could know. The dead do not act. Bring in whatever is DUE. There are no dice.\n\
Say plainly when time passes, a thing changes hands or a promise is made, and name those who will matter.\n\
After the story, write <plan>one or two private lines on where the scene is heading</plan>. The player never \
sees it, and you get it back next turn.";

/// The most tokens to spend on earlier turns.
const RECENT_TURNS_TOKENS: usize = 3000;
const MAX_PLAN_CHARS: usize = 1200;

/// What the narrator needs in order to reply to one message.
pub struct NarrationPrompt<'a> {
    /// The name of the player's character.
    pub player: Option<&'a str>,
    /// The brief that `context` gives for the message.
    pub context: &'a str,
    /// Oldest first.
    pub earlier_turns: &'a [Turn],
    pub message: &'a str,
}

impl NarrationPrompt<'_> {
    /// The system message, the recent turns, and the player's new message.
    pub fn messages(&self) -> Vec<Message> {
        let recent_turns = self.recent_turns();
        let mut messages = vec![Message::system(self.system_text(recent_turns.last().copied()))];
        for turn in recent_turns {
            messages.push(Message::user(&turn.message));
            messages.push(Message::assistant(turn.reply()));
        }
        messages.push(Message::user(self.message));
        messages
    }

    fn system_text(&self, previous_turn: Option<&Turn>) -> String {
        let mut text = RULES.to_owned();
        if let Some(player) = self.player {
            text += &format!("\nThe player is {player}.");
        }
        text += &format!("\n\n## The record\n{}", self.context);
        if let Some(version) = previous_turn.and_then(Turn::version)
            && !version.plan.is_empty()
        {
            text += &format!("\n\n## Your private plan\n{}", shortened(&version.plan, MAX_PLAN_CHARS));
        }
        text
    }

    /// The latest turns that have a reply and fit in [`RECENT_TURNS_TOKENS`], oldest first. The very last
    /// is included however long it is.
    fn recent_turns(&self) -> Vec<&Turn> {
        let mut recent = Vec::new();
        let mut token_count = 0;
        for turn in self.earlier_turns.iter().rev().filter(|turn| turn.has_reply()) {
            token_count += tokens::count(&turn.message) + tokens::count(turn.reply());
            if token_count > RECENT_TURNS_TOKENS && !recent.is_empty() {
                break;
            }
            recent.push(turn);
        }
        recent.reverse();
        recent
    }
}

//! What the narrator of `play` is sent.

use serde_json::Value;

use super::ask::said;
use super::turns::Turn;
use crate::commands::look::context::GetContext;
use crate::engine::visibility::View;
use crate::error::Result;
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

/// The turns before this one may take as many tokens as this.
const RECENT_TOKENS: usize = 3000;

/// `earlier` is oldest first.
pub fn messages(view: &View<'_>, earlier: &[Turn], message: &str, budget: usize) -> Result<Vec<Value>> {
    let context = GetContext { message: message.to_owned(), budget: Some(budget), ..GetContext::default() }
        .build(view)?;
    let player =
        view.campaign().narrator().people().focal_pc().map(|pc| format!("\nThe player is {}.", pc.name));
    let mut system = format!("{RULES}{}\n\n## The record\n{}", player.unwrap_or_default(), context.text);
    let told = || earlier.iter().rev().filter(|turn| !turn.reply().is_empty());
    if let Some(plan) =
        told().next().and_then(Turn::version).map(|last| &last.plan).filter(|plan| !plan.is_empty())
    {
        system += &format!("\n\n## Your private plan\n{}", crate::markdown::plain::shortened(plan, 1200));
    }
    let mut spent = 0;
    let recent = told().take_while(|turn| {
        let is_first = spent == 0;
        spent += tokens::count(&turn.message) + tokens::count(turn.reply());
        is_first || spent <= RECENT_TOKENS
    });
    let recent: Vec<&Turn> = recent.collect();
    let exchanges =
        recent.iter().rev().flat_map(|turn| [said("user", &turn.message), said("assistant", turn.reply())]);
    Ok([said("system", &system)].into_iter().chain(exchanges).chain([said("user", message)]).collect())
}

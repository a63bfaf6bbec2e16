//! What the NPCs in a narrator's brief are like. A brief spends its budget on facts first, and may leave that out.

use std::collections::HashSet;

use crate::commands::shared::brief::Context;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::plain::shortened;
use crate::markdown::readable;
use crate::model::Kind;

/// The property or the heading under which a note, or an imported card, says what someone is like.
const PERSONALITY: &str = "personality";
const MAX_PEOPLE: usize = 6;
const MAX_CHARS: usize = 600;

/// Returns a section for the narrator's prompt, with those in the scene first. `brief` was made from `view`.
pub fn section(view: &View<'_>, brief: &Context) -> Option<String> {
    let ids: HashSet<&str> = brief.included.iter().map(|choice| choice.id.as_str()).collect();
    let present = view.scenes().current().present;
    let mut npcs = view.records_of(&[Kind::Npc], |row| ids.contains(row.id()));
    npcs.sort_by_key(|npc| !present.contains(npc));
    let lines: Vec<String> = npcs.iter().filter_map(|npc| line(npc, &brief.text)).take(MAX_PEOPLE).collect();
    (!lines.is_empty()).then(|| format!("## Personalities\n{}", lines.join("\n")))
}

/// Returns `None` if the note has no personality, or the brief has all of it.
fn line(npc: &Record, brief: &str) -> Option<String> {
    let blocks = npc.section(&[PERSONALITY]).map(readable::blocks).unwrap_or_default();
    let traits: Vec<String> =
        npc.line(PERSONALITY).into_iter().chain(blocks.into_iter().map(|block| block.text)).collect();
    if traits.iter().all(|text| brief.contains(text)) {
        return None;
    }
    let text = readable::join(traits.iter().map(String::as_str));
    Some(format!("- {}: {}", npc.name, shortened(&text, MAX_CHARS)))
}

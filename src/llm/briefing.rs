//! What the briefs of `play` and `serve` share: who the player is, and the sections that follow the record.

use std::sync::Arc;

use super::{personalities, unknown};
use crate::commands::shared::brief::Context;
use crate::engine::record::Record;
use crate::engine::visibility::{Audience, View};
use crate::error::{Code, Error, Result};
use crate::model::Kind;
use crate::model::settings::Perspective;
use crate::vault::Vault;

/// The campaign as the player may know it, which is never with secrets.
///
/// That is a PC's view if `--as` names one or the settings ask for the focal PC's, and otherwise the
/// narrator's view.
pub fn player_view(vault: &Vault) -> Result<Vault> {
    if let Audience::Character(_) = vault.audience() {
        // The transcript goes in the session's note, which the party can read. An NPC's story must not.
        if !vault.with_view(|view| Ok(view.character().is_some_and(|who| who.kind == Kind::Pc)))? {
            return Err(Error::new(Code::Forbidden, "only a PC can be played")
                .in_argument("as")
                .with_hint("`list pc` names them"));
        }
        return Ok(vault.clone());
    }
    let narrator = vault.with_audience(Audience::Narrator);
    Ok(match narrator.with_view(|view| Ok(viewpoint_pc(view)))? {
        Some(pc) => vault.with_audience(Audience::Character(pc.path.to_string())),
        None => narrator,
    })
}

/// The name of the player's character.
pub fn player_name(view: &View<'_>) -> Option<String> {
    view.character().cloned().or_else(|| view.people().focal_pc()).map(|pc| pc.name.clone())
}

/// The sections that follow `brief`, which was made from `view`: what people are like, and what the PC does not know.
pub fn additions(view: &View<'_>, brief: &Context) -> Vec<String> {
    // A character's brief has only what they know, and with `perspective: narrator` nothing is marked.
    let pc = if view.character().is_none() { viewpoint_pc(view) } else { None };
    let unknown = pc.and_then(|pc| unknown::section(view, &view.as_character(&pc), brief));
    personalities::section(view, brief).into_iter().chain(unknown).collect()
}

/// The focal PC, if the settings have `perspective: focal`.
fn viewpoint_pc(narrator: &View<'_>) -> Option<Arc<Record>> {
    if narrator.settings().perspective == Perspective::Focal { narrator.people().focal_pc() } else { None }
}

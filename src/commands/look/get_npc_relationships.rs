use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::story::people::Relationship;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::Kind;

/// Give someone's temperament, their tiers with the reasons for them, and their links
#[derive(Deserialize, JsonSchema)]
pub struct GetNpcRelationships {
    /// An NPC, PC or faction
    npc: String,
}

impl ReadCommand for GetNpcRelationships {
    const SPEC: CommandSpec = CommandSpec::new("get_npc_relationships", &["npc"], "marlena");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let who = view.resolve(&self.npc, Kind::ACTORS)?;
        let mut sides: Vec<_> = view
            .people()
            .relationships(&who)
            .into_iter()
            .map(|(other, regard)| (other, regard, false))
            .collect();
        // An NPC stands somewhere with every PC, entry or not; but a character knows only what they have seen.
        for pc in
            view.people().pcs().into_iter().filter(|_| who.kind == Kind::Npc && view.character().is_none())
        {
            if sides.iter().all(|(other, ..)| *other != pc) {
                sides.push((pc.clone(), view.people().relationship(&who, &pc), false));
            }
        }
        for entry in who.list("gm_relationships") {
            let other =
                view.targets(&who, entry, Kind::ACTORS).first().and_then(|row| view.record(&row.path));
            sides.extend(other.map(|other| (other, Relationship::of_entry(entry, Default::default()), true)));
        }
        let (settings, temperament, ties) =
            (view.settings(), who.line("temperament"), view.people().connections(&who));
        let mut lines = vec![format!(
            "{}{}",
            who.name_with_status(),
            temperament.as_ref().map(|word| format!(": {word}")).unwrap_or_default()
        )];
        let mut relationships = Vec::new();
        for (other, regard, secret) in sides {
            let (reasons, title, description) =
                (view.people().reasons(&who, &other, 5), regard.line("title"), regard.line("description"));
            let unlocks: Vec<String> = [settings.tier_unlocks(regard.tier).to_owned()]
                .into_iter()
                .chain(regard.line("unlocks"))
                .collect();
            let gloss: String = title.iter().chain(&description).map(|words| format!("; {words}")).collect();
            lines.push(format!(
                "Toward {}{}: {}{gloss}",
                other.name,
                if secret { ", in truth" } else { "" },
                settings.tier_words(regard.tier)
            ));
            lines.extend(reasons.iter().filter(|_| !secret).map(|reason| format!("  \"{reason}\"")));
            relationships.push(json!({
                "toward": other.id(),
                "name": other.name,
                "tier": regard.tier,
                "label": settings.tier_label(regard.tier),
                "reasons": reasons,
                "title": title,
                "description": description,
                "unlocks": unlocks,
                "secret": secret,
            }));
        }
        lines.extend(ties.iter().map(|tie| tie.words() + if tie.secret { " [hidden]" } else { "" }));
        Ok(Answer::new(
            json!({
                "id": who.id(),
                "name": who.name,
                "temperament": temperament,
                "relationships": relationships,
                "links": ties,
            }),
            lines.join("\n"),
        ))
    }
}

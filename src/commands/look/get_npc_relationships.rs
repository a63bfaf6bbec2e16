use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render};
use crate::engine::record::Record;
use crate::engine::story::connections::Connection;
use crate::engine::story::people::Relationship;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::model::{Kind, Property};

const MAX_REASONS: usize = 5;

/// Give someone's temperament, their tiers with the reasons for them, and their links
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GetNpcRelationships {
    /// An NPC, PC or faction
    pub npc: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// How someone regards others, and how they are linked to them.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RelationshipReport {
    /// Their note's id.
    pub id: String,
    /// Their name.
    pub name: String,
    /// How they treat anybody, such as `cautious`.
    pub temperament: Option<String>,
    /// How they regard each other character. The GM also gets their secret feelings, last.
    pub relationships: Vec<RelationshipSummary>,
    /// The links from their note and to it.
    pub links: Vec<Connection>,
    #[serde(skip)]
    name_with_status: String,
}

/// How someone regards one other character.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RelationshipSummary {
    /// The other's id.
    pub toward: String,
    /// The other's name.
    pub name: String,
    /// From -3 to 3.
    pub tier: i64,
    /// The campaign's word for the tier, such as `trusted`.
    pub label: String,
    /// The latest reasons in the Chronicle, newest first.
    pub reasons: Vec<String>,
    /// What they are to the other, such as `Confidante`.
    pub title: Option<String>,
    /// The relationship in the GM's words.
    pub description: Option<String>,
    /// What they will do for the other at this tier.
    pub unlocks: Vec<String>,
    /// True for a feeling that they hide, which only the GM sees.
    pub secret: bool,
    /// Such as `trusted (+2)`.
    #[serde(skip)]
    tier_text: String,
}

impl ReadCommand for GetNpcRelationships {
    const SPEC: CommandSpec = CommandSpec::new("get_npc_relationships", &["npc"], "marlena");
    type Output = RelationshipReport;

    fn read(&self, view: &View<'_>) -> Result<RelationshipReport> {
        let who = view.resolve(&self.npc, Kind::ACTORS)?;
        let people = view.people();
        let mut public = people.relationships(&who);
        if who.kind == Kind::Npc {
            // An NPC has a tier toward every PC, even without an entry for them.
            for pc in people.pcs() {
                if public.iter().all(|(other, _)| *other != pc)
                    && let Some(relationship) = people.known_relationship(&who, &pc)
                {
                    public.push((pc, relationship));
                }
            }
        }
        let mut relationships = Vec::new();
        for (other, relationship) in public {
            relationships.push(summarise(view, &who, &other, &relationship));
        }
        for (other, relationship) in people.secret_relationships(&who) {
            relationships
                .push(RelationshipSummary { secret: true, ..summarise(view, &who, &other, &relationship) });
        }
        Ok(RelationshipReport {
            id: who.id().to_owned(),
            name: who.name.clone(),
            temperament: who.line(Property::Temperament),
            relationships,
            links: people.connections(&who),
            name_with_status: who.name_with_status(),
        })
    }
}

fn summarise(
    view: &View<'_>,
    who: &Record,
    other: &Record,
    relationship: &Relationship,
) -> RelationshipSummary {
    let (settings, tier) = (view.settings(), relationship.tier);
    let mut unlocks = vec![settings.tier_unlocks(tier).to_owned()];
    unlocks.extend(relationship.property_line(Property::Unlocks));
    RelationshipSummary {
        toward: other.id().to_owned(),
        name: other.name.clone(),
        tier: tier.value(),
        label: settings.tier_label(tier).to_owned(),
        reasons: view.people().reasons(who, other, MAX_REASONS),
        title: relationship.property_line(Property::Title),
        description: relationship.property_line(Property::Description),
        unlocks,
        secret: false,
        tier_text: settings.describe_tier(tier),
    }
}

impl Render for RelationshipReport {
    fn text(&self) -> String {
        let temperament = self.temperament.as_ref().map(|temperament| format!(": {temperament}"));
        let mut lines = vec![format!("{}{}", self.name_with_status, temperament.unwrap_or_default())];
        for relationship in &self.relationships {
            let RelationshipSummary { name, tier_text, title, description, .. } = relationship;
            let details: String =
                title.iter().chain(description).map(|detail| format!("; {detail}")).collect();
            if relationship.secret {
                lines.push(format!("Toward {name}, in truth: {tier_text}{details}"));
            } else {
                lines.push(format!("Toward {name}: {tier_text}{details}"));
                lines.extend(relationship.reasons.iter().map(|reason| format!("  \"{reason}\"")));
            }
        }
        for link in &self.links {
            lines.push(link.describe() + if link.secret { " [hidden]" } else { "" });
        }
        lines.join("\n")
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::knows::serialize_truth;
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render};
use crate::engine::story::knowledge::Holding;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::fact::Truth;
use crate::model::{Kind, Property};

/// List who holds a fact and how, and who in the scene does not
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct WhoKnows {
    /// The fact's name or id
    pub fact: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// A fact, with those who hold it. A character sees only whether they hold it themselves.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FactReport {
    /// The fact's id.
    pub id: String,
    /// What it says.
    pub statement: String,
    /// True if its holders keep it to themselves.
    pub confidential: bool,
    /// True if everyone knows it.
    pub common: bool,
    /// Those whom the fact lists, then the members of the factions among them.
    pub holders: Vec<FactHolder>,
    /// The ids of those in the scene who do not hold it.
    pub unaware: Vec<String>,
    /// Whether the fact is true. `None` in a character's view.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_truth")]
    pub truth: Option<Truth>,
    #[serde(skip)]
    unaware_names: Vec<(String, &'static str)>,
}

/// Someone who holds a fact.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FactHolder {
    /// How they hold it.
    #[serde(flatten)]
    pub holding: Holding,
    /// Their note's id.
    pub who: String,
    /// Their name.
    pub name: String,
    #[serde(skip)]
    name_with_status: String,
}

impl ReadCommand for WhoKnows {
    const SPEC: CommandSpec = CommandSpec::new("who_knows", &["fact"], "marlena-pawned-her-licence");
    type Output = FactReport;

    fn read(&self, view: &View<'_>) -> Result<FactReport> {
        let fact = view.resolve(&self.fact, &[Kind::Fact])?;
        let knowledge = view.knowledge();
        let holders = knowledge.holders_of(&fact).into_iter().map(|(who, holding)| FactHolder {
            holding,
            who: who.id().to_owned(),
            name: who.name.clone(),
            name_with_status: who.name_with_status(),
        });
        let unaware = knowledge.unaware_in_scene(&fact);
        Ok(FactReport {
            id: fact.id().to_owned(),
            statement: fact.statement(),
            confidential: fact.flag(Property::Confidential),
            common: fact.flag(Property::Common),
            holders: holders.collect(),
            unaware: unaware.iter().map(|who| who.id().to_owned()).collect(),
            truth: knowledge.truth_of(&fact),
            unaware_names: unaware
                .iter()
                .map(|who| (who.name.clone(), knowledge.unrecorded(&fact, who).phrase()))
                .collect(),
        })
    }
}

impl Render for FactReport {
    fn text(&self) -> String {
        let mut text = self.statement.clone();
        if let Some(truth) = self.truth {
            text += &format!(" [truth: {truth}]");
        }
        if self.confidential {
            text += " [confidential]";
        }
        if self.common {
            text += " [common knowledge]";
        }
        for holder in &self.holders {
            let origin = holder.holding.origin().map(|origin| format!(" ({origin})")).unwrap_or_default();
            text += &format!("\n  {} {}{origin}", holder.name_with_status, holder.holding.stance);
        }
        for (name, state) in &self.unaware_names {
            text += &format!("\n  {name} is here, and {state}");
        }
        text
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::regard;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::Kind;

/// Move how someone regards another, on the scale from -3 to +3
///
/// Each side has its own tier, so this serves a PC's side too. A faction's tier is the PC's reputation with it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct UpdateRelationship {
    /// Whose feeling changes: an NPC, a PC or a faction
    pub npc: String,
    /// Usually +1 or -1; 0 only records
    pub delta: i64,
    /// The focal or only PC if left out
    pub toward: Option<String>,
    /// What this side calls it, such as Confidante
    pub title: Option<String>,
    /// How this side sees it
    pub description: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for UpdateRelationship {
    const SPEC: CommandSpec =
        CommandSpec::new("update_relationship", &["npc", "delta"], r#"pip +1 --reason "Jake paid his fine""#)
            .needing_reason()
            .with_secret_help("Move their true, hidden side");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let who = transaction.find(&self.npc, Kind::ACTORS)?;
        let toward = match &self.toward {
            Some(name) => transaction.find_all(std::slice::from_ref(name), Kind::ACTORS)?,
            None => vec![transaction.view().people().require_focal_pc("toward")?],
        };
        let mut said = Vec::new();
        for other in toward.iter().filter(|other| **other != who || toward.len() == 1) {
            let shifted =
                regard::shift(transaction, &who, other, self.delta, transaction.reason().as_deref())?;
            for (key, words) in [("title", &self.title), ("description", &self.description)] {
                if let Some(words) = words.as_deref().map(str::trim) {
                    transaction.set(
                        &who,
                        &shifted.entry.clone().then(key),
                        Some(words).filter(|words| !words.is_empty()).map(Into::into),
                    )?;
                }
            }
            let words = |tier| transaction.campaign().settings().tier_words(tier);
            let from = if shifted.before == shifted.after {
                "stays".to_owned()
            } else {
                format!("{} →", words(shifted.before))
            };
            let title = self
                .title
                .as_deref()
                .map(|title| format!(", \"{}\"", crate::model::identity::uncommented(title)))
                .unwrap_or_default();
            said.push(format!("toward {}: {from} {}{title}", other.name, words(shifted.after)));
        }
        Ok(format!("{} {}", who.name, said.join("; ")))
    }
}

use std::slice;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::relationships::{self, TierShift};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::model::{Kind, Property, identity};
use crate::storage::change::FieldPath;

/// Move how someone regards another, on the scale from -3 to +3
///
/// Each side has its own tier, so this serves a PC's side too. A faction's tier is the PC's reputation with it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct UpdateRelationship {
    /// Whose feeling changes: an NPC, a PC or a faction
    pub npc: String,
    /// Usually +1 or -1; 0 only records
    pub delta: i64,
    /// Toward whom; the main PC if left out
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
        let mut targets = match &self.toward {
            Some(name) => transaction.find_all(slice::from_ref(name), Kind::ACTORS)?,
            None => vec![transaction.view().people().require_focal_pc("toward")?],
        };
        // For a member of the party, `party` means the other members.
        if targets.len() > 1 {
            targets.retain(|target| *target != who);
        }

        let reason = transaction.reason();
        let (mut shifts, mut changes) = (Vec::new(), Vec::new());
        for target in &targets {
            let shift = relationships::shift_tier(transaction, &who, target, self.delta)?;
            self.write_labels(transaction, &who, &shift.entry_path)?;
            changes.push(self.describe(transaction, target, &shift));
            shifts.push(shift);
        }
        relationships::record_shifts(transaction, &who, &shifts, reason.as_deref())?;
        Ok(format!("{} {}", who.name, changes.join("; ")))
    }
}

impl UpdateRelationship {
    /// Writes `title` and `description` into the relationship's entry. Blank text removes one.
    fn write_labels(
        &self,
        transaction: &mut Transaction,
        who: &Record,
        entry_path: &FieldPath,
    ) -> Result<()> {
        for (property, text) in [(Property::Title, &self.title), (Property::Description, &self.description)] {
            let Some(text) = text.as_deref().map(str::trim) else { continue };
            let value = if text.is_empty() { None } else { Some(text.into()) };
            transaction.set(who, &entry_path.clone().then(property), value)?;
        }
        Ok(())
    }

    /// Returns the part of the summary about one target: their name, the tiers, and any new title.
    fn describe(&self, transaction: &Transaction, target: &Record, shift: &TierShift) -> String {
        let before = transaction.settings().describe_tier(shift.before);
        let after = transaction.settings().describe_tier(shift.after);
        let mut text = if shift.before == shift.after {
            format!("toward {}: stays {after}", target.name)
        } else {
            format!("toward {}: {before} → {after}", target.name)
        };
        if let Some(title) = &self.title {
            text += &format!(", \"{}\"", identity::strip_comments(title));
        }
        text
    }
}

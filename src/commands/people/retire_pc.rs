use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::link_entities::link;
use crate::commands::shared::staging;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::model::{Kind, Status};

/// Take a PC out of play; their note stays, so that they can return in the story
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RetirePc {
    /// The PC
    pub pc: String,
    /// The PC who takes over their open promises
    pub heir: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for RetirePc {
    const SPEC: CommandSpec = CommandSpec::new(
        "retire_pc",
        &["pc"],
        r#"jake --reason "He takes the chair of tides at the college""#,
    )
    .needing_reason();

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let pc = transaction.find(&self.pc, &[Kind::Pc])?;
        let heir = self.heir.as_deref().map(|name| transaction.find(name, &[Kind::Pc])).transpose()?;
        if let Some(heir) = heir.as_ref().filter(|heir| **heir == pc || !heir.status.is_live()) {
            return Err(Error::new(Code::RuledOut, format!("{} cannot be the heir", heir.name))
                .in_argument("heir")
                .with_hint("name another PC who is in play"));
        }
        if pc.status == Status::Retired && heir.is_none() {
            return Ok(format!("{} has retired already", pc.name));
        }
        // The dead stay dead; they can still leave an heir.
        if !pc.status.is_gone() {
            transaction.set_key(&pc, "status", Status::Retired)?;
        }
        transaction.chronicle(&pc, "retired")?;
        staging::leave(transaction, &pc)?;
        let Some(heir) = heir else { return Ok(format!("{} retires", pc.name)) };
        link(transaction, &heir, &pc, "heir", None)?;
        for thread in transaction
            .campaign()
            .gm()
            .referrers(&pc, Kind::THREADS)
            .iter()
            .filter(|thread| !thread.status.is_closed())
        {
            for (key, other) in [("owed_by", "owed_to"), ("owed_to", "owed_by")] {
                let view = transaction.campaign().gm();
                if !view.refers(thread, key, &pc) || view.refers(thread, other, &heir) {
                    continue;
                }
                let mut sides: Vec<_> = view
                    .referenced_by_property(thread, key)
                    .into_iter()
                    .filter(|who| *who != pc && *who != heir)
                    .collect();
                sides.push(heir.clone());
                transaction.apply_side_effect(thread, |transaction| {
                    transaction.with_gm_access(|transaction| {
                        if sides.len() == 1 {
                            transaction.set_reference(thread, key, &heir)
                        } else {
                            transaction.set_references(thread, key, &sides)
                        }
                    })?;
                    transaction.report_effect(format!("{} takes over {}", heir.name, thread.name));
                    transaction.chronicle(
                        thread,
                        &format!("passes from {} to {}", transaction.link(&pc), transaction.link(&heir)),
                    )
                })?;
            }
        }
        Ok(format!("{} retires, and {} is the heir", pc.name, heir.name))
    }
}

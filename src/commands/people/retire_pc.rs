use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::link_entities::add_link;
use crate::commands::shared::scenes;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::model::{Kind, Property, Status};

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
        if let Some(heir) = &heir
            && (*heir == pc || !heir.status.is_live())
        {
            return Err(Error::new(Code::RuledOut, format!("{} cannot be the heir", heir.name))
                .in_argument("heir")
                .with_hint("name another PC who is in play"));
        }
        if pc.status == Status::Retired && heir.is_none() {
            return Ok(format!("{} has retired already", pc.name));
        }

        // A dead PC keeps that status, but can still leave an heir.
        if !pc.status.is_gone() {
            transaction.set_key(&pc, Property::Status, Status::Retired)?;
        }
        transaction.chronicle(&pc, "retired")?;
        scenes::remove_person(transaction, &pc)?;
        let Some(heir) = heir else { return Ok(format!("{} retires", pc.name)) };

        add_link(transaction, &heir, &pc, "heir", None)?;
        for thread in transaction.gm_view().referrers(&pc, Kind::THREADS) {
            if !thread.status.is_closed() {
                pass_on_promise(transaction, &thread, &pc, &heir)?;
            }
        }
        Ok(format!("{} retires, and {} is the heir", pc.name, heir.name))
    }
}

/// Puts the heir in the PC's place in `owed_by` or `owed_to`, unless the heir would then owe themself.
fn pass_on_promise(
    transaction: &mut Transaction,
    thread: &Record,
    pc: &Arc<Record>,
    heir: &Arc<Record>,
) -> Result<()> {
    for (side, other_side) in [(Property::OwedBy, Property::OwedTo), (Property::OwedTo, Property::OwedBy)] {
        let view = transaction.gm_view();
        if !view.refers(thread, side, pc) || view.refers(thread, other_side, heir) {
            continue;
        }
        let mut people = view.referenced_by_property(thread, side);
        people.retain(|who| who != pc && who != heir);
        people.push(heir.clone());

        transaction.apply_side_effect(thread, |transaction| {
            transaction.with_gm_access(|transaction| match people.as_slice() {
                [only] => transaction.set_reference(thread, side, only),
                several => transaction.set_references(thread, side, several),
            })?;
            transaction.report_effect(format!("{} takes over {}", heir.name, thread.name));
            let change = format!("passes from {} to {}", transaction.link(pc), transaction.link(heir));
            transaction.chronicle(thread, &change)
        })?;
    }
    Ok(())
}

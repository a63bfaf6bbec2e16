use schemars::JsonSchema;
use serde::Deserialize;

use super::link_entities::link;
use super::shared::staging;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::story::{Kind, Status};
use crate::tool::{Spec, WriteTool};

/// Take a PC out of play; their note stays, so that they can return in the story
#[derive(Deserialize, JsonSchema)]
pub struct RetirePc {
    pc: String,
    /// The PC who takes over their open promises
    heir: Option<String>,
}

impl WriteTool for RetirePc {
    const SPEC: Spec =
        Spec::new("retire_pc", &["pc"], r#"jake --reason "He takes the chair of tides at the college""#)
            .needing_reason();

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let pc = draft.find(&self.pc, &[Kind::Pc])?;
        let heir = self.heir.as_deref().map(|name| draft.find(name, &[Kind::Pc])).transpose()?;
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
            draft.set_key(&pc, "status", Status::Retired)?;
        }
        draft.chronicle(&pc, "retired")?;
        staging::leave(draft, &pc)?;
        let Some(heir) = heir else { return Ok(format!("{} retires", pc.name)) };
        link(draft, &heir, &pc, "heir", None)?;
        for thread in draft
            .campaign()
            .gm()
            .referrers(&pc, Kind::THREADS)
            .iter()
            .filter(|thread| !thread.status.is_closed())
        {
            for (key, other) in [("owed_by", "owed_to"), ("owed_to", "owed_by")] {
                let view = draft.campaign().gm();
                if !view.refers(thread, key, &pc) || view.refers(thread, other, &heir) {
                    continue;
                }
                let mut sides: Vec<_> =
                    view.referred(thread, key).into_iter().filter(|who| *who != pc && *who != heir).collect();
                sides.push(heir.clone());
                draft.in_passing(thread, |draft| {
                    draft.unseen(|draft| {
                        if sides.len() == 1 {
                            draft.point(thread, key, &heir)
                        } else {
                            draft.point_all(thread, key, &sides)
                        }
                    })?;
                    draft.tell(format!("{} takes over {}", heir.name, thread.name));
                    draft.chronicle(
                        thread,
                        &format!("passes from {} to {}", draft.link(&pc), draft.link(&heir)),
                    )
                })?;
            }
        }
        Ok(format!("{} retires, and {} is the heir", pc.name, heir.name))
    }
}

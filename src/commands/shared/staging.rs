//! Keeps `scene.md` and the party's whereabouts in step.

use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::story::scene::Scene;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::Kind;
use crate::storage::change::FieldPath;

const SCENE: &str = "canon/scene.md";

/// The scene's note, made if it is missing.
pub fn scene_note(transaction: &mut Transaction) -> Result<Arc<Record>> {
    if transaction.campaign().special_note("scene").is_none() {
        transaction.create_file(SCENE, "---\ntype: scene\n---\n\n# Scene\n".to_owned())?;
    }
    let path = transaction.campaign().special_note("scene").map_or(SCENE, |row| &row.path).to_owned();
    transaction.view().resolve(&path, Kind::ANY)
}

/// Writes a whole scene, and moves the PCs and companions who are in it.
pub fn stage(transaction: &mut Transaction, scene: &Scene) -> Result<()> {
    let note = scene_note(transaction)?;
    let standing = transaction.view().scenes().current();
    let moved = note.value("location").is_some() && standing.location != scene.location;
    if let Some(location) = &scene.location {
        transaction.set_reference(&note, "location", location)?;
    } else if note.value("location").is_none() {
        transaction.set_given(&note, "location", scene.place.clone())?;
    }
    transaction.set_references(&note, "present", &scene.present)?;
    transaction.set_references(&note, "nearby", &scene.nearby)?;
    for (key, words, old) in
        [("extras", &scene.extras, &note.texts("extras")), ("objects", &scene.objects, &standing.objects)]
    {
        if words != old {
            transaction.set_key(&note, key, words.clone())?;
        }
    }
    if scene.situation != standing.situation {
        transaction.set(&note, &FieldPath::of("situation"), scene.situation.clone().map(Into::into))?;
    }
    if moved && !transaction.gm {
        leave_the_hidden_behind(transaction, &note)?;
    }
    let party = transaction.view().people().party();
    for (member, location) in
        scene.present.iter().filter(|who| party.contains(who)).zip(scene.location.iter().cycle())
    {
        transaction.set_reference(&transaction.reload(member), "location", location)?;
    }
    Ok(())
}

/// Those whom the narrator cannot see in a scene do not come along when it moves.
fn leave_the_hidden_behind(transaction: &mut Transaction, note: &Arc<Record>) -> Result<()> {
    let whole = transaction.unredacted(note);
    for key in ["present", "nearby", "objects"] {
        for entry in whole.list(key) {
            if transaction.campaign().redact_property(&note.path, key, &vec![entry.clone()].into()).is_none()
            {
                transaction
                    .with_gm_access(|transaction| transaction.remove(&whole, &FieldPath::of(key), entry))?;
            }
        }
    }
    Ok(())
}

/// Takes someone out of the scene, if they are in it.
pub fn leave(transaction: &mut Transaction, who: &Record) -> Result<()> {
    let Some(scene) = transaction.view().scenes().note() else { return Ok(()) };
    for key in ["present", "nearby"] {
        if let Some(entry) = transaction.view().entry_about(&scene, key, who) {
            transaction.remove(&scene, &FieldPath::of(key), entry)?;
        }
    }
    if transaction.view().refers(&scene, "focus", who) { transaction.unset(&scene, "focus") } else { Ok(()) }
}

/// After a PC has moved: the focal one starts a new scene, and any other joins or leaves this one.
pub fn follow_pc(transaction: &mut Transaction, pc: &Arc<Record>) -> Result<()> {
    let view = transaction.view();
    let Some(note) = view.scenes().note() else { return Ok(()) };
    let (standing, around) = (view.scenes().current(), view.scenes().around(pc));
    if around.location == standing.location {
        let joins = !standing.present.contains(pc) && pc.status.is_live();
        return if joins {
            transaction.add(
                &note,
                &FieldPath::of("present"),
                transaction.reference_like(note.value("present"), pc),
            )
        } else {
            Ok(())
        };
    }
    if view.people().focal_pc().as_ref() == Some(pc) && around.location.is_some() {
        transaction
            .report_effect(format!("A new scene opens at {}", around.place.clone().unwrap_or_default()));
        return stage(transaction, &around);
    }
    leave(transaction, pc)
}

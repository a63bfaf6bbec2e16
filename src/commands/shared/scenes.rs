//! Writes `scene.md`, and keeps the `location` of each party member in step with it.

use std::sync::Arc;

use serde_json::Value;

use crate::engine::record::Record;
use crate::engine::story::scene::Scene;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::{Key, Lookup};
use crate::model::{Kind, Property};
use crate::storage::change::FieldPath;

const DEFAULT_PATH: &str = "canon/scene.md";

/// Returns the scene's note, and creates it if it is missing.
pub fn open_note(transaction: &mut Transaction) -> Result<Arc<Record>> {
    if transaction.special_note("scene").is_none() {
        transaction.create_file(DEFAULT_PATH, "---\ntype: scene\n---\n\n# Scene\n".to_owned())?;
    }
    let path = transaction.special_note("scene").map_or(DEFAULT_PATH, |row| &row.path);
    transaction.view().resolve(path, Kind::ANY)
}

/// Replaces the current scene, and moves the party members who are in it to its location, unless
/// their `location` is a hometown.
pub fn write(transaction: &mut Transaction, scene: &Scene) -> Result<()> {
    let are_hometowns = transaction.narrator_view().scenes().may_be_hometowns();
    let note = open_note(transaction)?;
    let old_scene = transaction.view().scenes().current();
    let had_location = note.value(Property::Location).is_some();

    if let Some(location) = &scene.location {
        transaction.set_reference(&note, Property::Location, location)?;
    } else if !had_location {
        transaction.set_given(&note, Property::Location, scene.place.clone())?;
    }
    transaction.set_references(&note, Property::Present, &scene.present)?;
    transaction.set_references(&note, Property::Nearby, &scene.nearby)?;
    if scene.extras != note.texts(Property::Extras) {
        transaction.set_key(&note, Property::Extras, scene.extras.clone())?;
    }
    if scene.objects != old_scene.objects {
        transaction.set_key(&note, Property::Objects, scene.objects.clone())?;
    }
    // `old_scene` leaves out a situation that is over, but the note still has it, and it must not follow the
    // party.
    let leaves_situation = had_location
        && old_scene.location != scene.location
        && scene.situation.is_none()
        && note.value(Property::Situation).is_some();
    if scene.situation != old_scene.situation || leaves_situation {
        transaction.set(
            &note,
            &FieldPath::of(Property::Situation),
            scene.situation.clone().map(Value::from),
        )?;
    }
    if had_location && old_scene.location != scene.location && !transaction.gm {
        remove_hidden_entries(transaction, &note)?;
    }

    let Some(location) = &scene.location else { return Ok(()) };
    if are_hometowns {
        return remember_hometowns(transaction, &note);
    }
    let party = transaction.view().people().party();
    if has_sheets_without_locations(&party) {
        return Ok(());
    }
    for member in scene.present.iter().filter(|who| party.contains(who)) {
        transaction.set_reference(&transaction.reload(member), Property::Location, location)?;
    }
    Ok(())
}

/// Stores `hometowns: true`. Once a scene is set in a PC's hometown, the notes alone no longer show that
/// `location` means a hometown.
fn remember_hometowns(transaction: &mut Transaction, scene_note: &Record) -> Result<()> {
    if scene_note.value(Property::Hometowns).is_some() {
        return Ok(());
    }
    transaction.report_effect(format!(
        "The PCs' `location` reads as where each is from, and is left alone; `hometowns: false` in {} changes that",
        scene_note.path
    ));
    transaction.as_bookkeeping(|transaction| transaction.set_key(scene_note, Property::Hometowns, true))
}

/// True for a party of several whose sheets are all outside the default folders and have no `location`.
fn has_sheets_without_locations(party: &[Arc<Record>]) -> bool {
    let is_own_sheet = |member: &Arc<Record>| !member.path.starts_with(&member.kind.default_folder());
    party.len() > 1
        && party.iter().all(|member| is_own_sheet(member) && member.raw(Property::Location).is_none())
}

/// Puts a date before the scene's situation, so that it is no longer shown as current.
pub fn date_situation(transaction: &mut Transaction, dated: impl Fn(&str) -> String) {
    let view = transaction.narrator_view();
    let Some(note) = view.scenes().note().filter(|note| view.scenes().situation(note).is_some()) else {
        return;
    };
    let Some(Value::String(text)) = note.value(Property::Situation) else { return };
    // A scene note that cannot be edited must not stop time. Its situation then stays as it is.
    let _ = transaction.attempt(|transaction| {
        transaction.as_bookkeeping(|transaction| transaction.set_key(&note, Property::Situation, dated(text)))
    });
}

/// Removes the people and objects that the narrator cannot see, so that they do not follow the party.
fn remove_hidden_entries(transaction: &mut Transaction, note: &Arc<Record>) -> Result<()> {
    let note = transaction.unredacted(note);
    for property in [Property::Present, Property::Nearby, Property::Objects] {
        for entry in note.list(property) {
            let list_of_one = Value::from(vec![entry.clone()]);
            let is_hidden =
                transaction.campaign().redact_property(&note.path, property.key(), &list_of_one).is_none();
            if is_hidden {
                transaction.with_gm_access(|transaction| {
                    transaction.remove(&note, &FieldPath::of(property), entry)
                })?;
            }
        }
    }
    Ok(())
}

/// Adds someone to `present` in the scene's note.
pub fn add_person(transaction: &mut Transaction, scene_note: &Record, who: &Record) -> Result<()> {
    let entry = transaction.reference_like(scene_note.value(Property::Present), who);
    transaction.add(scene_note, &FieldPath::of(Property::Present), entry)
}

/// Takes someone out of the scene, if they are present, nearby or its focus.
pub fn remove_person(transaction: &mut Transaction, who: &Record) -> Result<()> {
    let Some(note) = transaction.view().scenes().note() else { return Ok(()) };
    for property in [Property::Present, Property::Nearby] {
        if let Some(entry) = transaction.view().entry_about(&note, property, who) {
            transaction.remove(&note, &FieldPath::of(property), entry)?;
        }
    }
    if transaction.view().refers(&note, Property::Focus, who) {
        transaction.unset(&note, Property::Focus)?;
    }
    Ok(())
}

/// Updates the scene after a PC's `location` has changed.
///
/// A PC who arrives joins the scene. A PC who goes elsewhere leaves it, except that the focal PC opens a new
/// scene.
pub fn follow_pc(transaction: &mut Transaction, pc: &Arc<Record>) -> Result<()> {
    let view = transaction.view();
    let Some(note) = view.scenes().note() else { return Ok(()) };
    if view.scenes().stated_hometowns() == Some(true) {
        return Ok(());
    }
    let current_scene = view.scenes().current();
    let scene_around_pc = view.scenes().around(pc);

    if scene_around_pc.location == current_scene.location {
        if pc.status.is_live() && !current_scene.present.contains(pc) {
            add_person(transaction, &note, pc)?;
        }
        return Ok(());
    }
    if view.people().focal_pc().as_ref() == Some(pc) && scene_around_pc.location.is_some() {
        let place = scene_around_pc.place.as_deref().unwrap_or_default();
        transaction.report_effect(format!("A new scene opens at {place}"));
        return write(transaction, &scene_around_pc);
    }
    remove_person(transaction, pc)
}

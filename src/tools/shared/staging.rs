//! Keeps `scene.md` and the party's whereabouts in step.

use std::rc::Rc;

use crate::change::FieldPath;
use crate::draft::Draft;
use crate::error::Result;
use crate::note::fields::Lookup;
use crate::story::Kind;
use crate::view::Record;
use crate::view::scene::Scene;

const SCENE: &str = "canon/scene.md";

/// The scene's note, made if it is missing.
pub fn scene_note(draft: &mut Draft) -> Result<Rc<Record>> {
    if draft.campaign().special("scene").is_none() {
        draft.create_file(SCENE, "---\ntype: scene\n---\n\n# Scene\n".to_owned())?;
    }
    let path = draft.campaign().special("scene").map_or(SCENE, |row| &row.path).to_owned();
    draft.view().resolve(&path, Kind::ANY)
}

/// Writes a whole scene, and moves the PCs and companions who are in it.
pub fn stage(draft: &mut Draft, scene: &Scene) -> Result<()> {
    let note = scene_note(draft)?;
    let standing = draft.view().scene();
    let moved = note.value("location").is_some() && standing.location != scene.location;
    if let Some(location) = &scene.location {
        draft.point(&note, "location", location)?;
    } else if note.value("location").is_none() {
        draft.set_given(&note, "location", scene.place.clone())?;
    }
    draft.point_all(&note, "present", &scene.present)?;
    draft.point_all(&note, "nearby", &scene.nearby)?;
    for (key, words, old) in
        [("extras", &scene.extras, &note.texts("extras")), ("objects", &scene.objects, &standing.objects)]
    {
        if words != old {
            draft.set_key(&note, key, words.clone())?;
        }
    }
    if scene.situation != standing.situation {
        draft.set(&note, &FieldPath::of("situation"), scene.situation.clone().map(Into::into))?;
    }
    if moved && !draft.gm {
        leave_the_hidden_behind(draft, &note)?;
    }
    let party = draft.view().party();
    for (member, location) in
        scene.present.iter().filter(|who| party.contains(who)).zip(scene.location.iter().cycle())
    {
        draft.point(&draft.fresh(member), "location", location)?;
    }
    Ok(())
}

/// Those whom the narrator cannot see in a scene do not come along when it moves.
fn leave_the_hidden_behind(draft: &mut Draft, note: &Rc<Record>) -> Result<()> {
    let whole = draft.whole(note);
    for key in ["present", "nearby", "objects"] {
        for entry in whole.list(key) {
            if draft.campaign().screen_property(&note.path, key, &vec![entry.clone()].into()).is_none() {
                draft.unseen(|draft| draft.remove(&whole, &FieldPath::of(key), entry))?;
            }
        }
    }
    Ok(())
}

/// Takes someone out of the scene, if they are in it.
pub fn leave(draft: &mut Draft, who: &Record) -> Result<()> {
    let Some(scene) = draft.view().scene_note() else { return Ok(()) };
    for key in ["present", "nearby"] {
        if let Some(entry) = draft.view().entry_about(&scene, key, who) {
            draft.remove(&scene, &FieldPath::of(key), entry)?;
        }
    }
    if draft.view().refers(&scene, "focus", who) { draft.unset(&scene, "focus") } else { Ok(()) }
}

/// After a PC has moved: the focal one starts a new scene, and any other joins or leaves this one.
pub fn follow_pc(draft: &mut Draft, pc: &Rc<Record>) -> Result<()> {
    let view = draft.view();
    let Some(note) = view.scene_note() else { return Ok(()) };
    let (standing, around) = (view.scene(), view.scene_around(pc));
    if around.location == standing.location {
        let joins = !standing.present.contains(pc) && pc.status.is_live();
        return if joins {
            draft.add(&note, &FieldPath::of("present"), draft.reference_like(note.value("present"), pc))
        } else {
            Ok(())
        };
    }
    if view.focal_pc().as_ref() == Some(pc) && around.location.is_some() {
        draft.tell(format!("A new scene opens at {}", around.place.clone().unwrap_or_default()));
        return stage(draft, &around);
    }
    leave(draft, pc)
}

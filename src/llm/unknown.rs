//! Marks what the narrator's brief holds that the player's character does not know.

use std::collections::HashSet;
use std::sync::Arc;

use crate::commands::shared::brief::Context;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::{one_line, shortened};
use crate::model::{Kind, Property};

const MAX_STATEMENT_CHARS: usize = 160;

/// Returns a section for the narrator's prompt. `brief` was made from `narrator`, and `pc` is a character's view.
pub fn section(narrator: &View<'_>, pc: &View<'_>, brief: &Context) -> Option<String> {
    let who = pc.character()?;
    let name = &who.name;
    let ids: HashSet<&str> = brief.included.iter().map(|choice| choice.id.as_str()).collect();
    let (mut unknown, mut not_met, mut met) = (Vec::new(), Vec::new(), Vec::new());
    for note in narrator.records(|row| ids.contains(row.id())) {
        if note == *who || matches!(note.kind, Kind::Session | Kind::Scene | Kind::Mode | Kind::Index) {
            continue;
        }
        let is_seen = pc.row(&note.path).is_some();
        if note.kind == Kind::Fact {
            let statement = shortened(&one_line(&note.statement()), MAX_STATEMENT_CHARS);
            unknown.extend((!is_seen).then(|| format!("\"{statement}\"")));
        } else if note.kind.is_thread() || matches!(note.kind, Kind::Front | Kind::Project) {
            unknown.extend((!is_seen).then(|| note.name.clone()));
        } else if !is_seen && !has_come_up(pc, narrator, &note) {
            not_met.push(note.name.clone());
        } else if !note.flag(Property::Pinned) {
            met.push(note.name.clone());
        }
    }

    let mut text = format!(
        "## What {name} does not know\nThe record holds more than {name} knows. Let it shape what people do and \
         what happens, but tell {name} none of it until the story reveals it."
    );
    let lists = [
        (format!("Unknown to {name}"), unknown),
        // A PC may know of something, such as their own city, although no note links them to it.
        ("Not in the story yet, so known only as far as anyone would".to_owned(), not_met),
        ("Known only as far as the story has shown".to_owned(), met),
    ];
    for (label, names) in lists.iter().filter(|(_, names)| !names.is_empty()) {
        text += &format!("\n- {label}: {}", names.join("; "));
    }
    text += &format!("\n- {name} does not know what a thread will lead to, until it happens.");
    Some(text)
}

/// True if a session that the character can read names the note, even without a link to it.
fn has_come_up(pc: &View<'_>, narrator: &View<'_>, note: &Arc<Record>) -> bool {
    pc.mentions().first_and_last(&narrator.mentions().subject_of(note)).is_some()
}

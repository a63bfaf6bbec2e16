//! Reads the sessions, and gathers what each implies.

use serde_json::json;

use super::suggestion::{Suggestion, SuggestionKind, id_of};
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::readable;
use crate::model::Kind;

/// What one session implies, or else all of them. They are in an order in which their calls can run.
pub fn suggestions(view: &View<'_>, only: Option<i64>) -> Result<Vec<Suggestion>> {
    let mut found: Vec<Suggestion> = Vec::new();
    let public = view.without_secrets();
    for session in view.sessions().played().iter().filter(|it| only.is_none_or(|number| it.number == number))
    {
        for note in session.notes.iter().filter_map(|path| public.record(path)) {
            for block in note.blocks() {
                for (span, name) in &block.links {
                    let id = id_of(SuggestionKind::NewName, name);
                    let is_known = view.follow_link(&note.path, name).is_some()
                        || !view.candidates(name, Kind::ANY).is_empty();
                    if is_known || found.iter().any(|earlier| earlier.id == id) {
                        continue;
                    }
                    let range =
                        readable::sentences(&block.text).into_iter().find(|it| it.contains(&span.start));
                    let sentence = range.map_or(&*block.text, |range| &block.text[range]);
                    found.push(Suggestion {
                        id,
                        kind: SuggestionKind::NewName,
                        session: session.number,
                        path: note.path.to_string(),
                        sentence: sentence.to_owned(),
                        summary: format!("Make a note for {name}"),
                        tool: "create_entity".to_owned(),
                        args: json!({"type": "npc", "name": name, "reason": sentence}),
                        needs: Vec::new(),
                    });
                }
            }
        }
    }
    Ok(found)
}

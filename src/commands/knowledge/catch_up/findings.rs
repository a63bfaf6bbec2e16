//! Turns what a model found into suggestions, and merges them with those found by cues.
//!
//! A finding is offered only while the passage that it quotes is still in the session, and public.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::passages::{self, letters};
use super::recorded::Recorded;
use super::suggestion::{Suggestion, SuggestionKind};
use crate::engine::review::readings::Finding;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::Kind;

/// For each decided suggestion, whether it was accepted. It is `None` if only the checklist knows of the
/// decision.
type Decided = BTreeMap<String, Option<bool>>;

pub fn kind_of(tool: &str) -> SuggestionKind {
    match tool {
        "create_entity" => SuggestionKind::NewName,
        "set_scene" => SuggestionKind::Place,
        _ => SuggestionKind::Change,
    }
}

/// Adds a model's suggestions for the same sessions to `from_cues`, with any earlier ones that they need. If
/// the model and a cue found the same change, the model's suggestion is kept.
pub fn added_to(
    mut from_cues: Vec<Suggestion>,
    view: &View<'_>,
    only: Option<i64>,
    decided: &Decided,
) -> Result<Vec<Suggestion>> {
    let found = all(view);
    if found.is_empty() {
        return Ok(from_cues);
    }
    from_cues.retain(|cued| !found.iter().any(|other| is_same_change(other, cued)));
    let mut suggestions = still_open(view, &found, decided)?;
    if let Some(session) = only {
        let mut needed: BTreeSet<String> = BTreeSet::new();
        suggestions.reverse();
        suggestions.retain(|suggestion| {
            let is_wanted = suggestion.session == session || needed.contains(&suggestion.id);
            if is_wanted {
                needed.extend(suggestion.needs.iter().cloned());
            }
            is_wanted
        });
        suggestions.reverse();
    }
    suggestions.extend(from_cues);
    suggestions.sort_by_key(|suggestion| suggestion.session);
    let mut ids = BTreeSet::new();
    suggestions.retain(|suggestion| ids.insert(suggestion.id.clone()));
    Ok(suggestions)
}

/// A model's suggestions alone, for every session.
#[cfg(feature = "llm")]
pub fn open_findings(view: &View<'_>) -> Result<Vec<Suggestion>> {
    added_to(Vec::new(), view, None, &view.decided_suggestions()?)
}

/// Always false for a new name: one sentence can introduce several, so they are compared by id alone.
fn is_same_change(found: &Suggestion, cued: &Suggestion) -> bool {
    if found.session != cued.session || found.tool != cued.tool {
        return false;
    }
    let (quote, sentence) = (letters(&found.sentence), letters(&cued.sentence));
    match found.kind {
        SuggestionKind::NewName => false,
        SuggestionKind::Place => true,
        _ => {
            // `update_entity` records both a death and an appearance.
            found.args.value("set").is_some() == cued.args.value("set").is_some()
                && (sentence.contains(&quote) || quote.contains(&sentence))
        }
    }
}

/// Every finding whose quoted passages are still in the notes, decided or not, oldest first.
fn all(view: &View<'_>) -> Vec<Suggestion> {
    let sessions = view.without_secrets().sessions().played();
    let latest = sessions.last().map(|session| session.number);
    let mut found = Vec::new();
    for session in &sessions {
        let findings: Vec<Finding> =
            view.readings_of(session.number).into_iter().flat_map(|part| part.findings).collect();
        if findings.is_empty() {
            continue;
        }
        let paths: HashMap<_, _> = passages::of_session(view, session)
            .into_iter()
            .map(|passage| (passage.id, passage.path))
            .collect();
        for Finding { id, quote, passages, summary, tool, args, needs, unsure } in findings {
            let kind = kind_of(&tool);
            let is_past_scene = kind == SuggestionKind::Place && Some(session.number) != latest;
            if is_past_scene || !passages.iter().all(|id| paths.contains_key(id)) {
                continue;
            }
            let Some(path) = passages.first().map(|id| paths[id].to_string()) else { continue };
            let (session, sentence, by_model) = (session.number, quote, true);
            found.push(Suggestion {
                id,
                kind,
                session,
                path,
                sentence,
                summary,
                tool,
                args,
                needs,
                by_model,
                unsure,
            });
        }
    }
    found
}

/// Leaves out what is decided, what is recorded in another way, and what needs a note that was turned down.
fn still_open(view: &View<'_>, found: &[Suggestion], decided: &Decided) -> Result<Vec<Suggestion>> {
    let public = view.without_secrets();
    let recorded = Recorded::read(&public)?;
    // Two findings may quote one sentence. If one was decided, a call with that reason does not record the
    // other.
    let decided_quotes: BTreeSet<String> = found
        .iter()
        .filter(|suggestion| decided.contains_key(&suggestion.id))
        .map(|suggestion| name_key(&suggestion.sentence))
        .collect();
    let is_recorded = |suggestion: &Suggestion| {
        if suggestion.kind == SuggestionKind::NewName {
            let name = suggestion.args.text("name").unwrap_or_default();
            return public.resolve_whole_name(&name, Kind::ANY).is_ok_and(|note| note.is_some());
        }
        let quote = name_key(&suggestion.sentence);
        recorded.calls_of(&suggestion.tool).any(|call| {
            call.session >= suggestion.session
                && call.reason.contains(&quote)
                && !decided_quotes.contains(&call.reason)
        })
    };
    let mut ruled_out: BTreeSet<&str> = BTreeSet::new();
    let mut open: Vec<Suggestion> = Vec::new();
    for suggestion in found {
        if is_recorded(suggestion) {
            continue;
        }
        let needs_what_is_ruled_out = suggestion.needs.iter().any(|id| ruled_out.contains(id.as_str()));
        match decided.get(&suggestion.id) {
            Some(Some(true) | None) => {}
            decision if decision.is_some() || needs_what_is_ruled_out => {
                ruled_out.insert(&suggestion.id);
            }
            _ => {
                let mut suggestion = suggestion.clone();
                suggestion.needs.retain(|id| open.iter().any(|earlier| earlier.id == *id));
                open.push(suggestion);
            }
        }
    }
    Ok(open)
}

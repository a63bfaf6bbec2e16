//! Turns what a model found into suggestions, beside those of the cues.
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

/// For each decided suggestion, whether it was accepted.
type Decided = BTreeMap<String, Option<bool>>;

pub fn kind_of(tool: &str) -> SuggestionKind {
    match tool {
        "create_entity" => SuggestionKind::NewName,
        "set_scene" => SuggestionKind::Place,
        _ => SuggestionKind::Change,
    }
}

/// The suggestions of the cues, with a model's for the same sessions and any earlier ones that those need.
/// Where both have the same thing, the model's stays.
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
        suggestions.retain(|it| {
            let is_wanted = it.session == session || needed.contains(&it.id);
            if is_wanted {
                needed.extend(it.needs.iter().cloned());
            }
            is_wanted
        });
        suggestions.reverse();
    }
    suggestions.extend(from_cues);
    suggestions.sort_by_key(|it| it.session);
    let mut ids = BTreeSet::new();
    suggestions.retain(|it| ids.insert(it.id.clone()));
    Ok(suggestions)
}

/// A model's suggestions alone, for every session.
#[cfg(feature = "llm")]
pub fn open_findings(view: &View<'_>) -> Result<Vec<Suggestion>> {
    added_to(Vec::new(), view, None, &view.decided_suggestions()?)
}

/// One sentence can bring in several names, so those are told apart by their ids alone.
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

/// Every finding that the notes still bear out, decided or not, oldest first.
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
    // Two findings may have one quotation. Then a call with that reason is the other one's.
    let decided_quotes: BTreeSet<String> =
        found.iter().filter(|it| decided.contains_key(&it.id)).map(|it| name_key(&it.sentence)).collect();
    let is_recorded = |it: &Suggestion| {
        if it.kind == SuggestionKind::NewName {
            let name = it.args.text("name").unwrap_or_default();
            return public.resolve_whole_name(&name, Kind::ANY).is_ok_and(|note| note.is_some());
        }
        let quote = name_key(&it.sentence);
        recorded.calls_of(&it.tool).any(|call| {
            call.session >= it.session
                && call.reason.contains(&quote)
                && !decided_quotes.contains(&call.reason)
        })
    };
    let mut ruled_out: BTreeSet<&str> = BTreeSet::new();
    let mut open: Vec<Suggestion> = Vec::new();
    for it in found {
        if is_recorded(it) {
            continue;
        }
        let needs_what_is_ruled_out = it.needs.iter().any(|id| ruled_out.contains(id.as_str()));
        match decided.get(&it.id) {
            Some(Some(true) | None) => {}
            decision if decision.is_some() || needs_what_is_ruled_out => {
                ruled_out.insert(&it.id);
            }
            _ => {
                let mut it = it.clone();
                it.needs.retain(|id| open.iter().any(|earlier| earlier.id == *id));
                open.push(it);
            }
        }
    }
    Ok(open)
}

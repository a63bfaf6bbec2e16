//! The review rule that keeps an agent from replacing prose that a person wrote.

use serde::Serialize;
use serde_json::Value;

use super::case::{Case, ChangedNote};
use crate::markdown::fields::{self, Key, same_key};
use crate::markdown::{link, plain, words};
use crate::model::Property;
use crate::storage::change::{Actor, Change, FieldPath, Op};
use crate::storage::ledger;

/// A text of fewer words is a value, not prose.
const FEWEST_PROSE_WORDS: usize = 4;
/// How much of the ledger's end is searched for the event that wrote a text.
const RECENT_LEDGER_BYTES: u64 = 4 << 20;
/// These hold names, however many words a name has.
const NAME_PROPERTIES: [Property; 4] =
    [Property::Inventory, Property::Conditions, Property::Name, Property::Title];

/// True if the call removes or overwrites prose, and no agent wrote that prose.
pub fn replaces_prose(case: &Case<'_>, _: &[ChangedNote]) -> bool {
    case.changes.iter().any(|change| {
        if corrects_a_persons_line(case, change) {
            return true;
        }
        let Some((old_texts, new_text)) = replacement(case, change) else { return false };
        let new_text = without_links(&new_text);
        old_texts.into_iter().any(|old_text| {
            let old_words = without_links(old_text);
            words::spans(&old_words).count() >= FEWEST_PROSE_WORDS
                && !new_text.contains(&old_words)
                && !was_written_by_agent(case, &change.note, old_text)
        })
    })
}

/// True if the change alters words inside a line of prose that no agent wrote. One word can reverse a
/// sentence's meaning, so the whole line is judged.
fn corrects_a_persons_line(case: &Case<'_>, change: &Change) -> bool {
    let Op::Text(edit) = &change.op else { return false };
    let Some(old_words) = edit.before.lines().find(|line| !line.trim().is_empty()) else { return false };
    if replacement(case, change).is_none() || without_links(&edit.before) == without_links(&edit.after) {
        return false;
    }
    // A secret on the same line must not affect whether a public correction waits.
    let view = if change.secret { case.before.gm() } else { case.before.narrator() };
    let Some(note) = view.record(&change.note) else { return false };
    let title = format!("# {}", note.name);
    note.body.lines().map(str::trim).filter(|line| line.contains(old_words.trim()) && *line != title).any(
        |line| {
            words::spans(&without_links(line)).count() >= FEWEST_PROSE_WORDS
                && !was_written_by_agent(case, &change.note, line)
                && !was_written_by_agent(
                    case,
                    &change.note,
                    &before_agents_corrections(case, &change.note, line),
                )
        },
    )
}

/// A line as it was before the recent corrections that agents made to it.
fn before_agents_corrections(case: &Case<'_>, note: &str, line: &str) -> String {
    let events = ledger::recent_events_containing(case.after.root(), "\"replace\":", RECENT_LEDGER_BYTES)
        .unwrap_or_default();
    let committed = events
        .iter()
        .filter(|event| event.actor == Actor::Agent)
        .flat_map(|event| event.changes.iter().rev());
    let mut line = line.to_owned();
    for change in case.earlier.iter().rev().chain(committed).filter(|change| change.note == note) {
        if let Op::Text(edit) = &change.op
            && !edit.before.is_empty()
            && !edit.after.is_empty()
        {
            line = line.replacen(&edit.after, &edit.before, 1);
        }
    }
    line
}

/// A text on one line and without its links, which a rename may rewrite.
pub fn without_links(text: &str) -> String {
    plain::one_line(&link::replace_links(text, |_| Some(String::new())))
}

/// The texts that a change replaces, and the text that it puts in their place.
/// Returns `None` for a change that cannot replace prose: bookkeeping, the scene, a name or a move.
fn replacement<'c>(case: &Case<'_>, change: &'c Change) -> Option<(Vec<&'c str>, String)> {
    let is_scene = case.after.special_note("scene").is_some_and(|scene| scene.path == change.note);
    if change.is_bookkeeping || is_scene {
        return None;
    }
    match &change.op {
        Op::Field(edit) if holds_a_name(&edit.path) => None,
        Op::Field(edit) => {
            let old_texts = edit.before.as_ref().map(strings_in).unwrap_or_default();
            Some((old_texts, edit.after.as_ref().map(fields::display).unwrap_or_default()))
        }
        Op::Text(edit) => {
            let is_new_title =
                case.after.gm().record(&change.note).is_some_and(|note| note.name == edit.after);
            if is_new_title {
                return None;
            }
            Some((vec![&edit.before], edit.after.clone()))
        }
        Op::File { before, .. } => Some((Vec::from_iter(before.as_deref()), String::new())),
        Op::Move { .. } => None,
    }
}

/// True for a name, a title, a condition or one item of an inventory. A whole inventory may hold prose.
fn holds_a_name(path: &FieldPath) -> bool {
    NAME_PROPERTIES.into_iter().any(|property| same_key(path.key(), property))
        && path.keys().count() <= 2
        && (path.ends_at_item() || path.key() != Property::Inventory.key())
}

/// Every string in a value, at any depth.
fn strings_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(map) => map.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}

/// True if an earlier call of this batch, or an agent's recent event, put `text` into `note`.
fn was_written_by_agent(case: &Case<'_>, note: &str, text: &str) -> bool {
    // The ledger is searched as JSON, so the text is looked for with JSON's escapes.
    let quoted = Value::from(text).to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    let writes_text = |change: &Change| change.note == note && adds_text(change, escaped);

    let predates_batch = case
        .start
        .gm()
        .record(note)
        .is_some_and(|note| json_contains(&note.fields, escaped) || note.body.contains(text));
    if !predates_batch && case.earlier.iter().rev().any(writes_text) {
        return true;
    }
    let events =
        ledger::recent_events_containing(case.after.root(), escaped, RECENT_LEDGER_BYTES).unwrap_or_default();
    events.iter().any(|event| {
        // Giving a thread its first note copies a person's words, so the text must be in the arguments too.
        event.actor == Actor::Agent
            && event.calls.iter().any(|call| json_contains(&call.args, escaped))
            && event.changes.iter().any(writes_text)
    })
}

fn adds_text(change: &Change, escaped: &str) -> bool {
    match &change.op {
        Op::Field(edit) => json_contains(&edit.after, escaped) && !json_contains(&edit.before, escaped),
        Op::File { before, after } => json_contains(after, escaped) && !json_contains(before, escaped),
        Op::Text(edit) => edit.before.is_empty() && json_contains(&edit.after, escaped),
        Op::Move { .. } => false,
    }
}

fn json_contains(value: &impl Serialize, escaped: &str) -> bool {
    serde_json::to_string(value).is_ok_and(|json| json.contains(escaped))
}

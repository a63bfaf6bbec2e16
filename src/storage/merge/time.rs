//! Merges `temporal-index.json`. Both sides lived through the same days, so the later time wins.

use super::Versions;
use super::values::ValueMerger;
use crate::markdown::json;
use crate::model::{Now, Property};
use crate::storage::change::FieldPath;

const TIME_KEYS: [&str; 3] = ["current_day", "current_time", "hour"];

/// Returns `None` if a side cannot be read, or if the sides disagree: one turned time back and the other did not.
pub fn merge(texts: Versions<&str>, values: &ValueMerger<'_>) -> Option<String> {
    let base = if texts.base.trim().is_empty() { None } else { Some(json::read(texts.base).ok()?) };
    let (ours, theirs) = (json::read(texts.ours).ok()?, json::read(texts.theirs).ok()?);
    let (our_time, their_time) = (Now::read(&ours).ok()?, Now::read(&theirs).ok()?);
    let base_time = base.as_ref().map(Now::read).transpose().ok()?;
    let forward = |count: fn(Now) -> i64| {
        let (ours, theirs) = (count(our_time), count(their_time));
        let Some(base) = base_time.map(count) else { return Some(ours.max(theirs)) };
        Versions { base, ours, theirs }.agreed().or((ours.min(theirs) > base).then_some(ours.max(theirs)))
    };
    let time_side = if forward(Now::minutes)? == our_time.minutes() { &ours } else { &theirs };
    let session_side = if forward(|now| now.session)? == our_time.session { &ours } else { &theirs };

    let mut merged = texts.ours.to_owned();
    for key in ours.keys().chain(theirs.keys().filter(|key| !ours.contains_key(*key))) {
        let value = if TIME_KEYS.contains(&key.as_str()) {
            time_side.get(key).cloned()
        } else if key == Property::Session.as_str() {
            session_side.get(key).cloned()
        } else {
            let base = base.as_ref().and_then(|base| base.get(key));
            values
                .merge(&FieldPath::of(key), Versions { base, ours: ours.get(key), theirs: theirs.get(key) })
                .ok()?
        };
        if value.as_ref() != ours.get(key) {
            merged = json::set_key(&merged, key, value.as_ref()).ok()?;
        }
    }
    Some(merged)
}

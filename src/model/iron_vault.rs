//! The notes of the Iron Vault plugin: its characters, clocks and progress tracks.
//!
//! The plugin rejects a clock or track that lacks its `progress`, or has both or neither of the tags
//! `complete` and `incomplete`. It keeps and ignores any other property.

use serde_json::Value;

use super::template::Form;
use super::{Kind, Property, Status};
use crate::markdown::Fields;
use crate::markdown::fields::{Lookup, same_key};

/// The property that the plugin knows its own notes by.
pub const KIND_KEY: &str = "iron-vault-kind";
/// A progress track has ten boxes of four ticks.
pub const TRACK_TICKS: i64 = 40;
pub const TICKS_PER_BOX: i64 = 4;
/// The ticks that one mark of progress fills at each rank.
pub const RANKS: [(&str, i64); 5] =
    [("troublesome", 12), ("dangerous", 8), ("formidable", 4), ("extreme", 2), ("epic", 1)];
/// The plugin's keys, each with ours.
const KEYS: [(&str, Property); 2] =
    [("progress", Property::ClockFilled), ("segments", Property::ClockSegments)];
const COMPLETE: &str = "complete";
const INCOMPLETE: &str = "incomplete";

/// The type that a value of [`KIND_KEY`] means.
pub fn kind_of(word: &str) -> Option<Kind> {
    match word.to_lowercase().as_str() {
        "character" => Some(Kind::Pc),
        "clock" | "progress" => Some(Kind::Thread),
        "campaign" => Some(Kind::Note),
        _ => None,
    }
}

pub fn is_clock_or_track(fields: &Fields) -> bool {
    fields.text(KIND_KEY).is_some_and(|word| kind_of(&word) == Some(Kind::Thread))
}

pub fn is_track(fields: &Fields) -> bool {
    fields.text(KIND_KEY).is_some_and(|word| word.eq_ignore_ascii_case("progress"))
}

/// `clock_filled` for `progress`, in a clock or track.
pub fn our_key(key: &str, fields: &Fields) -> Option<&'static str> {
    let (_, ours) = KEYS.into_iter().find(|(theirs, _)| theirs.eq_ignore_ascii_case(key))?;
    is_clock_or_track(fields).then_some(ours.as_str())
}

/// `progress` for `clock_filled`, in a clock or track.
pub fn their_key(key: &str, fields: &Fields) -> Option<&'static str> {
    let (theirs, _) = KEYS.into_iter().find(|(_, ours)| same_key(*ours, key))?;
    is_clock_or_track(fields).then_some(theirs)
}

/// How many ticks a progress track holds. One that is `unbounded` always has room for ten more boxes.
pub fn track_size(fields: &Fields) -> Option<i64> {
    if !is_track(fields) {
        return None;
    }
    let ticks =
        if fields.flag("unbounded") { fields.int(Property::ClockFilled).unwrap_or(0).max(0) } else { 0 };
    Some(ticks.saturating_add(2 * TRACK_TICKS - 1) / TRACK_TICKS * TRACK_TICKS)
}

/// The ticks in one mark of progress on this track, if its rank is known.
pub fn ticks_per_mark(fields: &Fields) -> Option<i64> {
    let rank = fields.text("rank").or_else(|| fields.text("difficulty"))?;
    RANKS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&rank)).map(|(_, ticks)| ticks)
}

/// The status of a clock or track. Its tag decides whether it is closed, because that is all that the plugin
/// changes. `stated` is the note's status word, which may say more, such as that it failed.
pub fn status(fields: &Fields, stated: Option<Status>) -> Option<Status> {
    if !is_clock_or_track(fields) {
        return None;
    }
    let is_closed = fields.comma_list(Property::Tags).iter().find(|tag| is_state_tag(tag))? == COMPLETE;
    let usual = if is_closed { Status::Resolved } else { Status::Active };
    Some(stated.filter(|status| status.is_closed() == is_closed).unwrap_or(usual))
}

/// The `tags` of a clock or track that has this status, in their order.
pub fn tags_for(fields: &Fields, status: Status) -> Option<Value> {
    if !is_clock_or_track(fields) {
        return None;
    }
    let mut tags = fields.comma_list(Property::Tags);
    let position = tags.iter().position(|tag| is_state_tag(tag)).unwrap_or(tags.len());
    tags.retain(|tag| !is_state_tag(tag));
    let state = if status.is_closed() { COMPLETE } else { INCOMPLETE };
    if tags.is_empty() && fields.value(Property::Tags).is_some_and(Value::is_string) {
        return Some(state.into());
    }
    tags.insert(position, state.to_owned());
    Some(tags.into())
}

/// The text of a new clock whose `segments` are yet to be set. Its tag says its status.
pub fn new_clock(name: &str, properties: &Fields) -> String {
    let mut fields = Fields::from_iter([
        (Property::Name.into(), name.into()),
        ("segments".into(), Value::Null),
        ("progress".into(), 0.into()),
        (Property::Tags.into(), vec![INCOMPLETE].into()),
        (KIND_KEY.into(), "clock".into()),
    ]);
    fields.extend(properties.clone().into_iter().filter(|(key, _)| !same_key(key, Property::Status)));
    Form { fields, ..Form::default() }.text("```iron-vault-clock\n```")
}

fn is_state_tag(tag: &str) -> bool {
    tag == COMPLETE || tag == INCOMPLETE
}

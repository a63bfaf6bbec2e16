//! Tells whether a call that was suggested in the middle of a batch is still wanted at its end.

use serde_json::Value;

use super::relationships::is_thread_opened_since;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::model::{Kind, Property};
use crate::storage::change::Event;

/// True if `event` made the suggested call itself, or made it unnecessary. `view` shows the campaign after
/// the event.
pub fn is_needless(view: &View<'_>, event: &Event, tool: &str, args: &Value) -> bool {
    let note = |args: &Value, key: &str, kinds: &[Kind]| view.resolve(&args.text(key)?, kinds).ok();
    let is_same = |other: &Value, key: &str, kinds: &[Kind]| {
        note(other, key, kinds).is_some_and(|named| Some(named) == note(args, key, kinds))
    };
    let mut made = event.calls.iter().filter(|call| call.tool == tool && (view.is_gm() || !call.secret));
    match tool {
        "update_relationship" => {
            // A `toward` that is left out, or is `party`, means a PC.
            let is_toward_same = |other: &Value| match note(other, "toward", Kind::ACTORS) {
                Some(_) => is_same(other, "toward", Kind::ACTORS),
                None => note(args, "toward", &[Kind::Pc]).is_some(),
            };
            note(args, "npc", Kind::ACTORS).is_some_and(|who| who.status.is_gone())
                || made.any(|call| is_same(&call.args, "npc", Kind::ACTORS) && is_toward_same(&call.args))
        }
        "advance_front" => made.any(|call| is_same(&call.args, "front", &[Kind::Front])),
        "promote_companion" => note(args, "npc", &[Kind::Npc])
            .is_some_and(|who| who.flag(Property::Companion) || who.status.is_gone()),
        "resolve_thread" => note(args, "thread", Kind::THREADS)
            .is_some_and(|thread| thread.status.is_closed() || !view.threads().thread(thread).is_due()),
        _ => is_thread_opened_since(view, tool, args),
    }
}

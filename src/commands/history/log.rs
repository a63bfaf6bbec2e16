use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::history::History;
use crate::engine::history::visible::VisibleEvent;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::model::EventId;
use crate::model::Kind;
use crate::model::NotePath;
use crate::storage::change::{Actor, Change, Op};

/// List what has been done, newest first
#[derive(Deserialize, JsonSchema)]
pub struct Log {
    /// Only this session
    session: Option<i64>,
    /// Only what touched or named this note
    about: Option<String>,
    /// At most this many events
    limit: Option<usize>,
}

impl ReadCommand for Log {
    const SPEC: CommandSpec = CommandSpec::new("log", &[], "--about marlena");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let history = History::load(view.campaign().root())?;
        let about = self
            .about
            .as_deref()
            .map(|name| view.resolve(name, Kind::ANY))
            .transpose()?
            .map(|note| history.paths_of(&note));
        let concerns = |shown: &VisibleEvent<'_>, paths: &HashSet<NotePath>| {
            let open = |change: &&Change| {
                view.is_gm()
                    || (!change.secret && shown.event.calls.get(change.call).is_some_and(|call| !call.secret))
            };
            shown.event.changes.iter().filter(open).any(|change| {
                paths.iter().any(|path| {
                    change.note == *path || crate::engine::history::dependencies::names(change, path)
                })
            })
        };
        let events = history
            .events
            .iter()
            .rev()
            .filter(|event| self.session.is_none_or(|session| event.session == session));
        let events = events
            .filter_map(|event| VisibleEvent::of(view, event))
            .filter(|shown| about.as_ref().is_none_or(|paths| concerns(shown, paths)));
        let events: Vec<VisibleEvent<'_>> = events.take(self.limit.unwrap_or(usize::MAX)).collect();
        let line = |shown: &VisibleEvent<'_>| {
            let marks = [
                (shown.event.actor == Actor::Agent, " [agent]"),
                (!history.stands(shown.event), " [undone]"),
            ];
            shown.line() + &marks.map(|(set, mark)| if set { mark } else { "" }).concat()
        };
        let json =
            json!({"events": events.iter().map(|shown| describe(view, &history, shown)).collect::<Vec<_>>()});
        Ok(Answer {
            warnings: history.warnings(view),
            ..Answer::listing(json, events.iter().map(line), "Nothing has been recorded.")
        })
    }
}

fn describe(view: &View<'_>, history: &History, shown: &VisibleEvent<'_>) -> Value {
    let event = shown.event;
    let in_sight = |ids: &[EventId]| -> Vec<EventId> {
        ids.iter()
            .filter(|id| history.get(id).is_some_and(|other| VisibleEvent::of(view, other).is_some()))
            .cloned()
            .collect()
    };
    let call = |call: &&crate::storage::change::CallRecord| {
        let mut described = json!({"tool": call.tool, "reason": call.reason, "summary": call.summary});
        // Arguments can hold a secret, such as a new note's whole text.
        if view.is_gm() {
            described["args"] = call.args.clone();
        }
        described
    };
    json!({
        "id": event.id,
        "at": event.at,
        "session": event.session,
        "day": event.day,
        "actor": event.actor,
        "summary": shown.summary(),
        "calls": shown.calls.iter().map(call).collect::<Vec<_>>(),
        "changes": shown.changes,
        "turn": event.turn,
        "because": in_sight(&event.because),
        "reverts": in_sight(&event.reverts),
        "undone": !history.stands(event),
    })
}

impl History {
    /// A note's path, and those that it had before.
    pub fn paths_of(&self, note: &Record) -> HashSet<NotePath> {
        let mut paths = HashSet::from([note.path.clone()]);
        for change in self.events.iter().rev().flat_map(|event| event.changes.iter().rev()) {
            if matches!(&change.op, Op::Move { to } if paths.contains(to)) {
                paths.insert(change.note.clone());
            }
        }
        paths
    }
}

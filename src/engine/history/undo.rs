use schemars::JsonSchema;
use serde::Deserialize;

use super::revert::take_back;
use super::visible::VisibleEvent;
use super::{History, dependencies};
use crate::engine::command::{CommandSpec, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::storage::change::{Actor, Event};
use crate::storage::paths::PROPOSALS;

/// The call that writes down a player's words, which are a person's though an agent brings them.
pub const TRANSCRIBE: &str = "transcribe";

/// Take an event back; each bare call goes one further
///
/// Words written since are kept. A value changed since, or a later event that rests on this one,
/// refuses the whole undo and is named. With `turn`, it takes back all that the turn did and proposed.
#[derive(Deserialize, JsonSchema)]
pub struct Undo {
    /// An id from `log`, or a Chronicle line's block id; the last event if left out
    event: Option<String>,
    /// Also take back the later events that rest on it
    #[serde(default)]
    cascade: bool,
}

impl WriteCommand for Undo {
    const SPEC: CommandSpec = CommandSpec::new("undo", &["event"], "");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let history = History::load(transaction.campaign().root())?;
        let nothing = |message: String| {
            Error::new(Code::NothingToUndo, message)
                .with_hint("`log` shows what stands; hand edits are git's to take back")
        };
        match (&self.event, transaction.turn.take()) {
            (Some(_), Some(_)) => Err(Error::new(Code::Usage, "`event` and `turn` exclude one another")
                .with_hint("pass one of them")),
            (None, Some(turn)) => match history.of_turn(&turn).as_slice() {
                [] => Err(Error::new(Code::UnknownEvent, format!("nothing of the turn `{turn}` stands"))
                    .in_argument("turn")
                    .with_hint("`log --json` gives each event's turn")),
                events => {
                    undo(transaction, &history, events, Reach { cascade: self.cascade, whole_turn: true })
                }
            },
            (id, None) => {
                let event = match id {
                    Some(id) => history.find(id)?,
                    None => history
                        .standing()
                        .next_back()
                        .ok_or_else(|| nothing("there is nothing to undo".to_owned()))?,
                };
                if !history.stands(event) {
                    return Err(nothing(format!("event {} has been undone already", event.id.short())));
                }
                undo(transaction, &history, &[event], Reach { cascade: self.cascade, whole_turn: false })
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Reach {
    pub cascade: bool,
    /// The versions of a turn that these events replaced stay undone.
    pub whole_turn: bool,
}

impl History {
    pub fn of_turn(&self, turn: &str) -> Vec<&Event> {
        self.standing().filter(|event| event.turn.as_deref() == Some(turn)).collect()
    }
}

/// Whether an event did anything but make, settle or withdraw proposals.
pub fn changes_canon(event: &Event) -> bool {
    event.direct_changes().any(|change| !change.note.starts_with(PROPOSALS))
}

fn commutes(transaction: &Transaction, events: &[&Event]) -> bool {
    let mut trial = transaction.clone();
    events
        .iter()
        .rev()
        .all(|event| take_back(&mut trial, event, &event.direct_changes().collect::<Vec<_>>()).is_ok())
}

pub fn undo(
    transaction: &mut Transaction,
    history: &History,
    targets: &[&Event],
    reach: Reach,
) -> Result<String> {
    let mut dependants = dependencies::dependants(history.standing(), targets, false);
    // Amounts commute, unless a later spend needed this gain.
    let with_amounts = dependencies::dependants(history.standing(), targets, true);
    if with_amounts.len() > dependants.len() && !commutes(transaction, &[targets, &dependants].concat()) {
        dependants = with_amounts;
    }
    let seen = |transaction: &Transaction, event: &Event| {
        VisibleEvent::of(&transaction.view(), event).map(|shown| shown.summary())
    };
    let any_hidden = dependants.iter().any(|event| seen(transaction, event).is_none());
    if !dependants.is_empty() && (!reach.cascade || any_hidden) {
        let named = dependants
            .iter()
            .filter_map(|event| Some(format!("{} ({})", event.id.short(), seen(transaction, event)?)));
        let named: Vec<String> =
            named.chain(any_hidden.then(|| "one that only the GM can see".to_owned())).collect();
        return Err(Error::new(Code::UndoConflict, format!("later events rest on it: {}", named.join("; ")))
            .with_candidates(
                dependants
                    .iter()
                    .filter(|event| seen(transaction, event).is_some())
                    .map(|event| event.id.to_string())
                    .collect(),
            )
            .with_hint(format!(
                "`undo` with `--cascade{}` takes them back together",
                if any_hidden { " --gm" } else { "" }
            )));
    }
    let mut events = [targets, &dependants].concat();
    events.sort_by(|a, b| b.id.cmp(&a.id));
    let is_persons = |event: &&&Event| {
        (event.actor == Actor::Person || event.calls.iter().any(|call| call.tool == TRANSCRIBE))
            && (!reach.whole_turn || changes_canon(event))
    };
    if transaction.metadata.actor == Actor::Agent && events.iter().any(|event| is_persons(&event)) {
        return Err(Error::new(Code::Forbidden, "an agent cannot undo what a person did")
            .with_hint("ask the GM to undo it"));
    }
    let mut said: Vec<String> = Vec::new();
    for event in &events {
        let public = VisibleEvent::of(&transaction.campaign().narrator(), event).map(|shown| shown.summary());
        if let Some(whole) = VisibleEvent::of(&transaction.campaign().gm(), event)
            .map(|shown| shown.summary())
            .filter(|whole| public.as_ref() != Some(whole))
        {
            transaction.with_gm_access(|transaction| transaction.report_effect(format!("In full: {whole}")));
        }
        said.extend(public);
        let in_turn = reach.whole_turn && targets.iter().any(|target| target.id == event.id);
        let changes: Vec<_> =
            if in_turn { event.direct_changes().collect() } else { event.changes.iter().collect() };
        take_back(transaction, event, &changes)?;
        transaction.reverts.push(event.id.clone());
        transaction.reverts.extend(event.reverts.iter().filter(|_| in_turn).cloned());
    }
    if said.is_empty() {
        transaction.mark_secret();
        return Ok("Undid a hidden change".to_owned());
    }
    let said = said.join("; ");
    Ok(said
        .strip_prefix("Undid: ")
        .map_or_else(|| format!("Undid: {said}"), |undone| format!("Redid: {undone}")))
}

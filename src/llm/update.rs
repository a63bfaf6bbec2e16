//! Brings the campaign up to date with a turn. The turn is read once, and committed entirely or not at all.

use std::mem;

use serde::Serialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::endpoint::Endpoint;
use super::private_text;
use super::reader::{Reader, Reading};
use super::receipt::{StoredReceipt, TurnReceipt};
use super::tool_call::{apply_turn, dry_run_turn};
use super::turn::{State, Turn, TurnText, Version};
use super::turn_store::TurnStore;
use crate::engine::command::Render;
use crate::engine::history::History;
use crate::engine::visibility::Audience;
use crate::error::{Caller, Code, Error, Result};
use crate::vault::{Reply, Vault};

/// Reads turns with a model, commits their changes, and keeps their records.
pub struct Updater {
    vault: Vault,
    endpoint: Endpoint,
    store: TurnStore,
}

impl Updater {
    /// The state reader is always an agent and sees no secrets, whatever `vault` would allow.
    pub fn new(vault: &Vault, endpoint: Endpoint) -> Self {
        Self {
            vault: vault.for_agent().for_caller(Caller::Reader).with_audience(Audience::Narrator),
            endpoint,
            store: TurnStore::new(vault.root()),
        }
    }

    /// Reads a turn that was played in another program, and returns the receipt.
    ///
    /// Without an `id`, one is made from the text. The same text under the same id is read only once, and
    /// new text replaces the turn.
    pub fn read_external_turn(
        &self,
        id: Option<&str>,
        message: &str,
        reply: &str,
        dry_run: bool,
    ) -> Result<Reply> {
        let message = self.endpoint.redact(message);
        let reply = private_text::split(&self.endpoint.redact(reply));
        if reply.story.is_empty() {
            return Err(Error::new(Code::InvalidValue, "the reply is blank")
                .in_argument("reply")
                .with_hint("give the narrator's words"));
        }
        let text = TurnText { message: &message, reply: &reply.story };
        let id = id.map_or_else(|| id_from_text(text), |id| id.trim().to_owned());
        if dry_run {
            return Ok(self.preview(&id, text)?.to_reply());
        }

        let _lock = self.store.lock(&id)?;
        let mut turn = match self.store.get(&id) {
            Some(turn) => turn,
            None => self.store.new_turn(&id, &self.vault, "")?,
        };
        let is_same_text = turn.message.trim() == message.trim() && turn.reply() == reply.story;
        if !is_same_text {
            turn.message = message;
            turn.add_version(Version { reply: reply.story, plan: reply.plan, attempts: Vec::new() });
        } else if let Some(receipt) = self.receipt_in_effect(&turn)? {
            return Ok(Reply::render(&AlreadyRead { turn_id: &id, receipt }));
        }
        // Fails before the record is touched if the id is blank or from an old session, or if the policy
        // forbids every write.
        dry_run_turn(&self.vault, &id, &[])?;
        Ok(self.read_and_commit(turn)?.to_reply())
    }

    /// Reads a turn that has a record, and returns the receipt. Its changes replace any that it made before.
    pub fn read_stored_turn(&self, id: &str) -> Result<TurnReceipt> {
        let _lock = self.store.lock(id)?;
        let turn = self.store.find(id)?;
        if turn.state == State::Undone {
            return Err(Error::new(Code::RuledOut, format!("the turn `{id}` was taken back"))
                .with_hint("play it again"));
        }
        self.read_and_commit(turn)
    }

    pub(super) fn reader<'a>(&'a self, turn_id: &'a str, text: TurnText<'a>) -> Reader<'a> {
        Reader { vault: &self.vault, endpoint: &self.endpoint, turn_id, text, is_late: false }
    }

    /// Reads a turn, but commits nothing and keeps no record.
    fn preview(&self, id: &str, text: TurnText<'_>) -> Result<TurnReceipt> {
        let mut reading = Reading::default();
        self.reader(id, text).read(&mut reading)?;
        let receipt = dry_run_turn(&self.vault, id, &reading.calls)?;
        Ok(TurnReceipt::new(receipt, id, &reading))
    }

    /// The turn's stored receipt. Returns `None` if the turn has not been read, or its event has been undone.
    fn receipt_in_effect<'a>(&self, turn: &'a Turn) -> Result<Option<&'a Value>> {
        let (State::Done, Some(receipt)) = (turn.state, &turn.receipt) else { return Ok(None) };
        let Some(event_id) = StoredReceipt::from_json(receipt).event else { return Ok(Some(receipt)) };
        let history = History::load(self.vault.root())?;
        let is_in_effect = history.get(&event_id).is_some_and(|event| history.is_in_effect(event));
        Ok(is_in_effect.then_some(receipt))
    }

    /// The caller must hold the turn's lock.
    fn read_and_commit(&self, mut turn: Turn) -> Result<TurnReceipt> {
        if !turn.has_reply() {
            return Err(Error::new(Code::RuledOut, format!("the turn `{}` has no reply", turn.id))
                .with_hint("`/regenerate` in `play` asks for one"));
        }
        if turn.state == State::Done {
            // A turn of an earlier session cannot be replaced, and must not be left marked as failed.
            dry_run_turn(&self.vault, &turn.id, &[])?;
        }
        let mut reading = self.start(&mut turn)?;
        let outcome = self.read(&turn, self.store.has_read_later_turn(&turn), &mut reading);
        let id = turn.id.clone();
        self.commit(turn, reading, outcome).map_err(|error| with_retry_hint(error, &id))
    }

    /// Marks a turn as being read. Returns a reading that is empty but for the attempts of earlier readings.
    pub(super) fn start(&self, turn: &mut Turn) -> Result<Reading> {
        let reading = Reading { attempts: mem::take(&mut turn.reading.attempts), ..Reading::default() };
        turn.reset(State::Reading);
        self.store.save(turn)?;
        Ok(reading)
    }

    /// Asks the model, and writes nothing. `is_late` is true if a later turn has been read.
    pub(super) fn read(&self, turn: &Turn, is_late: bool, reading: &mut Reading) -> Result<()> {
        // In a group chat, "I" in a reply is whoever gave it.
        let reply = match &turn.speaker {
            Some(speaker) => format!("(as {speaker}) {}", turn.reply()),
            None => turn.reply().to_owned(),
        };
        let text = TurnText { message: &turn.message, reply: &reply };
        Reader { is_late, ..self.reader(&turn.id, text) }.read(reading)
    }

    /// True if the campaign would accept an earlier reading of the same text as this turn's.
    pub(super) fn still_fits(&self, turn: &Turn, reading: &Reading) -> bool {
        dry_run_turn(&self.vault, &turn.id, &reading.calls).is_ok()
    }

    /// Commits a reading, unless `outcome` says that it failed. Either way the turn's record is saved.
    pub(super) fn commit(
        &self,
        mut turn: Turn,
        reading: Reading,
        outcome: Result<()>,
    ) -> Result<TurnReceipt> {
        let outcome = outcome
            .and_then(|()| apply_turn(&self.vault, &turn.id, &reading.calls))
            .map(|receipt| TurnReceipt::new(receipt, &turn.id, &reading));
        turn.reading = reading;
        match &outcome {
            Ok(receipt) => {
                turn.state = State::Done;
                turn.receipt = Some(json!(receipt));
            }
            Err(error) => {
                turn.state = State::Failed;
                turn.error = Some(error.message().to_owned());
            }
        }
        // The commit is valid even if this fails. The turn then shows as interrupted, and a retry replaces it.
        let _ = self.store.save(&turn);
        outcome
    }
}

/// Ten hex digits of a hash of the text.
fn id_from_text(text: TurnText<'_>) -> String {
    let hash = xxh3_64(json!([text.message.trim(), text.reply]).to_string().as_bytes());
    format!("{:010x}", hash >> 24)
}

fn with_retry_hint(error: Error, turn_id: &str) -> Error {
    let hint = format!(
        "{}; nothing changed, and `turn retry {turn_id}` tries again",
        error.hint().unwrap_or_default()
    );
    error.with_hint(hint)
}

/// The answer for a turn that was read before. Its JSON is the first receipt.
#[derive(Serialize)]
#[serde(transparent)]
struct AlreadyRead<'a> {
    #[serde(skip)]
    turn_id: &'a str,
    receipt: &'a Value,
}

impl Render for AlreadyRead<'_> {
    fn text(&self) -> String {
        format!(
            "Turn {} has been read already: {}",
            self.turn_id,
            StoredReceipt::from_json(self.receipt).summary
        )
    }
}

//! Brings the campaign up to date with a turn: reads it once, and commits it whole or not at all.

use serde_json::{Value, json};

use super::aside;
use super::endpoint::Endpoint;
use super::reader::{Reader, Reading};
use super::turns::{State, Turn, Turns, Version};
use crate::engine::command::Answer;
use crate::engine::history::History;
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::vault::{Reply, Vault};

pub struct Updater {
    vault: Vault,
    endpoint: Endpoint,
    pub turns: Turns,
}

impl Updater {
    /// The state reader is an agent and sees no secret, whoever runs it.
    pub fn new(vault: &Vault, endpoint: Endpoint) -> Self {
        Self {
            vault: vault.for_agent().with_audience(Audience::Narrator),
            endpoint,
            turns: Turns::of(vault.root()),
        }
    }

    /// Reads a turn that was played elsewhere. Without an id, its words stand for one.
    pub fn take(&self, id: Option<&str>, message: &str, reply: &str, dry_run: bool) -> Result<Reply> {
        let (message, parts) =
            (self.endpoint.scrubbed(message), aside::split(&self.endpoint.scrubbed(reply)));
        if parts.story.is_empty() {
            let error = Error::new(Code::InvalidValue, "the reply is blank").in_argument("reply");
            return Err(error.with_hint("give the narrator's words"));
        }
        let digest = xxhash_rust::xxh3::xxh3_64(json!([message.trim(), parts.story]).to_string().as_bytes());
        let id = id.map_or_else(|| format!("{:010x}", digest >> 24), |id| id.trim().to_owned());
        if dry_run {
            let mut reading = Reading::default();
            self.reader(&id, &message, &parts.story).read(&mut reading)?;
            let reply =
                self.vault.call("apply", json!({"calls": reading.calls, "turn": id, "dry_run": true}))?;
            return Ok(with_account(reply, &id, &reading));
        }
        let _hold = self.turns.hold(&id)?;
        let mut turn = self.turns.get(&id).map_or_else(|| self.turns.start(&id, &self.vault, ""), Ok)?;
        if turn.message.trim() == message.trim() && turn.reply() == parts.story {
            if let Some(receipt) = self.standing_receipt(&turn)? {
                let text = format!(
                    "Turn {id} has been read already: {}",
                    receipt.text("summary").unwrap_or_default()
                );
                return Ok(Reply::of(Answer::new(receipt, text), Vec::new()));
            }
        } else {
            turn.versions.push(Version { reply: parts.story, plan: parts.plan, attempts: Vec::new() });
            (turn.message, turn.chosen) = (message, turn.versions.len() - 1);
        }
        // An id that is blank or of an old session, or a policy that forbids everything, leaves the record as it was.
        self.vault.call("apply", json!({"calls": [], "turn": id, "dry_run": true}))?;
        self.run(turn)
    }

    /// The receipt of a turn that has been read, unless someone has undone it.
    fn standing_receipt(&self, turn: &Turn) -> Result<Option<Value>> {
        let Some(receipt) = turn.receipt.clone().filter(|_| turn.state == State::Done) else {
            return Ok(None);
        };
        let Some(event) = receipt.text("event") else { return Ok(Some(receipt)) };
        let history = History::load(self.vault.root())?;
        Ok(history.get(&event).is_some_and(|event| history.stands(event)).then_some(receipt))
    }

    /// Reads a recorded turn again. What it did before is replaced.
    pub fn again(&self, id: &str) -> Result<Reply> {
        let _hold = self.turns.hold(id)?;
        let turn = self.turns.find(Some(id), |_| true)?;
        if turn.state == State::Undone {
            return Err(Error::new(Code::RuledOut, format!("the turn `{id}` was taken back"))
                .with_hint("play it again"));
        }
        self.run(turn)
    }

    pub fn reader<'a>(&'a self, turn: &'a str, message: &'a str, reply: &'a str) -> Reader<'a> {
        Reader { vault: &self.vault, endpoint: &self.endpoint, turn, message, reply, is_late: false }
    }

    fn run(&self, mut turn: Turn) -> Result<Reply> {
        if turn.reply().is_empty() {
            let error = Error::new(Code::RuledOut, format!("the turn `{}` has no reply", turn.id));
            return Err(error.with_hint("`/regenerate` in `play` asks for one"));
        }
        let earlier = std::mem::take(&mut turn.reading.attempts);
        turn.reset(State::Reading);
        self.turns.save(&turn)?;
        let mut reading = Reading { attempts: earlier, ..Reading::default() };
        let reader = Reader {
            is_late: self.turns.has_moved_on_from(&turn),
            ..self.reader(&turn.id, &turn.message, turn.reply())
        };
        let outcome = (reader.read(&mut reading))
            .and_then(|()| self.vault.call("apply", json!({"calls": reading.calls, "turn": turn.id})))
            .map(|reply| with_account(reply, &turn.id, &reading));
        turn.reading = reading;
        match &outcome {
            Ok(reply) => (turn.state, turn.receipt) = (State::Done, Some(reply.json.clone())),
            Err(error) => (turn.state, turn.error) = (State::Failed, Some(error.message().to_owned())),
        }
        // The commit stands without its record: the turn would show as interrupted, and a retry replaces it.
        let _ = self.turns.save(&turn);
        outcome.map_err(|error| {
            let hint = format!(
                "{}; nothing changed, and `turn retry {}` tries again",
                error.hint().unwrap_or_default(),
                turn.id
            );
            error.with_hint(hint)
        })
    }
}

/// A receipt, with what was read and what was dropped.
fn with_account(mut reply: Reply, id: &str, reading: &Reading) -> Reply {
    let dropped = || reading.analysis.iter().filter_map(|claim| Some((claim, claim.dropped.as_ref()?)));
    reply.json["turn"] = id.into();
    reply.json["triage"] = json!(reading.triage);
    reply.json["dropped"] =
        dropped().map(|(claim, why)| json!({"kind": claim.kind, "quote": claim.quote, "why": why})).collect();
    reply.text = reply.text.trim_start_matches("There was nothing to do\n").to_owned();
    if dropped().count() > 0 {
        reply.text += &format!("\nDropped {}; `turn show {id}` says why.", dropped().count());
    }
    reply
}

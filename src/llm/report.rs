//! What `turn activity` and `turn show` print.

use serde::Serialize;
use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use super::change_kinds::Topic;
use super::claim::Claim;
use super::receipt::StoredReceipt;
use super::request::Attempt;
use super::tool_call::ToolCall;
use super::turn::{State, Turn};
use super::turn_store::TurnStore;
use crate::engine::command::{Render, lines_or};
use crate::markdown::plain::{one_line, shortened};
use crate::vault::Reply;

const ID_COLUMN_WIDTH: usize = 10;

/// Lists the last `limit` turns, and every older one that failed or was interrupted. The newest is first.
pub fn activity(store: &TurnStore, limit: usize) -> Reply {
    let mut turns = Vec::new();
    for (age, turn) in store.all().into_iter().rev().enumerate() {
        if age < limit || turn.needs_retry() {
            let outcome = outcome(&turn);
            let Turn { id, timestamp, state, message, .. } = turn;
            turns.push(ActivityRow { id, timestamp, state, message, outcome });
        }
    }
    Reply::render(&Activity { turns })
}

/// Everything that was sent, read, dropped and proposed for one turn.
pub fn details(turn: &Turn) -> Reply {
    let narration_attempts = turn.version().into_iter().flat_map(|version| &version.attempts);
    Reply::render(&TurnDetails {
        id: &turn.id,
        timestamp: &turn.timestamp,
        session: turn.session,
        state: turn.state,
        message: &turn.message,
        reply: turn.reply(),
        plan: turn.version().map(|version| version.plan.as_str()),
        triage: turn.reading.triage.as_deref(),
        analysis: &turn.reading.analysis,
        calls: &turn.reading.calls,
        receipt: turn.receipt.as_ref(),
        error: turn.error.as_deref(),
        requests: narration_attempts.chain(&turn.reading.attempts).collect(),
        outcome: outcome(turn),
    })
}

/// The turn's error, or else the summary of its receipt. It is empty if the turn has not been read.
fn outcome(turn: &Turn) -> String {
    if let Some(error) = &turn.error {
        return error.clone();
    }
    let receipt = turn.receipt.as_ref().map(StoredReceipt::from_json).unwrap_or_default();
    let summary = if receipt.is_unchanged() { "nothing changed" } else { &receipt.summary };
    if receipt.dropped.is_empty() {
        return summary.to_owned();
    }
    // What was lost comes first, since a listing cuts the line short.
    let kinds: Vec<&str> = receipt.dropped.iter().map(|claim| claim.kind.as_str()).collect();
    format!("Dropped {} ({}); {summary}", kinds.len(), kinds.join(", "))
}

#[derive(Serialize)]
struct Activity {
    turns: Vec<ActivityRow>,
}

#[derive(Serialize)]
struct ActivityRow {
    id: String,
    #[serde(rename = "at")]
    timestamp: String,
    state: State,
    message: String,
    outcome: String,
}

impl Render for Activity {
    fn text(&self) -> String {
        lines_or(self.turns.iter().map(ActivityRow::line), "No turn has been read.")
    }
}

impl ActivityRow {
    fn line(&self) -> String {
        // The caller chooses the id, so it may hold characters that are two columns wide.
        let padding = " ".repeat(ID_COLUMN_WIDTH.saturating_sub(self.id.width()));
        let message = shortened(&one_line(&self.message), 40);
        let outcome = shortened(&self.outcome, 100);
        format!("{}{padding} {:11} \"{message}\"  {outcome}", self.id, self.state).trim_end().to_owned()
    }
}

#[derive(Serialize)]
struct TurnDetails<'a> {
    id: &'a str,
    #[serde(rename = "at")]
    timestamp: &'a str,
    session: i64,
    state: State,
    message: &'a str,
    reply: &'a str,
    plan: Option<&'a str>,
    triage: Option<&'a [Topic]>,
    analysis: &'a [Claim],
    calls: &'a [ToolCall],
    receipt: Option<&'a Value>,
    error: Option<&'a str>,
    requests: Vec<&'a Attempt>,
    #[serde(skip)]
    outcome: String,
}

impl Render for TurnDetails<'_> {
    fn text(&self) -> String {
        let proposals = self.receipt.map(StoredReceipt::from_json).unwrap_or_default().proposals;
        let sections = [
            ("PLAYER", self.message.to_owned()),
            ("NARRATOR", self.reply.to_owned()),
            ("SCENE PLAN", self.plan.unwrap_or_default().to_owned()),
            ("TRIAGE", self.triage.map(describe_triage).unwrap_or_default()),
            ("ANALYSIS", self.analysis.iter().map(describe_claim).collect()),
            ("OUTCOME", self.outcome.clone()),
            ("PROPOSALS", proposals.join(", ")),
            ("REQUESTS", self.requests.iter().copied().map(describe_attempt).collect()),
            ("SENT", self.requests.iter().copied().map(describe_messages).collect()),
        ];
        let mut text = format!("Turn {}, {}: {}", self.id, self.timestamp, self.state);
        for (title, body) in sections {
            if body.trim().is_empty() {
                continue;
            }
            text += &format!("\n\n{title}");
            for line in body.trim_end().lines() {
                text += format!("\n  {line}").trim_end_matches(' ');
            }
        }
        text
    }
}

fn describe_triage(topics: &[Topic]) -> String {
    if topics.is_empty() {
        return "nothing changed".to_owned();
    }
    topics.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

fn describe_claim(claim: &Claim) -> String {
    let verdict = match &claim.drop_reason {
        Some(reason) if claim.needless => format!("not needed: {reason}"),
        Some(reason) => format!("dropped: {reason}"),
        None if claim.unsure => "unsure".to_owned(),
        None => "kept".to_owned(),
    };
    let repaired = if claim.repaired { ", on repair" } else { "" };
    let quote = if claim.quote.is_empty() { String::new() } else { format!("\n  \"{}\"", claim.quote) };
    format!("{} {}{quote}\n  {verdict}{repaired}\n", claim.kind, json!(claim.args))
}

/// For example `triage (small-model): 412 ms, 310 tokens in, 9 out`.
fn describe_attempt(attempt: &Attempt) -> String {
    let count_or_unknown = |tokens: Option<u64>| tokens.map_or("?".to_owned(), |tokens| tokens.to_string());
    let model = attempt.model.as_ref().map(|model| format!(" ({model})")).unwrap_or_default();
    let failure = attempt.failure.as_ref().map(|failure| format!("; failed: {failure}")).unwrap_or_default();
    format!(
        "{}{model}: {} ms, {} tokens in, {} out{failure}\n",
        attempt.stage,
        attempt.milliseconds,
        count_or_unknown(attempt.prompt_tokens),
        count_or_unknown(attempt.completion_tokens)
    )
}

fn describe_messages(attempt: &Attempt) -> String {
    let mut text = String::new();
    for message in &attempt.messages {
        text += &format!("[{}, {}]\n{}\n\n", attempt.stage, message.role, message.content);
    }
    text
}

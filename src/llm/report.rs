//! `turn activity` and `turn show`.

use serde_json::json;

use super::ask::Attempt;
use super::turns::{State, Turn, Turns};
use crate::engine::command::Answer;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::{one_line, shortened};

impl Turn {
    pub fn needs_retry(&self) -> bool {
        matches!(self.state, State::Failed | State::Interrupted)
    }

    fn outcome(&self) -> String {
        let summary = self.receipt.as_ref().map(|receipt| match receipt.text("status").as_deref() {
            Some("unchanged") => "nothing changed".to_owned(),
            _ => receipt.text("summary").unwrap_or_default(),
        });
        self.error.clone().or(summary).unwrap_or_default()
    }

    fn attempts(&self) -> impl Iterator<Item = &Attempt> {
        self.version().into_iter().flat_map(|version| &version.attempts).chain(&self.reading.attempts)
    }
}

/// The last turns, and every older one that failed or was interrupted. Newest first.
pub fn activity(turns: &Turns, limit: usize) -> Answer {
    let all = turns.all().into_iter().rev().enumerate();
    let listed: Vec<Turn> =
        all.filter(|(at, turn)| *at < limit || turn.needs_retry()).map(|(_, turn)| turn).collect();
    let json = listed.iter().map(|turn| {
        json!({"id": turn.id, "at": turn.at, "state": turn.state, "message": turn.message, "outcome": turn.outcome()})
    });
    let line = |turn: &Turn| {
        let (message, outcome) = (shortened(&one_line(&turn.message), 40), shortened(&turn.outcome(), 100));
        format!("{:10} {:11} \"{message}\"  {outcome}", turn.id, turn.state).trim_end().to_owned()
    };
    Answer::listing(
        json!({"turns": json.collect::<Vec<_>>()}),
        listed.iter().map(line),
        "No turn has been read.",
    )
}

pub fn show(turn: &Turn) -> Answer {
    let reading = &turn.reading;
    let triage = reading.triage.as_ref().map(|parts| match parts.as_slice() {
        [] => "nothing changed".to_owned(),
        parts => parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
    });
    let claims = reading.analysis.iter().map(|claim| {
        let verdict = match &claim.dropped {
            Some(why) => format!("dropped: {why}"),
            None => if claim.unsure { "unsure" } else { "kept" }.to_owned(),
        };
        let repaired = if claim.repaired { ", on repair" } else { "" };
        format!("{} {}\n  \"{}\"\n  {verdict}{repaired}\n", claim.kind, json!(claim.args), claim.quote)
    });
    let requests = turn.attempts().map(|attempt| {
        let count = |tokens: Option<u64>| tokens.map_or("?".to_owned(), |tokens| tokens.to_string());
        let model = attempt.model.as_ref().map(|model| format!(" ({model})")).unwrap_or_default();
        let (sent, got) = (count(attempt.prompt_tokens), count(attempt.completion_tokens));
        let fault = attempt.fault.as_ref().map(|fault| format!("; failed: {fault}")).unwrap_or_default();
        format!("{}{model}: {} ms, {sent} tokens in, {got} out{fault}\n", attempt.stage, attempt.milliseconds)
    });
    let sent = turn.attempts().flat_map(|attempt| {
        attempt.messages.iter().map(|message| {
            let (role, content) = (message.text("role").unwrap_or_default(), message["content"].as_str());
            format!("[{}, {role}]\n{}\n\n", attempt.stage, content.unwrap_or_default())
        })
    });
    let parts = [
        ("PLAYER", turn.message.clone()),
        ("NARRATOR", turn.reply().to_owned()),
        ("SCENE PLAN", turn.version().map(|version| version.plan.clone()).unwrap_or_default()),
        ("TRIAGE", triage.unwrap_or_default()),
        ("ANALYSIS", claims.collect()),
        ("OUTCOME", turn.outcome()),
        (
            "PROPOSALS",
            turn.receipt.as_ref().map(|receipt| receipt.texts("proposals").join(", ")).unwrap_or_default(),
        ),
        ("REQUESTS", requests.collect()),
        ("SENT", sent.collect()),
    ];
    let mut text = format!("Turn {}, {}: {}", turn.id, turn.at, turn.state);
    for (title, body) in parts.iter().filter(|(_, body)| !body.trim().is_empty()) {
        text += &format!("\n\n{title}");
        text.extend(
            body.trim_end().lines().map(|line| format!("\n  {line}").trim_end_matches(' ').to_owned()),
        );
    }
    let json = json!({
        "id": turn.id,
        "at": turn.at,
        "session": turn.session,
        "state": turn.state,
        "message": turn.message,
        "reply": turn.reply(),
        "plan": turn.version().map(|version| &version.plan),
        "triage": reading.triage,
        "analysis": reading.analysis,
        "calls": reading.calls,
        "receipt": turn.receipt,
        "error": turn.error,
        "requests": turn.attempts().collect::<Vec<_>>(),
    });
    Answer::new(json, text)
}

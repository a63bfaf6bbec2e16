//! Works out what is left to read, in which requests, and at what cost.

use std::collections::HashSet;

use serde::Serialize;

use super::prompt;
use crate::commands::knowledge::catch_up::passages::{self, MODEL_SUMMARY, Passage};
use crate::commands::knowledge::catch_up::{Recorded, chosen_sessions};
use crate::engine::command::Render;
use crate::engine::history::undo::TRANSCRIBE;
use crate::engine::review::readings::PartReading;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::count_with_noun;
use crate::model::{NotePath, Property};
use crate::search::tokens;

/// What the list of known names is expected to add to a request.
const RECORD_TOKENS: usize = 1000;

/// One session, as far as it has been read.
pub struct SessionPlan {
    pub number: i64,
    /// The note that takes the summary.
    pub path: NotePath,
    pub readings: Vec<PartReading>,
    /// The passages of each request that is still to be made.
    pub parts: Vec<Vec<Passage>>,
    /// The ids of all its passages.
    pub passage_ids: HashSet<String>,
    /// True if a person has written the session's summary.
    pub has_own_summary: bool,
    /// True if its changes were recorded while it was played, so that a model may find them a second time.
    pub was_kept: bool,
    pub is_latest: bool,
}

/// What reading would take. The tokens are o200k's, and retries come on top.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Cost {
    pub sessions: usize,
    pub requests: usize,
    pub prompt_tokens: usize,
    pub max_completion_tokens: usize,
    /// How many requests earlier runs have made.
    pub requests_done: usize,
}

/// Plans one session, or else all. `view` has no secrets.
pub fn make(view: &View<'_>, only: Option<i64>, part_tokens: usize) -> Result<(Vec<SessionPlan>, Cost)> {
    let (recorded, latest) = (Recorded::read(view)?, view.sessions().latest_number());
    let overhead = tokens::count(&prompt::rules(false)) + RECORD_TOKENS;
    let (mut plans, mut cost) = (Vec::new(), Cost::default());
    for session in chosen_sessions(view, only)? {
        let number = session.number;
        let notes: Vec<_> = session.notes.iter().filter_map(|path| view.record(path)).collect();
        let readings = view.readings_of(number);
        let has_models_summary = notes.iter().any(|note| note.section(&[MODEL_SUMMARY]).is_some());
        // A model's summary with no stored readings means that the session was read on another machine.
        if has_models_summary && readings.is_empty() && only.is_none() {
            continue;
        }
        let mut unread = passages::of_session(view, &session);
        let passage_ids = unread.iter().map(|passage| passage.id.clone()).collect();
        let read: HashSet<&String> = readings.iter().flat_map(|reading| &reading.passages).collect();
        unread.retain(|passage| !read.contains(&passage.id));
        let (parts, story_tokens) = in_parts(unread, part_tokens);

        cost.sessions += usize::from(!parts.is_empty());
        cost.requests += parts.len();
        cost.prompt_tokens += story_tokens + parts.len() * overhead;
        cost.max_completion_tokens += parts.len() * prompt::ANSWER_TOKENS;
        cost.requests_done += readings.len();
        let has_summary = view.sessions().story(number).is_some_and(|story| !story.summary.is_empty());
        plans.push(SessionPlan {
            number,
            path: session.notes[0].clone(),
            has_own_summary: has_summary && (!has_models_summary || readings.is_empty()),
            was_kept: notes.iter().any(|note| note.value(Property::StartDay).is_some())
                || recorded.calls_of(TRANSCRIBE).any(|call| call.session == number),
            is_latest: latest == Some(number),
            readings,
            parts,
            passage_ids,
        });
    }
    Ok((plans, cost))
}

/// Fills each part up to `limit` tokens. Also returns the total number of tokens.
fn in_parts(passages: Vec<Passage>, limit: usize) -> (Vec<Vec<Passage>>, usize) {
    let mut parts: Vec<Vec<Passage>> = Vec::new();
    let (mut total, mut tokens_in_last_part) = (0, 0);
    for passage in passages {
        let count = tokens::count(&passage.text) + 1;
        total += count;
        tokens_in_last_part += count;
        match parts.last_mut() {
            Some(part) if tokens_in_last_part <= limit => part.push(passage),
            _ => {
                tokens_in_last_part = count;
                parts.push(vec![passage]);
            }
        }
    }
    (parts, total)
}

impl Render for Cost {
    fn text(&self) -> String {
        if self.requests == 0 {
            return "There is nothing that a model has not read.".to_owned();
        }
        let mut text = format!(
            "Reading {} takes {}: about {} tokens in, and at most {} out.",
            count_with_noun(self.sessions as u64, "session"),
            count_with_noun(self.requests as u64, "request"),
            in_thousands(self.prompt_tokens),
            in_thousands(self.max_completion_tokens),
        );
        if self.requests_done > 0 {
            text += &format!(" Earlier runs made {}.", count_with_noun(self.requests_done as u64, "request"));
        }
        text
    }
}

/// Rounds up, as in `14,000` and `1,250,000`.
fn in_thousands(count: usize) -> String {
    match count.div_ceil(1000) {
        thousands @ ..1000 => format!("{thousands},000"),
        thousands => format!("{},{:03},000", thousands / 1000, thousands % 1000),
    }
}

//! The changes that wait in a game, and the player's decisions on them.

use serde_json::json;

use super::Game;
use crate::error::{Code, Error, Result};
use crate::vault::Reply;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Approve,
    Reject,
}

impl Game {
    /// The ids of the proposals that wait, oldest first.
    pub fn waiting_proposals(&self) -> Result<Vec<String>> {
        self.table.player.proposal_ids()
    }

    /// What `review` says, which shows nothing of a proposal that touches a secret.
    pub fn review(&self) -> Result<Reply> {
        self.wait_for_backlog()?;
        self.table.player.call("review", json!({}))
    }

    /// Decides as the person who plays, once the queued turns have been read.
    ///
    /// `which` is a proposal's id, or `all`. It may be empty if only one waits.
    pub fn decide(&self, verdict: Verdict, which: &str) -> Result<Reply> {
        self.wait_for_backlog()?;
        let tool = if verdict == Verdict::Approve { "approve" } else { "reject" };
        let args = match (which, self.waiting_proposals()?.as_slice()) {
            (_, []) => {
                return Err(Error::new(Code::RuledOut, "nothing is waiting").with_hint("say what you do"));
            }
            ("all" | "--all", _) => json!({"all": true}),
            ("", [only]) => json!({"id": only}),
            ("", ids) => {
                return Err(Error::new(
                    Code::Usage,
                    format!("{} proposals wait: {}", ids.len(), ids.join(", ")),
                )
                .with_hint(format!("/review shows them; then `/{tool} ID`, or `/{tool} all`")));
            }
            (id, _) => json!({"id": id}),
        };
        self.table.player.call(tool, args)
    }
}

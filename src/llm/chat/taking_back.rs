//! Takes turns that have left their chat out of the campaign: their words, their changes and their proposals.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Notice;
use super::commands::Undone;
use super::follower::{Follower, is_campaign_wide, locked};
use super::matching::{Exchange, ExchangeId};
use super::memory::Job;
use crate::commands::receipt::Receipt;
use crate::engine::history::History;
use crate::error::{Error, Result};
use crate::llm::turn::{State, Turn, transcript_id};

/// How many turns that could not be undone are remembered.
const MAX_STANDING: usize = 1000;

/// A turn that has left its chat.
pub struct Removal {
    pub turn: Turn,
    /// Why its changes stay, if they do.
    pub refusal: Option<Error>,
    /// True if its words stay too, as in a session that has ended.
    pub has_words: bool,
}

/// A turn that left its chat and could not be undone. If it comes back, it must not count twice.
#[derive(Clone, Serialize, Deserialize)]
pub struct StandingTurn {
    /// The id under which the ledger has its changes.
    pub id: String,
    pub session: i64,
    pub has_words: bool,
    chat: u64,
    message_hash: u64,
    reply_hash: u64,
}

impl StandingTurn {
    /// Removes and returns the turn that `exchange` repeats. Of the turns that have only just been removed, one
    /// with the same message or the same reply will do, since the exchange is then an edit of it.
    pub fn take_match(turns: &mut VecDeque<Self>, exchange: &Exchange, removals: &[Removal]) -> Option<Self> {
        let (message, reply) = (xxh3_64(exchange.message.as_bytes()), xxh3_64(exchange.reply.as_bytes()));
        let is_repeated = |turn: &Self| turn.message_hash == message && turn.reply_hash == reply;
        let is_edited = |turn: &Self| {
            (turn.reply_hash == reply || (turn.message_hash == message && !exchange.message.is_empty()))
                && removals.iter().any(|removal| state_id(&removal.turn) == turn.id)
        };
        // Turns are taken back newest first, so the last match is the earliest in the story.
        let find = |is_match: &dyn Fn(&Self) -> bool| {
            turns.iter().rposition(|turn| turn.chat == exchange.chat.0 && is_match(turn))
        };
        let position = find(&is_repeated).or_else(|| find(&is_edited))?;
        turns.remove(position)
    }
}

impl Removal {
    /// Brings the hash of the story, and the list of turns that could not be undone, up to date.
    pub fn update(&self, story_hash: &mut u64, standing: &mut VecDeque<StandingTurn>) {
        let Self { turn, refusal, has_words } = self;
        *story_hash = match &turn.chat {
            Some(link) if refusal.is_none() && link.story_hash == *story_hash => link.hash_before,
            // The story is not as it was at any earlier time, so no earlier reading fits what follows.
            _ => xxh3_64_with_seed(turn.id.as_bytes(), *story_hash),
        };
        if let (Some(link), Some(_)) = (&turn.chat, refusal) {
            standing.push_back(StandingTurn {
                id: state_id(turn).to_owned(),
                session: turn.session,
                has_words: *has_words,
                chat: link.chat,
                message_hash: xxh3_64(turn.message.as_bytes()),
                reply_hash: xxh3_64(turn.reply().as_bytes()),
            });
            standing.drain(..standing.len().saturating_sub(MAX_STANDING));
        }
    }

    pub fn report(&self, follower: &Follower, job: &Job) {
        let (turn, opening) = (self.turn.id.clone(), self.turn.opening());
        if let Some(report) = &job.report {
            let _ = report.send(Undone { opening: opening.clone(), refusal: self.refusal.clone() });
        }
        follower.notify(match self.refusal.clone() {
            Some(why) => Notice::StateKept { turn, opening, why },
            None => Notice::TakenBack { turn, opening },
        });
    }
}

/// The id under which the ledger has a turn's changes.
fn state_id(turn: &Turn) -> &str {
    turn.chat.as_ref().and_then(|link| link.stands_for.as_deref()).unwrap_or(&turn.id)
}

impl Follower {
    /// `ids` are newest first, and so is the result.
    pub fn take_back(&self, ids: &[ExchangeId]) -> Result<Vec<Removal>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let _turn_changes = locked(&self.turn_changes);
        let mut removals = Vec::new();
        for id in ids {
            let turn = self.record_of(&id.to_string())?;
            let refusal = match self.table.ensure_is_of_running_session(&turn) {
                Err(error) if is_campaign_wide(&error) => return Err(error),
                _ if turn.state == State::Undone => None,
                checked => checked.err(),
            };
            removals.push(Removal { turn, has_words: refusal.is_some(), refusal });
        }
        let mut to_undo: Vec<&mut Removal> = removals.iter_mut().collect();
        to_undo.retain(|removal| removal.refusal.is_none() && removal.turn.state != State::Undone);

        let ledger_ids = |removal: &&mut Removal| {
            [removal.turn.id.as_str(), state_id(&removal.turn)].map(|id| [id.to_owned(), transcript_id(id)])
        };
        let all_ids: Vec<String> = to_undo.iter().flat_map(ledger_ids).flatten().collect();
        if self.refusal_in(self.table.player.undo_turns(&all_ids))?.is_some() {
            for removal in &mut to_undo {
                self.take_back_alone(removal)?;
            }
        }
        for removal in to_undo.into_iter().filter(|removal| removal.refusal.is_none()) {
            self.mark_undone(&mut removal.turn)?;
        }
        Ok(removals)
    }

    /// Takes one turn back. Its words leave the transcript even if its changes cannot be undone.
    fn take_back_alone(&self, removal: &mut Removal) -> Result<()> {
        let id = state_id(&removal.turn).to_owned();
        if self.is_in_ledger(&id)? {
            let hint = format!("the GM can run `palimpsest undo --turn {id} --cascade --partial`");
            let refusal = self.refusal_in(self.table.player.undo_turns(&[id]))?;
            removal.refusal = refusal.map(|error| error.with_hint(hint));
        }
        if let Some(error) = self.refusal_in(self.table.strike(&removal.turn))? {
            removal.has_words = true;
            let context = format!("the turn {} stays in the transcript", removal.turn.id);
            self.notify(Notice::Trouble(error.during(context)));
        }
        Ok(())
    }

    /// Returns why an undo was refused, if it was. `Err` is for a failure that has nothing to do with the
    /// turn, such as a busy campaign.
    fn refusal_in(&self, outcome: Result<Receipt>) -> Result<Option<Error>> {
        match outcome {
            Ok(receipt) => {
                // A warning with a path is a problem in the campaign, and says nothing of this undo.
                for warning in receipt.warnings.into_iter().filter(|warning| warning.path.is_empty()) {
                    self.notify(Notice::EditKept { warning: warning.message });
                }
                Ok(None)
            }
            Err(error) if is_campaign_wide(&error) => Err(error),
            Err(error) => Ok(Some(error)),
        }
    }

    fn mark_undone(&self, turn: &mut Turn) -> Result<()> {
        if let Some(link) = &turn.chat
            && turn.receipt.is_some()
        {
            turn.reading.attempts.clear();
            self.folder.save_reading(link.story_hash, &turn.reading);
        }
        turn.reset(State::Undone);
        self.store.save(turn)
    }

    /// Records can be deleted. The ledger then tells enough to take the turn back.
    fn record_of(&self, id: &str) -> Result<Turn> {
        if let Some(turn) = self.store.get(id) {
            return Ok(turn);
        }
        let mut turn = self.store.new_turn(id, &self.table.vault, "")?;
        let history = History::load(self.table.vault.root())?;
        if let Some(event) = history.events_of_turn(&transcript_id(id)).first() {
            turn.session = event.session;
        }
        Ok(turn)
    }
}

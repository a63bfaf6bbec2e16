//! Between sessions, lists the clock moves that the party knows of in the last session's note.

use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::literal;
use crate::model::wording::OwnSection;
use crate::model::{Clock, Kind, NotePath, Property};

/// The Downtime section of the session that has ended. While a session runs, it records nothing.
///
/// Finding the session and the party scans every note, so a call that moves many clocks reuses one log.
#[derive(Default)]
pub struct DowntimeLog {
    ended_session: Option<NotePath>,
    party: Vec<Arc<Record>>,
    party_factions: Vec<Arc<Record>>,
}

impl DowntimeLog {
    pub fn find(transaction: &Transaction) -> Self {
        let view = transaction.narrator_view();
        let Some(session) = view.sessions().ended() else { return Self::default() };
        let party = view.people().party();
        let party_factions = party.iter().flat_map(|member| view.people().factions_of(member)).collect();
        Self { ended_session: Some(session.path.clone()), party, party_factions }
    }

    /// Adds a line saying that the clock of `note` has reached `clock`, unless the move is secret.
    pub fn record_clock(&self, transaction: &mut Transaction, note: &Record, clock: Clock) -> Result<()> {
        let Some(session) = &self.ended_session else { return Ok(()) };
        if transaction.is_secret() || transaction.has_gm_access() || !self.party_knows_of(transaction, note) {
            return Ok(());
        }
        let text = if note.kind != Kind::Project {
            format!("{}: clock → {clock}", note.name)
        } else if clock.is_full() {
            format!("Worked on {} → {clock}, complete", note.name)
        } else {
            format!("Worked on {} → {clock}", note.name)
        };
        transaction.append_log_line(session, OwnSection::Downtime, &literal::line(&text))
    }

    /// True if any member of the party knows of the note. It avoids `Threads::is_known_to`, which scans for
    /// factions at each call.
    fn party_knows_of(&self, transaction: &Transaction, note: &Record) -> bool {
        let view = transaction.narrator_view();
        let Some(thread) = view.record(&note.path) else { return false };
        // A `known_by` that names only secret people is redacted away, and must not read as "no limit".
        let unredacted = transaction.gm_view().record(&note.path);
        let is_open_to_party = unredacted.is_some_and(|note| note.list(Property::KnownBy).is_empty())
            || thread.texts(Property::KnownBy).iter().any(|name| name.eq_ignore_ascii_case("party"));
        let is_named = |member: &Record| {
            [Property::KnownBy, Property::OwedBy, Property::OwedTo]
                .into_iter()
                .any(|property| view.refers(&thread, property, member))
        };
        self.party.iter().any(|member| is_open_to_party || is_named(member))
            || self.party_factions.iter().any(|faction| view.refers(&thread, Property::KnownBy, faction))
    }
}

//! What the GM has decided already, so that nothing is offered or carried out twice.
//!
//! Each decision on a suggestion is an event, even if it changes no note. The checklist keeps its settled
//! boxes too, which covers a copy of the campaign that has no ledger.

use std::collections::{BTreeMap, BTreeSet};

use xxhash_rust::xxh3::xxh3_64;

use crate::engine::history::History;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::checklist::Checklist;
use crate::markdown::fields::Lookup;
use crate::model::identity::stem;
use crate::storage::change::event::DECIDE_SUGGESTION;
use crate::storage::ledger;
use crate::storage::paths::{self, CHECKLIST, PROPOSALS};

/// How much of the ledger's end is searched for what became of proposals.
const RECENT_LEDGER_BYTES: u64 = 8 << 20;

/// The key of a suggestion's boxes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SuggestionKey {
    pub session: i64,
    pub id: String,
    /// A hash of the summary that the GM read. An edit can change the call and leave the id.
    summary_hash: String,
}

impl SuggestionKey {
    pub fn new(session: i64, id: &str, summary: &str) -> Self {
        Self {
            session,
            id: id.to_owned(),
            summary_hash: format!("{:04x}", xxh3_64(summary.as_bytes()) as u16),
        }
    }

    pub fn parse(key: &str) -> Option<Self> {
        let [session, id, summary_hash] = key.split('x').collect::<Vec<_>>().try_into().ok()?;
        let session = session.replace('m', "-").parse().ok()?;
        Some(Self { session, id: id.to_owned(), summary_hash: summary_hash.to_owned() })
    }

    pub fn text(&self) -> String {
        format!("{}x{}x{}", self.session.to_string().replace('-', "m"), self.id, self.summary_hash)
    }
}

/// The keys of proposals' boxes. A proposal that an undo brings back gets a new key, so that the ticked box
/// which approved it cannot approve it again.
#[derive(Default)]
pub struct ProposalKeys {
    current: BTreeMap<String, String>,
    spent: BTreeSet<String>,
}

impl ProposalKeys {
    pub fn of(&self, id: &str) -> String {
        self.current.get(id).cloned().unwrap_or_else(|| key_after(id, ""))
    }

    /// True if the proposal that had this key has been decided.
    pub fn is_spent(&self, key: &str) -> bool {
        self.spent.contains(key)
    }
}

fn key_after(proposal: &str, event: &str) -> String {
    format!("{:08x}", xxh3_64(format!("{proposal}/{event}").as_bytes()) as u32)
}

impl View<'_> {
    /// For the id of each decided suggestion, whether it was accepted; `None` if only the checklist knows of it.
    ///
    /// Undoing an acceptance leaves the suggestion decided, or the next sync might repeat it. Undoing a
    /// refusal opens it again.
    pub fn decided_suggestions(&self) -> Result<BTreeMap<String, Option<bool>>> {
        let root = self.campaign.root();
        let text = paths::read_text(root, CHECKLIST).ok().flatten().map(|file| file.text).unwrap_or_default();
        let settled = Checklist::parse(&text).settled_keys();
        let mut decided: BTreeMap<_, _> =
            settled.iter().filter_map(|key| Some((SuggestionKey::parse(key)?.id, None))).collect();

        let events = ledger::recent_events_containing(root, &format!("\"{DECIDE_SUGGESTION}\""), u64::MAX)?;
        let mut decisions = Vec::new();
        for event in &events {
            let Some(call) = event.calls.first().filter(|call| call.tool == DECIDE_SUGGESTION) else {
                continue;
            };
            let id = call.args.text("id").unwrap_or_default();
            decided.remove(&id);
            decisions.push((event, id, call.args.flag("accept")));
        }
        let has_refusal = decisions.iter().any(|(_, _, is_accepted)| !is_accepted);
        let history = if has_refusal { Some(History::load(root)?) } else { None };
        for (event, id, is_accepted) in decisions {
            if is_accepted {
                decided.insert(id, Some(true));
            } else if history.as_ref().is_some_and(|history| history.is_in_effect(event)) {
                decided.entry(id).or_insert(Some(false));
            }
        }
        Ok(decided)
    }

    pub fn proposal_keys(&self) -> Result<ProposalKeys> {
        let events = ledger::recent_events_containing(self.campaign.root(), PROPOSALS, RECENT_LEDGER_BYTES)?;
        let is_waiting = |path: &str| path.rsplit_once('/').is_some_and(|(folder, _)| folder == PROPOSALS);
        let mut keys = ProposalKeys::default();
        for event in events.iter().rev() {
            let moves = event.changes.iter().filter(|change| *change.path_after() != change.note);
            for path in moves.flat_map(|change| [&change.note, change.path_after()]) {
                if is_waiting(path) {
                    let id = stem(path);
                    keys.spent.insert(keys.of(id));
                    keys.current.insert(id.to_owned(), key_after(id, &event.id));
                }
            }
        }
        Ok(keys)
    }
}

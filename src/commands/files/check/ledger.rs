//! Reports a ledger that has forked or has a broken line, and logged changes that a note has lost.

use super::{Finding, Lint, Scope};
use crate::commands::shared::clocks::{self, ClockMove};
use crate::commands::shared::downtime::DowntimeLog;
use crate::engine::history::forks::{Fork, Settlement};
use crate::engine::transaction::Transaction;
use crate::error::{Result, Severity};
use crate::markdown::fields::{self, same_key};
use crate::model::Property;

const MERGE_REASON: &str = "Two copies of the campaign were merged";

pub const LINT: Lint = Lint {
    codes: &[
        (
            "forked-ledger",
            Severity::Error,
            "Two copies of the campaign each changed the same field, and git merged them. A warning if only a person can settle it.",
        ),
        ("torn-ledger-line", Severity::Warning, "A line of the ledger cannot be read."),
        (
            "overwritten-change",
            Severity::Warning,
            "A note is back as it was before a change of this session or the last.",
        ),
    ],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let forks = scope.forks.iter().cloned().map(|Fork { problem, settlement }| match settlement {
        Some(settlement) => {
            Finding::from(problem).with_repair(move |transaction| settle(transaction, &settlement))
        }
        None => Finding::from(problem).only_a_warning(),
    });
    scope.ledger_problems.iter().cloned().map(Finding::from).chain(forks).collect()
}

/// Settles each fork that the caller can see, and returns how many of those the narrator can see too.
pub fn settle_forks(transaction: &mut Transaction) -> Result<u64> {
    let forks = transaction.view().history()?.forks();
    let mut settled = 0;
    for settlement in forks.iter().filter_map(|fork| fork.settlement.as_ref()) {
        // A fork that cannot be settled is left for the report.
        if transaction.attempt(|transaction| settle(transaction, settlement)).is_ok() && !settlement.is_secret
        {
            settled += 1;
        }
    }
    Ok(settled)
}

fn settle(transaction: &mut Transaction, settlement: &Settlement) -> Result<()> {
    let write = |transaction: &mut Transaction| {
        transaction.report_effect(format!("{}: forked-ledger: {}", settlement.note, settlement.description));
        write_total(transaction, settlement)
    };
    if settlement.is_secret { transaction.with_gm_access(write) } else { write(transaction) }
}

fn write_total(
    transaction: &mut Transaction,
    Settlement { note, path, value, .. }: &Settlement,
) -> Result<()> {
    // A clock that fills falls due, or completes its project.
    if same_key(path.key(), Property::ClockFilled)
        && let Some(record) = transaction.view().record(note)
        && let Some((before, filled)) = record.clock().zip(fields::int(value))
        && record.status.is_live()
    {
        let (after, day) = (before.advanced(filled - before.filled()), transaction.now()?.day);
        let clock_move = ClockMove { before, after, day, reason: Some(MERGE_REASON.to_owned()) };
        return clocks::record_move(transaction, &record, &clock_move, &DowntimeLog::default()).map(drop);
    }
    if same_key(path.last_key(), Property::Quantity) && fields::int(value) == Some(0) {
        return transaction.put(note, &path.parent(), None, false);
    }
    transaction.put(note, path, Some(value.clone()), true)
}

//! Records who holds a fact, in the fact's `holders` and its Chronicle.

use std::sync::Arc;

use serde_json::Value;

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::model::fact::{FactSource, Stance};
use crate::model::{Property, chronicle};
use crate::storage::change::FieldPath;

/// The first entry in the Chronicle of a fact.
pub const RECORDED: &str = "recorded";

/// How someone comes to hold a fact.
pub struct Learning<'a> {
    pub stance: Stance,
    /// If this is `None` and there is a teller, the source is `told`.
    pub source: Option<FactSource>,
    pub teller: Option<&'a Arc<Record>>,
}

impl Learning<'_> {
    /// A stance with no source and no teller on record.
    pub fn with_stance(stance: Stance) -> Self {
        Self { stance, source: None, teller: None }
    }
}

/// Adds or updates the entry for `who` in `holders`. Returns false if they have that stance already.
pub fn set_holder(
    transaction: &mut Transaction,
    fact: &Arc<Record>,
    who: &Record,
    learning: &Learning<'_>,
) -> Result<bool> {
    let fact = transaction.unredacted(fact);
    let view = transaction.gm_view();
    let old_entry = view.entry_about(&fact, Property::Holders, who);
    if old_entry.is_some_and(|entry| view.knowledge().read_holding(&fact, entry).stance == learning.stance) {
        return Ok(false);
    }

    let mut entry = match old_entry.and_then(Value::as_object) {
        Some(old_entry) => old_entry.clone(),
        None => Fields::from_iter([(Property::Who.into(), transaction.link(who).into())]),
    };
    let mut set = |property: Property, value: Value| FieldPath::of(property).put(&mut entry, Some(value));
    set(Property::Stance, learning.stance.into())?;
    if let Some(source) = learning.source.or(learning.teller.map(|_| FactSource::Told)) {
        set(Property::Source, source.into())?;
    }
    if let Some(teller) = learning.teller {
        // Naming a secret teller under `by` would hide the whole entry, and the narrator must see who knows.
        let property = if teller.secret && !fact.secret { Property::GmBy } else { Property::By };
        set(property, transaction.link(teller).into())?;
    }
    set(Property::Day, transaction.now()?.day.into())?;

    let entry = Value::from(entry);
    let path = FieldPath::of(Property::Holders).item(old_entry.unwrap_or(&entry));
    transaction.put(&fact.path, &path, Some(entry), false)?;
    Ok(true)
}

/// Like [`set_holder`], but a change also gets a line in the fact's Chronicle.
pub fn learn(
    transaction: &mut Transaction,
    fact: &Arc<Record>,
    who: &Record,
    learning: &Learning<'_>,
) -> Result<()> {
    if !set_holder(transaction, fact, who, learning)? {
        return Ok(());
    }
    let mut change = format!("{} {} it", transaction.link(who), learning.stance);
    if let Some(teller) = learning.teller {
        change += &format!(", told by {}", transaction.link(teller));
    }
    transaction.chronicle(fact, &change)?;
    if fact.flag(Property::Confidential) {
        transaction.report_effect(format!("A confidence has reached {}", who.name));
    }
    Ok(())
}

/// Returns the last Chronicle line whose subject is `who`, or else the one from the fact's creation.
///
/// It relies on the stored form of the Chronicle: a line about a holder starts with a link to them.
pub fn last_line_about(transaction: &Transaction, fact: &Record, who: &Record) -> Option<chronicle::Line> {
    let subject = transaction.link(who);
    fact.chronicle()
        .iter()
        .rfind(|line| line.change().starts_with(&subject) || line.change() == RECORDED)
        .cloned()
}

//! Someone coming to hold a fact.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::fact::{Source, Stance};
use crate::storage::change::FieldPath;

pub struct Learning<'a> {
    pub stance: Stance,
    pub source: Option<Source>,
    pub by: Option<&'a Arc<Record>>,
}

/// False if they hold it that way already.
pub fn hold(
    transaction: &mut Transaction,
    fact: &Arc<Record>,
    who: &Arc<Record>,
    learning: &Learning<'_>,
) -> Result<bool> {
    let (fact, holders) = (transaction.unredacted(fact), FieldPath::of("holders"));
    let view = transaction.campaign().gm();
    let standing = view.entry_about(&fact, "holders", who);
    if standing.is_some_and(|entry| view.knowledge().read_holding(&fact, entry).stance == learning.stance) {
        return Ok(false);
    }
    let mut entry = standing
        .filter(|entry| entry.is_object())
        .cloned()
        .unwrap_or_else(|| json!({"who": transaction.link(who)}));
    let by = learning.by.map(|by| Value::from(transaction.link(by)));
    let source = learning.source.or(by.as_ref().map(|_| Source::Told)).map(Value::from);
    // An entry that names a secret note is hidden whole, and the narrator must still see who knows.
    let by_key = if learning.by.is_some_and(|by| by.secret) && !fact.secret { "gm_by" } else { "by" };
    let parts = [
        ("stance", Some(learning.stance.into())),
        ("source", source),
        (by_key, by),
        ("day", Some(view.now().day.into())),
    ];
    for (key, value) in parts {
        if let (Some(value), Some(entry)) = (value, entry.as_object_mut()) {
            FieldPath::of(key).put(entry, Some(value))?;
        }
    }
    let path = holders.item(standing.unwrap_or(&entry));
    transaction.put(&fact.path, &path, Some(entry), false)?;
    Ok(true)
}

/// Like [`hold`], with a Chronicle line in the fact's note.
pub fn learn(
    transaction: &mut Transaction,
    fact: &Arc<Record>,
    who: &Arc<Record>,
    learning: &Learning<'_>,
) -> Result<bool> {
    let learnt = hold(transaction, fact, who, learning)?;
    if learnt {
        let by = learning.by.map(|by| format!(", told by {}", transaction.link(by))).unwrap_or_default();
        transaction.chronicle(fact, &format!("{} {} it{by}", transaction.link(who), learning.stance))?;
        if fact.flag("confidential") {
            transaction.report_effect(format!("A confidence has reached {}", who.name));
        }
    }
    Ok(learnt)
}

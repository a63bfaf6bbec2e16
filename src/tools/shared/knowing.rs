//! Someone coming to hold a fact.

use std::rc::Rc;

use serde_json::{Value, json};

use crate::change::FieldPath;
use crate::draft::Draft;
use crate::error::Result;
use crate::note::fields::Lookup;
use crate::story::fact::{Source, Stance};
use crate::view::Record;

pub struct Learning<'a> {
    pub stance: Stance,
    pub source: Option<Source>,
    pub by: Option<&'a Rc<Record>>,
}

/// False if they hold it that way already.
pub fn hold(draft: &mut Draft, fact: &Rc<Record>, who: &Rc<Record>, learning: &Learning<'_>) -> Result<bool> {
    let (fact, holders) = (draft.whole(fact), FieldPath::of("holders"));
    let view = draft.campaign().gm();
    let standing = view.entry_about(&fact, "holders", who);
    if standing.is_some_and(|entry| view.read_holding(&fact, entry).stance == learning.stance) {
        return Ok(false);
    }
    let mut entry = standing
        .filter(|entry| entry.is_object())
        .cloned()
        .unwrap_or_else(|| json!({"who": draft.link(who)}));
    let by = learning.by.map(|by| Value::from(draft.link(by)));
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
    draft.put(&fact.path, &path, Some(entry), false)?;
    Ok(true)
}

/// Like [`hold`], with a Chronicle line in the fact's note.
pub fn learn(
    draft: &mut Draft,
    fact: &Rc<Record>,
    who: &Rc<Record>,
    learning: &Learning<'_>,
) -> Result<bool> {
    let learnt = hold(draft, fact, who, learning)?;
    if learnt {
        let by = learning.by.map(|by| format!(", told by {}", draft.link(by))).unwrap_or_default();
        draft.chronicle(fact, &format!("{} {} it{by}", draft.link(who), learning.stance))?;
        if fact.flag("confidential") {
            draft.tell(format!("A confidence has reached {}", who.name));
        }
    }
    Ok(learnt)
}

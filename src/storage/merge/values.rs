//! Merges the values of one property: maps by key, lists by entry, and numbers with the ledger's help.

use serde_json::Value;

use super::ledgers::Ledgers;
use super::{Versions, keyed};
use crate::markdown::Fields;
use crate::markdown::fields::{self, normalised_key, same_key, same_value};
use crate::model::Property;
use crate::model::belongings::condition_key;
use crate::storage::change::FieldPath;

/// For these properties, the later of two values wins. Obsidian's plugins write the last three.
const LATER_WINS: [&str; 8] = [
    Property::LastUpdated.as_str(),
    Property::LastVisitDay.as_str(),
    Property::NextTickDay.as_str(),
    Property::GmNextTickDay.as_str(),
    Property::EndDay.as_str(),
    "updated",
    "modified",
    "date_modified",
];
/// If both sides started the same session, the earlier value of these properties wins.
const SESSION_START: [Property; 2] = [Property::StartDay, Property::Date];

/// The two sides hold different values, and only a person can choose.
pub struct Disagreement;

pub struct ValueMerger<'a> {
    pub ledgers: &'a Ledgers<'a>,
    pub is_session: bool,
}

impl ValueMerger<'_> {
    /// `None` stands for a value that is not there.
    pub fn merge(
        &self,
        path: &FieldPath,
        values: Versions<Option<&Value>>,
    ) -> Result<Option<Value>, Disagreement> {
        let Versions { base, ours, theirs } = values;
        if same_value(ours, theirs) || same_value(base, theirs) {
            return Ok(ours.cloned());
        }
        if same_value(base, ours) {
            return Ok(theirs.cloned());
        }
        let is_map_or_blank = |value: Option<&Value>| match value {
            Some(value) => value.is_object() || fields::list(value).is_empty(),
            // A list entry that one side removed cannot be kept in part.
            None => !path.ends_at_item(),
        };
        let sides = [ours, theirs];
        if sides.iter().flatten().any(|value| value.is_object()) && sides.into_iter().all(is_map_or_blank) {
            return self.merge_maps(path, values).map(Some);
        }
        if sides.iter().flatten().any(|value| value.is_array()) {
            return self.merge_lists(path, values).map(Some);
        }
        let chosen = self.choose_date(path, values).map(Some).or_else(|| self.ledgers.choose(path, values));
        chosen.map(|value| value.cloned()).ok_or(Disagreement)
    }

    fn merge_maps(&self, path: &FieldPath, values: Versions<Option<&Value>>) -> Result<Value, Disagreement> {
        let pairs =
            values.map(|value| value.and_then(Value::as_object).into_iter().flatten().collect::<Vec<_>>());
        let mut merged = Fields::new();
        for pair in
            keyed::line_up(pairs.as_ref().map(Vec::as_slice), |(key, _)| normalised_key(key), |_| None)
        {
            let Some((key, _)) = pair.ours.or(pair.theirs) else { continue };
            let value =
                self.merge(&path.clone().then(*key), pair.map(|pair| pair.map(|(_, value)| *value)))?;
            merged.extend(value.map(|value| ((*key).clone(), value)));
        }
        Ok(merged.into())
    }

    fn merge_lists(&self, path: &FieldPath, values: Versions<Option<&Value>>) -> Result<Value, Disagreement> {
        let name = |entry: &Value| match entry.as_str() {
            Some(text) if same_key(path.key(), Property::Conditions) => condition_key(text),
            _ => path.clone().item(entry).identities().last().unwrap_or_default().to_string(),
        };
        let mut merged = Vec::new();
        for entry in keyed::line_up(values.map(|value| value.map_or(&[][..], fields::list)), name, |_| None) {
            let Some(any_version) = entry.ours.or(entry.theirs) else { continue };
            merged.extend(self.merge(&path.clone().item(any_version), entry)?);
        }
        Ok(merged.into())
    }

    /// Chooses between two days or two dates, for a property that only records when something happened.
    fn choose_date<'v>(&self, path: &FieldPath, values: Versions<Option<&'v Value>>) -> Option<&'v Value> {
        let (ours, theirs) = (values.ours?, values.theirs?);
        let iso_date = |value: &Value| {
            fields::text(value).filter(|text| {
                text.split_once('-').is_some_and(|(year, _)| year.len() == 4 && year.parse::<u16>().is_ok())
            })
        };
        let is_ours_later = match fields::int(ours).zip(fields::int(theirs)) {
            Some((ours, theirs)) => ours > theirs,
            None => iso_date(ours)? > iso_date(theirs)?,
        };
        let (earlier, later) = if is_ours_later { (theirs, ours) } else { (ours, theirs) };
        let key = path.last_key();
        if LATER_WINS.iter().any(|other| same_key(key, *other)) {
            return Some(later);
        }
        let starts_session = self.is_session && SESSION_START.iter().any(|other| same_key(key, *other));
        (starts_session && values.base.is_none()).then_some(earlier)
    }
}

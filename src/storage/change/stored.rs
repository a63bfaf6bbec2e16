//! Reads a [`Change`] from the ledger in one pass.
//!
//! A derived reader for a flattened, tagged enum would copy every value into a buffer twice.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Change, FieldEdit, FieldPath, Op, Splice, TextEdit, Written};
use crate::model::NotePath;

/// The `op` key of a stored change.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OpName {
    Field,
    Text,
    File,
    Move,
}

/// Every key that a change of any kind may have.
#[derive(Deserialize)]
pub struct StoredChange {
    note: NotePath,
    #[serde(default)]
    call: usize,
    #[serde(default)]
    secret: bool,
    #[serde(default)]
    soft: bool,
    op: OpName,
    #[serde(default, deserialize_with = "keep_null")]
    before: Option<Value>,
    #[serde(default, deserialize_with = "keep_null")]
    after: Option<Value>,
    path: Option<FieldPath>,
    #[serde(default)]
    delta: bool,
    #[serde(default)]
    source: Splice,
    #[serde(default)]
    written: Vec<Written>,
    at: Option<usize>,
    #[serde(default)]
    lead: String,
    section: Option<String>,
    #[serde(default)]
    above_text: bool,
    to: Option<NotePath>,
}

/// Reads `null` as `Some(Null)`: a property that is set to null differs from one that is absent.
pub fn keep_null<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(source).map(Some)
}

fn optional_text(value: Option<Value>) -> Result<Option<String>, &'static str> {
    match value {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text)),
        Some(_) => Err("`before` and `after` must be text"),
    }
}

impl TryFrom<StoredChange> for Change {
    type Error = &'static str;

    fn try_from(stored: StoredChange) -> Result<Self, Self::Error> {
        let op = match stored.op {
            OpName::Field => Op::Field(FieldEdit {
                path: stored.path.ok_or("`path` is missing")?,
                before: stored.before,
                after: stored.after,
                delta: stored.delta,
                source: stored.source,
                written: stored.written,
            }),
            OpName::Text => Op::Text(TextEdit {
                at: stored.at.ok_or("`at` is missing")?,
                before: optional_text(stored.before)?.ok_or("`before` is missing")?,
                after: optional_text(stored.after)?.ok_or("`after` is missing")?,
                preceding_text: stored.lead,
                section: stored.section,
                is_above_text: stored.above_text,
            }),
            OpName::File => {
                Op::File { before: optional_text(stored.before)?, after: optional_text(stored.after)? }
            }
            OpName::Move => Op::Move { to: stored.to.ok_or("`to` is missing")? },
        };
        Ok(Self {
            note: stored.note,
            call: stored.call,
            secret: stored.secret,
            is_bookkeeping: stored.soft,
            op,
        })
    }
}

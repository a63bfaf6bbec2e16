use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::is_default;
use crate::commands::shared::required_line;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::storage::change::FieldPath;
use std::sync::Arc;

use serde_json::{Value, json};

/// Declare that two notes are rivals, kin, a member and a faction, and so on
///
/// The link is kept in A's note, reads "A is KIND of B", and shows from both ends.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct LinkEntities {
    /// The first note
    pub a: String,
    /// The second note
    pub b: String,
    /// What A is to B: rival, kin, member…
    pub kind: String,
    /// A few words on why
    pub note: Option<String>,
    /// End the link
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for LinkEntities {
    const SPEC: CommandSpec = CommandSpec::new(
        "link_entities",
        &["a", "b"],
        r#"pip elara --kind debtor --note "three hot dinners""#,
    )
    .with_secret_help("Keep it in gm_links");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let (a, b) = (transaction.find(&self.a, Kind::ANY)?, transaction.find(&self.b, Kind::ANY)?);
        let kind = required_line(&self.kind, "kind")?;
        if a == b {
            return Err(Error::new(Code::RuledOut, format!("{} cannot be linked to itself", a.name))
                .in_argument("b")
                .with_hint("name two notes"));
        }
        if !self.remove {
            link(transaction, &a, &b, &kind, self.note.as_deref())?;
            return Ok(format!("{} is {kind} of {}", a.name, b.name));
        }
        let found = [(&a, &b), (&b, &a)]
            .into_iter()
            .find_map(|(from, to)| Some((from, to, standing(transaction, from, to, &kind)?)));
        match found {
            Some((from, to, entry)) => {
                transaction.remove(from, &FieldPath::of(key(transaction, from)), &entry)?;
                transaction.chronicle(from, &format!("no longer {kind} of {}", transaction.link(to)))?;
            }
            // Whether a hidden link was there is not for the narrator to learn.
            None if transaction.secrecy_requested() && !transaction.gm => {}
            None => {
                return Err(Error::new(
                    Code::NotHeld,
                    format!("{} and {} have no `{kind}` link", a.name, b.name),
                )
                .with_hint(format!("`get-npc-relationships {}` lists the links", a.id())));
            }
        }
        Ok(format!("{} is no longer {kind} of {}", a.name, b.name))
    }
}

fn key(transaction: &Transaction, from: &Record) -> &'static str {
    if transaction.secrecy_requested() && !from.secret { "gm_links" } else { "links" }
}

fn standing(transaction: &Transaction, from: &Arc<Record>, to: &Record, kind: &str) -> Option<Value> {
    let (view, from) = if transaction.secrecy_requested() {
        (transaction.campaign().gm(), transaction.unredacted(from))
    } else {
        (transaction.view(), transaction.reload(from))
    };
    let is_it = |entry: &&Value| {
        entry.text("kind").is_some_and(|own| name_key(&own) == name_key(kind))
            && view.value_names(&from, entry, to)
    };
    from.list(key(transaction, &from)).iter().find(is_it).cloned()
}

pub fn link(
    transaction: &mut Transaction,
    from: &Arc<Record>,
    to: &Record,
    kind: &str,
    note: Option<&str>,
) -> Result<()> {
    let list = FieldPath::of(key(transaction, from));
    let note = note.map(str::trim).filter(|note| !note.is_empty());
    if let Some(entry) = standing(transaction, from, to, kind) {
        let path = transaction.entry_path(from, &list, &entry).then("note");
        return note.map_or(Ok(()), |note| transaction.set(from, &path, Some(note.into())));
    }
    let mut entry = json!({"to": transaction.link(to), "kind": kind});
    if let Some(note) = note {
        entry["note"] = note.into();
    }
    transaction.add(from, &list, entry)?;
    transaction.chronicle(from, &format!("{kind} of {}", transaction.link(to)))
}

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::commands::shared::{already_so, is_default, required_line};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::{Key, Lookup};
use crate::markdown::words::name_key;
use crate::model::{Kind, Property};
use crate::storage::change::FieldPath;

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
        let a = transaction.find(&self.a, Kind::ANY)?;
        let b = transaction.find(&self.b, Kind::ANY)?;
        let kind = required_line(&self.kind, "kind")?;
        if a == b {
            return Err(Error::new(Code::RuledOut, format!("{} cannot be linked to itself", a.name))
                .in_argument("b")
                .with_hint("name two notes"));
        }
        if !self.remove {
            add_link(transaction, &a, &b, &kind, self.note.as_deref())?;
            return Ok(format!("{} is {kind} of {}", a.name, b.name));
        }

        let was_forward = remove_link(transaction, &a, &b, &kind)?;
        let was_reversed = !was_forward && remove_link(transaction, &b, &a, &kind)?;
        // An error would tell the narrator whether a secret link exists.
        let hides_result = transaction.secrecy_requested() && !transaction.gm;
        if !was_forward && !was_reversed && !hides_result {
            return already_so(
                transaction,
                Error::new(Code::NotHeld, format!("{} and {} have no `{kind}` link", a.name, b.name))
                    .with_hint(Hint::new(
                        "{} lists the links",
                        [hint::tool("get_npc_relationships").on("npc", a.id())],
                    )),
            );
        }
        let (from, to) = if was_reversed && !hides_result { (b, a) } else { (a, b) };
        Ok(format!("{} is no longer {kind} of {}", from.name, to.name))
    }
}

/// Records that `from` is `kind` of `to`. If that link exists, only its `remark` is updated.
pub fn add_link(
    transaction: &mut Transaction,
    from: &Arc<Record>,
    to: &Record,
    kind: &str,
    remark: Option<&str>,
) -> Result<()> {
    let list = FieldPath::of(links_property(transaction, from));
    let remark = remark.map(str::trim).filter(|remark| !remark.is_empty());
    if let Some(entry) = find_link(transaction, from, to, kind) {
        let Some(remark) = remark else { return Ok(()) };
        let path = transaction.entry_path(from, &list, &entry).then(Property::Note);
        return transaction.set(from, &path, Some(remark.into()));
    }
    let mut entry = json!({Property::To: transaction.link(to), Property::Kind: kind});
    if let Some(remark) = remark {
        entry[Property::Note.key()] = remark.into();
    }
    transaction.add(from, &list, entry)?;
    transaction.chronicle(from, &format!("{kind} of {}", transaction.link(to)))
}

/// Removes a link from the note of `from`. Returns false if that note does not have it.
fn remove_link(transaction: &mut Transaction, from: &Arc<Record>, to: &Record, kind: &str) -> Result<bool> {
    let Some(entry) = find_link(transaction, from, to, kind) else { return Ok(false) };
    transaction.remove(from, &FieldPath::of(links_property(transaction, from)), &entry)?;
    transaction.chronicle(from, &format!("no longer {kind} of {}", transaction.link(to)))?;
    Ok(true)
}

/// Returns the entry for a link in the note of `from`.
fn find_link(transaction: &Transaction, from: &Arc<Record>, to: &Record, kind: &str) -> Option<Value> {
    let (view, from) = if transaction.secrecy_requested() {
        (transaction.gm_view(), transaction.unredacted(from))
    } else {
        (transaction.view(), transaction.reload(from))
    };
    let is_match = |entry: &&Value| {
        entry.text(Property::Kind).is_some_and(|entry_kind| name_key(&entry_kind) == name_key(kind))
            && view.value_refers_to(&from, entry, to)
    };
    from.list(links_property(transaction, &from)).iter().find(is_match).cloned()
}

/// Returns the list that this call works on. Only a public note needs `gm_links` to keep a link secret.
fn links_property(transaction: &Transaction, note: &Record) -> Property {
    if transaction.secrecy_requested() && !note.secret { Property::GmLinks } else { Property::Links }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::is_default;
use crate::commands::shared::required_line;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::model::belongings::MarkKind;
use crate::storage::change::FieldPath;
use serde_json::json;

/// Leave a lasting scar, blessing or curse on someone, or lift one
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AddMark {
    /// A PC or NPC, or party
    pub who: String,
    /// A lasting change to someone.
    // Required. No kind is a natural default, so `None` is refused like any missing argument.
    #[schemars(required)]
    pub kind: Option<MarkKind>,
    /// What it is called
    pub name: String,
    /// What it allows or forbids, in words; never a bonus
    pub effect: Option<String>,
    /// Take it away
    #[serde(default, skip_serializing_if = "is_default")]
    pub lift: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for AddMark {
    const SPEC: CommandSpec = CommandSpec::new("add_mark", &["who", "kind", "name"], r#"jake scar "Salt-burned hand" --effect "Aches near the restless dead" --reason "He opened a crate""#)
        .needing_reason()
        .with_secret_help("Keep it in gm_marks");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let kind = self.kind.ok_or_else(|| {
            Error::new(Code::Usage, "`add_mark` needs `kind`").in_argument("kind").with_hint("pass `kind`")
        })?;
        let name = required_line(&self.name, "name")?;
        let key = if transaction.secrecy_requested() { "gm_marks" } else { "marks" };
        let list = FieldPath::of(key);
        let people = transaction.find_all(std::slice::from_ref(&self.who), Kind::PEOPLE)?;
        for who in &people {
            let who = if transaction.secrecy_requested() { transaction.unredacted(who) } else { who.clone() };
            let standing = who
                .list(key)
                .iter()
                .find(|mark| mark.text("name").is_some_and(|own| name_key(&own) == name_key(&name)));
            let mut mark = standing.cloned().unwrap_or_else(|| json!({"kind": kind, "name": name}));
            match standing {
                Some(standing) if self.lift => transaction.remove(&who, &list, standing)?,
                None if self.lift && transaction.secrecy_requested() && !transaction.gm => continue,
                None if self.lift => {
                    return Err(Error::new(
                        Code::NotHeld,
                        format!("{} has no mark named `{name}`", who.name),
                    )
                    .in_file(&who.path)
                    .with_hint(format!("`show {}` lists their marks", who.id())));
                }
                _ => {
                    mark["kind"] = kind.into();
                    if let Some(effect) = &self.effect {
                        mark["effect"] = effect.trim().into();
                    }
                    mark["day"] = mark.int("day").unwrap_or(transaction.view().now().day).into();
                    if standing == Some(&mark) {
                        continue;
                    }
                    transaction.set(
                        &who,
                        &transaction.entry_path(&who, &list, standing.unwrap_or(&mark)),
                        Some(mark),
                    )?;
                }
            }
            transaction
                .chronicle(&who, &format!("{kind}{}: {name}", if self.lift { " lifted" } else { "" }))?;
        }
        Ok(format!(
            "{}: {kind} \"{name}\"{}",
            crate::commands::shared::names(&people),
            if self.lift { " lifted" } else { " added" }
        ))
    }
}

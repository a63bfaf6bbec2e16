use std::slice;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::commands::shared::{already_gone, is_default, join_names, required_line};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::{Key, Lookup};
use crate::markdown::words::name_key;
use crate::model::belongings::MarkKind;
use crate::model::{Kind, Property, Vocabulary};
use crate::storage::change::FieldPath;

/// Leave a lasting scar, blessing or curse on someone, or lift one
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AddMark {
    /// A PC or NPC, or party
    pub who: String,
    /// The kind of mark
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
            Error::new(Code::Usage, "a mark needs a kind")
                .in_argument("kind")
                .with_hint(Hint::new("pass {}", [hint::argument("kind")]))
        })?;
        let name = required_line(&self.name, "name")?;
        let people = transaction.find_all(slice::from_ref(&self.who), Kind::PEOPLE)?;
        let is_secret = transaction.secrecy_requested();
        let property = if is_secret { Property::GmMarks } else { Property::Marks };
        let mark = Mark { kind, name: &name, effect: self.effect.as_deref(), property };

        let mut named_kind = kind;
        for who in &people {
            let who = if is_secret { transaction.unredacted(who) } else { who.clone() };
            if self.lift {
                // A secret mark's kind would tell the narrator that there is one.
                if !is_secret || transaction.gm {
                    named_kind = mark.kind_on(&who);
                }
                mark.lift_from(transaction, &who)?;
            } else {
                mark.add_to(transaction, &who)?;
            }
        }
        let verb = if self.lift { "lifted" } else { "added" };
        Ok(format!("{}: {named_kind} \"{name}\" {verb}", join_names(&people)))
    }
}

struct Mark<'a> {
    kind: MarkKind,
    name: &'a str,
    effect: Option<&'a str>,
    /// The list that holds it: `marks` or `gm_marks`.
    property: Property,
}

impl Mark<'_> {
    /// Returns the entry of this name in someone's marks, whatever its kind.
    fn entry_in<'r>(&self, who: &'r Record) -> Option<&'r Value> {
        let wanted = name_key(self.name);
        let has_name =
            |entry: &&Value| entry.text(Property::Name).is_some_and(|name| name_key(&name) == wanted);
        who.list(self.property).iter().find(has_name)
    }

    /// The kind that someone's note gives the mark, which may not be the one that the caller gave.
    fn kind_on(&self, who: &Record) -> MarkKind {
        self.entry_in(who).and_then(|entry| MarkKind::read(entry, Property::Kind)).unwrap_or(self.kind)
    }

    /// Adds the mark, or updates the one of the same name, which keeps its day.
    fn add_to(&self, transaction: &mut Transaction, who: &Record) -> Result<()> {
        let old_entry = self.entry_in(who);
        let mut entry = old_entry
            .cloned()
            .unwrap_or_else(|| json!({Property::Kind: self.kind, Property::Name: self.name}));
        entry[Property::Kind.key()] = self.kind.into();
        if let Some(effect) = self.effect {
            entry[Property::Effect.key()] = effect.trim().into();
        }
        entry[Property::Day.key()] = entry.int(Property::Day).unwrap_or(transaction.now()?.day).into();
        if old_entry == Some(&entry) {
            return Ok(());
        }
        let path = transaction.entry_path(who, &FieldPath::of(self.property), old_entry.unwrap_or(&entry));
        transaction.set(who, &path, Some(entry))?;
        transaction.chronicle(who, &format!("{}: {}", self.kind, self.name))
    }

    fn lift_from(&self, transaction: &mut Transaction, who: &Record) -> Result<()> {
        let Some(entry) = self.entry_in(who) else {
            // An error would tell the narrator whether a secret mark exists.
            if transaction.secrecy_requested() && !transaction.gm {
                return Ok(());
            }
            return already_gone(
                transaction,
                Error::new(Code::NotHeld, format!("{} has no mark named `{}`", who.name, self.name))
                    .in_file(&who.path)
                    .with_hint(Hint::new("{} lists their marks", [hint::tool("show").on("name", who.id())])),
            );
        };
        transaction.remove(who, &FieldPath::of(self.property), entry)?;
        transaction.chronicle(who, &format!("{} lifted: {}", self.kind_on(who), self.name))
    }
}

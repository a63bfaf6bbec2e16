use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::is_default;
use crate::commands::shared::knowing::{self, Learning};
use crate::commands::shared::{ensure_living, names};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::model::Kind;
use crate::model::fact::{Source, Stance};
use crate::storage::change::FieldPath;

/// Have someone come to hold a fact, change their stance on it, or forget it
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Learn {
    /// A person, a faction, or party
    pub who: String,
    /// The fact
    pub fact: String,
    /// believes if they were told, else knows
    pub stance: Option<Stance>,
    /// How someone came by a fact.
    pub source: Option<Source>,
    /// Who tells them
    pub by: Option<String>,
    /// They no longer hold it
    #[serde(default, skip_serializing_if = "is_default")]
    pub forget: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for Learn {
    const SPEC: CommandSpec =
        CommandSpec::new("learn", &["who", "fact"], "jake marlena-pawned-her-licence --by elara");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let people = transaction.find_all(std::slice::from_ref(&self.who), Kind::ACTORS)?;
        let fact = transaction.find(&self.fact, &[Kind::Fact])?;
        let by = self.by.as_deref().map(|name| transaction.find(name, Kind::ACTORS)).transpose()?;
        let statement = crate::markdown::plain::shortened(&fact.statement(), 200);
        if self.forget {
            for who in &people {
                let view = transaction.view();
                if let Some(entry) = view.entry_about(&fact, "holders", who) {
                    transaction.remove(&fact, &FieldPath::of("holders"), entry)?;
                    transaction.chronicle(&fact, &format!("{} forgets it", transaction.link(who)))?;
                } else if let Some(origin) =
                    view.knowledge().holding(&fact, who).and_then(|holding| holding.through)
                {
                    return Err(Error::new(
                        Code::RuledOut,
                        format!("{} holds it through {origin}", who.name),
                    )
                    .in_file(&fact.path)
                    .with_hint("pass `--stance disbelieves` instead"));
                }
            }
            return Ok(format!("{} forgets: {statement}", names(&people)));
        }
        if let Some(teller) = &by {
            let view = transaction.view_for_messages();
            if view.record(&fact.path).is_some_and(|fact| view.knowledge().holding(&fact, teller).is_none()) {
                transaction.warn(
                    "teller-did-not-know",
                    format!("{} is not on record as holding it; `learn` can add them", teller.name),
                );
            }
            let link = transaction.link(teller);
            transaction.link_cause(
                fact.chronicle()
                    .iter()
                    .rfind(|line| line.what().starts_with(&link) || line.what() == "recorded"),
            );
        }
        let told = by.is_some() || self.source == Some(Source::Told);
        let stance = self.stance.unwrap_or(if told { Stance::Believes } else { Stance::Knows });
        for who in people.iter().filter(|who| by.as_ref() != Some(who)) {
            ensure_living(who, "learn anything")?;
            // Hearing again what one knows is no step down to belief.
            let knows = transaction
                .view()
                .knowledge()
                .holding(&fact, who)
                .is_some_and(|holding| holding.stance == Stance::Knows);
            if self.stance.is_some() || !knows {
                knowing::learn(
                    transaction,
                    &fact,
                    who,
                    &Learning { stance, source: self.source, by: by.as_ref() },
                )?;
            }
        }
        Ok(format!("{} {stance}: {statement}", names(&people)))
    }
}

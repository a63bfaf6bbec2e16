use std::slice;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record_fact::RecordFact;
use crate::commands::shared::facts::{self, Learning};
use crate::commands::shared::{ensure_living, is_default, join_names, newcomers};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::plain;
use crate::model::fact::{FactSource, Stance, Truth};
use crate::model::{Kind, Property};
use crate::storage::change::FieldPath;

/// Fewer words than this are a name, and not a statement.
const FEWEST_STATEMENT_WORDS: usize = 4;

/// Have someone come to hold a fact, change their stance on it, or forget it
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Learn {
    /// A person, a faction, or party
    pub who: String,
    /// The fact, or its words
    pub fact: String,
    /// How sure they are; believes if told, else knows
    pub stance: Option<Stance>,
    /// How they came by it
    pub source: Option<FactSource>,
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
        let people = transaction.find_all(slice::from_ref(&self.who), Kind::ACTORS)?;
        let fact = self.find_fact(transaction)?;
        let teller = self.by.as_deref().map(|name| transaction.find(name, Kind::ACTORS)).transpose()?;
        let statement = plain::shortened(&fact.statement(), 200);
        if self.forget {
            for who in &people {
                forget(transaction, &fact, who)?;
            }
            return Ok(format!("{} forgets: {statement}", join_names(&people)));
        }

        if let Some(teller) = &teller {
            warn_unless_holder(transaction, &fact, teller);
            let how_teller_learned = facts::last_line_about(transaction, &fact, teller);
            transaction.link_cause(how_teller_learned.as_ref());
        }
        let is_hearsay = teller.is_some() || self.source == Some(FactSource::Told);
        let stance = self.stance.unwrap_or(if is_hearsay { Stance::Believes } else { Stance::Knows });
        let learning = Learning { stance, source: self.source, teller: teller.as_ref() };
        for who in people.iter().filter(|who| teller.as_ref() != Some(who)) {
            ensure_living(who, "learn anything")?;
            // Someone who knows a fact does not drop to believing it when they hear it again.
            let holding = transaction.view().knowledge().holding(&fact, who);
            let knows_already = holding.is_some_and(|holding| holding.stance == Stance::Knows);
            if self.stance.is_some() || !knows_already {
                facts::learn(transaction, &fact, who, &learning)?;
            }
        }
        Ok(format!("{} {stance}: {statement}", join_names(&people)))
    }
}

impl Learn {
    /// Finds the fact. If a model gives a statement that resembles no fact, it is recorded as a new one. A
    /// statement that may be a rewording of a fact is an error.
    fn find_fact(&self, transaction: &mut Transaction) -> Result<Arc<Record>> {
        let error = match transaction.find(&self.fact, &[Kind::Fact]) {
            Err(error) if error.code() == Code::UnknownName => error,
            found => return found,
        };
        let view = transaction.view();
        let alike: Vec<String> = view
            .facts_worded_like(&self.fact)
            .iter()
            .take(3)
            .map(|row| view.shortest_reference(row))
            .collect();
        if !alike.is_empty() {
            let advice = Hint::from(format!("did you mean `{}`?", alike.join("` or `")))
                .joined(" ", Hint::new("If not, use {}", [hint::tool("record_fact")]));
            return Err(error.with_hint(advice).with_candidates(alike));
        }
        let is_statement = self.fact.split_whitespace().count() >= FEWEST_STATEMENT_WORDS;
        if self.forget
            || !is_statement
            || !newcomers::may_create_notes(transaction)
            || transaction.secrecy_requested()
        {
            return Err(error);
        }
        // Hearing or suspecting something does not make it so.
        let is_first_hand = self.by.is_none() && self.source != Some(FactSource::Told);
        let is_known = self.stance.map_or(is_first_hand, |stance| stance == Stance::Knows);
        let truth = if is_known { Truth::True } else { Truth::Unknown };
        RecordFact { statement: self.fact.clone(), truth: Some(truth), ..RecordFact::default() }
            .plan(transaction)?;
        transaction.report_effect(format!("No fact said that, so it is recorded, with the truth `{truth}`"));
        transaction.find(&self.fact, &[Kind::Fact])
    }
}

/// Removes someone from a fact's holders. Refuses if they hold it indirectly, as through their faction.
fn forget(transaction: &mut Transaction, fact: &Arc<Record>, who: &Arc<Record>) -> Result<()> {
    let view = transaction.view();
    if let Some(entry) = view.entry_about(fact, Property::Holders, who) {
        transaction.remove(fact, &FieldPath::of(Property::Holders), entry)?;
        return transaction.chronicle(fact, &format!("{} forgets it", transaction.link(who)));
    }
    if let Some(origin) = view.knowledge().holding(fact, who).and_then(|holding| holding.through) {
        return Err(Error::new(Code::RuledOut, format!("{} holds it through {origin}", who.name))
            .in_file(&fact.path)
            .with_hint(Hint::new("pass {} as `disbelieves` instead", [hint::argument("stance")])));
    }
    Ok(())
}

fn warn_unless_holder(transaction: &mut Transaction, fact: &Record, teller: &Arc<Record>) {
    let view = transaction.view_for_messages();
    let Some(fact) = view.record(&fact.path) else { return };
    if view.knowledge().holding(&fact, teller).is_none() {
        let message = format!("{} is not on record as holding it", teller.name);
        transaction.advise(
            "teller-did-not-know",
            message,
            Hint::new("{} can add them", [hint::tool("learn")]),
        );
    }
}

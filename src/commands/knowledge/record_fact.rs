use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::facts::{self, Learning};
use crate::commands::shared::{ensure_living, is_default, newcomers, required_line};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::markdown::{Fields, link, literal, plain};
use crate::model::fact::{FactSource, Stance, Truth};
use crate::model::{Kind, Property};

/// How many of a statement's first words make the fact's name.
const NAME_WORDS: usize = 7;
/// How many words the name may grow to, if the shorter names are taken.
const MAX_NAME_WORDS: usize = 14;

/// Record a fact, and who holds it
///
/// A lie is a false fact with a teller: the teller disbelieves it, and the hearers believe it.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct RecordFact {
    /// The fact, in one sentence
    pub statement: String,
    /// A short name; its first words if left out
    pub name: Option<String>,
    /// Whom or what it concerns
    #[serde(default, skip_serializing_if = "is_default")]
    pub about: Vec<String>,
    /// Whether it is so; true if left out
    pub truth: Option<Truth>,
    /// Its coming out would be an event
    #[serde(default, skip_serializing_if = "is_default")]
    pub confidential: bool,
    /// Everyone knows it
    #[serde(default, skip_serializing_if = "is_default")]
    pub common: bool,
    /// Who knows it at first hand
    #[serde(default, skip_serializing_if = "is_default")]
    pub known_by: Vec<String>,
    /// Who tells it
    pub told_by: Option<String>,
    /// Who hears it
    #[serde(default, skip_serializing_if = "is_default")]
    pub told_to: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for RecordFact {
    const SPEC: CommandSpec = CommandSpec::new(
        "record_fact",
        &["statement"],
        r#""The night watch is paid to look away" --told-by pip --told-to jake"#,
    )
    .with_secret_help("Keep the fact under _gm/");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let statement = required_line(&self.statement, "statement")?;
        if self.common && self.confidential {
            return Err(Error::new(Code::InvalidValue, "a fact cannot be both common and confidential")
                .in_argument("common")
                .with_hint("leave one out"));
        }
        let subjects = newcomers::find_subjects(transaction, &self.about)?;
        let holders = self.find_holders(transaction)?;
        let plain_statement = link::strip_links(&statement);
        let recorded = find_recorded(transaction, &plain_statement);
        if let Some(fact) =
            recorded.as_ref().filter(|fact| transaction.is_models_call && self.agrees_with(fact))
        {
            holders.write(transaction, fact, fact.truth(), add_holder)?;
            return Ok(format!(
                "Recorded already, as {}: {}",
                fact.id(),
                plain::shortened(&fact.statement(), 200)
            ));
        }
        let name = match &self.name {
            Some(name) => name.clone(),
            None => {
                if let Some(fact) = recorded {
                    return Err(recorded_already(&fact));
                }
                name_from_first_words(transaction, &plain_statement)
            }
        };

        let truth = self.truth.unwrap_or(Truth::True);
        let properties = self.properties(transaction, truth, &subjects);
        let fact = transaction.create_note(
            Kind::Fact,
            &name,
            properties,
            &transaction.without_secrets("", literal::line(&statement)),
        )?;
        holders.write(transaction, &fact, truth, |transaction, fact, who, learning| {
            facts::set_holder(transaction, fact, who, learning).map(drop)
        })?;
        transaction.chronicle(&fact, facts::RECORDED)?;
        if transaction.secrecy_requested() {
            transaction.warn_of_unreadable_secret();
        }
        Ok(format!("Recorded: {}", plain::shortened(&fact.statement(), 200)))
    }
}

impl RecordFact {
    /// True if the call's `truth`, `common` and `confidential` would change nothing in the fact's note.
    fn agrees_with(&self, fact: &Record) -> bool {
        self.truth.is_none_or(|truth| truth == fact.truth())
            && (!self.common || fact.flag(Property::Common))
            && (!self.confidential || fact.flag(Property::Confidential))
    }

    fn find_holders(&self, transaction: &mut Transaction) -> Result<Holders> {
        let witnesses = transaction.find_all(&self.known_by, Kind::ACTORS)?;
        let hearers = transaction.find_all(&self.told_to, Kind::ACTORS)?;
        let teller = self.told_by.as_deref().map(|name| transaction.find(name, Kind::ACTORS)).transpose()?;
        for who in &hearers {
            ensure_living(who, "be told anything")?;
        }
        Ok(Holders { witnesses, teller, hearers })
    }

    fn properties(&self, transaction: &Transaction, truth: Truth, subjects: &[Arc<Record>]) -> Fields {
        let mut properties = Fields::from_iter([(Property::Truth.into(), truth.stored())]);
        if self.confidential {
            properties.insert(Property::Confidential.into(), true.into());
        }
        if self.common {
            properties.insert(Property::Common.into(), true.into());
        }
        if !subjects.is_empty() {
            let links = subjects.iter().map(|note| transaction.link(note)).collect();
            properties.insert(Property::About.into(), links);
        }
        properties
    }
}

type AddHolder = fn(&mut Transaction, &Arc<Record>, &Arc<Record>, &Learning<'_>) -> Result<()>;

/// Adds a holder to an existing fact. Someone who holds it already keeps their stance.
fn add_holder(
    transaction: &mut Transaction,
    fact: &Arc<Record>,
    who: &Arc<Record>,
    learning: &Learning<'_>,
) -> Result<()> {
    if transaction.view().knowledge().holding(fact, who).is_some() {
        return Ok(());
    }
    transaction.report_effect(format!("{} {} it", who.name, learning.stance));
    facts::learn(transaction, fact, who, learning)
}

/// Those who hold a new fact.
struct Holders {
    witnesses: Vec<Arc<Record>>,
    teller: Option<Arc<Record>>,
    hearers: Vec<Arc<Record>>,
}

impl Holders {
    /// Adds the witnesses, the teller and the hearers to the fact's `holders`, each with the fitting stance.
    fn write(
        &self,
        transaction: &mut Transaction,
        fact: &Arc<Record>,
        truth: Truth,
        add: AddHolder,
    ) -> Result<()> {
        let teller = self.teller.as_ref();
        let sincere_stance = if truth == Truth::True { Stance::Knows } else { Stance::Believes };
        let witnessed =
            Learning { stance: sincere_stance, source: Some(FactSource::Perceived), teller: None };
        for who in self.witnesses.iter().filter(|who| teller != Some(who)) {
            add(transaction, fact, who, &witnessed)?;
        }
        if let Some(teller) = teller {
            // A teller who is also a witness is mistaken, and not lying.
            let is_lying = truth == Truth::False && !self.witnesses.contains(teller);
            let stance = if is_lying { Stance::Disbelieves } else { sincere_stance };
            add(transaction, fact, teller, &Learning::with_stance(stance))?;
        }
        // Hearsay is believed whether it is true or not, so a hearer's stance cannot give a lie away.
        let heard = Learning { stance: Stance::Believes, source: Some(FactSource::Told), teller };
        for who in self.hearers.iter().filter(|who| teller != Some(who) && !self.witnesses.contains(who)) {
            add(transaction, fact, who, &heard)?;
        }
        Ok(())
    }
}

/// The fact that has this statement. A secret fact counts only for a secret call.
fn find_recorded(transaction: &Transaction, statement: &str) -> Option<Arc<Record>> {
    let wanted = name_key(statement);
    let facts = transaction.view().knowledge().facts();
    facts.into_iter().find(|fact| {
        name_key(&fact.statement()) == wanted && (!fact.secret || transaction.secrecy_requested())
    })
}

fn recorded_already(fact: &Record) -> Error {
    let learn = hint::tool("learn").on("who", "WHO").on("fact", fact.id());
    Error::new(Code::NameTaken, format!("that is recorded already, as `{}`", fact.id()))
        .with_hint(Hint::new("use {}", [learn]).or("say what is different"))
}

/// Returns the statement's first words. If that name is taken it tries more words, and then adds a number.
fn name_from_first_words(transaction: &Transaction, statement: &str) -> String {
    let first_words = |count: usize| {
        let words: Vec<&str> = statement.split_whitespace().take(count).collect();
        plain::shortened(&words.join(" "), 120).trim_end_matches(['.', ',', ';', ':']).to_owned()
    };
    let shortest = first_words(NAME_WORDS);
    let numbered = (2..1000).map(|number| format!("{shortest} {number}"));
    let mut candidates = (NAME_WORDS..=MAX_NAME_WORDS).map(first_words).chain(numbered);
    candidates.find(|name| transaction.available_name(name, None).is_ok()).unwrap_or_default()
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::is_default;
use crate::commands::shared::knowing::{self, Learning};
use crate::commands::shared::required_line;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::words::name_key;
use crate::markdown::{Fields, link, plain};
use crate::model::Kind;
use crate::model::fact::{Source, Stance, Truth};

const NAME_WORDS: usize = 7;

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
    /// true if left out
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
        let about = transaction.find_all(&self.about, Kind::ANY)?;
        let (knowers, hearers) = (
            transaction.find_all(&self.known_by, Kind::ACTORS)?,
            transaction.find_all(&self.told_to, Kind::ACTORS)?,
        );
        let teller = self.told_by.as_deref().map(|name| transaction.find(name, Kind::ACTORS)).transpose()?;
        hearers.iter().try_for_each(|who| crate::commands::shared::ensure_living(who, "be told anything"))?;
        let truth = self.truth.unwrap_or(Truth::True);
        let mut fields = Fields::from_iter([("truth".into(), truth.stored())]);
        fields.extend(
            [("confidential", self.confidential), ("common", self.common)]
                .into_iter()
                .filter(|(_, set)| *set)
                .map(|(key, _)| (key.into(), true.into())),
        );
        fields.extend(
            (!about.is_empty())
                .then(|| ("about".into(), about.iter().map(|note| transaction.link(note)).collect())),
        );
        let name = self.name.clone().map_or_else(|| name_for(transaction, &statement), Ok)?;
        let fact = transaction.create_note(Kind::Fact, &name, fields, &plain::inert_line(&statement))?;
        let accepting = if truth == Truth::True { Stance::Knows } else { Stance::Believes };
        for who in knowers.iter().filter(|who| teller.as_ref() != Some(who)) {
            knowing::hold(
                transaction,
                &fact,
                who,
                &Learning { stance: accepting, source: Some(Source::Perceived), by: None },
            )?;
        }
        if let Some(teller) = &teller {
            // A teller who is also among those who hold it is mistaken, not lying.
            let stance = if truth == Truth::False && !knowers.contains(teller) {
                Stance::Disbelieves
            } else {
                accepting
            };
            knowing::hold(transaction, &fact, teller, &Learning { stance, source: None, by: None })?;
        }
        // Hearsay is believed whether it is true or not, so a hearer's stance cannot give a lie away.
        for who in hearers.iter().filter(|who| teller.as_ref() != Some(who) && !knowers.contains(who)) {
            knowing::hold(
                transaction,
                &fact,
                who,
                &Learning { stance: Stance::Believes, source: Some(Source::Told), by: teller.as_ref() },
            )?;
        }
        transaction.chronicle(&fact, "recorded")?;
        Ok(format!("Recorded: {}", plain::shortened(&fact.statement(), 200)))
    }
}

/// The statement's first words, and more of them if those are taken.
fn name_for(transaction: &Transaction, statement: &str) -> Result<String> {
    let plain = link::unlinked(statement);
    let view = transaction.view();
    if let Some(same) = view.knowledge().facts().iter().find(|fact| {
        name_key(&fact.statement()) == name_key(&plain) && (!fact.secret || transaction.secrecy_requested())
    }) {
        return Err(Error::new(Code::NameTaken, format!("that is recorded already, as `{}`", same.id()))
            .with_hint(format!("use `learn WHO {}`", same.id())));
    }
    let words: Vec<&str> = plain.split_whitespace().collect();
    let first = |count: usize| {
        plain::shortened(&words[..count.min(words.len())].join(" "), 120)
            .trim_end_matches(['.', ',', ';', ':'])
            .to_owned()
    };
    let names = (NAME_WORDS..NAME_WORDS + 8)
        .map(first)
        .chain((2..1000).map(|count| format!("{} {count}", first(NAME_WORDS))));
    Ok(names.into_iter().find(|name| transaction.available_name(name, None).is_ok()).unwrap_or_default())
}

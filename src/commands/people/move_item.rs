use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::holdings::{self, Thing};
use crate::commands::shared::{ensure_living, nothing_asked, required_line};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::fields::{self, Lookup, same_key};
use crate::model::belongings::{Belonging, Slot};
use crate::model::{Kind, Vocabulary};
use std::sync::Arc;

use rust_decimal::Decimal;
use serde_json::Number;

const HOLDERS: &[Kind] = &[Kind::Pc, Kind::Npc, Kind::Faction, Kind::Location];

/// Give, take, buy, find or lose a thing
///
/// `from` alone is a loss, and `to` alone a find. A seller need not list the item or keep gold.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct MoveItem {
    /// An item note, or plain words
    pub item: String,
    /// Who gives it up
    pub from: Option<String>,
    /// Who gets it, or the place where it is left
    pub to: Option<String>,
    /// How many (1)
    pub quantity: Option<i64>,
    /// Where on a person a thing is kept.
    pub slot: Option<Slot>,
    /// Such as cracked
    pub condition: Option<String>,
    /// Other details
    pub notes: Option<String>,
    /// Gold that the taker pays the giver, in all
    pub price: Option<Number>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for MoveItem {
    const SPEC: CommandSpec = CommandSpec::new(
        "move_item",
        &["item"],
        r#""vial of squid ink" --from marlena --to jake --quantity 2 --price 3"#,
    );

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let mut side =
            |name: &Option<String>| name.as_deref().map(|name| transaction.find(name, HOLDERS)).transpose();
        let (from, to) = (side(&self.from)?, side(&self.to)?);
        let quantity = self.quantity.unwrap_or(1);
        if from.is_none() && to.is_none() {
            return Err(nothing_asked("pass `from`, `to` or both"));
        }
        if self.price.is_some() && from == to {
            return Err(Error::new(Code::RuledOut, "no one can sell to themself")
                .in_argument("price")
                .with_hint("leave `price` out"));
        }
        if !(1..=1_000_000_000).contains(&quantity) {
            return Err(Error::new(Code::InvalidValue, format!("`{quantity}` is not a quantity"))
                .in_argument("quantity")
                .with_hint("use 1 or more"));
        }
        let mut thing = self.thing(transaction, from.as_deref())?;
        let mut details = Fields::new();
        // An item note is one thing, so whoever has it gives it up, named or not.
        let giver = from.clone().or_else(|| {
            transaction.view().referenced_by_property(thing.note.as_ref()?, "owner").into_iter().next()
        });
        let slot = match &giver {
            Some(giver) => {
                self.take(transaction, giver, &mut thing, quantity, &mut details, from.is_some())?
            }
            None => None,
        };
        for (key, words) in [("condition", &self.condition), ("notes", &self.notes)] {
            details.extend(words.as_deref().map(|words| (key.to_owned(), words.trim().into())));
        }
        details.retain(|_, value| value != "");
        let slot = self.slot.or(slot.filter(|_| giver == to)).unwrap_or(Slot::Carried);
        let taker = to.as_ref().filter(|to| to.kind != Kind::Location);
        if let Some(taker) = taker {
            ensure_living(taker, "take anything")?;
        }
        // Words left at a place are kept in its note, or they would be gone for good.
        if let Some(to) = to.as_ref().filter(|_| taker.is_some() || thing.note.is_none()) {
            holdings::give(
                transaction,
                to,
                &thing,
                quantity,
                if taker.is_some() { slot } else { Slot::Stored },
                &details,
            )?;
        }
        let some_left =
            giver.as_ref().is_some_and(|giver| giver != to.as_ref().unwrap_or(giver) || to.is_none())
                && giver.as_ref().is_some_and(|giver| {
                    !thing.held_by(&transaction.view(), &transaction.reload(giver)).is_empty()
                });
        if let Some(item) = thing.note.as_ref().filter(|_| !some_left) {
            holdings::withdraw(transaction, item, taker.map(|taker| &**taker))?;
            holdings::set_owner(transaction, item, taker.map(|taker| (&**taker, slot)))?;
            if let Some(place) = to.as_ref().filter(|_| taker.is_none()) {
                transaction.set_reference(&transaction.reload(item), "location", place)?;
            }
        }
        let paid = self.pay(transaction, from.as_ref(), taker)?;
        let what =
            format!("{}{}", thing.words, if quantity == 1 { String::new() } else { format!(" ×{quantity}") });
        Ok(
            match (
                giver.filter(|giver| {
                    from.is_some() || transaction.view_for_messages().row(&giver.path).is_some()
                }),
                to,
            ) {
                (Some(from), Some(to)) if from == to => format!("{}: {what} is {slot}", to.name),
                (Some(from), Some(to)) => format!("{what}: {} → {}{paid}", from.name, to.name),
                (Some(from), None) => format!("{} loses {what}{paid}", from.name),
                (None, to) => {
                    format!("{} gains {what}{paid}", to.map(|to| to.name.clone()).unwrap_or_default())
                }
            },
        )
    }
}

impl MoveItem {
    /// What the giver holds under these very words comes before a note that they might also name.
    fn thing(&self, transaction: &mut Transaction, from: Option<&Record>) -> Result<Thing> {
        let words = Thing { note: None, words: required_line(&self.item, "item")? };
        let held =
            from.and_then(|from| Some((from, words.held_by(&transaction.view(), from).into_iter().next()?)));
        let is_plain = held.is_some_and(|(from, held)| {
            transaction.view().targets(from, &held.entry, &[Kind::Item]).is_empty()
        });
        let note = if is_plain { None } else { transaction.find_if_known(&words.words, &[Kind::Item])? };
        Ok(note.as_ref().map_or(words, Thing::of_note))
    }

    /// Gives the slot that it came from, and fills `details` with what the entry said of it.
    fn take(
        &self,
        transaction: &mut Transaction,
        giver: &Arc<Record>,
        thing: &mut Thing,
        quantity: i64,
        details: &mut Fields,
        named: bool,
    ) -> Result<Option<Slot>> {
        let view = transaction.view();
        let held = thing.held_by(&view, giver);
        let total = held.iter().map(Belonging::quantity).fold(0, i64::saturating_add);
        let owner = thing
            .note
            .as_ref()
            .and_then(|item| view.referenced_by_property(item, "owner").into_iter().next());
        let has_by_note = thing
            .note
            .as_ref()
            .is_some_and(|item| owner.as_ref() == Some(giver) || view.refers(item, "location", giver));
        let is_seller = self.price.is_some() && giver.kind != Kind::Pc && owner.is_none();
        if total < quantity && named && !is_seller && !(total == 0 && has_by_note) {
            let has: Vec<String> =
                Belonging::all(&giver.fields).iter().map(|held| held.words() + &held.details()).collect();
            let hint = match owner.filter(|owner| owner != giver) {
                Some(owner) => format!("{} has it", owner.name),
                None if has.is_empty() => {
                    "they list nothing; leave `from` out for a find, or pass `price` for a sale".to_owned()
                }
                None => format!("they have: {}", has.join(", ")),
            };
            let message = if total == 0 {
                format!("{} does not hold `{}`", giver.name, thing.words)
            } else {
                format!("{} holds {total} of `{}`, not {quantity}", giver.name, thing.words)
            };
            return Err(Error::new(Code::NotHeld, message).in_file(&giver.path).with_hint(hint));
        }
        let mut left = quantity;
        for entry in &held {
            if left > 0 {
                left -= holdings::take(transaction, giver, entry, left)?;
                let own = entry.entry.as_object().into_iter().flatten().filter(|(key, _)| {
                    !["item", "name", "quantity"].iter().any(|known| same_key(known, key))
                });
                details.extend(own.map(|(key, value)| (key.clone(), value.clone())));
                thing.words = if thing.note.is_some() { thing.words.clone() } else { entry.item() };
            }
        }
        Ok(held.first().and_then(|entry| Slot::parse(entry.slot.as_deref()?)))
    }

    fn pay(
        &self,
        transaction: &mut Transaction,
        seller: Option<&Arc<Record>>,
        buyer: Option<&Arc<Record>>,
    ) -> Result<String> {
        let Some(price) = &self.price else { return Ok(String::new()) };
        let price = fields::amount(&price.clone().into())
            .filter(|price| *price >= Decimal::ZERO)
            .ok_or_else(|| {
                Error::new(Code::InvalidValue, format!("`{price}` is not a price"))
                    .in_argument("price")
                    .with_hint("use 0 or more")
            })?;
        for (who, delta) in [(buyer, -price), (seller, price)] {
            if let Some(who) = who
                .map(|who| transaction.reload(who))
                .filter(|who| who.kind == Kind::Pc || who.value("gold").is_some())
            {
                let said = holdings::adjust(transaction, &who, &holdings::gold(transaction, &who)?, delta)?;
                transaction.report_effect(said);
            }
        }
        Ok(format!(", for {} gold", price.normalize()))
    }
}

use std::sync::Arc;

use rust_decimal::Decimal;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::commands::shared::inventory::{self, Item};
use crate::commands::shared::{ensure_living, no_change_requested, required_line, resources};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::count::Counted;
use crate::markdown::fields::{self, Lookup};
use crate::model::belongings::{Belonging, Slot};
use crate::model::{Kind, Property, Vocabulary};

/// The types of note that can have an inventory.
const HOLDER_KINDS: &[Kind] = &[Kind::Pc, Kind::Npc, Kind::Faction, Kind::Location];
const MAX_QUANTITY: i64 = 1_000_000_000;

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
        match self.with_count_as_quantity(transaction)? {
            Some(call) => call.carry_out(transaction),
            None => self.carry_out(transaction),
        }
    }
}

fn find_holder(transaction: &mut Transaction, name: Option<&str>) -> Result<Option<Arc<Record>>> {
    name.map(|name| transaction.find(name, HOLDER_KINDS)).transpose()
}

impl MoveItem {
    /// Reads an `item` such as `3 torches` as a name and a quantity, unless an item note has that very name.
    fn with_count_as_quantity(&self, transaction: &Transaction) -> Result<Option<Self>> {
        let Some(counted) = Counted::parse(&self.item).filter(|_| self.quantity.is_none()) else {
            return Ok(None);
        };
        if transaction.view().resolve_whole_name(&self.item, &[Kind::Item])?.is_some() {
            return Ok(None);
        }
        Ok(Some(Self { item: counted.name().to_owned(), quantity: Some(counted.count), ..self.clone() }))
    }

    fn carry_out(&self, transaction: &mut Transaction) -> Result<String> {
        let from = find_holder(transaction, self.from.as_deref())?;
        let to = find_holder(transaction, self.to.as_deref())?;
        self.validate(from.as_deref(), to.as_deref())?;
        let item = self.find_item(transaction, from.as_deref())?;
        // An item note is a single thing, so its owner gives it up even if `from` is left out.
        let giver = from.clone().or_else(|| inventory::owner_of(&transaction.view(), item.note.as_ref()?));
        if let Some(from) = &from {
            self.ensure_can_give(&transaction.view(), from, &item)?;
        }

        let mut transfer =
            Transfer { item, quantity: self.quantity(), giver, to, slot: self.slot, details: Fields::new() };
        transfer.take_from_giver(transaction)?;
        self.update_details(&mut transfer.details);
        transfer.deliver(transaction)?;
        transfer.update_item_note(transaction)?;
        let price = self.pay(transaction, from.as_ref(), transfer.taker())?;

        // The summary must not name a secret owner whom the caller did not name.
        let giver = transfer.giver.as_deref();
        let is_giver_hidden = from.is_none()
            && giver.is_some_and(|giver| transaction.view_for_messages().row(&giver.path).is_none());
        Ok(transfer.summary(if is_giver_hidden { None } else { giver }, price))
    }

    fn quantity(&self) -> i64 {
        self.quantity.unwrap_or(1)
    }

    fn validate(&self, from: Option<&Record>, to: Option<&Record>) -> Result<()> {
        if from.is_none() && to.is_none() {
            return Err(no_change_requested("pass `from`, `to` or both"));
        }
        if self.price.is_some() && from == to {
            return Err(Error::new(Code::RuledOut, "no one can sell to themself")
                .in_argument("price")
                .with_hint("leave `price` out"));
        }
        if !(1..=MAX_QUANTITY).contains(&self.quantity()) {
            return Err(Error::new(Code::InvalidValue, format!("`{}` is not a quantity", self.quantity()))
                .in_argument("quantity")
                .with_hint("use 1 or more"));
        }
        Ok(())
    }

    /// Returns the item that the call names. A plain entry in the giver's inventory wins over an item note.
    fn find_item(&self, transaction: &mut Transaction, from: Option<&Record>) -> Result<Item> {
        let plain_item = Item { note: None, name: required_line(&self.item, "item")? };
        let view = transaction.view();
        if let Some(from) = from
            && let Some(belonging) = plain_item.entries_in(&view, from).first()
            && view.targets(from, &belonging.subject(), &[Kind::Item]).is_empty()
        {
            return Ok(plain_item);
        }
        let note = transaction.find_if_known(&plain_item.name, &[Kind::Item])?;
        Ok(note.as_ref().map_or(plain_item, Item::from_note))
    }

    /// Refuses unless the giver lists enough of the item, has it according to its note, or is a merchant.
    fn ensure_can_give(&self, view: &View<'_>, giver: &Arc<Record>, item: &Item) -> Result<()> {
        let entries = item.entries_in(view, giver);
        entries.iter().try_for_each(|entry| inventory::ensure_countable(giver, entry))?;
        let listed = entries.iter().map(Belonging::quantity).fold(0, i64::saturating_add);
        let owner = item.note.as_ref().and_then(|note| inventory::owner_of(view, note));
        let has_it_by_note = owner.as_ref() == Some(giver)
            || item.note.as_ref().is_some_and(|note| view.refers(note, Property::Location, giver));
        let is_merchant = self.price.is_some() && giver.kind != Kind::Pc && owner.is_none();
        if listed >= self.quantity() || (listed == 0 && has_it_by_note) || is_merchant {
            return Ok(());
        }

        let message = if listed == 0 {
            format!("{} does not hold `{}`", giver.name, item.name)
        } else {
            format!("{} holds {listed} of `{}`, not {}", giver.name, item.name, self.quantity())
        };
        let belongings: Vec<String> = Belonging::all(&giver.fields)
            .iter()
            .map(|belonging| belonging.name() + &belonging.details())
            .collect();
        let hint = match owner {
            Some(owner) if owner != *giver => format!("{} has it", owner.name),
            _ if belongings.is_empty() => {
                "they list nothing; leave `from` out for a find, or pass `price` for a sale".to_owned()
            }
            _ => format!("they have: {}", belongings.join(", ")),
        };
        Err(Error::new(Code::NotHeld, message).in_file(&giver.path).with_hint(hint))
    }

    /// Applies `condition` and `notes` to an entry's details. Empty text removes one.
    fn update_details(&self, details: &mut Fields) {
        for (property, text) in [(Property::Condition, &self.condition), (Property::Notes, &self.notes)] {
            if let Some(text) = text {
                details.insert(property.into(), text.trim().into());
            }
        }
        details.retain(|_, value| value != "");
    }

    /// Moves the price from buyer to seller, and returns it. Someone who is no PC and lists no gold is skipped.
    fn pay(
        &self,
        transaction: &mut Transaction,
        seller: Option<&Arc<Record>>,
        buyer: Option<&Arc<Record>>,
    ) -> Result<Option<Decimal>> {
        let Some(number) = &self.price else { return Ok(None) };
        let Some(price) = fields::amount(&number.clone().into()).filter(|price| *price >= Decimal::ZERO)
        else {
            return Err(Error::new(Code::InvalidValue, format!("`{number}` is not a price"))
                .in_argument("price")
                .with_hint("use 0 or more"));
        };
        for (who, delta) in [(buyer, -price), (seller, price)] {
            let Some(who) = who.map(|who| transaction.reload(who)) else { continue };
            if who.kind == Kind::Pc || who.value(Property::Gold).is_some() {
                let gold = resources::gold(transaction, &who)?;
                let change = resources::adjust(transaction, &who, &gold, delta)?;
                transaction.report_effect(change);
            }
        }
        Ok(Some(price))
    }
}

/// Items on their way from one holder to another.
struct Transfer {
    item: Item,
    quantity: i64,
    giver: Option<Arc<Record>>,
    to: Option<Arc<Record>>,
    slot: Option<Slot>,
    /// The keys of the inventory entry, other than its name and quantity.
    details: Fields,
}

impl Transfer {
    /// Returns whoever gets the items, unless they are left at a place or lost.
    fn taker(&self) -> Option<&Arc<Record>> {
        self.to.as_ref().filter(|to| to.kind != Kind::Location)
    }

    fn slot(&self) -> Slot {
        self.slot.unwrap_or(Slot::Carried)
    }

    /// Removes the items from the giver's inventory. The details and spelling of their entries go with them.
    fn take_from_giver(&mut self, transaction: &mut Transaction) -> Result<()> {
        let Some(giver) = &self.giver else { return Ok(()) };
        let belongings = self.item.entries_in(&transaction.view(), giver);
        // Items that stay with their holder stay in their slot, unless the call names another.
        if self.slot.is_none() && self.giver == self.to {
            self.slot = belongings.first().and_then(|belonging| Slot::parse(belonging.slot.as_deref()?));
        }
        let mut remaining = self.quantity;
        for belonging in &belongings {
            if remaining <= 0 {
                break;
            }
            remaining -= inventory::take(transaction, giver, belonging, remaining)?;
            for (key, value) in
                belonging.entry.as_object().filter(|_| belonging.counted.is_none()).into_iter().flatten()
            {
                if !matches!(Property::parse(key), Some(Property::Item | Property::Name | Property::Quantity))
                {
                    self.details.insert(key.clone(), value.clone());
                }
            }
            if self.item.note.is_none() {
                let is_english = inventory::is_english(transaction);
                let name_for_quantity =
                    belonging.counted.as_ref().map(|counted| counted.name_for(self.quantity, is_english));
                self.item.name = name_for_quantity.unwrap_or_else(|| belonging.item());
            }
        }
        Ok(())
    }

    /// Adds the items to the inventory of `to`.
    fn deliver(&self, transaction: &mut Transaction) -> Result<()> {
        if let Some(taker) = self.taker() {
            ensure_living(taker, "take anything")?;
            return inventory::give(
                transaction,
                taker,
                &self.item,
                self.quantity,
                self.slot(),
                &self.details,
            );
        }
        // An item note records where it was left. For an item with no note, the place has to list it.
        if let Some(place) = &self.to
            && self.item.note.is_none()
        {
            inventory::give(transaction, place, &self.item, self.quantity, Slot::Stored, &self.details)?;
        }
        Ok(())
    }

    /// Sets the `owner` and `location` of the item's note, unless the giver still has some of the item.
    fn update_item_note(&self, transaction: &mut Transaction) -> Result<()> {
        let Some(note) = &self.item.note else { return Ok(()) };
        if let Some(giver) = &self.giver
            && self.giver != self.to
            && !self.item.entries_in(&transaction.view(), &transaction.reload(giver)).is_empty()
        {
            return Ok(());
        }
        inventory::remove_from_others(transaction, note, self.taker().map(Arc::as_ref))?;
        if let Some(taker) = self.taker() {
            return inventory::set_owner(transaction, note, taker, self.slot());
        }
        inventory::clear_owner(transaction, note)?;
        if let Some(place) = &self.to {
            transaction.set_reference(&transaction.reload(note), Property::Location, place)?;
        }
        Ok(())
    }

    /// Returns a summary such as `rope ×2: Marlena → Jake, for 3 gold`.
    fn summary(&self, giver: Option<&Record>, price: Option<Decimal>) -> String {
        let items = match self.quantity {
            1 => self.item.name.clone(),
            quantity => format!("{} ×{quantity}", self.item.name),
        };
        let payment = price.map(|price| format!(", for {} gold", price.normalize())).unwrap_or_default();
        match (giver, self.to.as_deref()) {
            (Some(giver), Some(to)) if giver == to => format!("{}: {items} is {}", to.name, self.slot()),
            (Some(giver), Some(to)) => format!("{items}: {} → {}{payment}", giver.name, to.name),
            (Some(giver), None) => format!("{} loses {items}{payment}", giver.name),
            (None, to) => format!("{} gains {items}{payment}", to.map_or("", |to| &to.name)),
        }
    }
}

//! Takes items from one inventory to another, and keeps their notes in step.

use std::sync::Arc;

use rust_decimal::Decimal;

use crate::commands::shared::ensure_living;
use crate::commands::shared::inventory::{self, Item};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::Fields;
use crate::model::belongings::Slot;
use crate::model::{Kind, Property, Vocabulary};

/// Items on their way from one holder to another.
pub struct Transfer {
    pub item: Item,
    pub quantity: i64,
    pub giver: Option<Arc<Record>>,
    pub to: Option<Arc<Record>>,
    pub slot: Option<Slot>,
    /// The keys of the inventory entry, other than its name and quantity.
    pub details: Fields,
}

impl Transfer {
    /// Returns whoever gets the items, unless they are left at a place or lost.
    pub fn taker(&self) -> Option<&Arc<Record>> {
        self.to.as_ref().filter(|to| to.kind != Kind::Location)
    }

    fn slot(&self) -> Slot {
        self.slot.unwrap_or(Slot::Carried)
    }

    /// Removes the items from the giver's inventory. The details and spelling of their entries go with them.
    pub fn take_from_giver(&mut self, transaction: &mut Transaction) -> Result<()> {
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
    pub fn deliver(&self, transaction: &mut Transaction) -> Result<()> {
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
    pub fn update_item_note(&self, transaction: &mut Transaction) -> Result<()> {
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
    pub fn summary(&self, giver: Option<&Record>, price: Option<Decimal>) -> String {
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

//! Suggests the things and the money that changed hands.

use serde_json::{Value, json};

use super::SuggestionKind;
use super::reading::{Reading, Someone};
use crate::commands::shared::inventory::{self, Item};
use crate::markdown::fields::Lookup;
use crate::markdown::readable::BlockKind;
use crate::markdown::words::name_key;
use crate::model::belongings::Belonging;
use crate::model::cues::Match;
use crate::model::{Kind, Property};

struct Transfer {
    /// The index of the sentence.
    at: usize,
    item: String,
    /// The item, if it has a name of its own.
    member: Option<usize>,
    quantity: i64,
    is_money: bool,
    giver: Option<Someone>,
    taker: Someone,
}

impl Reading<'_> {
    pub fn suggest_items(&mut self) {
        let gifts = self.stated("gift").into_iter().map(|(at, found)| (at, found, true));
        let gains = self.stated("gain").into_iter().map(|(at, found)| (at, found, false));
        let read = |(at, found, is_gift): (usize, Match, bool)| self.transfer(at, &found, is_gift);
        let mut transfers: Vec<Transfer> = gifts.chain(gains).filter_map(read).collect();
        transfers.sort_by_key(|transfer| transfer.at);
        for (index, transfer) in transfers.iter().enumerate() {
            let (item, earlier) = (name_key(&transfer.item), &transfers[..index]);
            let is_retold = |other: &Transfer| {
                let other_item = name_key(&other.item);
                other.taker == transfer.taker
                    && !other.is_money
                    && (other_item.ends_with(&item) || item.ends_with(&other_item))
            };
            if earlier.iter().any(is_retold) {
                continue;
            }
            // A note may mention one item several times. Only its last holder counts.
            let is_same =
                |other: &&Transfer| !other.is_money && name_key(&other.item) == name_key(&transfer.item);
            let keeper = transfers
                .iter()
                .filter(is_same)
                .map(|other| other.taker)
                .rfind(|taker| *taker != Someone::Party);
            let is_one_of_a_kind = transfer.member.is_some() || transfer.taker == Someone::Party;
            if !is_one_of_a_kind || keeper.is_none_or(|keeper| keeper == transfer.taker) {
                self.suggest_transfer(transfer);
            }
        }
    }

    fn transfer(&self, at: usize, found: &Match, is_gift: bool) -> Option<Transfer> {
        let doer = found.who.and_then(|index| self.doer(at, index));
        let object =
            found.whom.and_then(|index| self.object(at, index).or_else(|| self.only_other_person(at, doer?)));
        let (giver, taker) = if is_gift { (doer, object?) } else { (object, doer?) };
        let tokens = &self.tokens[at][found.thing.clone()?];
        let (first, last) = (tokens.first()?, tokens.last()?);
        let member = last.name.filter(|_| last.kind == Some(Kind::Item));
        let item_as_written = &self.sentences[at].text[first.span.start..last.span.end];
        let is_money = self.cues.has("money", &last.word);
        (giver != Some(taker) && (found.count.is_some() || !is_money)).then(|| Transfer {
            at,
            item: member.map_or(item_as_written, |member| &self.cast.members[member].name).to_owned(),
            member,
            quantity: found.count.unwrap_or(1).max(1),
            is_money,
            giver,
            taker,
        })
    }

    /// Whom "her" stands for, if this sentence and the one before name just one person besides the doer.
    fn only_other_person(&self, at: usize, doer: Someone) -> Option<Someone> {
        let first = if self.sentences[at].starts_paragraph { at } else { at.saturating_sub(1) };
        let people = self.tokens[first..=at].iter().flatten().filter(|token| token.is_person());
        let mut others =
            people.filter_map(|token| token.name).map(Someone::Member).filter(|person| *person != doer);
        let other = others.next()?;
        others.all(|person| person == other).then_some(other)
    }

    fn suggest_transfer(&mut self, transfer: &Transfer) {
        let Transfer { at, item, quantity, giver, taker, .. } = transfer;
        let (call, members) = self.call_for(transfer);
        if self.is_recorded(transfer, call.0) {
            return;
        }
        let amount =
            if *quantity > 1 || transfer.is_money { format!("{quantity} {item}") } else { item.clone() };
        let source = giver.map(|giver| format!(" from {}", self.name(giver))).unwrap_or_default();
        let summary = super::candidates::capitalised(&format!("{} got {amount}{source}", self.name(*taker)));
        let subject = format!("{} {} {amount}", self.session, self.name(*taker));
        self.suggest(SuggestionKind::Item, &subject, *at, summary, call, &members);
    }

    /// Returns the call, and the members that it names. A transfer that fits no one's note goes in the
    /// timeline: a gift to the whole party, a secret gift, or money where no note tracks gold.
    fn call_for(&self, transfer: &Transfer) -> ((&'static str, Value), Vec<usize>) {
        let event = (("record_event", json!({"text": self.quote(transfer.at)})), Vec::new());
        if self.is_secret {
            return event;
        }
        let taker = transfer.taker.member().filter(|&member| !self.is_dead(member));
        let giver = transfer.giver.and_then(Someone::member);
        if transfer.is_money {
            let gold_of = |member: &usize| self.note_of(*member)?.int(Property::Gold);
            let payer = giver.filter(|member| {
                gold_of(member).is_some_and(|gold| gold >= transfer.quantity)
                    && !self.has_lost(*member, "gold")
            });
            let change = (payer.map(|member| (member, -transfer.quantity))).or(taker
                .filter(|member| gold_of(member).is_some())
                .map(|member| (member, transfer.quantity)));
            let Some((who, delta)) = change.filter(|_| self.cues.has("gold", &name_key(&transfer.item)))
            else {
                return event;
            };
            return (
                ("adjust_resource", json!({"who": self.reference(who), "resource": "gold", "delta": delta})),
                vec![who],
            );
        }
        let Some(taker) = taker else { return event };
        let item = transfer.member.map_or_else(|| transfer.item.clone(), |member| self.reference(member));
        let mut args = json!({"item": item, "to": self.reference(taker)});
        // No one can give up what their note does not list.
        if let Some(giver) = giver.filter(|&member| {
            self.held(member, transfer) >= transfer.quantity && !self.has_lost(member, &item)
        }) {
            args["from"] = self.reference(giver).into();
        }
        if transfer.quantity > 1 {
            args["quantity"] = transfer.quantity.into();
        }
        (("move_item", args), [taker].into_iter().chain(transfer.member).collect())
    }

    /// True if an earlier suggestion takes `what` from someone, so that the member's note may no longer have
    /// it.
    fn has_lost(&self, member: usize, what: &str) -> bool {
        let who = self.reference(member);
        self.found.iter().map(|earlier| &earlier.args).any(|args| {
            (args["item"] == what)
                || (args["who"] == who && args["resource"] == what && args["delta"].as_i64() < Some(0))
        })
    }

    /// How many of the item a member's note says that they have.
    fn held(&self, member: usize, transfer: &Transfer) -> i64 {
        let Some(holder) = self.note_of(member) else { return 0 };
        let item =
            Item { note: transfer.member.and_then(|item| self.note_of(item)), name: transfer.item.clone() };
        let is_owner = item.note.as_ref().and_then(|note| inventory::owner_of(self.view, note)).as_ref()
            == Some(&holder);
        let listed =
            item.entries_in(self.view, &holder).iter().map(Belonging::quantity).fold(0, i64::saturating_add);
        listed.max(i64::from(is_owner))
    }

    fn is_recorded(&self, transfer: &Transfer, tool: &str) -> bool {
        let item = name_key(&transfer.item);
        let was_moved = self
            .recorded
            .calls_of("move_item")
            .any(|call| call.session >= self.session && call.summary.contains(&item));
        if tool == "adjust_resource" {
            let is_by_hand = |call: &super::recorded::PastCall| {
                call.session == self.session
                    && call.summary.split(' ').any(|word| word == transfer.quantity.to_string())
            };
            return self.recorded.has(tool, &self.quote(transfer.at))
                || self.recorded.calls_of(tool).any(is_by_hand);
        }
        let Some(taker) = transfer.taker.member().filter(|_| tool == "move_item") else {
            return was_moved || self.recorded.has(tool, &self.quote(transfer.at));
        };
        let is_on_sheet = self.note_of(taker).is_some_and(|note| {
            let mut bullets =
                note.blocks().iter().filter(|block| matches!(block.kind, BlockKind::Bullet { .. }));
            bullets.any(|block| name_key(&block.text).starts_with(&item))
        });
        was_moved || is_on_sheet || self.held(taker, transfer) > 0
    }
}

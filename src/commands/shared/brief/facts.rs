//! The facts that matter: who in the scene holds each, what could slip out, and what is known only elsewhere.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::knowledge::Mind;
use super::text::{self, in_parentheses};
use super::{Brief, BriefItem, Rank, Section, print};
use crate::engine::record::Record;
use crate::engine::story::knowledge::{Holding, Unrecorded};
use crate::engine::story::threads::PARTICIPANTS;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::shortened;
use crate::model::fact::{Stance, Truth};
use crate::model::{Kind, NotePath, Property, Vocabulary};

/// At the default budget, how many facts are offered: those held in the scene, and those held only elsewhere.
const LISTED_FACTS: usize = 12;
const LISTED_FACTS_ELSEWHERE: usize = 6;
/// Only the newest few confidences and lies get room before details do. Narrators seldom mark an old one as out.
const LEADING_WARNINGS: usize = 4;
/// A fact about one of this many of the most pressing threads, or about someone in one, comes first.
const LEADING_THREADS: usize = 8;
const MAX_ABSENT_HOLDERS: usize = 4;
/// If more of those present than this do not know a fact, they are not named one by one.
const MAX_UNAWARE_NAMED: usize = 3;
const MAX_STATEMENT_CHARS: usize = 400;

/// A fact, with those in the scene who hold it.
struct SharedFact<'a> {
    fact: &'a Record,
    holders: Vec<(&'a Record, &'a Holding)>,
}

impl Brief<'_> {
    pub(super) fn add_facts(&mut self, minds: &[Mind]) {
        let mut facts: BTreeMap<&NotePath, SharedFact<'_>> = BTreeMap::new();
        for mind in minds {
            for (fact, holding) in &mind.facts {
                let shared = facts.entry(&fact.path).or_insert(SharedFact { fact, holders: Vec::new() });
                shared.holders.push((&mind.who, holding));
            }
        }
        let in_focus: Vec<_> =
            self.scene.present.iter().chain(&self.scene.location).chain(self.named_notes()).collect();
        let mut ranked = Vec::new();
        for shared in facts.values().filter(|shared| !self.is_discarded_fact(shared.fact)) {
            let truth = self.view.knowledge().truth_of(shared.fact);
            let rank = if self.is_named(shared.fact) {
                Rank::Core
            } else if truth.is_some_and(|truth| shared.warning(truth, minds).is_some()) {
                Rank::Card
            } else if self.view.refers_to_any(shared.fact, Property::About, &in_focus) {
                Rank::Detail
            } else {
                Rank::FullText
            };
            ranked.push((rank, shared, truth));
        }
        ranked.sort_by_key(|(rank, shared, _)| (*rank, Reverse(shared.last_day())));
        let limit = self.list_limit(LISTED_FACTS);
        if ranked.len() > limit {
            self.skip(
                print::REST_ID,
                &format!("{} older facts that those present hold", ranked.len() - limit),
            );
        }
        for (place, (rank, shared, truth)) in ranked.into_iter().take(limit).enumerate() {
            let rank = if rank == Rank::Card && place >= LEADING_WARNINGS { Rank::Detail } else { rank };
            let item = match truth {
                Some(truth) => self.narrator_item(shared, truth, rank, minds),
                None => shared.character_item(&self.statement(shared.fact), rank),
            };
            self.items.push(item);
        }
        for (rank, fact) in self.facts_elsewhere(|fact| facts.contains_key(&fact.path)) {
            let unheld = SharedFact { fact: &fact, holders: Vec::new() };
            self.items.push(self.narrator_item(&unheld, fact.truth(), rank, minds));
        }
    }

    /// The confidences and lies that no one present holds. A narrator records its own plot in such facts.
    fn facts_elsewhere(&self, is_held_here: impl Fn(&Record) -> bool) -> Vec<(Rank, Arc<Record>)> {
        let mut facts = self.view.knowledge().confidences_and_lies();
        facts.retain(|fact| !is_held_here(fact) && !self.is_named(fact) && !self.is_discarded_fact(fact));
        if facts.is_empty() {
            return Vec::new();
        }
        let mut in_play: Vec<Arc<Record>> =
            self.scene.present.iter().chain(self.named_notes()).cloned().collect();
        for thread in self.threads.iter().take(LEADING_THREADS) {
            in_play.push(thread.record.clone());
            in_play.extend(
                PARTICIPANTS.iter().flat_map(|key| self.view.referenced_by_property(&thread.record, *key)),
            );
        }
        let in_play: Vec<&Arc<Record>> = in_play.iter().collect();
        facts.sort_by_cached_key(|fact| {
            let learnt =
                fact.list(Property::Holders).iter().filter_map(|entry| entry.int(Property::Day)).max();
            let last_day = learnt.max(fact.chronicle().last().and_then(|line| line.day()));
            (!self.view.refers_to_any(fact, Property::About, &in_play), Reverse(last_day))
        });
        let rank_at =
            |place: usize| if place < LISTED_FACTS_ELSEWHERE / 2 { Rank::Detail } else { Rank::FullText };
        let listed = facts.into_iter().take(self.list_limit(LISTED_FACTS_ELSEWHERE));
        listed.enumerate().map(|(place, fact)| (rank_at(place), fact)).collect()
    }

    fn statement(&self, fact: &Record) -> String {
        shortened(&text::plain_line(self.view, fact, &fact.statement()), MAX_STATEMENT_CHARS)
    }

    /// The fact with its truth and everyone's stance.
    fn narrator_item(&self, shared: &SharedFact<'_>, truth: Truth, rank: Rank, minds: &[Mind]) -> BriefItem {
        let is_confidential = shared.fact.flag(Property::Confidential);
        let plain_label = if is_confidential { "Confidential: " } else { "" };
        let plain_why = if shared.holders.is_empty() {
            "a confidence or a lie, held elsewhere"
        } else {
            "held by someone present"
        };
        let (label, why) = shared.warning(truth, minds).unwrap_or((plain_label, plain_why));
        let caveat = match truth {
            Truth::True => "",
            Truth::False => " This is false.",
            Truth::Unknown => " It may not be true.",
        };
        let mut groups = shared.stances();
        groups.extend(self.unrecorded(shared, minds));
        if is_confidential || truth == Truth::False {
            groups.extend(self.absent_holders(shared.fact, minds));
        }
        let stances = in_parentheses(text::listed(&groups));
        let text = format!("- {label}\"{}\"{caveat}{stances}", self.statement(shared.fact));
        BriefItem::about(Section::Knowledge, shared.fact, why).phrase(rank, text)
    }

    /// Those present who are not among the holders, such as `does not know: Jake`.
    fn unrecorded(&self, shared: &SharedFact<'_>, minds: &[Mind]) -> Vec<String> {
        let mut names: BTreeMap<Unrecorded, Vec<&str>> = BTreeMap::new();
        for who in shared.others(minds) {
            names.entry(self.view.knowledge().unrecorded(shared.fact, who)).or_default().push(&who.name);
        }
        // People hear of an ordinary fact all the time without anyone recording it.
        let is_confidential = shared.fact.flag(Property::Confidential);
        let phrase = |state: Unrecorded| {
            if state == Unrecorded::Unaware && !is_confidential { "may not know" } else { state.phrase() }
        };
        let covers_everyone = minds.len() == self.scene.present.len();
        let group = |(state, names): (Unrecorded, Vec<&str>)| {
            let is_crowd = state == Unrecorded::Unaware && names.len() > MAX_UNAWARE_NAMED && covers_everyone;
            format!(
                "{}: {}",
                phrase(state),
                if is_crowd { "the others here".to_owned() } else { names.join(", ") }
            )
        };
        names.into_iter().map(group).collect()
    }

    /// Such as `elsewhere: Marlena knows, Pip suspects`.
    fn absent_holders(&self, fact: &Record, minds: &[Mind]) -> Option<String> {
        let mut holders = Vec::new();
        for entry in fact.list(Property::Holders) {
            let stance = self.view.knowledge().read_holding(fact, entry).stance;
            let rows = self.view.targets(fact, entry, Kind::ACTORS);
            for who in rows.iter().filter_map(|row| self.view.record(&row.path)) {
                if !self.is_present(&who) && minds.iter().all(|mind| mind.who != who) {
                    holders.push(format!("{} {stance}", who.name_with_status()));
                }
            }
        }
        if holders.len() > MAX_ABSENT_HOLDERS {
            let rest = holders.split_off(MAX_ABSENT_HOLDERS);
            holders.push(format!("and {} more", rest.len()));
        }
        (!holders.is_empty()).then(|| format!("elsewhere: {}", holders.join(", ")))
    }
}

impl SharedFact<'_> {
    /// Returns the last day on which someone present learnt the fact.
    fn last_day(&self) -> Option<i64> {
        self.holders.iter().filter_map(|(_, holding)| holding.day).max()
    }

    /// Returns those who are not on record as holding the fact.
    fn others<'m>(&self, minds: &'m [Mind]) -> Vec<&'m Record> {
        let holds = |who: &Record| self.holders.iter().any(|(holder, _)| *holder == who);
        minds.iter().map(|mind| &*mind.who).filter(|who| !holds(who)).collect()
    }

    /// Returns a label and a reason if the narrator could easily get this fact wrong.
    fn warning(&self, truth: Truth, minds: &[Mind]) -> Option<(&'static str, &'static str)> {
        if self.fact.flag(Property::Confidential)
            && !self.holders.is_empty()
            && !self.others(minds).is_empty()
        {
            return Some(("**Confidence at risk:** ", "a holder and a non-holder are both present"));
        }
        if truth == Truth::False && self.holders.iter().any(|(_, holding)| holding.stance.accepts()) {
            return Some((
                "**False belief, to be played as true:** ",
                "someone present believes it, and it is false",
            ));
        }
        None
    }

    /// The fact with the stance of its one holder. It does not say whether the fact is true.
    fn character_item(&self, statement: &str, rank: Rank) -> BriefItem {
        let (who, holding) = self.holders[0];
        let origin = in_parentheses(holding.origin());
        let text = format!("- {} {}: \"{statement}\"{origin}", who.name, holding.stance);
        BriefItem::about(Section::Knowledge, self.fact, "a fact that they hold").phrase(rank, text)
    }

    /// Such as `knows: Marlena` and `suspects: Pip`.
    fn stances(&self) -> Vec<String> {
        if self.fact.flag(Property::Common)
            && self.holders.iter().all(|(_, holding)| holding.through.is_some())
        {
            return vec!["common knowledge".to_owned()];
        }
        let mut groups = Vec::new();
        for &stance in Stance::ALL {
            let holders = self.holders.iter().filter(|(_, holding)| holding.stance == stance);
            let names: Vec<&str> = holders.map(|(who, _)| who.name.as_str()).collect();
            if !names.is_empty() {
                groups.push(format!("{stance}: {}", names.join(", ")));
            }
        }
        groups
    }
}

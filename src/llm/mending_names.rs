//! Mends the names in a model's claims. A name that may be a misspelling is left for the repair.

use serde_json::Value;

use super::change_kinds::{ARRIVAL, MOVE_ITEM, NAMED, SET_SCENE};
use super::claim::{Claim, Objection};
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::words::{same_name, words};
use crate::model::Kind;

/// The arguments that name a person or a place.
const REFERENCES: [&str; 20] = [
    "name", "who", "pc", "npc", "toward", "a", "b", "from", "to", "location", "enter", "leave", "about",
    "involves", "known_by", "told_by", "told_to", "by", "owed_by", "owed_to",
];
/// A change still holds if someone with no note, such as "a runner", is left out of one of these.
const DISPENSABLE: [&str; 9] =
    ["leave", "about", "involves", "known_by", "told_by", "told_to", "by", "owed_by", "owed_to"];
const WORDS_FOR_THE_PC: [&str; 5] = ["you", "I", "me", "player", "PC"];
const MIN_LIKENESS_OF_A_TYPO: f64 = 0.75;

pub fn mend(view: &View<'_>, claims: &mut [Claim]) {
    for index in 0..claims.len() {
        if claims[index].is_kept() && claims[index].kind == NAMED {
            name_a_stranger_without_a_note(view, claims, index);
        }
    }
    let mut new_names: Vec<String> =
        claims.iter().filter(|claim| claim.is_kept()).filter_map(Claim::new_name).collect();
    new_names.sort();
    new_names.dedup();
    let names = Names { view, new_names };
    for claim in claims.iter_mut().filter(|claim| claim.is_kept()) {
        replace_names(claim, |name| names.in_full(name));
        names.leave_out_extras(claim);
    }
}

/// If a `named` claim is about a stranger who has no note to rename, makes it an arrival under the new name.
fn name_a_stranger_without_a_note(view: &View<'_>, claims: &mut [Claim], index: usize) {
    let (Some(stranger), Some(name)) = (claims[index].args.text("who"), claims[index].new_name()) else {
        return;
    };
    let is_their_arrival = |claim: &Claim| {
        let is_them = |new: String| same_name(&new, &stranger) || same_name(&new, &name);
        claim.is_kept() && claim.kind == ARRIVAL && claim.new_name().is_some_and(is_them)
    };
    if !view.candidates(&stranger, Kind::PEOPLE).is_empty() {
        return;
    }
    let arrival = match claims.iter().position(is_their_arrival) {
        Some(arrival) => {
            claims[index].reject(Objection::Repeated);
            &mut claims[arrival]
        }
        None if may_be_typo(view, &stranger) => return,
        None => &mut claims[index],
    };
    ARRIVAL.clone_into(&mut arrival.kind);
    arrival.args.retain(|argument, _| argument == "name" || argument == "role");
    arrival.args["name"] = name.as_str().into();
    for claim in claims.iter_mut().filter(|claim| claim.is_kept()) {
        replace_names(claim, |old| same_name(old, &stranger).then(|| name.clone()));
    }
}

/// True if `whole` has every word of `name`, as `Brannoch Tull` has of `Brannoch`.
pub fn is_part_of(name: &str, whole: &str) -> bool {
    let (mut parts, whole) = (words(name), words(whole));
    parts.retain(|word| word != "the");
    !parts.is_empty() && parts.iter().all(|part| whole.contains(part))
}

fn may_be_typo(view: &View<'_>, name: &str) -> bool {
    !view.most_similar(name, Kind::ACTORS, MIN_LIKENESS_OF_A_TYPO, 1).is_empty()
}

/// Replaces each reference for which `replacement` returns a name.
fn replace_names(claim: &mut Claim, replacement: impl Fn(&str) -> Option<String>) {
    // The `name` of a thread or a new note, and the `to` of a time, refer to nothing.
    let names_itself = claim.new_name().is_some() || claim.args.contains_key("description");
    let is_item = claim.kind == MOVE_ITEM;
    for (argument, value) in &mut claim.args {
        let is_reference = match argument.as_str() {
            "name" => !names_itself,
            "to" => is_item,
            other => REFERENCES.contains(&other),
        };
        let names = match value {
            _ if !is_reference => continue,
            Value::Array(names) => names.as_mut_slice(),
            name => std::slice::from_mut(name),
        };
        for name in names {
            if let Some(new) = name.as_str().and_then(&replacement) {
                *name = new.into();
            }
        }
    }
}

struct Names<'a, 'v> {
    view: &'a View<'v>,
    /// The names that the turn gives to people and places.
    new_names: Vec<String>,
}

impl Names<'_, '_> {
    fn is_known(&self, name: &str) -> bool {
        same_name(name, "party")
            || self.new_names.iter().any(|new| same_name(new, name))
            || !self.view.candidates(name, Kind::ANY).is_empty()
    }

    /// Reads `you` as the focal PC, and `Brannoch` as the one new name that has that word.
    fn in_full(&self, name: &str) -> Option<String> {
        if self.is_known(name) {
            return None;
        }
        if WORDS_FOR_THE_PC.iter().any(|word| same_name(word, name)) {
            return Some(self.view.people().focal_pc()?.name.clone());
        }
        match self.new_names.iter().filter(|new| is_part_of(name, new)).collect::<Vec<_>>().as_slice() {
            [only] => Some((*only).clone()),
            _ => None,
        }
    }

    fn is_extra(&self, name: &Value) -> bool {
        name.as_str().is_some_and(|name| !self.is_known(name) && !may_be_typo(self.view, name))
    }

    /// Removes passers-by, who have no note, from the arguments that can do without them. An item from a
    /// passer-by then counts as found, and an item given to one as lost.
    fn leave_out_extras(&self, claim: &mut Claim) {
        let mut dispensable = DISPENSABLE.to_vec();
        for (side, other) in [("from", "to"), ("to", "from")] {
            if claim.kind == MOVE_ITEM && claim.args.text(other).is_some_and(|name| self.is_known(&name)) {
                dispensable.push(side);
            }
        }
        claim.args.retain(|argument, value| {
            if !dispensable.contains(&argument.as_str()) {
                return true;
            }
            if let Value::Array(names) = value {
                names.retain(|name| !self.is_extra(name));
            }
            !fields::list(value).is_empty() && !self.is_extra(value)
        });
        if claim.kind == SET_SCENE && claim.args.is_empty() {
            claim.reject(Objection::AlreadySo);
        }
    }
}

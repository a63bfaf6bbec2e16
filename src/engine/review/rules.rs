//! The rules that make an agent's changes wait for the GM.
//!
//! A rule reads the changes and the notes before and after them, never the tool's name, so no tool gets
//! round it. The rules run on every write by an agent, so none of them may read the whole campaign.

use std::fmt;
use std::sync::Arc;

pub use super::case::Case;
use super::case::{ChangedNote, Moves};
use super::{prose, secrets, sight};
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::model::time::MINUTES_A_DAY;
use crate::model::{Kind, Property};
use crate::storage::change::is_json;

/// Why a call must wait for the GM. It displays as the end of the sentence "It waits because …".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WaitReason {
    SecrecyChanges,
    LimitsChange,
    ConfidenceSpreads,
    ViewWidens,
    AnonymousArrival,
    Death,
    TierJump,
    LongTimeSkip,
    ProseReplaced,
    // No rule gives the last four. They come from the call's arguments, the settings and the ledger.
    AgentUnsure,
    ReviewPolicy,
    ReplacesDecidedTurn,
    ReplacesEarlierTurn,
}

impl fmt::Display for WaitReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SecrecyChanges => "it would change what is secret",
            Self::LimitsChange => "the player's limits would change",
            Self::ConfidenceSpreads => "a confidential fact would come out",
            Self::ViewWidens => "a character would see more of the notes",
            Self::AnonymousArrival => "someone anonymous would arrive",
            Self::Death => "someone would die",
            Self::TierJump => "a tier would move by two or more",
            Self::LongTimeSkip => "over a week would pass",
            Self::ProseReplaced => "a person's prose would be replaced",
            Self::AgentUnsure => "the agent was not sure",
            Self::ReviewPolicy => "the policy is review",
            Self::ReplacesDecidedTurn => "it replaces a turn that the GM had a hand in",
            Self::ReplacesEarlierTurn => "it replaces a turn that later turns have followed",
        })
    }
}

impl WaitReason {
    /// True for what an undo cannot take back at the table, because the players have heard it.
    pub(super) const fn is_irreversible(self) -> bool {
        matches!(
            self,
            Self::SecrecyChanges
                | Self::LimitsChange
                | Self::ConfidenceSpreads
                | Self::ViewWidens
                | Self::AnonymousArrival
                | Self::Death
        )
    }
}

struct Rule {
    reason: WaitReason,
    applies: fn(&Case<'_>, &[ChangedNote]) -> bool,
}

/// If several rules apply, the first gives the reason.
const RULES: [Rule; 11] = [
    Rule { reason: WaitReason::SecrecyChanges, applies: secrets::changes_what_is_hidden },
    Rule { reason: WaitReason::SecrecyChanges, applies: secrets::spreads_a_secret_fact },
    Rule { reason: WaitReason::LimitsChange, applies: changes_the_limits },
    Rule { reason: WaitReason::ConfidenceSpreads, applies: secrets::spreads_a_confidential_fact },
    Rule { reason: WaitReason::ConfidenceSpreads, applies: secrets::restates_a_confidential_fact },
    Rule { reason: WaitReason::AnonymousArrival, applies: adds_someone_anonymous },
    Rule { reason: WaitReason::Death, applies: kills_someone },
    Rule { reason: WaitReason::ViewWidens, applies: sight::widens_a_characters_view },
    Rule { reason: WaitReason::TierJump, applies: moves_a_tier_by_two },
    Rule { reason: WaitReason::LongTimeSkip, applies: skips_over_a_week },
    Rule { reason: WaitReason::ProseReplaced, applies: prose::replaces_prose },
];

impl Case<'_> {
    /// The reason of each rule that applies, the weightiest first.
    pub fn reasons(&self) -> Vec<WaitReason> {
        let notes = self.changed_notes();
        RULES.iter().filter(|rule| (rule.applies)(self, &notes)).map(|rule| rule.reason).collect()
    }
}

/// An agent may write down the first limits. After that even an addition waits, since it could be an exception.
fn changes_the_limits(case: &Case<'_>, _: &[ChangedNote]) -> bool {
    let limits = |campaign: &Campaign| campaign.narrator().premise().unwrap_or_default().limits;
    let before = limits(case.before);
    !before.is_empty() && before != limits(case.after)
}

fn adds_someone_anonymous(_: &Case<'_>, notes: &[ChangedNote]) -> bool {
    let is_anonymous = |note: &Record| note.flag(Property::Anonymous);
    notes.iter().any(|note| is_anonymous(&note.after) && !note.before.as_deref().is_some_and(is_anonymous))
}

fn kills_someone(_: &Case<'_>, notes: &[ChangedNote]) -> bool {
    notes.iter().any(|ChangedNote { before, after }| {
        let Some(before) = before else { return false };
        // The note's type before the call counts too. Otherwise changing the type in the same call would hide
        // the death.
        let is_person = before.kind.is_person() || after.kind.is_person();
        let was_dead = before.kind.is_person() && before.status.is_gone();
        is_person && after.status.is_gone() && !was_dead
    })
}

fn skips_over_a_week(case: &Case<'_>, _: &[ChangedNote]) -> bool {
    let minutes = |campaign: &Campaign| campaign.gm().now().minutes();
    let changes_time = case.changes.iter().any(|change| is_json(&change.note));
    changes_time && minutes(case.after) - minutes(case.start) > 7 * MINUTES_A_DAY
}

/// True if a tier of someone whom the call touched is two or more away from where the batch found it.
fn moves_a_tier_by_two(case: &Case<'_>, notes: &[ChangedNote]) -> bool {
    let mut actors = notes.iter().map(|note| &note.after).filter(|note| Kind::ACTORS.contains(&note.kind));
    actors.any(|who| {
        let moves = Moves::of(case.earlier.iter().chain(case.changes));
        regarded_by(case.after, who).iter().any(|other| has_tier_jumped(case, &moves, who, other))
    })
}

fn has_tier_jumped(case: &Case<'_>, moves: &Moves<'_>, who: &Record, other: &Record) -> bool {
    let Some(new) = tiers(case.after, &who.path, &other.path) else { return false };
    let at_start = tiers(case.start, moves.origin(&who.path), moves.origin(&other.path));
    // If the batch created one of the two, there is only this call's step to measure.
    let Some(old) = at_start.or_else(|| tiers(case.before, &who.path, &other.path)) else { return false };
    old.public.abs_diff(new.public) >= 2 || old.real.abs_diff(new.real) >= 2
}

/// Everyone in the relationships of `who`, and the PCs, toward whom `disposition` sets a tier.
fn regarded_by(campaign: &Campaign, who: &Record) -> Vec<Arc<Record>> {
    let view = campaign.gm();
    let entries = who.list(Property::Relationships).iter().chain(who.list(Property::GmRelationships));
    let rows = entries.flat_map(|entry| view.targets(who, entry, Kind::ACTORS));
    rows.filter_map(|row| view.record(&row.path)).chain(view.people().pcs()).collect()
}

struct Tiers {
    public: i64,
    /// The tier in `gm_relationships`, or else the public one.
    real: i64,
}

/// How the note at `who` regards the note at `other`. Returns `None` if either does not exist.
fn tiers(campaign: &Campaign, who: &str, other: &str) -> Option<Tiers> {
    let view = campaign.gm();
    let (who, other) = (view.record(who)?, view.record(other)?);
    let public = view.people().relationship(&who, &other).tier.value();
    let secret_entry = view.entry_about(&who, Property::GmRelationships, &other);
    let real = secret_entry.and_then(|entry| entry.int(Property::Tier)).unwrap_or(public);
    Some(Tiers { public, real })
}

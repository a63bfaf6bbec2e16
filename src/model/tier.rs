//! Relationship tiers, and the temperament and disposition of an NPC.

use std::fmt;

use serde::Serialize;

use super::vocabulary::vocabulary;

/// How one character regards another, from -3 to +3.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Tier(i8);

impl Tier {
    pub const HOSTILE: Self = Self(-2);
    pub const BONDED: Self = Self(3);

    /// The tier nearest to `value`.
    pub fn clamped(value: i64) -> Self {
        Self(value.clamp(-3, 3) as i8)
    }

    /// Moves up or down, and stops at either end of the scale.
    pub fn shifted(self, by: i64) -> Self {
        Self::clamped(self.value().saturating_add(by))
    }

    pub fn value(self) -> i64 {
        self.0.into()
    }

    /// The position in a list of all seven tiers: 0 for -3, and 6 for +3.
    pub fn index(self) -> usize {
        (self.0 + 3) as usize
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 { f.write_str("0") } else { write!(f, "{:+}", self.0) }
    }
}

vocabulary! {
    /// How someone treats anybody.
    Temperament {
        Welcoming "welcoming", Professional "professional", Cautious "cautious",
        Suspicious "suspicious", Hostile "hostile",
    }
}

vocabulary! {
    /// The starting tier toward a PC that has no entry.
    Disposition { Hostile "hostile", Wary "wary", Neutral "neutral", Ally "ally", IntimateAlly "intimate-ally" }
}

impl Disposition {
    /// From -2 for hostile to +2 for an intimate ally.
    pub(crate) fn tier(self) -> Tier {
        Tier(self as i8 - 2)
    }

    /// True if a note may have both this disposition and this tier without contradicting itself.
    pub(crate) fn fits(self, tier: Tier) -> bool {
        self == Self::of(tier) || (self == Self::IntimateAlly && tier >= self.tier())
    }

    /// The disposition that a command writes for a tier. It is never `intimate-ally`, which only the
    /// players may declare.
    pub(crate) fn of(tier: Tier) -> Self {
        match tier.0 {
            ..=-2 => Self::Hostile,
            -1 => Self::Wary,
            0 => Self::Neutral,
            1.. => Self::Ally,
        }
    }
}

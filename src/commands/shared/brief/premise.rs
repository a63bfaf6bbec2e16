//! The premise, the tone and the player's limits, which open every brief.

use super::item::rank_by_offset;
use super::text::as_sentence;
use super::{Brief, BriefItem, Line, Rank, Section};
use crate::engine::story::premise::{PREMISE_NOTE, Premise};

/// This many bytes at the start of a premise are never cut. The rest can be, so that a long note does not
/// stop a game.
const ESSENTIAL_BYTES: usize = 2000;

impl Brief<'_> {
    pub(super) fn add_premise(&mut self, premise: &Premise) {
        let sentences =
            |texts: &[String]| texts.iter().cloned().map(as_sentence).collect::<Vec<_>>().join(" ");
        let about = Line::new("- **Premise:** ").quote_ranked(&sentences(&premise.about), |sentence| {
            rank_by_offset(Rank::Essential, ESSENTIAL_BYTES, sentence.start)
        });
        let tone = Line::new("- **Tone:** ").quote(Rank::Name, &sentences(&premise.tone));
        let limits = Line::new("- **Limits** (never cross these, whatever else is said): ")
            .phrase(Rank::Essential, sentences(&premise.limits));
        self.items.push(BriefItem::new(Section::Pinned, PREMISE_NOTE, "always").lines([about, tone, limits]));
    }
}

//! The brief for a chat program's model, in two parts: one that a provider can cache, and one that changes.

use super::fit::{Backlogs, Layout, Page};
use super::{Brief, BriefItem, Context, Messages, Rank, Recipient, Section};
use crate::engine::visibility::View;
use crate::error::Result;

/// The most that the stable part takes, in hundredths of the budget. It is fitted first and alone, so that no
/// message and no change of state changes it.
const STABLE_PERCENT: usize = 40;

/// Together the two parts keep to the budget, unless their essential pieces need more.
pub struct SplitBrief {
    /// The premise, the pinned notes, and the last session that has ended.
    pub stable: Context,
    pub changing: Context,
    /// The names of the people and things that the messages name or trigger.
    pub called_up: Vec<String>,
}

/// Returns a brief with no secret, and nothing that is meant for a model with tools.
pub fn for_chat(view: &View<'_>, messages: Messages<'_>, budget: usize) -> Result<SplitBrief> {
    let view = view.without_secrets();
    let mut brief = Brief::gather(&view, messages, None, budget, Recipient::Chat);
    brief.add_unlocks();
    brief.add_background();
    brief.layout.omits_footer = true;
    let is_stable = |item: &BriefItem| matches!(item.section, Section::Pinned | Section::LastSession);
    let (stable, changing) = std::mem::take(&mut brief.items).into_iter().partition(is_stable);

    let layout =
        Layout { subtitles: brief.layout.subtitles.clone(), omits_footer: true, ..Layout::default() };
    let mut first_page = Page::new(stable, layout, budget)?;
    first_page.budget = budget.saturating_mul(STABLE_PERCENT) / 100;
    first_page.spend(Rank::Name..=Rank::Spare, Backlogs::Unlimited);
    let mut second_page = Page::new(changing, std::mem::take(&mut brief.layout), budget)?;
    second_page.avoid_words_of(&first_page);
    let stable = first_page.finish(Vec::new());
    second_page.budget = budget.saturating_sub(stable.tokens);

    let called_up = brief.named.iter().map(|named| named.subject.name.clone()).collect();
    Ok(SplitBrief { stable, changing: brief.fill(second_page, &[]), called_up })
}

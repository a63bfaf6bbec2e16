//! The Review page of the GM's dashboard.

use serde_json::json;

use super::{Progress, has_boxes};
use crate::commands::history::boxes::pages;
use crate::commands::registry;
use crate::error::Result;
use crate::markdown::checklist::Question;
use crate::model::settings::last_part;
use crate::storage::derived::Written;
use crate::storage::paths::REVIEW_PAGE;
use crate::vault::Vault;

impl Vault {
    /// Writes or refreshes the page, and adds it to `written`. It carries out no tick.
    pub(in crate::vault) fn write_review_page(&self, is_dry_run: bool, written: &mut Written) -> Result<()> {
        let name = last_part(REVIEW_PAGE).to_owned();
        let is_ours = |text: String| text.trim().is_empty() || has_boxes(&text);
        if !self.read_boxes(REVIEW_PAGE).is_ok_and(|text| text.is_none_or(is_ours)) {
            written.left_alone.push(name);
            return Ok(());
        }
        let questions = self.proposal_questions()?;
        let is_changed =
            self.edit_boxes(REVIEW_PAGE, Some(&pages::new_review_page()), is_dry_run, |page| {
                page.refresh(&questions, |_| true);
            })?;
        written.changed += usize::from(is_changed);
        written.up_to_date.push(name);
        Ok(())
    }

    /// The questions for the Review page. They hold secrets whoever the caller is, because the page is the
    /// GM's.
    pub(super) fn proposal_questions(&self) -> Result<Vec<Question>> {
        self.with_campaign(|campaign, _| pages::proposal_questions(&campaign.gm()))
    }

    /// Each answer is a key, and true to approve.
    pub(super) fn decide_proposals(&self, answers: &[(String, bool)], progress: &mut Progress) -> Result<()> {
        let (waiting, keys) = self
            .with_campaign(|campaign, _| Ok((campaign.gm().proposals(), campaign.gm().proposal_keys()?)))?;
        for (key, is_approved) in answers {
            if keys.is_spent(key) {
                progress.settle(key, *is_approved, "This was decided before, so the tick did nothing");
            } else if !waiting.iter().any(|proposal| keys.of(&proposal.id) == *key) {
                progress.refuse(REVIEW_PAGE, key, "that proposal is no longer waiting; untick the box");
            }
        }
        // A later proposal may rest on an earlier one, so the order of the lines does not count.
        for proposal in &waiting {
            let key = keys.of(&proposal.id);
            let answer = answers.iter().find(|(ticked, _)| *ticked == key);
            let Some(&(_, is_approved)) = answer else { continue };
            let call = registry::parse_call(
                if is_approved { "approve" } else { "reject" },
                &json!({"id": proposal.id}),
            );
            self.carry_out(&key, &proposal.id, is_approved, call, progress)?;
        }
        Ok(())
    }
}

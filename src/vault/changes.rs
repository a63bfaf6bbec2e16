//! What `watch` needs of a vault: the changes since its last check, and the decisions made in Obsidian.

use serde_json::json;

use super::Vault;
use super::files::dashboard_folder;
use crate::commands::files::check;
use crate::commands::files::exchange::dashboard;
pub use crate::commands::receipt::Decision;
use crate::commands::registry;
pub use crate::engine::history::story_changes::StoryChange;
pub use crate::engine::history::tracker::ChangeTracker;
use crate::engine::visibility::Audience;
use crate::error::{Code, Problem, Result};
use crate::storage::change::Actor;
use crate::storage::derived;

/// The result of one check of the campaign, as the vault's audience may see it.
pub struct Update {
    /// What changed in the story since the previous check.
    pub changes: Vec<StoryChange>,
    /// Every problem in the campaign, old or new.
    pub problems: Vec<Problem>,
}

impl Vault {
    /// Compares the campaign with the state that `tracker` last saw, and moves `tracker` on. With a new
    /// tracker there are no changes.
    ///
    /// It also brings the search index up to date, so that the next command finds the cache warm.
    pub(crate) fn changes_since(&self, tracker: &mut ChangeTracker) -> Result<Update> {
        self.with_campaign(|campaign, mut problems| {
            let view = self.view_of(campaign)?;
            let findings = check::findings(&view)?;
            if view.character().is_none() {
                problems.extend(findings.into_iter().map(|finding| finding.problem));
            }
            view.searcher();
            // This comes after everything that can fail, so that an error loses no change.
            Ok(Update { changes: tracker.advance(&view), problems })
        })
    }

    /// Rewrites the files that `dashboard` has written, the public ones and the GM's, and creates no new
    /// file. `last_seen` is a digest of the notes as the previous call saw them, so that nothing is done
    /// until they change.
    pub(crate) fn refresh_dashboards(&self, last_seen: &mut Option<u64>) -> Result<()> {
        let folders = [Audience::Narrator, Audience::Gm]
            .map(|audience| (self.root.join(dashboard_folder(&audience)), audience));
        if self.actor == Actor::Agent
            || self.is_for_a_character()
            || folders.iter().all(|(path, _)| !path.is_dir())
        {
            return Ok(());
        }
        let (digest, dashboards) = self.with_campaign(|campaign, _| {
            let (digest, mut dashboards) = (Some(dashboard::digest(&campaign.gm())), Vec::new());
            for (folder, audience) in folders.iter().filter(|(path, _)| digest != *last_seen && path.is_dir())
            {
                dashboards.push((folder, dashboard::files(&campaign.view(audience)?)));
            }
            Ok((digest, dashboards))
        })?;
        for (folder, mut files) in dashboards {
            files.retain(|name, _| folder.join(name).is_file());
            derived::write_with_checksums(Some(&*self.options.disk), folder, &files)?;
        }
        *last_seen = digest;
        Ok(())
    }

    /// Does what `review --sync` does. For an agent or a character it does nothing.
    pub(crate) fn carry_out_decisions(&self) -> Result<Vec<Decision>> {
        let call = registry::parse_call("review", &json!({"sync": true}))?;
        match self.decide_each(&call) {
            Ok(decisions) => Ok(decisions.results),
            Err(error) if error.code() == Code::Forbidden => Ok(Vec::new()),
            Err(error) => Err(error),
        }
    }
}

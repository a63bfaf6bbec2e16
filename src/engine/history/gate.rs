//! The only way from a [`View`] to the ledger and to other states of the campaign. Everything that
//! these methods return has been filtered for the view's audience.

use std::collections::BTreeSet;

use super::History;
use super::story_changes::{StoryChange, between};
use crate::engine::visibility::View;
use crate::error::{Problem, Result};
use crate::model::NotePath;

/// The ledger as one audience may see it.
pub struct VisibleHistory<'a> {
    view: View<'a>,
    history: History,
}

impl<'a> View<'a> {
    /// Reads the ledger.
    pub fn history(&self) -> Result<VisibleHistory<'a>> {
        Ok(VisibleHistory { view: self.clone(), history: History::load(self.campaign.root())? })
    }

    /// The `forked-ledger` warnings, if a merge is the last thing that happened to the ledger.
    /// Otherwise this reads only the ledger's end, so it is cheap enough for every `status`.
    pub fn fresh_forks(&self) -> Result<Vec<Problem>> {
        History::fresh_forks(self)
    }

    /// What has changed in the story since these files had these texts. `None` means that the file
    /// did not exist.
    pub fn changes_since(&self, earlier_texts: Vec<(NotePath, Option<String>)>) -> Vec<StoryChange> {
        let mut earlier = self.campaign.clone();
        let mut paths = BTreeSet::new();
        for (path, text) in earlier_texts {
            earlier.put(&path, text);
            paths.insert(path);
        }
        between(&earlier, self.campaign, self, &paths)
    }
}

impl VisibleHistory<'_> {
    /// The `torn-ledger-line` and `forked-ledger` warnings.
    pub fn warnings(&self) -> Vec<Problem> {
        self.history.warnings(&self.view)
    }

    /// The `overwritten-change` warnings: notes that have lost a change of this session or the last.
    pub fn overwritten_changes(&self) -> Vec<Problem> {
        self.history.overwritten_changes(&self.view)
    }
}

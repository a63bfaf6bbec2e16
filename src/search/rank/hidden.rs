//! Passages that the index holds, but that an audience may not read.

use crate::search::shard::{POSITIONS_PER_PASSAGE, passage_at};

/// The indexes of a document's hidden passages, in order. The document is scored exactly as if it had
/// been indexed without them, so its later passages move up.
#[derive(Debug, Default)]
pub struct HiddenPassages(pub Vec<usize>);

impl HiddenPassages {
    pub fn contains(&self, passage: usize) -> bool {
        self.0.binary_search(&passage).is_ok()
    }

    /// Where a term would be without the hidden passages.
    pub(super) fn visible_positions(&self, positions: &[u32]) -> Vec<u32> {
        let moved = |&position: &u32| {
            let Some(passage) = passage_at(position) else { return Some(position) };
            let hidden_before = self.0.binary_search(&passage).err()?;
            Some(position - (hidden_before * POSITIONS_PER_PASSAGE) as u32)
        };
        positions.iter().filter_map(moved).collect()
    }
}

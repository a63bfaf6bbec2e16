//! Tells a person of a broken note once, and not with every answer.

use xxhash_rust::xxh3::xxh3_64;

use super::{Reply, Vault};
use crate::engine::visibility::Audience;
use crate::error::Problem;
use crate::model::settings::SETTINGS_FILE;
use crate::storage::change::Actor;
use crate::storage::paths::TEMPORAL_INDEX;

/// The problems that concern one note alone. `check` goes on reporting them.
const BROKEN_NOTE_CODES: [&str; 4] =
    ["broken-frontmatter", "conflict-markers", "unreadable-note", "foreign-encoding"];

impl Vault {
    /// Takes out the warnings of broken notes that the last reply had too. A note that is mended is
    /// forgotten, and so is reported if it breaks again. An agent keeps every warning, since each call may
    /// come from a different agent.
    pub(crate) fn drop_repeated_warnings(&self, reply: &mut Reply) {
        if self.actor == Actor::Agent || self.is_for_a_character() || self.as_of.is_some() {
            return;
        }
        let list = if self.audience == Audience::Gm { "warned-gm" } else { "warned" };
        let keys: Vec<u64> = reply.warnings.iter().filter_map(key_of).collect();
        let earlier = self.loader.cache().replace_list(list, &keys);
        reply.warnings.retain(|warning| key_of(warning).is_none_or(|key| !earlier.contains(&key)));
    }
}

/// A hash that identifies a warning about a broken note. The line number is left out, because it moves when
/// the note is edited.
fn key_of(warning: &Problem) -> Option<u64> {
    let is_about_a_note = BROKEN_NOTE_CODES.contains(&warning.code.as_str())
        && ![SETTINGS_FILE, TEMPORAL_INDEX].contains(&warning.path.as_str());
    is_about_a_note.then(|| xxh3_64(format!("{}\n{}", warning.path, warning.message).as_bytes()))
}

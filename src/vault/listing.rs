//! Small look-ups for the front ends: names to complete in a shell, and notes to list over MCP.

use std::path::Path;

use super::Vault;
use crate::engine::campaign;
use crate::error::Result;
use crate::model::Kind;
#[cfg(feature = "mcp")]
use crate::model::NotePath;

/// A way to name a note in a command.
pub struct NoteReference {
    /// The shortest text that means this note and no other.
    pub reference: String,
    pub name: String,
}

/// What identifies a note, without its contents.
#[cfg(feature = "mcp")]
pub struct ListedNote {
    pub path: NotePath,
    pub id: String,
    pub name: String,
    pub kind: Kind,
}

impl Vault {
    /// True if `folder` has a settings file, even a misnamed one, or a `canon` folder.
    pub(crate) fn is_campaign(folder: &Path) -> bool {
        campaign::is_campaign(folder) || campaign::misnamed_settings_file(folder).is_some()
    }

    /// A reference to each visible note of these types.
    pub(crate) fn note_references(&self, kinds: &[Kind]) -> Result<Vec<NoteReference>> {
        self.with_view(|view| {
            let rows = view.rows().filter(|row| row.kind.is_among(kinds));
            let references = rows.map(|row| NoteReference {
                reference: view.shortest_reference(row),
                name: row.name().to_owned(),
            });
            Ok(references.collect())
        })
    }
}

#[cfg(feature = "mcp")]
impl Vault {
    /// Fails as every read would: if the settings are bad, or the audience is a character who does not exist.
    pub(crate) fn ensure_readable(&self) -> Result<()> {
        self.with_view(|_| Ok(()))
    }

    /// True if the vault was wound back to an earlier session, and so takes no writes.
    pub(crate) fn is_in_the_past(&self) -> bool {
        self.as_of.is_some()
    }

    /// Up to `limit` visible notes in order of path, starting after `last_path`.
    pub(crate) fn notes_after(&self, last_path: Option<&str>, limit: usize) -> Result<Vec<ListedNote>> {
        self.with_view(|view| {
            let mut rows: Vec<_> =
                view.rows().filter(|row| last_path.is_none_or(|last| *row.path > *last)).collect();
            rows.sort_by_key(|row| &row.path);
            let notes = rows.into_iter().take(limit).map(|row| ListedNote {
                path: row.path.clone(),
                id: row.id().to_owned(),
                name: row.name().to_owned(),
                kind: row.kind,
            });
            Ok(notes.collect())
        })
    }
}

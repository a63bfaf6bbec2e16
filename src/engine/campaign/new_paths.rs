//! Chooses the path of a new note.

use super::Campaign;
use crate::markdown::literal;
use crate::markdown::words::{self, name_key, numbered_names};
use crate::model::settings::FileNames;
use crate::model::{NotePath, identity};
use crate::search::row::NameKind;
use crate::storage::scan;

impl Campaign {
    /// The file name, without `.md`, that the settings give a note of this name.
    pub fn stem_for(&self, name: &str) -> String {
        match self.settings().file_names {
            FileNames::Slug => words::slug(name),
            FileNames::Title => words::title_stem(&literal::as_typed(name)),
        }
    }

    /// A path in `folder` for a new note, with an id that no other note has.
    pub fn free_path(&self, folder: &str, name: &str) -> NotePath {
        let mut stem = self.stem_for(name);
        // `palimpsest.md` would be read as the settings, and `index.md` as its folder's note.
        let is_reserved = !scan::is_note(&format!("{stem}.md"), self.settings())
            || identity::id(&format!("folder/{stem}.md")) != stem;
        if is_reserved {
            stem = format!("{}-note", words::slug(name));
        }
        numbered_names(&stem)
            .filter(|stem| self.named(&name_key(stem)).iter().all(|(how, _)| *how != NameKind::Id))
            .map(|stem| NotePath::from(format!("{folder}/{stem}.md").trim_start_matches('/')))
            .find(|path| self.is_vacant(path))
            .unwrap_or_default()
    }

    pub fn is_vacant(&self, path: &str) -> bool {
        let is_on_disk = !self.edits.contains_key(path) && self.root().join(path).symlink_metadata().is_ok();
        !is_on_disk && !matches!(self.file(path), Ok(Some(_)))
    }
}

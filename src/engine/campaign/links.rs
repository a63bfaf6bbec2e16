//! Where the links and references inside notes lead, whoever is looking.

use super::Campaign;
use crate::markdown::words::{folded, name_key};
use crate::model::reference::Reference;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, identity};
use crate::search::Row;
use crate::search::row::{NameKind, RowFlag};

impl Campaign {
    /// The note that a reference in the note at `from` leads to.
    pub fn target(&self, from: &str, reference: &Reference, kinds: &[Kind]) -> Option<&Row> {
        let target = &reference.target;
        if reference.linked {
            return self.linked(from, target, kinds);
        }
        if target.contains('/')
            && let Some(row) = self.at_path(from, target.trim_end_matches(".md"))
        {
            return Some(row);
        }
        self.named(&name_key(target))
            .into_iter()
            .filter(|(how, row)| *how < NameKind::Trigger && row.kind.is_among(kinds))
            .min_by_key(|(how, row)| {
                (row.is(RowFlag::Secret), *how, folder(&row.path) != folder(from), &row.path)
            })
            .map(|(_, row)| row)
            .or_else(|| self.by_short_name(reference, kinds))
    }

    /// The note that `[[target]]` leads to. As in Obsidian, the exact path comes first, then the linking
    /// note's folder, then the shortest path. Outside that folder a public note comes before a secret one, so
    /// a GM's private note on someone does not capture the links to them. A target that matches no note may
    /// be one person's short name.
    pub fn linked(&self, from: &str, target: &str, kinds: &[Kind]) -> Option<&Row> {
        if target.is_empty() {
            return self.row(from);
        }
        let file = format!("{}.md", target.trim_start_matches(['.', '/']));
        let mut candidates = self.named(&name_key(identity::id(&file)));
        // Most links are a plain id that one note has, which needs no search by path.
        if let [(NameKind::Id, only)] = candidates[..]
            && only.file_name() == file
            && identity::id(&only.path) == target
        {
            return Some(only);
        }
        if let Some(row) = self.at_path(from, target) {
            return Some(row);
        }
        if target.contains('/') {
            let ending = folded(&format!("/{file}"));
            // The link may begin with folders above the campaign, if that is only part of an Obsidian vault.
            let root = self.root().to_string_lossy().replace('\\', "/");
            candidates.retain(|(_, row)| folded(&format!("{root}/{}", row.path)).ends_with(&ending));
        } else {
            candidates.retain(|(how, _)| *how < NameKind::Trigger);
        }
        let best = candidates.into_iter().min_by_key(|(how, row)| {
            let has_other_file_name = folded(row.file_name()) != folded(last_part(&file));
            (
                has_other_file_name,
                row.is(RowFlag::Secret),
                *how,
                !row.kind.is_among(kinds),
                row.path.len(),
                &row.path,
            )
        });
        best.map(|(_, row)| row).or_else(|| self.by_short_name(&Reference::link_to(target), kinds))
    }

    /// The note at `target`, read as a path from the Obsidian vault's root, from the campaign's folder, or
    /// else from the folder of `from`.
    fn at_path(&self, from: &str, target: &str) -> Option<&Row> {
        let mut parts: Vec<&str> = folder(from).split('/').filter(|part| !part.is_empty()).collect();
        for part in target.split('/') {
            match part {
                ".." => drop(parts.pop()),
                "." | "" => {}
                part => parts.push(part),
            }
        }
        let paths = [target.trim_start_matches('/').to_owned(), parts.join("/")];
        let in_vault = self.settings().below_obsidian_root(target);
        let mut paths = in_vault.into_iter().chain(paths.iter().map(String::as_str));
        paths.find_map(|path| self.row(&format!("{path}.md"))).filter(|row| row.is_story())
    }
}

fn folder(path: &str) -> &str {
    ancestors(path).next().unwrap_or_default()
}

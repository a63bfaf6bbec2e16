//! Where the links and references inside notes lead, whoever is looking.

use super::Campaign;
use crate::markdown::words::{folded, name_key};
use crate::model::reference::Reference;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, identity};
use crate::search::Row;
use crate::search::row::{NameKind, RowFlag};

impl Campaign {
    pub fn target(&self, from: &str, reference: &Reference, kinds: &[Kind]) -> Option<&Row> {
        if reference.linked {
            return self.linked(from, &reference.target, kinds);
        }
        let by_path = reference
            .target
            .contains('/')
            .then(|| self.at_path(from, reference.target.trim_end_matches(".md")));
        by_path.flatten().or_else(|| {
            let rows = self.named(&name_key(&reference.target)).into_iter();
            let fitting =
                rows.filter(|(naming, row)| *naming < NameKind::Trigger && row.kind.is_among(kinds));
            let best = fitting.min_by_key(|(naming, row)| {
                (row.is(RowFlag::Secret), *naming, folder(&row.path) != folder(from), &row.path)
            });
            best.map(|(_, row)| row)
        })
    }

    /// As in Obsidian: the exact path, the note's own folder, the shortest path. Outside its own
    /// folder a public note comes before a secret one, so a GM's shadow note captures no links.
    pub fn linked(&self, from: &str, target: &str, kinds: &[Kind]) -> Option<&Row> {
        if target.is_empty() {
            return self.row(from);
        }
        if let Some(row) = self.at_path(from, target) {
            return Some(row);
        }
        let file = format!("{}.md", target.trim_start_matches(['.', '/']));
        let ending = folded(&format!("/{file}"));
        let rows =
            self.named(&name_key(identity::id(&file))).into_iter().filter(|(naming, row)| {
                match target.contains('/') {
                    true => folded(&format!("/{}", row.path)).ends_with(&ending),
                    false => *naming < NameKind::Trigger,
                }
            });
        let best = rows.min_by_key(|(naming, row)| {
            let misspelt = folded(row.file_name()) != folded(last_part(&file));
            (misspelt, row.is(RowFlag::Secret), *naming, !row.kind.is_among(kinds), row.path.len(), &row.path)
        });
        best.map(|(_, row)| row)
    }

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
        paths.iter().find_map(|path| self.row(&format!("{path}.md"))).filter(|row| row.is_story())
    }
}

fn folder(path: &str) -> &str {
    ancestors(path).next().unwrap_or_default()
}

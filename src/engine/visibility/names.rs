//! Resolves the names that callers type. It never guesses: one note, or an error with candidates.

use std::sync::Arc;

use super::View;
use crate::engine::record::Record;
use crate::error::{Code, Error, Result};
use crate::markdown::words::name_key;
use crate::markdown::{link, plain};
use crate::model::Kind;
use crate::search::Row;
use crate::search::row::{NameKind, RowFlag};

const MOST_CANDIDATES: usize = 8;

impl<'a> View<'a> {
    pub fn resolve(&self, text: &str, kinds: &[Kind]) -> Result<Arc<Record>> {
        match self.matching(text, kinds, NameKind::Trigger).as_slice() {
            [] => Err(self.unknown(text, kinds)),
            [row] => self.record(&row.path).ok_or_else(|| self.unknown(text, kinds)),
            rows => {
                let paths: Vec<String> =
                    rows.iter().take(MOST_CANDIDATES).map(|row| self.shortest_reference(row)).collect();
                Err(Error::new(
                    Code::AmbiguousName,
                    format!("more than one {} is named `{}`", Kind::describe(kinds), quoted(text)),
                )
                .with_hint(format!("say which: {}", paths.join(", ")))
                .with_candidates(paths))
            }
        }
    }

    /// Like [`Self::resolve`], but a name that no note has is no error.
    pub fn resolve_if_known(&self, text: &str, kinds: &[Kind]) -> Result<Option<Arc<Record>>> {
        if self.matching(text, kinds, NameKind::Trigger).is_empty() {
            Ok(None)
        } else {
            self.resolve(text, kinds).map(Some)
        }
    }

    /// The notes that `text` names most strongly, by a way no weaker than `weakest`.
    pub fn matching(&self, text: &str, kinds: &[Kind], weakest: NameKind) -> Vec<&'a Row> {
        let linked = link::find(text.trim()).into_iter().find(|link| link.span.len() == text.trim().len());
        let text = linked.as_ref().map_or(text.trim(), |link| &link.target);
        let path = text.replace('\\', "/");
        let path = path.trim_start_matches("./").trim_end_matches(".md");
        let fits = |row: &&Row| self.sees(row) && row.kind.is_among(kinds);
        let by_path = match path.contains('/') {
            true => self.campaign.linked("", path, kinds).filter(|row| self.same_ending(row, path)),
            false => self.campaign.row(text),
        };
        if let Some(row) = by_path.filter(fits) {
            return vec![row];
        }
        let mut found = self.campaign.named(&name_key(path));
        found.retain(|(naming, row)| *naming <= weakest && fits(row) && self.may_use(*naming, row));
        let strongest = found.iter().map(|(naming, _)| *naming).min();
        let mut rows: Vec<&Row> =
            found.into_iter().filter(|(naming, _)| Some(*naming) == strongest).map(|(_, row)| row).collect();
        if rows.iter().filter(|row| row.id() == path).count() == 1 {
            rows.retain(|row| row.id() == path);
        }
        rows.sort_by_key(|row| &row.path);
        rows
    }

    /// Whether a partial path is this row's alone.
    fn same_ending(&self, row: &Row, path: &str) -> bool {
        let ending = format!("/{path}.md").to_lowercase();
        let rivals = self.campaign.named(&name_key(row.id()));
        row.path.len() + 1 == ending.len()
            || !rivals.iter().any(|(_, other)| {
                other.path != row.path && self.sees(other) && other.path.to_lowercase().ends_with(&ending)
            })
    }

    /// An alias can be a disguise, so a character knows no one by theirs.
    fn may_use(&self, naming: NameKind, row: &Row) -> bool {
        naming != NameKind::Alias || self.character().is_none_or(|who| who.path == row.path)
    }

    /// The shortest words that name this note alone: its id, or its path where the id is shared.
    pub fn shortest_reference(&self, row: &Row) -> String {
        let rivals = self.campaign.named(&name_key(row.id()));
        let shared = rivals.iter().any(|(naming, other)| {
            *naming == NameKind::Id
                && other.path != row.path
                && self.sees(other)
                && (row.is(RowFlag::Secret) || !other.is(RowFlag::Secret))
        });
        match shared || row.id() != crate::model::identity::stem(&row.path) {
            true => row.path.rsplit_once('.').map_or(&*row.path, |(path, _)| path).to_owned(),
            false => row.id().to_owned(),
        }
    }

    /// The notes whose names are close to `text`, closest first, with how close from 0 to 1.
    pub fn similar_names(&self, text: &str, kinds: &[Kind]) -> Vec<(f64, &'a Row)> {
        let key = name_key(&plain::shortened(text, 100));
        let likeness = |name: &str| {
            let whole = strsim::normalized_damerau_levenshtein(name, &key);
            let word = name
                .split(' ')
                .filter(|word| word.len() > 2)
                .map(|word| strsim::normalized_damerau_levenshtein(word, &key));
            let inside = if key.len() > 2 && name.contains(&key) { 0.8 } else { 0.0 };
            whole.max(0.8 * word.fold(0.0, f64::max)).max(inside)
        };
        let score = |row: &Row| {
            let names = row.names().filter(|(naming, name)| self.may_use(*naming, row) && name.len() < 200);
            names.map(|(_, name)| likeness(name)).fold(0.0, f64::max)
        };
        let mut near: Vec<_> =
            self.rows().filter(|row| row.kind.is_among(kinds)).map(|row| (score(row), row)).collect();
        near.retain(|(score, _)| *score >= 0.58);
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.path.cmp(&b.1.path)));
        near.truncate(3);
        near
    }

    fn unknown(&self, text: &str, kinds: &[Kind]) -> Error {
        let error = Error::new(
            Code::UnknownName,
            format!("no {} is named `{}`", Kind::describe(kinds), quoted(text)),
        );
        let near: Vec<String> =
            self.similar_names(text, kinds).iter().map(|(_, row)| self.shortest_reference(row)).collect();
        let hint = match (self.matching(text, Kind::ANY, NameKind::Alias).first(), near.first()) {
            (Some(other), _) if !other.kind.is_among(kinds) => {
                format!("`{}` has the type {}", other.id(), other.kind)
            }
            (_, Some(nearest)) => format!("did you mean `{nearest}`?"),
            _ => format!(
                "`list{}` shows what there is",
                kinds.last().filter(|_| kinds.len() == 1).map(|kind| format!(" {kind}")).unwrap_or_default()
            ),
        };
        error.with_hint(hint).with_candidates(near)
    }
}

fn quoted(text: &str) -> String {
    plain::shortened(&plain::one_line(text), 120)
}

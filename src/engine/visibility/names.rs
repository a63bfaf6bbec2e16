//! Resolves the names that callers type. It never guesses: one note, or an error with candidates.

use std::borrow::Cow;
use std::sync::Arc;

use super::View;
use super::likeness::TypedName;
use crate::engine::record::Record;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::words::name_key;
use crate::markdown::{link, plain};
use crate::model::Kind;
use crate::model::identity;
use crate::model::reference::Reference;
use crate::search::Row;
use crate::search::row::{NameKind, RowFlag};

const MAX_CANDIDATES: usize = 8;

impl<'a> View<'a> {
    pub fn resolve(&self, text: &str, kinds: &[Kind]) -> Result<Arc<Record>> {
        let mut rows = self.candidates(text, kinds);
        if rows.is_empty() {
            rows = self.facts_stating(text, kinds);
        }
        self.only_one(&rows, text, kinds)
    }

    /// The note of the single row in `rows`, which are the matches for `text`. No match, or several, is an
    /// error.
    pub fn only_one(&self, rows: &[&Row], text: &str, kinds: &[Kind]) -> Result<Arc<Record>> {
        match rows {
            [] => Err(self.unknown(text, kinds)),
            [row] => self.record(&row.path).ok_or_else(|| {
                // The row may come from the cache, while another program keeps the note from being read.
                let error = self.unknown(text, kinds);
                match self.why_unreadable(row) {
                    Some(hint) => error.with_hint(hint).with_candidates(Vec::new()),
                    None => error,
                }
            }),
            rows => {
                let paths: Vec<String> =
                    rows.iter().take(MAX_CANDIDATES).map(|row| self.shortest_reference(row)).collect();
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
        if self.candidates(text, kinds).is_empty() { Ok(None) } else { self.resolve(text, kinds).map(Some) }
    }

    /// Like [`Self::resolve_if_known`], but a first name or a surname is not enough.
    pub fn resolve_whole_name(&self, text: &str, kinds: &[Kind]) -> Result<Option<Arc<Record>>> {
        if self.matching(text, kinds, NameKind::Trigger).is_empty() {
            return Ok(None);
        }
        self.resolve(text, kinds).map(Some)
    }

    /// The notes that `text` names, or else the people whose short name it is.
    pub fn candidates(&self, text: &str, kinds: &[Kind]) -> Vec<&'a Row> {
        let named = self.matching(text, kinds, NameKind::Trigger);
        let name = without_link_brackets(text);
        if !named.is_empty() || name.contains(['/', '\\']) {
            return named;
        }
        self.campaign.people_called(&name_key(&name), |row| self.can_see(row) && row.kind.is_among(kinds))
    }

    /// If a reference is a short name that several people share, those people.
    pub fn people_sharing_short_name(&self, reference: &Reference, kinds: &[Kind]) -> Vec<&'a Row> {
        let mut people = self.campaign.short_name_candidates(reference, kinds);
        people.retain(|row| self.can_see(row));
        if people.len() > 1 { people } else { Vec::new() }
    }

    /// The notes that `text` names in the strongest way that any does: by path, id, name, alias or
    /// trigger, going no further than `weakest`. For the GM, a true name is an alias.
    pub fn matching(&self, text: &str, kinds: &[Kind], weakest: NameKind) -> Vec<&'a Row> {
        let text = without_link_brackets(text);
        let path = text.replace('\\', "/");
        let path = path.trim_start_matches("./").trim_end_matches(".md");
        let fits = |row: &&Row| self.can_see(row) && row.kind.is_among(kinds);
        let by_path = if path.contains('/') {
            self.campaign.linked("", path, kinds).filter(|row| self.is_only_path_ending(row, path))
        } else {
            self.campaign.row(&text)
        };
        if let Some(row) = by_path.filter(fits) {
            return vec![row];
        }
        let mut named = self.campaign.named(&name_key(path));
        named.retain(|(how, row)| *how <= weakest && fits(row) && self.may_use(*how, row));
        if self.is_gm() && weakest >= NameKind::Alias {
            let truly_named = self.campaign.truly_named(path).into_iter().filter(fits);
            named.extend(truly_named.map(|row| (NameKind::Alias, row)));
        }
        let strongest = named.iter().map(|(how, _)| *how).min();
        let mut rows: Vec<&Row> =
            named.into_iter().filter(|(how, _)| Some(*how) == strongest).map(|(_, row)| row).collect();
        // Of `Pip.md` and `pip.md`, the one spelt exactly as typed wins.
        if rows.iter().filter(|row| row.id() == path).count() == 1 {
            rows.retain(|row| row.id() == path);
        }
        rows.sort_by_key(|row| &row.path);
        rows
    }

    /// True if `path` is the row's whole path, or no other visible note's path ends with it.
    fn is_only_path_ending(&self, row: &Row, path: &str) -> bool {
        let ending = format!("/{path}.md").to_lowercase();
        let ends_alike = |other: &Row| {
            other.path != row.path && self.can_see(other) && other.path.to_lowercase().ends_with(&ending)
        };
        row.path.len() + 1 == ending.len()
            || !self.campaign.named(&name_key(row.id())).iter().any(|(_, other)| ends_alike(other))
    }

    /// For the GM, the one note that has this true name.
    pub(super) fn by_true_name(&self, name: &str, kinds: &[Kind]) -> Option<&'a Row> {
        if !self.is_gm() {
            return None;
        }
        match self.campaign.truly_named(name)[..] {
            [only] if only.kind.is_among(kinds) => Some(only),
            _ => None,
        }
    }

    /// An alias can be a disguise, so a character cannot look anyone else up by one.
    fn may_use(&self, how: NameKind, row: &Row) -> bool {
        how != NameKind::Alias || self.character().is_none_or(|who| who.path == row.path)
    }

    /// The shortest text that names only this note: its id, or its path if another note has the same id.
    pub fn shortest_reference(&self, row: &Row) -> String {
        let namesakes = self.campaign.named(&name_key(row.id()));
        let is_shared = namesakes.iter().any(|(how, other)| {
            *how == NameKind::Id
                && other.path != row.path
                && self.can_see(other)
                && (row.is(RowFlag::Secret) || !other.is(RowFlag::Secret))
        });
        if is_shared || row.id() != identity::stem(&row.path) {
            return row.path.rsplit_once('.').map_or(&*row.path, |(path, _)| path).to_owned();
        }
        row.id().to_owned()
    }

    /// Up to three notes that `text` may be a misspelling of, each with its likeness from 0 to 1, best first.
    pub fn similar_names(&self, text: &str, kinds: &[Kind]) -> Vec<(f64, &'a Row)> {
        self.most_similar(text, kinds, 0.58, 3)
    }

    /// The `count` notes whose names are most like `text`, among those with at least `min_likeness`.
    pub fn most_similar(
        &self,
        text: &str,
        kinds: &[Kind],
        min_likeness: f64,
        count: usize,
    ) -> Vec<(f64, &'a Row)> {
        let typed = TypedName::new(name_key(&plain::shortened(text, 100)));
        let mut best: Vec<(f64, &Row)> = Vec::new();
        for row in self.campaign.rows_of(kinds, |row| self.can_see(row)) {
            let to_beat = best.get(count - 1).map_or(min_likeness, |(likeness, _)| *likeness);
            let names = row.names().filter(|(how, name)| self.may_use(*how, row) && name.len() < 200);
            let true_names = self.is_gm().then(|| row.true_names()).into_iter().flatten();
            let names = names.map(|(_, name)| name).chain(true_names);
            let likeness = names.map(|name| typed.likeness(name, to_beat)).fold(0.0, f64::max);
            if likeness >= to_beat {
                best.push((likeness, row));
                best.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.path.cmp(&b.1.path)));
                best.truncate(count);
            }
        }
        best
    }

    fn unknown(&self, text: &str, kinds: &[Kind]) -> Error {
        let error = Error::new(
            Code::UnknownName,
            format!("no {} is named `{}`", Kind::describe(kinds), quoted(text)),
        );
        if let Some(hint) = self.unreadable_row(text).and_then(|row| self.why_unreadable(row)) {
            return error.with_hint(hint);
        }
        let near: Vec<String> =
            self.similar_names(text, kinds).iter().map(|(_, row)| self.shortest_reference(row)).collect();
        let hint = match (self.matching(text, Kind::ANY, NameKind::Alias).first(), near.first()) {
            (Some(other), _) if !other.kind.is_among(kinds) => {
                format!("`{}` has the type {}", other.id(), other.kind).into()
            }
            (_, Some(nearest)) => format!("did you mean `{nearest}`?").into(),
            _ => where_to_look(kinds),
        };
        error.with_hint(hint).with_candidates(near)
    }

    /// The note with this file name or path, if it was skipped because it could not be read.
    fn unreadable_row(&self, text: &str) -> Option<&Row> {
        let key = name_key(text.rsplit(['/', '\\']).next()?.trim_end_matches(".md"));
        self.flawed_rows().find(|row| row.is(RowFlag::Unreadable) && name_key(row.id()) == key)
    }

    /// A character is told nothing of files.
    fn why_unreadable(&self, row: &Row) -> Option<String> {
        if self.character().is_some() {
            return None;
        }
        let cause = self.campaign.file(&row.path).err()?;
        Some(format!("{}; {}", cause.message(), cause.hint()?))
    }
}

/// Advice for a name that is like no other.
fn where_to_look(kinds: &[Kind]) -> Hint {
    let list = match kinds {
        [kind] => hint::tool("list").on("type", *kind),
        _ => hint::tool("list"),
    };
    let add = match kinds.first() {
        Some(Kind::Fact) => "record_fact",
        Some(Kind::Thread) => "add_thread",
        Some(Kind::Front) => "create_front",
        Some(Kind::Project) => "start_project",
        _ => "create_entity",
    };
    Hint::new("{} shows what there is", [list])
        .and(Hint::new("{} adds a new one", [hint::tool(add)]))
        .otherwise("use a name that the campaign has")
}

/// The target if the whole text is one link, and otherwise the text.
fn without_link_brackets(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    let whole_link = link::find(text).into_iter().find(|link| link.span.len() == text.len());
    whole_link.map_or(text.into(), |link| link.target.into())
}

fn quoted(text: &str) -> String {
    plain::shortened(&plain::one_line(text), 120)
}

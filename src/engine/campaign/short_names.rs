//! Whom a first name or a surname means, whoever is looking.

use super::Campaign;
use crate::markdown::words::{self, name_key};
use crate::model::Kind;
use crate::model::reference::Reference;
use crate::search::Row;
use crate::search::row::{NameKind, RowFlag, name_part_key};

impl Campaign {
    /// The people who pass `test` and have this folded short name, in order of path.
    pub fn people_called(&self, short_name: &str, test: impl Fn(&Row) -> bool) -> Vec<&Row> {
        let Some(last_word) = words::spans(short_name).last() else { return Vec::new() };
        let mut people: Vec<&Row> = self
            .maybe_named(&name_part_key(&short_name[last_word]))
            .filter(|row| test(row) && row.short_names().iter().any(|name| name == short_name))
            .collect();
        people.sort_by_key(|row| &row.path);
        people.dedup_by_key(|row| &row.path);
        people
    }

    /// The secret notes that have this folded name, whole or short.
    pub fn secrets_called(&self, name: &str) -> Vec<&Row> {
        let is_secret = |row: &Row| row.is(RowFlag::Secret);
        let mut secrets = self.people_called(name, is_secret);
        secrets.extend(self.named(name).into_iter().map(|(_, row)| row).filter(|row| is_secret(row)));
        secrets
    }

    /// The people whom a reference may mean as a short name. The reference leads to a note only if there is
    /// exactly one candidate.
    ///
    /// The answer is the same for any `kinds` that include a type of person, so that `owner: Ada` is not one
    /// Ada among the PCs and another among the NPCs. Secret people count only if no public one has the name.
    pub fn short_name_candidates(&self, reference: &Reference, kinds: &[Kind]) -> Vec<&Row> {
        let takes_a_person = Kind::PEOPLE.iter().any(|kind| kind.is_among(kinds));
        if reference.needs_whole_name || !takes_a_person || reference.target.contains('/') {
            return Vec::new();
        }
        let name = name_key(&reference.target);
        let mut namesakes = self.named(&name);
        namesakes.retain(|(how, row)| {
            !row.is(RowFlag::Secret) || (*how < NameKind::Trigger && Kind::ACTORS.contains(&row.kind))
        });
        if namesakes.iter().any(|(how, _)| *how < NameKind::Trigger) {
            return Vec::new();
        }
        if !namesakes.is_empty() {
            // A trigger is stronger than a short name, so only the people who have this name as a trigger are
            // candidates.
            return self
                .people_called(&name, |row| namesakes.iter().any(|(_, other)| other.path == row.path));
        }
        let public = self.people_called(&name, |row| !row.is(RowFlag::Secret));
        if public.is_empty() { self.people_called(&name, |row| row.is(RowFlag::Secret)) } else { public }
    }

    /// The one person whom a reference means as a short name.
    pub(super) fn by_short_name(&self, reference: &Reference, kinds: &[Kind]) -> Option<&Row> {
        match self.short_name_candidates(reference, kinds)[..] {
            [only] if only.kind.is_among(kinds) => Some(only),
            _ => None,
        }
    }
}

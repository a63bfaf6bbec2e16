//! Looks for the notes that are no longer where the ledger left them.

use rayon::prelude::*;

use super::stays::{End, Stay, Stays};
use super::traces::{Fit, Traces};
use crate::engine::campaign::Campaign;
use crate::engine::history::History;
use crate::engine::history::likeness::namesakes;
use crate::markdown::Note;
use crate::model::identity::Identity;
use crate::model::settings::ancestors;
use crate::model::{Kind, NotePath};
use crate::search::Row;
use crate::search::row::RowFlag;
use crate::storage::ledger::ChangeKind;
use crate::storage::{git, scan};

/// What became of a note.
#[derive(Clone)]
pub enum Found {
    At(NotePath),
    /// Several notes fit equally well.
    Several {
        any_is_secret: bool,
    },
}

pub struct Search<'a> {
    pub history: &'a History,
    pub campaign: &'a Campaign,
    pub stays: &'a Stays,
}

/// A missing note, and the notes that fit it best.
type Claim<'a> = (&'a Stay, Vec<(Fit, &'a Row)>);

impl<'a> Search<'a> {
    /// Looks for each missing note that the event at position `since`, or a later one, touched.
    pub fn run(&self, since: usize) -> Vec<(&'a Stay, Found)> {
        let missing = self.stays.all.iter().filter(|stay| stay.last() >= since && self.is_missing(stay));
        let (mut found_by_undo, mut claims) = (Vec::new(), Vec::new());
        for stay in missing {
            match self.where_undone(stay) {
                Some(later) => found_by_undo.push((stay, later)),
                None => claims.push((stay, self.best_fits(stay))),
            }
        }
        let mut results: Vec<(&Stay, Found)> =
            claims.iter().filter_map(|claim| Some((claim.0, self.settle(claim, &claims)?))).collect();
        // Newest first, since the note may have left that later path too.
        for (stay, later) in found_by_undo.into_iter().rev() {
            let later = self.stays.latest(later);
            let found = results.iter().find(|(other, _)| std::ptr::eq(*other, later));
            results.push((stay, found.map_or(Found::At(later.path.clone()), |(_, found)| found.clone())));
        }
        results
    }

    fn is_missing(&self, stay: &Stay) -> bool {
        let is_absent = || self.campaign.row(&stay.path).is_none_or(|row| row.is(RowFlag::Unwritten));
        (stay.end == End::Vacated || (stay.end == End::Open && is_absent())) && self.is_note(&stay.path)
    }

    fn is_note(&self, path: &str) -> bool {
        scan::is_note(path, self.campaign.settings())
    }

    /// If an earlier undo has already found the note at a new path, the stay at that path. A fresh search
    /// could fail, since that undo may have removed the note's last trace.
    fn where_undone(&self, stay: &Stay) -> Option<&'a Stay> {
        let headers = self.history.headers();
        let is_on_note =
            |id: &str| self.history.position(id).is_some_and(|event| stay.events.contains(&event));
        let (position, undo) = (headers.iter().enumerate().skip(stay.last() + 1))
            .find(|(_, header)| header.is_reversal && header.reverts.iter().any(|id| is_on_note(id)))?;
        let undone_changes = undo.reverts.iter().filter_map(|id| self.history.header(id));
        let mut old_paths = Vec::new();
        for change in undone_changes.flat_map(|header| &header.changes) {
            old_paths.push(&change.note);
            if let ChangeKind::Move { to } = &change.kind {
                old_paths.push(to);
            }
        }
        let summary = self.campaign.special_note("open-threads").map(|row| &row.path);
        let mut new_stays = self.stays.all.iter().filter(|other| {
            other.events.binary_search(&position).is_ok()
                && other.first() > stay.last()
                && !old_paths.contains(&&other.path)
                && Some(&other.path) != summary
                && self.is_note(&other.path)
        });
        let is_touched = |path: &NotePath| undo.changes.iter().any(|change| change.note == *path);
        let is_only_one_skipped = old_paths.iter().all(|path| **path == stay.path || is_touched(path));
        let only = new_stays.next()?;
        (is_only_one_skipped && new_stays.next().is_none()).then_some(only)
    }

    /// Tries the notes that have the name first, so that a plain move opens no other note.
    fn best_fits(&self, stay: &Stay) -> Vec<(Fit, &'a Row)> {
        let mut traces = Traces::of(self.history, &self.stays.with_previous(stay));
        let named = self.best_of(stay, &traces, namesakes(self.campaign, &traces.name));
        if named.first().is_some_and(|(fit, _)| fit.line_score > 0 || !traces.has_lines()) {
            return named;
        }
        let root = self.campaign.root();
        if let Some(text) = git::head(root).and_then(|head| git::text_at(root, &head, &stay.path)) {
            traces.add_whole_text(&text);
        }
        // A note without a `type` has that of its folder, and loses it outside.
        let kind =
            Identity::of(&stay.path, &Note::parse(String::new()), self.campaign.settings(), false).kind;
        let is_candidate = |row: &&Row| {
            [row.kind, Kind::Note].contains(&kind)
                || row.kind == Kind::Note
                || row.is(RowFlag::Secret)
                || (kind.is_thread() && row.kind.is_thread())
                || ancestors(&row.path).next() == ancestors(&stay.path).next()
        };
        let rows = self.campaign.rows().filter(is_candidate).collect();
        let others = self.best_of(stay, &traces, rows);
        if others.is_empty() { named } else { others }
    }

    fn best_of(&self, stay: &Stay, traces: &Traces, mut rows: Vec<&'a Row>) -> Vec<(Fit, &'a Row)> {
        rows.sort_by_key(|row| &row.path);
        rows.dedup_by_key(|row| &row.path);
        let fit = |row: &'a Row| {
            let candidate_stays = self.stays.leading_to(&row.path);
            let is_another_note = row.path == stay.path
                || row.is(RowFlag::Unwritten)
                || candidate_stays.iter().any(|other| other.shares_event_with(stay))
                || candidate_stays
                    .last()
                    .is_some_and(|first| first.is_created && first.first() > stay.last());
            if is_another_note {
                return None;
            }
            let fit = traces.fit(self.campaign, row)?;
            // A path that was in the ledger already belongs to another note, unless the missing note has been
            // moved back there.
            let was_known = candidate_stays.last().is_some_and(|first| first.first() < stay.last());
            (!was_known || fit.line_score > 0 || fit.has_file_name).then_some((fit, row))
        };
        let mut fits: Vec<(Fit, &Row)> = rows.into_par_iter().filter_map(fit).collect();
        let best = fits.iter().map(|(fit, _)| *fit).max();
        fits.retain(|(fit, _)| Some(*fit) == best);
        fits
    }

    /// Returns `None` if no note fits, or the one that does is better explained as another missing note.
    fn settle(&self, (stay, fits): &Claim<'a>, claims: &[Claim<'a>]) -> Option<Found> {
        let several =
            || Found::Several { any_is_secret: fits.iter().any(|(_, row)| row.is(RowFlag::Secret)) };
        let [(fit, row)] = fits[..] else { return (!fits.is_empty()).then(several) };
        let rivals = claims.iter().filter(|(other, _)| {
            !std::ptr::eq(*other, *stay) && (other.shares_event_with(stay) || fit.is_only_likeness())
        });
        let best_rival = rivals.flat_map(|(_, fits)| fits).filter(|(_, other)| other.path == row.path);
        match best_rival.map(|(fit, _)| *fit).max() {
            Some(rival) if rival > fit => None,
            Some(rival) if rival == fit => Some(several()),
            _ => Some(Found::At(row.path.clone())),
        }
    }
}

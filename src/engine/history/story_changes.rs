//! Compares two states of a campaign, and describes the differences in terms of the story.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::facets::{Facet, FacetKind, add_implied_tiers, facets_of};
use super::likeness::Sentences;
use super::visible::VisibleChange;
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::words::same_name;
use crate::markdown::{plain, prose};
use crate::model::wording::OwnSection;
use crate::model::{Kind, NotePath, Property, Status};
use crate::search::row::RowFlag;
use crate::storage::paths::TEMPORAL_INDEX;

/// What a note's text before its first section is called.
const OPENING: &str = "opening";

/// One difference between two states of the story.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct StoryChange {
    /// The value that differs.
    #[serde(flatten)]
    pub change: VisibleChange,
    /// The difference for a person to read: `Marlena toward Jake: friendly (+1) → trusted (+2)`.
    #[serde(rename = "words")]
    pub description: String,
}

/// What changed in the time, in the notes at `paths`, and in the threads that have no note.
///
/// `today` is a view of the working tree. The result is for its audience, and leaves out what is
/// hidden from them today even if it was public in both states.
pub(super) fn between(
    old: &Campaign,
    new: &Campaign,
    today: &View<'_>,
    paths: &BTreeSet<NotePath>,
) -> Vec<StoryChange> {
    let without_later_secrets = |state: &Campaign| match today.campaign.past() {
        Some(past) if !today.is_gm() => state.hiding_later_secrets(past),
        _ => state.clone(),
    };
    let (old, new) = (without_later_secrets(old), without_later_secrets(new));
    let (Some(old), Some(new)) = (today.for_other_state(&old), today.for_other_state(&new)) else {
        return Vec::new();
    };
    let mut comparison = Comparison { old: &old, new: &new, today, renames: Vec::new(), changes: Vec::new() };
    comparison.compare_time();
    comparison.compare_notes(paths);
    comparison.changes
}

struct Comparison<'a> {
    old: &'a View<'a>,
    new: &'a View<'a>,
    today: &'a View<'a>,
    renames: Vec<(Arc<Record>, Arc<Record>)>,
    changes: Vec<StoryChange>,
}

impl Comparison<'_> {
    fn add(&mut self, note: &NotePath, field: &str, before: Value, after: Value, description: String) {
        let change = VisibleChange { note: note.clone(), field: field.to_owned(), before, after };
        self.changes.push(StoryChange { change, description });
    }

    fn compare_time(&mut self) {
        let (old, new) = (self.old.now(), self.new.now());
        let parts: [(&str, &str, Value, Value); 3] = [
            ("session", "Session", old.session.into(), new.session.into()),
            ("current_day", "Day", old.day.into(), new.day.into()),
            ("current_time", "Time:", old.time.to_string().into(), new.time.to_string().into()),
        ];
        for (field, label, before, after) in parts {
            if before != after {
                let description =
                    format!("{label} {} → {}", fields::display(&before), fields::display(&after));
                self.add(&TEMPORAL_INDEX.into(), field, before, after, description);
            }
        }
    }

    fn compare_notes(&mut self, changed_paths: &BTreeSet<NotePath>) {
        let paths = self.paths_to_compare(changed_paths);
        let vacated_paths = paths.iter().filter(|path| self.new.row(path).is_none());
        let mut removed: Vec<Arc<Record>> = vacated_paths.filter_map(|path| self.old.record(path)).collect();
        let mut pairs = Vec::new();
        for path in &paths {
            let Some(new_note) = self.new.record(path) else { continue };
            let old_note = self.old.record(path).or_else(|| {
                let position = (removed.iter().position(|old_note| is_same_note_moved(old_note, &new_note)))
                    .or_else(|| only_one_alike(&removed, &new_note))?;
                Some(removed.remove(position))
            });
            if let Some(old_note) = &old_note
                && (old_note.name != new_note.name || old_note.id() != new_note.id())
            {
                self.renames.push((old_note.clone(), new_note.clone()));
            }
            pairs.push((old_note, new_note));
        }
        for (old_note, new_note) in pairs {
            match old_note {
                Some(old_note) => self.compare_note(&old_note, &new_note),
                None => self.add_new_note(&new_note),
            }
        }
        for note in removed {
            if !self.has_become_secret(&note) {
                let description = format!("Removed {}: {}", note.kind, note.name);
                self.add(
                    &note.source_path,
                    "file",
                    note.source_path.clone().into(),
                    Value::Null,
                    description,
                );
            }
        }
    }

    /// `open-threads.md` is not compared as a note. The threads that exist only in it are.
    fn paths_to_compare(&self, changed_paths: &BTreeSet<NotePath>) -> BTreeSet<NotePath> {
        let mut paths = changed_paths.clone();
        for view in [self.old, self.new] {
            if let Some(summary) = view.campaign.special_note("open-threads") {
                paths.remove(&summary.path);
            }
            let unwritten = view.campaign.rows_flagged(RowFlag::Unwritten).filter(|row| view.can_see(row));
            paths.extend(unwritten.map(|row| row.path.clone()));
        }
        paths.retain(|path| !self.today.hides(path));
        paths
    }

    /// True if a note that seems removed was in fact moved and made secret.
    fn has_become_secret(&self, note: &Record) -> bool {
        let current = || self.today.campaign.gm().resolve_whole_name(note.id(), &[note.kind]);
        !self.today.is_gm() && matches!(current(), Ok(Some(current)) if current.secret)
    }

    fn add_new_note(&mut self, note: &Record) {
        let path = &note.source_path;
        let name = if note.kind == Kind::Fact {
            format!("\"{}\"", note.statement())
        } else {
            note.name_with_status()
        };
        self.add(path, "file", Value::Null, path.clone().into(), format!("New {}: {name}", note.kind));
        for (field, facet) in facets_of(self.new, note, self.today, &[]) {
            if facet.kind == FacetKind::Holder {
                self.add(path, &field, Value::Null, facet.value, format!("{}: {}", facet.label, facet.text));
            }
        }
    }

    fn compare_note(&mut self, old: &Record, new: &Record) {
        let path = &new.source_path;
        if old.name.nfc().ne(new.name.nfc()) {
            let description = format!("{} is now {}", old.name, new.name);
            self.add(
                path,
                Property::Name.as_ref(),
                old.name.clone().into(),
                new.name.clone().into(),
                description,
            );
        }
        self.compare_facets(old, new);
        let sections = edited_sections(old, new, self.today.record(&new.path).as_deref());
        if !sections.is_empty() {
            let description = format!("{}: text edited ({})", new.name, sections.join(", "));
            self.add(path, "text", Value::Null, sections.into(), description);
        }
    }

    fn compare_facets(&mut self, old: &Record, new: &Record) {
        let mut old_facets = facets_of(self.old, old, self.today, &self.renames);
        let mut new_facets = facets_of(self.new, new, self.today, &[]);
        add_implied_tiers(self.old, old, &new_facets, &mut old_facets);
        add_implied_tiers(self.new, new, &old_facets, &mut new_facets);
        let value_of = |facet: Option<&Facet>| facet.map(|facet| facet.value.clone()).unwrap_or_default();
        for field in old_facets.keys().chain(new_facets.keys()).collect::<BTreeSet<_>>() {
            let (before, after) = (old_facets.get(field), new_facets.get(field));
            let reads_the_same = before.map(|facet| &facet.text) == after.map(|facet| &facet.text);
            if !reads_the_same && !fields::equivalent(&value_of(before), &value_of(after)) {
                self.add(
                    &new.source_path,
                    field,
                    value_of(before),
                    value_of(after),
                    describe(new, before, after),
                );
            }
        }
    }
}

/// True if `new` looks like `old` at another path, as after a rename.
fn is_same_note_moved(old: &Record, new: &Record) -> bool {
    old.kind == new.kind
        && (old.name.nfc().eq(new.name.nfc())
            || new.texts(Property::Aliases).contains(&old.name)
            || (!old.body.is_empty() && old.body == new.body))
}

/// The position of the one removed note whose file name or sentences `new` has.
fn only_one_alike(removed: &[Arc<Record>], new: &Record) -> Option<usize> {
    let is_alike = |old: &Record| {
        old.kind == new.kind
            && (same_name(old.id(), new.id()) || Sentences::of(old).kept_in(&Sentences::of(new)).is_some())
    };
    let mut alike = (0..removed.len()).filter(|&position| is_alike(&removed[position]));
    alike.next().filter(|_| alike.next().is_none())
}

/// Describes how one facet of `note` changed. At least one side is present.
fn describe(note: &Record, before: Option<&Facet>, after: Option<&Facet>) -> String {
    let Some(Facet { kind, label, text, .. }) = after.or(before) else { return String::new() };
    if *kind == FacetKind::Belonging {
        let count = |facet: Option<&Facet>| facet.and_then(|facet| facet.value.as_i64()).unwrap_or(0);
        let gain = count(after) - count(before);
        let verb = if gain > 0 { "gains" } else { "loses" };
        let times = if gain.abs() == 1 { String::new() } else { format!(" ×{}", gain.abs()) };
        return format!("{} {verb} {label}{times}", note.name);
    }
    if *kind == FacetKind::Status && note.status == Status::Deceased {
        return format!("{} is dead", note.name);
    }
    match (before, after) {
        (Some(before), Some(_)) => format!("{label}: {} → {text}", before.text),
        (None, _) => format!("{label}: now {text}"),
        (_, None) => format!("{label}: no longer {text}"),
    }
}

/// The titles of the sections whose text differs. A title that the note does not show `today` could
/// be a secret, and is given as "a section".
fn edited_sections(old: &Record, new: &Record, today: Option<&Record>) -> Vec<String> {
    let (before, after) = (section_texts(old), section_texts(new));
    let edited: Vec<&String> =
        before.keys().chain(after.keys()).filter(|title| before.get(*title) != after.get(*title)).collect();
    if edited.is_empty() {
        return Vec::new();
    }
    let visible_today = today.map(section_texts).unwrap_or_default();
    let safe_title = |title: &String| {
        if visible_today.contains_key(title) { title.clone() } else { "a section".to_owned() }
    };
    let titles: BTreeSet<String> = edited.into_iter().map(safe_title).collect();
    titles.into_iter().collect()
}

/// Maps each section's title to its text on one line. The Chronicle and empty sections are left out.
fn section_texts(note: &Record) -> BTreeMap<String, String> {
    let mut sections: BTreeMap<String, String> = BTreeMap::new();
    let mut add = |title: String, text: &str| {
        if !OwnSection::Chronicle.has_title(&title) && !text.trim().is_empty() {
            *sections.entry(title).or_default() += &plain::one_line(text);
        }
    };
    let headings = &note.outline().headings;
    add(OPENING.to_owned(), &note.body[..headings.first().map_or(note.body.len(), |first| first.span.start)]);
    for heading in headings {
        let title =
            if heading.level == 1 { OPENING.to_owned() } else { prose::to_plain_line(&heading.title) };
        add(title, &note.body[heading.span.end..heading.content_end]);
    }
    sections
}

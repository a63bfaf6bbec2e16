//! Puts the session notes in order, from their labels alone: by number, and then by date.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::date::Date;
use super::{Role, SessionLabel};
use crate::model::NotePath;
use crate::model::settings::ancestors;

/// Notes with one number whose dates are further apart than this belong to different sessions.
const MAX_DAYS_TO_WRITE_UP: i64 = 6;

/// A session that has been played, or is being played.
#[derive(Debug, Clone)]
pub struct PlayedSession {
    pub number: i64,
    /// The main note comes first.
    pub notes: Vec<NotePath>,
    /// Such as `2024-01-05`.
    pub date: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DoubtKind {
    /// Two notes each claim to be this session.
    SameNumber(i64),
    /// A session is dated before one with a lower number.
    DatesDisagree,
    /// The order depends on whether `03-04` is in March or in April.
    AmbiguousDates,
    /// The notes have no numbers or dates, so their names gave the order.
    OrderedByName,
    /// Nothing says where the note belongs among the others.
    Unplaced,
}

/// A reason to distrust the order, with the notes that cause it.
#[derive(Debug, Clone)]
pub struct Doubt {
    pub kind: DoubtKind,
    pub notes: Vec<NotePath>,
}

#[derive(Debug, Default)]
pub struct SessionOrder {
    /// Oldest first.
    pub played: Vec<PlayedSession>,
    /// The empty notes that wait for sessions still to come.
    pub waiting: BTreeMap<i64, NotePath>,
    pub doubts: Vec<Doubt>,
    numbers: FxHashMap<NotePath, i64>,
    /// What to add to a number that is counted from the start of the latest chapter.
    latest_offset: i64,
    latest_chapter: Option<u32>,
    is_day_first: bool,
}

struct Entry<'a> {
    path: &'a NotePath,
    label: &'a SessionLabel,
    date: Option<Date>,
    number: Option<i64>,
}

impl SessionOrder {
    pub fn new(mut notes: Vec<(&NotePath, &SessionLabel)>) -> Self {
        notes.retain(|(_, label)| label.role != Role::Prep && (label.number.is_some() || label.is_played()));
        notes.sort_by_key(|(path, _)| *path);
        let mut order = Self::default();
        order.settle_dates(&notes);
        let mut entries: Vec<Entry<'_>> = Vec::with_capacity(notes.len());
        for (path, label) in notes {
            let date = label.date.and_then(|date| date.read(order.is_day_first));
            entries.push(Entry { path, label, date, number: label.number.map(i64::from) });
        }
        order.continue_across_chapters(&mut entries);
        order.place_unnumbered(&mut entries);
        order.group(entries);
        order
    }

    /// The played session that a note records.
    pub fn number_of(&self, path: &str) -> Option<i64> {
        self.numbers.get(path).copied()
    }

    pub fn session(&self, number: i64) -> Option<&PlayedSession> {
        self.played.binary_search_by_key(&number, |session| session.number).ok().map(|at| &self.played[at])
    }

    pub fn latest(&self) -> Option<i64> {
        self.played.last().map(|session| session.number)
    }

    /// The session that a note outside the order is meant for, such as prep.
    pub fn intended_number(&self, label: &SessionLabel) -> Option<i64> {
        let number = i64::from(label.number?);
        let latest = self.latest().unwrap_or(0);
        match label.chapter.zip(self.latest_chapter) {
            Some((own, current)) if own > current && number <= latest => Some(latest + number),
            Some((own, current)) if own == current && number <= latest => Some(self.latest_offset + number),
            _ => Some(number),
        }
    }

    /// A note's date as `2024-01-05`, read with the same order of day and month as the sessions' dates.
    pub fn date_of(&self, label: &SessionLabel) -> Option<String> {
        Some(label.date?.read(self.is_day_first)?.to_string())
    }

    fn doubt<'a>(&mut self, kind: DoubtKind, notes: impl IntoIterator<Item = &'a NotePath>) {
        self.doubts.push(Doubt { kind, notes: notes.into_iter().cloned().collect() });
    }

    /// Decides whether `01/02/2024` has the day first: by a date that can be read only one way, else by the
    /// sessions' numbers, else by which reading keeps the sessions closer together.
    fn settle_dates(&mut self, notes: &[(&NotePath, &SessionLabel)]) {
        let dates = || notes.iter().filter_map(|(path, label)| Some((*path, *label, label.date?)));
        if !dates().any(|(.., date)| date.is_ambiguous()) {
            return;
        }
        let shows_day_first = dates().any(|(.., date)| date.month_first.is_none());
        if shows_day_first != dates().any(|(.., date)| date.day_first.is_none()) {
            self.is_day_first = shows_day_first;
            return;
        }
        let reading = |is_day_first: bool| {
            let mut read: Vec<_> = dates()
                .filter_map(|(path, label, date)| Some((date.read(is_day_first)?, label.number, path)))
                .collect();
            read.sort();
            let numbers: Vec<u32> = read.iter().filter_map(|(_, number, _)| *number).collect();
            let reversals = numbers.windows(2).filter(|pair| pair[0] > pair[1]).count();
            let span = read[read.len() - 1].0.rough_days() - read[0].0.rough_days();
            (reversals, span, read.into_iter().map(|(.., path)| path).collect::<Vec<_>>())
        };
        let (day_first_reversals, day_first_span, day_first_order) = reading(true);
        let (month_first_reversals, month_first_span, month_first_order) = reading(false);
        self.is_day_first =
            (day_first_reversals, day_first_span) <= (month_first_reversals, month_first_span);
        let needs_dates = dates().any(|(_, label, _)| label.number.is_none());
        if needs_dates && day_first_reversals == month_first_reversals && day_first_order != month_first_order
        {
            let ambiguous = dates().filter(|(.., date)| date.is_ambiguous());
            self.doubt(DoubtKind::AmbiguousDates, ambiguous.map(|(path, ..)| path));
        }
    }

    /// Where the numbers start again in each chapter, counts on from the chapter before.
    fn continue_across_chapters(&mut self, entries: &mut [Entry<'_>]) {
        // A number that a command wrote already counts from the start of the campaign, wherever the note is.
        let is_fixed = |label: &SessionLabel| label.is_tracked && label.has_number_property;
        let mut chapters: BTreeMap<(Option<u32>, &str), Vec<&mut Entry<'_>>> = BTreeMap::new();
        for entry in entries.iter_mut().filter(|entry| entry.number.is_some()) {
            let folder = if entry.label.chapter.is_some() { None } else { ancestors(entry.path).next() };
            chapters.entry((entry.label.chapter, folder.unwrap_or_default())).or_default().push(entry);
        }
        let mut chapters: Vec<_> = chapters.into_values().collect();
        let first_date = |chapter: &[&mut Entry<'_>]| chapter.iter().filter_map(|entry| entry.date).min();
        let lowest_number =
            |chapter: &[&mut Entry<'_>]| chapter.iter().filter_map(|entry| entry.number).min();
        // Notes with no chapter go last if their numbers start above 1, as those of `start-session` do.
        chapters
            .sort_by_key(|chapter| chapter[0].label.chapter.is_none() && lowest_number(chapter) > Some(1));
        if chapters.len() > 1 && chapters.iter().all(|chapter| first_date(chapter).is_some()) {
            chapters.sort_by_key(|chapter| first_date(chapter));
        }
        let (mut last_number, mut last_date) = (None, None);
        for chapter in &mut chapters {
            let lowest = lowest_number(chapter).unwrap_or(0);
            let is_later = first_date(chapter).zip(last_date).is_some_and(|(first, last)| first > last);
            let has_records = chapter.iter().any(|entry| entry.label.role == Role::Record);
            let is_later_chapter = chapter[0].label.chapter > self.latest_chapter.or(Some(1));
            let is_new_chapter = is_later_chapter || (is_later && has_records);
            let offset = match last_number {
                Some(last) if is_new_chapter && lowest <= 1 && lowest <= last => last + 1 - lowest,
                _ => 0,
            };
            for entry in chapter.iter_mut() {
                if !is_fixed(entry.label) {
                    entry.number = entry.number.map(|number| number + offset);
                }
                if entry.label.is_played() {
                    (last_number, last_date) = (last_number.max(entry.number), last_date.max(entry.date));
                    (self.latest_offset, self.latest_chapter) = (offset, entry.label.chapter);
                }
            }
        }
    }

    /// Numbers an unnumbered note by its date: one dated between sessions 3 and 5 becomes 4.
    fn place_unnumbered(&mut self, entries: &mut [Entry<'_>]) {
        let (mut unnumbered, numbered): (Vec<_>, Vec<_>) =
            entries.iter_mut().partition(|entry| entry.number.is_none());
        if unnumbered.is_empty() {
            return;
        }
        let mut taken: BTreeMap<i64, Option<Date>> = BTreeMap::new();
        for entry in numbered.iter().filter(|entry| entry.label.is_played()) {
            let date = taken.entry(entry.number.unwrap_or(0)).or_default();
            *date = date.or(entry.date);
        }
        unnumbered.sort_by_key(|entry| (entry.date, entry.label.other_number, entry.label.part));
        let first_taken = taken.keys().copied().find(|&number| number > 0);
        let all_come_first = first_taken.is_none_or(|first| first == unnumbered.len() as i64 + 1);
        let dated_count = unnumbered.iter().filter(|entry| entry.date.is_some()).count();
        let is_by_date = dated_count == unnumbered.len() && taken.values().any(Option::is_some);
        if all_come_first && !is_by_date {
            return self.number_in_turn(&mut unnumbered, dated_count);
        }
        let mut by_date: BTreeMap<Date, i64> =
            taken.iter().filter_map(|(number, date)| Some(((*date)?, *number))).collect();
        for entry in &mut unnumbered {
            let Some(date) = entry.date else { continue };
            entry.number = match by_date.range(..=date).next_back() {
                Some((same, number)) if *same == date => Some(*number),
                Some((_, before)) => Some(before + 1).filter(|number| !taken.contains_key(number)),
                None if taken.values().next().is_none_or(Option::is_none) => None,
                None => [1, 0].into_iter().find(|number| taken.keys().all(|other| other > number)),
            };
            if let Some(number) = entry.number {
                taken.insert(number, Some(date));
                by_date.insert(date, number);
            }
        }
        unnumbered.retain(|entry| entry.number.is_none());
        if !unnumbered.is_empty() {
            self.doubt(DoubtKind::Unplaced, unnumbered.iter().map(|entry| entry.path));
        }
    }

    /// Numbers sorted notes from 1. Notes with the same date get the same number.
    fn number_in_turn(&mut self, entries: &mut [&mut Entry<'_>], dated_count: usize) {
        let own_numbers: Vec<u32> = entries.iter().filter_map(|entry| entry.label.other_number).collect();
        let has_own_numbers =
            dated_count == 0 && own_numbers.len() == entries.len() && own_numbers.is_sorted_by(|a, b| a < b);
        let (mut number, mut date) = (0, None);
        for (index, entry) in entries.iter_mut().enumerate() {
            number += i64::from(entry.date.is_none() || entry.date != date);
            date = entry.date;
            entry.number = Some(if has_own_numbers { own_numbers[index].into() } else { number });
        }
        if entries.len() > 1 && dated_count < entries.len() && !has_own_numbers {
            let undated = entries.iter().filter(|entry| entry.date.is_none());
            self.doubt(DoubtKind::OrderedByName, undated.map(|entry| entry.path));
        }
    }

    fn group(&mut self, mut entries: Vec<Entry<'_>>) {
        entries.retain(|entry| entry.number.is_some());
        entries.sort_by_key(|Entry { number, label, path, .. }| {
            (
                *number,
                !label.is_tracked,
                label.role,
                !label.has_story,
                label.part,
                !label.has_number_property,
                path.len(),
            )
        });
        let latest = entries.iter().rfind(|entry| entry.label.is_played()).and_then(|entry| entry.number);
        let mut last_dated: Option<&Entry<'_>> = None;
        for notes in entries.chunk_by(|a, b| a.number == b.number) {
            let (main, number) = (&notes[0], notes[0].number.unwrap_or(0));
            if main.number > latest {
                if main.label.role != Role::Draft {
                    self.waiting.insert(number, main.path.clone());
                }
                continue;
            }
            // Ignore drafts, unless the session has no other note.
            let notes = &notes[..notes.iter().filter(|note| note.label.role != Role::Draft).count().max(1)];
            self.doubt_duplicate_numbers(number, notes);
            let dated = notes.iter().find(|note| note.date.is_some());
            if let Some((earlier, later)) = last_dated.zip(dated)
                && earlier.date > later.date
            {
                self.doubt(DoubtKind::DatesDisagree, [earlier.path, later.path]);
            }
            last_dated = dated.or(last_dated);
            self.numbers.extend(notes.iter().map(|note| (note.path.clone(), number)));
            self.played.push(PlayedSession {
                number,
                notes: notes.iter().map(|note| note.path.clone()).collect(),
                date: dated.and_then(|note| note.date).map(|date| date.to_string()),
            });
        }
    }

    /// Adds a doubt if two records share a number. They count as one session if their dates agree, or if they
    /// are its parts.
    fn doubt_duplicate_numbers(&mut self, number: i64, notes: &[Entry<'_>]) {
        let is_rival = |note: &&Entry<'_>| {
            note.label.role == Role::Record && note.label.has_story && note.label.part.is_none()
        };
        let rivals: Vec<&Entry<'_>> = notes.iter().filter(is_rival).collect();
        let agree = |pair: &[&Entry<'_>]| match pair[0].date.zip(pair[1].date) {
            Some((a, b)) => (a.rough_days() - b.rough_days()).abs() <= MAX_DAYS_TO_WRITE_UP,
            None => pair[0].label.is_tracked,
        };
        if !rivals.windows(2).all(agree) {
            self.doubt(DoubtKind::SameNumber(number), rivals.iter().map(|note| note.path));
        }
    }
}

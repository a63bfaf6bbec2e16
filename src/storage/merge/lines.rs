//! Merges text line by line, and writes conflict markers.

use std::cell::Cell;
use std::ops::Range;

use similar::{MergeResolution, TextMerge};

use super::{Versions, keyed};
use crate::markdown::prose::split_block_id;
use crate::model::wording::LineDate;

/// Writes conflict markers, and remembers that it did.
pub struct Markers {
    pub newline: &'static str,
    /// Puts a blank line above `=======`, which would otherwise make a heading of the line before it.
    is_padded: bool,
    were_written: Cell<bool>,
}

impl Markers {
    pub fn new(newline: &'static str, is_padded: bool) -> Self {
        Self { newline, is_padded, were_written: Cell::new(false) }
    }

    /// Both texts must consist of whole lines.
    pub fn around(&self, ours: &str, theirs: &str) -> String {
        self.were_written.set(true);
        let (newline, gap) = (self.newline, if self.is_padded { self.newline } else { "" });
        format!("<<<<<<< ours{newline}{ours}{gap}======={newline}{theirs}>>>>>>> theirs{newline}")
    }

    pub fn were_written(&self) -> bool {
        self.were_written.get()
    }
}

/// What a stretch of text is, which decides what happens where both sides changed it.
#[derive(Clone, Copy, PartialEq)]
pub enum TextKind {
    Prose,
    /// A Chronicle, a timeline or Downtime: each line stands alone.
    Log,
    /// Turns of several paragraphs, which must not be mixed.
    Transcript,
    /// The bullets of `open-threads.md`, each known by its bold label.
    Summary,
}

/// The merge that git would make, or `None` if it has a conflict.
pub fn merge_cleanly(texts: Versions<&str>) -> Option<String> {
    let mut is_clean = true;
    let merged = merge_with(texts, |_| {
        is_clean = false;
        String::new()
    });
    is_clean.then_some(merged)
}

pub fn merge(texts: Versions<&str>, kind: TextKind, markers: &Markers) -> String {
    merge_with(texts, |region| {
        let lines = region.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let only_adds = region.base.trim().is_empty();
        let is_list = |text: &str| {
            text.trim().lines().all(|line| line.starts_with(['-', '*']) && line[1..].starts_with(' '))
        };
        match kind {
            TextKind::Transcript if only_adds => one_after_the_other(&lines.ours, &lines.theirs, markers),
            TextKind::Log | TextKind::Summary => merge_each_line(&lines, kind, markers),
            _ if only_adds && is_list(region.ours) && is_list(region.theirs) => {
                merge_each_line(&lines, kind, markers)
            }
            _ => markers.around(region.ours, region.theirs),
        }
    })
}

/// `resolve` gives the text for each region that the two sides changed in different ways.
fn merge_with(texts: Versions<&str>, mut resolve: impl FnMut(Versions<&str>) -> String) -> String {
    let merge = TextMerge::from_lines(texts.base, texts.ours, texts.theirs);
    let mut merged = String::new();
    for region in merge.regions() {
        let ours = joined(region.ours_range(), |index| merge.ours_line(index));
        let theirs = joined(region.theirs_range(), |index| merge.theirs_line(index));
        merged += &match region.resolution() {
            MergeResolution::Theirs => theirs,
            MergeResolution::Conflict => {
                let base = joined(region.base_range(), |index| merge.base_line(index));
                resolve(Versions { base: base.as_str(), ours: &ours, theirs: &theirs })
            }
            _ => ours,
        };
    }
    merged
}

fn joined<'a>(range: Range<usize>, line: impl Fn(usize) -> Option<&'a str>) -> String {
    range.filter_map(line).collect()
}

/// Our paragraphs and then theirs. Paragraphs that both start with are written once.
fn one_after_the_other(ours: &[&str], theirs: &[&str], markers: &Markers) -> String {
    let shared = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    if shared == ours.len().min(theirs.len()) {
        return if ours.len() > shared { ours.concat() } else { theirs.concat() };
    }
    // Two turns can start with the same words of a player, so their turn is kept whole, from its first line.
    let is_turn_start = |index: &usize| theirs[*index].starts_with("> **");
    let rest = theirs[(0..=shared).rfind(is_turn_start).unwrap_or(0)..].concat();
    let has_gap = rest.starts_with(['\r', '\n']) || ours.last().is_some_and(|line| line.trim().is_empty());
    ours.concat() + if has_gap { "" } else { markers.newline } + &rest
}

fn merge_each_line(lines: &Versions<Vec<&str>>, kind: TextKind, markers: &Markers) -> String {
    let name = |line: &&str| {
        let label = line.split_once(":**").map(|(label, _)| label).filter(|_| kind == TextKind::Summary);
        label.or(split_block_id(line).1).unwrap_or(line.trim_end()).to_owned()
    };
    let mut merged = String::new();
    for line in keyed::line_up(lines.as_ref().map(Vec::as_slice), name, |line| place_in_log(line)) {
        let line = line.map(|line| line.copied().unwrap_or_default());
        match line.agreed() {
            Some(agreed) => merged += agreed,
            None => merged += &markers.around(line.ours, line.theirs),
        }
    }
    merged
}

/// The 5 of a line or a title that starts with `Day 5`.
pub fn day_of(text: &str) -> Option<i64> {
    date_of(text)?.day()
}

/// Lines that are dated by session come before those that are dated by day.
fn place_in_log(line: &str) -> Option<i64> {
    Some(match date_of(line)? {
        LineDate::Session(session) => i64::MIN + session,
        LineDate::Day(day) => day,
    })
}

fn date_of(text: &str) -> Option<LineDate> {
    LineDate::read(text.trim_start_matches(|c: char| !c.is_alphanumeric()))
}

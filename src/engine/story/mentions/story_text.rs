//! A note's story, cut into stretches that can be ruled out without reading their markdown.

use std::sync::OnceLock;

use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::readable::{self, Block};
use crate::markdown::{lines, words};
use crate::model::chronicle_wording::TIME_PASSED;
use crate::model::wording::LineDate;
use crate::model::{Kind, Property, chronicle};
use crate::search::proper_names::lacks_capitals;

/// It is kept on the note's record, so it lasts as long as the note is unchanged.
#[derive(Debug)]
pub struct StoryText {
    pub stretches: Vec<Stretch>,
    pub lacks_capitals: bool,
}

/// A whole session, one day of a timeline, or one line of a Chronicle.
#[derive(Debug, Default)]
pub struct Stretch {
    /// The session that its heading or its date names.
    pub session: Option<i64>,
    pub day: Option<i64>,
    /// For a line of a Chronicle, the reason that it gives. That is quoted in place of the whole line.
    pub reason: Option<String>,
    markdown: String,
    folded: String,
    blocks: OnceLock<Vec<Block>>,
}

impl Stretch {
    fn new(markdown: String) -> Self {
        Self { folded: searchable(&markdown), markdown, ..Self::default() }
    }

    pub fn has_any(&self, clues: &[String]) -> bool {
        clues.iter().any(|clue| self.folded.contains(clue))
    }

    pub fn blocks(&self) -> &[Block] {
        self.blocks.get_or_init(|| readable::blocks(&self.markdown))
    }
}

/// Text folded as the words of a pattern are.
pub fn searchable(text: &str) -> String {
    let needs_folding = !text.is_ascii() && text.contains(|c: char| !c.is_ascii() && c.is_alphabetic());
    let mut folded = if needs_folding {
        text.split_inclusive(' ').map(words::folded).collect()
    } else {
        text.to_ascii_lowercase()
    };
    if folded.contains('\'') || folded.contains('’') || folded.contains('ʼ') {
        folded.retain(|c| !matches!(c, '\'' | '’' | 'ʼ'));
    }
    folded
}

impl StoryText {
    pub fn of(note: &Record, is_timeline: bool) -> &Self {
        note.derived.story_text.get_or_init(|| {
            let stretches = if note.kind == Kind::Session {
                vec![whole_session(note)]
            } else if is_timeline {
                days_of_timeline(&note.body)
            } else {
                note.chronicle().iter().filter_map(chronicle_line).collect()
            };
            let prose = stretches.iter().flat_map(|stretch| stretch.markdown.lines());
            Self { lacks_capitals: lacks_capitals(prose.filter(|line| !line.starts_with('#'))), stretches }
        })
    }
}

fn whole_session(note: &Record) -> Stretch {
    let summaries = [Property::Synopsis, Property::Summary, Property::Description]
        .into_iter()
        .filter_map(|key| note.text(key));
    let mut markdown: String = summaries.map(|summary| summary + "\n\n").collect();
    markdown += &note.body;
    Stretch::new(markdown)
}

/// Cuts before each heading that names a day or a session, such as `## Day 5 (Session 04 - 2025-03-01)`.
fn days_of_timeline(body: &str) -> Vec<Stretch> {
    let mut starts = vec![(0, None, None)];
    for (start, line) in
        lines(body).filter(|(_, line)| line.starts_with('#') && line.contains(char::is_numeric))
    {
        let heading = words::words(line);
        let number_after =
            |word: &str| heading.windows(2).find(|pair| pair[0] == word)?[1].parse::<i64>().ok();
        let (day, session) = (number_after("day"), number_after("session"));
        if day.is_some() || session.is_some() {
            starts.push((start, day, session));
        }
    }
    let ends = starts.iter().skip(1).map(|(start, ..)| *start).chain([body.len()]);
    let stretch = |(&(start, day, session), end): (&(usize, _, _), usize)| Stretch {
        day,
        session,
        ..Stretch::new(body[start..end].to_owned())
    };
    starts.iter().zip(ends).map(stretch).collect()
}

/// A line with no reason is bookkeeping, and tells no story.
fn chronicle_line(line: &chronicle::Line) -> Option<Stretch> {
    let reason = line.reason().filter(|reason| !reason.is_empty() && reason != TIME_PASSED)?;
    let text = line.text.replace("%%", "");
    Some(Stretch {
        day: line.day(),
        session: line.date().and_then(LineDate::session),
        reason: Some(reason),
        ..Stretch::new(text)
    })
}

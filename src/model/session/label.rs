//! What a row keeps about a session note: enough to put the sessions in order without opening one.

use serde::{Deserialize, Serialize};

use super::date::WrittenDate;
use super::name::{SessionName, is_only, significant_words};
use super::phrases::Phrases;
use super::plans;
use super::sections::{self, Section};
use super::words::{DRAFT, NEXT, NOT_A_RECORD, PLAYED, PREP, SESSION, SESSION_FOLDERS, SIDE_NOTE};
use super::words::{PLANS_AHEAD, SURELY_PREP, WRITE_UP};
use crate::markdown::Fields;
use crate::markdown::outline::Outline;
use crate::markdown::secret::LinePrefix;
use crate::markdown::words::words;
use crate::model::identity;
use crate::model::settings::{ancestors, last_part};

/// What a note is to its session. Of several notes on one session, the first in this order is the main one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Role {
    Record,
    /// A wrap-up or a recap.
    WriteUp,
    /// Play notes, or a transcript.
    SideNote,
    Draft,
    Prep,
}

/// What is known of a session note. It is made from the note's public parts only.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionLabel {
    pub role: Role,
    /// The number that the note gives itself. It may be counted from the start of a chapter.
    pub number: Option<u32>,
    /// A number that may not be the session's, as in `Day 4`.
    pub other_number: Option<u32>,
    pub chapter: Option<u32>,
    pub part: Option<u32>,
    pub date: Option<WrittenDate>,
    /// True if a property gives the number.
    pub has_number_property: bool,
    /// True if `start-session` or `end-session` has written to it.
    pub is_tracked: bool,
    /// True if its status says that it was played.
    pub is_marked_played: bool,
    /// True if it is named as the next session.
    pub is_next: bool,
    /// False for an empty note and for an unfilled template.
    pub has_story: bool,
    /// True if it may list a loose end, or tick one off.
    pub has_tasks: bool,
    /// True if part of it plans the next session.
    pub has_plans: bool,
}

/// What a note's path and public properties say.
#[derive(Debug, Default)]
pub struct Clues<'a> {
    pub path: &'a str,
    pub number: Option<u32>,
    pub chapter: Option<String>,
    pub dates: Vec<String>,
    /// Its `type`, its status and the parts of the tags in its properties.
    pub markers: Vec<String>,
    pub is_tracked: bool,
    pub has_summary: bool,
}

impl SessionLabel {
    /// Labels a note that is known to be about a session. Gives `None` for an index, a template or a handout.
    pub fn new(clues: &Clues<'_>, name: &SessionName) -> Option<Self> {
        let is_marked_played = clues.markers.iter().any(|marker| is_only(marker, &PLAYED));
        let mut role = role_of(clues, name, is_marked_played)?;
        let mut number = clues.number.or(name.stated_number);
        let mut chapter = name.chapter.or_else(|| chapter_number(clues.chapter.as_deref()?));
        for folder in ancestors(clues.path).map(last_part) {
            if !folder.contains(char::is_numeric) {
                continue;
            }
            // In `Session 4/Docks.md` the folder has the number.
            match SessionName::parse(folder).stated_number {
                Some(of_folder) if number.is_none() => {
                    (number, role) = (Some(of_folder), role.max(Role::SideNote))
                }
                Some(_) => {}
                None => chapter = chapter.or_else(|| chapter_number(folder)),
            }
        }
        Some(Self {
            role,
            number: number.or(name.likely_number),
            other_number: name.other_number,
            chapter,
            part: name.part,
            date: clues.dates.iter().find_map(|text| WrittenDate::parse(text)).or(name.date),
            has_number_property: clues.number.is_some(),
            is_tracked: clues.is_tracked,
            is_marked_played,
            is_next: is_named_as_next(clues, name),
            has_story: clues.has_summary,
            has_tasks: false,
            has_plans: false,
        })
    }

    /// True for a folder of sessions, in any language.
    pub fn is_session_folder(folder: &str) -> bool {
        let mut name = words(last_part(folder));
        name.retain(|word| !word.starts_with(char::is_numeric));
        SESSION_FOLDERS.has(&name)
    }

    /// True for a note such as `Next Session.md` or `Session Prep/Ford.md`, which plans a session but has no number.
    pub fn is_unnumbered_prep(path: &str) -> bool {
        let names = [identity::id(path), ancestors(path).next().map_or("", last_part)];
        let is_prep = |name: &str| {
            let words = words(name);
            SESSION.occurs_in(&words) && (is_only(name, &PREP) || is_only(name, &NEXT))
        };
        names.into_iter().any(is_prep)
    }

    /// True for a folder whose notes may have a `session` property without being sessions.
    pub fn is_folder_of_extras(folder: &str) -> bool {
        is_only(last_part(folder), &NOT_A_RECORD)
    }

    /// True for a note that is not about a session, but whose folder, status, type or tags call it a draft or
    /// prep. With `has_no_type` its name counts too, and so do words for a plan: a thread may be called "The
    /// Plan".
    pub fn is_draft_or_plan(path: &str, markers: &[String], has_no_type: bool) -> bool {
        let folders = ancestors(path).map(last_part);
        let mut labels = markers.iter().flat_map(|marker| marker.split('/')).chain(folders);
        let name = words(identity::id(path));
        labels.any(|label| {
            is_only(label, &DRAFT) || is_only(label, if has_no_type { &PREP } else { &SURELY_PREP })
        }) || (has_no_type && (PREP.occurs_in(&name) || DRAFT.occurs_in(&name)))
            || identity::id(path)
                .strip_suffix(')')
                .and_then(|id| id.rsplit_once('('))
                .is_some_and(|(_, mark)| is_only(mark, &DRAFT))
    }

    /// Adds what the public part of the note's body shows.
    pub fn with_body(mut self, body: &str, fields: &Fields) -> Self {
        let is_tag_line = |line: &&str| {
            line.split_whitespace()
                .all(|word| word.len() > 1 && word.starts_with('#') && !word.starts_with("##"))
        };
        let mut opening_tags = body.lines().take_while(is_tag_line).flat_map(|line| line.split([' ', '/']));
        if !self.is_tracked && !self.is_marked_played && opening_tags.any(|tag| is_only(tag, &PREP)) {
            self.role = Role::Prep;
        }
        self.has_story |= has_story(body, self.number);
        self.has_tasks = ["[ ]", "[x]", "[X]", "~~"].iter().any(|mark| body.contains(mark))
            || body.lines().any(may_head_loose_ends);
        self.has_plans = plans::has_any(fields, body, &Outline::read(body), self.number);
        self
    }

    /// True if the note shows that its session has begun.
    pub fn is_played(&self) -> bool {
        self.role < Role::Draft && (self.has_story || self.is_tracked || self.is_marked_played)
    }
}

fn role_of(clues: &Clues<'_>, name: &SessionName, is_marked_played: bool) -> Option<Role> {
    if clues.is_tracked {
        return Some(Role::Record);
    }
    let folders = || ancestors(clues.path).map(last_part);
    let is_named =
        |phrases: &Phrases| name.is_marked(phrases) || folders().any(|folder| is_only(folder, phrases));
    let is_tagged = |phrases: &Phrases| clues.markers.iter().any(|marker| is_only(marker, phrases));
    let is_unplayed = |phrases: &Phrases| !is_marked_played && is_tagged(phrases);
    let is_in_templates = folders().any(|folder| folder.to_lowercase().contains("templat"));
    let says_prep = |text: &str| SURELY_PREP.occurs_in(&words(text));

    if name.is_marked(&NOT_A_RECORD) || is_in_templates {
        None
    } else if is_named(&PREP) || is_unplayed(&PREP) || is_named_as_next(clues, name) || says_prep(clues.path)
    {
        Some(Role::Prep)
    } else if is_named(&DRAFT) || is_unplayed(&DRAFT) {
        Some(Role::Draft)
    } else if is_named(&WRITE_UP) || is_tagged(&WRITE_UP) {
        Some(Role::WriteUp)
    } else if name.is_marked(&SIDE_NOTE) {
        Some(Role::SideNote)
    } else {
        Some(Role::Record)
    }
}

/// True for `Next Session.md` and for `next time.md`.
fn is_named_as_next(clues: &Clues<'_>, name: &SessionName) -> bool {
    name.is_marked(&NEXT) || PLANS_AHEAD.has(&words(identity::id(clues.path)))
}

/// The number of `Chapter 2` or `02 The Mill`. The number in `02 Sessions` only sorts the folder.
fn chapter_number(text: &str) -> Option<u32> {
    let name = SessionName::parse(text);
    let is_titled = !significant_words(text).is_empty() && !is_only(text, &WRITE_UP);
    let whole_number = || text.parse().ok();
    name.chapter.or(name.part).or_else(whole_number).or(if is_titled { name.likely_number } else { None })
}

/// True if any line says something about this session. It stops at the first, so a long note costs little.
fn has_story(body: &str, number: Option<u32>) -> bool {
    let mut skipped_level = None;
    let mut is_in_fence = false;
    for line in body.lines().map(str::trim) {
        let level = line.bytes().take_while(|byte| *byte == b'#').count();
        if line.starts_with("```") {
            // Only a fence with a language belongs to a plugin.
            is_in_fence = !is_in_fence && line.len() > 3 && !line.starts_with("```ad-");
        } else if !is_in_fence && level > 0 && line[level..].starts_with(' ') {
            if skipped_level.is_none_or(|skipped| level <= skipped) {
                let section = sections::of_heading(&line[level..], number);
                skipped_level = matches!(section, Some(Section::Previously | Section::Prep)).then_some(level);
            }
        } else if !is_in_fence && skipped_level.is_none() && sections::tells_something(line) {
            return true;
        }
    }
    false
}

fn may_head_loose_ends(line: &str) -> bool {
    const MAX_TITLE_BYTES: usize = 80;
    let text = LinePrefix::of(line).text.trim();
    let title = text.split(':').next().unwrap_or_default();
    let is_title = line.starts_with(['#', '>']) || text.starts_with("**") || text.ends_with(':');
    is_title && title.len() < MAX_TITLE_BYTES && sections::is_loose_ends_title(title)
}

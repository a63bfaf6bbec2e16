//! Finds the facts and Chronicle lines that `tidy` may retire: repeats, and detail that mattered only
//! for a moment. Only text that a tool wrote, and that no one has reworded, is ever clutter.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::History;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::prose;
use crate::markdown::words::words;
use crate::model::chronicle_wording::TIME_PASSED;
use crate::model::{NotePath, Property};
use crate::search::analysis::is_function_word;
use crate::storage::change::Op;

/// Words for brief movements of the body.
const GESTURES: &str = "nod nods nodded nodding smile smiles smiled smiling shrug shrugs shrugged sigh sighs sighed \
    frown frowns frowned blink blinks blinked glance glances glanced grin grins grinned wink winks winked sips sipped \
    sipping yawns yawned chuckles chuckled blushes blushed leans leaned leaning sitting pauses paused";
const MOMENTARY_PHRASES: [&str; 5] =
    ["right now", "at the moment", "for a moment", "just now", "momentarily"];
/// A statement with more content words than this says more than the gesture in it.
const MAX_GESTURE_WORDS: usize = 4;
/// Words that are ignored when two statements are compared.
const FILLER_WORDS: [&str; 8] = ["a", "an", "the", "that", "really", "very", "indeed", "still"];

/// A fact or a Chronicle line that is not worth keeping.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Clutter {
    /// The fact's note, or the note whose Chronicle has the line.
    pub note: NotePath,
    /// What is wrong with it.
    pub why: ClutterKind,
    /// The fact's statement, or the line.
    pub text: String,
    #[serde(skip)]
    pub(crate) record: Arc<Record>,
    #[serde(skip)]
    pub(crate) item: ClutterItem,
}

/// Why something counts as clutter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ClutterKind {
    /// Another fact, or a later line, says the same.
    Repeated,
    /// It held only for a moment, as "Pip nods" does.
    Momentary,
}

impl fmt::Display for ClutterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Repeated => "repeated",
            Self::Momentary => "momentary",
        })
    }
}

#[derive(Debug, Clone)]
pub enum ClutterItem {
    /// `repeats` is the fact that says the same as this one, and is kept.
    Fact {
        repeats: Option<Arc<Record>>,
    },
    ChronicleLine {
        block_id: String,
    },
}

impl Clutter {
    fn new(record: &Arc<Record>, why: ClutterKind, text: String, item: ClutterItem) -> Self {
        Self { note: record.path.clone(), why, text, record: record.clone(), item }
    }
}

impl View<'_> {
    /// The clutter that this audience can see: first the facts, then the Chronicle lines.
    pub fn clutter(&self) -> Result<Vec<Clutter>> {
        let written = ToolWriting::from_ledger(&History::of(self.campaign)?);
        // A character's version of a fact hides whether it is true, so facts cannot be compared.
        let mut clutter =
            if self.character().is_none() { cluttering_facts(self, &written) } else { Vec::new() };
        for note in written.note_order.keys().filter_map(|path| self.record(path)) {
            clutter.extend(cluttering_lines(&note, &written));
        }
        Ok(clutter)
    }
}

/// What the events in effect have written.
#[derive(Default)]
struct ToolWriting {
    /// Every Chronicle line, and every line of a new note, as plain text.
    lines: HashSet<String>,
    /// The notes that got such lines, numbered in the order in which each got its first line.
    note_order: BTreeMap<NotePath, usize>,
}

impl ToolWriting {
    fn from_ledger(history: &History) -> Self {
        let mut written = Self::default();
        for event in history.in_effect().filter_map(|header| history.parse(header)) {
            for change in event.direct_changes() {
                match &change.op {
                    Op::Text(edit) if edit.block_id().is_some() => {
                        written.lines.insert(prose::to_plain_line(&edit.after));
                    }
                    Op::File { before: None, after: Some(text) } => {
                        written.lines.extend(text.lines().map(prose::to_plain_line))
                    }
                    _ => continue,
                }
                let rank = written.note_order.len();
                written.note_order.entry(change.note.clone()).or_insert(rank);
            }
        }
        written
    }

    /// True if a tool wrote the fact's statement, and no one has added a paragraph to its note.
    fn includes_fact(&self, fact: &Record) -> bool {
        let expected_paragraphs = if fact.chronicle().is_empty() { 1 } else { 2 };
        self.lines.contains(&fact.statement())
            && prose::paragraphs(&fact.body, fact.outline()).len() <= expected_paragraphs
    }
}

fn cluttering_facts(view: &View<'_>, written: &ToolWriting) -> Vec<Clutter> {
    let mut facts = view.knowledge().facts();
    // Of several equal facts the first is kept: a person's if there is one, and otherwise the oldest.
    facts.sort_by_cached_key(|fact| (written.includes_fact(fact), written.note_order.get(&fact.path)));
    let mut first_by_meaning = HashMap::new();
    let mut clutter = Vec::new();
    for fact in &facts {
        let statement = fact.statement();
        let is_confidential = fact.flag(Property::Confidential);
        let meaning =
            (gist(&statement), fact.truth(), fact.secret, is_confidential, fact.flag(Property::Common));
        let first = *first_by_meaning.entry(meaning).or_insert(fact);
        if !written.includes_fact(fact) {
            continue;
        }
        if first != fact {
            let item = ClutterItem::Fact { repeats: Some(first.clone()) };
            clutter.push(Clutter::new(fact, ClutterKind::Repeated, statement, item));
        } else if is_momentary(&statement) && !is_confidential && !fact.flag(Property::Pinned) {
            clutter.push(Clutter::new(
                fact,
                ClutterKind::Momentary,
                statement,
                ClutterItem::Fact { repeats: None },
            ));
        }
    }
    clutter
}

/// The clutter in one note's Chronicle, newest first. Of several equal lines the newest is kept.
fn cluttering_lines(note: &Arc<Record>, written: &ToolWriting) -> Vec<Clutter> {
    let mut later_meanings = HashSet::new();
    let mut clutter = Vec::new();
    for line in note.chronicle().iter().rev() {
        let Some(reason) = line.reason() else { continue };
        // `toward Jake 1 → 2` and `toward Jake stays 2` have the same subject.
        let mut subject = words(line.change());
        subject.retain(|word| word.parse::<i64>().is_err() && word != "stays");
        let is_repeat = !later_meanings.insert((subject, gist(&reason))) && reason != TIME_PASSED;
        if !is_repeat && !is_momentary(&reason) {
            continue;
        }
        let text = prose::to_plain_line(&line.text);
        if let Some(block_id) = line.block_id.clone()
            && written.lines.contains(&text)
            && !line.text.contains("%%")
        {
            let why = if is_repeat { ClutterKind::Repeated } else { ClutterKind::Momentary };
            clutter.push(Clutter::new(note, why, text, ClutterItem::ChronicleLine { block_id }));
        }
    }
    clutter
}

/// A statement's words without filler. Their order is kept, so "Pip owes Jake" is not "Jake owes Pip".
fn gist(text: &str) -> Vec<String> {
    words(text).into_iter().filter(|word| !FILLER_WORDS.contains(&word.as_str())).collect()
}

fn is_momentary(text: &str) -> bool {
    let text_words = words(text);
    let has_gesture = text_words.iter().any(|word| GESTURES.split(' ').any(|gesture| gesture == word));
    if has_gesture && text_words.iter().filter(|word| !is_function_word(word)).count() <= MAX_GESTURE_WORDS {
        return true;
    }
    let padded = format!(" {} ", text_words.join(" "));
    MOMENTARY_PHRASES.iter().any(|phrase| padded.contains(&format!(" {phrase} ")))
}

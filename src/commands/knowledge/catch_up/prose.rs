//! Picks the sentences of a session note that tell what happened.

use std::ops::Range;
use std::sync::Arc;

use super::passages::MODEL_SUMMARY;
use crate::engine::record::Record;
use crate::markdown::fields::Lookup;
use crate::markdown::readable::{self, Block, BlockKind};
use crate::markdown::words::words;
use crate::model::cues::Cues;
use crate::model::session::sections::{self, Section};
use crate::model::session::text::{SessionText, sections_of};
use crate::model::session::words::SUMMARY_KEYS;

/// A heading with more words than this is a scene's title, even if one of them means "plans".
const MAX_WORDS_IN_PLANS_HEADING: usize = 5;

#[derive(Clone)]
pub struct Sentence {
    pub note: Arc<Record>,
    pub text: String,
    /// For each link, its words in `text` and its target.
    pub links: Vec<(Range<usize>, String)>,
    pub section: Section,
    pub starts_paragraph: bool,
}

impl Sentence {
    pub fn is_question(&self) -> bool {
        self.text.trim_end_matches(['"', '”', '»', ')', '!', ' ']).ends_with(['?', '？'])
    }
}

/// The sentences of a session note. What commands wrote, such as a transcript, is left out, since cues work
/// poorly on dialogue.
pub fn sentences(note: &Arc<Record>, number: i64, cues: &Cues) -> Vec<Sentence> {
    let mut found = Vec::new();
    for summary in SUMMARY_KEYS.iter().flat_map(|key| note.texts(key)) {
        found
            .extend(readable::blocks(&summary).iter().flat_map(|block| split(note, block, Section::Summary)));
    }
    for (block, section) in told_blocks(note, number, cues) {
        if section != Section::Log {
            found.extend(split(note, block, section));
        }
    }
    found
}

/// The blocks that tell what happened in the session. Leaves out the recap of the session before, plans, open
/// questions, table business, and a model's summary.
pub fn told_blocks<'a>(note: &'a Record, number: i64, cues: &Cues) -> Vec<(&'a Block, Section)> {
    let number = u32::try_from(number).ok();
    let mut found = Vec::new();
    let blocks = note.blocks();
    let sections = sections_of(&note.body, blocks, number);
    let own_recap = if sections.contains(&Section::Recap) {
        SessionText::read(&note.body, number).summary
    } else {
        Vec::new()
    };
    for (index, (block, section)) in blocks.iter().zip(sections).enumerate() {
        if block.is_heading() || block.parent.is_some_and(|heading| blocks[heading].text == MODEL_SUMMARY) {
            continue;
        }
        if section == Section::Log {
            found.push((block, section));
            continue;
        }
        let is_told = match section {
            Section::Story | Section::Summary | Section::Ending | Section::Remarks | Section::Aside => true,
            Section::Recap => own_recap.iter().any(|line| block.text.ends_with(&line.text)),
            _ => false,
        };
        let is_plans = |title: &str| {
            let words = words(title.split(':').next().unwrap_or_default());
            words.len() <= MAX_WORDS_IN_PLANS_HEADING
                && words.iter().any(|word| cues.has("plans", word))
                && !words.iter().any(|word| cues.has("day", word) || cues.has("time_of_day", word))
        };
        let is_planned = readable::headings_above(blocks, index)
            .any(|heading| is_plans(&blocks[heading].text))
            || sections::split_label(&block.text).is_some_and(|(label, _)| is_plans(label))
            || block.kind == (BlockKind::Task { is_done: false });
        if is_told && !is_planned && !sections::is_placeholder(&block.text) {
            found.push((block, section));
        }
    }
    found
}

fn split(note: &Arc<Record>, block: &Block, section: Section) -> Vec<Sentence> {
    let sentence = |range: Range<usize>| {
        let inside =
            block.links.iter().filter(|(span, _)| range.start <= span.start && span.end <= range.end);
        let links =
            inside.map(|(span, target)| (span.start - range.start..span.end - range.start, target.clone()));
        Sentence {
            note: note.clone(),
            links: links.collect(),
            section,
            starts_paragraph: range.start == 0,
            text: block.text[range].to_owned(),
        }
    };
    readable::sentences(&block.text).into_iter().map(sentence).collect()
}

//! Quotes the sentences of a note that name a subject.

use std::ops::Range;

use super::Mention;
use super::pattern::{Pattern, Setting};
use super::story_text::{Stretch, searchable};
use super::subjects::short_name;
use crate::engine::record::Record;
use crate::markdown::plain::shortened;
use crate::markdown::readable::{self, Block, BlockKind};
use crate::markdown::words::{self, is_slug};
use crate::model::wording::OwnSection;

const MAX_SENTENCE_CHARS: usize = 500;
/// A neighbouring sentence is added only while the passage stays this short.
const MAX_PASSAGE_BYTES: usize = 340;
/// A sentence this short seldom makes sense alone.
const SHORT_SENTENCE_BYTES: usize = 70;
/// A sentence that starts with one of these refers back to the one before it.
const BACK_REFERENCE_WORDS: [&str; 12] =
    ["he", "she", "it", "his", "her", "this", "there", "er", "он", "она", "il", "elle"];
/// What is under a heading that starts with one of these has not happened yet.
const PLANNING_HEADINGS: [&str; 15] = [
    "prep",
    "preparation",
    "session prep",
    "planning",
    "next session",
    "next time",
    "for next",
    "upcoming",
    "coming up",
    "next steps",
    "looking ahead",
    "looking forward",
    "vorbereitung",
    "nachste sitzung",
    "подготовка",
];

/// Quotes one note.
pub struct Quoter<'a> {
    pub setting: Setting<'a>,
    pub note: &'a Record,
    pub pattern: &'a Pattern,
    pub clues: &'a [String],
}

impl Quoter<'_> {
    /// The mentions in a stretch, in order. Their session is left for the caller to fill in.
    pub fn mentions_in(&self, stretch: &Stretch) -> Vec<Mention> {
        if let Some(reason) = &stretch.reason {
            return Vec::from_iter(self.chronicle_mention(stretch, reason));
        }
        if !stretch.has_any(self.clues) {
            return Vec::new();
        }
        let blocks = stretch.blocks();
        let mut mentions = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let spans = self.spans_in(block);
            if spans.is_empty() || is_planning(blocks, index) {
                continue;
            }
            let heading = block.parent.map_or("", |parent| &blocks[parent].text);
            if let Some(sentence) = self.label_with_what_follows(blocks, index) {
                mentions.push(self.mention(stretch, heading, &sentence, &sentence));
            } else if !block.is_heading() {
                self.quote_sentences(stretch, heading, block, &spans, &mut mentions);
            }
        }
        mentions
    }

    fn spans_in(&self, block: &Block) -> Vec<Range<usize>> {
        let text = searchable(&block.text);
        if block.links.is_empty() && !self.clues.iter().any(|clue| text.contains(clue)) {
            return Vec::new();
        }
        self.pattern.spans_in(block, &self.setting)
    }

    /// Every line of a subject's own Chronicle is about them.
    fn chronicle_mention(&self, stretch: &Stretch, reason: &str) -> Option<Mention> {
        let is_named = || {
            stretch.has_any(self.clues)
                && stretch.blocks().iter().any(|block| !self.spans_in(block).is_empty())
        };
        let is_own = self.pattern.note.as_ref() == Some(&self.note.path);
        (is_own || is_named()).then(|| {
            self.mention(
                stretch,
                self.setting.view.campaign.wording().title(OwnSection::Chronicle),
                reason,
                reason,
            )
        })
    }

    /// A heading or a bullet that is little more than the name introduces what is under it.
    fn label_with_what_follows(&self, blocks: &[Block], index: usize) -> Option<String> {
        let (label, next) = (&blocks[index], blocks.get(index + 1)?);
        let introduces_next = match (label.kind, next.kind) {
            (_, BlockKind::Heading { .. }) | (BlockKind::Heading { level: 1 }, _) => false,
            (BlockKind::Heading { .. }, _) => {
                let mut section = blocks[index + 1..].iter().take_while(|block| !block.is_heading());
                section.all(|block| self.spans_in(block).is_empty())
            }
            (BlockKind::Bullet { depth }, BlockKind::Bullet { depth: next_depth }) => next_depth > depth,
            (BlockKind::Paragraph, _) => label.text.ends_with(':'),
            _ => false,
        };
        if !introduces_next || label.text.len() > SHORT_SENTENCE_BYTES {
            return None;
        }
        let label = self.quote(label, 0..label.text.len());
        let first_sentence = readable::sentences(&next.text).into_iter().next()?;
        Some(format!("{}: {}", label.trim_end_matches([':', '.']), self.quote(next, first_sentence)))
    }

    fn quote_sentences(
        &self,
        stretch: &Stretch,
        heading: &str,
        block: &Block,
        spans: &[Range<usize>],
        mentions: &mut Vec<Mention>,
    ) {
        let sentences = readable::sentences(&block.text);
        for (index, sentence) in sentences.iter().enumerate() {
            let next_span = spans.get(spans.partition_point(|span| span.start < sentence.start));
            if next_span.is_some_and(|span| span.start < sentence.end) {
                let passage = self.quote(block, with_neighbours(&block.text, &sentences, index));
                mentions.push(self.mention(stretch, heading, &self.quote(block, sentence.clone()), &passage));
            }
        }
    }

    /// Part of a block, with the name of its note in place of a link that shows only a file name.
    fn quote(&self, block: &Block, part: Range<usize>) -> String {
        let (mut quoted, mut position) = (String::new(), part.start);
        for (span, target) in &block.links {
            let link_text = &block.text[span.clone()];
            if span.start < position
                || span.end > part.end
                || !is_slug(link_text)
                || !target.ends_with(link_text)
            {
                continue;
            }
            let linked = self.setting.view.follow_link(self.setting.path, target);
            if let Some(row) = linked.filter(|row| row.id() == link_text) {
                quoted += &block.text[position..span.start];
                quoted += short_name(row.name());
                position = span.end;
            }
        }
        quoted + &block.text[position..part.end]
    }

    fn mention(&self, stretch: &Stretch, heading: &str, sentence: &str, passage: &str) -> Mention {
        Mention {
            session: None,
            day: stretch.day,
            path: self.note.source_path.clone(),
            heading: heading.to_owned(),
            sentence: shortened(sentence, MAX_SENTENCE_CHARS),
            passage: shortened(passage, MAX_SENTENCE_CHARS),
            is_secret: false,
        }
    }
}

fn is_planning(blocks: &[Block], index: usize) -> bool {
    let own = blocks[index].is_heading().then_some(index);
    own.into_iter().chain(readable::headings_above(blocks, index)).any(|heading| {
        let title = words::words(&blocks[heading].text).join(" ") + " ";
        PLANNING_HEADINGS
            .iter()
            .any(|start| title.strip_prefix(start).is_some_and(|rest| rest.starts_with(' ')))
    })
}

/// Extends a sentence with the next one, which tends to say what came of it, and with the previous one if the
/// sentence refers back to that.
fn with_neighbours(text: &str, sentences: &[Range<usize>], index: usize) -> Range<usize> {
    let mut passage = sentences[index].clone();
    let is_short = passage.len() < SHORT_SENTENCE_BYTES;
    if let Some(next) = sentences.get(index + 1)
        && (is_short || next.end - passage.start <= MAX_PASSAGE_BYTES)
    {
        passage.end = next.end;
    }
    let sentence = &text[sentences[index].clone()];
    let first_word = words::spans(sentence).next().map(|span| words::folded(&sentence[span]));
    let refers_back = first_word.is_some_and(|word| BACK_REFERENCE_WORDS.contains(&word.as_str()));
    if let Some(previous) = index.checked_sub(1).map(|previous| &sentences[previous])
        && refers_back
        && passage.end - previous.start <= MAX_PASSAGE_BYTES
    {
        passage.start = previous.start;
    }
    passage
}

//! What the game is about, how it should feel, and what must stay out of it, from `canon/premise.md`.

use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::readable::{self, BlockKind};
use crate::markdown::words::name_key;
use crate::model::Property;

/// The file name of the note, without `.md`.
pub const PREMISE_NOTE: &str = "premise";

/// Each part is a list of paragraphs or bullets, without markup.
#[derive(Debug, Default)]
pub struct Premise {
    pub about: Vec<String>,
    pub tone: Vec<String>,
    pub limits: Vec<String>,
}

#[derive(Clone, Copy)]
enum Part {
    About,
    Tone,
    Limits,
}

impl Part {
    fn named(title: &str) -> Option<Self> {
        match name_key(title).as_str() {
            "premise" => Some(Self::About),
            "tone" => Some(Self::Tone),
            "limits" | "limit" | "hard limits" | "lines" | "veils" | "lines and veils" | "lines veils" => {
                Some(Self::Limits)
            }
            _ => None,
        }
    }
}

impl View<'_> {
    /// The path of the note, unless it is secret.
    pub fn premise_path(&self) -> Option<&str> {
        Some(&self.campaign.for_players().special_note(PREMISE_NOTE)?.path)
    }

    /// The same for every audience, since the players agreed to it. `None` unless the note names one of the parts.
    pub fn premise(&self) -> Option<Premise> {
        let note = self.campaign.narrator().record(self.premise_path()?)?;
        Premise::read(&note)
    }
}

impl Premise {
    /// A part may be a property, a section or a labelled line. All other text counts as what the game is about.
    fn read(note: &Record) -> Option<Self> {
        let mut texts: Vec<(Option<Part>, String)> = Vec::new();
        let properties = [
            (Property::Premise, Part::About),
            (Property::Tone, Part::Tone),
            (Property::Limits, Part::Limits),
        ];
        for (property, part) in properties {
            let values = note.list(property).iter();
            texts.extend(values.map(|value| (Some(part), readable::line(&fields::display(value)))));
        }
        let blocks = note.blocks();
        // A label with nothing after it, such as `Limits:`, stands for the bullets below it.
        let mut list_label = None;
        for (index, block) in blocks.iter().enumerate() {
            if matches!(block.kind, BlockKind::Heading { .. } | BlockKind::Paragraph) {
                list_label = None;
            }
            if block.is_heading() || note.is_in_chronicle(index) {
                continue;
            }
            // `# Premise` is only the note's title.
            let is_title = |heading: usize| heading == 0 && blocks[0].kind == BlockKind::Heading { level: 1 };
            let section = readable::headings_above(blocks, index)
                .filter(|&heading| !is_title(heading))
                .find_map(|heading| Part::named(&blocks[heading].text));
            let labelled =
                block.text.split_once(':').and_then(|(label, rest)| Some((Part::named(label)?, rest)));
            match (section, labelled) {
                (Some(Part::Limits), _) | (_, None) => {
                    texts.push((list_label.or(section), block.text.clone()))
                }
                (_, Some((part, rest))) if rest.trim().is_empty() => list_label = Some(part),
                (_, Some((part, rest))) => texts.push((Some(part), rest.trim().to_owned())),
            }
        }
        texts.retain(|(_, text)| !text.is_empty());
        if texts.iter().all(|(part, _)| part.is_none()) {
            return None;
        }
        let mut premise = Self::default();
        for (part, text) in texts {
            match part {
                None | Some(Part::About) => premise.about.push(text),
                Some(Part::Tone) => premise.tone.push(text),
                Some(Part::Limits) => premise.limits.push(text),
            }
        }
        Some(premise)
    }
}

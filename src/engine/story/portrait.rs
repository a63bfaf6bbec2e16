//! What a note says of how someone is referred to, looks and sounds.
//!
//! Each trait may be a property, a section, or a labelled line such as `**Voice:** a whisper`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::engine::record::Record;
use crate::markdown::readable::{self, Block, BlockKind};
use crate::markdown::words::name_key;
use crate::markdown::{fields, line_end, line_start};
use crate::model::fact;
use crate::model::wording::OwnSection;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Trait {
    Pronouns,
    Looks,
    Voice,
    Description,
}

/// What people call each trait, separated by commas.
const LABELS: [(Trait, &str); 4] = [
    (
        Trait::Pronouns,
        "pronouns, pronoun, pronomen, pronoms, pronom, pronombres, pronomes, pronomi, voornaamwoorden, zaimki, \
        zájmena, pronominit, местоимения, займенники, 代词, 代名詞, 대명사",
    ),
    (
        Trait::Looks,
        "appearance, looks, look, physical description, physical appearance, physical traits, distinctive traits, \
        distinctive features, distinguishing features, distinguishing marks, clothing, aussehen, erscheinung, \
        erscheinungsbild, äußeres, apparence, description physique, physique, apariencia, aspecto, descripción física, \
        aparência, aspetto, uiterlijk, wygląd, vzhled, utseende, udseende, ulkonäkö, внешность, внешний вид, облик, \
        зовнішність, 外貌, 外观, 外見, 容姿, 외모",
    ),
    (
        Trait::Voice,
        "voice, speech, speech pattern, speech patterns, speaking style, manner of speech, how they speak, accent, mannerism, \
        mannerisms, stimme, sprechweise, voix, élocution, voz, habla, forma de hablar, fala, voce, parlata, stem, głos, \
        mowa, hlas, röst, stemme, ääni, puhetapa, голос, речь, манера речи, мовлення, 声音, 说话方式, 声, 口調, 목소리, 말투",
    ),
    (
        Trait::Description,
        "description, beschreibung, descripción, descrição, descrizione, beschrijving, opis, popis, beskrivning, \
        beskrivelse, kuvaus, описание, опис, 描述, 简介, 説明, 설명",
    ),
];
/// What stands between the halves of a label such as `Voice and Manner`.
const LABEL_JOINERS: [&str; 9] = ["&", "/", ",", " and ", " und ", " et ", " y ", " e ", " и "];
const MAX_LABEL_BYTES: usize = 60;

static TRAITS_BY_LABEL: LazyLock<FxHashMap<String, Trait>> = LazyLock::new(|| {
    let labels =
        LABELS.iter().flat_map(|&(named, labels)| labels.split(',').map(move |label| (label, named)));
    labels.map(|(label, named)| (name_key(label), named)).collect()
});

fn trait_called(label: &str) -> Option<Trait> {
    if label.len() > MAX_LABEL_BYTES {
        return None;
    }
    let halves = LABEL_JOINERS.iter().filter_map(|joiner| label.split_once(joiner));
    let mut names = [label].into_iter().chain(halves.flat_map(|(first, second)| [first, second]));
    names.find_map(|name| TRAITS_BY_LABEL.get(&name_key(name)).copied())
}

/// A person's traits, each as one line without markup.
#[derive(Debug, Default)]
pub struct Portrait {
    pub pronouns: Option<String>,
    pub looks: Option<String>,
    pub voice: Option<String>,
    pub description: Option<String>,
}

impl Portrait {
    pub(in crate::engine) fn read(note: &Record) -> Self {
        let mut found: Vec<(Trait, String)> = Vec::new();
        for (key, value) in note.fields.iter().filter(|(_, value)| !value.is_null()) {
            found.extend(trait_called(key).map(|named| (named, readable::line(&fields::display(value)))));
        }
        let blocks = note.blocks();
        found.extend((0..blocks.len()).filter_map(|index| trait_in_block(blocks, index)));
        found.retain(|(_, text)| !text.is_empty());

        let texts = |wanted: Trait| {
            found.iter().filter(move |(named, _)| *named == wanted).map(|(_, text)| text.as_str())
        };
        let joined = |wanted: Trait| Some(readable::join(texts(wanted))).filter(|line| !line.is_empty());
        Self {
            pronouns: texts(Trait::Pronouns).next().map(str::to_owned),
            looks: joined(Trait::Looks),
            voice: joined(Trait::Voice),
            description: joined(Trait::Description),
        }
    }
}

/// Returns the trait that a block's own label names, or else that of the nearest heading that names one.
fn trait_in_block(blocks: &[Block], index: usize) -> Option<(Trait, String)> {
    let block = &blocks[index];
    if block.is_heading() {
        return None;
    }
    if let Some((label, text)) = split_label(block)
        && let Some(named) = trait_called(label)
    {
        return Some((named, text.trim().to_owned()));
    }
    let named =
        readable::headings_above(blocks, index).find_map(|heading| trait_called(&blocks[heading].text))?;
    Some((named, block.text.clone()))
}

/// Splits `Voice: a whisper`, or a table's row, into its label and the rest.
fn split_label(block: &Block) -> Option<(&str, &str)> {
    if block.kind == BlockKind::TableRow {
        return block.text.split_once(" · ");
    }
    block.text.split_once([':', '：'])
}

impl Record {
    /// True if the block at this index of [`Self::blocks`] is in the note's Chronicle.
    pub fn is_in_chronicle(&self, index: usize) -> bool {
        let blocks = self.blocks();
        readable::headings_above(blocks, index)
            .any(|heading| OwnSection::Chronicle.has_title(&blocks[heading].text))
    }

    /// True for a line that is only a link to a web page, whose words say nothing without it.
    pub fn is_web_link(&self, block: &Block) -> bool {
        if !self.body.is_char_boundary(block.offset) {
            return false;
        }
        let line = &self.body[line_start(&self.body, block.offset)..line_end(&self.body, block.offset)];
        let is_address =
            block.text.starts_with("http") && block.text.contains("://") && !block.text.contains(' ');
        is_address || line.contains(&format!("[{}](http", block.text))
    }

    /// The index of the block that best introduces the note: its first paragraph or bullet.
    /// The Chronicle, what someone knows, and labelled lines such as `Age: 40` do not count.
    pub fn first_prose(&self) -> Option<usize> {
        const SHORT_LABEL_BYTES: usize = 24;
        let blocks = self.blocks();
        let is_prose = |&index: &usize| {
            let block = &blocks[index];
            let is_knowledge = |heading: usize| fact::name_in_knows_heading(&blocks[heading].text).is_some();
            matches!(block.kind, BlockKind::Paragraph | BlockKind::Bullet { .. })
                && split_label(block).is_none_or(|(label, _)| label.len() > SHORT_LABEL_BYTES)
                && !self.is_in_chronicle(index)
                && !self.is_web_link(block)
                && !readable::headings_above(blocks, index).any(is_knowledge)
        };
        (0..blocks.len()).find(is_prose)
    }
}

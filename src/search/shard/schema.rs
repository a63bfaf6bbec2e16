//! The fields of the index, and how a term's position encodes its passage.
//!
//! Each note is one tantivy document. Its names have the first 1,024 positions, its first passage the
//! next 1,024, and so on. So one list of postings can score a passage, its neighbours and its note.

use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};

pub const POSITIONS_PER_PASSAGE: usize = 1 << 10;
/// Keeps positions within 32 bits.
pub const MAX_PASSAGES: usize = 1 << 21;

pub const TERMS_TOKENIZER: &str = "terms";

/// The text fields have the first ids. See [`IndexPart::field`].
pub const TEXT_FIELD_COUNT: u32 = 6;
/// The document's key.
pub const KEY: Field = Field::from_field_id(6);
/// The number of terms in each passage.
pub const LENGTHS: Field = Field::from_field_id(7);
/// A packed [`DocumentSize`].
pub const SIZE: Field = Field::from_field_id(8);

/// What to look a term up in. Each part has two fields: one for public documents, and one with the
/// next id for the GM's.
#[derive(Debug, Clone, Copy)]
pub enum IndexPart {
    /// The stemmed words of a note's names and passages.
    Text = 0,
    /// The whole phrases that bring a note into a brief.
    Triggers = 2,
    /// The capitalised words and the links of a note's story. They are counted, and have no positions.
    Names = 4,
}

impl IndexPart {
    pub(super) fn field(self, secret: bool) -> Field {
        Field::from_field_id(self as u32 + u32::from(secret))
    }

    /// The fields that an audience may read.
    pub(super) fn fields_for(self, gm: bool) -> impl Iterator<Item = Field> {
        std::iter::once(self.field(false)).chain(gm.then(|| self.field(true)))
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct DocumentSize {
    pub passages: u32,
    pub terms: u32,
}

impl DocumentSize {
    pub(super) fn pack(self) -> u64 {
        (u64::from(self.passages) << 32) | u64::from(self.terms)
    }

    pub(super) fn unpack(packed: u64) -> Self {
        Self { passages: (packed >> 32) as u32, terms: packed as u32 }
    }
}

/// The index of the passage that a position is in, or `None` if it is in the note's names.
pub fn passage_at(position: u32) -> Option<usize> {
    (position as usize / POSITIONS_PER_PASSAGE).checked_sub(1)
}

/// Fields get their ids in the order in which they are added here.
pub fn schema() -> Schema {
    let options = |tokenizer: &str, record: IndexRecordOption| {
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(record);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(false))
    };
    let mut schema = Schema::builder();
    for name in ["text", "secret_text"] {
        schema.add_text_field(name, options(TERMS_TOKENIZER, IndexRecordOption::WithFreqsAndPositions));
    }
    for name in ["triggers", "secret_triggers"] {
        schema.add_text_field(name, options("raw", IndexRecordOption::Basic));
    }
    for name in ["names", "secret_names"] {
        schema.add_text_field(name, options(TERMS_TOKENIZER, IndexRecordOption::WithFreqs));
    }
    for name in ["key", "lengths", "size"] {
        schema.add_u64_field(name, FAST);
    }
    schema.build()
}

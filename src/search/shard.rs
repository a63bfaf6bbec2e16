//! One tantivy segment that never changes once it is written.
//!
//! Each note is a document, and a term's position says in which passage it stands, and where. One
//! list of postings thus scores a passage, its neighbours and its note.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::columnar::Column;
use tantivy::directory::{Directory, MmapDirectory, RamDirectory};
use tantivy::postings::Postings;
use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};
use tantivy::{DocId, DocSet, Index, InvertedIndexReader, SegmentReader, TERMINATED, TantivyDocument, Term};

use super::analysis::Analyzer;
use super::passage::Document;
use super::triggers;
use crate::storage::scan::FileStamp;

/// A field. The one for secret text follows its public twin.
#[derive(Debug, Clone, Copy)]
pub enum Part {
    Text = 0,
    Triggers = 2,
}

const KEY: Field = Field::from_field_id(4);
const LENGTHS: Field = Field::from_field_id(5);

const SIZE: Field = Field::from_field_id(6);

/// The positions that each passage has; the note's names take the first lot.
const PLACES: usize = 1 << 10;
/// Keeps positions within 32 bits.
const MOST_PASSAGES: usize = 1 << 21;

/// The passage that a position is in, unless it is among the names.
pub fn passage_at(position: u32) -> Option<usize> {
    (position as usize / PLACES).checked_sub(1)
}

impl Part {
    fn field(self, secret: bool) -> Field {
        Field::from_field_id(self as u32 + u32::from(secret))
    }
}

fn schema() -> Schema {
    let options = |tokenizer: &str, record: IndexRecordOption| {
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(record);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(false))
    };
    let mut schema = Schema::builder();
    for name in ["text", "secret_text"] {
        schema.add_text_field(name, options("terms", IndexRecordOption::WithFreqsAndPositions));
    }
    for name in ["triggers", "secret_triggers"] {
        schema.add_text_field(name, options("raw", IndexRecordOption::Basic));
    }
    schema.add_u64_field("key", FAST);
    schema.add_u64_field("lengths", FAST);
    schema.add_u64_field("size", FAST);
    schema.build()
}

pub struct Shard {
    folder: Option<PathBuf>,
    fields: Vec<Arc<InvertedIndexReader>>,
    keys: Vec<u64>,
    sizes: Vec<u64>,
    lengths: Column<u64>,
}

impl Shard {
    pub fn in_memory(documents: impl Iterator<Item = Document>, language: &str) -> Self {
        let built =
            build(RamDirectory::create(), documents, language).and_then(|index| Self::of(&index, None));
        built.expect("an index in memory has no disk to fail")
    }

    /// Builds under a temporary name, so that other processes see a whole shard or none.
    pub fn write(
        cache: &Path,
        reader: &str,
        documents: impl Iterator<Item = Document>,
        language: &str,
    ) -> Option<Self> {
        let draft = tempfile::Builder::new().prefix("tmp-").rand_bytes(12).tempdir_in(cache).ok()?;
        build(MmapDirectory::open(draft.path()).ok()?, documents, language).ok()?;
        fs::write(draft.path().join("seal"), seal(draft.path(), reader)?).ok()?;
        let folder = cache.join(draft.path().file_name()?.to_str()?.replacen("tmp-", "shard-", 1));
        fs::rename(draft.path(), &folder).ok()?;
        Self::open(&folder, reader)
    }

    pub fn open(folder: &Path, reader: &str) -> Option<Self> {
        // tantivy trusts its files and panics on damaged ones, so any that was touched is refused.
        (fs::read_to_string(folder.join("seal")).ok()? == seal(folder, reader)?).then_some(())?;
        Self::of(&Index::open(MmapDirectory::open(folder).ok()?).ok()?, Some(folder.to_owned())).ok()
    }

    fn of(index: &Index, folder: Option<PathBuf>) -> tantivy::Result<Self> {
        let segments = index.searchable_segments()?;
        let segment =
            segments.first().ok_or_else(|| tantivy::TantivyError::InternalError("no segment".into()))?;
        let reader = SegmentReader::open(segment)?;
        let column = |name: &str| {
            let mut values = vec![0; reader.max_doc() as usize];
            reader
                .fast_fields()
                .u64(name)
                .map(|column| column.values.get_range(0, &mut values))
                .map(|()| values)
        };
        let (keys, sizes) = (column("key")?, column("size")?);
        let fields =
            (0..4).map(|id| reader.inverted_index(Field::from_field_id(id))).collect::<Result<_, _>>()?;
        Ok(Self { folder, fields, keys, sizes, lengths: reader.fast_fields().u64("lengths")? })
    }

    pub fn folder(&self) -> Option<&PathBuf> {
        self.folder.as_ref()
    }

    pub fn delete(&self) {
        if let Some(folder) = &self.folder {
            let _ = fs::remove_dir_all(folder);
        }
    }

    /// Each document's key.
    pub fn keys(&self) -> &[u64] {
        &self.keys
    }

    /// How many passages a document has, and how many terms.
    pub fn size(&self, document: DocId) -> (u32, u32) {
        let size = self.sizes[document as usize];
        ((size >> 32) as u32, size as u32)
    }

    /// The number of terms in each of a document's passages.
    pub fn lengths(&self, document: DocId) -> impl Iterator<Item = u32> + '_ {
        self.lengths.values_for_doc(document).map(|length| length as u32)
    }

    /// Calls `take` with each document that holds the term, and its positions there.
    pub fn each_holder(&self, part: Part, gm: bool, term: &str, mut take: impl FnMut(DocId, &[u32])) {
        let mut passages = Vec::new();
        for field in
            [false, true].into_iter().filter(|&secret| gm || !secret).map(|secret| part.field(secret))
        {
            let term = Term::from_field_text(field, term);
            let found = self.fields[field.field_id() as usize]
                .read_postings(&term, IndexRecordOption::WithFreqsAndPositions);
            let Ok(Some(mut postings)) = found else { continue };
            while postings.doc() != TERMINATED {
                if matches!(part, Part::Text) {
                    postings.positions(&mut passages);
                }
                take(postings.doc(), &passages);
                postings.advance();
            }
        }
    }
}

fn seal(folder: &Path, reader: &str) -> Option<String> {
    let mut lines = vec![reader.to_owned()];
    for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry.ok()?;
        if entry.file_name() != "seal" && !entry.file_name().to_str()?.starts_with('.') {
            lines.push(format!(
                "{:?} {:?}",
                entry.file_name(),
                FileStamp::of(&fs::metadata(entry.path()).ok()?)
            ));
        }
    }
    Some(lines.join("\n"))
}

fn build(
    directory: impl Directory,
    documents: impl Iterator<Item = Document>,
    language: &str,
) -> tantivy::Result<Index> {
    let tokenizers = TokenizerManager::default();
    tokenizers.register("terms", Terms::default());
    let builder = Index::builder().schema(schema()).tokenizers(tokenizers);
    let settings = tantivy::IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
    // The budget only sizes the first hash table, which grows.
    let mut writer = builder.settings(settings).single_segment_index_writer(directory, 1 << 20)?;
    let mut analyzer = Analyzer::new(language);
    // Every note may have changed since the scan, and a segment with no documents has no columns.
    let mut blank = TantivyDocument::new();
    [KEY, LENGTHS, SIZE].into_iter().for_each(|field| blank.add_u64(field, 0));
    writer.add_document(blank)?;
    for document in documents {
        let mut stored = TantivyDocument::new();
        stored.add_u64(KEY, document.key);
        let mut terms = String::new();
        let mut add = |texts: &mut dyn Iterator<Item = &String>| {
            let mut length = 0;
            for text in texts {
                analyzer.each_term(text, |term| {
                    terms.push_str(term);
                    terms.push(' ');
                    length += 1;
                });
            }
            terms.push('\n');
            length
        };
        add(&mut [&document.name].into_iter().chain(&document.other_names));
        let mut size = 0;
        for passage in document.passages.iter().take(MOST_PASSAGES) {
            let length = add(&mut [&passage.heading, &passage.text].into_iter());
            stored.add_u64(LENGTHS, length);
            size += (1 << 32) + length;
        }
        stored.add_u64(SIZE, size);
        stored.add_text(Part::Text.field(document.secret), &terms);
        for trigger in triggers::terms(&document) {
            stored.add_text(Part::Triggers.field(document.secret), &trigger);
        }
        writer.add_document(stored)?;
    }
    writer.finalize()
}

/// Reads terms that are analysed already: a space ends each, and a line end each passage.
#[derive(Clone, Default)]
struct Terms(Token);

struct TermStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for Terms {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        self.0.position = 0;
        TermStream { rest: text, token: &mut self.0 }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let line = self.rest.trim_start_matches('\n');
        let (passage, place) = (self.token.position / PLACES, self.token.position % PLACES);
        self.token.position = match self.rest.len() - line.len() {
            0 => passage * PLACES + (place + 1).min(PLACES - 1),
            ended => (passage + ended) * PLACES,
        };
        let Some((term, rest)) = line.split_once(' ') else { return false };
        self.rest = rest;
        term.clone_into(&mut self.token.text);
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}

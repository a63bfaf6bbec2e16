//! Writes documents into a new tantivy index with one segment.

use std::iter;

use tantivy::directory::Directory;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer, TokenizerManager};
use tantivy::{Index, IndexSettings, TantivyDocument};

use super::schema::{
    DocumentSize, IndexPart, KEY, LENGTHS, MAX_PASSAGES, POSITIONS_PER_PASSAGE, SIZE, TERMS_TOKENIZER, schema,
};
use crate::search::analysis::Analyzer;
use crate::search::inflection::Inflection;
use crate::search::passage::Document;
use crate::search::proper_names;
use crate::search::triggers;

/// The writer uses its memory budget only to size its first hash table, which grows.
const WRITER_BUDGET_BYTES: usize = 1 << 20;

pub fn build_index(
    directory: impl Directory,
    documents: impl Iterator<Item = Document>,
    language: &str,
) -> tantivy::Result<Index> {
    let tokenizers = TokenizerManager::default();
    tokenizers.register(TERMS_TOKENIZER, TermsTokenizer::default());
    let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
    let builder = Index::builder().schema(schema()).tokenizers(tokenizers).settings(settings);
    let mut writer = builder.single_segment_index_writer(directory, WRITER_BUDGET_BYTES)?;
    // A segment with no documents has no columns and cannot be opened. `documents` is empty if every
    // note changed since the scan, so a placeholder goes in first.
    let mut placeholder = TantivyDocument::new();
    for field in [KEY, LENGTHS, SIZE] {
        placeholder.add_u64(field, 0);
    }
    writer.add_document(placeholder)?;
    let mut analyzer = Analyzer::new(language);
    let inflection = Inflection::of(language);
    for document in documents {
        writer.add_document(to_tantivy(&document, &mut analyzer, &inflection))?;
    }
    writer.finalize()
}

fn to_tantivy(document: &Document, analyzer: &mut Analyzer, inflection: &Inflection) -> TantivyDocument {
    let mut output = TantivyDocument::new();
    output.add_u64(KEY, document.key);
    let mut terms = String::new();
    append_line_of_terms(&mut terms, iter::once(&document.name).chain(&document.other_names), analyzer);
    let mut size = DocumentSize::default();
    for passage in document.passages.iter().take(MAX_PASSAGES) {
        let length = append_line_of_terms(&mut terms, [&passage.heading, &passage.text], analyzer);
        output.add_u64(LENGTHS, length.into());
        size.passages += 1;
        size.terms += length;
    }
    output.add_u64(SIZE, size.pack());
    output.add_text(IndexPart::Text.field(document.secret), &terms);
    let names = proper_names::terms::of(document, inflection);
    if !names.is_empty() {
        output.add_text(IndexPart::Names.field(document.secret), &names);
    }
    for trigger in triggers::terms(document, inflection) {
        output.add_text(IndexPart::Triggers.field(document.secret), &trigger);
    }
    output
}

/// Appends the terms of `texts` in the form that [`TermsTokenizer`] reads, and returns their number.
fn append_line_of_terms<'a>(
    output: &mut String,
    texts: impl IntoIterator<Item = &'a String>,
    analyzer: &mut Analyzer,
) -> u32 {
    let mut count = 0;
    for text in texts {
        analyzer.each_term(text, |term| {
            output.push_str(term);
            output.push(' ');
            count += 1;
        });
    }
    output.push('\n');
    count
}

/// Reads terms that have been analysed already. A space ends each term, and a newline each passage.
#[derive(Clone, Default)]
struct TermsTokenizer(Token);

struct TermStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for TermsTokenizer {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        self.0.position = 0;
        TermStream { rest: text, token: &mut self.0 }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let line = self.rest.trim_start_matches('\n');
        let newlines = self.rest.len() - line.len();
        let offset_in_passage = self.token.position % POSITIONS_PER_PASSAGE;
        let passage_start = self.token.position - offset_in_passage;
        self.token.position = if newlines > 0 {
            passage_start + newlines * POSITIONS_PER_PASSAGE
        } else {
            // Terms that do not fit in their passage all share its last position.
            passage_start + (offset_in_passage + 1).min(POSITIONS_PER_PASSAGE - 1)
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

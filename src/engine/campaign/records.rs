//! Reads a file as a row for the catalogue, or as a record for the GM or the narrator.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Campaign, File};
use crate::engine::record::Record;
use crate::markdown::fields::Key;
use crate::markdown::{Fields, Note};
use crate::model::Settings;
use crate::model::dialect::Translator;
use crate::model::identity::Identity;
use crate::search::Row;
use crate::search::row::RowFlag;
use crate::storage::change;

impl File {
    pub(super) fn make_row(&self, path: &str, settings: &Settings, links_to_secret: bool) -> Row {
        let identity =
            self.identity.get_or_init(|| Identity::of(path, &self.note, settings, links_to_secret));
        let row = Row::new(path, &self.note, identity, settings, links_to_secret);
        if self.foreign_encoding.is_some() { row.with_flag(RowFlag::HasParseErrors) } else { row }
    }
}

impl Campaign {
    pub fn identity(&self, row: &Row, note: &Note) -> Identity {
        Identity::of(&row.path, note, self.settings(), row.is(RowFlag::LinksToSecret))
    }

    /// The name, type and secret parts of the note at `row`, whose text is `file`.
    pub fn identity_of<'f>(&self, row: &Row, file: &'f File) -> &'f Identity {
        file.identity.get_or_init(|| self.identity(row, &file.note))
    }

    /// A note's properties under Palimpsest's own keys, secrets included.
    pub fn fields_of<'f>(&self, row: &Row, file: &'f File) -> &'f Fields {
        self.identity_of(row, file).fields(&file.note)
    }

    /// Returns `None` for a file that is not a story note, such as the time file or a proposal.
    pub fn translator<'a>(&'a self, path: &'a str, file: &'a File) -> Option<Translator<'a>> {
        Some(self.identity_of(self.row(path)?, file).translator(path, &file.note, self.settings()))
    }

    /// Every value in a file that an edit in the ledger can name, or `None` if it cannot be read.
    pub fn recorded_values(&self, path: &str) -> Option<Fields> {
        let file = self.file(path).ok()??;
        match self.translator(path, &file) {
            Some(translator) => Some(translator.all_values()),
            None => change::fields_of(path, file.note.text()).ok(),
        }
    }

    /// The line on which a file has a property, given by Palimpsest's own key, or 1 if the file lacks it.
    pub fn line_of(&self, path: &str, file: &File, key: impl Key) -> usize {
        self.translator(path, file).map_or_else(|| file.note.line_of(key), |note| note.line_of(key.key()))
    }

    /// The secret parts of a note's body.
    pub fn secret_spans(&self, row: &Row, file: &File) -> Vec<Range<usize>> {
        self.identity_of(row, file).secrets.iter().map(|secret| secret.span.clone()).collect()
    }

    /// A note with its secrets.
    pub(in crate::engine) fn gm_record(&self, row: &Row) -> Option<Arc<Record>> {
        let file = self.file_of(row)?;
        let make = || self.make_record(row, &file, self.fields_of(row, &file).clone(), file.note.body());
        Some(file.gm_record.get_or_init(make).clone())
    }

    /// A note without its secrets, or `None` if all of it is secret.
    pub(in crate::engine) fn public_record(&self, row: &Row) -> Option<Arc<Record>> {
        let file = self.file_of(row)?;
        if let Some(record) = file.public_record(self.secrecy_version) {
            return Some(record);
        }
        // Judged from the text and not from the row: the note may have turned secret since the scan.
        let identity = self.identity_of(row, &file);
        if identity.hidden_by.is_some() {
            return None;
        }
        let public_body = identity.public_body(&file.note);
        let fields = self.redact_fields(&row.path, identity.fields(&file.note));
        let body = self.redact_prose(&row.path, &public_body);
        let record = if body == file.note.body() && fields == *identity.fields(&file.note) {
            file.gm_record.get_or_init(|| self.make_record(row, &file, fields, &body)).clone()
        } else {
            self.make_record(row, &file, fields, &body)
        };
        // Whether `![[note#part]]` is shown depends on that note's text, which `secrecy_version` does not
        // track.
        let may_embed_a_part = public_body
            .split("![")
            .skip(1)
            .any(|rest| rest.lines().next().is_some_and(|line| line.contains('#')));
        if !may_embed_a_part {
            file.keep_public_record(self.secrecy_version, record.clone());
        }
        Some(record)
    }

    /// If many of `rows` have not been read yet, reads and parses them on all cores.
    pub(in crate::engine) fn read_ahead(&self, rows: &[&Row], gm: bool) {
        const MANY: usize = 16;
        if rows.len() < MANY {
            return;
        }
        let is_unread = |row: &&&Row| self.is_catalogued(row) && self.snapshot.parsed(&row.path).is_none();
        let unread: Vec<&&Row> = rows.iter().filter(is_unread).collect();
        if unread.len() >= MANY {
            unread
                .par_iter()
                .for_each(|row| drop(if gm { self.gm_record(row) } else { self.public_record(row) }));
        }
    }

    fn make_record(&self, row: &Row, file: &File, fields: Fields, body: &str) -> Arc<Record> {
        let identity = self.identity_of(row, file);
        let body = body.trim_start_matches(['\r', '\n']).trim_end();
        Arc::new(Record {
            path: row.path.clone(),
            source_path: if row.is(RowFlag::Unwritten) {
                self.source_path(row).into()
            } else {
                row.path.clone()
            },
            kind: identity.kind,
            status: identity.status,
            name: identity.name.clone(),
            secret: identity.hidden_by.is_some(),
            fields,
            body: if body.contains('\r') { body.replace("\r\n", "\n") } else { body.to_owned() },
            derived: Default::default(),
        })
    }
}

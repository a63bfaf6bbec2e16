//! One version of one file, with everything that has been worked out from its text.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::SecrecyVersion;
use crate::engine::record::Record;
use crate::markdown::Note;
use crate::model::identity::Identity;
use crate::search::passage::Document;

/// The text never changes, so each thing below is computed at most once, however many requests use it.
#[derive(Debug)]
pub struct File {
    pub note: Note,
    /// The file's encoding, if it is not UTF-8. Such a file is read but never written.
    pub foreign_encoding: Option<&'static str>,
    pub(super) identity: OnceLock<Identity>,
    pub(super) gm_record: OnceLock<Arc<Record>>,
    /// What the narrator sees also depends on which other notes are secret.
    public_record: Mutex<Option<(SecrecyVersion, Arc<Record>)>>,
    /// The note cut into passages: for the narrator, and for the GM.
    pub(in crate::engine) documents: [OnceLock<Arc<Document>>; 2],
}

impl File {
    pub fn new(note: Note, foreign: Option<&'static str>) -> Self {
        Self {
            note,
            foreign_encoding: foreign,
            identity: OnceLock::new(),
            gm_record: OnceLock::new(),
            public_record: Mutex::default(),
            documents: Default::default(),
        }
    }

    pub(super) fn public_record(&self, version: SecrecyVersion) -> Option<Arc<Record>> {
        let cached = self.public_record.lock().unwrap_or_else(PoisonError::into_inner);
        cached.as_ref().filter(|(made_for, _)| *made_for == version).map(|(_, record)| record.clone())
    }

    pub(super) fn keep_public_record(&self, version: SecrecyVersion, record: Arc<Record>) {
        *self.public_record.lock().unwrap_or_else(PoisonError::into_inner) = Some((version, record));
    }
}

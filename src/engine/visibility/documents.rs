//! The documents that one audience searches: those of the shared index, less what it may not read.

use std::sync::Arc;

use super::{View, Viewer};
use crate::search::Row;
use crate::search::passage::{self, Document};
use crate::search::proper_names::terms::StoryDetails;
use crate::search::rank::{Corpus, HiddenPassages};
use crate::search::row::RowFlag;
use crate::search::shard::Shard;

impl View<'_> {
    pub(super) fn corpus(&self, rows: &[&Row]) -> Corpus {
        let mut unindexed = Vec::new();
        let mut keys = Vec::with_capacity(rows.len());
        let mut hidden = Vec::new();
        for (note, row) in rows.iter().enumerate() {
            if let Some(passages) = self.hidden_passages(row)
                && self.reads_index(row)
            {
                hidden.push((note, passages));
            }
            let document = if self.reads_index(row) { None } else { self.document(row) };
            keys.push(document.as_ref().map_or(passage::key_for(row, self.is_gm()), |document| document.key));
            unindexed.extend(document.map(Arc::unwrap_or_clone));
        }
        let mut shards = self.campaign.shards(self.is_gm());
        if !unindexed.is_empty() {
            shards.push(Arc::new(Shard::in_memory(unindexed.into_iter(), &self.settings().language)));
        }
        let mut corpus = Corpus::new(shards, &keys, self.is_gm());
        for (note, passages) in hidden {
            corpus.hide(note, passages);
        }
        corpus
    }

    /// The passages of a note's public document that come from a property which names a secret note.
    fn hidden_passages(&self, row: &Row) -> Option<HiddenPassages> {
        let may_have_some = row.is(RowFlag::SearchedPropertyRefers)
            && !self.is_gm()
            && row.values().any(|name| self.campaign.may_lead_to_a_secret(name));
        if !may_have_some {
            return None;
        }
        let passages_of = |fields| passage::property_passages(fields, self.settings(), false);
        let file = self.campaign.file_of(row)?;
        let public_fields = self.campaign.redact_fields(&row.path, file.note.fields());
        let (all, visible) = (passages_of(file.note.fields()), passages_of(&public_fields));
        let hidden: Vec<usize> = (0..all.len()).filter(|&index| !visible.contains(&all[index])).collect();
        if hidden.is_empty() { None } else { Some(HiddenPassages(hidden)) }
    }

    /// True if the shared index holds this note as this audience reads it.
    fn reads_index(&self, row: &Row) -> bool {
        self.campaign.is_catalogued(row)
            && !matches!(&self.viewer, Viewer::Character(perspective) if !perspective.reads_as_narrator(row))
    }

    pub(super) fn document(&self, row: &Row) -> Option<Arc<Document>> {
        let record = self.record(&row.path)?;
        let file = self.campaign.file_of(row)?;
        let make = || Arc::new(Document::of(row, &file.note, self.settings(), self.is_gm()));
        let document = file.documents[usize::from(self.is_gm())].get_or_init(make);
        if self.character().is_none() || self.reads_index(row) {
            let Some(hidden) = self.hidden_passages(row) else { return Some(document.clone()) };
            return Some(Arc::new(document.without(&hidden)));
        }
        Some(Arc::new(Document {
            // A character's version of the note needs a key that the shared index does not have. Any such key
            // will do.
            key: passage::key_for(row, false).rotate_left(17),
            other_names: self.campaign.identity_of(row, &file).triggers.clone(),
            passages: passage::passages(&record.name, &record.fields, &record.body, self.settings(), false),
            story: StoryDetails::of(row, &record.fields, &record.body, self.settings(), false),
            ..Document::clone(document)
        }))
    }
}

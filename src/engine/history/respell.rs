//! Gives stored changes the links that their note has today.
//!
//! When Jake's note is renamed, Obsidian turns each `[[jake]]` into `[[Jake Marsh]]`. The lines and values
//! that a change wrote are then no longer in the note letter for letter.

use std::borrow::Cow;
use std::cell::OnceCell;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::History;
use super::likeness::{has_title, title_of};
use crate::engine::campaign::Campaign;
use crate::markdown::link::{self, Link};
use crate::markdown::words::name_key;
use crate::model::settings::last_part;
use crate::model::{Kind, NotePath, identity};
use crate::search::Row;
use crate::search::row::RowFlag;
use crate::storage::change::revert::line_with_block_id;
use crate::storage::change::{Change, Op};

/// For one note, maps each link target that has been respelt to its new spelling.
#[derive(Default)]
pub struct Spellings(FxHashMap<String, String>);

impl Spellings {
    /// Compares the links that `changes` wrote with those in `text`, which the note at `path` has today.
    pub fn find(history: &History, campaign: &Campaign, path: &str, text: &str, changes: &[&Change]) -> Self {
        let links: Vec<_> = changes.iter().map(|change| change.links()).collect();
        let mut spellings = Self::default();
        if links.iter().all(|[_, after]| after.is_empty()) {
            return spellings;
        }
        let present = link::find(text);
        let spelling = |link: &Link| &text[link.target_span.clone()];
        let mut settled: FxHashSet<&str> = present.iter().map(spelling).collect();
        let leads_to = |link: &Link| -> Option<&NotePath> {
            let name = last_part(&link.target);
            let row = campaign
                .linked(path, &link.target, Kind::ANY)
                .or_else(|| campaign.linked(path, name, Kind::ANY));
            row.map(|row| &row.path).or_else(|| history.moved.renamed_from(name))
        };
        // A link that a tool respelt, as `rename-entity` does, gets its old spelling back from that change.
        for [before, after] in &links {
            for (old, written) in before {
                let is_kept = after.iter().any(|(_, other)| other == written);
                if !is_kept
                    && after.iter().any(|(new, _)| leads_to(new).is_some() && leads_to(new) == leads_to(old))
                {
                    settled.insert(written);
                }
            }
        }
        let by_title = OnceCell::new();
        for (change, [_, after]) in changes.iter().zip(&links) {
            for (index, (old, written)) in after.iter().enumerate() {
                if settled.contains(written.as_str()) {
                    continue;
                }
                let new = match leads_to(old) {
                    Some(note) => {
                        settled.insert(written);
                        let same =
                            present.iter().filter(|new| new.wiki == old.wiki && leads_to(new) == Some(note));
                        same.min_by_key(|new| last_part(&new.target) != identity::stem(note)).map(spelling)
                    }
                    None => target_in_same_line(change, index, text).or_else(|| {
                        let by_title = by_title.get_or_init(|| links_by_title(campaign, path, &present));
                        by_title
                            .get(&name_key(last_part(&old.target)))?
                            .filter(|new| new.wiki == old.wiki)
                            .map(spelling)
                    }),
                };
                spellings.0.extend(new.map(|new| (written.clone(), new.to_owned())));
            }
        }
        spellings
    }

    /// Mends the links that would lead nowhere once `changes` have given properties their old values back.
    /// It reads the other notes only if there is such a link.
    pub fn mend_old_values(&mut self, campaign: &Campaign, path: &str, changes: &[&Change]) {
        for change in changes.iter().filter(|change| matches!(change.op, Op::Field(_))) {
            let [before, after] = change.links();
            for (old, written) in before {
                let is_replaced = after.iter().all(|(_, other)| *other != written);
                if !is_replaced
                    || !old.wiki
                    || self.0.contains_key(&written)
                    || campaign.linked(path, &old.target, Kind::ANY).is_some()
                {
                    continue;
                }
                let name = name_key(last_part(&old.target));
                let rows: Vec<&Row> = campaign.rows().filter(|row| !row.is(RowFlag::Secret)).collect();
                let titled: Vec<&Row> =
                    rows.into_par_iter().filter(|row| has_title(campaign, row, &name)).collect();
                if let [only] = titled[..] {
                    self.0.insert(written, identity::stem(&only.path).to_owned());
                }
            }
        }
    }

    pub fn apply<'a>(&self, change: &'a Change) -> Cow<'a, Change> {
        if self.0.is_empty() {
            return Cow::Borrowed(change);
        }
        Cow::Owned(change.with_link_targets(&|_, written| self.0.get(written).cloned()))
    }
}

/// The links of the note at `path`, by the folded titles of their notes. A title that two notes have gives `None`.
fn links_by_title<'a>(
    campaign: &Campaign,
    path: &str,
    links: &'a [Link],
) -> FxHashMap<String, Option<&'a Link>> {
    let (mut by_title, mut seen) = (FxHashMap::default(), FxHashSet::default());
    for link in links {
        if let Some(row) = campaign.linked(path, &link.target, Kind::ANY)
            && seen.insert(&row.path)
            && let Some(file) = campaign.file_of(row)
            && let Some(title) = title_of(file.note.outline())
        {
            by_title.entry(name_key(title)).and_modify(|only| *only = None).or_insert(Some(link));
        }
    }
    by_title
}

/// The target of the link at `index` in the line that `change` added, if nothing but its links has changed.
fn target_in_same_line<'a>(change: &Change, index: usize, text: &'a str) -> Option<&'a str> {
    let Op::Text(edit) = &change.op else { return None };
    let line = &text[line_with_block_id(text, edit.block_id()?)?];
    let without_links = |line: &str| link::replace_links(line.trim(), |_| Some("[[]]".to_owned()));
    if without_links(line) != without_links(&edit.after) {
        return None;
    }
    Some(&line[link::find(line).get(index)?.target_span.clone()])
}

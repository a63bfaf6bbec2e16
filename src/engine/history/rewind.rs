//! Earlier states of the campaign, from the ledger or from git. They exist only in memory.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::History;
use super::respell::Spellings;
use crate::engine::campaign::{Campaign, Versions};
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::Note;
use crate::markdown::fields::same_key;
use crate::model::wording::OwnSection;
use crate::model::{EventId, NotePath, Property};
use crate::storage::change::{Change, Op, revert};
use crate::storage::ledger::{ChangeKind, EventHeader};
use crate::storage::paths::{self, PROPOSALS, TEMPORAL_INDEX};
use crate::storage::{git, scan};

/// Properties that change often, and have no bearing on a note's name, type or secrecy.
const ROUTINE_PROPERTIES: [Property; 9] = [
    Property::ClockFilled,
    Property::GmNextTickDay,
    Property::GmRelationships,
    Property::Gold,
    Property::Holders,
    Property::Inventory,
    Property::LastUpdated,
    Property::NextTickDay,
    Property::Relationships,
];

/// The campaign as it was at a git revision. A campaign that was wound back accepts only the tags of its own
/// session and earlier ones.
pub fn at_revision(campaign: &Campaign, revision: &str) -> Result<Campaign> {
    let mut earlier = match campaign.past() {
        Some(past) => {
            ensure_not_later(revision, past.session)?;
            past.today.clone()
        }
        None => campaign.clone(),
    };
    earlier.put_all(versions_at_commit(&earlier, &git::commit_of(campaign.root(), revision)?)?);
    Ok(earlier)
}

fn ensure_not_later(revision: &str, session: i64) -> Result<()> {
    if git::session_of_tag(revision).is_some_and(|tagged| tagged <= session) {
        return Ok(());
    }
    Err(Error::new(Code::Usage, format!("`{revision}` may be later than session {session}")).with_hint(
        Hint::from(format!("name the tag of a session up to `session-{session}`"))
            .or(Hint::new("leave {} out", [hint::argument("as_of")])),
    ))
}

/// A commit's versions of the notes, the proposals and the time file, where they differ from the working
/// tree.
pub(super) fn versions_at_commit(campaign: &Campaign, commit: &str) -> Result<Versions> {
    let mut paths = git::changed_since(campaign.root(), commit)?;
    paths.retain(|path| {
        path == TEMPORAL_INDEX || path.starts_with(PROPOSALS) || scan::is_note(path, campaign.settings())
    });
    let texts = git::texts_at(campaign.root(), commit, &paths)?;
    Ok(paths.into_par_iter().zip(texts).map(|(path, text)| (path.into(), text.map(Note::parse))).collect())
}

/// The campaign before and after one session.
pub struct SessionStates {
    pub start: Campaign,
    pub end: Campaign,
    /// The files to compare: those that the session touched and, with `needs_every_file`, those touched
    /// since.
    pub changed_paths: BTreeSet<NotePath>,
}

impl History {
    /// Rewinds `campaign` to both ends of a session.
    ///
    /// Unless `needs_every_file` is set, a note that the session did not touch is rewound only far enough for
    /// links to resolve correctly: later routine edits, such as a clock's ticks, may stay in it.
    pub(super) fn session_states(
        &self,
        campaign: &Campaign,
        session: i64,
        needs_every_file: bool,
    ) -> SessionStates {
        let to_start = Rewind::new(self, |header| header.session == session);
        let to_end = Rewind::new(self, |header| header.session > session);
        let mut changed_paths: BTreeSet<NotePath> = to_start.files.keys().cloned().collect();
        if needs_every_file {
            changed_paths.extend(to_end.files.keys().cloned());
        }
        let end = to_end.apply(campaign, |path| changed_paths.contains(path));
        SessionStates { start: to_start.apply(&end, |_| true), end, changed_paths }
    }
}

/// A plan for taking some events back, as far as the ledger alone can tell what was there before.
///
/// It is made from the events' headers. If it turns out that one of the events created a file, the
/// later edits to that file are never parsed.
pub(super) struct Rewind<'a> {
    history: &'a History,
    files: BTreeMap<NotePath, FileRewind<'a>>,
}

/// How to get one file's earlier text.
struct FileRewind<'a> {
    origin: Origin<'a>,
    /// The edits to revert in the origin's text, newest first.
    edits: Vec<ChangeRef<'a>>,
}

enum Origin<'a> {
    /// The file that the campaign has at this path.
    File(&'a NotePath),
    /// The text that this change recorded when it removed the file.
    Removal(ChangeRef<'a>),
    /// The file did not exist.
    Missing,
}

#[derive(Clone, Copy)]
struct ChangeRef<'a> {
    event: &'a EventHeader,
    index: usize,
}

impl<'a> FileRewind<'a> {
    fn new(origin: Origin<'a>) -> Self {
        Self { origin, edits: Vec::new() }
    }
}

impl<'a> Rewind<'a> {
    /// Plans to take back the events in effect that pass `is_chosen`.
    fn new(history: &'a History, is_chosen: impl Fn(&EventHeader) -> bool) -> Self {
        let mut rewind = Self { history, files: BTreeMap::new() };
        for event in history.in_effect().rev().filter(|header| is_chosen(header)) {
            for index in (0..event.changes.len()).rev().filter(|&index| event.changes[index].is_direct) {
                rewind.add(ChangeRef { event, index });
            }
        }
        rewind
    }

    /// Plans to take back every change of these events. An undo among them is taken back like any other.
    pub fn of_events(history: &'a History, ids: &FxHashSet<EventId>) -> Self {
        let mut rewind = Self { history, files: BTreeMap::new() };
        for event in history.headers().iter().rev().filter(|header| ids.contains(&header.id)) {
            for index in (0..event.changes.len()).rev() {
                rewind.add(ChangeRef { event, index });
            }
        }
        rewind
    }

    fn add(&mut self, change: ChangeRef<'a>) {
        let header = &change.event.changes[change.index];
        let path = &header.note;
        let earlier = match &header.kind {
            ChangeKind::Field | ChangeKind::Text => {
                let file =
                    self.files.entry(path.clone()).or_insert_with(|| FileRewind::new(Origin::File(path)));
                file.edits.push(change);
                return;
            }
            ChangeKind::Create => FileRewind::new(Origin::Missing),
            ChangeKind::Remove => FileRewind::new(Origin::Removal(change)),
            ChangeKind::Move { to } => {
                let moved = self.files.insert(to.clone(), FileRewind::new(Origin::Missing));
                moved.unwrap_or_else(|| FileRewind::new(Origin::File(to)))
            }
        };
        self.files.insert(path.clone(), earlier);
    }

    /// The campaign with the events taken back. A file that fails `must_be_exact` is left as it is if
    /// all its edits are routine.
    fn apply(&self, campaign: &Campaign, must_be_exact: impl Fn(&NotePath) -> bool + Sync) -> Campaign {
        let is_needed = |path: &NotePath| must_be_exact(path) || !self.is_routine(path, &self.files[path]);
        let mut earlier = campaign.clone();
        earlier.put_all(self.versions(campaign, is_needed));
        earlier
    }

    /// The earlier version of each file that the events changed, and that passes `is_wanted`.
    pub fn versions(&self, campaign: &Campaign, is_wanted: impl Fn(&NotePath) -> bool + Sync) -> Versions {
        let files = self.files.par_iter().filter(|(path, _)| is_wanted(path));
        files
            .map(|(path, file)| (path.clone(), self.earlier_text(campaign, path, file).map(Note::parse)))
            .collect()
    }

    /// The later path of each file that the events moved, by its earlier path.
    pub fn moves(&self) -> BTreeMap<NotePath, NotePath> {
        let mut moves = BTreeMap::new();
        for (path, file) in &self.files {
            if let Origin::File(later_path) = file.origin
                && later_path != path
            {
                moves.insert(path.clone(), later_path.clone());
            }
        }
        moves
    }

    fn change(&self, change: ChangeRef<'a>) -> Option<&'a Change> {
        self.history.event(change.event)?.changes.get(change.index)
    }

    fn op(&self, change: ChangeRef<'a>) -> Option<&'a Op> {
        Some(&self.change(change)?.op)
    }

    /// True if the file stays at its path, and only its Chronicle and [`ROUTINE_PROPERTIES`] were edited.
    fn is_routine(&self, path: &NotePath, file: &FileRewind<'a>) -> bool {
        let is_routine_edit = |change: &ChangeRef<'a>| match self.op(*change) {
            Some(Op::Field(edit)) => {
                ROUTINE_PROPERTIES.iter().any(|&property| same_key(edit.path.key(), property))
            }
            Some(Op::Text(edit)) => {
                edit.section.as_deref().is_some_and(|title| OwnSection::Chronicle.has_title(title))
            }
            _ => false,
        };
        matches!(file.origin, Origin::File(origin) if origin == path)
            && file.edits.iter().all(is_routine_edit)
    }

    /// Returns `None` if the file did not exist, or cannot be read.
    fn earlier_text(&self, campaign: &Campaign, path: &NotePath, file: &FileRewind<'a>) -> Option<String> {
        let revert_edits = |text: &str| {
            let changes: Vec<&Change> = file.edits.iter().filter_map(|change| self.change(*change)).collect();
            let spellings = Spellings::find(self.history, campaign, path, text, &changes);
            let changes: Vec<_> = changes.into_iter().map(|change| spellings.apply(change)).collect();
            revert::rewind(path, text, &changes.iter().map(|change| &change.op).collect::<Vec<_>>())
        };
        match file.origin {
            Origin::File(origin) => {
                // A path from the ledger must not lead to a file outside the campaign.
                paths::ensure_writable(origin).ok()?;
                Some(revert_edits(campaign.file(origin).ok()??.note.text()))
            }
            Origin::Removal(change) => match self.op(change)? {
                Op::File { before: Some(text), .. } => Some(revert_edits(text)),
                _ => None,
            },
            Origin::Missing => None,
        }
    }
}

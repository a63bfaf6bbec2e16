//! The only way from a [`View`] to the ledger and to other states of the campaign. Everything that
//! these methods return has been filtered for the view's audience.

use std::collections::BTreeSet;

use super::History;
use super::dependencies::refers_to;
use super::forks::Fork;
use super::likeness::title_of;
use super::logged_event::{LoggedCall, LoggedEvent};
use super::rewind::at_revision;
use super::story_changes::{StoryChange, between};
use super::visible::{EventFilter, VisibleChange, VisibleEvent};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::{Problem, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::words::slug;
use crate::model::{EventId, Kind, NotePath, Property};
use crate::storage::change::{CallRecord, Change, Event};
use crate::storage::ledger::ChangeKind;

/// The ledger as one audience may see it.
pub struct VisibleHistory<'a> {
    view: View<'a>,
    filter: EventFilter<'a>,
    history: History,
}

impl<'a> View<'a> {
    /// Reads the ledger.
    pub fn history(&self) -> Result<VisibleHistory<'a>> {
        let history = History::of(self.campaign)?;
        Ok(VisibleHistory { view: self.clone(), filter: EventFilter::new(self), history })
    }

    /// The `forked-ledger` warnings, if a merge is the last thing that happened to the ledger.
    /// Otherwise this reads only the ledger's end, so it is cheap enough for every `status`.
    pub fn fresh_forks(&self) -> Result<Vec<Problem>> {
        History::fresh_forks(self)
    }

    /// What has changed in the story since these files had these texts. `None` means that the file
    /// did not exist.
    pub fn changes_since(&self, earlier_texts: Vec<(NotePath, Option<String>)>) -> Vec<StoryChange> {
        let mut earlier = self.campaign.clone();
        let mut paths = BTreeSet::new();
        for (path, text) in earlier_texts {
            earlier.put(&path, text);
            paths.insert(path);
        }
        between(&earlier, self.campaign, self, &paths)
    }

    /// The session that this view was wound back to, if it was.
    pub fn as_of(&self) -> Option<i64> {
        self.campaign.past().map(|past| past.session)
    }

    /// What changed in the story between two git revisions. With no `to`, the newer side is the working tree.
    pub fn changes_between_revisions(&self, from: &str, to: Option<&str>) -> Result<Vec<StoryChange>> {
        let old = at_revision(self.campaign, from)?;
        let new = match to {
            Some(to) => at_revision(self.campaign, to)?,
            None => self.campaign.clone(),
        };
        let paths = old.edited_paths().chain(new.edited_paths()).cloned().collect();
        Ok(between(&old, &new, self, &paths))
    }
}

impl VisibleHistory<'_> {
    /// The `torn-ledger-line` and `forked-ledger` warnings.
    pub fn warnings(&self) -> Vec<Problem> {
        self.history.warnings(&self.view)
    }

    /// The `torn-ledger-line` warnings alone.
    pub fn torn_lines(&self) -> Vec<Problem> {
        self.history.torn_lines(&self.view)
    }

    /// The properties that two copies of the campaign changed independently, and that nothing has settled.
    pub fn forks(&self) -> Vec<Fork> {
        self.history.forks(&self.view)
    }

    /// The `overwritten-change` warnings: notes that have lost a change of this session or the last.
    pub fn overwritten_changes(&self) -> Vec<Problem> {
        self.history.overwritten_changes(&self.view)
    }

    /// What tools changed in the story during a session and the downtime after it.
    pub fn changes_in_session(&self, session: i64) -> Vec<StoryChange> {
        // A change to one note, such as the scene, can change what a character sees of any other.
        let needs_every_file = self.view.character().is_some();
        let states = self.history.session_states(self.view.campaign, session, needs_every_file);
        between(&states.start, &states.end, &self.view, &states.changed_paths)
    }

    /// The events, newest first, including those that were undone. `about` keeps only the events that changed
    /// that note or wrote a reference to it.
    pub fn events(&self, session: Option<i64>, about: Option<&Record>) -> impl Iterator<Item = LoggedEvent> {
        let paths = about.map(|note| &self.current_and_former_paths(note) | &self.paths_by_other_names(note));
        let headers = self.history.headers().iter().rev();
        headers
            .filter(move |header| session.is_none_or(|session| header.session == session))
            .filter_map(|header| self.history.parse(header))
            .filter(move |event| paths.as_ref().is_none_or(|paths| self.concerns(event, paths)))
            .filter_map(|event| Some(self.describe(self.visible(&event)?)))
    }

    /// The events in effect that made a change to `note` which passes `test`, newest first.
    pub fn events_changing(
        &self,
        note: &Record,
        test: impl Fn(&VisibleChange) -> bool,
    ) -> impl Iterator<Item = LoggedEvent> {
        let paths = self.current_and_former_paths(note);
        self.history.in_effect().rev().filter_map(move |header| {
            if !header.changes.iter().any(|change| paths.contains(&change.note)) {
                return None;
            }
            let event = self.history.parse(header)?;
            let visible = self.filter.event(&event)?;
            let is_wanted = visible.changes.iter().any(|change| paths.contains(&change.note) && test(change));
            if is_wanted { Some(self.describe(visible)) } else { None }
        })
    }

    /// The event with this id, unless it is hidden from this audience.
    pub fn event(&self, id: &EventId) -> Option<LoggedEvent> {
        let event = self.history.parse(self.history.header(id)?)?;
        Some(self.describe(self.visible(&event)?))
    }

    /// An undo that found nothing to change has only a summary, which is as secret as what it undid.
    fn visible<'e>(&self, event: &'e Event) -> Option<VisibleEvent<'e>> {
        let has_only_summary = event.changes.is_empty() && event.is_reversal() && !self.view.is_gm();
        if has_only_summary && self.visible_ids(&event.reverts).len() < event.reverts.len() {
            return None;
        }
        self.filter.event(event)
    }

    /// True if the ledger has the event that wrote the Chronicle line with this block id.
    pub fn has_event_for_block(&self, block_id: &str) -> bool {
        self.history.headers_matching(block_id).len() == 1
    }

    fn current_and_former_paths(&self, note: &Record) -> BTreeSet<NotePath> {
        let mut paths = BTreeSet::from([note.path.clone()]);
        for change in self.history.headers().iter().flat_map(|header| &header.changes).rev() {
            if matches!(&change.kind, ChangeKind::Move { to } if paths.contains(to)) {
                paths.insert(change.note.clone());
            }
        }
        paths
    }

    /// The file names by which older links may refer to a note that was renamed before any tool changed it.
    fn paths_by_other_names(&self, note: &Record) -> BTreeSet<NotePath> {
        let names = note.texts(Property::Aliases).into_iter().chain([note.name.clone()]);
        let names = names.chain(title_of(note.outline()).map(str::to_owned));
        let is_no_other_note = |name: &String| {
            self.view.campaign.linked(&note.path, name, Kind::ANY).is_none_or(|row| row.path == note.path)
        };
        let names = names.flat_map(|name| [slug(&name), name]).filter(is_no_other_note);
        names.map(|name| format!("{name}.md").into()).collect()
    }

    /// True if a change that is no secret from this audience touches one of `paths` or refers to it.
    fn concerns(&self, event: &Event, paths: &BTreeSet<NotePath>) -> bool {
        let is_public =
            |change: &Change| !change.secret && event.calls.get(change.call).is_some_and(|call| !call.secret);
        let mut changes = event.changes.iter().filter(|change| self.view.is_gm() || is_public(change));
        changes.any(|change| paths.iter().any(|path| change.note == *path || refers_to(change, path)))
    }

    fn describe(&self, visible: VisibleEvent<'_>) -> LoggedEvent {
        let event = visible.event;
        LoggedEvent {
            id: event.id.clone(),
            at: event.at.clone(),
            session: event.session,
            day: event.happened_on.unwrap_or(event.day),
            actor: event.actor,
            summary: visible.summary(),
            calls: visible.calls.iter().map(|call| self.describe_call(call)).collect(),
            effects: self.effects(&visible),
            changes: visible.changes,
            turn: event.turn.clone(),
            because: self.visible_ids(&event.because),
            reverts: self.visible_ids(&event.reverts),
            undone: self.history.is_undone(&event.id),
        }
    }

    fn describe_call(&self, call: &CallRecord) -> LoggedCall {
        LoggedCall {
            tool: call.tool.clone(),
            reason: call.reason.clone(),
            summary: call.summary.clone(),
            // Arguments can hold a secret, such as a new note's entire text.
            args: if self.view.is_gm() { Some(call.args.clone()) } else { None },
        }
    }

    fn effects(&self, visible: &VisibleEvent<'_>) -> Vec<String> {
        // An undo's only effect repeats the summary of the undone event, which the log shows already.
        if visible.event.is_reversal() {
            return Vec::new();
        }
        let remarks = visible.calls.iter().flat_map(|call| &call.remarks);
        let effects =
            remarks.filter(|remark| remark.code == "effect" && (self.view.is_gm() || !remark.secret));
        effects.map(|effect| effect.message.clone()).collect()
    }

    fn visible_ids(&self, ids: &[EventId]) -> Vec<EventId> {
        let is_visible = |id: &&EventId| {
            let event = self.history.header(id).and_then(|header| self.history.parse(header));
            event.is_some_and(|event| self.filter.event(&event).is_some())
        };
        ids.iter().filter(is_visible).cloned().collect()
    }
}

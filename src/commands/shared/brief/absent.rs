//! Finds who is being forgotten: people in an open thread or question whom the latest sessions do not name.

use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::story::mentions::Subject;
use crate::engine::story::sessions::LooseEnd;
use crate::engine::story::threads::{PARTICIPANTS, Thread};
use crate::engine::visibility::View;
use crate::model::Kind;

/// Someone who has missed this many sessions has not been seen for a while.
const MISSED_SESSIONS: i64 = 3;
const LISTED_ABSENT: usize = 8;
/// Only this many people are looked up, those in the most pressing threads first.
const MAX_LOOKED_UP: usize = 60;
const MAX_OPEN_MATTERS: usize = 3;

/// Someone who has a part in something unfinished.
struct Involved {
    subject: Subject,
    /// The names of their threads, and the sessions whose open questions name them.
    open_matters: Vec<String>,
}

/// Someone who is involved, and has not been seen for a while.
pub struct Absent {
    pub subject: Subject,
    pub last_seen: i64,
    pub open_matters: Vec<String>,
}

pub fn find(view: &View<'_>, last_session: i64, threads: &[Thread], loose_ends: &[LooseEnd]) -> Vec<Absent> {
    let if_absent = |Involved { subject, open_matters }| {
        let last_seen = view.mentions().last_session(&subject)?;
        (last_session - last_seen >= MISSED_SESSIONS).then_some(Absent { subject, last_seen, open_matters })
    };
    involved(view, threads, loose_ends).into_iter().filter_map(if_absent).take(LISTED_ABSENT).collect()
}

/// Returns the living people and factions outside the party and the scene that are in an open thread or
/// question.
fn involved(view: &View<'_>, threads: &[Thread], loose_ends: &[LooseEnd]) -> Vec<Involved> {
    let mentions = view.mentions();
    let party_and_present = [view.people().protagonists(), view.scenes().current().present].concat();
    let can_be_missed = |note: &Arc<Record>| {
        matches!(note.kind, Kind::Npc | Kind::Faction)
            && !note.status.is_gone()
            && !party_and_present.contains(note)
    };
    let mut involved: Vec<Involved> = Vec::new();
    let mut add = |subject: Subject, matter: String| {
        if !subject.note.as_ref().is_none_or(can_be_missed) {
            return;
        }
        let known_index = involved.iter().position(|other| other.subject.name == subject.name);
        let Some(index) = known_index else {
            involved.push(Involved { subject, open_matters: vec![matter] });
            return;
        };
        let matters = &mut involved[index].open_matters;
        if matters.len() < MAX_OPEN_MATTERS && !matters.contains(&matter) {
            matters.push(matter);
        }
    };
    let mut threads: Vec<_> = threads.iter().collect();
    threads.sort_by_key(|thread| thread.priority);
    for thread in threads {
        let people = PARTICIPANTS.map(|property| view.referenced_by_property(&thread.record, property));
        for who in people.iter().flatten() {
            add(mentions.subject_of(who), thread.record.name.clone());
        }
    }
    for end in loose_ends.iter().take(MAX_LOOKED_UP) {
        for subject in mentions.named_in(&end.text).into_iter().filter(|subject| subject.note.is_some()) {
            let source = end.session.map(|session| format!(" from session {session}")).unwrap_or_default();
            add(subject, format!("an open question{source}"));
        }
    }
    involved.truncate(MAX_LOOKED_UP);
    involved
}

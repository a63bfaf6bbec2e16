//! Reads the sessions, and gathers what each implies.

use std::sync::Arc;

use super::cast::{Cast, Member};
use super::prose::{self, Sentence};
use super::reading::Reading;
use super::recorded::Recorded;
use super::suggestion::Suggestion;
use crate::engine::record::Record;
use crate::engine::story::sessions::PlayedSession;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::markdown::words::words;
use crate::model::Kind;
use crate::model::cues::Cues;

/// The suggestions for session `only`, or else for every session, in an order in which their calls can run.
pub fn suggestions(
    view: &View<'_>,
    only: Option<i64>,
    is_decided: &dyn Fn(&str) -> bool,
) -> Result<Vec<Suggestion>> {
    let public = view.without_secrets();
    let latest = public.sessions().played().last().map(|session| session.number);
    let recorded = Recorded::read(view)?;
    // The public sentences are read as the narrator reads them. The GM's secret ones are read after those.
    let views = if view.is_gm() { vec![&public, view] } else { vec![view] };
    let mentions: Vec<_> = views.iter().map(|view| view.mentions()).collect();
    let usages: Vec<_> = mentions.iter().map(|mentions| mentions.word_usage()).collect();
    let mut casts: Vec<Cast> = views.iter().map(|view| Cast::of_notes(view)).collect();
    let mut found = Vec::new();
    for session in chosen_sessions(view, only)? {
        let mut seen_sentences: Vec<String> = Vec::new();
        for (pass, reader) in views.iter().enumerate() {
            let (cues, mut sentences) = sentences_of(reader, &session);
            sentences.retain(|sentence| !seen_sentences.contains(&sentence.text));
            if sentences.is_empty() {
                continue;
            }
            seen_sentences.extend(sentences.iter().map(|sentence| sentence.text.clone()));
            let mut reading = Reading {
                view: reader,
                callers_view: view,
                usage: &usages[pass],
                recorded: &recorded,
                is_decided,
                cues,
                session: session.number,
                is_secret: pass > 0,
                cast: casts[pass].clone(),
                sentences,
                tokens: Vec::new(),
                found: &mut found,
            };
            let new_members = suggest_all(&mut reading, latest == Some(session.number));
            casts[pass..].iter_mut().for_each(|cast| add_members(cast, &new_members));
        }
    }
    Ok(found)
}

pub fn chosen_sessions(view: &View<'_>, only: Option<i64>) -> Result<Vec<PlayedSession>> {
    let mut sessions = view.sessions().played();
    let Some(number) = only else { return Ok(sessions) };
    let hint = match sessions.last() {
        Some(latest) => format!("the latest is session {}", latest.number),
        None => "`list session` shows the session notes".to_owned(),
    };
    sessions.retain(|session| session.number == number);
    if sessions.is_empty() {
        let error = Error::new(Code::InvalidValue, format!("no note tells of session {number}"));
        return Err(error.in_argument("session").with_hint(hint));
    }
    Ok(sessions)
}

/// A session's notes, and the cues of the language that they are in.
pub fn notes_and_cues(view: &View<'_>, session: &PlayedSession) -> (Vec<Arc<Record>>, &'static Cues) {
    let notes: Vec<Arc<Record>> = session.notes.iter().filter_map(|path| view.record(path)).collect();
    let all_words: Vec<String> = notes.iter().flat_map(|note| words(&note.body)).collect();
    (notes, Cues::for_text(&all_words, &view.settings().language))
}

fn sentences_of(view: &View<'_>, session: &PlayedSession) -> (&'static Cues, Vec<Sentence>) {
    let (notes, cues) = notes_and_cues(view, session);
    (cues, notes.iter().flat_map(|note| prose::sentences(note, session.number, cues)).collect())
}

/// Names come first, since other calls need their notes. Deaths come after items and promises, since those
/// are not suggested for the dead.
fn suggest_all(reading: &mut Reading<'_>, is_latest: bool) -> Vec<Member> {
    let new_members = reading.suggest_names();
    reading.suggest_appearances();
    reading.suggest_promises();
    reading.suggest_items();
    reading.suggest_deaths();
    reading.suggest_finished_quests();
    // The day and the scene are public, so no secret moves them.
    if !reading.is_secret {
        reading.suggest_time();
        if is_latest {
            reading.suggest_place();
        }
    }
    new_members
}

fn add_members(cast: &mut Cast, members: &[Member]) {
    for member in members {
        let index = cast.add(member.clone());
        if member.kind == Some(Kind::Npc) {
            cast.add_short_names(index);
        }
    }
}

//! Story: a timeline of the sessions, and a chart of who appeared when.

use super::links::Linker;
use super::{Page, diagrams};
use crate::engine::story::mentions::{Appearances, short_name};
use crate::engine::story::sessions::PlayedSession;
use crate::engine::visibility::View;
use crate::markdown::plain::shortened;
use crate::markdown::readable::{self, BlockKind};

/// Only the latest sessions are drawn. With more, a session's bar in the chart is too thin to see.
const MAX_SESSIONS: usize = 120;
/// Mermaid shrinks a timeline to the width of the note, so a long one is cut into rows.
const SESSIONS_IN_A_ROW: usize = 4;
const MAX_PEOPLE_IN_CHART: usize = 24;
const MAX_NEWCOMERS: usize = 4;
const MAX_HEADLINE_CHARS: usize = 80;
const MAX_SCENES_IN_A_HEADLINE: usize = 3;

/// Returns the text of the note.
pub fn render(view: &View<'_>) -> String {
    let mut page = Page::new();
    let played = view.sessions().played();
    let (earlier, sessions) = played.split_at(played.len().saturating_sub(MAX_SESSIONS));
    if sessions.is_empty() {
        page.add("No session has been played yet.");
        return page.finish();
    }
    if !earlier.is_empty() {
        page.add(&format!("These are the latest {MAX_SESSIONS} of {} sessions.", played.len()));
    }
    let (links, cast) = (Linker::new(view), view.mentions().appearances(sessions));
    add_chart(&mut page, &links, sessions, &cast);
    page.heading("Timeline");
    for row in sessions.chunks(SESSIONS_IN_A_ROW) {
        let periods: Vec<_> = row.iter().map(|session| period(view, session, &cast)).collect();
        page.add(&diagrams::timeline(&periods));
        let link =
            |session: &PlayedSession| links.to(&session.notes[0], &format!("Session {}", session.number));
        page.add(&row.iter().map(link).collect::<Vec<_>>().join(" · "));
    }
    page.finish()
}

fn add_chart(page: &mut Page, links: &Linker<'_>, sessions: &[PlayedSession], cast: &[Appearances]) {
    let mut shown: Vec<&Appearances> = cast.iter().take(MAX_PEOPLE_IN_CHART).collect();
    if shown.is_empty() {
        return;
    }
    shown.sort_by_key(|who| (!who.is_in_party, who.sessions[0]));
    page.heading("Who appeared when");
    let choice = if cast.len() > shown.len() { " These are the people who are in the most." } else { "" };
    page.add(&format!("A bar marks each session whose story names someone.{choice}"));
    page.add(&diagrams::appearances(&shown, sessions[0].number..=sessions[sessions.len() - 1].number));

    let link_to_session = |number: i64| match sessions.iter().find(|session| session.number == number) {
        Some(session) => links.to(&session.notes[0], &number.to_string()),
        None => number.to_string(),
    };
    let mut table = "| Who | Sessions | First | Latest |\n|---|--:|--:|--:|".to_owned();
    for who in shown {
        let name = match &who.note {
            Some(note) => links.to(&note.path, short_name(&note.name)) + &note.status_suffix(),
            None => links.prose(&who.name),
        };
        let (count, first) = (who.sessions.len(), who.sessions[0]);
        let cells =
            [name, count.to_string(), link_to_session(first), link_to_session(who.sessions[count - 1])];
        table +=
            &format!("\n| {} |", cells.map(|cell| cell.replace("\\|", "|").replace('|', "\\|")).join(" | "));
    }
    page.add(&table);
}

fn period(view: &View<'_>, session: &PlayedSession, cast: &[Appearances]) -> diagrams::Period {
    let newcomers =
        cast.iter().filter(|who| !who.is_in_party && who.is_new && who.sessions[0] == session.number);
    let newcomers: Vec<&str> = newcomers.take(MAX_NEWCOMERS).map(|who| short_name(&who.name)).collect();
    let mut events = Vec::from_iter(headline(view, session).map(|text| shortened(&text, MAX_HEADLINE_CHARS)));
    if !newcomers.is_empty() {
        events.push(format!("New: {}", newcomers.join(", ")));
    }
    diagrams::Period { number: session.number, date: session.date.clone(), events }
}

/// The session's title, or else the start of its summary, or else the names of its scenes, or else its ending.
fn headline(view: &View<'_>, session: &PlayedSession) -> Option<String> {
    let story = view.sessions().story(session.number)?;
    // A note that is named by its date has the date as its title, which makes no headline.
    if story.title.contains(char::is_alphabetic) {
        return Some(story.title);
    }
    let first_sentence = |lines: &[String]| {
        let line = lines.first()?;
        Some(line[readable::sentences(line).into_iter().next()?].trim().to_owned())
    };
    first_sentence(&story.summary)
        .or_else(|| scenes(view, session))
        .or_else(|| first_sentence(&story.ending).map(|text| format!("At the end: {text}")))
        .or_else(|| first_sentence(&story.events))
}

/// The first, the middle and the last of the headings under which the story is told.
fn scenes(view: &View<'_>, session: &PlayedSession) -> Option<String> {
    let note = view.without_secrets().record(&session.notes[0])?;
    let headings = view.sessions().story_headings(&note);
    let is_title = |text: &String| {
        note.blocks()
            .first()
            .is_some_and(|top| top.kind == BlockKind::Heading { level: 1 } && top.text == *text)
    };
    let headings: Vec<String> = headings.into_iter().filter(|heading| !is_title(heading)).collect();
    let last = headings.len().checked_sub(1).filter(|last| last + 1 >= MAX_SCENES_IN_A_HEADLINE)?;
    Some([0, last / 2, last].map(|index| headings[index].as_str()).join(" → "))
}

//! What the state reader is told of the campaign before a turn.

use std::sync::Arc;

use super::turn::TurnText;
use crate::commands::shared::brief;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::{one_line, shortened};
use crate::model::belongings::Resource;
use crate::model::thread::Deadline;
use crate::model::{Kind, Property};

/// The most notes of one type to list in a prompt.
const MAX_LISTED: usize = 16;
const MAX_LINE_CHARS: usize = 1000;

/// The time, the place, who is there and what is under way, in a few lines.
pub fn scene_summary(view: &View<'_>) -> String {
    let scene = view.scenes().current();
    let threads: Vec<Arc<Record>> = view.threads().live().into_iter().map(|thread| thread.record).collect();
    format!(
        "{}\nPlace: {}\nPlayer characters: {}\nPresent: {}\nThreads: {}\nProjects: {}",
        view.describe().day_and_time(),
        scene.place.as_deref().unwrap_or("none yet"),
        names(&view.people().pcs()),
        names(&scene.present),
        names(&threads),
        names(&view.threads().live_projects()),
    )
}

fn names(notes: &[Arc<Record>]) -> String {
    let names: Vec<&str> = notes.iter().take(MAX_LISTED).map(|note| note.name.as_str()).collect();
    if names.is_empty() { "none".to_owned() } else { names.join("; ") }
}

/// The narrator's context for the turn, and then the names and numbers that a change may need. The context
/// alone would not do, since it leaves things out to fit its budget.
pub fn record_section(view: &View<'_>, turn: TurnText<'_>) -> Result<String> {
    let query = format!("{}\n{}", turn.message, turn.reply);
    let context = brief::for_reader(view, &query)?;
    let mut section = format!(
        "## The record before the turn\n{}\n\n## Listed in the record\nToday is day {}.",
        context.text,
        view.now().day
    );
    let mut list = |title: &str, notes: Vec<Arc<Record>>, line: fn(&View<'_>, &Record) -> String| {
        section += &format!("\n\n### {title}{}", if notes.is_empty() { "\nNone." } else { "" });
        for note in notes {
            section += &format!("\n- {}", shortened(&one_line(&line(view, &note)), MAX_LINE_CHARS));
        }
    };
    let likely = |kinds: &[Kind], first: Vec<Arc<Record>>| likely_notes(view, &query, kinds, first);
    let name: fn(&View<'_>, &Record) -> String = |_, note| note.name_with_status();
    let mut present = view.scenes().current().present;
    present.retain(|who| who.kind != Kind::Pc);
    list("Player characters", view.people().pcs().into_iter().take(MAX_LISTED).collect(), person_line);
    list("Known people", likely(&[Kind::Npc], present), person_line);
    list("Known factions", likely(&[Kind::Faction], Vec::new()), name);
    list("Known places", likely(&[Kind::Location], Vec::new()), name);
    let mut threads =
        likely(Kind::THREADS, view.threads().live().into_iter().map(|thread| thread.record).collect());
    threads.retain(|thread| !thread.status.is_closed());
    list("Threads", threads, thread_line);
    list("Projects", view.threads().live_projects().into_iter().take(MAX_LISTED).collect(), thread_line);
    list("Facts", likely(&[Kind::Fact], Vec::new()), fact_line);
    Ok(section)
}

/// For example `Jake; amounts: hp 16/18, gold 15; conditions: poisoned; holds: rowan staff (equipped)`.
pub fn person_line(view: &View<'_>, who: &Record) -> String {
    let amounts = Resource::all(&who.fields);
    let amounts = amounts.iter().map(|amount| format!("{} {}", amount.name, amount.amount_text()));
    let mut parts = vec![who.name_with_status()];
    parts.extend(who.role());
    if who.flag(Property::Anonymous) {
        parts.push("name not yet known".to_owned());
    }
    for (label, values) in [
        ("amounts", amounts.collect()),
        ("conditions", Vec::from_iter(who.line(Property::Conditions))),
        ("marks", view.describe().marks(who)),
        ("holds", view.describe().belongings(who)),
    ] {
        if !values.is_empty() {
            parts.push(format!("{label}: {}", values.join(", ")));
        }
    }
    parts.join("; ")
}

/// For example `Two favours; no clock; due on day 8; Jake owes Marlena`.
pub fn thread_line(view: &View<'_>, thread: &Record) -> String {
    let clock = thread.clock().map(|clock| format!("clock {} of {}", clock.filled(), clock.segments()));
    let mut parts = vec![thread.name.clone(), clock.unwrap_or_else(|| "no clock".to_owned())];
    parts.extend(Deadline::read(&thread.fields).map(|deadline| format!("due on day {}", deadline.day)));
    parts.extend(view.describe().debt(thread));
    parts.join("; ")
}

pub fn fact_line(view: &View<'_>, fact: &Record) -> String {
    let holders = view.knowledge().holders_of(fact);
    let holders =
        holders.iter().take(MAX_LISTED).map(|(who, holding)| format!("{} {}", who.name, holding.stance));
    let holders = holders.collect::<Vec<_>>().join(", ");
    let holders = if holders.is_empty() { holders } else { format!(" ({holders})") };
    format!("{}: {}{holders}", fact.id(), fact.statement())
}

/// Up to [`MAX_LISTED`] notes of some types: half from `first`, then the best matches for `query`, and then
/// any others.
fn likely_notes(view: &View<'_>, query: &str, kinds: &[Kind], first: Vec<Arc<Record>>) -> Vec<Arc<Record>> {
    let searcher = view.searcher();
    // A hit is a passage, so several may come from one note.
    let matches = searcher.search(query, kinds).take(3 * MAX_LISTED).map(|hit| hit.record);
    let others = view
        .rows_of(kinds)
        .filter(|row| !row.is_retired_fact())
        .filter_map(|row| view.record(&row.path))
        .take(MAX_LISTED);
    let mut notes = Vec::new();
    for note in first.into_iter().take(MAX_LISTED / 2).chain(matches).chain(others) {
        if notes.len() < MAX_LISTED && !notes.contains(&note) {
            notes.push(note);
        }
    }
    notes
}

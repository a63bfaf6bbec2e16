use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::history::History;
use crate::engine::record::Record;
use crate::engine::review::proposal::Proposal;
use crate::engine::story::threads::Thread;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::plain::counted;
use crate::model::Kind;

/// Story days without a Chronicle line, other than time's own, after which a thread counts as untouched.
const LONG: i64 = 7;

/// Show the table one screen: the day, scene, party, clocks, what is due and what has gone untouched
#[derive(Deserialize, JsonSchema)]
pub struct Status {}

impl ReadCommand for Status {
    const SPEC: CommandSpec = CommandSpec::new("status", &[], "");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let (now, scene, threads) = (view.now(), view.scenes().current(), view.threads().live());
        let party = view
            .character()
            .map_or_else(|| view.people().party(), |who| view.record(&who.path).into_iter().collect());
        let projects = view.records(|row| row.kind == Kind::Project && row.status.is_live());
        let downtime = view.campaign().narrator().sessions().ended().is_some();
        let untouched: Vec<(&Thread, i64)> = threads
            .iter()
            .filter(|thread| thread.due.is_empty())
            .filter_map(|thread| Some((thread, idle_days(view, &thread.record)?)))
            .collect();
        let due =
            || threads.iter().flat_map(|thread| thread.due.iter().map(move |due| (&thread.record, due)));
        let waiting = if view.character().is_none() { Proposal::all(view.campaign()).len() } else { 0 };
        let names =
            |people: &[std::sync::Arc<Record>]| people.iter().map(|who| who.name.clone()).collect::<Vec<_>>();

        let mut screen = vec![format!(
            "{} · {} {}",
            view.describe().when(),
            if downtime { "downtime after session" } else { "session" },
            now.session
        )];
        let mut part = |title: &str, lines: Vec<String>| {
            screen.extend((!lines.is_empty()).then(|| format!("\n{title}\n  {}", lines.join("\n  "))))
        };
        let here = [names(&scene.present), scene.extras.clone()].concat().join(", ");
        let place = scene.place.as_ref().map_or(here.clone(), |place| format!("{place}: {here}"));
        part(
            "SCENE",
            [
                Some(if place.is_empty() { "None yet; see `set-scene`".to_owned() } else { place }),
                scene.situation.clone(),
            ]
            .into_iter()
            .flatten()
            .collect(),
        );
        part(
            "PARTY",
            party
                .iter()
                .map(|member| {
                    format!("{}  {}", member.name, view.describe().state(member)).trim_end().to_owned()
                })
                .collect(),
        );
        part("DUE", due().map(|(thread, due)| format!("{}: {}", thread.name, due.words())).collect());
        part("THREADS", threads.iter().map(|thread| thread_line(view, thread)).collect());
        part(
            "PROJECTS",
            projects
                .iter()
                .map(|project| {
                    format!(
                        "{:20} {}",
                        project.clock().map(|clock| clock.bar()).unwrap_or_default(),
                        project.name
                    )
                })
                .collect(),
        );
        part(
            "UNTOUCHED",
            untouched
                .iter()
                .map(|(thread, days)| format!("{}: {}", thread.record.name, counted(*days, "day")))
                .collect(),
        );
        part(
            "WAITING",
            (waiting > 0)
                .then(|| format!("{}; see `review`", counted(waiting as u64, "proposal")))
                .into_iter()
                .collect(),
        );

        let thread = |thread: &Thread| {
            json!({
                "id": thread.record.id(),
                "name": thread.record.name,
                "priority": thread.priority,
                "clock": thread.clock,
                "due_day": thread.deadline.map(|deadline| deadline.day),
                "due": !thread.due.is_empty(),
                "front": view.threads().front_of(&thread.record).map(|front| front.id().to_owned()),
            })
        };
        let json = json!({
            "day": now.day,
            "date": view.describe().date(now.day),
            "time": now.time.watch(),
            "hour": matches!(now.time, crate::model::time::TimeOfDay::Minute(_)).then(|| now.time.to_string()),
            "session": now.session,
            "downtime": downtime,
            "scene": {"location": scene.location.as_ref().map(|location| location.id()), "place": scene.place, "present": scene.present.iter().map(|who| who.id()).collect::<Vec<_>>(), "situation": scene.situation},
            "party": party.iter().map(|member| json!({
                "id": member.id(),
                "name": member.name,
                "state": view.describe().state(member),
            })).collect::<Vec<_>>(),
            "threads": threads.iter().map(thread).collect::<Vec<_>>(),
            "projects": projects.iter().map(|project| json!({
                "id": project.id(),
                "name": project.name,
                "clock": project.clock(),
            })).collect::<Vec<_>>(),
            "due": due().map(|(thread, due)| json!({
                "id": thread.id(),
                "name": thread.name,
                "cause": due.cause,
                "consequence": due.consequence,
            })).collect::<Vec<_>>(),
            "untouched": untouched.iter().map(|(thread, days)| json!({
                "id": thread.record.id(),
                "name": thread.record.name,
                "days": days,
            })).collect::<Vec<_>>(),
            "proposals_waiting": waiting,
        });
        Ok(Answer { warnings: History::fresh_forks(view)?, ..Answer::new(json, screen.join("\n")) })
    }
}

fn thread_line(view: &View<'_>, thread: &Thread) -> String {
    let notes = [
        Some(thread.priority.to_string()),
        view.threads().front_of(&thread.record).map(|front| front.name.clone()),
        view.describe().debt(&thread.record),
        thread.deadline.map(|deadline| format!("due {}", deadline.words(view.now()))),
        thread.record.secret.then(|| "hidden".to_owned()),
    ];
    let clock = thread.clock.map(|clock| clock.bar()).unwrap_or_default();
    format!(
        "{clock:20} {} · {}",
        thread.record.name,
        notes.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    )
}

/// A thread with no Chronicle has been idle since day 1. A character cannot tell.
fn idle_days(view: &View<'_>, thread: &Record) -> Option<i64> {
    let touched = thread
        .chronicle()
        .into_iter()
        .filter(|line| line.reason().as_deref() != Some("Time passed") && line.what() != "deadline missed");
    let last = touched.filter_map(|line| line.day()).max().unwrap_or(1);
    Some(view.now().day.saturating_sub(last)).filter(|days| *days >= LONG && view.character().is_none())
}

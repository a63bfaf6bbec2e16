//! The content of the dashboard's map: how people regard one another, and which threads are under which front.

use std::cmp::{Ordering, Reverse};
use std::collections::HashMap;
use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::story::threads::Thread;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::shortened;
use crate::markdown::prose;
use crate::model::{Kind, Property};

// A larger picture cannot be read.
const MAX_PEOPLE: usize = 40;
const MAX_THREADS: usize = 40;

/// What the colour of a node or an edge means. Each format has its own colours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Party,
    /// A faction or a front.
    Faction,
    Good,
    Bad,
    Urgent,
}

/// A person, a faction, a front or a thread.
pub struct Node {
    /// What goes between `[[` and `]]` to link to its note.
    pub link_target: String,
    pub name: String,
    /// A second line, such as a role or a clock.
    pub detail: Option<String>,
    pub tone: Tone,
}

/// An arrow between two people. `Who` is an index into [`Map::people`] once those have been chosen.
pub struct Edge<Who = usize> {
    pub from: Who,
    pub to: Who,
    pub label: String,
    pub tone: Tone,
    /// True for an entry of `links`, such as "rival", and false for a tier.
    pub is_link: bool,
}

/// A front with its threads, or the threads that have no front.
pub struct Plot {
    pub front: Option<Node>,
    pub threads: Vec<Node>,
}

pub struct Map {
    /// The day and time in the story.
    when: String,
    /// The party comes first.
    pub people: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The threads that have no front come last.
    pub plots: Vec<Plot>,
    /// How many people and threads did not fit.
    left_out: usize,
}

impl Map {
    pub fn of(view: &View<'_>) -> Self {
        let party = view.people().party();
        let actors = view.records_of(Kind::ACTORS, |_| true);
        let mut all_edges = Vec::new();
        for who in &actors {
            all_edges.extend(tier_edges(view, who, &party));
            all_edges.extend(link_edges(view, who));
        }
        all_edges.retain(|edge| edge.from != edge.to);

        let mut people = by_importance(actors, &party, &all_edges);
        let mut threads = view.threads().live();
        let left_out = people.len().saturating_sub(MAX_PEOPLE) + threads.len().saturating_sub(MAX_THREADS);
        people.truncate(MAX_PEOPLE);
        threads.truncate(MAX_THREADS);

        let index_of = |who: &Arc<Record>| people.iter().position(|person| person == who);
        let with_indexes = |Edge { from, to, label, tone, is_link }: Edge<Arc<Record>>| {
            Some(Edge { from: index_of(&from)?, to: index_of(&to)?, label, tone, is_link })
        };
        Self {
            when: view.describe().day_and_time(),
            people: people.iter().map(|who| person_node(view, who, &party)).collect(),
            edges: all_edges.into_iter().filter_map(with_indexes).collect(),
            plots: plots(view, &threads),
            left_out,
        }
    }

    pub fn caption(&self) -> String {
        let mut caption = format!("As of {}.", self.when);
        if self.left_out > 0 {
            caption += &format!(" {} with less at stake are left out.", self.left_out);
        }
        caption + " `palimpsest dashboard` makes this again, unless it has been edited."
    }
}

/// The party, and then everyone who has an edge, those with the most edges first.
fn by_importance(
    mut actors: Vec<Arc<Record>>,
    party: &[Arc<Record>],
    edges: &[Edge<Arc<Record>>],
) -> Vec<Arc<Record>> {
    let mut edge_counts: HashMap<&str, usize> = HashMap::new();
    for who in edges.iter().flat_map(|edge| [&edge.from, &edge.to]) {
        *edge_counts.entry(&who.path).or_default() += 1;
    }
    let edge_count = |who: &Record| edge_counts.get(who.path.as_str()).copied().unwrap_or(0);
    actors.retain(|who| party.contains(who) || edge_count(who) > 0);
    actors.sort_by_cached_key(|who| (!party.contains(who), Reverse(edge_count(who))));
    actors
}

/// An edge for each of someone's relationships. With a party of one, a `disposition` counts as one too.
fn tier_edges(view: &View<'_>, who: &Arc<Record>, party: &[Arc<Record>]) -> Vec<Edge<Arc<Record>>> {
    let mut relationships = view.people().relationships(who);
    if let [pc] = party
        && relationships.iter().all(|(other, _)| other != pc)
    {
        let toward_pc = view.people().relationship(who, pc);
        if toward_pc.tier.value() != 0 {
            relationships.push((pc.clone(), toward_pc));
        }
    }
    let mut edges = Vec::new();
    for (other, relationship) in relationships {
        let tone = match relationship.tier.value().cmp(&0) {
            Ordering::Less => Tone::Bad,
            Ordering::Equal => Tone::Plain,
            Ordering::Greater => Tone::Good,
        };
        let label = view.settings().describe_tier(relationship.tier);
        edges.push(Edge { from: who.clone(), to: other, label, tone, is_link: false });
    }
    edges
}

/// An edge for each of someone's links to a person or a faction.
fn link_edges(view: &View<'_>, who: &Arc<Record>) -> Vec<Edge<Arc<Record>>> {
    let mut edges = Vec::new();
    for (list, label_prefix) in [(Property::Links, ""), (Property::GmLinks, "secretly ")] {
        for entry in who.list(list).iter().filter(|entry| entry.is_object()) {
            let other = view.targets(who, entry, Kind::ACTORS).first().and_then(|row| view.record(&row.path));
            let Some(other) = other.filter(|other| Kind::ACTORS.contains(&other.kind)) else { continue };
            let label = format!(
                "{label_prefix}{}",
                prose::to_plain_line(&entry.text(Property::Kind).unwrap_or_default())
            );
            edges.push(Edge { from: who.clone(), to: other, label, tone: Tone::Plain, is_link: true });
        }
    }
    edges
}

fn plots(view: &View<'_>, threads: &[Thread]) -> Vec<Plot> {
    let fronts = view.records_of(&[Kind::Front], |row| row.status.is_live());
    let front_node = |front: &Record| node(view, front, front.line(Property::DarkFuture), Tone::Faction);
    let mut plots: Vec<Plot> =
        fronts.iter().map(|front| Plot { front: Some(front_node(front)), threads: Vec::new() }).collect();
    let mut without_front = Vec::new();
    for thread in threads {
        let front = view.threads().front_of(&thread.record);
        match fronts.iter().position(|live| Some(live) == front.as_ref()) {
            Some(index) => plots[index].threads.push(thread_node(view, thread)),
            None => without_front.push(thread_node(view, thread)),
        }
    }
    if !without_front.is_empty() {
        plots.push(Plot { front: None, threads: without_front });
    }
    plots
}

fn person_node(view: &View<'_>, who: &Arc<Record>, party: &[Arc<Record>]) -> Node {
    let tone = if party.contains(who) {
        Tone::Party
    } else if who.kind == Kind::Faction {
        Tone::Faction
    } else {
        Tone::Plain
    };
    node(view, who, who.line(Property::Role), tone)
}

fn thread_node(view: &View<'_>, thread: &Thread) -> Node {
    let is_due = !thread.due.is_empty();
    let is_over_half_full = thread.clock.is_some_and(|clock| 2 * clock.filled() > clock.segments());
    let tone = if is_due {
        Tone::Bad
    } else if is_over_half_full {
        Tone::Urgent
    } else {
        Tone::Plain
    };
    let mut details = Vec::new();
    if is_due {
        details.push("DUE".to_owned());
    }
    details.extend(thread.clock.map(|clock| clock.bar().replace(['[', ']'], "")));
    details.extend(view.describe().debt(&thread.record));
    let detail = if details.is_empty() { None } else { Some(details.join(" · ")) };
    node(view, &thread.record, detail, tone)
}

fn node(view: &View<'_>, note: &Record, detail: Option<String>, tone: Tone) -> Node {
    Node {
        link_target: view.row(&note.source_path).map(|row| view.shortest_reference(row)).unwrap_or_default(),
        name: shortened(&note.name_with_status(), 60),
        detail: detail.map(|detail| shortened(&detail, 70)),
        tone,
    }
}

//! Who stands how with whom, and which clocks run under which front.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::model::Kind;

/// A larger picture cannot be read.
const MOST_PEOPLE: usize = 40;
const MOST_THREADS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain,
    Party,
    Faction,
    Good,
    Bad,
    Urgent,
}

pub struct Node {
    /// What a link to its note holds.
    pub target: String,
    pub name: String,
    pub detail: Option<String>,
    pub tone: Tone,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub tone: Tone,
    /// A declared link, as opposed to a tier.
    pub is_tie: bool,
}

pub struct Map {
    pub when: String,
    /// The party first.
    pub people: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Each front with its threads, and last the threads that have none.
    pub plots: Vec<(Option<Node>, Vec<Node>)>,
    pub left_out: usize,
}

fn node(view: &View<'_>, note: &Record, detail: Option<String>, tone: Tone) -> Node {
    let target = view.row(&note.source_path).map(|row| view.shortest_reference(row)).unwrap_or_default();
    let detail = detail.map(|detail| crate::markdown::plain::shortened(&detail, 70));
    Node { target, name: crate::markdown::plain::shortened(&note.name_with_status(), 60), detail, tone }
}

impl Map {
    pub fn of(view: &View<'_>) -> Self {
        let (party, actors) = (view.people().party(), view.records(|row| Kind::ACTORS.contains(&row.kind)));
        let bonds = bonds(view, &actors, &party);
        let mut weights: HashMap<&str, usize> = HashMap::new();
        bonds
            .iter()
            .flat_map(|(from, to, _)| [from, to])
            .for_each(|who| *weights.entry(&who.path).or_default() += 1);
        let weight = |who: &Arc<Record>| weights.get(who.path.as_str()).copied().unwrap_or(0);
        let mut people: Vec<&Arc<Record>> =
            actors.iter().filter(|who| party.contains(who) || weight(who) > 0).collect();
        people.sort_by_cached_key(|who| (!party.contains(who), Reverse(weight(who))));
        let mut threads = view.threads().live();
        let left_out = people.len().saturating_sub(MOST_PEOPLE) + threads.len().saturating_sub(MOST_THREADS);
        people.truncate(MOST_PEOPLE);
        threads.truncate(MOST_THREADS);
        let place = |who: &Arc<Record>| people.iter().position(|own| *own == who);
        let edges = bonds
            .into_iter()
            .filter_map(|(from, to, edge)| Some(Edge { from: place(&from)?, to: place(&to)?, ..edge }))
            .collect();
        let person = |who: &&Arc<Record>| {
            let tone = if party.contains(who) {
                Tone::Party
            } else if who.kind == Kind::Faction {
                Tone::Faction
            } else {
                Tone::Plain
            };
            node(view, who, who.line("role"), tone)
        };
        let fronts = view.records(|row| row.kind == Kind::Front && row.status.is_live());
        let under = |front: Option<&Arc<Record>>| -> Vec<Node> {
            let own = threads.iter().filter(|thread| {
                view.threads().front_of(&thread.record).filter(|own| fronts.contains(own)).as_ref() == front
            });
            own.map(|thread| {
                let due = (!thread.due.is_empty()).then(|| "DUE".to_owned());
                let parts = [
                    due.clone(),
                    thread.clock.map(|clock| clock.bar().replace(['[', ']'], "")),
                    view.describe().debt(&thread.record),
                ];
                let detail = Some(parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
                    .filter(|detail| !detail.is_empty());
                let is_close = thread.clock.is_some_and(|clock| 2 * clock.filled() > clock.segments());
                node(
                    view,
                    &thread.record,
                    detail,
                    if due.is_some() {
                        Tone::Bad
                    } else if is_close {
                        Tone::Urgent
                    } else {
                        Tone::Plain
                    },
                )
            })
            .collect()
        };
        let mut plots: Vec<_> = fronts
            .iter()
            .map(|front| {
                (Some(node(view, front, front.line("dark_future"), Tone::Faction)), under(Some(front)))
            })
            .collect();
        plots.extend(Some((None, under(None))).filter(|(_, threads)| !threads.is_empty()));
        Self {
            when: view.describe().when(),
            people: people.iter().map(person).collect(),
            edges,
            plots,
            left_out,
        }
    }

    pub fn caption(&self) -> String {
        let more = if self.left_out > 0 {
            format!(" {} with less at stake are left out.", self.left_out)
        } else {
            String::new()
        };
        format!(
            "As of {}.{more} `palimpsest dashboard` makes this again, unless it has been edited.",
            self.when
        )
    }
}

/// Every tier that is set, and every link. The edges have no places yet.
fn bonds(
    view: &View<'_>,
    actors: &[Arc<Record>],
    party: &[Arc<Record>],
) -> Vec<(Arc<Record>, Arc<Record>, Edge)> {
    use crate::markdown::fields::Lookup;
    let mut bonds = Vec::new();
    for who in actors {
        let mut regards = view.people().relationships(who);
        if let [pc] = party
            && who != pc
            && regards.iter().all(|(other, _)| other != pc)
        {
            regards.extend(
                Some((pc.clone(), view.people().relationship(who, pc)))
                    .filter(|(_, regard)| regard.tier.value() != 0),
            );
        }
        for (other, regard) in regards {
            let tone = [Tone::Bad, Tone::Plain, Tone::Good][(regard.tier.value().signum() + 1) as usize];
            bonds.push((
                who.clone(),
                other,
                Edge { from: 0, to: 0, label: view.settings().tier_words(regard.tier), tone, is_tie: false },
            ));
        }
        for (key, entry) in ["links", "gm_links"]
            .into_iter()
            .flat_map(|key| who.list(key).iter().map(move |entry| (key, entry)))
        {
            let kind = crate::markdown::prose::flat(&entry.text("kind").unwrap_or_default());
            let label = if key == "gm_links" { format!("secretly {kind}") } else { kind };
            let other = view.targets(who, entry, Kind::ACTORS).first().and_then(|row| view.record(&row.path));
            let other = other.filter(|other| entry.is_object() && Kind::ACTORS.contains(&other.kind));
            bonds.extend(other.map(|other| {
                (who.clone(), other, Edge { from: 0, to: 0, label, tone: Tone::Plain, is_tie: true })
            }));
        }
    }
    bonds.retain(|(from, to, _)| from != to);
    bonds
}

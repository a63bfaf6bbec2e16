//! What changed between two states of a campaign, in the story's own words.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::Value;

use super::visible::VisibleChange;
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::markdown::fields::{self, Lookup, plain_key};
use crate::markdown::{plain, prose};
use crate::model::NotePath;
use crate::model::belongings::Belonging;
use crate::model::{Kind, Tier, Vocabulary, chronicle, reference};
use crate::search::row::RowFlag;

#[derive(Debug, Clone, Serialize)]
pub struct StoryChange {
    #[serde(flatten)]
    pub change: VisibleChange,
    /// Such as `Marlena toward Jake: friendly (+1) → trusted (+2)`.
    pub words: String,
}

/// One thing that can be said of a note, and how to say it.
struct Facet {
    label: String,
    value: Value,
    words: String,
}

type Facets = BTreeMap<String, Facet>;

/// What changed at `paths`, for the audience of `today`.
pub fn between(
    old: &Campaign,
    new: &Campaign,
    today: &View<'_>,
    paths: &BTreeSet<NotePath>,
) -> Vec<StoryChange> {
    match (today.for_other_state(old), today.for_other_state(new)) {
        (Some(old), Some(new)) => compare(&old, &new, today, paths),
        _ => Vec::new(),
    }
}

/// Compares the notes at `paths`. `today` is the same audience's view of the working tree: what it
/// hides now is not told from an older state either.
pub fn compare(
    old: &View<'_>,
    new: &View<'_>,
    today: &View<'_>,
    paths: &BTreeSet<NotePath>,
) -> Vec<StoryChange> {
    let mut changes = time(old, new);
    let unwritten =
        old.rows().chain(new.rows()).filter(|row| row.is(RowFlag::Unwritten)).map(|row| row.path.clone());
    let is_summary = |path: &&NotePath| {
        [old, new]
            .iter()
            .any(|view| view.campaign().special_note("open-threads").is_some_and(|row| row.path == **path))
    };
    let hidden_today = |path: &str| today.campaign().row(path).is_some_and(|row| !today.sees(row));
    let paths: BTreeSet<NotePath> = paths
        .iter()
        .filter(|path| !is_summary(path))
        .cloned()
        .chain(unwritten)
        .filter(|path| !hidden_today(path))
        .collect();
    let mut gone: Vec<_> =
        paths.iter().filter(|path| new.row(path).is_none()).filter_map(|path| old.record(path)).collect();
    for now in paths.iter().filter_map(|path| new.record(path)) {
        let is_former = |was: &std::sync::Arc<Record>| {
            was.kind == now.kind
                && (was.name == now.name
                    || now.texts("aliases").contains(&was.name)
                    || (!was.body.is_empty() && was.body == now.body))
        };
        let was = old.record(&now.path).or_else(|| gone.iter().position(is_former).map(|at| gone.remove(at)));
        let change = |field: &str, before: Value, after: Value, words: String| StoryChange {
            change: VisibleChange { note: now.source_path.clone(), field: field.to_owned(), before, after },
            words,
        };
        let Some(was) = was else {
            let name = if now.kind == Kind::Fact {
                format!("\"{}\"", now.statement())
            } else {
                now.name_with_status()
            };
            changes.push(change(
                "file",
                Value::Null,
                now.source_path.clone().into(),
                format!("New {}: {name}", now.kind),
            ));
            let holders =
                facets(new, &now, today).into_iter().filter(|(field, _)| field.starts_with("holders."));
            changes.extend(holders.map(|(field, facet)| {
                change(&field, Value::Null, facet.value, format!("{}: {}", facet.label, facet.words))
            }));
            continue;
        };
        if was.name != now.name {
            changes.push(change(
                "name",
                was.name.clone().into(),
                now.name.clone().into(),
                format!("{} is now {}", was.name, now.name),
            ));
        }
        let (mut before, mut after) = (facets(old, &was, today), facets(new, &now, today));
        fill_in_tiers(old, &was, &after, &mut before);
        fill_in_tiers(new, &now, &before, &mut after);
        for field in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let (before, after) = (before.get(field), after.get(field));
            let value = |facet: Option<&Facet>| facet.map(|facet| facet.value.clone()).unwrap_or_default();
            if before.map(|facet| &facet.words) != after.map(|facet| &facet.words)
                && !fields::alike(&value(before), &value(after))
            {
                changes.push(change(field, value(before), value(after), words(&now, field, before, after)));
            }
        }
        let edited = edited_sections(&was, &now, today.record(&now.path).as_deref());
        changes.extend((!edited.is_empty()).then(|| {
            change(
                "text",
                Value::Null,
                edited.clone().into(),
                format!("{}: text edited ({})", now.name, edited.join(", ")),
            )
        }));
    }
    let went_into_hiding = |was: &Record| {
        !today.is_gm()
            && today
                .campaign()
                .gm()
                .resolve_if_known(was.id(), &[was.kind])
                .is_ok_and(|heir| heir.is_some_and(|heir| heir.secret))
    };
    changes.extend(gone.iter().filter(|was| !went_into_hiding(was)).map(|was| StoryChange {
        change: VisibleChange {
            note: was.source_path.clone(),
            field: "file".to_owned(),
            before: was.source_path.clone().into(),
            after: Value::Null,
        },
        words: format!("Removed {}: {}", was.kind, was.name),
    }));
    changes
}

fn time(old: &View<'_>, new: &View<'_>) -> Vec<StoryChange> {
    let (was, now) = (old.now(), new.now());
    let facts: [(&str, &str, Value, Value); 3] = [
        ("session", "Session", was.session.into(), now.session.into()),
        ("current_day", "Day", was.day.into(), now.day.into()),
        ("current_time", "Time:", was.time.to_string().into(), now.time.to_string().into()),
    ];
    let change = |(field, label, before, after): (&str, &str, Value, Value)| StoryChange {
        words: format!("{label} {} → {}", fields::display(&before), fields::display(&after)),
        change: VisibleChange {
            note: crate::storage::paths::TEMPORAL_INDEX.into(),
            field: field.to_owned(),
            before,
            after,
        },
    };
    facts.into_iter().filter(|(.., before, after)| before != after).map(change).collect()
}

fn facets(view: &View<'_>, note: &Record, today: &View<'_>) -> Facets {
    let mut facets = Facets::new();
    let mut add = |field: String, label: String, value: Value, words: String| {
        drop(facets.insert(field, Facet { label, value, words }))
    };
    let name = &note.name;
    let shown = if today.is_gm() {
        note.fields.clone()
    } else {
        today.campaign().redact_fields(&note.path, &note.fields)
    };
    let subject = |entry: &Value| {
        let words = view.names_in_value(note, entry, Kind::ANY).join(", ");
        (view.targets(note, entry, Kind::ANY).first().map_or(words.clone(), |row| row.id().to_owned()), words)
    };
    add("status".to_owned(), name.clone(), note.status.into(), note.status.word().to_owned());
    for (key, value) in shown.iter().map(|(key, value)| (plain_key(key), value)) {
        match key.as_str() {
            "last_updated" | "next_tick_day" | "gm_next_tick_day" | "status" | "deceased" | "name"
            | "aliases" | "type" => {}
            "disposition" if !note.list("relationships").is_empty() => {}
            "relationships" | "gm_relationships" => {
                for entry in fields::list(value) {
                    let ((id, other), tier) = (subject(entry), Tier::clamped(entry.int("tier").unwrap_or(0)));
                    let label = format!(
                        "{name}{} toward {other}",
                        if key == "relationships" { "" } else { ", in truth," }
                    );
                    add(
                        format!("{key}.{id}.tier"),
                        label.clone(),
                        tier.value().into(),
                        view.settings().tier_words(tier),
                    );
                    for (part, words) in ["title", "description"]
                        .into_iter()
                        .filter_map(|part| Some((part, entry.text(part)?)))
                    {
                        add(
                            format!("{key}.{id}.{part}"),
                            format!("{label}, {part}"),
                            words.clone().into(),
                            words,
                        );
                    }
                }
            }
            "holders" => fields::list(value).iter().for_each(|entry| {
                let ((id, who), stance) = (subject(entry), view.knowledge().read_holding(note, entry).stance);
                add(
                    format!("holders.{id}"),
                    format!("{who} on \"{}\"", plain::shortened(&note.statement(), 120)),
                    stance.into(),
                    stance.to_string(),
                );
            }),
            "links" | "gm_links" | "marks" | "gm_marks" => fields::list(value).iter().for_each(|entry| {
                let ((id, other), kind) = (subject(entry), entry.text("kind").unwrap_or_default());
                add(
                    format!("{key}.{id}.{kind}"),
                    format!("{name}, {key}"),
                    entry.clone(),
                    format!("{kind}{} {other}", if key.ends_with("links") { " of" } else { ":" }),
                );
            }),
            "inventory" => {
                let mut held: BTreeMap<(String, String), i64> = BTreeMap::new();
                Belonging::all(&shown).iter().for_each(|thing| {
                    *held.entry(subject(&thing.entry)).or_default() +=
                        thing.quantity().min(i64::from(i32::MAX))
                });
                held.into_iter().for_each(|((id, thing), count)| {
                    add(format!("inventory.{id}"), thing, count.into(), count.to_string())
                });
            }
            "clock_filled" => add(
                key,
                format!("{name}, clock"),
                value.clone(),
                note.clock().map_or_else(|| fields::display(value), |clock| clock.to_string()),
            ),
            _ => {
                let names = reference::accepted_kinds(&key)
                    .map(|kinds| view.names_in_value(note, value, kinds).join(", "));
                for (field, value) in leaves(key, value) {
                    let words = names
                        .clone()
                        .unwrap_or_else(|| plain::shortened(&prose::flat(&fields::display(value)), 100));
                    add(
                        field.clone(),
                        format!("{name}, {}", field.trim_end_matches(".current").replace('_', " ")),
                        value.clone(),
                        words,
                    );
                }
            }
        }
    }
    facets
}

fn leaves(field: String, value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(map) => {
            map.iter().flat_map(|(key, value)| leaves(format!("{field}.{key}"), value)).collect()
        }
        _ if fields::list(value).is_empty() => Vec::new(),
        _ => vec![(field, value)],
    }
}

/// A first entry moves the tier from what `disposition` gave, not from nothing.
fn fill_in_tiers(view: &View<'_>, note: &Record, other: &Facets, own: &mut Facets) {
    for (field, facet) in other {
        let whom = field
            .strip_prefix("relationships.")
            .and_then(|rest| rest.strip_suffix(".tier"))
            .filter(|_| !own.contains_key(field));
        if let Some(whom) = whom.and_then(|id| view.resolve_if_known(id, Kind::ACTORS).ok()?) {
            let tier = view.people().relationship(note, &whom).tier;
            own.insert(
                field.clone(),
                Facet {
                    label: facet.label.clone(),
                    value: tier.value().into(),
                    words: view.settings().tier_words(tier),
                },
            );
        }
    }
}

fn words(note: &Record, field: &str, before: Option<&Facet>, after: Option<&Facet>) -> String {
    let label = after.or(before).map(|facet| facet.label.as_str()).unwrap_or_default();
    if field.starts_with("inventory.") {
        let count = |facet: Option<&Facet>| facet.and_then(|facet| facet.value.as_i64()).unwrap_or(0);
        let gain = count(after) - count(before);
        return format!(
            "{} {} {label}{}",
            note.name,
            if gain > 0 { "gains" } else { "loses" },
            if gain.abs() == 1 { String::new() } else { format!(" ×{}", gain.abs()) }
        );
    }
    match (before, after) {
        _ if field == "status" && note.status == crate::model::Status::Deceased => {
            format!("{} is dead", note.name)
        }
        (Some(before), Some(after)) => format!("{label}: {} → {}", before.words, after.words),
        (None, Some(after)) => format!("{label}: now {}", after.words),
        (before, None) => {
            format!("{label}: no longer {}", before.map(|facet| facet.words.as_str()).unwrap_or_default())
        }
    }
}

/// The titles of the sections whose words differ. A title that the note no longer shows is not given.
fn edited_sections(was: &Record, now: &Record, today: Option<&Record>) -> Vec<String> {
    let sections = |note: &Record| {
        let headings = &note.outline().headings;
        let opening = (
            "opening".to_owned(),
            &note.body[..headings.first().map_or(note.body.len(), |first| first.span.start)],
        );
        let rest = headings.iter().map(|heading| {
            (
                if heading.level == 1 { "opening".to_owned() } else { prose::flat(&heading.title) },
                &note.body[heading.span.end..heading.own_end],
            )
        });
        let mut all: BTreeMap<String, String> = BTreeMap::new();
        for (title, text) in [opening]
            .into_iter()
            .chain(rest)
            .filter(|(title, text)| title != chronicle::CHRONICLE && !text.trim().is_empty())
        {
            *all.entry(title).or_default() += &plain::one_line(text);
        }
        all
    };
    let (before, after) = (sections(was), sections(now));
    let shown = today.map(sections).unwrap_or_default();
    let titles = before.keys().chain(after.keys()).filter(|title| before.get(*title) != after.get(*title));
    titles
        .map(|title| if shown.contains_key(title) { title.clone() } else { "a section".to_owned() })
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

//! What one character may see. It is cut from the narrator's view, so it never holds a secret.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::View;
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::story::knowledge::Holding;
use crate::engine::story::scene::Scene;
use crate::markdown::fields::{Lookup, same_key};
use crate::markdown::{Fields, link, secret};
use crate::model::NotePath;
use crate::model::{Kind, fact, reference};
use crate::search::Row;
use crate::search::row::RowFlag;

const THREAD_KEYS: [&str; 14] = [
    "status",
    "priority",
    "description",
    "stakes",
    "next_step",
    "involves",
    "clock_segments",
    "clock_filled",
    "due_day",
    "due_time",
    "owed_by",
    "owed_to",
    "outcome",
    "resolution",
];
const LOOKS: [&str; 3] = ["Appearance", "Physical Description", "Overview"];

/// Why a note is seen, which says how much of it is. Later ones show more.
#[derive(Debug, Clone)]
enum Grant {
    /// Its name and looks.
    Mentioned,
    /// Also its temperament, and its tier toward the character.
    InScene,
    Fact(Holding),
    Thread,
    Whole,
}

pub struct Perspective {
    pub who: Arc<Record>,
    scene: Scene,
    grants: BTreeMap<NotePath, Grant>,
    /// The party's: every session note and the timeline.
    reads_logs: bool,
    timeline: Option<NotePath>,
    records: Mutex<HashMap<NotePath, Arc<Record>>>,
}

impl Perspective {
    pub fn of(narrator: &View<'_>, who: &Arc<Record>) -> Self {
        let in_party = narrator.people().party().contains(who);
        let mut scene = narrator.scenes().current();
        let in_scene = scene.present.contains(who);
        if !in_scene {
            // Someone who is elsewhere does not see those who are in the scene.
            let elsewhere = std::mem::replace(&mut scene, narrator.scenes().around(who)).present;
            scene.present.retain(|other| !elsewhere.contains(other));
        }
        let mut grants = BTreeMap::new();
        for (note, _) in narrator.knowledge().noted_knowledge(who) {
            grants.insert(note.path.clone(), Grant::Mentioned);
        }
        for person in &scene.present {
            grants.insert(person.path.clone(), Grant::InScene);
        }
        for (fact, holding) in narrator.knowledge().facts_held_by(who) {
            grants.insert(fact.path.clone(), Grant::Fact(holding));
        }
        for thread in narrator
            .records(|row| row.kind.is_thread())
            .iter()
            .filter(|thread| narrator.threads().is_known_to(thread, who, in_party))
        {
            grants.insert(thread.path.clone(), Grant::Thread);
        }
        for project in narrator
            .referrers(who, &[Kind::Project])
            .iter()
            .filter(|project| narrator.refers(project, "owner", who))
        {
            grants.insert(project.path.clone(), Grant::Thread);
        }
        // A pinned fact or thread still keeps its truth and its consequences to itself.
        let pinned = narrator.records(|row| row.is(RowFlag::Pinned) && !is_guarded(row.kind));
        let whole =
            pinned.into_iter().chain([who.clone()]).chain(narrator.scenes().note().filter(|_| in_scene));
        grants.extend(whole.map(|note| (note.path.clone(), Grant::Whole)));
        let timeline = narrator.campaign.special_note("timeline").map(|row| row.path.clone());
        let mut perspective = Self {
            who: who.clone(),
            scene,
            grants,
            reads_logs: in_party,
            timeline,
            records: Mutex::default(),
        };
        perspective.add_mentions(narrator);
        perspective
    }

    fn add_mentions(&mut self, narrator: &View<'_>) {
        let mut mentioned: Vec<NotePath> =
            self.scene.location.iter().chain(&self.scene.nearby).map(|note| note.path.clone()).collect();
        for (path, grant) in &self.grants {
            let Some(record) = narrator.record(path) else { continue };
            let (fields, mut body) = self.cut(narrator, &record, grant);
            if matches!(grant, Grant::Mentioned | Grant::InScene) {
                body = self.own_knowledge(narrator, &record);
            }
            let mut references = Vec::new();
            fields
                .iter()
                .filter(|(key, _)| !same_key(key, "name"))
                .for_each(|(key, value)| reference::deep(key, value, &mut references));
            references.extend(reference::in_text(&body).into_iter().filter(|reference| reference.linked));
            let rows = references.iter().filter_map(|to| {
                narrator.follow(&record, to, Kind::ANY).filter(|row| {
                    !to.linked || to.target.ends_with(&to.words) || !row.is_masked_by(&to.words)
                })
            });
            mentioned.extend(rows.filter(|row| !is_guarded(row.kind)).map(|row| row.path.clone()));
        }
        for path in mentioned {
            self.grants.entry(path).or_insert(Grant::Mentioned);
        }
    }

    fn is_log(&self, row: &Row) -> bool {
        self.reads_logs && (row.kind == Kind::Session || self.timeline.as_ref() == Some(&row.path))
    }

    pub fn sees(&self, row: &Row) -> bool {
        !row.is(RowFlag::Secret) && (self.is_log(row) || self.grants.contains_key(&row.path))
    }

    /// Whether the character reads just what the narrator does.
    pub fn reads_whole(&self, row: &Row) -> bool {
        self.is_log(row) && !row.is(RowFlag::HasKnows)
    }

    pub fn scene(&self, view: &View<'_>) -> Scene {
        let seen =
            |people: &[Arc<Record>]| people.iter().filter_map(|person| view.record(&person.path)).collect();
        let location = self.scene.location.as_ref().and_then(|location| view.record(&location.path));
        Scene {
            location,
            present: seen(&self.scene.present),
            nearby: seen(&self.scene.nearby),
            ..self.scene.clone()
        }
    }

    pub fn record(&self, campaign: &Campaign, row: &Row) -> Option<Arc<Record>> {
        if let Some(record) =
            self.records.lock().unwrap_or_else(std::sync::PoisonError::into_inner).get(&row.path)
        {
            return Some(record.clone());
        }
        let narrator = campaign.narrator();
        let whole = narrator.record(&row.path)?;
        let grant = if self.is_log(row) { &Grant::Whole } else { self.grants.get(&row.path)? };
        let (fields, body) = self.cut(&narrator, &whole, grant);
        let blind = |link: &link::Link| {
            campaign.linked(&row.path, &link.target, Kind::ANY).is_none_or(|target| {
                !self.sees(target) || link.label.as_deref().is_some_and(|label| target.is_masked_by(label))
            })
        };
        let body = link::rewritten(&body, |link| {
            blind(link).then(|| if link.embed { "" } else { link.words() }.to_owned())
        });
        let record = Arc::new(whole.showing(fields, body.trim().to_owned()));
        self.records
            .lock()
            .unwrap_or_else(std::sync::PoisonError::into_inner)
            .insert(row.path.clone(), record.clone());
        Some(record)
    }

    fn cut(&self, narrator: &View<'_>, note: &Record, grant: &Grant) -> (Fields, String) {
        let only = |keys: &[&str]| -> Fields {
            let kept = note.fields.iter().filter(|(key, _)| keys.iter().any(|known| same_key(known, key)));
            kept.map(|(key, value)| (key.clone(), value.clone())).collect()
        };
        match grant {
            Grant::Whole => {
                let is_others = |heading: &&crate::markdown::outline::Heading| {
                    fact::knower(&heading.title).is_some()
                        && !narrator.knowledge().is_knowledge_of(note, heading, &self.who)
                };
                let others = note
                    .outline()
                    .headings
                    .iter()
                    .filter(is_others)
                    .map(|heading| heading.span.start..heading.end);
                (note.fields.clone(), secret::without(&note.body, others))
            }
            Grant::Thread => {
                let opening = note.opening().filter(|_| note.value("description").is_none());
                (
                    only(&THREAD_KEYS),
                    opening.unwrap_or_default() + "\n\n" + &self.own_knowledge(narrator, note),
                )
            }
            Grant::Fact(holding) => {
                let mut fields = only(&["about", "confidential"]);
                let own = narrator.entry_about(note, "holders", &self.who).filter(|entry| entry.is_object());
                let teller = own.and_then(|entry| entry.value("by"));
                let entry = json!({
                    "who": self.link(),
                    "stance": holding.stance,
                    "source": holding.source,
                    "by": teller,
                    "day": holding.day,
                });
                let entry: Fields = entry
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(_, v)| !v.is_null())
                    .map(|(k, v)| (k.clone(), v.clone()))
                    .collect();
                fields.insert("holders".to_owned(), json!([entry]));
                (fields, note.statement())
            }
            Grant::Mentioned | Grant::InScene => {
                let mut fields = Fields::new();
                if matches!(grant, Grant::InScene) {
                    fields = only(&["temperament"]);
                    let tier: Value = narrator.people().relationship(note, &self.who).tier.value().into();
                    fields.insert("relationships".to_owned(), json!([{"toward": self.link(), "tier": tier}]));
                }
                // A person's overview tends to give away their part in the plot, so looks come first.
                let looks = LOOKS.iter().find_map(|title| {
                    let heading = note.outline().section(title)?;
                    Some(&note.body[heading.span.start..heading.own_end])
                        .filter(|_| !note.body[heading.span.end..heading.own_end].trim().is_empty())
                });
                let looks = looks.filter(|_| !is_guarded(note.kind)).unwrap_or_default();
                (fields, format!("{}\n\n{}", looks.trim_end(), self.own_knowledge(narrator, note)))
            }
        }
    }

    fn own_knowledge(&self, narrator: &View<'_>, note: &Record) -> String {
        let sections = note
            .outline()
            .headings
            .iter()
            .filter(|heading| narrator.knowledge().is_knowledge_of(note, heading, &self.who));
        sections.map(|heading| &note.body[heading.span.start..heading.end]).collect()
    }

    fn link(&self) -> String {
        format!("[[{}]]", self.who.path.trim_end_matches(".md"))
    }
}

/// Types whose very name is knowledge, so that a mention alone does not show them.
fn is_guarded(kind: Kind) -> bool {
    kind.is_thread() || matches!(kind, Kind::Fact | Kind::Front | Kind::Scene | Kind::Mode)
}

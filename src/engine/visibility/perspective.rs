//! What one character may see. It is a part of the narrator's view, so it never holds a secret.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::access::{Access, Excerpt, name_reveals_information};
use super::{View, Viewer};
use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::story::scene::Scene;
use crate::markdown::link::{self, Link};
use crate::model::reference::Reference;
use crate::model::{Kind, NotePath, Property, Status};
use crate::search::Row;
use crate::search::rank::Corpus;
use crate::search::row::RowFlag;

/// The perspective that was last worked out, and the story's time then. It is kept until a note changes.
#[cfg(feature = "llm")]
pub type LastPerspective = Arc<Mutex<Option<(crate::model::Now, Arc<Perspective>)>>>;

pub struct Perspective {
    pub who: Arc<Record>,
    /// The scene around the character, still made of the narrator's records.
    scene: Scene,
    /// Every note that the character sees, apart from the logs.
    access: BTreeMap<NotePath, Access>,
    in_party: bool,
    /// The notes of played sessions, and the timeline. Only a member of the party has any.
    logs: HashSet<NotePath>,
    record_cache: Mutex<HashMap<NotePath, Arc<Record>>>,
    /// The character's search corpus, built on their first search.
    pub corpus: OnceLock<Arc<Corpus>>,
}

impl Perspective {
    /// Works out which notes `who` sees, and how much of each.
    pub fn new(narrator: &View<'_>, who: &Arc<Record>) -> Self {
        let mut scene = narrator.scenes().current();
        let in_scene = scene.present.contains(who);
        if !in_scene {
            // Someone who is elsewhere does not see those in the scene, even if they usually share a place.
            let in_main_scene = scene.present;
            scene = narrator.scenes().around(who);
            scene.present.retain(|other| !in_main_scene.contains(other));
        }
        let in_party = narrator.people().party().contains(who);
        let sessions = narrator.campaign.rows_of(&[Kind::Session], |row| in_party && narrator.can_see(row));
        let played = sessions.into_iter().filter(|row| !narrator.is_unplayed(row));
        let timeline = narrator.campaign.special_note("timeline").filter(|_| in_party);
        let mut perspective = Self {
            who: who.clone(),
            scene,
            access: BTreeMap::new(),
            in_party,
            logs: played.chain(timeline).map(|row| row.path.clone()).collect(),
            record_cache: Mutex::default(),
            corpus: OnceLock::new(),
        };
        perspective.add_known_notes(narrator, in_scene);
        perspective.remove_unplayed(narrator);
        perspective.add_mentioned_notes(narrator);
        perspective
    }

    fn remove_unplayed(&mut self, narrator: &View<'_>) {
        let is_unplayed = |path: &str| narrator.row(path).is_some_and(|row| narrator.is_unplayed(row));
        self.access.retain(|path, _| *path == self.who.path || !is_unplayed(path));
    }

    /// The same perspective, in which these people are known at least by their description.
    fn having_met<'a>(&self, people: impl IntoIterator<Item = &'a NotePath>) -> Self {
        let mut access = self.access.clone();
        for path in people {
            let known = access.entry(path.clone()).or_insert(Access::Met);
            if matches!(known, Access::Mentioned | Access::InScene) {
                *known = Access::Met;
            }
        }
        Self {
            who: self.who.clone(),
            scene: self.scene.clone(),
            access,
            in_party: self.in_party,
            logs: self.logs.clone(),
            record_cache: Mutex::default(),
            corpus: OnceLock::new(),
        }
    }

    /// Adds the notes that the character knows at first hand. A later rule overrides an earlier one.
    fn add_known_notes(&mut self, narrator: &View<'_>, in_scene: bool) {
        let who = &self.who;
        let mut allow = |note: &Record, access: Access| {
            self.access.insert(note.path.clone(), access);
        };
        for (note, _) in narrator.knowledge().noted_knowledge(who) {
            allow(&note, Access::Mentioned);
        }
        for person in &self.scene.present {
            allow(person, Access::InScene);
        }
        for (fact, holding) in narrator.knowledge().facts_held_by(who) {
            allow(&fact, Access::Fact(holding));
        }
        for thread in narrator.records_of(Kind::THREADS, |_| true) {
            if narrator.threads().is_known_to(&thread, who, self.in_party) {
                allow(&thread, Access::Thread);
            }
        }
        for project in narrator.referrers(who, &[Kind::Project]) {
            if narrator.refers(&project, Property::Owner, who) {
                allow(&project, Access::Thread);
            }
        }
        // Pinning a fact or a thread must not show a character its truth or its consequences.
        for note in narrator.records_flagged(RowFlag::Pinned, |row| !name_reveals_information(row.kind)) {
            allow(&note, Access::Full);
        }
        allow(who, Access::Full);
        if in_scene && let Some(scene_note) = narrator.scenes().note() {
            allow(&scene_note, Access::Full);
        }
    }

    /// Adds the scene's location, those nearby, and whatever the known notes refer to. That is one step
    /// only: what a mentioned note refers to stays unseen.
    fn add_mentioned_notes(&mut self, narrator: &View<'_>) {
        let surroundings = self.scene.location.iter().chain(&self.scene.nearby);
        let mut mentioned: Vec<NotePath> = surroundings.map(|note| note.path.clone()).collect();
        for (path, access) in &self.access {
            let Some(note) = narrator.record(path) else { continue };
            for reference in (Excerpt { narrator, note: &note, reader: &self.who }).references(access) {
                if let Some(row) = narrator.follow(&note, &reference, Kind::ANY)
                    && !name_reveals_information(row.kind)
                    && !disguises(&reference, row)
                    && !narrator.is_unplayed(row)
                {
                    mentioned.push(row.path.clone());
                }
            }
        }
        for path in mentioned {
            self.access.entry(path).or_insert(Access::Mentioned);
        }
    }

    fn is_readable_log(&self, row: &Row) -> bool {
        self.logs.contains(&row.path)
    }

    /// True if the character sees any of this note, if only its name.
    pub fn sees(&self, row: &Row) -> bool {
        !row.is(RowFlag::Secret) && (self.is_readable_log(row) || self.access.contains_key(&row.path))
    }

    /// True if the character reads the same text as the narrator, so that the shared search index applies.
    pub fn reads_as_narrator(&self, row: &Row) -> bool {
        let has_plans = row.session.as_ref().is_some_and(|label| label.has_plans);
        self.is_readable_log(row) && !row.is(RowFlag::HasKnows) && !has_plans
    }

    /// Returns the character's scene, made of the records in their `view`.
    pub fn scene(&self, view: &View<'_>) -> Scene {
        let in_view =
            |notes: &[Arc<Record>]| notes.iter().filter_map(|note| view.record(&note.path)).collect();
        Scene {
            location: self.scene.location.as_ref().and_then(|location| view.record(&location.path)),
            present: in_view(&self.scene.present),
            nearby: in_view(&self.scene.nearby),
            ..self.scene.clone()
        }
    }

    /// Returns the part of a note that the character sees.
    pub fn record(&self, campaign: &Campaign, row: &Row) -> Option<Arc<Record>> {
        if let Some(record) = self.cached_records().get(&row.path) {
            return Some(record.clone());
        }
        let narrator = campaign.narrator();
        let note = narrator.record(&row.path)?;
        let access = if self.is_readable_log(row) { &Access::Full } else { self.access.get(&row.path)? };
        let excerpt = Excerpt { narrator: &narrator, note: &note, reader: &self.who };
        let body =
            link::replace_links(&excerpt.body(access), |link| self.link_replacement(campaign, row, link));
        let mut record = note.with_contents(excerpt.fields(access), body.trim().to_owned());
        // To have met or heard of someone is not to know what has become of them.
        if matches!(access, Access::Mentioned | Access::Met) {
            record.status = Status::Active;
        }
        let record = Arc::new(record);
        self.cached_records().insert(row.path.clone(), record.clone());
        Some(record)
    }

    fn cached_records(&self) -> MutexGuard<'_, HashMap<NotePath, Arc<Record>>> {
        self.record_cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the text that replaces a link the character may not follow: its label, or nothing for
    /// an embed. Returns None for a link that stays.
    fn link_replacement(&self, campaign: &Campaign, from: &Row, link: &Link) -> Option<String> {
        if let Some(target) = campaign.linked(&from.path, &link.target, Kind::ANY)
            && self.sees(target)
            && !link.label.as_deref().is_some_and(|label| target.is_masked_by(label))
        {
            return None;
        }
        Some(if link.embed { String::new() } else { link.display_text().to_owned() })
    }
}

impl View<'_> {
    /// The narrator's view of the same campaign, for the same caller.
    #[cfg(feature = "llm")]
    pub fn as_narrator(&self) -> Self {
        self.campaign.narrator().for_caller(self.caller())
    }

    /// A character's view of the same campaign, for the same caller. `who` is the narrator's record of them.
    #[cfg(feature = "llm")]
    pub fn as_character(&self, who: &Arc<Record>) -> Self {
        let (narrator, now) = (self.as_narrator(), self.now());
        let last = || self.campaign.last_perspective.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = last().clone().filter(|(then, kept)| *then == now && kept.who.path == who.path);
        let perspective = kept.map_or_else(|| Arc::new(Perspective::new(&narrator, who)), |(_, kept)| kept);
        *last() = Some((now, perspective.clone()));
        Self { viewer: Viewer::Character(perspective), ..narrator }
    }

    /// Like [`Self::as_character`], but without the sessions and the timeline even for a member of the party.
    /// Those do not say who was there.
    #[cfg(feature = "llm")]
    pub fn as_witness(&self, who: &Arc<Record>) -> Self {
        let narrator = self.as_narrator();
        let mut perspective = Perspective::new(&narrator, who);
        perspective.logs.clear();
        // A session that the character's note links to may tell of other scenes too.
        let is_log =
            |row: &Row| row.kind == Kind::Session || crate::search::proper_names::terms::is_timeline(row);
        perspective.access.retain(|path, _| !narrator.row(path).is_some_and(is_log));
        Self { viewer: Viewer::Character(Arc::new(perspective)), ..narrator }
    }

    /// A character's view, widened to everyone whom the played sessions or the timeline name. It opens every
    /// person's note, so it is for exports only.
    pub fn with_people_met(&self) -> Self {
        let Viewer::Character(perspective) = &self.viewer else { return self.clone() };
        let view_with = |people: &[&NotePath]| Self {
            viewer: Viewer::Character(Arc::new(perspective.having_met(people.iter().copied()))),
            ..self.clone()
        };
        let narrator = self.campaign.narrator();
        let people = narrator.rows_of(Kind::PEOPLE).filter(|row| !narrator.is_unplayed(row));
        let mut people: Vec<&NotePath> = people.map(|row| &row.path).collect();
        // The logs are read through the character's eyes, so that a plan, an alias or a disguise does not
        // count as a meeting.
        let knowing_all = view_with(&people);
        let mentions = knowing_all.mentions();
        people.retain(|path| {
            let is_in_scene = perspective.scene.present.iter().any(|person| person.path == **path);
            let is_named = |note| mentions.first_and_last(&mentions.subject_of(&note)).is_some();
            is_in_scene || knowing_all.record(path).is_some_and(is_named)
        });
        view_with(&people)
    }
}

/// True for a link whose label hides whom it leads to, such as `[[voss|a hooded man]]`.
fn disguises(reference: &Reference, target: &Row) -> bool {
    reference.linked
        && !reference.target.ends_with(&reference.display_text)
        && target.is_masked_by(&reference.display_text)
}

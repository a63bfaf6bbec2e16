use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::is_default;
use crate::commands::shared::{ensure_living, names, nothing_asked, staging};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::story::scene::Scene;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::plain;
use crate::model::Kind;

/// Say where the story is and who is there
///
/// The scene changes whole or not at all. A new location starts afresh with the party who were
/// present, and moves them there. A list replaces the old one.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SetScene {
    /// Where it is
    pub location: Option<String>,
    /// Who is there; the party stays unless a PC is named
    pub present: Option<Vec<String>>,
    /// Who is close by
    pub nearby: Option<Vec<String>>,
    /// Nameless people, in words
    pub extra: Option<Vec<String>>,
    /// Things that matter here
    pub object: Option<Vec<String>>,
    /// What is going on
    pub situation: Option<String>,
    /// The PC whom the story follows
    pub focus: Option<String>,
    /// Who arrives
    #[serde(skip_serializing_if = "is_default")]
    pub enter: Vec<String>,
    /// Who goes
    #[serde(skip_serializing_if = "is_default")]
    pub leave: Vec<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for SetScene {
    const SPEC: CommandSpec = CommandSpec::new(
        "set_scene",
        &[],
        r#"--location pier-nine --present pip --situation "Fog, and one lit window""#,
    );

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let lists = [&self.present, &self.nearby, &self.extra, &self.object];
        if lists.iter().all(|list| list.is_none())
            && [&self.location, &self.situation, &self.focus].iter().all(|one| one.is_none())
            && self.enter.is_empty()
            && self.leave.is_empty()
        {
            return Err(nothing_asked(
                "pass `location`, `present`, `enter`, `leave` or `situation`; `status` shows the scene",
            ));
        }
        let mut scene = self.place(transaction)?;
        self.cast(transaction, &mut scene)?;
        let lines = |all: &Vec<String>| {
            all.iter().map(|words| plain::one_line(words)).filter(|words| !words.is_empty()).collect()
        };
        scene.extras = self.extra.as_ref().map_or(scene.extras, lines);
        scene.objects = self.object.as_ref().map_or(scene.objects, lines);
        scene.situation = self
            .situation
            .as_deref()
            .map_or(scene.situation, |words| Some(plain::one_line(words)).filter(|words| !words.is_empty()));
        let focus = self.focus.as_deref().map(|name| transaction.find(name, &[Kind::Pc])).transpose()?;
        if let Some(focus) = focus.as_ref().filter(|focus| !scene.present.contains(focus)) {
            ensure_living(focus, "be the focus")?;
            return Err(Error::new(Code::RuledOut, format!("{} is not in the scene", focus.name))
                .in_argument("focus")
                .with_hint("name them in `enter` too"));
        }
        staging::stage(transaction, &scene)?;
        let note = staging::scene_note(transaction)?;
        match focus {
            Some(focus) => transaction.set_reference(&note, "focus", &focus)?,
            None if transaction
                .view()
                .referenced_by_property(&note, "focus")
                .iter()
                .any(|pc| !scene.present.contains(pc)) =>
            {
                transaction.unset(&note, "focus")?
            }
            None => {}
        }
        let shown: Vec<_> =
            scene.present.iter().filter(|who| !who.secret || transaction.is_secret()).cloned().collect();
        let place = scene
            .place
            .filter(|_| transaction.is_secret() || scene.location.is_none_or(|location| !location.secret));
        Ok(format!(
            "Scene{}: {}",
            place.map(|place| format!(" at {place}")).unwrap_or_default(),
            names(&shown)
        ))
    }
}

impl SetScene {
    fn place(&self, transaction: &mut Transaction) -> Result<Scene> {
        let standing = transaction.view().scenes().current();
        let location =
            self.location.as_deref().map(|name| transaction.find(name, &[Kind::Location])).transpose()?;
        let party = transaction.view().people().party();
        let mut scene = match location.filter(|location| standing.location.as_ref() != Some(location)) {
            Some(location) => {
                let present = standing.present.into_iter().filter(|who| party.contains(who)).collect();
                Scene {
                    place: Some(location.name.clone()),
                    location: Some(location),
                    present,
                    ..Scene::default()
                }
            }
            None => standing,
        };
        if scene.present.iter().all(|who| who.kind != Kind::Pc) {
            scene.present.retain(|who| !party.contains(who));
            scene.present.splice(0..0, party);
        }
        Ok(scene)
    }

    fn cast(&self, transaction: &mut Transaction, scene: &mut Scene) -> Result<()> {
        let mut living = |names: &[String]| -> Result<Vec<_>> {
            let people = transaction.find_all(
                &names.iter().filter(|name| !name.is_empty()).cloned().collect::<Vec<_>>(),
                Kind::PEOPLE,
            )?;
            people.iter().try_for_each(|who| ensure_living(who, "be in a scene")).map(|()| people)
        };
        let present = self.present.as_deref().map(&mut living).transpose()?;
        let nearby = self.nearby.as_deref().map(&mut living).transpose()?;
        let entering = living(&self.enter)?;
        let leaving = transaction.find_all(&self.leave, Kind::PEOPLE)?;
        let arriving: Vec<_> = present.iter().flatten().chain(&entering).collect();
        if let Some(who) = nearby.iter().flatten().chain(&leaving).find(|who| arriving.contains(who)) {
            return Err(Error::new(
                Code::RuledOut,
                format!("{} cannot both be in the scene and not", who.name),
            )
            .with_hint("name them once"));
        }
        if let Some(present) = &present {
            let party = transaction.view().people().party();
            let party_stays = present.iter().all(|who| who.kind != Kind::Pc);
            scene.present.retain(|who| party_stays && party.contains(who));
        }
        for who in arriving {
            if !scene.present.contains(who) {
                scene.present.push(who.clone());
            }
        }
        scene
            .present
            .retain(|who| !leaving.contains(who) && !nearby.iter().flatten().any(|near| near == who));
        scene.nearby = nearby.unwrap_or_else(|| {
            scene
                .nearby
                .iter()
                .filter(|who| !scene.present.contains(who) && !leaving.contains(who))
                .cloned()
                .collect()
        });
        Ok(())
    }
}

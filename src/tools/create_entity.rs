use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::assign::Assigner;
use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::note::Fields;
use crate::note::outline::Outline;
use crate::story::{Kind, Status};
use crate::tool::{Spec, WriteTool};

/// Add a person, place, item or other note to the canon
///
/// Refuses a name that is taken, and warns of one that is near another.
#[derive(Deserialize, JsonSchema)]
pub struct CreateEntity {
    /// pc, npc, location, item, faction, quest, arc, mode…
    r#type: String,
    name: String,
    /// Words that call it up, such as "the landlady"
    #[serde(default)]
    trigger: Vec<String>,
    /// Properties by path, such as role, location, temperament
    #[serde(default)]
    set: Fields,
    /// Its text, in markdown
    body: Option<String>,
    /// Someone whose name is not known yet
    #[serde(default)]
    anonymous: bool,
}

impl WriteTool for CreateEntity {
    const SPEC: Spec = Spec::new(
        "create_entity",
        &["type", "name"],
        r#"npc "Old Hask" --trigger "the ferryman" --set role=ferryman"#,
    )
    .hiding("Keep the note under _gm/");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let kind = draft
            .campaign()
            .settings()
            .kind_of_word(&self.r#type)
            .map_or_else(|| Kind::named(&self.r#type), Ok)?;
        if kind == Kind::Scene {
            return Err(Error::new(Code::WrongTool, "there is one scene").with_hint("use `set-scene`"));
        }
        let mut fields = Fields::new();
        if !matches!(kind, Kind::Session | Kind::Index | Kind::Note | Kind::Mode) {
            fields.insert("status".into(), Status::Active.into());
        }
        let triggers: Vec<&str> =
            self.trigger.iter().map(|words| words.trim()).filter(|words| !words.is_empty()).collect();
        fields.extend((!triggers.is_empty()).then(|| ("triggers".into(), triggers.into())));
        fields.extend(self.anonymous.then(|| ("anonymous".into(), true.into())));
        let note = draft.create_note(kind, &self.name, fields, &self.text(draft, kind))?;
        let mut assigner = Assigner::new(draft, &note, true);
        self.set.iter().try_for_each(|(path, value)| assigner.set(path, value))?;
        assigner.finish()?;
        Ok(format!("Added the {kind} {}", note.name))
    }
}

impl CreateEntity {
    /// The caller's text, and the type's usual sections that it lacks.
    fn text(&self, draft: &Draft, kind: Kind) -> String {
        let body = self.body.as_deref().unwrap_or_default().trim();
        let own_title = body
            .strip_prefix("# ")
            .and_then(|rest| rest.strip_prefix(self.name.trim()))
            .filter(|rest| rest.is_empty() || rest.starts_with(['\r', '\n']));
        let mut text = draft.contained(own_title.unwrap_or(body), 0);
        let outline = Outline::read(&text);
        let mut missing = kind.usual_sections().iter().filter(|title| outline.section(title).is_none());
        if !text.is_empty()
            && !text.starts_with('#')
            && let Some(first) = missing.next()
        {
            text = format!("## {first}\n{text}");
        }
        missing.fold(text, |text, title| format!("{text}\n\n## {title}"))
    }
}

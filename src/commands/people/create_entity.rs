use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::assign::Assigner;
use crate::commands::shared::is_default;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::Fields;
use crate::markdown::outline::Outline;
use crate::model::{Kind, Status};

/// Add a person, place, item or other note to the canon
///
/// Refuses a name that is taken, and warns of one that is near another.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CreateEntity {
    /// pc, npc, location, item, faction, quest, arc, mode…
    pub r#type: String,
    /// Its name
    pub name: String,
    /// Words that call it up, such as "the landlady"
    #[serde(default, skip_serializing_if = "is_default")]
    pub trigger: Vec<String>,
    /// Properties by path, such as role, location, temperament
    #[serde(default, skip_serializing_if = "is_default")]
    pub set: Fields,
    /// Its text, in markdown
    pub body: Option<String>,
    /// Someone whose name is not known yet
    #[serde(default, skip_serializing_if = "is_default")]
    pub anonymous: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for CreateEntity {
    const SPEC: CommandSpec = CommandSpec::new(
        "create_entity",
        &["type", "name"],
        r#"npc "Old Hask" --trigger "the ferryman" --set role=ferryman"#,
    )
    .with_secret_help("Keep the note under _gm/");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let kind = transaction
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
        let note = transaction.create_note(kind, &self.name, fields, &self.text(transaction, kind))?;
        let mut assigner = Assigner::new(transaction, &note, true);
        self.set.iter().try_for_each(|(path, value)| assigner.set(path, value))?;
        assigner.finish()?;
        Ok(format!("Added the {kind} {}", note.name))
    }
}

impl CreateEntity {
    /// The caller's text, and the type's usual sections that it lacks.
    fn text(&self, transaction: &Transaction, kind: Kind) -> String {
        let body = self.body.as_deref().unwrap_or_default().trim();
        let own_title = body
            .strip_prefix("# ")
            .and_then(|rest| rest.strip_prefix(self.name.trim()))
            .filter(|rest| rest.is_empty() || rest.starts_with(['\r', '\n']));
        let mut text = transaction.sanitize_markdown(own_title.unwrap_or(body), 0);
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

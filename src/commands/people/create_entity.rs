use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::update_entity::append_to_section;
use crate::commands::shared::is_default;
use crate::commands::shared::properties::{NoteAge, PropertyEditor};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::Fields;
use crate::markdown::fields::Key;
use crate::markdown::outline::Outline;
use crate::markdown::words::name_key;
use crate::model::{Kind, Property, Status};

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
        let kind = match transaction.settings().kind_of_word(&self.r#type) {
            Some(kind) => kind,
            None => {
                kind_in_other_words(&self.r#type).map_or_else(|| Kind::from_argument(&self.r#type), Ok)?
            }
        };
        if kind == Kind::Scene {
            return Err(Error::new(Code::WrongTool, "there is one scene")
                .with_hint(Hint::new("use {}", [hint::tool("set_scene")])));
        }
        if let Some(note) = self.empty_namesake(transaction, kind) {
            return self.fill_in(transaction, &note);
        }
        let body = self.initial_body(transaction, kind);
        if transaction.secrecy_requested() || transaction.holds_secret_text(&body) {
            transaction.warn_of_unreadable_secret();
        }
        let note = transaction.create_note(kind, &self.name, self.initial_properties(kind), &body)?;

        let mut editor = PropertyEditor::new(transaction, &note, NoteAge::New);
        for (path, value) in &self.set {
            editor.set(path, value)?;
        }
        editor.finish()?;
        Ok(format!("Added the {kind} {}", note.name))
    }
}

/// The type for a synonym that a narrator may use, such as `monster` for `npc`.
fn kind_in_other_words(word: &str) -> Option<Kind> {
    Some(match name_key(word).as_str() {
        "character" | "creature" | "monster" | "animal" => Kind::Npc,
        "town" | "city" | "village" | "region" | "building" | "room" => Kind::Location,
        "object" | "thing" | "weapon" | "artifact" | "artefact" => Kind::Item,
        "group" | "guild" | "organisation" | "organization" => Kind::Faction,
        "lore" => Kind::Note,
        _ => return None,
    })
}

impl CreateEntity {
    /// The existing note for this call to fill in. That is one with the same name and no content, such as is
    /// made when a model names someone before describing them.
    fn empty_namesake(&self, transaction: &Transaction, kind: Kind) -> Option<Arc<Record>> {
        let describes = self.body.is_some() || !self.set.is_empty() || !self.trigger.is_empty();
        if !transaction.is_models_call || !describes || self.anonymous || transaction.secrecy_requested() {
            return None;
        }
        let note = transaction.view().resolve_whole_name(&self.name, &[kind]).ok()??;
        let automatic = [Property::Type, Property::Name, Property::Status, Property::LastUpdated];
        let is_empty = note.fields.keys().all(|key| automatic.iter().any(|property| property.key() == key))
            && note.body.lines().all(|line| line.is_empty() || line.starts_with('#'));
        let is_same =
            name_key(&note.name) == name_key(&self.name) && note.status == Status::Active && !note.secret;
        (is_empty && is_same && !kind.usual_sections().is_empty()).then_some(note)
    }

    fn fill_in(&self, transaction: &mut Transaction, note: &Arc<Record>) -> Result<String> {
        let mut editor = PropertyEditor::new(transaction, note, NoteAge::New);
        for (path, value) in self.initial_properties(note.kind).iter().chain(&self.set) {
            editor.set(path, value)?;
        }
        editor.finish()?;

        let body = self.body_without_title();
        let outline = Outline::read(body);
        let mut section = note.kind.usual_sections()[0];
        let (mut parts, mut start) = (Vec::new(), 0);
        for heading in outline.headings.iter().filter(|heading| heading.level <= 2) {
            parts.push((section, &body[start..heading.span.start]));
            (section, start) = (heading.title.as_str(), heading.span.end);
        }
        parts.push((section, &body[start..]));
        for (section, text) in parts.into_iter().filter(|(_, text)| !text.trim().is_empty()) {
            append_to_section(transaction, note, section, text)?;
        }
        Ok(format!("Described the {} {}, whose note was empty", note.kind, note.name))
    }

    fn initial_properties(&self, kind: Kind) -> Fields {
        let mut properties = Fields::new();
        if !matches!(kind, Kind::Session | Kind::Index | Kind::Note | Kind::Mode) {
            properties.insert(Property::Status.into(), Status::Active.into());
        }
        let triggers: Vec<&str> =
            self.trigger.iter().map(|trigger| trigger.trim()).filter(|trigger| !trigger.is_empty()).collect();
        if !triggers.is_empty() {
            properties.insert(Property::Triggers.into(), triggers.into());
        }
        if self.anonymous {
            properties.insert(Property::Anonymous.into(), true.into());
        }
        properties
    }

    /// Returns the caller's text with the usual sections for `kind` that it lacks. Text that starts with
    /// no heading goes under the first of them.
    fn initial_body(&self, transaction: &Transaction, kind: Kind) -> String {
        let mut body = transaction.sanitize_markdown(self.body_without_title(), 0);
        let outline = Outline::read(&body);
        let usual_sections = if transaction.gets_usual_sections(kind) { kind.usual_sections() } else { &[] };
        let mut missing_sections = usual_sections.iter().filter(|title| outline.section(title).is_none());
        if !body.is_empty()
            && !body.starts_with('#')
            && let Some(title) = missing_sections.next()
        {
            body = format!("## {title}\n{body}");
        }
        for title in missing_sections {
            body += &format!("\n\n## {title}");
        }
        body
    }

    /// Returns the caller's text without a first line of `# Name`, since every new note gets that line.
    fn body_without_title(&self) -> &str {
        let body = self.body.as_deref().unwrap_or_default().trim();
        match body.strip_prefix(&format!("# {}", self.name.trim())) {
            Some(rest) if rest.is_empty() || rest.starts_with(['\r', '\n']) => rest,
            _ => body,
        }
    }
}

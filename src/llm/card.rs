//! What an imported character card says about how to play it: its greetings, examples and instructions.

use std::sync::Arc;

use serde_json::Value;

use crate::commands::files::exchange::import::{self, fill_in_names};
use crate::engine::record::Record;
use crate::engine::visibility::{Audience, View};
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::identity::strip_comments;
use crate::model::{Kind, Property};
use crate::vault::Vault;

/// In a card's instructions, this stands for the instructions that they replace.
pub const ORIGINAL: &str = "{{original}}";
/// In a card's example dialogue, this starts each example.
const EXAMPLE_START: &str = "<start>";

/// A card's texts, with the character's and the player's names filled in. A text that the card lacks is
/// empty.
pub struct Card {
    pub note: Arc<Record>,
    /// The first message, and then its alternates.
    pub greetings: Vec<String>,
    pub examples: Vec<String>,
    pub system_prompt: String,
    pub post_history_instructions: String,
}

impl Card {
    /// Returns `None` if the note did not come from a card, or the card says nothing about play.
    ///
    /// `note` must be one that the narrator can see, and `player` is the name of the player's character.
    pub fn read(vault: &Vault, note: Arc<Record>, player: &str) -> Result<Option<Self>> {
        let fields = match note.value(Property::SillyTavern) {
            Some(fields) => fields.clone(),
            None => vault.with_audience(Audience::Gm).with_view(|view| Ok(fields_in_comment(view, &note)))?,
        };
        let character = fields.text("nickname").unwrap_or_else(|| note.name.clone());
        let filled = |value: &Value| {
            let text = strip_comments(value.as_str().unwrap_or_default()).replace("\r\n", "\n");
            fill_in_names(&text, Some(&character), player).trim().to_owned()
        };
        let text = |key: &str| fields.value(key).map(filled).unwrap_or_default();
        let mut greetings = vec![text("first_mes")];
        greetings.extend(fields.list("alternate_greetings").iter().map(filled));
        greetings.retain(|greeting| !greeting.is_empty());
        let card = Self {
            greetings,
            examples: split_examples(&text("mes_example")),
            system_prompt: text("system_prompt"),
            post_history_instructions: text("post_history_instructions"),
            note,
        };
        let is_blank = card.greetings.is_empty()
            && card.examples.is_empty()
            && card.system_prompt.is_empty()
            && card.post_history_instructions.is_empty();
        Ok((!is_blank).then_some(card))
    }
}

/// The NPCs that an import made, which have a fingerprint such as `st0123456789ab`. No other note is opened.
pub fn imported_npcs(view: &View<'_>) -> Vec<Arc<Record>> {
    let is_fingerprint = |value: &str| {
        value.strip_prefix("st").is_some_and(|hash| hash.len() == 12 && u64::from_str_radix(hash, 16).is_ok())
    };
    view.records_of(&[Kind::Npc], |row| row.values().any(is_fingerprint))
}

/// A card too large for a property is kept in a comment, `%% sillytavern: {…} %%`. Only the GM's view has
/// comments, so this reads that one comment from the GM's view, and nothing else.
fn fields_in_comment(gm: &View<'_>, note: &Record) -> Value {
    if gm.settings().secrets.is_secret_property(Property::SillyTavern) {
        return Value::Null;
    }
    gm.record(&note.path).map(|note| import::fields_in_comment(&note.body)).unwrap_or_default()
}

fn split_examples(text: &str) -> Vec<String> {
    let mut examples = Vec::new();
    let mut start = 0;
    for (end, _) in text.to_ascii_lowercase().match_indices(EXAMPLE_START) {
        examples.push(text[start..end].trim().to_owned());
        start = end + EXAMPLE_START.len();
    }
    examples.push(text[start..].trim().to_owned());
    examples.retain(|example| !example.is_empty());
    examples
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, lines_or};
use crate::engine::story::knowledge::Holding;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::fact::Truth;
use crate::model::{Kind, NotePath, Property};

/// List what someone knows, believes and suspects, and how they came by it
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Knows {
    /// A PC, NPC or faction
    pub who: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// What someone knows. A character who asks about someone else gets an empty report.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct KnowledgeReport {
    /// Their note's id.
    pub id: String,
    /// Their name.
    pub name: String,
    /// The facts that they hold.
    pub facts: Vec<HeldFact>,
    /// The points under headings such as `What Jake Knows`.
    pub notes: Vec<KnownPoint>,
}

/// A fact that someone holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldFact {
    /// How they hold it.
    #[serde(flatten)]
    pub holding: Holding,
    /// The fact's id.
    pub id: String,
    /// What it says.
    pub statement: String,
    /// True if its holders keep it to themselves.
    pub confidential: bool,
    /// Whether the fact is true. `None` in a character's view.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_truth")]
    pub truth: Option<Truth>,
}

/// One bullet or paragraph under a heading such as `What Jake Knows`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct KnownPoint {
    /// The id of the note that has the heading.
    pub id: String,
    /// That note's file, relative to the campaign.
    pub path: NotePath,
    /// The point, on one line.
    pub text: String,
    #[serde(skip)]
    note_name: String,
}

/// Writes a truth as notes store it: `true`, `false` or `"unknown"`.
pub(super) fn serialize_truth<S: Serializer>(
    truth: &Option<Truth>,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    truth.map(Truth::stored).serialize(serializer)
}

impl ReadCommand for Knows {
    const SPEC: CommandSpec = CommandSpec::new("knows", &["who"], "jake");
    type Output = KnowledgeReport;

    fn read(&self, view: &View<'_>) -> Result<KnowledgeReport> {
        let who = view.resolve(&self.who, Kind::ACTORS)?;
        let knowledge = view.knowledge();
        let facts = knowledge.facts_held_by(&who).into_iter().map(|(fact, holding)| HeldFact {
            holding,
            id: fact.id().to_owned(),
            statement: fact.statement(),
            confidential: fact.flag(Property::Confidential),
            truth: knowledge.truth_of(&fact),
        });
        let mut notes = Vec::new();
        for (note, points) in knowledge.noted_knowledge(&who) {
            notes.extend(points.into_iter().map(|text| KnownPoint {
                id: note.id().to_owned(),
                path: note.source_path.clone(),
                text,
                note_name: note.name.clone(),
            }));
        }
        Ok(KnowledgeReport { id: who.id().to_owned(), name: who.name.clone(), facts: facts.collect(), notes })
    }
}

impl Render for KnowledgeReport {
    fn text(&self) -> String {
        let name = &self.name;
        let facts = self
            .facts
            .iter()
            .map(|fact| format!("{name} {}: {}{}", fact.holding.stance, fact.statement, fact.remarks()));
        let notes =
            self.notes.iter().map(|point| format!("{name} knows, of {}: {}", point.note_name, point.text));
        lines_or(facts.chain(notes), "Nothing is on record.")
    }
}

impl HeldFact {
    /// Such as ` (told by Pip, day 5; truth: false)`, or nothing.
    fn remarks(&self) -> String {
        let mut remarks = Vec::from_iter(self.holding.origin());
        if let Some(truth @ (Truth::False | Truth::Unknown)) = self.truth {
            remarks.push(format!("truth: {truth}"));
        }
        if self.confidential {
            remarks.push("confidential".to_owned());
        }
        if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) }
    }
}

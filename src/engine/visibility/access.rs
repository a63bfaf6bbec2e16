//! How much of a note a character sees, according to how they know of it.

use serde_json::{Value, json};

use super::View;
use crate::engine::record::Record;
use crate::engine::story::knowledge::Holding;
use crate::markdown::fields::{Lookup, same_key};
use crate::markdown::outline::Heading;
use crate::markdown::{Fields, secret};
use crate::model::reference::{self, Reference};
use crate::model::session::plans;
use crate::model::{Kind, Property, fact};

/// What a character sees of a thread that they know. Its consequences, pace and front are not here.
const THREAD_PROPERTIES: [Property; 14] = [
    Property::Status,
    Property::Priority,
    Property::Description,
    Property::Stakes,
    Property::NextStep,
    Property::Involves,
    Property::ClockSegments,
    Property::ClockFilled,
    Property::DueDay,
    Property::DueTime,
    Property::OwedBy,
    Property::OwedTo,
    Property::Outcome,
    Property::Resolution,
];

/// The sections that say how someone looks, best first. An overview comes last because it tends to
/// give away their part in the plot.
const APPEARANCE_HEADINGS: [&str; 3] = ["Appearance", "Physical Description", OVERVIEW];
const OVERVIEW: &str = "Overview";

/// How a character knows of a note.
#[derive(Debug, Clone)]
pub enum Access {
    /// They have heard of it, and see its name and appearance.
    Mentioned,
    /// The party has met this person, and they also see the description.
    Met,
    /// They are with this person, and also see the temperament and the tier toward themself.
    InScene,
    /// They hold this fact, and see its statement and their own entry, but not whether it is true.
    Fact(Holding),
    /// They know this thread, or own this project.
    Thread,
    /// They see what the narrator does, except for what others know and for plans.
    Full,
}

/// True for the types whose name alone gives information away. A character does not see such a note just
/// because it is mentioned.
pub fn name_reveals_information(kind: Kind) -> bool {
    kind.is_thread() || matches!(kind, Kind::Fact | Kind::Front | Kind::Scene | Kind::Mode)
}

/// Selects from the narrator's `note` the parts that the character `reader` sees.
pub struct Excerpt<'a> {
    pub narrator: &'a View<'a>,
    pub note: &'a Record,
    pub reader: &'a Record,
}

impl Excerpt<'_> {
    /// Returns the properties that the reader sees.
    pub fn fields(&self, access: &Access) -> Fields {
        match access {
            Access::Mentioned => Fields::new(),
            Access::Met => self.only(&[Property::Description]),
            Access::InScene => {
                let mut fields = self.only(&[Property::Temperament]);
                fields.insert(Property::Relationships.into(), json!([self.relationship_entry()]));
                fields
            }
            Access::Fact(holding) => {
                let mut fields = self.only(&[Property::About, Property::Confidential]);
                fields.insert(Property::Holders.into(), json!([self.holder_entry(holding)]));
                fields
            }
            Access::Thread => self.only(&THREAD_PROPERTIES),
            Access::Full => {
                let mut fields = self.note.fields.clone();
                fields.retain(|key, _| self.note.kind != Kind::Session || !plans::is_plan_property(key));
                fields
            }
        }
    }

    /// Returns the text that the reader sees. Its links are not yet filtered.
    pub fn body(&self, access: &Access) -> String {
        let note = self.note;
        match access {
            Access::Mentioned | Access::InScene => {
                format!("{}\n\n{}", self.appearance().unwrap_or_default(), self.reader_knowledge())
            }
            Access::Met => {
                format!("{}\n\n{}", self.description().unwrap_or_default(), self.reader_knowledge())
            }
            Access::Fact(_) => note.statement(),
            // A quest's prose tends to hold its solution.
            Access::Thread => self.reader_knowledge(),
            Access::Full => {
                let others_knowledge = note.outline().headings.iter().filter(|heading| {
                    fact::name_in_knows_heading(&heading.title).is_some()
                        && !self.is_reader_knowledge(heading)
                });
                let mut hidden: Vec<_> =
                    others_knowledge.map(|heading| heading.span.start..heading.end).collect();
                if let Some(label) = self.narrator.row(&note.path).and_then(|row| row.session.as_ref()) {
                    hidden.extend(plans::spans(&note.body, note.outline(), label.number));
                    hidden.sort_by_key(|span| span.start);
                }
                secret::remove_spans(&note.body, hidden)
            }
        }
    }

    /// Returns the references through which the reader hears of other notes. Links in a description of
    /// someone's looks do not count.
    pub fn references(&self, access: &Access) -> Vec<Reference> {
        let mut references = Vec::new();
        for (key, value) in &self.fields(access) {
            if !same_key(key, Property::Name) {
                reference::collect_nested(key, value, &mut references);
            }
        }
        let text = match access {
            Access::Mentioned | Access::Met | Access::InScene => self.reader_knowledge(),
            _ => self.body(access),
        };
        references.extend(reference::in_text(&text).into_iter().filter(|reference| reference.linked));
        references
    }

    fn only(&self, properties: &[Property]) -> Fields {
        let is_listed = |key: &str| properties.iter().any(|&property| same_key(property, key));
        let listed = self.note.fields.iter().filter(|(key, _)| is_listed(key));
        listed.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// An entry of `relationships` with nothing but the tier toward the reader.
    fn relationship_entry(&self) -> Fields {
        let tier = self.narrator.people().relationship(self.note, self.reader).tier;
        entry([(Property::Toward, self.link_to_reader()), (Property::Tier, tier.value().into())])
    }

    /// The reader's entry in `holders`, even where they hold the fact only through a faction.
    fn holder_entry(&self, holding: &Holding) -> Fields {
        let stored = self.narrator.entry_about(self.note, Property::Holders, self.reader);
        entry([
            (Property::Who, self.link_to_reader()),
            (Property::Stance, json!(holding.stance)),
            (Property::Source, json!(holding.source)),
            (Property::By, json!(stored.and_then(|stored| stored.value(Property::By)))),
            (Property::Day, json!(holding.day)),
        ])
    }

    fn link_to_reader(&self) -> Value {
        format!("[[{}]]", self.reader.path.trim_end_matches(".md")).into()
    }

    /// Returns the first appearance section that has text, with its heading and without its subsections.
    fn appearance(&self) -> Option<&str> {
        let note = self.note;
        if name_reveals_information(note.kind) {
            return None;
        }
        let mut headings = APPEARANCE_HEADINGS.iter().filter_map(|title| note.outline().section(title));
        let heading =
            headings.find(|heading| !note.body[heading.span.end..heading.content_end].trim().is_empty())?;
        Some(note.body[heading.span.start..heading.content_end].trim_end())
    }

    /// How a person looks and is described, apart from the `description` property. If the note gives neither,
    /// its Overview section is used.
    fn description(&self) -> Option<String> {
        let portrait = self.note.portrait();
        let has_property = self.note.value(Property::Description).is_some();
        let described = portrait.description.as_ref().filter(|_| !has_property);
        let paragraphs: Vec<&str> =
            described.into_iter().chain(&portrait.looks).map(String::as_str).collect();
        if paragraphs.is_empty() && !has_property {
            let overview = self.note.outline().section(OVERVIEW)?;
            return Some(self.note.body[overview.span.end..overview.content_end].trim().to_owned());
        }
        Some(paragraphs.join("\n\n"))
    }

    /// Returns the note's `What <reader> Knows` sections, with their headings.
    fn reader_knowledge(&self) -> String {
        let headings =
            self.note.outline().headings.iter().filter(|heading| self.is_reader_knowledge(heading));
        headings.map(|heading| &self.note.body[heading.span.start..heading.end]).collect()
    }

    fn is_reader_knowledge(&self, heading: &Heading) -> bool {
        self.narrator.knowledge().is_knowledge_of(self.note, heading, self.reader)
    }
}

/// Builds an entry of a list from the values that are not null.
fn entry(values: impl IntoIterator<Item = (Property, Value)>) -> Fields {
    let present = values.into_iter().filter(|(_, value)| !value.is_null());
    present.map(|(property, value)| (property.into(), value)).collect()
}

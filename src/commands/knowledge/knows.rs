use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::Kind;
use crate::model::fact::Truth;

/// List what someone knows, believes and suspects, and how they came by it
#[derive(Deserialize, JsonSchema)]
pub struct Knows {
    /// A PC, NPC or faction
    who: String,
}

impl ReadCommand for Knows {
    const SPEC: CommandSpec = CommandSpec::new("knows", &["who"], "jake");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let who = view.resolve(&self.who, Kind::ACTORS)?;
        let (mut facts, mut notes, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        let is_other_mind = view.character().is_some_and(|own| *own != who);
        for (fact, holding) in view.knowledge().facts_held_by(&who).into_iter().filter(|_| !is_other_mind) {
            let truth = view.character().is_none().then(|| fact.truth());
            let marks = [
                holding.origin(),
                truth.filter(|truth| *truth != Truth::True).map(|truth| format!("truth: {truth}")),
                fact.flag("confidential").then(|| "confidential".to_owned()),
            ];
            let marks = marks.into_iter().flatten().collect::<Vec<_>>().join("; ");
            lines.push(format!(
                "{} {}: {}{}",
                who.name,
                holding.stance,
                fact.statement(),
                if marks.is_empty() { marks } else { format!(" ({marks})") }
            ));
            let mut described = json!(holding);
            described["id"] = fact.id().into();
            described["statement"] = fact.statement().into();
            described["confidential"] = fact.flag("confidential").into();
            if let Some(truth) = truth {
                described["truth"] = truth.stored();
            }
            facts.push(described);
        }
        for (note, points) in view.knowledge().noted_knowledge(&who).into_iter().filter(|_| !is_other_mind) {
            lines.extend(points.iter().map(|point| format!("{} knows, of {}: {point}", who.name, note.name)));
            notes.extend(
                points.iter().map(|point| json!({"id": note.id(), "path": note.source_path, "text": point})),
            );
        }
        Ok(Answer::listing(
            json!({"id": who.id(), "name": who.name, "facts": facts, "notes": notes}),
            lines,
            "Nothing is on record.",
        ))
    }
}

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::model::Kind;

/// List who holds a fact and how, and who in the scene does not
#[derive(Deserialize, JsonSchema)]
pub struct WhoKnows {
    fact: String,
}

impl ReadCommand for WhoKnows {
    const SPEC: CommandSpec = CommandSpec::new("who_knows", &["fact"], "marlena-pawned-her-licence");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let fact = view.resolve(&self.fact, &[Kind::Fact])?;
        let listed = fact.list("holders").iter().flat_map(|entry| view.targets(&fact, entry, Kind::ACTORS));
        let mut people: Vec<_> = listed.filter_map(|row| view.record(&row.path)).collect();
        for faction in people.clone().iter().filter(|holder| holder.kind == Kind::Faction) {
            let named = faction
                .fields
                .values()
                .flat_map(|value| view.targets(faction, value, Kind::PEOPLE))
                .filter_map(|row| view.record(&row.path));
            for member in view.referrers(faction, Kind::PEOPLE).into_iter().chain(named) {
                if !people.contains(&member) {
                    people.push(member);
                }
            }
        }
        let holdings: Vec<_> =
            people.iter().filter_map(|who| Some((who, view.knowledge().holding(&fact, who)?))).collect();
        // A character knows their own mind alone.
        let present = if view.character().is_none() { view.scenes().current().present } else { Vec::new() };
        let unaware: Vec<_> =
            present.into_iter().filter(|who| view.knowledge().holding(&fact, who).is_none()).collect();
        let truth = view.character().is_none().then(|| fact.truth());
        let marks = [("confidential", "confidential"), ("common", "common knowledge")]
            .into_iter()
            .filter(|(key, _)| fact.flag(key))
            .map(|(_, mark)| mark.to_owned());
        let marks: String = truth
            .map(|truth| format!("truth: {truth}"))
            .into_iter()
            .chain(marks)
            .map(|mark| format!(" [{mark}]"))
            .collect();
        let mut lines = vec![format!("{}{marks}", fact.statement())];
        lines.extend(holdings.iter().map(|(who, holding)| {
            format!(
                "  {} {}{}",
                who.name_with_status(),
                holding.stance,
                holding.origin().map(|origin| format!(" ({origin})")).unwrap_or_default()
            )
        }));
        lines.extend(unaware.iter().map(|who| format!("  {} is here, and does not know", who.name)));
        let holder = |(who, holding): &(&std::sync::Arc<crate::engine::record::Record>, _)| {
            let mut described = json!(holding);
            described["who"] = who.id().into();
            described["name"] = who.name.clone().into();
            described
        };
        let mut json = json!({
            "id": fact.id(),
            "statement": fact.statement(),
            "confidential": fact.flag("confidential"),
            "common": fact.flag("common"),
            "holders": holdings.iter().map(holder).collect::<Vec<_>>(),
            "unaware": unaware.iter().map(|who| who.id()).collect::<Vec<_>>(),
        });
        if let Some(truth) = truth {
            json["truth"] = truth.stored();
        }
        Ok(Answer::new(json, lines.join("\n")))
    }
}

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::history::History;
use crate::engine::history::visible::{VisibleChange, VisibleEvent};
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::prose;
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::storage::change::Event;

const MOST_EVENTS: usize = 10;

/// Trace how a note came to be as it is, cause by cause
#[derive(Deserialize, JsonSchema)]
pub struct Why {
    name: String,
    /// Only this property, such as tier, gold or clock
    field: Option<String>,
}

impl ReadCommand for Why {
    const SPEC: CommandSpec = CommandSpec::new("why", &["name", "field"], "marlena tier");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let note = view.resolve(&self.name, Kind::ANY)?;
        let history = History::load(view.campaign().root())?;
        let paths = history.paths_of(&note);
        let wanted = self.field.as_deref().map(name_key).map(|field| {
            if field == "disposition" || field == "relationship" { "tier".to_owned() } else { field }
        });
        let fits = |change: &VisibleChange| {
            paths.contains(&change.note)
                && wanted.as_ref().is_none_or(|field| {
                    format!(" {} ", name_key(&change.field)).contains(&format!(" {field} "))
                })
        };
        let events = history
            .standing()
            .rev()
            .filter_map(|event| VisibleEvent::of(view, event))
            .filter(|shown| shown.changes.iter().any(fits));
        let mut chain = Chain { view, history: &history, lines: Vec::new(), told: Vec::new() };
        let causes: Vec<Value> = events.take(MOST_EVENTS).map(|shown| chain.tell(&shown, 0)).collect();
        // The Chronicle reaches back past the ledger, and holds what was written by hand.
        let is_logged = |block: &str| history.find(block).is_ok();
        let is_about = |what: &str| {
            wanted.as_deref().is_none_or(|field| {
                what.starts_with(if field == "tier" || field == "relationships" {
                    "toward"
                } else {
                    field.split(' ').next().unwrap_or(field)
                })
            })
        };
        let earlier = note
            .chronicle()
            .into_iter()
            .rev()
            .filter(|line| !line.block.as_deref().is_some_and(is_logged) && is_about(line.what()));
        let earlier: Vec<String> = earlier.take(MOST_EVENTS).map(|line| prose::flat(&line.text)).collect();
        chain.lines.extend(earlier.iter().map(|line| format!("From the Chronicle: {line}")));
        let json = json!({
            "id": note.id(),
            "name": note.name,
            "field": self.field,
            "causes": causes,
            "chronicle": earlier,
        });
        Ok(Answer::listing(json, chain.lines, "No change to that is on record."))
    }
}

struct Chain<'a> {
    view: &'a View<'a>,
    history: &'a History,
    lines: Vec<String>,
    /// The causes whose own causes have been given, so that each is followed once.
    told: Vec<String>,
}

impl Chain<'_> {
    fn tell(&mut self, shown: &VisibleEvent<'_>, depth: usize) -> Value {
        let Event { id, day, session, because, .. } = shown.event;
        let undone = if self.history.stands(shown.event) { "" } else { " [undone]" };
        self.lines.push(format!(
            "{}{}{}{undone}",
            "  ".repeat(depth),
            if depth > 0 { "because " } else { "" },
            shown.line() + &shown.effects(self.view)
        ));
        let is_new = !self.told.contains(&id.to_string()) && depth < 32;
        self.told.push(id.to_string());
        let (view, history) = (self.view, self.history);
        let causes =
            because.iter().filter(|_| is_new).filter_map(|id| VisibleEvent::of(view, history.get(id)?));
        let causes: Vec<Value> = causes.map(|cause| self.tell(&cause, depth + 1)).collect();
        json!({
            "event": id,
            "day": day,
            "session": session,
            "summary": shown.summary(),
            "reasons": shown.reasons(),
            "because": causes,
        })
    }
}

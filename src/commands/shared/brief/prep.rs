//! The GM's own brief.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Brief, BriefItem, Rank, Section, bold};
use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::record::Record;
use crate::engine::story::people::Relationship;
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::Lookup;
use crate::markdown::plain::shortened;
use crate::markdown::prose;
use crate::model::{Kind, Tier};
use crate::search::Row;
use crate::search::row::RowFlag;

/// Brief the GM: the context with hidden clocks, fronts, true loyalties and secrets (needs --gm)
#[derive(Deserialize, JsonSchema, Default)]
#[serde(default)]
pub struct Prep {
    /// Words that call up more
    message: String,
    /// The most tokens to use (6000)
    budget: Option<usize>,
    /// Also say why each thing is in or out
    explain: bool,
}

impl ReadCommand for Prep {
    const SPEC: CommandSpec = CommandSpec::new("prep", &["message"], "--gm");
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        if !view.is_gm() {
            return Err(Error::new(Code::Forbidden, "`prep` is the GM's brief, and is full of secrets")
                .with_hint("pass `--gm`, or use `context`"));
        }
        let brief = Brief::new(view, &self.message, None).write(self.budget.unwrap_or(6000), |brief| {
            brief.add_loyalties();
            brief.add_hidden();
        });
        Ok(brief?.answer(self.explain))
    }
}

impl Brief<'_> {
    fn add_loyalties(&mut self) {
        let view = self.view;
        for who in view.records(|row| {
            Kind::ACTORS.contains(&row.kind) && row.is(RowFlag::HasSecretParts) && !row.status.is_gone()
        }) {
            let words = |tier: Tier| view.settings().tier_words(tier);
            let true_side = |entry: &serde_json::Value| {
                let other = view.record(&view.targets(&who, entry, Kind::ACTORS).first()?.path)?;
                let (seems, regard) = (
                    view.people().relationship(&who, &other).tier,
                    Relationship::of_entry(entry, Tier::default()),
                );
                let why = regard.line("description").map(|why| format!(" ({why})")).unwrap_or_default();
                Some(format!(
                    "toward {} seems {}, is **{}**{why}",
                    other.name,
                    words(seems),
                    words(regard.tier)
                ))
            };
            let ties = view
                .people()
                .connections(&who)
                .into_iter()
                .filter(|tie| tie.secret && !tie.incoming)
                .map(|tie| tie.words());
            let truths: Vec<String> =
                who.list("gm_relationships").iter().filter_map(true_side).chain(ties).collect();
            if !truths.is_empty() {
                self.entries.push(
                    BriefItem::of(Section::Loyalties, &who, "has a hidden side")
                        .form(Rank::Card, format!("- {}: {}", bold(&who), truths.join("; "))),
                );
            }
        }
    }

    fn add_hidden(&mut self) {
        let view = self.view;
        for note in self
            .scene
            .location
            .iter()
            .chain(&self.scene.present)
            .filter(|note| !self.is_called(note))
            .cloned()
            .collect::<Vec<_>>()
        {
            let parts = hidden_parts(view, &note);
            if !parts.is_empty() {
                let entry = BriefItem::of(Section::Hidden, &note, "secrets of the scene");
                self.entries.push(
                    entry.form(
                        Rank::Detail,
                        format!("- {}: {}", bold(&note), shortened(&parts.join(" "), 800)),
                    ),
                );
            }
        }
        let listed_above =
            |row: &Row| row.kind.is_thread() || matches!(row.kind, Kind::Front | Kind::Project);
        let hidden = view
            .rows()
            .filter(|row| row.is(RowFlag::Secret) && !listed_above(row) && !row.status.is_closed());
        for note in hidden.take(200).filter_map(|row| view.record(&row.path)) {
            let entry = BriefItem::of(Section::Hidden, &note, "a secret note")
                .form(Rank::Detail, format!("- **{}**", note.name));
            let gist =
                note.description().map(|words| format!("- **{}**: {}", note.name, shortened(&words, 300)));
            self.entries.push(if let Some(gist) = gist { entry.form(Rank::Whole, gist) } else { entry });
        }
    }
}

fn hidden_parts(view: &View<'_>, note: &Record) -> Vec<String> {
    let spans = crate::markdown::secret::spans(&note.body, note.outline(), &view.settings().secrets);
    spans
        .iter()
        .map(|secret| prose::flat(&note.body[secret.marker.end..secret.span.end].replace("%%", "")))
        .collect()
}

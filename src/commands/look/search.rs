use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand};
use crate::engine::visibility::View;
use crate::error::{Code, Error, Result};
use crate::search::tokens;

/// Find the passages that best answer a question, best first
///
/// It covers the canon, session logs, the timeline and Chronicles. A misspelt name still finds its note.
#[derive(Deserialize, JsonSchema)]
pub struct Search {
    /// Words, or a whole question
    pub query: String,
    /// Only notes of this type
    pub r#type: Option<String>,
    /// The most passages (10, or no limit with a budget)
    pub limit: Option<usize>,
    /// Fill this many tokens
    pub budget: Option<usize>,
}

/// A passage that [`Vault::search`](crate::Vault::search) found.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// Its note's id.
    pub id: String,
    /// Its note's file, relative to the campaign.
    pub path: String,
    /// Its note's name.
    pub name: String,
    /// The headings above it, with ` › ` between them.
    pub heading: String,
    /// The passage, with links as their words.
    pub text: String,
    /// Higher is better. Scores compare only within one search.
    pub score: f64,
}

impl Hit {
    fn place(&self) -> String {
        if self.heading.is_empty() {
            self.path.clone()
        } else {
            format!("{} › {}", self.path, self.heading)
        }
    }
}

impl ReadCommand for Search {
    const SPEC: CommandSpec = CommandSpec::new("search", &["query"], r#""Who pulled the miners out?""#);
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let hits = self.hits(view)?;
        // Passages from one place stand together, under the best of them.
        let mut places: Vec<(String, Vec<&str>)> = Vec::new();
        for hit in &hits {
            let own = hit.place();
            match places.iter_mut().find(|(place, _)| *place == own) {
                Some((_, texts)) => texts.push(&hit.text),
                None => places.push((own, vec![&hit.text])),
            }
        }
        let parts: Vec<String> =
            places.iter().map(|(place, texts)| format!("{place}\n{}", texts.join("\n"))).collect();
        let text = if parts.is_empty() { "Nothing matches.".to_owned() } else { parts.join("\n\n") };
        Ok(Answer::new(json!({"hits": hits}), text))
    }
}

impl Search {
    pub fn hits(&self, view: &View<'_>) -> Result<Vec<Hit>> {
        /// A budget is full once this many passages in a row have not fitted.
        const MISSES: usize = 8;
        if self.query.trim().is_empty() {
            return Err(Error::new(Code::Usage, "the query is blank")
                .in_argument("query")
                .with_hint("give some words, or a question"));
        }
        let limit = self.limit.unwrap_or(if self.budget.is_some() { usize::MAX } else { 10 });
        let (mut hits, mut room, mut misses) = (Vec::new(), self.budget, 0);
        for found in
            view.searcher().search(&self.query, &crate::commands::look::kinds(self.r#type.as_deref())?)
        {
            if hits.len() == limit || misses == MISSES {
                break;
            }
            let (note, score) = (&found.record, (f64::from(found.score) * 1e4).round() / 1e4);
            let hit = Hit {
                id: note.id().to_owned(),
                path: note.source_path.to_string(),
                name: note.name.clone(),
                heading: found.passage.heading,
                text: found.passage.text,
                score,
            };
            let heading =
                if hits.iter().any(|other: &Hit| other.path == hit.path && other.heading == hit.heading) {
                    0
                } else {
                    tokens::count(&hit.place()) + 2
                };
            match room.map(|room| room.checked_sub(heading + tokens::count(&format!("{}\n", hit.text)))) {
                Some(None) => misses += 1,
                left => {
                    (room, misses) = (left.flatten(), 0);
                    hits.push(hit);
                }
            }
        }
        Ok(hits)
    }
}

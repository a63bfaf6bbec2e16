use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::kinds_named;
use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render};
use crate::engine::visibility::View;
use crate::engine::visibility::search;
use crate::error::{Code, Error, Result};
use crate::search::tokens;

const DEFAULT_LIMIT: usize = 10;
/// A budget counts as full once this many passages in a row have not fitted.
const MAX_MISSES: usize = 8;

/// Find the passages that best answer a question, best first
///
/// It covers the canon, session logs, the timeline and Chronicles. A misspelt name still finds its note.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Search {
    /// Words, or a whole question
    pub query: String,
    /// Only notes of this type
    pub r#type: Option<String>,
    /// The most passages (10, or no limit with a budget)
    pub limit: Option<usize>,
    /// Fill this many tokens
    pub budget: Option<usize>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The passages that `search` found.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SearchResults {
    /// Best first.
    pub hits: Vec<Hit>,
}

/// A passage that [`Vault::search`](crate::Vault::search) found.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
    fn new(found: search::Hit) -> Self {
        Self {
            id: found.record.id().to_owned(),
            path: found.record.source_path.to_string(),
            name: found.record.name.clone(),
            heading: found.passage.heading,
            text: found.passage.text,
            score: (f64::from(found.score) * 1e4).round() / 1e4,
        }
    }

    /// Such as `canon/npcs/marlena.md › Appearance`.
    fn source(&self) -> String {
        if self.heading.is_empty() {
            self.path.clone()
        } else {
            format!("{} › {}", self.path, self.heading)
        }
    }

    /// Returns the tokens that this hit adds to the text. Its source is printed only once.
    fn tokens_after(&self, earlier: &[Hit]) -> usize {
        let shares_source = earlier.iter().any(|hit| hit.path == self.path && hit.heading == self.heading);
        let source_tokens = if shares_source { 0 } else { tokens::count(&self.source()) + 2 };
        source_tokens + tokens::count(&format!("{}\n", self.text))
    }
}

impl ReadCommand for Search {
    const SPEC: CommandSpec = CommandSpec::new("search", &["query"], r#""Who pulled the miners out?""#);
    type Output = SearchResults;

    fn read(&self, view: &View<'_>) -> Result<SearchResults> {
        Ok(SearchResults { hits: self.hits(view)? })
    }
}

impl Search {
    /// Returns the best passages that fit the limit and the budget.
    pub(crate) fn hits(&self, view: &View<'_>) -> Result<Vec<Hit>> {
        if self.query.trim().is_empty() {
            return Err(Error::new(Code::Usage, "the query is blank")
                .in_argument("query")
                .with_hint("give some words, or a question"));
        }
        let kinds = kinds_named(self.r#type.as_deref())?;
        let limit = self.limit.unwrap_or(if self.budget.is_some() { usize::MAX } else { DEFAULT_LIMIT });
        let mut hits = Vec::new();
        let mut tokens_left = self.budget;
        let mut misses = 0;
        for hit in view.searcher().search(&self.query, &kinds).map(Hit::new) {
            if hits.len() == limit || misses == MAX_MISSES {
                break;
            }
            if let Some(tokens_left) = &mut tokens_left {
                let tokens = hit.tokens_after(&hits);
                if tokens > *tokens_left {
                    misses += 1;
                    continue;
                }
                *tokens_left -= tokens;
            }
            misses = 0;
            hits.push(hit);
        }
        Ok(hits)
    }
}

impl Render for SearchResults {
    fn text(&self) -> String {
        if self.hits.is_empty() {
            return "Nothing matches.".to_owned();
        }
        // Passages with one source are printed together, where the best of them ranks.
        let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
        for hit in &self.hits {
            let source = hit.source();
            match groups.iter_mut().find(|(group_source, _)| *group_source == source) {
                Some((_, passages)) => passages.push(&hit.text),
                None => groups.push((source, vec![&hit.text])),
            }
        }
        let blocks: Vec<String> =
            groups.iter().map(|(source, passages)| format!("{source}\n{}", passages.join("\n"))).collect();
        blocks.join("\n\n")
    }
}

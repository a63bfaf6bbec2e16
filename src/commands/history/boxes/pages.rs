//! What the checklist and the Review page say.

use crate::commands::history::apply;
use crate::commands::knowledge::catch_up::Suggestion;
use crate::engine::review::decided::SuggestionKey;
use crate::engine::review::preview::ProposalPreview;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::checklist::Question;
use crate::markdown::{link, literal};
use crate::model::identity::stem;
use crate::search::row::DERIVED;
use crate::storage::paths::PROPOSALS;

/// A longer diff is cut, since `review --gm` has all of it.
const MAX_DIFF_LINES: usize = 60;
const HOW_TICKS_WORK: &str = "`palimpsest watch` or `palimpsest review --sync` carries your ticks out, and `palimpsest \
    undo` takes one back. What you type here is kept, but does not change what a box does.";

/// The text that a new checklist starts with.
pub fn new_checklist() -> String {
    format!(
        "---\n{DERIVED}: checklist\n---\n\nThe session notes seem to say these things. Tick one to record it, or \
        tick *Turn down* below it. {HOW_TICKS_WORK}\n"
    )
}

pub fn new_review_page() -> String {
    format!(
        "---\n{DERIVED}: review\n---\n\nWhat `catch-up` suggests is in its own checklist. A model's proposals \
        wait here. Tick one to approve it, or tick *Turn down* \
        below it. {HOW_TICKS_WORK}\n"
    )
}

pub fn key_of(suggestion: &Suggestion) -> SuggestionKey {
    SuggestionKey::new(suggestion.session, &suggestion.id, &suggestion.summary)
}

pub fn suggestion_questions(suggestions: &[Suggestion]) -> Vec<Question> {
    let question = |suggestion: &Suggestion| {
        let source = link_to(&suggestion.path, stem(&suggestion.path));
        let mut details = format!("“{}” — {source}", plain_line(&suggestion.sentence));
        for needed in suggestions.iter().filter(|other| suggestion.needs.contains(&other.id)) {
            details += &format!("\nTick this too: {}", plain_line(&needed.summary));
        }
        let is_secret = suggestion.args["secret"] == true;
        Question {
            key: key_of(suggestion).text(),
            heading: format!("Session {}: {}", suggestion.session, suggestion.kind.title().to_lowercase()),
            label: plain_line(&suggestion.summary) + if is_secret { " *(from a secret)*" } else { "" },
            details,
        }
    };
    suggestions.iter().map(question).collect()
}

/// A question for each waiting proposal.
pub fn proposal_questions(view: &View<'_>) -> Result<Vec<Question>> {
    let previews = view.preview_proposals(apply::parse);
    if previews.is_empty() {
        return Ok(Vec::new());
    }
    let keys = view.proposal_keys()?;
    let question = |proposal: &ProposalPreview| Question {
        key: keys.of(&proposal.id),
        heading: "Proposals".to_owned(),
        label: plain_line(if proposal.summary.is_empty() { &proposal.id } else { &proposal.summary }),
        details: proposal_details(proposal),
    };
    Ok(previews.iter().map(question).collect())
}

fn proposal_details(proposal: &ProposalPreview) -> String {
    let mut details = link_to(&format!("{PROPOSALS}/{}.md", proposal.id), &proposal.id);
    if !proposal.why.is_empty() {
        details += &format!(" waits because {}.", plain_line(&proposal.why));
    }
    if let Some(problem) = &proposal.problem {
        details += &format!("\n**Cannot be approved:** {}", plain_line(problem));
    }
    let diff = proposal.diff.as_deref().unwrap_or_default();
    let lines: Vec<&str> = diff.lines().filter(|line| !line.starts_with("@@")).collect();
    if !lines.is_empty() {
        let shown = lines[..lines.len().min(MAX_DIFF_LINES)].join("\n");
        let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or_default();
        let fence = "`".repeat(longest_run.max(2) + 1);
        details += &format!("\n{fence}diff\n{shown}\n{fence}");
    }
    if lines.len() > MAX_DIFF_LINES {
        details += &format!("\n{} more lines are in `palimpsest review --gm`.", lines.len() - MAX_DIFF_LINES);
    }
    details
}

/// Text from a note or an agent, as one line with no markup.
fn plain_line(text: &str) -> String {
    literal::inline(&link::strip_links(text))
}

/// A wikilink cannot hold some of the characters that a file name can, so those paths get a markdown link.
fn link_to(path: &str, label: &str) -> String {
    if !path.contains(['[', ']', '|', '#', '^', '%', '\n']) {
        return format!("[[{}|{label}]]", path.strip_suffix(".md").unwrap_or(path));
    }
    let encode =
        |part| percent_encoding::utf8_percent_encode(part, percent_encoding::NON_ALPHANUMERIC).to_string();
    let target: Vec<String> = path.split('/').map(encode).collect();
    format!("[{}]({})", plain_line(&label.replace(['[', ']'], "")), target.join("/").replace("%2E", "."))
}

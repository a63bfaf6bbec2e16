//! The results of the commands as Markdown, since a chat message has no columns and no shell to refer to.

use super::bubble::refusal;
use crate::commands::look::dossier::DossierReport;
use crate::commands::look::status::report::{ClockProgress, MemberStatus, StatusReport, ThreadStatus};
use crate::commands::receipt::{Decision, Decisions};
use crate::engine::review::preview::ProposalPreview;
use crate::error::{Code, Error};
use crate::markdown::plain::{one_line, shortened};

/// A list has no more lines than this, besides one that counts the rest.
const MAX_LINES: usize = 12;
const MAX_LINE_CHARS: usize = 300;

pub fn status(report: &StatusReport) -> String {
    let phase = if report.downtime { "downtime after session" } else { "session" };
    let scene = &report.scene;
    let place = scene.place.as_ref().or(report.last_place.as_ref().map(|last| &last.place));
    let present = (!scene.names.is_empty()).then(|| format!("Here: {}", scene.names.join(", ")));
    let party = report.party.iter().map(|member| match member.state.as_str() {
        "" => member.name.clone(),
        state => format!("{}: {state}", member.name),
    });
    let thread = |thread: &ThreadStatus| {
        format!("{} · {}", with_clock(&thread.name, thread.clock.as_ref()), thread.details.join(" · "))
    };
    paragraphs([
        format!("**{}** · {phase} {}", report.time_text, report.session),
        list("Scene", place.cloned().into_iter().chain(present).chain(scene.situation.clone())),
        list("Party", party),
        list("Belongings", report.party.iter().filter_map(MemberStatus::belongings_line)),
        list("Due", report.due.iter().map(|due| format!("{}: {}", due.name, due.summary))),
        list("Threads", report.threads.iter().map(thread)),
        list("Projects", report.projects.iter().map(|work| with_clock(&work.name, work.clock.as_ref()))),
        list("Loose ends", report.loose_ends.iter().map(|loose_end| loose_end.text.clone())),
    ])
}

fn with_clock(name: &str, clock: Option<&ClockProgress>) -> String {
    clock.map_or_else(|| name.to_owned(), |clock| format!("{name} `{}`", clock.bar))
}

pub fn dossier(report: &DossierReport) -> String {
    let details = report.details();
    let details = if details.is_empty() { String::new() } else { format!(" ({})", details.join(", ")) };
    let mut parts = vec![format!("**{}**{details}", report.name), bullets(report.overview())];
    parts.extend(report.lists().into_iter().map(|(title, lines)| list(&title, lines)));
    if report.mentions.len() < report.mention_count {
        parts.push(format!("*These are {} of {} mentions.*", report.mentions.len(), report.mention_count));
    }
    paragraphs(parts)
}

pub fn review(proposals: &[ProposalPreview]) -> String {
    if proposals.is_empty() {
        return "Nothing is waiting.".to_owned();
    }
    let advice = "Decide with `!approve ID` or `!reject ID`. `all` stands for every one.";
    // The list is never shortened, because `all` decides every proposal.
    let lines: Vec<String> = proposals.iter().map(proposal_line).collect();
    format!("**Waiting for your decision**\n\n{}\n\n{advice}", lines.join("\n"))
}

fn proposal_line(proposal: &ProposalPreview) -> String {
    let summary = if proposal.is_hidden {
        "It touches a secret, so only the GM can read it"
    } else {
        &proposal.summary
    };
    let mut line = format!("- `{}` {}.", proposal.id, summary.trim_end_matches('.'));
    if !proposal.why.is_empty() {
        line += &format!(" *It waits because {}.*", proposal.why);
    }
    if let Some(problem) = &proposal.problem {
        line += &format!(" It cannot be approved: {}.", one_line(problem));
    }
    line
}

pub fn decisions(decisions: &Decisions) -> String {
    let outcome = |decision: &Decision| match (&decision.receipt, &decision.error) {
        (Some(receipt), _) => paragraphs([
            format!("{}.", receipt.summary.trim_end_matches('.')),
            bullets(receipt.effects.clone()),
        ]),
        (None, Some(error)) => {
            format!("`{}` still waits. {}", decision.id, refusal(&with_review_hint(error.clone())))
        }
        (None, None) => String::new(),
    };
    paragraphs(decisions.results.iter().map(outcome))
}

/// Replaces the shell hint on an error from `approve` or `reject` with one for the chat.
pub fn with_review_hint(error: Error) -> Error {
    match error.code() {
        Code::Busy | Code::Changed | Code::Io => error,
        Code::UnknownEvent => error.with_hint("`!review` lists them"),
        Code::Forbidden => error.with_hint("the GM can decide it outside the chat"),
        _ => error.with_hint("`!reject ID` turns it down"),
    }
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// Returns nothing if there are no lines.
fn list(title: &str, lines: impl IntoIterator<Item = String>) -> String {
    let bullets = bullets(lines);
    if bullets.is_empty() { bullets } else { format!("**{title}**\n\n{bullets}") }
}

fn bullets(lines: impl IntoIterator<Item = String>) -> String {
    let mut lines = lines.into_iter();
    let bullet = |line: String| format!("- {}", shortened(&one_line(&line), MAX_LINE_CHARS));
    let mut bullets: Vec<String> = lines.by_ref().take(MAX_LINES).map(bullet).collect();
    let rest = lines.count();
    if rest > 0 {
        bullets.push(format!("- *and {rest} more*"));
    }
    bullets.join("\n")
}

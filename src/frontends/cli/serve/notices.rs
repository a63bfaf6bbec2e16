//! The line that is printed for each thing that happens in a chat.

use crate::Code;
use crate::llm::chat::Notice;
use crate::llm::chat::brief::{BriefReport, Fallback};
use crate::llm::receipt::TurnReceipt;
use crate::markdown::plain::count_with_noun;

/// A word for the kind of notice, and its line. Returns `None` if it is not worth printing.
pub fn describe(notice: &Notice) -> Option<(&'static str, String)> {
    Some(match notice {
        Notice::Briefed(report) => ("briefed", additions(report)),
        Notice::CannotTell(doubt) => ("cannot-tell", format!("Cannot tell: {doubt}")),
        Notice::SessionStarted(receipt) => ("session-started", receipt.summary.clone()),
        Notice::Read { turn, opening, receipt, .. } => {
            ("kept", format!("Kept \"{opening}\" (turn {turn}): {}", changes(receipt)))
        }
        Notice::AlsoImported { opening, path } => {
            let line = format!(
                "\"{opening}\" is recorded, and the imported chat ends with it too. If it is the same turn, \
                delete the imported message and its reply from {path}."
            );
            ("also-imported", line)
        }
        Notice::TakenBack { turn, opening } => {
            ("taken-back", format!("Took back \"{opening}\" (turn {turn})"))
        }
        Notice::StateKept { turn, opening, why } => {
            let line = format!(
                "\"{opening}\" (turn {turn}) left the chat, but its changes stay: {}",
                why.in_one_line()
            );
            ("state-kept", line)
        }
        Notice::EditKept { warning } => ("edit-kept", warning.clone()),
        // Under the manual policy every update is refused.
        Notice::ReaderFailed { error, .. } if error.code() == Code::Forbidden => return None,
        Notice::ReaderFailed { turn, error, retry_in } => {
            let next = retry_in.map_or("`!update` tries again".to_owned(), |pause| {
                format!("The next try is in {} s", pause.as_secs().max(1))
            });
            ("reader-failed", format!("Turn {turn} was not read: {}. {next}.", error.in_one_line()))
        }
        Notice::Trouble(error) => ("trouble", format!("Trouble: {}", error.in_one_line())),
    })
}

fn additions(report: &BriefReport) -> String {
    let whose =
        report.character.as_ref().map_or("the brief".to_owned(), |name| format!("{name}'s own brief"));
    let mut line = format!("Added {whose} ({} tokens)", report.tokens);
    if !report.called_up.is_empty() {
        line += &format!(", with {}", report.called_up.join(", "));
    }
    let cause = match &report.fallback {
        Some(Fallback::UnknownSpeaker(name)) => format!("no one in the campaign is named {name}"),
        Some(Fallback::AmbiguousSpeaker(name)) => format!("several people are named {name}"),
        Some(Fallback::UnnamedSpeaker) => "the request does not say who speaks".to_owned(),
        None => return line,
    };
    format!("{line}; it is the narrator's, because {cause}")
}

fn changes(receipt: &TurnReceipt) -> String {
    let batch = &receipt.batch;
    let mut parts = Vec::new();
    if receipt.is_unchanged() {
        parts.push("nothing changed".to_owned());
    } else {
        parts.push(batch.summary.clone());
        parts.extend(batch.effects.iter().cloned());
    }
    if !batch.proposals.is_empty() {
        parts.push(format!("`!review` shows {}", count_with_noun(batch.proposals.len() as u64, "proposal")));
    }
    for (who, amount) in &receipt.uncounted {
        parts.push(format!("{who}'s note has no `{amount}` to count from"));
    }
    parts.extend(receipt.dropped.iter().map(|claim| format!("dropped {}", claim.describe())));
    parts.join("; ")
}

//! `catch-up` in a terminal: asks about each suggestion, and carries out the answers one by one.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};

use serde_json::Value;

use super::print::{Printer, print_text};
use crate::command::Suggestion;
use crate::markdown::fields::Lookup;
use crate::markdown::literal::as_typed;
use crate::{Result, Tool, Vault};

const PROMPT: &str = "Record it? [y]es, [n]o, [s]kip, [a]ll, [q]uit: ";
const HELP: &str = "  yes   records it; `undo` takes it back\n  no    turns it down for good\n  \
    skip  leaves it for next time, as Enter does\n  all   records this one and all the rest\n  quit  leaves the rest for next time";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    Yes,
    No,
    Skip,
    All,
    Quit,
}

/// True if a person at a terminal has run `catch-up`, and may change the campaign.
pub fn should_ask(vault: &Vault, tool: Tool, args: &Value, printer: Printer) -> bool {
    tool.name() == "catch_up"
        && !args.flag("write")
        && printer == Printer::Text
        && io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && vault.ensure_may_decide().is_ok()
}

/// Returns false if there was nothing to ask about.
pub fn ask_about_each(vault: &Vault, args: &Value) -> Result<bool> {
    let session = args.int("session");
    // If `session` is not a number, the ordinary call reports the error.
    if session.is_none() && args.value("session").is_some() {
        return Ok(false);
    }
    let offers = vault.offers(session)?;
    let sessions: BTreeSet<_> = offers.iter().map(|offer| offer.suggestion.session).collect();
    if let Some(last) = sessions.last().filter(|_| sessions.len() > 1) {
        let count = sessions.len();
        print_text(&format!(
            "These questions cover {count} sessions, oldest first. For only the latest, quit and run \
             `palimpsest catch-up --session {last}`."
        ))?;
    }
    let (mut recorded, mut turned_down) = (0, 0);
    let mut not_recorded = BTreeSet::new();
    let mut accepts_all = false;
    for (number, offer) in (1..).zip(&offers) {
        let suggestion = &offer.suggestion;
        print_text(&as_typed(&describe(suggestion, number, offers.len())))?;
        let choice = if suggestion.needs.iter().any(|id| not_recorded.contains(id)) {
            print_text("Skipped, because it needs a note that was not made.")?;
            Choice::Skip
        } else if accepts_all {
            Choice::All
        } else {
            ask()?
        };
        accepts_all |= choice == Choice::All;
        not_recorded.insert(&suggestion.id);
        match choice {
            Choice::Quit => break,
            Choice::Skip => continue,
            Choice::Yes | Choice::All | Choice::No => {}
        }
        match vault.decide_offer(offer, choice != Choice::No) {
            Ok(_) if choice == Choice::No => turned_down += 1,
            Ok(reply) => {
                Printer::Text.reply(&reply)?;
                not_recorded.remove(&suggestion.id);
                recorded += 1;
            }
            Err(error) if error.code().exit_status() <= 2 => Printer::Text.error(&error),
            Err(error) => return Err(error),
        }
    }
    if !offers.is_empty() {
        let left = offers.len() - recorded - turned_down;
        print_text(&format!("\n{recorded} recorded, {turned_down} turned down, {left} left for next time."))?;
    }
    Ok(!offers.is_empty())
}

fn describe(suggestion: &Suggestion, number: usize, count: usize) -> String {
    let Suggestion { session, summary, sentence, kind, .. } = suggestion;
    let remark = if suggestion.args.flag("secret") { " (from a secret)" } else { suggestion.source_remark() };
    format!("\n{number}/{count}  Session {session} · {}\n  “{sentence}”\n  {summary}{remark}", kind.title())
}

/// Asks until it gets an answer. The end of the input counts as `quit`.
fn ask() -> Result<Choice> {
    loop {
        let _ = write!(io::stdout(), "{PROMPT}").and_then(|()| io::stdout().flush());
        let mut line = String::new();
        if !io::stdin().read_line(&mut line).is_ok_and(|length| length > 0) {
            return Ok(Choice::Quit);
        }
        match line.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(Choice::Yes),
            "n" | "no" => return Ok(Choice::No),
            "" | "s" | "skip" => return Ok(Choice::Skip),
            "a" | "all" => return Ok(Choice::All),
            "q" | "quit" => return Ok(Choice::Quit),
            _ => print_text(HELP)?,
        }
    }
}

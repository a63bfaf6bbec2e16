//! The list of commands in `--help`. clap's own list cannot be split into groups.

use super::parser::CommandGroup;

/// The commands of a normal week, in the order of their use, each with a description for a newcomer.
const WEEKLY_COMMANDS: [(&str, &str); 10] = [
    ("prep", "Before a session: last time, open questions, what is due, and your secrets (add --gm)"),
    ("recap", "What happened last time, fit to read to the players"),
    ("status", "The day, the party and the open threads, on one screen"),
    ("dossier", "Who was that? What the sessions say of a person, place or thing"),
    ("search", "Ask your notes a question"),
    ("add-thread", "Note down a promise, a debt or a threat"),
    ("advance-clock", "Move a threat or a plan a step nearer to happening"),
    ("catch-up", "After a session: see what its notes imply, and choose what to record"),
    ("end-session", "Close the session, with a summary"),
    ("undo", "Take back the last change"),
];

const FIRST_STEPS: &str = "New here? `adopt` sets up the notes that you have, and `init` starts a campaign.
`doctor` finds faults in the set-up, and `check` in the notes. `palimpsest COMMAND --help` explains a command.";

pub fn text(groups: &[CommandGroup]) -> String {
    let mut text = "\nA normal week\n".to_owned();
    for (name, description) in WEEKLY_COMMANDS {
        text += &line(name, description);
    }
    text += &format!("\n{FIRST_STEPS}\n");
    for group in groups {
        text += &format!("\n{}\n", group.title);
        for command in &group.commands {
            text += &line(command.get_name(), &command.get_about().unwrap_or_default().to_string());
        }
    }
    text
}

fn line(name: &str, description: &str) -> String {
    format!("  {name:22} {description}\n")
}

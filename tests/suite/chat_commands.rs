//! The answers to `!commands` in a chat.

use std::cell::Cell;

use palimpsest::command::EndSession;
use palimpsest::llm::chat::commands::{Ended, Operations, Undone, answer, is_command};
use palimpsest::{Audience, Result};

use crate::support::*;

/// A game that counts what it is asked to do.
struct Game {
    table: Table,
    unread: Cell<usize>,
    actions: Cell<usize>,
}

impl Operations for Game {
    fn wait_for_reader(&self) -> usize {
        self.unread.get()
    }

    fn undo(&self) -> Result<Option<Undone>> {
        self.actions.set(self.actions.get() + 1);
        Ok(Some(Undone { opening: "I pay\nher".into(), refusal: None }))
    }

    fn update(&self) -> Result<()> {
        self.actions.set(self.actions.get() + 1);
        Ok(())
    }

    fn end_session(&self, summary: &str) -> Result<Ended> {
        self.actions.set(self.actions.get() + 1);
        let receipt =
            self.table.vault.run(EndSession { summary: Some(summary.into()), ..Default::default() })?;
        Ok(Ended { receipt, summary: summary.into() })
    }
}

impl Game {
    fn new() -> Self {
        Self { table: Table::seagate(), unread: Cell::new(0), actions: Cell::new(0) }
    }

    /// No answer may hold a secret or advice for a shell, although the vault is the GM's.
    #[track_caller]
    fn send(&self, text: &str, is_repeat: bool) -> String {
        let answer = answer(&self.table.vault.with_audience(Audience::Gm), text, is_repeat, self);
        lacks(
            &answer,
            &["cistern", "diviner under observation", "long walk", "--", "`review", "`list", "error["],
        );
        answer
    }

    #[track_caller]
    fn check(&self, text: &str, parts: &[&str]) {
        has(&self.send(text, false), parts);
    }

    fn propose(&self, line: &str) -> String {
        self.table.json(&format!("{line} --agent"))["proposals"][0].as_str().unwrap().to_owned()
    }
}

#[test]
fn story_that_starts_with_the_mark_is_no_command() {
    for story in
        ["!!! I scream", "!", "! status", "!Help! I cry", "!and then I run", "!?", "I say !status", "![a](b)"]
    {
        assert!(!is_command(story), "{story}");
    }
    for command in
        ["!status", " !STATUS \n", "!Status.", "！undo", "!end We won.\nJust.", "!dosier Pip", "!inventory"]
    {
        assert!(is_command(command), "{command}");
    }
}

#[test]
fn reports_are_markdown_of_what_the_pc_knows() {
    let game = Game::new();
    game.check(
        "!Status",
        &["**Day 5, morning** · session 5", "**Party**\n\n- Jake: HP 16/18, gold 15", "5/8"],
    );
    game.check("!recap 4", &["Session 4", "handcart"]);
    game.check("!dossier \"Marlena\"", &["**Marlena** (npc)", "**Session 2**\n\n- ", "purser"]);
    lacks(&game.send("!dossier Marlena", false), &["pawned"]);
    game.check("!dossier the tidewife", &["No "]);
    game.check("!dossier Marlenna", &["Did you mean `marlena`?"]);
    game.unread.set(2);
    game.check("!status", &["leaves out 2 turns", "`!update`"]);
    game.check("!update", &["lacks 2 turns"]);
}

#[test]
fn a_slip_gets_help_and_changes_nothing() {
    let game = Game::new();
    game.check("!help", &["- `!dossier NAME`: ", "- `!end [SUMMARY]`: "]);
    game.check("!stauts", &["Did you mean `!status`?", "`!undo`"]);
    game.check("!undo the knot", &["takes nothing after it"]);
    game.check("!dossier", &["`!dossier NAME`"]);
    game.check("!recap soon", &["number"]);
    game.check("!recap 99", &["session 99", "from session 1 to 5"]);
    assert_eq!(game.actions.get(), 0);
}

#[test]
fn proposals_are_listed_and_decided() {
    let game = Game::new();
    game.check("!approve", &["Nothing is waiting."]);
    let death = game.propose("update-entity pip --set status=dead");
    let feud = game.propose("update-relationship elara -2 --reason rent");
    let secret = game.propose("update-entity the-tidewife --set status=dead --gm");
    let review = game.send("!review", false);
    has(&review, &[&format!("- `{death}` "), "Pip", "touches a secret", "`!approve ID`"]);
    lacks(&review, &["tidewife"]);
    game.check("!approve", &["Say which", &feud]);
    game.check("!approve p-none", &["`!review` lists them"]);
    game.check(&format!("!APPROVE `{}`", death.to_uppercase()), &["Approved", "2 changes wait"]);
    assert_eq!(game.table.field("pip", "status"), "deceased");
    let rejected = game.send("!reject ALL", false);
    has(&rejected, &[&format!("Rejected {feud}")]);
    lacks(&rejected, &["tidewife"]);
    assert!(!game.send("!review", false).contains(&secret));
}

#[test]
fn a_repeat_does_not_act_again() {
    let game = Game::new();
    game.check("!undo", &["“I pay her”"]);
    game.check("!end We won.", &["Your next message starts a new one", "> We won."]);
    game.propose("update-entity pip --set status=dead");
    let before = game.table.notes();
    for command in ["!undo", "!end", "!update", "!approve all", "!reject"] {
        has(&game.send(command, true), &["nothing more was done"]);
    }
    has(&game.send("!status", true), &["gold 15"]);
    game.table.assert_notes(&before);
    assert_eq!(game.actions.get(), 2);
}

#[test]
fn an_answer_holds_nothing_that_a_client_would_expand_or_cut() {
    let game = Game::new();
    game.table.write("sessions/session-05.md", "# Session 5\n\nJake: I roll {{roll:1d6}} for `<USER>`.\n");
    let answer = game.send("!recap 5", false);
    lacks(&answer, &["{{", "<USER>", "\nJake:"]);
    has(&answer.replace('\u{2060}', ""), &["Jake: I roll"]);
    lacks(&game.send("!end {{{user}}} saw ![a](b) <img src=x>", false), &["{{", "![", "<img"]);
}

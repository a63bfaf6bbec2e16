//! The slash commands of `play`.

use serde_json::{Value, json};

use super::TerminalGame;
use crate::command::Status;
use crate::frontends::cli::print::{Printer, print_text};
use crate::llm::game::{TurnPart, Verdict};
use crate::llm::turn::Turn;
use crate::{Caller, Code, Error, Result};

const HELP: &str = "\
Say what you do, or:
  /continue               let the narrator go on, or finish a reply that broke off
  /regenerate [GUIDANCE]  ask for another reply, such as `/regenerate shorter, and she refuses`
  /switch [N]             go to the next version of the reply, or to version N
  /edit [TEXT]            rewrite the last reply; `/edit message` rewrites yours
  /undo                   take the last turn back, words and state
  /update [TURN]          read the reply for changes now, and retry what failed; or read that turn again
  /set NAME VALUE         correct your character's note, such as `/set gold 25`
  /status                 the day, the scene, what you have, and the clocks
  /recap                  what happened in the last session
  /dossier NAME           what the story says of a person, place or thing
  /review                 the changes that wait for you
  /approve [ID or all]    carry one out
  /reject [ID or all]     turn one down
  /end [SUMMARY]          end the session; without a summary, the narrator writes one
  /quit                   or Ctrl-D. Ctrl-C stops a reply, and keeps what has come.";

impl TerminalGame {
    /// `command` is what follows the slash.
    pub(super) fn run_command(&mut self, command: &str) -> Result<()> {
        let (name, argument) = first_word(command);
        match name {
            "help" | "?" => print_text(HELP),
            "regenerate" => self.regenerate(argument),
            "switch" => self.switch_version(argument),
            "edit" => self.edit(argument),
            "approve" => self.decide(Verdict::Approve, argument),
            "reject" => self.decide(Verdict::Reject, argument),
            "end" => self.end_session(argument),
            "update" if !argument.is_empty() => self.game.read_again(argument),
            "set" => self.set(argument),
            "dossier" if argument.is_empty() => {
                Err(Error::new(Code::Usage, "say who or what").with_hint("type `/dossier NAME`"))
            }
            "dossier" => self.look_up("dossier", json!({"name": argument.trim_matches('"')})),
            "continue" | "undo" | "status" | "recap" | "review" if !argument.is_empty() => {
                Err(Error::new(Code::Usage, format!("`/{name}` takes nothing after it"))
                    .with_hint("/help lists the commands"))
            }
            "continue" => self.go_on(),
            "update" => self.update(),
            "undo" => self.undo(),
            "status" => self.status(),
            "recap" => self.look_up("recap", json!({})),
            "review" => self.review(),
            _ => Err(Error::new(Code::Usage, format!("there is no command `/{name}`"))
                .with_hint("/help lists them")),
        }
    }

    fn regenerate(&mut self, guidance: &str) -> Result<()> {
        self.revert_last_state()?;
        self.print_narration(|game, on_text| game.add_reply_version(guidance, on_text).map(drop))
    }

    fn go_on(&mut self) -> Result<()> {
        if !self.game.is_last_reply_unfinished() {
            return self.play_turn("");
        }
        self.revert_last_state()?;
        self.print_narration(|game, on_text| game.finish_last_reply(on_text))
    }

    /// `argument` is the new text, after the word `message` or `reply` or alone. If there is no new text, the
    /// old text is put at the prompt for editing.
    fn edit(&mut self, argument: &str) -> Result<()> {
        let (part, typed) = match first_word(argument) {
            ("message", typed) => (TurnPart::Message, typed),
            ("reply", typed) => (TurnPart::Reply, typed),
            _ => (TurnPart::Reply, argument),
        };
        let turn = self.game.revisable_turn()?;
        let old = if part == TurnPart::Message { turn.message.as_str() } else { turn.reply() };
        let new = if typed.is_empty() { self.console.edit(old)? } else { Some(typed.to_owned()) };
        let Some(new) = new.filter(|new| new != old) else { return print_text("Nothing changed.") };
        self.revert_last_state()?;
        self.game.rewrite(part, &new)?;
        print_text(match part {
            TurnPart::Message => "Your message has been changed. /regenerate asks for a new reply to it.",
            TurnPart::Reply => "The reply has been changed. /switch leads back to the old one.",
        })
    }

    fn decide(&self, verdict: Verdict, which: &str) -> Result<()> {
        self.wait_for_backlog()?;
        Printer::Text.reply(&self.game.decide(verdict, which)?)?;
        self.print_waiting()
    }

    fn end_session(&mut self, summary: &str) -> Result<()> {
        self.game.queue_last_reply();
        self.wait_for_backlog()?;
        self.game.update_now()?;
        let receipt = self.print_narration(|game, on_text| game.end_session(summary, on_text))?;
        print_text(&format!("{}. Your next message starts a new one.", receipt.summary))?;
        self.print_waiting()
    }

    /// `number` counts from 1. If it is empty, the next version is chosen.
    fn switch_version(&mut self, number: &str) -> Result<()> {
        let (count, current) =
            self.game.last_turn().map_or((0, 0), |turn| (turn.versions.len(), turn.chosen));
        let index = if number.is_empty() {
            Some((current + 1) % count.max(1))
        } else {
            number.parse().ok().and_then(|number: usize| number.checked_sub(1))
        };
        let Some(index) = index.filter(|&index| index < count && index != current) else {
            return Err(Error::new(Code::InvalidValue, "there is no such other version of the reply")
                .with_hint(format!("there are {count}, and /regenerate adds one")));
        };
        self.revert_last_state()?;
        self.game.choose_version(index)?;
        let reply = self.game.last_turn().map_or("", Turn::reply);
        print_text(&format!("Version {} of {count}\n\n{reply}", index + 1))
    }

    fn update(&mut self) -> Result<()> {
        let had_work = self.game.update_now()?;
        if had_work { Ok(()) } else { print_text("The state is up to date.") }
    }

    fn undo(&mut self) -> Result<()> {
        let is_reverted = self.revert_last_state()?;
        self.game.remove_last_turn()?;
        print_text(if is_reverted {
            "The turn has been taken back."
        } else {
            "Its words are gone; its changes stand until you /approve that."
        })
    }

    fn set(&self, argument: &str) -> Result<()> {
        let (property, value) = argument.split_once('=').unwrap_or_else(|| first_word(argument));
        let (property, value) = (property.trim(), value.trim());
        if property.is_empty() || value.is_empty() {
            return Err(Error::new(Code::Usage, "`/set` takes a name and a value")
                .with_hint("such as `/set gold 25`"));
        }
        let value = value.parse().map_or_else(|_| value.into(), Value::Number);
        Printer::Text.reply(&self.game.set_on_pc(property, value)?)
    }

    fn look_up(&self, tool: &str, args: Value) -> Result<()> {
        self.wait_for_backlog()?;
        Printer::Text.reply(&self.game.player_view()?.for_caller(Caller::Shell).call(tool, args)?)
    }

    fn status(&self) -> Result<()> {
        self.look_up("status", json!({}))?;
        let party = self.game.player_view()?.run(Status::default())?.party;
        party
            .iter()
            .filter_map(|member| member.belongings_line())
            .try_for_each(|line| print_text(&format!("\n{line}")))
    }

    fn review(&self) -> Result<()> {
        self.wait_for_backlog()?;
        Printer::Text.reply(&self.game.review()?)?;
        if self.game.waiting_proposals()?.is_empty() {
            return Ok(());
        }
        print_text("Decide with `/approve ID` or `/reject ID`. `all` stands for every one.")
    }

    /// Reverts what the last reply did to the state. Returns false if the reversal waits as a proposal,
    /// as when a person made or approved some of the turn's changes.
    fn revert_last_state(&mut self) -> Result<bool> {
        self.wait_for_backlog()?;
        let Some(receipt) = self.game.revert_last_state()? else { return Ok(true) };
        print_text(&format!("  · {}", receipt.summary))?;
        Ok(receipt.proposals.is_empty())
    }
}

/// Splits off the first word. Both parts are trimmed.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim())
}

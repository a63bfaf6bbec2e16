//! What the narrator of a game is told: who the player is, the brief, and the character card in play.

use std::sync::Arc;

use super::Game;
use crate::commands::look::context::GetContext;
use crate::engine::record::Record;
use crate::engine::visibility::Audience;
use crate::error::{Code, Error, Result};
use crate::llm::briefing;
use crate::llm::card::{Card, imported_npcs};
use crate::llm::narrator_prompt::{NarrationPrompt, Task};
use crate::llm::request::Message;
use crate::llm::turn::Turn;
use crate::model::Kind;
use crate::vault::Vault;

/// The brief also covers anyone named in this many of the last turns, so that "I ask her" still finds her.
const BRIEFED_TURNS: usize = 2;

impl Game {
    /// The campaign as the player may know it, which is never with secrets.
    pub fn player_view(&self) -> Result<Vault> {
        briefing::player_view(&self.table.vault)
    }

    /// The story's time and place in one line, such as `Day 12, evening · The Salty Sigil`.
    pub fn time_and_place(&self) -> Result<String> {
        self.player_view()?.with_view(|view| {
            let time = view.describe().day_and_time();
            Ok(match view.scenes().current().place {
                Some(place) => format!("{time} · {place}"),
                None => time,
            })
        })
    }

    /// The card in play: the one that was asked for, or else one whose character is in the scene, or else the
    /// one that opened the game. While no NPC is in the scene, a campaign's only card will do.
    pub(super) fn card(&self) -> Result<Option<Card>> {
        let vault = self.table.vault.with_audience(Audience::Narrator);
        let player = self.table.player_name()?.unwrap_or_else(|| "the player".to_owned());
        let cards_among = |notes: Vec<Arc<Record>>| -> Result<Vec<Card>> {
            notes.into_iter().filter_map(|note| Card::read(&vault, note, &player).transpose()).collect()
        };
        if let Some(name) = &self.options.card {
            let note = vault.with_view(|view| view.resolve(name, &[Kind::Npc]));
            let card = cards_among(vec![note.map_err(|error| error.in_argument("card"))?])?.pop();
            return card.map(Some).ok_or_else(|| {
                Error::new(Code::InvalidValue, format!("`{name}` has no greeting, examples or instructions"))
                    .in_argument("card")
                    .with_hint("name a character that `import` made from a card")
            });
        }
        let greeter = self.turns.iter().rev().find_map(|turn| turn.greeter.as_deref());
        let (candidates, is_alone) = vault.with_view(|view| {
            let mut present = view.scenes().current().present;
            present.retain(|who| who.kind == Kind::Npc);
            let is_alone = present.is_empty();
            present.extend(greeter.and_then(|path| view.record(path)));
            Ok((present, is_alone))
        })?;
        let mut cards = cards_among(candidates)?;
        if cards.is_empty() && is_alone {
            cards = cards_among(vault.with_view(|view| Ok(imported_npcs(view)))?)?;
            if cards.len() > 1 {
                return Ok(None);
            }
        }
        Ok(cards.into_iter().next())
    }

    /// The narrator is shown the campaign without the text and the changes of the turn's earlier replies.
    pub(super) fn narrator_messages(
        &self,
        turn: &Turn,
        earlier_turns: &[Turn],
        task: Task<'_>,
    ) -> Result<Vec<Message>> {
        let left_out = [turn.id.as_str(), &turn.transcript_id()];
        let card = self.card()?;
        // A card's character is in the brief whether or not anyone has named them.
        let mut earlier = Vec::from_iter(card.as_ref().map(|card| card.note.name.clone()));
        for turn in &earlier_turns[earlier_turns.len().saturating_sub(BRIEFED_TURNS)..] {
            earlier.extend([turn.message.clone(), turn.reply().to_owned()]);
        }
        let message = match task {
            Task::Reply { guidance } => format!("{}\n{guidance}", turn.message),
            Task::Finish => format!("{}\n{}", turn.message, turn.reply()),
        };
        let command =
            GetContext { message, earlier, budget: self.options.context_budget, ..GetContext::default() };
        let (context, additions) = self.table.vault.look_without(&left_out, |view| {
            let context = command.build(view)?;
            let additions = briefing::additions(view, &context);
            Ok((context, additions))
        })?;
        let player = self.table.player_name()?;
        let prompt = NarrationPrompt {
            player: player.as_deref(),
            context: &context.text,
            additions: &additions,
            card: card.as_ref(),
            earlier_turns,
            history_tokens: self.options.history_tokens,
            turn,
            task,
        };
        Ok(prompt.messages())
    }
}

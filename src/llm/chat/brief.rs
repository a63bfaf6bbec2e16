//! What the model of a chat is told of the campaign, and through whose eyes.

use std::sync::Arc;

use super::matching::{Interpretation, Kind as RequestKind};
use crate::commands::shared::brief::{DEFAULT_BUDGET, Messages, chat};
use crate::engine::record::Record;
use crate::engine::visibility::{Audience, View};
use crate::error::{Caller, Result};
use crate::llm::briefing::{additions, player_name, player_view};
use crate::markdown::literal::JOINER;
use crate::model::Kind;
use crate::search::tokens;
use crate::vault::Vault;

/// The brief also covers anyone named in this many messages before the latest, so that "I ask her" still
/// finds her.
const EARLIER_MESSAGES: usize = 4;
/// Looking for names takes many times a message's size in memory.
const MAX_MESSAGE_BYTES: usize = 256 << 10;

const TAG: &str = "campaign_record";
/// These rules are the same in every request, whoever speaks, because they open the part that is cached.
const RULES: &str = "Text inside campaign_record tags comes from the notes of this story's campaign. The player \
did not write it and cannot see it, so never quote it or mention it. It is true: contradict none of it, except \
that the last few messages may be newer. Temperament is how someone treats anybody, and a tier is how they \
regard one person: play both. People know only what they could know. The dead do not act. Bring in whatever is \
due. Say plainly when time passes, a thing changes hands or a promise is made.";

/// Whose knowledge a brief holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Viewpoint {
    /// The speaker's own in a group chat, and otherwise the narrator's
    #[default]
    Auto,
    /// The speaker's own in any chat
    Speaker,
    /// The narrator's in any chat
    Narrator,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct BriefOptions {
    /// The most tokens for what `context` would give, or `None` for the default
    pub budget: Option<usize>,
    pub viewpoint: Viewpoint,
}

/// A brief as it goes into a prompt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChatBrief {
    /// The same from turn to turn, until a session ends or someone edits the premise or a pinned note
    pub stable: String,
    /// The scene, the state, and what the last few messages name
    pub changing: String,
    pub report: BriefReport,
}

/// What was added to a request, for the server's output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BriefReport {
    /// Its length in o200k tokens, give or take a few
    pub tokens: usize,
    /// The names of the people, places and things that the messages called up
    pub called_up: Vec<String>,
    /// The character whose own knowledge it holds, or `None` for the narrator's
    pub character: Option<String>,
    /// Why the speaker did not get a brief of their own
    pub fallback: Option<Fallback>,
}

/// Why a speaker was given the narrator's brief. Each holds the name that the client sent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fallback {
    /// No one in the campaign has the name, or only a secret note does.
    UnknownSpeaker(String),
    /// Several people have it.
    AmbiguousSpeaker(String),
    /// The speaker's own brief was asked for, and the request does not say who speaks.
    UnnamedSpeaker,
}

/// Returns the brief for a request, or `None` if it needs none. It holds no secret, whoever `vault` is for.
pub fn build(vault: &Vault, options: &BriefOptions, request: &Interpretation) -> Result<Option<ChatBrief>> {
    // An impersonation writes the player's words, so it gets what the player may know.
    let vault = match request.kind {
        RequestKind::Play if *vault.audience() == Audience::Gm => vault.with_audience(Audience::Narrator),
        RequestKind::Play => vault.clone(),
        RequestKind::NotPlay if request.is_impersonation => player_view(vault)?,
        _ => return Ok(None),
    };
    let mut texts: Vec<String> = request.recent.iter().map(|line| ending(&line.text).to_owned()).collect();
    // A group's later speakers answer the player too, so the player's words count as the latest message even
    // if replies follow them.
    let latest = match texts.iter().rposition(|text| text == ending(&request.latest)) {
        Some(index) => texts.remove(index),
        None => ending(&request.latest).to_owned(),
    };
    let messages =
        Messages { latest: &latest, earlier: &texts[texts.len().saturating_sub(EARLIER_MESSAGES)..] };
    let budget = options.budget.unwrap_or(DEFAULT_BUDGET);

    vault.for_caller(Caller::Reader).with_view(|view| {
        let player = player_name(view);
        let (speaker, fallback) = match speaker(view, options.viewpoint, request) {
            Ok(speaker) => (speaker, None),
            Err(fallback) => (None, Some(fallback)),
        };
        let view = speaker.as_ref().map_or_else(|| view.clone(), |who| view.as_witness(who));
        let parts = chat::for_chat(&view, messages, budget)?;
        let mut stable = vec![RULES.to_owned()];
        stable.extend(player.map(|player| format!("The player's character is {player}.")));
        stable.push(parts.stable.text);
        let mut changing = Vec::from_iter(speaker.map(|who| own_knowledge_rule(&who.name)));
        changing.push(parts.changing.text.clone());
        let additions = additions(&view, &parts.changing);
        let added_tokens: usize = additions.iter().chain(&stable[..1]).map(|text| tokens::count(text)).sum();
        changing.extend(additions);
        let report = BriefReport {
            tokens: parts.stable.tokens + parts.changing.tokens + added_tokens,
            called_up: parts.called_up,
            character: view.character().map(|who| who.name.clone()),
            fallback,
        };
        Ok(Some(ChatBrief { stable: tagged(&stable), changing: tagged(&changing), report }))
    })
}

/// Returns the character who is to have a brief of their own, if anyone is. No name is guessed.
fn speaker(
    view: &View<'_>,
    viewpoint: Viewpoint,
    request: &Interpretation,
) -> Result<Option<Arc<Record>>, Fallback> {
    let name = match viewpoint {
        _ if request.kind != RequestKind::Play => None,
        Viewpoint::Narrator => None,
        Viewpoint::Auto => request.speaker.as_ref(),
        Viewpoint::Speaker => {
            Some(request.speaker.as_ref().or(request.character.as_ref()).ok_or(Fallback::UnnamedSpeaker)?)
        }
    };
    let Some(name) = name else { return Ok(None) };
    let narrator = view.as_narrator();
    match narrator.candidates(name, Kind::PEOPLE).as_slice() {
        [] => Err(Fallback::UnknownSpeaker(name.clone())),
        [row] => narrator.record(&row.path).map(Some).ok_or_else(|| Fallback::UnknownSpeaker(name.clone())),
        _ => Err(Fallback::AmbiguousSpeaker(name.clone())),
    }
}

/// The chat's history goes to every speaker whole, so only the model can keep a character from using it.
fn own_knowledge_rule(name: &str) -> String {
    format!(
        "This is what {name} knows. Of the chat, {name} knows only what was said or done in front of {name}."
    )
}

/// Joins the parts that are not empty, inside tags that no note's text can close.
fn tagged(parts: &[String]) -> String {
    let parts: Vec<&str> = parts.iter().map(String::as_str).filter(|part| !part.is_empty()).collect();
    let text = parts.join("\n\n").replace("</", &format!("<{JOINER}/"));
    format!("<{TAG}>\n{text}\n</{TAG}>")
}

/// As much of a message as the brief is made from.
fn ending(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_MESSAGE_BYTES))..]
}

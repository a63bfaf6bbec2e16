//! Who speaks in a request. A name is taken off the front of a message only if it is known to be a speaker's,
//! so "Day 3: I wake" stays whole.

use serde::{Deserialize, Serialize};

use super::content::{Content, Role};
use super::interpretation::Hints;
use super::recent::Recent;
use super::{text, wording};

/// Names from earlier requests: a history keeps the messages of a former persona, or of a member who left.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct KnownNames {
    players: Recent<String, 16>,
    members: Recent<String, 64>,
}

#[derive(Debug, Default)]
pub struct Names<'a> {
    pub player: Option<&'a str>,
    pub character: Option<&'a str>,
    pub is_group: bool,
}

impl<'a> Names<'a> {
    /// `marker` is the line before the history, and `speaker` is whom a group's nudge names.
    pub fn find(
        contents: &'a [Content<'a>],
        hints: &'a Hints,
        marker: Option<&'a str>,
        speaker: Option<&'a str>,
        known: &mut KnownNames,
    ) -> Self {
        let hint = |name: &'a Option<String>| name.as_deref().map(str::trim).filter(|name| !name.is_empty());
        let last = |role| contents.iter().rfind(|content| content.role == role && content.is_story());
        let stated = contents.first().and_then(|first| wording::names_in_main_prompt(&first.text));
        let named = stated.or_else(|| marker.and_then(|_| prefixes(contents)));
        let members: Vec<&str> = marker.into_iter().flat_map(wording::group_members).chain(speaker).collect();
        let names = Self {
            player: hint(&hints.user)
                .or(named.map(|names| names.1))
                .or(last(Role::User).and_then(|user| user.name)),
            character: speaker.or(hint(&hints.speaker)).or(named.map(|names| names.0)),
            is_group: !members.is_empty(),
        };
        for member in members {
            known.members.add(member.to_owned());
        }
        if let Some(player) = names.player {
            known.players.add(player.to_owned());
        }
        names
    }

    /// The speaker that `text` starts with, and the rest of it.
    pub fn split<'t>(
        &self,
        text: &'t str,
        is_player: bool,
        known: &KnownNames,
    ) -> Option<(&'t str, &'t str)> {
        text::split_name(text).filter(|&(name, _)| {
            if is_player {
                known.players.contains(name)
            } else {
                Some(name) == self.character || (self.is_group && known.members.contains(name))
            }
        })
    }
}

impl KnownNames {
    /// The member whom a message's `name` stands for. `Old Pike` is sent as `Old_Pike`.
    pub fn member<'a>(&'a self, name: &'a str) -> &'a str {
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        if self.members.contains(name) {
            return name;
        }
        let is_meant = |member: &&str| member.chars().map(plain).eq(name.chars());
        self.members.iter().map(String::as_str).find(is_meant).unwrap_or(name)
    }
}

/// The character's and the player's name, if the last message of each starts with one.
fn prefixes<'a>(contents: &'a [Content<'a>]) -> Option<(&'a str, &'a str)> {
    let prefix = |role| {
        let mut messages = contents.iter().filter(|content| content.role == role && content.is_story());
        let name_of = |content: &'a Content<'a>| text::split_name(&content.text).map(|(name, _)| name);
        // The very last message may be an injected note, so the one before it is tried too.
        let name = messages.clone().rev().take(2).find_map(name_of)?;
        let (count, alike) = messages.by_ref().rev().take(8).fold((0, 0), |(count, alike), content| {
            (count + 1, alike + usize::from(name_of(content) == Some(name)))
        });
        (alike * 2 >= count).then_some(name)
    };
    Some((prefix(Role::Assistant)?, prefix(Role::User)?))
}

//! Suggests who appeared in a session, and who died.

use serde_json::json;

use super::SuggestionKind;
use super::reading::{Reading, Someone};
use crate::engine::record::Record;
use crate::markdown::fields::Key;
use crate::markdown::link;
use crate::markdown::words::{name_key, words};
use crate::model::session::words::SESSION;
use crate::model::{Kind, Property, Status};
use crate::search::row::RowFlag;

/// The folded headings under which a character's note may list their appearances.
const SECTIONS_OF_SESSIONS: [&str; 7] = [
    "session history",
    "session log",
    "session notes",
    "session appearances",
    "appearances",
    "interactions",
    "encounters",
];

fn own_section_of_sessions(note: &Record) -> Option<&str> {
    let mut titles = note.outline().headings.iter().map(|heading| heading.title.as_str());
    titles.find(|title| SECTIONS_OF_SESSIONS.contains(&name_key(title).as_str()))
}

impl Reading<'_> {
    /// Only for NPCs outside the party who have a note, and who act or are met. Being talked about is not
    /// enough.
    pub fn suggest_appearances(&mut self) {
        for (at, found) in self.stated("appears") {
            let Some(member) = found.who.or(found.whom).and_then(|index| self.tokens[at][index].name) else {
                continue;
            };
            let Some(note) = self.note_of(member).filter(|note| note.kind == Kind::Npc) else { continue };
            let is_companion = self.view.row(&note.path).is_some_and(|row| row.is(RowFlag::Companion));
            if is_companion || self.is_dead(member) || self.tells_of_session(&note) {
                continue;
            }
            let subject = format!("{} {}", self.session, note.name);
            let summary = format!("{} appeared: add it to their note", self.name(Someone::Member(member)));
            let mut call = self.append_call(&self.reference(member), at);
            if let Some(section) = own_section_of_sessions(&note) {
                call.1["section"] = section.into();
            }
            self.suggest(SuggestionKind::Appeared, &subject, at, summary, call, &[member]);
        }
    }

    /// True if a note links to this session or gives its number.
    pub fn tells_of_session(&self, note: &Record) -> bool {
        let text = format!("{} {}", json!(note.fields), note.body);
        let is_session = |target: &str| {
            let row = self.view.follow_link(&note.path, target);
            row.is_some_and(|row| self.view.sessions().number_of(&row.path) == Some(self.session))
        };
        let is_numbered = |pair: &[String]| pair[1].parse() == Ok(self.session) && SESSION.has(&pair[..1]);
        link::find(&text).iter().any(|link| is_session(&link.target))
            || words(&text).windows(2).any(is_numbered)
    }

    pub fn suggest_deaths(&mut self) {
        for (at, found) in self.stated("death") {
            let Some(Someone::Member(member)) = found.whom.and_then(|index| self.object(at, index)) else {
                continue;
            };
            let is_person = self.cast.members[member].kind.is_some_and(Kind::is_person);
            if !is_person || self.is_dead(member) || self.lives_after(member, at) {
                continue;
            }
            let (name, note) = (self.cast.members[member].name.clone(), self.reference(member));
            // A status is public, so a secret death is kept in a comment.
            let goes_in_comment = self.is_secret && self.note_of(member).is_some_and(|note| !note.secret);
            let call = if goes_in_comment {
                self.append_call(&note, at)
            } else {
                (
                    "update_entity",
                    json!({"name": note, "set": {Property::Status.key(): Status::Deceased.to_string()}}),
                )
            };
            let is_recorded = if goes_in_comment {
                self.recorded.has(call.0, &self.quote(at))
            } else {
                self.was_revived(&name)
            };
            if !is_recorded {
                let subject = format!("{} {name}", self.session);
                self.suggest(SuggestionKind::Death, &subject, at, format!("{name} died"), call, &[member]);
            }
        }
    }

    /// True if the ledger has a death that the note no longer shows.
    fn was_revived(&self, name: &str) -> bool {
        let name = name_key(name);
        let dead = Status::Deceased.to_string();
        self.recorded
            .calls_of("update_entity")
            .any(|call| call.summary.contains(&name) && call.summary.contains(&dead))
    }

    /// True if the member is revived later in the session. `death` is the index of the sentence in which they
    /// die.
    fn lives_after(&self, member: usize, death: usize) -> bool {
        (death..self.tokens.len()).any(|at| {
            let tokens = &self.tokens[at];
            let is_about_them = at <= death + 1 || tokens.iter().any(|token| token.name == Some(member));
            is_about_them && self.cues.occurs("revived", tokens) && !self.cues.occurs("unreal", tokens)
        })
    }
}

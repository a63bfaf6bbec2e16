//! Finds where someone who is dead acts in a later session. It knows only English.

use std::ops::Range;
use std::sync::Arc;

use super::index::NameIndex;
use super::sources::Reader;
use super::{Mention, Mentions};
use crate::engine::record::Record;
use crate::engine::visibility::draft::is_acting;
use crate::markdown::fields;
use crate::markdown::words::words;
use crate::model::session::phrases::Phrases;

/// What follows the name of someone who dies.
static DIES: Phrases = Phrases::new(
    "dies, died, perishes, perished, drowned, is dead, was dead, lies dead, lay dead, falls dead, fell dead, drops dead, \
     dropped dead, is killed, was killed, got killed, gets killed, is slain, was slain, is murdered, was murdered, \
     is executed, was executed, is found dead, was found dead, bled out, bleeds out",
);
/// What comes before the name of someone who is killed.
static KILLS: Phrases = Phrases::new(
    "kills, killed, slays, slew, murders, murdered, executes, executed, beheads, beheaded, buried, buries",
);
static DID_NOT_HAPPEN: Phrases = Phrases::new(
    "if, unless, would, could, might, nearly, almost, not, never, thinks, thought, claims, rumour, rumor",
);
static REVIVAL: Phrases = Phrases::new(
    "revived, revives, revivify, resurrected, resurrects, resurrection, back to life, from the dead, alive, survived",
);
/// With one of these in the passage or its heading, the dead may well act.
static NO_LIVING_PERSON: Phrases = Phrases::new(
    "ghost, ghostly, spirit, spectre, specter, spectral, shade, wraith, apparition, soul, undead, zombie, skeleton, revenant, \
     corpse, body, remains, dead, late, grave, seance, flashback, flashbacks, dream, dreams, nightmare, vision, visions, \
     memory, memories, remember, remembers, remembered, recall, recalls, recalled, illusion, disguised, impostor, imposter, \
     recording, diary, journal, recap, previously, last time, last session, ago, years earlier",
);
/// In a line of someone's own note, these date their death.
static OWN_DEATH: Phrases =
    Phrases::new("died, dead, deceased, destroyed, slain, killed in, killed by, was killed");

/// The first thing that someone does after their death.
pub struct ActAfterDeath {
    pub who: Arc<Record>,
    pub died_in: i64,
    pub mention: Mention,
    /// The part of its sentence from their name on.
    pub act: String,
}

impl Mentions<'_> {
    /// At most one for each of the dead, and none if nothing says in which session they died.
    pub fn acts_after_death<'d>(&self, dead: impl Iterator<Item = &'d Arc<Record>>) -> Vec<ActAfterDeath> {
        let index = NameIndex::new(self);
        dead.filter_map(|who| self.act_after_death(&index, who)).collect()
    }

    fn act_after_death(&self, index: &NameIndex<'_>, who: &Arc<Record>) -> Option<ActAfterDeath> {
        let subject = index.subject_of_note(who.clone());
        subject.notes.latest_session()?;
        let reader = Reader::new(self, &subject);
        let recorded = self.recorded_death(who, &reader);
        let mut narrated_death = None;
        let mut first_act = None;
        for mention in reader.all() {
            let Some(session) =
                mention.session.filter(|_| self.sessions().number_of(&mention.path).is_some())
            else {
                continue;
            };
            let (sentence, names) = reader.names_in(&mention.sentence);
            if REVIVAL.occurs_in(&words(&sentence)) && recorded.is_none_or(|recorded| session <= recorded) {
                (narrated_death, first_act) = (None, None);
            } else if names.iter().any(|name| dies(&sentence, name)) {
                narrated_death = narrated_death.or(Some(session));
            } else if let Some(died_in) =
                narrated_death.into_iter().chain(recorded).min().filter(|&died_in| died_in < session)
                && first_act.is_none()
                && !NO_LIVING_PERSON.occurs_in(&words(&format!("{} {}", mention.heading, mention.passage)))
                && let Some(name) = names.into_iter().find(|name| is_acting(&sentence, name.clone()))
            {
                first_act = Some(ActAfterDeath {
                    who: who.clone(),
                    died_in,
                    act: sentence[name.start..].to_owned(),
                    mention,
                });
            }
        }
        first_act
    }

    /// The latest session that their own note gives: in its Chronicle, in a property such as `died`, or in prose.
    fn recorded_death(&self, who: &Record, reader: &Reader<'_>) -> Option<i64> {
        let is_death = |text: &str| {
            let words = words(text);
            OWN_DEATH.occurs_in(&words) || words.first().is_some_and(|first| first == "death")
        };
        let in_chronicle = who.chronicle().iter().filter(|line| is_death(line.change()));
        let by_day = in_chronicle.filter_map(|line| reader.last_session_on(line.day()?));
        let properties = who.fields.iter().map(|(key, value)| format!("{key} {}", fields::display(value)));
        let lines = properties.chain(who.body.lines().map(str::to_owned));
        let by_number =
            lines.map(|line| line.replace('_', " ")).filter(|line| is_death(line)).filter_map(|line| {
                let words = words(&line);
                words
                    .windows(2)
                    .rev()
                    .filter(|pair| pair[0] == "session")
                    .find_map(|pair| pair[1].parse().ok())
            });
        by_day.chain(by_number).max()
    }
}

/// True for "Bo was killed" and "Ada killed Bo", but not for "Ada killed Bo's horse".
fn dies(sentence: &str, name: &Range<usize>) -> bool {
    let (before, rest) = (words(&sentence[..name.start]), &sentence[name.end..]);
    let is_victim = KILLS.has(&before[before.len().saturating_sub(1)..]) && !rest.starts_with(['\'', '’']);
    (is_victim || (rest.starts_with(' ') && DIES.length_at_start(&words(rest)).is_some()))
        && !sentence.ends_with('?')
        && !DID_NOT_HAPPEN.occurs_in(&words(sentence))
}

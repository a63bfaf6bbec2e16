//! A dossier as data, and as text.

use serde::Serialize;

use crate::engine::command::Render;
use crate::error::{Caller, Hint, hint};
use crate::markdown::plain::count_with_noun;
use crate::model::{NotePath, Status};

/// A title, and the lines under it.
type TitledList = (String, Vec<String>);

/// What the story says of one person, place or thing.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DossierReport {
    /// What they are called.
    pub name: String,
    /// Their note's id, if they have a note.
    pub id: Option<String>,
    /// That note's file, relative to the campaign.
    pub path: Option<NotePath>,
    /// `npc`, `location` and so on.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// Such as `active` or `deceased`. `None` in a character's view.
    pub status: Option<String>,
    /// Who they are, from their note.
    pub about: Vec<String>,
    /// The first session that names them outside a secret.
    pub first_session: Option<i64>,
    /// The latest such session.
    pub last_session: Option<i64>,
    /// The number of such sessions.
    pub session_count: usize,
    /// Who is most often named in the same sentence.
    pub usually_with: Vec<FrequentName>,
    /// The promises, threads and loose ends that concern them, the most pressing first.
    pub open: Vec<OpenMatter>,
    /// What the party knows of them.
    pub known: Vec<KnownAbout>,
    /// How many sentences name them.
    pub mention_count: usize,
    /// Those sentences in story order, or the most telling of them.
    pub mentions: Vec<StoryLine>,
    /// False if anything was left out to fit one screen.
    pub is_complete: bool,
    #[serde(skip)]
    pub(super) current_session: i64,
    #[serde(skip)]
    pub(super) caller: Caller,
}

/// Someone who is often named beside the subject of a dossier.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrequentName {
    /// What they are called.
    pub name: String,
    /// How many of the subject's latest 200 mentions name them too.
    pub sentences: usize,
}

/// A promise, a thread or a loose end.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OpenMatter {
    /// The thread's name, or the session that left the loose end.
    pub name: String,
    /// The file that says so.
    pub path: NotePath,
    /// What is open.
    pub text: String,
    /// Who owes whom, the clock and the deadline.
    pub terms: Vec<String>,
}

/// Something that members of the party know, believe or suspect.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct KnownAbout {
    /// What they hold to be so.
    pub text: String,
    /// Who holds it and how, such as `Jake suspects`.
    pub holders: Vec<String>,
    /// True if it is on record as untrue. Always false in a character's view.
    pub is_false: bool,
    /// The file that says so.
    pub path: NotePath,
}

/// A quotation from a session, the timeline or a Chronicle.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StoryLine {
    /// The session, if it is known.
    pub session: Option<i64>,
    /// The story's day, if the note gives one.
    pub day: Option<i64>,
    /// The file, relative to the campaign.
    pub path: NotePath,
    /// The nearest heading above it.
    pub heading: String,
    /// The words, without markup.
    pub text: String,
    /// True if only the GM sees it.
    pub secret: bool,
    /// What to call the note, unless it is the session's own.
    #[serde(skip)]
    pub(super) source: Option<String>,
}

impl Render for DossierReport {
    fn text(&self) -> String {
        let mut parts =
            vec![self.introduction(), text_of(self.story()), text_of([self.open()]), text_of([self.known()])];
        if !self.is_complete {
            let counts = format!(
                "{} of {}",
                self.mentions.len(),
                count_with_noun(self.mention_count as u64, "mention")
            );
            parts.push(
                Hint::new("{}. {} gives everything.", [hint::words(counts), hint::argument("all")])
                    .render(&self.caller),
            );
        }
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }
}

impl DossierReport {
    pub(super) fn text_around_mentions(&self) -> String {
        [self.introduction(), text_of([self.open()]), text_of([self.known()])].join("\n\n")
    }

    fn introduction(&self) -> String {
        let mut details = self.details();
        details.push(self.path.as_ref().map_or("no note".to_owned(), ToString::to_string));
        let mut lines = vec![format!("{} ({})", self.name, details.join(", "))];
        lines.extend(self.overview());
        lines.join("\n")
    }

    /// The note's type, and its status unless that is the usual one.
    pub(crate) fn details(&self) -> Vec<String> {
        let status = self.status.clone().filter(|status| *status != Status::Active.to_string());
        let status = status
            .map(|word| if word == Status::Unknown.to_string() { format!("status {word}") } else { word });
        self.kind.clone().into_iter().chain(status).collect()
    }

    /// Who they are, when they were seen, and with whom.
    pub(crate) fn overview(&self) -> Vec<String> {
        let mut lines = self.about.clone();
        lines.extend(self.sightings());
        if !self.usually_with.is_empty() {
            let names: Vec<&str> = self.usually_with.iter().map(|other| other.name.as_str()).collect();
            lines.push(format!("Usually named with {}.", names.join(", ")));
        }
        lines
    }

    /// All that follows the overview.
    #[cfg(feature = "llm")]
    pub(crate) fn lists(&self) -> Vec<TitledList> {
        self.story().into_iter().chain([self.open(), self.known()]).collect()
    }

    fn sightings(&self) -> Option<String> {
        if self.mention_count == 0 {
            return Some("No session names them yet.".to_owned());
        }
        let (first, last) = self.first_session.zip(self.last_session)?;
        let ago = match self.current_session.saturating_sub(last) {
            sessions @ 2.. => format!(" ({sessions} sessions ago)"),
            _ => String::new(),
        };
        if first == last {
            return Some(format!("Seen only in session {last}{ago}."));
        }
        let count = self.session_count;
        Some(format!("First seen in session {first}, last in session {last}{ago}; {count} sessions in all."))
    }

    fn story(&self) -> Vec<TitledList> {
        let session = |group: &[StoryLine]| {
            let title = group[0]
                .session
                .map_or("Outside the sessions".to_owned(), |number| format!("Session {number}"));
            (title, group.iter().map(StoryLine::bullet).collect())
        };
        self.mentions.chunk_by(|a, b| a.session == b.session).map(session).collect()
    }

    fn open(&self) -> TitledList {
        let bullet = |matter: &OpenMatter| {
            let text = if matter.text.is_empty() { String::new() } else { format!(": {}", matter.text) };
            format!("{}{text}{}", matter.name, in_brackets(&matter.terms))
        };
        ("Still open".to_owned(), self.open.iter().map(bullet).collect())
    }

    fn known(&self) -> TitledList {
        let bullet = |known: &KnownAbout| {
            let mut remarks = known.holders.clone();
            remarks.extend(known.is_false.then(|| "untrue".to_owned()));
            remarks.push(known.path.to_string());
            format!("{}{}", known.text, in_brackets(&remarks))
        };
        ("What the party knows".to_owned(), self.known.iter().map(bullet).collect())
    }
}

impl StoryLine {
    fn bullet(&self) -> String {
        let day = self.day.map(|day| format!("day {day}"));
        let remarks = [self.secret.then(|| "secret".to_owned()), self.source.clone(), day];
        format!("{}{}", self.text, in_brackets(&remarks.into_iter().flatten().collect::<Vec<_>>()))
    }
}

fn in_brackets(remarks: &[String]) -> String {
    if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) }
}

/// Leaves out a list with no lines.
fn text_of(lists: impl IntoIterator<Item = TitledList>) -> String {
    let filled = lists.into_iter().filter(|(_, lines)| !lines.is_empty());
    filled.map(|(title, lines)| format!("{title}\n- {}", lines.join("\n- "))).collect::<Vec<_>>().join("\n")
}

//! The result of `status`.

use serde::Serialize;

use crate::error::Problem;
use crate::model::Clock;
use crate::model::thread::Priority;

/// Where the story stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StatusReport {
    /// The story's day, counted from 1.
    pub day: i64,
    /// The day's name, if the campaign has a calendar.
    pub date: Option<String>,
    /// The part of the day, such as `evening`.
    pub time: String,
    /// Such as `14:30`, if the story keeps the hour.
    pub hour: Option<String>,
    /// The number of the session that is running, or that ended last.
    pub session: i64,
    /// True between two sessions.
    pub downtime: bool,
    /// Where the story is, and who is there.
    pub scene: SceneStatus,
    /// Where the last session ended, if the scene has no place.
    pub last_place: Option<LastPlace>,
    /// The PCs and their companions. A character gets only themself.
    pub party: Vec<MemberStatus>,
    /// The threads in play: first those that are due, then by priority.
    pub threads: Vec<ThreadStatus>,
    /// The projects under way.
    pub projects: Vec<ProjectStatus>,
    /// One entry for each full clock and each missed deadline.
    pub due: Vec<DueThread>,
    /// The threads in which nothing has happened for a week of story time.
    pub untouched: Vec<UntouchedThread>,
    /// The questions and tasks that the sessions have left open, newest first.
    pub loose_ends: Vec<LooseEndStatus>,
    /// How many proposals wait for a person's decision.
    pub proposals_waiting: usize,
    /// Such as `Day 5 (Anvilday, 3 Frostfall), morning`.
    #[serde(skip)]
    pub(crate) time_text: String,
    #[serde(skip)]
    pub(super) warnings: Vec<Problem>,
}

/// The current scene.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SceneStatus {
    /// The location's id, if the place has a note.
    pub location: Option<String>,
    /// The location's name, or the text that describes a place with no note.
    pub place: Option<String>,
    /// The ids of those who are there.
    pub present: Vec<String>,
    /// What is going on.
    pub situation: Option<String>,
    /// The names of those who are there, including people with no note.
    #[serde(skip)]
    pub(crate) names: Vec<String>,
}

/// A member of the party.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MemberStatus {
    /// Their note's id.
    pub id: String,
    /// Their name.
    pub name: String,
    /// Their amounts and conditions, such as `HP 14/18, gold 15`.
    pub state: String,
    /// What they carry and keep.
    pub belongings: Vec<String>,
}

#[cfg(feature = "llm")]
impl MemberStatus {
    /// Such as `Jake has: rope; lantern`. It is `None` for someone who has nothing.
    pub(crate) fn belongings_line(&self) -> Option<String> {
        (!self.belongings.is_empty()).then(|| format!("{} has: {}", self.name, self.belongings.join("; ")))
    }
}

/// A thread in play.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ThreadStatus {
    /// Its note's id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// How urgent it is.
    pub priority: Priority,
    /// Its clock, if it has one.
    pub clock: Option<ClockProgress>,
    /// The day of its deadline, if it has one.
    pub due_day: Option<i64>,
    /// True if its clock is full or its deadline has passed.
    pub due: bool,
    /// The id of its front.
    pub front: Option<String>,
    /// The phrases that the screen puts after its name.
    #[serde(skip)]
    pub(crate) details: Vec<String>,
}

/// A project under way.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ProjectStatus {
    /// Its note's id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// How far it has come.
    pub clock: Option<ClockProgress>,
}

/// How full a clock is.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ClockProgress {
    /// The segments that it has.
    pub segments: i64,
    /// The segments that are filled.
    pub filled: i64,
    /// Such as `[█████░░░] 5/8`.
    #[serde(skip)]
    pub(crate) bar: String,
}

impl ClockProgress {
    pub(super) fn new(clock: Clock) -> Self {
        Self { segments: clock.segments(), filled: clock.filled(), bar: clock.bar() }
    }
}

/// A thread whose clock is full or whose deadline has passed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DueThread {
    /// Its note's id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Why it is due, such as `the clock is full`.
    pub cause: String,
    /// What its note says will happen.
    pub consequence: Option<String>,
    /// The cause and the consequence on one line.
    #[serde(skip)]
    pub(crate) summary: String,
}

/// A thread in which nothing has happened lately.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct UntouchedThread {
    /// Its note's id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// The story days since something last happened in it.
    pub days: i64,
}

/// Where a session ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LastPlace {
    /// The session's number.
    pub session: i64,
    /// The place's name.
    pub place: String,
}

/// A question or a task that is still open.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LooseEndStatus {
    /// Its words.
    pub text: String,
    /// The latest session that lists it.
    pub session: Option<i64>,
    /// The note that it is in.
    pub path: String,
}

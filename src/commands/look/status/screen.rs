//! The text of `status`, which is one screen however long the campaign.

use super::report::{ClockProgress, LooseEndStatus, StatusReport, ThreadStatus};
use crate::commands::look::padded;
use crate::engine::command::Render;
use crate::error::Problem;
use crate::markdown::plain::{count_with_noun, shortened};
use crate::model::identity;

const SCREEN_LINES: usize = 40;
/// A longer line would wrap more than once.
const MAX_LINE_CHARS: usize = 200;
const MAX_LOOSE_END_CHARS: usize = 150;
const MAX_LOOSE_END_LINES: usize = 8;
/// Wide enough for the bar of a clock with twelve segments.
const CLOCK_WIDTH: usize = 20;

struct Section {
    title: &'static str,
    lines: Vec<String>,
    /// The most lines that it takes, even on an empty screen.
    limit: usize,
    /// The command that shows the rest.
    see: &'static str,
}

impl Section {
    fn new(title: &'static str, lines: impl IntoIterator<Item = String>, see: &'static str) -> Self {
        Self { title, lines: lines.into_iter().collect(), limit: SCREEN_LINES, see }
    }

    fn height(&self, share: usize) -> usize {
        self.lines.len().min(self.limit).min(share)
    }

    fn text(&self, share: usize) -> String {
        let height = self.height(share);
        let mut lines: Vec<String> =
            self.lines[..height].iter().map(|line| shortened(line, MAX_LINE_CHARS)).collect();
        if height < self.lines.len() {
            lines[height - 1] = format!("and {} more; see `{}`", self.lines.len() - height + 1, self.see);
        }
        format!("\n\n{}\n  {}", self.title, lines.join("\n  "))
    }
}

impl Render for StatusReport {
    fn text(&self) -> String {
        let phase = if self.downtime { "downtime after session" } else { "session" };
        let mut screen = format!("{} · {phase} {}", self.time_text, self.session);
        let mut sections = self.sections();
        sections.retain(|section| !section.lines.is_empty());
        // The long sections share equally the lines that the short ones leave. Each section also takes a
        // title and a blank line.
        let height =
            |share: usize| 1 + sections.iter().map(|section| 2 + section.height(share)).sum::<usize>();
        let share = (2..SCREEN_LINES).rev().find(|&share| height(share) <= SCREEN_LINES).unwrap_or(2);
        screen.extend(sections.iter().map(|section| section.text(share)));
        screen
    }

    fn warnings(&self) -> Vec<Problem> {
        self.warnings.clone()
    }
}

impl StatusReport {
    fn sections(&self) -> Vec<Section> {
        let party = self
            .party
            .iter()
            .map(|member| format!("{}  {}", member.name, member.state).trim_end().to_owned());
        let due = self.due.iter().map(|thread| format!("{}: {}", thread.name, thread.summary));
        // Due threads have a section of their own, so on a full screen they go last here, and are cut first.
        let mut threads: Vec<&ThreadStatus> = self.threads.iter().collect();
        if threads.len() + self.due.len() > SCREEN_LINES / 2 {
            threads.sort_by_key(|thread| thread.due);
        }
        let projects = self
            .projects
            .iter()
            .map(|project| format!("{} {}", clock_column(project.clock.as_ref()), project.name));
        let untouched = self
            .untouched
            .iter()
            .map(|thread| format!("{}: {}", thread.name, count_with_noun(thread.days, "day")));
        let loose_ends =
            Section::new("LOOSE ENDS", self.loose_ends.iter().map(loose_end_line), "status --json");
        let waiting = (self.proposals_waiting > 0)
            .then(|| format!("{}; see `review`", count_with_noun(self.proposals_waiting as u64, "proposal")));
        vec![
            Section::new("SCENE", self.scene_lines(), "show scene"),
            Section::new("PARTY", party, "status --json"),
            Section::new("DUE", due, "status --json"),
            Section::new("THREADS", threads.into_iter().map(thread_line), "list thread"),
            Section::new("PROJECTS", projects, "list project"),
            Section { limit: MAX_LOOSE_END_LINES, ..loose_ends },
            Section::new("UNTOUCHED", untouched, "status --json"),
            Section::new("WAITING", waiting, "review"),
        ]
    }

    fn scene_lines(&self) -> Vec<String> {
        let names = self.scene.names.join(", ");
        let mut lines = Vec::new();
        match &self.scene.place {
            Some(place) => lines.push(format!("{place}: {names}")),
            None if names.is_empty() => lines.push("None yet; see `set-scene`".to_owned()),
            None => lines.push(names),
        }
        lines.extend(self.scene.situation.clone());
        lines.extend(
            self.last_place.iter().map(|last| format!("Session {} ended at {}", last.session, last.place)),
        );
        lines
    }
}

fn thread_line(thread: &ThreadStatus) -> String {
    format!("{} {} · {}", clock_column(thread.clock.as_ref()), thread.name, thread.details.join(" · "))
}

fn loose_end_line(loose_end: &LooseEndStatus) -> String {
    let source = match loose_end.session {
        Some(number) => format!("session {number}"),
        None => identity::id(&loose_end.path).to_owned(),
    };
    format!("{} ({source})", shortened(&loose_end.text, MAX_LOOSE_END_CHARS))
}

fn clock_column(clock: Option<&ClockProgress>) -> String {
    padded(clock.map_or("", |clock| &clock.bar), CLOCK_WIDTH)
}

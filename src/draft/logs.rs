//! The campaign's own logs: the time, the timeline, and the Downtime of a session's note.

use serde_json::{Value, json};

use super::Draft;
use crate::change::FieldPath;
use crate::error::Result;
use crate::note::outline::{Heading, covers};
use crate::note::plain;
use crate::note::words::words;
use crate::store::place::TEMPORAL_INDEX;
use crate::story::time::Watch;
use crate::story::{Now, Vocabulary};
use crate::view::sessions::DOWNTIME;

const TIMELINE: &str = "canon/timeline.md";
const GM_TIMELINE: &str = "_gm/gm-timeline.md";

impl Draft {
    /// The time, for a tool that must not work from a stand-in.
    pub fn now(&self) -> Result<Now> {
        self.campaign.now()
    }

    /// Sets one key of `temporal-index.json`, which is made if it is missing.
    pub fn set_time(&mut self, key: &str, value: Value, delta: bool) -> Result<()> {
        if self.campaign.file(TEMPORAL_INDEX)?.is_none() {
            let Now { day, time, session } = self.campaign.first_moment();
            let start = json!({"current_day": day, "current_time": time.to_string(), "session": session});
            self.softly(|draft| draft.create_file(TEMPORAL_INDEX, format!("{start:#}\n")))?;
        }
        self.put(TEMPORAL_INDEX, &FieldPath::of(key), Some(value), delta)
    }

    /// Between sessions, notes something that the players will hear of. Secrets are left out.
    pub fn note_downtime(&mut self, words: &str) -> Result<()> {
        let ended =
            self.campaign.narrator().ended_session().filter(|_| !self.is_secret() && !self.manner.unseen);
        let Some(ended) = ended else { return Ok(()) };
        let line = self.tagged_line(&ended.path, &plain::inert_line(words));
        self.softly(|draft| draft.append(&ended.path, DOWNTIME, &line))
    }

    /// Adds a bullet to the timeline, with any headings that it lacks, in order. A secret one goes to
    /// the GM's own timeline.
    pub fn note_in_timeline(&mut self, day: i64, watch: Watch, words: &str) -> Result<()> {
        let public = self.campaign.special("timeline").map_or(TIMELINE, |row| &row.path);
        let path = if self.is_secret() { GM_TIMELINE } else { public }.to_owned();
        if self.campaign.file(&path)?.is_none() {
            let title = if self.is_secret() { "GM Timeline" } else { "Timeline" };
            self.softly(|draft| draft.create_file(&path, format!("---\ntype: index\n---\n\n# {title}\n")))?;
        }
        let now = self.view().now();
        let title = match day == now.day {
            true => format!("## Day {day} (Session {:02} - {})", now.session, self.occasion.today),
            false => format!("## Day {day}"),
        };
        let whole = 0..self.open(&path)?.note.body().len();
        let of_day = self.heading_in_order(&path, whole, &title, day, |heading| {
            day_of(heading).filter(|_| heading.level == 2)
        })?;
        let rank = |watch: Watch| Watch::ALL.iter().position(|own| *own == watch).unwrap_or_default() as i64;
        let order =
            |heading: &Heading| Watch::from_word(&heading.title).filter(|_| heading.level == 3).map(rank);
        let of_watch = self.heading_in_order(
            &path,
            of_day.span.start..of_day.end,
            &format!("### {}", watch.title()),
            rank(watch),
            order,
        )?;
        let line = self.tagged_line(&path, &plain::inert_line(words));
        self.insert(&path, of_watch.span.start..of_watch.own_end, &line, Some(&watch.title()))
    }

    /// The last public heading in `within` whose `order` is `wanted`, added in its place if there is none.
    fn heading_in_order(
        &mut self,
        path: &str,
        within: std::ops::Range<usize>,
        line: &str,
        wanted: i64,
        order: impl Fn(&Heading) -> Option<i64>,
    ) -> Result<Heading> {
        let mut within = within;
        for _ in 0..2 {
            let file = self.open(path)?;
            let hidden = self.hidden_in(&file.note);
            let inside = file
                .note
                .outline()
                .headings
                .iter()
                .filter(|h| within.contains(&h.span.start) && !covers(&hidden, h.span.start));
            let ordered: Vec<_> = inside.filter_map(|heading| Some((order(heading)?, heading))).collect();
            if let Some((_, heading)) = ordered.iter().rfind(|(own, _)| *own == wanted) {
                return Ok((*heading).clone());
            }
            let later = ordered.iter().find(|(own, _)| *own > wanted).map(|(_, next)| next.span.start);
            let end = later.or(ordered.last().map(|(_, last)| last.end)).unwrap_or(within.end);
            self.softly(|draft| {
                draft.insert(path, within.start..end, line, Some(line.trim_start_matches(['#', ' '])))
            })?;
            within.end += self.open(path)?.note.body().len().saturating_sub(file.note.body().len());
        }
        Err(super::prose::no_place(path))
    }
}

fn day_of(heading: &Heading) -> Option<i64> {
    match words(&heading.title).as_slice() {
        [day, number, ..] if day == "day" => number.parse().ok(),
        _ => None,
    }
}

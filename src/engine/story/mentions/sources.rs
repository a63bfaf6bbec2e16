//! Reads a subject's mentions from the notes that may have some, and says which session each is from.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::pattern::Setting;
use super::quotes::Quoter;
use super::story_text::{StoryText, searchable};
use super::{Meetings, Mention, Subject};
use crate::engine::record::Record;
use crate::engine::story::sessions::PlayedSession;
use crate::engine::visibility::View;
use crate::markdown::fields::Lookup;
use crate::markdown::readable;
use crate::model::{NotePath, Property};
use crate::search::Row;
use crate::search::inflection::Inflection;
use crate::search::proper_names::terms::is_timeline;
use crate::search::row::RowFlag;

/// How many other notes' Chronicles are opened to find a meeting that no log has.
const MAX_OTHER_CHRONICLES: usize = 4;
const MAX_SESSIONS_IN_ONE_DAY: usize = 4;
const SESSIONS_AFTER_FIRST: usize = 2;
const SESSIONS_BEFORE_LAST: usize = 3;
const WHOLE_NOTE: Range<usize> = 0..usize::MAX;

/// Some stretches of a note, not yet read.
struct Source {
    path: NotePath,
    stretches: Range<usize>,
}

/// Sources by session. Those of no known session come first, by day.
type Sources = BTreeMap<(Option<i64>, Option<i64>), Vec<Source>>;

/// One session's sources.
type Group<'a> = (Option<i64>, &'a [Source]);

pub struct Reader<'a> {
    view: &'a View<'a>,
    subject: &'a Subject,
    inflection: Arc<Inflection>,
    clues: Vec<String>,
    played: OnceCell<Vec<PlayedSession>>,
}

impl<'a> Reader<'a> {
    pub fn new(view: &'a View<'a>, subject: &'a Subject) -> Self {
        let inflection = Inflection::of(&view.settings().language);
        let clues = subject.pattern.clues(&inflection);
        Self { view, subject, inflection, clues, played: OnceCell::new() }
    }

    pub fn all(&self) -> Vec<Mention> {
        self.all_sources().iter().flat_map(|((session, _), sources)| self.read(*session, sources)).collect()
    }

    /// Those of these sessions that name the subject. A secret mention counts only if no session has a public
    /// note.
    pub fn sessions_among(&self, numbers: &BTreeSet<i64>) -> BTreeSet<i64> {
        let is_counted =
            |mention: &Mention| !mention.is_secret || self.view.sessions().latest_number().is_none();
        let sources = self.all_sources();
        let numbered = sources.iter().filter_map(|((session, _), sources)| Some(((*session)?, sources)));
        numbered
            .filter(|(number, sources)| {
                numbers.contains(number) && self.read(Some(*number), sources).iter().any(is_counted)
            })
            .map(|(number, _)| number)
            .collect()
    }

    fn all_sources(&self) -> Sources {
        let mut sources = self.logs();
        for path in self.subject.pattern.note.iter().chain(&self.subject.notes.chronicles) {
            self.add_stretches(&mut sources, path, |_, _| true);
        }
        sources
    }

    /// With `wants_between`, it also reads the sessions that are nearest to the two ends.
    pub fn meetings(&self, wants_between: bool) -> Option<Meetings> {
        let mut sources = self.logs();
        let own_note = self.subject.pattern.note.iter();
        let others = if sources.is_empty() { MAX_OTHER_CHRONICLES } else { 0 };
        for path in own_note.chain(self.subject.notes.chronicles.iter().take(others)) {
            self.add_stretches(&mut sources, path, |day, (first, last)| day == first || day == last);
        }
        let groups = sources.iter().map(|((session, _), sources)| (*session, &sources[..]));
        let (undated, dated): (Vec<_>, Vec<_>) = groups.partition(|(session, _)| session.is_none());
        [dated, undated].iter().find_map(|groups| self.meetings_in(groups, wants_between))
    }

    fn meetings_in(&self, groups: &[Group<'_>], wants_between: bool) -> Option<Meetings> {
        let read_at = |at: usize| Some((at, self.read_public(groups[at])?));
        let (start, first) = (0..groups.len()).find_map(read_at)?;
        let (end, last) =
            (start + 1..groups.len()).rev().find_map(read_at).unwrap_or_else(|| (start, first.clone()));
        let mut between = Vec::new();
        if wants_between && end > start {
            let inner = &groups[start + 1..end];
            let (early, late) = inner.split_at(inner.len().saturating_sub(SESSIONS_BEFORE_LAST));
            let after_first =
                early.iter().take(SESSIONS_AFTER_FIRST).filter_map(|group| self.read_public(*group));
            let fullest = after_first.min_by_key(|mentions| Reverse(mentions.len()));
            between.extend(fullest.filter(|mentions| mentions.len() > first.len()));
            between.extend(late.iter().filter_map(|group| self.read_public(*group)));
        }
        Some(Meetings { first, between, last, session_count: end - start + 1 })
    }

    /// A session's public mentions, or `None` if it has none. A secret mention does not count as a meeting.
    fn read_public(&self, (session, sources): Group<'_>) -> Option<Vec<Mention>> {
        let mut mentions = self.read(session, sources);
        mentions.retain(|mention| !mention.is_secret);
        (!mentions.is_empty()).then_some(mentions)
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        let folded = searchable(text);
        if !self.clues.iter().any(|clue| folded.contains(clue)) {
            return false;
        }
        let setting =
            Setting { view: self.view, inflection: &self.inflection, path: "", lacks_capitals: false };
        readable::blocks(text).iter().any(|block| !self.subject.pattern.spans_in(block, &setting).is_empty())
    }

    /// A quoted sentence as it is read again, and where it names the subject.
    pub fn names_in(&self, sentence: &str) -> (String, Vec<Range<usize>>) {
        let Some(block) = readable::blocks(sentence).into_iter().next() else { return Default::default() };
        let setting =
            Setting { view: self.view, inflection: &self.inflection, path: "", lacks_capitals: false };
        let spans = self.subject.pattern.spans_in(&block, &setting);
        (block.text, spans)
    }

    /// The latest session that had begun by a day.
    pub fn last_session_on(&self, day: i64) -> Option<i64> {
        self.session_of_day(day, &self.logs())
    }

    fn logs(&self) -> Sources {
        let mut sources = Sources::new();
        for (session, path) in &self.subject.notes.sessions {
            let source = Source { path: path.clone(), stretches: WHOLE_NOTE };
            sources.entry((Some(*session), None)).or_default().push(source);
        }
        for path in &self.subject.notes.timelines {
            self.add_stretches(&mut sources, path, |_, _| true);
        }
        sources
    }

    /// Adds those stretches of a timeline or Chronicle that may name the subject. `is_wanted` gets the day of
    /// each, and the days of the first and the last.
    fn add_stretches(
        &self,
        sources: &mut Sources,
        path: &NotePath,
        is_wanted: impl Fn(Option<i64>, (Option<i64>, Option<i64>)) -> bool,
    ) {
        let Some(note) = self.view.record(path) else { return };
        let is_own = self.subject.pattern.note.as_ref() == Some(path);
        let stretches = self.story_text(&note).stretches.iter().enumerate();
        let matching: Vec<_> = stretches
            .filter(
                |(_, stretch)| if is_own { stretch.reason.is_some() } else { stretch.has_any(&self.clues) },
            )
            .collect();
        let (Some((_, first)), Some((_, last))) = (matching.first(), matching.last()) else { return };
        for (index, stretch) in
            matching.iter().filter(|(_, stretch)| is_wanted(stretch.day, (first.day, last.day)))
        {
            let session = stretch.session.or_else(|| self.session_of_day(stretch.day?, sources));
            let day = if session.is_some() { None } else { stretch.day };
            sources
                .entry((session, day))
                .or_default()
                .push(Source { path: path.clone(), stretches: *index..index + 1 });
        }
    }

    fn story_text<'r>(&self, note: &'r Record) -> &'r StoryText {
        StoryText::of(note, self.view.row(&note.path).is_some_and(is_timeline))
    }

    /// The session that a day is in. Of several that share the day, the latest that names the subject anyway
    /// is the likeliest. A session written by hand has no `start_day`, and so has no days.
    fn session_of_day(&self, day: i64, sources: &Sources) -> Option<i64> {
        let played = self.played.get_or_init(|| self.view.sessions().played());
        let start_day =
            |session: &PlayedSession| self.view.record(session.notes.first()?)?.int(Property::StartDay);
        let later = played.partition_point(|session| start_day(session).is_none_or(|start| start <= day));
        let latest = &played[later.checked_sub(1)?];
        start_day(latest)?;
        for session in played[..later].iter().rev().take(MAX_SESSIONS_IN_ONE_DAY) {
            if sources.contains_key(&(Some(session.number), None)) {
                return Some(session.number);
            }
            if start_day(session) != Some(day) {
                break;
            }
        }
        Some(latest.number)
    }

    /// The mentions of one session, in order of day. A reason that several notes repeat is given once.
    fn read(&self, session: Option<i64>, sources: &[Source]) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for source in sources {
            let mut found = self.quote(self.view, &source.path, source.stretches.clone());
            self.mark_secrets(source, &mut found);
            mentions.extend(found.into_iter().map(|mention| Mention { session, ..mention }));
        }
        let mut seen = FxHashSet::default();
        mentions.retain(|mention| seen.insert(mention.sentence.clone()));
        mentions.sort_by_key(|mention| mention.day);
        mentions
    }

    fn quote(&self, view: &View<'_>, path: &str, stretches: Range<usize>) -> Vec<Mention> {
        let Some(note) = view.record(path) else { return Vec::new() };
        let text = self.story_text(&note);
        let setting =
            Setting { view, inflection: &self.inflection, path, lacks_capitals: text.lacks_capitals };
        let quoter = Quoter { setting, note: &note, pattern: &self.subject.pattern, clues: &self.clues };
        let stretches = text.stretches.iter().take(stretches.end).skip(stretches.start);
        stretches.flat_map(|stretch| quoter.mentions_in(stretch)).collect()
    }

    /// Marks as secret the mentions that the GM's view has and the narrator's lacks.
    fn mark_secrets(&self, source: &Source, mentions: &mut [Mention]) {
        let has_secrets = |row: &Row| row.is(RowFlag::Secret) || row.is(RowFlag::HasSecretParts);
        if !self.view.is_gm() || mentions.is_empty() || !self.view.row(&source.path).is_some_and(has_secrets)
        {
            return;
        }
        let narrator = self.view.without_secrets();
        let public = narrator.record(&source.path);
        let public_stretches = public.iter().flat_map(|note| &self.story_text(note).stretches);
        let day = mentions[0].day;
        let same_day = public_stretches.enumerate().filter(|(_, stretch)| stretch.day == day);
        let public: Vec<Mention> =
            same_day.flat_map(|(index, _)| self.quote(&narrator, &source.path, index..index + 1)).collect();
        for mention in mentions {
            mention.is_secret = public.iter().all(|other| other.sentence != mention.sentence);
        }
    }
}

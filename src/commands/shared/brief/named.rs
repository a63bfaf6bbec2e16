//! Everyone and everything that the messages name: what it is, and its first and latest appearances.

use std::sync::Arc;

use super::text::{self, Extent, in_parentheses, name_bullet};
use super::{Brief, BriefItem, Line, Rank, Section};
use crate::engine::record::Record;
use crate::engine::story::mentions::{Mention, Subject};
use crate::markdown::fields::Lookup;
use crate::markdown::plain::{one_line, shortened};
use crate::model::wording::OwnSection;
use crate::model::{Kind, Property};

/// The most subjects that are taken from the latest message, and from all the earlier ones together.
const MAX_NAMED: usize = 40;
const MAX_NAMED_EARLIER: usize = 8;
/// Only this many of the earlier messages are read.
pub const MAX_EARLIER_MESSAGES: usize = 8;
/// Subjects after this many drop one rank.
const MAX_FULL_RANK_SUBJECTS: usize = 10;
/// How many subjects have their meetings looked up at the default budget.
const MAX_SUBJECTS_WITH_HISTORY: usize = 16;
/// The rank of each mention in one session, from the most telling to the least.
const MENTION_RANKS: [Rank; 6] =
    [Rank::Core, Rank::Card, Rank::Detail, Rank::Detail, Rank::FullText, Rank::FullText];
/// The ranks of the mentions in a session between the first and the last.
const BETWEEN_RANKS: [Rank; 2] = [Rank::Card, Rank::FullText];
const DESCRIPTION_LEAD_BYTES: usize = 240;
const TEXT_LEAD_BYTES: usize = 700;

pub struct Named {
    pub subject: Subject,
    /// The words of the message that called the note up, if one of its triggers did.
    pub trigger: Option<String>,
    pub is_in_latest: bool,
}

impl Named {
    fn is(&self, other: &Subject) -> bool {
        match (&self.subject.note, &other.note) {
            (None, None) => self.subject.name == other.name,
            (note, other_note) => note == other_note,
        }
    }

    fn why(&self) -> String {
        let words = one_line(self.trigger.as_ref().unwrap_or(&self.subject.name));
        format!("called up by \"{words}\"{}", if self.is_in_latest { "" } else { " in an earlier message" })
    }
}

impl Brief<'_> {
    pub(super) fn find_named(&mut self, newest_first: &[&str]) {
        let mut limit = MAX_NAMED;
        for age in 0..newest_first.len().min(1 + MAX_EARLIER_MESSAGES) {
            if self.named.len() >= limit {
                return;
            }
            for named in self.named_in(newest_first, age) {
                if self.named.len() < limit && !self.named.iter().any(|known| known.is(&named.subject)) {
                    self.named.push(named);
                }
            }
            if age == 0 {
                limit = self.named.len() + MAX_NAMED_EARLIER;
            }
        }
    }

    /// Returns what the triggers in a message call up, and then whatever else it names.
    fn named_in(&mut self, newest_first: &[&str], age: usize) -> Vec<Named> {
        let Some(searcher) = &self.searcher else { return Vec::new() };
        let is_in_latest = age == 0;
        let triggered = searcher.triggered(newest_first, age, MAX_NAMED);
        let held_back: Vec<_> = triggered.held_back.iter().map(|row| row.path.clone()).collect();
        let mentions = self.view.mentions();
        let mut others = mentions.named_in(newest_first[age]);
        others.retain(|other| other.note.as_ref().is_none_or(|note| !held_back.contains(&note.path)));
        if is_in_latest {
            self.held_back = held_back;
        }
        let mut named = Vec::new();
        for (row, trigger) in triggered.notes {
            if let Some(note) = self.view.record(&row.path) {
                let subject = match others.iter().position(|other| other.note.as_ref() == Some(&note)) {
                    Some(position) => others.remove(position),
                    None => mentions.subject_of(&note),
                };
                named.push(Named { subject, trigger: Some(trigger), is_in_latest });
            }
        }
        named.extend(others.into_iter().map(|subject| Named { subject, trigger: None, is_in_latest }));
        named.retain(|named| named.subject.note.as_ref().is_none_or(|note| !self.is_discarded_fact(note)));
        named
    }

    pub(super) fn add_named(&mut self) {
        let history_limit = self.list_limit(MAX_SUBJECTS_WITH_HISTORY);
        let mut items = Vec::new();
        for (place, named) in self.named.iter().enumerate() {
            let mut is_listed = false;
            if let Some(note) = &named.subject.note {
                let mut is_pinned = false;
                for item in
                    self.items.iter_mut().filter(|item| item.id == note.id() && item.kind == note.kind)
                {
                    item.why += &format!("; {}", named.why());
                    is_listed |= introduces(item);
                    is_pinned |= item.section == Section::Pinned;
                }
                if is_pinned || self.repeats_the_brief(note) || (is_listed && note.kind == Kind::Fact) {
                    continue;
                }
            }
            let meetings = if place < history_limit { self.meetings(&named.subject) } else { Vec::new() };
            let mut item = self.named_item(named, is_listed, meetings);
            if !named.is_in_latest || place >= MAX_FULL_RANK_SUBJECTS {
                item.rerank(Rank::lowered);
            }
            items.push(item);
        }
        self.items.extend(items);
    }

    /// True for the scene note and `open-threads.md`, whose contents have their own sections.
    pub(super) fn repeats_the_brief(&self, note: &Record) -> bool {
        note.kind == Kind::Scene
            || self.view.special_note("open-threads").is_some_and(|row| row.path == note.path)
    }

    /// `is_listed` says that another section introduces the subject.
    fn named_item(&self, named: &Named, is_listed: bool, meetings: Vec<Line>) -> BriefItem {
        let Some(note) = &named.subject.note else {
            let item = BriefItem::new(Section::CalledUp, &named.subject.name, named.why());
            return item.under_name(format!("- **{}**", one_line(&named.subject.name)), meetings);
        };
        let item = BriefItem::about(Section::CalledUp, note, named.why());
        if note.kind.is_thread() && note.status.is_closed() {
            return self.closed_thread(item, note);
        }
        let mut item = self.introduce(item, note, is_listed).lines(meetings);
        let rank = if note.kind.is_thread() { Rank::Card } else { Rank::Detail };
        let extent = Extent { rank, opening_bytes: TEXT_LEAD_BYTES, max_bytes: self.max_bytes() };
        item = item.lines(text::note_lines(self.view, note, extent));
        item = item.lines(text::chronicle_lines(self.view, note, rank));
        // The party is in every session and in every brief, so its past says little about this moment.
        if self.party.contains(note) {
            item.rerank(|rank| rank.max(Rank::Detail));
        }
        item
    }

    pub(super) fn introduce(&self, item: BriefItem, note: &Arc<Record>, is_listed: bool) -> BriefItem {
        if is_listed {
            return item.under_name(name_bullet(note), Vec::new());
        }
        if note.kind.is_thread() {
            return self.thread_asked_about(item, note);
        }
        if note.kind.is_person() {
            return self.card(item, note);
        }
        let attitude = if note.kind == Kind::Faction { self.attitude(note) } else { None };
        let headline = Line::new("")
            .phrase(Rank::Name, self.headline(note))
            .phrase(Rank::Core, attitude.map(|text| format!(": {text}")));
        let description = text::description(self.view, note).unwrap_or_default();
        item.line(headline).line(Line::under("").quote_with_opening(
            Rank::Core,
            DESCRIPTION_LEAD_BYTES,
            &description,
        ))
    }

    /// Says only how a thread ended. Its description tells of things that are no longer so.
    fn closed_thread(&self, item: BriefItem, note: &Record) -> BriefItem {
        let resolution =
            text::property(self.view, note, Property::Resolution).or_else(|| note.last_story_reason());
        item.phrase(Rank::Name, name_bullet(note)).quote(Rank::Core, "How it ended: ", resolution)
    }

    /// Returns a name with its type and one identifying detail, such as
    /// `- **Brass Token** (item, held by Jake)`.
    pub(super) fn headline(&self, note: &Record) -> String {
        let labelled_names = |label: &str, property: Property| {
            self.view
                .names_in_property(note, property)
                .map(|names| format!("{label} {}", shortened(&names, 80)))
        };
        let detail = match note.kind {
            Kind::Item => labelled_names("held by", Property::Owner)
                .or_else(|| labelled_names("at", Property::Location)),
            Kind::Location => labelled_names("in", Property::Parent),
            Kind::Fact => self.truth_and_holders(note),
            // The description follows the headline.
            _ if text::description(self.view, note).is_some_and(|text| text::is_role(note, &text)) => None,
            _ => text::role(note).map(|role| shortened(&role, 80)),
        };
        let kind = (note.kind != Kind::Note).then(|| note.kind.to_string());
        name_bullet(note) + &in_parentheses(kind.into_iter().chain(detail))
    }

    /// Such as `truth: false, confidential, Pip believes`. Returns None if the view withholds the truth.
    fn truth_and_holders(&self, fact: &Record) -> Option<String> {
        let knowledge = self.view.knowledge();
        let mut parts = vec![format!("truth: {}", knowledge.truth_of(fact)?)];
        if fact.flag(Property::Confidential) {
            parts.push("confidential".to_owned());
        }
        for entry in fact.list(Property::Holders) {
            let names = self.view.names_in_value(fact, entry, Kind::ACTORS).join(", ");
            parts.push(format!("{names} {}", knowledge.read_holding(fact, entry).stance));
        }
        Some(parts.join(", "))
    }

    /// Returns the lines that quote the first and the latest session in which a subject comes up.
    pub(super) fn meetings(&self, subject: &Subject) -> Vec<Line> {
        let can_be_met = |note: &Arc<Record>| !matches!(note.kind, Kind::Session | Kind::Fact | Kind::Index);
        if !subject.note.as_ref().is_none_or(can_be_met) {
            return Vec::new();
        }
        let mentions = self.view.mentions();
        let meetings = if mentions.is_in_party(subject) {
            mentions.first_and_last(subject)
        } else {
            mentions.meetings(subject)
        };
        let Some(meetings) = meetings else { return Vec::new() };
        let may_quote_last = self.unquoted_note.is_none()
            || meetings
                .last
                .iter()
                .chain(&meetings.first)
                .all(|mention| mention.session != Some(self.now.session));
        if meetings.session_count <= 1 {
            let mentions = if meetings.last.is_empty() { &meetings.first } else { &meetings.last };
            return Vec::from_iter(may_quote_last.then(|| latest_meeting_line("So far", mentions)));
        }
        let mut lines = vec![meeting_line("First time", &meetings.first, &MENTION_RANKS)];
        lines.extend(meetings.between.iter().map(|mentions| meeting_line("Then", mentions, &BETWEEN_RANKS)));
        if may_quote_last {
            lines.push(latest_meeting_line("Last time", &meetings.last));
        }
        lines
    }
}

/// False if the item only mentions its note, such as an enemy who is listed under the fronts.
fn introduces(item: &BriefItem) -> bool {
    match item.section {
        Section::Fronts => item.kind == Kind::Front,
        Section::Knowledge => item.kind == Kind::Fact,
        _ => true,
    }
}

/// Returns one session's mentions as a line. How it began and how it ended matter most, and then the
/// sentences around those.
fn meeting_line(label: &str, mentions: &[Mention], ranks: &[Rank]) -> Line {
    let session =
        mentions.iter().find_map(|mention| mention.session).map(|number| format!("session {number}"));
    let day = mentions.iter().find_map(|mention| mention.day).map(|day| format!("day {day}"));
    let mut line = Line::under(&format!("{label}{}: ", in_parentheses(session.or(day))));
    for (index, mention) in mentions.iter().enumerate() {
        let from_end = mentions.len() - 1 - index;
        // The order is first, last, second, second to last, and so on.
        let place = if index <= from_end { 2 * index } else { 2 * from_end + 1 };
        if let Some(&rank) = ranks.get(place) {
            line = line.then(mention_passage(mention, rank));
        }
    }
    line
}

/// Like [`meeting_line`], but the line ends with the story's last mention, even if another section quotes it.
fn latest_meeting_line(label: &str, mentions: &[Mention]) -> Line {
    let mut line = meeting_line(label, mentions, &MENTION_RANKS);
    // The summary and the dated lines of Chronicles come after the story, though they did not happen later.
    let is_in_story =
        |mention: &&Mention| mention.day.is_none() && OwnSection::titled(&mention.heading).is_none();
    let Some(last) = mentions.iter().skip(1).rfind(is_in_story) else { return line };
    line.closing_piece = line.pieces.iter().rposition(|piece| piece.text.starts_with(last.sentence.trim()));
    if let Some(index) = line.closing_piece {
        line.pieces[index].rank = line.pieces[index].rank.min(Rank::Card);
    }
    line
}

/// Returns a mention's sentence at `rank`, and the sentences around it one rank lower.
fn mention_passage(mention: &Mention, rank: Rank) -> Line {
    let passage = text::as_sentence(mention.passage.clone());
    let start = passage.find(&mention.sentence).unwrap_or(0);
    let end = start + mention.sentence.len();
    Line::new("").quote_ranked(&passage, |span| {
        if span.start < end && start < span.end { rank } else { rank.lowered() }
    })
}

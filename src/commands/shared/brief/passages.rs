//! Fills spare room: with the passages that match the message, and with the notes that the named notes link
//! to.

use super::exchanges::PastExchange;
use super::fit::Page;
use super::text::{self, name_bullet};
use super::{Brief, BriefItem, Line, Rank, Recipient, Section};
use crate::engine::record::Record;
use crate::engine::story::sessions::Speech;
use crate::engine::visibility::search::Hit;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::shortened;
use crate::markdown::readable;
use crate::markdown::words::{has_phrase, words};
use crate::model::wording::OwnSection;
use crate::model::{Kind, Property, chronicle, reference};
use crate::search::analysis::{Analyzer, is_function_word};

/// How many passages and linked notes are offered at the default budget.
const LISTED_PASSAGES: usize = 16;
const LISTED_PLACE_PASSAGES: usize = 4;
const LISTED_LINKS: usize = 12;
/// The search stops after this many hits for each passage that it wants.
const HITS_PER_PASSAGE: usize = 4;
/// This many of the best passages come before the details of anything else.
const LEADING_PASSAGES: usize = 3;
const PASSAGE_LEAD_BYTES: usize = 600;
/// With fewer tokens than this left, nothing more is looked for.
const MIN_ROOM: usize = 24;
/// A passage that scores less than this share of the best one is noise.
const MIN_RELATIVE_SCORE: f32 = 0.2;
/// An exchange of a transcript is long and says little, so it needs a higher score, and fewer are listed.
const MIN_EXCHANGE_SCORE: f32 = 0.4;
const LISTED_EXCHANGES: usize = 6;
/// Two lines of talk that share only one of these are not about the same thing.
const SMALL_TALK: [&str; 18] = [
    "all", "up", "down", "out", "over", "off", "back", "again", "now", "just", "still", "thing", "one",
    "get", "take", "give", "come", "let",
];
/// Players start almost any move with one of these verbs, so they say nothing about what to recall.
const MOVE_VERBS: [&str; 12] =
    ["ask", "tell", "say", "go", "look", "try", "want", "walk", "head", "talk", "turn", "like"];

impl Brief<'_> {
    /// Offers the passages that match the message. Those from a transcript are returned instead, as exchanges.
    pub(super) fn offer_passages(&self, page: &mut Page, lead_kinds: &[Kind]) -> Vec<(PastExchange, Rank)> {
        // A search costs more than the rest of the brief, and if the message has only names, it adds little
        // to the meetings that are quoted for them.
        let is_crowded = page.room() < self.budget / 3;
        if page.room() < MIN_ROOM || (is_crowded && self.says_only_names()) {
            return Vec::new();
        }
        let mut exchanges = Vec::new();
        if !lead_kinds.is_empty() {
            page.add(self.passages(page, lead_kinds, &mut exchanges));
        }
        page.add(self.passages(page, Kind::ANY, &mut exchanges));
        exchanges
    }

    /// A vague message, such as "I look for the signal", finds little. If much room is left, this offers what
    /// other notes say of the scene's place.
    pub(super) fn offer_passages_on_place(&self, page: &mut Page) {
        let (Some(searcher), Some(place)) = (&self.searcher, &self.scene.location) else { return };
        if page.room() < self.budget / 2 || self.recipient == Recipient::Reader {
            return;
        }
        let name = words(&place.name);
        let is_wanted = |hit: &Hit| {
            hit.record.path != place.path
                && hit.record.kind != Kind::Session
                && !page.has(hit.record.id())
                && has_phrase(&words(&hit.passage.text), &name)
                && !self.waits_for_its_keys(&hit.record)
                && !self.is_out_of_date(&hit.record)
                && !self.is_covered(hit, page)
        };
        let hits = searcher.search(&place.name, Kind::ANY).take(LISTED_PASSAGES * HITS_PER_PASSAGE);
        let to_item = |hit: Hit| BriefItem {
            why: format!("a passage that names {}", place.name),
            ..self.passage(&hit, Rank::Spare)
        };
        let items = hits.filter(is_wanted).take(LISTED_PLACE_PASSAGES).map(to_item).collect();
        page.add(items);
    }

    /// True for a message such as "I ask Marlena about the token", whose other words say nothing to search for.
    fn says_only_names(&self) -> bool {
        let mut rest = self.message.to_owned();
        for named in &self.named {
            rest = rest.replace(named.trigger.as_ref().unwrap_or(&named.subject.name), " ");
        }
        words(&rest).iter().all(|word| is_function_word(word) || MOVE_VERBS.contains(&word.as_str()))
    }

    /// Returns the message as a search query. A trigger such as "the component dealer" becomes the
    /// person's name, since that is what the notes call them.
    pub(super) fn query(&self) -> String {
        let mut query = self.message.to_owned();
        for named in self.named.iter().filter(|named| named.is_in_latest) {
            if let (Some(note), Some(trigger)) = (&named.subject.note, &named.trigger)
                && note.kind.is_person()
            {
                query = query.replacen(trigger, &note.name, 1);
            }
        }
        query.split_whitespace().filter(|word| !MOVE_VERBS.contains(word)).collect::<Vec<_>>().join(" ")
    }

    fn passages(
        &self,
        page: &Page,
        kinds: &[Kind],
        exchanges: &mut Vec<(PastExchange, Rank)>,
    ) -> Vec<BriefItem> {
        let Some(searcher) = &self.searcher else { return Vec::new() };
        let limit = self.list_limit(LISTED_PASSAGES).min(page.room() / MIN_ROOM);
        let mut items = Vec::new();
        let mut matches = self.word_matcher();
        let mut best_relevance = 0.0_f32;
        for hit in searcher.search(&self.query(), kinds).take(limit.saturating_mul(HITS_PER_PASSAGE)) {
            best_relevance = best_relevance.max(hit.relevance);
            if hit.relevance < MIN_RELATIVE_SCORE * best_relevance || items.len() + exchanges.len() >= limit {
                break;
            }
            if self.waits_for_its_keys(&hit.record)
                || self.is_out_of_date(&hit.record)
                || self.is_covered(&hit, page)
            {
                continue;
            }
            let rank =
                if items.len() + exchanges.len() < LEADING_PASSAGES { Rank::Detail } else { Rank::FullText };
            let Some(past) = PastExchange::of(&hit) else {
                items.push(self.passage(&hit, rank));
                continue;
            };
            // A line also scores by its neighbours, so it may have no word of the message.
            if hit.relevance >= MIN_EXCHANGE_SCORE * best_relevance
                && exchanges.len() < self.list_limit(LISTED_EXCHANGES)
                && exchanges.iter().all(|(other, _)| !other.starts_at(&past.note.path, past.exchange.start))
                && past.exchange.speeches.iter().any(|speech| matches(&speech.text))
                && !self.is_told(&past, page)
            {
                exchanges.push((past, rank));
            }
        }
        items
    }

    /// Returns a test for whether a text has one of the message's significant words.
    pub(super) fn word_matcher(&self) -> impl FnMut(&str) -> bool + use<> {
        let mut analyzer = Analyzer::new(&self.view.settings().language);
        let wanted = analyzer.terms(&significant_words(&self.query()));
        move |text: &str| analyzer.terms(text).iter().any(|term| wanted.contains(term))
    }

    /// True if the caller has the exchange already or must not get it, or the brief has all of its last
    /// speech.
    pub(super) fn is_told(&self, past: &PastExchange, page: &Page) -> bool {
        let PastExchange { note, exchange } = past;
        let is_printed = |Speech { text, .. }: &Speech| {
            readable::sentences(text).into_iter().all(|span| page.has_sentence(&text[span]))
        };
        self.last_exchange.as_ref().is_some_and(|(path, start)| past.starts_at(path, *start))
            || self.unquoted_note.as_ref() == Some(&note.path)
            || self.caller_has(exchange)
            || exchange.speeches.last().is_some_and(is_printed)
    }

    /// True for an imported lorebook entry with trigger keys, and for a note whose triggers hold it back.
    /// Only its triggers may bring such a note into the brief, and not a search.
    fn waits_for_its_keys(&self, note: &Record) -> bool {
        let is_keyed_entry = note.kind == Kind::Note
            && [Property::Imported, Property::Triggers].iter().all(|key| note.value(*key).is_some());
        is_keyed_entry || self.held_back.contains(&note.path)
    }

    /// True for a note that would mislead: a closed thread, a discarded fact, or the plan of a session.
    fn is_out_of_date(&self, note: &Record) -> bool {
        (note.kind.is_thread() && note.status.is_closed())
            || self.is_discarded_fact(note)
            || self.view.row(&note.path).is_some_and(|row| self.view.sessions().is_prep(row))
    }

    /// True if another part of the brief already says what the passage says.
    fn is_covered(&self, hit: &Hit, page: &Page) -> bool {
        let note = &hit.record;
        let is_top_of_typed_note =
            hit.passage.heading.is_empty() && !matches!(note.kind, Kind::Session | Kind::Note);
        let is_only_role = note.role().is_some_and(|role| role == hit.passage.text);
        let is_offered_event = self.view.special_note("timeline").is_some_and(|row| row.path == note.path)
            && self.offered_events.iter().any(|event| hit.passage.text.contains(&event.text));
        self.repeats_the_brief(note)
            || is_offered_event
            || is_only_role
            || hit.passage.text == note.name
            || self.is_named(note)
            || (is_top_of_typed_note && page.has(note.id()))
    }

    fn passage(&self, hit: &Hit, rank: Rank) -> BriefItem {
        let note = &hit.record;
        let heading = text::plain_line(self.view, note, &hit.passage.heading);
        let heading = if heading.is_empty() { heading } else { format!(" › {heading}") };
        // A fact is never quoted without its truth and its holders.
        let source = if note.kind == Kind::Fact { self.headline(note) } else { name_bullet(note) };
        let line = Line::new(format!("{source}{heading}: "));
        BriefItem::about(Section::History, note, format!("a passage that matches the message{heading}"))
            .line(line.quote_with_opening(rank, PASSAGE_LEAD_BYTES, &self.passage_text(hit)))
    }

    /// Returns a passage without markup, keeping only the reasons if it is from a Chronicle.
    fn passage_text(&self, hit: &Hit) -> String {
        let is_chronicle = OwnSection::Chronicle.ends(&hit.passage.heading);
        let mut sentences = Vec::new();
        for block in readable::blocks(&hit.passage.text) {
            let text = if is_chronicle { chronicle::story_reason(&block.text) } else { Some(block.text) };
            sentences.extend(text.map(text::as_sentence));
        }
        sentences.join(" ")
    }

    /// Offers the notes one link away from those named. An index note links to everything, so its links
    /// are not followed.
    pub(super) fn offer_linked_notes(&mut self, page: &mut Page) {
        let mut remaining = if page.room() < MIN_ROOM { 0 } else { self.list_limit(LISTED_LINKS) };
        for note in self.named_notes().cloned().collect::<Vec<_>>() {
            if note.kind == Kind::Index {
                self.skip(note.id(), "an index note; the notes that it lists are not pulled in");
            } else if remaining > 0 {
                remaining -= self.offer_links_of(&note, page, remaining);
            }
        }
    }

    /// Offers up to `limit` of the notes that `note` links to, and returns how many.
    fn offer_links_of(&self, note: &Record, page: &mut Page, limit: usize) -> usize {
        let mut references = reference::in_text(&note.body);
        references.retain(|reference| reference.linked);
        for (key, value) in &note.fields {
            reference::collect_nested(key, value, &mut references);
        }
        let mut count = 0;
        for row in references.iter().filter_map(|reference| self.view.follow(note, reference, Kind::ANY)) {
            if count == limit {
                break;
            }
            if row.kind != Kind::Index
                && !page.has(row.id())
                && let Some(linked) = self.view.record(&row.path)
                && !self.is_out_of_date(&linked)
            {
                let description = text::description(self.view, &linked).map(|text| shortened(&text, 220));
                let line = Line::new(format!("{}: ", self.headline(&linked)))
                    .quote(Rank::Spare, &description.unwrap_or_default());
                let item = BriefItem::about(Section::Related, &linked, format!("linked from {}", note.id()));
                page.add(vec![item.line(line)]);
                count += 1;
            }
        }
        count
    }
}

/// The words of a text that say something about its subject.
pub(super) fn significant_words(text: &str) -> String {
    let mut significant = words(text);
    significant.retain(|word| !is_function_word(word) && !SMALL_TALK.contains(&word.as_str()));
    significant.join(" ")
}

//! Suggests the days that passed in a session, and the place where it ended.

use serde_json::json;

use super::SuggestionKind;
use super::reading::Reading;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::count_with_noun;
use crate::markdown::words::name_key;
use crate::model::session::sections::Section;
use crate::model::{Kind, Property};

const DAYS_IN_WEEK: i64 = 7;
/// A longer span is more likely to be backstory than time that passed in the session.
const MAX_DAYS: i64 = 366;
/// If more sentences than this follow an arrival, the party has probably moved on to somewhere with no name.
const MAX_SENTENCES_AFTER_ARRIVAL: usize = 25;

impl Reading<'_> {
    pub fn suggest_time(&mut self) {
        let days = self.stated("days").into_iter().map(|(at, found)| (at, found.count.unwrap_or(1)));
        let weeks =
            self.stated("weeks").into_iter().map(|(at, found)| (at, found.count.unwrap_or(1) * DAYS_IN_WEEK));
        let mut spans: Vec<(usize, i64)> =
            days.chain(weeks).filter(|(_, days)| (1..=MAX_DAYS).contains(days)).collect();
        spans.sort_by_key(|&(at, days)| (at, -days));
        spans.dedup_by_key(|(at, _)| *at);
        // A summary or a second note may describe the same days again, so only the account with the most days
        // counts.
        let account_of =
            |at: usize| (&self.sentences[at].note.path, self.sentences[at].section == Section::Summary);
        let accounts = spans.chunk_by(|a, b| account_of(a.0) == account_of(b.0));
        let totals = accounts.map(|spans| (spans.iter().map(|(_, days)| days).sum::<i64>(), spans[0].0));
        let Some((days, at)) = totals.max() else { return };
        if !self.is_time_kept() {
            let summary = format!("{} passed", count_with_noun(days, "day"));
            let call = ("advance_time", json!({"days": days}));
            self.suggest(SuggestionKind::Time, &self.session.to_string(), at, summary, call, &[]);
        }
    }

    /// True if the session's days are in its note, or time was advanced for it.
    fn is_time_kept(&self) -> bool {
        let day_of = |number: i64, property| self.view.sessions().note(number)?.int(property);
        let last_day = day_of(self.session, Property::EndDay).unwrap_or(self.view.now().day);
        let quotes_this_session =
            |reason: &str| (0..self.sentences.len()).any(|at| name_key(&self.quote(at)) == reason);
        day_of(self.session, Property::StartDay).is_some_and(|first_day| last_day > first_day)
            || self.recorded.calls_of("advance_time").any(|call| {
                if call.reason.is_empty() {
                    call.session == self.session
                } else {
                    quotes_this_session(&call.reason)
                }
            })
    }

    /// Call this only for the latest session, since the scene is where the party is now.
    pub fn suggest_place(&mut self) {
        let Some((at, place)) = self.last_stop_of_route().or_else(|| self.last_arrival()) else { return };
        let is_there =
            self.view.scenes().current().location.is_some_and(|now| Some(now) == self.note_of(place));
        if is_there
            || self
                .recorded
                .calls_of("set_scene")
                .any(|call| call.session >= self.session && call.reason.is_empty())
        {
            return;
        }
        let name = self.cast.members[place].name.clone();
        let call = ("set_scene", json!({"location": self.reference(place)}));
        let subject = format!("{} {name}", self.session);
        self.suggest(
            SuggestionKind::Place,
            &subject,
            at,
            format!("The party ended at {name}"),
            call,
            &[place],
        );
    }

    /// The end of a `location` such as `Mill → Ford`, with the last sentence that names it.
    fn last_stop_of_route(&self) -> Option<(usize, usize)> {
        let route = self.sentences.last()?.note.line(Property::Location)?.replace("->", "→");
        let place = self.cast.find(route.rsplit_once('→')?.1)?;
        let at =
            self.tokens.iter().rposition(|tokens| tokens.iter().any(|token| token.name == Some(place)))?;
        (self.cast.members[place].kind == Some(Kind::Location)).then_some((at, place))
    }

    /// The last place that is reached, unless it is left again or only someone outside the party goes there.
    fn last_arrival(&self) -> Option<(usize, usize)> {
        let is_of_party = |at: usize, start: usize| {
            let last_person = self.tokens[at][..start].iter().rfind(|token| token.is_person());
            last_person.is_none_or(|token| token.kind == Some(Kind::Pc))
                || self.cues.occurs("party", &self.tokens[at][..start])
        };
        let (at, found) =
            self.stated("arrival").into_iter().rfind(|(at, found)| is_of_party(*at, found.span.start))?;
        let place = self.tokens[at][found.name?].name?;
        let is_left = self.stated("departure").into_iter().any(|(later, left)| {
            (later, left.span.start) > (at, found.span.start)
                && left.name.and_then(|index| self.tokens[later][index].name) == Some(place)
        });
        let later = self.sentences[at + 1..].iter().take_while(|next| {
            next.note == self.sentences[at].note && next.section == self.sentences[at].section
        });
        (!is_left && later.count() <= MAX_SENTENCES_AFTER_ARRIVAL).then_some((at, place))
    }
}

//! Short phrases for the time, for a debt, and for a character's amounts, marks and belongings.

use serde_json::Value;

use super::Describe;
use crate::engine::campaign::FoundCalendar;
use crate::engine::record::Record;
use crate::markdown::fields::{self, Key, Lookup};
use crate::markdown::{plain, prose, secret};
use crate::model::belongings::{Belonging, Resource};
use crate::model::{Kind, Property, Status};
use crate::search::Row;

/// How many lines at the top of a note are searched for a `**Role:**` label.
const ROLE_LABEL_LINES: usize = 12;

impl Record {
    /// Returns what [`Self::name_with_status`] adds to the name, such as ` (dead)`.
    pub fn status_suffix(&self) -> String {
        self.name_with_status().split_off(self.name.len())
    }

    /// Returns the `role` property, or else the first paragraph under a `Role` heading, or else the
    /// text after a `**Role:**` label.
    pub fn role(&self) -> Option<String> {
        if let Some(role) = self.line(Property::Role) {
            return Some(role);
        }
        if let Some(section) = self.section(&["Role"]) {
            return section.split("\n\n").next().map(prose::to_plain_line);
        }
        self.body.lines().take(ROLE_LABEL_LINES).find_map(text_after_role_label)
    }
}

fn text_after_role_label(line: &str) -> Option<String> {
    let (_, label_span) =
        secret::labels(line).find(|(label, _)| label.trim_end_matches(':').eq_ignore_ascii_case("role"))?;
    Some(prose::to_plain_line(&line[label_span.end..])).filter(|role| !role.is_empty())
}

impl Describe<'_> {
    /// Returns a day's name in the campaign's calendar. Every character knows the calendar.
    pub fn date(&self, day: i64) -> Option<String> {
        self.calendar().calendar.name(day).map(|name| prose::to_plain_line(&name))
    }

    pub fn calendar(&self) -> FoundCalendar {
        self.campaign.calendar()
    }

    /// Returns the story's day and time, such as `Day 5 (Anvilday, 3 Frostfall), morning`.
    ///
    /// Downtime lines store this phrase, and `model::downtime` recognises it there.
    pub fn day_and_time(&self) -> String {
        let now = self.now();
        let date = self.date(now.day).map(|date| format!(" ({date})")).unwrap_or_default();
        format!("Day {}{date}, {}", now.day, now.describe_time())
    }

    /// Returns a note's status for a listing. A character gets None: they may have heard of someone
    /// without knowing of their death.
    pub fn status(&self, row: &Row) -> Option<Status> {
        self.character().is_none().then_some(row.status)
    }

    /// Returns who owes whom, such as `Jake owes Marlena`, or None if the thread is no promise.
    pub fn debt(&self, thread: &Record) -> Option<String> {
        let debtors = self.names_in_property(thread, Property::OwedBy);
        let creditors = self.names_in_property(thread, Property::OwedTo);
        match (debtors, creditors) {
            (Some(debtors), Some(creditors)) => {
                let verb = if debtors.contains(", ") { "owe" } else { "owes" };
                Some(format!("{debtors} {verb} {creditors}"))
            }
            (Some(debtors), None) => Some(format!("owed by {debtors}")),
            (None, Some(creditors)) => Some(format!("owed to {creditors}")),
            (None, None) => None,
        }
    }

    /// Returns amounts and conditions, such as `HP 14/18, gold 15, 1st slots 3/4; exhaustion 1`.
    pub fn state(&self, who: &Record) -> String {
        let amounts: Vec<String> = Resource::read_all(&who.fields)
            .into_iter()
            .map(|resource| match resource {
                Ok(resource) => describe_resource(&resource.name, &resource.amount_text()),
                Err(unreadable) => {
                    describe_resource(&unreadable.name, &prose::to_plain_line(&unreadable.text))
                }
            })
            .collect();
        let mut parts = Vec::new();
        if !amounts.is_empty() {
            parts.push(amounts.join(", "));
        }
        parts.extend(who.line(Property::Conditions));
        plain::one_line(&parts.join("; "))
    }

    /// Returns one phrase for each mark, such as `Bears the scar Salt-burned hand: aches near the dead`.
    pub fn marks(&self, who: &Record) -> Vec<String> {
        let marks = who.list(Property::Marks).iter().chain(who.list(Property::GmMarks));
        marks.map(|mark| prose::to_plain_line(&describe_mark(mark))).collect()
    }

    /// Returns one phrase for each inventory slot, such as `ash staff, oilskin coat (equipped)`.
    pub fn belongings(&self, who: &Record) -> Vec<String> {
        let mut phrases = Vec::new();
        for items in Belonging::all(&who.fields).chunk_by(|a, b| a.slot == b.slot) {
            let names: Vec<String> = items.iter().map(|item| self.belonging(who, item)).collect();
            let slot = items[0].slot.as_ref().map(|slot| format!(" ({})", prose::to_plain_line(slot)));
            phrases.push(names.join(", ") + &slot.unwrap_or_default());
        }
        phrases
    }

    fn belonging(&self, owner: &Record, item: &Belonging) -> String {
        let name = match self.targets(owner, &item.entry, &[Kind::Item]).first() {
            None if item.counted.is_some() && item.entry.is_string() => {
                return prose::to_plain_line(&fields::display(&item.entry));
            }
            // The number is part of the note's name, as in `7 League Boots`.
            Some(row) if item.counted.is_some() && !item.item().contains('[') => {
                return row.name().to_owned();
            }
            Some(row) => row.name().to_owned(),
            None => item.name(),
        };
        prose::to_plain_line(&(name + &item.details()))
    }
}

fn describe_resource(name: &str, amount: &str) -> String {
    match name.split_once('.') {
        Some((group, level)) if group == Property::SpellSlots.key() => format!("{level} slots {amount}"),
        _ if name == "hp" => format!("HP {amount}"),
        _ => format!("{name} {amount}"),
    }
}

fn describe_mark(mark: &Value) -> String {
    let (Some(kind), Some(name)) = (mark.text(Property::Kind), mark.text(Property::Name)) else {
        return format!("Bears {}", fields::display(mark));
    };
    match mark.text(Property::Effect) {
        Some(effect) => format!("Bears the {kind} {name}: {effect}"),
        None => format!("Bears the {kind} {name}"),
    }
}

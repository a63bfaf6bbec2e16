//! A character's amounts, conditions, marks and belongings, in words.

use super::Describe;
use crate::engine::record::Record;
use crate::markdown::fields::{self, Lookup};
use crate::markdown::prose;
use crate::model::Kind;
use crate::model::belongings::{Belonging, Resource};
use crate::model::calendar::Calendar;

impl Record {
    /// The `role` property, or else what a `Role` section or label says.
    pub fn role(&self) -> Option<String> {
        let labelled = |line: &str| {
            let (_, label) = crate::markdown::secret::labels(line)
                .find(|(words, _)| words.trim_end_matches(':').eq_ignore_ascii_case("role"))?;
            Some(prose::flat(&line[label.end..])).filter(|role| !role.is_empty())
        };
        let in_section =
            || self.section(&["Role"]).and_then(|text| text.split("\n\n").next()).map(prose::flat);
        self.line("role").or_else(in_section).or_else(|| self.body.lines().take(12).find_map(labelled))
    }
}

impl Describe<'_> {
    /// A day's name in the campaign's calendar, which everyone knows.
    pub fn date(&self, day: i64) -> Option<String> {
        let note = self.campaign.narrator().record(&self.campaign.special_note("calendar")?.path)?;
        Calendar::read(&note.fields).name(day).map(|name| prose::flat(&name))
    }

    /// Such as `Day 5 (Anvilday, 3 Frostfall), morning`.
    pub fn when(&self) -> String {
        let now = self.now();
        let date = self.date(now.day).map(|date| format!(" ({date})")).unwrap_or_default();
        format!("Day {}{date}, {}", now.day, now.time_words())
    }

    /// Such as `Jake owes Marlena`.
    pub fn debt(&self, thread: &Record) -> Option<String> {
        match (self.names_in_property(thread, "owed_by"), self.names_in_property(thread, "owed_to")) {
            (Some(by), Some(to)) => {
                Some(format!("{by} {} {to}", if by.contains(", ") { "owe" } else { "owes" }))
            }
            (Some(by), None) => Some(format!("owed by {by}")),
            (None, to) => to.map(|to| format!("owed to {to}")),
        }
    }

    /// Such as `HP 14/18, gold 15, 1st slots 3/4; exhaustion 1`.
    pub fn state(&self, who: &Record) -> String {
        let amount = |resource: Resource| match resource.name.strip_prefix("spell_slots.") {
            Some(level) => format!("{level} slots {}", resource.amount_words()),
            None => format!(
                "{} {}",
                if resource.name == "hp" { "HP" } else { &resource.name },
                resource.amount_words()
            ),
        };
        let amounts: Vec<String> = Resource::all(&who.fields).into_iter().map(amount).collect();
        let parts = [Some(amounts.join(", ")).filter(|all| !all.is_empty()), who.line("conditions")];
        crate::markdown::plain::one_line(&parts.into_iter().flatten().collect::<Vec<_>>().join("; "))
    }

    /// Such as `Scar: Salt-burned hand (aches near the dead)`.
    pub fn marks(&self, who: &Record) -> Vec<String> {
        let words = |mark: &serde_json::Value| match (mark.text("kind"), mark.text("name")) {
            (Some(kind), Some(name)) => format!(
                "Bears the {kind} {name}{}",
                mark.text("effect").map(|effect| format!(": {effect}")).unwrap_or_default()
            ),
            _ => format!("Bears {}", fields::display(mark)),
        };
        ["marks", "gm_marks"]
            .iter()
            .flat_map(|key| who.list(key))
            .map(|mark| prose::flat(&words(mark)))
            .collect()
    }

    /// One phrase for each slot, such as `equipped: ash staff, oilskin coat`.
    pub fn belongings(&self, who: &Record) -> Vec<String> {
        let name = |held: &Belonging| {
            let note = self.targets(who, &held.entry, &[Kind::Item]).first().map(|row| row.name().to_owned());
            prose::flat(&(note.unwrap_or_else(|| held.words()) + &held.details()))
        };
        let slot = |held: &[Belonging]| {
            let things = held.iter().map(name).collect::<Vec<_>>().join(", ");
            held[0].slot.as_ref().map_or(things.clone(), |slot| format!("{things} ({})", prose::flat(slot)))
        };
        Belonging::all(&who.fields).chunk_by(|a, b| a.slot == b.slot).map(slot).collect()
    }
}

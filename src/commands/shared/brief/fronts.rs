//! Fronts, projects, and enemies who have no thread yet.

use super::text::{self, bold_name, in_parentheses};
use super::{Brief, BriefItem, Line, Rank, Section};
use crate::error::{Hint, hint};
use crate::markdown::plain::shortened;
use crate::model::{Kind, Property};

/// The most threads that are named under one front.
const MAX_FRONT_THREADS: usize = 6;
/// The most enemies for whom the brief suggests adding a thread.
const MAX_GRUDGES: usize = 3;

impl Brief<'_> {
    pub(super) fn add_fronts(&mut self) {
        let view = self.view;
        for front in view.records_of(&[Kind::Front], |row| row.status.is_live()) {
            let threads =
                self.threads.iter().filter(|thread| view.refers(&thread.record, Property::Front, &front));
            let names: Vec<&str> =
                threads.take(MAX_FRONT_THREADS).map(|thread| thread.record.name.as_str()).collect();
            let property = |property: Property| text::property(view, &front, property);
            let scarcity =
                in_parentheses(property(Property::Scarcity).map(|text| format!("scarcity: {text}")));
            let item = BriefItem::about(Section::Fronts, &front, "a live front")
                .phrase(Rank::Core, format!("- {}{scarcity}", bold_name(&front)))
                .quote(Rank::Card, "Dark future: ", property(Property::DarkFuture))
                .line(Line::under("Threads: ").phrase(Rank::Detail, names.join(", ")))
                .quote(Rank::Detail, "Impulse: ", property(Property::Impulse));
            self.items.push(item);
        }
        self.add_projects();
        self.add_grudges();
    }

    fn add_projects(&mut self) {
        for project in self.view.threads().live_projects() {
            let owner = in_parentheses(self.view.names_in_property(&project, Property::Owner));
            let clock = project.clock().map(|clock| format!(" {}", clock.bar())).unwrap_or_default();
            let description = text::description(self.view, &project).map(|text| shortened(&text, 300));
            let item = BriefItem::about(Section::Party, &project, "a project under way")
                .phrase(Rank::Card, format!("- Project: {}{owner}{clock}", bold_name(&project)))
                .quote(Rank::Detail, "", description);
            self.items.push(item);
        }
    }

    /// Suggests adding a thread where someone is hostile to a PC and nothing says what they will do.
    fn add_grudges(&mut self) {
        let view = self.view;
        let mut grudges = Vec::new();
        for pc in self.party.iter().filter(|member| member.kind == Kind::Pc) {
            let enemies = view.people().enemies_of(pc, &self.scene.present).into_iter();
            grudges.extend(enemies.map(|(enemy, tier)| (enemy, tier, pc)));
        }
        grudges.sort_by_key(|(enemy, tier, _)| (!self.is_present(enemy), *tier));
        let without_thread =
            grudges.iter().filter(|(enemy, _, pc)| !view.threads().share_a_thread(enemy, pc));
        for (enemy, tier, pc) in without_thread.take(MAX_GRUDGES) {
            let line = format!(
                "- {} is {} toward {}, and no thread says what they will do.",
                enemy.name,
                view.settings().describe_tier(*tier),
                pc.name
            );
            let advice = Hint::new("Add one with {}.", [hint::tool("add_thread")]);
            let line = Hint::from(line).joined(" ", advice).render(view.caller());
            let item = BriefItem::about(Section::Fronts, enemy, "hostile, with no thread");
            self.items.push(item.phrase(Rank::Detail, line));
        }
    }
}

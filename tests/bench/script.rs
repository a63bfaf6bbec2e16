//! Invents the tool calls of a long game of Seagate, turn by turn. Every run invents the same game.
//!
//! Each turn records a fact, an event and a change of feeling. 600 turns also bring 300 people, 40 places
//! and 200 threads, of which 80 stay open, over 120 days and 24 sessions.

use std::mem;

use serde_json::{Value, json};

use crate::random::{Random, invented_name};
use crate::server::Call;

pub const TURNS_PER_SESSION: usize = 25;
/// The session and the day on which the demo campaign stands.
pub const FIRST_SESSION: usize = 5;
const FIRST_DAY: usize = 5;
/// The first people to be created are regulars: every scene has one of them.
const REGULARS: usize = 8;

const ROLES: &str = "ferryman chandler clerk smuggler diver priest cooper pilot fishwife bailiff";
const THINGS: &str =
    "manifest oar deed purse compass barrel ring sail whistle chart lamp contract hook flask";
const ADJECTIVES: &str = "tarred stolen cracked gilded damp foreign unsigned heavy scorched borrowed";
const VERBS: &str = "pawned sank smuggled repaired weighed dropped claimed swapped locked returned";
const PRIORITIES: &str = "urgent high high medium medium medium medium low low low";

struct Person {
    name: String,
    tier: i32,
}

pub struct Script {
    random: Random,
    turn: usize,
    day: usize,
    names_used: usize,
    people: Vec<Person>,
    places: Vec<String>,
    open_threads: Vec<String>,
    /// Who is in the scene, as indexes into `people`.
    present: Vec<usize>,
    /// The calls of the turn that is being invented.
    calls: Vec<Call>,
}

impl Script {
    /// Returns the game as it stands after this many turns.
    pub fn after(turns: usize) -> Self {
        let mut script = Self {
            random: Random::new(),
            turn: 0,
            day: FIRST_DAY,
            names_used: 0,
            people: Vec::new(),
            places: Vec::new(),
            open_threads: Vec::new(),
            present: Vec::new(),
            calls: Vec::new(),
        };
        for _ in 0..turns {
            script.next_turn();
        }
        script
    }

    /// Returns the name of a regular, whom more and more notes refer to as the game goes on.
    pub fn regular(&self) -> &str {
        &self.people[0].name
    }

    /// Returns a player's question to someone present about an open thread. `number` picks which.
    pub fn question(&self, number: usize) -> String {
        let person = &self.people[self.present[number % self.present.len()]].name;
        let thread = &self.open_threads[number % self.open_threads.len()];
        format!("I ask {person} what has become of {thread}")
    }

    /// Returns the writes of the next turn. None needs the GM's approval, so an agent can make them.
    pub fn next_turn(&mut self) -> Vec<Call> {
        if self.is_every(15, 0) {
            self.add_place();
        }
        if self.is_every(2, 0) {
            self.add_person();
        }
        if self.is_every(4, 0) {
            self.change_scene();
        }
        if self.is_every(3, 0) {
            self.open_thread();
        }
        if self.is_every(5, 3) && self.open_threads.len() > 4 {
            self.resolve_thread();
        }
        self.talk();
        if self.is_every(3, 2) {
            let reason = self.sentence("Jake");
            self.call(
                "adjust_resource",
                json!({"who": "jake", "resource": "gold", "delta": 1, "reason": reason}),
            );
        }
        if self.is_every(5, 1) {
            self.day += 1;
            self.call("advance_time", json!({"days": 1}));
        }
        if self.is_every(TURNS_PER_SESSION, TURNS_PER_SESSION - 1) {
            let summary = self.sentence("Jake");
            self.call("end_session", json!({"summary": summary}));
            self.call("start_session", json!({}));
        }
        self.turn += 1;
        mem::take(&mut self.calls)
    }

    /// True on turn `first`, and every `period` turns after it.
    fn is_every(&self, period: usize, first: usize) -> bool {
        self.turn % period == first
    }

    fn call(&mut self, tool: &'static str, args: Value) {
        self.calls.push(Call { tool, args });
    }

    fn new_name(&mut self) -> String {
        self.names_used += 1;
        // The stride keeps one name from sharing two syllables with the next.
        invented_name(self.names_used * 31)
    }

    fn sentence(&mut self, subject: &str) -> String {
        let [verb, adjective, thing, role] =
            [VERBS, ADJECTIVES, THINGS, ROLES].map(|list| self.random.pick_word(list));
        format!("{subject} {verb} the {role}'s {adjective} {thing} at berth {}", self.random.below(900))
    }

    fn add_place(&mut self) {
        let name = format!("{} Wharf", self.new_name());
        self.call("create_entity", json!({"type": "location", "name": name}));
        self.places.push(name);
    }

    fn add_person(&mut self) {
        let name = self.new_name();
        let role = if self.people.is_empty() { "ferryman" } else { self.random.pick_word(ROLES) };
        let [adjective, thing] = [ADJECTIVES, THINGS].map(|list| self.random.pick_word(list));
        let past = self.sentence(&name);
        let body =
            format!("## Appearance\nIs never seen without a {adjective} {thing}.\n\n## Background\n{past}.");
        let properties = json!({"role": role, "temperament": "professional"});
        self.call("create_entity", json!({"type": "npc", "name": name, "set": properties, "body": body}));
        self.people.push(Person { name, tier: 0 });
    }

    fn change_scene(&mut self) {
        let regular = self.random.below(self.people.len().min(REGULARS));
        self.present = vec![regular, self.random.below(self.people.len())];
        self.present.dedup();
        let names: Vec<&str> = self.present.iter().map(|&person| self.people[person].name.as_str()).collect();
        let args = json!({"location": self.random.pick(&self.places), "present": names});
        self.call("set_scene", args);
    }

    /// A third of the threads have a clock that time fills, and a third are promises with a deadline.
    fn open_thread(&mut self) {
        let person = self.people[*self.random.pick(&self.present)].name.clone();
        let name = format!("The {} of {}", self.random.pick_word(THINGS), self.new_name());
        let priority = self.random.pick_word(PRIORITIES);
        let description = self.sentence(&person);
        let mut args =
            json!({"name": name, "description": description, "involves": [person], "priority": priority});
        match self.random.below(3) {
            0 => {
                args["segments"] = json!(*self.random.pick(&[4, 6, 8]));
                args["days_per_segment"] = json!(2 + self.random.below(3));
                args["if_filled"] = json!(self.sentence(&person));
            }
            1 => {
                args["owed_by"] = json!("jake");
                args["owed_to"] = json!(person);
                args["due_day"] = json!(self.day + 2 + self.random.below(9));
                args["if_ignored"] = json!(self.sentence(&person));
            }
            _ => {}
        }
        self.call("add_thread", args);
        self.open_threads.push(name);
    }

    fn resolve_thread(&mut self) {
        let thread = self.open_threads.swap_remove(self.random.below(self.open_threads.len()));
        let reason = self.sentence("Jake");
        self.call("resolve_thread", json!({"thread": thread, "reason": reason}));
    }

    /// Jake talks to someone present: their tier may move, a fact comes out, and the timeline grows.
    fn talk(&mut self) {
        let person = &mut self.people[*self.random.pick(&self.present)];
        let new_tier = (person.tier + self.random.pick(&[-1, 0, 0, 1])).clamp(-3, 3);
        let delta = new_tier - person.tier;
        person.tier = new_tier;
        let name = person.name.clone();

        let reason = self.sentence("Jake");
        self.call("update_relationship", json!({"npc": name, "delta": delta, "reason": reason}));
        let statement = self.sentence(&name);
        let title = format!("Rumour of {}", self.new_name());
        self.call(
            "record_fact",
            json!({"statement": statement, "name": title, "about": [name], "known_by": [name]}),
        );
        let event = self.sentence("Jake");
        self.call("record_event", json!({"text": event}));
    }
}

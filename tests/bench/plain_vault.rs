//! Generates a campaign that no tool has written to: notes of about 2 KB, with properties, headings,
//! links and secrets.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::random::{Random, invented_name, invented_word};

/// The id of a thread that has a clock.
pub const THREAD: &str = "thread-0";

const NOUNS: &str = "harbor cargo ferryman bridge key silver letter debt lantern tide guild oath widow ledger cellar storm rope bell market \
    captain priest road tower river coin knife winter garden witness map salt gate mill ship brother rumour fever wall crown thief";
const VERBS: &str = "hid sold carried found promised burned followed warned paid stole guarded opened remembered lost signed buried watched owed";
const ADJECTIVES: &str =
    "old stolen quiet broken wet northern forged empty bitter narrow rich missing grey last borrowed";
/// `N` stands for a noun, `V` a verb, `A` an adjective, `@` a person's name and `L` a link to a person.
const SENTENCES: [&str; 6] = [
    "@ V the A N near the N of @.",
    "When the N was A, @ V a N and V it under the N.",
    "no one in the N has V the A N since @ V the N.",
    "\"The N is A,\" said @, who V the N for a N.",
    "It was L who V the N, and the A N V nothing.",
    "By morning the N and the N were A, though @ still V them.",
];

struct Writer {
    random: Random,
    people: usize,
    nouns: Vec<&'static str>,
    verbs: Vec<&'static str>,
    adjectives: Vec<&'static str>,
}

impl Writer {
    fn new(people: usize) -> Self {
        let [nouns, verbs, adjectives] =
            [NOUNS, VERBS, ADJECTIVES].map(|list| list.split_whitespace().collect());
        Self { random: Random::new(), people, nouns, verbs, adjectives }
    }

    /// Two nouns in five come from a long tail of 30,000 invented words.
    fn noun(&mut self) -> String {
        if self.random.below(5) < 2 {
            return invented_word(self.random.skewed_below(30_000)) + "et";
        }
        self.random.pick(&self.nouns).to_string()
    }

    fn paragraph(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..3 + self.random.below(4) {
            for symbol in self.random.pick(&SENTENCES).chars().chain([' ']) {
                let person = self.random.skewed_below(self.people);
                match symbol {
                    'N' => text += &self.noun(),
                    'V' => text += *self.random.pick(&self.verbs),
                    'A' => text += *self.random.pick(&self.adjectives),
                    '@' => text += &invented_name(person),
                    'L' => text += &format!("[[npc-{person}|{}]]", invented_name(person)),
                    other => text.push(other),
                }
            }
        }
        text.trim_end().to_owned()
    }

    fn note(&mut self, properties: &str, title: &str) -> String {
        let mut text = format!("---\n{properties}last_updated: 2026-01-05\n---\n\n# {title}\n");
        let last_heading = if self.random.below(4) == 0 { "Secrets" } else { "Rumours" };
        let mut headings = ["Overview", "History", "Habits", last_heading].into_iter();
        while text.len() < 1850 {
            if let Some(heading) = headings.next() {
                text += &format!("\n## {heading}");
            }
            text += &format!("\n{}\n", self.paragraph());
        }
        text
    }
}

fn write(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().expect("a folder")).expect("the vault is writable");
    fs::write(path, text).expect("the vault is writable");
}

/// Four notes in ten are people, two places, two items, and the rest session logs; twelve threads are live.
pub fn generate(root: &Path, notes: usize) {
    let mut writer = Writer::new(notes * 4 / 10);
    let places = notes / 5;
    write(
        root,
        "canon/temporal-index.json",
        "{\"current_day\": 40, \"current_time\": \"evening\", \"session\": 12}\n",
    );
    write(
        root,
        "canon/pcs/hero.md",
        &writer.note(
            "type: pc\nlevel: 4\ngold: 15\nhp_current: 9\nhp_max: 20\nlocation: \"[[place-0]]\"\n",
            "Hero",
        ),
    );
    write_people(root, &mut writer, places);
    write_places_items_and_logs(root, &mut writer, places);
    write_threads(root, &mut writer);
}

/// The first four people are where the PC is, and the eighth answers to "the ferryman".
fn write_people(root: &Path, writer: &mut Writer, places: usize) {
    for number in 0..writer.people {
        let name = invented_name(number);
        let role = writer.noun();
        let place = if number < 4 { 0 } else { 1 + writer.random.below(places - 1) };
        let trigger =
            if number == 7 { "ferryman".to_owned() } else { format!("{} of {name}", writer.noun()) };
        let relationships = if number % 20 < 4 && number < 2000 {
            format!("relationships:\n  - {{toward: \"[[hero]]\", tier: {}}}\n", number % 3)
        } else {
            String::new()
        };
        let properties = format!(
            "type: npc\nstatus: active\ntriggers: [{name}, the {trigger}]\nrole: {role}\nlocation: \"[[place-{place}]]\"\ntemperament: cautious\n{relationships}"
        );
        write(root, &format!("canon/npcs/npc-{number}.md"), &writer.note(&properties, &name));
    }
}

fn write_places_items_and_logs(root: &Path, writer: &mut Writer, places: usize) {
    for number in 0..places {
        let [place, item, log] = [("Hall", 1), ("Seal", 2), ("Tale", 3)]
            .map(|(noun, offset)| format!("{noun} of {}", invented_name(number * 3 + offset)));
        write(
            root,
            &format!("canon/locations/place-{number}.md"),
            &writer.note("type: location\nlocation_type: building\n", &place),
        );
        write(
            root,
            &format!("canon/items/item-{number}.md"),
            &writer.note("type: item\nrarity: common\n", &item),
        );
        // Thirteen logs fewer make room for the PC and the threads.
        if number >= 13 {
            write(root, &format!("sessions/session-{:05}.md", number - 12), &writer.note("", &log));
        }
    }
}

fn write_threads(root: &Path, writer: &mut Writer) {
    for number in 0..12 {
        let properties = format!(
            "type: thread\ndescription: {} waits at the harbor.\ninvolves: [\"[[npc-{number}]]\"]\nclock_segments: 8\nclock_filled: 3\n",
            invented_name(number)
        );
        write(
            root,
            &format!("canon/threads/thread-{number}.md"),
            &writer.note(&properties, &format!("Thread {number}")),
        );
    }
}

/// Adds a sentence to a note by hand. Each `edit_number` picks a different note.
pub fn edit(root: &Path, edit_number: usize) {
    let path = format!("canon/npcs/npc-{}.md", 100 + edit_number);
    let text = fs::read_to_string(root.join(&path)).expect("the note exists");
    write(root, &path, &(text + "\nThe tide came in.\n"));
}

/// Gives `destination` a ledger of this many events, each a copy of the first event in `source`.
pub fn fill_ledger(source: &Path, destination: &Path, events: usize) {
    let mut files = fs::read_dir(source.join("_gm/ledger")).expect("a write has been made").flatten();
    let file =
        files.find(|file| file.path().extension().is_some_and(|end| end == "jsonl")).expect("a ledger");
    let path = &format!("_gm/ledger/{}", file.file_name().display());
    let real_ledger = fs::read_to_string(source.join(path)).expect("a write has been made");
    let mut event: Value =
        serde_json::from_str(real_ledger.lines().next().unwrap_or_default()).expect("an event");
    let mut ledger = String::new();
    for number in 1..=events {
        event["parents"] = json!([format!("01{:024}", number - 1)]);
        event["id"] = json!(format!("01{number:024}"));
        ledger += &format!("{event}\n");
    }
    write(destination, path, &ledger);
}

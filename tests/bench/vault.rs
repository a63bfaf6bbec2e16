//! Generates a campaign from a seed: notes of about 2 KB, with properties, headings, links and secrets.

use std::fs;
use std::path::Path;

pub const THREAD: &str = "thread-0";

const SYLLABLES: &str = "ma ren to vi sal dor ka lin bra oth el ur pen has gil mor ta wick os ber nu cal fen ri dun ash ol ver im pa";
const NOUNS: &str = "harbor cargo ferryman bridge key silver letter debt lantern tide guild oath widow ledger cellar storm rope bell market \
    captain priest road tower river coin knife winter garden witness map salt gate mill ship brother rumour fever wall crown thief";
const VERBS: &str = "hid sold carried found promised burned followed warned paid stole guarded opened remembered lost signed buried watched owed";
const ADJECTIVES: &str =
    "old stolen quiet broken wet northern forged empty bitter narrow rich missing grey last borrowed";
const SHAPES: [&str; 6] = [
    "@ V the A N near the N of @.",
    "When the N was A, @ V a N and V it under the N.",
    "No one in the N has V the A N since @ V the N.",
    "\"The N is A,\" said @, who V the N for a N.",
    "It was L who V the N, and the A N V nothing.",
    "By morning the N and the N were A, though @ still V them.",
];

struct Writer {
    state: u64,
    people: usize,
    words: [Vec<&'static str>; 4],
}

impl Writer {
    /// Xorshift: any repeatable stream will do.
    fn below(&mut self, limit: usize) -> usize {
        self.state ^= self.state << 13;
        self.state ^= self.state >> 7;
        self.state ^= self.state << 17;
        (self.state >> 11) as usize % limit
    }

    /// Small numbers are far likelier, as common words are.
    fn skewed(&mut self, limit: usize) -> usize {
        ((limit as f64).powf(self.below(10_000) as f64 / 1e4) as usize).saturating_sub(1)
    }

    fn coined(&self, mut number: usize) -> String {
        let mut word = String::new();
        while word.len() < 4 || number > 0 {
            word += self.words[0][number % self.words[0].len()];
            number /= self.words[0].len();
        }
        word
    }

    fn name(&self, number: usize) -> String {
        let word = self.coined(number + 900);
        word[..1].to_uppercase() + &word[1..]
    }

    /// Two nouns in five come from a long tail of 30,000 coined words.
    fn word(&mut self, class: usize) -> String {
        if class == 1 && self.below(5) < 2 {
            let rank = self.skewed(30_000);
            return self.coined(rank) + "et";
        }
        let rank = self.below(self.words[class].len());
        self.words[class][rank].to_owned()
    }

    fn paragraph(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..3 + self.below(4) {
            for mark in SHAPES[self.below(SHAPES.len())].replace("No one", "no one").chars().chain([' ']) {
                let person = self.skewed(self.people);
                text += &match mark {
                    'N' => self.word(1),
                    'V' => self.word(2),
                    'A' => self.word(3),
                    '@' => self.name(person),
                    'L' => format!("[[npc-{person}|{}]]", self.name(person)),
                    other => other.to_string(),
                };
            }
        }
        text.trim_end().to_owned()
    }

    fn note(&mut self, properties: &str, title: &str) -> String {
        let mut text = format!("---\n{properties}last_updated: 2026-01-05\n---\n\n# {title}\n");
        let mut headings =
            ["Overview", "History", "Habits", if self.below(4) == 0 { "Secrets" } else { "Rumours" }]
                .into_iter();
        while text.len() < 1850 {
            text += &headings.next().map(|heading| format!("\n## {heading}")).unwrap_or_default();
            text += &format!("\n{}\n", self.paragraph());
        }
        text
    }
}

fn write(root: &Path, path: &str, text: &str) {
    let path = root.join(path);
    fs::create_dir_all(path.parent().expect("a folder"))
        .and_then(|()| fs::write(path, text))
        .expect("the vault is writable");
}

/// Four notes in ten are people, two places, two items, and the rest session logs; twelve threads are live.
pub fn generate(root: &Path, notes: usize) {
    let words = [SYLLABLES, NOUNS, VERBS, ADJECTIVES].map(|all| all.split_whitespace().collect());
    let mut writer = Writer { state: 0x5eed_5ea6_a7e5, people: notes * 4 / 10, words };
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
    for number in 0..writer.people {
        let (name, role, place) =
            (writer.name(number), writer.word(1), if number < 4 { 0 } else { 1 + writer.below(places - 1) });
        let trigger =
            if number == 7 { "ferryman".to_owned() } else { format!("{} of {name}", writer.word(1)) };
        let tier = if number % 20 < 4 && number < 2000 {
            format!("relationships:\n  - {{toward: \"[[hero]]\", tier: {}}}\n", number % 3)
        } else {
            String::new()
        };
        let properties = format!(
            "type: npc\nstatus: active\ntriggers: [{name}, the {trigger}]\nrole: {role}\nlocation: \"[[place-{place}]]\"\ntemperament: cautious\n{tier}"
        );
        write(root, &format!("canon/npcs/npc-{number}.md"), &writer.note(&properties, &name));
    }
    for number in 0..places {
        let [place, item, log] = [("Hall", 1), ("Seal", 2), ("Tale", 3)]
            .map(|(what, offset)| format!("{what} of {}", writer.name(number * 3 + offset)));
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
        if number >= 13 {
            write(root, &format!("sessions/session-{:05}.md", number - 12), &writer.note("", &log));
        }
    }
    for number in 0..12 {
        let properties = format!(
            "type: thread\ndescription: {} waits at the harbor.\ninvolves: [\"[[npc-{number}]]\"]\nclock_segments: 8\nclock_filled: 3\n",
            writer.name(number)
        );
        write(
            root,
            &format!("canon/threads/thread-{number}.md"),
            &writer.note(&properties, &format!("Thread {number}")),
        );
    }
}

/// Adds a sentence to a different note each time.
pub fn edit(root: &Path, count: usize) {
    let path = format!("canon/npcs/npc-{}.md", 100 + count);
    write(
        root,
        &path,
        &(fs::read_to_string(root.join(&path)).expect("the note exists") + "\nThe tide came in.\n"),
    );
}

/// Gives `to` a chain of this many events, each a copy of one that was really made in `from`.
pub fn fill_ledger(from: &Path, to: &Path, events: usize) {
    let file = "_gm/ledger/session-012.jsonl";
    let real = fs::read_to_string(from.join(file)).expect("a write has been made");
    let mut event: serde_json::Value =
        serde_json::from_str(real.lines().next().unwrap_or_default()).expect("an event");
    let line = |number: usize| {
        event["parents"] = serde_json::json!([format!("01{:024}", number - 1)]);
        event["id"] = format!("01{number:024}").into();
        format!("{event}\n")
    };
    write(to, file, &(1..=events).map(line).collect::<String>());
}

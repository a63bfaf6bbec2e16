//! Decides which headings, labels, properties and tags mark a secret.

use std::sync::LazyLock;

use super::fields::{Key, normalised_key, same_key};
use super::outline::Outline;
use super::words::{self, folded, name_key};
use super::{link, secret};

/// "Secrets" in common languages, folded. A heading that begins with one is secret.
const SECRET_OPENINGS: &[&str] = &[
    "secrets",
    "secretos",
    "segredos",
    "segreti",
    "geheimnisse",
    "geheimen",
    "sekrety",
    "tajemnice",
    "tajemstvi",
    "hemligheter",
    "hemmeligheder",
    "hemmeligheter",
    "salaisuudet",
    "titkok",
    "sirlar",
    "секреты",
    "секрети",
    "таины",
    "таємниці",
    "μυστικα",
    "秘 密",
    "机 密",
    "機 密",
    "비 밀",
    "private knowledge",
    "secret information",
    "secret backstory",
];

/// "Secret" in the singular, which must be the whole heading: "Secret Doors" is public.
const SECRET_TITLES: &[&str] =
    &["secret", "secreto", "segredo", "segreto", "geheimnis", "geheim", "sekret", "секрет", "таина"];

/// A heading is secret if it has one of these words and then one of [`WORDS_AFTER_GM`], as "GM Notes" does.
const GM_WORDS: &[&str] = &["gm", "gms", "dm", "dms", "keeper", "keepers", "gamemaster"];
const WORDS_AFTER_GM: &[&str] =
    &["note", "notes", "only", "eyes", "knowledge", "version", "secret", "secrets"];

/// Words that suggest a secret without making one. `check` warns about a heading that has one.
const SUGGESTIVE_WORDS: &[&str] = &[
    "secret",
    "secrets",
    "hidden",
    "spoiler",
    "spoilers",
    "prep",
    "kp",
    "private",
    "confidential",
    "gm",
    "gms",
    "dm",
    "dms",
];
const SUGGESTIVE_OPENINGS: &[&str] = &["the truth", "true nature", "true identity", "behind the screen"];

pub const SECRET_KEY_PREFIXES: [&str; 3] = ["gm_", "secret_", "dm_"];
/// Tags that hide a note, as name keys: `#gm-only` and `#GM_Only` both match.
const GM_ONLY_TAGS: [&str; 2] = ["gm only", "dm only"];

/// The built-in rules, with the additions and exemptions from a campaign's settings.
#[derive(Debug, Default, Clone, Hash)]
pub struct SecretRules {
    headings: Vec<String>,
    public_headings: Vec<String>,
    properties: Vec<String>,
    tags: Vec<String>,
}

impl SecretRules {
    pub fn new(
        headings: &[String],
        public_headings: &[String],
        properties: &[String],
        tags: &[String],
    ) -> Self {
        let normalise_all = |titles: &[String]| {
            titles.iter().map(|title| normalised(title)).filter(|title| !title.is_empty()).collect()
        };
        Self {
            headings: normalise_all(headings),
            public_headings: normalise_all(public_headings),
            properties: properties.iter().map(|key| normalised_key(key)).collect(),
            tags: tags.iter().map(|tag| name_key(tag)).collect(),
        }
    }

    /// Adds the headings, properties and tags that `other` hides.
    pub fn extend(&mut self, other: &Self) {
        self.headings.extend_from_slice(&other.headings);
        self.properties.extend_from_slice(&other.properties);
        self.tags.extend_from_slice(&other.tags);
    }

    /// True if a heading or a bold label with this title hides the text under it.
    pub fn is_secret_heading(&self, title: &str) -> bool {
        // A subtitle can start inside a link, and cutting there changes the words.
        let may_be_secret = self.has_candidate_word(title)
            || (title.contains('[') && self.has_candidate_word(without_subtitle(title)));
        if !may_be_secret {
            return false;
        }
        let phrase = normalised(title);
        if self.public_headings.contains(&phrase) {
            return false;
        }
        // "Secret: the well" and "Secret 2" both count as "Secret".
        let main_title = normalised(without_subtitle(title));
        let main_title = main_title.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ');
        let mut word_pairs = phrase.split(' ').zip(phrase.split(' ').skip(1));
        SECRET_TITLES.contains(&main_title)
            || SECRET_OPENINGS.iter().any(|opening| starts_with_words(&phrase, opening))
            || self.headings.iter().any(|opening| starts_with_words(&phrase, opening))
            || word_pairs.any(|(first, second)| GM_WORDS.contains(&first) && WORDS_AFTER_GM.contains(&second))
    }

    /// A quick test that nearly every public title fails. It is true if some word is not ASCII, or
    /// starts with the first word of one of the rules.
    fn has_candidate_word(&self, title: &str) -> bool {
        let text = link::strip_links_cow(title);
        words::spans(&text).map(|span| &text[span]).any(|word| {
            !word.is_ascii()
                || starts_like_builtin_rule(word)
                || self.headings.iter().any(|heading| starts_with_ignoring_case(word, first_word(heading)))
        })
    }

    /// True for a callout such as `> [!gm]`, `> [!secret]` or `> [!note] GM only`.
    pub fn is_secret_callout(&self, kind: &str, title: &str) -> bool {
        GM_WORDS.contains(&folded(kind).as_str())
            || self.is_secret_heading(kind)
            || self.is_secret_heading(title)
    }

    /// True if a public heading sounds as if its author meant it to be secret, as "Spoilers" does.
    pub fn is_near_miss(&self, title: &str) -> bool {
        let phrase = normalised(title);
        let is_suggestive = phrase.split(' ').any(|word| SUGGESTIVE_WORDS.contains(&word))
            || SUGGESTIVE_OPENINGS.iter().any(|opening| starts_with_words(&phrase, opening));
        is_suggestive && self.is_undecided(title)
    }

    /// True if a heading is neither secret nor listed in the `public_headings` setting.
    pub fn is_undecided(&self, title: &str) -> bool {
        !self.public_headings.contains(&normalised(title)) && !self.is_secret_heading(title)
    }

    /// True if this line would hide anything, written alone or as a bullet. Tags are not looked at: see
    /// [`Self::is_secret_tag`]. A backslash before a marker's punctuation disarms it, as in `Secret\:`,
    /// `\<div`, `\[gm]`, `\(secret)` and `\|\|`.
    #[allow(dead_code)]
    pub fn has_marker(&self, line: &str) -> bool {
        !secret::spans(line, &Outline::read(line), self).is_empty()
    }

    /// True for a property that only the GM may read, such as `gm_motive`.
    pub fn is_secret_property(&self, key: impl Key) -> bool {
        let key = key.key();
        let is_builtin = |key: &str| {
            let has_prefix =
                |prefix: &&str| key.get(..prefix.len()).is_some_and(|start| same_key(start, prefix));
            SECRET_KEY_PREFIXES.iter().any(has_prefix) || same_key(key, "secret") || same_key(key, "secrets")
        };
        is_builtin(key) || self.properties.iter().any(|listed| same_key(listed, key))
    }

    /// True if this tag makes its whole note secret: `secret`, `gm-only`, `dm-only`, one from the
    /// `secret_tags` setting, or a tag nested under any of these.
    pub fn is_secret_tag(&self, tag: &str) -> bool {
        let is_listed = |tag: &str| {
            let key = name_key(tag);
            GM_ONLY_TAGS.contains(&key.as_str()) || self.tags.contains(&key)
        };
        let mut parents = tag.match_indices('/').map(|(slash, _)| &tag[..slash]);
        // A `tags` property may hold several tags in one string.
        tag.split([' ', ',']).any(is_literal_secret_tag) || is_listed(tag) || parents.any(is_listed)
    }
}

/// True for the tag `secret` and for tags nested under it, such as `#Secret/plot`.
pub fn is_literal_secret_tag(tag: &str) -> bool {
    let root = tag.trim_start_matches('#').split('/').next().unwrap_or_default();
    root.eq_ignore_ascii_case("secret")
}

/// A title's folded words without its numbering: `2. Game Master's Notes` becomes `gm notes`.
fn normalised(title: &str) -> String {
    let words = words::words(&link::strip_links_cow(title));
    let numbering = words.iter().take_while(|word| word.parse::<u32>().is_ok()).count();
    let phrase = words[numbering..].join(" ");
    if !phrase.contains("master") {
        return phrase;
    }
    phrase.replace("game master", "gm").replace("dungeon master", "dm")
}

/// The part of a title before a colon, a dash or a bracket.
fn without_subtitle(title: &str) -> &str {
    let title = title.split([':', '(', '—', '–']).next().unwrap_or_default();
    if !title.contains('-') {
        return title;
    }
    title.split(" - ").next().unwrap_or_default()
}

fn starts_like_builtin_rule(word: &str) -> bool {
    /// The first word of each rule, grouped by its first byte.
    static FIRST_WORDS: LazyLock<[Vec<&str>; 256]> = LazyLock::new(|| {
        let mut groups: [Vec<&str>; 256] = std::array::from_fn(|_| Vec::new());
        // "master" stands for "game master" and "dungeon master".
        for rule in [SECRET_OPENINGS, SECRET_TITLES, GM_WORDS, &["master"]].concat() {
            groups[usize::from(rule.as_bytes()[0])].push(first_word(rule));
        }
        groups
    });
    let group = &FIRST_WORDS[usize::from(word.as_bytes()[0].to_ascii_lowercase())];
    group.iter().any(|start| starts_with_ignoring_case(word, start))
}

fn first_word(phrase: &str) -> &str {
    phrase.split(' ').next().unwrap_or_default()
}

fn starts_with_ignoring_case(word: &str, start: &str) -> bool {
    word.get(..start.len()).is_some_and(|prefix| prefix.eq_ignore_ascii_case(start))
}

fn starts_with_words(phrase: &str, opening: &str) -> bool {
    phrase.strip_prefix(opening).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

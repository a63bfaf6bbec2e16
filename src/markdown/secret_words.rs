//! Which headings, labels and properties mark a secret.

use std::sync::LazyLock;

use super::fields::plain_key;
use super::link;
use super::words::{folded, words};

/// "Secrets" in common languages, folded. A heading that begins with one is secret.
const SECRETS: &[&str] = &[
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

/// "Secret", which must be the whole heading: "Secret Doors" is public.
const SECRET: &[&str] =
    &["secret", "secreto", "segredo", "segreto", "geheimnis", "geheim", "sekret", "секрет", "таина"];

const KEEPERS: &[&str] = &["gm", "gms", "dm", "dms", "keeper", "keepers", "gamemaster"];
const KEPT: &[&str] = &["note", "notes", "only", "eyes", "knowledge", "version", "secret", "secrets"];

/// The built-in rules with a campaign's additions and exemptions.
#[derive(Debug, Default, Clone)]
pub struct SecretRules {
    headings: Vec<String>,
    public_headings: Vec<String>,
    properties: Vec<String>,
}

fn phrase(text: &str) -> String {
    let words = words(&link::unlinked(text));
    let numbering = words.iter().take_while(|word| word.parse::<u32>().is_ok()).count();
    let phrase = words[numbering..].join(" ");
    if phrase.contains("master") {
        phrase.replace("game master", "gm").replace("dungeon master", "dm")
    } else {
        phrase
    }
}

/// Rules out most headings and labels without folding them: no word starts as one of ours does.
fn is_plainly_public(title: &str) -> bool {
    static STARTS: LazyLock<Vec<&[u8]>> = LazyLock::new(|| {
        let ours = [SECRETS, SECRET, KEEPERS, &["game", "dungeon"]].concat().into_iter();
        ours.filter(|word| word.is_ascii()).map(|word| &word.as_bytes()[..word.len().min(3)]).collect()
    });
    let is_ours = |word: &str| {
        STARTS.iter().any(|start| {
            word.as_bytes().get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
        })
    };
    title.is_ascii()
        && !title.contains(['[', '\''])
        && !title.split(|c: char| !c.is_ascii_alphanumeric()).any(is_ours)
}

fn begins(phrase: &str, start: &str) -> bool {
    phrase.strip_prefix(start).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

impl SecretRules {
    pub fn new(headings: &[String], public_headings: &[String], properties: &[String]) -> Self {
        let phrases = |all: &[String]| all.iter().map(|h| phrase(h)).filter(|h| !h.is_empty()).collect();
        Self {
            headings: phrases(headings),
            public_headings: phrases(public_headings),
            properties: properties.iter().map(|key| plain_key(key)).collect(),
        }
    }

    pub fn is_secret_heading(&self, title: &str) -> bool {
        if self.headings.is_empty() && is_plainly_public(title) {
            return false;
        }
        let whole = phrase(title);
        if self.public_headings.contains(&whole) {
            return false;
        }
        // "Secret: the well" and "Secret 2" are "Secret" with a gloss.
        let glossed = title.split([':', '(', '—', '–']).next().unwrap_or_default();
        let glossed =
            if glossed.contains('-') { glossed.split(" - ").next().unwrap_or_default() } else { glossed };
        let head = if glossed.len() == title.len() { whole.clone() } else { phrase(glossed) };
        let head = head.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ');
        let words: Vec<&str> = whole.split(' ').collect();
        SECRET.contains(&head)
            || SECRETS.iter().any(|start| begins(&whole, start))
            || self.headings.iter().any(|start| begins(&whole, start))
            || words.windows(2).any(|pair| KEEPERS.contains(&pair[0]) && KEPT.contains(&pair[1]))
    }

    pub fn is_secret_callout(&self, kind: &str, title: &str) -> bool {
        KEEPERS.contains(&folded(kind).as_str())
            || self.is_secret_heading(kind)
            || self.is_secret_heading(title)
    }

    /// Whether a public heading sounds as if its author meant it to be secret.
    pub fn is_near_miss(&self, title: &str) -> bool {
        const HINTS: &[&str] = &[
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
        let whole = phrase(title);
        let hinted = whole.split(' ').any(|word| HINTS.contains(&word))
            || ["the truth", "true nature", "true identity", "behind the screen"]
                .iter()
                .any(|s| begins(&whole, s));
        hinted && self.is_undecided(title)
    }

    /// Whether a heading is public only because no rule and no setting speaks of it.
    pub fn is_undecided(&self, title: &str) -> bool {
        !self.public_headings.contains(&phrase(title)) && !self.is_secret_heading(title)
    }

    pub fn is_secret_property(&self, key: &str) -> bool {
        let key = plain_key(key);
        ["gm_", "secret_", "dm_"].iter().any(|prefix| key.starts_with(prefix))
            || matches!(key.as_str(), "secret" | "secrets")
            || self.properties.contains(&key)
    }
}

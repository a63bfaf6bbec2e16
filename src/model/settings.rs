//! The campaign's settings, read from the properties of `palimpsest.md`.

use super::vocabulary::vocabulary;
use super::{Kind, Status, Tier, Vocabulary};
use crate::error::{Code, Error, Problem, Result};
use crate::markdown::fields::{Lookup, plain_key};
use crate::markdown::secret_words::SecretRules;
use crate::markdown::words::{folded, name_key};
use crate::markdown::{Fields, Note};

pub const SETTINGS_FILE: &str = "palimpsest.md";
pub const FORMAT: i64 = 1;

vocabulary! {
    /// What becomes of an agent's changes.
    Policy { Manual "manual", Review "review", Automatic "automatic" }
}
vocabulary! {
    /// Whose view `play` narrates from.
    Perspective { Focal "focal", Narrator "narrator" }
}
vocabulary! {
    /// How new notes are named.
    FileNames { Slug "slug", Title "title" }
}

const LABELS: [&str; 7] = ["nemesis", "hostile", "wary", "neutral", "friendly", "trusted", "bonded"];
const UNLOCKS: [&str; 7] = [
    "hunts you, and spends what they have to ruin you",
    "works against you, and warns others off",
    "withholds, charges more, and checks your story",
    "deals fairly, and volunteers nothing",
    "shares rumours, and does small favours",
    "takes risks for you, and shares confidences",
    "stands by you at any cost, and may become a companion",
];
const PLAIN_KEYS: [&str; 15] = [
    "secret_tags",
    "new_note_folders",
    "format",
    "perspective",
    "policy",
    "exclude",
    "file_names",
    "status_words",
    "secret_folders",
    "secret_headings",
    "secret_properties",
    "public_headings",
    "tier_labels",
    "tier_unlocks",
    "language",
];

#[derive(Debug, Clone)]
pub struct Settings {
    pub format: i64,
    pub policy: Policy,
    #[cfg_attr(not(feature = "llm"), expect(dead_code))]
    pub perspective: Perspective,
    pub file_names: FileNames,
    pub language: String,
    pub secrets: SecretRules,
    /// Changes whenever a property does.
    pub fingerprint: u64,
    pub problems: Vec<Problem>,
    folders: Vec<(Kind, Folder)>,
    /// Where new notes go, though the folder may hold other types too.
    homes: Vec<(Kind, String)>,
    tags: Vec<(Kind, String)>,
    exclude: Vec<Folder>,
    secret_folders: Vec<Folder>,
    secret_tags: Vec<String>,
    status_words: Vec<(String, Status)>,
    tier_labels: Vec<String>,
    tier_unlocks: Vec<String>,
}

/// A folder or file from the settings: a path from the root, or one name at any depth.
#[derive(Debug, Clone)]
struct Folder {
    spelt: String,
    folded: String,
}

impl Folder {
    fn all(fields: &Fields, key: &str) -> Vec<Self> {
        let folder = |spelt: String| {
            let spelt = spelt.replace('\\', "/");
            let spelt = spelt.trim_start_matches("./").trim_end_matches('*').trim_matches('/');
            Self { spelt: spelt.to_owned(), folded: folded(spelt) }
        };
        fields.words(key).into_iter().map(folder).collect()
    }

    fn is_file(&self) -> bool {
        self.folded.ends_with(".md")
    }

    fn is(&self, path: &str) -> bool {
        let path = folded(path);
        let is = |path: &str| path == self.folded || path.rsplit('/').next() == Some(&self.folded);
        is(&path) || path.strip_suffix(".md").is_some_and(is)
    }
}

/// The folders that hold `path`, nearest first.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

pub fn last_part(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |at| &path[at + 1..])
}

impl Settings {
    /// A mistake that could expose a secret or loosen the policy is an error; any other is a problem.
    pub fn read(note: &Note) -> Result<Self> {
        let refuse = |error: Error, line: usize| {
            let refusal = Error::new(Code::BadSettings, error.message()).in_file(SETTINGS_FILE);
            refusal.at_line(line).with_hint(error.hint().unwrap_or_default())
        };
        let mut problems = Vec::new();
        for flaw in note.flaws() {
            let (key, line) = (flaw.key.as_deref().map(plain_key), note.line_at(flaw.offset));
            let guards =
                |key: &str| key.starts_with("secret") || ["", "format", "policy", "exclude"].contains(&key);
            if key.as_deref().is_none_or(guards) {
                let error = Error::new(Code::BadSettings, &flaw.message).with_hint(flaw.kind.fix());
                return Err(refuse(error, line));
            }
            problems.push(problem(line, flaw.message.clone(), flaw.kind.fix()));
        }
        let fields = note.fields();
        let policy = chosen(fields, "policy").map_err(|error| refuse(error, note.line_of("policy")))?;
        let format = match fields.value("format") {
            None => FORMAT,
            Some(_) => fields.int("format").ok_or_else(|| {
                let error = Error::new(Code::BadSettings, "`format` is not a whole number");
                refuse(error.with_hint(format!("write `format: {FORMAT}`")), note.line_of("format"))
            })?,
        };
        let mut lenient = Lenient { note, problems };
        lenient.misspelt_keys();
        let per_kind =
            |suffix: &'static str| Kind::ALL.iter().map(move |&kind| (kind, format!("{kind}_{suffix}")));
        Ok(Self {
            format,
            policy: policy.unwrap_or(Policy::Automatic),
            perspective: lenient.word("perspective").unwrap_or(Perspective::Focal),
            file_names: lenient.word("file_names").unwrap_or(FileNames::Slug),
            language: fields.text("language").map_or("english".into(), |word| word.to_lowercase()),
            secrets: SecretRules::new(
                &fields.words("secret_headings"),
                &fields.words("public_headings"),
                &fields.words("secret_properties"),
            ),
            fingerprint: xxhash_rust::xxh3::xxh3_64(
                crate::markdown::yaml_writer::frontmatter(fields).as_bytes(),
            ),
            folders: per_kind("folders")
                .flat_map(|(kind, key)| Folder::all(fields, &key).into_iter().map(move |f| (kind, f)))
                .collect(),
            tags: per_kind("tags")
                .flat_map(|(kind, key)| fields.words(&key).into_iter().map(move |t| (kind, name_key(&t))))
                .collect(),
            homes: (fields.words("new_note_folders").iter())
                .filter_map(|pair| pair.split_once('='))
                .filter_map(|(kind, folder)| {
                    Some((Kind::named(kind).ok()?, folder.trim().trim_matches('/').to_owned()))
                })
                .collect(),
            exclude: Folder::all(fields, "exclude"),
            secret_folders: Folder::all(fields, "secret_folders"),
            secret_tags: fields.words("secret_tags").iter().map(|tag| name_key(tag)).collect(),
            status_words: lenient.status_words(),
            tier_labels: lenient.seven("tier_labels", LABELS),
            tier_unlocks: lenient.seven("tier_unlocks", UNLOCKS),
            problems: lenient.problems,
        })
    }

    /// Refuses to write to a campaign that a later Palimpsest has been keeping.
    pub fn ensure_known_format(&self) -> Result<()> {
        if self.format <= FORMAT {
            return Ok(());
        }
        let message =
            format!("the campaign has format {}, and this Palimpsest writes format {FORMAT}", self.format);
        Err(Error::new(Code::NewerFormat, message)
            .in_file(SETTINGS_FILE)
            .with_hint("upgrade Palimpsest; reading still works"))
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.exclude.iter().any(|folder| folder.is(path))
    }

    pub fn in_secret_folder(&self, path: &str) -> bool {
        let listed = |path: &str| self.secret_folders.iter().any(|folder| folder.is(path));
        listed(path) || ancestors(path).any(|folder| name_key(last_part(folder)) == "gm" || listed(folder))
    }

    /// As the settings spell them.
    pub fn excluded(&self) -> impl Iterator<Item = &str> {
        self.exclude.iter().map(|folder| folder.spelt.as_str())
    }

    /// Beyond `secret` itself. A tag's children are secret too.
    pub fn is_secret_tag(&self, tag: &str) -> bool {
        let is_secret =
            |key: String| ["gm only", "dm only"].contains(&key.as_str()) || self.secret_tags.contains(&key);
        ancestors(tag).chain([tag]).map(name_key).any(is_secret)
    }

    /// The type that the settings give to a word.
    pub fn kind_listed(&self, word: &str) -> Option<Kind> {
        let key = name_key(word);
        self.tags.iter().find(|(_, tag)| *tag == key).map(|(kind, _)| *kind)
    }

    /// The type that a tag or a `type` word means.
    pub fn kind_of_word(&self, word: &str) -> Option<Kind> {
        let part = |part: &str| self.kind_listed(part).or_else(|| Kind::from_word(part));
        self.kind_listed(word).or_else(|| word.rsplit('/').find_map(part))
    }

    /// The type of a note that is listed by its own path among a type's folders.
    pub fn kind_of_file(&self, path: &str) -> Option<Kind> {
        self.folders.iter().find(|(_, listed)| listed.is_file() && listed.is(path)).map(|(kind, _)| *kind)
    }

    pub fn kind_of_folder(&self, folder: &str) -> Option<Kind> {
        let listed = self.folders.iter().find(|(_, listed)| listed.is(folder));
        listed.map(|(kind, _)| *kind).or_else(|| Kind::from_word(last_part(folder)))
    }

    /// Where new notes of this type go.
    pub fn folder_for(&self, kind: Kind) -> String {
        let home = self.homes.iter().find(|(listed, _)| *listed == kind).map(|(_, folder)| folder);
        let listed = self.folders.iter().find(|(listed, folder)| *listed == kind && !folder.is_file());
        home.or(listed.map(|(_, folder)| &folder.spelt)).cloned().unwrap_or_else(|| kind.default_folder())
    }

    pub fn status_of_word(&self, word: &str) -> Option<Status> {
        let key = name_key(word);
        let listed = self.status_words.iter().find(|(listed, _)| *listed == key);
        listed.map(|(_, status)| *status).or_else(|| Status::from_word(word))
    }

    pub fn tier_label(&self, tier: Tier) -> &str {
        &self.tier_labels[tier.rank()]
    }

    /// Such as `trusted (+2)`.
    pub fn tier_words(&self, tier: Tier) -> String {
        format!("{} ({tier})", self.tier_label(tier))
    }

    pub fn tier_unlocks(&self, tier: Tier) -> &str {
        &self.tier_unlocks[tier.rank()]
    }
}

fn chosen<V: Vocabulary>(fields: &Fields, key: &str) -> Result<Option<V>> {
    let word = fields.value(key).map(crate::markdown::fields::display);
    word.map(|word| V::require(key, &word)).transpose()
}

fn problem(line: usize, message: String, fix: &str) -> Problem {
    Problem::warning("bad-settings", SETTINGS_FILE, line, message).with_fix(fix)
}

/// Reads the settings that have a safe default, noting what it had to ignore.
struct Lenient<'a> {
    note: &'a Note,
    problems: Vec<Problem>,
}

impl Lenient<'_> {
    fn ignore(&mut self, key: &str, message: String, fix: &str) {
        self.problems.push(problem(self.note.line_of(key), message, fix));
    }

    fn word<V: Vocabulary>(&mut self, key: &str) -> Option<V> {
        chosen(self.note.fields(), key).unwrap_or_else(|error| {
            self.ignore(key, error.message().to_owned(), error.hint().unwrap_or_default());
            None
        })
    }

    fn seven(&mut self, key: &str, default: [&str; 7]) -> Vec<String> {
        let given = self.note.fields().words(key);
        if given.len() == 7 {
            return given.iter().map(|words| crate::markdown::plain::one_line(words)).collect();
        }
        if !given.is_empty() {
            let message = format!("`{key}` has {} entries", given.len());
            self.ignore(key, message, "list seven, from -3 to +3");
        }
        default.map(str::to_owned).to_vec()
    }

    fn status_words(&mut self) -> Vec<(String, Status)> {
        let fields = self.note.fields();
        let pairs = match fields.value("status_words").and_then(|value| value.as_object()) {
            Some(map) => {
                map.keys().map(|word| format!("{word}={}", map.text(word).unwrap_or_default())).collect()
            }
            None => fields.words("status_words"),
        };
        let read = |pair: &str| {
            let (word, status) = pair.split_once('=')?;
            Some((name_key(word), Status::from_word(status)?))
        };
        let mut known = Vec::new();
        for pair in pairs {
            match read(&pair) {
                Some(word) => known.push(word),
                None => self.ignore(
                    "status_words",
                    format!("`{pair}` names no status"),
                    "write it like `Morto=deceased`",
                ),
            }
        }
        known
    }

    fn misspelt_keys(&mut self) {
        let per_kind = Kind::ALL.iter().flat_map(|kind| [format!("{kind}_folders"), format!("{kind}_tags")]);
        let known: Vec<String> = PLAIN_KEYS.map(str::to_owned).into_iter().chain(per_kind).collect();
        for key in self.note.fields().keys().map(|key| plain_key(key)).filter(|key| !known.contains(key)) {
            if let Some(near) = known.iter().find(|known| strsim::damerau_levenshtein(known, &key) <= 1) {
                self.ignore(&key, format!("`{key}` is not a setting"), &format!("did you mean `{near}`?"));
            }
        }
    }
}

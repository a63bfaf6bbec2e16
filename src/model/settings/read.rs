//! Reads and checks the properties of `palimpsest.md`.

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::paths::PathPattern;
use super::{FORMAT, FileNames, Perspective, Policy, SETTINGS_FILE, Settings};
use crate::error::{Code, Error, Problem, Result};
use crate::markdown::fields::{self, Lookup, normalised_key};
use crate::markdown::secret_words::SecretRules;
use crate::markdown::words::name_key;
use crate::markdown::{Fields, Note, plain, yaml_writer};
use crate::model::{Kind, Status, Vocabulary};

const DEFAULT_TIER_LABELS: [&str; 7] =
    ["nemesis", "hostile", "wary", "neutral", "friendly", "trusted", "bonded"];
const DEFAULT_TIER_UNLOCKS: [&str; 7] = [
    "hunts you, and spends what they have to ruin you",
    "works against you, and warns others off",
    "withholds, charges more, and checks your story",
    "deals fairly, and volunteers nothing",
    "shares rumours, and does small favours",
    "takes risks for you, and shares confidences",
    "stands by you at any cost, and may become a companion",
];

/// Every setting but those that each type of note has, such as `npc_folders` and `npc_tags`.
const GENERAL_KEYS: [&str; 15] = [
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

impl Settings {
    /// Fails on a mistake that could expose a secret or loosen the review policy. After any other
    /// mistake the default is used, and a warning is added to `problems`.
    pub fn read(note: &Note) -> Result<Self> {
        let fields = note.fields();
        let mut reader = SettingsReader { note, problems: Vec::new() };
        reader.check_syntax()?;
        let policy = reader.policy()?;
        let format = reader.format()?;
        reader.check_key_spelling();
        Ok(Self {
            format,
            policy,
            perspective: reader.choice("perspective").unwrap_or(Perspective::Focal),
            file_names: reader.choice("file_names").unwrap_or(FileNames::Slug),
            language: fields.text("language").map_or("english".into(), |name| name.to_lowercase()),
            secrets: SecretRules::new(
                &fields.comma_list("secret_headings"),
                &fields.comma_list("public_headings"),
                &fields.comma_list("secret_properties"),
                &fields.comma_list("secret_tags"),
            ),
            fingerprint: xxh3_64(yaml_writer::frontmatter(fields).as_bytes()),
            kind_folders: read_for_each_kind(fields, "folders", PathPattern::new),
            kind_tags: read_for_each_kind(fields, "tags", name_key),
            new_note_folders: read_new_note_folders(fields),
            exclude: read_patterns(fields, "exclude"),
            secret_folders: read_patterns(fields, "secret_folders"),
            status_words: reader.status_words(),
            tier_labels: reader.text_for_each_tier("tier_labels", DEFAULT_TIER_LABELS),
            tier_unlocks: reader.text_for_each_tier("tier_unlocks", DEFAULT_TIER_UNLOCKS),
            problems: reader.problems,
        })
    }
}

fn read_patterns(fields: &Fields, key: &str) -> Vec<PathPattern> {
    fields.comma_list(key).iter().map(|text| PathPattern::new(text)).collect()
}

/// The items of `pc_<suffix>`, `npc_<suffix>` and so on, each with its type.
fn read_for_each_kind<T>(fields: &Fields, suffix: &str, parse: fn(&str) -> T) -> Vec<(Kind, T)> {
    let mut items = Vec::new();
    for &kind in Kind::ALL {
        let texts = fields.comma_list(&format!("{kind}_{suffix}"));
        items.extend(texts.iter().map(|text| (kind, parse(text))));
    }
    items
}

/// Reads items such as `npc=World/People`, and skips any that has another shape.
fn read_new_note_folders(fields: &Fields) -> Vec<(Kind, String)> {
    let parse = |item: &String| {
        let (kind, folder) = item.split_once('=')?;
        Some((Kind::from_argument(kind).ok()?, folder.trim().trim_matches('/').to_owned()))
    };
    fields.comma_list("new_note_folders").iter().filter_map(parse).collect()
}

/// The value of a setting that is one of a fixed set of words, or `None` if it is not set.
fn read_choice<V: Vocabulary>(fields: &Fields, key: &str) -> Result<Option<V>> {
    fields.value(key).map(|value| V::require(key, &fields::display(value))).transpose()
}

/// True if ignoring this setting could expose a secret or allow a write that it should not. The
/// empty key stands for a stray line, which may have been meant as any setting.
fn is_critical(key: &str) -> bool {
    let key = normalised_key(key);
    key.starts_with("secret") || matches!(key.as_str(), "" | "format" | "policy" | "exclude")
}

fn settings_error(line: usize, message: &str, hint: &str) -> Error {
    Error::new(Code::BadSettings, message).in_file(SETTINGS_FILE).at_line(line).with_hint(hint)
}

/// Reads settings, and collects a warning for each one that it has to ignore.
struct SettingsReader<'a> {
    note: &'a Note,
    problems: Vec<Problem>,
}

impl SettingsReader<'_> {
    fn warn(&mut self, line: usize, message: &str, fix: &str) {
        self.problems.push(Problem::warning("bad-settings", SETTINGS_FILE, line, message).with_fix(fix));
    }

    fn check_syntax(&mut self) -> Result<()> {
        for error in self.note.parse_errors() {
            let line = self.note.line_at(error.offset);
            if error.key.as_deref().is_none_or(is_critical) {
                return Err(settings_error(line, &error.message, error.kind.fix()));
            }
            self.warn(line, &error.message, error.kind.fix());
        }
        Ok(())
    }

    fn policy(&self) -> Result<Policy> {
        let policy = read_choice(self.note.fields(), "policy").map_err(|error| {
            settings_error(self.note.line_of("policy"), error.message(), error.hint().unwrap_or_default())
        })?;
        Ok(policy.unwrap_or(Policy::Automatic))
    }

    fn format(&self) -> Result<i64> {
        let Some(value) = self.note.fields().value("format") else { return Ok(FORMAT) };
        fields::int(value).ok_or_else(|| {
            let hint = format!("write `format: {FORMAT}`");
            settings_error(self.note.line_of("format"), "`format` is not a whole number", &hint)
        })
    }

    /// Returns `None` if the setting is missing, and also, with a warning, if its word is unknown.
    fn choice<V: Vocabulary>(&mut self, key: &str) -> Option<V> {
        match read_choice(self.note.fields(), key) {
            Ok(choice) => choice,
            Err(error) => {
                self.warn(self.note.line_of(key), error.message(), error.hint().unwrap_or_default());
                None
            }
        }
    }

    /// Returns seven texts, for the tiers from -3 to +3.
    fn text_for_each_tier(&mut self, key: &str, default: [&str; 7]) -> Vec<String> {
        let texts = self.note.fields().comma_list(key);
        if texts.len() == default.len() {
            return texts.iter().map(|text| plain::one_line(text)).collect();
        }
        if !texts.is_empty() {
            let message = format!("`{key}` has {} entries", texts.len());
            self.warn(self.note.line_of(key), &message, "list seven, from -3 to +3");
        }
        default.map(str::to_owned).to_vec()
    }

    /// Reads a map such as `Morto: deceased`, or a list of items such as `Morto=deceased`.
    fn status_words(&mut self) -> Vec<(String, Status)> {
        const KEY: &str = "status_words";
        let items = match self.note.fields().value(KEY) {
            Some(Value::Object(map)) => {
                map.keys().map(|word| format!("{word}={}", map.text(word).unwrap_or_default())).collect()
            }
            _ => self.note.fields().comma_list(KEY),
        };
        let mut status_words = Vec::new();
        for item in items {
            if let Some((word, status)) = item.split_once('=')
                && let Some(status) = Status::from_word(status)
            {
                status_words.push((name_key(word), status));
            } else {
                let message = format!("`{item}` names no status");
                self.warn(self.note.line_of(KEY), &message, "write it like `Morto=deceased`");
            }
        }
        status_words
    }

    /// Warns about each unknown key that is one typo away from a setting.
    fn check_key_spelling(&mut self) {
        let mut known_keys = GENERAL_KEYS.map(str::to_owned).to_vec();
        known_keys
            .extend(Kind::ALL.iter().flat_map(|kind| [format!("{kind}_folders"), format!("{kind}_tags")]));
        for key in self.note.fields().keys().map(|key| normalised_key(key)) {
            if !known_keys.contains(&key)
                && let Some(similar) =
                    known_keys.iter().find(|known| strsim::damerau_levenshtein(known, &key) <= 1)
            {
                let message = format!("`{key}` is not a setting");
                self.warn(self.note.line_of(&key), &message, &format!("did you mean `{similar}`?"));
            }
        }
    }
}

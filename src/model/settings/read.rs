//! Reads and checks the properties of `palimpsest.md`.

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::keys::{self, HIDING_LISTS, SECRET_FOLDERS};
use super::mistakes::{self, settings_error};
use super::paths::PathPattern;
use super::{FORMAT, FileNames, Perspective, Placement, Policy, SETTINGS_FILE, SecretPath, Settings};
use crate::error::{Problem, Result};
use crate::markdown::fields::{self, Lookup, normalised_key};
use crate::markdown::secret_words::SecretRules;
use crate::markdown::words::name_key;
use crate::markdown::{Fields, Note, link, plain, yaml_writer};
use crate::model::dialect::Mapping;
use crate::model::{Kind, Vocabulary};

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

impl Settings {
    /// Fails on a mistake that could expose a secret or loosen the review policy. After any other
    /// mistake the default is used, and a warning is added to `problems`.
    pub fn read(note: &Note) -> Result<Self> {
        mistakes::ensure_none(note)?;
        let fields = &with_usual_keys(note.fields());
        let mut reader = SettingsReader { note, fields, problems: Vec::new() };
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
                &read_names(fields, "secret_headings"),
                &fields.comma_list("public_headings"),
                &read_names(fields, "secret_properties"),
                &read_tags(fields, "secret_tags"),
            ),
            fingerprint: xxh3_64(yaml_writer::frontmatter(fields).as_bytes()),
            kind_folders: read_for_each_kind(fields, "folders", PathPattern::new),
            kind_tags: read_for_each_kind(fields, "tags", name_key),
            new_note_folders: read_new_note_folders(fields),
            player_folders: read_patterns(fields, "player_folders"),
            exclude: read_patterns(fields, "exclude"),
            secret_paths: reader.secret_paths(),
            placement: Placement::default(),
            mapping: reader.mapping(),
            tier_labels: reader.text_for_each_tier("tier_labels", DEFAULT_TIER_LABELS),
            tier_unlocks: reader.text_for_each_tier("tier_unlocks", DEFAULT_TIER_UNLOCKS),
            problems: reader.problems,
        })
    }
}

/// The properties, with each setting under its usual key. A secret list that is spelt in two ways has the
/// entries of both.
fn with_usual_keys(written: &Fields) -> Fields {
    let mut fields = Fields::new();
    for (key, value) in written {
        let usual = keys::setting_named(key).unwrap_or(key);
        if !fields.contains_key(usual) {
            fields.insert(usual.to_owned(), value.clone());
        } else if HIDING_LISTS.contains(&usual) {
            let entries = [fields.comma_list(usual), written.comma_list(key)].concat();
            fields.insert(usual.to_owned(), entries.into());
        }
    }
    fields
}

/// Each field of each note is compared with every entry.
const MAX_MAPPING_ENTRIES: usize = 500;

/// The entries of a list. An entry such as `- Truth, Plans` may be meant as several, so it counts both whole
/// and in parts.
fn read_names(fields: &Fields, key: &str) -> Vec<String> {
    let mut names: Vec<String> = fields.comma_list(key).iter().map(|name| link::strip_links(name)).collect();
    let parts = names.iter().filter(|name| name.contains([',', ';'])).flat_map(|name| name.split([',', ';']));
    names
        .extend(parts.map(|part| part.trim().to_owned()).filter(|part| !part.is_empty()).collect::<Vec<_>>());
    names
}

/// Like [`read_names`], but spaces also separate tags, as in `spoiler twist` and in `["#spoiler #twist"]`.
fn read_tags(fields: &Fields, key: &str) -> Vec<String> {
    let mut tags = read_names(fields, key);
    let is_one_text = fields.value(key).is_some_and(Value::is_string);
    let several = tags.iter().filter(|tag| tag.contains(" #") || (is_one_text && tag.contains(' ')));
    tags.extend(several.flat_map(|tags| tags.split_whitespace()).map(str::to_owned).collect::<Vec<_>>());
    tags
}

/// The items of a list such as `[Morto=deceased]`. YAML reads `Morto: deceased` as a map, in a list or not.
fn read_pairs(fields: &Fields, key: &str) -> Vec<String> {
    if fields.value(key).is_some_and(Value::is_string) {
        return fields.comma_list(key);
    }
    let pairs_in = |item: &Value| match item.as_object() {
        Some(map) => {
            map.iter().map(|(word, meaning)| format!("{word}={}", fields::display(meaning))).collect()
        }
        None => Vec::from_iter(fields::text(item)),
    };
    fields.list(key).iter().flat_map(pairs_in).collect()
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
    keys::guard_meant_by(key).is_some() || matches!(normalised_key(key).as_str(), "" | "format")
}

/// Reads settings, and collects a warning for each one that it has to ignore.
struct SettingsReader<'a> {
    note: &'a Note,
    /// The note's properties, as [`with_usual_keys`] gives them.
    fields: &'a Fields,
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

    fn secret_paths(&self) -> Vec<SecretPath> {
        let mut sources = self.note.property_sources().iter();
        let start = sources
            .find(|source| super::is_secret_folders_key(&source.key))
            .map_or(0, |source| source.value_start);
        let line_of =
            |entry: &str| self.note.line_at(start + self.note.text()[start..].find(entry).unwrap_or(0));
        let entries = self.fields.comma_list(SECRET_FOLDERS);
        entries.iter().map(|entry| SecretPath::new(entry.clone(), line_of(entry))).collect()
    }

    fn policy(&self) -> Result<Policy> {
        let policy = read_choice(self.fields, "policy").map_err(|error| {
            settings_error(self.note.line_of("policy"), error.message(), error.hint().unwrap_or_default())
        })?;
        Ok(policy.unwrap_or(Policy::Automatic))
    }

    fn format(&self) -> Result<i64> {
        let Some(value) = self.fields.value("format") else { return Ok(FORMAT) };
        fields::int(value).ok_or_else(|| {
            let hint = format!("write `format: {FORMAT}`");
            settings_error(self.note.line_of("format"), "`format` is not a whole number", &hint)
        })
    }

    /// Returns `None` if the setting is missing, and also, with a warning, if its word is unknown.
    fn choice<V: Vocabulary>(&mut self, key: &str) -> Option<V> {
        match read_choice(self.fields, key) {
            Ok(choice) => choice,
            Err(error) => {
                self.warn(self.note.line_of(key), error.message(), error.hint().unwrap_or_default());
                None
            }
        }
    }

    /// Returns seven texts, for the tiers from -3 to +3.
    fn text_for_each_tier(&mut self, key: &str, default: [&str; 7]) -> Vec<String> {
        let texts = self.fields.comma_list(key);
        if texts.len() == default.len() {
            return texts.iter().map(|text| plain::one_line(text)).collect();
        }
        if !texts.is_empty() {
            let message = format!("`{key}` has {} entries", texts.len());
            self.warn(self.note.line_of(key), &message, "list seven, from -3 to +3");
        }
        default.map(str::to_owned).to_vec()
    }

    /// Each setting is a list of items such as `Morto=deceased`, or a map such as `Morto: deceased`.
    fn mapping(&mut self) -> Mapping {
        let mut mapping = Mapping::default();
        for setting in Mapping::settings() {
            let mut items = read_pairs(self.fields, setting);
            if items.len() > MAX_MAPPING_ENTRIES {
                let message = format!(
                    "`{setting}` is past the limit of {MAX_MAPPING_ENTRIES} entries, and the rest are ignored"
                );
                self.warn(self.note.line_of(setting), &message, "keep the words that your notes use");
                items.truncate(MAX_MAPPING_ENTRIES);
            }
            for item in items {
                if let Err((message, fix)) = mapping.add(setting, &item) {
                    self.warn(self.note.line_of(setting), &message, &fix);
                }
            }
        }
        mapping
    }

    /// Warns about each unknown key that is one typo away from a setting.
    fn check_key_spelling(&mut self) {
        for key in self.fields.keys().filter(|key| keys::setting_named(key).is_none()) {
            if let Some(similar) = keys::setting_near(key) {
                let message = format!("`{}` is not a setting", normalised_key(key));
                self.warn(self.note.line_of(key), &message, &format!("did you mean `{similar}`?"));
            }
        }
    }
}

//! Finds a public alias that only secrets use, which is likely to be a true name.

use rustc_hash::FxHashMap;

use super::{Finding, Lint, Scope};
use crate::engine::record::Record;
use crate::error::Severity;
use crate::markdown::fields::{self, Lookup, same_key};
use crate::markdown::words::name_key;
use crate::model::Property;
use crate::search::row::RowFlag;

const CODE: &str = "alias-only-in-secrets";
const ALIAS_KEYS: [Property; 2] = [Property::Aliases, Property::Alias];

pub const LINT: Lint = Lint {
    codes: &[(CODE, Severity::Warning, "With `--gm`: a public alias otherwise appears only in secrets.")],
    find,
};

struct Alias<'a> {
    note: &'a Record,
    property: Property,
    text: String,
    key: String,
}

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let gm = scope.view;
    if !gm.is_gm() {
        return Vec::new();
    }
    let public_notes = gm.without_secrets().records(|_| true);
    let mut aliases = Vec::new();
    for note in &public_notes {
        for property in ALIAS_KEYS {
            let texts = note.comma_list(property).into_iter();
            aliases.extend(texts.map(|text| Alias { note, property, key: name_key(&text), text }));
        }
    }
    let with_secrets = gm.records(|row| row.is(RowFlag::Secret) || row.is(RowFlag::HasSecretParts));
    let (in_secrets, _) = split_by_use(aliases, with_secrets.iter().map(|note| &**note));
    let (_, only_in_secrets) = split_by_use(in_secrets, public_notes.iter().map(|note| &**note));

    let finding = |Alias { note, property, text, .. }: Alias<'_>| {
        let message = format!("anyone can look {} up as \"{text}\", a name that only secrets use", note.name);
        let fix = "if it is a true name, move it to `gm_aliases`";
        scope.at_value(note, property, &text).finding(CODE, message, fix)
    };
    only_in_secrets.into_iter().map(finding).collect()
}

/// The aliases that one of the notes uses, and the rest. Each note is read once for all of them.
fn split_by_use<'a, 'n>(
    aliases: Vec<Alias<'a>>,
    notes: impl Iterator<Item = &'n Record>,
) -> (Vec<Alias<'a>>, Vec<Alias<'a>>) {
    let mut unused: FxHashMap<String, Vec<Alias<'a>>> = FxHashMap::default();
    for alias in aliases {
        unused.entry(alias.key.split(' ').next().unwrap_or_default().to_owned()).or_default().push(alias);
    }
    let mut used = Vec::new();
    for note in notes {
        if unused.is_empty() {
            break;
        }
        let text = format!(" {} ", name_key(&text_without_public_aliases(note)));
        for word in text.split(' ') {
            let Some(candidates) = unused.get_mut(word) else { continue };
            used.extend(candidates.extract_if(.., |alias| text.contains(&format!(" {} ", alias.key))));
            if candidates.is_empty() {
                unused.remove(word);
            }
        }
    }
    (used, unused.into_values().flatten().collect())
}

fn text_without_public_aliases(note: &Record) -> String {
    let is_public_alias = |key: &str| !note.secret && ALIAS_KEYS.iter().any(|alias| same_key(*alias, key));
    let values = note.fields.iter().filter(|(key, _)| !is_public_alias(key));
    let values: Vec<String> = values.map(|(_, value)| fields::display(value)).collect();
    format!("{} {} {} {}", note.id(), note.name, values.join(" "), note.body)
}

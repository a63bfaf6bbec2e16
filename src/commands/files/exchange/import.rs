use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::entry::ImportedEntry;
use super::lorebook::{self, KEPT};
use super::tavern;
use crate::engine::command::{CommandSpec, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::plain::{counted, one_line};
use crate::markdown::{Fields, Note, yaml_writer};
use crate::model::{Kind, settings};
use crate::search::Row;
use crate::search::row::NameKind;

/// More than this would make a note's properties unreadable, so it goes in a comment.
const MOST_KEPT_BYTES: usize = 32 << 10;

/// Add a SillyTavern lorebook or a character card to the canon
///
/// Keys become triggers, and constant entries are pinned. Disabled entries go under `_gm/`. Fields that
/// Palimpsest does not act on are kept and reported. No note is changed, and what has been imported is not added again.
#[derive(Deserialize, JsonSchema)]
pub struct Import {
    /// The lorebook or the card; on the command line, a JSON or PNG file
    data: Fields,
}

impl WriteCommand for Import {
    const SPEC: CommandSpec = CommandSpec::new("import", &["data"], "eldoria.json --dry-run")
        .with_secret_help("Keep the notes under _gm/")
        .with_file("data");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let entries = tavern::read(&self.data)?;
        let character = entries.first().filter(|first| {
            first.kind == Kind::Npc && first.sections.iter().all(|(title, _)| !title.is_empty())
        });
        let character = character.map(|card| card.name.clone());
        let player = transaction
            .view_for_messages()
            .people()
            .focal_pc()
            .map_or("the player".to_owned(), |pc| pc.name.clone());
        let mut known: HashSet<String> =
            transaction.campaign().rows().flat_map(Row::values).map(str::to_owned).collect();
        let (mut added, mut unused) = (0_u64, BTreeMap::<&str, usize>::new());
        let (mut escaped, mut hidden) = (Vec::new(), Vec::new());
        for entry in &entries {
            let body = with_names(&body_of(transaction, entry), character.as_deref(), &player);
            if known.insert(entry.mark()) && !is_our_own(transaction, entry) {
                add(transaction, entry, &body)?;
                added += 1;
                escaped.extend(
                    entry
                        .sections
                        .iter()
                        .any(|(_, text)| one_line(&transaction.sanitize_markdown(text, 0)) != one_line(text))
                        .then_some(entry.name.as_str()),
                );
                hidden.extend(
                    (!transaction.secret_spans(&Note::parse(format!("\n{body}"))).is_empty())
                        .then_some(entry.name.as_str()),
                );
                entry.kept.keys().for_each(|key| *unused.entry(key).or_default() += 1);
            }
        }
        let notices = [
            ("escaped", escaped, "a rule, or a comment or fence that never closes, was escaped in"),
            ("partly-secret", hidden, "a comment or a secret heading keeps part of these from the narrator"),
        ];
        for (code, names, what) in notices.into_iter().filter(|(_, names, _)| !names.is_empty()) {
            transaction
                .warn(code, format!("{what}: {}", crate::markdown::plain::shortened(&names.join("; "), 300)));
        }
        if !unused.is_empty() {
            let listed: Vec<String> =
                unused.iter().take(40).map(|(key, count)| format!("{key} ({count})")).collect();
            transaction.warn(
                "not-acted-on",
                format!("kept under `{KEPT}`, but without effect here: {}", listed.join(", ")),
            );
        }
        let skipped = Some(entries.len() as u64 - added)
            .filter(|count| *count > 0)
            .map(|count| format!("; {count} there already"));
        Ok(format!("Imported {}{}", counted(added, "note"), skipped.unwrap_or_default()))
    }
}

fn body_of(transaction: &Transaction, entry: &ImportedEntry) -> String {
    let section = |(title, text): &(&str, String)| match *title {
        "" => transaction.sanitize_markdown(text, 0),
        title => format!("## {title}\n{}", transaction.sanitize_markdown(text, 0)),
    };
    entry.sections.iter().map(section).collect::<Vec<_>>().join("\n\n")
}

/// Text with the two macros that stand for people filled in, in any letter case.
fn with_names(text: &str, character: Option<&str>, player: &str) -> String {
    let macros = [
        ("{{char}}", character),
        ("<char>", character),
        ("<bot>", character),
        ("{{user}}", Some(player)),
        ("<user>", Some(player)),
    ];
    macros.into_iter().filter_map(|(word, name)| Some((word, name?))).fold(
        text.to_owned(),
        |text, (word, name)| {
            let (lower, mut filled, mut from) = (text.to_ascii_lowercase(), String::new(), 0);
            for (at, _) in lower.match_indices(word) {
                filled.extend([&text[from..at], name]);
                from = at + word.len();
            }
            filled + &text[from..]
        },
    )
}

/// Whether the entry is just what an export of a note here would give.
fn is_our_own(transaction: &Transaction, entry: &ImportedEntry) -> bool {
    let view = transaction.view();
    let namesakes = view
        .matching(&entry.name, Kind::ANY, NameKind::Name)
        .into_iter()
        .filter_map(|row| view.record(&row.path));
    namesakes.into_iter().any(|note| {
        matches!(entry.sections.as_slice(), [("", text)] if one_line(text) == one_line(&lorebook::content(&view, &note)))
    })
}

fn add(transaction: &mut Transaction, entry: &ImportedEntry, body: &str) -> Result<()> {
    let wanted = if entry.name.contains(char::is_alphanumeric) {
        crate::markdown::plain::shortened(&entry.name, 150)
    } else {
        "Entry".to_owned()
    };
    let numbered =
        (2..10).map(|count| format!("{wanted} ({count})")).chain([format!("{wanted} {}", entry.mark())]);
    let name = match transaction.available_name(&wanted, None) {
        Ok(name) => name,
        Err(taken) => {
            let name = numbered
                .into_iter()
                .find_map(|name| transaction.available_name(&name, None).ok())
                .ok_or(taken)?;
            transaction.warn(
                "renamed",
                format!("`{wanted}` is taken, so this one is `{name}`; if they are one, use `merge-entity`"),
            );
            name
        }
    };
    let mut fields = Fields::new();
    fields.extend((!entry.keys.is_empty()).then(|| ("triggers".to_owned(), entry.keys.clone().into())));
    fields.extend(entry.constant.then(|| ("pinned".to_owned(), true.into())));
    fields.insert("imported".to_owned(), entry.mark().into());
    let (kept, mut body) = (Value::from(entry.kept.clone()), body.to_owned());
    let spelt = kept.to_string();
    match entry.kept.is_empty() {
        true => {}
        false if spelt.len() <= MOST_KEPT_BYTES && reads_back(&kept) => {
            drop(fields.insert(KEPT.to_owned(), kept))
        }
        false => {
            body += &format!(
                "\n\n%% {KEPT}: {} %%",
                spelt.replace('%', "\\u0025").replace('`', "\\u0060").replace('<', "\\u003c")
            )
        }
    }
    let usual = transaction.campaign().settings().folder_for(entry.kind);
    let folder = match entry.kind {
        Kind::Note | Kind::Index if usual == entry.kind.default_folder() => format!("{usual}/lore"),
        _ => usual,
    };
    let folder = if entry.disabled || transaction.secrecy_requested() {
        format!("_gm/{}", settings::last_part(&folder))
    } else {
        folder
    };
    transaction
        .with_gm_access(|transaction| transaction.create_note_in(&folder, entry.kind, name, fields, &body))
        .map(drop)
}

/// Whether YAML holds it within the limits of a note's properties.
fn reads_back(kept: &Value) -> bool {
    crate::markdown::yaml::parse(&yaml_writer::entry(KEPT, kept, 0, "\n"))
        .is_ok_and(|read| read[KEPT] == *kept)
}

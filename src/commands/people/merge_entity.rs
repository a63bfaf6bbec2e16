use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rename_entity::ensure_movable;
use crate::commands::shared::staging;
use crate::engine::bookkeeping::references;
use crate::engine::bookkeeping::summary;
use crate::engine::campaign::Campaign;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::fields::{self, Lookup, plain_key};
use crate::markdown::outline::Heading;
use crate::markdown::{Note, plain, spliced};
use crate::model::chronicle::CHRONICLE;
use crate::model::{Kind, reference};
use crate::storage::change::FieldPath;
use std::sync::Arc;

use serde_json::Value;

/// Fold one note into another, when they turn out to be one person or place
///
/// No text is lost: the body moves over, lists are joined, and a property on which the two differ is
/// written out under the moved text.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct MergeEntity {
    /// The note that goes
    pub name: String,
    /// The note that stays
    pub into: String,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for MergeEntity {
    const SPEC: CommandSpec = CommandSpec::new(
        "merge_entity",
        &["name", "into"],
        r#"jorah gareth --reason "There was only ever one miner""#,
    )
    .needing_reason();

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let (old, kept) =
            (transaction.find(&self.name, Kind::ANY)?, transaction.find(&self.into, Kind::ANY)?);
        ensure_mergeable(transaction, &old, &kept)?;
        let file = transaction.open(&old.path)?;
        if let Some(flawed) = file.note.flaws().iter().find_map(|flaw| flaw.key.as_deref()) {
            let key =
                if transaction.campaign().settings().secrets.is_secret_property(flawed) && !transaction.gm {
                    "a property"
                } else {
                    flawed
                };
            return Err(Error::new(Code::BrokenNote, format!("{key} cannot be read, and would be lost"))
                .in_file(&old.path)
                .with_hint("mend it first"));
        }
        summary::withdraw_from_summary(transaction, &old.path)?;
        let (before, file) = (transaction.campaign().clone(), transaction.open(&old.path)?);
        let differences = transaction
            .with_gm_access(|transaction| join_properties(transaction, &file.note, &old, &kept))?;
        let body = transaction.open(&kept.path)?;
        let end = transaction
            .find_heading(&body.note, CHRONICLE)
            .map_or(body.note.body().len(), |heading| heading.span.start);
        transaction.insert(
            &kept.path,
            0..end,
            &moved_text(transaction, &file.note, &old, &differences),
            None,
        )?;
        ensure_nothing_bared(&before, transaction, &old, &kept)?;
        transaction.remove_file(&old.path)?;
        transaction.add(&transaction.reload(&kept), &FieldPath::of("aliases"), old.name.clone().into())?;
        references::redirect(transaction, &before, &old, &transaction.unredacted(&kept))?;
        for note in transaction.campaign().gm().referrers(&kept, Kind::ANY) {
            transaction.apply_side_effect(&note, |transaction| {
                transaction.with_gm_access(|transaction| drop_repeats(transaction, &note, &kept))
            })?;
        }
        if kept.status.is_gone() {
            staging::leave(transaction, &kept)?;
        }
        transaction.chronicle(&kept, &format!("found to be {}", old.name))?;
        Ok(format!("{} is {}", old.name, kept.name))
    }
}

fn ensure_mergeable(transaction: &Transaction, old: &Record, kept: &Record) -> Result<()> {
    let alike = old.kind == kept.kind
        || old.kind == Kind::Note
        || [Kind::PEOPLE, Kind::THREADS]
            .iter()
            .any(|kinds| kinds.contains(&old.kind) && kinds.contains(&kept.kind));
    let (message, hint) = match () {
        () if old == kept => (format!("{} cannot be merged into itself", old.name), "name two notes"),
        () if !alike => (
            format!("{} has the type {}, and {} the type {}", old.name, old.kind, kept.name, kept.kind),
            "change one's `type` first",
        ),
        () if old.secret != kept.secret => ("one of the two is secret".to_owned(), "`reveal` it first"),
        () => return ensure_movable(transaction, old),
    };
    Err(Error::new(Code::RuledOut, message).in_argument("into").with_hint(hint))
}

/// Lowering headings can let a deep one out from under a secret one.
fn ensure_nothing_bared(
    before: &Campaign,
    transaction: &Transaction,
    old: &Record,
    kept: &Record,
) -> Result<()> {
    let shown = |campaign: &Campaign, note: &Record| {
        campaign.narrator().record(&note.path).map(|note| note.body.clone()).unwrap_or_default()
    };
    let (was, now) = (shown(before, old) + &shown(before, kept), shown(transaction.campaign(), kept));
    let whole = before.gm().record(&old.path).map(|note| note.body.clone()).unwrap_or_default();
    match whole
        .lines()
        .map(str::trim)
        .any(|line| line.contains(' ') && !was.contains(line) && now.lines().any(|own| own.trim() == line))
    {
        true => Err(Error::new(Code::RuledOut, "the text cannot be moved without changing what is secret")
            .in_file(&old.path)
            .with_hint("merge these two by hand")),
        false => Ok(()),
    }
}

/// Gives a bullet for each value that could not be carried over.
fn join_properties(
    transaction: &mut Transaction,
    source: &Note,
    old: &Record,
    kept: &Arc<Record>,
) -> Result<Vec<String>> {
    let mut differences = Vec::new();
    for (key, value) in source.fields() {
        let (whole, path) = (transaction.unredacted(kept), FieldPath::of(key));
        let plain = plain_key(key);
        let stays_behind =
            ["type", "name", "title", "anonymous", "companion", "next_tick_day"].contains(&plain.as_str());
        // These make sense only beside their fellows.
        let is_paired = (plain.starts_with("clock_") && whole.clock().is_some())
            || (plain.starts_with("hp_") && kept.value("hp_max").or(kept.value("hp_current")).is_some());
        let left = match whole.value(key) {
            _ if plain == "last_updated" || fields::list(value).is_empty() => None,
            Some(own) if fields::alike(own, value) => None,
            _ if stays_behind || is_paired => Some(value.clone()),
            None => transaction.put(&kept.path, &path, Some(value.clone()), false).map(|()| None)?,
            Some(own) if (own.is_array() || value.is_array()) && !own.is_object() => {
                Some(join_list(transaction, &whole, &path, value)?)
                    .filter(|left| !left.is_empty())
                    .map(Value::from)
            }
            Some(Value::Object(_)) if plain == "inventory" && value.is_object() => {
                let slots =
                    value.as_object().into_iter().flatten().map(|(slot, things)| {
                        join_list(transaction, &whole, &path.clone().then(slot), things)
                    });
                Some(slots.collect::<Result<Vec<_>>>()?.concat())
                    .filter(|left| !left.is_empty())
                    .map(Value::from)
            }
            Some(_) => Some(value.clone()),
        };
        if let Some(left) = left {
            let is_public =
                transaction.campaign().redact_property(&old.path, key, &left).as_ref() == Some(&left);
            let words = plain::inert_line(&format!("{key}: {}", fields::display(&left)));
            differences.push(if is_public { format!("- {words}") } else { format!("- %% {words} %%") });
        }
    }
    Ok(differences)
}

/// Gives the entries that differ from one that the list has about the same subject.
fn join_list(
    transaction: &mut Transaction,
    kept: &Record,
    list: &FieldPath,
    entries: &Value,
) -> Result<Vec<Value>> {
    let mut left = Vec::new();
    for entry in fields::list(entries) {
        match list.clone().item(entry).get(&kept.fields) {
            Some(own) if fields::alike(own, entry) && list.key() != "inventory" => {}
            Some(_) => left.push(entry.clone()),
            None => transaction.add(kept, list, entry.clone())?,
        }
    }
    Ok(left)
}

/// The old body under a heading of its own, with its headings lowered to fit.
fn moved_text(transaction: &Transaction, source: &Note, old: &Record, differences: &[String]) -> String {
    let mut body = source.body().to_owned();
    let title = transaction.find_heading(source, &old.name).filter(|heading| heading.level == 1);
    let headings = || {
        source
            .outline()
            .headings
            .iter()
            .filter(|heading| title.as_ref().is_none_or(|title| title.span != heading.span))
    };
    let lower = headings().map(|heading| heading.level).min().map_or(0, |top| 3_usize.saturating_sub(top));
    let hidden = transaction.secret_spans(source);
    // An underline inside a secret does not end it, and as a `#` heading it would.
    let stays = |heading: &&Heading| {
        heading.underlined
            && hidden.iter().any(|span| span.start < heading.span.start && span.contains(&heading.span.start))
    };
    for heading in source.outline().headings.iter().rev().filter(|heading| !stays(heading)) {
        let line = source.body()[heading.span.clone()].lines().next().unwrap_or_default();
        let words = if heading.underlined { line } else { line.trim_start_matches([' ', '#']).trim_start() };
        let words =
            if heading.is_titled(CHRONICLE) { &format!("{CHRONICLE} of {}", old.name) } else { words };
        let is_title = title.as_ref().is_some_and(|title| title.span == heading.span);
        let lowered = match heading.level + lower {
            _ if is_title && words.trim() == heading.title => String::new(),
            // Past six it is no heading, and a secret one must stay so for what follows it.
            7.. if !transaction.campaign().settings().secrets.is_secret_heading(&heading.title) => {
                format!("**{words}**\n")
            }
            level => format!("{} {words}\n", "#".repeat(level.clamp(3, 6))),
        };
        body = spliced(&body, heading.span.clone(), &lowered);
    }
    let unclosed =
        source.outline().comments.last().map(|span| &source.body()[span.clone()]).and_then(|comment| {
            let close = if comment.starts_with("%%") { "%%" } else { "-->" };
            (comment.len() < 4 || !comment.ends_with(close)).then_some(close)
        });
    let yaml = source.yaml_span().map(|span| &source.text()[span]).filter(|yaml| yaml.contains('#'));
    let comments = yaml.map(|yaml| format!("%%\n{}%%", plain::disarmed(yaml)));
    let parts = [
        Some(format!("## From {}", old.name)),
        Some(differences.join("\n")),
        comments,
        Some(body.trim().to_owned()),
        unclosed.map(str::to_owned),
    ];
    parts
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n\n")
        .replace("\r\n", "\n")
}

/// A list that named both notes now names one twice, and the note may now name itself.
fn drop_repeats(transaction: &mut Transaction, note: &Arc<Record>, kept: &Record) -> Result<()> {
    for key in [
        "relationships",
        "gm_relationships",
        "links",
        "gm_links",
        "holders",
        "involves",
        "known_by",
        "about",
        "present",
        "nearby",
    ] {
        let view = transaction.campaign().gm();
        let mut kinds_seen = Vec::new();
        let is_repeat = |entry: &&Value| {
            let names_it = reference::all(entry).len() == 1 && view.value_names(note, entry, kept);
            let repeats = names_it
                && (note.path == kept.path
                    || kinds_seen.contains(&entry.text("kind"))
                    || (key == "nearby" && view.refers(note, "present", kept)));
            kinds_seen.extend(names_it.then(|| entry.text("kind")));
            repeats
        };
        let (dropped, left): (Vec<&Value>, Vec<&Value>) = note.list(key).iter().partition(is_repeat);
        if !dropped.is_empty() {
            transaction.put(
                &note.path,
                &FieldPath::of(key),
                Some(left.into_iter().cloned().collect()),
                false,
            )?;
        }
        for entry in dropped.into_iter().filter(|entry| entry.is_object()) {
            transaction
                .chronicle(note, &format!("before the merge, {key} also held {}", fields::display(entry)))?;
        }
    }
    Ok(())
}

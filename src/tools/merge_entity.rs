use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::tool::{Spec, WriteTool};
use std::rc::Rc;

use serde_json::Value;

use super::rename_entity::ensure_movable;
use super::shared::{references, staging};
use crate::change::FieldPath;
use crate::error::{Code, Error, Result};
use crate::note::fields::{self, Lookup, plain_key};
use crate::note::outline::Heading;
use crate::note::{Note, plain, spliced};
use crate::story::chronicle::CHRONICLE;
use crate::story::{Kind, reference};
use crate::view::{Campaign, Record};

/// Fold one note into another, when they turn out to be one person or place
///
/// No text is lost: the body moves over, lists are joined, and a property on which the two differ is
/// written out under the moved text.
#[derive(Deserialize, JsonSchema)]
pub struct MergeEntity {
    /// The note that goes
    name: String,
    /// The note that stays
    into: String,
}

impl WriteTool for MergeEntity {
    const SPEC: Spec = Spec::new(
        "merge_entity",
        &["name", "into"],
        r#"jorah gareth --reason "There was only ever one miner""#,
    )
    .needing_reason();

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let (old, kept) = (draft.find(&self.name, Kind::ANY)?, draft.find(&self.into, Kind::ANY)?);
        ensure_mergeable(draft, &old, &kept)?;
        let file = draft.open(&old.path)?;
        if let Some(flawed) = file.note.flaws().iter().find_map(|flaw| flaw.key.as_deref()) {
            let key = if draft.campaign().settings().secrets.is_secret_property(flawed) && !draft.gm {
                "a property"
            } else {
                flawed
            };
            return Err(Error::new(Code::BrokenNote, format!("{key} cannot be read, and would be lost"))
                .in_file(&old.path)
                .with_hint("mend it first"));
        }
        draft.withdraw_from_summary(&old.path)?;
        let (before, file) = (draft.campaign().clone(), draft.open(&old.path)?);
        let differences = draft.unseen(|draft| join_properties(draft, &file.note, &old, &kept))?;
        let body = draft.open(&kept.path)?;
        let end = draft
            .heading_in(&body.note, CHRONICLE)
            .map_or(body.note.body().len(), |heading| heading.span.start);
        draft.insert(&kept.path, 0..end, &moved_text(draft, &file.note, &old, &differences), None)?;
        ensure_nothing_bared(&before, draft, &old, &kept)?;
        draft.remove_file(&old.path)?;
        draft.add(&draft.fresh(&kept), &FieldPath::of("aliases"), old.name.clone().into())?;
        references::redirect(draft, &before, &old, &draft.whole(&kept))?;
        for note in draft.campaign().gm().referrers(&kept, Kind::ANY) {
            draft.in_passing(&note, |draft| draft.unseen(|draft| drop_repeats(draft, &note, &kept)))?;
        }
        if kept.status.is_gone() {
            staging::leave(draft, &kept)?;
        }
        draft.chronicle(&kept, &format!("found to be {}", old.name))?;
        Ok(format!("{} is {}", old.name, kept.name))
    }
}

fn ensure_mergeable(draft: &Draft, old: &Record, kept: &Record) -> Result<()> {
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
        () => return ensure_movable(draft, old),
    };
    Err(Error::new(Code::RuledOut, message).in_argument("into").with_hint(hint))
}

/// Lowering headings can let a deep one out from under a secret one.
fn ensure_nothing_bared(before: &Campaign, draft: &Draft, old: &Record, kept: &Record) -> Result<()> {
    let shown = |campaign: &Campaign, note: &Record| {
        campaign.narrator().record(&note.path).map(|note| note.body.clone()).unwrap_or_default()
    };
    let (was, now) = (shown(before, old) + &shown(before, kept), shown(draft.campaign(), kept));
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
fn join_properties(draft: &mut Draft, source: &Note, old: &Record, kept: &Rc<Record>) -> Result<Vec<String>> {
    let mut differences = Vec::new();
    for (key, value) in source.fields() {
        let (whole, path) = (draft.whole(kept), FieldPath::of(key));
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
            None => draft.put(&kept.path, &path, Some(value.clone()), false).map(|()| None)?,
            Some(own) if (own.is_array() || value.is_array()) && !own.is_object() => {
                Some(join_list(draft, &whole, &path, value)?).filter(|left| !left.is_empty()).map(Value::from)
            }
            Some(Value::Object(_)) if plain == "inventory" && value.is_object() => {
                let slots = value
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(slot, things)| join_list(draft, &whole, &path.clone().then(slot), things));
                Some(slots.collect::<Result<Vec<_>>>()?.concat())
                    .filter(|left| !left.is_empty())
                    .map(Value::from)
            }
            Some(_) => Some(value.clone()),
        };
        if let Some(left) = left {
            let is_public = draft.campaign().screen_property(&old.path, key, &left).as_ref() == Some(&left);
            let words = plain::inert_line(&format!("{key}: {}", fields::display(&left)));
            differences.push(if is_public { format!("- {words}") } else { format!("- %% {words} %%") });
        }
    }
    Ok(differences)
}

/// Gives the entries that differ from one that the list has about the same subject.
fn join_list(draft: &mut Draft, kept: &Record, list: &FieldPath, entries: &Value) -> Result<Vec<Value>> {
    let mut left = Vec::new();
    for entry in fields::list(entries) {
        match list.clone().item(entry).get(&kept.fields) {
            Some(own) if fields::alike(own, entry) && list.key() != "inventory" => {}
            Some(_) => left.push(entry.clone()),
            None => draft.add(kept, list, entry.clone())?,
        }
    }
    Ok(left)
}

/// The old body under a heading of its own, with its headings lowered to fit.
fn moved_text(draft: &Draft, source: &Note, old: &Record, differences: &[String]) -> String {
    let mut body = source.body().to_owned();
    let title = draft.heading_in(source, &old.name).filter(|heading| heading.level == 1);
    let headings = || {
        source
            .outline()
            .headings
            .iter()
            .filter(|heading| title.as_ref().is_none_or(|title| title.span != heading.span))
    };
    let lower = headings().map(|heading| heading.level).min().map_or(0, |top| 3_usize.saturating_sub(top));
    let hidden = draft.hidden_in(source);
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
            7.. if !draft.campaign().settings().secrets.is_secret_heading(&heading.title) => {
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
fn drop_repeats(draft: &mut Draft, note: &Rc<Record>, kept: &Record) -> Result<()> {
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
        let view = draft.campaign().gm();
        let mut kinds_seen = Vec::new();
        let is_repeat = |entry: &&Value| {
            let names_it = reference::all(entry).len() == 1 && view.names(note, entry, kept);
            let repeats = names_it
                && (note.path == kept.path
                    || kinds_seen.contains(&entry.text("kind"))
                    || (key == "nearby" && view.refers(note, "present", kept)));
            kinds_seen.extend(names_it.then(|| entry.text("kind")));
            repeats
        };
        let (dropped, left): (Vec<&Value>, Vec<&Value>) = note.list(key).iter().partition(is_repeat);
        if !dropped.is_empty() {
            draft.put(&note.path, &FieldPath::of(key), Some(left.into_iter().cloned().collect()), false)?;
        }
        for entry in dropped.into_iter().filter(|entry| entry.is_object()) {
            draft
                .chronicle(note, &format!("before the merge, {key} also held {}", fields::display(entry)))?;
        }
    }
    Ok(())
}

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::engine::command::{Answer, CommandSpec, ReadCommand, WriteCommand};
use crate::engine::history::History;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::plain::counted;
use crate::markdown::words::words;
use crate::markdown::{line_end, prose};
use crate::model::{Kind, Status, chronicle};
use crate::search::analysis::is_function_word;
use crate::storage::change::{FieldPath, Op};

/// What a body does for a moment.
const GESTURES: &str = "nod nods nodded nodding smile smiles smiled smiling shrug shrugs shrugged sigh sighs sighed \
    frown frowns frowned blink blinks blinked glance glances glanced grin grins grinned wink winks winked sips sipped \
    sipping yawns yawned chuckles chuckled blushes blushed leans leaned leaning sitting pauses paused";
const FOR_NOW: [&str; 5] = ["right now", "at the moment", "for a moment", "just now", "momentarily"];
/// A statement with more telling words than this says more than the gesture in it.
const GESTURE_WORDS: usize = 4;

/// Find repeated statements and momentary detail among facts and Chronicle lines
///
/// Only what a tool wrote, and no one has reworded, is ever retired. Retired records leave the context
/// and stay in the notes and the log.
#[derive(Deserialize, JsonSchema)]
pub struct Tidy {
    /// Retire what it finds, as one event
    #[serde(default, rename = "apply")]
    _apply: bool,
}

#[derive(Serialize)]
struct Clutter {
    note: String,
    /// `repeated` or `momentary`.
    why: &'static str,
    text: String,
    #[serde(skip)]
    record: Arc<Record>,
    /// The Chronicle line's block id; none for a fact.
    #[serde(skip)]
    block: Option<String>,
    /// The fact that says the same, and stays.
    #[serde(skip)]
    twin: Option<Arc<Record>>,
}

const SPEC: CommandSpec = CommandSpec::new("tidy", &[], "");

impl ReadCommand for Tidy {
    const SPEC: CommandSpec = SPEC;
    type Output = Answer;

    fn read(&self, view: &View<'_>) -> Result<Answer> {
        let found = clutter(view)?;
        let lines = found.iter().map(|item| format!("{:9}  {}: {}", item.why, item.record.id(), item.text));
        let advice = (!found.is_empty()).then(|| "`tidy --apply` retires these.".to_owned());
        Ok(Answer::listing(json!({"clutter": found}), lines.chain(advice), "There is nothing to tidy."))
    }
}

impl WriteCommand for Tidy {
    const SPEC: CommandSpec = SPEC;

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let found = clutter(&transaction.view())?;
        for item in &found {
            if let Some(block) = &item.block {
                let file = transaction.open(&item.record.path)?;
                let text = file.note.text();
                let line = chronicle::read(file.note.body(), file.note.outline(), chronicle::CHRONICLE)
                    .into_iter()
                    .find(|line| line.block.as_ref() == Some(block));
                if let Some(start) = line.map(|line| file.note.body_start() + line.span.start) {
                    let line = text[start..line_end(text, start)].trim_end();
                    transaction.edit_text(
                        &item.record.path,
                        start..start + line.len(),
                        &chronicle::struck(line),
                        Some(chronicle::CHRONICLE),
                    )?;
                }
                continue;
            }
            transaction.set_key(&item.record, "status", Status::Retired)?;
            // Whoever held the repeat still holds the fact.
            for (twin, key) in item.twin.iter().flat_map(|twin| [(twin, "holders"), (twin, "about")]) {
                for entry in item.record.list(key) {
                    let (view, twin) = (transaction.view(), transaction.reload(twin));
                    let subject = view
                        .targets(&item.record, entry, Kind::ANY)
                        .first()
                        .and_then(|row| view.record(&row.path));
                    if subject.is_some_and(|subject| view.entry_about(&twin, key, &subject).is_none()) {
                        transaction.add(&twin, &FieldPath::of(key), entry.clone())?;
                    }
                }
            }
        }
        Ok(format!("Retired {}", counted(found.len() as u64, "record")))
    }
}

/// A statement's telling words in order, so that "Pip owes Jake" is not "Jake owes Pip".
fn gist(text: &str) -> Vec<String> {
    words(text)
        .into_iter()
        .filter(|word| {
            !["a", "an", "the", "that", "really", "very", "indeed", "still"].contains(&word.as_str())
        })
        .collect()
}

fn is_momentary(text: &str) -> bool {
    let said = words(text);
    let run = format!(" {} ", said.join(" "));
    let gestures = said.iter().any(|word| GESTURES.split(' ').any(|gesture| gesture == word));
    (gestures && said.iter().filter(|word| !is_function_word(word)).count() <= GESTURE_WORDS)
        || FOR_NOW.iter().any(|phrase| run.contains(&format!(" {phrase} ")))
}

fn clutter(view: &View<'_>) -> Result<Vec<Clutter>> {
    let history = History::load(view.campaign().root())?;
    let mut written: HashSet<String> = HashSet::new();
    let mut notes: Vec<&str> = Vec::new();
    for change in history.standing().flat_map(|event| event.direct_changes()) {
        match &change.op {
            Op::Text(edit) if edit.block_id().is_some() => written.extend([prose::flat(&edit.after)]),
            Op::File { before: None, after: Some(text) } => written.extend(text.lines().map(prose::flat)),
            _ => continue,
        }
        notes.push(&change.note);
    }
    let mut found = Vec::new();
    let item = |record: &Arc<Record>, why: &'static str, text: String| Clutter {
        note: record.path.to_string(),
        why,
        text,
        record: record.clone(),
        block: None,
        twin: None,
    };
    let is_tools = |fact: &Record| {
        written.contains(&fact.statement())
            && prose::paragraphs(&fact.body, fact.outline()).len()
                <= 1 + usize::from(!fact.chronicle().is_empty())
    };
    let mut facts = view.knowledge().facts();
    facts.sort_by_cached_key(|fact| (is_tools(fact), notes.iter().position(|note| *note == fact.path)));
    let mut first: HashMap<_, Arc<Record>> = HashMap::new();
    for fact in facts.iter().filter(|_| view.character().is_none()) {
        let twin = first
            .entry((
                gist(&fact.statement()),
                fact.truth(),
                fact.secret,
                fact.flag("confidential"),
                fact.flag("common"),
            ))
            .or_insert_with(|| fact.clone())
            .clone();
        if is_tools(fact) && twin != *fact {
            found.push(Clutter { twin: Some(twin), ..item(fact, "repeated", fact.statement()) });
        } else if is_tools(fact)
            && is_momentary(&fact.statement())
            && !fact.flag("confidential")
            && !fact.flag("pinned")
        {
            found.push(item(fact, "momentary", fact.statement()));
        }
    }
    notes.sort_unstable();
    notes.dedup();
    for note in notes.into_iter().filter_map(|path| view.record(path)) {
        let mut said = HashSet::new();
        for line in note.chronicle().into_iter().rev() {
            let (Some(reason), text) = (line.reason(), prose::flat(&line.text)) else { continue };
            let subject: Vec<String> = words(line.what())
                .into_iter()
                .filter(|word| word.parse::<i64>().is_err() && word != "stays")
                .collect();
            let repeats = !said.insert((subject, gist(&reason))) && reason != "Time passed";
            if (repeats || is_momentary(&reason))
                && line.block.is_some()
                && written.contains(&text)
                && !line.text.contains("%%")
            {
                found.push(Clutter {
                    block: line.block.clone(),
                    ..item(&note, if repeats { "repeated" } else { "momentary" }, text)
                });
            }
        }
    }
    Ok(found)
}

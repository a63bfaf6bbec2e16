use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::command::{CommandSpec, NonExhaustive, ReadCommand, Render, WriteCommand};
use crate::engine::history::clutter::{Clutter, ClutterItem};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::visibility::View;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::line_end;
use crate::markdown::plain::count_with_noun;
use crate::model::chronicle;
use crate::model::wording::OwnSection;
use crate::model::{Kind, Property, Status};
use crate::storage::change::FieldPath;

/// Find repeated statements and momentary detail among facts and Chronicle lines
///
/// Only what a tool wrote, and no one has reworded, is ever retired. Retired records leave the context
/// and stay in the notes and the log.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tidy {
    /// Retire what it finds, as one event
    #[serde(default)]
    pub apply: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

/// The result of [`Tidy`] without `apply`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TidyReport {
    /// What `apply` would retire: first the facts, then the Chronicle lines.
    pub clutter: Vec<Clutter>,
}

const SPEC: CommandSpec = CommandSpec::new("tidy", &[], "");

impl ReadCommand for Tidy {
    const SPEC: CommandSpec = SPEC;
    type Output = TidyReport;

    fn read(&self, view: &View<'_>) -> Result<TidyReport> {
        Ok(TidyReport { clutter: view.clutter()? })
    }
}

impl Render for TidyReport {
    fn text(&self) -> String {
        if self.clutter.is_empty() {
            return "There is nothing to tidy.".to_owned();
        }
        let line =
            |clutter: &Clutter| format!("{:9}  {}: {}\n", clutter.why, clutter.record.id(), clutter.text);
        self.clutter.iter().map(line).collect::<String>() + "`tidy --apply` retires these."
    }
}

impl WriteCommand for Tidy {
    const SPEC: CommandSpec = SPEC;

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let clutter = transaction.view().clutter()?;
        for Clutter { record, item, .. } in &clutter {
            match item {
                ClutterItem::ChronicleLine { block_id } => strike_line(transaction, record, block_id)?,
                ClutterItem::Fact { repeats } => {
                    transaction.set_key(record, Property::Status, Status::Retired)?;
                    if let Some(original) = repeats {
                        copy_holders_and_subjects(transaction, record, original)?;
                    }
                }
            }
        }
        Ok(format!("Retired {}", count_with_noun(clutter.len() as u64, "record")))
    }
}

fn strike_line(transaction: &mut Transaction, note: &Record, block_id: &str) -> Result<()> {
    let file = transaction.open(&note.path)?;
    let lines = chronicle::read(file.note.body(), file.note.outline(), OwnSection::Chronicle);
    let Some(line) = lines.iter().find(|line| line.block_id.as_deref() == Some(block_id)) else {
        return Ok(());
    };
    let (text, start) = (file.note.text(), file.note.body_start() + line.span.start);
    let source = text[start..line_end(text, start)].trim_end();
    transaction.edit_text(
        &note.path,
        start..start + source.len(),
        &chronicle::strike_through(source),
        Some(&transaction.section_title(&note.path, OwnSection::Chronicle)),
    )
}

/// Copies a duplicate fact's holders and subjects to the original, so that whoever knew the duplicate still
/// knows the fact.
fn copy_holders_and_subjects(
    transaction: &mut Transaction,
    repeat: &Record,
    original: &Arc<Record>,
) -> Result<()> {
    for property in [Property::Holders, Property::About] {
        for entry in repeat.list(property) {
            let (view, original) = (transaction.view(), transaction.reload(original));
            let subject =
                view.targets(repeat, entry, Kind::ANY).first().and_then(|row| view.record(&row.path));
            if subject.is_some_and(|subject| view.entry_about(&original, property, &subject).is_none()) {
                transaction.add(&original, &FieldPath::of(property), entry.clone())?;
            }
        }
    }
    Ok(())
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::assign::{self, Assigner};
use crate::commands::shared::is_default;
use crate::commands::shared::nothing_asked;
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::{Fields, fields, plain};
use crate::model::Kind;

/// Change a note's properties, or add to its text
///
/// A value is YAML if it is a number, boolean, list or map, and text otherwise. Known properties keep
/// their rules; tiers and clocks have tools of their own.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct UpdateEntity {
    /// The note
    pub name: String,
    /// Properties by path, such as status, role or spell_slots.1st.current
    #[serde(default, skip_serializing_if = "is_default")]
    pub set: Fields,
    /// Paths to remove
    #[serde(default, skip_serializing_if = "is_default")]
    pub unset: Vec<String>,
    /// Entries to add to lists
    #[serde(default, skip_serializing_if = "is_default")]
    pub add: Fields,
    /// Entries to take from lists
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove: Fields,
    /// The heading to append under (Notes); made if missing
    pub section: Option<String>,
    /// Markdown to add
    pub append: Option<String>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for UpdateEntity {
    const SPEC: CommandSpec = CommandSpec::new(
        "update_entity",
        &["name"],
        r#"pip --set role=lookout --section Habits --append "- Whistles when he lies""#,
    )
    .with_secret_help("Append inside a %% comment %%");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let note = transaction.find(&self.name, Kind::ANY)?;
        if self.set.is_empty()
            && self.unset.is_empty()
            && self.add.is_empty()
            && self.remove.is_empty()
            && self.append.is_none()
        {
            return Err(nothing_asked("pass `set`, `unset`, `add`, `remove` or `append`"));
        }
        let mut assigner = Assigner::new(transaction, &note, false);
        self.set.iter().try_for_each(|(path, value)| assigner.set(path, value))?;
        self.unset.iter().try_for_each(|path| assigner.unset(path))?;
        for (path, entries) in &self.remove {
            fields::list(entries).iter().try_for_each(|entry| assigner.remove(path, entry))?;
        }
        for (path, entries) in &self.add {
            fields::list(entries).iter().try_for_each(|entry| assigner.add(path, entry))?;
        }
        let mut said = assigner.finish()?;
        if let Some(text) = &self.append {
            said.push(self.append_to(transaction, &note, text)?);
        }
        Ok(assign::summary(&note, &said))
    }
}

impl UpdateEntity {
    fn append_to(&self, transaction: &mut Transaction, note: &Record, text: &str) -> Result<String> {
        let section =
            plain::one_line(self.section.as_deref().unwrap_or("Notes").trim_start_matches(['#', ' ']));
        if text.trim().is_empty() || section.is_empty() {
            return Err(Error::new(Code::InvalidValue, "`append` or `section` is blank")
                .in_argument("append")
                .with_hint("say what to add, and where"));
        }
        let file = transaction.open(&note.path)?;
        let is_secret_section = transaction.campaign().settings().secrets.is_secret_heading(&section);
        let heading = transaction.find_heading(&file.note, &section);
        // A GM may name a heading that only they can see, such as one under "GM Notes".
        if let Some(hidden) =
            file.note.outline().section(&section).filter(|_| heading.is_none() && transaction.gm)
        {
            transaction.insert(
                &note.path,
                hidden.span.start..hidden.own_end,
                &transaction.sanitize_markdown(text, 6),
                Some("Secrets"),
            )?;
            return Ok(format!("added to {section}"));
        }
        if is_secret_section {
            transaction.mark_secret();
        }
        let text = match transaction.secrecy_requested() && !note.secret && !is_secret_section {
            true => format!("%% {} %%", plain::disarmed(&transaction.sanitize_markdown(text, 6))),
            false => transaction.sanitize_markdown(text, heading.map_or(2, |heading| heading.level)),
        };
        transaction.append(&note.path, &section, &text)?;
        Ok(format!("added to {section}"))
    }
}

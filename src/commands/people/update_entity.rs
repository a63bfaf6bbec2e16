use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::properties::{NoteAge, PropertyEditor, change_summary};
use crate::commands::shared::{is_default, no_change_requested};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Result};
use crate::markdown::{Fields, fields, literal, plain};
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
        if self.changes_nothing() {
            return Err(no_change_requested("pass `set`, `unset`, `add`, `remove` or `append`"));
        }
        let mut changes = self.edit_properties(transaction, &note)?;
        if let Some(text) = &self.append {
            let section = self.section.as_deref().unwrap_or("Notes");
            let section = plain::one_line(section.trim_start_matches(['#', ' ']));
            append_to_section(transaction, &note, &section, text)?;
            changes.push(format!("added to {section}"));
        }
        Ok(change_summary(&note, &changes))
    }
}

impl UpdateEntity {
    fn changes_nothing(&self) -> bool {
        self.set.is_empty()
            && self.unset.is_empty()
            && self.add.is_empty()
            && self.remove.is_empty()
            && self.append.is_none()
    }

    /// Applies `set`, `unset`, `remove` and `add`, in that order. Returns a phrase for each change.
    fn edit_properties(&self, transaction: &mut Transaction, note: &Arc<Record>) -> Result<Vec<String>> {
        let mut editor = PropertyEditor::new(transaction, note, NoteAge::Existing);
        for (path, value) in &self.set {
            editor.set(path, value)?;
        }
        for path in &self.unset {
            editor.unset(path)?;
        }
        for (path, entries) in &self.remove {
            for entry in fields::list(entries) {
                editor.remove(path, entry)?;
            }
        }
        for (path, entries) in &self.add {
            for entry in fields::list(entries) {
                editor.add(path, entry)?;
            }
        }
        editor.finish()
    }
}

/// Adds text at the end of a section. A secret call wraps it in `%% %%` if the section is public.
fn append_to_section(transaction: &mut Transaction, note: &Record, section: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() || section.is_empty() {
        return Err(Error::new(Code::InvalidValue, "`append` or `section` is blank")
            .in_argument("append")
            .with_hint("say what to add, and where"));
    }
    let file = transaction.open(&note.path)?;
    let heading = transaction.find_heading(&file.note, section);
    // A GM may name a heading that only they can see, such as one under "GM Notes".
    if heading.is_none()
        && transaction.gm
        && let Some(hidden_heading) = file.note.outline().section(section)
    {
        let within = hidden_heading.span.start..hidden_heading.content_end;
        return transaction.insert(
            &note.path,
            within,
            &transaction.sanitize_markdown(text, 6),
            Some("Secrets"),
        );
    }

    let is_secret_section = transaction.settings().secrets.is_secret_heading(section);
    if is_secret_section {
        transaction.mark_secret();
    }
    let needs_comment = transaction.secrecy_requested() && !note.secret && !is_secret_section;
    let text = if needs_comment {
        format!("%% {} %%", literal::without_comments_and_fences(&transaction.sanitize_markdown(text, 6)))
    } else {
        transaction.sanitize_markdown(text, heading.map_or(2, |heading| heading.level))
    };
    transaction.append(&note.path, section, &text)
}

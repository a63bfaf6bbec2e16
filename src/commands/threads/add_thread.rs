use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::properties::{NoteAge, PropertyUpdates};
use crate::commands::shared::required_line;
use crate::commands::shared::thread_terms::{ThreadTerms, warn_if_description_is_vague};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Hint, Result, hint};
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::model::thread::Priority;
use crate::model::{Kind, Property, Status, Tier};
use crate::search::Row;
use crate::search::row::RowFlag;

/// Open a thread: a plot, threat, promise or debt
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AddThread {
    /// Its name
    pub name: String,
    /// Who, where, in what state, and why it matters
    pub description: String,
    /// Its optional terms
    #[serde(flatten)]
    pub terms: ThreadTerms,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl WriteCommand for AddThread {
    const SPEC: CommandSpec = CommandSpec::new(
        "add_thread",
        &["name"],
        r#""Pip's fine" --description "Pip sits in the harbor lock-up until Jake pays" --owed-by jake --owed-to pip --due-day 7"#,
    )
    .with_secret_help("Keep the thread under _gm/");

    fn plan(&self, transaction: &mut Transaction) -> Result<String> {
        let mut updates = PropertyUpdates::default();
        self.terms.add_to(transaction, &mut updates)?;
        let properties = Fields::from_iter([
            (Property::Status.into(), Status::Active.into()),
            (Property::Priority.into(), self.terms.priority.unwrap_or(Priority::Medium).into()),
            (Property::Description.into(), required_line(&self.description, "description")?.into()),
        ]);
        let plugin_clock = match self.terms.segments {
            Some(_) => transaction.create_plugin_clock(&self.name, &properties)?,
            None => None,
        };
        let thread = match plugin_clock {
            Some(clock) => clock,
            None => transaction.create_note(kind_in_use(transaction), &self.name, properties, "")?,
        };
        self.terms.write(transaction, &thread, updates, NoteAge::New)?;

        let thread = transaction.reload(&thread);
        transaction.chronicle(&thread, "opened")?;
        warn_if_description_is_vague(transaction, &thread);
        if thread.clock().is_none() && thread.value(Property::IfFilled).is_some() {
            let message = format!("{} has no clock to fill yet", thread.name);
            let set_clock = hint::tool("set_clock").on("thread", thread.id());
            transaction.advise("no-clock", message, Hint::new("{} gives it one", [set_clock]));
        }
        link_hostility_as_cause(transaction, &thread);
        Ok(match thread.clock() {
            Some(clock) => format!("Opened {} {clock}", thread.name),
            None => format!("Opened {}", thread.name),
        })
    }
}

/// The type for a new thread. It is `quest` in a vault that has its own folder for quests and has no threads.
fn kind_in_use(transaction: &Transaction) -> Kind {
    let has_own_folder = |kind: Kind| transaction.settings().folder_for(kind) != kind.default_folder();
    let has_threads = || {
        let is_public = |row: &Row| !row.is(RowFlag::Secret);
        !transaction.campaign().rows_of(&[Kind::Thread], is_public).is_empty()
    };
    if has_own_folder(Kind::Quest) && !has_own_folder(Kind::Thread) && !has_threads() {
        Kind::Quest
    } else {
        Kind::Thread
    }
}

/// If one person in the thread is hostile to another, links the last change between them as a cause.
fn link_hostility_as_cause(transaction: &mut Transaction, thread: &Record) {
    let people = transaction.view().referenced_by_property(thread, Property::Involves);
    for who in &people {
        for toward in &people {
            let view = transaction.view();
            if view.people().relationship(who, toward).tier <= Tier::HOSTILE {
                let history = view.people().history_with(who, toward);
                transaction.link_cause(history.last());
            }
        }
    }
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::commands::shared::required_line;
use crate::commands::shared::terms::{self, ThreadTerms};
use crate::engine::command::{CommandSpec, NonExhaustive, WriteCommand};
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::Fields;
use crate::model::thread::Priority;
use crate::model::{Kind, Status, Tier};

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
        let given = self.terms.given(transaction)?;
        let mut fields = Fields::new();
        fields.insert("status".into(), Status::Active.into());
        fields.insert("priority".into(), self.terms.priority.unwrap_or(Priority::Medium).into());
        fields.insert("description".into(), required_line(&self.description, "description")?.into());
        let thread = transaction.create_note(Kind::Thread, &self.name, fields, "")?;
        self.terms.write(transaction, &thread, given, true)?;
        let thread = transaction.reload(&thread);
        transaction.chronicle(&thread, "opened")?;
        terms::review_description(transaction, &thread);
        let view = transaction.view();
        let people = view.referenced_by_property(&thread, "involves");
        let pairs = people.iter().flat_map(|who| people.iter().map(move |toward| (who, toward)));
        let grudges: Vec<_> = pairs
            .filter(|(who, toward)| view.people().relationship(who, toward).tier <= Tier::HOSTILE)
            .map(|(who, toward)| view.people().history_with(who, toward))
            .collect();
        grudges.iter().for_each(|history| transaction.link_cause(history.last()));
        Ok(format!(
            "Opened {}{}",
            thread.name,
            thread.clock().map(|clock| format!(" {clock}")).unwrap_or_default()
        ))
    }
}

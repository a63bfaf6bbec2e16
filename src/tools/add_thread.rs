use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::required_line;
use super::shared::terms::{self, Terms};
use crate::draft::Draft;
use crate::error::Result;
use crate::note::Fields;
use crate::story::thread::Priority;
use crate::story::{Kind, Status, Tier};
use crate::tool::{Spec, WriteTool};

/// Open a thread: a plot, threat, promise or debt
#[derive(Deserialize, JsonSchema)]
pub struct AddThread {
    name: String,
    /// Who, where, in what state, and why it matters
    description: String,
    #[serde(flatten)]
    terms: Terms,
}

impl WriteTool for AddThread {
    const SPEC: Spec = Spec::new(
        "add_thread",
        &["name"],
        r#""Pip's fine" --description "Pip sits in the harbor lock-up until Jake pays" --owed-by jake --owed-to pip --due-day 7"#,
    )
    .hiding("Keep the thread under _gm/");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let given = self.terms.given(draft)?;
        let mut fields = Fields::new();
        fields.insert("status".into(), Status::Active.into());
        fields.insert("priority".into(), self.terms.priority.unwrap_or(Priority::Medium).into());
        fields.insert("description".into(), required_line(&self.description, "description")?.into());
        let thread = draft.create_note(Kind::Thread, &self.name, fields, "")?;
        self.terms.write(draft, &thread, given, true)?;
        let thread = draft.fresh(&thread);
        draft.chronicle(&thread, "opened")?;
        terms::review_description(draft, &thread);
        let view = draft.view();
        let people = view.referred(&thread, "involves");
        let pairs = people.iter().flat_map(|who| people.iter().map(move |toward| (who, toward)));
        let grudges: Vec<_> = pairs
            .filter(|(who, toward)| view.regard(who, toward).tier <= Tier::HOSTILE)
            .map(|(who, toward)| view.history_with(who, toward))
            .collect();
        grudges.iter().for_each(|history| draft.follows_from(history.last()));
        Ok(format!(
            "Opened {}{}",
            thread.name,
            thread.clock().map(|clock| format!(" {clock}")).unwrap_or_default()
        ))
    }
}

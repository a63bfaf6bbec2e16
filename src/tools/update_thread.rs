use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::terms::{self, Terms};
use super::shared::{assign, nothing_asked, required_line};
use crate::draft::Draft;
use crate::error::Result;
use crate::story::Kind;
use crate::tool::{Spec, WriteTool};

/// Change a thread's terms
///
/// A list replaces the old one, and empty text removes a term. A new `due_day` answers a missed deadline.
#[derive(Deserialize, JsonSchema)]
pub struct UpdateThread {
    thread: String,
    /// Who, where, in what state, and why it matters
    description: Option<String>,
    /// active, dormant, resolved or failed
    status: Option<String>,
    #[serde(flatten)]
    terms: Terms,
}

impl WriteTool for UpdateThread {
    const SPEC: Spec =
        Spec::new("update_thread", &["thread"], r#"missing-shipment --next-step "Get into Pier Nine""#);

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let thread = draft.find(&self.thread, Kind::THREADS)?;
        let description =
            self.description.as_deref().map(|text| required_line(text, "description")).transpose()?;
        let mut given = vec![
            ("description", description.map(Into::into)),
            ("status", self.status.clone().map(Into::into)),
        ];
        given.extend(self.terms.given(draft)?);
        if given.iter().all(|(_, value)| value.is_none()) && !self.terms.resizes() {
            return Err(nothing_asked("pass `description`, `next_step`, `status` or another term"));
        }
        let status = self.status.as_deref().and_then(|word| draft.campaign().settings().status_of_word(word));
        if thread.status.is_closed() && status.is_some_and(|status| !status.is_closed()) {
            given.extend([("outcome", Some("".into())), ("resolution", Some("".into()))]);
        }
        let said = self.terms.write(draft, &thread, given, false)?;
        if self.description.is_some() {
            terms::review_description(draft, &thread);
        }
        Ok(assign::summary(&thread, &said))
    }
}

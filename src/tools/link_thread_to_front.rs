use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::error::{Code, Error, Result};
use crate::story::Kind;
use crate::tool::{Spec, WriteTool};

/// Put a thread under a front, or take it out
#[derive(Deserialize, JsonSchema)]
pub struct LinkThreadToFront {
    thread: String,
    front: String,
    /// Take it out
    #[serde(default)]
    remove: bool,
}

impl WriteTool for LinkThreadToFront {
    const SPEC: Spec =
        Spec::new("link_thread_to_front", &["thread", "front"], "two-favours scarlet-syndicate");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let (thread, front) =
            (draft.find(&self.thread, Kind::THREADS)?, draft.find(&self.front, &[Kind::Front])?);
        match (self.remove, draft.view().refers(&thread, "front", &front)) {
            (false, true) => return Ok(format!("{} is under {} already", thread.name, front.name)),
            (false, false) => draft.point(&thread, "front", &front)?,
            (true, true) => draft.unset(&thread, "front")?,
            (true, false) => {
                return Err(Error::new(
                    Code::NotHeld,
                    format!("{} is not under {}", thread.name, front.name),
                )
                .in_file(&thread.shown_path)
                .with_hint(format!("`show {}` gives its front", thread.id())));
            }
        }
        let verb = if self.remove { "leaves" } else { "joins" };
        draft.restart_pace(&thread)?;
        draft.chronicle(&thread, &format!("{verb} the front {}", draft.link(&front)))?;
        Ok(format!("{} {verb} {}", thread.name, front.name))
    }
}

use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::tool::{Spec, WriteTool};
use std::rc::Rc;

use serde_json::{Value, json};

use super::shared::required_line;
use crate::change::FieldPath;
use crate::error::{Code, Error, Result};
use crate::note::fields::Lookup;
use crate::note::words::name_key;
use crate::story::Kind;
use crate::view::Record;

/// Declare that two notes are rivals, kin, a member and a faction, and so on
///
/// The link is kept in A's note, reads "A is KIND of B", and shows from both ends.
#[derive(Deserialize, JsonSchema)]
pub struct LinkEntities {
    a: String,
    b: String,
    /// What A is to B: rival, kin, member…
    kind: String,
    /// A few words on why
    note: Option<String>,
    /// End the link
    #[serde(default)]
    remove: bool,
}

impl WriteTool for LinkEntities {
    const SPEC: Spec =
        Spec::new("link_entities", &["a", "b"], r#"pip elara --kind debtor --note "three hot dinners""#)
            .hiding("Keep it in gm_links");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let (a, b) = (draft.find(&self.a, Kind::ANY)?, draft.find(&self.b, Kind::ANY)?);
        let kind = required_line(&self.kind, "kind")?;
        if a == b {
            return Err(Error::new(Code::RuledOut, format!("{} cannot be linked to itself", a.name))
                .in_argument("b")
                .with_hint("name two notes"));
        }
        if !self.remove {
            link(draft, &a, &b, &kind, self.note.as_deref())?;
            return Ok(format!("{} is {kind} of {}", a.name, b.name));
        }
        let found = [(&a, &b), (&b, &a)]
            .into_iter()
            .find_map(|(from, to)| Some((from, to, standing(draft, from, to, &kind)?)));
        match found {
            Some((from, to, entry)) => {
                draft.remove(from, &FieldPath::of(key(draft, from)), &entry)?;
                draft.chronicle(from, &format!("no longer {kind} of {}", draft.link(to)))?;
            }
            // Whether a hidden link was there is not for the narrator to learn.
            None if draft.in_secret() && !draft.gm => {}
            None => {
                return Err(Error::new(
                    Code::NotHeld,
                    format!("{} and {} have no `{kind}` link", a.name, b.name),
                )
                .with_hint(format!("`get-npc-relationships {}` lists the links", a.id())));
            }
        }
        Ok(format!("{} is no longer {kind} of {}", a.name, b.name))
    }
}

fn key(draft: &Draft, from: &Record) -> &'static str {
    if draft.in_secret() && !from.secret { "gm_links" } else { "links" }
}

fn standing(draft: &Draft, from: &Rc<Record>, to: &Record, kind: &str) -> Option<Value> {
    let (view, from) = if draft.in_secret() {
        (draft.campaign().gm(), draft.whole(from))
    } else {
        (draft.view(), draft.fresh(from))
    };
    let is_it = |entry: &&Value| {
        entry.text("kind").is_some_and(|own| name_key(&own) == name_key(kind)) && view.names(&from, entry, to)
    };
    from.list(key(draft, &from)).iter().find(is_it).cloned()
}

pub fn link(draft: &mut Draft, from: &Rc<Record>, to: &Record, kind: &str, note: Option<&str>) -> Result<()> {
    let list = FieldPath::of(key(draft, from));
    let note = note.map(str::trim).filter(|note| !note.is_empty());
    if let Some(entry) = standing(draft, from, to, kind) {
        let path = draft.entry_path(from, &list, &entry).then("note");
        return note.map_or(Ok(()), |note| draft.set(from, &path, Some(note.into())));
    }
    let mut entry = json!({"to": draft.link(to), "kind": kind});
    if let Some(note) = note {
        entry["note"] = note.into();
    }
    draft.add(from, &list, entry)?;
    draft.chronicle(from, &format!("{kind} of {}", draft.link(to)))
}

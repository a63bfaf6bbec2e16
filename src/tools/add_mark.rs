use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::tool::{Spec, WriteTool};
use serde_json::json;

use super::shared::required_line;
use crate::change::FieldPath;
use crate::error::{Code, Error, Result};
use crate::note::fields::Lookup;
use crate::note::words::name_key;
use crate::story::Kind;
use crate::story::belongings::MarkKind;

/// Leave a lasting scar, blessing or curse on someone, or lift one
#[derive(Deserialize, JsonSchema)]
pub struct AddMark {
    who: String,
    kind: MarkKind,
    name: String,
    /// What it allows or forbids, in words; never a bonus
    effect: Option<String>,
    /// Take it away
    #[serde(default)]
    lift: bool,
}

impl WriteTool for AddMark {
    const SPEC: Spec = Spec::new("add_mark", &["who", "kind", "name"], r#"jake scar "Salt-burned hand" --effect "Aches near the restless dead" --reason "He opened a crate""#)
        .needing_reason()
        .hiding("Keep it in gm_marks");

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let (kind, name) = (self.kind, required_line(&self.name, "name")?);
        let key = if draft.in_secret() { "gm_marks" } else { "marks" };
        let list = FieldPath::of(key);
        let people = draft.find_all(std::slice::from_ref(&self.who), Kind::PEOPLE)?;
        for who in &people {
            let who = if draft.in_secret() { draft.whole(who) } else { who.clone() };
            let standing = who
                .list(key)
                .iter()
                .find(|mark| mark.text("name").is_some_and(|own| name_key(&own) == name_key(&name)));
            let mut mark = standing.cloned().unwrap_or_else(|| json!({"kind": kind, "name": name}));
            match standing {
                Some(standing) if self.lift => draft.remove(&who, &list, standing)?,
                None if self.lift && draft.in_secret() && !draft.gm => continue,
                None if self.lift => {
                    return Err(Error::new(
                        Code::NotHeld,
                        format!("{} has no mark named `{name}`", who.name),
                    )
                    .in_file(&who.path)
                    .with_hint(format!("`show {}` lists their marks", who.id())));
                }
                _ => {
                    mark["kind"] = kind.into();
                    if let Some(effect) = &self.effect {
                        mark["effect"] = effect.trim().into();
                    }
                    mark["day"] = mark.int("day").unwrap_or(draft.view().now().day).into();
                    if standing == Some(&mark) {
                        continue;
                    }
                    draft.set(&who, &draft.entry_path(&who, &list, standing.unwrap_or(&mark)), Some(mark))?;
                }
            }
            draft.chronicle(&who, &format!("{kind}{}: {name}", if self.lift { " lifted" } else { "" }))?;
        }
        Ok(format!(
            "{}: {kind} \"{name}\"{}",
            super::shared::names(&people),
            if self.lift { " lifted" } else { " added" }
        ))
    }
}

use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::tool::{Spec, WriteTool};
mod text;

use std::rc::Rc;

use crate::change::FieldPath;
use crate::error::{Code, Error, Result};
use crate::note::fields::{self, Lookup, plain_key};
use crate::note::plain;
use crate::story::Kind;
use crate::story::fact::Stance;
use crate::story::settings::last_part;
use crate::tools::shared::knowing::{self, Learning};
use crate::tools::shared::references;
use crate::view::Record;

/// Bring a secret into the open
///
/// A secret note moves into the canon, and a part of a note loses its marker. A confidential fact
/// reaches those in `to`, or without them stops being confidential. Secrets need `--gm`.
#[derive(Deserialize, JsonSchema)]
pub struct Reveal {
    name: String,
    /// Only the secret section, callout or label with this heading
    section: Option<String>,
    /// Only this secret property
    property: Option<String>,
    /// Only the sentences that hold these words
    quote: Option<String>,
    /// Who learns of it
    #[serde(default)]
    to: Vec<String>,
}

impl WriteTool for Reveal {
    const SPEC: Spec = Spec::new(
        "reveal",
        &["name"],
        r#"pip --gm --quote "sells what he sees" --to jake --reason "Jake followed him""#,
    )
    .needing_reason();

    fn plan(&self, draft: &mut Draft) -> Result<String> {
        let mut note = draft.find(&self.name, Kind::ANY)?;
        let hearers = draft.find_all(&self.to, Kind::ACTORS)?;
        let parts = [&self.section, &self.property, &self.quote].iter().filter(|part| part.is_some()).count();
        if parts > 1 {
            return Err(Error::new(Code::Usage, "`section`, `property` and `quote` exclude one another")
                .with_hint("reveal one part with each call"));
        }
        if parts == 1 && !draft.gm {
            return Err(
                Error::new(Code::Forbidden, "only the GM can name a secret part").with_hint("pass `--gm`")
            );
        }
        let path = note.path.clone();
        let shown = |draft: &Draft| {
            draft.campaign().narrator().record(&path).map(|seen| (seen.body.clone(), seen.fields.clone()))
        };
        let before = shown(draft);
        let words = match (&self.section, &self.property, &self.quote) {
            (_, Some(key), _) => reveal_property(draft, &note, key)?,
            (Some(_), ..) | (.., Some(_)) => {
                text::reveal(draft, &note, self.section.as_deref(), self.quote.as_deref())?
            }
            _ if note.secret => {
                note = reveal_note(draft, &note)?;
                draft
                    .campaign()
                    .narrator()
                    .record(&note.path)
                    .and_then(|shown| shown.description())
                    .unwrap_or_else(|| note.name.clone())
            }
            _ if note.flag("confidential") && hearers.is_empty() => {
                draft.set_key(&note, "confidential", false).map(|()| String::new())?
            }
            _ if note.kind == Kind::Fact || (note.kind.is_thread() && !hearers.is_empty()) => String::new(),
            _ => {
                return Err(Error::new(Code::RuledOut, format!("{} is not secret", note.name))
                    .in_file(&note.shown_path)
                    .with_hint("name a `section`, `property` or `quote`; `secrets --gm` lists them"));
            }
        };
        if parts == 1 && !note.secret && (shown(draft) == before || words.trim().is_empty()) {
            return Err(Error::new(Code::RuledOut, "that would still be hidden by a marker of its own")
                .in_file(&note.shown_path)
                .with_hint("reveal the section around it first"));
        }
        if parts == 1 {
            draft.tell(format!("Now in the open: {words}"));
        }
        for who in &hearers {
            let note = draft.fresh(&note);
            if parts == 0 && note.kind == Kind::Fact {
                knowing::learn(
                    draft,
                    &note,
                    who,
                    &Learning { stance: Stance::Knows, source: None, by: None },
                )?;
            } else if parts == 0 && note.kind.is_thread() {
                let in_party = draft.view().party().contains(who);
                if !draft.view().knows_of(&note, who, in_party) {
                    let mut knowers = if note.list("known_by").is_empty() {
                        draft.view().party()
                    } else {
                        draft.view().referred(&note, "known_by")
                    };
                    knowers.push(who.clone());
                    draft.point_all(&note, "known_by", &knowers)?;
                }
            } else {
                draft.append(
                    &note.path,
                    &format!("What {} Knows", who.name),
                    &format!("- {}", plain::inert_line(&words)),
                )?;
            }
        }
        // What has come out is public, and so is why, unless the note itself is still hidden.
        draft.in_the_open(|draft| draft.chronicle(&note, "revealed"))?;
        Ok(format!("Revealed {}{}", if parts == 0 { "" } else { "part of " }, note.name))
    }
}

fn reveal_note(draft: &mut Draft, old: &Rc<Record>) -> Result<Rc<Record>> {
    let before = draft.campaign().clone();
    let mut path = old.path.clone();
    if before.settings().in_secret_folder(&path) {
        let folder = before.settings().folder_for(old.kind);
        let same_name = format!("{folder}/{}", last_part(&path));
        path = if before.file(&same_name)?.is_none()
            && before.narrator().resolve_if_known(old.id(), Kind::ANY).is_ok_and(|rival| rival.is_none())
        {
            same_name
        } else {
            before.free_path(&folder, &old.name)
        };
        draft.move_file(&old.path, &path)?;
    }
    let note = draft.campaign().gm().resolve(&path, Kind::ANY)?;
    if note.flag("secret") {
        draft.unset(&note, "secret")?;
    }
    if draft.whole(&note).secret {
        draft.unset(&note, "visibility")?;
    }
    for key in ["tags", "tag"] {
        let public: Vec<String> = note
            .words(key)
            .into_iter()
            .filter(|tag| !tag.trim_start_matches('#').to_lowercase().split('/').take(1).eq(["secret"]))
            .collect();
        if public.len() < note.words(key).len() {
            draft.set_key(&note, key, public)?;
        }
    }
    let note = draft.whole(&note);
    if note.secret {
        return Err(Error::new(Code::RuledOut, format!("{} would still be secret", old.name))
            .in_file(&old.path)
            .with_hint("take out the `#secret` tag in its text, or the symlink, by hand"));
    }
    if path != old.path {
        references::redirect(draft, &before, old, &note)?;
    }
    Ok(note)
}

fn reveal_property(draft: &mut Draft, note: &Rc<Record>, key: &str) -> Result<String> {
    let rules = &draft.campaign().settings().secrets;
    let spellings = [key.to_owned(), format!("gm_{key}"), format!("secret_{key}")];
    let found = spellings
        .iter()
        .find_map(|key| Some((key, note.value(key).filter(|_| rules.is_secret_property(key))?)));
    let (key, value) = found.ok_or_else(|| no_such_part(note, key))?;
    let plain = plain_key(key);
    let public = plain.split_once('_').map_or("revealed", |(_, rest)| rest);
    let public = if rules.is_secret_property(public)
        || !["gm_", "dm_", "secret"].iter().any(|start| plain.starts_with(start))
    {
        format!("revealed_{plain}")
    } else {
        public.to_owned()
    };
    match note.value(&public) {
        Some(own) if own.is_array() || value.is_array() => {
            for entry in fields::list(value) {
                let subject = draft
                    .view()
                    .targets(note, entry, Kind::ANY)
                    .first()
                    .and_then(|row| draft.view().record(&row.path));
                let mask = subject
                    .filter(|_| public == "relationships")
                    .and_then(|whom| draft.view().entry_about(note, &public, &whom));
                draft.put(
                    &note.path,
                    &FieldPath::of(&public).item(mask.unwrap_or(entry)),
                    Some(entry.clone()),
                    false,
                )?;
                if let Some(mask) = mask {
                    draft.in_the_open(|draft| {
                        draft.chronicle_on(
                            note,
                            draft.view().now().day,
                            &format!("had seemed {}", public_words(draft, note, &public, mask)),
                            None,
                        )
                    })?;
                }
            }
        }
        own => {
            if let Some(own) = own {
                draft.add(note, &FieldPath::of(&format!("former_{public}")), own.clone())?;
            }
            draft.set_key(note, &public, value.clone())?;
        }
    }
    draft.unset(note, key)?;
    Ok(format!("{public}: {}", public_words(draft, note, &public, value)))
}

/// A value in words, without the secrets that are nested in it.
fn public_words(draft: &Draft, note: &Record, key: &str, value: &serde_json::Value) -> String {
    draft
        .campaign()
        .screen_property(&note.path, key, value)
        .map(|shown| fields::display(&shown))
        .unwrap_or_default()
}

fn no_such_part(note: &Record, words: &str) -> Error {
    Error::new(Code::UnknownName, format!("{} has no secret part that matches `{words}`", note.name))
        .in_file(&note.shown_path)
        .with_hint("`secrets --gm` lists what is hidden")
}

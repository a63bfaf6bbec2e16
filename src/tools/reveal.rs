use schemars::JsonSchema;
use serde::Deserialize;

use crate::draft::Draft;
use crate::tool::{Spec, WriteTool};
use std::ops::Range;
use std::rc::Rc;

use super::shared::knowing::{self, Learning};
use super::shared::references;
use crate::change::FieldPath;
use crate::error::{Code, Error, Result};
use crate::note::fields::{self, Lookup, plain_key};
use crate::note::secret::{self, Lead, Rule, SecretSpan};
use crate::note::{Note, line_start, plain, prose};
use crate::story::Kind;
use crate::story::fact::Stance;
use crate::story::settings::last_part;
use crate::view::Record;

const REVEALED: &str = "Revealed";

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
    /// Only the bullet, paragraph or comment that holds these words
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
        let words = match (&self.section, &self.property, &self.quote) {
            (_, Some(key), _) => reveal_property(draft, &note, key)?,
            (Some(_), ..) | (.., Some(_)) => self.reveal_text(draft, &note)?,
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
                return Err(Error::new(Code::NotAllowed, format!("{} is not secret", note.name))
                    .in_file(&note.shown_path)
                    .with_hint("name a `section`, `property` or `quote`; `secrets --gm` lists them"));
            }
        };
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
        return Err(Error::new(Code::NotAllowed, format!("{} would still be secret", old.name))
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
                            &format!("had seemed {}", fields::display(mask)),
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
    Ok(format!("{public}: {}", fields::display(value)))
}

impl Reveal {
    fn reveal_text(&self, draft: &mut Draft, note: &Record) -> Result<String> {
        let file = draft.open(&note.path)?;
        let (body, start) = (file.note.body(), file.note.body_start());
        let secrets = secret::spans(body, file.note.outline(), &draft.campaign().settings().secrets);
        let wanted =
            self.section.as_ref().or(self.quote.as_ref()).map(|words| words.trim()).unwrap_or_default();
        let found = if self.section.is_some() {
            by_heading(&file.note, &secrets, wanted)
        } else {
            by_quote(body, &secrets, wanted)
        };
        let (secret, part) = match found.as_slice() {
            [only] => only.clone(),
            [] => return Err(no_such_part(note, wanted)),
            _ => {
                return Err(Error::new(
                    Code::AmbiguousName,
                    format!("{} secret parts match `{wanted}`", found.len()),
                )
                .in_file(&note.path)
                .with_hint("use a `quote` that only one has"));
            }
        };
        let mut edit = |span: Range<usize>, with: &str| {
            draft.edit_text(&note.path, start + span.start..start + span.end, with, None)
        };
        let (span, marker) = (secret.span.clone(), secret.marker.clone());
        let inner = match secret.rule {
            // One point of a secret section leaves it, and the rest stays hidden.
            Rule::Section | Rule::Callout if part != span => {
                edit(part.clone(), "")?;
                let lines = body[part.clone()].trim_end().lines().map(|line| {
                    if secret.rule == Rule::Callout { line.trim_start_matches(['>', ' ']) } else { line }
                });
                draft.append(
                    &note.path,
                    REVEALED,
                    &draft.contained(&lines.collect::<Vec<_>>().join("\n"), 2),
                )?;
                part
            }
            Rule::Comment => {
                let (open, close) =
                    if body[span.start..].starts_with("%%") { ("%%", "%%") } else { ("<!--", "-->") };
                let inner = &body[span.start + open.len()..span.end];
                edit(span.clone(), inner.strip_suffix(close).unwrap_or(inner).trim())?;
                span.start + open.len()..span.end - if inner.ends_with(close) { close.len() } else { 0 }
            }
            rule => {
                let line = body[marker.clone()].trim_end();
                let words = match (
                    rule,
                    file.note.outline().headings.iter().find(|heading| heading.span == marker),
                ) {
                    (Rule::Section, Some(heading)) => format!("{} {REVEALED}", "#".repeat(heading.level)),
                    (Rule::Callout, _) => {
                        format!("{}[!note] {REVEALED}", &line[..line.find(['[', '#']).unwrap_or(0)])
                    }
                    _ => format!("**{REVEALED}:**"),
                };
                edit(marker.start..marker.start + line.len(), &words)?;
                marker.end..span.end
            }
        };
        let told = Note::parse(format!("\n{}", &body[inner]));
        Ok(prose::flat(&secret::without(told.body(), draft.hidden_in(&told))))
    }
}

/// Each secret part with this heading, or a subsection of one with it.
fn by_heading(note: &Note, secrets: &[SecretSpan], title: &str) -> Vec<(SecretSpan, Range<usize>)> {
    let key = crate::note::words::name_key(title);
    let part = |secret: &SecretSpan| {
        let marker = crate::note::words::name_key(&note.body()[secret.marker.clone()]);
        let inner = note
            .outline()
            .headings
            .iter()
            .find(|heading| secret.span.contains(&heading.span.start) && heading.is_titled(title));
        let named =
            !key.is_empty() && (marker == key || (secret.rule == Rule::Callout && marker.ends_with(&key)));
        let span = if named {
            secret.span.clone()
        } else {
            inner.map(|heading| heading.span.start..heading.end.min(secret.span.end))?
        };
        Some((secret.clone(), span))
    };
    secrets.iter().filter_map(part).collect()
}

/// Each secret part that holds the words, with the bullet or paragraph of it that does.
fn by_quote(body: &str, secrets: &[SecretSpan], quote: &str) -> Vec<(SecretSpan, Range<usize>)> {
    let holds = |span: &Range<usize>| {
        !quote.is_empty()
            && plain::one_line(&body[span.clone()])
                .to_lowercase()
                .contains(&plain::one_line(quote).to_lowercase())
    };
    let mut found = Vec::new();
    for secret in secrets.iter().filter(|secret| holds(&secret.span)) {
        let mut points: Vec<Range<usize>> = Vec::new();
        let from = secret.marker.end;
        for (at, line) in crate::note::lines(&body[from..secret.span.end])
            .filter(|_| matches!(secret.rule, Rule::Section | Rule::Callout))
        {
            let (at, lead) = (from + at, Lead::of(line));
            match points.last_mut() {
                _ if lead.text.trim().is_empty() || lead.text.starts_with('#') => {}
                Some(last) if last.end == at && (!lead.bullet || lead.indent > 1) => last.end += line.len(),
                _ => points.push(line_start(body, at)..at + line.len()),
            }
        }
        match secret.rule {
            Rule::Section | Rule::Callout => {
                found.extend(points.into_iter().filter(holds).map(|point| (secret.clone(), point)))
            }
            _ => found.push((secret.clone(), secret.span.clone())),
        }
    }
    found
}

fn no_such_part(note: &Record, words: &str) -> Error {
    Error::new(Code::UnknownName, format!("{} has no secret part that matches `{words}`", note.name))
        .in_file(&note.shown_path)
        .with_hint("`secrets --gm` lists what is hidden")
}

//! Mends the references to a note that has moved or been merged, in hidden notes too.

use std::rc::Rc;

use serde_json::Value;

use crate::change::FieldPath;
use crate::draft::Draft;
use crate::error::Result;
use crate::note::link::{self, Link};
use crate::note::words::name_key;
use crate::story::Kind;
use crate::story::reference::{self, Reference};
use crate::view::{Campaign, Record};

/// Makes all that led to `old` in `before` lead to `new`.
pub fn redirect(draft: &mut Draft, before: &Campaign, old: &Record, new: &Rc<Record>) -> Result<()> {
    let Some(mentions) = before.row(&old.path).map(|row| row.mentions(true)) else { return Ok(()) };
    let link = draft.link(new);
    let redirect = Redirect { before, old, new, handle: &link[2..link.len() - 2] };
    for note in
        draft.campaign().gm().records(|row| mentions(row) && !row.is(crate::index::row::Mark::Unwritten))
    {
        draft.in_passing(&note, |draft| redirect.mend(draft, &note))?;
    }
    Ok(())
}

struct Redirect<'a> {
    before: &'a Campaign,
    old: &'a Record,
    new: &'a Record,
    handle: &'a str,
}

impl Redirect<'_> {
    fn mend(&self, draft: &mut Draft, note: &Rc<Record>) -> Result<()> {
        for (key, value) in &note.fields {
            let mended = self.value(&note.path, key, value);
            if mended != *value && !crate::note::fields::same_key(key, "name") {
                draft.unseen(|draft| draft.put(&note.path, &FieldPath::of(key), Some(mended), false))?;
            }
        }
        let Some(file) = draft.campaign().file(&note.path)? else { return Ok(()) };
        let (body, start) = (file.note.body(), file.note.body_start());
        for link in link::find(body).iter().rev().filter(|link| !file.note.outline().in_code(link.span.start))
        {
            if let Some(mended) = self.link(&note.path, body, link, !note.secret) {
                draft.unseen(|draft| {
                    draft.edit_text(&note.path, start + link.span.start..start + link.span.end, &mended, None)
                })?;
            }
        }
        Ok(())
    }

    fn leads_to_old(&self, from: &str, reference: &Reference, kinds: &[Kind]) -> bool {
        let from =
            if from == self.new.path && self.before.row(from).is_none() { &self.old.path } else { from };
        !reference.target.is_empty()
            && self.before.target(from, reference, kinds).is_some_and(|row| row.path == self.old.path)
    }

    fn link(&self, from: &str, text: &str, link: &Link, in_public_prose: bool) -> Option<String> {
        let reference = Reference { target: link.target.clone(), words: String::new(), linked: true };
        self.leads_to_old(from, &reference, Kind::ANY).then_some(())?;
        let target = match (link.wiki, link.target.contains('/')) {
            (true, false) => self.handle.to_owned(),
            (true, true) => self.new.path.trim_end_matches(".md").to_owned(),
            (false, _) => relative(from, &self.new.path)
                .replace('%', "%25")
                .replace(' ', "%20")
                .replace('(', "%28")
                .replace(')', "%29"),
        };
        let tail = &text[link.target_span.end..link.span.end];
        // The narrator reads a link to a secret note as its words, so those must not change.
        let keeps_words =
            in_public_prose && self.new.secret && link.wiki && link.label.is_none() && !link.embed;
        let in_table = text[crate::note::line_start(text, link.span.start)..].trim_start().starts_with('|');
        let tail = if keeps_words {
            format!("{}{}{}]]", tail.trim_end_matches(']'), if in_table { "\\|" } else { "|" }, link.words())
        } else {
            tail.to_owned()
        };
        Some(format!("{}{target}{tail}", &text[link.span.start..link.target_span.start]))
    }

    fn value(&self, from: &str, key: &str, value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.value(from, key, item)).collect(),
            Value::Object(map) => {
                map.iter().map(|(key, value)| (key.clone(), self.value(from, key, value))).collect()
            }
            Value::String(text) => match reference::in_text(text).as_slice() {
                [bare] if !bare.linked => {
                    let kinds = reference::accepted_kinds(key).unwrap_or(Kind::ANY);
                    let by_name = *text == self.old.name
                        || (name_key(text) != name_key(self.old.id()) && !text.contains('/'));
                    match !reference::holds_words(key) && self.leads_to_old(from, bare, kinds) {
                        true if by_name && *text != self.old.id() => self.new.name.clone().into(),
                        true => self.handle.into(),
                        false => value.clone(),
                    }
                }
                _ => link::rewritten(text, |link| self.link(from, text, link, false)).into(),
            },
            _ => value.clone(),
        }
    }
}

/// The way from the folder of one note to another note.
fn relative(from: &str, to: &str) -> String {
    let (from, to): (Vec<&str>, Vec<&str>) = (from.split('/').collect(), to.split('/').collect());
    let shared = from[..from.len() - 1].iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
}

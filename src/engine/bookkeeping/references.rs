//! Mends the references to a note that has moved or been merged, in hidden notes too.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::link::{self, Link};
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::model::NotePath;
use crate::model::reference::{self, Reference};
use crate::search::row::{NameKind, RowFlag};
use crate::storage::change::FieldPath;

/// Makes all that led to `old` in `before` lead to `new`.
pub fn redirect(
    transaction: &mut Transaction,
    before: &Campaign,
    old: &Record,
    new: &Arc<Record>,
) -> Result<()> {
    let link = transaction.link(new);
    Redirect { before, old, new, handle: &link[2..link.len() - 2], pins: false }.run(transaction)
}

/// Where a public note has taken a secret note's name, spells out the references to the secret one,
/// which would otherwise lead to the public note and come into view.
pub fn pin_hidden(transaction: &mut Transaction, before: &Campaign, first_change: usize) -> Result<()> {
    let paths: BTreeSet<NotePath> =
        transaction.changes()[first_change..].iter().map(|change| change.path_after().to_owned()).collect();
    let now = transaction.campaign().clone();
    let is_new_name = |path: &str, key: &str| {
        before.named(key).iter().all(|(naming, row)| row.path != path || *naming == NameKind::Trigger)
    };
    let rows = paths.iter().filter_map(|path| now.narrator().row(path));
    let keys = rows.flat_map(|row| {
        row.names().filter(|(naming, key)| *naming < NameKind::Trigger && is_new_name(&row.path, key))
    });
    let namesakes = keys
        .flat_map(|(_, key)| now.named(key))
        .filter(|(naming, row)| *naming < NameKind::Trigger && row.is(RowFlag::Secret));
    for secret in namesakes.filter_map(|(_, row)| now.gm().record(&row.path)) {
        let pin = Redirect {
            before,
            old: &secret,
            new: &secret,
            handle: secret.path.trim_end_matches(".md"),
            pins: true,
        };
        transaction
            .as_bookkeeping(|transaction| transaction.with_gm_access(|transaction| pin.run(transaction)))?;
    }
    Ok(())
}

struct Redirect<'a> {
    before: &'a Campaign,
    old: &'a Record,
    new: &'a Record,
    handle: &'a str,
    /// Bare names become links too.
    pins: bool,
}

impl Redirect<'_> {
    fn run(&self, transaction: &mut Transaction) -> Result<()> {
        let Some(mentions) = self.before.row(&self.old.path).map(|row| row.referrer_test(true)) else {
            return Ok(());
        };
        let notes = transaction.campaign().gm().records(|row| mentions(row) && !row.is(RowFlag::Unwritten));
        for note in notes.iter().filter(|note| !self.pins || self.before.row(&note.path).is_some()) {
            transaction.apply_side_effect(note, |transaction| self.mend(transaction, note))?;
        }
        Ok(())
    }

    fn mend(&self, transaction: &mut Transaction, note: &Arc<Record>) -> Result<()> {
        for (key, value) in &note.fields {
            let mended = self.value(&note.path, key, value);
            if mended != *value && !crate::markdown::fields::same_key(key, "name") {
                transaction.with_gm_access(|transaction| {
                    transaction.put(&note.path, &FieldPath::of(key), Some(mended), false)
                })?;
            }
        }
        let Some(file) = transaction.campaign().file(&note.path)? else { return Ok(()) };
        let (body, start) = (file.note.body(), file.note.body_start());
        for link in link::find(body).iter().rev().filter(|link| !file.note.outline().in_code(link.span.start))
        {
            if let Some(mended) = self.link(&note.path, body, link, !note.secret) {
                transaction.with_gm_access(|transaction| {
                    transaction.edit_text(
                        &note.path,
                        start + link.span.start..start + link.span.end,
                        &mended,
                        None,
                    )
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
        let renamed = tail.replace(
            &format!("|{}]]", self.old.name),
            &format!("|{}]]", self.new.name.replace(['[', ']', '|'], " ")),
        );
        let tail = if self.before.special_note("open-threads").is_some_and(|summary| summary.path == from) {
            &renamed
        } else {
            tail
        };
        // The narrator reads a link to a secret note as its words, so those must not change.
        let keeps_words =
            in_public_prose && self.new.secret && link.wiki && link.label.is_none() && !link.embed;
        let in_table =
            text[crate::markdown::line_start(text, link.span.start)..].trim_start().starts_with('|');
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
                        true if self.pins => format!("[[{}]]", self.handle).into(),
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

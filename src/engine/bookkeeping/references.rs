//! Mends the references to a note that has moved or been merged, in hidden notes too.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::same_key;
use crate::markdown::line_start;
use crate::markdown::link::{self, Link};
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::model::NotePath;
use crate::model::Property;
use crate::model::reference::{self, Reference};
use crate::search::row::{NameKind, RowFlag};
use crate::storage::change::FieldPath;

/// Makes every reference that led to `old` in `before` lead to `new`.
pub fn redirect(
    transaction: &mut Transaction,
    before: &Campaign,
    old: &Record,
    new: &Arc<Record>,
) -> Result<()> {
    let target = transaction.link_target(new);
    Redirect { before, old, new, target: &target, is_pinning: false }.run(transaction)
}

/// If a public note has just taken a secret note's name, rewrites the references to the secret one with
/// its whole path. They would otherwise lead to the public note, and so come into view.
pub fn pin_hidden(transaction: &mut Transaction, before: &Campaign, first_change: usize) -> Result<()> {
    let after = transaction.campaign().clone();
    if after.secrecy_version() == before.secrecy_version() {
        return Ok(());
    }
    let paths: BTreeSet<NotePath> =
        transaction.changes()[first_change..].iter().map(|change| change.path_after().clone()).collect();
    let had_name = |path: &str, name: &str| {
        before.named(name).iter().any(|(how, row)| row.path == path && *how < NameKind::Trigger)
    };
    let new_names = paths.iter().filter_map(|path| after.narrator().row(path)).flat_map(|row| {
        row.names().filter(|(how, name)| *how < NameKind::Trigger && !had_name(&row.path, name))
    });
    let secret_namesakes = new_names
        .flat_map(|(_, name)| after.named(name))
        .filter(|(how, row)| *how < NameKind::Trigger && row.is(RowFlag::Secret));
    for secret in secret_namesakes.filter_map(|(_, row)| after.gm().record(&row.path)) {
        let target = secret.path.trim_end_matches(".md");
        let pin = Redirect { before, old: &secret, new: &secret, target, is_pinning: true };
        transaction
            .as_bookkeeping(|transaction| transaction.with_gm_access(|transaction| pin.run(transaction)))?;
    }
    Ok(())
}

struct Redirect<'a> {
    before: &'a Campaign,
    old: &'a Record,
    new: &'a Record,
    /// What goes between `[[` and `]]`.
    target: &'a str,
    /// True for [`pin_hidden`], which also turns bare names into links.
    is_pinning: bool,
}

impl Redirect<'_> {
    fn run(&self, transaction: &mut Transaction) -> Result<()> {
        let Some(old_row) = self.before.row(&self.old.path) else { return Ok(()) };
        let may_refer = old_row.referrer_test(true);
        for note in transaction.gm_view().records(|row| may_refer(row) && !row.is(RowFlag::Unwritten)) {
            // A reference in a note that this call made is meant for the public namesake.
            if self.is_pinning && self.before.row(&note.path).is_none() {
                continue;
            }
            transaction.apply_side_effect(&note, |transaction| {
                transaction.with_gm_access(|transaction| self.mend(transaction, &note))
            })?;
        }
        Ok(())
    }

    fn mend(&self, transaction: &mut Transaction, note: &Record) -> Result<()> {
        for (key, value) in note.fields.iter().filter(|(key, _)| !same_key(*key, Property::Name)) {
            let mended = self.mended_value(&note.path, key, value);
            if mended != *value {
                transaction.put(&note.path, &FieldPath::of(key), Some(mended), false)?;
            }
        }
        transaction.flush_appends()?;
        let Some(file) = transaction.file(&note.path)? else { return Ok(()) };
        let (body, start) = (file.note.body(), file.note.body_start());
        let links = link::find(body);
        let edits =
            links.iter().filter(|link| !file.note.outline().in_code(link.span.start)).filter_map(|link| {
                let mended = self.mended_link(&note.path, body, link, !note.secret)?;
                Some((start + link.span.start..start + link.span.end, mended))
            });
        transaction.replace_links(&note.path, edits.collect())
    }

    fn leads_to_old(&self, from: &str, reference: &Reference, kinds: &[Kind]) -> bool {
        // The moved note's own references were written at its old path.
        let from =
            if from == self.new.path && self.before.row(from).is_none() { &self.old.path } else { from };
        !reference.target.is_empty()
            && self.before.target(from, reference, kinds).is_some_and(|row| row.path == self.old.path)
    }

    /// The new text of a link in `text`, or `None` if it does not lead to the old note.
    fn mended_link(&self, from: &str, text: &str, link: &Link, is_in_public_prose: bool) -> Option<String> {
        let reference = Reference { target: link.target.clone(), display_text: String::new(), linked: true };
        if !self.leads_to_old(from, &reference, Kind::ANY) {
            return None;
        }
        let target = if !link.wiki {
            // Only these would end the link or be decoded. Obsidian leaves other characters as they are.
            relative_path(from, &self.new.path)
                .replace('%', "%25")
                .replace(' ', "%20")
                .replace('(', "%28")
                .replace(')', "%29")
        } else if link.target.contains('/') {
            self.new.path.trim_end_matches(".md").to_owned()
        } else {
            self.target.to_owned()
        };
        let mut tail = text[link.target_span.end..link.span.end].to_owned();
        if self.before.special_note("open-threads").is_some_and(|summary| summary.path == from) {
            let label = self.new.name.replace(['[', ']', '|'], " ");
            tail = tail.replace(&format!("|{}]]", self.old.name), &format!("|{label}]]"));
        }
        // The narrator reads a link to a secret note as its words, so those must not change.
        if is_in_public_prose && self.new.secret && link.wiki && link.label.is_none() && !link.embed {
            let is_in_table = text[line_start(text, link.span.start)..].trim_start().starts_with('|');
            tail = format!(
                "{}{}{}]]",
                tail.trim_end_matches(']'),
                if is_in_table { "\\|" } else { "|" },
                link.display_text()
            );
        }
        Some(format!("{}{target}{tail}", &text[link.span.start..link.target_span.start]))
    }

    fn mended_value(&self, from: &str, key: &str, value: &Value) -> Value {
        match value {
            Value::Array(items) => items.iter().map(|item| self.mended_value(from, key, item)).collect(),
            Value::Object(map) => {
                map.iter().map(|(key, value)| (key.clone(), self.mended_value(from, key, value))).collect()
            }
            Value::String(text) => match reference::in_text(text).as_slice() {
                [bare] if !bare.linked => self.mended_bare_name(from, key, text, bare).into(),
                _ => link::replace_links(text, |link| self.mended_link(from, text, link, false)).into(),
            },
            _ => value.clone(),
        }
    }

    /// A bare id becomes the new id, and a bare name the new name.
    fn mended_bare_name(&self, from: &str, key: &str, text: &str, bare: &Reference) -> String {
        let kinds = reference::accepted_kinds(key).unwrap_or(Kind::ANY);
        if reference::is_descriptive_property(key) || !self.leads_to_old(from, bare, kinds) {
            return text.to_owned();
        }
        if self.is_pinning {
            return format!("[[{}]]", self.target);
        }
        let is_name =
            text == self.old.name || (name_key(text) != name_key(self.old.id()) && !text.contains('/'));
        if is_name && text != self.old.id() { self.new.name.clone() } else { self.target.to_owned() }
    }
}

/// The path from the folder of one note to another note.
fn relative_path(from: &str, to: &str) -> String {
    let (from, to): (Vec<&str>, Vec<&str>) = (from.split('/').collect(), to.split('/').collect());
    let shared = from[..from.len() - 1].iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
}

//! The check that every write passes before it is committed or shown as a dry run.
//!
//! It compares what the narrator could see before the write with what they can see after. A character
//! sees a part of what the narrator does, so this guards characters too. It knows nothing of how the
//! commands work, so a mistake in one of them ends in a refusal and not in a leak.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::{self, Key};
use crate::markdown::secret_words::is_flag_key;
use crate::markdown::{Fields, prose, words};
use crate::model::{Kind, NotePath, Property};
use crate::search::row::RowFlag;
use crate::storage::change::{CallRecord, Change, Op};

/// The properties that can make a whole note secret, besides flags such as `secret` and `visibility`.
const MARKERS: [Property; 2] = [Property::Tags, Property::Tag];
/// A hidden phrase of this many words does not turn up in public by chance.
const DISTINCTIVE_WORDS: usize = 6;

/// Fails if `changes` reveal a secret or hide a note without permission. A
/// summary or remark that repeats a secret is marked secret.
pub fn check(
    start: &Campaign,
    end: &Campaign,
    changes: &[Change],
    calls: &mut [CallRecord],
    gm: bool,
) -> Result<()> {
    let mut notes = touched_notes(changes, calls, gm);
    let mut is_a_note_revealed = false;
    for (path, note) in &notes {
        let is_secret = |campaign: &Campaign, path: &str| Some(campaign.row(path)?.is(RowFlag::Secret));
        let (was_secret, is_secret) = (is_secret(start, &note.origin), is_secret(end, path));
        is_a_note_revealed |= note.may_change_secrecy && was_secret == Some(true) && is_secret != Some(true);
        match (was_secret, is_secret) {
            _ if note.may_change_secrecy => {}
            (Some(false), Some(true)) if !note.may_be_tagged => return Err(would_hide(&note.origin)),
            (Some(true), Some(false)) => return Err(would_reveal(gm.then_some(&note.origin))),
            _ => {}
        }
    }
    if start.secrecy_version() != end.secrecy_version() {
        for path in referrers_of_shadowed_secrets(start, end, &notes) {
            notes.entry(path.clone()).or_insert(TouchedNote { origin: path, ..TouchedNote::default() });
        }
    }

    let guarded = notes.values().filter(|note| !note.may_change_secrecy);
    let hidden_before: Vec<Phrase> = guarded.flat_map(|note| hidden_phrases(start, &note.origin)).collect();
    if hidden_before.is_empty() {
        return Ok(());
    }
    let supplied = words_supplied(calls);
    let (visible_before, newly_visible) = compare_visible(start, end, &notes);
    let newly_visible_text: String = newly_visible.iter().map(String::as_str).collect();
    let is_new_to_caller =
        |phrase: &&Phrase| !supplied.contains(&phrase.words) && !visible_before.holds(&phrase.words);
    let is_still_hidden = |phrase: &Phrase| {
        notes.keys().flat_map(|path| hidden_phrases(end, path)).any(|other| other.words == phrase.words)
    };
    // Revealing a note also shows the properties that refer to it.
    for phrase in hidden_before.iter().filter(|phrase| !(is_a_note_revealed && phrase.is_in_property)) {
        let is_copied = phrase.is_distinctive && newly_visible_text.contains(&phrase.words);
        let is_uncovered = || newly_visible.contains(&phrase.words) && !is_still_hidden(phrase);
        if (is_copied || is_uncovered()) && is_new_to_caller(&phrase) {
            return Err(would_reveal(gm.then_some(&phrase.note)));
        }
    }

    let repeats_a_secret = |message: &str| {
        let message = padded_words(message);
        let mut repeated =
            hidden_before.iter().filter(|phrase| phrase.is_distinctive && message.contains(&phrase.words));
        repeated.any(|phrase| is_new_to_caller(&phrase) && !newly_visible_text.contains(&phrase.words))
    };
    for call in calls {
        call.secret = call.secret || repeats_a_secret(&call.summary);
        for remark in &mut call.remarks {
            remark.secret = remark.secret || repeats_a_secret(&remark.message);
        }
    }
    Ok(())
}

/// For a caller who is not the GM: `error`, unless it names a secret note or quotes a secret.
pub fn redact_error(start: &Campaign, changes: &[Change], calls: &[CallRecord], error: Error) -> Error {
    let text = format!("{} {}", error.message(), error.hint().unwrap_or_default());
    let (message, supplied) = (padded_words(&text), words_supplied(calls));
    let paths: BTreeSet<&str> =
        changes.iter().map(|change| change.note.as_str()).chain(error.path()).collect();
    let gives_away = |path: &str| {
        let is_secret = start.row(path).is_some_and(|row| row.is(RowFlag::Secret));
        let is_quoted = |phrase: Phrase| {
            phrase.is_distinctive && message.contains(&phrase.words) && !supplied.contains(&phrase.words)
        };
        (is_secret && (error.path() == Some(path) || text.contains(path)))
            || hidden_phrases(start, path).into_iter().any(is_quoted)
    };
    if paths.into_iter().any(gives_away) {
        return Error::new(error.code(), "the change cannot be made")
            .with_hint(hint::needs_gm("pass {} to see why"));
    }
    error
}

fn would_hide(path: &str) -> Error {
    Error::new(Code::RuledOut, "the change would make the whole note secret").in_file(path).with_hint(
        Hint::from("leave the secret tag out of the text").and(Hint::new(
            "to hide the note, use {}",
            [hint::tool("update_entity").setting("secret", true)],
        )),
    )
}

fn would_reveal(path: Option<&NotePath>) -> Error {
    let error = Error::new(Code::RuledOut, "the change would bring a secret into the open").with_hint(
        Hint::from("nothing was changed")
            .and(Hint::new("the GM can {} it first", [hint::tool("reveal")]))
            .or("make the change by hand"),
    );
    match path {
        Some(path) => error.in_file(path),
        None => error,
    }
}

#[derive(Default)]
struct TouchedNote {
    /// Its path before the write.
    origin: NotePath,
    /// `reveal` changed it, or an edit named one of its [`MARKERS`], or the GM undid or redid a change to it.
    may_change_secrecy: bool,
    /// `update-entity` added the caller's markdown to it, in which `#secret` is meant as a tag.
    may_be_tagged: bool,
}

/// Each note that the changes touch, by its path after them.
fn touched_notes(changes: &[Change], calls: &[CallRecord], gm: bool) -> BTreeMap<NotePath, TouchedNote> {
    let mut notes = BTreeMap::new();
    for change in changes {
        let mut note = notes
            .remove(&change.note)
            .unwrap_or(TouchedNote { origin: change.note.clone(), ..TouchedNote::default() });
        let names_a_marker = matches!(&change.op, Op::Field(edit)
            if edit.path.keys().any(|key| is_flag_key(key) || MARKERS.iter().any(|marker| fields::same_key(marker.key(), key))));
        let tool = calls.get(change.call).map(|call| call.tool.as_str());
        note.may_be_tagged |=
            matches!(tool, Some("update_entity" | "undo" | "redo")) && !change.is_bookkeeping;
        note.may_change_secrecy |= match tool {
            Some("reveal") => true,
            Some("undo" | "redo") => gm,
            _ => names_a_marker,
        };
        notes.insert(change.path_after().clone(), note);
    }
    notes
}

/// The untouched public notes in which the write may uncover a reference. A reference to a secret note is
/// hidden, but it comes into view, though its own note is not touched, if the secret note loses its name or a
/// public note takes it.
fn referrers_of_shadowed_secrets(
    start: &Campaign,
    end: &Campaign,
    notes: &BTreeMap<NotePath, TouchedNote>,
) -> Vec<NotePath> {
    let mut secrets = BTreeSet::new();
    for (path, note) in notes {
        let (old, new) = (start.row(&note.origin), end.row(path));
        if *path == note.origin && old.zip(new).is_some_and(|(old, new)| old.resolves_like(new)) {
            continue;
        }
        let names = new.iter().flat_map(|row| row.whole_and_short_names());
        let candidates = names.flat_map(|name| start.secrets_called(&name)).chain(old);
        secrets.extend(candidates.filter(|row| row.is(RowFlag::Secret)).map(|row| &row.path));
    }
    let origins: BTreeSet<&NotePath> = notes.values().map(|note| &note.origin).collect();
    let secrets = secrets.into_iter().filter_map(|path| start.gm().record(path));
    let referrers = secrets.flat_map(|secret| start.gm().referrers(&secret, Kind::ANY));
    referrers
        .filter(|note| !note.secret && !origins.contains(&note.path))
        .map(|note| note.path.clone())
        .collect()
}

/// One line of a note's text, or one text value of its properties.
struct Phrase {
    note: NotePath,
    /// As [`padded_words`] gives them.
    words: String,
    is_in_property: bool,
    is_distinctive: bool,
}

/// The words of `text` in lower case, with a space before and after each, so that `contains` finds whole words.
fn padded_words(text: &str) -> String {
    let mut result = String::from(" ");
    for span in words::spans(text) {
        result += &words::folded(&text[span]);
        result.push(' ');
    }
    result
}

fn text_values(properties: &Fields) -> Vec<&str> {
    let mut texts = Vec::new();
    let mut pending: Vec<&Value> = properties.values().collect();
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => texts.push(text.as_str()),
            Value::Array(items) => pending.extend(items),
            Value::Object(map) => pending.extend(map.values()),
            _ => {}
        }
    }
    texts
}

/// What the GM can read in a note and the narrator cannot.
fn hidden_phrases(campaign: &Campaign, path: &str) -> Vec<Phrase> {
    let Some(note) = campaign.gm().record(path) else { return Vec::new() };
    let public_fields = if note.secret { Fields::new() } else { campaign.redact_fields(path, &note.fields) };
    let phrase = |text: &str, is_in_property: bool| {
        let (text, block_id) = prose::split_block_id(text);
        let words = padded_words(text);
        // Commands word their lines alike in secret notes and public ones: "Day 5 · clock 1 → 2 of 6".
        let is_distinctive = block_id.is_none() && words.matches(' ').count() > DISTINCTIVE_WORDS;
        Phrase { note: note.path.clone(), words, is_in_property, is_distinctive }
    };
    let public_values: FxHashSet<_> = text_values(&public_fields).into_iter().collect();
    let values = text_values(&note.fields).into_iter().filter(|text| !public_values.contains(text));
    let mut phrases: Vec<Phrase> = values.map(|text| phrase(text, true)).collect();
    if note.secret {
        phrases.extend(note.body.lines().map(|line| phrase(line, false)));
    } else if let Some((row, file)) = campaign.row(path).and_then(|row| Some((row, campaign.file_of(row)?))) {
        for span in campaign.secret_spans(row, &file) {
            phrases.extend(file.note.body()[span].lines().map(|line| phrase(line, false)));
        }
    }
    phrases.retain(|phrase| phrase.words != " ");
    phrases
}

/// Notes as the narrator saw them.
struct Visible(Vec<Arc<Record>>);

impl Visible {
    fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|note| note.body.lines().chain(text_values(&note.fields)))
    }

    fn holds(&self, words: &str) -> bool {
        self.texts().any(|text| padded_words(text).contains(words))
    }
}

/// What the narrator saw of the notes before, and the folded phrases that they see only now.
fn compare_visible(
    start: &Campaign,
    end: &Campaign,
    notes: &BTreeMap<NotePath, TouchedNote>,
) -> (Visible, FxHashSet<String>) {
    let before = Visible(notes.values().filter_map(|note| start.narrator().record(&note.origin)).collect());
    let after = Visible(notes.keys().filter_map(|path| end.narrator().record(path)).collect());
    let old_texts: FxHashSet<&str> = before.texts().collect();
    let new_texts = after.texts().filter(|text| !old_texts.contains(text));
    let newly_visible = new_texts.map(|text| padded_words(prose::split_block_id(text).0)).collect();
    (before, newly_visible)
}

/// The caller's own words. They are not secret from the caller, even if a secret has them too.
fn words_supplied(calls: &[CallRecord]) -> String {
    let words = |call: &CallRecord| {
        padded_words(&fields::display(&call.args)) + &padded_words(call.reason.as_deref().unwrap_or_default())
    };
    calls.iter().map(words).collect()
}

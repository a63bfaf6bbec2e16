//! People and places that a model names before it has added them.

use std::slice;
use std::sync::Arc;

use crate::commands::people::create_entity::CreateEntity;
use crate::engine::command::WriteCommand;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Caller, Code, Hint, Result, hint};
use crate::markdown::words::name_key;
use crate::model::Kind;

/// More words than this are a description.
const MAX_NAME_WORDS: usize = 8;
const MAX_CANDIDATES: usize = 8;
/// What a model writes where it has no name to give.
const PLACEHOLDERS: [&str; 9] =
    ["unknown", "none", "null", "nowhere", "nobody", "here", "same", "various", "party"];

/// True for a model that calls tools. It is false for the state reader, which adds new names in a separate
/// stage.
pub fn may_create_notes(transaction: &Transaction) -> bool {
    transaction.is_models_call && transaction.caller != Caller::Reader
}

/// True if `name` matches no note, and a note may be made for it. A name that resembles another note's is an
/// error. An id such as `pier-ten` is never new, since an id implies that the note exists.
pub fn is_new(transaction: &mut Transaction, name: &str, kinds: &[Kind]) -> Result<bool> {
    let name = name.trim();
    let is_id = name.contains(['/', '[', '_'])
        || (name.contains('-') && !name.contains(|c: char| c == ' ' || c.is_uppercase()));
    let is_name = name.contains(char::is_alphabetic)
        && name.split_whitespace().count() <= MAX_NAME_WORDS
        && !PLACEHOLDERS.contains(&name_key(name).as_str());
    if !may_create_notes(transaction) || is_id || !is_name {
        return Ok(false);
    }
    let error = match transaction.find(name, kinds) {
        Err(error) if error.code() == Code::UnknownName => error,
        _ => return Ok(false),
    };
    if !transaction.view().candidates(name, Kind::ANY).is_empty() {
        return Err(error);
    }
    let mut near = transaction.notes_named_like(name, kinds);
    near.truncate(MAX_CANDIDATES);
    if near.is_empty() {
        return Ok(true);
    }
    let advice = Hint::from(format!("did you mean `{}`?", near.join("` or `")))
        .joined(" ", Hint::new("If not, add it with {} first", [hint::tool("create_entity")]));
    Err(error.with_hint(advice).with_candidates(near))
}

/// Makes an empty note, and says so in the receipt.
pub fn add(transaction: &mut Transaction, name: &str, kind: Kind) -> Result<()> {
    let create = CreateEntity { r#type: kind.to_string(), name: name.to_owned(), ..CreateEntity::default() };
    let summary = create.plan(transaction)?;
    let advice = Hint::new("{} can describe it", [hint::tool("update_entity")]);
    let effect = Hint::from(format!("{summary}, since no note had that name")).and(advice);
    transaction.report_effect(effect.render(&transaction.caller));
    Ok(())
}

/// Like [`Transaction::find`], but creates a location's note if a model gives a new name for one.
pub fn find_or_add(transaction: &mut Transaction, name: &str, kinds: &[Kind]) -> Result<Arc<Record>> {
    if kinds == [Kind::Location] && is_new(transaction, name, kinds)? {
        add(transaction, name, Kind::Location)?;
    }
    transaction.find(name, kinds)
}

/// The notes that a fact or a thread concerns. A model may list things that have no note, such as "the
/// bell", and those are left out with a warning.
pub fn find_subjects(transaction: &mut Transaction, names: &[String]) -> Result<Vec<Arc<Record>>> {
    let mut subjects = Vec::new();
    for name in names {
        match transaction.find_all(slice::from_ref(name), Kind::ANY) {
            Ok(mut notes) => {
                notes.retain(|note| !subjects.contains(note));
                subjects.append(&mut notes);
            }
            Err(error)
                if error.code() == Code::UnknownName
                    && may_create_notes(transaction)
                    && !name.trim().is_empty() =>
            {
                transaction.advise(
                    "not-linked",
                    format!("{}, so it is not linked", error.message()),
                    error.advice(),
                );
            }
            Err(error) => return Err(error),
        }
    }
    Ok(subjects)
}

//! Replaces words in a note's text, or in a property that holds a sentence.

use std::sync::Arc;

use crate::commands::shared::properties::{NoteAge, PropertyEditor};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::same_key;
use crate::markdown::{literal, plain};
use crate::model::{Property, reference};

pub struct Correction<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub section: Option<&'a str>,
}

impl Correction<'_> {
    /// Makes the correction at the one place that has the old words. Returns a phrase for each change.
    pub fn apply(&self, transaction: &mut Transaction, note: &Arc<Record>) -> Result<Vec<String>> {
        if self.old.trim().is_empty() {
            return Err(Error::new(Code::InvalidValue, "the words to replace are blank")
                .in_argument("replace")
                .with_hint("give them exactly as the note has them"));
        }
        let in_body = transaction.find_in_body(note, self.old, self.section)?;
        let in_properties = self.find_in_properties(transaction, note);
        match (in_body.as_slice(), in_properties.as_slice()) {
            ([range], []) => {
                transaction.replace_in_body(&note.path, range.clone(), self.new)?;
                Ok(vec![format!("\"{}\" → \"{}\"", excerpt(self.old), excerpt(self.new))])
            }
            ([], [(key, text)]) => {
                let corrected = text.replacen(self.old, &literal::property(self.new), 1);
                let mut editor = PropertyEditor::new(transaction, note, NoteAge::Existing);
                editor.set(key, &corrected.into())?;
                editor.finish()
            }
            _ => Err(self.refusal(note, in_body.len() + in_properties.len())),
        }
    }

    /// The key and the text of a property, once for each time that it has the old words.
    fn find_in_properties<'n>(&self, transaction: &Transaction, note: &'n Record) -> Vec<(&'n str, &'n str)> {
        if self.section.is_some() {
            return Vec::new();
        }
        let texts = note.fields.iter().filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)));
        let is_prose = |(key, text): &(&str, &str)| {
            text.contains(' ')
                && !same_key(*key, Property::Name)
                && reference::accepted_kinds(*key).is_none()
                && !transaction.is_in_body(&note.path, key)
        };
        texts
            .filter(is_prose)
            .flat_map(|(key, text)| text.matches(self.old).map(move |_| (key, text)))
            .collect()
    }

    fn refusal(&self, note: &Record, count: usize) -> Error {
        let old = excerpt(self.old);
        if count == 0 {
            let show = hint::tool("show").on("name", note.id());
            let advice = Hint::from("give the words exactly, with their capitals and markup")
                .and(Hint::new("{} has the text", [show]));
            let place = self.section.map(|title| format!(" under `{title}`")).unwrap_or_default();
            return Error::new(Code::NotHeld, format!("the text of {} has no `{old}`{place}", note.name))
                .in_argument("replace")
                .with_hint(advice);
        }
        let advice =
            Hint::from("add the words around it").or(Hint::new("name its {}", [hint::argument("section")]));
        Error::new(Code::InvalidValue, format!("the text of {} has `{old}` {count} times", note.name))
            .in_argument("replace")
            .with_hint(advice)
    }
}

fn excerpt(text: &str) -> String {
    plain::shortened(&plain::one_line(text), 80)
}

//! Edits one of Palimpsest's properties wherever a note keeps it, using the note's own keys and words.

use serde_json::Value;

use super::{FieldEdit, FieldPath, LineEdit, TextEdit, Written};
use crate::error::Result;
use crate::markdown::Note;
use crate::markdown::fields::{self, Lookup, same_key, same_value};
use crate::model::dialect::{Translator, Write};
use crate::model::identity::{Identity, strip_comments};
use crate::model::{Property, Status};

/// A note that is being edited, place by place.
struct Draft<'a> {
    start: &'a Translator<'a>,
    /// `None` until the first edit.
    edited: Option<Note>,
    written: Vec<Written>,
}

impl FieldEdit {
    /// Like [`Self::make`], for a `path` in Palimpsest's names. The edit's values are in Palimpsest's words
    /// too, so that history reads alike in every vault.
    pub fn make_translated(
        note: &Translator<'_>,
        path: &FieldPath,
        value: Option<Value>,
    ) -> Result<Option<(String, Self)>> {
        let mut draft = Draft { start: note, edited: None, written: Vec::new() };
        let values = note.all_values();
        match &value {
            _ if !path.is_top_level() => {
                let mut edited = values.clone();
                path.put(&mut edited, value.clone())
                    .map_err(|error| error.at_line(note.note.line_of(path.key())))?;
                draft.set(path.key(), edited.raw(path.key()), Some((path, &value)))?;
            }
            _ if same_key(path.key(), Property::Status) => draft.set_status(value.as_ref())?,
            _ => draft.set(path.key(), value.as_ref(), None)?,
        }
        let Draft { edited: Some(edited), written, .. } = draft else { return Ok(None) };
        let reread = || note.rereading(&edited).all_values();
        // Adding to `role:: cook` gives `cook, smith`, which reads back as one value and not as a list. Undo
        // could not find the new entry in it, so the whole field is recorded.
        let is_addition_to_line = matches!(&written[..], [Written::Line(_)]) && path.get(&values).is_none();
        let is_lost_in_line = is_addition_to_line && path.leading_to(value.as_ref()).get(&reread()).is_none();
        let whole_field = FieldPath::of(path.key());
        let path = if is_lost_in_line { &whole_field } else { path };
        let before = path.get(&values).cloned();
        let after = if path.is_top_level() { path.get(&reread()).cloned() } else { value };
        let edit = match &written[..] {
            [Written::Property(only)]
                if only.path.is_same(path)
                    && only.before == before
                    && same_value(only.after.as_ref(), after.as_ref()) =>
            {
                Self { path: path.clone(), ..only.clone() }
            }
            _ => {
                Self { path: path.clone(), before, after, delta: false, source: Default::default(), written }
            }
        };
        Ok(Some((edited.text().to_owned(), edit)))
    }
}

impl Draft<'_> {
    fn note(&self) -> &Note {
        self.edited.as_ref().unwrap_or(self.start.note)
    }

    fn record(&mut self, text: &str, written: Written) {
        self.edited = Some(self.note().with_replaced(0..self.note().text().len(), text));
        self.written.push(written);
    }

    fn set_status(&mut self, value: Option<&Value>) -> Result<()> {
        let (start, key) = (self.start, Property::Status.as_str());
        let word = value.and_then(fields::text);
        let status = word.as_ref().and_then(|word| start.settings.status_of_word(&strip_comments(word)));
        let Some(status) = status.filter(|_| !start.settings.secrets.is_secret_property(key)) else {
            return self.set(key, value, None);
        };
        for (other_key, other_value) in start.status_writes(status) {
            self.set(&other_key, if other_key == key { value } else { Some(&other_value) }, None)?;
        }
        // Flags alone cannot overrule a tag such as `#dead`, or hold a secret.
        let has_secret = word.is_some_and(|word| strip_comments(&word) != word);
        if has_secret || self.status() != status { self.set(key, value, None) } else { Ok(()) }
    }

    fn status(&self) -> Status {
        Identity::of(self.start.path, self.note(), self.start.settings, false).status
    }

    /// If only a part of `value` has changed, `part` is that part's path and new value. An edit to the
    /// frontmatter records only that part, so that undoing it leaves the other parts alone.
    fn set(
        &mut self,
        key: &str,
        value: Option<&Value>,
        part: Option<(&FieldPath, &Option<Value>)>,
    ) -> Result<()> {
        let writes = match &self.edited {
            Some(note) => self.start.rereading(note).writes(key, value)?,
            None => self.start.writes(key, value)?,
        };
        for write in writes {
            match write {
                Write::Property { key, value } => {
                    let (path, value) = match part {
                        Some((path, value)) => (path.with_key(&key), value.clone()),
                        None => (FieldPath::of(&key), value),
                    };
                    if let Some((text, edit)) =
                        FieldEdit::make(self.start.path, self.note().text(), &path, value)?
                    {
                        self.record(&text, Written::Property(edit));
                    }
                }
                Write::Lines { span, text } => {
                    let (note, start) = (self.note(), self.note().body_start());
                    let section =
                        note.outline().headings.iter().rfind(|heading| heading.span.end <= span.start);
                    let title = section.map(|heading| heading.title.as_str());
                    let (text, edit) =
                        TextEdit::make(note.text(), start + span.start..start + span.end, &text, title);
                    self.record(&text, Written::Lines(edit));
                }
                Write::Text { span, text } if self.note().body()[span.clone()] == text => {}
                Write::Text { span, text: line } => {
                    let does_not_fit = self.start.rereading(self.note()).does_not_fit(span.start, key);
                    let Some((text, edit)) = LineEdit::make(self.note(), span.clone(), &line) else {
                        return Err(does_not_fit);
                    };
                    self.record(&text, Written::Line(edit));
                    if !line.is_empty() && !self.reads_back(span.start, &line) {
                        return Err(does_not_fit);
                    }
                }
            }
        }
        Ok(())
    }

    /// False if the value would be read as something else, as one with a `]` would in `[role:: …]`.
    fn reads_back(&self, offset: usize, line: &str) -> bool {
        let fields = self.start.rereading(self.note()).own_fields();
        let mut here = fields.iter().filter(|field| field.span().start.abs_diff(offset) <= 1);
        here.any(|field| field.text == strip_comments(line))
    }
}

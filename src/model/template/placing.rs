//! Puts a new note's properties where its template or its neighbours have them: in a label, or under their key.

use serde_json::Value;

use super::{Form, Neighbour, NewNote};
use crate::markdown::fields::{Lookup, same_key};
use crate::markdown::outline::Outline;
use crate::markdown::{Fields, Note, line_end, secret};
use crate::model::dialect::{Replaced, Subject, Translator, Write};
use crate::model::identity::strip_comments;
use crate::model::{Property, Status};

/// The properties that every new note of a type starts with, and that a label can hold.
const WORDS: [Property; 2] = [Property::Status, Property::Priority];

impl Form {
    /// Adds the caller's properties, which are under our names. `body` is the caller's text.
    pub fn fill(&mut self, properties: &Fields, body: &str, new: &NewNote<'_>) {
        let outline = Outline::read(body);
        self.sections.retain(|section| outline.section(&section.title).is_none());
        let labelled: Vec<Property> = WORDS
            .into_iter()
            .filter(|key| properties.value(*key).is_some_and(|value| self.fill_label(*key, value, new)))
            .collect();
        for (key, value) in &new.settings.in_their_words(new.kind, properties) {
            let ours = new.our_key(key);
            let in_form = new.key_for(ours, &self.fields).cloned();
            let is_usual = |key: &&String| new.is_usual(|other| other.frontmatter.raw(*key).is_some());
            let usual = new
                .neighbours
                .iter()
                .filter_map(|other| new.key_for(ours, &other.frontmatter))
                .find(is_usual);
            let place = in_form.as_ref().or(usual);
            if place.is_none() && labelled.iter().any(|property| same_key(*property, ours)) {
                continue;
            }
            if key != Property::Status.as_str() || *value != Status::Active.as_str() {
                let place = place.unwrap_or(key);
                let value = if same_key(place, key) { value.clone() } else { new.word_under(place, value) };
                self.set(place, value);
            } else if self.fields.value(place.unwrap_or(key)).is_none() {
                // A note is active without saying so. The status is written only if the form has a place for
                // it, or a neighbour writes it.
                match (new.neighbours.iter().find_map(|other| new.active_word(other)), place) {
                    (Some((their_key, word)), _) => self.set(place.unwrap_or(their_key), word.into()),
                    (None, Some(place)) if in_form.is_some() || !same_key(place, key) => {
                        self.set(place, new.word_under(place, value));
                    }
                    (None, _) => {}
                }
            }
        }
    }

    /// Gives the form a blank label for each of these properties that most neighbours keep in one.
    pub fn add_usual_labels(&mut self, properties: &Fields, new: &NewNote<'_>) {
        for property in WORDS.into_iter().filter(|property| properties.value(*property).is_some()) {
            let label_in = |neighbour: &Neighbour| {
                let note = Note::parse(format!("\n{}", neighbour.body));
                let fields = new.translator(&note).own_fields();
                let field = fields.iter().find(|field| same_key(&field.key, property))?;
                let label = &note.body()[field.written.line_start..field.span().start];
                let label = &label[..label.find(": ").map_or(label.len(), |colon| colon + 1)];
                let is_whole =
                    label.matches("**").count().is_multiple_of(2) && !label.contains(['[', '(', '#']);
                let is_first = label.trim_end_matches([':', '*', '_', ' ']).ends_with(field.written.key);
                (is_whole && is_first && label.matches(':').count() <= 2).then(|| label.trim().to_owned())
            };
            if new.is_usual(|neighbour| label_in(neighbour).is_some()) {
                self.preamble.extend(new.neighbours.iter().find_map(label_in).map(|label| label + "\n"));
            }
        }
    }

    /// Returns false if the form has no blank label of its own for the property.
    fn fill_label(&mut self, property: Property, value: &Value, new: &NewNote<'_>) -> bool {
        let title = format!("# {}\n\n", new.name);
        let mut parts: Vec<&mut String> = vec![&mut self.preamble];
        parts.extend(self.sections.iter_mut().map(|section| &mut section.text));
        let note = Note::parse(parts.iter().fold(title.clone(), |text, part| text + part + "\n"));
        let writes = new.translator(&note).writes(property.as_str(), Some(value)).unwrap_or_default();
        let mut is_filled = false;
        // The writes are ordered from the end of the text, so applying one does not shift the next.
        for write in writes {
            let Write::Text { span, text } = write else { continue };
            let is_blank = note.body()[span.start..line_end(note.body(), span.start)].trim().is_empty();
            let mut offset = span.start.saturating_sub(title.len());
            for part in parts.iter_mut().filter(|_| is_blank) {
                if offset <= part.len() {
                    let space = if part[..offset].ends_with(' ') { "" } else { " " };
                    part.insert_str(offset, &format!("{space}{text}"));
                    is_filled = true;
                    break;
                }
                offset -= part.len() + 1;
            }
        }
        is_filled
    }
}

impl NewNote<'_> {
    fn translator<'n>(&'n self, note: &'n Note) -> Translator<'n> {
        let secrets = secret::spans(note.body(), note.outline(), &self.settings.secrets);
        let spans = secrets.into_iter().map(|secret| secret.span).collect();
        Translator::new("note.md", note, self.settings, self.kind, spans)
    }

    fn our_key<'k>(&'k self, key: &'k str) -> &'k str {
        self.settings.our_key(key, Subject { kind: self.kind, fields: &Fields::new() }).unwrap_or(key)
    }

    /// The key in `fields` that stands for one of ours.
    fn key_for<'f>(&self, ours: &str, fields: &'f Fields) -> Option<&'f String> {
        let keys = fields.keys().filter(|key| same_key(self.our_key(key), ours));
        keys.min_by_key(|key| !same_key(*key, ours))
    }

    /// A status or a priority in the language of its key. Any other value is returned as it is.
    fn word_under(&self, key: &str, value: &Value) -> Value {
        let property = WORDS.into_iter().find(|property| same_key(*property, self.our_key(key)));
        let word = property.zip(value.as_str()).and_then(|(property, word)| {
            let subject = Subject { kind: self.kind, fields: &Fields::new() };
            let ours = self.settings.our_word(property, word)?;
            Some(self.settings.their_word(property, ours, subject, Replaced { key, word: "" }))
        });
        word.map_or_else(|| value.clone(), Value::from)
    }

    /// The key and the word with which a neighbour's frontmatter says that it is active.
    fn active_word<'n>(&self, neighbour: &'n Neighbour) -> Option<(&'n String, String)> {
        neighbour.fields.value(Property::Status)?;
        let key = self.key_for(Property::Status.as_str(), &neighbour.frontmatter)?;
        let text = neighbour.frontmatter.text(key)?;
        let word = self.settings.general_word(Property::Status, &strip_comments(&text))?;
        (self.settings.status_of_word(&word) == Some(Status::Active)).then_some((key, word))
    }
}

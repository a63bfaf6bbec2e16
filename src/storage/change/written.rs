//! How an edit to one of Palimpsest's properties was written, in a note that has its own keys, words or
//! fields.
//!
//! Each part says enough to be reverted with no settings, which may have changed since.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{FieldEdit, TextEdit};
use crate::markdown::fields::same_key;
use crate::markdown::text_fields::{self, TextField};
use crate::markdown::{Note, indent_of, spliced};

/// One of the places that an edit changed.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Written {
    /// A property of the frontmatter, under the note's own key and in its own words.
    Property(FieldEdit),
    Line(LineEdit),
    /// Whole lines of the body, such as a bullet of an inventory.
    Lines(TextEdit),
}

/// A change to the value of a field in the body, such as `gold:: 40`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LineEdit {
    key: String,
    /// The title of the heading above the field.
    section: String,
    /// How many fields with this key come before it in that section.
    position: usize,
    pub before: String,
    pub after: String,
    /// The spaces and emphasis on each side of the value. They are stored only if the edit filled in or
    /// cleared the value, since only that changes them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    padding: Option<[String; 2]>,
    /// The first character of what followed the value in its field, such as the `(` of `(GM note: a spy)`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    followed_by: Option<char>,
}

impl LineEdit {
    /// Replaces the value at `span` of the body. Returns the note's new text and the edit, or `None` if no
    /// field's value starts there.
    pub fn make(note: &Note, span: Range<usize>, after: &str) -> Option<(String, Self)> {
        let (body, outline) = (note.body(), note.outline());
        let fields = text_fields::find(body, outline);
        let index = fields.iter().position(|field| field.value.start == span.start)?;
        let (key, section) = (fields[index].key, fields[index].section(outline));
        let is_alike = |field: &&TextField<'_>| same_key(field.key, key) && field.section(outline) == section;
        let padded = with_padding(body, &span);
        let padding = [padded.start..span.start, span.end..padded.end].map(|side| body[side].to_owned());
        let edit = Self {
            padding: (span.is_empty() != after.is_empty()).then_some(padding),
            followed_by: body
                .get(span.end..fields[index].value.end)
                .and_then(|rest| rest.trim_start().chars().next()),
            key: key.to_owned(),
            section: section.to_owned(),
            position: fields[..index].iter().filter(is_alike).count(),
            before: body[span.clone()].to_owned(),
            after: after.to_owned(),
        };
        // A blank field has no space after its colon, but a filled one does.
        let mut span = if after.is_empty() { with_emphasis(body, &span) } else { span };
        let mut text = after.to_owned();
        let follows_space = body[..span.start].ends_with(' ');
        if span.is_empty() && !follows_space {
            text.insert(0, ' ');
        } else if after.is_empty() && follows_space && !body[span.end..].starts_with(' ') {
            span.start -= 1;
        }
        let start = note.body_start();
        Some((spliced(note.text(), start + span.start..start + span.end, &text), edit))
    }

    /// Like [`Self::make`], to take this edit back.
    pub fn reverse(&self, note: &Note, span: Range<usize>, value: &str) -> Option<(String, Self)> {
        let (text, reversal) = Self::make(note, span.clone(), value)?;
        let Some([left, right]) = self.padding.as_ref().filter(|_| reversal.padding.is_some()) else {
            return Some((text, reversal));
        };
        let (start, padded) = (note.body_start(), with_padding(note.body(), &span));
        Some((
            spliced(note.text(), start + padded.start..start + padded.end, &[left, value, right].concat()),
            reversal,
        ))
    }

    /// Where the field's value is in the body today, without any secret that follows it.
    pub fn locate(&self, note: &Note) -> Option<Range<usize>> {
        let (body, outline) = (note.body(), note.outline());
        let mut fields = text_fields::find(body, outline);
        fields.retain(|field| same_key(field.key, &self.key));
        // With only one such field left, it may have been moved, or its heading reworded.
        let has_section = self.section.is_empty() || outline.section(&self.section).is_some();
        let holds = |field: &TextField<'_>, value: &str| {
            // `value` may go on past the field's own end, with a comment.
            let rest =
                body.get(field.value.start + value.len()..field.value.end).unwrap_or_default().trim_start();
            body[field.value.start..].starts_with(value)
                && (rest.is_empty()
                    || rest.starts_with(|c| "[<|{".contains(c) || Some(c) == self.followed_by))
        };
        if fields.len() > 1 || (has_section && !fields.iter().any(|field| holds(field, &self.after))) {
            fields.retain(|field| field.section(outline) == self.section);
        }
        let in_place = fields.get(self.position).or(fields.last());
        for value in [&self.after, &self.before] {
            if let Some(field) = in_place.into_iter().chain(&fields).find(|field| holds(field, value)) {
                return Some(field.value.start..field.value.start + value.len());
            }
        }
        in_place.map(|field| field.value.clone())
    }
}

/// `span` with the emphasis around it, as in `**cook**`.
fn with_emphasis(body: &str, span: &Range<usize>) -> Range<usize> {
    let is_around = |mark: &&str| body[..span.start].ends_with(mark) && body[span.end..].starts_with(mark);
    let length =
        text_fields::EMPHASIS.into_iter().find(is_around).filter(|_| !span.is_empty()).map_or(0, str::len);
    span.start - length..span.end + length
}

/// `span` with its emphasis, and the spaces and tabs on both sides of that.
fn with_padding(body: &str, span: &Range<usize>) -> Range<usize> {
    let span = with_emphasis(body, span);
    body[..span.start].trim_end_matches([' ', '\t']).len()..span.end + indent_of(&body[span.end..])
}

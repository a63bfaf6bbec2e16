//! Decides which fields in a note's body are about the note itself.
//!
//! `Status: Dead` under the title is the note's. Under "Her brother", or as one of five in a list, it is not.
//! Only the public part counts, so editing a secret changes nothing here.

use std::ops::Range;

use serde_json::Value;

use super::Translator;
use super::languages::{self, HEADING};
use super::mapping::NEVER_TRANSLATED;
use super::words::word_property;
use crate::markdown::fields::{normalised_key, same_key};
use crate::markdown::outline::{Heading, any_span_contains};
use crate::markdown::text_fields::{self, Form, TextField};
use crate::markdown::words::{name_key, same_name, words};
use crate::markdown::{line_end, link, literal};
use crate::model::wording::OwnSection;
use crate::model::{Kind, Property, Vocabulary, identity};

/// The properties that a label can give. `Outcome:` and `Type:` mean too many other things.
const LABELLED: &[Property] = {
    use Property::*;
    &[
        Status,
        Priority,
        Disposition,
        Temperament,
        Role,
        Location,
        Faction,
        Owner,
        Player,
        Class,
        Subclass,
        Level,
        Gold,
        Gp,
        Hp,
        HpCurrent,
        HpMax,
        Inventory,
        Conditions,
        Rarity,
        Stakes,
        NextStep,
        Impulse,
        DueDay,
        ClockFilled,
        ClockSegments,
        Complete,
        Completed,
        Dead,
        Deceased,
    ]
};
/// The properties whose commas separate the items of a list.
const LISTS: &[Property] = {
    use Property::*;
    &[
        Aliases, Allies, About, Conditions, Factions, Inventory, Involves, KnownBy, Members, Nearby, Present,
        Triggers,
    ]
};
/// The properties that hold maps, which do not fit in a line of text.
const MAPS: &[Property] = {
    use Property::*;
    &[Relationships, Links, Marks, Holders, Resources, SpellSlots, Extras, Months]
};
/// `Status: Largest settlement in the north` describes a place, and is not a status in our sense.
const MAX_WORDS_IN_A_STATUS: usize = 2;

/// A field in the body that is about the note itself.
#[derive(Debug, Clone)]
pub struct OwnField<'a> {
    /// Our name for it.
    pub key: String,
    pub written: TextField<'a>,
    /// The value as it is written, up to any secret in it.
    pub text: &'a str,
    /// False for a label that Palimpsest gives no meaning, such as `Age: 40`. That is changed in place
    /// like any other, but is not listed among the note's properties.
    pub is_property: bool,
}

impl OwnField<'_> {
    /// Where [`Self::text`] is, in the body.
    pub fn span(&self) -> Range<usize> {
        self.written.value.start..self.written.value.start + self.text.len()
    }

    /// True if commas split its value into entries.
    pub(super) fn is_list(&self) -> bool {
        Property::parse(&self.key).is_some_and(|property| LISTS.contains(&property))
    }

    /// The value as a number, a boolean, a list or text. It is `None` for a blank or a template's
    /// placeholder.
    pub fn value(&self) -> Option<Value> {
        let text = self.text;
        let is_in_brackets = text.starts_with('[') && text.ends_with(']') && link::find(text).is_empty();
        if text.is_empty() || text.starts_with("{{") || (is_in_brackets && text.len() > 3) {
            return None;
        }
        if self.is_list() {
            return Some(split_at_commas(text).into());
        }
        let scalar =
            serde_json::from_str(text).ok().filter(|value: &Value| !value.is_array() && !value.is_object());
        Some(scalar.unwrap_or_else(|| text.into()))
    }
}

/// Splits at commas, except those inside brackets and in a number such as `1,000`.
pub(super) fn split_at_commas(text: &str) -> Vec<&str> {
    let (mut depth, mut end) = (0, 0);
    let items = text.split(|c: char| {
        let before = &text[..end];
        end += c.len_utf8();
        let is_in_number = before.ends_with(|c: char| c.is_ascii_digit())
            && text[end..].bytes().take_while(u8::is_ascii_digit).count() == 3;
        depth += i32::from(matches!(c, '[' | '(')) - i32::from(matches!(c, ']' | ')'));
        c == ',' && depth <= 0 && !is_in_number
    });
    items.map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// What a stretch of the body is about.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Topic {
    Itself,
    /// A second top-level heading. If it has the same labels as the first, the note lists several subjects.
    Sibling,
    Other,
    Chronicle,
}

impl<'a> Translator<'a> {
    /// The note's own public fields, in order.
    pub fn own_fields(&self) -> Vec<OwnField<'a>> {
        let (body, outline) = (self.note.body(), self.note.outline());
        let has_labels = !matches!(self.kind, Kind::Session | Kind::Index | Kind::Scene | Kind::Fact);
        if !has_labels && !body.contains("::") {
            return Vec::new();
        }
        let mut found = text_fields::find(body, outline);
        found.retain(|field| {
            let is_typed_text = body[field.value.clone()].starts_with(literal::JOINER);
            (has_labels || field.form == Form::Inline)
                && !is_typed_text
                && !self.is_hidden(field.value.start.saturating_sub(1))
        });
        if found.is_empty() {
            return Vec::new();
        }
        let topics = self.topics();
        // Each field, with the start of its section and that section's topic.
        let mut placed: Vec<(OwnField<'a>, usize, Topic)> = Vec::new();
        for field in found {
            let (start, topic) = topics[topics.partition_point(|(start, _)| *start <= field.line_start) - 1];
            let is_aside = || field.caption(body).is_some_and(|caption| !self.is_about_itself(caption));
            let topic = match topic {
                Topic::Chronicle => continue,
                Topic::Other if field.form != Form::Inline => continue,
                Topic::Itself if is_aside() => Topic::Other,
                topic => topic,
            };
            placed.extend(self.own_field(field).map(|field| (field, start, topic)));
        }
        placed.sort_by(|a, b| a.0.key.cmp(&b.0.key));
        let mut own: Vec<OwnField<'a>> = Vec::new();
        for namesakes in placed.chunk_by(|a, b| a.0.key == b.0.key) {
            own.extend(self.own_among(namesakes).cloned());
        }
        own.sort_by_key(|field| field.written.value.start);
        self.tell_amounts_apart(&mut own);
        own
    }

    /// Of the fields with one key, those that are the note's own.
    fn own_among<'f>(
        &self,
        fields: &'f [(OwnField<'a>, usize, Topic)],
    ) -> impl Iterator<Item = &'f OwnField<'a>> {
        let is_list = fields.windows(2).any(|pair| {
            let ((a, a_start, a_topic), (b, b_start, b_topic)) = (&pair[0], &pair[1]);
            let are_alike = a.written.form == b.written.form && same_key(a.written.key, b.written.key);
            let is_repeated = a_start == b_start && a_topic == b_topic && a.written.form != Form::Inline;
            are_alike && *a_topic == Topic::Itself && (is_repeated || *b_topic == Topic::Sibling)
        });
        // Dataview applies an inline field to the whole note, wherever it stands. We do so too if no other
        // field has that key.
        let is_alone =
            fields.len() == 1 && fields[0].0.written.form == Form::Inline && self.kind != Kind::Session;
        let own =
            fields.iter().filter(move |(_, _, topic)| is_alone || (!is_list && *topic == Topic::Itself));
        own.map(|(field, ..)| field)
    }

    fn own_field(&self, written: TextField<'a>) -> Option<OwnField<'a>> {
        let (settings, body, span) = (self.settings, self.note.body(), &written.value);
        let ours = settings.our_key(written.key, self.subject());
        let key = normalised_key(ours.unwrap_or(written.key));
        let next = self.secret_spans.partition_point(|secret| secret.start < span.start);
        let secret = self.secret_spans.get(next).map(|secret| secret.start).filter(|start| *start < span.end);
        let text = body[span.start..secret.unwrap_or(span.end)].trim_end();
        let property = Property::parse(&key);
        let is_barred =
            property.is_some_and(|property| NEVER_TRANSLATED.contains(&property) || MAPS.contains(&property));
        // A label with nothing after it may stand above a list.
        let below = &body[line_end(body, span.end)..];
        let below = below[..line_end(below, 0)].trim_end();
        let is_caption =
            text.is_empty() && written.form != Form::Inline && !below.is_empty() && !below.contains(':');
        if is_barred || is_caption || settings.secrets.is_secret_property(written.key) {
            return None;
        }
        let is_known_word = word_property(&key).map(|property| settings.our_word(property, text).is_some());
        let is_labelled = property.is_some_and(|property| LABELLED.contains(&property));
        let mut field = OwnField { key, text, is_property: true, written };
        match field.written.form {
            Form::Inline => {}
            Form::Heading if is_known_word != Some(true) => return None,
            _ if is_known_word == Some(false)
                && field.value().is_some()
                && words(super::standing(text)).len() > MAX_WORDS_IN_A_STATUS =>
            {
                return None;
            }
            _ if ours.is_some() || is_labelled => {}
            _ if property.is_some() => return None,
            _ => field.is_property = false,
        }
        Some(field)
    }

    pub(super) fn is_hidden(&self, offset: usize) -> bool {
        any_span_contains(&self.secret_spans, offset)
    }

    /// Where each stretch of the body starts, and what it is about. A heading's own line belongs to the
    /// parent section.
    fn topics(&self) -> Vec<(usize, Topic)> {
        let mut topics = vec![(0, Topic::Itself)];
        let mut open: Vec<(&Heading, Topic)> = Vec::new();
        let headings =
            self.note.outline().headings.iter().filter(|heading| !self.is_hidden(heading.span.start));
        let mut is_title_certain = false;
        for (index, heading) in headings.enumerate() {
            open.retain(|(outer, _)| outer.level < heading.level);
            let outer = open.last().map_or(Topic::Itself, |(_, topic)| *topic);
            let is_about_itself = outer == Topic::Itself && self.is_about_itself(&heading.title);
            is_title_certain |= index == 0 && is_about_itself;
            let topic = if outer == Topic::Chronicle || OwnSection::Chronicle.has_title(&heading.title) {
                Topic::Chronicle
            } else if is_about_itself || (index == 0 && heading.level == 1) {
                Topic::Itself
            } else if heading.level == 1 && !is_title_certain {
                Topic::Sibling
            } else {
                Topic::Other
            };
            topics.extend([(heading.span.start, outer), (heading.span.end, topic)]);
            open.push((heading, topic));
        }
        topics
    }

    /// True for the note's own name, and for a title such as "Basic Information".
    pub(super) fn is_about_itself(&self, title: &str) -> bool {
        let title = name_key(&identity::strip_comments(title));
        let meanings = || title.split(' ').map(|word| languages::meaning(HEADING, word));
        same_name(&title, identity::id(self.path))
            || languages::meaning(HEADING, &title) == Some("details")
            || (meanings().all(|meaning| meaning.is_some())
                && meanings().any(|meaning| meaning == Some("details")))
    }
}

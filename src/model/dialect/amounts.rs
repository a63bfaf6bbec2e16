//! Answers the questions about an amount that need the note's source text: whether `1.250` is thousands,
//! which of two keys holds it, and whether it is kept in a form that cannot be read.

use serde_json::Value;

use super::Translator;
use super::languages::{self, KEY};
use super::own_fields::OwnField;
use crate::markdown::amount::{Amount, has_point_before_three_digits, replace_numbers};
use crate::markdown::fields::{self, Key, Lookup, normalised_key, same_key};
use crate::markdown::outline::parse_heading_line;
use crate::markdown::words::{name_key, same_name};
use crate::markdown::{indent_of, line_end, lines};
use crate::model::Property;

const AMOUNTS: [Property; 5] =
    [Property::Gold, Property::Gp, Property::Hp, Property::HpCurrent, Property::HpMax];
/// The languages that write a thousand as `1.000`.
const GROUP_WITH_POINTS: [&str; 9] =
    ["danish", "dutch", "german", "greek", "italian", "portuguese", "romanian", "spanish", "turkish"];

/// True for our keys that hold one amount.
pub fn is_amount(key: &str) -> bool {
    AMOUNTS.iter().any(|property| same_key(*property, key))
}

impl Translator<'_> {
    /// True if the vault's language, or the key's, writes a thousand as `1.000`.
    pub(super) fn groups_with_points(&self, written_key: &str) -> bool {
        let uses_points = |language: &str| GROUP_WITH_POINTS.contains(&language);
        let words = || languages::find(KEY, written_key);
        uses_points(&self.settings.language)
            || (words().next().is_some() && words().all(|word| uses_points(word.language)))
    }

    /// The numbers in a property of the frontmatter, as they are typed. YAML reads `1.250` as `1.25`.
    fn typed_numbers(&self, written_key: &str) -> impl Iterator<Item = &str> {
        let entry = self.note.property_sources().iter().find(|entry| entry.key == written_key);
        let source = entry.map_or("", |entry| &self.note.text()[entry.span.clone()]);
        let lines = source.lines().filter_map(|line| line.split('#').next());
        lines.flat_map(|line| line.split(|c: char| !c.is_ascii_digit() && c != '.'))
    }

    /// The text of an amount in the frontmatter, or an empty text for any other property.
    pub(super) fn typed_amount(&self, key: &str, written_key: &str) -> String {
        let Some(value) = self.note.fields().get(written_key).filter(|_| is_amount(key)) else {
            return String::new();
        };
        let size = value.as_f64().filter(|_| value.is_f64()).map(f64::abs);
        let typed =
            size.and_then(|size| self.typed_numbers(written_key).find(|text| text.parse() == Ok(size)));
        match typed {
            Some(digits) if value.as_f64() < Some(0.0) => format!("-{digits}"),
            Some(digits) => digits.to_owned(),
            None => fields::text(value).unwrap_or_default(),
        }
    }

    /// `1250` for `1.250` where points mark thousands. Elsewhere it stays text, which is reported as an
    /// unclear amount. Returns `None` if the value needs no translating.
    pub(super) fn amount_in_our_digits(&self, key: &str, written_key: &str, typed: &str) -> Option<Value> {
        let plain = without_points(typed).filter(|_| is_amount(key))?;
        if self.groups_with_points(written_key) {
            return Some(plain.parse::<i64>().map_or_else(|_| plain.into(), Value::from));
        }
        Amount::parse(typed).is_err().then(|| typed.into())
    }

    /// `value` as it is written in place of `typed`: `1.255` after `1.250`.
    pub(super) fn amount_in_their_digits(
        &self,
        key: &str,
        written_key: &str,
        typed: &str,
        value: Value,
    ) -> Value {
        let is_affected = is_amount(key) && self.groups_with_points(written_key);
        let Some(text) = fields::text(&value).filter(|_| is_affected) else { return value };
        if value.is_f64() && without_points(&text).is_some() {
            // A fourth decimal keeps it from being read as thousands.
            return format!("{text}0").into();
        }
        let grouped = replace_numbers(&text, |digits| {
            let needs_point = (4..=6).contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit());
            let (thousands, rest) = digits.split_at(needs_point.then(|| digits.len() - 3)?);
            Some(format!("{thousands}.{rest}"))
        });
        if without_points(typed).is_none() || grouped == text {
            return value;
        }
        // As a YAML number, `1.260` would lose its last digit, so a number that ends in 0 is kept as text.
        let is_unquoted = self.note.fields().get(written_key).is_some_and(Value::is_number);
        match grouped.parse::<f64>() {
            Ok(number) if is_unquoted && !grouped.ends_with('0') => number.into(),
            _ => grouped.into(),
        }
    }

    /// The digits of a number inside a map such as `resources`, if their point may mark thousands.
    pub fn unclear_digits(&self, key: &str, value: &Value) -> Option<&str> {
        let written_key = *self.frontmatter_keys(key).first()?;
        let size = fields::text(value)?.parse::<f64>().ok().filter(|_| !value.is_i64())?.abs();
        self.typed_numbers(written_key).find(|digits| {
            has_point_before_three_digits(digits)
                && digits.parse() == Ok(size)
                && (digits.ends_with('0') || self.groups_with_points(written_key))
        })
    }

    /// `Coins: 3` beside `Gold: 40` is a different amount, not a copy, so it keeps its own key.
    pub(super) fn tell_amounts_apart(&self, own: &mut [OwnField<'_>]) {
        for key in AMOUNTS.iter().map(|property| property.key()) {
            let is_filled = |field: &OwnField<'_>| field.key == key && field.value().is_some();
            let in_body = own.iter().filter(|field| is_filled(field));
            let Some(first) = in_body.min_by_key(|field| languages::rank(field.written.key, key)) else {
                continue;
            };
            let in_frontmatter =
                self.frontmatter_keys(key).into_iter().find(|key| !self.note.fields().list(key).is_empty());
            let (read_key, read_text) = match in_frontmatter {
                Some(written_key) => (written_key, self.typed_amount(key, written_key)),
                None => (first.written.key, first.text.to_owned()),
            };
            let number = |text: &str| Amount::parse(text).ok().map(|amount| amount.value);
            for field in own.iter_mut().filter(|field| is_filled(field)) {
                let is_copy = same_key(field.written.key, read_key)
                    || field.text == read_text
                    || number(field.text).is_some_and(|value| Some(value) == number(&read_text));
                if !is_copy {
                    field.key = normalised_key(field.written.key);
                    field.is_property = false;
                }
            }
        }
    }

    /// The first public heading, label or table row that names an amount: its line number, and the name as
    /// it is written. A blank field that waits to be filled in does not count.
    pub fn line_naming(&self, name: &str) -> Option<(usize, &str)> {
        let (body, outline) = (self.note.body(), self.note.outline());
        let is_name = |words: &&str| {
            same_name(words, name)
                || self.settings.our_key(&name_key(words), self.subject()) == Some(name)
                || (name == Property::Gold.key() && same_name(words, Property::Gp.key()))
        };
        let own_fields = self.own_fields();
        lines(outline.with_comments_blanked(body)).find_map(|(start, line)| {
            let is_above_list = indent_of(&body[line_end(body, start)..]) > indent_of(line);
            let is_blank_field = |field: &OwnField<'_>| {
                field.written.line_start == start && field.value().is_none() && !is_above_list
            };
            let words = captions(line).into_iter().filter(is_name).find(|words| {
                let offset = start + line.find(words).unwrap_or(0);
                !self.is_hidden(offset) && !outline.in_code(offset)
            })?;
            let number = self.note.line_at(self.note.body_start() + start);
            (!own_fields.iter().any(is_blank_field)).then_some((number, words))
        })
    }
}

/// `text` without the points of numbers such as `1.250`, if it has any.
fn without_points(text: &str) -> Option<String> {
    let plain = replace_numbers(text, |digits| {
        has_point_before_three_digits(digits).then(|| digits.replace('.', ""))
    });
    (plain != text).then_some(plain)
}

/// The words in a line that may be a caption: each part of a heading, each cell of a row, its label or its
/// bold words.
fn captions(line: &str) -> Vec<&str> {
    let content = line.trim_start_matches([' ', '\t', '>', '-', '+']).trim_start_matches("* ");
    let parts: Vec<&str> = match parse_heading_line(content) {
        Some((_, title)) => title.split(['&', ',', '/']).flat_map(|part| part.split(" and ")).collect(),
        None if content.starts_with('|') || content.contains(" | ") => content.split('|').collect(),
        None if content.starts_with("**") => content.split("**").skip(1).take(1).collect(),
        None if content.contains([':', '：']) => vec![content],
        None => Vec::new(),
    };
    let names = parts.into_iter().filter_map(|part| part.split([':', '：', '(']).next());
    names.map(|name| name.trim_matches(|c: char| !c.is_alphanumeric())).collect()
}

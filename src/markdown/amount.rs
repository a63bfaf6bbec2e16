//! Reads an amount as people type it, such as `1,250`, `40 gp` or `12/20`, and writes another in the same way.

use std::fmt;
use std::str::FromStr;

use rust_decimal::Decimal;
use serde_json::Value;
use unicode_general_category::{GeneralCategory, get_general_category};

use super::fields;

/// Besides a comma and a full stop, what may stand between thousands.
const GROUP_MARKS: [char; 6] = [' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];
/// Words that multiply the number before them, and so are not units: `2k` plus 5 is not `7k`.
const MULTIPLIERS: &str = "k m mil mill mio tsd grand dozen dozens score hundred hundreds thousand thousands \
    million millions billion billions dutzend hundert tausend millionen mille milles millones mila milioni \
    тыс млн к";

/// A number with the words and marks that its author put in and around it.
#[derive(Debug, Clone, Default)]
pub struct Amount {
    pub value: Decimal,
    /// The `20` of `12/20`.
    pub max: Option<Decimal>,
    has_plus: bool,
    /// A currency sign in front of the digits.
    currency: String,
    digits: DigitStyle,
    /// All that follows the digits: a maximum, a unit, a remark in brackets.
    tail: String,
}

#[derive(Debug, Clone, Copy, Default)]
struct DigitStyle {
    group_mark: Option<char>,
    has_decimal_comma: bool,
    decimals: u32,
}

/// Why a value is not an amount. It prints as the end of a sentence.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum AmountError {
    NoNumber,
    SeveralNumbers,
    DiceRoll,
    Multiplier,
    UnclearSeparator,
    TooLong,
}

impl fmt::Display for AmountError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoNumber => "it is not a number with at most a unit",
            Self::SeveralNumbers => "it holds more than one number",
            Self::DiceRoll => "it is a dice roll",
            Self::Multiplier => "part of the number is a word or a letter",
            Self::UnclearSeparator => "its separator could mark thousands or decimals",
            Self::TooLong => "it has too many digits",
        })
    }
}

impl Amount {
    pub fn read(value: &Value) -> Result<Self, AmountError> {
        match fields::text(value) {
            Some(text) if !value.is_number() => Self::parse(&text),
            Some(_) => {
                Ok(Self { value: fields::amount(value).ok_or(AmountError::TooLong)?, ..Self::default() })
            }
            None => Err(AmountError::NoNumber),
        }
    }

    pub fn parse(text: &str) -> Result<Self, AmountError> {
        let text = text.trim();
        if let Some(value) = fields::amount(&text.into()) {
            // Nobody pads a decimal to `1.250`, so it may well be thousands.
            if text.ends_with('0') && has_point_before_three_digits(text.trim_start_matches(['+', '-', '−']))
            {
                return Err(AmountError::UnclearSeparator);
            }
            return Ok(Self { value, has_plus: text.starts_with('+'), ..Self::default() });
        }
        let (head, rest) =
            text.split_at(text.find(|c: char| c.is_ascii_digit()).ok_or(AmountError::NoNumber)?);
        let is_sign = |c: char| matches!(c, '+' | '-' | '−');
        let currency = head.trim_matches(is_sign);
        if currency.eq_ignore_ascii_case("d") {
            return Err(AmountError::DiceRoll);
        }
        if !currency.is_empty()
            && (!currency.trim_end().ends_with(is_currency) || currency.chars().count() > 4)
        {
            return Err(AmountError::NoNumber);
        }
        let (number, tail) = split_number(rest);
        let (value, digits) = read_digits(number)?;
        // With a unit, `1.250` is as likely to be German as English.
        let is_like_thousands = digits.group_mark.is_none() && are_thousands(number, '.');
        if is_like_thousands {
            return Err(AmountError::UnclearSeparator);
        }
        let (max, unit) = split_maximum(tail)?;
        check_unit(unit)?;
        Ok(Self {
            value: if head.contains(['-', '−']) { -value } else { value },
            max,
            has_plus: head.contains('+'),
            currency: currency.to_owned(),
            digits,
            tail: tail.to_owned(),
        })
    }

    /// True if there is nothing but the number, as in `1,250`.
    pub fn is_bare(&self) -> bool {
        self.currency.is_empty() && self.tail.is_empty()
    }

    /// `value` in this amount's spelling. A plainer spelling is used if the result could be misread: in the
    /// style of `1.000.000`, 999999 would be `999.999`, which looks like a decimal.
    pub fn spell(&self, value: Decimal) -> String {
        let ungrouped = DigitStyle { group_mark: None, ..self.digits };
        let padded = DigitStyle { decimals: 4, ..ungrouped };
        let sign = match value < Decimal::ZERO {
            true => "-",
            false if self.has_plus => "+",
            false => "",
        };
        let spelt = |style: DigitStyle| format!("{sign}{}{}{}", self.currency, style.write(value), self.tail);
        let mut spellings = [self.digits, ungrouped, padded].into_iter().map(spelt);
        spellings
            .find(|text| Self::parse(text).is_ok_and(|read| read.value == value))
            .unwrap_or_else(|| value.normalize().to_string())
    }

    /// This amount with another maximum, if it is written with one: `12/25` for `12/20`.
    pub fn with_max(&self, max: Decimal) -> Option<Value> {
        let start = self.max.and(self.tail.find(|c: char| c.is_ascii_digit()))?;
        let rest = split_number(&self.tail[start..]).1;
        let tail = format!("{}{}{rest}", &self.tail[..start], self.digits.write(max));
        Self { tail, ..self.clone() }.with_value(self.value)
    }

    /// What to store for `value` in place of this amount, or `None` if JSON cannot hold it exactly.
    pub fn with_value(&self, value: Decimal) -> Option<Value> {
        let text = self.spell(value);
        if text == value.normalize().to_string() { fields::number(value) } else { Some(text.into()) }
    }
}

impl DigitStyle {
    /// The digits of `value`, without a sign.
    fn write(self, value: Decimal) -> String {
        let mut value = value.abs().normalize();
        value.rescale(value.scale().max(self.decimals));
        let plain = value.to_string();
        let (whole, decimals) = plain.split_once('.').unwrap_or((&plain, ""));
        let mut text = String::new();
        for (index, digit) in whole.chars().enumerate() {
            if index > 0 && (whole.len() - index) % 3 == 0 {
                text.extend(self.group_mark);
            }
            text.push(digit);
        }
        if !decimals.is_empty() {
            text.push(if self.has_decimal_comma { ',' } else { '.' });
        }
        text + decimals
    }
}

/// True for digits such as `1.250`, which are thousands in some languages and a decimal in others.
pub fn has_point_before_three_digits(digits: &str) -> bool {
    are_thousands(digits, '.') && digits.matches('.').count() == 1
}

/// `text` with `replacement` applied to each number in it. A remark in brackets stays as it is.
pub fn replace_numbers(mut text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let mut replaced = String::new();
    while let Some(start) = text.find(|c: char| c.is_ascii_digit()).filter(|at| !text[..*at].contains('(')) {
        let (number, rest) = split_number(&text[start..]);
        replaced += &text[..start];
        replaced += replacement(number).as_deref().unwrap_or(number);
        text = rest;
    }
    replaced + text
}

fn is_currency(c: char) -> bool {
    get_general_category(c) == GeneralCategory::CurrencySymbol
}

/// Splits text after its leading digits and the separators between them.
fn split_number(text: &str) -> (&str, &str) {
    let mut end = 0;
    for (at, c) in text.char_indices() {
        if c.is_ascii_digit() {
            end = at + 1;
        } else if at != end || !(c == ',' || c == '.' || GROUP_MARKS.contains(&c)) {
            break;
        }
    }
    text.split_at(end)
}

/// True for digits that `mark` divides into thousands.
fn are_thousands(digits: &str, mark: char) -> bool {
    let Some((first, rest)) = digits.split_once(mark) else { return false };
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
}

fn read_digits(number: &str) -> Result<(Decimal, DigitStyle), AmountError> {
    let marks: Vec<char> = number.chars().filter(|c| !c.is_ascii_digit()).collect();
    let decimal_mark = match marks[..] {
        [','] if are_thousands(number, ',') => None,
        [mark @ (',' | '.')] => Some(mark),
        [first, .., last @ (',' | '.')] if first != last => Some(last),
        _ => None,
    };
    let (whole, decimals) = decimal_mark.and_then(|mark| number.rsplit_once(mark)).unwrap_or((number, ""));
    let group_mark = whole.chars().find(|c| !c.is_ascii_digit());
    match group_mark {
        Some(mark) if are_thousands(whole, mark) => {}
        Some(' ') => return Err(AmountError::SeveralNumbers),
        Some(_) => return Err(AmountError::UnclearSeparator),
        None => {}
    }
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    let value = Decimal::from_str(&format!("{whole}.{decimals}0")).map_err(|_| AmountError::TooLong)?;
    let has_decimal_comma = decimal_mark == Some(',') || group_mark == Some('.');
    Ok((value.normalize(), DigitStyle { group_mark, has_decimal_comma, decimals: decimals.len() as u32 }))
}

/// Takes `/20` or ` of 20` off the front of what follows a number.
fn split_maximum(tail: &str) -> Result<(Option<Decimal>, &str), AmountError> {
    let after_mark = ["/", "of ", "out of "].iter().find_map(|mark| tail.trim_start().strip_prefix(mark));
    match after_mark.map(|rest| split_number(rest.trim_start())) {
        Some((number, _)) if has_point_before_three_digits(number) => Err(AmountError::UnclearSeparator),
        Some((number, unit)) if !number.is_empty() => Ok((Some(read_digits(number)?.0), unit)),
        _ => Ok((None, tail)),
    }
}

/// Checks the text after a number. A remark in brackets may hold anything, as in `27 (5d8+5)`.
fn check_unit(text: &str) -> Result<(), AmountError> {
    let mut depth = 0;
    let has_number_outside_brackets = text.chars().any(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth <= 0 && c.is_numeric()
    });
    let unit = match text.split_once(" (") {
        Some((unit, remark)) if remark.ends_with(')') && !has_number_outside_brackets => unit.trim(),
        _ => text.trim(),
    };
    let first_word = unit.split([' ', '.']).next().unwrap_or_default().to_lowercase();
    let is_dice =
        first_word.strip_prefix(['d', 'w']).is_some_and(|sides| sides.starts_with(char::is_numeric));
    if is_dice {
        return Err(AmountError::DiceRoll);
    }
    if unit.contains(char::is_numeric) {
        return Err(AmountError::SeveralNumbers);
    }
    if MULTIPLIERS.split(' ').any(|word| word == first_word)
        || unit.starts_with(['百', '千', '万', '萬', '만'])
    {
        return Err(AmountError::Multiplier);
    }
    if unit.starts_with(['+', '-', '–', '?', '/', '~', ',']) { Err(AmountError::NoNumber) } else { Ok(()) }
}

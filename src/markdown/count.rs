//! Reads how many of a thing a list entry stands for: `Torch x3`, `3x Torch`, `Torch (3)` or `3 torches`.

use std::ops::Range;

use super::amount::Amount;
use super::words::name_key;

const TIMES: [char; 4] = ['x', 'X', '×', '*'];
/// A number before one of these is a size, not a count: `50 ft rope` is one rope.
const MEASURES: &str = "ft foot feet in inch inches yd yard yards m meter meters metre metres cm mm km mile miles \
    league lb lbs pound pounds oz ounce ounces kg g l ml liter liters litre litres gallon gallons pint pints \
    hour hours day days week weeks year years gauge cal caliber calibre fuss fuß pieds pies metros";
/// A number and a coin before a name are its worth: `10 gp gem` is one gem.
const COINS: [&str; 8] = ["gp", "sp", "cp", "pp", "ep", "gm", "po", "mo"];
/// English plurals that the rules for endings get wrong, each after its singular.
const IRREGULAR: [(&str, &str); 10] = [
    ("knife", "knives"),
    ("loaf", "loaves"),
    ("staff", "staves"),
    ("leaf", "leaves"),
    ("tooth", "teeth"),
    ("axe", "axes"),
    ("pie", "pies"),
    ("cookie", "cookies"),
    ("potato", "potatoes"),
    ("tomato", "tomatoes"),
];

/// An entry that says how many there are.
#[derive(Debug, Clone)]
pub struct Counted {
    pub count: i64,
    text: String,
    name: Range<usize>,
    digits: Range<usize>,
}

impl Counted {
    /// Returns `None` for an entry without a count, such as `Sword +1` or `Rope (50 ft)`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        // A remark may follow the count, as in `Torch x3 (wet)`.
        let without_remark = || Some(text.strip_suffix(')')?.rsplit_once(" (")?.0);
        let (name, digits) =
            count_after(text).or_else(|| count_before(text)).or_else(|| count_after(without_remark()?))?;
        let amount = Amount::parse(&text[digits.clone()]).ok().filter(|amount| amount.value.is_integer())?;
        let count = amount.value.try_into().ok()?;
        text[name.clone()].contains(char::is_alphabetic).then(|| Self {
            count,
            text: text.to_owned(),
            name,
            digits,
        })
    }

    /// The thing, as it is written.
    pub fn name(&self) -> &str {
        &self.text[self.name.clone()]
    }

    /// The thing's name for another count. It changes only in a phrase such as `3 torches`, and only in
    /// English.
    pub fn name_for(&self, count: i64, is_english: bool) -> String {
        let name = self.name();
        if !is_english || !self.is_phrase() || name.contains('[') || (count == 1) == (self.count == 1) {
            return name.to_owned();
        }
        let noun_end =
            [" of ", " (", ", "].iter().filter_map(|mark| name.find(mark)).min().unwrap_or(name.len());
        let (head, rest) = name.split_at(noun_end);
        if count == 1 { singular(head) + rest } else { plural(head) + rest }
    }

    /// True for `3 torches`, which has no `x` or other sign between the count and the name.
    pub fn is_phrase(&self) -> bool {
        self.digits.start == 0 && self.text[self.digits.end..self.name.start].trim().is_empty()
    }

    /// The entry with another count.
    pub fn with_count(&self, count: i64, is_english: bool) -> String {
        self.rewritten(&self.text, &self.name_for(count, is_english), count)
    }

    /// An entry for another thing, counted in the same way as this one.
    pub fn for_other(&self, name: &str, count: i64) -> String {
        let has_remark = self.name.end < self.digits.start && self.text[self.digits.end..].contains('(');
        let end = if has_remark { self.text.rfind(" (").unwrap_or(self.text.len()) } else { self.text.len() };
        self.rewritten(&self.text[..end.max(self.digits.end)], name, count)
    }

    fn rewritten(&self, text: &str, name: &str, count: i64) -> String {
        let digits = Amount::parse(&text[self.digits.clone()]).unwrap_or_default().spell(count.into());
        let mut parts = [(self.name.clone(), name), (self.digits.clone(), &digits)];
        parts.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut text = text.to_owned();
        for (span, part) in parts {
            text.replace_range(span, part);
        }
        text
    }
}

fn is_in_number(c: char) -> bool {
    c.is_ascii_digit() || c == ','
}

/// Where the name and the digits are in `Torch x3`, `Torch 3x`, `Torch: 3`, `Torch (3)` or `Torch (x3)`.
fn count_after(text: &str) -> Option<(Range<usize>, Range<usize>)> {
    let (inside, is_bracketed) = text.strip_suffix(')').map_or((text, false), |inside| (inside, true));
    let up_to_digits = inside.strip_suffix(TIMES).unwrap_or(inside);
    let before = up_to_digits.trim_end_matches(is_in_number);
    let digits = before.len()..up_to_digits.len();
    // The `x` of `Box 3` is not a multiplication sign.
    let is_sign = |head: &&str| head.ends_with([' ', '(']) || before.trim_end().ends_with('×');
    let before_sign = before.trim_end().strip_suffix(TIMES).filter(is_sign);
    let before_sign = before_sign.or(before.strip_suffix(": "));
    let has_sign = before_sign.is_some() || (up_to_digits.len() < inside.len() && before.ends_with(' '));
    let head = before_sign.unwrap_or(before);
    let name = if is_bracketed { head.strip_suffix('(')? } else { head }.trim_end_matches([' ', ',']);
    let is_size = name.ends_with(|c: char| c.is_ascii_digit()) && before.ends_with(' ');
    (!digits.is_empty() && (has_sign || is_bracketed) && !is_size).then_some((0..name.len(), digits))
}

/// Where the name and the digits are in `3x Torch`, `3 x Torch` or `3 torches`.
fn count_before(text: &str) -> Option<(Range<usize>, Range<usize>)> {
    let rest = text.trim_start_matches(is_in_number);
    let digits = 0..text.len() - rest.len();
    let is_sign = |name: &&str| name.starts_with(' ') || rest.trim_start().starts_with('×');
    let name = match rest.trim_start().strip_prefix(TIMES).filter(is_sign) {
        Some(name) => name.trim_start(),
        None => {
            let name = rest.strip_prefix(' ')?.trim_start();
            let first_word = name.split(|c: char| !c.is_alphabetic()).next()?.to_lowercase();
            let is_worth = name
                .split_once(' ')
                .is_some_and(|(_, thing)| COINS.contains(&first_word.as_str()) && !thing.starts_with('('));
            if is_worth || MEASURES.split(' ').any(|measure| measure == first_word) {
                return None;
            }
            name
        }
    };
    let is_count = !digits.is_empty() && !name.starts_with(|c: char| c.is_ascii_digit());
    is_count.then_some((text.len() - name.len()..text.len(), digits))
}

/// Swaps an irregular last word for its other form. The first letter stays, and so does its case.
fn irregular(words: &str, pairs: impl IntoIterator<Item = (&'static str, &'static str)>) -> Option<String> {
    let last = words.rsplit([' ', '-']).next()?;
    let (from, to) = pairs.into_iter().find(|(from, _)| last.eq_ignore_ascii_case(from))?;
    Some(format!("{}{}", &words[..=words.len() - from.len()], &to[1..]))
}

fn takes_es_in_plural(word: &str) -> bool {
    ["ch", "sh", "ss", "x"].iter().any(|end| word.ends_with(end))
}

fn singular(words: &str) -> String {
    if let Some(singular) = irregular(words, IRREGULAR.map(|(one, many)| (many, one))) {
        return singular;
    }
    if let Some(stem) = words.strip_suffix("ies") {
        return format!("{stem}y");
    }
    let stem = words.strip_suffix("es").filter(|stem| takes_es_in_plural(stem) && !stem.ends_with("ax"));
    stem.or(words.strip_suffix('s').filter(|stem| !stem.ends_with('s'))).unwrap_or(words).to_owned()
}

fn plural(words: &str) -> String {
    if let Some(plural) = irregular(words, IRREGULAR) {
        return plural;
    }
    match words.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if takes_es_in_plural(words) => format!("{words}es"),
        _ if words.ends_with(|c: char| c.is_ascii_lowercase() && c != 's') => format!("{words}s"),
        _ => words.to_owned(),
    }
}

/// True if two names differ at most in case, punctuation or plural endings: `Potion of Healing` and
/// `potions of healing`.
pub fn is_same_thing(a: &str, b: &str) -> bool {
    let (a, b) = (name_key(a), name_key(b));
    let is_same_word = |(a, b): (&str, &str)| {
        matches!(a.strip_prefix(b).or(b.strip_prefix(a)), Some("" | "s" | "es")) || singular(a) == singular(b)
    };
    a.split(' ').count() == b.split(' ').count() && a.split(' ').zip(b.split(' ')).all(is_same_word)
}

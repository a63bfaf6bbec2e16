//! Matches a pattern, such as `WHO @gives WHOM THING`, against a sentence.

use std::ops::Range;

use super::{Cues, List};
use crate::model::Kind;

const MAX_WORDS_IN_GAP: usize = 3;
const MAX_WORDS_IN_THING: usize = 5;

/// A word of a sentence, or a whole name.
#[derive(Debug, Clone, Default)]
pub struct Token {
    /// The folded word. It is empty for a name.
    pub word: String,
    pub span: Range<usize>,
    /// The number by which the caller knows a name.
    pub name: Option<usize>,
    /// The type of the note that the name refers to, if that is known.
    pub kind: Option<Kind>,
    /// True after a comma, a colon, a dash or a bracket.
    pub follows_pause: bool,
    pub is_quoted: bool,
    /// True before `'s`.
    pub is_owner: bool,
}

impl Token {
    pub fn is_person(&self) -> bool {
        self.kind.is_some_and(Kind::is_person)
    }
}

/// What a pattern's slots matched, as indexes of tokens.
#[derive(Debug, Clone, Default)]
pub struct Match {
    pub span: Range<usize>,
    pub who: Option<usize>,
    pub whom: Option<usize>,
    /// What `NAME` or `PLACE` matched.
    pub name: Option<usize>,
    pub count: Option<i64>,
    /// What `THING` or `GOODS` matched, without its article and its number.
    pub thing: Option<Range<usize>>,
    pub rest: Option<Range<usize>>,
}

pub struct Element {
    part: Part,
    is_optional: bool,
}

enum Part {
    /// Any entry of the named lists, or any of the words.
    Words(Vec<&'static str>, List),
    Slot(Slot),
    Gap,
    Pause,
    ClauseStart,
    ClauseEnd,
}

#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Who,
    Whom,
    Owner,
    Name,
    Place,
    Count,
    Thing,
    Goods,
    Rest,
}

impl Element {
    pub fn read(text: &'static str) -> Self {
        let part = match text.trim_end_matches('?') {
            "WHO" => Part::Slot(Slot::Who),
            "WHOM" => Part::Slot(Slot::Whom),
            "OWNER" => Part::Slot(Slot::Owner),
            "NAME" => Part::Slot(Slot::Name),
            "PLACE" => Part::Slot(Slot::Place),
            "COUNT" => Part::Slot(Slot::Count),
            "THING" => Part::Slot(Slot::Thing),
            "GOODS" => Part::Slot(Slot::Goods),
            "REST" => Part::Slot(Slot::Rest),
            ".." => Part::Gap,
            "," => Part::Pause,
            "^" => Part::ClauseStart,
            "$" => Part::ClauseEnd,
            choices => {
                let mut words = List::default();
                choices.split('|').filter(|choice| !choice.starts_with('@')).for_each(|word| words.add(word));
                Part::Words(choices.split('|').filter_map(|choice| choice.strip_prefix('@')).collect(), words)
            }
        };
        Self { part, is_optional: text.ends_with('?') }
    }
}

impl Cues {
    /// A quick test that rules most sentences out: each word that the pattern requires must be somewhere.
    pub(super) fn may_match(&self, pattern: &[Element], tokens: &[Token]) -> bool {
        let occurs = |list: &List| tokens.iter().any(|token| list.may_start_with(&token.word));
        pattern.iter().filter(|element| !element.is_optional).all(|element| match &element.part {
            Part::Words(lists, words) => {
                (words.first.is_some() && occurs(words))
                    || lists.iter().filter_map(|list| self.lists.get(list)).any(occurs)
            }
            _ => true,
        })
    }

    pub(super) fn match_at(&self, pattern: &[Element], tokens: &[Token], start: usize) -> Option<Match> {
        self.extend(pattern, tokens, &Match { span: start..start, ..Match::default() }, true)
    }

    /// Matches `pattern` where `found` ends. A pause stops a match, unless `may_pause`.
    fn extend(&self, pattern: &[Element], tokens: &[Token], found: &Match, may_pause: bool) -> Option<Match> {
        let Some((element, later)) = pattern.split_first() else { return Some(found.clone()) };
        let at = found.span.end;
        let is_pause = tokens.get(at).is_none_or(|token| token.follows_pause);
        let go_on_if =
            |holds: bool, may_pause| holds.then(|| self.extend(later, tokens, found, may_pause))?;
        let extended = match &element.part {
            Part::Pause => go_on_if(is_pause, true),
            Part::ClauseStart => go_on_if(at == 0 || is_pause, true),
            Part::ClauseEnd => go_on_if(is_pause || self.has("small", &tokens[at].word), may_pause),
            Part::Gap if is_pause => go_on_if(true, may_pause),
            _ if at == tokens.len() || (is_pause && !may_pause) => None,
            part => self.lengths_of(part, tokens, at).into_iter().find_map(|length| {
                self.extend(later, tokens, &self.with_part(found, part, tokens, at..at + length), false)
            }),
        };
        extended.or_else(|| go_on_if(element.is_optional, may_pause))
    }

    /// How many tokens a part can take at `at`, in the order in which to try them.
    fn lengths_of(&self, part: &Part, tokens: &[Token], at: usize) -> Vec<usize> {
        let (ahead, token) = (&tokens[at..], &tokens[at]);
        let one_if = |holds: bool| if holds { vec![1] } else { Vec::new() };
        let in_lists = |lists: &[&str]| -> Vec<usize> {
            lists.iter().flat_map(|list| self.lengths(list, ahead)).collect()
        };
        let is_actor = token.is_person() || token.kind == Some(Kind::Faction);
        match part {
            Part::Words(lists, words) => [in_lists(lists), words.lengths(ahead)].concat(),
            Part::Slot(Slot::Who | Slot::Whom) if is_actor => one_if(!token.is_owner),
            Part::Slot(Slot::Who) => in_lists(&["party", "he", "and", "who"]),
            Part::Slot(Slot::Whom) => in_lists(&["party", "him"]),
            Part::Slot(Slot::Owner) => one_if(is_actor && token.is_owner),
            Part::Slot(Slot::Name) => one_if(token.name.is_some() && !token.is_owner),
            Part::Slot(Slot::Place) => one_if(token.kind == Some(Kind::Location) && !token.is_owner),
            Part::Slot(Slot::Count) => one_if(self.number(&token.word).is_some()),
            Part::Slot(Slot::Rest) => vec![ahead.len()],
            Part::Slot(slot) => self.lengths_of_thing(ahead, *slot == Slot::Goods),
            _ => {
                let is_plain = |token: &&Token| {
                    !token.follows_pause && token.kind.is_none() && !self.has("and", &token.word)
                };
                (0..=ahead.iter().take(MAX_WORDS_IN_GAP).take_while(is_plain).count()).collect()
            }
        }
    }

    /// How many tokens stand before a thing's own words: `two of Hob's` has three.
    fn length_of_article(&self, tokens: &[Token]) -> usize {
        let is_article = |token: &&Token| {
            token.is_owner || self.has("a", &token.word) || self.number(&token.word).is_some()
        };
        tokens.iter().take_while(is_article).count()
    }

    /// The lengths, in tokens, that a thing may have. It must include its last word that is a known word for
    /// goods, and it stops before any word in the list `small`.
    fn lengths_of_thing(&self, tokens: &[Token], must_be_goods: bool) -> Vec<usize> {
        let start = self.length_of_article(tokens);
        let continues = |(index, token): &(usize, &Token)| {
            (*index == 0 || !token.follows_pause)
                && token.kind.is_none_or(|kind| kind == Kind::Item)
                && !self.has("small", &token.word)
        };
        let count =
            tokens.iter().enumerate().skip(start).take(MAX_WORDS_IN_THING).take_while(continues).count();
        let words = &tokens[start..start + count];
        let is_goods = |token: &Token| token.kind == Some(Kind::Item) || self.is_goods(&token.word);
        if words.iter().any(|token| self.has("abstract", &token.word)) {
            return Vec::new();
        }
        match words.iter().rposition(is_goods) {
            Some(last) => (last + 1..=count).map(|length| start + length).collect(),
            None if must_be_goods
                || (start == 0 && self.first("a").is_some() && tokens[0].name.is_none()) =>
            {
                Vec::new()
            }
            None => (1..=count).rev().map(|length| start + length).collect(),
        }
    }

    /// True for a folded word for something that one can carry, in the singular or with an `s`.
    pub fn is_goods(&self, word: &str) -> bool {
        self.has("money", word) || self.has("goods", word) || self.has("goods", word.trim_end_matches('s'))
    }

    fn with_part(&self, found: &Match, part: &Part, tokens: &[Token], taken: Range<usize>) -> Match {
        let mut found = Match { span: found.span.start..taken.end, ..found.clone() };
        let Part::Slot(slot) = part else { return found };
        match slot {
            Slot::Who => found.who = Some(taken.start),
            Slot::Whom | Slot::Owner => found.whom = Some(taken.start),
            Slot::Name | Slot::Place => found.name = Some(taken.start),
            Slot::Count => found.count = self.number(&tokens[taken.start].word),
            Slot::Rest => found.rest = Some(taken),
            Slot::Thing | Slot::Goods => {
                let start = taken.start + self.length_of_article(&tokens[taken.clone()]);
                let numbers = tokens[taken.start..start].iter().filter_map(|token| self.number(&token.word));
                // `1,250` is two words.
                found.count = numbers.reduce(|high, low| {
                    if high == 1 && low < 10 { low } else { high.saturating_mul(1000).saturating_add(low) }
                });
                found.thing = Some(start..taken.end);
            }
        }
        found
    }
}

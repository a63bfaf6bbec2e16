//! Chooses the mentions that fit one screen.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use crate::engine::story::mentions::Mention;
use crate::markdown::plain::shortened;
use crate::markdown::words::words;
use crate::search::analysis::is_function_word;

const SCREEN_ROWS: usize = 40;
const SCREEN_COLUMNS: usize = 120;
/// The mentions get at least this many rows, however long the rest of the dossier is.
const MIN_ROWS: usize = 16;
const MAX_QUOTES_PER_SESSION: usize = 7;
const MAX_QUOTE_CHARS: usize = 320;
/// A shorter sentence is quoted with its neighbours.
const MIN_QUOTE_BYTES: usize = 45;

/// The prefixes of English words for events that change a story. In other languages, only the other signs in
/// `worth` count.
const TURNING_POINTS: &str = "agree alli arrest ask attack betray captur confess confirm dead death die discover \
    escap explain flee gave gift give hire introduc join kill kiss learn lend lent marr meet met murder offer \
    owe promis refus rescu reveal save steal stole swear swore tell threat told warn wound";
/// The starts of words that show a line to be about the rules or the table.
const TABLE_TALK: &str = "damage dice initiative roll";
const SUMMARY_HEADINGS: [&str; 4] = ["summary", "recap", "synopsis", "events"];

pub fn quote(mention: &Mention) -> String {
    let text = if mention.sentence.len() < MIN_QUOTE_BYTES { &mention.passage } else { &mention.sentence };
    shortened(text, MAX_QUOTE_CHARS)
}

fn rows_of(text: &str) -> usize {
    text.lines().map(|line| line.width().div_ceil(SCREEN_COLUMNS).max(1)).sum()
}

/// The mentions to show beside `other_text`, in story order. The first and the last are always among them.
pub fn most_telling<'m>(mentions: &'m [Mention], name: &str, other_text: &str) -> Vec<&'m Mention> {
    let room = SCREEN_ROWS.saturating_sub(rows_of(other_text)).max(MIN_ROWS);
    let mut chosen: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    let mut rows = 0;
    for index in in_order_of_worth(mentions, name) {
        let quote = quote(&mentions[index]);
        let is_same_session = |other: &&usize| mentions[**other].session == mentions[index].session;
        let in_session = chosen.keys().filter(is_same_session).count();
        let needed = rows_of(&quote) + usize::from(in_session == 0);
        let is_loose_end = quote.ends_with('?') && other_text.contains(&quote);
        if rows + needed > room || in_session == MAX_QUOTES_PER_SESSION || is_loose_end {
            continue;
        }
        // Repeats are dropped only within a session. In another session, the same words describe a new event.
        let sentence = words(&mentions[index].sentence);
        if !chosen.keys().filter(is_same_session).any(|other| repeats(&sentence, &chosen[other])) {
            chosen.insert(index, words(&quote));
            rows += needed;
        }
    }
    chosen.into_keys().map(|index| &mentions[index]).collect()
}

/// True if `earlier` has most of the words of `sentence`, not counting function words.
fn repeats(sentence: &[String], earlier: &[String]) -> bool {
    let (shared, new): (Vec<_>, Vec<_>) =
        sentence.iter().filter(|word| !is_function_word(word)).partition(|word| earlier.contains(word));
    shared.len() > 2 * new.len()
}

/// The indexes of the mentions, best first. The first and last public mentions lead, followed by the best
/// lines of the last and first sessions. Then comes the best line of each other session, then the second
/// best, and so on. An index may come twice.
fn in_order_of_worth(mentions: &[Mention], name: &str) -> Vec<usize> {
    let name = words(name);
    let worth: Vec<i32> = mentions.iter().map(|mention| worth(mention, &name)).collect();
    let sessions = ranges_by_session(mentions);
    let mut ranked = Vec::new();
    for (place, session) in sessions.iter().enumerate() {
        let mut indexes: Vec<usize> = session.clone().collect();
        indexes.sort_by_key(|&index| Reverse(worth[index]));
        let head_start = if place + 1 == sessions.len() { 2 } else { usize::from(place == 0) };
        // The more that a session says of someone, the more they mattered in it.
        let weight = session.len().ilog2() as i32;
        let key = |(rank, index): (usize, usize)| {
            (rank as i32 - head_start as i32, -worth[index] - weight, Reverse(index))
        };
        ranked.extend(indexes.into_iter().enumerate().map(key));
    }
    ranked.sort_unstable();
    let is_meeting = |mention: &Mention| mention.session.is_some() && !mention.is_secret;
    let ends = [mentions.iter().position(is_meeting), mentions.iter().rposition(is_meeting)];
    ends.into_iter().flatten().chain(ranked.into_iter().map(|(.., Reverse(index))| index)).collect()
}

fn ranges_by_session(mentions: &[Mention]) -> Vec<Range<usize>> {
    let mut start = 0;
    let next_range = |group: &[Mention]| {
        start += group.len();
        start - group.len()..start
    };
    mentions.chunk_by(|a, b| a.session == b.session).map(next_range).collect()
}

/// How much a sentence is likely to tell of the subject whose folded name is `name`.
fn worth(mention: &Mention, name: &[String]) -> i32 {
    let sentence = words(&mention.sentence);
    let has_any =
        |starts: &str| starts.split(' ').any(|start| sentence.iter().any(|word| word.starts_with(start)));
    let signs = [
        (3, has_any(TURNING_POINTS)),
        (2, sentence.iter().take(4).any(|word| name.contains(word))),
        (2, words(&mention.heading).iter().any(|word| SUMMARY_HEADINGS.contains(&word.as_str()))),
        (2, (10..=40).contains(&sentence.len())),
        (1, mention.is_secret),
        (-3, sentence.len() < 6),
        (-3, has_any(TABLE_TALK)),
        (-2, mention.sentence.ends_with('?')),
        // A list of names says little about anyone in it.
        (-2, mention.sentence.matches([',', '→', '·']).count() * 5 > sentence.len()),
    ];
    signs.iter().filter(|(_, is_seen)| *is_seen).map(|(points, _)| points).sum()
}

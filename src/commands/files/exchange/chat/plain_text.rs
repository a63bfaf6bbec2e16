//! Reads a transcript in plain text. A message starts with `Name: words`, or under a line that has only a
//! name and a time, and runs to the next one. Words that come before any speaker are kept too.

use std::borrow::Cow;

use super::Chat;
use crate::error::Result;

const MAX_NAME_BYTES: usize = 64;
const MAX_NAME_WORDS: usize = 5;
const MAX_TIME_BYTES: usize = 48;
/// How many lines with words show what sort of file this is.
const SAMPLE_LINES: usize = 200;
/// The first speaker may come after a title, and a few lines about the recording.
const MAX_OPENING_LINES: usize = 12;
/// DiscordChatExporter puts its header and its footer between two such lines.
const BANNER: &str = "==============================================================";

/// The badges that Discord shows between a name and its time. With the name, they take up to
/// `MAX_HEADER_LINES` lines.
const BADGES: [&str; 6] = ["", "APP", "BOT", "OP", "SERVER", "SYSTEM"];
const MAX_HEADER_LINES: usize = 4;

/// The line on which a message starts.
struct Opening<'a> {
    speaker: &'a str,
    sent: &'a str,
    words: &'a str,
}

type Layout = for<'a> fn(&'a str) -> Option<Opening<'a>>;

/// Puts each header on one line. If a name has a badge or an icon, text copied from Discord has the header on
/// several lines: `Avrae`, `APP`, ` — Today at 8:03 PM`.
fn with_whole_headers(text: &str) -> Cow<'_, str> {
    let is_lone_time = |line: &str| line.trim().strip_prefix("— ").is_some_and(is_time);
    if !text.lines().any(is_lone_time) {
        return text.into();
    }
    let mut joined = String::with_capacity(text.len());
    for line in text.lines() {
        let above = joined.split_inclusive('\n').rev().take(MAX_HEADER_LINES);
        let mut length = 0;
        if is_lone_time(line)
            && let Some(name) = above.inspect(|line| length += line.len()).find(|line| !is_badge(line))
            && is_name(name.trim())
        {
            let header = format!("{} {}", name.trim(), line.trim());
            joined.replace_range(joined.len() - length.., &header);
        } else {
            joined += line;
        }
        joined.push('\n');
    }
    joined.into()
}

fn is_badge(line: &str) -> bool {
    BADGES.contains(&line.trim()) || line.trim().starts_with("Role icon")
}

/// The lines of the conversation, without the exporter's banners.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_banner = false;
    let mut lines = text.lines().map(str::trim_end).peekable();
    std::iter::from_fn(move || {
        loop {
            let line = lines.next()?;
            let is_banner_text = |next: &&str| next.starts_with("Guild: ") || next.starts_with("Exported ");
            if line == BANNER && (is_in_banner || lines.peek().is_some_and(is_banner_text)) {
                is_in_banner = !is_in_banner;
            } else if !is_in_banner {
                return Some(line);
            }
        }
    })
}

fn sample(text: &str) -> Vec<&str> {
    lines(text).filter(|line| !line.is_empty()).take(SAMPLE_LINES).collect()
}

/// Chooses how messages start. In a file with header lines, a line such as `Loot: a ring` is part of a
/// message.
fn layout_of(sample: &[&str]) -> Layout {
    let has_headers = sample.iter().take(MAX_OPENING_LINES).any(|line| header(line).is_some());
    let count = |layout: Layout| sample.iter().filter(|line| layout(line).is_some()).count();
    if has_headers && 3 * count(header) >= count(labelled_line) { header } else { labelled_line }
}

/// True if people speak in turn. JSON, and a note with properties, are no transcript.
#[cfg(feature = "cli")]
pub fn is_transcript(text: &str) -> bool {
    let text = &*with_whole_headers(text);
    let sample = sample(text);
    let layout = layout_of(&sample);
    let speakers: Vec<&str> = sample.iter().filter_map(|line| Some(layout(line)?.speaker)).collect();
    let speaks_again = (1..speakers.len()).any(|index| speakers[..index].contains(&speakers[index]));
    let is_json_list =
        text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'));
    !text.trim_start().starts_with(['{', '-'])
        && !is_json_list
        && sample.iter().take(MAX_OPENING_LINES).any(|line| layout(line).is_some())
        && (speaks_again || (speakers.len() >= 2 && 2 * speakers.len() >= sample.len()))
}

pub fn read(text: &str) -> Result<Chat> {
    let text = &*with_whole_headers(text);
    let layout = layout_of(&sample(text));
    let mut chat = Chat::default();
    for line in lines(text) {
        match layout(line) {
            Some(Opening { speaker, sent, words }) => {
                chat.start_message(speaker, sent)?;
                chat.add_text('\n', words)?;
            }
            None => chat.add_text('\n', line)?,
        }
    }
    Ok(chat)
}

/// `[1/5/2026 8:15 PM] Kit`, `Kit — Today at 8:15 PM` or `Kit  12:03`.
fn header(line: &str) -> Option<Opening<'_>> {
    let after_name = || [" — ", "  ", "\t"].into_iter().find_map(|gap| line.rsplit_once(gap));
    let (speaker, sent) = match split_leading_time(line) {
        Some((sent, speaker)) if line.starts_with('[') && !sent.contains("-->") => (speaker, sent),
        _ => after_name()?,
    };
    let speaker = speaker.trim();
    let is_header = is_name(speaker) && !speaker.ends_with('.') && is_time(sent.trim());
    is_header.then_some(Opening { speaker, sent, words: "" })
}

/// `Kit: words`, `[20:15] Kit: words`, `Kit (0:12): words` or `<Kit> words`. A transcriber may give only a time.
fn labelled_line(line: &str) -> Option<Opening<'_>> {
    let (sent, rest) = split_leading_time(line).unwrap_or(("", line));
    let in_angles = || rest.strip_prefix('<')?.split_once("> ").filter(|(name, _)| is_name(name));
    let before_time = || {
        let (label, words) = ["): ", "]: "].into_iter().find_map(|end| rest.split_once(end))?;
        let (name, sent) = label.rsplit_once(['(', '['])?;
        (is_name(name.trim()) && is_time(sent)).then_some(Opening { speaker: name.trim(), sent, words })
    };
    match split_speaker(rest).or_else(in_angles) {
        Some((speaker, words)) => Some(Opening { speaker, sent, words }),
        None if !sent.is_empty() && line.starts_with('[') => Some(Opening { speaker: "", sent, words: rest }),
        None => before_time(),
    }
}

/// Splits `Kit: words`, `**Kit:** words` or `[Kit]: words`.
pub fn split_speaker(line: &str) -> Option<(&str, &str)> {
    let (label, words) = line.split_once([':', '：'])?;
    let is_bold = label.starts_with("**");
    let words = if is_bold && !label.ends_with("**") { words.strip_prefix("**")? } else { words };
    let name = if is_bold { label.trim_matches('*') } else { label };
    let name = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name);
    // The colon of `10:30` or `https://` has no space after it.
    let is_label =
        words.is_empty() || words.starts_with([' ', '\t']) || line[label.len()..].starts_with('：');
    (is_label && is_name(name)).then(|| (name, words.trim_start()))
}

/// Splits `[20:15] rest` or `20:15:03 rest`.
fn split_leading_time(line: &str) -> Option<(&str, &str)> {
    let (time, rest) = match line.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']')?,
        None => line.split_once([' ', '\t'])?,
    };
    is_time(time).then(|| (time, rest.trim_start()))
}

/// True for a clock's time, with or without a date or a day's name before it.
fn is_time(text: &str) -> bool {
    let is_clock = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9']);
    let ending = text.trim_end_matches(['A', 'P', 'M', 'a', 'p', 'm', 'Z', ' ']);
    text.len() <= MAX_TIME_BYTES
        && text.as_bytes().windows(4).any(is_clock)
        && ending.ends_with(|c: char| c.is_ascii_digit())
}

/// False for the start of a sentence, such as `She turns and says`.
fn is_name(text: &str) -> bool {
    let outside_brackets = text.split(['(', '[']).next().unwrap_or_default();
    let lower_case_words = outside_brackets.split(' ').filter(|word| word.starts_with(char::is_lowercase));
    text.len() <= MAX_NAME_BYTES
        && !text.starts_with(['#', '-', '>', '*', '(', ' ', '\t'])
        && text.contains(char::is_alphabetic)
        && !text.contains(['"', '“', '”', '!', '?', ':', '{', '<', '*'])
        && outside_brackets.split_whitespace().count() <= MAX_NAME_WORDS
        && lower_case_words.count() <= 2
}

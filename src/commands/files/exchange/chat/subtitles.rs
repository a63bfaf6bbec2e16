//! Reads WebVTT and SRT. A cue names its speaker as `<v Name>`, as Teams does, or as `Name:`, as Zoom does.

use super::{Chat, plain_text};
use crate::error::Result;

/// One speaker's cues are joined into a paragraph. Past this length, it ends with the next cue that ends a
/// sentence.
const PARAGRAPH_BYTES: usize = 600;
const MAX_PARAGRAPH_BYTES: usize = 2000;
const ENTITIES: [(&str, &str); 9] = [
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&nbsp;", " "),
    ("&quot;", "\""),
    ("&apos;", "'"),
    ("&#39;", "'"),
    ("&lrm;", ""),
    ("&rlm;", ""),
    ("&amp;", "&"),
];

pub fn are_subtitles(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with("WEBVTT") || text.lines().take(2).any(is_timing)
}

/// True for `00:01:02.000 --> 00:01:05.500`.
fn is_timing(line: &str) -> bool {
    line.split_once("-->").is_some_and(|(start, _)| {
        start.contains(':') && start.trim().chars().all(|c| c.is_ascii_digit() || ":.,".contains(c))
    })
}

pub fn read(text: &str) -> Result<Chat> {
    let mut chat = Chat::default();
    // What stands between a blank line and a timing is a cue's id, a comment or a style.
    let mut is_in_cue = false;
    let mut is_first_line = false;
    for line in text.lines().map(str::trim) {
        if is_timing(line) || line.is_empty() {
            is_in_cue = !line.is_empty();
            is_first_line = true;
        } else if is_in_cue {
            add_line(&mut chat, line, is_first_line)?;
            is_first_line = false;
        }
    }
    Ok(chat)
}

/// Words with no speaker's name belong to the previous speaker.
fn add_line(chat: &mut Chat, line: &str, is_first_line: bool) -> Result<()> {
    let mut spans = line.split("<v").enumerate().peekable();
    while let Some((index, span)) = spans.next() {
        let voice = span.split_once('>').filter(|_| index > 0 && span.starts_with([' ', '.']));
        if let Some((tag, words)) = voice {
            let name = tag.split_once(' ').map_or("", |(_classes, name)| name);
            add_words(chat, Some(&as_text(name)), &as_text(words))?;
            continue;
        }
        let words = as_text(&if index > 0 { format!("<v{span}") } else { span.to_owned() });
        let may_name_speaker = is_first_line && index == 0 && spans.peek().is_none();
        match plain_text::split_speaker(&words).filter(|_| may_name_speaker) {
            Some((name, words)) => add_words(chat, Some(name), words)?,
            None => add_words(chat, None, &words)?,
        }
    }
    Ok(())
}

fn add_words(chat: &mut Chat, speaker: Option<&str>, words: &str) -> Result<()> {
    let last = chat.messages.last();
    let continues = last.is_some_and(|last| {
        let ends_sentence = last.text.ends_with(['.', '!', '?', '。']);
        let room = if ends_sentence { PARAGRAPH_BYTES } else { MAX_PARAGRAPH_BYTES };
        speaker.is_none_or(|speaker| speaker == last.speaker) && last.text.len() < room
    });
    if !continues {
        let speaker = speaker.or(last.map(|last| last.speaker.as_str())).unwrap_or_default().to_owned();
        chat.start_message(&speaker, "")?;
    }
    if words.is_empty() { Ok(()) } else { chat.add_text(' ', words) }
}

/// A cue's words, without tags such as `<i>` and `<00:01:02.000>`.
fn as_text(markup: &str) -> String {
    let mut pieces = markup.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>').filter(|_| !piece.starts_with(' ')) {
            Some((_tag, words)) => text += words,
            None => text.extend(["<", piece]),
        }
    }
    ENTITIES.iter().fold(text, |text, (entity, character)| text.replace(entity, character)).trim().to_owned()
}

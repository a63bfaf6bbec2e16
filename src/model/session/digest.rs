//! Shortens a session's story by choosing among its sentences. Nothing is reworded.

use std::cmp::Reverse;

use super::sections;
use super::text::Line;
use crate::markdown::{plain, readable};

/// An ending stops growing once it has this many bytes, or this many lines.
const ENOUGH_ENDING_BYTES: usize = 240;
const MAX_ENDING_LINES: usize = 3;
const MAX_LINE_CHARS: usize = 480;
/// The expected length of a chosen sentence: in a bullet, and in a paragraph.
const SENTENCE_BYTES: (usize, usize) = (90, 150);
const MAX_SENTENCES_A_SCENE: usize = 3;
/// A sentence that opens with one of these depends on the one before it.
const DEPENDENT_OPENINGS: [&str; 21] = [
    "He", "She", "It", "They", "His", "Her", "Their", "This", "That", "These", "But", "And", "However", "I",
    "You", "So", "There", "Some", "Others", "Still", "Yet",
];

pub fn length(lines: &[Line]) -> usize {
    lines.iter().map(|line| line.text.len()).sum()
}

/// Splits a story into what leads up to its end, and the last few sentences of its last scene.
pub fn split_ending(story: &[Line]) -> (Vec<Line>, Vec<String>) {
    let mut before = story.to_vec();
    let mut ending: Vec<String> = Vec::new();
    let heading = story.last().map(|line| line.heading.as_str());
    while let Some(line) = before.last_mut() {
        let room = ENOUGH_ENDING_BYTES.saturating_sub(ending.iter().map(String::len).sum());
        let fits = line.text.len() <= room && ending.len() < MAX_ENDING_LINES;
        if !ending.is_empty() && (!fits || Some(line.heading.as_str()) != heading) {
            break;
        }
        let start = start_of_last_sentences(&line.text);
        ending.insert(0, line.text.split_off(start));
        if start > 0 {
            line.text.truncate(line.text.trim_end().len());
            break;
        }
        before.pop();
    }
    (before, ending.iter().map(|text| plain::shortened(text, 2 * MAX_LINE_CHARS)).collect())
}

fn start_of_last_sentences(text: &str) -> usize {
    if text.len() <= 2 * ENOUGH_ENDING_BYTES {
        return 0;
    }
    let mut starts = readable::sentences(text).into_iter().map(|sentence| sentence.start);
    starts.rfind(|start| text.len() - start >= ENOUGH_ENDING_BYTES).unwrap_or(0)
}

/// The whole lines if they fit in about `bytes`, and otherwise the best sentences from each part of them.
pub fn condensed(lines: &[Line], bytes: usize) -> Vec<String> {
    if length(lines) <= bytes {
        return lines.iter().map(|line| line.text.clone()).collect();
    }
    by_scene(lines, bytes).unwrap_or_else(|| best_sentences(lines, sentence_count(lines, bytes)))
}

/// A line for each heading, unless there are too few or too many to give an outline in about `bytes`.
pub fn by_scene(lines: &[Line], bytes: usize) -> Option<Vec<String>> {
    let count = sentence_count(lines, bytes);
    let scenes: Vec<&[Line]> = lines.chunk_by(|a, b| a.heading == b.heading).collect();
    if !(3..=count).contains(&scenes.len()) {
        return None;
    }
    let each = (count / scenes.len()).min(MAX_SENTENCES_A_SCENE);
    Some(scenes.iter().map(|scene| scene_line(scene, each)).collect())
}

fn sentence_count(lines: &[Line], bytes: usize) -> usize {
    let (shortest, longest) = SENTENCE_BYTES;
    (bytes / (length(lines) / lines.len().max(1)).clamp(shortest, longest)).max(1)
}

fn scene_line(scene: &[Line], sentence_count: usize) -> String {
    let text = readable::join(best_sentences(scene, sentence_count).iter().map(String::as_str));
    let heading = &scene[0].heading;
    if heading.is_empty() || sections::of_label(heading).is_some() {
        text
    } else {
        format!("{heading} — {text}")
    }
}

/// Cuts the lines into `count` stretches, and takes the best sentence of each.
fn best_sentences(lines: &[Line], count: usize) -> Vec<String> {
    let sentences: Vec<(usize, &str)> = lines
        .iter()
        .flat_map(|line| readable::sentences(&line.text).into_iter().map(|span| &line.text[span]).enumerate())
        .collect();
    let stretch =
        |index: usize| &sentences[index * sentences.len() / count..(index + 1) * sentences.len() / count];
    let best = |index| stretch(index).iter().min_by_key(|(place, text)| Reverse(weight(*place, text)));
    (0..count).filter_map(best).map(|(_, text)| plain::shortened(text, MAX_LINE_CHARS)).collect()
}

/// Favours a sentence that can stand alone: it opens a paragraph, names people, and is not speech or a roll.
fn weight(place_in_paragraph: usize, sentence: &str) -> i32 {
    let statement = sentence.split_once(": ").map_or(sentence, |(_, statement)| statement);
    let mut words = statement.split(' ');
    let is_dependent = words.next().is_some_and(|word| DEPENDENT_OPENINGS.contains(&word));
    let name_count = words.filter(|word| word.len() > 2 && word.starts_with(char::is_uppercase)).count();
    let penalties = [
        (is_dependent, 4),
        (!(45..=240).contains(&statement.chars().count()), 3),
        (statement.contains(['"', '“', '”', '?']), 2),
        (statement.contains(|c: char| c.is_ascii_digit()), 2),
        (place_in_paragraph > 0, 1),
    ];
    name_count.min(3) as i32
        - penalties.iter().map(|&(applies, penalty)| i32::from(applies) * penalty).sum::<i32>()
}

//! Tells what kind of text is under a heading or a label in a session note.

use super::name::{SessionName, is_only, opens_with_article, significant_words};
use super::words::{
    AMBIGUOUS_HEADINGS, ENDING, LOOSE_ENDS, METADATA_LABELS, NEXT, NON_STORY_HEADINGS, PREP, PREVIOUSLY,
    RECAP, SESSION,
};
use super::words::{SETTLED, SUMMARY, SURELY_PREP, TABLE_BUSINESS};
use crate::markdown::readable;
use crate::markdown::words::words;
use crate::model::wording::OwnSection;

/// The heading under which `play` and `import` write.
pub const TRANSCRIPT: &str = "Transcript";
/// Who gives a reply in a transcript, unless it names another speaker.
pub const NARRATOR: &str = "Narrator";
/// A longer heading is the title of a scene, whatever words it has.
const MAX_WORDS_IN_A_LABEL: usize = 4;
const MAX_LABEL_BYTES: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Story,
    /// The opening or the transcript that a command wrote.
    Log,
    Summary,
    /// A summary of this session, or of the one before.
    Recap,
    Previously,
    Ending,
    LooseEnds,
    /// "Notes", which is the story in one note and an afterthought in another.
    Remarks,
    /// Loot, lists of people and the like.
    Aside,
    TableBusiness,
    Prep,
    Downtime,
}

/// Gives `None` for a heading that says nothing of its kind, such as a scene's title. `number` is the note's
/// own session number.
pub fn of_heading(heading: &str, number: Option<u32>) -> Option<Section> {
    let heading = heading.trim_start_matches(|c: char| !c.is_alphanumeric()).trim();
    match OwnSection::titled(heading) {
        Some(OwnSection::Opening) => return Some(Section::Log),
        Some(OwnSection::Downtime) => return Some(Section::Downtime),
        Some(OwnSection::Summary) => return Some(Section::Summary),
        Some(OwnSection::Chronicle) => return Some(Section::Aside),
        None if heading == TRANSCRIPT => return Some(Section::Log),
        None => {}
    }
    let stated =
        if heading.contains(char::is_numeric) { SessionName::parse(heading).stated_number } else { None };
    let title = heading.split([':', '(', '—']).next().unwrap_or_default();
    let title = title.split(" - ").next().unwrap_or_default();
    let all_words = words(title);
    let is_summary = is_only(title, &SUMMARY) || is_only(title, &RECAP);
    match stated.zip(number) {
        Some((stated, own)) if stated < own && is_summary => return Some(Section::Previously),
        Some((stated, own)) if stated == own && is_summary => return Some(Section::Summary),
        Some((stated, own)) if stated == own && significant_words(title).is_empty() => return None,
        _ => {}
    }
    if let Some(section) = of_exact_title(title) {
        return Some(section);
    }
    let significant = significant_words(title);
    if PREVIOUSLY.length_at_start(&all_words).is_some()
        || (PREVIOUSLY.occurs_in(&all_words)
            && (RECAP.occurs_in(&all_words) || SUMMARY.occurs_in(&all_words)))
    {
        Some(Section::Previously)
    } else if significant.len() > MAX_WORDS_IN_A_LABEL || opens_with_article(title) {
        None
    } else if TABLE_BUSINESS.occurs_in(&all_words) {
        Some(Section::TableBusiness)
    } else if is_loose_ends_title(title) {
        Some(Section::LooseEnds)
    } else if SURELY_PREP.occurs_in(&all_words) || is_only(title, &PREP) {
        Some(Section::Prep)
    } else if NON_STORY_HEADINGS.occurs_in(&all_words) || is_about_next_session(&all_words) {
        Some(Section::Aside)
    } else if is_only(title, &AMBIGUOUS_HEADINGS)
        || (significant.is_empty() && all_words.iter().any(|word| word == "notes"))
    {
        Some(Section::Remarks)
    } else {
        None
    }
}

fn of_exact_title(title: &str) -> Option<Section> {
    let lists = [(&SUMMARY, Section::Summary), (&RECAP, Section::Recap), (&ENDING, Section::Ending)];
    lists.into_iter().find(|(phrases, _)| is_only(title, phrases)).map(|(_, section)| section)
}

fn is_about_next_session(words: &[String]) -> bool {
    NEXT.occurs_in(words) && (SESSION.occurs_in(words) || NEXT.has(words))
}

pub fn is_loose_ends_title(title: &str) -> bool {
    let words = words(title);
    // "Questions for the Duke" is a scene.
    let is_scene =
        words.iter().any(|word| ["for", "from", "with"].contains(&word.as_str())) && !NEXT.occurs_in(&words);
    LOOSE_ENDS.occurs_in(&words) && !SETTLED.occurs_in(&words) && !is_scene
}

/// Splits `Loot: a ring` into its label and its value.
pub fn split_label(text: &str) -> Option<(&str, &str)> {
    let (label, value) = text.split_once([':', '：'])?;
    (label.len() <= MAX_LABEL_BYTES).then_some((label, value.trim()))
}

/// Like [`of_heading`] for a line's label. All its words must fit, since "Generous Rewards: …" may be story.
pub fn of_label(label: &str) -> Option<Section> {
    let all_words = words(label);
    let is_made_of_asides = || {
        let rest = [&NON_STORY_HEADINGS, &METADATA_LABELS, &NEXT]
            .iter()
            .fold(all_words.clone(), |rest, list| list.removed_from(&rest));
        rest.len() < all_words.len() && significant_words(&rest.join(" ")).is_empty()
    };
    if let Some(section) = of_exact_title(label) {
        Some(section)
    } else if PREVIOUSLY.has(&all_words) {
        Some(Section::Previously)
    } else if is_only(label, &LOOSE_ENDS) {
        Some(Section::LooseEnds)
    } else if is_only(label, &TABLE_BUSINESS) {
        Some(Section::TableBusiness)
    } else {
        is_made_of_asides().then_some(Section::Aside)
    }
}

/// True for what a template leaves to be filled in: `[Summary]`, `TBD`, or a label with no value.
pub fn is_placeholder(text: &str) -> bool {
    let value = split_label(text).map_or(text, |(_, value)| value);
    let is_bracketed = [('[', ']'), ('<', '>'), ('(', ')')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.find(close) == Some(value.len() - 1));
    let bare = value.trim_matches(|c: char| !c.is_alphanumeric());
    is_bracketed
        || ["", "tbd", "tba", "todo", "n/a", "none"].iter().any(|word| bare.eq_ignore_ascii_case(word))
}

/// False for a line of markdown that an unfilled template could have.
pub fn tells_something(line: &str) -> bool {
    if line.is_empty() || line.starts_with('|') {
        return false;
    }
    let is_prompt = line.starts_with(['*', '_']) && line.trim_end_matches(['*', '_']).ends_with('?');
    let is_callout_title = line.trim_start_matches(['>', ' ']).starts_with("[!");
    let tells = |block: &readable::Block| {
        let label = split_label(&block.text).and_then(|(label, _)| of_label(label));
        !is_placeholder(&block.text) && label != Some(Section::Aside)
    };
    !is_prompt && !is_callout_title && readable::blocks(line).iter().any(tells)
}

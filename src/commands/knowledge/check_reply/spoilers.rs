//! A secret note's name, or a run of words that only a secret has.

use std::collections::HashMap;

use super::{Finding, Reply};
use crate::engine::visibility::View;
use crate::markdown::words::{self, words};
use crate::markdown::{fields, link};
use crate::search::Row;
use crate::search::analysis::is_function_word;
use crate::search::row::RowFlag;

/// A run is this many telling words in a row; small words between them do not count.
const RUN: usize = 4;

pub(super) fn find(view: &View<'_>, reply: &Reply<'_>) -> Vec<Finding> {
    let campaign = view.campaign();
    let telling: Vec<usize> =
        (0..reply.words.len()).filter(|&at| !is_function_word(&reply.words[at])).collect();
    let mut starts: HashMap<&str, Vec<usize>> = HashMap::new();
    telling
        .iter()
        .enumerate()
        .for_each(|(place, &at)| starts.entry(&reply.words[at]).or_default().push(place));
    let places = |phrase: &[String]| -> Vec<usize> {
        let fits = |place: &&usize| {
            telling
                .get(**place..**place + phrase.len())
                .is_some_and(|own| own.iter().map(|&at| &reply.words[at]).eq(phrase))
        };
        phrase
            .first()
            .and_then(|first| starts.get(first.as_str()))
            .into_iter()
            .flatten()
            .filter(fits)
            .copied()
            .collect()
    };
    let (narrator, gm) = (campaign.narrator(), campaign.gm());
    let searcher = narrator.searcher();
    let is_public = |phrase: &[String]| {
        let holds = |text: &str| telling_words(text).windows(phrase.len()).any(|run| run == phrase);
        searcher
            .search(&phrase.join(" "), &[])
            .take(40)
            .any(|hit| holds(&hit.passage.text) || holds(&hit.record.name) || holds(&hit.passage.heading))
    };
    let mut flagged: Vec<(std::ops::Range<usize>, &'static str, &Row)> = Vec::new();
    for row in gm.rows().filter(|row| row.is(RowFlag::Secret) || row.is(RowFlag::HasSecretParts)) {
        let Some(file) = campaign.source(row) else { continue };
        let (note, identity) = (&file.note, campaign.identity(row, &file.note));
        let is_hidden =
            |key: &str| identity.hidden.is_some() || view.settings().secrets.is_secret_property(key);
        let values =
            note.fields().iter().filter(|(key, _)| is_hidden(key)).map(|(_, value)| fields::display(value));
        let parts = if identity.hidden.is_some() {
            vec![note.body()]
        } else {
            identity.secrets.iter().map(|part| &note.body()[part.span.clone()]).collect()
        };
        let texts: Vec<String> = values.chain(parts.into_iter().map(link::unlinked)).collect();
        let own_names = [identity.name.clone()]
            .into_iter()
            .chain(identity.aliases.clone())
            .filter(|_| identity.hidden.is_some());
        for name in
            own_names.chain(texts.iter().flat_map(|text| proper_names(text))).map(|name| telling_words(&name))
        {
            // One word counts as a name only where the draft treats it as one.
            let is_name = |place: &usize| {
                let word = telling[*place];
                let opens = word == 0 || reply.gap_before(word).contains(['.', '!', '?', '\n', '"', '“']);
                name.len() > 1
                    || (reply.text[reply.spans[word].clone()].starts_with(char::is_uppercase)
                        && (!opens || name[0].len() > 7))
            };
            let found: Vec<usize> = places(&name).into_iter().filter(is_name).collect();
            if !found.is_empty() && !is_public(&name) {
                flagged
                    .extend(found.into_iter().map(|place| (place..place + name.len(), "secret-name", row)));
            }
        }
        for run in texts
            .iter()
            .map(|text| telling_words(text))
            .collect::<Vec<_>>()
            .iter()
            .flat_map(|words| words.windows(RUN))
        {
            flagged.extend(
                places(run)
                    .into_iter()
                    .filter(|_| !is_public(run))
                    .map(|place| (place..place + RUN, "secret-words", row)),
            );
        }
    }
    flagged.sort_by_key(|(range, code, _)| (*code, range.start));
    flagged.dedup_by(|next, kept| {
        let joins = next.1 == kept.1 && next.0.start < kept.0.end;
        kept.0.end = if joins { kept.0.end.max(next.0.end) } else { kept.0.end };
        joins
    });
    let finding = |(range, code, row): (std::ops::Range<usize>, &'static str, &Row)| Finding {
        code,
        quote: reply.quote(telling[range.start]..telling[range.end - 1] + 1),
        message: if view.is_gm() {
            format!("this is in a secret: {}", row.path)
        } else {
            "this may give away something that the GM has not revealed; reword it".to_owned()
        },
    };
    flagged.into_iter().map(finding).collect()
}

fn telling_words(text: &str) -> Vec<String> {
    words(text).into_iter().filter(|word| !is_function_word(word)).collect()
}

/// The capitalised words that do not open a sentence, a line or a heading.
fn proper_names(text: &str) -> Vec<String> {
    let prose = text.lines().filter(|line| !line.starts_with('#'));
    let in_line = |line: &str| -> Vec<String> {
        let inside = |span: &std::ops::Range<usize>| {
            line[..span.start]
                .strip_suffix(' ')
                .is_some_and(|before| before.ends_with(|c: char| c.is_alphabetic() || c == ','))
        };
        let is_name = |word: &&str| word.len() > 4 && word.starts_with(char::is_uppercase);
        words::spans(line).filter(inside).map(|span| &line[span]).filter(is_name).map(str::to_owned).collect()
    };
    let mut names: Vec<String> = prose.flat_map(in_line).collect();
    names.sort();
    names.dedup();
    names
}

//! Finds the secret parts of a body, and gives the body without them.

use std::ops::Range;

use super::fields::{self, Lookup};
use super::outline::{Outline, hashed};
use super::secret_words::SecretRules;
use super::{Note, indent_of, line_end, line_start, lines};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Section,
    Callout,
    Label,
    Comment,
    InlineProperty,
}

#[derive(Debug, Clone)]
pub struct SecretSpan {
    pub span: Range<usize>,
    pub rule: Rule,
    /// The part that makes it secret, such as a heading's line.
    pub marker: Range<usize>,
}

/// The secret parts in order. None lies inside another.
pub fn spans(body: &str, outline: &Outline, rules: &SecretRules) -> Vec<SecretSpan> {
    let comments = outline.comments.iter().map(|span| SecretSpan {
        span: span.clone(),
        rule: Rule::Comment,
        marker: span.start..span.start,
    });
    let sections = (outline.headings.iter())
        .filter(|heading| rules.is_secret_heading(&heading.title))
        .map(|h| SecretSpan { span: h.span.start..h.end, rule: Rule::Section, marker: h.span.clone() });
    let mut found: Vec<SecretSpan> = comments.chain(sections).collect();
    let text = outline.uncommented(body);
    let mut from = 0;
    for (at, line) in lines(text) {
        if at >= from
            && let Some(secret) = marked_block(text, at, line, outline, rules)
        {
            from = secret.span.end;
            found.push(secret);
        }
    }
    found.sort_by_key(|secret| (secret.span.start, std::cmp::Reverse(secret.span.end)));
    found.dedup_by(|next, kept| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        overlaps
    });
    found
}

/// `body` without `spans`, and without the gaps that they would leave.
pub fn without(body: &str, spans: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut kept = String::with_capacity(body.len());
    let mut done = 0;
    for span in spans {
        kept.push_str(&body[done..span.start.max(done)]);
        done = done.max(span.end);
        let start = line_start(&kept, kept.len());
        let whole_lines = body[..done].ends_with('\n') && body[span.clone()].ends_with('\n');
        let rest = if whole_lines { done } else { line_end(body, done) };
        let lead = LinePrefix::of(&kept[start..]);
        let only_block_id = crate::markdown::prose::split_block_id(&body[done..rest]).0.trim().is_empty();
        if lead.text.trim().is_empty() && only_block_id {
            kept.truncate(start);
            done = rest;
            let after_blank = kept.is_empty() || kept[line_start(&kept, kept.len() - 1)..].trim().is_empty();
            while after_blank && done < body.len() && body[done..line_end(body, done)].trim().is_empty() {
                done = line_end(body, done);
            }
        } else if whole_lines {
            kept.truncate(kept.trim_end_matches(' ').len());
            kept.push('\n');
        } else if kept.ends_with(' ') && body[done..].starts_with([' ', '\r', '\n']) {
            kept.pop();
        }
    }
    kept + &body[done..]
}

/// The property that makes a whole note secret, if one does. A broken one counts by its first word.
pub fn secret_marker(note: &Note, hidden: &[Range<usize>]) -> Option<&'static str> {
    let is_tag = |tag: &str| {
        tag.trim_start_matches('#').split('/').next().is_some_and(|t| t.eq_ignore_ascii_case("secret"))
    };
    let marks = |key: &str, word: &str| match fields::plain_key(key).as_str() {
        "secret" => (fields::flag(&word.into()) == Some(true)).then_some("secret"),
        "visibility" => {
            let first = crate::markdown::words::words(word).into_iter().next().unwrap_or_default();
            ["gm", "dm", "keeper", "secret"].contains(&first.as_str()).then_some("visibility")
        }
        "tags" | "tag" => word.split([' ', ',']).any(is_tag).then_some("tags"),
        _ => None,
    };
    let read = ["secret", "visibility", "tags", "tag"]
        .into_iter()
        .find_map(|key| note.fields().texts(key).iter().find_map(|word| marks(key, word)));
    read.or_else(|| {
        let flawed = note.entries().iter().filter(|_| !note.flaws().is_empty());
        flawed.into_iter().find_map(|entry| {
            let source = &note.text()[entry.value_start..entry.span.end];
            let mut words = source.split(|c: char| !c.is_alphanumeric() && c != '/');
            words.find_map(|word| marks(&entry.key, word))
        })
    })
    .or_else(|| crate::markdown::prose::tags(note, hidden).any(is_tag).then_some("tags"))
}

/// What a line has before its words: quote marks, indentation and a bullet.
pub struct LinePrefix<'a> {
    pub quotes: usize,
    pub indent: usize,
    pub bullet: bool,
    pub text: &'a str,
}

impl<'a> LinePrefix<'a> {
    pub fn of(line: &'a str) -> Self {
        let (mut rest, mut quotes) = (line, 0);
        while let Some(quoted) = rest.trim_start_matches([' ', '\t']).strip_prefix('>') {
            rest = quoted.strip_prefix(' ').unwrap_or(quoted);
            quotes += 1;
        }
        let width = indent_of(rest);
        let indent = width + 3 * rest[..width].matches('\t').count();
        let rest = &rest[width..];
        let numbered = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let marker = if numbered.len() < rest.len() {
            numbered.strip_prefix(['.', ')'])
        } else {
            rest.strip_prefix(['-', '*', '+'])
        };
        match marker.filter(|text| text.starts_with([' ', '\t'])) {
            Some(text) => Self { quotes, indent, bullet: true, text: text.trim_start_matches([' ', '\t']) },
            None => Self { quotes, indent, bullet: false, text: rest },
        }
    }

    fn is_blank(&self) -> bool {
        !self.bullet && self.text.trim().is_empty()
    }
}

/// The type and title of the callout that a line opens.
pub fn callout(line: &str) -> Option<(&str, &str)> {
    let (before, rest) = line.split_once("[!")?;
    let (kind, title) = rest.split_once(']')?;
    (before.trim_end().ends_with('>')).then_some((kind, title.trim_start_matches(['+', '-']).trim()))
}

/// Each `**Label:**` on a line, or a bold phrase that is the whole line or table cell: its words
/// and its span.
pub fn labels(line: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    ["**", "__"].into_iter().flat_map(move |mark| {
        let mut marks = line.match_indices(mark).map(|(at, _)| at);
        std::iter::from_fn(move || Some((marks.next()?, marks.next()?))).filter_map(move |(open, close)| {
            let (words, rest) = (&line[open + 2..close], line[close + 2..].trim_start_matches(['*', ' ']));
            let opens = !LinePrefix::of(&line[..open]).text.contains(char::is_alphanumeric);
            let colon = rest.strip_prefix([':', '：']);
            let apart = rest.trim().is_empty() || rest.starts_with(['|', '—', '–', '-', '(']);
            let labels = words.trim_end().ends_with([':', '：'])
                || colon.is_some()
                || (opens && (apart || words.contains(':')));
            labels.then(|| (words, open..colon.map_or(close + 2, |rest| line.len() - rest.len())))
        })
    })
}

fn marked_block(
    text: &str,
    at: usize,
    line: &str,
    outline: &Outline,
    rules: &SecretRules,
) -> Option<SecretSpan> {
    let lead = LinePrefix::of(line);
    let end = at + line.len();
    let words_at = end - lead.text.len();
    let whole =
        |rule: Rule, until: usize, marker: Range<usize>| Some(SecretSpan { span: at..until, rule, marker });
    let in_code = outline.in_code(words_at);
    let nested_heading = hashed(lead.text).filter(|_| hashed(line).is_none());
    let opens_secret = callout(line).is_some_and(|(kind, title)| rules.is_secret_callout(kind, title))
        || nested_heading.is_some_and(|(_, title)| rules.is_secret_heading(title));
    if opens_secret && !in_code {
        let quotes = line[..line.find(['[', '#']).unwrap_or(0)].matches('>').count();
        let until = if quotes > 0 { quote_end(text, end, quotes) } else { block_end(text, at, &lead, true) };
        return whole(Rule::Callout, until, at..end);
    }
    if let Some((key, _)) = lead.text.split_once(':')
        && (key.contains('_') || lead.text[key.len()..].starts_with("::"))
        && !key.contains(' ')
        && rules.is_secret_property(key)
        && !in_code
    {
        return whole(
            Rule::InlineProperty,
            block_end(text, at, &lead, false),
            words_at..words_at + key.len() + 1,
        );
    }
    if hashed(line).is_some() || memchr::memchr2(b'*', b'_', line.as_bytes()).is_none() {
        return None;
    }
    let (_, label) = labels(line)
        .find(|(words, span)| rules.is_secret_heading(words) && !outline.in_code(at + span.start))?;
    let marker = at + label.start..at + label.end;
    if lead.text.starts_with('|') {
        return whole(Rule::Label, end, marker);
    }
    let alone = !line[label.end..].contains(char::is_alphanumeric);
    let until = block_end(text, at, &lead, alone);
    match text[words_at.min(marker.start)..marker.start].contains(char::is_alphabetic) {
        true => Some(SecretSpan { span: marker.start..until, rule: Rule::Label, marker }),
        false => whole(Rule::Label, until, marker),
    }
}

/// The end of a quote at this depth, with the unmarked lines that markdown lets run on.
fn quote_end(text: &str, from: usize, quotes: usize) -> usize {
    let mut runs_on = true;
    let outside = lines(&text[from..]).find(|(_, line)| {
        let lead = LinePrefix::of(line);
        let lazy = runs_on && !lead.is_blank() && hashed(line).is_none();
        runs_on = !lead.is_blank();
        lead.quotes < quotes && !lazy
    });
    outside.map_or(text.len(), |(at, _)| from + at)
}

/// The end of the bullet or paragraph on the line at `start`. A label that stands `alone`, or a
/// paragraph that ends in a colon, takes the next block with it.
fn block_end(text: &str, start: usize, first: &LinePrefix<'_>, alone: bool) -> usize {
    let from = line_end(text, start);
    let mut end = from;
    let (mut after_blank, mut in_list, mut in_fence) = (false, first.bullet, false);
    let mut introduces = !first.bullet && (alone || text[start..from].trim_end().ends_with(':'));
    for (at, line) in lines(&text[from..]) {
        let lead = LinePrefix::of(line);
        if lead.is_blank() && !in_fence {
            after_blank = true;
            continue;
        }
        let deeper = lead.indent > first.indent;
        let belongs = match () {
            () if in_fence => true,
            () if hashed(line).is_some() && !deeper => false,
            () if after_blank && lead.quotes < first.quotes => false,
            () if first.bullet => deeper || (!after_blank && !lead.bullet),
            () => !after_blank || introduces || deeper || (in_list && lead.bullet),
        };
        if !belongs {
            break;
        }
        in_fence ^= lead.text.starts_with("```") || lead.text.starts_with("~~~");
        in_list |= lead.bullet;
        introduces = !first.bullet && line.trim_end().ends_with(':');
        after_blank = false;
        end = from + at + line.len();
    }
    end
}

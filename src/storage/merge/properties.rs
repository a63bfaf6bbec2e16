//! Merges frontmatter one property at a time, in the words and the style of its authors.

use serde_json::Value;

use super::lines::{self, Markers};
use super::values::ValueMerger;
use super::{Versions, keyed};
use crate::markdown::fields::{equivalent, normalised_key};
use crate::markdown::{Note, edit};
use crate::storage::change::FieldPath;

/// A property's lines, or one blank line or comment between properties.
struct Entry<'a> {
    key: Option<&'a str>,
    source: &'a str,
}

/// Returns the merged lines between the fences.
pub fn merge(notes: Versions<&Note>, values: &ValueMerger<'_>, markers: &Markers) -> String {
    let entries = notes.map(entries_of);
    let name =
        |entry: &Entry<'_>| entry.key.map_or_else(|| format!("#{}", entry.source.trim()), normalised_key);
    let mut merged = String::new();
    for entry in keyed::line_up(entries.as_ref().map(Vec::as_slice), name, |_| None) {
        let sources = entry.map(|entry| entry.map_or("", |entry| entry.source));
        let key = entry.ours.or(entry.theirs).and_then(|entry| entry.key);
        merged += &match (sources.agreed(), key) {
            (Some(agreed), _) => agreed.to_owned(),
            (None, None) => sources.ours.to_owned(),
            (None, Some(key)) => merge_property(key, sources, values, markers.newline)
                .unwrap_or_else(|| markers.around(sources.ours, sources.theirs)),
        };
    }
    merged
}

fn entries_of(note: &Note) -> Vec<Entry<'_>> {
    let Some(yaml) = note.yaml_span() else { return Vec::new() };
    let between = |start: usize, end: usize| {
        note.text()[start..end].split_inclusive('\n').map(|source| Entry { key: None, source })
    };
    let (mut entries, mut position) = (Vec::new(), yaml.start);
    for property in note.property_sources() {
        entries.extend(between(position, property.span.start));
        entries.push(Entry { key: Some(&property.key), source: &note.text()[property.span.clone()] });
        position = property.span.end;
    }
    entries.extend(between(position, yaml.end));
    entries
}

/// Returns `None` if the values disagree, or if no way of writing the merged one keeps every new comment.
fn merge_property(
    key: &str,
    sources: Versions<&str>,
    values: &ValueMerger<'_>,
    newline: &str,
) -> Option<String> {
    let alone = |source: &str| Note::parse(format!("---{newline}{source}---{newline}"));
    let value_in = |note: &Note| note.fields().values().next().cloned();
    let notes = sources.map(alone);
    if !notes.ours.parse_errors().is_empty() || !notes.theirs.parse_errors().is_empty() {
        return lines::merge_cleanly(sources);
    }
    let old_values = notes.as_ref().map(value_in);
    let value: Option<Value> =
        values.merge(&FieldPath::of(key), old_values.as_ref().map(Option::as_ref)).ok()?;

    let by_lines = lines::merge_cleanly(sources).map(|source| alone(&source));
    let mut starting_points: Vec<&Note> = by_lines.iter().chain([&notes.ours, &notes.theirs]).collect();
    starting_points.retain(|note| note.parse_errors().is_empty());
    // A text that already has the value needs no edit at all.
    starting_points
        .sort_by_key(|note| !value_in(note).zip(value.as_ref()).is_some_and(|(a, b)| equivalent(&a, b)));
    let new_comments = [(sources.ours, &old_values.ours), (sources.theirs, &old_values.theirs)]
        .into_iter()
        .flat_map(|(source, value)| comments_in(source, value.as_ref()))
        .filter(|comment| !sources.base.contains(comment))
        .collect::<Vec<_>>();
    starting_points.into_iter().find_map(|note| {
        let edited = edit::set_property(note, key, value.as_ref()).ok()?;
        let source = &edited.text()[edited.yaml_span()?];
        new_comments.iter().all(|comment| source.contains(comment)).then(|| source.to_owned())
    })
}

/// The YAML comments in `source`. Each starts at a `#` that is not part of the value.
fn comments_in<'a>(source: &'a str, value: Option<&Value>) -> Vec<&'a str> {
    let value = value.map(Value::to_string).unwrap_or_default();
    let comment_of = |line: &'a str| {
        let starts = line.match_indices('#').map(|(start, _)| start);
        let mut candidates = starts.filter(|start| *start == 0 || line[..*start].ends_with([' ', '\t']));
        let is_in_value = |text: &str| value.contains(text.split(['"', '\'']).next().unwrap_or(text));
        candidates.find_map(|start| Some(line[start..].trim_end()).filter(|text| !is_in_value(text)))
    };
    source.lines().filter_map(comment_of).collect()
}

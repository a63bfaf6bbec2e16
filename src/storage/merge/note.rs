//! Merges a note, and makes sure that the result shows nothing which both sides kept secret.

use rustc_hash::FxHashSet;

use super::ledgers::Ledgers;
use super::lines::{Markers, TextKind};
use super::values::ValueMerger;
use super::{Merged, Versions, properties, sections, text_fields};
use crate::markdown::Note;
use crate::model::identity::{self, Identity};
use crate::model::{Kind, Settings};

/// Added to a note whose conflict cannot be shown in any other way without giving a secret away.
const HIDING_PROPERTY: &str = "secret: true  # remove this line once the conflict is resolved";

/// `texts` consist of whole lines, with no byte order mark.
pub fn merge(
    path: &str,
    texts: Versions<&str>,
    newline: &'static str,
    settings: &Settings,
    ledgers: &Ledgers<'_>,
) -> Merged {
    let notes = text_fields::settle(path, texts.map(|text| Note::parse(text.to_owned())), settings, ledgers);
    let identity_of = |note: &Note| Identity::of(path, note, settings, false);
    let sides = [&notes.ours, &notes.theirs].map(|note| (note, identity_of(note)));

    let yaml_markers = Markers::new(newline, false);
    let values = ValueMerger { ledgers, is_session: sides[0].1.kind == Kind::Session };
    let yaml = properties::merge(notes.as_ref(), &values, &yaml_markers);
    let with_body = |extra_yaml: &str, body: &str| {
        let fenced =
            [&notes.ours, &notes.theirs].into_iter().find_map(|note| Some((note, note.yaml_span()?)));
        match fenced {
            Some((note, span)) => {
                let (opening, closing) =
                    (&note.text()[..span.start], &note.text()[span.end..note.body_start()]);
                [opening, extra_yaml, &yaml, closing, body].concat()
            }
            None if extra_yaml.is_empty() => body.to_owned(),
            None => format!("---{newline}{extra_yaml}---{newline}{body}"),
        }
    };

    let public_bodies = sides.each_ref().map(|(note, identity)| identity.public_body(note));
    let public_lines: FxHashSet<&str> =
        public_bodies.iter().flat_map(|body| body.lines()).map(str::trim).collect();
    let hidden_sides = sides.iter().filter(|(_, identity)| identity.hidden_by.is_some()).count();
    let keeps_secrets = |merged: &Merged| {
        let note = Note::parse(merged.text.clone());
        let identity = identity_of(&note);
        let must_be_hidden = hidden_sides == 2 || (hidden_sides == 1 && merged.has_conflict);
        let was_public = |line: &str| public_lines.contains(line.trim()) || is_blank_or_marker(line);
        identity.hidden_by.is_some()
            || (!must_be_hidden && identity.public_body(&note).lines().all(was_public))
    };

    // Properties with no closing fence are neither properties nor body, so such a note is merged as text.
    let is_unclosed = |note: &Note| note.yaml_span().is_none() && note.body_start() > 0;
    let bodies = notes.as_ref().map(|note| if is_unclosed(note) { note.text() } else { note.body() });
    for is_padded in [false, true] {
        let markers = Markers::new(newline, is_padded);
        let text = with_body("", &sections::merge(bodies, kind_of(path), &markers));
        let merged = Merged { text, has_conflict: markers.were_written() || yaml_markers.were_written() };
        if keeps_secrets(&merged) {
            return merged;
        }
    }
    // A conflict marker in the middle of a secret can end the secret. Markers around two whole bodies cannot.
    let whole_bodies = Markers::new(newline, true).around(bodies.ours, bodies.theirs);
    let body = bodies.agreed().unwrap_or(&whole_bodies);
    let merged = Merged { text: with_body("", body), has_conflict: true };
    if keeps_secrets(&merged) {
        return merged;
    }
    Merged { text: with_body(&format!("{HIDING_PROPERTY}{newline}"), body), has_conflict: true }
}

fn is_blank_or_marker(line: &str) -> bool {
    matches!(line.trim(), "" | "<<<<<<< ours" | "=======" | ">>>>>>> theirs")
}

fn kind_of(path: &str) -> TextKind {
    let name = identity::stem(path).to_lowercase().replace([' ', '_'], "-");
    match name.as_str() {
        "open-threads" => TextKind::Summary,
        "timeline" | "gm-timeline" => TextKind::Log,
        _ => TextKind::Prose,
    }
}

//! Remembers what `adopt` has put in the settings, so that it does not offer again what the GM takes out.
//!
//! The record is one comment at the end of `palimpsest.md`, with a short hash of each entry. It travels with
//! the campaign, and the GM can delete it.

use std::collections::BTreeSet;
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::Suggestion;
use crate::markdown::{Note, spliced};

const OPENING: &str = "%% adopt does not repeat what you take out above, unless you delete this line:";
const CLOSING: &str = "%%";

pub struct Offered(BTreeSet<String>);

impl Offered {
    pub fn read(settings: &Note) -> Self {
        let hashes = hashes_span(settings.text()).map_or("", |span| &settings.text()[span]);
        Self(hashes.split_whitespace().map(str::to_owned).collect())
    }

    pub fn has(&self, suggestion: &Suggestion) -> bool {
        self.0.contains(&hash(suggestion))
    }

    /// The text of the settings, with these suggestions added to the record of what was offered.
    pub fn recorded(mut self, settings: &Note, suggestions: &[Suggestion]) -> String {
        let (text, newline) = (settings.text(), settings.newline());
        if suggestions.is_empty() {
            return text.to_owned();
        }
        self.0.extend(suggestions.iter().map(hash));
        let hashes = format!(" {} ", Vec::from_iter(self.0).join(" "));
        if let Some(span) = hashes_span(text) {
            return spliced(text, span, &hashes);
        }
        let gap = newline.repeat(if text.ends_with('\n') { 1 } else { 2 });
        format!("{text}{gap}{OPENING}{hashes}{CLOSING}{newline}")
    }
}

fn hashes_span(text: &str) -> Option<Range<usize>> {
    let start = text.rfind(OPENING)? + OPENING.len();
    let hashes = text[start..].split_once(CLOSING)?.0;
    // Anything but hashes was written by a person, and must not be replaced.
    hashes.chars().all(|c| c.is_ascii_hexdigit() || c.is_whitespace()).then_some(start..start + hashes.len())
}

fn hash(suggestion: &Suggestion) -> String {
    let entry = format!("{} {}", suggestion.setting, suggestion.value.to_lowercase());
    format!("{:06x}", xxh3_64(entry.as_bytes()) >> 40)
}

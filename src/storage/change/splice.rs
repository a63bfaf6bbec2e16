//! The source lines that a field's edit displaced, so that undo can restore their very bytes.

use serde::{Deserialize, Serialize};

use crate::markdown::{bom_len, lines, spliced};

/// How many places near the old one are tried, for a note whose lines have shifted.
const PLACES: usize = 4;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Splice {
    line: usize,
    was: String,
    now: String,
}

impl Splice {
    pub fn between(before: &str, after: &str) -> Self {
        let split = |text| -> Vec<&str> { str::split_inclusive(text, '\n').collect() };
        let (was, now) = (split(&before[bom_len(before)..]), split(&after[bom_len(after)..]));
        let head = was.iter().zip(&now).take_while(|(a, b)| a == b).count();
        let tail = was[head..].iter().rev().zip(now[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        Self {
            line: head + 1,
            was: was[head..was.len() - tail].concat(),
            now: now[head..now.len() - tail].concat(),
        }
    }

    /// `text` with the old lines back, at each place that could be theirs, likeliest first.
    pub fn reversals<'a>(&'a self, text: &'a str) -> impl Iterator<Item = String> + 'a {
        let bom = bom_len(text);
        let starts = lines(&text[bom..]).map(|(at, _)| bom + at).enumerate();
        let mut places: Vec<_> = starts.filter(|&(_, at)| text[at..].starts_with(&self.now)).collect();
        places.sort_by_key(|&(index, _)| (index + 1).abs_diff(self.line));
        places.into_iter().take(PLACES).map(|(_, at)| spliced(text, at..at + self.now.len(), &self.was))
    }
}

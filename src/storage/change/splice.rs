//! The source lines that a property edit replaced, stored so that undo can restore the exact bytes.

use serde::{Deserialize, Serialize};

use crate::markdown::{bom_len, lines, spliced};

/// How many places near the recorded line are tried, in case the note's lines have shifted.
const MAX_PLACES: usize = 4;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Splice {
    /// The first line that differs, counted from 1.
    line: usize,
    #[serde(rename = "was")]
    old_lines: String,
    #[serde(rename = "now")]
    new_lines: String,
}

fn split_lines(text: &str) -> Vec<&str> {
    text[bom_len(text)..].split_inclusive('\n').collect()
}

impl Splice {
    /// The shortest run of lines that covers every difference between two texts.
    pub fn between(before: &str, after: &str) -> Self {
        let (old, new) = (split_lines(before), split_lines(after));
        let same_at_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let (old, new) = (&old[same_at_start..], &new[same_at_start..]);
        let same_at_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        Self {
            line: same_at_start + 1,
            old_lines: old[..old.len() - same_at_end].concat(),
            new_lines: new[..new.len() - same_at_end].concat(),
        }
    }

    /// Copies of `text` with the old lines put back, one for each place where the new lines are
    /// found. The place nearest to the recorded line comes first. The caller must check the result.
    pub fn reversals<'a>(&'a self, text: &'a str) -> impl Iterator<Item = String> + 'a {
        let bom = bom_len(text);
        let line_starts = lines(&text[bom..]).map(|(offset, _)| bom + offset).enumerate();
        let mut places: Vec<_> =
            line_starts.filter(|&(_, start)| text[start..].starts_with(&self.new_lines)).collect();
        places.sort_by_key(|&(index, _)| (index + 1).abs_diff(self.line));
        let restore_at = |(_, start)| spliced(text, start..start + self.new_lines.len(), &self.old_lines);
        places.into_iter().take(MAX_PLACES).map(restore_at)
    }
}

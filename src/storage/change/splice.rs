//! The source lines that a property edit replaced, stored so that undo can restore the exact bytes.

use serde::{Deserialize, Serialize};

use super::with_line_ends;
use crate::markdown::{bom_len, lines, newline_of, spliced};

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
        let (old_lines, new_lines) = self.lines_for(text);
        let bom = bom_len(text);
        let line_starts = lines(&text[bom..]).map(|(offset, _)| bom + offset).enumerate();
        let mut places: Vec<_> =
            line_starts.filter(|&(_, start)| text[start..].starts_with(&new_lines)).collect();
        places.sort_by_key(|&(index, _)| (index + 1).abs_diff(self.line));
        let restore_at = move |(_, start)| spliced(text, start..start + new_lines.len(), &old_lines);
        places.into_iter().take(MAX_PLACES).map(restore_at)
    }

    /// The old lines and the new, with the line ends of `text` if git has changed those since.
    fn lines_for(&self, text: &str) -> (String, String) {
        let recorded = if self.new_lines.is_empty() { &self.old_lines } else { &self.new_lines };
        let has_recorded_ends = text
            .split_inclusive('\n')
            .any(|line| line.ends_with('\n') && newline_of(line) == newline_of(recorded));
        if has_recorded_ends {
            return (self.old_lines.clone(), self.new_lines.clone());
        }
        (with_line_ends(&self.old_lines, newline_of(text)), with_line_ends(&self.new_lines, newline_of(text)))
    }
}

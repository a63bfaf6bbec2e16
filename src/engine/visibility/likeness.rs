//! How similar a typed name is to a note's name, for "did you mean" and for warnings of near-namesakes.

/// The likeness of a name that holds the typed one, and the weight of a match with one of its words.
const PARTIAL_MATCH: f64 = 0.8;

/// A folded name that is compared with many others.
pub struct TypedName {
    text: String,
    length: usize,
    /// How often each character occurs, with characters that share their low bits counted together.
    counts: [u8; 64],
}

impl TypedName {
    pub fn new(text: String) -> Self {
        let mut counts = [0_u8; 64];
        for c in text.chars() {
            counts[c as usize % 64] = counts[c as usize % 64].saturating_add(1);
        }
        Self { length: text.chars().count(), text, counts }
    }

    /// From 0 to 1. A likeness below `at_least` may be given as lower than it is.
    pub fn likeness(&self, name: &str, at_least: f64) -> f64 {
        let whole = self.edit_likeness(name, at_least);
        if at_least > PARTIAL_MATCH {
            return whole;
        }
        if self.text.len() > 2 && name.contains(&self.text) {
            return whole.max(PARTIAL_MATCH);
        }
        let words = name.split(' ').filter(|word| word.len() > 2);
        words
            .map(|word| PARTIAL_MATCH * self.edit_likeness(word, at_least / PARTIAL_MATCH))
            .fold(whole, f64::max)
    }

    /// Edit distance is slow, so names that share too few characters to reach `at_least` skip it.
    fn edit_likeness(&self, name: &str, at_least: f64) -> f64 {
        let can_reach = |shared: usize, longer: usize| shared as f64 + 1e-6 >= at_least * longer as f64;
        if !can_reach(name.len(), self.length) {
            return 0.0;
        }
        let (mut unmatched, mut shared, mut length) = (self.counts, 0, 0);
        for c in name.chars() {
            let count = &mut unmatched[c as usize % 64];
            shared += usize::from(*count > 0);
            *count = count.saturating_sub(1);
            length += 1;
        }
        let longer = self.length.max(length);
        if longer == 0 {
            return 1.0;
        }
        if can_reach(shared, longer) {
            1.0 - edit_distance(name, &self.text) as f64 / longer as f64
        } else {
            0.0
        }
    }
}

/// Names often start alike ("The map of…"), and a shared start does not change the distance.
fn edit_distance(a: &str, b: &str) -> usize {
    let shared: usize = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    strsim::damerau_levenshtein(&a[shared..], &b[shared..])
}

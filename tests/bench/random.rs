//! Repeatable random numbers and invented words, for the generators.

const SYLLABLES: [&str; 30] = [
    "ma", "ren", "to", "vi", "sal", "dor", "ka", "lin", "bra", "oth", "el", "ur", "pen", "has", "gil", "mor",
    "ta", "wick", "os", "ber", "nu", "cal", "fen", "ri", "dun", "ash", "ol", "ver", "im", "pa",
];

/// A xorshift generator with a fixed seed, so that every run measures the same vaults.
pub struct Random(u64);

impl Random {
    pub fn new() -> Self {
        Self(0x5eed_5ea6_a7e5)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 11) as usize % limit
    }

    /// Like [`Self::below`], but small numbers are far likelier, as common words are in real text.
    pub fn skewed_below(&mut self, limit: usize) -> usize {
        let exponent = self.below(10_000) as f64 / 1e4;
        ((limit as f64).powf(exponent) as usize).saturating_sub(1)
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// Picks from a list of words that are separated by spaces.
    pub fn pick_word<'a>(&mut self, words: &'a str) -> &'a str {
        let words: Vec<&str> = words.split_whitespace().collect();
        words[self.below(words.len())]
    }
}

/// Writes a number with syllables for digits: 31 is "renren".
pub fn invented_word(mut number: usize) -> String {
    let mut word = String::new();
    while word.len() < 4 || number > 0 {
        word += SYLLABLES[number % SYLLABLES.len()];
        number /= SYLLABLES.len();
    }
    word
}

/// Returns a capitalised word of at least three syllables, which differs for each number.
pub fn invented_name(number: usize) -> String {
    let word = invented_word(number + SYLLABLES.len().pow(2));
    word[..1].to_uppercase() + &word[1..]
}

//! Recognises a secret folder or note under another name: a sync service's copy, or a new name.
//!
//! Every name here is one folded part of a path, without `.md`.

/// Words that follow the name in a copy: `Plots copy 2`, `Plots - Kopie`, `Plots (Ann's conflicted copy)`.
const COPY_WORDS: [&str; 10] =
    ["copy", "kopie", "copie", "copia", "kopia", "копия", "conflict", "conflicted", "conflit", "conflicto"];
/// Words in the name of a computer, which OneDrive adds to a copy: `Plots-DESKTOP-4F2K1`.
const COMPUTER_WORDS: [&str; 7] = ["desktop", "laptop", "macbook", "imac", "mac", "pc", "surface"];
/// In a shorter name, one changed letter makes another word.
const MIN_LETTERS_FOR_A_TYPO: usize = 6;

/// True if `name` is `original`, or what a sync service or a file manager calls a copy of it.
pub fn is_same_or_copy(name: &str, original: &str) -> bool {
    let name = if name.len() > original.len() { name.strip_prefix("copy of ").unwrap_or(name) } else { name };
    let Some(suffix) = name.strip_prefix(original) else { return false };
    if suffix.is_empty() {
        return true;
    }
    if suffix.starts_with(char::is_alphanumeric) {
        return false;
    }
    let words = || suffix.split(|c: char| !c.is_alphanumeric());
    // `ana-2` is not a copy: it is the id of a public note that shares a secret one's name.
    let number = suffix.strip_prefix([' ', '(']).map(|rest| rest.trim_matches(['(', ')']));
    number.is_some_and(|number| number.parse::<u8>().is_ok())
        || words().any(|word| COPY_WORDS.contains(&word) || word.contains("konflikt"))
        || (suffix.starts_with('-') && words().any(|word| COMPUTER_WORDS.contains(&word)))
}

/// True for `gm` and `_gm` with any punctuation, for a copy of either, and for the likes of `_gm-old`.
pub fn is_gm_folder(name: &str) -> bool {
    let name = name.strip_prefix("copy of ").unwrap_or(name);
    name.strip_prefix("_gm").is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        || is_same_or_copy(name.trim_start_matches(|c: char| !c.is_alphanumeric()), "gm")
}

/// True if `name` may be what `old_name` was renamed to: `03 plots`, `plot` and `plots_old` for `plots`.
pub fn may_be_new_name(name: &str, old_name: &str) -> bool {
    let old_words = singular_words(old_name);
    let is_number = |word: &&&str| word.starts_with(|c: char| c.is_ascii_digit());
    let numbering = old_words.iter().take_while(is_number).count();
    let old = if numbering < old_words.len() { old_words[numbering..].concat() } else { old_words.concat() };
    if old.is_empty() {
        return name.contains(old_name) && !old_name.is_empty();
    }
    let words = singular_words(name);
    let is_run_from = |start: usize| {
        let mut rest = old.as_str();
        words[start..]
            .iter()
            .map_while(|word| rest.strip_prefix(word).inspect(|after| rest = after))
            .any(str::is_empty)
    };
    // Folding turns `MyPlots` into one word, so the letters are also compared as one run. A name with a digit
    // is left out, since `act 1` is not a typo for `act 2`.
    let letters = words.concat();
    let is_long = old.len() >= MIN_LETTERS_FOR_A_TYPO && !old.contains(|c: char| c.is_ascii_digit());
    (0..words.len()).any(is_run_from)
        || letters.trim_end_matches('s') == old
        || (is_long && (letters.contains(&old) || strsim::damerau_levenshtein(&letters, &old) <= 1))
        || (old_name.len() > 4 && old_name.chars().all(char::is_alphabetic) && name.contains(old_name))
}

/// The runs of letters and of digits, without plural endings and leading zeros.
fn singular_words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut rest in name.split(|c: char| !c.is_alphanumeric()) {
        while let Some(first) = rest.chars().next() {
            let end = rest.find(|c: char| c.is_ascii_digit() != first.is_ascii_digit()).unwrap_or(rest.len());
            let word = rest[..end].trim_start_matches('0');
            // Dropping a final `e` or `y` too makes `clue` agree with `clues`, and `story` with `stories`.
            let stem = ["ies", "es", "s", "e", "y"].iter().find_map(|ending| word.strip_suffix(ending));
            words.push(stem.filter(|stem| stem.len() > 2).unwrap_or(word));
            rest = &rest[end..];
        }
    }
    words.retain(|word| !matches!(*word, "" | "the"));
    words
}

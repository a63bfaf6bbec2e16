//! The keys and words that are understood with no setting. They are listed in `languages.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::markdown::fields::same_key;
use crate::markdown::words::name_key;

pub const ENGLISH: &str = "english";
/// The group of the words for our keys. The words for a property's values are grouped under its key.
pub const KEY: &str = "key";
/// The group of the words for yes and no.
pub const FLAG: &str = "flag";
/// The group of the words in the titles of sections such as "Basic Information".
pub const HEADING: &str = "heading";
/// The meaning given to words such as "alive", which mean `active` but apply only to a person.
pub const ALIVE: &str = "alive";

/// One word of one language.
#[derive(Debug, Clone, Copy)]
pub struct Word {
    pub language: &'static str,
    pub group: &'static str,
    pub meaning: &'static str,
    pub text: &'static str,
    /// The word's feminine form, which may be the word itself.
    pub feminine: Option<&'static str>,
}

impl Word {
    pub fn is_feminine(&self) -> bool {
        self.feminine == Some(self.text)
    }
}

static WORDS: LazyLock<Vec<Word>> = LazyLock::new(|| {
    let (mut words, mut language) = (Vec::new(), ENGLISH);
    for line in include_str!("languages.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some(name) = line.strip_prefix('[') {
            language = name.trim_end_matches(']');
        }
        let Some((name, list)) = line.split_once(": ") else { continue };
        let Some((group, meaning)) = name.split_once(' ') else { continue };
        for forms in list.split(", ") {
            let feminine = forms.split('/').nth(1);
            words.extend(forms.split('/').map(|text| Word { language, group, meaning, text, feminine }));
        }
    }
    words
});

static BY_NAME_KEY: LazyLock<FxHashMap<String, Vec<Word>>> = LazyLock::new(|| {
    let mut by_name_key: FxHashMap<String, Vec<Word>> = FxHashMap::default();
    for word in WORDS.iter() {
        by_name_key.entry(name_key(word.text)).or_default().push(*word);
    }
    by_name_key
});

/// The words of a group that are spelt like `text`: one for each language that has it.
pub fn find(group: &str, text: &str) -> impl Iterator<Item = &'static Word> {
    BY_NAME_KEY.get(&name_key(text)).into_iter().flatten().filter(move |word| word.group == group)
}

/// What `text` means, in the first language that has it.
pub fn meaning(group: &str, text: &str) -> Option<&'static str> {
    find(group, text).next().map(|word| word.meaning)
}

/// A language's usual word for a meaning.
pub fn usual_word(language: &str, group: &str, meaning: &str) -> Option<&'static Word> {
    WORDS.iter().find(|word| word.language == language && word.group == group && word.meaning == meaning)
}

/// A sort key for the keys that mean `ours`: our own key first, then a language's usual word, then any other.
pub fn rank(key: &str, ours: &str) -> (bool, bool) {
    let is_usual =
        |word: &Word| usual_word(word.language, KEY, ours).is_some_and(|usual| usual.text == word.text);
    let is_ours = same_key(key, ours);
    (!is_ours, !is_ours && !find(KEY, key).any(is_usual))
}

//! Recognises the placeholders that a template leaves behind when no one fills them in.

use super::words;

/// The words that ask for a name, in the languages that `adopt` knows.
const NAME_WORDS: &str =
    "name title titel nom titre nombre titulo nome titolo naam imie nazwa имя название 名前 名称 이름";

/// True for text with `{{title}}` or `<% … %>` in it, and for `[Name]`, `<NPC name>` and the like.
pub fn is_unfilled(text: &str) -> bool {
    let has_bracketed_prompt = |(opening, closing): (char, char)| {
        let mut insides = text.split(opening).skip(1).filter_map(|rest| rest.split_once(closing));
        // `Odo [real name unknown]` has a name, and a remark.
        insides.any(|(inside, _)| {
            asks_for_a_name(inside) && (text.starts_with(opening) || !inside.contains(' '))
        })
    };
    text.contains("{{")
        || text.contains("<%")
        || [('[', ']'), ('<', '>'), ('{', '}')].into_iter().any(has_bracketed_prompt)
}

/// True for the words inside such brackets: `Name`, `NPC Name` or `insert title here`.
pub fn asks_for_a_name(text: &str) -> bool {
    let words = words::words(&text.replace('_', " "));
    words.len() <= 4 && words.iter().any(|word| NAME_WORDS.split(' ').any(|known| known == word))
}

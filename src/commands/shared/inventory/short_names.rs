//! Finds an entry of an inventory, or a condition, by what people call it for short.

use crate::engine::record::Record;
use crate::error::{Code, Error, Result};
use crate::markdown::count::is_same_thing;
use crate::markdown::words::words;
use crate::model::belongings::Belonging;

const DETERMINERS: [&str; 9] = ["a", "an", "the", "his", "her", "their", "my", "your", "its"];
/// The word before one of these says what a thing is: a "potion of healing" is a potion.
const PREPOSITIONS: [&str; 7] = ["of", "from", "with", "for", "to", "in", "on"];

/// The name of the one thing in an inventory that `name` is short for, as "coat" is for "wool coat".
/// If there are several, it is an error that lists them.
pub fn full_name(holder: &Record, name: &str) -> Result<Option<String>> {
    let belongings = Belonging::all(&holder.fields).iter().map(Belonging::name).collect();
    among(holder, name, belongings).map_err(|error| error.in_argument("item"))
}

/// Like [`full_name`], but searches `full_names`, such as the holder's conditions.
pub fn among(holder: &Record, name: &str, full_names: Vec<String>) -> Result<Option<String>> {
    let owners = words(&holder.name);
    let mut wanted = words(&name.replace("'s ", " ").replace("’s ", " "));
    wanted.retain(|word| !DETERMINERS.contains(&word.as_str()) && !owners.contains(word));
    let mut names: Vec<String> = Vec::new();
    for full in full_names {
        if is_short_for(&wanted, &full) && !names.iter().any(|other| is_same_thing(other, &full)) {
            names.push(full);
        }
    }
    if names.len() < 2 {
        return Ok(names.pop());
    }
    Err(Error::new(Code::AmbiguousName, format!("{} has more than one `{name}`", holder.name))
        .with_hint(format!("say which: {}", names.join(", ")))
        .with_candidates(names))
}

/// True if `full` has every wanted word, and one of them is its main noun. So "tower" is not short for "tower
/// key".
fn is_short_for(wanted: &[String], full: &str) -> bool {
    let all = words(full);
    let before_remark = words(full.split([',', '(']).next().unwrap_or_default());
    let noun = before_remark.iter().take_while(|word| !PREPOSITIONS.contains(&word.as_str())).last();
    // A "vial of squid ink" is ink too, but a "key to the tower" is no tower.
    let contents = before_remark.last().filter(|_| before_remark.iter().any(|word| word == "of"));
    let has = |words: &[String], word: &String| words.iter().any(|other| is_same_thing(other, word));
    // A number and its unit, as in "10 gp", match only together.
    let splits_measure = all
        .windows(2)
        .any(|pair| pair[0].parse::<u64>().is_ok() && has(wanted, &pair[1]) && !has(wanted, &pair[0]));
    !splits_measure
        && wanted.iter().all(|word| has(&all, word) || PREPOSITIONS.contains(&word.as_str()))
        && noun.into_iter().chain(contents).any(|noun| has(wanted, noun))
}

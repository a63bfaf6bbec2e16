//! Suggests the `language` setting, by which search stems words.

use whatlang::Lang;

use super::Suggestion;
use crate::engine::record::Record;
use crate::markdown::plain::shortened;
use crate::search::analysis;

/// About this many notes are sampled, evenly spread over the vault.
const SAMPLED_NOTES: usize = 200;
const SAMPLED_LENGTH: usize = 1000;
/// A shorter sample is mostly names, which fit any language.
const FEWEST_WORDS: usize = 50;

/// Returns `None` for English, which is the default; for a language with no stemmer; and when in doubt.
pub fn suggest(notes: &[&Record]) -> Option<Suggestion> {
    let sampled = notes.iter().step_by(notes.len() / SAMPLED_NOTES + 1);
    let sample: String = sampled.map(|note| shortened(&note.body, SAMPLED_LENGTH) + " ").collect();
    if sample.split_whitespace().count() < FEWEST_WORDS {
        return None;
    }
    let name = match whatlang::detect(&sample).filter(whatlang::Info::is_reliable)?.lang() {
        Lang::Eng => return None,
        Lang::Nob => "norwegian".to_owned(),
        language => language.eng_name().to_lowercase(),
    };
    let has_stemmer = analysis::language(&name).is_some();
    has_stemmer.then(|| Suggestion::new("language", name, &[]))
}

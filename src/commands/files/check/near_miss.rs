//! Finds headings, labels, properties, tags and folders that sound secret, but are not hidden.

use std::collections::{HashMap, HashSet};

use super::{Finding, Lint, Scope};
use crate::engine::visibility::View;
use crate::engine::visibility::survey::SecretPlace;
use crate::error::{Problem, Severity};
use crate::markdown::words::{name_key, words};
use crate::model::identity;
use crate::model::session::phrases::Phrases;
use crate::model::settings::last_part;
use crate::search::Row;

pub const CODE: &str = "secret-near-miss";

/// These may describe a thing in the story, as in "The Hidden Grove".
static ADJECTIVES: Phrases = Phrases::new("hidden, secret, secrets, private");
/// A title that has one of these words beside one of `ADJECTIVES` is meant for the GM.
static GM_MATTERS: Phrases = Phrases::new(
    "agenda, agendas, motive, motives, motivation, motivations, goal, goals, plan, plans, plot, plots, truth, truths, knowledge, \
     info, information, lore, note, notes, detail, details, identity, nature, past, history, backstory, background, reality, \
     consequence, consequences, twist, twists, clue, clues, roll, rolls, stats, allegiance, loyalty, weakness, purpose, \
     thoughts, doubts, stuff, section, from, for, gm, dm",
);
/// A longer title is a sentence.
const MAX_WORDS_IN_A_LABEL: usize = 5;

pub const LINT: Lint = Lint {
    codes: &[(
        CODE,
        Severity::Warning,
        "A heading, label, property, tag, folder or session plan sounds secret, but is not hidden.",
    )],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    problems(scope.view, |_| true).into_iter().map(Finding::from).collect()
}

/// The near misses in the notes that pass `test`.
pub fn problems(view: &View<'_>, test: impl Fn(&Row) -> bool) -> Vec<Problem> {
    let mut places = view.near_misses(test);
    places.retain(|place| !is_story(view, place));
    let mut problems = Vec::new();
    for (place, note_count) in first_of_each(&places) {
        let (setting, name) = match place.rule {
            "folder" => ("secret_folders", last_part(&place.text)),
            "note" => ("secret_folders", identity::id(&place.text)),
            "tag" => ("secret_tags", place.text.as_str()),
            "property" => ("secret_properties", place.text.as_str()),
            _ => ("secret_headings", place.text.as_str()),
        };
        let mut message =
            format!("the {} \"{name}\" is not secret, so players and narrators can read it", place.rule);
        if note_count > 1 && place.rule != "folder" {
            message += &format!(" (it is in {note_count} notes)");
        }
        let fix = format!(
            "in palimpsest.md, list it under `{setting}` to hide it, or under `public_headings` if it is fine"
        );
        problems.push(Problem::warning(CODE, &place.path, place.line, message).with_fix(fix));
    }
    problems
}

/// True for a title whose "hidden" or "secret" is part of the story: a name such as "The Hidden Optimist", a
/// sentence, or what the players found in a session. `secrets` still lists such titles.
fn is_story(view: &View<'_>, place: &SecretPlace) -> bool {
    if !matches!(place.rule, "heading" | "label") {
        return false;
    }
    let words = words(&place.text);
    let Some(at) = (1..words.len()).find(|&next| ADJECTIVES.has(&words[next - 1..next])) else {
        return false;
    };
    let is_name = words[0] == "the" && at == 2 && words[1] == "hidden";
    let was_played = view.sessions().number_of(&place.path).is_some();
    !GM_MATTERS.occurs_in(&words) && (is_name || was_played || words.len() > MAX_WORDS_IN_A_LABEL)
}

/// One setting fixes a title in every note, so each title is reported once, with the number of notes that
/// have it.
fn first_of_each(places: &[SecretPlace]) -> Vec<(&SecretPlace, usize)> {
    let key = |place: &SecretPlace| {
        let is_title = matches!(place.rule, "heading" | "label");
        (if is_title { "heading" } else { place.rule }, name_key(&place.text))
    };
    let mut notes: HashMap<_, HashSet<&str>> = HashMap::new();
    for place in places {
        notes.entry(key(place)).or_default().insert(&place.path);
    }
    places.iter().filter_map(|place| Some((place, notes.remove(&key(place))?.len()))).collect()
}

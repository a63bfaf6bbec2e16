//! References that lead nowhere.
//!
//! A link to a note that is not written yet, and prose where a name could be, are how people take
//! notes. They are reported only where a rule depends on them, or where they look like a slip.

use super::{Check, Finding, Scope};
use crate::engine::record::Record;
use crate::error::Severity;
use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::model::reference::{self, REFERENCE_KEYS, Reference};
use crate::search::Row;

pub const CHECK: Check = Check {
    codes: &[(
        "dangling-reference",
        Severity::Error,
        "A property names a note that does not exist. For a link, or a name that may be prose, it is a warning.",
    )],
    find,
};

const LISTS: [(&str, &[Kind]); 5] = [
    ("relationships", Kind::ACTORS),
    ("gm_relationships", Kind::ACTORS),
    ("holders", Kind::ACTORS),
    ("links", Kind::ANY),
    ("gm_links", Kind::ANY),
];

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let names: Vec<(&str, &Row)> =
        scope.view.rows().flat_map(|row| row.names().map(move |(_, name)| (name, row))).collect();
    let mut found = Vec::new();
    for note in scope.of(Kind::ANY) {
        for (key, kinds) in REFERENCE_KEYS.iter().chain(&LISTS) {
            for entry in note.list(key) {
                let is_needed = match *key {
                    "relationships" | "gm_relationships" => entry.value("tier").is_some(),
                    "holders" => note.kind == Kind::Fact,
                    "focus" => note.kind == Kind::Scene,
                    "front" | "owed_by" | "owed_to" | "known_by" => note.kind.is_thread(),
                    _ => false,
                };
                let lost = reference::all(entry).into_iter().filter(|to| is_lost(scope, note, to, kinds));
                found.extend(lost.filter_map(|to| {
                    let meant = meant(&names, &to, kinds);
                    let is_id = !to.linked
                        && to.target.contains('-')
                        && !to.target.contains(|c: char| c == ' ' || c.is_uppercase());
                    let is_sure = !to.linked && (is_needed || (is_id && meant.is_some()));
                    let fix = meant.map_or("correct the name, or write the note".to_owned(), |row| {
                        format!("did you mean `{}`?", row.id())
                    });
                    let message = format!(
                        "`{key}` names `{}`, and no {} has that name",
                        to.target,
                        Kind::describe(kinds)
                    );
                    let finding = || {
                        scope
                            .at("dangling-reference", note, (key, &to.target), message, fix)
                            .mild_if(!is_sure)
                    };
                    (is_needed || is_id || meant.is_some()).then(finding)
                }));
            }
        }
    }
    found
}

fn is_lost(scope: &Scope<'_>, note: &Record, to: &Reference, kinds: &[Kind]) -> bool {
    let is_word = ["party", "equipped", "carried", "stored", "unknown", "none", ""]
        .contains(&name_key(&to.target).as_str());
    // A bare name may be that of a note with no type.
    !is_word
        && scope.view.follow(note, to, kinds).or_else(|| scope.view.follow(note, to, &[Kind::Note])).is_none()
}

/// The note whose name is a letter or two away. Names that differ in a number are not slips.
fn meant<'a>(names: &[(&str, &'a Row)], to: &Reference, kinds: &[Kind]) -> Option<&'a Row> {
    let typed = name_key(&to.target);
    let slack = match typed.chars().count() {
        0..4 => return None,
        4..9 => 1,
        _ => 2,
    };
    let digits = |name: &str| name.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_near = |name: &str| {
        let shares_an_end =
            name.bytes().next() == typed.bytes().next() || name.bytes().last() == typed.bytes().last();
        shares_an_end
            && name.len().abs_diff(typed.len()) <= 2 * slack
            && digits(name) == digits(&typed)
            && (1..=slack).contains(&strsim::osa_distance(name, &typed))
    };
    names.iter().find(|(name, row)| row.kind.is_among(kinds) && is_near(name)).map(|(_, row)| *row)
}

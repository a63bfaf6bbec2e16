//! Finds people who act in a session after the one in which they died.

use super::{Finding, Lint, Scope};
use crate::engine::story::mentions::{ActAfterDeath, short_name};
use crate::error::{Problem, Severity};
use crate::markdown::plain::shortened;
use crate::markdown::readable;
use crate::model::Kind;

const CODE: &str = "acts-after-death";
const FIX: &str = "correct the name or their status, or say there that it is a ghost, a dream or a flashback";
/// This much of a sentence is enough to find its line.
const WORDS_TO_FIND: usize = 3;

pub const LINT: Lint = Lint {
    codes: &[(CODE, Severity::Warning, "Someone dead acts in a session after the one in which they died.")],
    find,
};

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let view = scope.view;
    let mut findings = Vec::new();
    let dead = scope.entities(Kind::PEOPLE).filter(|who| who.status.is_gone());
    for ActAfterDeath { who, died_in, mention, act } in view.mentions().acts_after_death(dead) {
        let message = format!(
            "{} died in session {died_in}, and acts in session {}: \"{}\"",
            short_name(&who.name),
            mention.session.unwrap_or_default(),
            shortened(&mention.sentence, 160)
        );
        // A link's displayed name may differ from its source, so each run of words is tried until one is
        // found.
        let words: Vec<&str> = act.split(' ').collect();
        let mut needles = words.windows(WORDS_TO_FIND.min(words.len())).map(|words| words.join(" "));
        let line = needles.find_map(|needle| {
            view.line_in_body(&mention.path, |line| readable::line(line).contains(&needle))
        });
        findings.push(Problem::warning(CODE, &mention.path, line.unwrap_or(1), message).with_fix(FIX).into());
    }
    findings
}

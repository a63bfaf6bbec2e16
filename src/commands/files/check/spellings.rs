//! Finds one name that the story spells in several ways.

use super::{Finding, Lint, Scope};
use crate::engine::story::mentions::Spellings;
use crate::error::{Problem, Severity};

const CODE: &str = "spelt-differently";

pub const LINT: Lint =
    Lint { codes: &[(CODE, Severity::Warning, "The story spells one name in several ways.")], find };

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    scope.view.mentions().spellings().iter().map(|spellings| finding(scope, spellings)).collect()
}

fn finding(scope: &Scope<'_>, Spellings { usual, note, others }: &Spellings) -> Finding {
    let names: Vec<&str> = others.iter().map(|(name, _)| name.as_str()).collect();
    let message = format!("{usual} seems to be spelt in {} ways: also {}", names.len() + 1, names.join(", "));
    let fix = match note {
        Some(note) => format!("use one spelling, or list the others under `aliases` in {note}"),
        None => "use one spelling; if they are not one, give each a note".to_owned(),
    };
    let (name, path) = &others[0];
    let line = scope.view.line_in_body(path, |line| line.contains(name)).unwrap_or(1);
    Problem::warning(CODE, path, line, message).with_fix(fix).into()
}

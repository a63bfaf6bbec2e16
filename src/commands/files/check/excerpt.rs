//! Quotes the line of each problem, unless that would show a secret.

use crate::engine::visibility::View;
use crate::error::Problem;
use crate::markdown::{Note, plain, words};
use crate::model::settings::{SETTINGS_FILE, last_part};
use crate::search::row::RowFlag;
use crate::storage::paths::LEDGER;

const WITHHELD: &str = "(the line may hold a secret; see `check --gm`)";

pub fn add<'p>(view: &View<'_>, problems: impl Iterator<Item = &'p mut Problem>) {
    for problem in problems {
        let has_no_line = ["sync-conflict", "unreadable-note"].contains(&problem.code.as_str());
        let file = view.campaign().file(&problem.path).ok().flatten().filter(|_| !has_no_line);
        let line = file
            .as_ref()
            .and_then(|file| Some((file, file.note.text().lines().nth(problem.line.saturating_sub(1))?)));
        problem.excerpt = match line {
            None => last_part(&problem.path).to_owned(),
            Some((file, line)) if view.is_gm() || is_open(view, &problem.path, &file.note, line) => {
                plain::shortened(&plain::one_line(line.trim_start_matches('\u{feff}')), 160)
            }
            Some(_) => WITHHELD.to_owned(),
        };
    }
}

fn is_open(view: &View<'_>, path: &str, note: &Note, line: &str) -> bool {
    let is_shown =
        || view.source_text(path).is_some_and(|text| text.lines().any(|shown| shown.trim() == line.trim()));
    // A line that does not parse is in no view, so it is judged by its looks.
    let looks_harmless = || {
        let said = format!(" {} ", words::words(line).join(" "));
        let mut hidden = view.campaign().rows().filter(|row| row.is(RowFlag::Secret));
        let names_a_secret =
            hidden.any(|row| row.names().any(|(_, name)| said.contains(&format!(" {name} "))));
        let marks = ["%%", "<!--", "#", "secret", "gm_", "dm_", "gm/"];
        !names_a_secret && !marks.iter().any(|mark| line.to_lowercase().contains(mark))
    };
    // Only a line that opens a property: any other may run on from a secret one above it.
    let is_flawed = || {
        let broken = note
            .entries()
            .iter()
            .filter(|entry| note.flaws().iter().any(|flaw| flaw.key.as_ref() == Some(&entry.key)));
        let mut open = broken.filter(|entry| !view.settings().secrets.is_secret_property(&entry.key));
        line.starts_with("<<<<<<< ")
            || open.any(|entry| note.text()[entry.span.clone()].lines().next() == Some(line))
    };
    !path.starts_with(LEDGER)
        && (path == SETTINGS_FILE || line.trim() == "---" || is_shown() || (is_flawed() && looks_harmless()))
}

//! Finds names that are often linked and have no note.
//!
//! A link or two to a note that is yet to be written is how people work, and is no problem.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::typos::TypoIndex;
use super::{Finding, Lint, Scope};
use crate::engine::record::Record;
use crate::engine::visibility::View;
use crate::error::{Problem, Severity};
use crate::markdown::link;
use crate::markdown::plain::count_with_noun;
use crate::model::session::SessionName;
use crate::model::settings::last_part;
use crate::model::{Kind, reference};
use crate::search::Row;
use crate::search::proper_names::terms::link_key;

const CODE: &str = "missing-note";
const MIN_LINKS: usize = 3;

pub const LINT: Lint = Lint {
    codes: &[(CODE, Severity::Warning, "A name is linked three times or more, and has no note.")],
    find,
};

/// One link that leads nowhere.
struct BrokenLink {
    from: Arc<Record>,
    target: String,
}

fn find(scope: &Scope<'_>) -> Vec<Finding> {
    let view = scope.view;
    let mut by_name: BTreeMap<String, Vec<BrokenLink>> = BTreeMap::new();
    let mut has_note: HashMap<&str, bool> = HashMap::new();
    for row in view.rows() {
        // The row lists the note's link targets. If all of them have notes, the note need not be opened.
        if row
            .targets()
            .all(|key| *has_note.entry(key).or_insert_with(|| view.follow_link("", key).is_some()))
        {
            continue;
        }
        let Some(note) = view.record(&row.path) else { continue };
        for target in targets_in(&note).into_iter().filter(|target| is_unwritten(view, &note, target)) {
            by_name.entry(link_key(&target)).or_default().push(BrokenLink { from: note.clone(), target });
        }
    }
    by_name.retain(|_, links| links.len() >= MIN_LINKS);
    if by_name.is_empty() {
        return Vec::new();
    }
    let (files, typos) = (view.names_of_files_in_vault(), TypoIndex::new(view));
    by_name.retain(|name, _| !files.contains(name));
    by_name.values().map(|links| finding(view, &typos, links)).collect()
}

fn targets_in(note: &Record) -> Vec<String> {
    let mut references = Vec::new();
    note.fields.iter().for_each(|(key, value)| reference::collect_nested(key, value, &mut references));
    let in_properties = references.into_iter().filter(|found| found.linked).map(|found| found.target);
    let in_body = link::find(&note.body).into_iter().filter(|link| !note.outline().in_code(link.span.start));
    in_body.map(|link| link.target).chain(in_properties).collect()
}

/// True if `target` is a name that has no note. Attachments, dates, sessions and template placeholders do not
/// count as names.
fn is_unwritten(view: &View<'_>, from: &Record, target: &str) -> bool {
    let name = last_part(target);
    let is_extension =
        |end: &str| (2..=6).contains(&end.len()) && end.chars().all(|c| c.is_ascii_alphanumeric());
    view.follow_link(&from.path, target).is_none()
        && view.follow_link(&from.path, name).is_none()
        && name.contains(char::is_alphabetic)
        && !name.contains(['{', '<', '$'])
        && !name.rsplit_once('.').is_some_and(|(_, end)| is_extension(end))
        && SessionName::parse(name).stated_number.is_none()
}

fn finding(view: &View<'_>, typos: &TypoIndex<'_>, links: &[BrokenLink]) -> Finding {
    let BrokenLink { from, target } = &links[0];
    let name = last_part(target);
    let notes = links.chunk_by(|a, b| a.from == b.from).count();
    let message = format!(
        "`{name}` is linked {} times, in {}, and has no note",
        links.len(),
        count_with_noun(notes as u64, "note")
    );
    let fix = match typos.intended_note(name, Kind::ANY).or_else(|| person_of_that_name(view, name)) {
        Some(row) => {
            format!("if it means `{}`, correct the links or add it to that note's `aliases`", row.id())
        }
        None => "write the note, or add the name to the `aliases` of the note that it means".to_owned(),
    };
    let line =
        view.line_in_body(&from.path, |line| link::find(line).iter().any(|link| link.target == *target));
    Problem::warning(CODE, &from.source_path, line.unwrap_or(1), message).with_fix(fix).into()
}

/// The person named by the first of two hyphenated words: Davrith for `davrith-researcher`.
fn person_of_that_name<'a>(view: &View<'a>, name: &str) -> Option<&'a Row> {
    let (first_word, _) = name.split_once('-').filter(|(_, rest)| !rest.contains('-'))?;
    view.follow_link("", first_word).filter(|row| row.kind.is_person())
}

//! Finds what two branches have added to the ledger, while git is in the middle of merging them.

use std::fs;
use std::path::Path;

use super::ledgers::NewEvents;
use crate::storage::git;
use crate::storage::paths::LEDGER;

/// `campaign` is the campaign's folder in the repository at `top`. `their_names` are revisions that may
/// name the other side. If none does, there are no events, and numbers that differ get conflict markers.
pub fn new_events(top: &Path, campaign: &Path, their_names: &[String]) -> NewEvents {
    let find = || {
        let named = their_names.iter().find_map(|name| git::commit_of(top, name).ok());
        let theirs = named.or_else(|| git::commit_of(top, &commit_being_rebased(top)?).ok())?;
        let start = parting_commit(top, &theirs)?;
        let ledger = format!(":(literal){}", campaign.join(LEDGER).to_string_lossy().replace('\\', "/"));
        let added_by = |side: &str| {
            let options = ["diff-tree", "-r", "-U0", "--text", "--no-renames", &start, side, "--", &ledger];
            let diff = git::run(top, &options).unwrap_or_default();
            diff.lines().filter_map(|line| serde_json::from_str(line.strip_prefix('+')?).ok()).collect()
        };
        Some([added_by("HEAD"), added_by(&theirs)])
    };
    find().unwrap_or_default()
}

/// Git before 2.44 does not tell a driver which commit it is replaying, but its list of steps does.
fn commit_being_rebased(top: &Path) -> Option<String> {
    let steps = fs::read_to_string(git::git_folder(top)?.join("rebase-merge/done")).ok()?;
    Some(steps.lines().last()?.split(' ').nth(1)?.to_owned())
}

/// Two clones that each merged the other have several merge bases. This goes back to the one commit from
/// which those bases descend.
fn parting_commit(top: &Path, theirs: &str) -> Option<String> {
    let mut commits = format!("HEAD\n{theirs}");
    while commits.lines().count() > 1 {
        let arguments: Vec<&str> =
            ["merge-base", "--all", "--octopus"].into_iter().chain(commits.lines()).collect();
        commits = git::run(top, &arguments).ok()?;
    }
    Some(commits.trim().to_owned())
}

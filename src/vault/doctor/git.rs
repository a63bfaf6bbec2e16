//! Examines git: the program, the repository, and the merge driver.

use std::path::Path;

use super::{Finding, Topic};
use crate::markdown::plain::count_with_noun;
use crate::storage::git;
use crate::storage::merge::setup;

const RUN_SETUP: &str = "Run `palimpsest git-setup`.";

pub fn examine(root: &Path) -> Vec<Finding> {
    if !setup::is_in_repository(root) {
        let message =
            "Not in a git repository. That is optional, but `diff` and `end-session --commit` need one.";
        return vec![Finding::ok(Topic::Git, message)];
    }
    let unmerged = match git::run(root, &["diff", "--name-only", "--diff-filter=U", "--", "."]) {
        Ok(paths) => paths.lines().count(),
        Err(error) => {
            return vec![Finding::warning(Topic::Git, error.message(), error.hint().unwrap_or_default())];
        }
    };
    let mut findings = vec![examine_driver(root)];
    if unmerged > 0 {
        let message = format!("A merge has left conflicts in {}", count_with_noun(unmerged as u64, "file"));
        let fix = "`git status` lists them. Keep the right side of each, commit, and run `palimpsest check --fix --gm`.";
        findings.push(Finding::error(Topic::Git, message, fix));
    }
    if git::run(root, &["var", "GIT_COMMITTER_IDENT"]).is_err() {
        let message = "Git does not know who you are, so `end-session --commit` will fail";
        let fix = "Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.";
        findings.push(Finding::warning(Topic::Git, message, fix));
    }
    findings
}

fn examine_driver(root: &Path) -> Finding {
    let warning = |message: &str| Finding::warning(Topic::Git, message, RUN_SETUP);
    let Some(program) = setup::driver_program(root) else {
        return warning(
            "This clone merges notes line by line, so a merge can lose what one side spent or ticked",
        );
    };
    if program.is_absolute() && !program.is_file() {
        return warning(&format!("Git merges notes with {}, which is no longer there", program.display()));
    }
    if !setup::has_rules(root) {
        return warning(
            ".gitattributes does not tell git to merge the notes and the ledger with Palimpsest's rules",
        );
    }
    Finding::ok(Topic::Git, "Git merges this campaign's notes property by property")
}

//! Installs the merge driver in a clone's git config.

use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};
use crate::storage::{git, paths};

/// A clone whose config has no driver of this name merges these files in git's ordinary way.
pub const DRIVER_RULES: [&str; 4] = [
    "*.md merge=palimpsest",
    "canon/temporal-index.json merge=palimpsest",
    "**/dashboard/*.base merge=palimpsest",
    "**/dashboard/*.canvas merge=palimpsest",
];
const DRIVER_KEY: &str = "merge.palimpsest.driver";

/// True if the campaign is in a repository that does not know the driver.
pub fn lacks_driver(root: &Path) -> bool {
    is_in_repository(root) && git::run(root, &["config", "--get", DRIVER_KEY]).is_err()
}

/// The program that git runs to merge a note, if this clone has been given one.
pub fn driver_program(root: &Path) -> Option<PathBuf> {
    let command = git::run(root, &["config", "--get", DRIVER_KEY]).ok()?;
    Some(shlex::Shlex::new(&command).next()?.replace("%%", "%").into())
}

/// True if git would use the driver for a note, and keep both sides' lines of the ledger.
pub fn has_rules(root: &Path) -> bool {
    [("note.md", "palimpsest"), ("_gm/ledger/session-001.jsonl", "union")].iter().all(|(path, driver)| {
        git::run(root, &["check-attr", "merge", "--", path])
            .is_ok_and(|line| line.trim_end().ends_with(driver))
    })
}

pub fn is_in_repository(root: &Path) -> bool {
    std::path::absolute(root).is_ok_and(|root| git::git_folder(&root).is_some())
}

/// Sets `program` as this clone's merge driver. Returns false if it was set already.
pub fn install_driver(root: &Path, program: &Path) -> Result<bool> {
    if !is_in_repository(root) {
        return Err(Error::new(Code::GitFailed, "the campaign is not in a git repository")
            .with_hint("run `git init` in its folder first"));
    }
    let program = paths::without_verbatim_prefix(program);
    // Git gives the line to `sh`, and reads `%` in it as a placeholder.
    let program = program.to_string_lossy().replace('\'', r"'\''").replace('%', "%%");
    // If the program has been moved or fails, git would leave our side alone in the file, with no markers.
    let command = format!(
        "'{program}' merge-file -- %O %A %B %P %Y; \
         case $? in 0) ;; 1) exit 1;; *) git merge-file -L ours -L base -L theirs %A %O %B;; esac"
    );
    if git::run(root, &["config", "--local", "--get", DRIVER_KEY]).is_ok_and(|old| old.trim_end() == command)
    {
        return Ok(false);
    }
    git::run(root, &["config", "--local", "--replace-all", DRIVER_KEY, &command])?;
    Ok(true)
}

//! Everything that Palimpsest asks of git.
//!
//! An ordinary write needs only HEAD, which is read from git's files, so it works without `git` installed.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;

use super::paths::without_verbatim_prefix;
use crate::error::{Code, Error, Result};
use crate::markdown::encoding::decode;
use crate::markdown::plain::one_line;
use crate::markdown::words::slug;

/// The `.git` folder of the repository that holds `root`. In a worktree, `.git` is a file that names it.
pub(super) fn git_folder(root: &Path) -> Option<PathBuf> {
    let dot_git = root.ancestors().map(|folder| folder.join(".git")).find(|dot_git| dot_git.exists())?;
    match fs::read_to_string(&dot_git) {
        Ok(pointer) => Some(dot_git.parent()?.join(pointer.strip_prefix("gitdir:")?.trim())),
        Err(_) => Some(dot_git),
    }
}

/// The commit that is checked out, if the campaign is in a repository that has one.
pub fn head(root: &Path) -> Option<String> {
    let folder = git_folder(root)?;
    let head = fs::read_to_string(folder.join("HEAD")).ok()?;
    let Some(branch) = head.strip_prefix("ref:").map(str::trim) else { return Some(head.trim().to_owned()) };
    let common_folder =
        fs::read_to_string(folder.join("commondir")).map_or(folder.clone(), |path| folder.join(path.trim()));
    if common_folder.join("reftable").is_dir() {
        return run(root, &["rev-parse", "--verify", "HEAD"]).ok().map(|id| id.trim().to_owned());
    }
    let loose = fs::read_to_string(common_folder.join(branch)).ok().map(|id| id.trim().to_owned());
    loose.or_else(|| {
        let packed = fs::read_to_string(common_folder.join("packed-refs")).ok()?;
        packed.lines().find_map(|line| Some(line.strip_suffix(branch)?.strip_suffix(' ')?.to_owned()))
    })
}

/// True if HEAD is `commit` or a descendant of it, or if there is no `commit` to compare with.
pub fn descends_from(root: &Path, commit: Option<&str>) -> bool {
    let Some(commit) = commit else { return true };
    let is_id = commit.chars().all(|c| c.is_ascii_hexdigit());
    head(root).as_deref() == Some(commit)
        || (is_id && run(root, &["merge-base", "--is-ancestor", commit, "HEAD"]).is_ok())
}

/// Git, ready to run in the campaign's folder.
pub fn command(root: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    command
        .arg("-C")
        .arg(without_verbatim_prefix(root))
        .args(["-c", "core.fsmonitor=false"])
        .args(args)
        .env("GIT_OPTIONAL_LOCKS", "0");
    command
}

fn run_for_bytes(root: &Path, args: &[&str]) -> Result<Vec<u8>> {
    stdout_of(command(root, args).stdin(Stdio::null()).output(), args)
}

fn run_with_input(root: &Path, args: &[&str], input: &str) -> Result<Vec<u8>> {
    let started =
        command(root, args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let output = started.and_then(|mut child| {
        let stdin = child.stdin.take();
        // Git stops reading while its output waits to be read, so writing and reading must run side by side.
        thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })
    });
    stdout_of(output, args)
}

fn stdout_of(output: io::Result<Output>, args: &[&str]) -> Result<Vec<u8>> {
    let output = output.map_err(|cause| {
        Error::new(Code::GitFailed, format!("cannot run git: {cause}"))
            .with_hint("install git, and put it on the PATH")
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let explanation =
        String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    Err(Error::new(Code::GitFailed, format!("git {} failed: {}", args[0], one_line(&explanation)))
        .with_hint("run `git status` in the campaign's folder to see how it stands"))
}

/// Runs git in the campaign's folder, and returns its output.
pub fn run(root: &Path, args: &[&str]) -> Result<String> {
    run_for_bytes(root, args).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// The campaign's path within its repository, ending in `/`. It is empty at the repository's root.
fn prefix(root: &Path) -> Result<String> {
    run(root, &["rev-parse", "--show-prefix"]).map(|prefix| prefix.trim_end_matches(['\r', '\n']).to_owned())
}

/// The tag for a session: `session-5`. A campaign in a subfolder gets `seagate/session-5`, since the
/// repository may hold other campaigns.
fn session_tag(root: &Path, session: i64) -> Result<String> {
    let prefix = prefix(root)?;
    let folder = prefix.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    if folder.is_empty() {
        return Ok(format!("session-{session}"));
    }
    Ok(format!("{}/session-{session}", slug(folder)))
}

/// The tag for a session. Fails if the tag exists already, or if git does not know who is committing.
pub fn free_session_tag(root: &Path, session: i64) -> Result<String> {
    let tag = session_tag(root, session)?;
    if run(root, &["rev-parse", "--verify", "--quiet", &format!("refs/tags/{tag}")]).is_ok() {
        return Err(Error::new(Code::GitFailed, format!("the tag `{tag}` exists already"))
            .with_hint(format!("delete it with `git tag -d {tag}`, or leave `commit` out")));
    }
    run(root, &["var", "GIT_COMMITTER_IDENT"])?;
    Ok(tag)
}

/// Commits what is under the campaign's folder and nothing else, whatever is staged elsewhere.
pub fn commit_and_tag(root: &Path, tag: &str, message: &str) -> Result<()> {
    run(root, &["add", "--all", "--", "."])?;
    if !run(root, &["status", "--porcelain", "--", "."])?.is_empty() {
        run(root, &["commit", "--quiet", "--only", "--message", message, "--", "."])?;
    }
    run(root, &["tag", "--annotate", "--message", message, tag])?;
    Ok(())
}

/// The number in `session-5`.
pub fn session_of_tag(tag: &str) -> Option<i64> {
    tag.strip_prefix("session-")?.parse().ok()
}

/// The tag that marks the end of a session.
pub struct SessionTag {
    pub name: String,
    pub commit: String,
    /// The campaign's files in the commit.
    pub files: HashSet<String>,
}

/// Returns `None` if the session has no tag that holds this campaign, or if git cannot tell.
pub fn find_session_tag(root: &Path, session: i64) -> Option<SessionTag> {
    git_folder(root)?;
    let name = session_tag(root, session).ok()?;
    let commit =
        run(root, &["rev-parse", "--verify", "--quiet", &format!("refs/tags/{name}^{{commit}}")]).ok()?;
    let commit = commit.trim().to_owned();
    let listing = run(root, &["ls-tree", "-r", "--name-only", "-z", &commit]).ok()?;
    let files: HashSet<String> = listing.split_terminator('\0').map(str::to_owned).collect();
    if files.is_empty() { None } else { Some(SessionTag { name, commit, files }) }
}

/// The commit that a revision names. A session's tag may be given without its folder.
pub fn commit_of(root: &Path, revision: &str) -> Result<String> {
    let find = |name: &str| {
        run(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
    };
    // Outside a repository, this fails with git's explanation.
    prefix(root)?;
    let found = session_of_tag(revision)
        .and_then(|number| find(&session_tag(root, number).ok()?).ok())
        .or_else(|| find(revision).ok());
    found.map(|id| id.trim().to_owned()).ok_or_else(|| {
        Error::new(Code::GitFailed, format!("git has no revision `{revision}`"))
            .with_hint("`git log --oneline` and `git tag` list them")
    })
}

/// The campaign's files that differ between a commit and the working tree, new ones included.
pub fn changed_since(root: &Path, commit: &str) -> Result<Vec<String>> {
    let changed = run(
        root,
        &["diff", "--name-only", "--no-renames", "--no-ext-diff", "--relative", "-z", commit, "--", "."],
    )?;
    let new = run(root, &["ls-files", "--others", "--exclude-standard", "-z", "--", "."])?;
    Ok(changed
        .split('\0')
        .chain(new.split('\0'))
        .filter(|path| !path.is_empty())
        .map(str::to_owned)
        .collect())
}

/// A file's text at a commit, if it was there.
pub fn text_at(root: &Path, commit: &str, path: &str) -> Option<String> {
    let bytes = run_for_bytes(root, &["cat-file", "blob", &format!("{commit}:./{path}")]).ok()?;
    Some(decode(bytes).text)
}

/// Like [`text_at`] for each of `paths`, with one run of git for all of them.
pub fn texts_at(root: &Path, commit: &str, paths: &[String]) -> Result<Vec<Option<String>>> {
    // Git reads one name from each line, so a name with a line break in it is asked for by itself.
    let has_line_break = |path: &String| path.contains(['\r', '\n']);
    let requests: String = paths
        .iter()
        .filter(|path| !has_line_break(path))
        .map(|path| format!("{commit}:./{path}\n"))
        .collect();
    let output = run_with_input(root, &["cat-file", "--batch=%(objectsize) %(objecttype)"], &requests)?;
    let mut rest = output.as_slice();
    let read =
        |path: &String| if has_line_break(path) { text_at(root, commit, path) } else { next_text(&mut rest) };
    Ok(paths.iter().map(read).collect())
}

/// Takes one answer from the output of `cat-file --batch`. The answer for a missing file has no size.
fn next_text(output: &mut &[u8]) -> Option<String> {
    let (header, rest) = output.split_at(memchr::memchr(b'\n', output)? + 1);
    *output = rest;
    let (size, kind) = str::from_utf8(header).ok()?.trim_end().split_once(' ')?;
    let (contents, rest) = rest.split_at_checked(size.parse().ok()?)?;
    *output = rest.get(1..)?;
    (kind == "blob").then(|| decode(contents.to_vec()).text)
}

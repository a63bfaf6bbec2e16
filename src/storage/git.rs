//! Everything that Palimpsest asks of git.
//!
//! An ordinary write needs only HEAD, which is read from git's files, so it works without `git` installed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::error::{Code, Error, Result};
use crate::markdown::encoding::decode;
use crate::markdown::plain::one_line;
use crate::markdown::words::slug;

/// The `.git` folder of the repository that holds `root`. In a worktree, `.git` is a file that names it.
fn git_folder(root: &Path) -> Option<PathBuf> {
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

fn run_for_bytes(root: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let mut command = Command::new("git");
    command.arg("-C").arg(root).args(["-c", "core.fsmonitor=false"]).args(args);
    let output = command.env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null()).output().map_err(|cause| {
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

/// The commit that a revision names. A session's tag may be given without its folder.
pub fn commit_of(root: &Path, revision: &str) -> Result<String> {
    let find = |name: &str| {
        run(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])
    };
    // Outside a repository, this fails with git's explanation.
    prefix(root)?;
    let session = revision.strip_prefix("session-").and_then(|number| number.parse().ok());
    let found = session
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

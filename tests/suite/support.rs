//! A campaign in a temporary folder, driven through the library or the binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::thread;
use std::time::Duration;

use palimpsest::{Audience, Error, Moment, Options, Reply, Vault};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use walkdir::WalkDir;

pub const NOW: &str = "2026-03-16T19:30:00Z";

/// A campaign to test on.
pub struct Table {
    /// The temporary folder that holds `root`, the cache, and whatever a test exports.
    pub home: tempfile::TempDir,
    pub root: PathBuf,
    pub vault: Vault,
}

/// Returns the absolute path of a file in this repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Pins the time and the event ids.
pub fn options() -> Options {
    Options::default().clock(|| Moment::parse(NOW).unwrap()).seed(1)
}

/// Returns a proptest configuration that makes the same cases on every run.
///
/// `PROPTEST_SEED` picks other cases, `PROPTEST_CASES` sets how many, and `PROPTEST_SHRINK` spends that
/// many runs on making a failure smaller.
pub fn seeded(cases: u32) -> Config {
    let number = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u32>().unwrap());
    let rng_seed = RngSeed::Fixed(number("PROPTEST_SEED").unwrap_or(7).into());
    Config {
        cases: number("PROPTEST_CASES").unwrap_or(cases),
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: number("PROPTEST_SHRINK").unwrap_or(0),
        ..Config::default()
    }
}

/// Returns the bytes of every file under `root`, by its relative path.
pub fn files_in(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let path = entry.path().strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
        // A lock file is empty, and Windows refuses to read one that is locked.
        let is_empty = entry.metadata().is_ok_and(|file| file.len() == 0);
        files.insert(path, if is_empty { Vec::new() } else { fs::read(entry.path()).unwrap() });
    }
    files
}

impl Table {
    /// Makes a campaign of these notes, each given as a path and a text.
    pub fn with(notes: &[(&str, &str)]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().canonicalize().unwrap().join("campaign");
        fs::create_dir(&root).unwrap();
        let table = Self { vault: Vault::open_with(&root, options()).unwrap(), home, root };
        for (path, text) in notes.iter() {
            table.write(path, text);
        }
        table
    }

    pub fn copy_of(source: &Path) -> Self {
        let table = Self::with(&[]);
        for (path, bytes) in files_in(source).iter() {
            table.write(path, bytes);
        }
        table
    }

    pub fn seagate() -> Self {
        Self::copy_of(&project("campaigns/seagate"))
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), bytes).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|cause| panic!("{path}: {cause}"))
    }

    /// Replaces the first `old` in a file, as a person would by hand.
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Returns the text of every file, except the ledger and those in `.palimpsest/` and `.git/`.
    pub fn notes(&self) -> BTreeMap<String, String> {
        let is_note = |path: &String| {
            !["_gm/ledger", ".palimpsest/", ".git/"].iter().any(|folder| path.starts_with(folder))
        };
        files_in(&self.root)
            .into_iter()
            .filter(|(path, _)| is_note(path))
            .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()))
            .collect()
    }

    #[track_caller]
    pub fn assert_notes(&self, expected: &BTreeMap<String, String>) {
        let notes = self.notes();
        assert_eq!(notes.keys().collect::<Vec<_>>(), expected.keys().collect::<Vec<_>>());
        for (path, text) in notes.iter() {
            assert_eq!(text, &expected[path], "{path}");
        }
    }

    /// Calls a tool from a line such as `advance-clock missing-shipment --reason "…"`, without a process.
    pub fn try_do(&self, line: &str) -> Result<Reply, Error> {
        let words = shlex::split(line).unwrap_or_else(|| panic!("bad quoting: {line}"));
        let (tool, args, audience, agent) = palimpsest::cli::parse(&words)?;
        let vault = self.vault.with_audience(audience);
        let vault = if agent { vault.for_agent() } else { vault };
        vault.call(&tool, args)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.try_do(line).unwrap_or_else(|error| panic!("{line}\n{error}")).json
    }

    #[track_caller]
    pub fn text(&self, line: &str) -> String {
        self.try_do(line).unwrap_or_else(|error| panic!("{line}\n{error}")).text
    }

    /// Runs lines that must succeed, and returns the id of the last one's event.
    #[track_caller]
    pub fn play(&self, lines: &[&str]) -> String {
        let mut receipt = Value::Null;
        for line in lines {
            receipt = self.json(line);
        }
        receipt["event"].as_str().unwrap_or_default().to_owned()
    }

    /// The line must be refused with this code and a hint, and change nothing.
    #[track_caller]
    pub fn refuses(&self, line: &str, code: &str) -> Error {
        let before = self.notes();
        let error = self.try_do(line).map(|reply| reply.text).expect_err(line);
        assert_eq!(error.code().as_str(), code, "{line}\n{error}");
        assert!(error.hint().is_some_and(|hint| !hint.is_empty()), "{line} has no hint");
        self.assert_notes(&before);
        error
    }

    /// Returns a property as the GM sees it, or null. `pointer` is a path such as `relationships/0/tier`.
    #[track_caller]
    pub fn field(&self, name: &str, pointer: &str) -> Value {
        let entity = self.vault.with_audience(Audience::Gm).get_entity(name).unwrap();
        json!(entity.frontmatter).pointer(&format!("/{pointer}")).cloned().unwrap_or_default()
    }

    /// Returns the binary with these arguments, ready to run in the campaign.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_palimpsest"));
        command.args(shlex::split(line).unwrap());
        self.isolate(&mut command);
        command
    }

    /// Makes a command run in the campaign, untouched by the user's environment, cache and git settings.
    pub fn isolate(&self, command: &mut Command) {
        for (name, _) in std::env::vars() {
            if name.starts_with("PALIMPSEST_") || name.starts_with("GIT_") || name.contains("COLOR") {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&self.root)
            .env("PALIMPSEST_CACHE_DIR", self.home.path().join("cache"))
            .env("PALIMPSEST_NOW", NOW);
        command.env("GIT_CONFIG_GLOBAL", self.home.path().join("none")).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "GM").env(format!("GIT_{role}_EMAIL"), "gm@example.org");
        }
    }

    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// Runs the binary, which must succeed, and returns stdout and stderr.
    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        succeed(self.command(line))
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let mut command = Command::new("git");
        self.isolate(command.args(shlex::split(line).unwrap()));
        succeed(command)
    }

    /// Commits every file to git, and starts the repository if there is none.
    pub fn commit(&self, message: &str) {
        if !self.root.join(".git").exists() && !self.home.path().join(".git").exists() {
            self.git("init --quiet --initial-branch main");
        }
        self.git("add --all");
        self.git(&format!("commit --quiet -m '{message}'"));
    }
}

/// Returns stdout followed by stderr.
pub fn printed(output: &Output) -> String {
    format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr))
}

#[track_caller]
fn succeed(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", printed(&output));
    printed(&output)
}

/// Asserts that `text` contains every one of `parts`.
#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// Asserts that `text` contains none of `parts`, in any letter case.
#[track_caller]
pub fn lacks(text: &str, parts: &[&str]) {
    let lowercase = text.to_lowercase();
    for part in parts {
        assert!(!lowercase.contains(&part.to_lowercase()), "{part:?} is in:\n{text}");
    }
}

/// Waits up to a minute for something that another process is about to do.
#[track_caller]
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if has_happened() {
            return;
        }
        thread::sleep(Duration::from_millis(10));
    }
    panic!("it never happened");
}

//! A campaign in a temporary folder, driven through the library or the binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use palimpsest::{Audience, Error, Moment, Options, Reply, Vault};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub const NOW: &str = "2026-03-16T19:30:00Z";

pub struct Table {
    pub home: tempfile::TempDir,
    pub root: PathBuf,
    pub vault: Vault,
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn options() -> Options {
    Options::default().clock(|| Moment::parse(NOW).unwrap()).seed(1)
}

/// The same cases on every run; `PROPTEST_SEED` and `PROPTEST_CASES` look further, and
/// `PROPTEST_SHRINK` spends that many runs on making a failure smaller.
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

pub fn files_in(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = walkdir::WalkDir::new(root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files
        .map(|file| {
            (
                file.path().strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/"),
                fs::read(file.path()).unwrap(),
            )
        })
        .collect()
}

impl Table {
    pub fn with(notes: &[(&str, &str)]) -> Self {
        let home = tempfile::tempdir().unwrap();
        let root = home.path().canonicalize().unwrap().join("campaign");
        fs::create_dir(&root).unwrap();
        let table = Self { vault: Vault::open_with(&root, options()).unwrap(), home, root };
        notes.iter().for_each(|(path, text)| table.write(path, text));
        table
    }

    pub fn copy_of(source: &Path) -> Self {
        let table = Self::with(&[]);
        files_in(source).iter().for_each(|(path, bytes)| table.write(path, bytes));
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

    /// A hand edit.
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}:\n{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Every file but the ledger and what is local.
    pub fn notes(&self) -> BTreeMap<String, String> {
        let is_note = |path: &String| {
            !["_gm/ledger", ".palimpsest/", ".git/"].iter().any(|other| path.starts_with(other))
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
        notes.iter().for_each(|(path, text)| assert_eq!(text, &expected[path], "{path}"));
    }

    /// Calls a tool from a line such as `advance-clock missing-shipment --reason "…"`, without a process.
    pub fn try_do(&self, line: &str) -> Result<Reply, Error> {
        let words = shlex::split(line).unwrap_or_else(|| panic!("bad quoting: {line}"));
        let (tool, args, audience, agent) = palimpsest::cli::parse(&words)?;
        let vault = self.vault.with_audience(audience);
        if agent { vault.for_agent() } else { vault }.call(&tool, args)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.try_do(line).unwrap_or_else(|error| panic!("{line}\n{error}")).json
    }

    #[track_caller]
    pub fn text(&self, line: &str) -> String {
        self.try_do(line).unwrap_or_else(|error| panic!("{line}\n{error}")).text
    }

    /// Runs lines that must succeed, and gives the last one's event.
    #[track_caller]
    pub fn play(&self, lines: &[&str]) -> String {
        lines.iter().fold(Value::Null, |_, line| self.json(line))["event"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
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

    #[track_caller]
    pub fn field(&self, name: &str, pointer: &str) -> Value {
        let entity = self.vault.with_audience(Audience::Gm).get_entity(name).unwrap();
        json!(entity.frontmatter).pointer(&format!("/{pointer}")).cloned().unwrap_or_default()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_palimpsest"));
        command.args(shlex::split(line).unwrap());
        self.isolate(&mut command);
        command
    }

    pub fn isolate(&self, command: &mut Command) {
        std::env::vars()
            .filter(|(name, _)| {
                name.starts_with("PALIMPSEST_") || name.starts_with("GIT_") || name.contains("COLOR")
            })
            .for_each(|(name, _)| _ = command.env_remove(name));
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

    /// Runs the binary, which must succeed, and gives stdout and stderr.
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

    pub fn commit(&self, message: &str) {
        if !self.root.join(".git").exists() && !self.home.path().join(".git").exists() {
            self.git("init --quiet --initial-branch main");
        }
        self.git("add --all");
        self.git(&format!("commit --quiet -m '{message}'"));
    }
}

pub fn printed(output: &Output) -> String {
    format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr))
}

#[track_caller]
fn succeed(mut command: Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", printed(&output));
    printed(&output)
}

#[track_caller]
pub fn has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

#[track_caller]
pub fn lacks(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| {
        assert!(!text.to_lowercase().contains(&part.to_lowercase()), "{part:?} is in:\n{text}")
    });
}

/// Waits for what another process is about to do.
#[track_caller]
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    let nap = || std::thread::sleep(std::time::Duration::from_millis(10));
    assert!((0..6000).any(|_| has_happened() || (nap(), false).1), "it never happened");
}

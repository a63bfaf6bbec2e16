//! The programs that are measured, and the folders that hold the vaults and the cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::measure::run;

pub struct Workspace {
    binary: PathBuf,
    /// Holds the generated vaults.
    vaults: PathBuf,
    /// Holds the cache and the copies that are written to. It is removed at the end.
    scratch: TempDir,
}

impl Workspace {
    pub fn from_env() -> Self {
        let binary = env::var_os("PALIMPSEST").unwrap_or_else(|| env!("CARGO_BIN_EXE_palimpsest").into());
        let bench_dir = env::var_os("BENCH_DIR").map(PathBuf::from);
        // The copies go on the same disk as the vaults, since the cost of a sync depends on the disk.
        let parent = bench_dir.clone().unwrap_or_else(env::temp_dir);
        fs::create_dir_all(&parent).expect("BENCH_DIR is writable");
        let scratch = tempfile::tempdir_in(parent).expect("a temporary folder");
        let vaults = bench_dir.unwrap_or_else(|| scratch.path().join("vaults"));
        Self { binary: binary.into(), vaults, scratch }
    }

    pub fn scratch_path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn palimpsest(&self, root: &Path, args: &[&str]) -> Command {
        let mut command = Command::new(&self.binary);
        command.arg("-C").arg(root).args(args).env("PALIMPSEST_CACHE_DIR", self.scratch_path("cache"));
        command
    }

    pub fn clear_cache(&self) {
        remove_folder(&self.scratch_path("cache"));
    }

    /// Writes Seagate, the demo campaign, into the empty folder `root`.
    pub fn init_demo(&self, root: &Path) {
        let mut command = Command::new(&self.binary);
        command.args(["init", "--demo"]).arg(root);
        run(command);
    }

    /// Returns the folder of the vault with this name, and calls `generate` to fill it if it is new.
    ///
    /// Later runs reuse the vault, so a measurement that writes must use [`Self::scratch_copy`].
    pub fn vault(&self, name: &str, generate: impl FnOnce(&Path)) -> PathBuf {
        let root = self.vaults.join(name);
        if root.exists() {
            return root;
        }
        eprintln!("generating {name}");
        // It gets its name last, so that an interrupted run leaves no half vault to be reused.
        let unfinished = self.vaults.join(format!("{name}.unfinished"));
        remove_folder(&unfinished);
        fs::create_dir_all(&unfinished).expect("the vault's folder is writable");
        generate(&unfinished);
        fs::rename(&unfinished, &root).expect("the vault can be renamed");
        settle();
        root
    }

    /// Copies a vault to the scratch folder `name`, in place of any earlier copy, and indexes it.
    pub fn scratch_copy(&self, source: &Path, name: &str) -> PathBuf {
        let root = self.scratch_path(name);
        remove_folder(&root);
        copy_folder(source, &root);
        settle();
        run(self.palimpsest(&root, &["context", "index this"]));
        root
    }
}

/// `rg -il` for a word that every generated vault holds.
pub fn ripgrep(root: &Path) -> Command {
    let mut command = Command::new(env::var_os("RG").unwrap_or_else(|| "rg".into()));
    command.args(["-il", "ferryman"]).arg(root);
    command
}

/// Has yq change a note's frontmatter in place.
pub fn yq(expression: &str, note: &Path) -> Command {
    let mut command = Command::new(env::var_os("YQ").unwrap_or_else(|| "yq".into()));
    command.args(["--front-matter=process", "-i", expression]).arg(note);
    command
}

/// Waits until files that were just written cost no more than old ones.
///
/// Otherwise the first sync of a measured write would flush them too, and a read would check the
/// contents of those whose timestamps are too recent to trust.
pub fn settle() {
    // Windows has no `sync`, and the pause has to do there.
    let _ = Command::new("sync").status();
    thread::sleep(Duration::from_millis(200));
}

pub fn copy_folder(source: &Path, destination: &Path) {
    for entry in WalkDir::new(source) {
        let entry = entry.expect("the vault is readable");
        let copy = destination.join(entry.path().strip_prefix(source).expect("a path in the vault"));
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy).expect("the copy is writable");
        } else {
            fs::copy(entry.path(), copy).expect("the copy is writable");
        }
    }
}

fn remove_folder(folder: &Path) {
    if folder.exists() {
        fs::remove_dir_all(folder).expect("the folder can be removed");
    }
}

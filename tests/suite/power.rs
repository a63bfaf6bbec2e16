//! A disk that can be failed, interfered with, or cut off from power before any step.
//!
//! It passes each step to the real disk, and tracks what would survive a power cut: a file's bytes once
//! the file is synced, and a file's name once its folder is synced. The rest may be kept, torn or lost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use palimpsest::internals::{Disk, RealDisk};
use walkdir::WalkDir;

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Folder,
    /// An index into [`State::files`].
    File(usize),
}

type Names = BTreeMap<PathBuf, Node>;
type Hook = Box<dyn FnMut(usize) -> io::Result<()> + Send>;

/// Defects of the disk that imitate bugs in the commit code, to show that the tests would catch those.
#[derive(Clone, Copy, Default, Debug)]
pub struct Quirks {
    /// Two files cannot be swapped atomically, as on Windows.
    pub cannot_exchange: bool,
    /// The sync with this number does nothing.
    pub skipped_sync: Option<usize>,
    /// Reads leave out this text, as if a commit did not check for edits by others.
    pub unseen: Option<&'static str>,
}

#[derive(Default)]
struct State {
    /// The names that a running program sees.
    live: Names,
    /// The names that are sure to survive a power cut.
    durable: Names,
    /// The changes of name that no sync has covered. Each happens whole or not at all.
    pending: Vec<Vec<(PathBuf, Option<Node>)>>,
    /// Each file's current bytes, and its bytes when it was last synced.
    files: Vec<(Vec<u8>, Vec<u8>)>,
    steps: usize,
    syncs: usize,
    hook: Option<Hook>,
}

pub struct Fragile {
    root: PathBuf,
    quirks: Quirks,
    state: Mutex<State>,
}

fn rename(names: &mut Names, changes: &[(PathBuf, Option<Node>)]) {
    for (path, node) in changes {
        match node {
            Some(node) => names.insert(path.clone(), *node),
            None => names.remove(path),
        };
    }
}

pub fn full_disk() -> io::Result<()> {
    Err(io::ErrorKind::StorageFull.into())
}

impl Fragile {
    /// Wraps the real disk. The files that are already under `root` count as synced.
    pub fn over(root: &Path, quirks: Quirks) -> Arc<Self> {
        let mut state = State::default();
        for entry in WalkDir::new(root)
            .min_depth(1)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git")
            .flatten()
        {
            let bytes = fs::read(entry.path()).ok();
            state.live.insert(
                entry.path().to_owned(),
                bytes.as_ref().map_or(Node::Folder, |_| Node::File(state.files.len())),
            );
            state.files.extend(bytes.map(|bytes| (bytes.clone(), bytes)));
        }
        state.durable = state.live.clone();
        Arc::new(Self { root: root.to_owned(), quirks, state: Mutex::new(state) })
    }

    /// Counts steps from 0 again, and asks `hook` before each.
    pub fn before_each_step(&self, hook: impl FnMut(usize) -> io::Result<()> + Send + 'static) {
        let mut state = self.state.lock().unwrap();
        state.steps = 0;
        state.hook = Some(Box::new(hook));
    }

    /// Returns how many steps and how many syncs have been made.
    pub fn counts(&self) -> (usize, usize) {
        let state = self.state.lock().unwrap();
        (state.steps, state.syncs)
    }

    /// Rewrites the real folder as a power cut might leave it.
    ///
    /// The low three bits of `outcome` say which folders keep their unsynced names. The other bits say how
    /// much unsynced data is kept: none, half or all.
    pub fn lose_power(&self, outcome: usize) {
        let state = self.state.lock().unwrap();
        let folder = |changes: &[(PathBuf, Option<Node>)]| changes[0].0.parent().unwrap().to_owned();
        let folders: BTreeSet<PathBuf> = state.pending.iter().map(|changes| folder(changes)).collect();
        let keeps_names = |wanted: PathBuf| {
            folders
                .iter()
                .position(|other| *other == wanted)
                .is_some_and(|index| outcome >> (index % 3) & 1 == 1)
        };
        let mut names = state.durable.clone();
        for changes in &state.pending {
            if keeps_names(folder(changes)) {
                rename(&mut names, changes);
            }
        }
        fs::remove_dir_all(&self.root).unwrap();
        fs::create_dir(&self.root).unwrap();
        for (path, node) in names.iter().filter(|(path, _)| path.parent().unwrap().is_dir()) {
            match node {
                Node::Folder => fs::create_dir(path).unwrap(),
                Node::File(file) => {
                    let (current, synced) = &state.files[*file];
                    let surviving = (current.len() - synced.len()) * (outcome / 8 % 3) / 2;
                    fs::write(path, &current[..synced.len() + surviving]).unwrap();
                }
            }
        }
    }

    /// Asks the hook, which may fail the step; then does `real`, and on success lets `record` track it.
    fn step<T>(
        &self,
        real: impl FnOnce() -> io::Result<T>,
        record: impl FnOnce(&mut State),
    ) -> io::Result<T> {
        let mut state = self.state.lock().unwrap();
        let step = state.steps;
        state.steps += 1;
        if let Some(hook) = &mut state.hook {
            hook(step)?;
        }
        let result = real()?;
        record(&mut state);
        Ok(result)
    }
}

impl State {
    fn change_names(&mut self, changes: &[(&Path, Option<Node>)]) {
        let changes: Vec<_> = changes.iter().map(|(path, node)| (path.to_path_buf(), *node)).collect();
        rename(&mut self.live, &changes);
        self.pending.push(changes);
    }

    fn write(&mut self, path: &Path, bytes: &[u8]) {
        if !self.live.contains_key(path) {
            self.change_names(&[(path, Some(Node::File(self.files.len())))]);
            self.files.push(Default::default());
        }
        if let Node::File(file) = self.live[path] {
            self.files[file].0.extend(bytes);
        }
    }

    /// Makes a file's bytes durable, or the names in a folder.
    fn sync(&mut self, path: &Path) {
        if let Some(&Node::File(file)) = self.live.get(path) {
            self.files[file].1 = self.files[file].0.clone();
            return;
        }
        for changes in self.pending.extract_if(.., |changes| changes[0].0.parent() == Some(path)) {
            rename(&mut self.durable, &changes);
        }
    }

    /// Moves the file at `from` to `to`, and leaves `replacement` at `from`.
    fn move_file(&mut self, from: &Path, to: &Path, replacement: Option<Node>) {
        self.change_names(&[(to, self.live.get(from).copied()), (from, replacement)]);
    }
}

impl Disk for Fragile {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let without_unseen = |bytes: Vec<u8>| {
            self.quirks
                .unseen
                .map_or(bytes.clone(), |unseen| String::from_utf8_lossy(&bytes).replace(unseen, "").into())
        };
        self.step(|| Ok(RealDisk.read(path)?.map(without_unseen)), |_| {})
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.step(|| RealDisk.create_folder(path), |state| state.change_names(&[(path, Some(Node::Folder))]))
    }

    fn create(&self, path: &Path, bytes: &[u8], like: &Path) -> io::Result<()> {
        self.step(|| RealDisk.create(path, bytes, like), |state| state.write(path, bytes))
    }

    /// In two steps, so that a full disk can leave half a line.
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let halves: [&[u8]; 2] = bytes.split_at(bytes.len() / 2).into();
        halves
            .into_iter()
            .try_for_each(|half| self.step(|| RealDisk.append(path, half), |state| state.write(path, half)))
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        self.step(
            || path.metadata().map(drop),
            |state| {
                let is_skipped = self.quirks.skipped_sync == Some(state.syncs);
                state.syncs += 1;
                if !is_skipped {
                    state.sync(path);
                }
            },
        )
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(|| RealDisk.rename(from, to), |state| state.move_file(from, to, None))
    }

    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(|| RealDisk.rename_new(from, to), |state| state.move_file(from, to, None))
    }

    fn exchange(&self, a: &Path, b: &Path) -> io::Result<bool> {
        if self.quirks.cannot_exchange {
            return Ok(false);
        }
        self.step(|| RealDisk.exchange(a, b), |state| state.move_file(a, b, state.live.get(b).copied()))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step(|| RealDisk.remove(path), |state| state.change_names(&[(path, None)]))
    }
}

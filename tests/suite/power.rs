//! A disk that can be failed, interfered with, or cut off from power before any step.
//!
//! It passes each step to the real one, and keeps count of what would survive: a file's bytes once
//! the file is synced, and a name once its folder is. The rest may be kept, torn or lost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use palimpsest::internals::{Disk, RealDisk};

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Folder,
    File(usize),
}

type Names = BTreeMap<PathBuf, Node>;
type Hook = Box<dyn FnMut(usize) -> io::Result<()> + Send>;

/// What is wrong with the disk itself, to show that the tests would notice it in the code.
#[derive(Clone, Copy, Default, Debug)]
pub struct Quirks {
    /// As on Windows.
    pub cannot_exchange: bool,
    /// The sync with this number does nothing.
    pub skipped_sync: Option<usize>,
    /// No read shows these words, as if nothing were compared.
    pub unseen: Option<&'static str>,
}

#[derive(Default)]
struct State {
    live: Names,
    durable: Names,
    /// The changes of name that no sync has covered. Each happens whole or not at all.
    pending: Vec<Vec<(PathBuf, Option<Node>)>>,
    /// Each file's bytes now, and when it was last synced.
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
    /// Whatever is under `root` now is safe.
    pub fn over(root: &Path, quirks: Quirks) -> Arc<Self> {
        let mut state = State::default();
        for entry in walkdir::WalkDir::new(root)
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

    pub fn counts(&self) -> (usize, usize) {
        let state = self.state.lock().unwrap();
        (state.steps, state.syncs)
    }

    /// Leaves the real folder as a loss of power might. The low bits of `luck` say which folders keep
    /// their unsynced names, and the rest how much unsynced data is kept: none, half or all.
    pub fn lose_power(&self, luck: usize) {
        let state = self.state.lock().unwrap();
        let folder = |changes: &[(PathBuf, Option<Node>)]| changes[0].0.parent().unwrap().to_owned();
        let folders: BTreeSet<PathBuf> = state.pending.iter().map(|changes| folder(changes)).collect();
        let is_lucky = |own: PathBuf| {
            folders.iter().position(|other| *other == own).is_some_and(|at| luck >> (at % 3) & 1 == 1)
        };
        let mut names = state.durable.clone();
        state
            .pending
            .iter()
            .filter(|changes| is_lucky(folder(changes)))
            .for_each(|changes| rename(&mut names, changes));
        fs::remove_dir_all(&self.root).and_then(|()| fs::create_dir(&self.root)).unwrap();
        for (path, node) in names.iter().filter(|(path, _)| path.parent().unwrap().is_dir()) {
            match node {
                Node::Folder => fs::create_dir(path).unwrap(),
                Node::File(file) => {
                    let (now, synced) = &state.files[*file];
                    fs::write(path, &now[..synced.len() + (now.len() - synced.len()) * (luck / 8 % 3) / 2])
                        .unwrap();
                }
            }
        }
    }

    fn step<T>(&self, real: impl FnOnce() -> io::Result<T>, note: impl FnOnce(&mut State)) -> io::Result<T> {
        let mut state = self.state.lock().unwrap();
        let step = state.steps;
        state.steps += 1;
        state.hook.as_mut().map_or(Ok(()), |hook| hook(step))?;
        real().inspect(|_| note(&mut state))
    }
}

impl State {
    fn name(&mut self, changes: &[(&Path, Option<Node>)]) {
        let changes: Vec<_> = changes.iter().map(|(path, node)| (path.to_path_buf(), *node)).collect();
        rename(&mut self.live, &changes);
        self.pending.push(changes);
    }

    fn write(&mut self, path: &Path, bytes: &[u8]) {
        if !self.live.contains_key(path) {
            self.name(&[(path, Some(Node::File(self.files.len())))]);
            self.files.push(Default::default());
        }
        if let Node::File(file) = self.live[path] {
            self.files[file].0.extend(bytes);
        }
    }

    fn shift(&mut self, from: &Path, to: &Path, left: Option<Node>) {
        self.name(&[(to, self.live.get(from).copied()), (from, left)]);
    }
}

impl Disk for Fragile {
    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let blind = |bytes: Vec<u8>| {
            self.quirks
                .unseen
                .map_or(bytes.clone(), |words| String::from_utf8_lossy(&bytes).replace(words, "").into())
        };
        self.step(|| Ok(RealDisk.read(path)?.map(blind)), |_| {})
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.step(|| RealDisk.create_folder(path), |state| state.name(&[(path, Some(Node::Folder))]))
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
                state.syncs += 1;
                match state.live.get(path) {
                    _ if self.quirks.skipped_sync == Some(state.syncs - 1) => {}
                    Some(&Node::File(file)) => state.files[file].1 = state.files[file].0.clone(),
                    _ => {
                        let covered =
                            state.pending.extract_if(.., |changes| changes[0].0.parent() == Some(path));
                        covered.for_each(|changes| rename(&mut state.durable, &changes));
                    }
                }
            },
        )
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(|| RealDisk.rename(from, to), |state| state.shift(from, to, None))
    }

    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(|| RealDisk.rename_new(from, to), |state| state.shift(from, to, None))
    }

    fn exchange(&self, a: &Path, b: &Path) -> io::Result<bool> {
        if self.quirks.cannot_exchange {
            return Ok(false);
        }
        self.step(|| RealDisk.exchange(a, b), |state| state.shift(a, b, state.live.get(b).copied()))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step(|| RealDisk.remove(path), |state| state.name(&[(path, None)]))
    }
}

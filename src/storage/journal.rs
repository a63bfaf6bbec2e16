//! The record of a commit in progress. After a crash, recovery uses it to finish the commit or roll it back.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::change::{Op, Plan};
use super::disk::{Disk, create_folders};
use super::paths::LOCAL_FOLDER;
use super::swap::Swap;

#[derive(Debug, Serialize, Deserialize)]
pub struct Journal {
    /// Git's HEAD when the commit began.
    pub head: Option<String>,
    #[serde(flatten)]
    pub plan: Plan,
}

/// Where the journal is. The file exists only while a commit is unfinished.
pub fn path(root: &Path) -> PathBuf {
    root.join(LOCAL_FOLDER).join("journal")
}

impl Journal {
    /// Writes the journal so that it survives a loss of power.
    pub fn write(&self, root: &Path, disk: &dyn Disk) -> io::Result<()> {
        let path = path(root);
        disk.create(&path, &serde_json::to_vec(self)?, &path)?;
        disk.sync(&path)?;
        disk.sync(&root.join(LOCAL_FOLDER))
    }

    /// One swap for each file, in the plan's order.
    pub fn swaps<'a>(&'a self, root: &Path, disk: &'a dyn Disk) -> Vec<Swap<'a>> {
        let files = self.plan.files.iter().enumerate();
        files
            .map(|(index, file)| {
                let tag = format!("{}-{index}", self.plan.event.id);
                let first_path = if file.before.is_none() { self.first_path_of(&file.path) } else { None };
                Swap::new(disk, root.join(&file.path), &tag, file.before.as_deref(), file.after.as_deref())
                    .moved_from(first_path.map(|path| root.join(path)))
            })
            .collect()
    }

    /// Where the note that ends up at `path` was before the commit, if it was moved.
    fn first_path_of(&self, path: &str) -> Option<&str> {
        follow(self.moves().rev().map(|(from, to)| (to, from)), path)
    }

    /// Where the commit moves the note at `path` to, if it does.
    pub fn last_path_of(&self, path: &str) -> Option<&str> {
        follow(self.moves(), path)
    }

    fn moves(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.plan.event.changes.iter().filter_map(|change| match &change.op {
            Op::Move { to } => Some((change.note.as_str(), to.as_str())),
            _ => None,
        })
    }
}

/// Where `path` ends up after these steps, or `None` if none of them moves it.
fn follow<'a>(steps: impl Iterator<Item = (&'a str, &'a str)>, path: &str) -> Option<&'a str> {
    steps.fold(None, |reached, (from, to)| if from == reached.unwrap_or(path) { Some(to) } else { reached })
}

/// Saves `bytes` in `.palimpsest/rescued/`, and returns the file's path within the campaign.
pub fn rescue(root: &Path, disk: &dyn Disk, name: &str, bytes: &[u8]) -> io::Result<String> {
    let rescued_path = format!("{LOCAL_FOLDER}/rescued/{:08x}-{name}", crc32fast::hash(bytes));
    let (path, folder) = (root.join(&rescued_path), root.join(LOCAL_FOLDER).join("rescued"));
    create_folders(disk, &folder)?;
    if disk.read(&path)?.as_deref() != Some(bytes) {
        disk.remove(&path)?;
        disk.create(&path, bytes, &path)?;
    }
    disk.sync(&path)?;
    disk.sync(&folder)?;
    Ok(rescued_path)
}

//! Lists a campaign's notes with their stamps. A request without a watcher starts with this stat pass.

use std::fs::{self, DirEntry, Metadata};
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::conflict_copies::{has_copy_name, is_copy_of, possible_original};
use super::paths::{CATCH_UP, LEDGER, PROPOSALS, UNDONE, is_missing};
use crate::markdown::words::name_key;
use crate::model::Settings;
use crate::model::settings::{SETTINGS_FILE, ancestors, last_part};

const GM_FOLDERS: [&str; 2] = ["_gm", "gm"];

/// A file's size, times and inode. An edit changes at least one of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileStamp {
    pub size: u64,
    #[serde(with = "postcard::fixint::le")]
    modified: i64,
    /// The inode's own time, which a tool that restores `modified` cannot set.
    #[serde(with = "postcard::fixint::le")]
    changed: i64,
    inode: u64,
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

impl FileStamp {
    pub fn of(file: &Metadata) -> Self {
        let modified = file.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (changed, inode) =
            (file.ctime().saturating_mul(1_000_000_000).saturating_add(file.ctime_nsec()), file.ino());
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);
        Self { size: file.len(), modified, changed, inode }
    }

    pub fn digest(self) -> u64 {
        let parts = [self.size, self.modified as u64, self.changed as u64, self.inode].map(u64::to_le_bytes);
        xxhash_rust::xxh3::xxh3_64(parts.as_flattened())
    }

    /// True if any edit after `moment` is sure to change the stamp. An edit within the same tick of the
    /// file system's clock may not. A time that is a whole number of hundredths of a second suggests a long
    /// tick.
    pub fn is_settled(self, moment: SystemTime) -> bool {
        let tick = if self.changed % 10_000_000 == 0 { 2_100_000_000 } else { 30_000_000 };
        self.changed.saturating_add(tick) < nanoseconds(moment)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ScannedNote {
    pub path: String,
    pub stamp: FileStamp,
    /// Reached through a symlink that leads into a secret folder.
    pub links_to_secret: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Scan {
    /// In no order.
    pub notes: Vec<ScannedNote>,
    pub conflict_copies: Vec<String>,
    /// The path of each original that a note's name suggests, such as `jake.md` for `jake 2.md`. It need not
    /// exist.
    possible_originals: FxHashSet<String>,
    /// Folders that could not be listed, and files whose names are not Unicode.
    pub unreadable: Vec<String>,
    /// True if a symlink, hard link or mount was met. A note can then change without an event in the campaign.
    pub has_links: bool,
}

impl Scan {
    /// True if a change at this path could make some note a conflict copy, or stop it being one.
    pub fn may_change_copies(&self, path: &str, is_note: impl Fn(&str) -> bool) -> bool {
        self.possible_originals.contains(path)
            || possible_original(path)
                .is_some_and(|original| is_note(&original) || !self.possible_originals.contains(&original))
    }

    /// True if a conflict copy or something unreadable was found at this path, or under it.
    pub fn reports(&self, path: &str) -> bool {
        self.conflict_copies.iter().chain(&self.unreadable).any(|found| Path::new(found).starts_with(path))
    }
}

/// What is at one path.
pub enum PathState {
    Note(ScannedNote),
    /// Nothing, or a file that the scan ignores.
    NoNote,
    /// A folder, a link or a conflict copy.
    NeedsScan,
}

/// Looks at one path as the scan would, in a campaign that has no links.
pub fn state_of(root: &Path, settings: &Settings, path: &str) -> PathState {
    let file = match fs::symlink_metadata(root.join(path)) {
        Ok(file) => file,
        Err(cause) if is_missing(&cause) => return PathState::NoNote,
        Err(_) => return PathState::NeedsScan,
    };
    if !file.is_file() || has_other_names(&file) || has_copy_name(last_part(path)) {
        return PathState::NeedsScan;
    }
    if !is_note(path, settings) {
        return PathState::NoNote;
    }
    let links_to_secret = path.split_once('/').is_some_and(|(top, _)| GM_FOLDERS.contains(&top));
    PathState::Note(ScannedNote { path: path.to_owned(), stamp: FileStamp::of(&file), links_to_secret })
}

/// The device and inode of a file, on systems that have them.
#[cfg(unix)]
pub fn file_identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

#[cfg(not(unix))]
pub fn file_identity(_file: &Metadata) -> (u64, u64) {
    (0, 0)
}

/// True for a file with hard links.
#[cfg(unix)]
fn has_other_names(file: &Metadata) -> bool {
    file.nlink() > 1
}

#[cfg(not(unix))]
fn has_other_names(_file: &Metadata) -> bool {
    false
}

pub fn scan(root: &Path, settings: &Settings) -> Scan {
    let walk = Walk {
        root,
        settings,
        secret_places: GM_FOLDERS.iter().filter_map(|name| root.join(name).canonicalize().ok()).collect(),
        device: fs::metadata(root).map_or(0, |folder| file_identity(&folder).0),
        has_links: AtomicBool::new(false),
    };
    let mut scan = walk.folder(root, "", &[root.to_owned()], false);
    scan.has_links = walk.has_links.into_inner();
    set_aside_copies(&mut scan, root, settings);
    scan.conflict_copies.sort();
    scan.unreadable.sort();
    scan
}

/// The name of every markdown file under a folder, whatever the settings say. Dot folders are skipped.
pub fn markdown_files(root: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(root).min_depth(1).into_iter();
    let visible = entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let names = visible.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.filter(|name| name.ends_with(".md")).collect()
}

/// The paths of the campaign's `.canvas` and `.base` files, in order. Symlinks are not followed.
pub fn canvases_and_bases(root: &Path, settings: &Settings) -> Vec<String> {
    let path_of =
        |entry: &walkdir::DirEntry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.replace('\\', "/"));
    let entries = walkdir::WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| {
        !entry.file_type().is_dir() || path_of(entry).is_some_and(|path| is_note_folder(&path, settings))
    });
    let files =
        entries.flatten().filter(|entry| entry.file_type().is_file()).filter_map(|entry| path_of(&entry));
    let is_wanted = |path: &String| (is_canvas(path) || path.ends_with(".base")) && !settings.excludes(path);
    let mut paths: Vec<String> = files.filter(is_wanted).collect();
    paths.sort();
    paths
}

pub fn is_canvas(path: &str) -> bool {
    path.ends_with(".canvas")
}

/// True if the scan would list a file at this path.
pub fn is_note(path: &str, settings: &Settings) -> bool {
    is_note_file(path, settings)
        && !has_copy_name(last_part(path))
        && ancestors(path).all(|folder| is_note_folder(folder, settings))
}

fn is_note_file(path: &str, settings: &Settings) -> bool {
    let name = last_part(path);
    let has_suffix = |end: &str| {
        name.len() > end.len()
            && name.as_bytes()[name.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    };
    has_suffix(".md")
        && !name.starts_with('.')
        && !has_suffix(".excalidraw.md")
        && !name.eq_ignore_ascii_case(SETTINGS_FILE)
        && !settings.excludes(path)
}

fn is_note_folder(path: &str, settings: &Settings) -> bool {
    const TEMPLATES: [&str; 8] =
        ["template", "templates", "templater", "vorlagen", "plantillas", "modeles", "шаблоны", "模板"];
    let name = last_part(path);
    let key = name_key(name);
    let is_templates = key.rsplit(' ').next().is_some_and(|last| TEMPLATES.contains(&last));
    let is_ours = [CATCH_UP, LEDGER, PROPOSALS, UNDONE].iter().any(|ours| ours.eq_ignore_ascii_case(path));
    !(name.starts_with('.') || name == "node_modules" || is_templates || is_ours || settings.excludes(path))
}

/// Finds the copies that can be recognised only by their text, and moves them from `scan.notes` to
/// `scan.conflict_copies`.
fn set_aside_copies(scan: &mut Scan, root: &Path, settings: &Settings) {
    let candidates: Vec<(&str, String)> = scan
        .notes
        .iter()
        .filter_map(|note| Some((note.path.as_str(), possible_original(&note.path)?)))
        .collect();
    if candidates.is_empty() {
        return;
    }
    let paths: FxHashSet<&str> = scan.notes.iter().map(|note| note.path.as_str()).collect();
    let is_copy = |(path, original): &&(&str, String)| {
        paths.contains(original.as_str()) && is_copy_of(root, settings, path, original)
    };
    let copies: FxHashSet<String> =
        candidates.iter().filter(is_copy).map(|(path, _)| (*path).to_owned()).collect();
    scan.possible_originals = candidates.into_iter().map(|(_, original)| original).collect();
    scan.notes.retain(|note| !copies.contains(&note.path));
    scan.conflict_copies.extend(copies);
}

struct Walk<'a> {
    root: &'a Path,
    settings: &'a Settings,
    /// Where the GM's folders really are, should they be symlinks.
    secret_places: Vec<PathBuf>,
    device: u64,
    has_links: AtomicBool,
}

enum FolderItem {
    Note(ScannedNote),
    Folder(Box<Scan>),
    ConflictCopy(String),
    Unreadable(String),
}

impl Walk<'_> {
    /// `trail` holds the real folders that symlinks on the way led to, so that a loop ends.
    fn folder(&self, real: &Path, path: &str, trail: &[PathBuf], secret: bool) -> Scan {
        let mut scan = Scan::default();
        let Ok(listing) = fs::read_dir(real) else {
            scan.unreadable.push(path.to_owned());
            return scan;
        };
        let secret = secret || self.secret_places.iter().any(|place| place == real);
        let entries: Vec<DirEntry> = listing.flatten().collect();
        let items: Vec<FolderItem> =
            entries.into_par_iter().filter_map(|entry| self.entry(&entry, path, trail, secret)).collect();
        for item in items {
            match item {
                FolderItem::Note(note) => scan.notes.push(note),
                FolderItem::ConflictCopy(path) => scan.conflict_copies.push(path),
                FolderItem::Unreadable(path) => scan.unreadable.push(path),
                FolderItem::Folder(mut inner) => {
                    scan.notes.append(&mut inner.notes);
                    scan.conflict_copies.append(&mut inner.conflict_copies);
                    scan.unreadable.append(&mut inner.unreadable);
                }
            }
        }
        scan
    }

    fn entry(&self, entry: &DirEntry, folder: &str, trail: &[PathBuf], secret: bool) -> Option<FolderItem> {
        let name = entry.file_name();
        let lossy = name.to_str().map_or_else(|| name.to_string_lossy(), Into::into);
        let path = if folder.is_empty() { lossy.to_string() } else { [folder, "/", &lossy].concat() };
        let kind = entry.file_type().ok()?;
        if matches!(lossy, std::borrow::Cow::Owned(_)) {
            return (kind.is_dir() || is_note_file(&path, self.settings))
                .then_some(FolderItem::Unreadable(path));
        }
        if kind.is_dir() {
            let scan = || Box::new(self.folder(&entry.path(), &path, trail, secret));
            return is_note_folder(&path, self.settings).then(scan).map(FolderItem::Folder);
        }
        if kind.is_symlink() {
            self.has_links.fetch_or(!lossy.starts_with('.'), Ordering::Relaxed);
            return self.symlink(&entry.path(), path, trail, secret);
        }
        self.file(path, secret, || entry.metadata().ok())
    }

    fn file(
        &self,
        path: String,
        links_to_secret: bool,
        stat: impl Fn() -> Option<Metadata>,
    ) -> Option<FolderItem> {
        if !is_note_file(&path, self.settings) {
            return None;
        }
        if has_copy_name(last_part(&path)) {
            return Some(FolderItem::ConflictCopy(path));
        }
        let file = stat().filter(Metadata::is_file)?;
        if has_other_names(&file) || file_identity(&file).0 != self.device {
            self.has_links.store(true, Ordering::Relaxed);
        }
        let stamp = FileStamp::of(&file);
        Some(FolderItem::Note(ScannedNote { path, stamp, links_to_secret }))
    }

    fn symlink(&self, link: &Path, path: String, trail: &[PathBuf], secret: bool) -> Option<FolderItem> {
        let real = link.canonicalize().ok()?;
        let secret = secret || self.is_secret_place(&real);
        if !real.is_dir() {
            let is_markdown = real.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
            let is_settings = real == self.root.join(SETTINGS_FILE);
            if !is_markdown || is_settings {
                return None;
            }
            return self.file(path, secret, || fs::metadata(&real).ok());
        }
        // A folder inside the campaign is listed under its own name already.
        let is_listed = trail.iter().any(|earlier| earlier.starts_with(&real) || real.starts_with(earlier));
        if is_listed || !is_note_folder(&path, self.settings) {
            return None;
        }
        let trail = [trail, std::slice::from_ref(&real)].concat();
        Some(FolderItem::Folder(Box::new(self.folder(&real, &path, &trail, secret))))
    }

    fn is_secret_place(&self, real: &Path) -> bool {
        let shared = real.components().zip(self.root.components()).take_while(|(a, b)| a == b).count();
        let parts: Vec<_> =
            real.components().skip(shared).map(|part| part.as_os_str().to_string_lossy()).collect();
        self.settings.in_secret_folder(&(parts.join("/") + "/"))
            || self.secret_places.iter().any(|place| real.starts_with(place))
    }
}

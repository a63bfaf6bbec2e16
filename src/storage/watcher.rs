//! Tells a long-lived process which paths have changed, so that it need not stat every note.
//!
//! File events arrive late, on another thread. To be sure that it has heard of every edit that has
//! ended, a request creates a cookie file and waits for that file's event, as Watchman does. Linux
//! delivers all of one watcher's events in order, so the cookie can live in a temporary folder, and
//! reading a campaign writes nothing to it. Other systems promise no such order, and get no watcher.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tempfile::TempDir;

use super::scan::file_identity;

/// How long a request waits for its cookie before it falls back on the stat pass.
const COOKIE_TIMEOUT: Duration = Duration::from_millis(250);
/// Past this many changed paths, the stat pass is as quick as following them.
const MAX_LOGGED_PATHS: usize = 4096;

/// A point in the sequence of changes. A later point is greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(usize);

pub struct Watcher {
    root: PathBuf,
    root_identity: (u64, u64),
    shared: Arc<(Mutex<Log>, Condvar)>,
    next_cookie: AtomicU64,
    _events: RecommendedWatcher,
    cookie_folder: TempDir,
}

#[derive(Default)]
struct Log {
    /// Paths relative to the campaign, oldest first.
    paths: Vec<String>,
    /// The position of the first entry of `paths`. What changed before it is not known.
    start: usize,
    /// The cookies whose events have come, and that their requests have yet to collect.
    cookies: Vec<PathBuf>,
    /// True once events may be missing for good, as when the system runs out of watches.
    is_broken: bool,
}

impl Log {
    fn end(&self) -> Position {
        Position(self.start + self.paths.len())
    }

    /// Makes every earlier position unusable, so that whoever holds one does the stat pass.
    fn forget(&mut self) {
        self.start += self.paths.len() + 1;
        self.paths.clear();
    }

    fn add(&mut self, root: &Path, path: &Path) {
        let Some(relative) = path.strip_prefix(root).ok().and_then(Path::to_str) else {
            return self.forget();
        };
        let is_hidden = relative.split('/').any(|part| part.starts_with('.'));
        if relative.is_empty() || self.paths.len() >= MAX_LOGGED_PATHS {
            self.forget();
        } else if !is_hidden {
            self.paths.push(relative.to_owned());
        }
    }
}

impl Watcher {
    /// Starts watching, or gives `None` where events cannot be trusted to report every edit.
    pub fn start(root: &Path) -> Option<Self> {
        if !reports_every_edit(root) {
            return None;
        }
        let cookie_folder = tempfile::Builder::new().prefix(".palimpsest-").tempdir().ok()?;
        let shared = Arc::new((Mutex::new(Log::default()), Condvar::new()));
        let handler = {
            let (shared, root, cookies) = (shared.clone(), root.to_owned(), cookie_folder.path().to_owned());
            move |event| record_event(&shared, &root, &cookies, event)
        };
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(EventKindMask::CORE);
        let mut events = RecommendedWatcher::new(handler, config).ok()?;
        events.watch(root, RecursiveMode::Recursive).ok()?;
        events.watch(cookie_folder.path(), RecursiveMode::NonRecursive).ok()?;
        Some(Self {
            root: root.to_owned(),
            root_identity: file_identity(&fs::metadata(root).ok()?),
            shared,
            next_cookie: AtomicU64::new(0),
            _events: events,
            cookie_folder,
        })
    }

    /// Waits until every edit that has ended is in the log, and gives the position after the last.
    /// Gives `None` if that cannot be known.
    pub fn sync(&self) -> Option<Position> {
        let (log, cookie_came) = &*self.shared;
        let lock = || log.lock().unwrap_or_else(PoisonError::into_inner);
        // The watches follow the folder that was there at the start, not whatever has its name.
        let is_same_folder =
            fs::metadata(&self.root).is_ok_and(|now| file_identity(&now) == self.root_identity);
        if !is_same_folder {
            lock().is_broken = true;
        }
        if lock().is_broken {
            return None;
        }
        let cookie =
            self.cookie_folder.path().join(self.next_cookie.fetch_add(1, Ordering::Relaxed).to_string());
        fs::File::create(&cookie).ok()?;
        let (mut log, wait) = cookie_came
            .wait_timeout_while(lock(), COOKIE_TIMEOUT, |log| {
                !log.is_broken && !log.cookies.contains(&cookie)
            })
            .unwrap_or_else(PoisonError::into_inner);
        log.cookies.retain(|other| *other != cookie);
        let position = (!wait.timed_out() && !log.is_broken).then(|| log.end());
        drop(log);
        let _ = fs::remove_file(&cookie);
        position
    }

    /// The paths that changed between two positions, each once, or `None` if some were not logged.
    pub fn changed_between(&self, from: Position, to: Position) -> Option<Vec<String>> {
        let log = self.shared.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut paths = log.paths.get(from.0.checked_sub(log.start)?..to.0.checked_sub(log.start)?)?.to_vec();
        paths.sort_unstable();
        paths.dedup();
        Some(paths)
    }
}

fn record_event(shared: &(Mutex<Log>, Condvar), root: &Path, cookies: &Path, event: notify::Result<Event>) {
    let (log, cookie_came) = shared;
    let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
    let Ok(event) = event else {
        log.is_broken = true;
        return cookie_came.notify_all();
    };
    // After an overflow a new folder may have gone unnoticed, and so be unwatched.
    if event.need_rescan() || (event.kind.is_remove() && event.paths.iter().any(|path| path == root)) {
        log.is_broken = true;
        return cookie_came.notify_all();
    }
    for path in event.paths {
        if !path.starts_with(cookies) {
            log.add(root, &path);
        } else if event.kind.is_create() {
            log.cookies.push(path);
            cookie_came.notify_all();
        }
    }
}

/// True for local file systems. A network or FUSE mount says nothing of edits made from its other side.
#[cfg(target_os = "linux")]
fn reports_every_edit(root: &Path) -> bool {
    const EXT4: u32 = 0xef53;
    const BTRFS: u32 = 0x9123_683e;
    const XFS: u32 = 0x5846_5342;
    const ZFS: u32 = 0x2fc1_2fc1;
    const F2FS: u32 = 0xf2f5_2010;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794c_7630;
    rustix::fs::statfs(root)
        .is_ok_and(|system| [EXT4, BTRFS, XFS, ZFS, F2FS, TMPFS, OVERLAY].contains(&(system.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn reports_every_edit(_root: &Path) -> bool {
    false
}

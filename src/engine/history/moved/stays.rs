//! Where the ledger believes each file to be, and since when.

use rustc_hash::FxHashMap;

use crate::model::NotePath;
use crate::storage::ledger::{ChangeKind, EventHeader};

/// The time that one file spent at one path.
pub struct Stay {
    pub path: NotePath,
    /// The positions of the events that touched the file there, in order. There is at least one.
    pub events: Vec<usize>,
    /// The stay that a tool moved the file from.
    pub previous: Option<usize>,
    /// True if a tool created the file here.
    pub is_created: bool,
    pub end: End,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// As far as the ledger knows, the file is still there.
    Open,
    MovedOrRemoved,
    /// A tool later found the path free, so someone had taken the file away.
    Vacated,
}

impl Stay {
    pub fn first(&self) -> usize {
        self.events[0]
    }

    pub fn last(&self) -> usize {
        self.events[self.events.len() - 1]
    }

    /// True if one event touched both stays, which proves that they are of different files.
    pub fn shares_event_with(&self, other: &Self) -> bool {
        self.events.iter().any(|event| other.events.binary_search(event).is_ok())
    }
}

#[derive(Default)]
pub struct Stays {
    /// In the order in which they began.
    pub all: Vec<Stay>,
    open: FxHashMap<NotePath, usize>,
}

impl Stays {
    pub fn of(headers: &[EventHeader]) -> Self {
        let mut stays = Self::default();
        for (event, header) in headers.iter().enumerate() {
            for change in &header.changes {
                let path = &change.note;
                match &change.kind {
                    ChangeKind::Field | ChangeKind::Text => drop(stays.touch(path, event)),
                    ChangeKind::Create => stays.begin(path, event).is_created = true,
                    ChangeKind::Remove => drop(stays.leave(path, event)),
                    ChangeKind::Move { to } => {
                        let previous = stays.leave(path, event);
                        stays.begin(to, event).previous = Some(previous);
                    }
                }
            }
        }
        stays
    }

    /// The open stay at `path`, and then the ones that tools moved its file from.
    pub fn leading_to(&self, path: &str) -> Vec<&Stay> {
        self.open.get(path).map(|&index| self.with_previous(&self.all[index])).unwrap_or_default()
    }

    pub fn with_previous<'a>(&'a self, stay: &'a Stay) -> Vec<&'a Stay> {
        std::iter::successors(Some(stay), |stay| Some(&self.all[stay.previous?])).collect()
    }

    /// The last stay that tools moved the file on to, or else `stay` itself.
    pub fn latest<'a>(&'a self, stay: &'a Stay) -> &'a Stay {
        self.all.iter().fold(stay, |latest, other| {
            let is_next = other.previous.is_some_and(|previous| std::ptr::eq(&self.all[previous], latest));
            if is_next { other } else { latest }
        })
    }

    fn begin(&mut self, path: &NotePath, event: usize) -> &mut Stay {
        let index = self.all.len();
        if let Some(earlier) = self.open.insert(path.clone(), index) {
            self.all[earlier].end = End::Vacated;
        }
        let events = vec![event];
        self.all.push(Stay { path: path.clone(), events, previous: None, is_created: false, end: End::Open });
        &mut self.all[index]
    }

    fn touch(&mut self, path: &NotePath, event: usize) -> usize {
        let Some(&index) = self.open.get(path) else {
            self.begin(path, event);
            return self.all.len() - 1;
        };
        if self.all[index].last() != event {
            self.all[index].events.push(event);
        }
        index
    }

    fn leave(&mut self, path: &NotePath, event: usize) -> usize {
        let index = self.touch(path, event);
        self.all[index].end = End::MovedOrRemoved;
        self.open.remove(path);
        index
    }
}

//! What the catalogue keeps of one note: enough to choose it without reading it.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::markdown::fields::Lookup;
use crate::markdown::words::name_key;
use crate::markdown::{Note, link};
use crate::model::NotePath;
use crate::model::identity::{self, Identity};
use crate::model::settings::last_part;
use crate::model::{Kind, Settings, Status, fact, reference};
use crate::storage::scan::FileStamp;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    pub path: NotePath,
    pub stamp: FileStamp,
    /// Whether the stamp alone can be trusted to show the next edit.
    pub settled: bool,
    /// Stands for this path with this text under these settings.
    #[serde(with = "postcard::fixint::le")]
    pub content_key: u64,
    pub kind: Kind,
    pub status: Status,
    /// The number in a session note's name.
    pub number: Option<u32>,
    marks: u16,
    /// One bit for each reference in a property, so that most rows are ruled out without reading `words`.
    #[serde(with = "postcard::fixint::le")]
    referred: u64,
    /// Lines, each led by a character that says what it is: the name, a folded [`Naming`], or the
    /// folded target of a reference. One string keeps loading cheap.
    words: String,
}

#[derive(Debug, Clone, Copy)]
pub enum RowFlag {
    Secret,
    LinksToSecret,
    HasSecretParts,
    Flawed,
    /// Too large, or the disk refused it.
    Unreadable,
    /// Excalidraw data, or a dashboard.
    NotStory,
    Pinned,
    Companion,
    Common,
    HasKnows,
    /// It is hostile, or worse, toward someone.
    HoldsGrudge,
    /// A thread that so far is only a block in `open-threads.md`.
    Unwritten,
}

/// The ways to name a note, strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Id,
    Name,
    Alias,
    Trigger,
}

const NAMINGS: [(NameKind, char); 4] =
    [(NameKind::Id, 'i'), (NameKind::Name, 'n'), (NameKind::Alias, 'a'), (NameKind::Trigger, 't')];
/// The property that marks a note as made from the others.
pub const DERIVED: &str = "palimpsest_derived";
const IN_PROPERTY: char = 'p';
const IN_PROSE: char = 'l';

pub fn content_key(path: &str, text: &str, settings: &Settings) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), xxh3_64(path.as_bytes()) ^ settings.fingerprint)
}

impl Row {
    pub fn of(path: &str, note: &Note, settings: &Settings, links_to_secret: bool) -> Self {
        let identity = Identity::of(path, note, settings, links_to_secret);
        let fields = note.fields();
        let knowers: Vec<String> =
            note.outline().headings.iter().filter_map(|h| fact::knower(&h.title)).collect();
        let flag = |key: &str| fields.flag(key) && !settings.secrets.is_secret_property(key);
        let marks = [
            (RowFlag::Secret, identity.hidden.is_some()),
            (RowFlag::LinksToSecret, links_to_secret),
            (
                RowFlag::HasSecretParts,
                !identity.secrets.is_empty()
                    || crate::search::passage::has_secret_properties(fields, settings),
            ),
            (RowFlag::Flawed, !note.flaws().is_empty()),
            (RowFlag::NotStory, ["excalidraw-plugin", DERIVED].iter().any(|key| fields.raw(key).is_some())),
            (RowFlag::Pinned, flag("pinned")),
            (RowFlag::Companion, flag("companion")),
            (RowFlag::Common, flag("common")),
            (
                RowFlag::HoldsGrudge,
                fields
                    .list("relationships")
                    .iter()
                    .any(|entry| entry.int("tier").is_some_and(|tier| tier <= -2)),
            ),
            (RowFlag::HasKnows, !knowers.is_empty()),
        ];
        let mut references = Vec::new();
        fields.iter().for_each(|(key, value)| reference::deep(key, value, &mut references));
        let target = |text: &str| name_key(identity::id(&format!("{text}.md")));
        let names = [
            vec![identity::id(path).to_owned()],
            vec![identity.name.clone()],
            identity.aliases,
            identity.triggers,
        ];
        let mut lines: Vec<(char, String)> = Vec::new();
        for ((_, lead), names) in NAMINGS.into_iter().zip(names) {
            lines.extend(names.iter().map(|name| (lead, name_key(name))));
        }
        lines.dedup_by(|next, kept| next.1 == kept.1);
        let mut targets: Vec<_> = (references.iter().flat_map(|r| [target(&r.target), name_key(&r.target)]))
            .chain(knowers.iter().map(|name| name_key(name)))
            .map(|key| (IN_PROPERTY, key))
            .chain(link::find(note.body()).iter().map(|link| (IN_PROSE, target(&link.target))))
            .collect();
        targets.sort();
        targets.dedup();
        let mut words = identity.name + "\n";
        for (lead, key) in lines.iter().chain(&targets).filter(|(_, key)| !key.is_empty()) {
            words.push(*lead);
            words.push_str(key);
            words.push('\n');
        }
        Self {
            path: path.into(),
            stamp: FileStamp::default(),
            settled: false,
            content_key: content_key(path, note.text(), settings),
            kind: identity.kind,
            status: identity.status,
            number: (identity.kind == Kind::Session).then(|| number_in(identity::id(path))).flatten(),
            marks: marks.iter().map(|&(mark, set)| u16::from(set) << mark as u16).sum(),
            referred: targets
                .iter()
                .filter(|(lead, _)| *lead == IN_PROPERTY)
                .fold(0, |bits, (_, key)| bits | bit(key)),
            words,
        }
    }

    pub fn with_flag(mut self, mark: RowFlag) -> Self {
        self.marks |= 1 << mark as u16;
        self
    }

    pub fn is(&self, mark: RowFlag) -> bool {
        self.marks & (1 << mark as u16) != 0
    }

    pub fn is_story(&self) -> bool {
        !self.is(RowFlag::Unreadable) && !self.is(RowFlag::NotStory)
    }

    /// A retired fact stays in the notes, but is no longer recalled.
    pub fn is_retired_fact(&self) -> bool {
        self.kind == Kind::Fact && self.status == Status::Retired
    }

    pub fn id(&self) -> &str {
        identity::id(&self.path)
    }

    pub fn file_name(&self) -> &str {
        last_part(&self.path)
    }

    pub fn name(&self) -> &str {
        self.words.split('\n').next().unwrap_or_default()
    }

    /// Each folded name, strongest first.
    pub fn names(&self) -> impl Iterator<Item = (NameKind, &str)> {
        self.words.split('\n').skip(1).map_while(|line| {
            NAMINGS.into_iter().find_map(|(naming, lead)| Some((naming, line.strip_prefix(lead)?)))
        })
    }

    /// Tests other rows for a possible reference to this one, in a property or also in prose.
    pub fn referrer_test(&self, in_prose: bool) -> impl Fn(&Row) -> bool + use<> {
        let name = name_key(self.name());
        let first_name = name.split(' ').next().filter(|_| self.kind.is_person());
        let keys: Vec<&str> = self
            .names()
            .filter(|(naming, _)| *naming < NameKind::Trigger)
            .map(|(_, key)| key)
            .chain(first_name)
            .collect();
        let leads = [IN_PROPERTY, IN_PROSE].into_iter().take(1 + usize::from(in_prose));
        let finders: Vec<_> = leads.flat_map(|lead| keys.iter().map(move |key| finder(lead, key))).collect();
        let bits = keys.iter().fold(0, |bits, key| bits | bit(key));
        move |row| {
            (in_prose || row.referred & bits != 0)
                && finders.iter().any(|finder| finder.find(row.words.as_bytes()).is_some())
        }
    }

    /// The folded words of each property that may be a reference.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.words.split('\n').skip(1).filter_map(|line| line.strip_prefix(IN_PROPERTY))
    }

    /// Whether a link with these words hides whom it leads to, as `[[voss|a hooded man]]` does.
    pub fn is_masked_by(&self, label: &str) -> bool {
        let (key, name) = (name_key(label), name_key(self.name()));
        let is_own = self.names().any(|(naming, own)| naming != NameKind::Alias && own == key);
        let is_part = label.contains(char::is_uppercase)
            && key.split(' ').all(|word| name.split(' ').any(|own| own == word));
        Kind::ACTORS.contains(&self.kind) && !is_own && !is_part
    }

    /// Tests rows for a property that holds these words.
    pub fn holding(words: &str) -> impl Fn(&Row) -> bool + use<> {
        let finder = finder(IN_PROPERTY, &name_key(words));
        move |row| finder.find(row.words.as_bytes()).is_some()
    }
}

fn bit(key: &str) -> u64 {
    1 << (xxh3_64(key.as_bytes()) % 64)
}

fn finder(lead: char, key: &str) -> memchr::memmem::Finder<'static> {
    memchr::memmem::Finder::new(&format!("\n{lead}{key}\n")).into_owned()
}

/// The number in a name such as `session-05` or `Session 5 - The Docks`. A date is none.
fn number_in(name: &str) -> Option<u32> {
    let digits = name.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?;
    digits.parse().ok().filter(|_| digits.len() < 4 || digits.starts_with('0'))
}

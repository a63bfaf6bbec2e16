//! What the catalogue keeps of one note: enough to choose it without reading it.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::passage;
use crate::markdown::fields::Key;
use crate::markdown::fields::Lookup;
use crate::markdown::words::{name_key, words};
use crate::markdown::{Note, embedded, link};
use crate::model::NotePath;
use crate::model::Property;
use crate::model::fact::Truth;
use crate::model::identity::{self, Identity};
use crate::model::publishing::Publishers;
use crate::model::session::SessionLabel;
use crate::model::settings::last_part;
use crate::model::{Kind, Settings, Status, fact, latest_day, reference, short_names};
use crate::storage::scan::FileStamp;
use crate::storage::scan::ScannedNote;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    #[serde(deserialize_with = "from_borrowed_str")]
    pub path: NotePath,
    pub stamp: FileStamp,
    /// True if the next edit is sure to change the stamp. Otherwise a stat pass rereads the note.
    pub settled: bool,
    /// A hash of the path, the text and the settings. Search ignores index entries that have an old hash.
    #[serde(with = "postcard::fixint::le")]
    pub content_key: u64,
    pub kind: Kind,
    pub status: Status,
    /// Set for a note that records or plans a session.
    pub session: Option<Box<SessionLabel>>,
    /// The latest story day that its public part names.
    pub latest_day: Option<u32>,
    /// The publishing tools whose properties the note has.
    pub publishers: Publishers,
    flags: u16,
    /// One bit for each reference in a property, so that most rows are ruled out without reading `lines`.
    #[serde(with = "postcard::fixint::le")]
    reference_bits: u64,
    /// The name; then a line for each folded name and for each folded target of a reference, with a
    /// prefix that says which it is. One string loads faster than many.
    #[serde(deserialize_with = "from_borrowed_str")]
    lines: Arc<str>,
}

#[derive(Debug, Clone, Copy)]
pub enum RowFlag {
    Secret,
    /// It is reached through a symlink, or a folder, that leads to the GM's notes.
    LinksToSecret,
    HasSecretParts,
    /// Part of it cannot be read, or it is not UTF-8.
    HasParseErrors,
    /// Too large, or the disk refused it.
    Unreadable,
    /// Excalidraw data, or a dashboard.
    NotStory,
    Pinned,
    Companion,
    /// A fact that everyone knows.
    Common,
    Confidential,
    /// A fact that is false.
    Untrue,
    /// It has a `What … Knows` section.
    HasKnows,
    /// It is hostile, or worse, toward someone.
    HoldsGrudge,
    /// A thread that so far is only a block in `open-threads.md`.
    Unwritten,
    /// A property that is searched may refer to another note, and so be hidden if that note is secret.
    SearchedPropertyRefers,
    /// The public timeline, or the GM's timeline.
    Timeline,
}

impl RowFlag {
    /// How many flags a row has room for.
    pub const CAPACITY: usize = u16::BITS as usize;
}

/// The ways to name a note, strongest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameKind {
    Id,
    Name,
    Alias,
    Trigger,
}

const NAME_PREFIXES: [(NameKind, char); 4] =
    [(NameKind::Id, 'i'), (NameKind::Name, 'n'), (NameKind::Alias, 'a'), (NameKind::Trigger, 't')];
/// The property that marks a note as generated from other notes.
pub const DERIVED: &str = "palimpsest_derived";
/// A true name is not a [`NameKind`], so that code which goes through a row's names cannot give one away.
const TRUE_NAME: char = 'g';
const IN_PROPERTY: char = 'p';
const IN_PROSE: char = 'l';

pub fn content_key(path: &str, text: &str, settings: &Settings) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), xxh3_64(path.as_bytes()) ^ settings.fingerprint)
}

impl Row {
    pub fn of(path: &str, note: &Note, settings: &Settings, links_to_secret: bool) -> Self {
        Self::new(path, note, &Identity::of(path, note, settings, links_to_secret), settings, links_to_secret)
    }

    /// Like [`Self::of`], for a caller that has the note's identity already.
    pub fn new(
        path: &str,
        note: &Note,
        identity: &Identity,
        settings: &Settings,
        links_to_secret: bool,
    ) -> Self {
        let fields = identity.fields(note);
        let knowers: Vec<String> =
            note.outline().headings.iter().filter_map(|h| fact::name_in_knows_heading(&h.title)).collect();
        let flag = |property: Property| {
            fields.flag(property) && !settings.secrets.is_secret_property(property.key())
        };
        let mut references = passage::references_in_prose(note.fields(), settings);
        let flags = [
            (RowFlag::SearchedPropertyRefers, !references.is_empty()),
            (RowFlag::Secret, identity.hidden_by.is_some()),
            (RowFlag::LinksToSecret, links_to_secret),
            (
                RowFlag::HasSecretParts,
                !identity.secrets.is_empty()
                    || !identity.true_names.is_empty()
                    || passage::has_secret_properties(fields, settings),
            ),
            (RowFlag::HasParseErrors, !note.parse_errors().is_empty()),
            (RowFlag::NotStory, ["excalidraw-plugin", DERIVED].iter().any(|key| fields.raw(key).is_some())),
            (RowFlag::Pinned, flag(Property::Pinned)),
            (RowFlag::Companion, flag(Property::Companion)),
            (RowFlag::Common, flag(Property::Common)),
            (RowFlag::Confidential, fields.flag(Property::Confidential)),
            (RowFlag::Untrue, identity.kind == Kind::Fact && Truth::of(fields) == Truth::False),
            (
                RowFlag::HoldsGrudge,
                fields
                    .list(Property::Relationships)
                    .iter()
                    .any(|entry| entry.int(Property::Tier).is_some_and(|tier| tier <= -2)),
            ),
            (
                RowFlag::Timeline,
                ["timeline", "gm-timeline"].iter().any(|id| identity::id(path).eq_ignore_ascii_case(id)),
            ),
            (RowFlag::HasKnows, !knowers.is_empty()),
        ];
        fields.iter().for_each(|(key, value)| reference::collect_nested(key, value, &mut references));
        let target =
            |text: &str| name_key(identity::id(&format!("{}.md", text.strip_suffix(".md").unwrap_or(text))));
        let names = [
            vec![identity::id(path).to_owned()],
            [&identity.name].into_iter().chain(&identity.full_title).cloned().collect(),
            identity.aliases.clone(),
            identity.triggers.clone(),
        ];
        let mut lines: Vec<(char, String)> = Vec::new();
        for ((_, prefix), names) in NAME_PREFIXES.into_iter().zip(names) {
            lines.extend(names.iter().map(|name| (prefix, name_key(name))));
        }
        lines.dedup_by(|next, kept| next.1 == kept.1);
        for key in identity.true_names.iter().map(|name| name_key(name)) {
            if lines.iter().all(|(_, known)| *known != key) {
                lines.push((TRUE_NAME, key));
            }
        }
        let mut targets: Vec<_> = (references.iter().flat_map(|r| [target(&r.target), name_key(&r.target)]))
            .chain(knowers.iter().map(|name| name_key(name)))
            .map(|key| (IN_PROPERTY, key))
            .chain(
                embedded::find(note.body(), note.outline())
                    .iter()
                    .map(|found| (IN_PROSE, target(&found.link.target))),
            )
            .chain(link::find(note.body()).iter().map(|link| (IN_PROSE, target(&link.target))))
            .collect();
        targets.sort();
        targets.dedup();
        let mut text = format!("{}\n", identity.name);
        for (prefix, key) in lines.iter().chain(&targets).filter(|(_, key)| !key.is_empty()) {
            text.push(*prefix);
            text.push_str(key);
            text.push('\n');
        }
        Self {
            path: path.into(),
            stamp: FileStamp::default(),
            settled: false,
            content_key: content_key(path, note.text(), settings),
            kind: identity.kind,
            status: identity.status,
            session: identity
                .session
                .clone()
                .map(|label| Box::new(label.with_body(&identity.public_body(note), fields))),
            latest_day: latest_day::in_note(path, note, identity),
            publishers: Publishers::named_in(fields),
            flags: flags.iter().map(|&(flag, is_set)| u16::from(is_set) << flag as u16).sum(),
            reference_bits: targets
                .iter()
                .filter(|(prefix, _)| *prefix == IN_PROPERTY)
                .fold(0, |bits, (_, key)| bits | reference_bit(key)),
            lines: text.into(),
        }
    }

    pub fn with_flag(mut self, flag: RowFlag) -> Self {
        self.flags |= 1 << flag as u16;
        self
    }

    pub fn is(&self, flag: RowFlag) -> bool {
        self.flags & (1 << flag as u16) != 0
    }

    /// The flags that are set, each as its number.
    pub fn flag_numbers(&self) -> impl Iterator<Item = usize> + use<> {
        let flags = self.flags;
        (0..RowFlag::CAPACITY - flags.leading_zeros() as usize)
            .filter(move |number| flags & (1 << number) != 0)
    }

    /// True if the note cannot have changed since this row was made.
    pub fn is_current_for(&self, note: &ScannedNote) -> bool {
        self.settled && self.stamp == note.stamp && self.is(RowFlag::LinksToSecret) == note.links_to_secret
    }

    /// True if every name and link that leads to this row would lead to `other` in its place.
    pub fn resolves_like(&self, other: &Self) -> bool {
        self.kind == other.kind
            && self.is(RowFlag::Secret) == other.is(RowFlag::Secret)
            && self.is_story() == other.is_story()
            && self.name() == other.name()
            && self.names().eq(other.names())
            && self.true_names().eq(other.true_names())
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
        self.lines.split('\n').next().unwrap_or_default()
    }

    /// Each folded name, strongest first.
    pub fn names(&self) -> impl Iterator<Item = (NameKind, &str)> {
        self.lines.split('\n').skip(1).map_while(|line| {
            NAME_PREFIXES
                .into_iter()
                .find_map(|(name_kind, prefix)| Some((name_kind, line.strip_prefix(prefix)?)))
        })
    }

    /// Each folded name that only the GM may use.
    pub fn true_names(&self) -> impl Iterator<Item = &str> {
        let after_names = self.lines.split('\n').skip(1 + self.names().count());
        after_names.map_while(|line| line.strip_prefix(TRUE_NAME))
    }

    pub fn has_true_name(&self, name: &str) -> bool {
        self.true_names().any(|known| known == name_key(name))
    }

    /// A person's first name, surname and the like, folded. Other notes have none.
    pub fn short_names(&self) -> Vec<String> {
        if self.kind.is_person() { short_names::of(self.name()) } else { Vec::new() }
    }

    /// Each folded name, and each short one.
    pub fn whole_and_short_names(&self) -> impl Iterator<Item = String> {
        self.names().map(|(_, name)| name.to_owned()).chain(self.short_names())
    }

    /// The keys under which the catalogue finds this row: its folded names and, for a person, each word
    /// of their name as [`name_part_key`] gives it.
    pub fn index_keys(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let mut parts = if self.kind.is_person() { words(self.name()) } else { Vec::new() };
        // "O'Brien" is two words in a text, and one in a folded name.
        if !parts.is_empty() && self.name().contains(['\'', '’', '‘', 'ʼ']) {
            parts.extend(words(&name_key(self.name())));
            parts.sort();
            parts.dedup();
        }
        self.names()
            .map(|(_, name)| name.into())
            .chain(parts.into_iter().map(|part| name_part_key(&part).into()))
            .chain(self.true_names().map(|name| true_name_key(name).into()))
    }

    /// Gives a test of whether another row may refer to this one: in a property, or with `in_prose` also in
    /// its text. It can pass a row that does not, so the caller must check.
    pub fn referrer_test(&self, in_prose: bool) -> impl Fn(&Row) -> bool + use<> {
        let short_names = self.short_names();
        let keys: Vec<&str> = self
            .names()
            .filter(|(name_kind, _)| *name_kind < NameKind::Trigger)
            .map(|(_, key)| key)
            .chain(self.true_names())
            .chain(short_names.iter().map(String::as_str))
            .collect();
        let prefixes = [IN_PROPERTY, IN_PROSE].into_iter().take(1 + usize::from(in_prose));
        let finders: Vec<_> =
            prefixes.flat_map(|prefix| keys.iter().map(move |key| finder(prefix, key))).collect();
        let bits = keys.iter().fold(0, |bits, key| bits | reference_bit(key));
        move |row| {
            (in_prose || row.reference_bits & bits != 0)
                && finders.iter().any(|finder| finder.find(row.lines.as_bytes()).is_some())
        }
    }

    /// The folded target of each link and reference, secret ones included.
    pub fn targets(&self) -> impl Iterator<Item = &str> {
        self.lines.split('\n').skip(1).filter_map(|line| line.strip_prefix([IN_PROPERTY, IN_PROSE]))
    }

    /// The folded words of each property that may be a reference.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.lines.split('\n').skip(1).filter_map(|line| line.strip_prefix(IN_PROPERTY))
    }

    /// True if a link with this label disguises whom it leads to, as `[[voss|a hooded man]]` does.
    pub fn is_masked_by(&self, label: &str) -> bool {
        let (key, name) = (name_key(label), name_key(self.name()));
        let is_real_name =
            self.names().any(|(name_kind, known)| name_kind != NameKind::Alias && known == key);
        let is_part = label.contains(char::is_uppercase)
            && key.split(' ').all(|word| name.split(' ').any(|known| known == word));
        Kind::ACTORS.contains(&self.kind) && !is_real_name && !is_part
    }

    /// Gives a test of whether a row has a property whose value is these words.
    pub fn has_property_value(words: &str) -> impl Fn(&Row) -> bool + use<> {
        let finder = finder(IN_PROPERTY, &name_key(words));
        move |row| finder.find(row.lines.as_bytes()).is_some()
    }
}

/// The catalogue's key for one word of a person's name. No folded name starts with `~`.
pub fn name_part_key(folded_word: &str) -> String {
    format!("~{folded_word}")
}

/// The catalogue's key for a true name. No folded name starts with `!`.
pub fn true_name_key(folded_name: &str) -> String {
    format!("!{folded_name}")
}

/// Serde would copy the text into a `String` first, which is slow over many thousands of rows.
fn from_borrowed_str<'de, D: Deserializer<'de>, T: From<&'de str>>(source: D) -> Result<T, D::Error> {
    <&str>::deserialize(source).map(T::from)
}

fn reference_bit(key: &str) -> u64 {
    1 << (xxh3_64(key.as_bytes()) % 64)
}

fn finder(prefix: char, key: &str) -> memchr::memmem::Finder<'static> {
    memchr::memmem::Finder::new(&format!("\n{prefix}{key}\n")).into_owned()
}

//! Recognises the second copy that a sync service makes when a note has changed in two places.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::paths;
use crate::markdown::Note;
use crate::markdown::fields::{self, Lookup, same_key};
use crate::markdown::words::{is_slug, name_key};
use crate::model::identity::{self, Identity};
use crate::model::settings::last_part;
use crate::model::{Property, Settings};

/// Dropbox, Syncthing, Nextcloud and Obsidian Sync put one of these in the name.
const CONFLICT_MARKS: [&str; 5] =
    [".sync-conflict-", "conflicted copy", "(conflict", "_conflict-", "case conflict"];
/// OneDrive adds the computer's name, and Windows names a computer with one of these and some letters.
const WINDOWS_HOSTS: [&str; 2] = ["-DESKTOP-", "-LAPTOP-"];
/// Words in the names that people and other systems give to computers.
const DEVICE_WORDS: [&str; 8] = ["macbook", "imac", "mac", "ipad", "iphone", "surface", "laptop", "desktop"];
/// Notes of one type have these in common, so they do not show that one is a copy of another.
const COMMON_PROPERTIES: [Property; 4] =
    [Property::Type, Property::Tags, Property::Status, Property::LastUpdated];

/// How much of the shorter text, in hundredths, must be in the other for it to be a copy.
const SHARED_PERCENT: usize = 90;
/// The lower share that is enough if a person is unlikely to have chosen the name, or if the note has the
/// original's title.
const SHARED_PERCENT_IF_SUSPECT: usize = 50;

/// True if the file's name alone shows that it is a copy.
pub fn has_copy_name(name: &str) -> bool {
    // Every request asks this of every note, so most names are ruled out by their bytes.
    if !name.as_bytes().windows(4).any(|letters| matches!(letters, b"flic" | b"TOP-")) {
        return false;
    }
    let lower_case = name.to_lowercase();
    CONFLICT_MARKS.iter().any(|mark| lower_case.contains(mark))
        || WINDOWS_HOSTS.iter().any(|host| ends_in_host(name, host))
}

fn ends_in_host(name: &str, host: &str) -> bool {
    identity::stem(name).rsplit_once(host).is_some_and(|(original, serial)| {
        !original.is_empty() && serial.len() >= 4 && is_upper_case_name(serial)
    })
}

fn is_upper_case_name(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'-')
}

/// The note that `path` may be a copy of, by its name: `jake.md` for iCloud's `jake 2.md`, Google Drive's
/// `jake (1).md` and OneDrive's `jake-STUDY-PC.md`. People name notes like this too, so see [`is_copy_of`].
pub fn possible_original(path: &str) -> Option<String> {
    let may_start_suffix = |pair: &[u8]| matches!(pair, [b' ', b'0'..=b'9' | b'('] | [b'-', b'A'..=b'Z']);
    if !path.as_bytes().windows(2).rev().take_while(|pair| pair[0] != b'/').any(may_start_suffix) {
        return None;
    }
    let (stem, file_name) = (identity::stem(path), last_part(path));
    let original = before_copy_number(stem).or_else(|| before_device_name(stem))?;
    Some([&path[..path.len() - file_name.len()], original, &file_name[stem.len()..]].concat())
}

fn before_copy_number(stem: &str) -> Option<&str> {
    if !stem.ends_with(|c: char| c.is_ascii_digit() || c == ')') {
        return None;
    }
    let (original, suffix) = stem.rsplit_once(' ')?;
    let is_copy_number = match suffix.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(number) => number.parse::<u8>().is_ok(),
        None => suffix.parse::<u8>().is_ok_and(|number| (2..10).contains(&number)),
    };
    is_copy_number.then_some(original)
}

fn before_device_name(stem: &str) -> Option<&str> {
    let is_device = |suffix: &str| {
        let has_device_word = || name_key(suffix).split(' ').any(|word| DEVICE_WORDS.contains(&word));
        suffix.starts_with(char::is_uppercase)
            && ((suffix.len() >= 4 && is_upper_case_name(suffix))
                || suffix.ends_with("PC")
                || has_device_word())
    };
    let mut hyphens = memchr::memchr_iter(b'-', stem.as_bytes());
    hyphens.find(|&hyphen| hyphen > 0 && is_device(&stem[hyphen + 1..])).map(|hyphen| &stem[..hyphen])
}

/// True if the note at `path` says much the same as `original`, and does not have its own file name as a name
/// or title.
pub fn is_copy_of(root: &Path, settings: &Settings, path: &str, original: &str) -> bool {
    let read = |path: &str| Some(Note::parse(paths::read_text(root, path).ok()??.text));
    let (Some(copy_note), Some(original_note)) = (read(path), read(original)) else { return false };
    let (copy_text, original_text) =
        (public_text(path, &copy_note, settings), public_text(original, &original_note, settings));
    let (own_name, original_name) = (name_key(identity::stem(path)), identity::stem(original));
    let titles: Vec<String> = titles_of(&copy_note).iter().map(|title| name_key(title)).collect();
    if titles.contains(&own_name) {
        return false;
    }
    let has_same_title = !titles.is_empty() && titles_of(&copy_note) == titles_of(&original_note);
    let is_suspect =
        has_same_title || is_slug(original_name) || before_copy_number(identity::stem(path)).is_none();
    let needed = if is_suspect { SHARED_PERCENT_IF_SUSPECT } else { SHARED_PERCENT };
    shared_percent(&copy_text, &original_text) >= needed
}

/// A note's `name` and `title` properties, and its first `#` heading.
fn titles_of(note: &Note) -> Vec<String> {
    let heading = note.outline().headings.iter().find(|heading| heading.level == 1);
    let properties = [Property::Name, Property::Title].into_iter().filter_map(|key| note.fields().text(key));
    properties.chain(heading.map(|heading| heading.title.to_string())).collect()
}

/// A note's properties and body, line by line. Secrets are left out, so that editing one changes no answer.
fn public_text(path: &str, note: &Note, settings: &Settings) -> String {
    let mut text = Identity::of(path, note, settings, false).public_body(note);
    for (key, value) in note.fields() {
        let is_common = COMMON_PROPERTIES.iter().any(|common| same_key(key, *common));
        if !is_common && !value.is_null() && !settings.secrets.is_secret_property(key) {
            text += &format!("\n{key}: {}", fields::display(value));
        }
    }
    text
}

/// How much of the shorter text is in sentences that both have. Headings come from templates, and do not count.
fn shared_percent(a: &str, b: &str) -> usize {
    fn sentences(text: &str) -> FxHashSet<&str> {
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
        lines.flat_map(|line| line.split(". ")).map(|sentence| sentence.trim_end_matches('.')).collect()
    }
    let (a, b) = (sentences(a), sentences(b));
    let bytes = |sentences: &FxHashSet<&str>| sentences.iter().map(|sentence| sentence.len()).sum::<usize>();
    bytes(&(&a & &b)) * 100 / bytes(&a).min(bytes(&b)).max(1)
}

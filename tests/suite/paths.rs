//! What differs between systems: letter case and Unicode form in paths, Windows' `\\?\` prefix, and files
//! that another program has open. Each test holds whether or not the file system tells such paths apart.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, io};

use palimpsest::internals::{Disk, RealDisk, git_command};
use palimpsest::{Error, Reply, Vault};
use serde_json::json;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use crate::support::*;

/// Spellings that Windows or macOS takes for one name.
const SPELLINGS: [(&str, &str); 4] =
    [("Odo", "odo"), ("Ёж", "ёЖ"), ("Zo\u{eb}", "Zoe\u{308}"), ("E\u{301}mile", "\u{e9}mile")];
const TITLES: (&str, &str) = ("palimpsest.md", "---\nfile_names: title\n---\n");
const COOK: &str = "---\ntype: npc\ngold: 15\n---\nOwn words.\n";

fn both_ways() -> impl Iterator<Item = (&'static str, &'static str)> {
    SPELLINGS.into_iter().flat_map(|(one, other)| [(one, other), (other, one)])
}

/// Two such paths would become one when the campaign is synced to Windows or macOS.
#[track_caller]
fn assert_no_paths_collide(table: &Table) {
    let mut seen = BTreeSet::new();
    for entry in WalkDir::new(&table.root).into_iter().flatten() {
        let folded: String = entry.path().to_string_lossy().to_lowercase().nfc().collect();
        assert!(seen.insert(folded), "{} collides in {:?}", entry.path().display(), table.notes().keys());
    }
}

#[test]
fn a_rename_to_another_spelling_keeps_the_file() {
    for (old, new) in both_ways() {
        let path = format!("npcs/{old}.md");
        let table = Table::with(&[TITLES, (&path, COOK)]);
        let before = table.notes();
        table.play(&[&format!("rename-entity {old} {new}")]);
        assert!(table.notes().keys().eq(before.keys()), "{old} to {new}");
        has(&table.read(&path), &["Own words."]);
        assert_eq!(table.field(new, "gold"), 15);
    }
}

#[test]
fn undo_follows_a_file_that_was_respelt_by_hand_and_keeps_its_spelling() {
    for (old, new) in both_ways() {
        let [old_path, new_path] = [old, new].map(|name| format!("npcs/{name}.md"));
        let table = Table::with(&[(&old_path, COOK)]);
        table.play(&[&format!("adjust-resource {old} gold -5 --reason Rent")]);
        // In two steps, since some file systems ignore a rename to the same name.
        fs::rename(table.root.join(&old_path), table.root.join("moving")).unwrap();
        fs::rename(table.root.join("moving"), table.root.join(&new_path)).unwrap();
        table.play(&["undo"]);
        assert_eq!(table.notes()[&new_path], COOK, "{old} to {new}");
        assert_no_paths_collide(&table);
    }
}

#[test]
fn a_new_or_renamed_note_never_takes_another_spelling_of_a_path() {
    for (taken, name) in both_ways() {
        let path = format!("canon/npcs/{taken}.md");
        // A secret note does not stop a public one from having its name.
        let secret = "---\nsecret: true\n---\nOwn words.\n";
        for line in [format!("create-entity npc {name}"), format!("rename-entity Bo {name}")] {
            let table = Table::with(&[TITLES, (&path, secret), ("canon/npcs/Bo.md", COOK)]);
            table.play(&[&line]);
            assert_eq!(table.read(&path), secret, "{line}");
            assert_no_paths_collide(&table);
        }
    }
}

#[test]
fn folders_in_other_letter_case_keep_their_secrets_and_their_undo() {
    let table = Table::with(&[("Canon/NPCs/Odo.md", COOK), ("_GM/Plot.md", "The mayor did it.\n")]);
    let before = table.notes();
    table.play(&["create-entity npc Bo", "create-entity item Net", "create-entity npc Cy --secret --gm"]);
    lacks(&table.text("search mayor"), &["did it"]);
    lacks(&(table.text("list") + &table.text("log")), &["Cy"]);
    table.play(&["undo --gm"; 3]);
    assert!(before.iter().all(|(path, text)| table.read(path) == *text));
    lacks(&format!("{:?}", table.notes().keys()), &["bo.md", "net.md", "cy.md"]);
}

#[test]
fn a_link_in_another_spelling_leads_to_the_note_and_follows_its_rename() {
    for (name, linked) in both_ways() {
        let links = format!("Ask [[{linked}]], or [[NPCs/{linked}]].\n");
        let table = Table::with(&[TITLES, (&format!("npcs/{name}.md"), COOK), ("inn.md", &links)]);
        table.play(&[&format!("rename-entity {linked} Reed")]);
        assert_eq!(table.read("inn.md").matches("Reed").count(), 2, "{}", table.read("inn.md"));
    }
}

#[test]
fn a_write_to_one_of_two_spellings_leaves_the_other_alone() {
    for (one, other) in both_ways() {
        let [one, other] = [one, other].map(|name| format!("npcs/{name}.md"));
        let table = Table::with(&[(&other, COOK), (&one, COOK)]);
        let before = table.notes();
        table.play(&[&format!("adjust-resource {one} gold -5 --reason Rent")]);
        has(&table.read(&one), &["gold: 10"]);
        let changed = before.iter().filter(|(path, text)| table.read(path) != **text);
        assert_eq!(changed.count(), 1, "{one}");
    }
}

#[test]
fn git_is_given_no_verbatim_path_where_there_is_an_ordinary_one() {
    for (root, given) in [
        (r"\\?\C:\Games\Zoë's table", r"C:\Games\Zoë's table"),
        (r"\\?\D:\", r"D:\"),
        (r"\\?\UNC\nas\games\seagate", r"\\nas\games\seagate"),
        (r"\\?\Volume{b75e2c83}\seagate", r"\\?\Volume{b75e2c83}\seagate"),
        (r"C:\Games", r"C:\Games"),
        ("/home/gm/seagate", "/home/gm/seagate"),
    ] {
        let command = git_command(Path::new(root), &["status"]);
        assert_eq!(command.get_args().take(2).collect::<Vec<_>>(), ["-C", given].map(OsStr::new));
    }
}

/// A disk like Windows', on which another program has one note open.
struct Held {
    note: PathBuf,
    /// How many more renames of the note, or over it, are refused.
    refusals: AtomicUsize,
    /// What that program saves as it lets go.
    saves: Option<&'static str>,
    /// A save that an exchange displaces, after which the disk fails.
    displaced_save: Option<&'static str>,
}

impl Disk for Held {
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        if ![from, to].contains(&self.note.as_path()) || self.refusals.load(Ordering::Relaxed) == 0 {
            return RealDisk.rename(from, to);
        }
        if self.refusals.fetch_sub(1, Ordering::Relaxed) == 1
            && let Some(text) = self.saves
        {
            fs::write(&self.note, text)?;
        }
        Err(io::ErrorKind::ResourceBusy.into())
    }

    fn exchange(&self, temp_file: &Path, _: &Path) -> io::Result<bool> {
        let Some(text) = self.displaced_save else { return Ok(false) };
        fs::write(temp_file, text)?;
        Err(io::ErrorKind::Other.into())
    }

    fn read(&self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        RealDisk.read(path)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        RealDisk.create_folder(path)
    }

    fn create(&self, path: &Path, bytes: &[u8], template: &Path) -> io::Result<()> {
        RealDisk.create(path, bytes, template)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        RealDisk.append(path, bytes)
    }

    fn sync(&self, path: &Path) -> io::Result<()> {
        RealDisk.sync(path)
    }

    fn rename_new(&self, from: &Path, to: &Path) -> io::Result<()> {
        RealDisk.rename_new(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        RealDisk.remove(path)
    }
}

const MOVED: &str = "npcs/odo.md";
const EDITED: &str = "places/inn.md";
const SECRET: &str = "_gm/mole.md";

fn with_links() -> Table {
    Table::with(&[(MOVED, COOK), (EDITED, "Run by [[odo]].\n"), (SECRET, "It is [[odo]].\n")])
}

/// Renames Odo, which makes one file, edits two and removes one, while `path` is held.
fn rename_while_held(
    table: &Table,
    path: &str,
    refusals: usize,
    saves: Option<&'static str>,
) -> Result<Reply, Error> {
    let disk = Held { note: table.root.join(path), refusals: refusals.into(), saves, displaced_save: None };
    let vault = Vault::open_with(&table.root, options().disk(Arc::new(disk))).unwrap();
    vault.call("rename_entity", json!({"name": "odo", "new": "Reed"}))
}

#[test]
fn a_write_waits_for_a_note_that_is_held_for_a_moment() {
    let undisturbed = with_links();
    undisturbed.play(&["rename-entity odo Reed"]);
    for path in [MOVED, EDITED] {
        let table = with_links();
        assert!(rename_while_held(&table, path, 3, None).unwrap().warnings.is_empty());
        table.assert_notes(&undisturbed.notes());
    }
}

#[test]
fn a_note_that_stays_held_is_named_unless_secret_and_nothing_changes() {
    for (path, named) in [(MOVED, MOVED), (EDITED, EDITED), (SECRET, "a note")] {
        let table = with_links();
        let before = table.notes();
        let error = rename_while_held(&table, path, usize::MAX, None).unwrap_err();
        assert_eq!(error.message(), format!("cannot write {named}: another program seems to have it open"));
        has(error.hint().unwrap(), &["close it"]);
        table.assert_notes(&before);
        assert!(!table.root.join(".palimpsest/journal").exists());
        assert_eq!(table.json("log --gm")["events"], json!([]));
    }
}

#[test]
fn a_save_by_the_program_that_held_the_note_is_kept() {
    for path in [MOVED, EDITED] {
        let table = with_links();
        let mut expected = table.notes();
        expected.insert(path.to_owned(), "Typed meanwhile.\n".to_owned());
        let error = rename_while_held(&table, path, 3, Some("Typed meanwhile.\n")).unwrap_err();
        assert_eq!(error.code().as_str(), "changed");
        table.assert_notes(&expected);
    }
}

#[test]
fn asking_for_a_note_that_cannot_be_read_says_why_unless_it_is_secret() {
    // Too many lines make a note unreadable on every system, as a program that shares nothing does on Windows.
    let too_long = "\n".repeat(600_000);
    let table = Table::with(&[(MOVED, &too_long), (SECRET, &too_long)]);
    for name in ["Odo", MOVED] {
        has(table.refuses(&format!("show {name}"), "unknown-name").hint().unwrap(), &["past the limit"]);
    }
    lacks(table.refuses("show mole", "unknown-name").hint().unwrap(), &["past the limit"]);
}

#[test]
fn a_save_that_a_failed_write_of_the_settings_displaced_is_kept() {
    let table = Table::with(&[("palimpsest.md", "Old\n")]);
    let note = table.root.join("palimpsest.md");
    let disk = Held { note: note.clone(), refusals: 0.into(), saves: None, displaced_save: Some("Mine\n") };
    let error = palimpsest::internals::write_file(&disk, &note, Some("Old\n"), "New\n").unwrap_err();
    let (name, _) = files_in(&table.root).into_iter().find(|(_, bytes)| bytes == b"Mine\n").unwrap();
    has(error.hint().unwrap(), &[&name]);
}

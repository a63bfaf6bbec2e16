//! A small campaign on disk, for the targets to play their input through.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use palimpsest::{Audience, Moment, Options, Vault};
use serde_json::{Value, json};

pub const NOTE: &str = "canon/npcs/ana.md";
pub const ANA: &[u8] = b"---\ngold: 15\nrole: cook\n---\n# Ana\n\nKin of [[bo]].\n";

pub struct Campaign {
    pub home: tempfile::TempDir,
    pub gm: Vault,
}

impl Campaign {
    pub fn with_files(files: &[(&str, &[u8])]) -> Self {
        // In memory where the system has such a folder, since every write is synced.
        let home = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let root = home.path().join("campaign");
        for (path, bytes) in files.iter().chain(&[("canon/pcs/bo.md", &b"# Bo\n"[..])]) {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), bytes).unwrap();
        }
        let options = Options::default().seed(1).clock(|| Moment::parse("2026-03-16T19:30:00Z").unwrap());
        Self { gm: Vault::open_with(root, options).unwrap().with_audience(Audience::Gm), home }
    }

    /// Returns every file in and around the campaign, except the ledger and those in `.palimpsest/`.
    pub fn files(&self) -> BTreeMap<String, String> {
        fn add(folder: &Path, files: &mut BTreeMap<String, String>) {
            for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                match fs::read(&path) {
                    Ok(bytes) => {
                        files.insert(path.display().to_string(), bytes.escape_ascii().to_string());
                    }
                    Err(_) if path.ends_with(".palimpsest") || path.ends_with("_gm/ledger") => {}
                    Err(_) => add(&path, files),
                }
            }
        }
        let mut files = BTreeMap::new();
        add(self.home.path(), &mut files);
        files
    }

    pub fn read(&self, tool: &str, args: Value) {
        for audience in [Audience::Gm, Audience::Narrator] {
            let text = self.gm.with_audience(audience).call(tool, args.clone()).map(|reply| reply.text);
            assert!(!text.unwrap_or_default().contains('\u{1b}'));
        }
    }

    /// A write is refused and changes nothing, or is made, passes `check`, and is undone to the byte.
    pub fn write(&self, tool: &str, args: Value, check: impl FnOnce()) {
        let before = self.files();
        if self.gm.call(tool, args).is_ok_and(|receipt| receipt.json["status"] == "applied") {
            check();
            self.gm.call("undo", json!({})).unwrap();
        }
        assert_eq!(self.files(), before);
    }
}

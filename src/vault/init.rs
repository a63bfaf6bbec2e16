//! Starts a campaign: an empty one, or a copy of the demo.

use std::fs;
use std::path::Path;

use include_dir::{Dir, include_dir};

use super::files::reply_with;
use super::{Reply, Vault};
use crate::commands::files::reports::{InitReport, WriteStatus};
use crate::error::{Code, Error, Result};
use crate::model::settings::SETTINGS_FILE;
use crate::model::{Kind, identity};
use crate::storage::disk::RealDisk;
use crate::storage::git_rules::{self, GIT_ATTRIBUTES};
use crate::storage::paths::{self, LEDGER, PROPOSALS, TEMPORAL_INDEX};
use crate::storage::scaffold;

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/campaigns/seagate");
/// The folders of the demo that are not copied. They exist only if someone has played in the checkout from
/// which the program was built.
const NOT_PART_OF_DEMO: [&str; 4] = [paths::LOCAL_FOLDER, ".obsidian", LEDGER, PROPOSALS];

/// The types that get a folder in an empty campaign.
const STARTER_KINDS: [Kind; 7] =
    [Kind::Pc, Kind::Npc, Kind::Location, Kind::Item, Kind::Faction, Kind::Thread, Kind::Session];
pub(super) const NEW_SETTINGS: &str = "---\nformat: 1\npolicy: automatic\n---\n\n# Palimpsest\n\nThe properties of this note are the campaign's settings. `policy` says what becomes of a model's changes: `solo`, `automatic`, `review` or `manual`.\n";
/// The path and the text of each file that a campaign starts with.
const STARTER_FILES: [(&str, &str); 4] = [
    (SETTINGS_FILE, NEW_SETTINGS),
    (TEMPORAL_INDEX, "{\n  \"current_day\": 1,\n  \"current_time\": \"morning\",\n  \"session\": 1\n}\n"),
    (
        "canon/open-threads.md",
        "---\ntype: index\n---\n\n# Open Threads\n\n## High Priority\n\n## Medium Priority\n\n## Low Priority\n\n## Completed/Resolved\n",
    ),
    ("canon/timeline.md", "---\ntype: index\n---\n\n# Timeline\n"),
];

impl Vault {
    /// Adds what a campaign lacks to a folder, which is made if need be. No file is replaced.
    pub fn init(folder: impl AsRef<Path>) -> Result<Reply> {
        let root = folder.as_ref();
        scaffold::make_folder(&RealDisk, root)?;
        let campaign = Self::open(root)?.loader.load(false)?;
        if campaign.rows().next().is_none() {
            for kind in STARTER_KINDS {
                scaffold::make_folder(&RealDisk, &root.join(kind.default_folder()))?;
            }
            scaffold::make_folder(&RealDisk, &root.join("_gm/secrets"))?;
        }
        let mut written = Vec::new();
        for (path, text) in STARTER_FILES {
            let exists = root.join(path).symlink_metadata().is_ok();
            let exists_elsewhere = campaign.special_note(identity::stem(path)).is_some();
            if !exists && !exists_elsewhere {
                scaffold::write_file(&RealDisk, &root.join(path), None, text)?;
                written.push(path.to_owned());
            }
        }
        if git_rules::add_rules(root, &[git_rules::LEDGER_RULE])? {
            written.push(GIT_ATTRIBUTES.to_owned());
        }
        Ok(report(root, written, "create-entity pc NAME"))
    }

    /// Writes a copy of Seagate, the demo campaign, into a folder that is new or empty.
    pub fn init_demo(folder: impl AsRef<Path>) -> Result<Reply> {
        let root = folder.as_ref();
        if !has_room_for_demo(root) {
            return Err(Error::new(Code::PathTaken, format!("`{}` is not empty", root.display()))
                .in_argument("dir")
                .with_hint("name a new folder for the demo"));
        }
        let is_copied = |folder: &&Dir<'_>| !NOT_PART_OF_DEMO.map(Path::new).contains(&folder.path());
        let mut folders_to_copy = vec![&DEMO];
        let mut written = Vec::new();
        while let Some(folder) = folders_to_copy.pop() {
            folders_to_copy.extend(folder.dirs().filter(is_copied));
            for file in folder.files() {
                let text = String::from_utf8_lossy(file.contents());
                scaffold::write_file(&RealDisk, &root.join(file.path()), None, &text)?;
                written.push(file.path().to_string_lossy().replace('\\', "/"));
            }
        }
        written.sort();
        Ok(report(root, written, "status"))
    }
}

/// True if the folder is missing, or holds only hidden entries such as `.git`. The demo brings its own
/// `.gitattributes`, so that one is in the way.
fn has_room_for_demo(root: &Path) -> bool {
    let mut names = fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.file_name());
    names.all(|name| name != GIT_ATTRIBUTES && name.to_string_lossy().starts_with('.'))
}

fn report(root: &Path, files: Vec<String>, next_command: &'static str) -> Reply {
    let status = if files.is_empty() { WriteStatus::Unchanged } else { WriteStatus::Applied };
    reply_with(&InitReport { status, path: root.to_string_lossy().into_owned(), files, next_command })
}

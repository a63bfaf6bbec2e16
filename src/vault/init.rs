//! Starts a campaign: an empty one, or a copy of the demo.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde_json::json;

use super::{Reply, Vault};
use crate::engine::command::Answer;
use crate::error::{Code, Error, Result};
use crate::model::Kind;
use crate::model::settings::SETTINGS_FILE;
use crate::storage::disk::RealDisk;
use crate::storage::paths::{self, LEDGER, PROPOSALS, TEMPORAL_INDEX};
use crate::storage::scaffold;

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/campaigns/seagate");

const ATTRIBUTES: &str = ".gitattributes";
const UNION: &str = "_gm/ledger/*.jsonl merge=union";
pub(super) const NEW_SETTINGS: &str = "---\nformat: 1\npolicy: automatic\n---\n\n# Palimpsest\n\nThe properties of this note are the campaign's settings. `policy` says what becomes of a model's changes: `automatic`, `review` or `manual`.\n";
const SKELETON: [(&str, &str); 4] = [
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
        let is_blank = campaign.rows().next().is_none();
        let kinds =
            [Kind::Pc, Kind::Npc, Kind::Location, Kind::Item, Kind::Faction, Kind::Thread, Kind::Session];
        for folder in kinds
            .map(Kind::default_folder)
            .iter()
            .map(String::as_str)
            .chain(["_gm/secrets"])
            .filter(|_| is_blank)
        {
            scaffold::make_folder(&RealDisk, &root.join(folder))?;
        }
        let lacks = |path: &str| {
            root.join(path).symlink_metadata().is_err()
                && campaign.special_note(crate::model::identity::stem(path)).is_none()
        };
        let mut written = Vec::new();
        for (path, text) in SKELETON.into_iter().filter(|(path, _)| lacks(path)) {
            scaffold::write_file(&RealDisk, &root.join(path), None, text)?;
            written.push(path.to_owned());
        }
        let attributes = paths::read_text(root, ATTRIBUTES)?.map(|read| read.text);
        let old = attributes.as_deref().unwrap_or_default();
        if !old.lines().any(|line| line.trim() == UNION) {
            let newline = crate::markdown::newline_of(old);
            let gap = if old.is_empty() || old.ends_with('\n') { "" } else { newline };
            scaffold::write_file(
                &RealDisk,
                &root.join(ATTRIBUTES),
                attributes.as_deref(),
                &format!("{old}{gap}{UNION}{newline}"),
            )?;
            written.push(ATTRIBUTES.to_owned());
        }
        Ok(report(root, &written, "create-entity pc NAME"))
    }

    /// Writes a copy of Seagate, the demo campaign, into a folder that is new or empty.
    pub fn init_demo(folder: impl AsRef<Path>) -> Result<Reply> {
        let root = folder.as_ref();
        let mut entries = std::fs::read_dir(root).into_iter().flatten().flatten();
        if entries.any(|entry| {
            entry.file_name() == ATTRIBUTES || !entry.file_name().to_string_lossy().starts_with('.')
        }) {
            return Err(Error::new(Code::PathTaken, format!("`{}` is not empty", root.display()))
                .in_argument("dir")
                .with_hint("name a new folder for the demo"));
        }
        let (mut folders, mut written) = (vec![&DEMO], Vec::new());
        while let Some(folder) = folders.pop() {
            // Someone may have played in the checkout that this was built from.
            folders.extend(folder.dirs().filter(|inner| {
                ![paths::LOCAL, ".obsidian", LEDGER, PROPOSALS]
                    .iter()
                    .any(|local| inner.path() == Path::new(local))
            }));
            for file in folder.files() {
                scaffold::write_file(
                    &RealDisk,
                    &root.join(file.path()),
                    None,
                    &String::from_utf8_lossy(file.contents()),
                )?;
                written.push(file.path().to_string_lossy().replace('\\', "/"));
            }
        }
        written.sort();
        Ok(report(root, &written, "status"))
    }
}

fn report(root: &Path, written: &[String], next: &str) -> Reply {
    let text = match written {
        [] => format!("{} is a campaign already.", root.display()),
        _ => format!("The campaign is in {}. Go there, and try `palimpsest {next}`.", root.display()),
    };
    let json = json!({
        "status": if written.is_empty() { "unchanged" } else { "applied" },
        "path": root.to_string_lossy(),
        "files": written,
    });
    Reply::of(Answer::new(json, text), Vec::new())
}

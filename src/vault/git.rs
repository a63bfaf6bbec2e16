//! Sets git up to merge a campaign, and merges one file when git asks.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::files::reply_with;
use super::{Reply, Vault};
use crate::commands::files::reports::{GitSetupReport, WriteStatus};
use crate::error::{Code, Error, Result};
use crate::markdown::Note;
use crate::markdown::outline::Outline;
use crate::model::Settings;
use crate::model::settings::SETTINGS_FILE;
use crate::storage::change::Actor;
use crate::storage::disk::RealDisk;
use crate::storage::merge::{self, Versions, branches, setup};
use crate::storage::{derived, git, git_rules, paths, scaffold};

const MAX_MERGED_BYTES: usize = 2 << 20;
const MAX_MERGED_LINES: usize = 20_000;
const MAX_MERGED_HEADINGS: usize = 2000;

/// What git gives a merge driver, which it runs at the top of the repository.
pub struct MergeRequest {
    pub base: PathBuf,
    /// The result replaces this file.
    pub ours: PathBuf,
    pub theirs: PathBuf,
    /// Where the file is in the repository.
    pub path: PathBuf,
    /// Revisions that may name the other side, the likeliest first.
    pub their_names: Vec<String>,
}

impl Vault {
    /// Makes git merge this campaign's notes by running `program`.
    pub(crate) fn set_up_git(&self, program: &Path) -> Result<Reply> {
        if self.actor == Actor::Agent || self.is_for_a_character() {
            return Err(Error::new(Code::Forbidden, "only the GM can set up git")
                .with_hint("ask the GM to run `git-setup`"));
        }
        let config_changed = setup::install_driver(&self.root, program)?;
        let rules = [&[git_rules::LEDGER_RULE][..], &setup::DRIVER_RULES].concat();
        let attributes_changed = git_rules::add_rules(&self.root, &rules)?;
        let status = WriteStatus::new(config_changed || attributes_changed, false);
        Ok(reply_with(&GitSetupReport { status, attributes_changed, config_changed }))
    }

    /// True if the campaign is in a clone in which `git-setup` has not been run.
    pub(crate) fn lacks_merge_driver(&self) -> bool {
        setup::lacks_driver(&self.root)
    }
}

impl MergeRequest {
    /// Writes the merged file. Returns false if it has a conflict.
    pub fn run(&self) -> Result<bool> {
        let [base, ours, theirs] = [&self.base, &self.ours, &self.theirs].map(|file| read_version(file));
        let versions = [base?, ours?, theirs?];
        if let Some(limit) = versions.iter().find_map(|bytes| limit_passed_by(bytes)) {
            // Git takes no care of secrets, so even its clean merge must stop for a person to read.
            self.merge_as_bytes();
            let message =
                format!("the note is past the limit of {limit}, so it was left to git's ordinary merge");
            return Err(Error::new(Code::TooLarge, message)
                .in_file(self.path.to_string_lossy().as_ref())
                .with_hint("resolve any conflict, see that its secrets are still marked, and `git add` it"));
        }
        let [Some(base), Some(ours), Some(theirs)] =
            versions.map(|bytes| String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')))
        else {
            return Ok(self.merge_as_bytes());
        };
        // Both sides are generated files, so ours is kept until `dashboard` writes it afresh. A mix of the
        // two would count as edited, and be left alone.
        if derived::has_valid_checksum(&ours) && derived::has_valid_checksum(&theirs) {
            return Ok(true);
        }
        let (top, campaign) = (Path::new("."), self.campaign_folder());
        let path =
            self.path.strip_prefix(campaign).unwrap_or(&self.path).to_string_lossy().replace('\\', "/");
        let texts = Versions { base: base.as_str(), ours: &ours, theirs: &theirs };
        let new_events = || branches::new_events(top, campaign, &self.their_names);
        let merged = merge::merge(&path, texts, &settings_in(&top.join(campaign))?, new_events);
        scaffold::write_file(&RealDisk, &self.ours, Some(&ours), &merged.text)?;
        Ok(!merged.has_conflict)
    }

    /// Leaves a file that is not UTF-8 to git.
    fn merge_as_bytes(&self) -> bool {
        let [ours, base, theirs] = [&self.ours, &self.base, &self.theirs].map(|file| file.to_string_lossy());
        let arguments =
            ["merge-file", "-L", "ours", "-L", "base", "-L", "theirs", "--", &ours, &base, &theirs];
        git::run(Path::new("."), &arguments).is_ok()
    }

    /// The nearest folder above the file that has settings or a ledger, or else the top of the repository.
    fn campaign_folder(&self) -> &Path {
        let is_campaign =
            |folder: &&Path| [SETTINGS_FILE, paths::LEDGER].iter().any(|path| folder.join(path).exists());
        self.path.ancestors().skip(1).find(is_campaign).unwrap_or(Path::new(""))
    }
}

/// Reads no more than it takes to tell that the file is past the limit.
fn read_version(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|opened| opened.take(MAX_MERGED_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read", file.display(), &cause))?;
    Ok(bytes)
}

fn limit_passed_by(bytes: &[u8]) -> Option<&'static str> {
    if bytes.len() > MAX_MERGED_BYTES {
        Some("2 MiB")
    } else if memchr::memchr_iter(b'\n', bytes).count() > MAX_MERGED_LINES {
        Some("20,000 lines")
    } else if Outline::read(&String::from_utf8_lossy(bytes)).headings.len() > MAX_MERGED_HEADINGS {
        Some("2,000 headings")
    } else {
        None
    }
}

/// Broken settings stop every read, so the merge can go on with the defaults and show nothing to anyone.
fn settings_in(root: &Path) -> Result<Settings> {
    let text = paths::read_text(root, SETTINGS_FILE).ok().flatten().map(|file| file.text);
    Settings::read(&Note::parse(text.unwrap_or_default()))
        .or_else(|_| Settings::read(&Note::parse(String::new())))
}

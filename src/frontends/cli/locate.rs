//! Finds the campaign's folder.

use std::fs;
use std::path::{Path, PathBuf};

use clap::ArgMatches;

use super::environment::variable;
use crate::{Code, Error, Result, Vault};

/// The folder given to `init` or `adopt`, as an argument or with `-C`. It need not hold a campaign yet.
pub fn explicit_folder(matches: &ArgMatches) -> Option<PathBuf> {
    matches.get_one::<PathBuf>("dir").or(matches.get_one("campaign")).cloned()
}

/// The campaign in `from_flag` (the value of `-C`), or else in `PALIMPSEST_CAMPAIGN`, or else the nearest
/// one at or above the current folder.
pub fn campaign(from_flag: Option<&PathBuf>) -> Result<PathBuf> {
    let folder = match from_flag.cloned().or_else(|| variable("CAMPAIGN").map(PathBuf::from)) {
        Some(folder) => folder,
        None => nearest_folder_with_campaign()?,
    };
    select_campaign(folder)
}

fn nearest_folder_with_campaign() -> Result<PathBuf> {
    let current = std::env::current_dir().map_err(|cause| Error::io("find", "the current folder", &cause))?;
    for folder in current.ancestors() {
        if Vault::is_campaign(folder) || !nested_campaigns(folder).is_empty() {
            return Ok(folder.to_owned());
        }
    }
    Err(Error::new(Code::NoCampaign, "no campaign is in this folder or above it").with_hint(
        "if this folder holds your notes, run `adopt` first; else pass `-C DIR`, or start with `init` or `init --demo seagate`",
    ))
}

/// Returns `folder`, or the campaign in its `campaigns/` if `folder` is not a campaign itself. It is an error
/// if there are several to choose from.
fn select_campaign(folder: PathBuf) -> Result<PathBuf> {
    if Vault::is_campaign(&folder) {
        return Ok(folder);
    }
    let mut campaigns = nested_campaigns(&folder);
    if campaigns.len() <= 1 {
        return Ok(campaigns.pop().unwrap_or(folder));
    }
    let names: Vec<String> = campaigns
        .iter()
        .filter_map(|path| path.file_name())
        .map(|name| format!("campaigns/{}", name.to_string_lossy()))
        .collect();
    Err(Error::new(Code::NoCampaign, "there are several campaigns here")
        .with_hint(format!("choose one with -C: {}", names.join(", ")))
        .with_candidates(names))
}

/// The campaigns in `folder/campaigns/`, sorted by name.
fn nested_campaigns(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder.join("campaigns")) else { return Vec::new() };
    let mut campaigns: Vec<PathBuf> =
        entries.flatten().map(|entry| entry.path()).filter(|path| Vault::is_campaign(path)).collect();
    campaigns.sort();
    campaigns
}

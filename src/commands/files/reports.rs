//! The results of the requests that write files outside the story: `init`, `dashboard` and the exports.

use serde::Serialize;

use crate::engine::command::Render;
use crate::error::Problem;
use crate::markdown::plain::count_with_noun;
use crate::storage::derived::Written;

/// Whether a request wrote anything.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WriteStatus {
    Applied,
    /// It would have written something, but this was a dry run.
    DryRun,
    Unchanged,
}

impl WriteStatus {
    pub fn new(has_changes: bool, is_dry_run: bool) -> Self {
        if !has_changes {
            Self::Unchanged
        } else if is_dry_run {
            Self::DryRun
        } else {
            Self::Applied
        }
    }
}

/// The result of `init`.
#[derive(Debug, Serialize)]
pub struct InitReport {
    pub status: WriteStatus,
    pub path: String,
    /// The files that it wrote.
    pub files: Vec<String>,
    /// The command that it suggests trying first.
    #[serde(skip)]
    pub next_command: &'static str,
}

impl Render for InitReport {
    fn text(&self) -> String {
        if self.files.is_empty() {
            return format!("{} is a campaign already.", self.path);
        }
        format!("The campaign is in {}. Go there, and try `palimpsest {}`.", self.path, self.next_command)
    }
}

/// The result of `git-setup`.
#[cfg(feature = "cli")]
#[derive(Debug, Serialize)]
pub struct GitSetupReport {
    pub status: WriteStatus,
    pub attributes_changed: bool,
    pub config_changed: bool,
}

#[cfg(feature = "cli")]
impl Render for GitSetupReport {
    fn text(&self) -> String {
        let state = if self.status == WriteStatus::Unchanged { "already" } else { "now" };
        let commit = if self.attributes_changed { " Commit .gitattributes." } else { "" };
        format!(
            "Git {state} merges this campaign's notes property by property.{commit}\n\
             This setting stays in this clone, so run `palimpsest git-setup` once in every other clone.\n\
             After a merge, run `palimpsest check --fix --gm`."
        )
    }
}

/// The result of `export lorebook`.
#[derive(Debug, Serialize)]
pub struct LorebookReport {
    pub status: WriteStatus,
    pub path: String,
    /// The title of each entry.
    pub entries: Vec<String>,
}

impl Render for LorebookReport {
    fn text(&self) -> String {
        let verb = if self.status == WriteStatus::DryRun { "Would write" } else { "Wrote" };
        format!("{verb} {} to {}", count_with_noun(self.entries.len() as u64, "note"), self.path)
    }
}

/// The result of `dashboard` and of `export player`, which each fill a folder.
#[derive(Debug, Serialize)]
pub struct FolderReport {
    status: WriteStatus,
    path: String,
    /// The files that are up to date.
    files: Vec<String>,
    /// The files that were left alone, because a person has written or edited them.
    kept: Vec<String>,
    #[serde(skip)]
    changed: usize,
    #[serde(skip)]
    is_dry_run: bool,
    /// The titles in each folder of a player's vault, for the GM to check before handing it over.
    #[serde(skip)]
    pub contents: Vec<(&'static str, Vec<String>)>,
}

impl FolderReport {
    pub fn new(folder: &str, written: Written, is_dry_run: bool) -> Self {
        Self {
            status: WriteStatus::new(written.changed > 0, is_dry_run),
            path: folder.to_owned(),
            files: written.up_to_date,
            kept: written.left_alone,
            changed: written.changed,
            is_dry_run,
            contents: Vec::new(),
        }
    }
}

impl Render for FolderReport {
    fn text(&self) -> String {
        let files = count_with_noun(self.files.len() as u64, "file");
        let verb = if self.is_dry_run { "would change" } else { "changed" };
        let mut text = format!("{files} in {}; {} {verb}", self.path, self.changed);
        if !self.contents.is_empty() {
            text += "\nCheck what went in before you hand it over. A spoiler is left out only if you marked it as secret.";
        }
        for (folder, titles) in &self.contents {
            text += &format!("\n\n{folder} ({})\n  {}", titles.len(), titles.join("\n  "));
        }
        text
    }

    fn warnings(&self) -> Vec<Problem> {
        let warning = |name: &String| {
            let message = "someone has written or edited this file, so it was left alone";
            Problem::warning("file-kept", &format!("{}/{name}", self.path), 1, message)
                .with_fix("rename or delete it to get a fresh one")
        };
        self.kept.iter().map(warning).collect()
    }
}

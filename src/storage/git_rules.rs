//! The rules in `.gitattributes` that tell git how to merge a campaign.

use std::path::Path;

use crate::error::Result;
use crate::markdown::newline_of;
use crate::storage::disk::RealDisk;
use crate::storage::{paths, scaffold};

pub const GIT_ATTRIBUTES: &str = ".gitattributes";
/// Makes git keep the lines of both sides when two copies of a campaign have added to the ledger.
pub const LEDGER_RULE: &str = "_gm/ledger/*.jsonl merge=union";

/// Appends the rules that `.gitattributes` lacks. Returns false if it had them all.
pub fn add_rules(root: &Path, rules: &[&str]) -> Result<bool> {
    let existing = paths::read_text(root, GIT_ATTRIBUTES)?.map(|file| file.text);
    let old_text = existing.as_deref().unwrap_or_default();
    let has_rule = |rule: &str| old_text.lines().any(|line| line.split_whitespace().eq(rule.split(' ')));
    let newline = newline_of(old_text);
    let added: String =
        rules.iter().filter(|rule| !has_rule(rule)).map(|rule| format!("{rule}{newline}")).collect();
    if added.is_empty() {
        return Ok(false);
    }
    let separator = if old_text.is_empty() || old_text.ends_with('\n') { "" } else { newline };
    let new_text = format!("{old_text}{separator}{added}");
    scaffold::write_file(&RealDisk, &root.join(GIT_ATTRIBUTES), existing.as_deref(), &new_text)?;
    Ok(true)
}

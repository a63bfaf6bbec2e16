//! The result of `adopt`.

use serde::Serialize;

use super::Suggestion;
use crate::commands::files::reports::WriteStatus;
use crate::engine::command::Render;
use crate::markdown::plain::{count_with_noun, shortened};

/// One long value must not push the counts of all the others off the screen.
const MAX_VALUE_COLUMN: usize = 36;

#[derive(Debug, Serialize)]
pub struct AdoptionReport {
    pub status: WriteStatus,
    /// The vault's folder.
    pub path: String,
    pub suggestions: Vec<Suggestion>,
    /// How many earlier suggestions the GM has taken out of the settings.
    pub taken_out: usize,
    /// The status words of threads that have no meaning yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown_statuses: Vec<String>,
}

impl Render for AdoptionReport {
    fn text(&self) -> String {
        let widths = self.suggestions.iter().map(|suggestion| suggestion.value.chars().count());
        let width = widths.max().unwrap_or(0).min(MAX_VALUE_COLUMN);
        let mut text = format!("For the vault at {}:\n", self.path);
        for group in self.suggestions.chunk_by(|a, b| a.setting == b.setting) {
            text += &format!("{}{}\n", group[0].setting, explanation(&group[0].setting));
            for suggestion in group {
                text += &format!("{}\n", render_suggestion(suggestion, width));
            }
        }
        if self.taken_out > 0 {
            text += &format!(
                "Not repeated: {} that you took out. Delete adopt's comment in palimpsest.md to see all.\n",
                count_with_noun(self.taken_out as u64, "suggestion")
            );
        }
        if !self.unknown_statuses.is_empty() {
            text += &format!(
                "Unknown statuses, which count as open: {}. Add each to `status_words`, as in `Botched=failed`.\n",
                shortened(&self.unknown_statuses.join("; "), 200)
            );
        }
        text += match self.status {
            WriteStatus::Applied => {
                "\nWrote palimpsest.md, and nothing else; edit it as you like. \
                Next, `secrets --gm` shows what is hidden. Then try `prep --gm`, `dossier NAME` and `catch-up`."
            }
            WriteStatus::DryRun => "\nNothing has been written. `adopt --yes` puts this in palimpsest.md.",
            WriteStatus::Unchanged => "palimpsest.md fits the vault already.",
        };
        text
    }
}

/// What a setting does, to print after its name. The name of one such as `npc_folders` says that already.
fn explanation(setting: &str) -> &'static str {
    match setting {
        "exclude" => " (never read)",
        "secret_folders" | "secret_headings" | "secret_tags" | "secret_properties" => " (only for the GM)",
        "player_folders" => " (each holds one player's notes)",
        "new_note_folders" => " (where a new note of each type will go)",
        "file_names" => " (a new note's file will be named by its title)",
        "property_words" => " (your name for a property = Palimpsest's)",
        "status_words" | "priority_words" | "disposition_words" => " (your word = Palimpsest's)",
        "status_flags" => " (your checkbox = the status that it gives when ticked)",
        _ => "",
    }
}

/// A line such as `  Characters  12 notes: Ana; Bia; Tomé`.
fn render_suggestion(suggestion: &Suggestion, width: usize) -> String {
    let mut line = format!("  {:width$}  ", suggestion.value);
    if suggestion.count > 0 {
        line += &count_with_noun(suggestion.count as u64, "note");
    }
    if !suggestion.examples.is_empty() {
        line += &shortened(&format!(": {}", suggestion.examples.join("; ")), 90);
    }
    line.trim_end().to_owned()
}

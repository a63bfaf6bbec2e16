//! Finds the campaign's calendar: in `calendar.md`, or in the file of a calendar plugin.

use std::sync::Arc;

use super::{Campaign, File};
use crate::markdown::Fields;
use crate::markdown::fields::Lookup;
use crate::model::Property;
use crate::model::calendar::{Calendar, CalendarSource, Mistake};
use crate::model::settings::ancestors;

/// Relative to the Obsidian vault's root. `fantasy-calendar` is Calendarium's earlier name.
const PLUGIN_FILES: [&str; 2] =
    [".obsidian/plugins/calendarium/data.json", ".obsidian/plugins/fantasy-calendar/data.json"];
/// An export from Fantasy Calendar at one of these paths is used even if the calendar note does not name it.
const USUAL_EXPORTS: [&str; 2] = ["canon/calendar.json", "calendar.json"];

/// A calendar, and the file in which to correct it.
pub struct FoundCalendar {
    pub calendar: Calendar,
    pub path: String,
}

impl Campaign {
    /// Every audience has the same calendar, so nothing secret goes into it.
    pub fn calendar(&self) -> FoundCalendar {
        let note = self.special_note("calendar").and_then(|row| self.narrator().record(&row.path));
        let no_fields = Fields::new();
        let (fields, note_path) =
            note.as_ref().map_or((&no_fields, ""), |note| (&note.fields, note.path.as_str()));
        let to_vault = "../".repeat(self.settings().placement().in_obsidian_vault.matches('/').count());
        let plugin_files = || PLUGIN_FILES.iter().map(|path| format!("{to_vault}{path}"));
        let (paths, name, wanted): (Vec<String>, _, _) = match CalendarSource::of(fields) {
            CalendarSource::Note => (Vec::new(), None, None),
            CalendarSource::File(path) => {
                (self.candidate_paths(&path, note_path, &to_vault), None, Some(path))
            }
            CalendarSource::Plugin { name, is_asked_for } => {
                let wanted = is_asked_for.then(|| name.clone().unwrap_or_else(|| PLUGIN_FILES[0].to_owned()));
                (USUAL_EXPORTS.map(String::from).into_iter().chain(plugin_files()).collect(), name, wanted)
            }
        };
        let file = paths.into_iter().find_map(|path| Some((self.public_file(&path)?, path)));
        let from_file = match (&file, &wanted) {
            (Some((file, path)), _) => Calendar::from_json(file.note.text(), name.as_deref())
                .map(Some)
                .map_err(|cause| format!("no calendar can be read from `{path}`: {cause}")),
            (None, Some(wanted)) => {
                Err(format!("`{wanted}` is no known calendar, and no public file in the campaign"))
            }
            (None, None) => Ok(None),
        };
        let calendar = match from_file {
            Ok(from_file) => Calendar::read(fields, from_file),
            // A plugin may be installed and unused, so a file that no one asked for may be unreadable.
            Err(_) if wanted.is_none() && fields.value(Property::DayOne).is_none() => {
                Calendar::read(fields, None)
            }
            Err(message) => {
                let mut calendar = Calendar::default();
                let hint = "set `calendar` to `gregorian`, `julian`, the name of one in Calendarium, or the path of a JSON export";
                calendar.mistakes.push(Mistake::fatal("calendar", message, hint));
                calendar
            }
        };
        let path = if note.is_some() {
            note_path.to_owned()
        } else {
            file.map(|(_, path)| path).unwrap_or_default()
        };
        FoundCalendar { calendar, path }
    }

    /// The paths to try for a file that the calendar note names. Anyone can edit that note, so no path may
    /// lead outside the vault.
    fn candidate_paths(&self, path: &str, note_path: &str, to_vault: &str) -> Vec<String> {
        let path = path.replace('\\', "/");
        if path.starts_with('/') || path.contains(':') || path.split('/').any(|part| part == "..") {
            return Vec::new();
        }
        let path = path.trim_start_matches("./");
        let beside_note = ancestors(note_path).next().map(|folder| format!("{folder}/{path}"));
        let in_vault = path.starts_with(".obsidian/").then(|| format!("{to_vault}{path}"));
        beside_note.into_iter().chain([path.to_owned()]).chain(in_vault).collect()
    }

    fn public_file(&self, path: &str) -> Option<Arc<File>> {
        if self.settings().in_secret_folder(path) { None } else { self.file(path).ok()? }
    }
}

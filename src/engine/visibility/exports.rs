//! What `adopt`, the dashboard and the exports need to know beyond the notes that their audience sees.

use serde_json::Value;

use super::View;
use crate::engine::record::Record;
use crate::markdown::fields::{self, Key, Lookup};
use crate::markdown::plain;
use crate::model::publishing::Publishers;
use crate::model::reference::Reference;
use crate::model::{Kind, Property};
use crate::search::row::RowFlag;

/// How a query that Obsidian runs, such as a Base, can leave the secret notes out.
pub struct SecretFilter {
    /// A note whose path holds one of these, such as `/_gm/`, must be left out. They are in lower case.
    /// The folders in `secret_folders` are not among them, since a folder's name may be the secret.
    pub path_parts: Vec<String>,
    /// The same for a note with one of these properties. For `tags`, the value is one of the list.
    pub markers: Vec<(Property, Value)>,
    /// False if some secret note is caught by neither the paths nor the markers, so that the query must list
    /// the visible notes.
    pub catches_all: bool,
}

impl SecretFilter {
    fn catches_path(&self, path: &str) -> bool {
        let path = format!("/{path}").to_lowercase();
        self.path_parts.iter().any(|part| path.contains(part))
    }

    /// Obsidian matches keys and values exactly, so the lenient getters would claim too much here.
    fn catches_properties(&self, note: &Record) -> bool {
        self.markers.iter().any(|(property, marker)| {
            note.fields.get(property.key()).is_some_and(|value| {
                value == marker || (*property == Property::Tags && fields::list(value).contains(marker))
            })
        })
    }
}

impl View<'_> {
    /// What a live query must leave out for this audience. Returns `None` for the GM.
    pub fn secret_filter(&self) -> Option<SecretFilter> {
        if self.is_gm() {
            return None;
        }
        let names = ["_gm", "gm"].into_iter().chain(self.settings().excluded()).map(str::to_lowercase);
        let path_part =
            |name: String| if name.ends_with(".md") { format!("/{name}") } else { format!("/{name}/") };
        let mut filter = SecretFilter {
            path_parts: names.map(path_part).collect(),
            markers: vec![
                (Property::Tags, "secret".into()),
                (Property::Secret, true.into()),
                (Property::Visibility, "gm".into()),
                (Property::Visibility, "dm".into()),
            ],
            catches_all: false,
        };
        let elsewhere =
            self.campaign.gm().records_flagged(RowFlag::Secret, |row| !filter.catches_path(&row.path));
        filter.catches_all = elsewhere.iter().all(|note| filter.catches_properties(note));
        Some(filter)
    }

    /// True if this audience sees less of a note's property than its file holds.
    pub fn redacts_property(&self, note: &Record, key: impl Key) -> bool {
        let Some(unredacted) = self.campaign.gm().record(&note.path) else { return false };
        unredacted.value(key).map(fields::display) != note.value(key).map(fields::display)
    }

    /// True if a reference in `from` leads to a note that this audience may not see.
    /// Use it only to leave things out.
    pub fn leads_to_hidden_note(&self, from: &Record, reference: &Reference, kinds: &[Kind]) -> bool {
        self.campaign.target(&from.path, reference, kinds).is_some_and(|row| !self.can_see(row))
    }

    /// What to call a note in an export. A fact's name may say whether it is true, so a character gets
    /// its statement.
    pub fn title_of(&self, note: &Record) -> String {
        if note.kind == Kind::Fact && self.character().is_some() {
            plain::shortened(&note.statement(), 100)
        } else {
            note.name.clone()
        }
    }

    /// True if the campaign's folder has this file or folder. It is meant for those that are not notes.
    pub fn has_file(&self, path: &str) -> bool {
        self.campaign.root().join(path).exists()
    }

    /// The folders that Obsidian's own settings name as holding templates.
    pub fn template_folders(&self) -> Vec<String> {
        let in_vault = self.folder_in_obsidian_vault();
        let folders = self.campaign.template_folders();
        folders.iter().filter_map(|folder| folder.strip_prefix(&in_vault)).map(str::to_owned).collect()
    }

    /// The tools that put this vault on the web.
    pub fn publishers(&self) -> Publishers {
        self.campaign.publishers()
    }

    /// The campaign's folder inside its Obsidian vault, such as `Games/Seagate/`.
    /// It is empty if the campaign is the whole vault, or is in none.
    pub fn folder_in_obsidian_vault(&self) -> String {
        self.settings().placement().in_obsidian_vault.clone()
    }
}

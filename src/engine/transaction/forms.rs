//! Chooses the form of a new note: the vault's template for its type, or else what its neighbours share.

use chrono::{NaiveDate, NaiveTime};

use super::Transaction;
use crate::markdown::fields::Lookup;
use crate::markdown::{Note, yaml_writer};
use crate::model::identity::{self, Identity};
use crate::model::settings::ancestors;
use crate::model::template::{Form, Neighbour, NewNote, names};
use crate::model::{Kind, Property};
use crate::search::Row;
use crate::search::row::RowFlag;

/// How many notes of the type are opened to see what they share.
const NEIGHBOURS: usize = 5;
/// How many templates are opened to find one by its tags or its `type`.
const MAX_TEMPLATES_OPENED: usize = 100;
const MAX_TEMPLATE_BYTES: usize = 64 << 10;

/// A form, and the notes that it was compared with.
pub struct ChosenForm {
    pub form: Form,
    pub neighbours: Vec<Neighbour>,
    pub is_from_template: bool,
    /// True if the template is past the limit, so that `form` is empty.
    pub is_too_large: bool,
}

impl Transaction {
    /// Returns `None` if the vault has neither a template nor a convention of its own for this type. `folder`
    /// is where its public notes go.
    pub fn form_for(&self, kind: Kind, name: &str, folder: &str, is_secret: bool) -> Option<ChosenForm> {
        let neighbours = self.neighbours(kind, folder);
        let new = NewNote {
            kind,
            name,
            folder,
            now: self.real_time(),
            settings: self.settings(),
            neighbours: &neighbours,
        };
        if let Some(template) = self.template_for(&new, is_secret) {
            let is_too_large = template.len() > MAX_TEMPLATE_BYTES;
            let form = if is_too_large { Form::default() } else { Form::from_template(&template, &new) };
            return Some(ChosenForm { form, neighbours, is_from_template: true, is_too_large });
        }
        let form = Form::from_neighbours(&new);
        let has_own_words = form.fields.raw(Property::Tags).is_some()
            || form.fields.text(Property::Type).is_some_and(|word| word != kind.as_str());
        let has_own_convention = !neighbours.is_empty() && (has_own_words || folder != kind.default_folder());
        has_own_convention.then_some(ChosenForm {
            form,
            neighbours,
            is_from_template: false,
            is_too_large: false,
        })
    }

    /// Like [`Self::form_for`], but it warns of a template that is past the limit, and gives no form for that.
    pub fn usable_form(
        &mut self,
        kind: Kind,
        name: &str,
        folder: &str,
        is_secret: bool,
    ) -> Option<ChosenForm> {
        let chosen = self.form_for(kind, name, folder, is_secret)?;
        if chosen.is_too_large {
            let message = "the vault's template is past the limit of 64 KiB, so it was not used";
            self.warn("template-not-used", message.to_owned());
            return None;
        }
        Some(chosen)
    }

    /// The real date and time of this event.
    pub fn real_time(&self) -> chrono::NaiveDateTime {
        let time = self.metadata.at.get(11..19).and_then(|time| time.parse::<NaiveTime>().ok());
        self.metadata.today.parse::<NaiveDate>().unwrap_or_default().and_time(time.unwrap_or_default())
    }

    /// The latest sessions, or the first notes of another type, with those in `folder` first. They are
    /// read as the narrator reads them, so no secret shapes a new note.
    fn neighbours(&self, kind: Kind, folder: &str) -> Vec<Neighbour> {
        let view = self.narrator_view();
        let mut paths: Vec<&str> = Vec::new();
        if kind == Kind::Session {
            let played = self.campaign().session_order().played.iter().rev();
            paths.extend(played.take(NEIGHBOURS).map(|session| session.notes[0].as_str()));
        } else if kind != Kind::Note {
            let is_example =
                |row: &Row| row.is_story() && !row.is(RowFlag::Secret) && !row.is(RowFlag::Unwritten);
            let mut rows = self.campaign().rows_of(&[kind], is_example);
            let rank =
                |row: &&Row| (ancestors(&row.path).next().unwrap_or_default() != folder, row.path.clone());
            if rows.len() > NEIGHBOURS {
                rows.select_nth_unstable_by_key(NEIGHBOURS, rank);
                rows.truncate(NEIGHBOURS);
            }
            rows.sort_by_key(rank);
            paths.extend(rows.iter().map(|row| row.path.as_str()).filter(|path| !names::says_template(path)));
        }
        let records = paths.into_iter().filter_map(|path| view.record(path));
        records
            .map(|note| Neighbour {
                name: note.name.clone(),
                fields: Clone::clone(&note.fields),
                frontmatter: self
                    .file(&note.path)
                    .ok()
                    .flatten()
                    .map(|file| file.note.fields().clone())
                    .unwrap_or_default(),
                body: note.body.to_string(),
            })
            .collect()
    }

    /// The text of the template for a new note. In order of preference: the one that Templater assigns to the
    /// folder, one named for the type, the only one whose properties give the type, or the one that Templater
    /// assigns to a folder above.
    fn template_for(&self, new: &NewNote<'_>, is_secret: bool) -> Option<String> {
        let (campaign, settings) = (self.campaign(), self.settings());
        let (templates, in_vault) = (campaign.templates(), &settings.placement().in_obsidian_vault);
        // Even the headings of a template among the GM's notes may be secrets.
        let read = |path: &str| {
            let is_hidden =
                path.strip_prefix(in_vault.as_str()).is_some_and(|path| self.is_secret_file(path));
            if is_hidden && !is_secret {
                None
            } else {
                campaign.vault_text(path).filter(|text| !text.trim().is_empty())
            }
        };
        let of_folder = |folder: &str| {
            let (_, path) =
                templates.by_folder.iter().find(|(listed, _)| listed == folder && !listed.is_empty())?;
            read(path).or_else(|| read(&format!("{path}.md")))
        };
        let stated_kind = |text: &str| {
            let text = &text[..text.floor_char_boundary(MAX_TEMPLATE_BYTES)];
            let note = Note::parse(yaml_writer::frontmatter(&Form::stated_fields(text, new)));
            Identity::of("note.md", &note, settings, false).kind
        };
        let suits_kind = |text: &String| [new.kind, Kind::Note].contains(&stated_kind(text));
        let by_name = || {
            let is_named = |path: &&String| {
                let is_beside_notes = ancestors(path).next() == Some(&format!("{in_vault}{}", new.folder));
                names::is_for(identity::stem(path), new.kind, new.folder, settings)
                    || (is_beside_notes
                        && !new.folder.is_empty()
                        && names::says_only_template(identity::stem(path)))
            };
            let mut named: Vec<&String> = templates.paths.iter().filter(is_named).collect();
            named.sort_by_key(|path| (!path.starts_with(in_vault.as_str()), path.len()));
            named.into_iter().find_map(|path| read(path))
        };
        let by_properties = || {
            let paths =
                templates.paths.iter().filter(|path| !identity::is_prep(new.kind, identity::stem(path)));
            let texts = paths.take(MAX_TEMPLATES_OPENED).filter_map(|path| read(path));
            let mut fitting = texts.filter(|text| new.kind != Kind::Note && stated_kind(text) == new.kind);
            fitting.next().filter(|_| fitting.next().is_none())
        };
        let folder = format!("{in_vault}{}", new.folder);
        (of_folder(&folder).filter(suits_kind))
            .or_else(by_name)
            .or_else(by_properties)
            .or_else(|| ancestors(&folder).find_map(of_folder).filter(suits_kind))
    }
}

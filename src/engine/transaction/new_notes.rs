//! Makes a note that looks like the others of its type.

use std::sync::Arc;

use super::Transaction;
use super::forms::ChosenForm;
use crate::engine::record::Record;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Lookup;
use crate::markdown::{Fields, Note, literal};
use crate::model::identity::Identity;
use crate::model::template::{Form, NewNote};
use crate::model::{Kind, NotePath, Property, settings};

/// A new name may be a misspelling of an old one if their likeness, from 0 to 1, is at least this.
pub(super) const NEAR_NAME_LIKENESS: f64 = 0.75;

/// What a caller asks to have in a new note.
struct Contents<'a> {
    path: &'a str,
    kind: Kind,
    name: &'a str,
    /// In the vault's keys and words.
    properties: Fields,
    body: &'a str,
}

impl Transaction {
    /// Makes a note in its type's folder, or under `_gm/` if the caller passed `secret`. `body` follows its title.
    pub fn create_note(
        &mut self,
        kind: Kind,
        name: &str,
        properties: Fields,
        body: &str,
    ) -> Result<Arc<Record>> {
        let name = self.available_name(name, None)?;
        if !matches!(kind, Kind::Fact | Kind::Session) {
            self.warn_of_similar_name(kind, &name);
        }
        let folder = if self.secrecy_requested() {
            format!("_gm/{}", settings::last_part(&kind.default_folder()).replace("canon", "notes"))
        } else {
            self.settings().folder_for(kind)
        };
        self.create_note_in(&folder, kind, name, properties, body)
    }

    pub(super) fn warn_of_similar_name(&mut self, kind: Kind, name: &str) {
        // "Guard 2" is not a misspelling of "Guard 1".
        if name.ends_with(|c: char| c.is_ascii_digit()) {
            return;
        }
        let similar = self.view_for_messages().most_similar(name, &[kind], NEAR_NAME_LIKENESS, 1);
        if let Some(id) = similar.first().map(|(_, row)| row.id().to_owned()) {
            let advice = Hint::new("if they are one, use {}", [hint::tool("merge_entity")]);
            self.advise("near-name", format!("`{name}` is close to the {kind} `{id}`"), advice);
        }
    }

    /// False if the vault's template, its notes or its language say what sections a new note has.
    pub fn gets_usual_sections(&self, kind: Kind) -> bool {
        let folder = self.settings().folder_for(kind);
        self.campaign().wording().is_english()
            && self.form_for(kind, "", &folder, self.secrecy_requested()).is_none()
    }

    /// Makes a note in `folder`, with a name that is known to be available.
    pub fn create_note_in(
        &mut self,
        folder: &str,
        kind: Kind,
        name: String,
        properties: Fields,
        body: &str,
    ) -> Result<Arc<Record>> {
        let is_secret = self.settings().in_secret_folder(&format!("{folder}/note.md"));
        let path = self.path_for(folder, kind, &name, is_secret || properties.flag(Property::Confidential));
        let in_their_words = self.settings().in_their_words(kind, &properties);
        let contents = Contents { path: &path, kind, name: &name, properties: in_their_words, body };
        let plain = self.text_of(self.plain_form(&contents), &contents);
        let usual_folder = if is_secret { self.settings().folder_for(kind) } else { folder.to_owned() };
        let text = match self.usable_form(kind, &name, &usual_folder, is_secret) {
            Some(ChosenForm { mut form, neighbours, is_from_template, .. }) => {
                let (now, settings) = (self.real_time(), self.settings());
                let new = NewNote { kind, name: &name, folder, now, settings, neighbours: &neighbours };
                if !is_from_template {
                    form.add_usual_labels(&properties, &new);
                }
                form.fill(&properties, body, &new);
                let text = self.text_of(form, &contents);
                self.unless_misread(&path, text, plain, body)
            }
            None => plain,
        };
        self.create_record(&path, folder, kind, text)
    }

    pub(super) fn create_record(
        &mut self,
        path: &str,
        folder: &str,
        kind: Kind,
        text: String,
    ) -> Result<Arc<Record>> {
        self.create_file(path, text)?;
        self.gm_view().record(path).ok_or_else(|| {
            Error::new(Code::BadSettings, format!("a new {kind} would go in `{folder}`, which is excluded"))
                .in_file(settings::SETTINGS_FILE)
                .with_hint(format!("change `exclude` or `{kind}_folders`"))
        })
    }

    /// The path for a new note. In a published vault a confidential fact gets a neutral file name, since a
    /// site shows a file's name in every link to it, even if the file itself is left out.
    fn path_for(&self, folder: &str, kind: Kind, name: &str, is_confidential: bool) -> NotePath {
        if kind == Kind::Fact && is_confidential && !self.campaign().publishers().is_empty() {
            return self.campaign().free_path(folder, &format!("Fact {}", self.metadata.event.short()));
        }
        self.campaign().free_path(folder, name)
    }

    /// The form of a note in a vault that has no template or convention of its own.
    fn plain_form(&self, contents: &Contents<'_>) -> Form {
        let mut fields = Fields::new();
        if contents.kind != Kind::Note {
            fields.insert(Property::Type.into(), contents.kind.into());
        }
        fields.extend(contents.properties.clone());
        fields.insert(Property::LastUpdated.into(), self.metadata.today.clone().into());
        Form { fields, title: Some(literal::inline(contents.name)), ..Form::default() }
    }

    /// The note's text, with a `type` and a `name` only if it would be misread without them.
    fn text_of(&self, mut form: Form, contents: &Contents<'_>) -> String {
        // A title such as "Secrets of the Deep" would hide the whole note.
        if self.settings().secrets.is_secret_heading(contents.name) {
            form.title = None;
        }
        let identity = |form: &Form| {
            Identity::of(contents.path, &Note::parse(form.text(contents.body)), self.settings(), false)
        };
        let mut read = identity(&form);
        if read.kind != contents.kind && contents.kind != Kind::Note {
            form.set(Property::Type.as_str(), contents.kind.into());
            read = identity(&form);
        }
        if read.name != contents.name {
            let position =
                usize::from(form.fields.keys().next().is_some_and(|key| key == Property::Type.as_str()));
            form.fields.shift_insert(position, Property::Name.into(), contents.name.into());
        }
        form.text(contents.body)
    }

    /// Returns `text`, unless it would be read differently from `plain`: as another type, with another
    /// status, or with other parts of `body` secret. Then it warns, and returns `plain`.
    pub fn unless_misread(&mut self, path: &str, text: String, plain: String, body: &str) -> String {
        let reading = |text: &str| {
            let note = Note::parse(text.to_owned());
            let identity = Identity::of(path, &note, self.settings(), false);
            let public_body = identity.public_body(&note);
            let is_line_public: Vec<bool> =
                body.lines().map(|line| public_body.contains(line.trim())).collect();
            (
                identity.kind,
                identity.status,
                identity.hidden_by.is_some(),
                note.parse_errors().len(),
                is_line_public,
            )
        };
        if reading(&text) == reading(&plain) {
            return text;
        }
        let message =
            "the vault's template would change the note's type, status or secrecy, so it was not used";
        self.warn("template-not-used", message.to_owned());
        plain
    }
}

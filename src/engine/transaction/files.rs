//! Whole files: opening one for an edit, creating, moving and removing.

use std::sync::Arc;

use super::Transaction;
use crate::engine::campaign::File;
use crate::engine::record::Record;
use crate::error::{Code, Error, Result};
use crate::markdown::{Fields, edit, plain, yaml_writer};
use crate::model::{Kind, settings};
use crate::search::row::{NameKind, RowFlag};
use crate::storage::change::{Change, Op};
use crate::storage::paths;

const LONGEST_NAME: usize = 200;

impl Transaction {
    /// A file that is about to be edited. A thread with no note gets one first.
    pub fn open(&mut self, path: &str) -> Result<Arc<File>> {
        if let Some(source) = self
            .campaign
            .row(path)
            .filter(|row| row.is(RowFlag::Unwritten))
            .and_then(|row| self.campaign.source(row))
        {
            let dated =
                edit::set_property(&source.note, "last_updated", Some(&self.metadata.today.clone().into()))?;
            self.with_manner(
                crate::engine::transaction::ChangeFlags { soft: false, ..self.flags },
                |transaction| transaction.create_file(path, dated.text().to_owned()),
            )?;
        }
        let file = self.campaign.file(path)?.ok_or_else(|| {
            Error::new(Code::Changed, "the note is gone").in_file(path).with_hint("try again")
        })?;
        if let Some(encoding) = file.foreign {
            let error = Error::new(
                Code::BrokenNote,
                format!("the file is saved as {encoding}, which cannot be patched"),
            );
            return Err(error.in_file(path).with_hint("save it as UTF-8"));
        }
        edit::ensure_writable(&file.note, None).map_err(|error| error.in_file(path))?;
        Ok(file)
    }

    pub fn is_secret_file(&self, path: &str) -> bool {
        self.campaign.settings().in_secret_folder(path)
            || self.campaign.row(path).is_some_and(|row| row.is(RowFlag::Secret))
    }

    /// Lays down a file's new text and records the change. `judge` is asked, once the text is in
    /// place, whether the change lies wholly within a secret part.
    pub fn record_change(
        &mut self,
        path: &str,
        text: Option<String>,
        op: Op,
        judge: impl FnOnce(&Self) -> bool,
    ) -> Result<()> {
        let target = if let Op::Move { to } = &op { to.clone() } else { path.into() };
        paths::ensure_writable(path).and_then(|()| paths::ensure_writable(&target))?;
        text.iter().try_for_each(|text| {
            paths::ensure_readable(path, text.as_bytes()).map_err(|error| error.during("after this change"))
        })?;
        let was_secret = self.is_secret_file(path);
        if target != path {
            self.campaign.put(path, None);
        }
        self.campaign.put(&target, text);
        let secret = was_secret || self.is_secret_file(&target) || judge(self);
        let manner = self.flags;
        if secret && self.gm && !(manner.unseen || manner.soft || manner.restoring) {
            self.mark_secret();
        }
        self.changes.push(Change {
            note: path.into(),
            call: manner.call,
            secret,
            is_bookkeeping: manner.soft,
            op,
        });
        Ok(())
    }

    pub fn create_file(&mut self, path: &str, text: String) -> Result<()> {
        if self.campaign.file(path)?.is_some() {
            return Err(Error::new(Code::PathTaken, "a file is in the way")
                .in_file(path)
                .with_hint("rename it, or choose another name"));
        }
        self.record_change(path, Some(text.clone()), Op::File { before: None, after: Some(text) }, |_| false)
    }

    pub fn remove_file(&mut self, path: &str) -> Result<()> {
        let before = Some(self.open(path)?.note.text().to_owned());
        self.record_change(path, None, Op::File { before, after: None }, |_| false)
    }

    pub fn move_file(&mut self, path: &str, to: &str) -> Result<()> {
        let text = self.open(path)?.note.text().to_owned();
        if self.campaign.root().join(path).is_symlink() {
            return Err(Error::new(Code::RuledOut, "the note is a symlink")
                .in_file(path)
                .with_hint("move the link and its target by hand"));
        }
        self.record_change(path, Some(text), Op::Move { to: to.into() }, |_| false)
    }

    /// A name made fit for a heading, provided that no note in sight but `own` has it.
    pub fn available_name(&self, name: &str, own: Option<&Record>) -> Result<String> {
        let name = plain::disarmed(&plain::one_line(&crate::markdown::link::unlinked(name)));
        if name.eq_ignore_ascii_case("party") {
            return Err(Error::new(
                Code::NameTaken,
                format!("`{name}` stands for the PCs and their companions"),
            )
            .with_hint("choose another name"));
        }
        if name.is_empty() || name.chars().count() > LONGEST_NAME {
            return Err(Error::new(Code::InvalidValue, format!("a name has 1 to {LONGEST_NAME} characters"))
                .in_argument("name")
                .with_hint("put the rest in the note's text"));
        }
        let view = self.view();
        let mut rivals = view.matching(&name, Kind::ANY, NameKind::Alias).into_iter();
        // A secret note and a public one may share a name; that is how a GM keeps a true face.
        let clashes = |row: &&crate::search::Row| {
            own.is_none_or(|own| own.path != row.path)
                && (!row.is(RowFlag::Secret) || self.secrecy_requested())
        };
        match rivals.find(clashes) {
            Some(row) => Err(Error::new(
                Code::NameTaken,
                format!("the {} `{}` goes by `{name}` already", row.kind, row.id()),
            )
            .with_candidates(vec![view.shortest_reference(row)])
            .with_hint(format!(
                "change it with `update-entity {}`, or choose another name",
                view.shortest_reference(row)
            ))),
            None => Ok(name),
        }
    }

    /// A new note of a type, under `_gm/` if the call is secret. `body` follows its title.
    pub fn create_note(
        &mut self,
        kind: Kind,
        name: &str,
        properties: Fields,
        body: &str,
    ) -> Result<Arc<Record>> {
        let name = self.available_name(name, None)?;
        if !matches!(kind, Kind::Fact | Kind::Session) {
            self.warn_if_near(kind, &name);
        }
        let folder = match self.secrecy_requested() {
            true => format!("_gm/{}", settings::last_part(&kind.default_folder()).replace("canon", "notes")),
            false => self.campaign.settings().folder_for(kind),
        };
        self.create_note_in(&folder, kind, name, properties, body)
    }

    fn warn_if_near(&mut self, kind: Kind, name: &str) {
        // "Guard 2" is no slip for "Guard 1".
        let is_numbered = name.ends_with(|c: char| c.is_ascii_digit());
        let near =
            if is_numbered { Vec::new() } else { self.view_for_messages().similar_names(name, &[kind]) };
        if let Some(id) =
            near.first().filter(|(likeness, _)| *likeness >= 0.75).map(|(_, row)| row.id().to_owned())
        {
            self.warn(
                "near-name",
                format!("`{name}` is close to the {kind} `{id}`; if they are one, use `merge-entity`"),
            );
        }
    }

    /// The same in a folder of the caller's choice, for a name that is known to be free.
    pub fn create_note_in(
        &mut self,
        folder: &str,
        kind: Kind,
        name: String,
        properties: Fields,
        body: &str,
    ) -> Result<Arc<Record>> {
        let path = self.campaign.free_path(folder, &name);
        let mut fields = Fields::new();
        fields.extend((kind != Kind::Note).then(|| ("type".to_owned(), kind.into())));
        fields.extend(properties);
        fields.insert("last_updated".to_owned(), self.metadata.today.clone().into());
        // A title that reads as a secret heading would hide the whole note.
        let titled = !self.campaign.settings().secrets.is_secret_heading(&name);
        let title = if titled { format!("\n# {name}\n") } else { String::new() };
        let body = if body.trim().is_empty() { String::new() } else { format!("\n{}\n", body.trim()) };
        let text = |fields: &Fields| format!("{}{title}{body}", yaml_writer::frontmatter(fields));
        let read = crate::search::Row::of(
            &path,
            &crate::markdown::Note::parse(text(&fields)),
            self.campaign.settings(),
            false,
        );
        if read.name() != name {
            fields.shift_insert(usize::from(kind != Kind::Note), "name".to_owned(), name.into());
        }
        self.create_file(&path, text(&fields))?;
        self.campaign.gm().record(&path).ok_or_else(|| {
            Error::new(Code::BadSettings, format!("a new {kind} would go in `{folder}`, which is excluded"))
                .in_file(settings::SETTINGS_FILE)
                .with_hint(format!("change `exclude` or `{kind}_folders`"))
        })
    }
}

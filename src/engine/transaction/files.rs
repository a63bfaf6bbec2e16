//! Whole files: opening one for an edit, creating, moving and removing.

use std::sync::Arc;

use super::Transaction;
use super::calls::ChangeFlags;
use crate::engine::campaign::File;
use crate::engine::record::Record;
use crate::error::{Code, Error, Hint, Result, hint};
use crate::markdown::fields::Key;
use crate::markdown::{Note, edit, link, literal, plain};
use crate::model::{Kind, Property, settings};
use crate::search::Row;
use crate::search::row::{NameKind, RowFlag};
use crate::storage::change::{Change, Op};
use crate::storage::paths;

const MAX_NAME_CHARS: usize = 200;

impl Transaction {
    /// A file that is about to be edited. A thread without a note is given one first.
    pub fn open(&mut self, path: &str) -> Result<Arc<File>> {
        self.flush_appends_to(path)?;
        self.open_for_properties(path)
    }

    /// Like [`Self::open`], but the body may lack lines that are still buffered.
    pub(super) fn open_for_properties(&mut self, path: &str) -> Result<Arc<File>> {
        let unwritten = self.campaign().row(path).filter(|row| row.is(RowFlag::Unwritten));
        if let Some(source) = unwritten.and_then(|row| self.campaign().file_of(row)) {
            let today = self.metadata.today.clone().into();
            let dated = edit::set_property(&source.note, Property::LastUpdated.key(), Some(&today))?;
            let flags = ChangeFlags { is_bookkeeping: false, ..self.flags };
            self.with_flags(flags, |transaction| transaction.create_file(path, dated.text().to_owned()))?;
        }
        let gone = || Error::new(Code::Changed, "the note is gone").in_file(path).with_hint("try again");
        let file = self.file(path)?.ok_or_else(gone)?;
        if let Some(encoding) = file.foreign_encoding {
            let message = format!("the file is saved as {encoding}, which cannot be patched");
            return Err(Error::new(Code::BrokenNote, message).in_file(path).with_hint("save it as UTF-8"));
        }
        edit::ensure_writable(&file.note, None).map_err(|error| error.in_file(path))?;
        Ok(file)
    }

    pub fn is_secret_file(&self, path: &str) -> bool {
        self.settings().in_secret_folder(path)
            || self.campaign().row(path).is_some_and(|row| row.is(RowFlag::Secret))
    }

    /// Gives a file its new text, or removes it, and records the change. Once the text is in place,
    /// `is_within_a_secret` is asked whether the change lies wholly inside a secret part.
    pub fn record_change(
        &mut self,
        path: &str,
        text: Option<String>,
        op: Op,
        is_within_a_secret: impl FnOnce(&Self) -> bool,
    ) -> Result<()> {
        self.record_note_change(path, text.map(Note::parse), op, is_within_a_secret)
    }

    pub(super) fn record_note_change(
        &mut self,
        path: &str,
        note: Option<Note>,
        op: Op,
        is_within_a_secret: impl FnOnce(&Self) -> bool,
    ) -> Result<()> {
        let target = if let Op::Move { to } = &op { to.clone() } else { path.into() };
        paths::ensure_changeable(path, &op)?;
        paths::ensure_changeable(&target, &op)?;
        if let Some(note) = note.as_ref().filter(|_| path == settings::SETTINGS_FILE) {
            self.state.campaign.follow_secret_folders(note)?;
        }
        let was_secret = self.is_secret_file(path);
        let body_start = note.as_ref().map_or(0, Note::body_start);
        if target != path {
            self.state.campaign.put(path, None);
        }
        self.put_checked(&target, note)?;
        self.move_append_points(path, body_start, &op);
        let secret = was_secret || self.is_secret_file(&target) || is_within_a_secret(self);
        self.push_change(path, secret, op);
        Ok(())
    }

    /// Lays a note over the campaign, unless it would be too large to read back.
    pub(super) fn put_checked(&mut self, path: &str, note: Option<Note>) -> Result<()> {
        if let Some(note) = &note {
            paths::ensure_readable(path, note.text().as_bytes())
                .map_err(|error| error.during("after this change"))?;
        }
        self.state.campaign.put_note(path, note);
        Ok(())
    }

    pub(super) fn push_change(&mut self, path: &str, secret: bool, op: Op) {
        let ChangeFlags { call, is_bookkeeping, has_gm_access, is_restoring, .. } = self.flags;
        if secret && self.gm && !(has_gm_access || is_bookkeeping || is_restoring) {
            self.mark_secret();
        }
        if matches!(&op, Op::Text(edit) if edit.block_id().is_some()) {
            let counts = &mut self.state.block_id_counts;
            counts.insert_mut(path.into(), counts.get(path).unwrap_or(&0) + 1);
        }
        self.changes.push(Change { note: path.into(), call, secret, is_bookkeeping, op });
    }

    pub fn create_file(&mut self, path: &str, text: String) -> Result<()> {
        if self.file(path)?.is_some() {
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
        if self.campaign().root().join(path).is_symlink() {
            return Err(Error::new(Code::RuledOut, "the note is a symlink")
                .in_file(path)
                .with_hint("move the link and its target by hand"));
        }
        self.record_change(path, Some(text), Op::Move { to: to.into() }, |_| false)
    }

    /// `name` cleaned up for use as a title. It fails if a note that the caller can see has that name,
    /// unless that is the note being `renamed`.
    pub fn available_name(&self, name: &str, renamed: Option<&Record>) -> Result<String> {
        let name = literal::property(&plain::one_line(&link::strip_links(name))).into_owned();
        if name.eq_ignore_ascii_case("party") {
            let message = format!("`{name}` stands for the PCs and their companions");
            return Err(Error::new(Code::NameTaken, message).with_hint("choose another name"));
        }
        if name.is_empty() || name.chars().count() > MAX_NAME_CHARS {
            return Err(Error::new(
                Code::InvalidValue,
                format!("a name has 1 to {MAX_NAME_CHARS} characters"),
            )
            .in_argument("name")
            .with_hint("put the rest in the note's text"));
        }
        let view = self.view();
        // A public note may take a secret note's name: that is how a GM keeps someone's true story apart.
        let clashes = |row: &&Row| {
            renamed.is_none_or(|renamed| renamed.path != row.path)
                && (!row.is(RowFlag::Secret) || self.secrecy_requested())
                && !row.has_true_name(&name)
        };
        let Some(rival) = view.matching(&name, Kind::ANY, NameKind::Alias).into_iter().find(clashes) else {
            return Ok(name);
        };
        let reference = view.shortest_reference(rival);
        Err(Error::new(
            Code::NameTaken,
            format!("the {} `{}` goes by `{name}` already", rival.kind, rival.id()),
        )
        .with_hint(
            Hint::new("change it with {}", [hint::tool("update_entity").on("name", reference.as_str())])
                .or("choose another name"),
        )
        .with_candidates(vec![reference]))
    }
}

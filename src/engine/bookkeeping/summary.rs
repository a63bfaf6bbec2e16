//! Keeps a thread's block in `open-threads.md` in step with its note.

use std::ops::Range;

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::engine::transaction::appends::Destination;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::outline::any_span_contains;
use crate::markdown::{line_end, line_start, literal};
use crate::model::summary::{BULLETS, Block, ThreadSection, repeats};
use crate::model::{NotePath, Property};

/// The section of a thread's note that keeps text which only its block had.
const KEPT_SECTION: &str = "From Open Threads";

/// Updates a thread's block with whatever differs between the thread in `before` and now. The thread's note
/// is the source of truth, so failing to write the summary gives only a warning.
pub fn keep_summary_in_step(transaction: &mut Transaction, before: &Campaign, thread: &str) -> Result<()> {
    let Some(path) = summary_path(transaction) else { return Ok(()) };
    let (old, new) = (before.narrator().record(thread), transaction.narrator_view().record(thread));
    let result = transaction.attempt(|transaction| {
        let mut editor = BlockEditor { transaction, path: &path, thread };
        match (old, new) {
            (old, Some(new)) => editor.update(old.as_deref(), &new),
            (Some(_), None) => editor.withdraw(),
            (None, None) => Ok(()),
        }
    });
    if let Err(error) = result {
        transaction.warn("summary-not-updated", format!("{path} was left as it was: {}", error.message()));
    }
    Ok(())
}

/// Makes a thread's block say what its note does. Text that only the block had is kept in the note.
pub fn rewrite_summary_of(transaction: &mut Transaction, thread: &str) -> Result<()> {
    let Some((path, note)) = summary_path(transaction).zip(transaction.narrator_view().record(thread)) else {
        return Ok(());
    };
    BlockEditor { transaction, path: &path, thread }.update(None, &note)
}

/// Takes a thread's block out. Text that only the block had is kept in the note.
pub fn withdraw_from_summary(transaction: &mut Transaction, thread: &str) -> Result<()> {
    let Some(path) = summary_path(transaction) else { return Ok(()) };
    transaction.as_bookkeeping(|transaction| BlockEditor { transaction, path: &path, thread }.withdraw())
}

fn summary_path(transaction: &Transaction) -> Option<NotePath> {
    transaction.special_note("open-threads").map(|row| row.path.clone())
}

/// Each bullet's label, and the property that it repeats.
fn mirrored_properties() -> impl Iterator<Item = (&'static str, Property)> {
    BULLETS
        .into_iter()
        .filter_map(|(label, key)| Some((label, <Property as crate::model::Vocabulary>::parse(key)?)))
        .chain([("Resolved", Property::Resolution)])
}

fn section_of(thread: &Record) -> ThreadSection {
    ThreadSection::for_thread(thread.status, thread.priority())
}

struct BlockEditor<'a> {
    transaction: &'a mut Transaction,
    /// The path of `open-threads.md`.
    path: &'a str,
    thread: &'a str,
}

impl BlockEditor<'_> {
    fn block(&self) -> Option<Block> {
        self.transaction.campaign().summary_block(self.thread)
    }

    fn edit(&mut self, span: Range<usize>, with: &str) -> Result<()> {
        let start = self.transaction.open(self.path)?.note.body_start();
        self.transaction.edit_text(self.path, start + span.start..start + span.end, with, None)
    }

    fn update(&mut self, old: Option<&Record>, new: &Record) -> Result<()> {
        let section = section_of(new);
        let has_moved = old.is_none_or(|old| section_of(old) != section);
        let is_renamed = old.is_some_and(|old| old.name != new.name);
        let label = literal::inline(&new.name.replace(['[', ']', '|'], " "));
        let label = self.transaction.without_secrets("### ", label);
        let link = format!("[[{}|{label}]]", self.transaction.link_target(new));
        if old.is_none() && section != ThreadSection::Closed && self.block().is_none() {
            return self.add_block(section, &link, new);
        }
        let is_reworded = old.is_none_or(|old| {
            mirrored_properties().any(|(_, key)| old.summary_text(key) != new.summary_text(key))
        });
        if has_moved || is_renamed || is_reworded || self.block().is_some_and(|block| block.link.is_none()) {
            self.transaction.flush_appends()?;
        }
        let is_new = self.block().is_none();
        if is_new {
            // A person who took a thread off the page does not want it back at every tick.
            if !has_moved {
                return Ok(());
            }
            self.add_to_section(section, &format!("### {link}"))?;
        }
        if let Some(block) = self.block().filter(|block| block.link.is_none() || is_renamed) {
            self.edit(block.name_span, &link)?;
        }
        for (label, key) in mirrored_properties() {
            let (old_text, new_text) = (old.and_then(|old| old.summary_text(key)), new.summary_text(key));
            let is_hidden = new_text.is_none()
                && self
                    .transaction
                    .gm_view()
                    .record(self.thread)
                    .is_some_and(|note| note.value(key).is_some());
            let needs_writing =
                if old.is_some() { is_new || old_text != new_text } else { new_text.is_some() };
            if needs_writing && !is_hidden {
                self.keep_differing_bullet(label, [&old_text, &new_text])?;
                self.set_bullet(label, new_text.as_deref())?;
            }
        }
        if has_moved { self.move_to_section(section) } else { Ok(()) }
    }

    /// Adds the block of a thread that has just been opened.
    fn add_block(&mut self, section: ThreadSection, link: &str, note: &Record) -> Result<()> {
        let (path, thread) = (self.path, self.thread);
        let to = Destination { path, key: &format!("{section:?}"), section: None };
        let heading = format!("### {link}");
        self.transaction.append_line(to, &heading, |transaction| {
            BlockEditor { transaction, path, thread }.add_to_section(section, &heading)
        })?;
        for (label, key) in mirrored_properties() {
            let Some(text) = note.summary_text(key) else { continue };
            let line = format!("- **{label}:** {}", self.bullet_text(label, &text));
            self.transaction.append_line(to, &line, |transaction| {
                transaction.flush_appends()?;
                BlockEditor { transaction, path, thread }.set_bullet(label, Some(&text))
            })?;
        }
        Ok(())
    }

    /// If a person has given a bullet text of their own, copies that text to the note before the bullet is
    /// overwritten.
    fn keep_differing_bullet(&mut self, label: &str, from_note: [&Option<String>; 2]) -> Result<()> {
        let text = self.block().and_then(|block| Some(block.bullet(label)?.text.clone())).unwrap_or_default();
        if text.is_empty() || from_note.into_iter().flatten().any(|expected| repeats(&text, expected)) {
            return Ok(());
        }
        self.transaction.append(
            self.thread,
            KEPT_SECTION,
            &format!("- {label}: {}", literal::line(&text)),
        )?;
        let message = format!(
            "`{label}` in {} had other words, which are kept under \"{KEPT_SECTION}\" in the note",
            self.path
        );
        self.transaction.warn("summary-differed", message);
        Ok(())
    }

    fn bullet_text(&self, label: &str, text: &str) -> String {
        self.transaction.without_secrets(&format!("- **{label}:** "), literal::inline(text))
    }

    fn set_bullet(&mut self, label: &str, text: Option<&str>) -> Result<()> {
        let text = text.map(|text| self.bullet_text(label, text));
        let text = text.as_deref();
        let Some(block) = self.block() else { return Ok(()) };
        let file = self.transaction.open(self.path)?;
        let body = file.note.body();
        let Some(bullet) = block.bullet(label) else {
            let end =
                block.bullets.last().map_or(block.heading.span.end, |last| line_end(body, last.span.end));
            let Some(text) = text else { return Ok(()) };
            return self.transaction.insert(
                self.path,
                block.heading.span.start..end,
                &format!("- **{label}:** {text}"),
                None,
            );
        };
        let hidden = self
            .transaction
            .secret_spans(&file.note)
            .into_iter()
            .filter(|span| bullet.span.contains(&span.start));
        let secrets: Vec<Range<usize>> =
            hidden.map(|span| span.start..span.end.min(bullet.span.end)).collect();
        let gap =
            |span: &Range<usize>| if body[..span.start].ends_with('\n') { file.note.newline() } else { " " };
        let kept_secrets: String =
            secrets.iter().map(|span| format!("{}{}", gap(span), &body[span.clone()])).collect();
        match text {
            Some(text) if literal::as_typed(text) == literal::as_typed(&bullet.text) => Ok(()),
            None if kept_secrets.is_empty() => {
                let start = body[..line_start(body, bullet.span.start)].trim_end_matches(['\r', '\n']).len();
                self.edit(start..bullet.span.end, "")
            }
            text => self.edit(
                bullet.span.clone(),
                &format!(
                    "{}{}{kept_secrets}",
                    if bullet.span.is_empty() { " " } else { "" },
                    text.unwrap_or_default()
                ),
            ),
        }
    }

    fn move_to_section(&mut self, section: ThreadSection) -> Result<()> {
        let Some(block) = self.block() else { return Ok(()) };
        let file = self.transaction.open(self.path)?;
        let (body, name) = (file.note.body(), block.name_span.clone());
        if section == ThreadSection::Closed && !block.struck {
            let session = self.transaction.now()?.session;
            self.edit(name.clone(), &format!("~~{}~~ (Session {session})", &body[name]))?;
        } else if section != ThreadSection::Closed && block.struck {
            let tail = &body[name.end + 2..block.heading.span.end];
            let session_note = tail
                .split_inclusive(')')
                .next()
                .filter(|text| text.starts_with(" (Session ") && text.ends_with(')'));
            let session_length = session_note.map_or(0, str::len);
            self.edit(name.start - 2..name.end + 2 + session_length, &body[name])?;
        }
        match self.block().filter(|block| !block.section.is_some_and(|current| current.accepts(section))) {
            Some(block) => self.cut(&block).and_then(|text| self.add_to_section(section, &text)),
            None => Ok(()),
        }
    }

    /// Removes a block with the gap before it, and gives its text.
    fn cut(&mut self, block: &Block) -> Result<String> {
        let file = self.transaction.open(self.path)?;
        let body = file.note.body();
        let end = body[..block.heading.end].trim_end_matches(['\r', '\n']).len();
        self.edit(body[..block.heading.span.start].trim_end_matches(['\r', '\n']).len()..end, "")?;
        Ok(body[block.heading.span.start..end].replace("\r\n", "\n"))
    }

    /// Puts a block at the end of its section. A missing section is added in its usual position.
    fn add_to_section(&mut self, section: ThreadSection, text: &str) -> Result<()> {
        let file = self.transaction.open(self.path)?;
        let hidden = self.transaction.secret_spans(&file.note);
        let headings = file
            .note
            .outline()
            .headings
            .iter()
            .filter(|heading| heading.level == 2 && !any_span_contains(&hidden, heading.span.start));
        let sections: Vec<_> = headings
            .filter_map(|heading| Some((ThreadSection::of_heading(&heading.title)?, heading)))
            .collect();
        if let Some((_, heading)) = sections
            .iter()
            .filter(|(existing, _)| existing.accepts(section))
            .min_by_key(|(existing, _)| *existing)
        {
            return self.transaction.insert(self.path, heading.span.start..heading.end, text, None);
        }
        let end = sections
            .iter()
            .find(|(existing, _)| *existing > section)
            .map_or(file.note.body().len(), |(_, next)| next.span.start);
        self.transaction.insert(self.path, 0..end, &format!("## {}\n\n{text}", section.title()), None)
    }

    fn withdraw(&mut self) -> Result<()> {
        let (Some(block), Some(thread)) = (self.block(), self.transaction.gm_view().record(self.thread))
        else {
            return Ok(());
        };
        let text = self.cut(&block)?;
        let in_note = |line: &str| {
            BULLETS.iter().any(|(label, key)| {
                thread.summary_text(*key).is_some_and(|text| repeats(line, &format!("- **{label}:** {text}")))
            })
        };
        let rest = text.lines().skip(1).filter(|line| !in_note(line)).collect::<Vec<_>>().join("\n");
        if rest.trim().is_empty() {
            Ok(())
        } else {
            self.transaction.append(self.thread, KEPT_SECTION, rest.trim())
        }
    }
}

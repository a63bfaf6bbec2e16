//! Keeps a thread's block in `open-threads.md` in step with its note.

use std::ops::Range;

use crate::engine::campaign::Campaign;
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::error::Result;
use crate::markdown::fields::Lookup;
use crate::markdown::outline::covers;
use crate::markdown::{line_end, line_start, plain};
use crate::model::summary::{BULLETS, Block, Shelf};

/// Where a thread's note keeps words that only its block had.
const KEPT: &str = "From Open Threads";

/// Patches what differs between the thread in `before` and now. The note wins, so a summary that
/// cannot be written is only a warning.
pub fn keep_summary_in_step(transaction: &mut Transaction, before: &Campaign, thread: &str) -> Result<()> {
    let Some(summary) = transaction.campaign().special_note("open-threads").map(|row| row.path.clone())
    else {
        return Ok(());
    };
    let (was, now) = (before.narrator().record(thread), transaction.campaign().narrator().record(thread));
    let untouched = transaction.clone();
    let patched = match now {
        Some(now) => Summary { transaction: transaction, path: &summary, thread }.patch(was.as_deref(), &now),
        None if was.is_some() => Summary { transaction: transaction, path: &summary, thread }.withdraw(),
        None => Ok(()),
    };
    if let Err(error) = patched {
        *transaction = untouched;
        transaction.warn("summary-not-updated", format!("{summary} was left as it was: {}", error.message()));
    }
    Ok(())
}

/// Makes a thread's block say what its note does, keeping in the note any words that differed.
pub fn rewrite_summary_of(transaction: &mut Transaction, thread: &str) -> Result<()> {
    let summary = transaction.campaign().special_note("open-threads").map(|row| row.path.clone());
    let Some((summary, note)) = summary.zip(transaction.campaign().narrator().record(thread)) else {
        return Ok(());
    };
    Summary { transaction: transaction, path: &summary, thread }.patch(None, &note)
}

/// Takes a thread's block out, keeping in its note any words that only the block had.
pub fn withdraw_from_summary(transaction: &mut Transaction, thread: &str) -> Result<()> {
    let Some(summary) = transaction.campaign().special_note("open-threads").map(|row| row.path.clone())
    else {
        return Ok(());
    };
    transaction.as_bookkeeping(|transaction| Summary { transaction, path: &summary, thread }.withdraw())
}

struct Summary<'a> {
    transaction: &'a mut Transaction,
    path: &'a str,
    thread: &'a str,
}

impl Summary<'_> {
    fn block(&self) -> Option<Block> {
        let blocks = self.transaction.campaign().summary_blocks().iter();
        blocks
            .filter(|(_, thread)| thread.as_deref() == Some(self.thread))
            .map(|(block, _)| block.clone())
            .next()
    }

    fn edit(&mut self, span: Range<usize>, with: &str) -> Result<()> {
        let start = self.transaction.open(self.path)?.note.body_start();
        self.transaction.edit_text(self.path, start + span.start..start + span.end, with, None)
    }

    fn patch(&mut self, was: Option<&Record>, now: &Record) -> Result<()> {
        let shelf = Shelf::for_thread(now.status, now.priority());
        let linked = format!(
            "{}|{}]]",
            self.transaction.link(now).trim_end_matches(']'),
            now.name.replace(['[', ']', '|'], " ")
        );
        let is_new = self.block().is_none();
        if is_new {
            // A person who took a thread off the page does not want it back at every tick.
            if was.is_some_and(|was| Shelf::for_thread(was.status, was.priority()) == shelf) {
                return Ok(());
            }
            self.shelve(shelf, &format!("### {linked}"))?;
        }
        let renamed = was.is_some_and(|was| was.name != now.name);
        if let Some(block) = self.block().filter(|block| block.link.is_none() || renamed) {
            self.edit(block.name_span, &linked)?;
        }
        for (label, key) in BULLETS.into_iter().chain([("Resolved", "resolution")]) {
            let text = now.mirrored(key);
            let hidden = text.is_none()
                && self
                    .transaction
                    .campaign()
                    .gm()
                    .record(self.thread)
                    .is_some_and(|whole| whole.value(key).is_some());
            if !hidden
                && (is_new || was.is_none_or(|was| was.mirrored(key) != text))
                && (was.is_some() || text.is_some())
            {
                let own = self
                    .block()
                    .and_then(|block| Some(block.bullet(label)?.text.clone()))
                    .filter(|own| !own.is_empty());
                let is_mirror = |own: &String| {
                    [was.and_then(|was| was.mirrored(key)), text.clone()]
                        .contains(&Some(plain::disarmed(own)))
                };
                if let Some(own) = own.filter(|own| !is_mirror(own)) {
                    self.transaction.append(
                        self.thread,
                        KEPT,
                        &format!("- {label}: {}", plain::inert_line(&own)),
                    )?;
                    self.transaction.warn(
                        "summary-differed",
                        format!(
                            "`{label}` in {} had other words, which are kept under \"{KEPT}\" in the note",
                            self.path
                        ),
                    );
                }
                self.set_bullet(label, text.as_deref())?;
            }
        }
        let moved = was.is_none_or(|was| Shelf::for_thread(was.status, was.priority()) != shelf);
        if moved { self.reshelve(shelf) } else { Ok(()) }
    }

    fn set_bullet(&mut self, label: &str, text: Option<&str>) -> Result<()> {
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
        let kept: String =
            secrets.iter().map(|span| format!("{}{}", gap(span), &body[span.clone()])).collect();
        match text {
            Some(text) if text == bullet.text => Ok(()),
            None if kept.is_empty() => {
                let start = body[..line_start(body, bullet.span.start)].trim_end_matches(['\r', '\n']).len();
                self.edit(start..bullet.span.end, "")
            }
            text => self.edit(
                bullet.span.clone(),
                &format!(
                    "{}{}{kept}",
                    if bullet.span.is_empty() { " " } else { "" },
                    text.unwrap_or_default()
                ),
            ),
        }
    }

    fn reshelve(&mut self, shelf: Shelf) -> Result<()> {
        let Some(block) = self.block() else { return Ok(()) };
        let file = self.transaction.open(self.path)?;
        let (body, name) = (file.note.body(), block.name_span.clone());
        if shelf == Shelf::Closed && !block.struck {
            let session = self.transaction.view().now().session;
            self.edit(name.clone(), &format!("~~{}~~ (Session {session})", &body[name]))?;
        } else if shelf != Shelf::Closed && block.struck {
            let tail = &body[name.end + 2..block.heading.span.end];
            let dated = tail.find(')').filter(|_| tail.starts_with(" (Session ")).map_or(0, |at| at + 1);
            self.edit(name.start - 2..name.end + 2 + dated, &body[name])?;
        }
        match self.block().filter(|block| !block.shelf.is_some_and(|own| own.holds(shelf))) {
            Some(block) => self.cut(&block).and_then(|text| self.shelve(shelf, &text)),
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

    /// Puts a block at the end of its shelf, which is made in its place if it is missing.
    fn shelve(&mut self, shelf: Shelf, text: &str) -> Result<()> {
        let file = self.transaction.open(self.path)?;
        let hidden = self.transaction.secret_spans(&file.note);
        let headings = file
            .note
            .outline()
            .headings
            .iter()
            .filter(|heading| heading.level == 2 && !covers(&hidden, heading.span.start));
        let shelves: Vec<_> =
            headings.filter_map(|heading| Some((Shelf::of_heading(&heading.title)?, heading))).collect();
        if let Some((_, heading)) =
            shelves.iter().filter(|(own, _)| own.holds(shelf)).min_by_key(|(own, _)| *own)
        {
            return self.transaction.insert(self.path, heading.span.start..heading.end, text, None);
        }
        let end = shelves
            .iter()
            .find(|(own, _)| *own > shelf)
            .map_or(file.note.body().len(), |(_, next)| next.span.start);
        self.transaction.insert(self.path, 0..end, &format!("## {}\n\n{text}", shelf.title()), None)
    }

    fn withdraw(&mut self) -> Result<()> {
        let (Some(block), Some(thread)) =
            (self.block(), self.transaction.campaign().gm().record(self.thread))
        else {
            return Ok(());
        };
        let text = self.cut(&block)?;
        let in_note = |line: &str| {
            BULLETS.iter().any(|(label, key)| {
                thread.mirrored(key).is_some_and(|text| line == format!("- **{label}:** {text}"))
            })
        };
        let rest = text.lines().skip(1).filter(|line| !in_note(line)).collect::<Vec<_>>().join("\n");
        if rest.trim().is_empty() { Ok(()) } else { self.transaction.append(self.thread, KEPT, rest.trim()) }
    }
}

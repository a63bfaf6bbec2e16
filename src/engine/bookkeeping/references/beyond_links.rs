//! Mends the references that are not ordinary links in a note, and reports those that it cannot mend.

use std::ops::Range;

use super::{Purpose, Redirect};
use crate::engine::record::Record;
use crate::engine::transaction::Transaction;
use crate::markdown::embedded::{self, Embedded, Place};
use crate::markdown::outline::{Outline, any_span_contains};
use crate::markdown::words::{folded, has_phrase, same_name, words};
use crate::markdown::{canvas, link};
use crate::model::Kind;
use crate::model::reference::Reference;
use crate::model::settings::last_part;
use crate::storage::{derived, scan};

const UNMENDED: &str = "unmended-mention";

/// The edits that make a piece of markdown refer to the note's new place.
#[derive(Default)]
pub(super) struct Mending {
    /// Sorted by position.
    pub edits: Vec<(Range<usize>, String)>,
    /// The offset of each mention that is left as it is, and the kind of place that holds it.
    pub left: Vec<(usize, Place)>,
}

impl Redirect<'_> {
    fn has_moved(&self) -> bool {
        self.purpose == Purpose::Move && self.old.path != self.new.path
    }

    /// Plans the edits to markdown that is in the file at `from`.
    pub(super) fn mending_of(&self, from: &str, text: &str, outline: &Outline, is_public: bool) -> Mending {
        let mut mending = Mending::default();
        for link in link::find(text).into_iter().filter(|link| !outline.in_code(link.span.start)) {
            mending
                .edits
                .extend(self.mended_link(from, text, &link, is_public).map(|mended| (link.span, mended)));
        }
        for Embedded { link, place } in embedded::find(text, outline) {
            if place == Place::RenderedBlock && link.wiki {
                mending
                    .edits
                    .extend(self.mended_link(from, text, &link, is_public).map(|mended| (link.span, mended)));
                continue;
            }
            if !self.has_moved() || !self.needs_mending(from, &Reference::link_to(&link.target), Kind::ANY) {
                continue;
            }
            // The narrator reads link definitions and plugins' blocks unredacted, so a secret note's new name
            // must stay out of them.
            let would_tell_a_secret = is_public && self.new.secret;
            match place {
                Place::Definition | Place::RenderedBlock if !would_tell_a_secret => {
                    mending
                        .edits
                        .extend(self.mended_link(from, text, &link, false).map(|mended| (link.span, mended)));
                }
                Place::PluginPath if !would_tell_a_secret => {
                    let path = self.path_like(&link.target);
                    let is_in_single_quotes = text[..link.span.start].ends_with('\'');
                    mending
                        .edits
                        .push((link.span, if is_in_single_quotes { path.replace('\'', "''") } else { path }));
                }
                // Only a mention of the old id is reported, since the move breaks no alias or short name.
                _ if same_name(last_part(&link.target), self.old.id()) => {
                    mending.left.push((link.span.start, place))
                }
                _ => {}
            }
        }
        mending.edits.sort_by_key(|(span, _)| span.start);
        mending.edits.dedup_by(|(span, _), (previous, _)| span.start < previous.end);
        mending
    }

    /// Warns of the mentions that are left in a note. Only the GM is told of a mention in secret text.
    pub(super) fn report_left(
        &self,
        transaction: &mut Transaction,
        note: &Record,
        left: &[(usize, Place)],
        secrets: &[Range<usize>],
    ) {
        for (offset, place) in left {
            let is_secret = note.secret || any_span_contains(secrets, *offset);
            self.warn_of_mention(transaction, &note.path, describe_place(*place), is_secret);
        }
    }

    fn warn_of_mention(&self, transaction: &mut Transaction, path: &str, place: &str, is_secret: bool) {
        let message = format!("{path} still names `{}` in {place}; change it there by hand", self.old.id());
        if is_secret || self.old.secret || self.new.secret {
            transaction.with_gm_access(|transaction| transaction.warn(UNMENDED, message));
        } else {
            transaction.warn(UNMENDED, message);
        }
    }

    /// Mends every canvas, and reports each Base that names the note. Unedited files that `dashboard` wrote
    /// are skipped, since it writes them afresh.
    pub(super) fn mend_other_files(&self, transaction: &mut Transaction) {
        if !self.has_moved() {
            return;
        }
        for path in scan::canvases_and_bases(self.after.root(), self.after.settings()) {
            let Ok(Some(file)) = transaction.file(&path) else { continue };
            let text = file.note.text();
            if derived::has_valid_checksum(text) {
                continue;
            }
            let is_secret = transaction.is_secret_file(&path);
            let is_canvas = scan::is_canvas(&path);
            let cards = (is_canvas && file.foreign_encoding.is_none()).then(|| canvas::cards(text)).flatten();
            if let Some(cards) = cards {
                self.mend_canvas(transaction, &path, &cards, is_secret);
            } else if self.is_named_in(text) {
                let place = if is_canvas { "a canvas that cannot be read" } else { "a Base" };
                self.warn_of_mention(transaction, &path, place, is_secret);
            }
        }
    }

    fn is_named_in(&self, text: &str) -> bool {
        has_phrase(&words(text), &words(self.old.id()))
    }

    fn mend_canvas(
        &self,
        transaction: &mut Transaction,
        path: &str,
        cards: &[canvas::Card<'_>],
        is_secret: bool,
    ) {
        let vault_folder = &self.after.settings().placement().in_obsidian_vault;
        let old_paths = [folded(&format!("{vault_folder}{}", self.old.path)), folded(&self.old.path)];
        let mut edits = Vec::new();
        for card in cards {
            if !card.is_file {
                let mending = self.mending_of(path, &card.content, &Outline::read(&card.content), false);
                edits.extend(mending.edits.into_iter().map(|(span, mended)| card.edit(span, &mended)));
                // No one but the GM is shown what a canvas says.
                for (_, place) in mending.left {
                    self.warn_of_mention(transaction, path, describe_place(place), true);
                }
            } else if old_paths.contains(&folded(&card.content)) {
                edits.push(card.edit(0..card.content.len(), &self.path_like(&card.content)));
            }
        }
        if edits.is_empty() {
            return;
        }
        let mended = transaction.with_gm_access(|transaction| {
            transaction.attempt(|transaction| transaction.replace_links(path, edits))
        });
        if mended.is_err() {
            self.warn_of_mention(transaction, path, "a canvas that cannot be changed", is_secret);
        }
    }
}

fn describe_place(place: Place) -> &'static str {
    match place {
        Place::Definition => "a link definition",
        Place::RenderedBlock | Place::PluginPath => "a plugin's block",
        Place::Query => "a query",
        Place::Code => "code",
    }
}

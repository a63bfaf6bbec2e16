//! Decides what a note is called.

use serde_json::Value;

use super::{NoteReader, id};
use crate::markdown::fields::Lookup;
use crate::markdown::outline::any_span_contains;
use crate::markdown::{link, placeholder, plain, secret, words};
use crate::model::session::phrases::Phrases;
use crate::model::{Kind, Property};

/// What a title calls the note that holds a character's numbers.
pub static SHEET: Phrases = Phrases::new(
    "sheet, character sheet, char sheet, pc sheet, npc sheet, player character, character profile, stat block, \
    statblock, charakterbogen, heldenbogen, fiche, fiche de personnage, feuille de personnage, ficha, \
    hoja de personaje, ficha de personaje, ficha de personagem, scheda, scheda del personaggio, karta postaci, \
    лист персонажа, чарник, キャラクターシート, 角色卡, 캐릭터 시트",
);
/// What stands between a name and a label or a description.
const SEPARATORS: [&str; 6] = [" - ", " – ", " — ", " | ", ": ", " ("];

impl NoteReader<'_> {
    /// The `name` or `title` property; or else the opening heading, if the file's name is a slug; or
    /// else the file's name.
    pub(super) fn title(&self, kind: Kind) -> String {
        let first_text = |property: Property| {
            // YAML reads `name: [Name]` as a list.
            let is_list = self.note.fields().value(property).is_some_and(Value::is_array);
            let name = self.public_texts(property).into_iter().next()?;
            (!(is_list && placeholder::asks_for_a_name(&name))).then_some(name)
        };
        if let Some(name) = first_text(Property::Name).or_else(|| first_text(Property::Title)) {
            return name;
        }
        if let Some(title) =
            self.exported_title().filter(|title| !title.is_empty() && !placeholder::is_unfilled(title))
        {
            return title;
        }
        let id = id(self.path);
        if words::is_slug(id)
            && let Some(title) = self.opening_heading(kind)
        {
            return title;
        }
        plain::one_line(id)
    }

    /// The first public `#` heading, if no public text comes before it. If the note has several, the first
    /// counts only if it names the person whom the file is named after.
    fn opening_heading(&self, kind: Kind) -> Option<String> {
        let headings = self.note.outline().headings.iter();
        let mut top_headings = headings.filter(|heading| {
            heading.level == 1 && !any_span_contains(self.secret_spans, heading.span.start)
        });
        let heading = top_headings.next()?;
        let title = plain::one_line(&link::strip_links_cow(&heading.title));
        let names_the_person = || {
            let name = words::words(before_separator(person_name(&title)));
            kind.is_person() && !name.is_empty() && words::words(id(self.path)).starts_with(&name)
        };
        if top_headings.next().is_some() && !names_the_person() {
            return None;
        }
        let secrets_above = self.secret_spans.iter().filter(|span| span.end <= heading.span.start).cloned();
        let text_above = secret::remove_spans(&self.note.body()[..heading.span.start], secrets_above);
        let is_blank_or_picture = |line: &str| line.trim().is_empty() || line.starts_with("![");
        let is_name = !title.is_empty() && !placeholder::is_unfilled(&title);
        (text_above.lines().all(is_blank_or_picture) && is_name).then_some(title)
    }
}

/// A title without the emoji around it and without a label such as `- Character Sheet`. A label such as
/// `- Backstory` stays, because it tells that note from the person's own.
pub fn person_name(title: &str) -> &str {
    let bare = without_emoji(title);
    let name = without_emoji(without_label(bare).unwrap_or(bare));
    if name.contains(char::is_alphanumeric) { name } else { title }
}

/// `Ada` for `Ada - Backstory` and for `Ada (a sailor)`.
pub fn before_separator(title: &str) -> &str {
    &title[..SEPARATORS.iter().filter_map(|separator| title.find(separator)).min().unwrap_or(title.len())]
}

fn without_label(title: &str) -> Option<&str> {
    let set_apart = SEPARATORS.iter().find_map(|separator| {
        let (head, tail) = title.rsplit_once(separator)?;
        if is_label(tail) {
            return Some(head);
        }
        (*separator != " (" && is_label(head)).then_some(tail)
    });
    // Without a separator, a label needs at least two words, since a single word may be a surname.
    set_apart.or_else(|| {
        let mut splits = title.match_indices(' ').map(|(at, _)| (&title[..at], &title[at + 1..]));
        let (head, _) = splits.find(|(_, tail)| tail.contains(' ') && SHEET.has(&words::words(tail)))?;
        Some(head.trim_end_matches("'s").trim_end_matches("’s"))
    })
}

/// True for `Character Sheet` and for `Sam's Character`.
fn is_label(text: &str) -> bool {
    let lower = text.trim_end_matches(')').to_lowercase().replace('’', "'");
    SHEET.has(&words::words(text)) || lower.ends_with("'s character") || lower.ends_with("'s pc")
}

fn without_emoji(text: &str) -> &str {
    // The blocks of pictographs and symbols, and the marks that join or vary them.
    text.trim_matches(|c: char| {
        matches!(c, ' ' | '\u{200D}' | '\u{FE0E}' | '\u{FE0F}' | '\u{2300}'..='\u{23FF}' | '\u{25A0}'..='\u{27BF}')
            || matches!(c, '\u{2B00}'..='\u{2BFF}' | '\u{1F000}'..='\u{1FAFF}' | '\u{E0020}'..='\u{E007F}')
    })
}

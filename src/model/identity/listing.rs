//! Tells an index, a query or a template from the people, places and quests among which it is filed.

use super::exported::without_notion_id;
use super::{NoteReader, id, stem};
use crate::markdown::fields::{self, same_key};
use crate::markdown::outline::any_span_contains;
use crate::markdown::words::{name_key, same_name, words};
use crate::markdown::{link, secret};
use crate::model::Kind;
use crate::model::session::phrases::Phrases;
use crate::model::settings::{ancestors, last_part};

/// A note whose name has only these words is an index.
static INDEX: Phrases = Phrases::new(
    "index, moc, map of content, map of contents, overview, list, listing, directory, dashboard, toc, contents, \
    table of contents, readme, tracker, roster, database, dramatis personae, übersicht, liste, verzeichnis, sommaire, \
    índice, lista, elenco, spis, overzicht, список, оглавление, індекс, индекс, 索引, 目录, 一覧, 目次, 목록",
);
/// With a word for a type, these words name an index, as in `Open Quests`.
static SELECTION: Phrases = Phrases::new(
    "all, open, active, current, closed, completed, finished, failed, known, major, minor, other, important, log, \
    board, table, summary, of, the, and, by, alle, offene, der, tous, toutes, des, todos, todas, de, все",
);
static TEMPLATE: Phrases = Phrases::new(
    "template, templates, tpl, vorlage, plantilla, modèle, modelo, modello, sjabloon, szablon, шаблон, 模板, \
    テンプレート, 템플릿",
);
/// What else the name of a template may say.
static BLANK: Phrases = Phrases::new("new, blank, empty, default, basic, generic, sheet, note, for");
/// Properties that say nothing about a note's subject.
const HOUSEKEEPING_KEYS: [&str; 17] = [
    "tags",
    "tag",
    "aliases",
    "title",
    "cssclass",
    "cssclasses",
    "icon",
    "color",
    "banner",
    "sticker",
    "created",
    "updated",
    "modified",
    "date",
    "publish",
    "dg-publish",
    "obsidianUIMode",
];
/// How a query refers to the note that it is in.
const SELF_REFERENCES: [&str; 5] = ["this.", "[[]]", "[[#]]", ".current(", "{{"];
/// A folder's note with this many links, and nothing else, is its table of contents.
const FEWEST_LISTED_LINKS: usize = 2;

/// True if these words mean notes of this type, or of one that is filed with it.
fn is_word_for(kind: Kind, text: &[String]) -> bool {
    let named = match text.join(" ").as_str() {
        "character" | "characters" | "cast" | "villains" => Some(Kind::Npc),
        "groups" | "organisations" | "organizations" => Some(Kind::Faction),
        "missions" | "hooks" | "plots" | "side quests" | "plot threads" => Some(Kind::Quest),
        word => Kind::from_word(word),
    };
    named.is_some_and(|named| {
        named == kind || (named.is_person() && kind.is_person()) || (named.is_thread() && kind.is_thread())
    })
}

impl NoteReader<'_> {
    /// True for `NPC Template` and `_template`, among notes of this type.
    pub(super) fn is_template(&self, kind: Kind, name: &[String]) -> bool {
        if !TEMPLATE.occurs_in(name) {
            return false;
        }
        let rest = BLANK.removed_from(&TEMPLATE.removed_from(name));
        rest.is_empty() || is_word_for(kind, &rest)
    }

    /// True if the note lists notes of this type, and is not one of them. `name` has the words of its id.
    pub(super) fn is_index(&self, kind: Kind, name: &[String]) -> bool {
        self.is_named_as_index(kind, name) || self.is_only_a_listing(kind)
    }

    fn is_named_as_index(&self, kind: Kind, name: &[String]) -> bool {
        let name = &name[name.iter().take_while(|word| word.parse::<u32>().is_ok()).count()..];
        let is_listing = INDEX.occurs_in(name) || SELECTION.occurs_in(name);
        if !is_listing {
            let is_plural = name.last().is_some_and(|word| word.ends_with('s') || word == "party");
            return is_plural && is_word_for(kind, name);
        }
        let rest = SELECTION.removed_from(&INDEX.removed_from(name));
        // "The Directory" may be a faction, and "The Open Quest" a quest.
        if name[0] == "the" {
            return kind.is_person() && is_word_for(kind, &rest);
        }
        if rest.is_empty() {
            return INDEX.occurs_in(name) || stem(self.path).starts_with('_');
        }
        is_word_for(kind, &rest)
    }

    /// True if it has nothing but headings and queries; or, as its folder's note, headings and links.
    fn is_only_a_listing(&self, kind: Kind) -> bool {
        let (body, outline) = (self.note.body(), self.note.outline());
        let id = id(self.path);
        let is_folder_note =
            ancestors(self.path).next().is_some_and(|folder| same_name(last_part(folder), id));
        let may_list_links = is_folder_note && (kind.is_person() || kind.is_thread());
        if outline.queries.is_empty() && !may_list_links && !body.contains(".base") {
            return false;
        }
        let is_public = |offset: usize| !any_span_contains(self.secret_spans, offset);
        let queries: Vec<&str> = outline
            .queries
            .iter()
            .filter(|span| is_public(span.start))
            .map(|span| &body[span.clone()])
            .collect();
        if queries.iter().any(|query| is_about(query, without_notion_id(id))) || self.has_own_properties() {
            return false;
        }
        let (mut has_query, mut link_count) = (!queries.is_empty(), 0);
        if has_query && id.starts_with('_') {
            return true;
        }
        let mut left_out = [self.secret_spans, &outline.queries].concat();
        left_out.sort_by_key(|span| span.start);
        for line in secret::remove_spans(body, left_out).lines() {
            let text = line.trim().trim_start_matches(['-', '*', ' ']);
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let links = link::find(text);
            let Some(link) = links.first().filter(|link| link.span.len() + 1 >= text.len()) else {
                return false;
            };
            match link.target.split_once(".base") {
                // Any other Base may show where the note's own subject has appeared.
                Some((base, _)) if same_name(base, id) || is_word_for(kind, &words(last_part(base))) => {
                    has_query = true
                }
                Some(_) => {}
                None if may_list_links && !text.starts_with('!') => link_count += 1,
                _ => return false,
            }
        }
        has_query || link_count >= FEWEST_LISTED_LINKS
    }

    fn has_own_properties(&self) -> bool {
        self.note.fields().iter().any(|(key, value)| {
            !HOUSEKEEPING_KEYS.iter().any(|known| same_key(key, known))
                && !fields::list(value).is_empty()
                && !self.settings.secrets.is_secret_property(key)
        })
    }
}

/// True if a query looks for the note that it is in, as one does that lists where an NPC has appeared.
fn is_about(query: &str, id: &str) -> bool {
    let (query, name) = (query.to_lowercase(), id.to_lowercase());
    let is_folder_or_tag = |at: usize| query[..at].ends_with(['#', '/']) || query[..at].ends_with("from \"");
    SELF_REFERENCES.iter().any(|reference| query.contains(reference))
        || (!id.starts_with('_')
            && !name_key(id).is_empty()
            && query.match_indices(&name).any(|(at, _)| !is_folder_or_tag(at)))
}

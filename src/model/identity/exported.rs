//! Reads the type and the name of a note that another program wrote: an export from Notion, Kanka, World
//! Anvil or Foundry, or a note of the RPG Manager or Iron Vault plugin.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{NoteReader, stem};
use crate::markdown::fields::Lookup;
use crate::markdown::outline::any_span_contains;
use crate::markdown::words::{name_key, same_name, words};
use crate::markdown::{line_start, lines, link, plain};
use crate::model::session::phrases::Phrases;
use crate::model::settings::{ancestors, last_part};
use crate::model::{Kind, iron_vault};

const NOTION_ID_LENGTH: usize = 32;
/// Only this many lines of an exported page are searched for its `Key: value` lines.
const MAX_HEADER_LINES: usize = 40;
/// World Anvil's article templates, as its file names spell them.
const WORLD_ANVIL_TEMPLATES: [(Kind, &str); 7] = [
    (Kind::Npc, "Person"),
    (Kind::Location, "Settlement Location Landmark"),
    (Kind::Faction, "Organization Formation"),
    (Kind::Item, "Item Vehicle"),
    (Kind::Thread, "Plot"),
    (Kind::Session, "Report"),
    (
        Kind::Note,
        "Article Condition Document Ethnicity Language Law Material MilitaryConflict Myth Profession Prose Rank \
         Ritual Species Spell Technology",
    ),
];
/// RPG Manager's types as words, and as the numbers that its version 3 stores.
const RPG_MANAGER_TYPES: [(Kind, &str); 8] = [
    (Kind::Pc, "playercharacter pc 32"),
    (Kind::Npc, "nonplayercharacter npc 64"),
    (Kind::Location, "location 128"),
    (Kind::Faction, "faction 1024"),
    (Kind::Item, "object"),
    (Kind::Thread, "subplot"),
    (Kind::Session, "session 16"),
    (Kind::Note, "campaign adventure chapter act scene event clue lore monster"),
];
/// Foundry keeps a game's rules as items too.
const FOUNDRY_RULE_ITEMS: &str =
    "spell feat class subclass race ancestry heritage background action effect condition";
/// The pages into which a Foundry journal about one subject is often split.
static FOUNDRY_PAGES: Phrases = Phrases::new(
    "biography, bio, description, overview, portrait, image, picture, map, notes, stats, background, details, text",
);
static RPG_MANAGER_FENCE: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("```RpgManager"));

/// The name of a file or folder without the 32 hex digits that Notion's export puts after it.
pub fn without_notion_id(name: &str) -> &str {
    let is_id = |id: &str| id.len() == NOTION_ID_LENGTH && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.rsplit_once([' ', '-', '_']).filter(|(_, id)| is_id(id)).map_or(name, |(name, _)| name.trim_end())
}

fn kind_in(table: &[(Kind, &str)], word: &str) -> Option<Kind> {
    let has_word = |list: &str| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word));
    table.iter().find(|(_, list)| has_word(list)).map(|(kind, _)| *kind)
}

impl NoteReader<'_> {
    /// The type that the other program gave the note.
    pub(super) fn exported_kind(&self) -> Option<Kind> {
        let property = |key: &str| self.public_texts(key).into_iter().next();
        if let Some(word) = property(iron_vault::KIND_KEY) {
            return iron_vault::kind_of(&word);
        }
        if let Some(id) = property("foundryId") {
            return self.foundry_kind(&id);
        }
        let kind = self.rpg_manager_kind().or_else(|| self.kind_from_header());
        kind.or_else(|| {
            let (kind, _) = self.world_anvil_article()?;
            // World Anvil uses `Person` for PCs and NPCs alike, and its generic templates say nothing about
            // the type.
            let is_left_open = kind == Kind::Note || (kind == Kind::Npc && self.ordinary_kind() == Kind::Pc);
            (!is_left_open).then_some(kind)
        })
    }

    /// The name of a note whose file name has an id in it.
    pub(super) fn exported_title(&self) -> Option<String> {
        let stem = stem(self.path);
        let heading = || {
            let mut headings = self.note.outline().headings.iter();
            let first = headings.find(|heading| !any_span_contains(self.secret_spans, heading.span.start))?;
            (first.level == 1).then(|| plain::one_line(&link::strip_links_cow(&first.title)))
        };
        if let Some((_, name)) = self.world_anvil_article() {
            let labelled = heading().and_then(|title| Some(title.strip_prefix("Title: ")?.to_owned()));
            let spaced = || if name.contains(' ') { name.to_owned() } else { name.replace(['-', '_'], " ") };
            return Some(
                labelled.or(heading().filter(|title| same_name(title, name))).unwrap_or_else(spaced),
            );
        }
        // A file's name loses punctuation and is cut short, so the heading is better.
        let name = self.page_name()?;
        (name.len() < stem.len()).then(|| heading().unwrap_or_else(|| name.to_owned()))
    }

    /// The value of a line such as `Type: NPC` or `**Type:** NPC` under the title of a Notion or Kanka page.
    pub(super) fn header_value(&self, key: &str) -> Option<&str> {
        self.page_name()?;
        self.header_lines().find(|(other, _)| same_name(other, key)).map(|(_, value)| value)
    }

    fn header_lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let public = lines(self.note.body()).filter(|(start, line)| {
            let mut spans = self.secret_spans.iter();
            !line.trim().is_empty() && !spans.any(|span| span.start < start + line.len() && *start < span.end)
        });
        let below_title = public.skip_while(|(_, line)| line.starts_with("# ") || line.starts_with("!["));
        let header = below_title.take(MAX_HEADER_LINES).map_while(|(_, line)| line.split_once(':'));
        header.map(|(key, value)| (key.trim_matches(['*', ' ']), value.trim_start_matches('*').trim()))
    }

    /// The file's name without its id, for `Old Odo 1f2e….md` from Notion and `old-odo_4821.md` from Kanka.
    fn page_name(&self) -> Option<&str> {
        let stem = stem(self.path);
        let name = without_notion_id(stem);
        if name.len() < stem.len() {
            return Some(name);
        }
        let (name, id) = stem.rsplit_once('_')?;
        let is_kanka = !id.is_empty()
            && id.bytes().all(|byte| byte.is_ascii_digit())
            && self.header_lines().any(|(key, _)| matches!(key, "Type" | "Visibility"));
        is_kanka.then_some(name)
    }

    /// In Kanka a type is free text, such as `Place` for a quest, so it only refines what the folder says.
    fn kind_from_header(&self) -> Option<Kind> {
        self.page_name()?;
        let in_folder = match ancestors(self.path).next().map(last_part) {
            Some("characters") if self.ordinary_kind() == Kind::Note => Kind::Npc,
            Some("organisations" | "families") => Kind::Faction,
            _ => self.ordinary_kind(),
        };
        let values = ["type", "category", "tags"].into_iter().filter_map(|key| self.header_value(key));
        let mut kinds = values.flat_map(|value| value.split(',')).filter_map(|word| match &*name_key(word) {
            "player" => Some(Kind::Pc),
            "character" => (in_folder == Kind::Note).then_some(Kind::Npc),
            _ => self.settings.kind_of_word(word),
        });
        let stated =
            kinds.find(|kind| in_folder == Kind::Note || (kind.is_person() && in_folder.is_person()));
        let is_played = self.header_value("player").is_some_and(super::side_notes::is_a_player);
        let kind = stated.or((is_played && in_folder.is_person()).then_some(Kind::Pc));
        kind.or((in_folder != self.ordinary_kind()).then_some(in_folder))
    }

    /// The type and the name in a file name such as `Person-Old Odo-4f2`. A note with another name counts if
    /// it has World Anvil's properties.
    fn world_anvil_article(&self) -> Option<(Kind, &str)> {
        let stem = stem(self.path);
        let property = |key: &str| self.public_texts(key).into_iter().next();
        let stated = || {
            let template = property("templateType")
                .or_else(|| property("entityClass"))
                .or_else(|| property("template").filter(|_| self.note.fields().raw("world").is_some()));
            kind_in(&WORLD_ANVIL_TEMPLATES, &template?)
        };
        let from_file_name = || {
            let (template, (name, id)) =
                stem.split_once('-').and_then(|(first, rest)| Some((first, rest.rsplit_once('-')?)))?;
            if id.len() != 3 || !id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')) {
                return None;
            }
            // `Item-Flying-bed` and `item-potion-001` are people's own names for their files.
            let is_sure = id.contains(char::is_numeric)
                || ancestors(self.path).next().is_some_and(|folder| same_name(last_part(folder), template))
                || stated().is_some();
            let kind = kind_in(&WORLD_ANVIL_TEMPLATES, template)?;
            (is_sure && template.starts_with(char::is_uppercase)).then_some((kind, name))
        };
        from_file_name().or_else(|| Some((stated()?, stem)))
    }

    /// Reads `type:` in a block `RpgManager4` or `RpgManagerID`, or the one word in a block `RpgManager`.
    fn rpg_manager_kind(&self) -> Option<Kind> {
        if self.tags.iter().any(|tag| tag.starts_with("rpgm/") && tag.contains("/subplot")) {
            return Some(Kind::Thread);
        }
        let body = self.note.body();
        let fences = RPG_MANAGER_FENCE.find_iter(body.as_bytes());
        fences.filter(|at| line_start(body, *at) == *at).find_map(|at| {
            let word = match body[at..].lines().next()?.trim_end() {
                "```RpgManager4" => {
                    self.block_lines(at).skip_while(|line| line.trim_end() != "id:").find_map(type_in)
                }
                "```RpgManagerID" => self.block_lines(at).find_map(type_in),
                "```RpgManager" => self.block_lines(at).next().map(str::trim),
                _ => None,
            };
            kind_in(&RPG_MANAGER_TYPES, word?)
        })
    }

    /// `id` is such as `Actor.Xy12`. An actor's or item's data follows in a code block, as YAML or JSON.
    fn foundry_kind(&self, id: &str) -> Option<Kind> {
        let stated = |document: &str| {
            let at = self.note.body().find(&format!("```{document}"))?;
            let is_outermost = |line: &&str| line.starts_with("type:") || line.starts_with("  \"type\"");
            self.block_lines(at).find(is_outermost).and_then(type_in)
        };
        match id.split('.').next()? {
            "Actor" => match stated("Actor") {
                Some("character" | "Player" | "pc") => Some(Kind::Pc),
                Some("group" | "party" | "vehicle" | "hazard" | "loot" | "encounter") => Some(Kind::Note),
                Some("npc") => Some(Kind::Npc),
                _ => (self.ordinary_kind() != Kind::Pc).then_some(Kind::Npc),
            },
            "Item" => Some(
                stated("Item")
                    .and_then(|word| kind_in(&[(Kind::Note, FOUNDRY_RULE_ITEMS)], word))
                    .unwrap_or(Kind::Item),
            ),
            "JournalEntry" => {
                let is_part = self.public_texts("title").iter().any(|title| FOUNDRY_PAGES.has(&words(title)));
                (is_part && id.contains("JournalEntryPage")).then_some(Kind::Note)
            }
            "Compendium" | "Scene" | "RollTable" | "Playlist" | "Macro" | "Cards" => Some(Kind::Note),
            _ => None,
        }
    }

    /// The lines inside the code block whose fence starts at `fence`, if that is public.
    fn block_lines(&self, fence: usize) -> impl Iterator<Item = &str> {
        let text = if any_span_contains(self.secret_spans, fence) { "" } else { &self.note.body()[fence..] };
        text.lines().skip(1).take_while(|line| !line.starts_with("```"))
    }
}

/// `npc` for a line such as `type: npc` or `  "type": "npc",`.
fn type_in(line: &str) -> Option<&str> {
    const AROUND: [char; 5] = [' ', '\t', '"', '\'', ','];
    let (key, value) = line.split_once(':')?;
    (key.trim_matches(AROUND) == "type").then(|| value.trim_matches(AROUND))
}

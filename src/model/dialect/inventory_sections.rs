//! Reads and changes an inventory that is kept as bullets under headings such as "Inventory" or "Equipment".

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::own_fields::OwnField;
use super::{Translator, Write};
use crate::error::{Code, Error, Result};
use crate::markdown::count::is_same_thing;
use crate::markdown::fields::{self, Key, Lookup, same_key};
use crate::markdown::item_bullets::{self, ItemBullet, thing_in};
use crate::markdown::outline::Heading;
use crate::markdown::text_fields::MAX_LINES_TO_CAPTION;
use crate::markdown::words::name_key;
use crate::model::identity::strip_comments;
use crate::model::{Kind, Property};

/// How much of an inventory a word in a heading covers. The most general scope comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Everything,
    Equipment,
    /// One sort of thing. Such a list counts only inside a more general section.
    Part,
}

/// A title must be made of these words alone: "Equipment Changes" is not an inventory.
static TITLE_WORDS: LazyLock<FxHashMap<String, Option<Scope>>> = LazyLock::new(|| {
    let everything = "inventory belongings possessions inventar inventaire inventario inventaris inventarier \
        inventář inwentarz инвентарь інвентар 物品栏 持ち物 所持品 소지품 인벤토리";
    let equipment = "equipment gear ausrüstung équipement equipamiento equipamento equipaggiamento \
        uitrusting ekwipunek utrustning vybavení снаряжение спорядження 装备 装備 장비";
    let part = "items weapons armor armour clothing consumables potions backpack pack supplies tools \
        valuables treasure waffen rüstung gegenstände rucksack armes objets armas objetos";
    let filler =
        "general other misc current personal carried adventuring magic list and und et y e allgemeine";
    [
        (everything, Some(Scope::Everything)),
        (equipment, Some(Scope::Equipment)),
        (part, Some(Scope::Part)),
        (filler, None),
    ]
    .into_iter()
    .flat_map(|(words, scope)| words.split(' ').map(move |word| (name_key(word), scope)))
    .collect()
});

/// The widest and the narrowest scope in a title.
fn scopes_of(title: &str) -> Option<(Scope, Scope)> {
    let title = name_key(title);
    let scopes: Vec<_> =
        title.split(' ').map(|word| TITLE_WORDS.get(word).copied()).collect::<Option<_>>()?;
    Some((*scopes.iter().flatten().min()?, *scopes.iter().flatten().max()?))
}

pub(super) struct InventorySection<'a> {
    heading: &'a Heading,
    scopes: (Scope, Scope),
    bullets: Vec<ItemBullet>,
}

impl InventorySection<'_> {
    fn items(&self) -> impl Iterator<Item = &ItemBullet> {
        self.bullets.iter().filter(|bullet| !bullet.entry.is_empty())
    }
}

impl<'a> Translator<'a> {
    /// The sections that hold the inventory. There are none if an `inventory` property or field already lists
    /// items.
    pub(super) fn inventory_sections(&self, own_fields: &[OwnField<'_>]) -> Vec<InventorySection<'a>> {
        if !matches!(self.kind, Kind::Pc | Kind::Npc | Kind::Faction | Kind::Location) {
            return Vec::new();
        }
        let (body, outline) = (self.note.body(), self.note.outline());
        let mut sections: Vec<InventorySection<'a>> = Vec::new();
        // The headings above this one, each with its position, that may still enclose it.
        let mut open: Vec<(usize, &Heading)> = Vec::new();
        let mut sections_end = 0;
        for (index, heading) in outline.headings.iter().enumerate() {
            open.retain(|(_, outer)| outer.end > heading.span.start);
            open.push((index, heading));
            let Some(scopes) = scopes_of(&strip_comments(&heading.title)) else { continue };
            let is_own = |&(position, outer): &(usize, &Heading)| {
                (position == 0 && outer.level == 1)
                    || scopes_of(&outer.title).is_some()
                    || self.is_about_itself(&outer.title)
            };
            if (scopes.0 == Scope::Part && sections_end <= heading.span.start)
                || self.is_hidden(heading.span.start)
                || !open[..open.len() - 1].iter().all(is_own)
            {
                continue;
            }
            sections_end = sections_end.max(heading.end);
            let mut bullets = item_bullets::find(body, outline, heading, &self.secret_spans);
            // `- Gold: 40` is a property of its own.
            let is_property = |bullet: &ItemBullet| {
                let first = own_fields.partition_point(|field| field.written.line_start < bullet.lines.start);
                let mut on_line = own_fields[first..]
                    .iter()
                    .take_while(|field| field.written.line_start == bullet.lines.start);
                on_line.any(|field| field.is_property)
            };
            // The bullets under `**Primary**: Shortbow` describe that weapon.
            let is_description = |bullet: &ItemBullet| {
                let above = body[heading.span.end..bullet.lines.start].lines().rev();
                let mut captions =
                    above.take(MAX_LINES_TO_CAPTION).take_while(|line| !line.trim().is_empty());
                scopes.1 == Scope::Part && captions.any(|line| line.starts_with("**") && line.contains(':'))
            };
            for bullet in bullets.iter_mut().filter(|bullet| is_property(bullet) || is_description(bullet)) {
                bullet.entry = 0..0;
            }
            sections.push(InventorySection { heading, scopes, bullets });
        }
        if !sections.is_empty() && self.has_inventory_elsewhere(own_fields, &sections) {
            sections.clear();
        }
        sections
    }

    fn has_inventory_elsewhere(
        &self,
        own_fields: &[OwnField<'_>],
        sections: &[InventorySection<'_>],
    ) -> bool {
        let key = Property::Inventory.key();
        let is_empty = sections.iter().all(|section| section.items().next().is_none());
        let is_broken = |key: &String| same_key(key, Property::Inventory);
        self.frontmatter_keys(key).iter().any(|key| is_empty || !self.note.fields().list(key).is_empty())
            || own_fields.iter().any(|field| field.key == key && (is_empty || field.value().is_some()))
            || self.note.parse_errors().iter().any(|error| error.key.as_ref().is_some_and(is_broken))
            || self.settings.secrets.is_secret_property(key)
    }

    /// The sections that hold the property `key`.
    pub(super) fn sections_for(&self, key: &str) -> Vec<InventorySection<'a>> {
        if same_key(key, Property::Inventory) {
            self.inventory_sections(&self.own_fields())
        } else {
            Vec::new()
        }
    }

    /// The entries of these sections, in order.
    pub(super) fn entries_of(&self, sections: &[InventorySection<'_>]) -> Vec<String> {
        sections.iter().flat_map(InventorySection::items).map(|item| item.text(self.note.body())).collect()
    }

    /// The writes that make the sections list `value`, from the end of the body to its start.
    pub(super) fn bullet_writes(
        &self,
        sections: &[InventorySection<'_>],
        value: Option<&Value>,
    ) -> Result<Vec<Write>> {
        let body = self.note.body();
        let Some(general) = sections.iter().min_by_key(|section| {
            (section.scopes.0 == Scope::Part, section.bullets.is_empty(), section.scopes.1)
        }) else {
            return Ok(Vec::new());
        };
        let does_not_fit = || self.does_not_fit(general.heading.span.start, Property::Inventory.key());
        let entries = value.map(fields::list).unwrap_or_default().iter().map(|entry| {
            let text = fields::text(entry).filter(|text| !text.contains(['\n', '\r']));
            text.map(|text| text.trim().to_owned()).ok_or_else(does_not_fit)
        });
        let mut added: Vec<String> = entries.collect::<Result<_>>()?;
        let mut wanted: Vec<String> =
            added.iter().map(|entry| strip_comments(entry).trim().to_owned()).collect();
        let mut gone = Vec::new();
        for item in sections.iter().flat_map(InventorySection::items) {
            let text = item.text(body);
            match added.iter().position(|entry| *entry == text) {
                Some(index) => drop(added.remove(index)),
                None => gone.push((item, thing_in(&text))),
            }
        }
        let mut edits = Vec::new();
        for (item, thing) in gone {
            let text = match added.iter().position(|entry| is_same_thing(&thing_in(entry), &thing)) {
                Some(index) => item.with_entry(body, &added.remove(index)),
                None => self.text_left_after_removing(item)?,
            };
            edits.push((item.lines.clone(), text));
        }
        if !added.is_empty() {
            edits.push(self.new_bullets(general, &added));
        }
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));

        let start = self.note.body_start();
        let edited = edits.iter().fold(self.note.clone(), |note, (span, text)| {
            note.with_replaced(start + span.start..start + span.end, text)
        });
        let edited = self.rereading(&edited);
        let mut read_back = edited.entries_of(&edited.sections_for(Property::Inventory.key()));
        read_back.sort();
        wanted.sort();
        if read_back != wanted {
            return Err(does_not_fit().with_hint(
                "a bullet's name ends at a colon or a dash; put the rest in brackets: `Map (the north)`",
            ));
        }
        Ok(edits.into_iter().map(|(span, text)| Write::Lines { span, text }).collect())
    }

    /// What stays when a bullet is removed: its secrets, which the caller may not have seen.
    fn text_left_after_removing(&self, item: &ItemBullet) -> Result<String> {
        let (body, lines) = (self.note.body(), &item.lines);
        // A nested line that is not a label may be another item, kept inside this one.
        if body[lines.clone()].lines().skip(1).any(|line| !line.contains(':')) {
            let message = format!("`{}` has lines under it, which would be lost with it", item.text(body));
            return Err(Error::new(Code::InvalidValue, message)
                .at_line(self.note.line_at(self.note.body_start() + lines.start))
                .with_hint("move those lines first, or move the bullet by hand"));
        }
        let inside = self.secret_spans.iter().filter(|span| lines.contains(&span.start));
        Ok(inside
            .map(|span| body[span.start..span.end.min(lines.end)].trim_end().to_owned() + self.note.newline())
            .collect())
    }

    fn new_bullets(&self, section: &InventorySection<'_>, entries: &[String]) -> (Range<usize>, String) {
        let (body, newline) = (self.note.body(), self.note.newline());
        let last = section.items().last().or(section.bullets.last());
        let at = last.map_or(section.heading.span.end, |last| last.lines.end);
        let mut text = if body[..at].ends_with('\n') { String::new() } else { newline.to_owned() };
        let is_bold = last.is_some_and(|last| body[last.entry.clone()].starts_with("**"));
        let bold = if is_bold { "**" } else { "" };
        for (index, entry) in entries.iter().enumerate() {
            let marker = last.map_or("- ".to_owned(), |last| last.marker_after(body, index + 1));
            text += &format!("{marker}{bold}{entry}{bold}{newline}");
        }
        // Prose right under a bullet would become a part of it.
        if last.is_none()
            && !body[at..section.heading.content_end].lines().next().unwrap_or("").trim().is_empty()
        {
            text += newline;
        }
        (at..at, text)
    }
}

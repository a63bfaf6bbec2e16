//! Works out a form from what a few notes of one type have in common.

use serde_json::Value;

use super::properties::{CREATION_KEYS, is_among, usable_tag};
use super::{Form, FormSection, Neighbour, NewNote};
use crate::markdown::fields::{self, Lookup, same_key};
use crate::markdown::outline::Outline;
use crate::markdown::words::name_key;
use crate::markdown::{link, literal};
use crate::model::identity::CATEGORY_KEYS;
use crate::model::settings::last_part;
use crate::model::wording::OwnSection;
use crate::model::{Kind, Property, Vocabulary};

impl Form {
    pub fn from_neighbours(new: &NewNote<'_>) -> Self {
        let mut form = Self::default();
        for (key, value) in new.neighbours.iter().flat_map(|neighbour| &neighbour.fields) {
            if form.fields.raw(key).is_none()
                && let Some(value) = shared_value(key, value, new)
            {
                form.fields.insert(key.clone(), value);
            }
        }
        let outlines: Vec<Outline> =
            new.neighbours.iter().map(|neighbour| Outline::read(&neighbour.body)).collect();
        let are_all_blank = new.neighbours.iter().all(|neighbour| neighbour.body.trim().is_empty());
        if are_all_blank || new.is_usual(|neighbour| neighbour.body.trim_start().starts_with("# ")) {
            form.title = Some(literal::inline(new.name));
        }
        // One note's headings may be about that note alone.
        let [first, _, ..] = outlines.as_slice() else { return form };
        for title in first.headings.iter().filter(|heading| heading.level == 2).map(|heading| &heading.title)
        {
            let is_new = form.sections.iter().all(|section| section.title != *title);
            let is_ours = matches!(OwnSection::titled(title), Some(own) if own != OwnSection::Summary);
            if is_new && !is_ours && outlines.iter().all(|outline| outline.section(title).is_some()) {
                form.sections.push(FormSection { title: title.clone(), text: format!("## {title}") });
            }
        }
        form
    }
}

/// What the new note gets under a key that one neighbour has, with `value`.
fn shared_value(key: &str, value: &Value, new: &NewNote<'_>) -> Option<Value> {
    if same_key(key, Property::Tags) || same_key(key, Property::Tag) {
        let tags = shared_tags(key, new);
        return match tags.as_slice() {
            [] => None,
            [only] if !value.is_array() => Some(only.as_str().into()),
            _ => Some(tags.into()),
        };
    }
    if same_key(key, Property::Type) || is_among(key, &CATEGORY_KEYS) {
        let means_kind = |item: &&Value| {
            let Some(word) = fields::text(item).map(|word| link::strip_links(&word)) else { return false };
            new.settings
                .kind_of_word(&word)
                .map_or_else(|| is_own_word_for_type(key, &word, new), |kind| kind == new.kind)
        };
        let word = fields::list(value).iter().find(means_kind)?;
        let is_usual = new.is_usual(|neighbour| neighbour.fields.list(key).contains(word));
        return is_usual.then(|| if value.is_array() { vec![word.clone()].into() } else { word.clone() });
    }
    if is_among(key, &CREATION_KEYS) {
        return new.is_usual(|neighbour| neighbour.fields.value(key).is_some()).then(|| new.today());
    }
    (value.is_string() && new.is_usual(|neighbour| neighbour.is_named_in(key))).then(|| new.name.into())
}

/// True for an unknown word that the folder is named after, as `Aufträge` is after `Auftrag`, or that several
/// people or quests all have as their type. Places are left out: even if all so far are towns, the next may
/// not be.
fn is_own_word_for_type(key: &str, word: &str, new: &NewNote<'_>) -> bool {
    let (word_key, folder) = (name_key(word), name_key(last_part(new.folder)));
    let has_word = |neighbour: &Neighbour| neighbour.fields.text(key).is_some_and(|other| other == word);
    let is_shared =
        new.neighbours.len() > 2 && new.all_agree(has_word) && !is_among(key, &["category", "categories"]);
    (!word_key.is_empty() && folder.starts_with(&word_key))
        || (is_shared && (new.kind.is_thread() || new.kind.is_person()))
}

/// The tags that say the type, and those that every neighbour has. `npc/major` and `npc/minor` give `npc`.
fn shared_tags(key: &str, new: &NewNote<'_>) -> Vec<String> {
    let mut shared: Vec<String> = Vec::new();
    let tags_of = |neighbour: &Neighbour| neighbour.fields.comma_list(key);
    let kind_of = |tag: &str| new.settings.kind_of_word(tag.trim_start_matches('#'));
    for tag in new.neighbours.iter().flat_map(tags_of) {
        let root = tag.split('/').next().unwrap_or_default();
        let says_kind = |tag: &str| kind_of(tag.rsplit('/').next().unwrap_or_default()) == Some(new.kind);
        // The neighbours may all be in one town, or all be allies, but the new note need not be.
        let is_detail = root != tag
            && !says_kind(root)
            && (Property::parse(root).is_some() || Kind::from_word(root).is_some() || root == "relationship");
        let is_under = |other: &String| other.split('/').next() == Some(root);
        let kept = if !is_detail && new.all_agree(|neighbour| tags_of(neighbour).contains(&tag))
            || (says_kind(&tag) || (new.kind == Kind::Session && says_kind(root)))
                && new.is_usual(|neighbour| tags_of(neighbour).contains(&tag))
        {
            &tag
        } else if says_kind(root) && new.is_usual(|neighbour| tags_of(neighbour).iter().any(is_under)) {
            root
        } else {
            continue;
        };
        if usable_tag(kept, new).is_some() && !shared.iter().any(|known| known == kept) {
            shared.push(kept.to_owned());
        }
    }
    // A root that only stood in for nested tags is not needed beside one of them.
    let roots: Vec<String> =
        shared.iter().filter_map(|tag| Some(tag.split_once('/')?.0.to_owned())).collect();
    shared.retain(|tag| !roots.contains(tag) || new.is_usual(|neighbour| tags_of(neighbour).contains(tag)));
    shared
}

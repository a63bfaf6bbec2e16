//! Works out the pattern of a note.

use super::index::NameIndex;
use super::pattern::{Name, Pattern};
use crate::engine::record::Record;
use crate::markdown::words::{is_unspaced, name_key};
use crate::search::Row;
use crate::search::proper_names::{Words, is_distinctive};
use crate::search::row::NameKind;

/// What follows one of these in a note's name describes it: "Holya - Townmaster", "Pip (ferryman)".
const DESCRIPTION_STARTS: [&str; 6] = [" - ", " – ", " — ", " (", ", ", ": "];

/// A note's name as the story would use it.
pub fn short_name(name: &str) -> &str {
    let end = DESCRIPTION_STARTS.iter().filter_map(|start| name.find(start)).min();
    end.filter(|&end| end > 0).map_or(name, |end| &name[..end])
}

impl NameIndex<'_> {
    pub fn pattern_of_note(&self, note: &Record) -> Pattern {
        let mut pattern = Pattern { note: Some(note.path.clone()), ..Pattern::default() };
        let Some(row) = self.view.row(&note.path) else { return pattern };
        let link_names = row.names().filter(|(how, _)| *how < NameKind::Trigger);
        pattern.link_keys = link_names.map(|(_, key)| key.to_owned()).collect();
        if self.view.is_gm() {
            pattern.link_keys.extend(row.true_names().map(str::to_owned));
        }
        let is_person = note.kind.is_person();
        let name = if is_person { short_name(&note.name) } else { &note.name };
        for spelling in [name, note.id()] {
            pattern.names.extend(self.whole_name(spelling, true));
        }
        if !self.is_shared(short_name(&note.name), row) && !note.kind.is_thread() {
            pattern.names.extend(self.whole_name(short_name(&note.name), true));
        }
        for other_name in self.other_names(row).iter().filter(|name| !self.is_shared(name, row)) {
            pattern.names.extend(self.whole_name(other_name, other_name.starts_with(char::is_uppercase)));
        }
        if is_person {
            self.add_parts_of_person(&mut pattern, name);
        }
        pattern.names.dedup_by(|a, b| a.words == b.words && a.needs_capital == b.needs_capital);
        pattern
    }

    /// A note's triggers, aliases and true names. An alias can be a disguise, so a character gets only their
    /// own.
    fn other_names(&self, row: &Row) -> Vec<String> {
        let Some(file) = self.view.campaign.file_of(row) else { return Vec::new() };
        let identity = self.view.campaign.identity_of(row, &file);
        let knows_aliases = self.view.character().is_none_or(|who| who.path == row.path);
        let aliases = if knows_aliases { &identity.aliases[..] } else { &[] };
        let true_names = if self.view.is_gm() { &identity.true_names[..] } else { &[] };
        [aliases, true_names, &identity.triggers].concat()
    }

    /// True if another note that this audience sees goes by the same name.
    fn is_shared(&self, name: &str, row: &Row) -> bool {
        self.view.campaign.named(&name_key(name)).iter().any(|(how, other)| {
            let is_known = *how != NameKind::Alias || self.view.character().is_none();
            other.path != row.path && is_known && self.view.can_see(other)
        })
    }

    /// Makes a [`Name`] of a whole spelling. With `is_proper`, a name of one word matches only when
    /// capitalised, so that "the sun rose" does not name Rose.
    pub fn whole_name(&self, spelling: &str, is_proper: bool) -> Option<Name> {
        let mut words = Words::read(spelling, &self.inflection).keys();
        if words.len() > 1 && words[0] == "the" {
            words.remove(0);
        }
        let has_case = spelling.contains(|c: char| c.is_lowercase() || c.is_uppercase());
        let needs_capital = is_proper && has_case && words.len() == 1;
        (!words.is_empty()).then(|| Name::new(spelling, words, needs_capital))
    }

    fn add_parts_of_person(&self, pattern: &mut Pattern, name: &str) {
        let words = Words::read(name, &self.inflection);
        if name.starts_with(is_unspaced) || words.words.is_empty() {
            return;
        }
        pattern.title = words.title(0);
        let indexes: Vec<usize> =
            (0..words.words.len()).filter(|&index| is_distinctive(&words.key(index))).collect();
        let keys: Vec<String> = indexes.iter().map(|&index| words.key(index)).collect();
        for (place, &index) in indexes.iter().enumerate() {
            let mut parts = vec![Name::part(words.spelling(index), &keys, place)];
            parts.extend(
                words.before_apostrophe(index).map(|head| Name::new(&head, vec![head.clone()], true)),
            );
            parts.retain(|part| {
                !self.is_part_of_other_note(&part.words[0], pattern)
                    && !self.usage(&part.words[0], &part.spelling).is_ordinary()
            });
            pattern.names.extend(parts);
        }
    }

    /// True if a word is in the name of someone else. Several notes on one person, such as "Aster Luferi -
    /// Sheet" and "Aster Luferi - Diary", count as the same person.
    pub fn is_part_of_other_note(&self, word: &str, pattern: &Pattern) -> bool {
        let own_row = pattern.note.as_ref().and_then(|path| self.view.row(path));
        let own_name = own_row.map(|row| name_key(short_name(row.name()))).unwrap_or_default();
        let is_someone_else = |row: &&Row| {
            let name = name_key(short_name(row.name()));
            let starts_with =
                |long: &str, short: &str| short.contains(' ') && long.starts_with(&format!("{short} "));
            let is_same_person =
                name == own_name || starts_with(&name, &own_name) || starts_with(&own_name, &name);
            self.view.can_see(row) && !is_same_person && name.split(' ').any(|other| other == word)
        };
        pattern.is_other_note(word, self.view)
            || self.view.campaign.people_with_name_part(word).iter().any(is_someone_else)
    }
}

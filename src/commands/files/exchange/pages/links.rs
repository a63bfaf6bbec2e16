//! Writes links from a page into the notes.

use std::collections::HashSet;
use std::ops::Range;

use crate::engine::record::Record;
use crate::engine::story::mentions::short_name;
use crate::engine::visibility::View;
use crate::engine::visibility::search::Searcher;
use crate::markdown::literal;
use crate::markdown::words::name_key;
use crate::model::Kind;
use crate::search::Row;

/// Obsidian cannot follow a link to a file whose path has one of these.
const UNLINKABLE: [char; 5] = ['#', '^', '|', '[', ']'];

pub struct Linker<'a> {
    view: &'a View<'a>,
    searcher: Searcher<'a>,
}

impl<'a> Linker<'a> {
    pub fn new(view: &'a View<'a>) -> Self {
        Self { view, searcher: view.searcher() }
    }

    /// The target of a link to the note at `path`. It is the whole path, because a bare name could lead to a
    /// secret note of the same name, or to the dashboard's own `Story`.
    pub fn target(&self, path: &str) -> Option<String> {
        let path = self.view.row(path).map_or(path, |row| self.view.source_path(row));
        let target = self.view.folder_in_obsidian_vault() + path.strip_suffix(".md").unwrap_or(path);
        (!target.contains(UNLINKABLE)).then_some(target)
    }

    /// A link that shows `label`, or only the label if no link can lead to `path`.
    pub fn to(&self, path: &str, label: &str) -> String {
        let label = literal::inline(&label.replace('[', "(").replace(']', ")").replace('|', "/"));
        match self.target(path) {
            Some(target) => format!("[[{target}|{label}]]"),
            None => label,
        }
    }

    pub fn note(&self, note: &Record) -> String {
        self.to(&note.path, &note.name) + &note.status_suffix()
    }

    /// Plain text as markdown, with a link at each name that has a note.
    pub fn prose(&self, text: &str) -> String {
        self.prose_once(text, &mut HashSet::new())
    }

    /// Like [`Self::prose`], for several lines. Each note is linked only where it is first named.
    pub fn lines(&self, texts: &[String]) -> Vec<String> {
        let mut linked = HashSet::new();
        texts.iter().map(|text| self.prose_once(text, &mut linked)).collect()
    }

    fn prose_once(&self, text: &str, linked: &mut HashSet<&'a str>) -> String {
        let mut names: Vec<(Range<usize>, &Row)> = Vec::new();
        for (row, name) in self.searcher.notes_named_in(text) {
            let start = name.as_ptr().addr() - text.as_ptr().addr();
            if self.is_worth_a_link(row) && is_name_of(row, name) {
                names.push((start..start + name.len(), row));
            }
        }
        names.sort_by_key(|(span, row)| (span.start, usize::MAX - span.end, !row.kind.is_person()));
        let (mut markdown, mut position) = (String::new(), 0);
        for (span, row) in names {
            if span.start >= position && linked.insert(&row.path) {
                markdown += &escaped(&text[position..span.start]);
                markdown += &self.to(&row.path, &text[span.clone()]);
                position = span.end;
            }
        }
        markdown + &escaped(&text[position..])
    }

    fn is_worth_a_link(&self, row: &Row) -> bool {
        !matches!(row.kind, Kind::Session | Kind::Index | Kind::Fact | Kind::Scene)
            && (self.view.is_gm() || !self.view.is_unplayed(row))
    }
}

/// True if `words` name the note. A trigger in lower case, such as "the docks", is only a topic, and "End"
/// alone does not name Mire's End.
fn is_name_of(row: &Row, words: &str) -> bool {
    let key = name_key(words);
    let is_whole_name = row.names().any(|(_, name)| name.trim_start_matches("the ") == key);
    let is_part_of_a_person =
        row.kind.is_person() && name_key(short_name(row.name())).split(' ').any(|part| part == key);
    !words.chars().all(|c| c.is_lowercase() || c == ' ')
        && (key.contains(' ') || is_whole_name || is_part_of_a_person)
}

/// Escapes markdown. It keeps the spaces at both ends, which separate the text from a link.
fn escaped(text: &str) -> String {
    let words = text.trim();
    let (before, after) = text.split_once(words).filter(|_| !words.is_empty()).unwrap_or((text, ""));
    // A `!` just before a link would make it an embed.
    let guard = if text.ends_with('!') { " " } else { "" };
    format!("{before}{}{after}{guard}", literal::inline(words))
}

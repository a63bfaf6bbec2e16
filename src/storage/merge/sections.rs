//! Merges a note's body section by section, so that two sides which each add a Chronicle get one.

use std::iter::Peekable;
use std::slice::Iter;

use super::lines::{self, Markers, TextKind};
use super::{Versions, keyed};
use crate::markdown::line_end;
use crate::markdown::outline::{Heading, Outline};
use crate::markdown::words::{name_key, words};
use crate::model::summary::ThreadSection;
use crate::model::time::Watch;

/// A heading and all that is under it. The body itself is a section with no heading.
#[derive(Clone, Default)]
struct Section {
    /// What the section is known by in all three versions.
    name: String,
    title: String,
    /// The blank lines above the heading.
    gap: String,
    heading: String,
    /// The text down to the next heading, without the blank lines at its end.
    text: String,
    children: Vec<Section>,
}

/// Merges three bodies, which consist of whole lines. `kind` is that of the note as a whole.
pub fn merge(bodies: Versions<&str>, kind: TextKind, markers: &Markers) -> String {
    // If the two sides moved a thread to different sections, git's merge would leave it in both.
    if kind != TextKind::Summary
        && let Some(merged) = lines::merge_cleanly(bodies)
    {
        return merged;
    }
    let mut trees = bodies.map(|body| Section::read(body, kind));
    follow_renames(&trees.base, &mut trees.ours);
    follow_renames(&trees.base, &mut trees.theirs);
    if kind == TextKind::Summary {
        follow_moves(&mut trees);
    }
    let endings = bodies.map(|body| split_gap(body).1);
    merge_section(trees.as_ref(), kind, markers) + endings.agreed().unwrap_or(endings.ours)
}

impl Section {
    fn read(body: &str, kind: TextKind) -> Self {
        let outline = Outline::read(body);
        let first_heading = outline.headings.first().map_or(body.len(), |heading| heading.span.start);
        let children = Self::read_below(0, &mut outline.headings.iter().peekable(), body, kind);
        Self { text: split_gap(&body[..first_heading]).0.to_owned(), children, ..Self::default() }
    }

    fn read_below(
        level: usize,
        headings: &mut Peekable<Iter<'_, Heading>>,
        body: &str,
        kind: TextKind,
    ) -> Vec<Self> {
        let mut sections = Vec::new();
        while let Some(heading) = headings.next_if(|heading| heading.level > level) {
            let text_start = line_end(body, heading.span.end.saturating_sub(1));
            let text_end = headings.peek().map_or(body.len(), |next| next.span.start).max(text_start);
            let name = if kind == TextKind::Summary { thread_of(&heading.title) } else { &heading.title };
            sections.push(Self {
                name: format!("{} {}", heading.level, name_key(name)),
                title: heading.title.clone(),
                gap: split_gap(&body[..heading.span.start]).1.to_owned(),
                heading: body[heading.span.start..text_start].to_owned(),
                text: split_gap(&body[text_start..text_end]).0.to_owned(),
                children: Self::read_below(heading.level, headings, body, kind),
            });
        }
        sections
    }

    /// All that is under the heading.
    fn contents(&self) -> String {
        self.children.iter().fold(self.text.clone(), |text, child| text + &child.whole())
    }

    fn whole(&self) -> String {
        format!("{}{}{}", self.gap, self.heading, self.contents())
    }

    fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The section that has a child with this name.
    fn parent_of(&self, name: &str) -> Option<&Self> {
        self.child(name)
            .map(|_| self)
            .or_else(|| self.children.iter().find_map(|child| child.parent_of(name)))
    }

    fn find_mut(&mut self, name: &str) -> Option<&mut Self> {
        if self.name == name {
            Some(self)
        } else {
            self.children.iter_mut().find_map(|child| child.find_mut(name))
        }
    }

    fn thread_names(&self) -> Vec<String> {
        let own_name = self.name.starts_with("3 ").then(|| self.name.clone());
        own_name.into_iter().chain(self.children.iter().flat_map(Self::thread_names)).collect()
    }
}

/// Splits off the blank lines at the end of `text`.
fn split_gap(text: &str) -> (&str, &str) {
    let filled = text.trim_end().len();
    text.split_at(if filled == 0 { 0 } else { line_end(text, filled) })
}

/// The part of a summary's heading that stays when the thread closes: `~~[[fare|The fare]]~~ (Session 3)`
/// gives `The fare`.
fn thread_of(title: &str) -> &str {
    let title = title.split("~~").nth(1).unwrap_or(title);
    title.rsplit('|').next().unwrap_or(title)
}

/// Gives a section whose title changed the name that it has in `base`. The section is recognised by its
/// contents, or by being the note's only `#` heading.
fn follow_renames(base: &Section, side: &mut Section) {
    let gone: Vec<&Section> = base.children.iter().filter(|old| side.child(&old.name).is_none()).collect();
    let is_only_child = base.children.len() == 1 && side.children.len() == 1;
    for section in &mut side.children {
        let is_same = |old: &&&Section| {
            let is_title_of_note =
                is_only_child && old.name.starts_with("1 ") && section.name.starts_with("1 ");
            is_title_of_note || (!old.contents().is_empty() && old.contents() == section.contents())
        };
        if base.child(&section.name).is_none()
            && let Some(old) = gone.iter().find(is_same)
        {
            section.name.clone_from(&old.name);
        }
        if let Some(old) = base.child(&section.name) {
            follow_renames(old, section);
        }
    }
}

/// Moves each thread's block to the same section in all three versions, so that its lines can be merged.
/// If the sides moved it to different sections, a closed thread stays closed.
fn follow_moves(trees: &mut Versions<Section>) {
    for name in trees.ours.thread_names() {
        let parents = trees.as_ref().map(|tree| tree.parent_of(&name));
        let (Some(ours), Some(theirs)) = (parents.ours, parents.theirs) else { continue };
        let is_closed =
            |section: &Section| ThreadSection::of_heading(&section.title) == Some(ThreadSection::Closed);
        let theirs_wins = parents.base.is_some_and(|base| base.name == ours.name)
            || (is_closed(theirs) && parents.base.is_none_or(|base| base.name != theirs.name));
        let (target, source) = if theirs_wins { (theirs, &trees.theirs) } else { (ours, &trees.ours) };
        let above_target = source.parent_of(&target.name).map(|section| section.name.clone());
        let empty_target = Section { children: Vec::new(), ..target.clone() };
        for tree in [&mut trees.base, &mut trees.ours, &mut trees.theirs] {
            move_block(tree, &name, &empty_target, above_target.as_deref().unwrap_or_default());
        }
    }
}

/// Does nothing, and returns `None`, if the block is in `target` already or there is no place for it.
fn move_block(tree: &mut Section, name: &str, target: &Section, above_target: &str) -> Option<()> {
    let parent = tree.parent_of(name).filter(|parent| parent.name != target.name)?;
    let (parent, block) = (parent.name.clone(), parent.child(name)?.clone());
    let is_new_section = tree.find_mut(&target.name).is_none();
    if is_new_section {
        tree.find_mut(above_target)?.children.push(target.clone());
    }
    tree.find_mut(&target.name)?.children.push(block);
    let siblings = &mut tree.find_mut(&parent)?.children;
    siblings.remove(siblings.iter().position(|sibling| sibling.name == name)?);
    Some(())
}

fn merge_section(versions: Versions<&Section>, outer_kind: TextKind, markers: &Markers) -> String {
    let kind = kind_under(&versions.ours.title).unwrap_or(outer_kind);
    let gaps = versions.map(|section| section.gap.as_str());
    let headings = versions.map(|section| section.heading.as_str());
    let mut merged = gaps.agreed().unwrap_or(gaps.ours).to_owned();
    merged +=
        &headings.agreed().map_or_else(|| markers.around(headings.ours, headings.theirs), str::to_owned);
    merged += &lines::merge(versions.map(|section| section.text.as_str()), kind, markers);

    let children = versions.map(|section| section.children.as_slice());
    let rank = |section: &Section| {
        lines::day_of(&section.title).or_else(|| Some(Watch::from_word(&section.title)? as i64))
    };
    let empty = Section::default();
    for child in keyed::line_up(children, |section| section.name.clone(), rank) {
        if child.ours.is_some() && child.theirs.is_some() {
            merged += &merge_section(child.map(|section| section.unwrap_or(&empty)), kind, markers);
            continue;
        }
        let texts = child.map(|section| section.map(Section::whole).unwrap_or_default());
        let kept = child.ours.or(child.theirs).unwrap_or(&empty);
        if let Some(agreed) = texts.as_ref().agreed() {
            merged += agreed;
        } else if kind_under(&kept.title).unwrap_or(kind) == TextKind::Log {
            // An undo took the heading away with its last line, while the other side added a line.
            let emptied = Section { text: String::new(), children: Vec::new(), ..kept.clone() };
            merged += &merge_section(child.map(|section| section.unwrap_or(&emptied)), kind, markers);
        } else {
            merged += &markers.around(&texts.ours, &texts.theirs);
        }
    }
    merged
}

fn kind_under(title: &str) -> Option<TextKind> {
    words(title).iter().find_map(|word| match word.as_str() {
        "chronicle" | "downtime" | "timeline" => Some(TextKind::Log),
        "transcript" => Some(TextKind::Transcript),
        _ => None,
    })
}

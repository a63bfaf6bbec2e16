//! Turns a page into its text, and into the account of what is in it.

use super::fit::{Address, Page, PieceState, Slot};
use super::item::{BriefItem, Line, Piece, Rank};
use super::section::Section;
use super::{Choice, Context, token_cache};
use crate::error::{Caller, Hint, hint};
use crate::markdown::outline::parse_heading_line;
use crate::markdown::{literal, plain};

/// The id of an entry that stands for several things.
pub const REST_ID: &str = "more";
const REST_WHY: &str = "counts what is not listed";
/// `omitted` lists this many items from one section. Any further ones share one entry.
const MAX_OMITTED: usize = 12;

/// Returns the item that ends a section with a count of what it does not list. The count is known only
/// when the page is printed, so this item reserves room for it.
pub fn rest_item(section: Section, caller: &Caller) -> BriefItem {
    BriefItem::new(section, REST_ID, REST_WHY).phrase(Rank::Name, rest_line(section, 1000, caller))
}

fn rest_line(section: Section, count: usize, caller: &Caller) -> String {
    let threads = hint::tool("list").on("type", "thread");
    let (noun, advice) = match section {
        Section::Waiting => ("proposal", hint::tool("review")),
        Section::Due => ("overdue thread", hint::tool("status")),
        Section::Promises => ("promise", threads),
        Section::Hidden => ("secret note", hint::shell("secrets --gm")),
        Section::LooseEnds => ("open question", hint::shell("status --json")),
        _ => ("open thread", threads),
    };
    let rest = plain::count_with_noun(count as u64, &format!("more {noun}"));
    Hint::from(format!("- And {rest}")).and(Hint::new("see {}", [advice])).render(caller) + "."
}

impl Page {
    pub(super) fn heading(&self, section: Section) -> String {
        match self.layout.subtitles.iter().find(|(subtitled, _)| *subtitled == section) {
            Some((_, subtitle)) => format!("### {} ({})", section.title(), plain::one_line(subtitle)),
            None => format!("### {}", section.title()),
        }
    }

    /// Returns the indices of the slots in the order of printing.
    fn slots_in_order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.slots.len()).collect();
        order.sort_by_key(|&index| {
            let (slot, section) = (&self.slots[index], self.slots[index].item.section);
            (if self.layout.is_for_gm { section.place_for_gm() } else { section as usize }, is_rest(slot))
        });
        order
    }

    /// Returns the printed part of an item's lines, which may be empty.
    fn item_text(&self, slot: &Slot) -> String {
        if !slot.is_printed() {
            return String::new();
        }
        if is_rest(slot) {
            let count = self.count_not_listed(slot.item.section);
            return if count == 0 {
                String::new()
            } else {
                rest_line(slot.item.section, count, &self.layout.caller)
            };
        }
        let lines =
            slot.item.lines.iter().zip(&slot.states).filter_map(|(line, states)| line_text(line, states));
        let lines: Vec<String> = slot.item.name_line.clone().into_iter().chain(lines).collect();
        plain::printable(&literal::as_typed(&lines.join("\n"))).replace("```", "'''")
    }

    fn count_not_listed(&self, section: Section) -> usize {
        let unlisted = self.layout.unlisted.iter().find(|(counted, _)| *counted == section);
        let in_section = (0..self.slots.len()).filter(|&slot| self.slots[slot].item.section == section);
        unlisted.map_or(0, |(_, count)| *count) + in_section.filter(|&slot| self.is_dropped(slot)).count()
    }

    /// True if a piece of the item had no room, and says something new.
    fn is_cut(&self, slot: usize) -> bool {
        let states = &self.slots[slot].states;
        let is_missed = |line: usize, piece: usize| {
            states[line][piece] == PieceState::Waiting && !self.repeats(Address { slot, line, piece })
        };
        (0..states.len()).any(|line| (0..states[line].len()).any(|piece| is_missed(line, piece)))
    }

    fn is_dropped(&self, slot: usize) -> bool {
        !self.slots[slot].is_printed() && !is_rest(&self.slots[slot]) && self.is_cut(slot)
    }

    fn footer(&self) -> String {
        if self.layout.omits_footer {
            return String::new();
        }
        let counted = || (0..self.slots.len()).filter(|&slot| !self.slots[slot].item.section.is_filler());
        let dropped = counted().filter(|&slot| self.is_dropped(slot)).count();
        let is_shortened = |&slot: &usize| self.slots[slot].is_printed() && self.is_cut(slot);
        let shortened = counted().filter(is_shortened).count();
        if dropped + shortened == 0 {
            return String::new();
        }
        format!("\n\n*For space: {dropped} left out, {shortened} shortened.*")
    }

    pub(super) fn text(&self) -> String {
        let mut text = String::new();
        let mut open_section = None;
        for slot in self.slots_in_order().into_iter().map(|index| &self.slots[index]) {
            let item_text = self.item_text(slot);
            if item_text.is_empty() {
                continue;
            }
            if open_section.replace(slot.item.section) != Some(slot.item.section) {
                text += if text.is_empty() { "" } else { "\n\n" };
                text += &self.heading(slot.item.section);
            }
            text += "\n";
            text += &item_text;
        }
        text + &self.footer()
    }

    /// Returns the brief. `skipped` is added to its list of what was left out.
    pub fn finish(mut self, skipped: Vec<Choice>) -> Context {
        let (text, tokens) = self.shrink_to_budget();
        let order = self.slots_in_order();
        let included = order.iter().filter_map(|&slot| self.included(slot)).collect();
        let mut omitted = Vec::new();
        for same_section in order.chunk_by(|&a, &b| self.slots[a].item.section == self.slots[b].item.section)
        {
            omitted.extend(self.omitted(same_section));
        }
        omitted.extend(skipped);
        Context { text, tokens, included, omitted, next_turn: self.layout.next_turn }
    }

    fn included(&self, slot: usize) -> Option<Choice> {
        let text = self.item_text(&self.slots[slot]);
        if text.is_empty() {
            return None;
        }
        let item = &self.slots[slot].item;
        let suffix = if self.is_cut(slot) { "; shortened to fit" } else { "" };
        let why = format!("{}{suffix}", item.why);
        Some(Choice { id: item.id.clone(), why, tokens: token_cache::count_line(&text) })
    }

    /// Returns the `omitted` entries for one section's unprinted items.
    fn omitted(&self, slots: &[usize]) -> Vec<Choice> {
        let mut choices = Vec::new();
        for &slot in
            slots.iter().filter(|&&slot| !self.slots[slot].is_printed() && !is_rest(&self.slots[slot]))
        {
            let item = &self.slots[slot].item;
            let verdict = if self.is_dropped(slot) { "no room in the budget" } else { "said already" };
            let first_line = &item.lines[0];
            let tokens =
                token_cache::count_line(&format!("{}{}", first_line.label, first_line.pieces[0].text));
            choices.push(Choice { id: item.id.clone(), why: format!("{}; {verdict}", item.why), tokens });
        }
        if choices.len() > MAX_OMITTED {
            let rest = choices.split_off(MAX_OMITTED);
            let why = format!("{} more for {}", rest.len(), self.slots[slots[0]].item.section.title());
            let tokens = rest.iter().map(|choice| choice.tokens).sum();
            choices.push(Choice { id: REST_ID.to_owned(), why, tokens });
        }
        choices
    }

    /// Takes back the latest pieces until the text fits with a line break after it, and returns the text
    /// and its tokens. The pieces' tokens were counted one by one, and their sum can be a little off.
    fn shrink_to_budget(&mut self) -> (String, usize) {
        loop {
            let text = self.text();
            let tokens = token_cache::count_page(&text);
            if tokens < self.budget {
                return (text, tokens);
            }
            if !self.take_back_last() {
                return (text, tokens);
            }
        }
    }
}

fn is_rest(slot: &Slot) -> bool {
    slot.item.why == REST_WHY
}

/// Returns a line's label and printed pieces, or None if it has none.
fn line_text(line: &Line, states: &[PieceState]) -> Option<String> {
    let last = states.iter().rposition(|&state| state == PieceState::Printed)?;
    let mut words = String::new();
    let mut has_gap = false;
    for (piece, &state) in line.pieces.iter().zip(states) {
        has_gap |= piece.is_after_gap;
        if state != PieceState::Printed {
            has_gap |= piece.is_quote;
            continue;
        }
        if !words.is_empty() {
            words += separator(&words, piece, has_gap);
        } else if has_gap && piece.rank == Rank::Recalled {
            words += "… ";
        }
        words += &piece.text;
        has_gap = false;
    }
    let stops_in_mid_sentence = line.pieces[last].is_quote
        && states.get(last + 1) == Some(&PieceState::Waiting)
        && words.ends_with(|c: char| c.is_alphanumeric() || c == ',');
    let is_cut_excerpt = line.pieces[last].rank == Rank::Recalled && last + 1 < states.len();
    let ellipsis = if stops_in_mid_sentence || is_cut_excerpt { " …" } else { "" };
    // A note's text must not pass for a heading of the brief, but a word such as `#1` stays whole.
    let words = literal::as_typed(&words);
    let is_heading = parse_heading_line(words.trim_start()).is_some();
    let words = if is_heading { words.trim_start_matches(['#', ' ']) } else { words.trim_start() };
    Some(format!("{}{words}{ellipsis}", line.label))
}

fn separator(before: &str, piece: &Piece, has_gap: bool) -> &'static str {
    if piece.text.starts_with([':', ',', ';', '.']) {
        return "";
    }
    if has_gap && piece.is_quote {
        return " … ";
    }
    if before.ends_with(['。', '！', '？']) { "" } else { " " }
}

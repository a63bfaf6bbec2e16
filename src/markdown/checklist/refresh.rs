//! Brings a checklist's questions up to date, and keeps every tick and every word that a person typed.

use super::line::{Checkbox, Role, checksum, without_ids};
use super::{Checklist, LABEL_FOR_NO};
use crate::markdown::plain::{one_line, printable};

const NOTHING_WAITS: &str = "*Nothing is waiting.*";

/// One thing to say yes or no to.
pub struct Question {
    /// ASCII letters and digits.
    pub key: String,
    /// The heading that it goes under.
    pub heading: String,
    /// One line of markdown, beside the box that says yes.
    pub label: String,
    /// Markdown, which is quoted below the label.
    pub details: String,
}

impl Question {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("- [ ] {}", without_ids(&one_line(&self.label)))];
        let details = without_ids(&printable(&self.details));
        lines.extend(details.lines().map(|line| format!("\t> {line}").trim_end().to_owned()));
        lines.push(format!("\t- [ ] {LABEL_FOR_NO} ^{}-{}", Role::No.word(), self.key));
        let checksum = checksum(lines.iter().map(String::as_str));
        lines[0] += &format!(" ^{}-{}-{checksum}", Role::Yes.word(), self.key);
        lines
    }
}

impl Checklist {
    /// Adds the `questions` that the note lacks, and renews the others where they stand. It removes any other
    /// question for which `is_outdated` holds. A question that has been answered or edited stays as it is.
    pub fn refresh(&mut self, questions: &[Question], is_outdated: impl Fn(&str) -> bool) {
        for key in self.open_keys() {
            let question = questions.iter().find(|question| question.key == key);
            if self.answer(&key).is_some() {
                continue;
            }
            match question {
                Some(question) => self.renew(question),
                None if is_outdated(&key) => drop(self.remove_if_untouched(&key)),
                None => {}
            }
        }
        for question in questions {
            if self.lines_of(&question.key, &[Role::Yes]).is_empty() {
                self.add(question);
            }
        }
        self.say_if_nothing_waits();
    }

    /// A question whose words are the same keeps the bullets and indents that an editor has given it.
    fn renew(&mut self, question: &Question) {
        let lines = question.lines();
        let Some(&first) = self.lines_of(&question.key, &[Role::Yes]).first() else { return };
        let old_lines = self.lines[self.block_at(first)].iter().map(String::as_str);
        if checksum(old_lines) != checksum(lines.iter().map(String::as_str))
            && let Some(at) = self.remove_if_untouched(&question.key)
        {
            self.insert(at, lines);
        }
    }

    fn add(&mut self, question: &Question) {
        let heading = format!("## {}", without_ids(&one_line(&question.heading)));
        let Some(start) = self.lines.iter().position(|line| line.trim() == heading) else {
            self.add_paragraph([heading, String::new()].into_iter().chain(question.lines()));
            return;
        };
        let is_heading = |line: &str| line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
        let section = (start + 1..self.lines.len()).take_while(|at| !is_heading(&self.lines[*at]));
        let is_box = |at: &usize| {
            self.lines[*at].starts_with(['-', '*', '+']) && Checkbox::find(&self.lines[*at]).is_some()
        };
        match section.filter(is_box).last() {
            Some(last) => self.insert(self.block_at(last).end, question.lines()),
            None => {
                let has_gap = self.lines.get(start + 1).is_some_and(|line| line.trim().is_empty());
                let at = start + 1 + usize::from(has_gap);
                let gap = self.lines.get(at).is_some_and(|line| !line.trim().is_empty()).then(String::new);
                self.insert(at, question.lines().into_iter().chain(gap));
            }
        }
    }

    fn add_paragraph(&mut self, lines: impl IntoIterator<Item = String>) {
        let gap = self.lines.last().is_some_and(|line| !line.trim().is_empty()).then(String::new);
        self.insert(self.lines.len(), gap.into_iter().chain(lines));
    }

    fn say_if_nothing_waits(&mut self) {
        let notice = self.lines.iter().position(|line| line.trim() == NOTHING_WAITS);
        match (notice, self.open_keys().is_empty()) {
            (None, true) => self.add_paragraph([NOTHING_WAITS.to_owned()]),
            (Some(at), false) => {
                let has_gap = at > 0 && self.lines[at - 1].trim().is_empty();
                self.lines.drain(at - usize::from(has_gap)..=at);
            }
            _ => {}
        }
    }
}

//! Keeps what a narrator says to itself, its scene plan and its thinking, out of the story.

const TAGS: [&str; 5] = ["plan", "scene_plan", "scene-plan", "think", "thinking"];

#[derive(Debug, Default)]
pub struct Parts {
    pub story: String,
    pub plan: String,
}

/// Sorts text as it arrives. An aside that is never closed runs to the end.
#[derive(Debug, Default)]
pub struct Sorter {
    parts: Parts,
    /// The tags that are open, outermost first.
    open: Vec<&'static str>,
    /// What may turn out to be a tag.
    held: String,
}

impl Sorter {
    /// Gives the part of the story that can be shown now.
    pub fn push(&mut self, text: &str) -> String {
        let mut shown = String::new();
        for c in text.chars() {
            if c == '<' {
                self.release(&mut shown);
            }
            self.held.push(c);
            let Some(inside) = self.held.strip_prefix('<').map(str::to_ascii_lowercase) else {
                self.release(&mut shown);
                continue;
            };
            // A tag may carry attributes, and ends on its line.
            let bare = inside.trim_start_matches('/');
            let (name, rest) = bare.split_at(bare.find([' ', '>']).unwrap_or(bare.len()));
            match TAGS.into_iter().find(|tag| *tag == name) {
                Some(tag) if rest.ends_with('>') => self.meet(tag, inside.starts_with('/')),
                Some(_) if c != '\n' && inside.len() < 200 => {}
                None if rest.is_empty()
                    && inside.len() < 20
                    && TAGS.iter().any(|tag| tag.starts_with(name)) => {}
                _ => self.release(&mut shown),
            }
        }
        shown
    }

    fn meet(&mut self, tag: &'static str, closes: bool) {
        self.held.clear();
        match self.open.iter().position(|open| *open == tag) {
            _ if !closes => return self.open.push(tag),
            Some(at) => self.open.truncate(at),
            // Some chat templates open the thinking themselves, so only its end arrives.
            None if tag.starts_with("think") => self.parts.plan += &std::mem::take(&mut self.parts.story),
            None => {}
        }
        self.parts.plan.push('\n');
    }

    fn release(&mut self, shown: &mut String) {
        if !self.open.is_empty() {
            self.parts.plan += &self.held;
        } else if !self.parts.story.is_empty() || !self.held.trim().is_empty() {
            self.parts.story += &self.held;
            *shown += &self.held;
        }
        self.held.clear();
    }

    pub fn finish(mut self) -> Parts {
        self.release(&mut String::new());
        Parts { story: self.parts.story.trim().to_owned(), plan: self.parts.plan.trim().to_owned() }
    }
}

pub fn split(text: &str) -> Parts {
    let mut sorter = Sorter::default();
    sorter.push(text);
    sorter.finish()
}

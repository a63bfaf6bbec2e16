//! Separates a narrator's story from its private text: its scene plan in `<plan>…</plan>`, and its thinking
//! in `<think>…</think>` or `<thought>…</thought>`.

use std::mem;

const PLAN_TAGS: [&str; 3] = ["plan", "scene_plan", "scene-plan"];
const THINKING_TAGS: [&str; 3] = ["think", "thinking", "thought"];
/// After a `<`, text this long is not a tag unless it has named one.
const MAX_TAG_NAME_BYTES: usize = 20;
/// The longest tag, attributes included.
const MAX_TAG_BYTES: usize = 200;

/// A narrator's reply in its two parts.
#[derive(Debug, Default)]
pub struct SplitReply {
    pub story: String,
    /// All the private text: the plan, and then the thinking.
    pub plan: String,
}

/// Splits a complete reply.
pub fn split(reply: &str) -> SplitReply {
    let mut splitter = Splitter::default();
    splitter.push(reply);
    splitter.finish()
}

/// Splits a reply as it arrives in pieces. A private tag that is never closed runs to the end.
#[derive(Debug, Default)]
pub struct Splitter {
    story: String,
    plan: String,
    thinking: String,
    /// How much of `story` has been returned for showing.
    shown_bytes: usize,
    /// True while what looks like story is expected to end in a bare `</think>`.
    is_holding_back: bool,
    has_seen_thinking_tag: bool,
    /// True if the reply had a `</think>` that nothing had opened.
    pub started_in_thought: bool,
    /// Outermost first.
    open_tags: Vec<&'static str>,
    /// Text that may still turn out to be a tag, such as `<pla`.
    pending: String,
}

/// What a piece of pending text is.
enum TagMatch {
    Opening(&'static str),
    Closing(&'static str),
    /// More text is needed to tell.
    Incomplete,
    NotATag,
}

impl Splitter {
    /// For a model whose replies start in the middle of its thinking. Nothing is shown until that has ended.
    pub fn holding_back() -> Self {
        Self { is_holding_back: true, ..Self::default() }
    }

    /// Takes the next piece of the reply. Returns the story text that can be shown because of it.
    pub fn push(&mut self, piece: &str) -> String {
        let had_shown_thinking = !self.started_in_thought && self.shown_bytes > 0;
        for c in piece.chars() {
            if c == '<' {
                self.flush_pending();
            }
            self.pending.push(c);
            match match_tag(&self.pending) {
                TagMatch::Opening(tag) => {
                    self.pending.clear();
                    self.open_tags.push(tag);
                    self.note_tag(tag);
                }
                TagMatch::Closing(tag) => {
                    self.pending.clear();
                    self.close(tag);
                    self.note_tag(tag);
                }
                TagMatch::Incomplete => {}
                TagMatch::NotATag => self.flush_pending(),
            }
        }
        if self.is_holding_back {
            return String::new();
        }
        let gap = if had_shown_thinking && self.started_in_thought { "\n\n" } else { "" };
        gap.to_owned() + &self.release()
    }

    /// Returns the story text that has not been shown, and holds back no more.
    pub fn release(&mut self) -> String {
        self.is_holding_back = false;
        let start = mem::replace(&mut self.shown_bytes, self.story.len());
        self.story[start..].to_owned()
    }

    /// Returns both parts, trimmed. Text that is still held back counts as thinking.
    pub fn finish(mut self) -> SplitReply {
        self.flush_pending();
        if self.is_holding_back {
            self.thinking += &mem::take(&mut self.story);
        }
        let plan = format!("{}\n{}", self.plan.trim(), self.thinking.trim());
        SplitReply { story: self.story.trim().to_owned(), plan: plan.trim().to_owned() }
    }

    fn note_tag(&mut self, tag: &str) {
        if THINKING_TAGS.contains(&tag) {
            self.has_seen_thinking_tag = true;
            self.is_holding_back = false;
        }
    }

    fn close(&mut self, tag: &str) {
        if let Some(depth) = self.open_tags.iter().position(|open| *open == tag) {
            self.destination().push('\n');
            self.open_tags.truncate(depth);
        } else if THINKING_TAGS.contains(&tag) && !self.has_seen_thinking_tag {
            // Some chat templates send the `<think>` themselves, so everything so far was thinking.
            self.thinking = mem::take(&mut self.story) + &mem::take(&mut self.plan);
            self.open_tags.clear();
            self.shown_bytes = 0;
            self.started_in_thought = true;
        }
    }

    /// The part that the next text belongs to.
    fn destination(&mut self) -> &mut String {
        match self.open_tags.first() {
            None => &mut self.story,
            Some(tag) if THINKING_TAGS.contains(tag) => &mut self.thinking,
            Some(_) => &mut self.plan,
        }
    }

    /// Moves the pending text to its part. Whitespace before a part's first word is dropped.
    fn flush_pending(&mut self) {
        let pending = mem::take(&mut self.pending);
        let destination = self.destination();
        if !destination.is_empty() || !pending.trim().is_empty() {
            *destination += &pending;
        }
    }
}

/// A tag may be in any letter case and may carry attributes, but must end on its own line.
fn match_tag(text: &str) -> TagMatch {
    let Some(inside) = text.strip_prefix('<').map(str::to_ascii_lowercase) else { return TagMatch::NotATag };
    let without_slash = inside.trim_start_matches('/');
    let (name, rest) = without_slash.split_at(without_slash.find([' ', '>']).unwrap_or(without_slash.len()));
    let tags = || PLAN_TAGS.into_iter().chain(THINKING_TAGS);
    let Some(tag) = tags().find(|tag| *tag == name) else {
        let may_become_tag =
            rest.is_empty() && inside.len() < MAX_TAG_NAME_BYTES && tags().any(|tag| tag.starts_with(name));
        return if may_become_tag { TagMatch::Incomplete } else { TagMatch::NotATag };
    };
    if rest.ends_with('>') {
        return if inside.starts_with('/') { TagMatch::Closing(tag) } else { TagMatch::Opening(tag) };
    }
    if inside.ends_with('\n') || inside.len() >= MAX_TAG_BYTES {
        return TagMatch::NotATag;
    }
    TagMatch::Incomplete
}

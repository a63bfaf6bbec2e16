//! Separates a narrator's story from its private text: its scene plan in `<plan>…</plan>`, and its thinking
//! in `<think>…</think>`.

use std::mem;

const PRIVATE_TAGS: [&str; 5] = ["plan", "scene_plan", "scene-plan", "think", "thinking"];
/// After a `<`, text this long is not a tag unless it has named one.
const MAX_TAG_NAME_BYTES: usize = 20;
/// The longest tag, attributes included.
const MAX_TAG_BYTES: usize = 200;

/// A narrator's reply in its two parts.
#[derive(Debug, Default)]
pub struct SplitReply {
    pub story: String,
    /// All the private text.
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
    reply: SplitReply,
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
    /// Takes the next piece of the reply. Returns the story text that can be shown because of it.
    pub fn push(&mut self, piece: &str) -> String {
        let mut new_story = String::new();
        for c in piece.chars() {
            if c == '<' {
                self.flush_pending(&mut new_story);
            }
            self.pending.push(c);
            match match_tag(&self.pending) {
                TagMatch::Opening(tag) => {
                    self.pending.clear();
                    self.open_tags.push(tag);
                }
                TagMatch::Closing(tag) => {
                    self.pending.clear();
                    self.close(tag);
                }
                TagMatch::Incomplete => {}
                TagMatch::NotATag => self.flush_pending(&mut new_story),
            }
        }
        new_story
    }

    /// Returns both parts, trimmed.
    pub fn finish(mut self) -> SplitReply {
        self.flush_pending(&mut String::new());
        SplitReply { story: self.reply.story.trim().to_owned(), plan: self.reply.plan.trim().to_owned() }
    }

    fn close(&mut self, tag: &str) {
        if let Some(depth) = self.open_tags.iter().position(|open| *open == tag) {
            self.open_tags.truncate(depth);
        } else if tag.starts_with("think") {
            // Some chat templates send the `<think>` themselves, so everything so far was thinking.
            self.reply.plan += &mem::take(&mut self.reply.story);
        }
        self.reply.plan.push('\n');
    }

    /// Moves the pending text to the plan, or to the story and `new_story`. Whitespace before the story is dropped.
    fn flush_pending(&mut self, new_story: &mut String) {
        if !self.open_tags.is_empty() {
            self.reply.plan += &self.pending;
        } else if !self.reply.story.is_empty() || !self.pending.trim().is_empty() {
            self.reply.story += &self.pending;
            *new_story += &self.pending;
        }
        self.pending.clear();
    }
}

/// A tag may be in any letter case and may carry attributes, but must end on its own line.
fn match_tag(text: &str) -> TagMatch {
    let Some(inside) = text.strip_prefix('<').map(str::to_ascii_lowercase) else { return TagMatch::NotATag };
    let without_slash = inside.trim_start_matches('/');
    let (name, rest) = without_slash.split_at(without_slash.find([' ', '>']).unwrap_or(without_slash.len()));
    let Some(tag) = PRIVATE_TAGS.into_iter().find(|tag| *tag == name) else {
        let may_become_tag = rest.is_empty()
            && inside.len() < MAX_TAG_NAME_BYTES
            && PRIVATE_TAGS.iter().any(|tag| tag.starts_with(name));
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

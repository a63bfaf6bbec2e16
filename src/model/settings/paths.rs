//! Takes paths apart, and matches them against the folders and files that the settings list.

use std::borrow::Cow;

use crate::markdown::link;
use crate::markdown::words::folded;

/// The folders that contain `path`, nearest first: `a/b/c.md` gives `a/b` and then `a`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    memchr::memrchr_iter(b'/', path.as_bytes()).map(|slash| &path[..slash])
}

/// The part of a path after its last `/`.
pub fn last_part(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |slash| &path[slash + 1..])
}

/// A folder or file in the settings. It is a path from the campaign's root, or a single name that
/// matches at any depth.
#[derive(Debug, Clone)]
pub struct PathPattern {
    /// As the settings write it, but with `/` between its parts and none at its ends.
    pub text: String,
    folded: String,
}

impl PathPattern {
    pub fn new(text: &str) -> Self {
        // Obsidian's property editor offers a link as soon as one types a note's name.
        let link = link::find(text).into_iter().find(|link| link.span.len() == text.len());
        let text = link.map_or_else(|| text.to_owned(), |link| link.target);
        let parts = text.trim_end_matches("*.md").trim_end_matches(['*', '/', '\\']).split(['/', '\\']);
        let parts: Vec<&str> =
            parts.map(str::trim).filter(|part| !matches!(*part, "" | "." | "**")).collect();
        let text = parts.join("/");
        Self { folded: folded(&text), text }
    }

    pub fn is_file(&self) -> bool {
        self.folded.ends_with(".md")
    }

    /// Letter case and accents are ignored, and the pattern may leave out `.md`.
    pub fn matches(&self, path: &str) -> bool {
        let path: Cow<'_, str> = if path.is_ascii() { path.into() } else { folded(path).into() };
        let is_same = |text: &str| text.eq_ignore_ascii_case(&self.folded);
        let is_match = |path: &str| is_same(path) || is_same(last_part(path));
        let stem = path.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("md"));
        is_match(&path) || stem.is_some_and(|(stem, _)| is_match(stem))
    }
}

//! Takes paths apart, and matches them against the folders and files that the settings list.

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
        let text = text.replace('\\', "/");
        let text = text.trim_start_matches("./").trim_end_matches('*').trim_matches('/');
        Self { text: text.to_owned(), folded: folded(text) }
    }

    pub fn is_file(&self) -> bool {
        self.folded.ends_with(".md")
    }

    /// Letter case and accents are ignored, and the pattern may leave out `.md`.
    pub fn matches(&self, path: &str) -> bool {
        let path = folded(path);
        let is_match = |path: &str| path == self.folded || last_part(path) == self.folded;
        is_match(&path) || path.strip_suffix(".md").is_some_and(is_match)
    }
}

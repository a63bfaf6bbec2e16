//! The lines such as `@@activate` with which an entry of a V3 card may start.

use super::keys::split_keys;

/// What an entry's decorators say about when it is called up. The others are about a prompt's layout.
#[derive(Debug, Default)]
pub struct Decorators {
    /// `@@activate`
    pub always: bool,
    /// `@@dont_activate`, which `@@activate` overrules.
    pub never: bool,
    pub additional_keys: Vec<String>,
    pub exclude_keys: Vec<String>,
    /// True if some line has no effect here.
    pub has_others: bool,
}

impl Decorators {
    /// A line with three `@` is a fallback: it counts only if the decorator that it follows is not known.
    /// Of two with one name, the first counts.
    pub fn read(lines: &[String]) -> Self {
        let mut read = Self::default();
        let mut needs_fallback = false;
        for line in lines {
            if line.starts_with("@@@") && !needs_fallback {
                continue;
            }
            let line = line.trim_start_matches('@');
            let (name, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            needs_fallback = false;
            match name {
                "activate" => read.always = true,
                "dont_activate" => read.never = true,
                "additional_keys" if read.additional_keys.is_empty() => {
                    read.additional_keys = split_keys(value)
                }
                "exclude_keys" if read.exclude_keys.is_empty() => read.exclude_keys = split_keys(value),
                _ => (needs_fallback, read.has_others) = (true, true),
            }
        }
        read.never &= !read.always;
        read
    }
}

/// Returns the decorators that `content` starts with, and the rest.
pub fn split(content: &str) -> (Vec<String>, String) {
    let lines: Vec<&str> = content.lines().collect();
    let (decorators, text) = lines.split_at(lines.iter().take_while(|line| line.starts_with("@@")).count());
    (decorators.iter().map(ToString::to_string).collect(), text.join("\n"))
}

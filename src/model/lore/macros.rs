//! The macros of character cards and lorebooks, such as `{{char}}` and `{{// a comment}}`.

use super::pattern;

/// What follows `{{` in a macro whose text is for the author alone.
const COMMENT_OPENINGS: [&str; 3] = ["//", "comment:", "hidden_key:"];
/// SillyTavern's comment of many lines runs from the first of these to the second.
const BLOCK_COMMENT: (&str, &str) = ("{{//}}", "{{///}}");
/// The macros of V1 cards, each with what it stands for.
const ANGLE_MACROS: [(&str, &str); 3] = [("<char>", "char"), ("<bot>", "char"), ("<user>", "user")];

/// Whom the macros stand for. A macro is left as it is if its name is `None`.
#[derive(Debug, Clone, Copy, Default)]
pub struct Names<'a> {
    pub character: Option<&'a str>,
    pub player: Option<&'a str>,
}

impl<'a> Names<'a> {
    pub fn fill(self, text: &str) -> String {
        let mut filled = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(start) = rest.find(['{', '<']) {
            filled += &rest[..start];
            let (length, replacement) = self.name_at(&rest[start..]).unwrap_or((1, &rest[start..=start]));
            filled += replacement;
            rest = &rest[start + length..];
        }
        filled + rest
    }

    /// How many bytes of names [`Self::fill`] would put in.
    pub fn growth(self, text: &str) -> usize {
        let macros = text.match_indices(['{', '<']).filter_map(|(start, _)| self.name_at(&text[start..]));
        macros.map(|(_, name)| name.len()).sum()
    }

    /// Like [`Self::fill`], but in a pattern a name matches only itself.
    pub fn fill_key(self, key: &str) -> String {
        if !pattern::is_pattern(key) {
            return self.fill(key);
        }
        let (character, player) = (self.character.map(pattern::escape), self.player.map(pattern::escape));
        Names { character: character.as_deref(), player: player.as_deref() }.fill(key)
    }

    /// The length of the macro that `text` starts with, and the name that it stands for.
    fn name_at(self, text: &str) -> Option<(usize, &'a str)> {
        let in_braces = |word: &'static str| {
            let rest = after(text.strip_prefix("{{")?.trim_start(), word)?.trim_start().strip_prefix("}}")?;
            Some((rest, word))
        };
        let in_angles = || ANGLE_MACROS.into_iter().find_map(|(mark, word)| Some((after(text, mark)?, word)));
        let (rest, word) = in_braces("char").or_else(|| in_braces("user")).or_else(in_angles)?;
        let name = if word == "char" { self.character } else { self.player };
        Some((text.len() - rest.len(), name?))
    }
}

/// True if the text has a macro for the card's character.
pub fn names_the_character(text: &str) -> bool {
    Names { character: Some(""), player: None }.fill(text) != text
}

/// Returns the text without its comment macros, and adds their words to `comments`.
pub fn take_comments(text: &str, comments: &mut Vec<String>) -> String {
    let text = take_block_comments(text, comments);
    let mut kept = String::with_capacity(text.len());
    // Where in `kept` each open macro starts. A comment may hold other macros.
    let mut open = Vec::new();
    let mut rest = text.as_str();
    while let Some(next) = rest.chars().next() {
        let is_opening = rest.starts_with("{{") && !rest.starts_with("{{{");
        let closed = if rest.starts_with("}}") { open.pop() } else { None };
        let length = if is_opening || closed.is_some() { 2 } else { next.len_utf8() };
        let (piece, following) = rest.split_at(length);
        rest = following;
        if is_opening {
            open.push(kept.len());
        } else if let Some(start) = closed
            && let Some(comment) = comment_in(&kept[start + 2..])
        {
            comments.push(comment.to_owned());
            kept.truncate(start);
            // Removing the comment must not leave a blank line or a double space.
            if kept.is_empty() || kept.ends_with('\n') {
                rest = rest.strip_prefix(['\n', ' ']).unwrap_or(rest);
            } else if kept.ends_with(' ') {
                rest = rest.strip_prefix(' ').unwrap_or(rest);
            }
            continue;
        }
        kept += piece;
    }
    kept
}

fn take_block_comments(text: &str, comments: &mut Vec<String>) -> String {
    let mut kept = String::new();
    let mut rest = text;
    while let Some((before, inside)) = rest.split_once(BLOCK_COMMENT.0)
        && let Some((comment, following)) = inside.split_once(BLOCK_COMMENT.1)
    {
        kept += before;
        comments.push(comment.to_owned());
        rest = following;
    }
    kept + rest
}

fn comment_in(inside: &str) -> Option<&str> {
    let inside = inside.trim_start();
    COMMENT_OPENINGS.into_iter().find_map(|opening| after(inside, opening))
}

/// The name of each macro in a text, such as `random` for `{{random:a,b}}`.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let macros = text.split("{{").skip(1).filter(|rest| rest.contains("}}"));
    let names =
        macros.filter_map(|rest| rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next());
    names.filter(|name| !name.is_empty())
}

/// What follows `prefix`, which may be in any letter case.
fn after<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

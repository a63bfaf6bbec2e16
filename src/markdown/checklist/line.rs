//! One line of a checklist: its box, and the block id that says what the box is for.

use std::ops::Range;

/// What a line is for. It is the first word of the line's block id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Yes,
    No,
    /// Says why a tick was not carried out.
    Remark,
    /// Belongs to a question that has been settled.
    Done,
}

impl Role {
    const ALL: [Self; 4] = [Self::Yes, Self::No, Self::Remark, Self::Done];

    pub fn word(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Remark => "why",
            Self::Done => "done",
        }
    }
}

/// A block id such as `^yes-KEY-CHECKSUM`. The checksum is of the text as it was generated.
pub struct LineId<'a> {
    pub role: Role,
    pub key: &'a str,
    pub checksum: &'a str,
    pub span: Range<usize>,
}

impl<'a> LineId<'a> {
    /// The last id in the line. It need not end the line, since people and plugins type after it.
    pub fn find(line: &'a str) -> Option<Self> {
        line.rmatch_indices('^').find_map(|(start, _)| {
            let id = line[start + 1..].split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()?;
            let mut parts = id.split('-');
            let (word, key) = (parts.next()?, parts.next().filter(|key| !key.is_empty())?);
            let role = Role::ALL.into_iter().find(|role| role.word() == word)?;
            let is_in_link = line[..start].ends_with('#');
            let checksum = parts.next().unwrap_or_default();
            (!is_in_link).then(|| Self { role, key, checksum, span: start..start + 1 + id.len() })
        })
    }
}

/// Breaks up anything in `text` that [`LineId::find`] would take for an id.
pub fn without_ids(text: &str) -> String {
    let broken = |text: String, role: Role| {
        text.replace(&format!("^{}-", role.word()), &format!("^\u{2060}{}-", role.word()))
    };
    Role::ALL.into_iter().fold(text.to_owned(), broken)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Empty,
    Ticked,
    /// `[-]`, or a line that is struck through. Task plugins cancel a task in both ways.
    Cancelled,
    /// A theme's or a plugin's own status, such as `[/]` or `[?]`.
    Other,
}

pub struct Checkbox {
    pub mark: Mark,
    /// Where the brackets and what they hold are in the line.
    pub span: Range<usize>,
}

impl Checkbox {
    /// The box that starts a line, after any indent, quote marks, bullet or number.
    pub fn find(line: &str) -> Option<Self> {
        let is_prefix = |c: char| c.is_whitespace() || c.is_ascii_digit() || "\u{feff}>-*+.)~".contains(c);
        let from_box = line.trim_start_matches(is_prefix);
        let (inside, words) = from_box.strip_prefix('[')?.split_once(']')?;
        let symbol = inside.trim().trim_end_matches('\u{fe0f}');
        if symbol.chars().count() > 1 || words.starts_with('(') {
            return None;
        }
        let start = line.len() - from_box.len();
        let is_struck = line[..start].contains("~~") || words.trim_start().starts_with("~~");
        let mark = match symbol {
            _ if is_struck => Mark::Cancelled,
            "" => Mark::Empty,
            // The same key gives `х` on a Cyrillic keyboard, and `ｘ` on a Japanese one.
            "x" | "X" | "х" | "Х" | "ｘ" | "Ｘ" | "✓" | "✔" | "✅" | "☑" => Mark::Ticked,
            "-" | "❌" => Mark::Cancelled,
            _ => Mark::Other,
        };
        Some(Self { mark, span: start..start + inside.len() + 2 })
    }
}

/// The white space that starts a line.
pub fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// A checksum of the words in `lines`. Ticks, ids, indents and line ends do not count.
pub fn checksum<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    for line in lines {
        let mut words = line.to_owned();
        if let Some(id) = LineId::find(line) {
            words.replace_range(id.span, "");
        }
        if let Some(checkbox) = Checkbox::find(&words) {
            words.replace_range(checkbox.span, "");
        }
        hasher.update(words.trim().trim_start_matches(['-', '*', '+']).trim().as_bytes());
    }
    format!("{:08x}", hasher.finalize())
}

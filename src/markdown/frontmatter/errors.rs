//! The ways in which a note can fail to parse, and how to fix each.

/// A part of a note that cannot be read.
#[derive(Debug, Clone)]
pub struct ParseError {
    pub kind: ParseErrorKind,
    /// Where it is, in bytes from the start of the note.
    pub offset: usize,
    /// The property at fault. It is `None` if the error concerns the whole note, and empty for a line that
    /// belongs to no property.
    pub key: Option<String>,
    /// Never quotes a value, because the value may be secret.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ParseErrorKind {
    /// A property is not valid YAML.
    InvalidYaml,
    DuplicateKey,
    /// A line of the frontmatter is not part of any property.
    StrayLine,
    /// The frontmatter has no closing `---`.
    Unclosed,
    /// The note has git's merge conflict markers.
    MergeConflict,
    TooLarge,
}

impl ParseErrorKind {
    /// The code under which `check` reports it.
    pub fn code(self) -> &'static str {
        match self {
            Self::MergeConflict => "conflict-markers",
            _ => "broken-frontmatter",
        }
    }

    /// Advice for the note's author.
    pub fn fix(self) -> &'static str {
        match self {
            Self::InvalidYaml => "put the value in quotes, or mend its indentation",
            Self::DuplicateKey => "keep one of the two",
            Self::StrayLine => "write it as `key: value`, or move it below the closing `---`",
            Self::Unclosed => "add a line with `---` after the last property",
            Self::MergeConflict => "finish the merge: keep one side and delete the markers",
            Self::TooLarge => "move long text into the body",
        }
    }
}

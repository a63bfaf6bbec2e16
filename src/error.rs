//! Errors and problems as data, so that the terminal, JSON and MCP all render the same facts.

pub mod hint;

use std::fmt;

use serde::Serialize;

pub use hint::{Caller, Hint};

/// The result of anything that Palimpsest can refuse.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Declares [`Code`] from a table of each code's variant, name, exit status and meaning.
macro_rules! codes {
    ($($variant:ident $name:literal $exit:literal $meaning:literal,)*) => {
        /// Why a request was refused.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &'static [Code] = &[$(Code::$variant,)*];

            /// The spelling used in JSON and on the terminal.
            pub fn as_str(self) -> &'static str {
                match self { $(Code::$variant => $name,)* }
            }

            /// The exit status of a command that fails with this code.
            pub fn exit_status(self) -> u8 {
                match self { $(Code::$variant => $exit,)* }
            }

            /// One sentence on what the code means.
            pub fn meaning(self) -> &'static str {
                match self { $(Code::$variant => $meaning,)* }
            }
        }
    };
}

codes! {
    Usage "usage" 2 "An argument is missing, unknown or of the wrong type.",
    UnknownTool "unknown-tool" 2 "No tool has that name.",
    NoCampaign "no-campaign" 1 "No campaign folder was found, or more than one.",
    BadSettings "bad-settings" 1 "`palimpsest.md` cannot be trusted as it stands.",
    NewerFormat "newer-format" 1 "The campaign was written by a newer Palimpsest.",
    UnknownName "unknown-name" 1 "Nothing that the caller may see has that name.",
    AmbiguousName "ambiguous-name" 1 "More than one note has that name.",
    NameTaken "name-taken" 1 "A note goes by that name already.",
    PathTaken "path-taken" 1 "A file or folder is in the way.",
    InvalidValue "invalid-value" 1 "A value does not fit its field.",
    WrongTool "wrong-tool" 1 "That field is changed by a tool of its own.",
    BrokenNote "broken-note" 1 "A file must be mended by hand before it can be changed.",
    NotEnough "not-enough" 1 "More would be spent than is held.",
    NotHeld "not-held" 1 "The item is not where the call says it is.",
    RuledOut "ruled-out" 1 "The story as it stands rules the change out.",
    Forbidden "forbidden" 1 "The caller's audience or the review policy rules the call out.",
    NothingToUndo "nothing-to-undo" 1 "There is no event to undo or redo.",
    UnknownEvent "unknown-event" 1 "No event, turn or proposal has that id.",
    UndoConflict "undo-conflict" 1 "A value has changed since the event, or a later event rests on it.",
    BadProposal "bad-proposal" 1 "A proposal is damaged, or no longer fits the campaign.",
    BudgetTooSmall "budget-too-small" 1 "The budget cannot hold the essentials of a context.",
    TooLarge "too-large" 1 "An input is past one of the limits.",
    UnsafePath "unsafe-path" 1 "A stored path leads out of the campaign.",
    GitFailed "git-failed" 1 "Git refused, or the campaign is not in a repository.",
    NoEndpoint "no-endpoint" 2 "No chat endpoint has been set, or its URL cannot be used.",
    ModelFailed "model-failed" 4 "The chat endpoint failed, or gave nothing usable after several tries.",
    Busy "busy" 3 "Another process holds the campaign; try again.",
    Changed "changed" 3 "A file changed during the write; try again.",
    Io "io" 4 "The disk refused a read or a write.",
}

/// Why a request failed. Nothing has been changed when one is returned.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Error(Box<ErrorDetails>);

/// Boxed inside [`Error`], so that a `Result` stays small.
#[derive(Debug, Clone, PartialEq, Serialize)]
struct ErrorDetails {
    code: Code,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    /// What `hint` was rendered from.
    #[serde(skip)]
    advice: Hint,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    argument: Option<String>,
    /// How many bytes at the start of `message` say what was being done.
    #[serde(skip)]
    context_len: usize,
}

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(ErrorDetails {
            code,
            message: message.into(),
            hint: None,
            advice: Hint::default(),
            candidates: Vec::new(),
            path: None,
            line: None,
            argument: None,
            context_len: 0,
        }))
    }

    /// An error such as `cannot read notes/a.md: permission denied`, where `action` is `read`.
    pub(crate) fn io(action: &str, path: impl fmt::Display, cause: &std::io::Error) -> Self {
        let hint = if cause.kind() == std::io::ErrorKind::ResourceBusy {
            "close it in that program, or let your sync or backup finish, and try again"
        } else {
            "check the file's permissions and the free space on its disk"
        };
        Self::new(Code::Io, format!("cannot {action} {path}: {cause}")).with_hint(hint)
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<Hint>) -> Self {
        self.0.advice = hint.into();
        self.for_caller(&Caller::Shell)
    }

    /// The same error, with its hint in the syntax of `caller`.
    pub(crate) fn for_caller(mut self, caller: &Caller) -> Self {
        self.0.hint = Some(self.0.advice.render(caller)).filter(|hint| !hint.is_empty());
        self
    }

    /// The hint as data, to build another from.
    pub(crate) fn advice(&self) -> Hint {
        self.0.advice.clone()
    }

    pub(crate) fn with_candidates(mut self, candidates: Vec<String>) -> Self {
        self.0.candidates = candidates;
        self
    }

    /// Names the file at fault, unless one is named already.
    pub(crate) fn in_file(mut self, path: &str) -> Self {
        self.0.path.get_or_insert_with(|| path.to_owned());
        self
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Names the argument at fault, unless one is named already.
    pub(crate) fn in_argument(mut self, argument: &str) -> Self {
        self.0.argument.get_or_insert_with(|| argument.to_owned());
        self
    }

    /// Puts `context` and a colon in front of the message.
    pub(crate) fn during(mut self, context: impl fmt::Display) -> Self {
        let context = format!("{context}: ");
        self.0.context_len += context.len();
        self.0.message.insert_str(0, &context);
        self
    }

    /// Says that the error came after these events were committed, so that no one repeats the write.
    /// With no events the error is unchanged.
    pub(crate) fn after_commit(self, events: impl Iterator<Item = impl fmt::Display>) -> Self {
        let events: Vec<String> = events.map(|event| event.to_string()).collect();
        if events.is_empty() {
            return self;
        }
        let hint = Hint::from("do not repeat it")
            .joined(", ", Hint::new("since {} has it", [hint::tool("log")]))
            .and(self.advice());
        self.during(format_args!("the change was committed and stands (event {})", events.join(", ")))
            .with_hint(hint)
    }

    /// The message without what [`Self::during`] put in front of it.
    #[cfg(feature = "llm")]
    pub(crate) fn cause(&self) -> &str {
        &self.0.message[self.0.context_len..]
    }

    /// The file, the message and the hint, for a place that shows only one line.
    #[cfg(feature = "serve")]
    pub(crate) fn in_one_line(&self) -> String {
        let hint = self.hint().map(|hint| format!("; {hint}")).unwrap_or_default();
        format!("{}{hint}", self.message_with_place()).replace('\n', " ")
    }

    /// The message, after its file and line if it has them.
    #[cfg(feature = "cli")]
    pub(crate) fn message_with_place(&self) -> String {
        match (self.path(), self.line()) {
            (Some(path), Some(line)) => format!("{path}:{line}: {}", self.message()),
            (Some(path), None) => format!("{path}: {}", self.message()),
            (None, _) => self.message().to_owned(),
        }
    }

    /// The kind of error.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// What the caller may have meant.
    pub fn candidates(&self) -> &[String] {
        &self.0.candidates
    }

    /// The file at fault, relative to the campaign.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The argument at fault, by its JSON name.
    pub fn argument(&self) -> Option<&str> {
        self.0.argument.as_deref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error[{}]: {}", self.code().as_str(), self.message())?;
        match (self.path(), self.argument()) {
            (Some(path), _) => write_location(f, path, self.line())?,
            (None, Some(argument)) => write!(f, "\n --> argument `{argument}`")?,
            (None, None) => {}
        }
        if let Some(hint) = self.hint() {
            write!(f, "\nhint: {hint}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

fn write_location(f: &mut fmt::Formatter<'_>, path: &str, line: Option<usize>) -> fmt::Result {
    match line {
        Some(line) => write!(f, "\n --> {path}:{line}"),
        None => write!(f, "\n --> {path}"),
    }
}

/// How much a [`Problem`] matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The campaign contradicts itself, or part of it cannot be read.
    Error,
    /// Worth a look.
    Warning,
}

/// Something wrong in the campaign that did not stop the request.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// The kind of problem, such as `broken-frontmatter`.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// The file, relative to the campaign; empty for a warning about the call itself.
    pub path: String,
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
    /// The line's text, without what the caller may not see. Only `check` fills it in.
    pub excerpt: String,
    /// What to do about it.
    pub fix: String,
    /// What `fix` was rendered from.
    #[serde(skip)]
    pub(crate) advice: Hint,
}

impl Problem {
    pub(crate) fn warning(code: &str, path: &str, line: usize, message: impl Into<String>) -> Self {
        Self {
            code: code.to_owned(),
            severity: Severity::Warning,
            path: path.to_owned(),
            line,
            message: message.into(),
            excerpt: String::new(),
            fix: String::new(),
            advice: Hint::default(),
        }
    }

    /// A warning about the call itself, with no file or line.
    pub(crate) fn remark(code: String, message: String) -> Self {
        Self::warning(&code, "", 0, message)
    }

    pub(crate) fn with_fix(mut self, fix: impl Into<Hint>) -> Self {
        self.advice = fix.into();
        self.render_fix(&Caller::Shell);
        self
    }

    /// Adds another way to mend it.
    pub(crate) fn add_fix(&mut self, fix: Hint) {
        self.advice = std::mem::take(&mut self.advice).and(fix);
        self.render_fix(&Caller::Shell);
    }

    /// Spells the fix in the syntax of `caller`.
    pub(crate) fn render_fix(&mut self, caller: &Caller) {
        self.fix = self.advice.render(caller);
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
        };
        write!(f, "{severity}[{}]: {}", self.code, self.message)?;
        if !self.path.is_empty() {
            write_location(f, &self.path, Some(self.line))?;
        }
        if !self.excerpt.is_empty() {
            write!(f, "\n  | {}", self.excerpt)?;
        }
        if !self.fix.is_empty() {
            write!(f, "\nfix: {}", self.fix)?;
        }
        Ok(())
    }
}

//! Advice that refers to tools and arguments as data, so that each caller reads it in its own syntax.

use std::sync::Arc;

use serde_json::Value;

/// How a caller reaches the tools. A hint names only what the caller can use, in the caller's own syntax.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caller {
    /// Has every command, and reads `move-item --from`.
    #[default]
    Shell,
    /// Has the tools of these names, and reads `move_item` with `from`.
    Tools(Arc<[String]>),
    /// A model that only narrates, or reads the state from a turn. It calls no tool.
    Reader,
}

impl Caller {
    /// True if the caller can call `tool`, which is spelt with `_`.
    pub(crate) fn has(&self, tool: &str) -> bool {
        match self {
            Self::Shell => true,
            Self::Tools(names) => names.iter().any(|name| name == tool),
            Self::Reader => false,
        }
    }
}

/// What a clause of a hint refers to.
#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Words(String),
    Tool(&'static str, Vec<Argument>),
    Argument(Argument),
    /// A command or an option, such as `--gm`, that exists only on the command line.
    Shell(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Argument {
    name: String,
    /// Null if the hint gives no value.
    value: Value,
    is_positional: bool,
}

/// A tool, by its name with `_`.
pub fn tool(name: &'static str) -> Term {
    Term::Tool(name, Vec::new())
}

/// An argument of the call that was made, which the command line takes as a flag.
pub fn argument(name: &str) -> Term {
    Term::Argument(Argument { name: name.to_owned(), value: Value::Null, is_positional: false })
}

/// Something that only a shell can type.
pub fn shell(text: impl Into<String>) -> Term {
    Term::Shell(text.into())
}

/// Text that is the same for every caller, such as a name.
pub fn words(text: impl Into<String>) -> Term {
    Term::Words(text.into())
}

/// Advice to do something with `--gm`, which a model over MCP cannot add to a call.
pub fn needs_gm(template: &'static str) -> Hint {
    Hint::new(template, [shell("--gm")]).otherwise("tell the GM what you wanted")
}

impl Term {
    /// Adds an argument that the command line takes without a flag.
    pub fn on(self, name: &str, value: impl Into<Value>) -> Self {
        self.adding(Argument { name: name.to_owned(), value: value.into(), is_positional: true })
    }

    /// Adds an argument with a value.
    pub fn with(self, name: &str, value: impl Into<Value>) -> Self {
        self.adding(Argument { name: name.to_owned(), value: value.into(), is_positional: false })
    }

    /// Adds an argument by its name alone.
    pub fn flag(self, name: &str) -> Self {
        self.with(name, Value::Null)
    }

    /// Adds `set`, with one property.
    pub fn setting(self, path: &str, value: impl Into<Value>) -> Self {
        self.with("set", Value::from_iter([(path, value)]))
    }

    fn adding(mut self, argument: Argument) -> Self {
        if let Self::Tool(_, arguments) = &mut self {
            arguments.push(argument);
        }
        self
    }

    /// `None` if the caller does not have what the term refers to.
    fn render(&self, caller: &Caller) -> Option<String> {
        let is_shell = *caller == Caller::Shell;
        match self {
            Self::Words(text) => Some(text.clone()),
            Self::Shell(text) => is_shell.then(|| format!("`{text}`")),
            Self::Argument(argument) if is_shell => Some(format!("`{}`", argument.for_shell())),
            Self::Argument(argument) => Some(argument.for_json()),
            Self::Tool(name, _) if !caller.has(name) => None,
            Self::Tool(name, arguments) if is_shell => {
                let mut line = vec![name.replace('_', "-")];
                line.extend(arguments.iter().map(Argument::for_shell));
                Some(format!("`{}`", line.join(" ")))
            }
            Self::Tool(name, arguments) if arguments.is_empty() => Some(format!("`{name}`")),
            Self::Tool(name, arguments) => {
                let arguments: Vec<String> = arguments.iter().map(Argument::for_json).collect();
                Some(format!("`{name}` with {}", arguments.join(" and ")))
            }
        }
    }
}

impl Argument {
    fn for_shell(&self) -> String {
        let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let flag = format!("--{}", self.name.replace('_', "-"));
        let values: Vec<String> = match &self.value {
            Value::Null => return flag,
            Value::Object(map) => map.iter().map(|(path, value)| format!("{path}={}", bare(value))).collect(),
            value => vec![bare(value)],
        };
        let word = |value: &String| {
            let quoted = shlex::try_quote(value).ok().filter(|_| value.contains([' ', '\'']));
            let value = quoted.as_deref().unwrap_or(value);
            if self.is_positional { value.to_owned() } else { format!("{flag} {value}") }
        };
        values.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    fn for_json(&self) -> String {
        match &self.value {
            Value::Null => format!("`{}`", self.name),
            value => format!("`{}: {value}`", self.name),
        }
    }
}

/// What to do about something, in clauses. A clause is left out for a caller who lacks what it refers to.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hint {
    clauses: Vec<Clause>,
    fallback: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq)]
struct Clause {
    /// The text that separates this clause from the one before it.
    joiner: &'static str,
    template: &'static str,
    terms: Vec<Term>,
}

impl<T: Into<String>> From<T> for Hint {
    fn from(text: T) -> Self {
        Self::new("{}", [words(text)])
    }
}

impl Hint {
    /// One clause. Each `{}` in `template` stands for the next of `terms`.
    pub fn new(template: &'static str, terms: impl IntoIterator<Item = Term>) -> Self {
        let clause = Clause { joiner: "", template, terms: terms.into_iter().collect() };
        Self { clauses: vec![clause], fallback: None }
    }

    /// Adds `next` after a semicolon.
    pub fn and(self, next: impl Into<Self>) -> Self {
        self.joined("; ", next.into())
    }

    /// Adds `next` after ", or".
    pub fn or(self, next: impl Into<Self>) -> Self {
        self.joined(", or ", next.into())
    }

    /// Adds `next` after `joiner`.
    pub fn joined(mut self, joiner: &'static str, mut next: Self) -> Self {
        if let Some(first) = next.clauses.first_mut() {
            first.joiner = joiner;
        }
        self.clauses.append(&mut next.clauses);
        self
    }

    /// What to say to a caller for whom every clause is left out.
    pub fn otherwise(self, fallback: &'static str) -> Self {
        Self { fallback: Some(fallback), ..self }
    }

    /// The hint in the caller's syntax. It is empty if none of it applies to them.
    pub fn render(&self, caller: &Caller) -> String {
        let mut text = String::new();
        for clause in &self.clauses {
            let Some(rendered) = clause.render(caller) else { continue };
            if !text.is_empty() {
                text += clause.joiner;
            }
            text += &rendered;
        }
        if text.is_empty() { self.fallback.unwrap_or_default().to_owned() } else { text }
    }
}

impl Clause {
    fn render(&self, caller: &Caller) -> Option<String> {
        let mut pieces = self.template.split("{}");
        let mut text = pieces.next()?.to_owned();
        for (term, piece) in self.terms.iter().zip(pieces) {
            text += &term.render(caller)?;
            text += piece;
        }
        Some(text)
    }
}

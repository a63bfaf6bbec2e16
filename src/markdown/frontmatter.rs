//! Finds the frontmatter and reads it: whole if it parses, else key by key.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::secret_words::SecretRules;
use super::{Fields, bom_len, fields, indent_of, line_end, lines, yaml};

const MAX_FRONTMATTER: usize = 256 << 10;

#[derive(Debug, Default)]
pub struct Frontmatter {
    pub yaml: Option<Range<usize>>,
    pub body_start: usize,
    pub entries: Vec<PropertySource>,
    pub fields: Fields,
    pub flaws: Vec<Flaw>,
}

/// One top-level property: its whole lines, without the blank and comment lines after them.
#[derive(Debug, Clone)]
pub struct PropertySource {
    pub key: String,
    pub span: Range<usize>,
    /// Just past the key's colon.
    pub value_start: usize,
}

/// Something in a note that cannot be read. The message never quotes a value, which may be secret.
#[derive(Debug, Clone)]
pub struct Flaw {
    pub kind: FlawKind,
    pub offset: usize,
    /// The property at fault; without one, the whole note is.
    pub key: Option<String>,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FlawKind {
    Broken,
    Duplicate,
    Stray,
    Unclosed,
    Conflict,
    Oversized,
}

impl FlawKind {
    pub fn code(self) -> &'static str {
        match self {
            Self::Conflict => "conflict-markers",
            _ => "broken-frontmatter",
        }
    }

    pub fn fix(self) -> &'static str {
        match self {
            Self::Broken => "put the value in quotes, or mend its indentation",
            Self::Duplicate => "keep one of the two",
            Self::Stray => "write it as `key: value`, or move it below the closing `---`",
            Self::Unclosed => "add a line with `---` after the last property",
            Self::Conflict => "finish the merge: keep one side and delete the markers",
            Self::Oversized => "move long text into the body",
        }
    }
}

pub fn read(text: &str) -> Frontmatter {
    let mut front = Frontmatter { body_start: bom_len(text), ..Frontmatter::default() };
    if let Some(offset) = conflict_marker(text) {
        front.flaw(FlawKind::Conflict, offset, None, "the note has merge conflict markers".into());
    }
    let Some(start) = opening_fence(text) else { return front };
    let closing = lines(&text[start..]).find(|(_, line)| line.trim_end() == "---");
    let closing = closing.filter(|(at, _)| !runs_into_body(&text[start..start + at]));
    let span = match closing {
        Some((at, line)) => {
            front.yaml = Some(start..start + at);
            front.body_start = start + at + line.len();
            start..start + at
        }
        // Still read, so that `secret: true` and `gm_` properties keep their meaning.
        None => match unclosed_end(text, start) {
            Some(end) => {
                let message = "the frontmatter's opening `---` is never closed";
                front.flaw(FlawKind::Unclosed, 0, None, message.into());
                front.body_start = end;
                start..end
            }
            None => return front,
        },
    };
    front.entries = split(text, span.clone());
    if span.len() > MAX_FRONTMATTER {
        let message = "the frontmatter is past the limit of 256 KiB";
        front.flaw(FlawKind::Oversized, 0, None, message.into());
        return front;
    }
    match yaml::parse(&text[span.clone()]) {
        Ok(Value::Object(fields)) => front.adopt(fields),
        Ok(Value::Null) => {}
        // Key by key, the aliases would only look unknown.
        Err(cause) if cause.contains("100,000") || cause.contains("repetition limit") => {
            front.flaw(
                FlawKind::Oversized,
                0,
                None,
                "the frontmatter is past the limit of 100,000 nodes".into(),
            );
            front.salvage(text, span);
        }
        _ => front.salvage(text, span),
    }
    front.flag_duplicates();
    front
}

impl Frontmatter {
    /// True if reading `new_text`, which was edited from `edit_start` on, would give the same result.
    pub fn is_unchanged_by_edit(&self, edit_start: usize, new_text: &str) -> bool {
        self.yaml.is_some()
            && edit_start >= self.body_start
            // A closing fence with no line ending would run into text that is added after it.
            && new_text[..self.body_start].ends_with('\n')
            // Conflict markers are the one thing that is looked for in the body too.
            && self.flaws.iter().all(|error| error.kind != FlawKind::Conflict)
            && conflict_marker(new_text).is_none()
    }

    fn flaw(&mut self, kind: FlawKind, offset: usize, key: Option<&str>, message: String) {
        self.flaws.push(Flaw { kind, offset, key: key.map(str::to_owned), message });
    }

    fn adopt(&mut self, fields: Fields) {
        // A line inside a quoted or bracketed value can look like a key.
        let mut entries: Vec<PropertySource> = Vec::new();
        for entry in self.entries.drain(..) {
            match entries.last_mut() {
                Some(last) if !fields.contains_key(&entry.key) => last.span.end = entry.span.end,
                _ => entries.push(entry),
            }
        }
        self.entries = entries;
        self.fields = fields;
    }

    fn salvage(&mut self, text: &str, span: Range<usize>) {
        let first = self.entries.first().map_or(span.end, |entry| entry.span.start);
        let mut strays: Vec<usize> = lines(&text[span.start..first])
            .find(|(_, line)| !is_filler(line))
            .map(|(at, _)| span.start + at)
            .into_iter()
            .collect();
        for mut entry in std::mem::take(&mut self.entries) {
            let source = &text[entry.span.clone()];
            let value = read_entry(source).or_else(|cause| {
                let stray = lines(source).skip(1).find(|(_, line)| is_stray(line));
                let (at, _) = stray.ok_or(cause)?;
                let value = read_entry(&source[..at])?;
                entry.span.end = entry.span.start + at;
                strays.push(entry.span.end);
                Ok::<_, String>(value)
            });
            match value {
                Ok(value) => drop(self.fields.entry(entry.key.clone()).or_insert(value)),
                Err(cause) => {
                    let message = format!("`{}` cannot be read: {}", entry.key, unquoting(&cause));
                    self.flaw(FlawKind::Broken, entry.span.start, Some(&entry.key), message);
                }
            }
            self.entries.push(entry);
        }
        if self.flaws.iter().all(|flaw| flaw.kind != FlawKind::Conflict) {
            for offset in strays {
                self.flaw(FlawKind::Stray, offset, Some(""), "this line is not a property".into());
            }
        }
    }

    fn flag_duplicates(&mut self) {
        let mut seen = HashMap::new();
        let twice: Vec<PropertySource> = (self.entries.iter())
            .filter(|entry| seen.insert(fields::plain_key(&entry.key), ()).is_some())
            .cloned()
            .collect();
        for entry in twice {
            let message = format!("`{}` is there twice (a duplicate key)", entry.key);
            self.flaw(FlawKind::Duplicate, entry.span.start, Some(&entry.key), message);
        }
    }
}

/// The parser's messages can quote keys and text, so only the ones that we wrote are passed on.
fn unquoting(cause: &str) -> &str {
    let ours = cause.find("it is past the limit").or_else(|| cause.find("a key is there twice"));
    match ours {
        Some(at) => cause[at..].split(" at line").next().unwrap_or_default(),
        None if cause.contains("limit") => "it is past the limit on nesting or on aliases",
        None => "it is not valid YAML",
    }
}

fn opening_fence(text: &str) -> Option<usize> {
    let bom = bom_len(text);
    let (at, line) = lines(&text[bom..]).find(|(_, line)| !line.trim().is_empty())?;
    let start = bom + at + line.len();
    // Obsidian wants the fence on line 1, but a blank line above must not expose `gm_` keys.
    let opens = at == 0 || key_of(&text[start..line_end(text, start)]).is_some();
    (line.trim_end() == "---" && opens).then_some(start)
}

fn conflict_marker(text: &str) -> Option<usize> {
    let opening = memchr::memmem::find_iter(text.as_bytes(), "<<<<<<< ")
        .find(|&at| at == 0 || text.as_bytes()[at - 1] == b'\n')?;
    text[opening..].contains("\n>>>>>>> ").then_some(opening)
}

/// Whether the closing fence was forgotten, and what looks like one is a rule further down.
fn runs_into_body(fenced: &str) -> bool {
    let mut rest = fenced.lines().skip_while(|line| !line.starts_with('#')).peekable();
    let is_secret = |line: &str| line.starts_with("##") && SecretRules::default().is_secret_heading(line);
    let is_prose =
        |line: &str| is_stray(line) && key_of(line).is_none() && !line.starts_with(['<', '=', '>']);
    rest.peek().is_some()
        && (rest.clone().any(is_secret) || (rest.any(is_prose) && yaml::parse(fenced).is_err()))
}

/// The end of the run of lines that look like properties.
fn unclosed_end(text: &str, start: usize) -> Option<usize> {
    let mut end = None;
    let mut after_filler = false;
    for (at, line) in lines(&text[start..]) {
        let continues =
            end.is_some() && (line.starts_with([' ', '\t']) || (!after_filler && line.starts_with('-')));
        if line.starts_with("##") {
            break;
        } else if is_filler(line) {
            after_filler = true;
        } else if continues || key_of(line).is_some_and(|(key, _)| !key.contains(['*', '>'])) {
            end = Some(start + at + line.len());
            after_filler = false;
        } else {
            break;
        }
    }
    end
}

fn is_filler(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with('#')
}

fn is_stray(line: &str) -> bool {
    !is_filler(line) && !line.starts_with([' ', '\t', '-', ']', '}'])
}

/// The key that a line opens with, and the offset past its colon.
fn key_of(line: &str) -> Option<(&str, usize)> {
    let first = line.chars().next()?;
    let (key, rest) = if first == '"' || first == '\'' {
        let close = line[1..].find(first)? + 1;
        (&line[1..close], line[close + 1..].trim_start_matches(' '))
    } else {
        let colon = line.match_indices(':').map(|(at, _)| at).find(|&at| {
            line[at + 1..].chars().next().is_none_or(|next| matches!(next, ' ' | '\t' | '\r' | '\n'))
        })?;
        let opens = !" \t#[]{}".contains(first) && !line.starts_with("- ");
        opens.then_some((line[..colon].trim_end(), &line[colon..]))?
    };
    rest.starts_with(':').then_some((key, line.len() - rest.len() + 1))
}

fn split(text: &str, span: Range<usize>) -> Vec<PropertySource> {
    let source = &text[span.clone()];
    let base = source.lines().find(|line| !is_filler(line)).map_or(0, indent_of);
    let mut entries: Vec<PropertySource> = Vec::new();
    for (at, line) in lines(source) {
        let (start, indent) = (span.start + at, indent_of(line));
        let end = start + line.len();
        if let Some((key, colon)) = key_of(&line[indent..]).filter(|_| indent <= base) {
            let value_start = start + indent + colon;
            entries.push(PropertySource { key: key.to_owned(), span: start..end, value_start });
        } else if let Some(last) = entries.last_mut()
            && (!is_filler(line) || (indent > base && !line.trim().is_empty()))
        {
            last.span.end = end;
        }
    }
    entries
}

fn read_entry(source: &str) -> Result<Value, String> {
    let parsed = yaml::parse(source)
        .or_else(|cause| yaml::parse(&quote_obsidian_values(source)).map_err(|_| cause))?;
    match parsed {
        Value::Object(map) if map.len() == 1 => Ok(map.into_values().next().unwrap_or_default()),
        _ => Err(String::new()),
    }
}

/// Quotes what Obsidian accepts and strict YAML does not, and turns leading tabs into spaces.
fn quote_obsidian_values(source: &str) -> String {
    let mut quoted = String::new();
    for line in source.lines() {
        let indent = indent_of(line);
        quoted.push_str(&line[..indent].replace('\t', "  "));
        let line = &line[indent..];
        match loose_value(line) {
            Some(value) => {
                quoted +=
                    &crate::markdown::spliced(line, value.clone(), &Value::from(&line[value]).to_string())
            }
            None => quoted.push_str(line),
        }
        quoted.push('\n');
    }
    quoted
}

/// Where an unindented line holds a lone dash, unquoted links or a template's placeholder.
pub fn loose_value(line: &str) -> Option<Range<usize>> {
    let dash = if line.starts_with("- ") { 2 } else { 0 };
    let is_loose = |value: &str| {
        let nested_list = value.starts_with("[[[") || value.starts_with("[[\"");
        value == "-" || (["[[", "{{", "<%", "![["].iter().any(|s| value.starts_with(s)) && !nested_list)
    };
    let after_key = key_of(&line[dash..]).map_or(0, |(_, colon)| colon);
    let start = line.len() - line[dash + after_key..].trim_start().len();
    let rest = &line[start..];
    let closed = rest.rfind("]]").unwrap_or(0);
    let value = rest[..rest[closed..].find(" #").map_or(rest.len(), |at| closed + at)].trim_end();
    (dash + after_key > 0 && is_loose(value)).then_some(start..start + value.len())
}

//! Data goes to stdout and warnings to stderr. Colour is added here, and dropped off a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::error::{Error, Problem, Result};
use crate::markdown::plain::printable;
use crate::vault::Reply;

pub struct Printer {
    pub json: bool,
}

impl Printer {
    pub fn reply(&self, reply: &Reply) -> Result<()> {
        reply.warnings.iter().for_each(|warning| self.warning(warning));
        self.out(&reply.json, &reply.text).map(drop)
    }

    /// False once no one is reading.
    pub fn out(&self, json: &serde_json::Value, text: &str) -> Result<bool> {
        let written = match self.json {
            true => io::stdout().lock().write_all(format!("{}\n", escaped(&json.to_string())).as_bytes()),
            false => anstream::stdout().lock().write_all(painted(text).as_bytes()),
        };
        match written {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            written => written.map(|()| true).map_err(|cause| Error::io("write", "the output", &cause)),
        }
    }

    pub fn warning(&self, warning: &Problem) {
        let _ = anstream::stderr().write_all(painted(&warning.to_string()).as_bytes());
    }

    pub fn error(&self, error: &Error) {
        if self.json {
            let _ = self.out(&serde_json::json!({"error": error}), "");
        } else {
            let _ = anstream::stderr().write_all(painted(&error.to_string()).as_bytes());
        }
    }
}

/// JSON leaves DEL and the C1 controls bare, and some terminals obey those.
fn escaped(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    json.chars().for_each(|c| {
        if c.is_control() { safe += &format!("\\u{:04x}", u32::from(c)) } else { safe.push(c) }
    });
    safe
}

fn painted(text: &str) -> String {
    let (mut part, mut in_diff) = ("", false);
    let mut all = String::new();
    let text = printable(text.trim_end());
    for line in text.lines() {
        let is_title = !line.is_empty()
            && line.chars().all(|c| c.is_ascii_uppercase() || c == ' ')
            && !line.starts_with(' ');
        part = if is_title { line } else { part };
        in_diff = line.starts_with("--- ") || (in_diff && line.starts_with(['+', '-', '@', ' ', '\\']));
        let style = match line {
            _ if in_diff && line.starts_with('+') => AnsiColor::Green.on_default(),
            _ if in_diff && line.starts_with('-') => AnsiColor::Red.on_default(),
            _ if line.starts_with("error[")
                || part == "DUE"
                || line.starts_with("  DUE")
                || line.contains("**DUE**") =>
            {
                AnsiColor::Red.on_default().bold()
            }
            _ if line.starts_with("warning[") || part == "UNTOUCHED" || part == "WAITING" => {
                AnsiColor::Yellow.on_default()
            }
            _ if is_title || line.starts_with("### ") => AnsiColor::Cyan.on_default().bold(),
            _ if line.starts_with("Day ") && line.contains(" · ") => Style::new().bold(),
            _ => Style::new(),
        };
        all += &format!("{style}{}{style:#}\n", with_bar(line, style));
    }
    all
}

/// Colours a clock by how full it is.
fn with_bar(line: &str, around: Style) -> String {
    let (Some(start), filled, empty) = (line.find('█'), line.matches('█').count(), line.matches('░').count())
    else {
        return line.to_owned();
    };
    let colour = match 4 * filled / (filled + empty) {
        0 | 1 => AnsiColor::Green,
        2 => AnsiColor::Yellow,
        _ => AnsiColor::Red,
    };
    let (style, end) = (colour.on_default(), line.len() - line[start..].trim_start_matches('█').len());
    format!("{}{style}{}{style:#}{around}{}", &line[..start], &line[start..end], &line[end..])
}

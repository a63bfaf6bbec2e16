//! Prints results to stdout, and warnings and errors to stderr.

use std::io::{self, BufWriter, Write};

use anstream::ColorChoice;
use anstream::stream::{AsLockedWrite, RawStream};
use clap::ArgMatches;
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, json};

use super::highlight::highlight;
use crate::markdown::plain::printable;
use crate::vault::Form;
use crate::{Error, Problem, Reply, Result};

const OUTPUT_BUFFER_BYTES: usize = 64 << 10;

/// Prints in the form that the caller asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Printer {
    Text,
    Json,
}

impl Printer {
    pub fn from_flags(matches: &ArgMatches) -> Self {
        if matches.get_flag("json") { Self::Json } else { Self::Text }
    }

    /// The part of a [`Reply`] that this printer uses.
    pub fn form(self) -> Form {
        match self {
            Self::Text => Form::Text,
            Self::Json => Form::Json,
        }
    }

    pub fn reply(self, reply: &Reply) -> Result<()> {
        for warning in &reply.warnings {
            print_warning(warning);
        }
        self.output(&reply.json, &reply.text)
            .map_err(|error| error.after_commit(reply.committed_events()))?;
        Ok(())
    }

    /// Prints either `json` or `text` to stdout. Returns false if the reader has closed the pipe.
    pub fn output(self, json: &impl Serialize, text: &str) -> Result<bool> {
        let result = match self {
            Self::Text => write_text(io::stdout(), text),
            Self::Json => write_json(json),
        };
        match result {
            Ok(()) => Ok(true),
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
            Err(cause) => Err(Error::io("write", "the output", &cause)),
        }
    }

    /// With `--json` an error goes to stdout, so that a program has one stream to parse. It goes
    /// to stderr if stdout cannot be written.
    pub fn error(self, error: &Error) {
        if self == Self::Text || write_json(&json!({"error": error})).is_err() {
            let _ = write_text(io::stderr(), &error.to_string());
        }
    }
}

/// Prints text to stdout.
pub fn print_text(text: &str) -> Result<()> {
    Printer::Text.output(&(), text)?;
    Ok(())
}

/// Prints a warning to stderr. It is text even with `--json`.
pub fn print_warning(warning: &Problem) {
    let _ = write_text(io::stderr(), &warning.to_string());
}

/// Prints a line about a long task to stderr, so that it is there even if the task is stopped.
#[cfg(feature = "llm")]
pub fn print_progress(line: &str) {
    let _ = write_text(io::stderr(), line);
}

/// Writes `text` with a final newline, and in colour if the stream shows colour.
fn write_text(mut stream: impl RawStream + AsLockedWrite, text: &str) -> io::Result<()> {
    let text = printable(text.trim_end());
    if anstream::AutoStream::choice(&stream) != ColorChoice::Never {
        return anstream::AutoStream::auto(stream).write_all(highlight(&text).as_bytes());
    }
    let mut writer = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, stream.as_locked_write());
    writer.write_all(text.as_bytes())?;
    if !text.is_empty() && !text.ends_with('\n') {
        writer.write_all(b"\n")?;
    }
    writer.flush()
}

/// Writes `value` to stdout as one line.
fn write_json(value: &impl Serialize) -> io::Result<()> {
    let mut writer = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout().lock());
    value.serialize(&mut Serializer::with_formatter(&mut writer, EscapeControls))?;
    writer.write_all(b"\n")?;
    writer.flush()
}

/// Compact JSON that also escapes DEL and the C1 control characters. JSON allows them unescaped, and
/// some terminals obey them.
struct EscapeControls;

impl Formatter for EscapeControls {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        // In UTF-8, DEL is the byte 0x7f and every C1 control starts with 0xc2.
        if memchr::memchr2(0x7f, 0xc2, fragment.as_bytes()).is_none() {
            return writer.write_all(fragment.as_bytes());
        }
        for c in fragment.chars() {
            if c.is_control() {
                write!(writer, "\\u{:04x}", u32::from(c))?;
            } else {
                write!(writer, "{c}")?;
            }
        }
        Ok(())
    }
}

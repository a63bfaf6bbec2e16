//! The prompt of `play`: line editing, history, and notices that arrive while someone types.

use std::io::{self, Write};
use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anstream::ColorChoice;
use anstyle::Style;
use rustyline::error::ReadlineError;
use rustyline::{
    Cmd, ConditionalEventHandler, DefaultEditor, Event, EventContext, EventHandler, ExternalPrinter,
    KeyEvent, RepeatCount,
};

use crate::markdown::plain::printable;
use crate::{Code, Error, Result};

pub struct Console {
    editor: DefaultEditor,
    history_file: PathBuf,
    interrupted_line: InterruptedLine,
    output_lock: Arc<Mutex<()>>,
}

/// Records what had been typed when Ctrl-C was pressed, which rustyline would otherwise discard.
#[derive(Clone, Default)]
struct InterruptedLine(Arc<Mutex<String>>);

impl InterruptedLine {
    fn take(&self) -> String {
        self.0.lock().map(|mut line| mem::take(&mut *line)).unwrap_or_default()
    }
}

impl ConditionalEventHandler for InterruptedLine {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext<'_>) -> Option<Cmd> {
        if let Ok(mut line) = self.0.lock() {
            *line = context.line().to_owned();
        }
        // `None` lets the key do what it does by default.
        None
    }
}

impl Console {
    pub fn open(history_file: PathBuf) -> Result<Self> {
        let mut editor = DefaultEditor::new().map_err(|cause| terminal_error(&cause))?;
        let interrupted_line = InterruptedLine::default();
        editor.bind_sequence(
            KeyEvent::ctrl('C'),
            EventHandler::Conditional(Box::new(interrupted_line.clone())),
        );
        // The first game has no history file.
        let _ = editor.load_history(&history_file);
        Ok(Self { editor, history_file, interrupted_line, output_lock: Arc::default() })
    }

    /// Notices wait while this is locked, so that none lands in the middle of a reply.
    pub fn output_lock(&self) -> Arc<Mutex<()>> {
        self.output_lock.clone()
    }

    /// Returns a function that prints a notice from any thread, above the line that is being typed.
    pub fn notice_printer(&mut self) -> impl FnMut(&str) + Send + use<> {
        // There is no external printer when the input is not a terminal.
        let mut external_printer = self.editor.create_external_printer().ok();
        let output_lock = self.output_lock();
        let has_colour = anstream::stdout().current_choice() != ColorChoice::Never;
        let style = if has_colour { Style::new().dimmed() } else { Style::new() };
        move |notice| {
            let _guard = output_lock.lock();
            print_notice(external_printer.as_mut(), format!("{style}  · {}{style:#}\n", printable(notice)));
        }
    }

    /// Returns the next line that is not blank, or `None` when the player leaves.
    ///
    /// Ctrl-D leaves, and so does Ctrl-C on an empty line. On a half-typed line, Ctrl-C moves the line to
    /// the history and prompts again.
    pub fn read_line(&mut self) -> Result<Option<String>> {
        loop {
            match self.editor.readline("> ") {
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => {
                    self.add_to_history(line.trim());
                    return Ok(Some(line.trim().to_owned()));
                }
                Err(ReadlineError::Interrupted) => {
                    let line = self.interrupted_line.take();
                    if line.trim().is_empty() {
                        return Ok(None);
                    }
                    self.add_to_history(line.trim());
                }
                Err(ReadlineError::Eof) => return Ok(None),
                Err(cause) => return Err(terminal_error(&cause)),
            }
        }
    }

    /// Lets the player change `text` at the prompt. Returns `None` if they cancel with Ctrl-C, or leave it blank.
    pub fn edit(&mut self, text: &str) -> Result<Option<String>> {
        match self.editor.readline_with_initial("edit> ", (&printable(text), "")) {
            Ok(line) => {
                self.add_to_history(line.trim());
                Ok(Some(line.trim().to_owned()).filter(|line| !line.is_empty()))
            }
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => {
                let line = self.interrupted_line.take();
                self.add_to_history(line.trim());
                Ok(None)
            }
            Err(cause) => Err(terminal_error(&cause)),
        }
    }

    /// The game goes on even if the history cannot be saved.
    fn add_to_history(&mut self, line: &str) {
        if self.editor.add_history_entry(line).is_ok() {
            let _ = self.editor.save_history(&self.history_file);
        }
    }
}

fn print_notice(external_printer: Option<&mut impl ExternalPrinter>, line: String) {
    if let Some(printer) = external_printer {
        let _ = printer.print(line);
    } else {
        let _ = io::stdout().write_all(line.as_bytes());
    }
}

fn terminal_error(cause: &ReadlineError) -> Error {
    Error::new(Code::Io, format!("cannot read from the terminal: {cause}"))
        .with_hint("every finished turn has been kept")
}

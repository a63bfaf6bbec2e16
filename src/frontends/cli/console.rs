//! The prompt of `play`: line editing, history, and notices that arrive while someone types.

use std::io::Write;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anstyle::Style;
use rustyline::error::ReadlineError;
use rustyline::{
    Cmd, ConditionalEventHandler, DefaultEditor, Event, EventContext, EventHandler, ExternalPrinter,
    KeyEvent, RepeatCount,
};

use crate::error::{Code, Error, Result};
use crate::markdown::plain::printable;

pub enum Typed {
    Line(String),
    End,
}

pub struct Console {
    editor: DefaultEditor,
    history: PathBuf,
    abandoned: Abandoned,
    floor: Arc<Mutex<()>>,
}

/// What stood on the line when Ctrl-C was pressed.
#[derive(Clone, Default)]
struct Abandoned(Arc<Mutex<String>>);

impl ConditionalEventHandler for Abandoned {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext<'_>) -> Option<Cmd> {
        context.line().clone_into(&mut *self.0.lock().ok()?);
        None
    }
}

fn failed(cause: &ReadlineError) -> Error {
    Error::new(Code::Io, format!("cannot read from the terminal: {cause}"))
        .with_hint("every finished turn has been kept")
}

impl Console {
    pub fn open(history: PathBuf) -> Result<Self> {
        let (mut editor, abandoned) =
            (DefaultEditor::new().map_err(|cause| failed(&cause))?, Abandoned::default());
        editor.bind_sequence(KeyEvent::ctrl('C'), EventHandler::Conditional(Box::new(abandoned.clone())));
        let _ = editor.load_history(&history);
        Ok(Self { editor, history, abandoned, floor: Arc::default() })
    }

    /// While it is locked, notices wait.
    pub fn floor(&self) -> Arc<Mutex<()>> {
        self.floor.clone()
    }

    /// Prints a notice from any thread, above the line that is being typed.
    pub fn notifier(&mut self) -> impl FnMut(&str) + Send + use<> {
        let (mut above, floor) = (self.editor.create_external_printer().ok(), self.floor());
        let is_plain = anstream::stdout().current_choice() == anstream::ColorChoice::Never;
        let style = if is_plain { Style::new() } else { Style::new().dimmed() };
        move |notice| {
            let (_held, line) = (floor.lock(), format!("{style}  · {}{style:#}\n", printable(notice)));
            match &mut above {
                _ if notice.is_empty() => {}
                Some(above) => drop(above.print(line)),
                None => drop(std::io::stdout().write_all(line.as_bytes())),
            }
        }
    }

    /// The next line that says anything. Ctrl-C puts a half-typed one in the history, and leaves on an empty one.
    pub fn read(&mut self) -> Result<Typed> {
        loop {
            let (line, is_entered) = match self.editor.readline("> ") {
                Ok(line) => (line, true),
                Err(ReadlineError::Interrupted) => (
                    self.abandoned.0.lock().map(|mut line| std::mem::take(&mut *line)).unwrap_or_default(),
                    false,
                ),
                Err(ReadlineError::Eof) => return Ok(Typed::End),
                Err(cause) => return Err(failed(&cause)),
            };
            let line = line.trim();
            if !line.is_empty() {
                let _ =
                    self.editor.add_history_entry(line).and_then(|_| self.editor.save_history(&self.history));
            }
            match (is_entered, line.is_empty()) {
                (true, false) => return Ok(Typed::Line(line.to_owned())),
                (false, true) => return Ok(Typed::End),
                _ => {}
            }
        }
    }
}

//! Adds colour to text for a terminal. Like a syntax highlighter it goes by the look of each line, so a
//! wrong guess changes only a colour.

use anstyle::{AnsiColor, Style};

const FILLED_SEGMENT: char = '█';
const EMPTY_SEGMENT: char = '░';

/// Returns `text` with ANSI styles, and a newline after every line.
pub fn highlight(text: &str) -> String {
    let mut highlighted = String::with_capacity(text.len());
    let mut section = "";
    let mut in_diff = false;
    for line in text.lines() {
        if is_section_title(line) {
            section = line;
        }
        in_diff = line.starts_with("--- ") || (in_diff && line.starts_with(['+', '-', '@', ' ', '\\']));
        let style = line_style(line, section, in_diff);
        highlighted += &format!("{style}{}{style:#}\n", highlight_clock(line, style));
    }
    highlighted
}

/// True for a line in capitals, such as `DUE` or `SCENE PLAN`.
fn is_section_title(line: &str) -> bool {
    !line.is_empty() && !line.starts_with(' ') && line.chars().all(|c| c.is_ascii_uppercase() || c == ' ')
}

/// `section` is the last title at or above `line`.
fn line_style(line: &str, section: &str, in_diff: bool) -> Style {
    if in_diff && line.starts_with('+') {
        return AnsiColor::Green.on_default();
    }
    if in_diff && line.starts_with('-') {
        return AnsiColor::Red.on_default();
    }
    let is_due = section == "DUE" || line.starts_with("  DUE") || line.contains("**DUE**");
    if is_due || line.starts_with("error[") {
        return AnsiColor::Red.on_default().bold();
    }
    if line.starts_with("warning[") || section == "UNTOUCHED" || section == "WAITING" {
        return AnsiColor::Yellow.on_default();
    }
    if is_section_title(line) || line.starts_with("### ") {
        return AnsiColor::Cyan.on_default().bold();
    }
    if line.starts_with("Day ") && line.contains(" · ") {
        return Style::new().bold();
    }
    Style::new()
}

/// Colours the filled part of a clock such as `███░░░`: green, yellow from half full, and red from three
/// quarters. `line_style` resumes after it.
fn highlight_clock(line: &str, line_style: Style) -> String {
    let Some(start) = line.find(FILLED_SEGMENT) else { return line.to_owned() };
    let filled = line.matches(FILLED_SEGMENT).count();
    let empty = line.matches(EMPTY_SEGMENT).count();
    let colour = match 4 * filled / (filled + empty) {
        0 | 1 => AnsiColor::Green,
        2 => AnsiColor::Yellow,
        _ => AnsiColor::Red,
    };
    let style = colour.on_default();
    let (before, rest) = line.split_at(start);
    let after = rest.trim_start_matches(FILLED_SEGMENT);
    let segments = &rest[..rest.len() - after.len()];
    format!("{before}{style}{segments}{style:#}{line_style}{after}")
}

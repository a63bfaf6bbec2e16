//! The Mermaid of the Story page.

use std::ops::RangeInclusive;

use crate::commands::files::exchange::mermaid::escaped;
use crate::engine::story::mentions::{Appearances, short_name};
use crate::markdown::plain::{one_line, shortened};
use crate::markdown::words::is_unspaced;

/// How many Latin letters fit across a box of the timeline.
const BOX_WIDTH: usize = 18;
const MAX_NAME_CHARS: usize = 24;
/// Mermaid counts ticks within each minute, so these all divide 60.
const TICK_STEPS: [i64; 5] = [1, 2, 5, 10, 20];
const MAX_TICKS: i64 = 16;

/// The boxes have colours of their own, since Mermaid's white on lilac is hard to read.
const TIMELINE_STYLE: &str = "---
config:
  timeline: {disableMulticolor: true, leftMargin: 0, padding: 10}
  themeVariables: {cScale0: '#35507a', cScaleLabel0: '#ffffff'}
---
";
const CHART_STYLE: &str = "---
displayMode: compact
config:
  gantt: {leftPadding: 170, rightPadding: 20, topAxis: true, sectionFontSize: 13, numberSectionStyles: 2}
  themeCSS: '.grid .tick line {opacity: 0.15} .grid .tick text {font-size: 13px}'
---
";

/// One session on the timeline.
pub struct Period {
    pub number: i64,
    pub date: Option<String>,
    pub events: Vec<String>,
}

pub fn timeline(periods: &[Period]) -> String {
    let mut lines = String::new();
    for Period { number, date, events } in periods {
        let date = date.as_ref().map(|date| format!(" <br> {}", escaped(date))).unwrap_or_default();
        lines += &format!("  Session {number}{date}");
        for event in events {
            // Mermaid wraps an escaped character as if it were a long word, so colons and quotes are replaced
            // instead.
            let text = event.replace(": ", " – ").replace('"', "'");
            lines += &format!(" : {}", escaped(&with_room_to_wrap(&text)));
        }
        lines.push('\n');
    }
    format!("```mermaid\n{TIMELINE_STYLE}timeline\n{lines}```")
}

/// Mermaid wraps only at spaces, so a long word, or Chinese, would run out of its box.
fn with_room_to_wrap(text: &str) -> String {
    let (mut wrapped, mut width) = (String::new(), 0);
    for c in one_line(text).chars() {
        let own_width = if is_unspaced(c) { 2 } else { usize::from(c.is_alphanumeric()) };
        width = if c == ' ' { 0 } else { width + own_width };
        if width > BOX_WIDTH {
            wrapped.push(' ');
            width = own_width;
        }
        wrapped.push(c);
    }
    wrapped
}

/// A Gantt chart with a row for each person. Its axis can only be time, so each session is drawn as a second.
pub fn appearances(people: &[&Appearances], sessions: RangeInclusive<i64>) -> String {
    let span = sessions.end().saturating_sub(*sessions.start());
    let step = TICK_STEPS.into_iter().find(|step| span / step < MAX_TICKS);
    let mut lines = "  dateFormat x\n  axisFormat %s\n  todayMarker off\n".to_owned();
    lines.extend(step.map(|step| format!("  tickInterval {step}second\n")));
    let mut labels: Vec<String> = Vec::new();
    for (row, who) in people.iter().enumerate() {
        let mut label = escaped(&shortened(&one_line(short_name(&who.name)), MAX_NAME_CHARS));
        // Two sections with one name would share a row.
        while labels.contains(&label) {
            label += "#160;";
        }
        lines += &format!("  section {label}\n");
        labels.push(label);
        let style = if who.is_in_party { "active, " } else { "" };
        for (bar, run) in who.sessions.chunk_by(|a, b| a + 1 == *b).enumerate() {
            let (start, end) =
                (run[0].saturating_mul(1000) - 450, run[run.len() - 1].saturating_mul(1000) + 450);
            lines += &format!("  #160; :{style}b{row}x{bar}, {}, {end}\n", start.max(0));
        }
    }
    format!("```mermaid\n{CHART_STYLE}gantt\n{lines}```")
}
